"""The moments of ridge, against every outcome of a small law and against repeated fits."""

import math
from collections.abc import Iterator

import numpy as np

from numeric.lessons.comparing import Check, Formulas, compare, sampling, solving
from numeric.lessons.references import (
    arbitrary,
    augmented,
    qr,
    six_points,
    skewed_noise,
)

ALPHA, SIGMA, REPEATS = 5.0, math.sqrt(2), 200_000


def checks(derived: Formulas) -> Iterator[Check]:
    X, x = six_points().design, np.array([1.0, 9.0])
    theta, limit = qr(X, six_points().y), solving(X.T @ X)
    at = {"X": X, "theta": theta, "alpha": ALPHA, "sigma": SIGMA, "x": x}

    noises, chances = skewed_noise(len(X) + 1)  # the test point has its own
    outcomes = f"all {len(chances)} noise outcomes"
    targets = (X @ theta)[:, None] + noises[:-1]
    ols, ridge = qr(X, targets), augmented(X, targets, ALPHA)
    predictions = x @ ridge
    mean = chances @ predictions
    for name, result, exact in (
        ("OLS covariance", derived.ols_covariance, np.cov(ols, aweights=chances, bias=True)),
        ("ridge bias", derived.bias, ridge @ chances - theta),
        ("ridge covariance", derived.covariance, np.cov(ridge, aweights=chances, bias=True)),
        ("test bias²", derived.test_bias_squared, (mean - x @ theta) ** 2),
        ("test variance", derived.test_variance, chances @ (predictions - mean) ** 2),
        ("test error", derived.test_error, chances @ (predictions - x @ theta - noises[-1]) ** 2),
    ):
        yield compare(name, result(**at), outcomes, exact, "six points", limit)

    noises = SIGMA * arbitrary(len(X) + 1, REPEATS)
    misses = (x @ augmented(X, (X @ theta)[:, None] + noises[:-1], ALPHA) - x @ theta - noises[-1]) ** 2
    limit = sampling(misses.std() / math.sqrt(REPEATS), misses.mean())
    yield compare("test error", derived.test_error(**at), f"{REPEATS:,} noisy fits", misses.mean(), "six points", limit)
