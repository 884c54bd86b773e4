"""A handout as a LaTeX article. It needs only the packages of a basic TeX installation."""

import math
import re
from collections.abc import Iterable
from itertools import chain

from matplotlib.figure import Figure as Drawing

from chalkproof.handouts.contents import Chapter, Handout, Picture, Table
from derive.derivations import PREAMBLE, Bullets, Display, LatexWriter
from derive.derivations.wording import with_maths
from numeric.figures import style

PACKAGES = rf"""{PREAMBLE}
\IfFileExists{{lmodern.sty}}{{\usepackage[T1]{{fontenc}}\usepackage{{lmodern}}}}{{}} % for more accented letters
\usepackage{{graphicx,xcolor}}
\usepackage{{array,booktabs}}
\setlength{{\emergencystretch}}{{4em}}
% A false formula, in a red box that stays with the words above and below it.
\definecolor{{wrong}}{{HTML}}{{B3261E}}
\newsavebox{{\wrongbox}}
\newenvironment{{wrong}}
  {{\par\nopagebreak\begin{{lrbox}}{{\wrongbox}}\begin{{minipage}}{{\dimexpr\linewidth-2\fboxsep-2\fboxrule}}%
   \color{{wrong}}\abovedisplayskip=0pt \belowdisplayskip=2pt {{\footnotesize\bfseries Do not copy}}}}
  {{\end{{minipage}}\end{{lrbox}}\noindent\fcolorbox{{wrong}}{{wrong!5}}{{\usebox{{\wrongbox}}}}\par\nopagebreak}}"""

_PREAMBLE = rf"""\documentclass[11pt,a4paper]{{article}}
\usepackage[margin=22mm]{{geometry}}
{PACKAGES}
\usepackage[font=small,labelfont=bf,hypcap=false]{{caption}}
\usepackage{{parskip}}
\usepackage[hidelinks,pdfusetitle]{{hyperref}}
\renewcommand{{\labelitemi}}{{$\bullet$}}
\makeatletter
\renewcommand{{\maketitle}}{{\begin{{center}}{{\LARGE\@title\par}}{{\large\@author\par\@date\par}}\end{{center}}}}
\makeatother
\interlinepenalty=2000 \binoppenalty=9000 \relpenalty=5000
\raggedbottom"""

# Shares of the line for the three columns of words in a verification table.
_COLUMNS = (
    "@{}"
    + "".join(rf">{{\raggedright\arraybackslash}}p{{{share}\linewidth}}" for share in (0.24, 0.27, 0.17))
    + "rrl@{}"
)
_STEPS_TOGETHER = 3
_TABLE_ROWS = 30


class ArticleWriter(LatexWriter):
    default_width = 88

    def __init__(self, folder: str) -> None:
        super().__init__()
        self.folder = folder
        self.files: dict[str, bytes] = {}  # the figures, by their paths from the document

    def document(self, handout: Handout) -> str:
        numbering = "\n\\numberwithin{equation}{section}" * handout.listed
        opening = [r"\maketitle", *[r"\tableofcontents\clearpage"] * handout.listed]
        chapters = "\n\n\\clearpage\n".join(self.chapter(chapter, handout.listed) for chapter in handout.chapters)
        return self.whole(f"{_PREAMBLE}{numbering}\n{self.front(handout)}", [*opening, chapters])

    def front(self, handout: Handout) -> str:
        return "\n".join(rf"\{name}{{{self.title(words)}}}" for name, words in handout.front._asdict().items())

    def title(self, words: str) -> str:
        """A formula cannot stand in the bookmarks or the properties of a PDF."""
        written = self.prose(with_maths(words))
        if "$" not in written:
            return written
        plain = re.sub(r"[^\w ,.:;()-]|_", "", str(with_maths(words)))
        return rf"\texorpdfstring{{{written}}}{{{plain}}}"

    def whole(self, preamble: str, body: Iterable[str]) -> str:
        return "\n\n".join([preamble, r"\begin{document}", *body, r"\end{document}"]) + "\n"

    def chapter(self, chapter: Chapter, numbered: bool) -> str:
        heading = f"\\section{'' if numbered else '*'}{{{self.title(chapter.title)}}}\n\n" if chapter.title else ""
        return heading + self.write(chapter.pieces)

    def numbered(self, rows: list[str], number: str) -> list[str]:
        """TeX counts, so that the numbers stay right in a file that is edited."""
        return [rf"{row} \notag" for row in rows[: -1 if number else None]] + rows[-1:] * bool(number)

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

    def saved(self, name: str, drawing: Drawing) -> str:
        path = f"{self.folder}/{name}.pdf"
        self.files[path] = style.render(drawing, "pdf")
        return path

    def picture(self, picture: Picture) -> str:
        """It does not float, since the text around it speaks of it without a number."""
        drawing = picture.draw()
        size = rf"width={min(1.0, drawing.get_figwidth() / 7.6):.2f}\linewidth,height=0.45\textheight,keepaspectratio"
        lines = [
            r"\medskip\begin{minipage}{\linewidth}\centering",
            rf"\includegraphics[{size}]{{{self.saved(picture.name, drawing)}}}",
            rf"\captionof{{figure}}{{{self.prose(picture.caption)}}}",
        ]
        return "\n  ".join(lines) + "\n\\end{minipage}\\medskip"

    def display(self, block: Display) -> str:
        written = super().display(block)
        if block.false is not None:
            return f"\\begin{{wrong}}\n{written}\n\\end{{wrong}}"
        return written.replace("{align*}", "{align}") if block.numbers else written

    def table(self, table: Table) -> str:
        """A long table goes in parts, so that a page can break between them."""
        header, *rows = (" & ".join(map(self.prose, row)) + r" \\" for row in table.rows)
        opening = rf"{{\footnotesize\begin{{tabular}}{{{_COLUMNS}}}\toprule {header} \midrule"
        size = math.ceil(len(rows) / math.ceil(len(rows) / _TABLE_ROWS))
        parts = (rows[start : start + size] for start in range(0, len(rows), size))
        return "\\nopagebreak\n" + "\n\n".join(
            "\n".join([opening, *part, r"\bottomrule\end{tabular}}"]) for part in parts
        )
