"""Joint densities as atoms, and sums over the values of a variable.

A conditional probability is a ratio of joint ones. A sum takes a variable out of the one joint density that has it.
What cannot be summed is an atom, in which the variable has a standard name. Sums and integrals are alike here.
A derivative passes through a sum only if that is finite, or is of a density that is given as regular.
"""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from derive import expressions as e
from derive.proof.indexform.atoms import NON_NEGATIVE, Factor, Head, Monomial, NoProofError, Slots, is_natural
from derive.proof.indexform.calls import Marker, argument, array_argument, called
from derive.proof.indexform.ring import Poly, factors_within, replaced
from derive.proof.indexform.sums import open_sums, summed
from derive.proof.lowering import Lowering
from derive.proof.partitions import Parting
from derive.proof.probability.model import Model

_SETTINGS = None  # the key of the arguments that are no variables: the parameters


class Key(NamedTuple):
    """A variable. Its indices are arguments of the atom, so here they are only marked as such."""

    symbol: e.Symbol
    places: tuple[Any, ...] = ()
    repeat: int = 0  # tells xᵢ from xⱼ in one density

    def overlaps(self, other: "Key") -> bool:
        pairs = zip(self.places, other.places, strict=False)
        apart = any(isinstance(a, e.Number) and isinstance(b, e.Number) and a != b for a, b in pairs)
        return self.symbol == other.symbol and not apart

    def is_in(self, variables: Iterable[e.Expression]) -> bool:
        return any(
            x == self.symbol or (not x.free_indices and key_of(x) == self)
            for x in variables
            if x.symbols == {self.symbol}
        )


@dataclass(frozen=True)
class Joint:
    measure: tuple[str, int]
    keys: frozenset[Key]


def key_of(variable: e.Expression) -> Key:
    match variable:
        case e.Symbol():
            return Key(variable)
        case e.Transpose(inner):
            return key_of(inner)
        case e.Member(symbol, places):
            return Key(symbol, tuple("index" if isinstance(x, e.Index) else x for x in places))
        case e.Entry(inner, row, col):
            key = key_of(inner)
            return Key(key.symbol, (*key.places, *("index" if isinstance(x, e.Index) else x for x in (row, col))))
    raise NoProofError


class Marginals:
    def __init__(self, lower: Lowering, model: Model, splits: bool) -> None:
        self.lower, self.ring, self.model = lower, lower.ring, model
        self.separations = model.separations if splits else []
        self.variable_of: dict[e.Symbol, Key] = {}  # of each symbol that a sum binds
        self.known_sums: list[tuple[Poly, Poly, Mapping[Key, e.Symbol]]] = []  # each with its value, at these symbols
        self._copies = itertools.count()

    def packed(self, place: tuple, value: e.Expression, parting: Parting) -> Poly:
        """A value as an argument. The first part of its place is the key that it belongs to."""
        if isinstance(value, e.Symbol) and value.family:
            member = e.Member(value, tuple(e.Index(f"member {n}", size) for n, size in enumerate(value.family)))
            cells = enumerate(self.lower.everywhere(member))
            return self.ring.total(
                argument((*place, n), cell, tuple(cell.atom[1] if cell.atom else ())) for n, cell in cells
            )
        return array_argument(place, self.lower(value, parting))

    def joint(self, measure: tuple[str, int], arguments: Mapping[Key | None, Poly], may_split: bool = True) -> Poly:
        keys = frozenset(key for key in arguments if key is not _SETTINGS)
        if not keys:
            return self.ring.one

        def of(part: Iterable[Key]) -> Poly:
            return self.joint(measure, {key: arguments[key] for key in (_SETTINGS, *part)})

        for groups, given, where in self.separations if may_split else ():
            fixed = {key for key in keys if key.is_in(given)}
            parts = [part for group in groups if (part := {key for key in keys - fixed if key.is_in(group)})]
            is_whole = fixed == set(map(key_of, given)) and sum(map(len, parts)) == len(keys - fixed) == len(
                set().union(*parts)
            )
            if len(parts) > 1 and is_whole and (where == measure or (where is None and measure[0] == e.MODEL)):
                return math.prod((of(part | fixed) for part in parts), start=of(fixed) ** (1 - len(parts)))
        value = called((Joint(measure, keys), False), self.ring.total(arguments.values()))
        if may_split and value.atom:
            value.atom[0].signs &= NON_NEGATIVE
        return value

    def _without(self, factor: Factor, symbol: e.Symbol) -> Poly | None:
        """The sum of a joint density, or of its derivative by anything else, over one of its variables."""
        head, indices, power = factor
        name = head.name[0] if head.kind == "call" and isinstance(head.name, tuple) else None
        if not isinstance(name, Joint) or power != 1:
            return None
        arguments = dict.fromkeys((_SETTINGS, *name.keys), self.ring.zero)
        slopes: set[Key | None] = set()
        for term in self.ring.opened(head, indices)[0].summands:
            (marker,) = (x for x in term.symbols if isinstance(x, Marker))
            arguments[marker.place[0]] += term
            slopes |= {marker.place[0]} if marker.role == "by" else set()
        key, *others = [key for key, poly in arguments.items() if symbol in poly.symbols]
        if others or key is None or key in slopes or any(key.overlaps(other) for other in name.keys - {key}):
            return None
        if slopes and key.symbol not in self.model.finite and not self.model.is_regular(name.measure):
            return None
        own = self.ring.total(
            term
            for term in arguments.pop(key).summands
            if symbol in term.symbols or not any(isinstance(x, Marker) and x.place[1] == "place" for x in term.symbols)
        )
        if key != self.variable_of[symbol] or own != self.packed((key, "value"), symbol, {}):
            return None
        return self.ring.zero if slopes and len(arguments) == 1 else self.joint(name.measure, arguments, not slopes)

    def copy_of(self, symbol: e.Symbol, key: Key, name: str = "") -> e.Symbol:
        copy = e.Symbol(name or f"{symbol.name} value {next(self._copies)}", symbol.rows, symbol.cols, symbol.family)
        self.variable_of[copy] = key
        return copy

    def renamed(self, poly: Poly, old: e.Symbol, new: e.Symbol) -> Poly:
        def change(head: Head, indices: Slots) -> Poly:
            if head.kind != "symbol":
                raise NoProofError
            copy = self.ring.head("symbol", (new, *head.name[1:]), symbols=frozenset({new}), symmetries=head.symmetries)
            return self.ring.atom(copy, indices)

        return replaced(poly, old, change)

    def over(self, poly: Poly, bound: Iterable[e.Symbol]) -> Poly:
        """The sum over all values of some symbols, which `copy_of` made."""
        symbols = list(bound)
        return poly.map_terms(lambda monomial: self._opened(monomial, symbols))

    def _opened(self, monomial: Monomial, bound: list[e.Symbol]) -> Poly:
        """Inner sums join the outer one, so that the order in which they were written is lost."""
        ring = self.ring
        ring.spend(10 * len(monomial))
        factors, indices = open_sums(ring, monomial, lambda factor: not factor[0].symbols.isdisjoint(bound))
        for place, (head, own, power) in enumerate(factors):
            if head.kind == "over" and is_natural(power) and not head.symbols.isdisjoint(bound):
                copy = self.copy_of(head.name, self.variable_of[head.name])
                body = self.renamed(ring.opened(head, own)[0], head.name, copy)
                rest = ring.product([*factors[:place], (head, own, power - 1), *factors[place + 1 :]])
                return summed(self.over(rest * body, [*bound, copy]), indices)
        return summed(ring.product(factors).map_terms(lambda term: self._nested(term, bound)), indices)

    def _nested(self, monomial: Monomial, bound: list[e.Symbol]) -> Poly:
        ring = self.ring
        if not bound:
            return Poly(ring, {monomial: 1})
        moving = {symbol: [factor for factor in monomial if symbol in factor[0].symbols] for symbol in bound}

        def reach(symbol: e.Symbol) -> tuple:
            symbols = frozenset().union(*(head.symbols for head, _, _ in moving[symbol]))
            return len(symbols.intersection(bound)), str(self.variable_of[symbol])

        ordered = sorted(bound, key=reach)
        found = ((x, self._without(moving[x][0], x) if len(moving[x]) == 1 else None) for x in ordered)
        symbol, value = next((pair for pair in found if pair[1] is not None), (ordered[0], None))
        if value is None:
            sums = {x: self._atom(moving[x], x) for x in ordered if self.known_sums}
            symbol, value = next(
                ((x, known) for x in sums if (known := self._known(sums[x])) is not None), (symbol, None)
            )
        value = self._atom(moving[symbol], symbol) if value is None else value
        rest = value * ring.product(factor for factor in monomial if factor not in moving[symbol])
        return rest.map_terms(lambda term: self._nested(term, [other for other in bound if other != symbol]))

    def _atom(self, factors: list[Factor], symbol: e.Symbol) -> Poly:
        key = self.variable_of[symbol]
        is_binary = key.symbol in self.lower.laws.binary
        body = self.ring.product(
            (head, own, 1 if is_binary and head.kind == "symbol" else 2 - power % 2 if head.kind == "sign" else power)
            if is_natural(power)
            else (head, own, power)
            for head, own, power in factors
        )
        taken = body.symbols | {
            head.name for head, _, _ in factors_within(body) if head.kind == "over" and symbol in head.symbols
        }
        names = (self.copy_of(symbol, key, f"any {key} {n}") for n in itertools.count())
        name = next(name for name in names if name not in taken)

        def remake(inside: Poly, *_: object) -> Poly:
            copy = self.copy_of(name, key)
            return self.over(self.renamed(inside, name, copy), [copy])

        head, indices = self.ring.enclose("over", self.renamed(body, symbol, name), remake, name=name)
        head.symbols -= {name}
        head.is_finite = key.symbol in self.model.finite
        return self.ring.atom(head, indices)

    def _known(self, atom: Poly) -> Poly | None:
        """A hypothesis such as 𝔼[y | x] = ax holds at every value of x."""
        present = {self.variable_of.get(x) or Key(x): x for x in atom.symbols if isinstance(x, e.Symbol)}
        known, self.known_sums = self.known_sums, []  # renaming sums again, and must not come back here
        try:
            for pattern, value, symbols in known:
                for key, old in symbols.items():
                    if (new := present.get(key, old)) != old:
                        pattern, value = self.renamed(pattern, old, new), self.renamed(value, old, new)
                if pattern == atom or (not value and _is_any_entry(pattern, atom)):
                    return value
        finally:
            self.known_sums = known
        return None


def _is_any_entry(general: Poly, other: Poly) -> bool:
    if not general.atom or not other.atom:
        return False
    head, indices = general.atom
    return head == other.atom[0] and len(general.slots) == len(indices)
