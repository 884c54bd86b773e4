"""Sentences with formulas in them. These stay nodes, so that each format typesets them and renaming reaches them."""

import re
import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from derive.derivations.verbatim import DOLLARS, Maths, check_braces, check_raw
from derive.errors import InputError
from derive.expressions import Bracket, Count, Index, Member, Named, Node, Symbol, size_symbols
from derive.expressions.base import node
from derive.expressions.building import Operand, as_expression
from derive.expressions.sizes import length_of
from derive.printing import LATEX, TEXT, latex, text


@dataclass(frozen=True)
class Slot:
    """A {name} that waits for the symbols of the derivation or the lesson around it."""

    name: str


@node
class Declaration(Node):
    """X ∈ ℝ^(N×p), or r := Aw − y. It is only ever printed."""

    symbol: Symbol | Named

    def _written(self, show: Callable[[Node], str], reals: str, times: str) -> tuple[str, str]:
        """The line without its superscript, and the superscript."""
        if isinstance(self.symbol, Named):
            return f"{show(self.symbol)} := {show(self.symbol.body)}", ""
        rows, cols = self.symbol.axes
        sizes = [length_of(rows), cols] if cols is not None else self.symbol.shape
        shown = (show(Count(size) if size.is_Atom or cols is None else Bracket(Count(size))) for size in sizes)
        members = tuple(Index(name, size) for name, size in zip("ijkl", self.symbol.family, strict=False))
        return f"{show(Member(self.symbol, members) if members else self.symbol)} {reals}", times.join(shown)

    def to_latex(self) -> str:
        line, shape = self._written(latex, r"\in \mathbb{R}", r" \times ")
        return line + (shape and LATEX.script("^", shape))

    def to_text(self) -> str:
        line, shape = self._written(text, "∈ ℝ", "×")
        return line + (shape and TEXT.script("^", shape))


@dataclass(frozen=True)
class Prose:
    """Plain text and formulas, in order. The text is never markup."""

    parts: tuple[str | Node | Slot, ...] = ()

    def __add__(self, other: "Prose | str") -> "Prose":
        return Prose(self.parts + (other.parts if isinstance(other, Prose) else (other,)))

    def __bool__(self) -> bool:
        return any(part != "" for part in self.parts)

    def __str__(self) -> str:
        return "".join(f"{{{part.name}}}" if isinstance(part, Slot) else str(part) for part in self.parts)

    @property
    def formulas(self) -> tuple[Node, ...]:
        return tuple(part for part in self.parts if isinstance(part, Node))

    def filled(self, scope: Iterable[Node]) -> "Prose":
        """With each {name} replaced by the symbol, definition, index or size of that name in `scope`."""
        if not any(isinstance(part, Slot) for part in self.parts):
            return self
        names = names_in(scope)
        for part in self.parts:
            if isinstance(part, Slot) and part.name not in names:
                raise InputError(f"{{{part.name}}} in {str(self)!r} is none of the symbols: {', '.join(sorted(names))}")
        return Prose(tuple(names[part.name] if isinstance(part, Slot) else part for part in self.parts))


def with_maths(words: str) -> Prose:
    """Plain text in which LaTeX stands between dollars, and \\$ is a dollar."""
    parts = enumerate(DOLLARS.split(words))
    return Prose(
        tuple(Maths(check_braces(part)) if place % 2 else part.replace(r"\$", "$") for place, part in parts if part)
    )


def prose(template: str | Prose, *formulas: Operand | Node) -> Prose:
    """Text in which each {} is the next of `formulas`, {name} is a symbol and $…$ is LaTeX.

    Line ends and indents are one space.
    """
    if isinstance(template, Prose):
        return template
    pieces: list[tuple[Any, Any, Any, Any]] = []
    try:
        for part in with_maths(re.sub(r"\s+", " ", check_raw(template).strip())).parts:
            pieces += string.Formatter().parse(part) if isinstance(part, str) else [(part, None, None, None)]
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{error} in {template!r}; write {{{{ or }}}} for a plain brace") from None
    places = sum(name == "" for _, name, _, _ in pieces)
    if places != len(formulas):
        raise InputError(f"{template!r} has {places} places for formulas, but {len(formulas)} were given")
    remaining = (item if isinstance(item, Node) else as_expression(item) for item in formulas)
    parts: list[str | Node | Slot] = []
    for words, name, _, _ in pieces:
        parts += [] if words == "" else [words]
        parts += [] if name is None else [Slot(name) if name else next(remaining)]
    return Prose(tuple(parts))


def joined(items: Iterable[Node | Prose], last: str = " and ", between: str = ", ") -> Prose:
    """a, b and c."""
    listed = [item if isinstance(item, Prose) else Prose((item,)) for item in items]
    sentence = Prose()
    for place, item in enumerate(listed):
        sentence = (sentence + (last if place == len(listed) - 1 else between) if place else sentence) + item
    return sentence


def names_in(scope: Iterable[Node]) -> dict[str, Node]:
    """What each name stands for where it first appears."""
    items = list(scope)
    names: dict[str, Node] = {size.name: Count(size) for size in size_symbols(*items)}
    for part in (*items, *(part for item in items for part in item.walk())):
        if isinstance(part, Symbol | Named | Index):
            names.setdefault(part.name, part)
    return names
