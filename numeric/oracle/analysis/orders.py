"""Test an equation with O(·) along a ray through the point."""

from collections.abc import Sequence
from typing import Any

from flint import arb

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.orders import Estimate, estimate_of
from derive.expressions.ranges import infinite_side
from numeric.oracle.analysis.germs import LOG, Coarse, Frame, Scale, compared, germ_of, times
from numeric.oracle.analysis.limits import refined
from numeric.oracle.analysis.tracing import unknown
from numeric.oracle.values import matrices
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.comparison import Comparison
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ZERO
from numeric.oracle.values.scalars import is_nonzero, reciprocal
from numeric.oracle.values.variates import Sources


def compare_orders(at: Evaluator, claim: e.Relation, hypotheses: Sequence[e.Statement]) -> Comparison:
    if at.point.law and claim.symbols & at.point.variates.keys():
        raise UnsupportedError("the numeric check cannot test O(·) of random variables")
    estimate = estimate_of(claim, hypotheses)
    found = [_along(at, estimate, approach) for approach in estimate.approaches]
    return next((comparison for comparison in found if comparison.holds), found[0])


def _along(at: Evaluator, estimate: Estimate, approach: dict[e.Symbol, e.Expression]) -> Comparison:
    number, step = unknown(Sources(at.budget))  # it is 1/t
    moved = {}
    for variable, point in approach.items():
        far = infinite_side(point)
        direction: Any = abs(at.values[variable]) * far if far else at.values[variable] - at.value(point)
        if not any(map(is_nonzero, direction.flat)):
            raise Undefined(f"{variable} is at its limit")
        moved[variable] = (
            direction * matrices.single(reciprocal(step))
            if far
            else at.value(point) + direction * matrices.single(step)
        )
    inner = at.changing(moved)
    gaps, allowances = ([entry for part in parts for entry in inner.value(part).flat] for parts in estimate[:2])
    is_far = any(map(infinite_side, approach.values()))

    def power(scale: Scale) -> Any:
        return matrices.single(dict(times((), scale, 1 if is_far else -1)).get(LOG, ZERO))

    def task(frame: Frame) -> Comparison:
        def germ(entry: Any) -> Any:
            return germ_of(entry, number, frame.variable(-1))

        known = [germ(entry) for entry in allowances]
        top = frame.bound((found.terms[0][0], arb(1)) for found in known if found.terms)
        if top is None:
            raise Coarse if any(found.rest for found in known) else Undefined("the bound in O(·) is zero")
        for found in map(germ, gaps):
            if found.terms and compared(found.terms[0][0], top[0]) > -estimate.is_little:
                return Comparison(False, power(found.terms[0][0]), power(top[0]), "order")
            if found.rest and compared(found.rest[0], top[0]) > -estimate.is_little:
                raise Coarse
        return Comparison(True, power(top[0]), power(top[0]), "order")

    return refined(at, task)
