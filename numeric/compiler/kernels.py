"""Array operations that compiled functions call, where one line of NumPy would be slow."""

import numpy as np
from scipy import special

_SHORT = 400  # up to this many entries, the fewest calls win; beyond it, NumPy's vectorised exp does


class Constants(dict[float, np.ndarray]):
    """Numbers as arrays without axes. NumPy would otherwise convert them at every use."""

    def __missing__(self, value: float) -> np.ndarray:
        return self.setdefault(value, np.array(float(value)))


# 1/(1 + ∞) and 1 + 0 are the right answers.
_saturating = np.errstate(over="ignore", under="ignore")
_HALF, _ONE = np.array(0.5), np.array(1.0)


def sigmoid(t: np.ndarray) -> np.ndarray:
    return special.expit(t) if t.size <= _SHORT else _long_sigmoid(t)


@_saturating
def _long_sigmoid(t: np.ndarray) -> np.ndarray:
    result = np.negative(t)
    np.exp(result, result)
    result += _ONE
    return np.divide(_ONE, result, result)


@_saturating
def slope(t: np.ndarray) -> np.ndarray:
    """σ(t)σ(−t), which is ½/(1 + cosh t)."""
    result = np.cosh(t)
    result += _ONE
    return np.divide(_HALF, result, result)


@_saturating
def softplus(t: np.ndarray) -> np.ndarray:
    if t.size <= _SHORT:
        return np.logaddexp(0.0, t)
    return np.maximum(t, 0.0) + np.log1p(np.exp(-np.abs(t)))


def power(base: np.ndarray, exponent: float) -> np.ndarray:
    """For a small multiple of ½ above 1, by multiplication."""
    result = base * (np.sqrt(base) if exponent % 1 else base)
    for _ in range(int(exponent - 1.5)):
        result *= base
    return result


def plus_diagonal(matrix: np.ndarray, diagonal: np.ndarray | float) -> np.ndarray:
    result = matrix.copy()
    result.ravel()[:: len(result) + 1] += diagonal
    return result


def weighted_gram(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Xᵀ diag(s) X. Where no weight is negative it is ZᵀZ, which takes half the work."""
    if weights.size and weights[weights.argmin()] >= 0:
        scaled = rows.T * np.sqrt(weights)
        return scaled.dot(scaled.T)
    return (rows.T * weights).dot(rows)
