"""Exact ranks, and the solutions with too few rows."""

from collections.abc import Iterator

import numpy as np
from flint import fmpz_mat

from numeric import data
from numeric.lessons.comparing import Check, Formulas, compare, solving
from numeric.lessons.references import augmented, diabetes, six_points


def _exact_rank(matrix: data.Array) -> int:
    return fmpz_mat(np.rint(matrix).astype(int).tolist()).rank()


def checks(derived: Formulas) -> Iterator[Check]:
    x = six_points().x
    designs = [np.vander(x, 3), np.vander(x[:3], 4), np.column_stack([x**0, x, 2 * x + 1])]  # full, wide, collinear
    grams = [derived.gram(X=X) for X in designs]
    ranks, shows = list(map(_exact_rank, grams)), "ranks (full, wide, collinear)"
    yield compare("rank of XᵀX", ranks, "exact rank of X", list(map(_exact_rank, designs)), "six points", shows=shows)
    by_rows = [_exact_rank(X.T) for X in designs]
    yield compare("rank of XᵀX", ranks, "exact rank of Xᵀ", by_rows, "six points")
    yield compare("XᵀX", grams[0], "a sum over the rows", sum(np.outer(row, row) for row in designs[0]), "six points")

    X, y = diabetes().design[:6], diabetes().y[:6]
    shortest = np.linalg.lstsq(X, y)[0]
    yield compare("six rows: shortest", derived.shortest(X=X, y=y), "the SVD", shortest, "diabetes", solving(X @ X.T))
    ridge, limit = derived.ridge(X=X, y=y, alpha=0.5), solving(X.T @ X + 0.5 * np.eye(X.shape[1]))
    yield compare("six rows: ridge", ridge, "augmented QR", augmented(X, y, 0.5), "diabetes", limit)
