"""The shortcut, against a fit for each point and against scikit-learn."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import RidgeCV

from numeric.lessons.comparing import Check, Formulas, compare, solving
from numeric.lessons.references import augmented, regressions, six_points

ALPHA = 0.5


def checks(derived: Formulas) -> Iterator[Check]:
    for name, points in regressions():
        X, y = points.design, points.y
        limit, route, places = solving(X.T @ X), f"{len(y)} fits", range(1, len(y) + 1)
        for model, alpha in (("OLS", 0.0), ("ridge", ALPHA)):
            refits = np.array([augmented(np.delete(X, i, 0), np.delete(y, i), alpha) for i in range(len(y))])
            residuals = y - (X * refits).sum(axis=1)
            ours = [derived.residual(X=X, y=y, alpha=alpha, i=i) for i in places]
            yield compare(f"{model} residuals", ours, route, residuals, name, limit)
        ours = [derived.weights(X=X, y=y, alpha=ALPHA, i=i) for i in places]
        yield compare("ridge weights", ours, route, refits, name, limit)
        library = RidgeCV([ALPHA], fit_intercept=False, gcv_mode="svd").fit(X, y)
        yield compare("ridge error", derived.error(X=X, y=y, alpha=ALPHA), "RidgeCV", -library.best_score_, name, limit)

    X = six_points().design
    lengths = (np.linalg.qr(X).Q ** 2).sum(axis=1)
    leverages = [derived.leverage(X=X, alpha=0, i=i + 1) for i in range(len(X))]
    yield compare("leverages", leverages, "QR", lengths, "six points", solving(X.T @ X))
