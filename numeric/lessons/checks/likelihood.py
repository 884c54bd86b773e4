"""The negative log-likelihoods, against SciPy's log-densities and a numerical maximum."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import optimize, special, stats

from numeric.lessons.comparing import DIFFERENCES, Check, Formulas, compare
from numeric.lessons.references import arbitrary, differences, flowers, qr, regressions, six_points

VARIANCE, SCALE = 2.5, 1.5


def checks(derived: Formulas) -> Iterator[Check]:
    for name, points in regressions():
        X, y = points.design, points.y
        at = {"X": X, "y": y, "theta": qr(X, y)}
        residuals = y - X @ at["theta"]
        for law, ours, theirs in (
            ("Gaussian", derived.gaussian(**at, variance=VARIANCE), stats.norm(scale=VARIANCE**0.5)),
            ("Laplace", derived.laplace(**at, b=SCALE), stats.laplace(scale=SCALE)),
        ):
            yield compare(f"{law} loss", ours, "SciPy's logpdf", -theirs.logpdf(residuals).sum(), name)

    X, y = six_points().design, six_points().y
    at = {"X": X, "y": y, "theta": qr(X, y)}

    def gaussian(point: np.ndarray) -> float:
        return stats.norm.logpdf(y, X @ point[:2], np.exp(point[2] / 2)).sum()

    def laplace(point: np.ndarray) -> float:
        return stats.laplace.logpdf(y, X @ at["theta"], np.exp(point[0])).sum()

    *weights, variance = _maximum(gaussian, 3)
    ours, theirs = [*at["theta"], derived.variance(**at)], [*weights, np.exp(variance)]
    yield compare("weights and variance", ours, "a numerical maximum", theirs, "six points", DIFFERENCES)
    scale = np.exp(_maximum(laplace, 1)[0])
    yield compare("Laplace scale", derived.scale(**at), "a numerical maximum", scale, "six points", DIFFERENCES)

    ours = [derived.gaussian_density(e=0.7, variance=VARIANCE), derived.laplace_density(e=0.7, b=SCALE)]
    theirs = [stats.norm.pdf(0.7, scale=VARIANCE**0.5), stats.laplace.pdf(0.7, scale=SCALE)]
    yield compare("both densities", ours, "SciPy's pdf", theirs, "one value")
    iris = flowers("versicolor", "virginica")
    q = special.expit(iris.design @ arbitrary(3) / 5)
    loss = -stats.bernoulli.logpmf(iris.y, q).sum()
    yield compare("Bernoulli loss", derived.bernoulli(y=iris.y, q=q), "SciPy's logpmf", loss, "iris")


def _maximum(function: Callable[[np.ndarray], float], size: int) -> np.ndarray:
    """A search comes near it, and the zero of the slope then gives the digits that the flat top hides."""
    near = optimize.minimize(lambda point: -function(point), np.zeros(size)).x
    return optimize.root(lambda point: differences(function, point), near).x
