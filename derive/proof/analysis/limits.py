"""Limits, with the variable written in a positive u that tends to 0: by continuity, and by Taylor's formula."""

import math
from fractions import Fraction

from derive import expressions as e
from derive.expressions.ranges import infinite_side
from derive.proof.analysis.unknowns import Unknown, is_nonsingular, is_positive, term
from derive.proof.indexform import scalars
from derive.proof.indexform.arrays import Array
from derive.proof.indexform.atoms import POSITIVE, Factor, Head, Monomial, NoProofError, Signs, Slots, is_natural
from derive.proof.indexform.factoring import without_denominators
from derive.proof.indexform.ring import Poly, factors_within
from derive.proof.indexform.signs import signs
from derive.proof.lowering import Lowering
from derive.proof.partitions import Parting

_HIGHEST_ORDER = 6
_ENTIRE = {"sin", "cos", "erf", "atan"}


def lower_limit(lower: Lowering, item: e.Limit, parting: Parting) -> Array:
    if not item.variable.is_scalar:
        raise NoProofError
    u, far = Unknown(lower, known=POSITIVE), infinite_side(item.point)
    ways = {"+": (1,), "-": (-1,), "": (1, -1)}[item.side]
    points = [e.Inverse(u.symbol) * far] if far else [item.point + u.symbol * way for way in ways]
    first, *others = (
        lower(e.substitute(item.body, {item.variable: point}), parting).map(_Limiter(lower, u).of) for point in points
    )
    if any(without_denominators(cell) for other in others for cell in other - first):
        raise NoProofError
    return first


def _signs(poly: Poly) -> Signs:
    """Also of a logarithm, from how its argument compares with 1."""
    if poly.atom and poly.atom[0].kind == "log" and is_positive(body := poly.ring.opened(*poly.atom)[0]):
        return signs(body - 1)
    return signs(poly)


class _Limiter:
    def __init__(self, lower: Lowering, u: Unknown) -> None:
        self.lower, self.ring, self.u = lower, lower.ring, u
        self.logarithm = next(iter(scalars.log_absolute(u.poly).terms))[0][0]

    def is_smooth(self, factor: Factor) -> bool:
        """At u = 0, and near it."""
        head, slots, power = factor
        if not self.u.holds(factor):
            return True
        if head.body is None:
            return head == self.u.head and is_natural(power)
        body, bound, _ = self.ring.opened(head, slots)
        if not all(map(self.is_smooth, (inner for key in body.terms for inner in key))):
            return False
        if head.kind in ("inverse", "determinant"):
            return is_nonsingular(self.lower, self.u.at(body, 0), bound)
        if head.kind in ("bracket", "log", "sign"):
            return 0 not in signs(self.u.at(body, 0))
        is_plain = head.kind == "call" and isinstance(head.name, tuple) and not head.name[1]
        if is_plain or head.kind in ("exp", "sum") or (head.kind == "apply" and head.name.func.__name__ in _ENTIRE):
            return head.kind == "exp" or is_natural(power) or 0 not in signs(self.u.at(self.ring.atom(head, slots), 0))
        return False

    def of(self, poly: Poly) -> Poly:
        if (simpler := self._in_an_exponential(poly)) is not None:
            poly = simpler
        groups = poly.grouped(lambda factor: factor[0] != self.u.head and not self.is_smooth(factor))
        return self.ring.total(self._of_product(key, rest) for key, rest in groups.items())

    def _in_an_exponential(self, poly: Poly) -> Poly | None:
        """What depends on u only through exp(c/u), with u for the power of that which tends to 0."""
        u, ring = self.u, self.ring
        found = {
            head
            for head, slots, _ in factors_within(poly)
            if head.kind == "exp" and u.symbol in head.symbols and not slots
        }
        if len(found) != 1:
            return None
        (exponential,) = found
        rate = ring.opened(exponential, ())[0] * u.poly
        if u.symbol in rate.symbols or len(way := _signs(rate)) > 1:
            return None
        small, is_alone = u.poly ** -min(way), True

        def visit(head: Head, slots: Slots) -> Poly | None:
            nonlocal is_alone
            if head == exponential or u.symbol not in head.symbols:
                return small if head == exponential else None
            if head.body is None:
                is_alone = False
                return None
            body, bound, own = ring.opened(head, slots)
            return head.remake(body.map_atoms(visit), bound, own)

        changed = poly.map_atoms(visit)
        return changed if is_alone else None

    def _of_product(self, singular: Monomial, rest: Poly) -> Poly:
        """The rest is smooth, but for powers of u."""
        u, ring = self.u, self.ring
        growth = tuple(factor for factor in singular if factor[0].kind == "exp")
        logs = [factor for factor in singular if factor not in growth]
        if any(head != self.logarithm for head, _, _ in logs):
            raise NoProofError
        if logs and not growth:
            if self._by_taylor(rest, Fraction(1, 64)):
                raise NoProofError
            return ring.zero
        if not growth:
            return self._by_taylor(rest)
        exponent = scalars.log_absolute(term(ring, growth))
        groups = u.grouped(exponent)
        if list(groups) == [((self.logarithm, (), 1),)]:  # a real power of u
            if not is_positive(*groups.values()):
                raise NoProofError
            return self._by_taylor(rest) * 0
        powers = [key[0][2] for key in groups if len(key) == 1 and key[0][0] == u.head]
        if len(powers) == len(groups) and is_positive(-groups[((u.head, (), min(powers)),)]) and min(powers) < 0:
            return ring.zero
        if logs:
            raise NoProofError
        return scalars.exp(self.of(exponent)) * self._by_taylor(rest)

    def _by_taylor(self, poly: Poly, spare: Fraction = Fraction(0)) -> Poly:
        """The limit of it over a `spare` power of u."""
        u, ring = self.u, self.ring

        def power(monomial: Monomial) -> Fraction:
            return Fraction(next((power for head, _, power in monomial if head == u.head), 0))

        poly = Poly(ring, {monomial: value for monomial, value in poly.terms.items() if power(monomial) <= spare})
        order = -min(map(power, poly.terms), default=Fraction(0))
        if order > _HIGHEST_ORDER or any(power(monomial).denominator != 1 for monomial in poly.terms):
            raise NoProofError
        poly *= u.poly**order
        for _ in range(int(order)):
            if without_denominators(u.at(poly, 0)):
                raise NoProofError
            poly = u.slope(poly)
        value = u.at(poly, 0) * Fraction(1, math.factorial(int(order)))
        return value if without_denominators(value) else ring.zero
