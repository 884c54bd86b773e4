"""A handout as beamer slides. TeX itself decides where a long section goes on to the next slide."""

from collections.abc import Iterator
from typing import Any

from chalkproof.handouts.article import PACKAGES, ArticleWriter
from chalkproof.handouts.contents import Chapter, Handout, Picture
from derive.derivations import Heading, Paragraph

_PREAMBLE = rf"""\documentclass[10pt,aspectratio=169,t]{{beamer}}
{PACKAGES}
\usefonttheme[onlymath]{{serif}}
\setbeamertemplate{{navigation symbols}}{{}}
\setbeamertemplate{{footline}}{{\hfill\scriptsize\insertframenumber\hspace{{2em}}\vskip6pt}}
\setbeamertemplate{{frametitle continuation}}[from second][(continued)]
\addtobeamertemplate{{frametitle}}{{}}{{\vspace{{0.4em}}}}
\setbeamertemplate{{itemize items}}[circle]
\setlength{{\parskip}}{{0.6em}}
\interlinepenalty=10000
% A good place for a new slide, even if it leaves this one part empty.
\newcommand{{\goodplace}}{{\par\vskip 0pt plus 0.5\textheight\penalty-200\vskip 0pt plus -0.5\textheight}}"""


class SlideWriter(ArticleWriter):
    default_width = 77
    figure_scale = 1.0
    table_size, table_rows = r"\scriptsize", 12

    def document(self, handout: Handout) -> str:
        title = rf"\title{{{self.escaped(handout.title)}}}\author{{}}\date{{}}"
        opening = [r"\begin{frame}[c]\titlepage\end{frame}"]
        chapters = (self.chapter(chapter, len(handout.chapters) > 1) for chapter in handout.chapters)
        return self.whole(f"{_PREAMBLE}\n{title}", [*opening, *chapters])

    def chapter(self, chapter: Chapter, numbered: bool) -> str:
        title = self.escaped(chapter.title)
        divider = rf"\begin{{frame}}[c]\centering\usebeamercolor[fg]{{title}}\Large {title}\end{{frame}}"
        return "\n\n".join([rf"\section{{{title}}}", *[divider] * numbered, *self._frames(chapter)])

    def _frames(self, chapter: Chapter) -> Iterator[str]:
        """A frame for each section and each figure."""
        title = "Notation"
        runs: list[tuple[str, list[Any]]] = [(title, [])]
        for piece in chapter.pieces:
            if isinstance(piece, Heading):
                title = self.prose(piece.text)
                runs.append((title, []))
            elif isinstance(piece, Picture):
                runs += [(title, [piece]), (title, [])]
            else:
                runs[-1][1].append(piece)
        for title, pieces in runs:
            if pieces:
                options = "c" if isinstance(pieces[0], Picture) else "allowframebreaks"
                yield f"\\begin{{frame}}[{options}]\n\\frametitle{{{title}}}\n{self.write(pieces)}\n\\end{{frame}}"

    def paragraph(self, block: Paragraph) -> str:
        return ("\\goodplace\n" if block.lead else "") + super().paragraph(block)

    def picture(self, picture: Picture) -> str:
        graphic = self.graphic(picture, r"0.66\textheight")
        return f"\\centering\n{graphic}\n\n\\small {self.prose(picture.caption)}"
