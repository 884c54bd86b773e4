"""The lasso's conditions and closed forms, against scikit-learn's coordinate descent."""

from collections.abc import Iterator

import numpy as np

from numeric.lessons.comparing import ITERATION, Check, Formulas, compare
from numeric.lessons.references import arbitrary, diabetes, six_points, squared_error
from numeric.solves import Model, scikit_learn


def checks(derived: Formulas) -> Iterator[Check]:
    points = six_points()
    X, y = points.design, points.y
    for kind, alpha, free in (("all penalised", 0.5, False), ("free intercept", 0.5, True), ("α = 2N × 0.5", 6, True)):
        model = Model("lasso", alpha if alpha < 1 else 0.5, penalise_intercept=not free)
        library = scikit_learn(points.X, y, model, naive=alpha > 1).coefficients
        signs = np.sign(library) * [not free, 1]  # a free weight feels no pull from the penalty
        weights, against = derived.solution(X=X, y=y, alpha=alpha, s=signs), "Lasso(0.5)" if alpha > 1 else "Lasso"
        yield compare(kind, weights, against, library, "six points", ITERATION, shows=f"{kind}: (c, m)")

    theta, x = arbitrary(2), points.x
    costs = [derived.cost(X=X, y=y, theta=theta, alpha=3), derived.library_cost(X=X, y=y, theta=theta, beta=3)]
    summed = squared_error(X, y, theta) / np.array([1, 2 * len(y)]) + 3 * abs(theta).sum()
    yield compare("both costs", costs, "sums over the points", summed, "six points")
    cases = [(sign * y, alpha) for sign in (1, -1) for alpha in (1, 100, 200)]
    weights = [derived.threshold(x=x, y=targets, alpha=alpha) for targets, alpha in cases]
    fits = [
        scikit_learn(x, targets, Model("lasso", alpha, intercept=False)).coefficients[0] for targets, alpha in cases
    ]
    yield compare("soft threshold", weights, "Lasso", fits, "six points", ITERATION)

    X, y, alpha = diabetes().X, diabetes().y, 400
    psi = scikit_learn(X, y, Model("lasso", alpha, intercept=False)).coefficients
    pulls = derived.correlation(X=X, y=y, theta=psi)
    allowed = np.where(psi == 0, pulls.clip(-alpha, alpha), alpha * np.sign(psi))
    yield compare("pull at Lasso's fit", pulls, f"±α, or less at {sum(psi == 0)} zeros", allowed, "diabetes", ITERATION)
