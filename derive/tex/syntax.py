"""The tree of a formula as it was written, before anything is known about its letters.

Equality ignores the spans. Whether `f(x)` is a call and how far a ∑ reaches depend on the scope, so functions and
big operators are plain items of a row of `Factors`.
"""

import dataclasses
import itertools
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from derive.caching import cached_property
from derive.errors import InputError
from derive.tex.source import Span


@dataclass(frozen=True)
class Syntax:
    span: Span = field(compare=False, repr=False)

    def __init_subclass__(cls) -> None:
        cls.__hash__ = Syntax.__hash__  # type: ignore[method-assign]  # or each dataclass hashes its whole tree anew

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(getattr(self, each.name) for each in dataclasses.fields(self) if each.compare))

    @cached_property
    def parts(self) -> tuple[Any, ...]:
        """The fields other than the span."""
        return tuple(getattr(self, name) for name in type(self).__dict__["__match_args__"][1:])

    @cached_property
    def children(self) -> tuple["Syntax", ...]:
        return tuple(_within(self.parts))

    def walk(self) -> Iterator["Syntax"]:
        return itertools.chain((self,), self._descendants)

    @cached_property
    def _descendants(self) -> tuple["Syntax", ...]:
        found, pending = [], list(self.children[::-1])
        while pending:
            found.append(current := pending.pop())
            pending += current.children[::-1]
        return tuple(found)

    def map_children(self, change: Callable[["Syntax"], "Syntax"]) -> Self:
        parts = _mapped(self.parts, change)
        return self if parts is self.parts else type(self)(self.span, *parts)


Items = tuple[Syntax, ...]


def _within(values: tuple) -> Iterator[Syntax]:
    for value in values:
        if isinstance(value, Syntax):
            yield value
        elif type(value) is tuple:
            yield from _within(value)


def _mapped(values: tuple, change: Callable[[Syntax], Syntax]) -> tuple:
    new = [
        change(value) if isinstance(value, Syntax) else _mapped(value, change) if type(value) is tuple else value
        for value in values
    ]
    return values if all(map(operator.is_, new, values)) else tuple(new)


@dataclass(frozen=True)
class Numeral(Syntax):
    digits: str
    bold: bool = False
    font: str = field(default="", compare=False)


@dataclass(frozen=True)
class Name(Syntax):
    """A letter (`x`, `theta`) or a word (`RSS`). The font is "", "bold", "vec", "cal", "bb", "frak" or "upright"."""

    stem: str
    font: str = ""
    accents: tuple[str, ...] = ()
    words: str = field(default="", compare=False)  # the text that a stem such as `group1` is made from
    barred: list[Syntax] = field(default_factory=list, compare=False)  # the xy under one bar; a list holds no children


@dataclass(frozen=True)
class Mark(Syntax):
    """A sign that is no value: ⊤ ' * † + - : ∞ … in a script or a list, and · × * / ⊙ ⊘ ∘ ⊗ between factors."""

    sign: str


@dataclass(frozen=True)
class Operator(Syntax):
    """A known function (`log`, `trace`, `var`), or `sum`, `prod`, `nabla`, `partial`, `argmin`, `int`."""

    name: str


@dataclass(frozen=True)
class Sub(Syntax):
    """Subscripts, one item a letter or a digit unless commas part them. It stands inside a `Sup` of the same base."""

    base: Syntax
    items: tuple[Syntax, ...]


@dataclass(frozen=True)
class Sup(Syntax):
    """A superscript or a prime."""

    base: Syntax
    script: Syntax


@dataclass(frozen=True)
class Group(Syntax):
    """Items between brackets: "(", "[", "{" for a set, "|", "‖", "⟨", or "" for TeX's braces and a bare list."""

    opening: str
    items: tuple[Syntax, ...]
    given: tuple[Syntax, ...] = ()  # what follows a | ‖ ; or :
    closing: str = ""
    separators: tuple[str, ...] = ()  # the sign before each given item, which may be a comma

    @property
    def sections(self) -> list[tuple[str, "Items"]]:
        """The lists between the signs other than commas, each with the sign before it."""
        found = [("", self.items)]
        for sign, item in zip(self.separators, self.given, strict=True):
            found[-1:] = [(found[-1][0], (*found[-1][1], item))] if sign == "," else [found[-1], (sign, (item,))]
        return found


@dataclass(frozen=True)
class Factors(Syntax):
    items: tuple[Syntax, ...]


@dataclass(frozen=True)
class Terms(Syntax):
    items: tuple[Syntax, ...]
    signs: tuple[str, ...]  # one an item: "+", "-" or "±"


@dataclass(frozen=True)
class Fraction(Syntax):
    top: Syntax
    bottom: Syntax


@dataclass(frozen=True)
class Root(Syntax):
    radicand: Syntax
    degree: Syntax | None = None


@dataclass(frozen=True)
class Table(Syntax):
    """A matrix written out, or `cases`, whose rows are (value, condition)."""

    rows: tuple[tuple[Syntax, ...], ...]
    cases: bool = False


@dataclass(frozen=True)
class Run(Syntax):
    """x_1, …, x_N in a list or a table: the template for each value of the index."""

    template: Syntax
    index: Name
    first: Syntax
    last: Syntax
    vertical: bool = False


@dataclass(frozen=True)
class Evaluated(Syntax):
    """body|_{x = a}, or body|_a^b for the difference between two points."""

    body: Syntax
    points: tuple[Syntax, ...]
    upper: Syntax | None = None


@dataclass(frozen=True)
class Integral(Syntax):
    """∫ body d(variable). The head is the sign with its limits."""

    head: Syntax
    body: Syntax
    variable: Syntax
    dimension: Syntax | None = None  # the n of dⁿx


@dataclass(frozen=True)
class Logic(Syntax):
    """Events or sets joined by ∪, ∩ or ∖, or one of them under ¬."""

    sign: str
    items: tuple[Syntax, ...]


@dataclass(frozen=True)
class Chain(Syntax):
    """Members joined by relations; a lone expression has none.

    The relations are the meanings in `vocabulary.RELATIONS`, and `iid` and `ind` for a ∼ with that note.
    """

    members: tuple[Syntax, ...]
    relations: tuple[str, ...] = ()
    where: tuple["Chain", ...] = ()  # restrictions on its free indices, such as i ≠ j
    signs: tuple[Span, ...] = field(default=(), compare=False)  # where the relations stand
    starts_row: bool = field(default=False, compare=False)

    def between(self, first: int, last: int) -> "Chain":
        """The part from one member to another, both included."""
        members = self.members[first : last + 1]
        span = members[0].span.to(members[-1].span)
        return Chain(span, members, self.relations[first:last], self.where, self.signs[first:last])


@dataclass(frozen=True)
class Property(Syntax):
    """Something said in words, as in `A \\text{ is symmetric}`."""

    subjects: tuple[Syntax, ...]
    words: str
    owner: Syntax | None = None  # what follows a last word "of"


@dataclass(frozen=True)
class Remark(Syntax):
    """Prose between clauses, or one of the connectives ⇒ ⇔ ∀."""

    words: str


@dataclass(frozen=True)
class Unread(Syntax):
    """A member of a chain that could not be parsed, or is absent, as before the = that continues a chain."""

    error: InputError


_SCRIPTED = Sub, Sup


def factors_of(item: Syntax) -> tuple[Syntax, ...]:
    return item.items if isinstance(item, Factors) else (item,)


def row_of(items: tuple[Syntax, ...]) -> Syntax:
    return items[0] if len(items) == 1 else Factors(items[0].span.to(items[-1].span), items)


def core_of(item: Syntax) -> Syntax:
    """What the scripts are attached to."""
    while isinstance(item, _SCRIPTED):
        item = item.base
    return item


def with_core(item: Syntax, core: Syntax) -> Syntax:
    """The same scripts on something else."""
    return dataclasses.replace(item, base=with_core(item.base, core)) if isinstance(item, Sub | Sup) else core


def unbracketed(item: Syntax) -> Syntax:
    while isinstance(item, Group) and item.opening in ("", "(", "[") and len(item.items) == 1 and not item.given:
        item = item.items[0]
    return item


def is_mark(item: Syntax, signs: str) -> bool:
    return isinstance(item, Mark) and item.sign in signs


def is_letter(item: Syntax, *stems: str) -> bool:
    return isinstance(item, Name) and item.stem in stems and not item.accents


def is_transpose(script: Syntax) -> bool:
    return is_mark(script, "⊤") or is_letter(script, "T")


def operator_of(item: Syntax) -> str:
    """The name of the operator, with or without scripts, that the item is; else ""."""
    core = core_of(item)
    return core.name if isinstance(core, Operator) else ""


def is_braced(item: Syntax) -> bool:
    return isinstance(item, Group) and not item.opening and len(item.items) == 1 and not item.given


def listed(item: Syntax) -> tuple[Syntax, ...]:
    """The items of `a, b, c`, or the one item."""
    return item.items if isinstance(item, Group) and not item.opening and not item.given else (item,)


def untransposed(item: Syntax) -> tuple[Syntax, bool]:
    """The item without its brackets and its last ᵀ or prime, and whether it had one."""
    item = unbracketed(item)
    if isinstance(item, Sup) and (is_transpose(item.script) or is_mark(item.script, "'")):
        return unbracketed(item.base), True
    return item, False


def is_inverse(script: Syntax) -> bool:
    return script == Terms(script.span, (Numeral(script.span, "1"),), ("-",))


def scripts_of(item: Syntax) -> tuple[Items, Items]:
    """The subscripts, and the superscripts from the innermost out."""
    lower: Items = ()
    uppers: Items = ()
    while isinstance(item, Sub | Sup):
        lower, uppers = (item.items, uppers) if isinstance(item, Sub) else (lower, (item.script, *uppers))
        item = item.base
    return lower, uppers


def stem_of(item: Syntax) -> str:
    """The letter or the word, with or without scripts, that the item is; else ""."""
    core = core_of(item)
    return core.stem if isinstance(core, Name) else ""


def bracket_of(item: Syntax) -> Group | None:
    """The bracket that could hold a function's arguments, if the item is one, with or without scripts."""
    core = core_of(item)
    return core if isinstance(core, Group) and core.opening in ("(", "[", "{") else None


def left_of(item: Syntax) -> Syntax:
    """The i of i = 1, or the item itself if it is no relation."""
    return item.members[0] if isinstance(item, Chain) else item


def equation(left: Syntax, right: Syntax, relation: str = "=") -> Chain:
    return Chain(left.span.to(right.span), (left, right), (relation,))


def applied(name: str, *operands: Syntax) -> Syntax:
    """A call of a known function, as one factor."""
    span = operands[0].span.to(operands[-1].span)
    return Group(span, "", (Factors(span, (Operator(span, name), Group(span, "(", operands))),))


def unread_in(item: Syntax) -> Unread | None:
    return next((part for part in item.walk() if isinstance(part, Unread)), None)


def joined_digits(items: Items) -> Syntax:
    """Subscripts as one value: they come apart into digits and letters, since each may be a place."""
    if all(isinstance(item, Numeral) for item in items):
        return Numeral(items[0].span.to(items[-1].span), "".join(item.digits for item in items))  # type: ignore[attr-defined]
    if len(items) > 1 and is_mark(items[0], "-"):
        return Terms(items[0].span.to(items[-1].span), (joined_digits(items[1:]),), ("-",))
    return row_of(items)
