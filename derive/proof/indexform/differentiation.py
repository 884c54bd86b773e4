"""Partial derivatives of polynomials, by one entry of a symbol."""

import math

from derive.expressions.functions import t
from derive.proof.indexform.atoms import Head, Monomial, NoProofError, Slots
from derive.proof.indexform.calls import chain_rule
from derive.proof.indexform.functions import evaluated
from derive.proof.indexform.matrices import inverse
from derive.proof.indexform.ring import Poly, Ring
from derive.proof.indexform.scalars import split_exponent
from derive.proof.indexform.signs import signs
from derive.proof.indexform.spectra import operator_slope
from derive.proof.indexform.sums import summed


def derivative(poly: Poly, variable: Head, at: Slots) -> Poly:
    """The caller has excluded kinks, and determinants of singular matrices."""
    return _Differentiator(poly.ring, variable, at).of(poly)


class _Differentiator:
    def __init__(self, ring: Ring, variable: Head, at: Slots) -> None:
        self.ring, self.variable, self.at = ring, variable, at
        self._slopes: dict[tuple[Head, Slots], Poly] = {}

    def of(self, poly: Poly) -> Poly:
        return poly.map_terms(self._of_monomial)

    def _of_monomial(self, monomial: Monomial) -> Poly:
        parts = []
        for head, slots, exponent in monomial:
            if self.variable.symbols <= head.symbols:
                if (head, slots) not in self._slopes:
                    self._slopes[head, slots] = self._of_atom(head, slots)
                parts.append(self.ring.product([*monomial, (head, slots, -1)]) * self._slopes[head, slots] * exponent)
        return self.ring.total(parts)

    def _of_atom(self, head: Head, slots: Slots) -> Poly:
        ring = self.ring
        if head.kind == "symbol":
            return math.prod(map(ring.delta, slots, self.at), start=ring.one) if head == self.variable else ring.zero
        if head.body is None:
            raise NoProofError
        if head.kind == "operator":
            return operator_slope(head, slots, self.of, traced=False)
        atom, (body, bound, own) = ring.atom(head, slots), ring.opened(head, slots)
        if head.kind == "sum" and body.atom and body.atom[0].kind == "operator" and _is_trace(body.atom, bound):
            return summed(operator_slope(*body.atom, self.of, traced=True), bound)
        return _chained(head, atom, body, bound, own, self.of(body))


def _chained(head: Head, atom: Poly, body: Poly, bound: Slots, own: Slots, slope: Poly) -> Poly:
    """The derivative of an atom, from the `slope` of its body."""
    match head.kind:
        case "sum" | "bracket":
            return summed(slope, bound)
        case "sign":
            return atom.ring.zero
        case "exp":
            return atom * slope
        case "log":
            return slope * body**-1
        case "apply":
            return evaluated(head.name.diff(t), body) * slope
        case "over" if head.is_finite:
            return head.remake(slope, bound, own)
        case "call":
            return chain_rule(head, body, slope, derivative)
        case "determinant":
            return atom * summed(inverse(body, bound, bound[::-1]) * slope, bound)
        case "inverse":
            half = summed(inverse(body, bound, (own[0], bound[0])) * slope, bound[:1])
            return -summed(half * inverse(body, bound, (bound[1], own[1])), bound[1:])
        case "product" if 0 not in signs(body):
            return atom * summed(slope * body**-1, bound)
        case "power" if 0 not in signs(body):
            return atom * slope * body**-1 * head.name
        case "indexed power" if not split_exponent(slope)[1] and 0 not in signs(split_exponent(body)[0]):
            base, count = split_exponent(body)
            return atom * slope * base**-1 * count
    raise NoProofError


def _is_trace(atom: tuple[Head, Slots], bound: Slots) -> bool:
    return len(bound) == 1 and atom[1][:2] == bound * 2 and bound[0] not in atom[1][2:]
