"""The dual form, against the primal one and against scikit-learn."""

from collections.abc import Iterator

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import pairwise_kernels

from numeric.lessons.comparing import Check, Formulas, compare, solving
from numeric.lessons.references import augmented, diabetes, six_points

ALPHA = 0.5


def checks(derived: Formulas) -> Iterator[Check]:
    for name, points in (("six points", six_points()), ("diabetes", diabetes().standardised())):
        X, y, ridge = points.design, points.y, ALPHA * np.eye(len(points.y))
        weights = derived.weights(X=X, y=y, alpha=ALPHA)
        yield compare("weights", weights, "augmented QR", augmented(X, y, ALPHA), name, solving(X @ X.T + ridge))
        new = points.X.mean(axis=0, keepdims=True) + 0.5
        K, [k] = (pairwise_kernels(rows, points.X, metric="rbf", gamma=0.2) for rows in (points.X, new))
        library, limit = KernelRidge(ALPHA, kernel="rbf", gamma=0.2).fit(points.X, y), solving(K + ridge)
        yield compare(
            "dual weights", derived.dual_weights(K=K, y=y, alpha=ALPHA), "KernelRidge", library.dual_coef_, name, limit
        )
        prediction = derived.prediction(K=K, k=k, y=y, alpha=ALPHA)
        yield compare("prediction", prediction, "KernelRidge", library.predict(new)[0], name, limit)

    x = six_points().x
    table = [[derived.quadratic(s=s, t=t) for t in x] for s in x]
    library = pairwise_kernels(x[:, None], metric="poly", degree=2, gamma=1, coef0=1)
    yield compare("quadratic kernel", table, "polynomial_kernel", library, "six points")
