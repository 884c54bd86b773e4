"""The usual symbols of regression."""

import numpy as np

import derive

X, y, w, alpha = derive.matrix("X", "N", "p"), derive.vector("y", "N"), derive.vector("w", "p"), derive.scalar("alpha")
N, i, j = derive.count("N"), derive.index("i", "N"), derive.index("j", "N")
ONES, IDENTITY = derive.ones("N"), derive.identity("N")
HAT = X @ derive.inverse(X.T @ X) @ X.T
PROBABILITY = derive.sigmoid(X @ w)
LOGISTIC_GRADIENT = X.T @ (PROBABILITY - y)
LOGISTIC_HESSIAN = X.T @ derive.diag(PROBABILITY * (ONES - PROBABILITY)) @ X


def data(rows=9, cols=3):
    rng = np.random.default_rng(0)
    return rng.normal(size=(rows, cols)), rng.integers(0, 2, rows).astype(float), rng.normal(size=cols) / cols
