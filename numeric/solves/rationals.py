"""Linear algebra that serves both float arrays and object arrays of FLINT's exact rationals."""

from decimal import Decimal

import numpy as np
from flint import fmpq, fmpq_mat

from derive.errors import LimitError


def rational(value: float) -> fmpq:
    """The number as typed: 0.1 is 1/10."""
    return fmpq(*Decimal(repr(float(value))).as_integer_ratio())


def to_floats(values: np.ndarray) -> np.ndarray:
    """The nearest floats."""
    if values.dtype != object:
        return values
    try:
        floats = np.array([int(value.numerator) / int(value.denominator) for value in values.flat])
    except OverflowError:
        raise LimitError("a coefficient is too large for a 64-bit float; rescale the columns") from None
    return floats.reshape(values.shape)


def solve_system(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    """matrix⁻¹ right."""
    if not right.size:
        return right.copy()
    if matrix.dtype != object:
        return np.linalg.solve(matrix, right)
    solution = fmpq_mat(matrix.tolist()).solve(fmpq_mat(right.reshape(len(right), -1).tolist()))
    return np.array(solution.entries(), dtype=object).reshape(right.shape)


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """left @ right. FLINT reduces each long fraction once, where NumPy would after every term."""
    if left.dtype != object or not left.size or not right.size:
        return left @ right
    result = fmpq_mat(left.tolist()) * fmpq_mat(right.reshape(len(right), -1).tolist())
    return np.array(result.entries(), dtype=object).reshape(len(left), *right.shape[1:])
