"""A bound variable in the index form, and what the rules for binders share."""

import functools
from fractions import Fraction

import sympy

from derive import expressions as e
from derive.expressions.building import relation
from derive.proof.indexform.arrays import COL, ROW, Array, slots
from derive.proof.indexform.atoms import (
    ANY_SIGN,
    POSITIVE,
    Factor,
    Head,
    Monomial,
    NoProofError,
    Signs,
    Slots,
    is_natural,
)
from derive.proof.indexform.differentiation import derivative
from derive.proof.indexform.matrices import scalar_and_rest
from derive.proof.indexform.ring import Poly, Ring, factors_within, replaced
from derive.proof.indexform.signs import learn, signs
from derive.proof.lowering import Lowering


class Unknown:
    """A symbol that no hypothesis speaks of. Unknowns of one `name` are the same; without one, it is new."""

    def __init__(
        self, lower: Lowering, like: e.Expression | None = None, known: Signs = ANY_SIGN, name: str = ""
    ) -> None:
        if isinstance(like, e.Symbol) and like.family:
            raise NoProofError
        self.ring = lower.ring
        self.symbol = e.Symbol(f"bound {name or self.ring.fresh(0).number}", *(like.axes if like is not None else ()))
        self.poly = lower(self.symbol).poly
        assert self.poly.atom
        self.head, self.slots = self.poly.atom
        self.head.signs &= known

    def holds(self, factor: Factor) -> bool:
        return self.symbol in factor[0].symbols

    def grouped(self, poly: Poly) -> dict[Monomial, Poly]:
        return poly.grouped(self.holds)

    def is_polynomial(self, poly: Poly) -> bool:
        inside = filter(self.holds, factors_within(poly))
        return all(head.kind in ("symbol", "sum") and is_natural(power) for head, _, power in inside)

    def coefficients(self, poly: Poly, most: int = 24) -> list[Poly]:
        """Of a polynomial in a scalar of at most that degree, from the constant up."""
        groups = {key[0][2] if key else 0: value for key, value in self.grouped(poly).items()}
        if not self.is_polynomial(poly) or max(groups, default=0) > most:
            raise NoProofError
        return [groups.get(degree, self.ring.zero) for degree in range(int(max(groups, default=0)) + 1)]

    def line(self, poly: Poly) -> tuple[Poly, Poly]:
        """The constant and the slope of what is affine in a scalar."""
        constant, slope, *_ = *self.coefficients(poly, 1), self.ring.zero
        return constant, slope

    def at(self, poly: Poly, value: Poly | int) -> Poly:
        """The value is an entry at this unknown's own indices."""
        new = value if isinstance(value, Poly) else self.ring.constant(value)
        return replaced(poly, self.symbol, lambda head, slots: self._entry(new, head, slots))

    def _entry(self, value: Poly, head: Head, slots: Slots) -> Poly:
        if head != self.head:
            raise NoProofError
        return value.renamed(dict(zip(self.slots, slots, strict=True)))

    def slope(self, poly: Poly, slots: Slots = ()) -> Poly:
        return derivative(poly, self.head, slots)


def term(ring: Ring, factors: Monomial) -> Poly:
    return Poly(ring, {factors: 1})


def is_positive(poly: Poly) -> bool:
    return signs(poly) == POSITIVE


def need_positive(lower: Lowering, poly: Poly, may_list: bool) -> None:
    """Without this there is no value, so it may become a condition of the proof, if it can be written down."""
    if is_positive(poly):
        return
    if not may_list or 1 not in signs(poly):
        raise NoProofError
    sides = ([(key, value * side) for key, value in poly.terms.items() if value * side > 0] for side in (1, -1))
    above, below = (_written(terms) for terms in sides)
    lower.needed[relation(below, "<", 0) if above == _written([]) else relation(above, ">", below)] = None
    learn(poly, POSITIVE)


def _written(terms: list[tuple[Monomial, int | Fraction]]) -> e.Expression:
    parts = []
    for monomial, value in terms:
        factors: list[e.Expression] = [e.Number(sympy.Rational(value))] if value != 1 or not monomial else []
        for head, indices, power in monomial:
            symbol = head.name[0] if head.kind == "symbol" and isinstance(head.name, tuple) else None
            if symbol is None or indices or symbol.shape or symbol.family or " " in symbol.name:
                raise NoProofError
            factors.append(symbol if power == 1 else e.Power(symbol, e.Number(sympy.Rational(power))))
        parts.append(functools.reduce(e.Multiply, factors))
    return e.Add(tuple(parts)) if len(parts) > 1 else parts[0] if parts else e.Number(sympy.S.Zero)


def is_nonsingular(lower: Lowering, matrix: Poly, axes: Slots) -> bool:
    """Whether a matrix with these row and column indices is a non-zero multiple of one that is known to be."""
    if not axes or not matrix:
        return bool(matrix) and 0 not in signs(matrix)
    parts = (axes[0].axis,)
    own = slots((ROW, parts[0]), (COL, parts[0]))
    matrix = matrix.renamed(dict(zip(axes, own, strict=True)))
    if lower.is_invertible(Array(parts, parts, ((matrix,),))):
        return True
    scale, rest = scalar_and_rest(matrix, own)
    known = (array.poly for array in lower.nonsingular if array.rows == parts and array.poly)
    return 0 not in signs(scale) and any(scalar_and_rest(other, own)[1] == rest for other in known)
