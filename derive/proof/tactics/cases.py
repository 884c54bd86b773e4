"""Split on the few values that something can take: a sign, or a label in {0, 1}."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from derive.proof.indexform.atoms import Head, Rational, Role, Slot, Slots
from derive.proof.indexform.ring import Poly, factors_within, replaced
from derive.proof.indexform.signs import signs

MOST_SIGNS = 3


def held_still(poly: Poly) -> Poly:
    """Fix the free indices, so that a case is about one entry and not all."""
    return poly.renamed({slot: Slot(Role.FIXED, slot.number, slot.axis) for slot in poly.slots})


def sign_cases(poly: Poly) -> Iterator[tuple[list[Poly], list[Poly]]]:
    """Cases that cover all possibilities, each as equations and as polynomials that are then positive."""
    ring = poly.ring
    heads = [head for head, slots, _ in factors_within(poly) if head.kind == "sign" and not slots]
    free = poly.symbols
    heads = [head for head in heads if head.symbols <= free]  # a bound variable has every sign at once

    def split(
        heads: list[Head], equations: list[Poly], positive: list[Poly]
    ) -> Iterator[tuple[list[Poly], list[Poly]]]:
        if not heads:
            yield equations, positive
            return
        body = ring.opened(heads[0], ())[0]
        for value in sorted(signs(body)):
            fixed = [*equations, ring.atom(heads[0]) - value]
            yield from split(
                heads[1:], fixed if value else [*fixed, body], [*positive, body * value] if value else positive
            )

    return split(sorted(set(heads))[:MOST_SIGNS], [], [])


def interpolated(poly: Poly, label: Head, values: Sequence[Rational]) -> Poly:
    """Write each function of a label as the polynomial in it that agrees on its values. This works under sums."""
    ring = poly.ring
    (symbol,) = label.symbols

    def labels_in(head: Head, slots: Slots) -> Iterator[Slots]:
        if head == label:
            yield slots
        elif head.body is not None and symbol in head.symbols:
            body, bound, _ = ring.opened(head, slots)
            inside = (found for monomial in body.terms for factor in monomial for found in labels_in(*factor[:2]))
            yield from filter(set(bound).isdisjoint, inside)

    def at(whole: Poly, place: Slots, value: Rational) -> Poly:
        others = (other for other in values if other != value)
        fixed = replaced(whole, symbol, lambda *atom: ring.constant(value) if atom == (label, place) else None)
        return math.prod(
            ((ring.atom(label, place) - other) * (1 / Fraction(value - other)) for other in others), start=fixed
        )

    def of_factor(head: Head, slots: Slots, exponent: Rational) -> Poly:
        whole = ring.atom(head, slots, exponent)
        if head.body is None or symbol not in head.symbols:
            return whole
        if (place := next(labels_in(head, slots), None)) is not None:
            return ring.total(at(whole, place, value) for value in values)
        body, bound, own = ring.opened(head, slots)
        return head.remake(interpolated(body, label, values), bound, own) ** exponent

    return poly.map_terms(lambda monomial: math.prod((of_factor(*factor) for factor in monomial), start=ring.one))
