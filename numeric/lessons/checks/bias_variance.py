"""Bias² + variance, against every outcome of a small law and against repeated fits."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from numeric.lessons.comparing import Check, Formulas, compare, sampling
from numeric.lessons.references import (
    arbitrary,
    augmented,
    qr,
    six_points,
)

REPEATS = 200_000


def checks(derived: Formulas) -> Iterator[Check]:
    points = six_points()
    X = points.design
    truth = qr(X, points.y)
    slope_of = augmented(X, np.eye(len(X)), alpha=20, free=1)[1]  # a biased estimate, linear in the targets

    # Each target is moved by −1 or, half as often, by +2: a skewed noise with mean 0 and variance 2.
    noises = np.array(list(itertools.product((-1.0, 2.0), repeat=len(X))))
    chances = np.where(noises < 0, 2 / 3, 1 / 3).prod(axis=1)
    estimates, z_0 = (X @ truth + noises) @ slope_of, truth[1]
    z_bar, s = slope_of @ X @ truth, math.sqrt(2) * np.linalg.norm(slope_of)
    error, bias_squared, variance = (
        result(z_bar=z_bar, z_0=z_0, s=s) for result in (derived.error, derived.bias_squared, derived.variance)
    )
    mean, outcomes = chances @ estimates, f"all {len(noises)} noise outcomes"
    yield compare("bias²", bias_squared, outcomes, (mean - z_0) ** 2, "six points")
    yield compare("variance", variance, outcomes, chances @ (estimates - mean) ** 2, "six points")
    yield compare("bias² + variance", error, outcomes, chances @ (estimates - z_0) ** 2, "six points")

    unbiased = estimates - mean + z_0
    factor = qr((np.sqrt(chances) * unbiased)[:, None], np.sqrt(chances) * z_0)[0]
    yield compare("best shrinking", derived.best_factor(z_0=z_0, s=s), outcomes, factor, "six points")

    misses = ((X @ truth + math.sqrt(2) * arbitrary(REPEATS, len(X))) @ slope_of - z_0) ** 2
    limit = sampling(misses.std() / math.sqrt(REPEATS), misses.mean())
    yield compare("bias² + variance", error, f"{REPEATS:,} noisy fits", misses.mean(), "six points", limit)
