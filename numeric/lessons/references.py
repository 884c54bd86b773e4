"""Routes to a value that use none of the derived formulas."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric import data
from numeric.data import Array, Dataset
from numeric.lessons.comparing import EPSILON

six_points, diabetes, iris, flowers = map(cache, (data.six_points, data.diabetes, data.iris, data.flowers))


def regressions() -> Iterator[tuple[str, Dataset]]:
    yield "six points", six_points()
    yield "diabetes", diabetes()


def arbitrary(*shape: int) -> Array:
    """Seeded values with nothing special about them."""
    return np.random.default_rng(shape).standard_normal(shape)


def skewed_noise(count: int) -> tuple[Array, Array]:
    """Every outcome, as a column, and its chance. Each entry is −1 or, half as often, 2: mean 0 and variance 2."""
    noises = np.array(list(itertools.product((-1.0, 2.0), repeat=count))).T
    return noises, np.where(noises < 0, 2 / 3, 1 / 3).prod(axis=0)


def qr(design: Array, y: Array) -> Array:
    """Least squares by an orthogonal factorisation, which never forms XᵀX."""
    orthogonal, triangular = np.linalg.qr(design)
    return np.linalg.solve(triangular, orthogonal.T @ y)


def augmented(design: Array, y: Array, alpha: float, free: int = 0) -> Array:
    """Ridge as least squares with a made-up point for each weight but the first `free`."""
    extra = math.sqrt(alpha) * np.eye(design.shape[1])[free:]
    return qr(np.vstack([design, extra]), np.concatenate([y, np.zeros((len(extra), *y.shape[1:]))]))


def squared_error(design: Array, y: Array, weights: Array) -> float:
    """Summed point by point."""
    return math.fsum((target - math.fsum(row * weights)) ** 2 for row, target in zip(design, y, strict=True))


def differences(function: Callable[[Any], Any], point: ArrayLike) -> Array:
    """The derivative by central differences; the axes of the point come last."""
    point = np.asarray(point, dtype=float)
    slopes = []
    for place in np.ndindex(point.shape):
        step = np.zeros_like(point)
        step[place] = EPSILON ** (1 / 3) * max(1, abs(point[place]))
        slopes.append((np.asarray(function(point + step)) - function(point - step)) / (2 * step[place]))
    return np.moveaxis(np.array(slopes), 0, -1).reshape(slopes[0].shape + point.shape)


def iterated(step: Callable[[Array], Array], start: Array, times: int) -> Array:
    for _ in range(times):
        start = step(start)
    return start
