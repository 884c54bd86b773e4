"""The moments of linear estimators, against every outcome of a small law."""

import math
from collections.abc import Iterator

import numpy as np

from numeric.lessons.comparing import Check, Formulas, compare, solving
from numeric.lessons.references import arbitrary, qr, six_points, skewed_noise


def checks(derived: Formulas) -> Iterator[Check]:
    X, theta = six_points().design, np.array([1.0, 0.5])
    noises, chances = skewed_noise(len(X))
    targets, outcomes = (X @ theta)[:, None] + noises, f"all {len(chances)} noise outcomes"
    at, ols = {"X": X, "theta": theta, "sigma": math.sqrt(2)}, qr(X, targets)

    # The line through the first and the last point is linear and unbiased too.
    ends = np.linalg.solve(X[[0, -1]], np.eye(len(X))[[0, -1]])
    difference, biased = ends - qr(X, np.eye(len(X))), arbitrary(2, len(X))
    spread, wider = (np.cov(estimates, aweights=chances, bias=True) for estimates in (ols, ends @ targets))
    for name, ours, exact in (
        ("OLS covariance", derived.covariance(**at), spread),
        ("a rival's bias", derived.rival_bias(**at, D=biased), (ols + biased @ targets) @ chances - theta),
        ("a rival's excess", derived.excess(**at, D=difference), wider - spread),
        ("mean squared sum", derived.expected_squares(**at), ((targets - X @ ols) ** 2).sum(axis=0) @ chances),
    ):
        yield compare(name, ours, outcomes, exact, "six points", solving(X.T @ X))
