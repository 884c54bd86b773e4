"""Ridge by the singular values, against scikit-learn and the pseudo-inverse."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import Ridge

from numeric.lessons.comparing import Check, Formulas, compare, solving
from numeric.lessons.references import augmented, regressions, six_points

ALPHA = 0.5


def checks(derived: Formulas) -> Iterator[Check]:
    for name, points in regressions():
        X, y = points.design, points.y
        U, d, Vt = np.linalg.svd(X, full_matrices=False)
        at, limit = {"U": U, "d": d, "V": Vt.T, "y": y, "alpha": ALPHA}, solving(X)
        library = Ridge(ALPHA, fit_intercept=False, solver="svd").fit(X, y)
        yield compare("weights", derived.solution(**at), "Ridge by the SVD", library.coef_, name, limit)
        yield compare("predictions", derived.predictions(**at), "augmented QR", X @ augmented(X, y, ALPHA), name, limit)
        hat = X @ augmented(X, np.eye(len(y)), ALPHA)
        yield compare(
            "shrinkage",
            derived.shrinkage(**at),
            "hat eigenvalues",
            np.linalg.eigvalsh(hat)[::-1][: len(d)],
            name,
            limit,
        )
        yield compare("degrees of freedom", derived.degrees_of_freedom(**at), "its trace", np.trace(hat), name, limit)

    twice = np.column_stack([six_points().design, 2 * six_points().x])  # of rank 2
    U, d, Vt = np.linalg.svd(twice)
    limit_of_ridge = derived.pseudo_inverse(U=U[:, :2], d=d[:2], V=Vt[:2].T)
    yield compare("limit, rank 2 of 3", limit_of_ridge, "pinv", np.linalg.pinv(twice), "six points")
