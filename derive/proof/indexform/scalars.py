"""Powers, exponentials, logarithms and signs of polynomials. Each caller has ensured that its value is defined."""

import math
from fractions import Fraction

import sympy

from derive.proof.indexform.atoms import (
    NON_NEGATIVE,
    POSITIVE,
    Head,
    Monomial,
    NoProofError,
    Rational,
    Slot,
    Slots,
    is_natural,
)
from derive.proof.indexform.factoring import factorise
from derive.proof.indexform.ring import Poly, Ring, exact_power
from derive.proof.indexform.signs import bracket, factor_signs, learn, signs
from derive.proof.indexform.sums import summed

_TRIAL_DIVISORS = 1000


def _primes(ring: Ring, number: Rational) -> list[tuple[Poly, int]]:
    """The factors of |number|; a large one may stay composite."""
    halves = ((abs(number.numerator), 1), (number.denominator, -1))
    return [
        (ring.constant(int(prime)), int(count) * side)
        for half, side in halves
        for prime, count in sympy.factorint(half, _TRIAL_DIVISORS, use_rho=False, use_pm1=False, use_ecm=False).items()
    ]


def _factor_power(factor: Poly, exponent: Rational) -> Poly:
    ring = factor.ring
    if exponent == 0 or is_natural(exponent):
        return factor**exponent
    if factor.value is not None:
        if exponent.denominator == 1:
            return ring.constant(exact_power(factor.value, int(exponent)))
        return ring.atom(*ring.enclose("bracket", factor, lambda body, *_: body, name="prime"), exponent)
    if factor.atom:
        head, slots = factor.atom
        if head.kind == "sign" and exponent.denominator == 1:
            return factor**-exponent
        # A sum with indices is opened by the next sum over them, and a bracket keeps its powers apart from that.
        if not (head.kind == "sum" and slots):
            return ring.atom(head, slots, exponent)
    return ring.atom(*bracket(factor), exponent)


def _upright(poly: Poly) -> tuple[Rational, list[tuple[Poly, Rational]]]:
    """`factorise`, with each factor that is known not to be positive turned over."""
    number, factors = factorise(poly)
    for place, (factor, exponent) in enumerate(factors):
        if exponent.denominator == 1 and 1 not in factor_signs(factor):
            factors[place] = -factor, exponent
            number *= -1 if exponent % 2 else 1
    return number, factors


def power(poly: Poly, exponent: Rational) -> Poly:
    """For a negative or a fractional exponent."""
    ring = poly.ring
    if not poly and exponent > 0:
        return poly
    number, factors = _upright(poly)
    if exponent.denominator == 1:
        start = ring.constant(exact_power(number, int(exponent)))
        return math.prod((_factor_power(factor, count * exponent) for factor, count in factors), start=start)
    positive = [pair for pair in factors if factor_signs(pair[0]) == POSITIVE] + _primes(ring, number)
    others = [pair for pair in factors if factor_signs(pair[0]) != POSITIVE]
    result = math.prod((_factor_power(factor, count * exponent) for factor, count in positive), start=ring.one)
    unsigned = [pair for pair in others if pair[1].denominator == 1 and not factor_signs(pair[0]) <= NON_NEGATIVE]
    if number > 0 and all(count % 2 == 0 for _, count in unsigned):
        for factor, count in others:
            modulus = (factor, count) in unsigned
            result *= _absolute_power(factor, count * exponent) if modulus else _factor_power(factor, count * exponent)
        return result
    turn = 1 if number > 0 else -1
    if len(others) == 1 and abs(others[0][1]) == 1:
        return result * _factor_power(others[0][0] * turn, others[0][1] * exponent)
    if not others:
        raise NoProofError
    return result * _factor_power(math.prod((_factor_power(*pair) for pair in others), start=ring.one) * turn, exponent)


def _absolute_power(factor: Poly, exponent: Rational) -> Poly:
    if factor_signs(factor) <= NON_NEGATIVE or exponent % 2 == 0:
        return _factor_power(factor, exponent)
    if exponent.denominator == 1:
        return _factor_power(factor, exponent) * sign(factor)
    return _factor_power(factor * sign(factor), exponent)


def sign(poly: Poly) -> Poly:
    ring = poly.ring
    if len(known := signs(poly)) == 1:
        return ring.constant(min(known))
    number, factors = _upright(poly)
    result = ring.constant(1 if number > 0 else -1)
    for factor, count in factors:
        if factor_signs(factor) != POSITIVE:
            is_sign = factor.atom and factor.atom[0].kind == "sign"
            atom = factor if is_sign else ring.atom(*ring.enclose("sign", factor, lambda body, *_: sign(body)))
            result *= atom ** (2 if count % 2 == 0 else 1)
    return result


def absolute(poly: Poly) -> Poly:
    known = signs(poly)
    if known <= NON_NEGATIVE or 1 not in known:
        return poly if known <= NON_NEGATIVE else -poly
    number, factors = _upright(poly)
    parts = (_absolute_power(*pair) if pair[1].denominator == 1 else _factor_power(*pair) for pair in factors)
    return math.prod(parts, start=poly.ring.constant(max(number, -number)))


def absolute_power(poly: Poly, exponent: Rational) -> Poly:
    """|poly| to a power, factor by factor, so that the cube root of |x³| is |x|."""
    number, factors = _upright(poly)
    parts = (_absolute_power(factor, count * exponent) for factor, count in factors + _primes(poly.ring, number))
    return math.prod(parts, start=poly.ring.one)


def log_absolute(poly: Poly) -> Poly:
    """log |poly|, which splits over any product, whatever the signs of the factors."""
    number, factors = factorise(poly)
    return poly.ring.total(_factor_log(factor) * count for factor, count in factors + _primes(poly.ring, number))


def _factor_log(factor: Poly) -> Poly:
    ring = factor.ring
    if factor.atom and factor.atom[0].kind == "indexed power":
        base, count = split_exponent(ring.opened(*factor.atom)[0])
        if 0 not in signs(base):
            return log_absolute(base) * count
    if factor.atom and factor.atom[0].kind in ("exp", "product", "power", "sign"):
        head = factor.atom[0]
        body, bound, _ = ring.opened(*factor.atom)
        if head.kind in ("exp", "sign"):
            return body if head.kind == "exp" else ring.zero
        return summed(log_absolute(body), bound) if head.kind == "product" else log_absolute(body) * head.name
    return ring.atom(*ring.enclose("log", factor, lambda body, *_: log_absolute(body)))


def exp(poly: Poly) -> Poly:
    ring = poly.ring

    def of_term(monomial: Monomial, value: Rational) -> Poly:
        term = Poly(ring, {monomial: 1})
        if term.atom and term.atom[0].kind == "log":
            return _absolute_power(ring.opened(*term.atom)[0], value)
        return ring.atom(*ring.enclose("exp", term, lambda body, *_: exp(body)), value)

    return math.prod((of_term(*term) for term in poly.terms.items()), start=ring.one)


def counted_power(base: Poly, count: Poly) -> Poly:
    """For an exponent that is a whole-number combination of sizes and indices; the base may have any sign."""
    ring = base.ring
    if any(value.denominator != 1 for value in count.terms.values()):
        raise NoProofError
    if not base and signs(count) == POSITIVE:
        return base
    if 0 in signs(base) and min(count.terms.values(), default=0) < 0:
        raise NoProofError
    number, factors = _upright(base)
    result = ring.one
    for factor, times in factors + _primes(ring, number) + ([(-ring.one, 1)] if number < 0 else []):
        if factor_signs(factor) == POSITIVE:
            result *= exp(log_absolute(factor) * count * times)
            continue
        for monomial, value in count.terms.items():
            result *= _size_power(factor, Poly(ring, {monomial: 1})) ** (value * times)
    return result


def _size_power(base: Poly, size: Poly) -> Poly:
    if size.value is not None:
        return base
    if size.slots or size.symbols:
        return _indexed_power(base, size)
    return base.ring.atom(*base.ring.enclose("power", base, lambda body, *_: counted_power(body, size), name=size))


def _marker(ring: Ring) -> Head:
    return ring.head("constant", "exponent")


def with_exponent(base: Poly, exponent: Poly) -> Poly:
    """A head has one body, so that of a power is base + exponent · a marker that nothing else holds."""
    return base + exponent * base.ring.atom(_marker(base.ring))


def split_exponent(body: Poly) -> tuple[Poly, Poly]:
    ring, marker = body.ring, _marker(body.ring)
    base = Poly(ring, {term: value for term, value in body.terms.items() if (marker, (), 1) not in term})
    return base, (body - base) * ring.atom(marker, (), -1)


def _indexed_power(base: Poly, count: Poly) -> Poly:
    """The xⁱ of a polynomial, or the xⁿ for an integer symbol n."""

    def remake(body: Poly, *_: object) -> Poly:
        return counted_power(*split_exponent(body))

    return base.ring.atom(*base.ring.enclose("indexed power", with_exponent(base, count), remake))


def product_over(poly: Poly, slot: Slot) -> Poly:
    ring = poly.ring
    if not poly:
        return poly
    number, factors = _upright(poly)
    result = counted_power(ring.constant(number), ring.lengths[slot.axis])
    for factor, count in factors:
        if factor_signs(factor) == POSITIVE:
            result *= exp(summed(log_absolute(factor), [slot]) * count)
        elif slot not in factor.slots:
            result *= counted_power(factor, ring.lengths[slot.axis]) ** count
        else:
            atom = ring.enclose("product", factor, lambda body, bound, _: product_over(body, *bound), bound=(slot,))
            result *= ring.atom(*atom) ** count
    return result


def largest_modulus(poly: Poly, over: Slots) -> Poly:
    head, slots = poly.ring.enclose("maximum", poly, lambda body, bound, _: largest_modulus(body, bound), bound=over)
    head.signs &= NON_NEGATIVE
    return poly.ring.atom(head, slots)


def pi(ring: Ring) -> Poly:
    return ring.atom(ring.head("constant", "pi", signs=POSITIVE))


def square_root(poly: Poly) -> Poly:
    """Of a polynomial that is a sum of squares."""
    learn(poly, NON_NEGATIVE)
    return poly ** Fraction(1, 2)
