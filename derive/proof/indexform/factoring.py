"""Write a polynomial as a product, so that logarithms, roots and quotients of equal things meet."""

import math
from collections.abc import Callable
from fractions import Fraction

import flint

from derive.proof.indexform.atoms import Factor, Head, Monomial, NoProofError, Rational, Slots
from derive.proof.indexform.labelling import all_orders
from derive.proof.indexform.ring import Poly, exact_power

MOST_TERMS, MOST_DEGREE = 60, 12  # past these, a polynomial is left whole


def lowest_powers(poly: Poly) -> Monomial:
    """The largest monomial that divides every term; its exponents may be negative."""
    rows = [{(head, slots): exponent for head, slots, exponent in monomial} for monomial in poly.terms]
    lowest = {atom: min(row.get(atom, 0) for row in rows) for atom in set().union(*rows)}
    poly.ring.spend(len(rows) * (1 + len(lowest) // 8))
    return tuple(sorted((*atom, exponent) for atom, exponent in lowest.items() if exponent))


def divided(poly: Poly, divisor: Monomial) -> Poly:
    return poly * Poly(poly.ring, {tuple((head, slots, -exponent) for head, slots, exponent in divisor): 1})


def without_denominators(poly: Poly, wanted: Callable[[Factor], bool] = lambda _: True) -> Poly:
    """A multiple by non-zero factors, in which nothing outside a sum is divided by a wanted factor."""
    while True:
        below = ((head, slots, math.floor(power)) for head, slots, power in lowest_powers(poly) if power < 0)
        if not (divisor := tuple(filter(wanted, below))):
            return poly
        poly = divided(poly, divisor)


def primitive(poly: Poly) -> tuple[Rational, Poly]:
    """A scale and what is left, which is the same for all multiples and all names of the indices."""
    forms = []
    for order in all_orders((), poly.slots):
        terms = sorted(poly.ring.abstracted(poly, order)[0].terms.items())
        scale = Fraction(terms[0][1])
        forms.append(([(monomial, value / scale) for monomial, value in terms], -scale))
    scale = -min(forms)[1]
    return scale, poly * (1 / scale)


def factorise(poly: Poly) -> tuple[Rational, list[tuple[Poly, Rational]]]:
    """A number and (factor, exponent) pairs. A factor with a fractional exponent is not negative."""
    if not poly:
        raise NoProofError
    ring, factors = poly.ring, []
    while common := lowest_powers(poly):
        for head, slots, exponent in common:
            factors.append(
                (ring.opened(head, slots)[0] if head.kind == "bracket" else ring.atom(head, slots), exponent)
            )
        poly = divided(poly, common)
        if not poly:
            raise NoProofError
    if poly.value is not None:
        return poly.value, factors
    number, parts = _irreducible(poly)
    for part, exponent in parts:
        scale, rest = primitive(part)
        number *= exact_power(scale, exponent)
        factors.append((rest, exponent))
    return number, factors


def _irreducible(poly: Poly) -> tuple[Rational, list[tuple[Poly, int]]]:
    units: dict[tuple[Head, Slots], Fraction] = {}  # each atom's exponents are whole multiples of its unit
    for head, slots, exponent in (factor for monomial in poly.terms for factor in monomial):
        unit = units.get((head, slots), Fraction(head.kind != "exp"))
        units[head, slots] = Fraction(
            math.gcd(unit.numerator, exponent.numerator), math.lcm(unit.denominator, exponent.denominator)
        )
    terms = {}
    for monomial, value in poly.terms.items():
        exponents = {(head, slots): exponent for head, slots, exponent in monomial}
        degrees = tuple(int(exponents.get(atom, 0) / unit) for atom, unit in units.items())
        terms[degrees] = flint.fmpq(value.numerator, value.denominator)
    if len(terms) > MOST_TERMS or not 1 < max(map(sum, terms)) <= MOST_DEGREE:
        return 1, [(poly, 1)]
    number, parts = flint.fmpq_mpoly_ctx.get(("x", len(units))).from_dict(terms).factor()

    def restored(part: flint.fmpq_mpoly) -> Poly:
        return poly.ring.total(
            poly.ring.product(
                (*atom, unit * int(degree)) for (atom, unit), degree in zip(units.items(), degrees, strict=True)
            )
            * _fraction(value)
            for degrees, value in part.terms()
        )

    return _fraction(number), [(restored(part), int(exponent)) for part, exponent in parts]


def _fraction(value: flint.fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))
