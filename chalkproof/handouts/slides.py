"""A handout as beamer slides, on which each derivation appears step by step."""

from collections.abc import Iterator, Sequence
from typing import Any

from chalkproof.handouts.article import PACKAGES, ArticleWriter
from chalkproof.handouts.contents import Chapter, Handout, Picture, Piece
from chalkproof.handouts.pagination import ROOM, lines_of, slides_of
from derive.derivations import Display, Heading, LatexWriter, Paragraph
from derive.derivations.writers import Cells
from numeric.figures.refitting import for_slides

_PREAMBLE = rf"""% For printing, with each slide whole on one page, add the option handout.
\documentclass[10pt,aspectratio=169]{{beamer}}
{PACKAGES}
\usefonttheme[onlymath]{{serif}}
\setbeamersize{{text margin left=8mm,text margin right=8mm}}
\setbeamertemplate{{navigation symbols}}{{}}
\setbeamertemplate{{footline}}{{\scriptsize\color{{gray}}\hspace{{8mm}}\insertsection\hfill
  \insertframenumber\hspace*{{8mm}}\vskip5pt}}
\setbeamertemplate{{itemize items}}[circle]
\setlength{{\parskip}}{{6pt}}
\newcommand{{\tight}}{{\abovedisplayskip=4pt \belowdisplayskip=4pt
  \abovedisplayshortskip=4pt \belowdisplayshortskip=4pt}}"""
_FIGURE_WIDTH = 5.6  # inches


class SlideWriter(ArticleWriter):
    default_width = 80

    def document(self, handout: Handout) -> str:
        chapters = (self.chapter(chapter, handout.listed) for chapter in handout.chapters)
        return self.whole(f"{_PREAMBLE}\n{self.front(handout)}", [r"\begin{frame}\titlepage\end{frame}", *chapters])

    def chapter(self, chapter: Chapter, numbered: bool) -> str:
        section = [rf"\section{{{self.title(chapter.title)}}}"] if chapter.title else []
        return "\n\n".join([*section, *self._frames(chapter)])

    def _frames(self, chapter: Chapter) -> Iterator[str]:
        """A slide is named for the section in which it starts. The first has the chapter's name."""
        section = self.title(chapter.title or "Notation")
        for pieces in slides_of(chapter.pieces, self.cells):
            if isinstance(pieces[0], Heading):
                section = self.prose(pieces.pop(0).text)  # type: ignore[union-attr]
            if words := [piece for piece in pieces if not isinstance(piece, Picture)]:
                yield _frame(section, self.joined(self._revealed(words)))
            for piece in pieces:
                if isinstance(piece, Heading):
                    section = self.prose(piece.text)
                elif isinstance(piece, Picture):
                    yield from (_frame(section, view) for view in self._views(piece))

    def _revealed(self, pieces: Sequence[Piece]) -> Iterator[str]:
        """Each step waits for a click, and so do the words that follow one."""
        click, after_step = 1, False
        for piece in pieces:
            if isinstance(piece, Display) and piece.steps:
                click += after_step
                yield self._steps(piece, click)
                click, after_step = click + len(piece.steps) - 1, True
                continue
            block: Any = piece
            waits = after_step or (isinstance(piece, Paragraph) and bool(piece.lead) and click > 1)
            click, after_step = click + waits, False
            yield rf"\onslide<{click}->" * waits + self.block(block)

    def _steps(self, display: Display, click: int) -> str:
        """\\pause does not work in align, so each cell is uncovered by itself."""
        steps = []
        for place, rows in enumerate(self.cells(display)):
            shown = rf"\visible<{click + place}->"
            spaced = (
                Cells(f"{{{left}}}", f"{{}}{right}", why) for left, right, why in rows
            )  # keeps the signs' spacing
            lines = [Cells(*(cell and f"{shown}{{{cell}}}" for cell in row)).line for row in spaced]
            if number := "".join(display.numbers[place : place + 1]):
                lines[-1] += rf" \tag*{{{shown}{{({number})}}}}"
            steps.append(lines)
        return LatexWriter.align(self, steps)

    def heading(self, block: Heading) -> str:
        return rf"\smallskip{{\large\usebeamercolor[fg]{{frametitle}}{self.prose(block.text)}\par}}"

    def paragraph(self, block: Paragraph) -> str:
        return super().paragraph(block).removeprefix(r"\medskip")

    def _views(self, picture: Picture) -> Iterator[str]:
        """A figure of many panels takes several slides, each with the caption."""
        height = (ROOM - 12 - 11 * lines_of(picture.caption, 440)) / 72
        for place, drawing in enumerate(for_slides(picture.draw, _FIGURE_WIDTH, height), 1):
            graphic = rf"\includegraphics[width={_FIGURE_WIDTH}in]{{{self.saved(f'{picture.name}-{place}', drawing)}}}"
            yield f"\\centering\n{graphic}\\\\\n\\small {self.prose(picture.caption)}"


def _frame(title: str, body: str) -> str:
    return f"\\begin{{frame}}\n\\frametitle{{{title}}}\\tight\n{body}\n\\end{{frame}}"
