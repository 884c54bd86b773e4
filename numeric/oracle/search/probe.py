"""Try variants of a refuted statement at its counterexample, which is much cheaper than examining each."""

from collections.abc import Callable
from typing import Any, TypeVar

from derive import expressions as e
from derive.errors import InputError
from numeric.oracle.search.counterexamples import Counterexample
from numeric.oracle.values.budget import PRECISIONS, Budget, precision
from numeric.oracle.values.comparison import compare
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.scalars import is_nonzero, to_float

T = TypeVar("T")
_STEPS = 600_000


class Probe:
    """Parts that the variants share are evaluated once."""

    def __init__(self, counterexample: Counterexample) -> None:
        self._at = Evaluator(counterexample.point, Budget(_STEPS))
        self._places = counterexample.comparison.places
        if counterexample.point.law:
            counterexample.point.law.sources.budget = self._at.budget

    @property
    def exhausted(self) -> bool:
        return self._at.budget.left < 1000

    def _tried(self, work: Callable[[], T]) -> T | None:
        self._at.places.update(self._places)
        try:
            with precision(PRECISIONS[0]):
                return work()
        except InputError:
            return None

    def holds(self, statement: e.Statement) -> bool:
        return bool(self._tried(lambda: compare(statement, self._at).holds))

    def number(self, scalar: e.Expression) -> float | None:
        return self._tried(lambda: to_float(self._at.number(scalar)))

    def factor(self, without: e.Relation, whole: e.Relation) -> float | None:
        """The multiple of some part that closes the gap between the sides, given them without and with the part."""

        def gaps(relation: e.Relation) -> Any:
            return (self._at.value(relation.left) - self._at.value(relation.right)).flat

        def work() -> float | None:
            pairs = zip(gaps(without), gaps(whole), strict=True)
            found = [to_float(before / (before - after)) for before, after in pairs if is_nonzero(before - after)]
            return found[0] if found and all(abs(other - found[0]) <= 1e-9 * abs(found[0]) for other in found) else None

        return self._tried(work)
