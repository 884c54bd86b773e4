"""Tell a difference from rounding, without knowing in which precision the code works.

A true difference stays much the same when the inputs are nudged. A rounding error is drawn afresh.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from derive import expressions as e
from derive.errors import InputError
from numeric.code.calling import Arguments, Caller, Misbehaviour, Output
from numeric.code.inputs import Inputs
from numeric.oracle import Point, evaluate

# As shares of a value's size.
_BIAS = 2e-6  # what single-precision constants and library functions may be off by, at every point alike
_UNNUDGED = 1e-4  # allowed where a hypothesis holds an input still, so that its rounding persists too
_NOISE = 2e-3  # more than this is no agreement, even if it is rounding
_NEIGHBOURS = 4


class Agreement(Enum):
    AGREES = auto()
    DIFFERS = auto()
    ERRATIC = auto()


@dataclass(frozen=True, eq=False)
class Trial:
    point: Point
    arguments: Arguments
    expected: np.ndarray
    output: Output | None
    misbehaviour: Misbehaviour | None = None

    @property
    def found(self) -> np.ndarray | None:
        return self.output.values if self.output else None


def in_shape(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray | None:
    """Axes of length 1 make no difference, as between a vector and a column."""
    return values.reshape(shape) if np.squeeze(values).shape == tuple(n for n in shape if n != 1) else None


class Comparer:
    def __init__(self, formula: e.Expression, inputs: Inputs, call: Caller, tolerance: float | None) -> None:
        self.formula, self.inputs, self.call, self.tolerance = formula, inputs, call, tolerance
        self.typical = 1.0  # what a value that happens to be near 0 is measured against

    def trial(self, point: Point) -> Trial:
        arguments, expected = self.call.arguments(point), np.asarray(evaluate(self.formula, point))
        try:
            return Trial(point, arguments, expected, self.call(arguments))
        except Misbehaviour as misbehaviour:
            return Trial(point, arguments, expected, None, misbehaviour)

    def size(self, expected: Any) -> float:
        return float(np.max(abs(expected))) + self.typical

    def error(self, found: np.ndarray | None, expected: np.ndarray) -> float:
        """As a share of the size; infinite for another shape or for nan."""
        found = None if found is None else in_shape(found, expected.shape)
        if found is None or not np.isfinite(found).all():
            return np.inf
        return float(np.max(abs(found - expected))) / self.size(expected)

    def agreement(self, trial: Trial) -> Agreement:
        error = self.error(trial.found, trial.expected)
        if trial.output is None or error == np.inf:
            return Agreement.DIFFERS
        if error <= max(self.tolerance or _BIAS, 8 * trial.output.epsilon):
            return Agreement.AGREES
        gap = _gap(trial)
        worst = int(abs(gap).argmax())
        neighbours = self._neighbours(trial.point)
        still = [s for s in self.formula.symbols - trial.point.whole if _is_still(s, trial.point, neighbours)]
        if error <= _UNNUDGED and (still or self.formula.symbols <= trial.point.whole):
            return Agreement.AGREES
        if all(abs(_gap(near).flat[worst] / gap.flat[worst] - 1) < 0.3 for near in neighbours):
            return Agreement.DIFFERS
        return Agreement.AGREES if error <= max(_NOISE, 32 * trial.output.epsilon) else Agreement.ERRATIC

    def _neighbours(self, point: Point) -> list[Trial]:
        found = []
        for seed in range(_NEIGHBOURS):
            try:
                found.append(self.trial(self.inputs.nudged(point, seed)))
            except InputError:
                continue  # it left the formula's domain
        return found


def _gap(trial: Trial) -> np.ndarray:
    found = None if trial.found is None else in_shape(trial.found, trial.expected.shape)
    return np.asarray((np.nan if found is None else found) - trial.expected)


def _is_still(symbol: e.Symbol, point: Point, neighbours: list[Trial]) -> bool:
    return all(near.point.values[symbol] is point.values[symbol] for near in neighbours)
