"""Gradient descent, against QR and against running it."""

from collections.abc import Iterator

import numpy as np

from numeric import data
from numeric.lessons.comparing import DIFFERENCES, ITERATION, Check, Formulas, compare
from numeric.lessons.references import arbitrary, differences, iterated, qr, six_points, squared_error


def checks(derived: Formulas) -> Iterator[Check]:
    X, y = six_points().design, six_points().y
    best, start, eta = qr(X, y), arbitrary(2), 0.04

    def cost(theta: data.Array) -> float:
        return squared_error(X, y, theta) / len(y)

    def descend(theta: data.Array, size: float, times: int) -> data.Array:
        return iterated(lambda now: derived.update(X=X, y=y, theta=now, eta=size), theta, times)

    slopes = differences(cost, start)
    yield compare("cost", derived.cost(X=X, y=y, theta=start), "a sum over the points", cost(start), "six points")
    yield compare(
        "one step", descend(start, eta, 1), "finite differences", start - eta * slopes, "six points", DIFFERENCES
    )
    yield compare("1,000 steps", descend(start, eta, 1000), "QR", best, "six points", ITERATION)
    error = np.linalg.matrix_power(derived.error_matrix(X=X, eta=eta), 20) @ (start - best)
    yield compare("error matrix", error, "20 steps, less QR's fit", descend(start, eta, 20) - best, "six points")

    _, singular, directions = np.linalg.svd(X)
    limit = derived.limit(X=X, lambda_=singular[0] ** 2)
    bounced = descend(best + directions[0], limit, 11)
    yield compare("steps at the limit", bounced, "an endless bounce", best - directions[0], "six points")
    along = qr((X @ slopes)[:, None], X @ start - y)[0]
    step = derived.best_step(X=X, y=y, theta=start)
    yield compare("best step size", step, "QR along the gradient", along, "six points", DIFFERENCES)
