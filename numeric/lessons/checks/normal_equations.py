"""The closed form of least squares, against QR and scikit-learn."""

from collections.abc import Iterator

import numpy as np

from numeric.lessons.comparing import Check, Formulas, compare, solving
from numeric.lessons.references import arbitrary, qr, regressions, squared_error
from numeric.solves import Model, scikit_learn


def checks(derived: Formulas) -> Iterator[Check]:
    for name, points in regressions():
        X, y = points.design, points.y
        theta, best, limit = derived.solution(X=X, y=y), qr(X, y), solving(X.T @ X)
        shows = "(c, m)" if X.shape[1] == 2 else ""
        library = scikit_learn(points.X, y, Model()).coefficients
        yield compare("closed form", theta, "QR", best, name, limit, shows=shows)
        yield compare("closed form", theta, "LinearRegression", library, name, limit, shows=shows)
        v = np.ptp(y) * arbitrary(len(best))
        costs = [derived.cost(X=X, y=y, theta=best), derived.rise(X=X, v=v)]
        least, moved = (squared_error(X, y, best + move) / len(y) for move in (0, v))
        yield compare("least cost, and rise", costs, "sums over the points", [least, moved - least], name)
