"""Array operations that compiled functions call, where one line of NumPy would be slow."""

import numpy as np
from scipy import special

_SHORT = 256  # up to this many entries, the fewest calls win; beyond it, NumPy's vectorised exp does


def sigmoid(t: np.ndarray) -> np.ndarray:
    if np.size(t) <= _SHORT:
        return special.expit(t)
    result = np.negative(t)
    with np.errstate(over="ignore"):  # 1/(1 + ∞) is the right answer
        np.exp(result, result)
    result += 1.0
    return np.reciprocal(result, result)


def slope(t: np.ndarray) -> np.ndarray:
    """σ(t)σ(−t)."""
    if np.size(t) <= _SHORT:
        return special.expit(t) * special.expit(-t)
    small = np.exp(-np.abs(t))
    return small / (1.0 + small) ** 2


def softplus(t: np.ndarray) -> np.ndarray:
    if np.size(t) <= _SHORT:
        return np.logaddexp(0.0, t)
    return np.maximum(t, 0.0) + np.log1p(np.exp(-np.abs(t)))


def power(base: np.ndarray, exponent: float) -> np.ndarray:
    """For a small positive multiple of ½, by multiplication."""
    result = np.sqrt(base) if exponent % 1 else base
    for _ in range(int(exponent - 0.5)):
        result = result * base
    return result


def plus_diagonal(matrix: np.ndarray, diagonal: np.ndarray | float) -> np.ndarray:
    result = matrix.copy()
    result.ravel()[:: len(result) + 1] += diagonal
    return result


def weighted_gram(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Xᵀ diag(s) X. Where no weight is negative it is ZᵀZ, which takes half the work."""
    if weights.size and weights.min() >= 0:
        scaled = rows * np.sqrt(weights)[:, None]
        return scaled.T.dot(scaled)
    return rows.T.dot(rows * weights[:, None])
