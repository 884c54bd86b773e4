"""Standard inequalities, applied to the parts of a claim. Each polynomial that comes out is not negative."""

import contextlib
import itertools
import math
from collections.abc import Iterator

import sympy

from derive import expressions as e
from derive.proof.indexform import scalars
from derive.proof.indexform.atoms import NON_NEGATIVE, POSITIVE, NoProofError
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.signs import signs
from derive.proof.indexform.sums import summed
from derive.proof.properties import Properties


class Parts:
    """The parts of a claim and of the hypotheses near it, outside derivatives and moments, with their values."""

    def __init__(self, claim: e.Expression, given: list[e.Expression], properties: Properties) -> None:
        self.properties, self.lower, self.ring = properties, properties.lower, properties.lower.ring
        self.target = self.lower(claim).poly
        self.values: dict[e.Expression, Poly] = {}
        pending = [claim, *given]
        for part in pending:
            if isinstance(part, e.Expression) and part not in self.values:
                with contextlib.suppress(NoProofError):
                    self.values[part] = self.lower(part).poly
                if not isinstance(part, e.Derivative | e.At | e.Expectation | e.Covariance | e.Member):
                    inside = [part.body] if isinstance(part, e.Notation) else part.args
                    pending += [child for child in inside if child not in pending]

    def total(self, poly: Poly) -> Poly:
        """Sum over the indices that the claim does not have free."""
        return summed(poly, poly.slots - self.target.slots)

    def signed(self, allowed: frozenset[int]) -> list[Poly]:
        """The parts, or their negatives, whose signs are among those allowed."""
        known = ((self.properties.signs(part), poly) for part, poly in self.values.items())
        return [poly * side for found, poly in known for side in (1, -1) if {side * s for s in found} <= allowed]


def evident(parts: Parts) -> Iterator[Poly]:
    """Parts whose sign is plain, and tangents to convex functions, also with a weight under a sum."""
    plain = parts.signed(NON_NEGATIVE)
    yield from map(parts.total, plain)
    for part, poly in parts.values.items():
        for bound in _tangents(part, poly, parts):
            weights = [weight for weight in plain if weight.atom and weight.slots and weight.slots == bound.slots]
            yield from (parts.total(bound * weight) for weight in [parts.ring.one, *weights])


def _tangents(part: e.Expression, poly: Poly, parts: Parts) -> Iterator[Poly]:
    def value(expression: e.Expression) -> Poly:
        return parts.lower(expression).poly

    match part:
        case e.Apply("exp", operand):
            yield poly - value(operand) - 1
        case e.Apply("abs", operand):
            yield from (poly - value(operand), poly + value(operand))
        case e.Apply("softplus", operand):
            yield poly - value(operand)
        case e.Apply("sigmoid"):
            yield from (-poly + 1, (poly * 2 - 1) ** 2)
        case e.Apply("log", operand):
            for scale in [parts.ring.one, *(parts.ring.lengths[slot.axis] for slot in poly.slots)]:
                scaled = value(operand) * scale
                yield from (scaled - 1 - scalars.log_absolute(scaled), scalars.log_absolute(scaled) - 1 + scaled**-1)
            terms = value(operand).summands
            if all(signs(term) == POSITIVE for term in terms):
                yield from (poly - scalars.log_absolute(term) for term in terms)
        case e.Covariance(left, right) if left.is_scalar and right.is_scalar:
            yield value(e.Covariance(left, left) * e.Covariance(right, right)) - poly * poly
        case e.Expectation(operand) if operand.is_scalar:
            yield value(e.Covariance(operand, operand))
            match e.unfold(operand):  # Jensen's inequality
                case e.Apply("exp" | "abs" | "log" as name, inner):
                    yield (poly - value(e.Apply(name, e.Expectation(inner)))) * (-1 if name == "log" else 1)
                case e.Power(base, e.Number(order)) if order % 2 == 0 and order > 0:
                    yield poly - value(e.Expectation(base ** (order // 2))) ** 2


def triangle(parts: Parts) -> Iterator[Poly]:
    """‖u ± v‖ ≤ ‖u‖ + ‖v‖, for any one norm or for the absolute value."""
    norms = [part for part in parts.values if isinstance(part, e.Norm) or getattr(part, "function", "") == "abs"]
    for trio in itertools.permutations(norms, 3):
        if len({(type(norm), getattr(norm, "order", 1), norm.args[0].axes) for norm in trio}) == 1:
            u, v, w = (parts.lower(norm.args[0]) for norm in trio)
            if {w, -w} & {u + v, u - v}:
                first, second, third = (parts.values[norm] for norm in trio)
                yield parts.total(first + second - third)


def between_norms(parts: Parts) -> Iterator[Poly]:
    """How the p-norms of one array compare, Hölder's inequality, and ‖AB‖ ≤ ‖A‖‖B‖."""
    norms = [part for part in parts.values if isinstance(part, e.Norm)]
    gaps: list[e.Expression] = []
    for first, second in itertools.permutations(norms, 2):
        if first.operand == second.operand and first.order < second.order:
            entries = e.Count(math.prod(first.operand.shape, start=sympy.S.One))
            gaps += [first - second, first**2 - second**2]
            gaps.append(e.Power(entries, e.Number(1 / first.order - 1 / second.order)) * second - first)
        if (
            first.operand.axes == second.operand.axes
            and first.order < second.order
            and 1 / first.order + 1 / second.order == 1
        ):
            across = e.Inner(first.operand, second.operand)
            gaps += [first * second - bound for bound in (across, -across, e.Apply("abs", across))]
    for norm in norms:
        if norm.order == 2 and isinstance(product := e.unfold(norm.operand), e.MatMul):
            bound = e.Norm(product.left) * e.Norm(product.right)
            gaps += [bound - norm, bound**2 - norm**2]
    yield from (parts.total(parts.lower(gap).poly) for gap in gaps)
