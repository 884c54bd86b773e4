"""The quick way to least squares, for designs that turn out to be well conditioned."""

import math

import numpy as np

from numeric.solves.model import EPSILON

_ACCURACY = 3e-14
_LEAST_PIVOT = 1e-8  # relative; below it, one step of refinement does not make up for squaring the condition
_SMALL = 2_000  # entries; up to here an exact solve is so cheap that every coefficient must have full accuracy


def well_conditioned_solve(design: np.ndarray, target: np.ndarray) -> np.ndarray | None:
    """The normal equations, refined against the data; None if that cannot reach about 13 digits."""
    rows, width = design.shape
    if not 0 < width <= rows:
        return None
    with np.errstate(all="ignore"):
        products = design.T @ design
        squares = products.diagonal()
        if not 1e-200 < squares.min() <= squares.max() < 1e200:
            return None
        lengths = np.sqrt(squares)
        try:
            inverse = np.linalg.inv(products / lengths / lengths[:, None])
        except np.linalg.LinAlgError:
            return None
        inflation = inverse.diagonal()
        if not 0.5 < inflation.min() <= inflation.max() < 1 / _LEAST_PIVOT:
            return None
        scaled = inverse @ (target @ design / lengths)
        residual = target - design @ (scaled / lengths)
        correction = inverse @ (residual @ design / lengths)
        scaled += correction
        # Rounding errors in the rows are independent, so they average out.
        size, misfit = math.sqrt(scaled @ scaled), math.sqrt(residual @ residual)
        errors = (np.sqrt(inflation) * size + inflation * misfit) * (EPSILON / math.sqrt(rows))
        errors += abs(correction) * (EPSILON * inflation.sum())
        accurate = errors < _ACCURACY * (abs(scaled) if design.size <= _SMALL else size)
        return scaled / lengths if accurate.all() else None
