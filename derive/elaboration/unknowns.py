"""Sizes that the text leaves out, found by unification."""

from collections.abc import Hashable, Iterable
from functools import lru_cache

import sympy

from derive.expressions.sizes import Axes, Axis, Size, axis, size

_SPARE_NAMES = ["n", "m", "p", "d", "q", "r", "N", "M", "K", "D"]


@lru_cache(maxsize=8192)
def _unknown(key: Hashable) -> sympy.Dummy:
    return sympy.Dummy("unknown", integer=True, positive=True)


def is_open(along: Axis) -> bool:
    return along is not None and (along.is_Dummy if along.is_Atom else bool(along.atoms(sympy.Dummy)))


class Unknowns:
    """What is known so far. `changes` counts what was learnt, so that a reader knows when to read again."""

    def __init__(self, known: Iterable[tuple[sympy.Symbol, Size]] = ()) -> None:
        self.known = dict(known)
        self.asked: dict[Hashable, sympy.Dummy] = {}
        self.from_zero: set[Size] = set()  # the axes whose entries are numbered from 0
        self.invented: set[Size] = set()
        self.changes = 0

    def size(self, key: Hashable) -> Size:
        if key not in self.asked:
            self.asked[key] = _unknown(key)
        return self.resolved(self.asked[key])

    def resolved(self, value: Size) -> Size:
        while value in self.known:
            value = self.known[value]
        if value.is_Atom or not any(symbol in self.known for symbol in value.free_symbols):
            return value
        return value.xreplace({symbol: self.resolved(symbol) for symbol in value.free_symbols})

    def axis(self, along: Axis) -> Axis:
        return None if along is None else axis(self.resolved(along))

    def axes(self, axes: Axes) -> Axes:
        return self.axis(axes[0]), self.axis(axes[1])

    def bind(self, symbol: sympy.Symbol, value: Size) -> None:
        self.known[symbol] = value
        self.changes += 1

    def number_from_zero(self, length: Size) -> None:
        if length not in self.from_zero and not is_open(length):
            self.from_zero.add(length)
            self.changes += 1

    def unify(self, first: Axis, second: Axis) -> bool:
        """Make two axes equal if unknowns allow it, and say whether they are."""
        first, second = self.axis(first), self.axis(second)
        if first is None or second is None or first == second:
            return first == second
        for one, other in ((first, second), (second, first)):
            if one.is_Dummy and (other.is_Atom or not other.has(one)):
                self.bind(one, other)
                return True
        if first.is_Atom and second.is_Atom:
            return False
        if (first.is_Mul or first.is_Pow or second.is_Mul or second.is_Pow) and self._unify_products(first, second):
            return True
        difference = first - second
        for unknown in sorted(difference.atoms(sympy.Dummy), key=lambda dummy: dummy.dummy_index):
            factor = difference.coeff(unknown)
            if factor in (1, -1) and not (value := unknown - factor * difference).has(unknown):
                terms = sympy.Add.make_args(value)
                if value != 1 and not any(term.could_extract_minus_sign() for term in terms):
                    self.bind(unknown, value)
                    return True
        return False

    def _unify_products(self, first: Size, second: Size) -> bool:
        """The sizes of Kronecker products: ?·n = mn gives m, and ?₁·n = m·?₂ gives the least sizes that fit."""
        sides = (first / second).as_numer_denom()
        (known, unknown), (other_known, other) = (side.as_independent(sympy.Dummy, as_Add=False) for side in sides)
        if any(side.has(sympy.Add) for side in sides) or not all(
            part.is_Dummy or part == 1 for part in (unknown, other)
        ):
            return False
        if unknown.is_Dummy and other.is_Dummy and 1 in (known, other_known):
            found = {unknown: other_known * other} if known == 1 else {other: known * unknown}
        else:
            found = {part: value for part, value in ((unknown, other_known), (other, known)) if part.is_Dummy}
        if 1 in found.values() or not found or first.xreplace(found) != second.xreplace(found):
            return False
        for symbol, value in found.items():
            self.bind(symbol, value)
        return True

    def open(self) -> list[sympy.Dummy]:
        return [unknown for unknown in self.asked.values() if unknown not in self.known]

    def name_the_rest(self, taken: set[str]) -> None:
        """Give each size that nothing fixes a letter of its own."""
        spare = (
            name for name in (*_SPARE_NAMES, *(f"n_{k}" for k in range(1, len(self.asked) + 1))) if name not in taken
        )
        for unknown in self.open():
            invented = next(name for name in map(size, spare) if name not in self.invented)
            self.invented.add(invented)
            self.bind(unknown, invented)
