"""What is known of the signs of polynomials. A fact holds for all values of its indices."""

import functools
from collections.abc import Iterable

from derive.proof.indexform.atoms import ANY_SIGN, POSITIVE, Head, Monomial, Rational, Signs, Slots
from derive.proof.indexform.factoring import factorise, primitive
from derive.proof.indexform.ring import Poly

_SINGLE = {side: frozenset({side}) for side in ANY_SIGN}


def sign_of(value: Rational) -> Signs:
    return _SINGLE[(value.numerator > 0) - (value.numerator < 0)]


@functools.cache
def _times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


@functools.cache
def _plus(left: Signs, right: Signs) -> Signs:
    return frozenset().union(*(ANY_SIGN if a == -b != 0 else {a or b} for a in left for b in right))


def of_product(parts: Iterable[Signs]) -> Signs:
    return functools.reduce(_times, parts, POSITIVE)


def of_sum(parts: Iterable[Signs]) -> Signs:
    total = _SINGLE[0]
    for part in parts:
        if (total := _plus(total, part)) == ANY_SIGN:
            break
    return total


def of_power(base: Signs, exponent: Rational) -> Signs:
    """Given that the power is defined."""
    if exponent == 0:
        return POSITIVE
    base = base - {0} if exponent < 0 else base
    if exponent.denominator != 1:
        return base - {-1}
    return base if exponent % 2 else frozenset(map(abs, base))


def bracket(poly: Poly) -> tuple[Head, Slots]:
    """The polynomial as one atom, which can take any exponent and carry a sign."""
    return poly.ring.enclose("bracket", poly, lambda body, *_: body)


def _atom_signs(head: Head) -> Signs:
    if head.kind == "exp":
        return POSITIVE
    if head.body is not None and head.kind in ("sum", "bracket", "sign"):
        return head.signs & _term_signs(head.body)
    return head.signs


def _monomial_signs(monomial: Monomial) -> Signs:
    return of_product(of_power(_atom_signs(head), exponent) for head, _, exponent in monomial)


def _term_signs(poly: Poly) -> Signs:
    return of_sum(of_product((sign_of(value), _monomial_signs(monomial))) for monomial, value in poly.terms.items())


def _carrier(poly: Poly) -> tuple[Rational, Head]:
    """A scale, and the head that holds the facts about poly / scale."""
    scale, rest = primitive(poly)
    if rest.atom and len(rest.slots) == len(rest.atom[1]):
        return scale, rest.atom[0]
    return scale, bracket(rest)[0]


def factor_signs(poly: Poly) -> Signs:
    """From the terms, and from facts about the polynomial as a whole."""
    found = _term_signs(poly)
    if len(found) <= 1:
        return found
    scale, head = _carrier(poly)
    return found & of_product((sign_of(scale), head.signs))


def signs(poly: Poly) -> Signs:
    """The same, and from its factors too."""
    found = factor_signs(poly)
    if len(found) <= 1:
        return found
    number, factors = factorise(poly)
    return found & of_product([sign_of(number), *(of_power(factor_signs(part), power) for part, power in factors)])


def learn(poly: Poly, known: Signs) -> None:
    """Record a fact, and what follows from it for the factors."""
    if poly.value is not None:
        return
    _record(poly, known)
    number, factors = factorise(poly)
    powers = [of_power(factor_signs(part), power) for part, power in factors]
    for place, (part, power) in enumerate(factors):
        others = of_product([sign_of(number), *powers[:place], *powers[place + 1 :]])
        if part.value is None:
            _record(
                part, frozenset(s for s in ANY_SIGN if known & of_product((others, of_power(frozenset({s}), power))))
            )


def _record(poly: Poly, known: Signs) -> None:
    scale, head = _carrier(poly)
    head.signs &= of_product((sign_of(scale), known))
