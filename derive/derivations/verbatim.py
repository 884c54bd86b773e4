"""LaTeX that is printed as its author wrote it, because the engine has not read it."""

import re
from collections.abc import Mapping

from derive.errors import InputError
from derive.expressions import Node, Statement
from derive.expressions.base import node
from derive.expressions.names import LETTERS, default_label
from derive.expressions.statements import Operator
from derive.printing import LATEX, TEXT, latex, text

# As in pandoc: no space inside the dollars and no digit after them, so that prices stay words.
DOLLARS = re.compile(r"(?<!\\)\$(?![\s$])((?:\\.|[^\\$])+?)(?<!\s)\$(?!\d)", re.DOTALL)
_GREEK = {ord(character): rf"\{name} " for name, character in reversed(LETTERS.items())}
_TOKEN = re.compile(r"\\(?:mathrm|text|operatorname|mathdefault|begin|end)\{[^}]*\}|\\[A-Za-z]+|[A-Za-z]")
# What Python makes of \alpha, \beta, \frac, \vec, \right, \theta or \nabla in a string without the prefix r.
_ESCAPED = re.compile(r"[\a\b\f\v]|\r(?!\n)|\t(?=heta|op\b|ext|imes|ilde|au|anh|frac)|\n(?=abla|eq\b|u\b)")


@node
class Maths(Node):
    source: str
    cause: str = ""  # why it was not read, if that was tried

    def to_latex(self) -> str:
        return self.source.translate(_GREEK)  # which pdflatex cannot take as characters

    def to_text(self) -> str:
        only_letters = set(re.findall(r"\\([A-Za-z]+|.)", self.source)) <= {*LETTERS}
        return TEXT.label(self.source) if only_letters and "#" not in self.source else f"${self.source}$"


@node
class Unread(Statement):
    """A line of which a part is `Maths`. It is shown, and nothing rests on it."""

    right: Node
    left: Node | None = None
    operator: Operator = "="

    @classmethod
    def whole(cls, source: str, cause: str) -> "Unread":
        """Cut at its first =, if that is outside every group, so that it lines up with other lines."""
        left, _, right = (" ".join(side.split()) for side in source.partition("="))
        is_open = left.count("{") != left.count("}") or left.count(r"\left") != left.count(r"\right")
        if is_open or not right or left.endswith((":", "<", ">", "!", r"\not")) or r"\begin" in left:
            return cls(Maths(" ".join(source.split()), cause))
        return cls(Maths(right, cause), Maths(left, cause))

    @property
    def cause(self) -> str:
        return next(part.cause for part in self.args if isinstance(part, Maths))

    def to_latex(self) -> str:
        return ("" if self.left is None else f"{latex(self.left)} {LATEX.spellings[self.operator]} ") + latex(
            self.right
        )

    def to_text(self) -> str:
        return ("" if self.left is None else f"{text(self.left)} {TEXT.spellings[self.operator]} ") + text(self.right)


def check_raw(source: str) -> str:
    if found := _ESCAPED.search(source):
        raise InputError(f'Python took {repr(found[0])[1:-1]} in {source!r} for a control character; write r"…"')
    return source


def check_braces(source: str) -> str:
    """Refuse what TeX could not even print."""
    depth = 0
    for token in re.findall(r"\\.|[{}]", source):
        depth += (token == "{") - (token == "}")
        if depth < 0:
            break
    if depth:
        raise InputError(f"a brace is never {'closed' if depth > 0 else 'opened'} in {source}")
    return source


def in_notation(source: str, notation: Mapping[str, str]) -> str:
    """The LaTeX with its letters renamed."""
    letters = {default_label(old): f"{{{default_label(new)}}}" for old, new in notation.items()}
    return _TOKEN.sub(lambda found: letters.get(found[0], found[0]), source)
