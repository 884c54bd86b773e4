"""Constant bounds on the entries of symbols, such as λ > 0 or 0 ≤ p_i ≤ 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from derive import expressions as e
from derive.expressions.statements import MIRRORED
from numeric.oracle.points.draws import LEGIBLE, Drawer, Style
from numeric.oracle.points.requirements import is_variable
from numeric.oracle.values.evaluator import Evaluator, entries_of
from numeric.oracle.values.point import in_order
from numeric.oracle.values.properties import nearest_integer
from numeric.oracle.values.scalars import to_float

# Of those that are drawn, unless the claim has larger numbers. They serve as exponents and in factorials.
_LARGEST_INTEGER = 40


@dataclass(frozen=True)
class Interval:
    low: Any = None
    high: Any = None
    edges: tuple[Any, ...] = ()  # the ends that belong to it

    def narrowed(self, operator: str, limit: Any) -> "Interval":
        if type(limit) is not fmpq:  # this only steers the draws, and the hypothesis itself is verified later
            limit = fmpq(*max(min(to_float(limit), 1e300), -1e300).as_integer_ratio())
        edges = (*self.edges, limit) if operator.endswith("=") else self.edges
        if operator.startswith(">"):
            return replace(self, low=limit, edges=edges) if self.low is None or limit > self.low else self
        return replace(self, high=limit, edges=edges) if self.high is None or limit < self.high else self

    def room(self, value: Any) -> Any:
        """The distance to the nearer end, which is negative outside."""
        return min((value - end) * way for end, way in ((self.low, 1), (self.high, -1)) if end is not None)

    def fitted(self, value: Any, drawer: Drawer) -> Any:
        if self.room(value) > 0 or value in self.edges:
            return value
        if self.edges and drawer.style is Style.SPARSE:
            return drawer.random.choice(self.edges)
        if self.low is not None and self.high is not None:
            return self.low + (self.high - self.low) * drawer.fraction()
        distance = abs(value) or drawer.positive()
        return self.high - distance if self.low is None else self.low + distance

    def integer(self, value: fmpq, drawer: Drawer) -> fmpq:
        """An integer in it, as far from an end as the value is from zero; often the end itself."""
        largest = max([_LARGEST_INTEGER, *(2 * int(mark.ceil()) for mark in drawer.landmarks)])
        steps = min(abs(int(nearest_integer(value if drawer.style in LEGIBLE else 2 * value))), largest)
        if self.low is None and self.high is None:
            return fmpq(steps if value > 0 else -steps)
        if self.high is None:
            return fmpq(self._innermost(self.low, 1) + steps)
        last = self._innermost(self.high, -1)
        if self.low is None:
            return fmpq(last - steps)
        first = self._innermost(self.low, 1)
        return fmpq(drawer.random.randint(first, max(first, last)))

    def _innermost(self, end: fmpq, inwards: int) -> int:
        """The first integer inside an end."""
        limit = end * inwards
        return inwards * int(limit.ceil() if end in self.edges else limit.floor() + 1)


def intervals(hypotheses: Sequence[e.Statement], at: Evaluator) -> dict[tuple[e.Symbol, int], Interval]:
    """The interval of each bounded entry, by its symbol and its flat position."""
    found: dict[tuple[e.Symbol, int], Interval] = {}
    for fact in hypotheses:
        if not isinstance(fact, e.Relation) or fact.operator not in ("<", "<=", ">", ">="):
            continue
        sides = (fact.left, fact.operator, fact.right), (fact.right, MIRRORED[fact.operator], fact.left)
        for variable, operator, limit in sides:
            if not limit.symbols and is_variable(variable):
                for _ in at.over(in_order(fact.free_indices)):
                    symbol, positions = entries_of(at, variable)
                    for position, value in zip(positions.flat, at.value(limit).flat, strict=True):
                        found[symbol, position] = found.get((symbol, position), Interval()).narrowed(operator, value)
    return found
