"""The operators that take more than one call of NumPy. Each acts on the last two axes, and is NaN where it is not real.

`numpy_source` copies those that it needs into its module, so each stands alone.
"""

import numpy as np
import scipy


def kron(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    product = left[..., :, None, :, None] * right[..., None, :, None, :]
    return product.reshape(*product.shape[:-4], left.shape[-2] * right.shape[-2], -1)


def vec(matrix: np.ndarray) -> np.ndarray:
    return np.swapaxes(matrix, -1, -2).reshape(*matrix.shape[:-2], -1)


def adjugate(matrix: np.ndarray) -> np.ndarray:
    """From the singular value decomposition, so that a singular matrix has one too."""
    left, values, right = np.linalg.svd(matrix)
    others = np.where(np.eye(values.shape[-1], dtype=bool), 1.0, values[..., None, :]).prod(axis=-1)
    sides = np.sign(np.linalg.det(left) * np.linalg.det(right))[..., None, None]
    return sides * np.swapaxes((left * others[..., None, :]) @ right, -1, -2)


def eigenvalues(matrix: np.ndarray) -> np.ndarray:
    """In decreasing order."""
    if np.array_equal(matrix, np.swapaxes(matrix, -1, -2)):
        return np.linalg.eigvalsh(matrix)[..., ::-1]
    values = np.sort(np.linalg.eigvals(matrix))[..., ::-1]
    is_real = abs(values.imag).max(axis=-1, keepdims=True) <= 1e-7 * abs(values).max(axis=-1, keepdims=True)
    return np.where(is_real, values.real, np.nan)


def eigenprojector(matrix: np.ndarray, value: np.ndarray) -> np.ndarray:
    """On the eigenvector of that eigenvalue. Tied eigenvectors share equally."""
    values, vectors = np.linalg.eig(matrix)
    distances = abs(values - np.asarray(value)[..., None])
    nearest = distances <= distances.min(axis=-1, keepdims=True) + 1e-12 * abs(values).max(axis=-1, keepdims=True)
    shares = nearest / nearest.sum(axis=-1, keepdims=True)
    return ((vectors * shares[..., None, :]) @ np.linalg.inv(vectors)).real


def polar(matrix: np.ndarray) -> np.ndarray:
    """UVᵀ, over the singular values that are not zero."""
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return (left * (values > 1e-13 * values[..., :1])[..., None, :]) @ right


def expm(matrix: np.ndarray) -> np.ndarray:
    return scipy.linalg.expm(matrix)


def logm(matrix: np.ndarray) -> np.ndarray:
    if matrix.ndim > 2:
        return np.array([logm(item) for item in matrix])
    result = scipy.linalg.logm(matrix)
    return result.real if abs(result.imag).max() <= 1e-9 * abs(result).max() else np.full(matrix.shape, np.nan)


def matrix_power(matrix: np.ndarray, exponent: float) -> np.ndarray:
    if matrix.ndim > 2 or np.ndim(exponent):
        return np.vectorize(matrix_power, signature="(n,n),()->(n,n)")(matrix, exponent)
    if exponent % 1 == 0:
        return np.linalg.matrix_power(matrix, int(exponent))
    if abs(matrix - matrix.T).max() <= 1e-14 * abs(matrix).max():
        values, vectors = np.linalg.eigh(matrix)
        # Rounding leaves the zero eigenvalues of a semidefinite matrix on either side of zero.
        values[(values < 0) & (values >= -1e-13 * values[-1])] = 0
        return (vectors * values**exponent) @ vectors.T
    result = scipy.linalg.fractional_matrix_power(matrix, exponent)
    return result.real if abs(result.imag).max() <= 1e-9 * abs(result).max() else np.full(matrix.shape, np.nan)


def root(base: np.ndarray, order: np.ndarray) -> np.ndarray:
    """An odd root of a negative number is negative."""
    side = np.where(np.remainder(order, 2) == 1, np.copysign(1.0, base), 1.0)
    return side * np.power(side * base, np.divide(1.0, order))


MATRIX_FUNCTIONS = {
    function.__name__: function
    for function in (kron, vec, adjugate, eigenvalues, eigenprojector, polar, expm, logm, matrix_power, root)
}
