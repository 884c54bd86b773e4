"""A handout as a LaTeX article. It needs only the packages of a basic TeX installation."""

from collections.abc import Iterable
from typing import Any

from derive.derivations import PREAMBLE, LatexWriter
from numeric.figures import style

from .contents import Chapter, Handout, Picture, Table

PACKAGES = rf"""{PREAMBLE}
\usepackage{{graphicx}}
\usepackage{{array,booktabs,longtable}}
\setlength{{\emergencystretch}}{{4em}}"""

_PREAMBLE = rf"""\documentclass[11pt,a4paper]{{article}}
\usepackage[margin=22mm]{{geometry}}
{PACKAGES}
\usepackage[font=small,labelfont=bf]{{caption}}
\usepackage{{parskip}}
\usepackage[hidelinks]{{hyperref}}
\renewcommand{{\labelitemi}}{{$\bullet$}}
\raggedbottom"""

# Shares of the line for the three columns of words in a verification table.
COLUMNS = (
    "@{}"
    + "".join(rf">{{\raggedright\arraybackslash}}p{{{share}\linewidth}}" for share in (0.24, 0.27, 0.17))
    + "rrl@{}"
)


class ArticleWriter(LatexWriter):
    default_width = 84
    figure_scale = 0.8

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
        pieces: Any = chapter.pieces
        return f"\\section{'' if numbered else '*'}{{{self.escaped(chapter.title)}}}\n\n{self.write(pieces)}"

    def align(self, steps: Iterable[list[str]]) -> str:
        """A page may break between steps, but not within one."""
        return super().align([" \\\\*\n  ".join(rows)] for rows in steps)

    def graphic(self, picture: Picture, tallest: str) -> str:
        path = f"{self.folder}/{picture.name}.pdf"
        self.files[path] = style.render(picture.drawing, "pdf")
        share = min(1.0, self.figure_scale * picture.drawing.get_figwidth() / 6.5)
        return rf"\includegraphics[width={share:.2f}\linewidth,height={tallest},keepaspectratio]{{{path}}}"

    def picture(self, picture: Picture) -> str:
        lines = [r"\centering", self.graphic(picture, r"0.5\textheight"), rf"\caption{{{self.prose(picture.caption)}}}"]
        return "\n  ".join([r"\begin{figure}[!htb]", *lines]) + "\n\\end{figure}"

    def table_rows(self, table: Table) -> list[str]:
        return [" & ".join(map(self.escaped, row)) + r" \\" for row in (table.header, *table.rows)]

    def table(self, table: Table) -> str:
        header, *rows = self.table_rows(table)
        opening = rf"{{\footnotesize\begin{{longtable}}{{{COLUMNS}}}"
        return "\n".join([opening, rf"\toprule {header} \midrule \endhead", *rows, r"\bottomrule\end{longtable}}"])
