"""The lasso by an active-set method, which ends after finitely many linear solves, in floats or in rationals."""

import contextlib
from typing import Any

import numpy as np

from derive.errors import UnsupportedError
from numeric.solves.dependence import exact_dependence
from numeric.solves.model import EPSILON
from numeric.solves.pivots import positive_pivots
from numeric.solves.rationals import product, rational, solve_system, to_floats

_STEPS_PER_COLUMN = 50


def lasso(products: np.ndarray, moments: np.ndarray, alpha: float) -> np.ndarray:
    """A minimiser of wᵀGw − 2wᵀm + α‖w‖₁, in floats."""
    weights, converged = _descend(products, moments, alpha / 2, np.zeros(len(moments)))
    if not converged:
        raise UnsupportedError("the lasso does not settle in 64-bit floats; drop some nearly collinear columns")
    return weights


def exact_lasso(products: np.ndarray, moments: np.ndarray, alpha: float) -> tuple[np.ndarray, tuple[int, ...]]:
    """The same in rationals, with the columns between which weight can move at no cost."""
    threshold = rational(alpha) / 2
    weights, converged = _descend(products, moments, threshold, _warm_start(products, moments, alpha))
    if not converged:
        raise UnsupportedError("the lasso's active set does not settle")
    correlations = moments - product(products, weights)
    # Weight can only move among the columns whose correlation stands at the threshold.
    tied = np.flatnonzero(abs(correlations) == threshold)
    dependence = exact_dependence(products[np.ix_(tied, tied)])
    if not dependence.others:
        return weights, ()
    return _spread(products, weights, correlations, tied), tuple(int(tied[k]) for k in dependence.involved)


def _warm_start(products: np.ndarray, moments: np.ndarray, alpha: float) -> np.ndarray:
    """Floats find the active set, or nearly, at a small part of the cost."""
    start = np.zeros(len(moments), dtype=object)
    with contextlib.suppress(ValueError), np.errstate(all="ignore"):  # out of range, or singular, in floats
        guess, _ = _descend(to_floats(products), to_floats(moments), alpha / 2, start)
        active = np.flatnonzero(np.isfinite(guess) & (guess != 0))
        active = active[positive_pivots(products[np.ix_(active, active)]).basis]
        start[active] = [rational(weight) for weight in guess[active]]
    return start


def _descend(products: np.ndarray, moments: np.ndarray, threshold: Any, start: np.ndarray) -> tuple[np.ndarray, bool]:
    """Each step lowers the objective and keeps the columns in use independent."""
    exact = products.dtype == object
    weights = start.astype(products.dtype)
    for _ in range(_STEPS_PER_COLUMN * (len(moments) + 1)):
        active = np.flatnonzero(weights != 0)
        among = products[np.ix_(active, active)]
        best = np.zeros_like(weights)
        best[active] = solve_system(among, moments[active] - _signs(weights[active]) * threshold)
        weights, arrived = _advance(weights, best - weights, 1)
        if not arrived:
            continue
        correlations = moments - product(products[:, active], weights[active])
        excess = abs(correlations) - threshold
        if not exact:
            excess -= 16 * EPSILON * (abs(moments) + abs(products[:, active]) @ abs(weights[active]))
        excess[active] = 0
        if not (excess > 0).any():
            return weights, True
        # Bring in the column that most breaks the optimality conditions, keeping the others' correlations as they are.
        new = int(np.argmax(excess))
        direction = np.zeros_like(weights)
        direction[new], direction[active] = 1, -solve_system(among, products[active, new])
        curvature = products[new] @ direction
        direction *= _signs(correlations)[new]
        weights, _ = _advance(weights, direction, excess[new] / curvature if curvature > 0 else None)
    return weights, False


def _signs(values: np.ndarray) -> np.ndarray:
    return np.where(values > 0, 1, -1).astype(values.dtype)


def _advance(weights: np.ndarray, direction: np.ndarray, length: Any) -> tuple[np.ndarray, bool]:
    """Go so far along the direction (None: without end), or until a weight reaches zero. Say if none did."""
    stops = {k: -weights[k] / direction[k] for k in np.flatnonzero(weights * direction < 0)}
    first = min(stops, key=stops.__getitem__, default=None)
    if first is None or (length is not None and stops[first] > length):
        return weights + direction * (length or 0), True
    moved = weights + direction * stops[first]
    moved[first] = 0
    return moved, False


def _spread(products: np.ndarray, weights: np.ndarray, correlations: np.ndarray, tied: np.ndarray) -> np.ndarray:
    """Move among the minimisers towards the shortest, so that copies of a column share its weight equally."""
    while True:
        dependence = exact_dependence(products[np.ix_(tied, tied)])
        on_basis = weights[tied[dependence.basis]] + dependence.relations @ weights[tied[dependence.others]]
        shortest = np.zeros_like(weights)
        shortest[tied] = dependence.shortest(on_basis, intercept=False)
        wrong_sign = shortest * correlations < 0
        if not wrong_sign.any():
            return shortest
        if not (wrong_sign & (weights == 0)).any():
            weights, _ = _advance(weights, shortest - weights, 1)
        tied = tied[tied != np.flatnonzero(wrong_sign & (weights == 0))[0]]
