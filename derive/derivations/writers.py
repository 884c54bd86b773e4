"""Write blocks as terminal text or LaTeX."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from derive.derivations.alignment import Line, Row, Ruler, aligned, wrapped
from derive.derivations.blocks import Block, Bullets, Display, Figure, Fold, Heading, Paragraph
from derive.derivations.steps import Kind, Link, Step
from derive.derivations.verbatim import Unread
from derive.derivations.widths import latex_width, text_width
from derive.derivations.wording import Prose, with_maths
from derive.errors import InputError
from derive.expressions import Gaussian, Node, Relation, Statement
from derive.expressions.names import LETTERS
from derive.printing import LATEX, TEXT, latex, text
from derive.printing.printer import Printer

PREAMBLE = "\\usepackage{amsmath}\n\\usepackage{amssymb}\n\\allowdisplaybreaks"

# fmt: off
_SIGNS = {
    "\\": r"\backslash", "~": r"\sim", "^": r"\wedge", "<": "<", ">": ">", "|": "|", "−": "-", "×": r"\times",
    "·": r"\cdot", "±": r"\pm", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "‖": r"\|", "√": r"\surd",
    "∑": r"\sum", "∞": r"\infty", "→": r"\to", "∇": r"\nabla", "∂": r"\partial", "∈": r"\in", "ᵀ": r"{}^\top",
    "⁻": "{}^-",
}
# fmt: on
# How maths mode spells each character that LaTeX would refuse or misread in text.
_IN_MATHS = (
    {character: rf"\{name}" for name, character in reversed(LETTERS.items())}
    | _SIGNS
    | {character: rf"\{character}" for character in "#$%&_{}"}
    | {character: f"{{}}^{digit}" for digit, character in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {character: f"{{}}_{digit}" for digit, character in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)
_SPECIAL = re.compile(f"([{re.escape(''.join(_IN_MATHS))}])")
_IN_TEXT = {character: rf"\{character}" for character in "#$%&_{}"} | {"–": "--", "—": "---"}
_FORMULA = "\0"  # opens and closes a formula among the words of a reason
_TIE = "\N{NO-BREAK SPACE}"


class Writer:
    """Subclass one of the three formats to change how a kind of block is written."""

    default_width = 80
    dialect = TEXT
    folds = False  # whether a reader can keep a solution closed
    implies, comma = "⟹ ", ",  "
    false_sign = "#1"
    false_words: tuple[str, ...] = ("FALSE",)
    ruler = Ruler(text_width, lambda words: text_width(" ".join(words)), "  ", 3)

    def __init__(self, width: int | None = None) -> None:
        self.width = self.default_width if width is None else width
        if self.width < 20:
            raise InputError(f"a width is at least 20, not {self.width}")

    def write(self, blocks: Iterable[Any]) -> str:
        """Each block goes to the method of its name, so a subclass may take further kinds."""
        return self.joined(map(self.block, blocks))

    def joined(self, written: Iterable[str]) -> str:
        return "\n\n".join(filter(None, written))

    def block(self, block: Block) -> str:
        return getattr(self, type(block).__name__.lower())(block)

    def figure(self, block: Figure) -> str:
        return ""

    def fold(self, block: Fold) -> str:
        return self.write(block.opened())

    def formula(self, item: Node) -> str:
        return text(item)

    def words(self, sentence: Prose) -> tuple[str, ...]:
        """The sentence cut where a line may break, which is never inside a formula."""
        spelt = (part if isinstance(part, str) else text(part).replace(" ", _TIE) for part in sentence.parts)
        return tuple(word.replace(_TIE, " ") for word in "".join(spelt).split(" ") if word)

    def arranged(self, display: Display, width: float) -> list[list[Row]]:
        if display.values:
            return [[Row(right=row)] for items in display.values for row in self._listed(items, width)]
        lines = [self._line(step) for step in display.steps]
        if display.false is not None:
            lines.append(Line(*self._sides(display.false, self.false_sign), self.false_words))
        return aligned(lines, width, self.ruler)

    def _listed(self, items: Sequence[Node], width: float) -> list[str]:
        rows = wrapped(
            [self.formula(item) for item in items], width, lambda row: self.ruler.formula(self.comma.join(row))
        )
        return [self.comma.join(row) for row in rows]

    def _sides(self, statement: Statement, sign: str = "#1") -> tuple[str, str]:
        """`sign` is printed in place of the relation, for which #1 stands."""
        if isinstance(statement, Gaussian):
            tilde = self.dialect.spellings["~"]
            variable, _, law = self.formula(statement).partition(f" {tilde} ")
            return variable, f"{sign.replace('#1', tilde)} {law}"
        if not isinstance(statement, Relation | Unread) or statement.left is None:
            return "", self.formula(statement)
        sign = sign.replace("#1", self.dialect.spellings[statement.operator])
        if isinstance(statement, Unread):
            return self.formula(statement.left), f"{sign} {self.formula(statement.right)}"
        show = Printer(self.dialect, statement).show  # one side can tell the size of a 0 or an I on the other
        return show(statement.left), f"{sign} {show(statement.right)}"

    def _line(self, step: Step) -> Line:
        left, right = self._sides(step.statement, ":=" if step.kind is Kind.DEFINITION else "#1")
        left = {Link.OPENS: left, Link.CONTINUES: "", Link.FOLLOWS: self.implies + left}[step.link]
        mark = {Kind.ASSUMPTION: "assume", Kind.ARGUED: "argued", Kind.UNCHECKED: "unchecked"}.get(step.kind, "")
        return Line(left, right, self.words(Prose((f"{mark}: " if mark and step.reason else mark,)) + step.reason))


class TextWriter(Writer):
    def _filled(self, sentence: Prose, first: str = "") -> str:
        room = self.width - len(first)
        words = [
            part for word in self.words(sentence) for part in (word.split() if text_width(word) > room else [word])
        ]
        return first + f"\n{' ' * len(first)}".join(map(" ".join, wrapped(words, room, self.ruler.words)))

    def heading(self, block: Heading) -> str:
        title = self._filled(block.text)
        rule = ("═" if block.level == 1 else "─") * int(max(map(text_width, title.split("\n"))))
        return f"{title}\n{rule}"

    def paragraph(self, block: Paragraph) -> str:
        return self._filled(with_maths(block.lead) + " " + block.text)

    def bullets(self, block: Bullets) -> str:
        return "\n".join(self._filled(item, "  • ") for item in block.items)

    def display(self, block: Display) -> str:
        edge = "✗ " if block.false is not None else "  "
        rows = [row for step in self.arranged(block, self.width - 4) for row in step]
        if any(row.right.startswith(":=") for row in rows):  # keep the equals signs in line
            rows = [row if row.right.startswith(":=") else row._replace(right=f" {row.right}") for row in rows]
        lefts, rights = (max(text_width(row[column]) for row in rows) for column in (0, 1))  # type: ignore[arg-type]

        def written(row: Row) -> str:
            left = " " * int(lefts - text_width(row.left)) + row.left + " " if lefts else ""
            right = f"  │ {' '.join(row.note)}" if row.note else row.right
            return left + right + " " * int(rights - text_width(right) + self.ruler.gap) + " ".join(row.margin)

        return "\n".join(edge + written(row).rstrip() for row in rows)


def needs_maths(word: str) -> bool:
    """Whether it has a character that pdflatex cannot set in text."""
    return any(ord(character) > 255 and character in _IN_MATHS for character in word)


def in_maths(words: Sequence[str]) -> str:
    """Words and formulas side by side in maths mode, which TeX, MathJax and KaTeX all read alike."""
    spelt = []
    for place, part in enumerate(" ".join(words).split(_FORMULA)):
        for piece in [part] if place % 2 else filter(None, _SPECIAL.split(part)):
            plain = piece.replace("–", "-").replace("—", "-")
            piece = f"{{{piece}}}" if place % 2 and piece.startswith("-") else piece  # a sign, not a subtraction
            spelt.append(piece if place % 2 else _IN_MATHS.get(piece, rf"\text{{{plain}}}"))
    return " ".join(spelt).replace(_TIE, " ")


class Cells(NamedTuple):
    left: str
    right: str
    reason: str

    @property
    def line(self) -> str:
        return f"{self.left} &{self.right}".strip() + (self.reason and f" && {self.reason}")


class LatexWriter(Writer):
    default_width = 70
    dialect = LATEX
    implies, comma = r"\Longrightarrow \quad ", r", \quad "
    false_sign = r"\overset{\text{wrong}}{#1}"  # on the sign itself, so that the formula cannot be copied without it
    ruler = Ruler(latex_width, lambda words: latex_width(in_maths(words)), r"\quad ", 3)
    skip = "% chalkproof: skip"

    def formula(self, item: Node) -> str:
        return latex(item)

    def escaped(self, words: str) -> str:
        return "".join(_IN_TEXT.get(c) or (f"${_IN_MATHS[c]}$" if c in _IN_MATHS else c) for c in words)

    def prose(self, sentence: Prose) -> str:
        return "".join(self.escaped(part) if isinstance(part, str) else f"${latex(part)}$" for part in sentence.parts)

    def words(self, sentence: Prose) -> tuple[str, ...]:
        spelt = (
            part.replace(_FORMULA, "")
            if isinstance(part, str)
            else _FORMULA + latex(part).replace(" ", _TIE) + _FORMULA
            for part in sentence.parts
        )
        return tuple(filter(None, "".join(spelt).split(" ")))

    def heading(self, block: Heading) -> str:
        return rf"\{'sub' * (block.level - 1)}section*{{{self.prose(block.text)}}}"

    def paragraph(self, block: Paragraph) -> str:
        stress = r"\nopagebreak\noindent\emph" if block.aside else r"\medskip\noindent\textbf"
        lead = f"{stress}{{{self.prose(with_maths(block.lead))}}} " if block.lead else ""
        return (lead + self.prose(block.text)).rstrip()

    def bullets(self, block: Bullets) -> str:
        return "\n".join(
            [r"\begin{itemize}", *(rf"  \item {self.prose(item)}" for item in block.items), r"\end{itemize}"]
        )

    def cells(self, display: Display) -> list[list[Cells]]:
        """The rows of `align` that each step takes."""

        def written(step: list[Row]) -> Iterator[Cells]:
            last = max(place for place, row in enumerate(step) if row.right or row.note)
            for place, row in enumerate(step[: last + 1]):
                # Words that outrun their formula share its last cell, or a tall formula would push them apart.
                reason = [in_maths(below.margin) for below in (step[last:] if place == last else [row]) if below.margin]
                if len(reason) > 1:
                    reason = [r"\begin{aligned} &" + r" \\[-3pt] &".join(reason) + r" \end{aligned}"]
                right = rf"\qquad {in_maths(row.note)}" if row.note else re.sub("^-", "{-}", row.right)  # a sign
                yield Cells(row.left, right, "".join(reason))

        room = max((len(number) + 5 for number in display.numbers if number), default=0)
        return [list(written(step)) for step in self.arranged(display, self.width - room)]

    def rows(self, display: Display) -> list[list[str]]:
        steps = [[row.line for row in rows] for rows in self.cells(display)]
        return [self.numbered(rows, number) for rows, number in zip(steps, display.numbers, strict=False)] or steps

    def numbered(self, rows: list[str], number: str) -> list[str]:
        """The rows of a step, with the number that it has, if any."""
        return rows

    def align(self, steps: Iterable[list[str]]) -> str:
        rows = " \\\\\n  ".join(row for step in steps for row in step)
        return f"\\begin{{align*}}\n  {rows}\n\\end{{align*}}"

    def display(self, block: Display) -> str:
        return ("" if block.steps else f"{self.skip}\n") + self.align(self.rows(block))

    def joined(self, written: Iterable[str]) -> str:
        # A blank line before a display would add an empty line to the page.
        return re.sub(rf"\n\n(?=({self.skip}\n)?\\begin\{{align)", "\n", super().joined(written))
