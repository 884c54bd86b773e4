"""The rules that a point gets for the nodes which the evaluator alone does not know."""

from collections.abc import Sequence

from flint import arb

from derive import expressions as e
from derive.caching import kept
from derive.expressions.orders import orders_in
from numeric.oracle.analysis.functions import Functions
from numeric.oracle.analysis.integrals import integral
from numeric.oracle.analysis.limits import limit, series
from numeric.oracle.analysis.optima import compare_optima, optimum
from numeric.oracle.analysis.orders import compare_orders
from numeric.oracle.values.comparison import Comparison
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.matrices import single
from numeric.oracle.values.point import Rules


@kept
def _has_orders(claim: e.Relation) -> bool:
    return bool(orders_in(claim))


def rules_for(functions: Functions, hypotheses: Sequence[e.Statement]) -> Rules:
    def compared(at: Evaluator, claim: e.Relation) -> Comparison | None:
        """None if the values of the sides are to be compared."""
        return (
            compare_orders(at, claim, hypotheses) if _has_orders(claim) else compare_optima(at, functions.drawn(claim))
        )

    return {
        e.Call: lambda at, node: at.value(functions.meaning(node)),
        e.Infinity: lambda at, node: single(arb.pos_inf()),
        e.Integral: integral,
        e.Series: series,
        e.Limit: limit,
        e.Optimum: lambda at, node: optimum(at, functions.drawn(node)),
        e.Relation: compared,
    }
