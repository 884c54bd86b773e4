"""Partial derivatives of polynomials, by one entry of a symbol."""

import math

from derive.expressions.functions import t
from derive.proof.indexform.atoms import Head, Monomial, NoProofError, Slots
from derive.proof.indexform.calls import chain_rule
from derive.proof.indexform.functions import evaluated
from derive.proof.indexform.matrices import inverse
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.signs import signs
from derive.proof.indexform.sums import summed


def derivative(poly: Poly, variable: Head, at: Slots) -> Poly:
    """The caller has excluded kinks, and determinants of singular matrices."""
    ring = poly.ring
    slopes: dict[tuple[Head, Slots], Poly] = {}

    def of_monomial(monomial: Monomial) -> Poly:
        parts = []
        for head, slots, exponent in monomial:
            if variable.symbols <= head.symbols:
                if (head, slots) not in slopes:
                    slopes[head, slots] = of_atom(head, slots)
                parts.append(ring.product([*monomial, (head, slots, -1)]) * slopes[head, slots] * exponent)
        return ring.total(parts)

    def of_atom(head: Head, slots: Slots) -> Poly:
        if head.kind == "symbol":
            return math.prod(map(ring.delta, slots, at), start=ring.one) if head == variable else ring.zero
        if head.body is None:
            raise NoProofError
        atom, (body, bound, own) = ring.atom(head, slots), ring.opened(head, slots)
        slope = body.map_terms(of_monomial)
        match head.kind:
            case "sum" | "bracket":
                return summed(slope, bound)
            case "sign":
                return ring.zero
            case "exp":
                return atom * slope
            case "log":
                return slope * body**-1
            case "apply":
                return evaluated(head.name.diff(t), body) * slope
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
        raise NoProofError

    return poly.map_terms(of_monomial)
