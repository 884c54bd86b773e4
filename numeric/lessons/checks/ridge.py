"""Ridge, against augmented least squares and scikit-learn."""

from collections.abc import Iterator

import numpy as np

from numeric.lessons.comparing import Check, Formulas, compare, solving
from numeric.lessons.references import arbitrary, augmented, regressions, six_points, squared_error
from numeric.solves import Model, scikit_learn

ALPHA = 0.5


def checks(derived: Formulas) -> Iterator[Check]:
    for name, points in regressions():
        X, Z, y = points.design, points.X, points.y
        limit = solving(X.T @ X + ALPHA * np.eye(X.shape[1]))
        penalised = derived.solution(X=X, y=y, alpha=ALPHA)
        free = np.r_[derived.free_intercept(Z=Z, y=y, alpha=ALPHA), derived.free_slopes(Z=Z, y=y, alpha=ALPHA)]
        for kind, weights, is_free in (("all penalised", penalised, False), ("free intercept", free, True)):
            library = scikit_learn(Z, y, Model("ridge", ALPHA, penalise_intercept=not is_free)).coefficients
            shows = f"{kind}: (c, m)" if X.shape[1] == 2 else ""
            direct = augmented(X, y, ALPHA, free=is_free)
            yield compare(kind, weights, "augmented QR", direct, name, limit)
            yield compare(kind, weights, "Ridge", library, name, limit, shows=shows)

    X, y = six_points().design, six_points().y
    psi, v = augmented(X, y, ALPHA), arbitrary(2)
    least, moved = (squared_error(X, y, weights) + ALPHA * weights @ weights for weights in (psi, psi + v))
    costs = [derived.cost(X=X, y=y, theta=psi, alpha=ALPHA), derived.rise(X=X, v=v, alpha=ALPHA)]
    yield compare("least cost, and rise", costs, "sums over the points", [least, moved - least], "six points")
    last = np.eye(len(y))[-1]
    shift = derived.outlier_shift(X=X, y=y, alpha=ALPHA, delta=100, e=last)
    refitted = augmented(X, y + 100 * last, ALPHA) - psi
    yield compare("pull of an outlier", shift, "fitting again", refitted, "six points", solving(X.T @ X))
    wild = y + 100 * last
    slopes = [derived.free_slopes(Z=X[:, 1:], y=wild, alpha=alpha)[0] for alpha in (0, ALPHA)]
    refits = [augmented(X, wild, alpha, free=1)[1] for alpha in (0, ALPHA)]
    shows = "with the last y at 105, (OLS m, ridge m)"
    yield compare("slopes with outlier", slopes, "QR", refits, "six points", solving(X.T @ X), shows=shows)
