"""The plain values that polynomials are made of."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from enum import IntEnum
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from derive.proof.indexform.ring import Poly

Rational: TypeAlias = int | Fraction
Signs: TypeAlias = frozenset[int]  # the signs that a value may have
ANY_SIGN, POSITIVE, NON_NEGATIVE, NON_ZERO = map(frozenset, ({-1, 0, 1}, {1}, {0, 1}, {-1, 1}))


class NoProofError(Exception):
    """This attempt ends: the budget is spent, or a part has no index form."""


class Role(IntEnum):
    PLACE = 0  # a known place: the 2 of x_2
    FIXED = 1  # one unknown place, held still while cases are split
    FREE = 2
    PARAMETER = 3  # only in a head's body
    BOUND = 4  # only in a head's body


class Slot(NamedTuple):
    """An index, over the axis numbered `axis` in its ring."""

    role: Role
    number: int
    axis: int


Slots: TypeAlias = tuple[Slot, ...]


Kind: TypeAlias = Literal[
    "symbol",  # an entry of a symbol, or a marker of `calls`
    "constant",  # π, or the marker of an exponent
    "size",
    "offset",  # an index as a number, counted from 0
    "delta",
    "before",  # 1 where one index is below another
    "pair",  # 1 where a place of a Kronecker product is a pair of places
    "sum",  # of one network of factors
    "product",
    "maximum",  # of the moduli
    "bracket",  # a polynomial that is not multiplied out, as under a root or a fraction bar
    "exp",
    "log",  # of the modulus
    "sign",
    "apply",  # any other elementwise function
    "anchor",  # no atom: it remembers the first argument met of a function such as Γ
    "power",  # by a size
    "indexed power",  # by an index or an integer symbol
    "inverse",
    "determinant",
    "operator",  # any other function of a matrix
    "opaque",  # the same, of blocks
    "call",  # of an undefined function or a joint density; or an integral or an optimum without a closed form
    "over",  # a sum or an integral over the values of a random variable
    "moment",
]


class Head(int):
    """What an atom is, apart from its indices. It is its number in the ring, so it hashes and sorts quickly.

    A symbol has no `body`. Any other head is a function of its body, in which `parameters` stand for the atom's
    last indices and `bound` are used up, as by a sum. An inverse has two indices of its own before those.
    """

    kind: Kind
    name: Any = None
    body: Poly | None = None
    parameters: Slots = ()
    bound: Slots = ()
    remake: Callable[[Poly, Slots, Slots], Poly]  # the same function of (another body, its bound, own indices)
    symmetries: tuple[tuple[int, ...], ...] = ()  # the other orders of the indices that give the same value
    symbols: frozenset[Hashable] = frozenset()
    signs: Signs = ANY_SIGN  # for all values of the indices
    is_finite: bool = False  # of a sum over a variable's values: it has finitely many terms

    def variants(self, slots: Slots) -> list[Slots]:
        return [slots, *(tuple(slots[place] for place in order) for order in self.symmetries)]


Factor: TypeAlias = tuple[Head, Slots, Rational]  # an atom and its exponent
Monomial: TypeAlias = tuple[Factor, ...]  # sorted


def is_natural(exponent: Rational) -> bool:
    return exponent > 0 and exponent.denominator == 1


def movable_slots(monomial: Monomial) -> set[Slot]:
    return {slot for _, slots, _ in monomial for slot in slots if slot.role >= Role.FREE}
