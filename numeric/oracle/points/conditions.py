"""Conditions such as the yᵢ = 1 under a sum. Random numbers never meet them, and an empty sum is no evidence."""

import contextlib
from collections.abc import Iterator, Sequence

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.building import number
from numeric.oracle.points.draws import Drawer
from numeric.oracle.points.requirements import is_variable
from numeric.oracle.values.budget import PRECISIONS, Budget, precision
from numeric.oracle.values.evaluator import Evaluator, entries_of
from numeric.oracle.values.point import Point, in_order

_STEPS = 200_000


def _conditional(node: e.Node) -> Iterator[tuple[Sequence[e.Relation], e.Expression]]:
    """Conditions on the node's own symbols, each with what is zero wherever they are not met."""
    for part in node.walk():
        match part:
            case e.Reduction(_, index, conditions) if conditions:
                marker: e.Expression = e.Sum(number(1), index, conditions)
            case e.Indicator(e.Relation(operator="=" | "!=") as condition):
                conditions, marker = (condition,), part
            case _:
                continue
        if marker.symbols and marker.symbols <= node.symbols:
            yield conditions, marker


def conditions_in(nodes: Sequence[e.Node]) -> list[e.Relation]:
    return list(dict.fromkeys(condition for node in nodes for found, _ in _conditional(node) for condition in found))


def meet_at_some_places(conditions: Sequence[e.Relation], at: Evaluator, drawer: Drawer) -> None:
    """Make the two sides of each condition equal at about half of its places, by changing the point's values."""
    for condition in conditions:
        sides = [(one, other) for one, other in (condition.args, condition.args[::-1]) if is_variable(one)]
        for variable, value in drawer.random.sample(sides, min(len(sides), 1)):
            with contextlib.suppress(InputError):
                for _ in at.over(in_order(condition.free_indices)):
                    symbol, positions = entries_of(at, variable)
                    for position, entry in zip(positions.flat, list(at.value(value).flat), strict=True):
                        if drawer.random.random() < 0.5:
                            at.values[symbol].flat[position] = entry


def never_met(statement: e.Statement, points: Sequence[Point]) -> str:
    """The conditions of a sum or an indicator that hold at none of the points, or nothing."""
    for conditions, marker in _conditional(statement):
        if not any(_is_met(marker, point) for point in points):
            return " and ".join(map(str, conditions))
    return ""


def _is_met(marker: e.Expression, point: Point) -> bool:
    if not marker.symbols.isdisjoint(point.variates):
        return True  # its law was tested whole
    with contextlib.suppress(InputError), precision(PRECISIONS[0]):
        return any(entry != 0 for entry in Evaluator(point, Budget(_STEPS)).everywhere(marker).flat)
    return False
