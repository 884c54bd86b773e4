"""Descend in floats to where a minimum may be. Nothing rests on the result until it has been enclosed."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

# The objective, then the equations, then the bounds; and a row for the gradient of each.
Measurement: TypeAlias = tuple[np.ndarray, np.ndarray]

_ITERATIONS, _SLACK = 100, 1e-6


class Descent:
    """`measure` gives None outside the domain."""

    def __init__(self, measure: Callable[[np.ndarray], Measurement | None], equations: int) -> None:
        self._measure, self._first_bound = measure, 1 + equations
        self._known: dict[bytes, Measurement | None] = {}

    def _at(self, point: np.ndarray) -> Measurement | None:
        if (key := point.tobytes()) not in self._known:
            self._known[key] = self._measure(point)
        return self._known[key]

    def _independent(self, slopes: np.ndarray) -> list[int]:
        """Equations that repeat others, as those of symmetry do, would make the steps singular."""
        found: list[int] = []
        for row in range(1, self._first_bound):
            if np.linalg.matrix_rank(slopes[[*found, row]]) > len(found):
                found.append(row)
        return found

    def end_from(self, start: np.ndarray) -> np.ndarray | None:
        from scipy.optimize import minimize  # it is slow to load, and quadratics do not need it

        if (first := self._at(start)) is None:
            return None
        values, slopes = first
        scale = 1 + np.abs(slopes[0]).max()
        outside = (np.r_[values[0] + 1e3 * scale, values[1:]], slopes)

        def picked(rows: Any, unit: float = 1) -> dict[str, Any]:
            return {
                "fun": lambda point: (self._at(point) or outside)[0][rows] / unit,
                "jac": lambda point: (self._at(point) or outside)[1][rows] / unit,
            }

        kinds = (("eq", self._independent(slopes)), ("ineq", list(range(self._first_bound, len(values)))))
        constraints = [{"type": kind, **picked(rows)} for kind, rows in kinds if rows]
        options = {"maxiter": _ITERATIONS, "ftol": 1e-12}
        return minimize(x0=start, method="SLSQP", constraints=constraints, options=options, **picked(0, scale)).x

    def feasible_level(self, point: np.ndarray) -> float | None:
        """The objective, if the constraints are nearly met."""
        if (found := self._at(point)) is None:
            return None
        level, equations, bounds = np.split(found[0], [1, self._first_bound])
        is_met = np.abs(equations).max(initial=0) <= _SLACK and bounds.min(initial=0) >= -_SLACK
        return float(level[0]) if is_met else None
