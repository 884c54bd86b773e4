"""Sample a point and evaluate expressions there, as floats."""

import contextlib
from collections.abc import Sequence
from typing import Any

from flint import arb

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.forms import has
from numeric.oracle.points.draws import Style
from numeric.oracle.search.explorer import STEPS, Explorer
from numeric.oracle.values.budget import PRECISIONS, Budget, Imprecise, precision
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.point import Point, as_floats
from numeric.oracle.values.scalars import is_tight


def sample(*expressions: e.Expression, hypotheses: Sequence[e.Statement] | None = None, seed: int = 0) -> Point:
    """A point of moderate numbers that meets the hypotheses, and where all the expressions are defined."""
    context = e.context_of(*expressions)
    explorer = Explorer(
        [*expressions, *context.symbols], context.hypotheses if hypotheses is None else hypotheses, seed
    )
    turn = seed % max(min(len(explorer.sizes), 4), 1)
    explorer.sizes = explorer.sizes[turn:] + explorer.sizes[:turn]

    def defined(at: Evaluator) -> Point:
        for expression in expressions:
            at.everywhere(expression)
        return at.point

    for _, point in explorer.visit([Style.GENERIC], defined, attempts=100):
        return point
    raise UnsupportedError(explorer.why_no_point())


def evaluate(expression: e.Expression, point: Point) -> Any:
    """Its value as floats in NumPy's ranks, correct to rounding. The axes of free indices come first, by name."""
    for bits in PRECISIONS:
        try:
            with precision(bits):
                values = Evaluator(point, Budget(STEPS)).everywhere(expression)
                if all(is_tight(entry, 1 + arb(entry).abs_lower()) for entry in values.flat) or (
                    bits == PRECISIONS[-1] and all(arb(entry).rel_one_accuracy_bits() > 53 for entry in values.flat)
                ):
                    return as_floats(values, expression.axes)
        except Imprecise:
            continue
    raise Imprecise(f"rounding hides the value of {expression} at this point")


def is_only_value(expression: e.Expression, point: Point) -> bool:
    """Whether `evaluate` is right beyond doubt. An optimum may be a local one, or one of several."""
    if not has(e.unfold(expression), e.Optimum):
        return True
    budget = Budget(STEPS)
    with contextlib.suppress(Imprecise), precision(PRECISIONS[0]):
        Evaluator(point, budget).everywhere(expression)
        return budget.is_sure
    return False
