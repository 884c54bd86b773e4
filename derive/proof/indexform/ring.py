"""Polynomials in indexed atoms, and the table of heads that one proof shares."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction

from derive.proof.indexform.atoms import (
    Factor,
    Head,
    Kind,
    Monomial,
    NoProofError,
    Rational,
    Role,
    Slot,
    Slots,
    movable_slots,
)
from derive.proof.indexform.labelling import Order, all_orders

MOST_BITS = 20_000  # of one coefficient


class Poly:
    """A sum of monomials with rational coefficients. It is never changed once made."""

    __slots__ = ("ring", "terms")

    def __init__(self, ring: Ring, terms: dict[Monomial, Rational]) -> None:
        self.ring, self.terms = ring, terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __add__(self, other: Poly | Rational) -> Poly:
        return self.ring.total((self, other if isinstance(other, Poly) else self.ring.constant(other)))

    def __neg__(self) -> Poly:
        return self * -1

    def __sub__(self, other: Poly | Rational) -> Poly:
        return self + -other

    def __mul__(self, other: Poly | Rational) -> Poly:
        if not isinstance(other, Poly):
            return Poly(self.ring, {monomial: value * other for monomial, value in self.terms.items() if other})
        self.ring.spend(len(self.terms) * len(other.terms))
        terms: dict[Monomial, Rational] = {}
        for left, first in self.terms.items():
            for right, second in other.terms.items():
                _accumulate(terms, self.ring.product(left + right).terms, first * second)
        return Poly(self.ring, terms)

    def __pow__(self, exponent: Rational) -> Poly:
        if exponent < 0 or exponent.denominator != 1:
            return self.ring.raise_to(self, exponent)
        if len(self.terms) == 1:
            ((monomial, value),) = self.terms.items()
            scale = exact_power(value, int(exponent))
            return self.ring.product((head, slots, power * exponent) for head, slots, power in monomial) * scale
        self.ring.spend(int(exponent))
        return math.prod(itertools.repeat(self, int(exponent)), start=self.ring.one)

    @property
    def value(self) -> Rational | None:
        """The number that this is, if it is one."""
        return self.terms.get((), 0) if self.terms.keys() <= {()} else None

    @property
    def atom(self) -> tuple[Head, Slots] | None:
        """The atom that this is, if it is one."""
        match list(self.terms.items()):
            case [(((head, slots, 1),), 1)]:
                return head, slots
        return None

    @property
    def summands(self) -> list[Poly]:
        return [Poly(self.ring, {monomial: value}) for monomial, value in self.terms.items()]

    @property
    def slots(self) -> set[Slot]:
        return set().union(*map(movable_slots, self.terms))

    @property
    def symbols(self) -> frozenset[Hashable]:
        return frozenset().union(*(head.symbols for monomial in self.terms for head, _, _ in monomial))

    def grouped(self, wanted: Callable[[Factor], bool]) -> dict[Monomial, Poly]:
        """The coefficient of each product of the wanted factors."""
        found: dict[Monomial, dict[Monomial, Rational]] = {}
        for monomial, value in self.terms.items():
            key = tuple(filter(wanted, monomial))
            found.setdefault(key, {})[tuple(factor for factor in monomial if factor not in key)] = value
        return {key: Poly(self.ring, terms) for key, terms in found.items()}

    def map_terms(self, change: Callable[[Monomial], Poly]) -> Poly:
        terms: dict[Monomial, Rational] = {}
        for monomial, value in self.terms.items():
            changed = change(monomial).terms
            self.ring.spend(len(changed) // 2)
            _accumulate(terms, changed, value)
        return Poly(self.ring, terms)

    def map_atoms(self, change: Callable[[Head, Slots], Poly | None]) -> Poly:
        """Replace each atom for which `change` gives a polynomial."""

        def changed(monomial: Monomial) -> Poly:
            values = [(factor, change(factor[0], factor[1])) for factor in monomial]
            kept = Poly(self.ring, {tuple(factor for factor, value in values if value is None): 1})
            return math.prod((value ** factor[2] for factor, value in values if value is not None), start=kept)

        return self.map_terms(changed)

    def renamed(self, names: Mapping[Slot, Slot]) -> Poly:
        return self.map_terms(lambda monomial: self.ring.renamed(monomial, names)) if names else self


def exact_power(value: Rational, exponent: int) -> Rational:
    if (max(abs(value.numerator), value.denominator).bit_length() - 1) * abs(exponent) > MOST_BITS:
        raise NoProofError
    return value**exponent if exponent >= 0 else Fraction(value) ** exponent


def _accumulate(terms: dict[Monomial, Rational], more: dict[Monomial, Rational], scale: Rational) -> None:
    for monomial, value in more.items():
        if scale != 1:
            value = value * scale
        if total := terms[monomial] + value if monomial in terms else value:
            terms[monomial] = total
        else:
            terms.pop(monomial, None)


class Ring:
    """The heads and axes of one proof, and its budget, which counts steps so that verdicts are reproducible."""

    def __init__(self, budget: int, raise_to: Callable[[Poly, Rational], Poly]) -> None:
        self.budget, self.raise_to = budget, raise_to
        self.zero, self.one = Poly(self, {}), Poly(self, {(): 1})
        self.lengths: list[Poly] = []  # of each axis
        self.sums: dict[tuple[Monomial, frozenset[Slot]], Poly] = {}
        self._heads: dict[Hashable, Head] = {}
        self._numbers = itertools.count()
        self._delta = self.head("delta", None, symmetries=((1, 0),), signs=frozenset({0, 1}))

    def spend(self, steps: int) -> None:
        self.budget -= steps
        if self.budget < 0:
            raise NoProofError

    def constant(self, value: Rational) -> Poly:
        return self.one * value

    def total(self, parts: Iterable[Poly]) -> Poly:
        terms: dict[Monomial, Rational] = {}
        for part in parts:
            _accumulate(terms, part.terms, 1)
        return Poly(self, terms)

    def fresh(self, axis: int, role: Role = Role.FREE) -> Slot:
        return Slot(role, next(self._numbers), axis)

    def head(self, kind: Kind, name: Hashable, key: Hashable = None, **fields: object) -> Head:
        """The one head of this kind, name and key; `fields` describe it if it is new."""
        if (kind, name, key) not in self._heads:
            made = self._heads[kind, name, key] = Head(len(self._heads))
            made.__dict__.update(fields, kind=kind, name=name)
        return self._heads[kind, name, key]

    def atom(self, head: Head, slots: Slots = (), exponent: Rational = 1) -> Poly:
        return self.product([(head, min(head.variants(slots)), exponent)])

    def delta(self, first: Slot, second: Slot) -> Poly:
        return self.atom(self._delta, (first, second))

    def product(self, factors: Iterable[Factor]) -> Poly:
        """Multiply atoms. Deltas rename what they tie, and whole powers of a bracket are multiplied out."""
        exponents: dict[tuple[Head, Slots], Rational] = {}
        for head, slots, exponent in factors:
            exponents[head, slots] = exponents.get((head, slots), 0) + exponent
        monomial = tuple(sorted((head, slots, exponent) for (head, slots), exponent in exponents.items() if exponent))
        for place, (head, slots, exponent) in enumerate(monomial):
            if head.kind == "delta":
                rest = monomial[:place] + monomial[place + 1 :]
                if slots[0] == slots[1] or slots[1].role == Role.PLACE:
                    return self.product(rest) * int(slots[0] == slots[1])
                if exponent != 1 or any(slots[1] in others for _, others, _ in rest):
                    return self.renamed(rest, {slots[1]: slots[0]}) * Poly(self, {((head, slots, 1),): 1})
            elif head.kind == "bracket" and (exponent >= 1 or (exponent < 0 and head.name == "prime")):
                whole, body = math.floor(exponent), self.opened(head, slots)[0]
                rest = (*monomial[:place], (head, slots, exponent - whole), *monomial[place + 1 :])
                return self.product(rest) * body**whole
        return Poly(self, {monomial: 1})

    def renamed(self, monomial: Monomial, names: Mapping[Slot, Slot]) -> Poly:
        self.spend(1)
        kept, remade = [], []
        for head, old, exponent in monomial:
            slots = tuple(names.get(slot, slot) for slot in old)
            passed = slots[len(slots) - len(head.parameters) :]
            if slots != old and passed and (len(set(passed)) < len(passed) or min(passed).role < Role.FREE):
                # Indices that now coincide may let the body simplify.
                remade.append(head.remake(*self.opened(head, slots)) ** exponent)
            else:
                kept.append((head, min(head.variants(slots)) if head.symmetries else slots, exponent))
        return math.prod(remade, start=self.product(kept))

    def opened(self, head: Head, slots: Slots, body: Poly | None = None) -> tuple[Poly, Slots, Slots]:
        """An atom's body at its indices, with fresh names for the bound ones; then those, and the atom's own."""
        body = head.body if body is None else body
        assert body is not None
        own = len(slots) - len(head.parameters)
        bound = tuple(self.fresh(slot.axis) for slot in head.bound)
        names = dict(zip(head.parameters + head.bound, slots[own:] + bound, strict=True))
        return body.renamed(names), bound, slots[:own]

    def abstracted(self, body: Poly, order: Order) -> tuple[Poly, Slots, Slots]:
        """The body with its indices named by their place in `order`; then its bound ones and its parameters."""
        bound = tuple(Slot(Role.BOUND, number, slot.axis) for number, slot in enumerate(order[0]))
        parameters = tuple(Slot(Role.PARAMETER, number, slot.axis) for number, slot in enumerate(order[1]))
        return body.renamed(dict(zip(order[0] + order[1], bound + parameters, strict=True))), bound, parameters

    def enclose(
        self,
        kind: Kind,
        body: Poly,
        remake: Callable[[Poly, Slots, Slots], Poly],
        *,
        name: Hashable = None,
        bound: Slots = (),
        own: Slots = (),
        orders: Iterable[Order] | None = None,
    ) -> tuple[Head, Slots]:
        """The atom for a function of `body`. Its `own` indices, if any, go with the bound ones, in order."""
        forms: dict[tuple, tuple[tuple[Poly, Slots, Slots], list[Slots]]] = {}
        for order in orders or all_orders(bound, body.slots - set(bound)):
            form = self.abstracted(body, order)
            picked = tuple(slot for slot in order[0] if own) + order[1]
            forms.setdefault((form[1:], tuple(sorted(form[0].terms.items()))), (form, []))[1].append(picked)
        key = min(forms)
        (inside, inner, parameters), (first, *others) = forms[key]
        symmetries = tuple({tuple(first.index(slot) for slot in other) for other in others if other != first})
        head = self.head(
            kind,
            name,
            key,
            body=inside,
            bound=inner,
            parameters=parameters,
            remake=remake,
            symmetries=symmetries,
            symbols=inside.symbols,
        )
        outside = dict(zip(bound, own, strict=False))
        return head, min(head.variants(tuple(outside.get(slot, slot) for slot in first)))


def replaced(poly: Poly, symbol: Hashable, change: Callable[[Head, Slots], Poly | None]) -> Poly:
    """Replace atoms of one symbol, also inside the bodies of other atoms."""

    def visit(head: Head, slots: Slots) -> Poly | None:
        if symbol not in head.symbols:
            return None
        if head.body is None:
            return change(head, slots)
        body, bound, own = poly.ring.opened(head, slots)
        return head.remake(body.map_atoms(visit), bound, own)

    return poly.map_atoms(visit)


def factors_within(poly: Poly) -> list[Factor]:
    """The factors of the polynomial and of every body inside it."""
    found: dict[Factor, None] = {}
    seen, pending = set(), [poly]
    while pending:
        for factor in itertools.chain(*pending.pop().terms):
            found[factor] = None
            if (body := factor[0].body) is not None and factor[0] not in seen:
                seen.add(factor[0])
                pending.append(body)
    return list(found)
