"""The sigmoid, against the hyperbolic tangent, finite differences and a fitted classifier."""

from collections.abc import Iterator

import numpy as np

from numeric import data
from numeric.lessons.comparing import DIFFERENCES, Check, Formulas, compare
from numeric.lessons.references import differences, flowers
from numeric.solves import Model, scikit_learn

CURVES = ((1, 0), (0.3, 5), (10, -10))


def checks(derived: Formulas) -> Iterator[Check]:
    cases = np.array([(x_0 + step / a, a, x_0) for a, x_0 in CURVES for step in (-800, -3, -0.5, 0, 1, 4, 800)])
    values, slopes = ([result(x=x, a=a, x_0=x_0) for x, a, x_0 in cases] for result in (derived.curve, derived.slope))
    x, a, x_0 = cases.T

    def curves(move: float) -> data.Array:
        return (1 + np.tanh(a * (x - x_0 + move) / 2)) / 2

    yield compare("three curves", values, "a shifted tanh", curves(0), "a grid")
    yield compare("their slopes", slopes, "finite differences", differences(curves, 0.0), "a grid", DIFFERENCES)

    points = flowers("setosa", "versicolor")
    fitted = scikit_learn(points.X, points.y, Model("logistic", 0.5))
    weights = dict(zip("cab", fitted.coefficients, strict=True))
    surface = [derived.surface(x_1=x_1, x_2=x_2, **weights) for x_1, x_2 in points.X]
    yield compare("surface", surface, "predict_proba", fitted.estimator.predict_proba(points.X)[:, 1], "iris")
    line = np.array([(x_1, derived.boundary(x_1=x_1, **weights)) for x_1 in points.x])
    ties = fitted.estimator.predict_proba(line)
    yield compare("decision line", ties[:, 1], "the other class's chance", ties[:, 0], "iris")
