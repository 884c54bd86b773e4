"""A handout as a LaTeX article. It needs only the packages of a basic TeX installation."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import Any

from chalkproof.handouts.contents import Chapter, Handout, Picture, Table
from derive.derivations import PREAMBLE, Bullets, Display, LatexWriter
from numeric.figures import style

PACKAGES = rf"""{PREAMBLE}
\usepackage{{graphicx}}
\usepackage{{array,booktabs}}
\setlength{{\emergencystretch}}{{4em}}"""

_PREAMBLE = rf"""\documentclass[11pt,a4paper]{{article}}
\usepackage[margin=22mm]{{geometry}}
{PACKAGES}
\usepackage[font=small,labelfont=bf,hypcap=false]{{caption}}
\usepackage{{parskip}}
\usepackage[hidelinks]{{hyperref}}
\renewcommand{{\labelitemi}}{{$\bullet$}}
\raggedbottom"""

# Shares of the line for the three columns of words in a verification table.
_COLUMNS = (
    "@{}"
    + "".join(rf">{{\raggedright\arraybackslash}}p{{{share}\linewidth}}" for share in (0.24, 0.27, 0.17))
    + "rrl@{}"
)
_STEPS_TOGETHER = 3
_HELD = r"{\interdisplaylinepenalty=10000 \postdisplaypenalty=10000"


class ArticleWriter(LatexWriter):
    default_width = 84
    figure_scale = 0.8
    table_size, table_rows = r"\footnotesize", 30

    def __init__(self, folder: str) -> None:
        super().__init__()
        self.folder = folder
        self.files: dict[str, bytes] = {}  # the figures, by their paths from the document

    def document(self, handout: Handout) -> str:
        title = self.escaped(handout.title)
        opening = [rf"\title{{{title}}}\author{{}}\date{{}}\maketitle", r"\tableofcontents\clearpage"] * handout.listed
        chapters = "\n\n\\clearpage\n".join(self.chapter(chapter, handout.listed) for chapter in handout.chapters)
        return self.whole(f"{_PREAMBLE}\n\\hypersetup{{pdftitle={{{title}}}}}", [*opening, chapters])

    def whole(self, preamble: str, body: Iterable[str]) -> str:
        return "\n\n".join([preamble, r"\begin{document}", *body, r"\end{document}"]) + "\n"

    def chapter(self, chapter: Chapter, numbered: bool) -> str:
        return f"\\section{'' if numbered else '*'}{{{self.escaped(chapter.title)}}}\n\n{self.write(chapter.pieces)}"

    def align(self, steps: Iterable[list[str]]) -> str:
        """A page may break only between steps, and only where it leaves some on either side."""
        groups = [list(rows) for rows in steps]
        if len(groups) < 2 * _STEPS_TOGETHER:
            groups = [list(chain(*groups))]
        else:
            first, last = groups[:_STEPS_TOGETHER], groups[-_STEPS_TOGETHER:]
            groups = [list(chain(*first)), *groups[_STEPS_TOGETHER:-_STEPS_TOGETHER], list(chain(*last))]
        return super().align([" \\\\*\n  ".join(rows)] for rows in groups)

    def bullets(self, block: Bullets) -> str:
        return super().bullets(block).replace("\n", "\\setlength{\\parskip}{0pt}\n", 1)

    def graphic(self, picture: Picture, tallest: str) -> str:
        path = f"{self.folder}/{picture.name}.pdf"
        self.files[path] = style.render(picture.drawing, "pdf")
        share = min(1.0, self.figure_scale * picture.drawing.get_figwidth() / 6.5)
        return rf"\includegraphics[width={share:.2f}\linewidth,height={tallest},keepaspectratio]{{{path}}}"

    def picture(self, picture: Picture) -> str:
        """It does not float, since the text around it speaks of it without a number."""
        caption = rf"\captionof{{figure}}{{{self.prose(picture.caption)}}}"
        lines = [r"\medskip\begin{minipage}{\linewidth}\centering", self.graphic(picture, r"0.4\textheight"), caption]
        return "\n  ".join(lines) + "\n\\end{minipage}\\medskip"

    def display(self, block: Display) -> str:
        """A false formula never ends a page, away from its refutation."""
        written = super().display(block)
        return written if block.false is None else f"{_HELD}\n{written}\n}}"

    def write(self, blocks: Iterable[Any]) -> str:
        return super().write(blocks).replace(f"\n\n{_HELD}", f"\n{_HELD}")

    def table(self, table: Table) -> str:
        """A long table goes in parts, so that a page can break between them."""
        header, *rows = (" & ".join(map(self.prose, row)) + r" \\" for row in table.rows)
        opening = rf"{{{self.table_size}\begin{{tabular}}{{{_COLUMNS}}}\toprule {header} \midrule"
        size = math.ceil(len(rows) / math.ceil(len(rows) / self.table_rows))
        parts = (rows[start : start + size] for start in range(0, len(rows), size))
        return "\\nopagebreak\n" + "\n\n".join(
            "\n".join([opening, *part, r"\bottomrule\end{tabular}}"]) for part in parts
        )
