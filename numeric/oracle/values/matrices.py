"""Linear algebra on arrays of rationals, balls, jets or variates."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeAlias

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from numeric.oracle.values.budget import Imprecise, Undefined
from numeric.oracle.values.jets import ONE, ZERO, primal
from numeric.oracle.values.scalars import bounded, is_nonzero, is_tight, reciprocal, sign
from numeric.oracle.values.variates import Variate, terms_of

Array: TypeAlias = np.ndarray  # of objects, with two axes even for a scalar; a family's axes come before them
Row: TypeAlias = tuple[dict[Any, Any], Any]  # the coefficients of some unknowns, and what they must add up to
Spend: TypeAlias = Callable[[int], None]  # is told of operations that the caller could not foresee
_SINGLE = np.empty((1, 1), dtype=object)


def free(operations: int) -> None:
    """For plain numbers, whose cost follows from the shape."""


def array(entries: Iterable[Any], *shape: int) -> Array:
    return np.fromiter(entries, dtype=object).reshape(shape)


def single(entry: Any) -> Array:
    result = _SINGLE.copy()
    result[0, 0] = entry
    return result


def filled(entry: Any, *shape: int) -> Array:
    result = np.empty(shape, dtype=object)
    result.fill(entry)
    return result


def each(function: Callable[[Any], Any], values: Array) -> Array:
    if values.shape == (1, 1):
        return single(function(values[0, 0]))
    return array(list(map(function, values.flat)), *values.shape)


def diagonal(entries: Array) -> Array:
    result = filled(ZERO, entries.size, entries.size)
    np.fill_diagonal(result, entries.ravel())
    return result


def identity(length: int) -> Array:
    return diagonal(filled(ONE, length))


def is_exact(values: Array) -> bool:
    return set(map(type, values.flat)) <= {fmpq}


def _native(matrix: Array) -> Any:
    """FLINT's own matrix, if the entries are plain numbers."""
    kinds = set(map(type, matrix.flat))
    return (fmpq_mat if kinds == {fmpq} else arb_mat)(matrix.tolist()) if kinds <= {fmpq, arb} else None


def _eliminated(matrix: Array, length: int) -> tuple[Array, Any] | None:
    """Gauss–Jordan on the first columns, and their determinant; None without a pivot that is surely not zero."""
    matrix, product = matrix.copy(), ONE
    for column in range(length):
        pivot = next((row for row in range(column, length) if is_nonzero(primal(matrix[row, column]))), None)
        if pivot is None:
            return None
        if pivot != column:
            matrix[[column, pivot]], product = matrix[[pivot, column]], -product
        product = product * matrix[column, column]
        rest = slice(column + 1, None)
        matrix[column, rest] = matrix[column, rest] * single(reciprocal(matrix[column, column]))[0]
        for row in range(0 if matrix.shape[1] > length else column, length):
            if row != column:
                matrix[row, rest] = matrix[row, rest] - matrix[row, column : column + 1] * matrix[column, rest]
    return matrix[:, length:], product


def leverrier(matrix: Array, spend: Spend) -> tuple[Array, Any]:
    """The adjugate and the determinant, without dividing by any entry."""
    length = len(matrix)
    spend(2 * length**4)
    product, coefficient = filled(ZERO, length, length), ONE
    for step in range(1, length + 1):
        adjugate = product + diagonal(filled(coefficient, length))
        product = matrix @ adjugate
        coefficient = product.trace() * fmpq(-1, step)
    return (adjugate, -coefficient) if length % 2 else (-adjugate, coefficient)


def inverse(matrix: Array, spend: Spend = free) -> Array:
    native = _native(matrix)
    if native is not None:
        try:
            return array(native.inv().entries(), *matrix.shape)
        except ZeroDivisionError:
            raise (Undefined if is_exact(matrix) else Imprecise)("it inverts a singular matrix") from None
    if done := _eliminated(np.hstack([matrix, identity(len(matrix))]), len(matrix)):
        return done[0]
    adjugate, volume = leverrier(matrix, spend)
    return adjugate * single(reciprocal(volume))


def determinant(matrix: Array, spend: Spend = free) -> Any:
    native = _native(matrix)
    return native.det() if native is not None else (_eliminated(matrix, len(matrix)) or leverrier(matrix, spend))[1]


def power(matrix: Array, exponent: int, spend: Spend) -> Array:
    if exponent <= 0:
        return power(inverse(matrix, spend), -exponent, spend) if exponent else identity(len(matrix))
    result = matrix
    for digit in bin(exponent)[3:]:
        bits = max((entry.height_bits() for entry in map(primal, result.flat) if type(entry) is fmpq), default=0)
        spend(matrix.size * (30 + 4 * len(matrix) * (1 + bits // 64)))
        result = each(bounded, result @ result)
        result = result @ matrix if digit == "1" else result
    return result


def rank(matrix: Array) -> int:
    if is_exact(matrix):
        return fmpq_mat(matrix.tolist()).rank()
    found = len(echelon([(dict(enumerate(row)), ZERO) for row in matrix]) or ())
    if found < min(matrix.shape):
        raise Imprecise("a rank cannot be told from rounding")
    return found


def minor_sums(matrix: Array) -> list[Any]:
    """The sums of the principal minors of each order. A symmetric matrix is definite just when all are positive."""
    coefficients = _native(matrix).charpoly().coeffs()[-2::-1]
    return [value if order % 2 else -value for order, value in enumerate(coefficients)]


def factorised(covariance: Array) -> tuple[Array, list[Any]]:
    """L and d with covariance = L diag(d) Lᵀ, where L is lower triangular with ones on its diagonal."""
    rest, lower = covariance.copy(), identity(len(covariance))
    for k in range(len(rest)):
        pivot = primal(rest[k, k])
        below = [row for row in range(k + 1, len(rest)) if not rest[row, k] == 0]  # noqa: SIM201 (a ball may be neither)
        if type(pivot) is not Variate and sign(pivot) < bool(below):
            raise Undefined("a covariance is not positive semidefinite")
        for row in below:
            lower[row, k] = rest[row, k] * reciprocal(rest[k, k])
            rest[row, below] -= rest[k, below] * single(lower[row, k])[0]
    return lower, list(rest.diagonal())


def vanishes(number: Any) -> bool:
    """Exactly, or to the working precision. A variate must vanish in every outcome."""
    return all(not is_nonzero(part) and is_tight(part) for part in terms_of(number).values())


def echelon(rows: Iterable[Row], preference: Callable[[Any], Any] | None = None) -> dict[Hashable, Row] | None:
    """Reduce sparse equations to one a pivot, each free of the pivots before it; None if they conflict."""
    reduced: dict[Hashable, Row] = {}
    for original, total in rows:
        row = dict(original)
        for pivot, (other, other_total) in reduced.items():
            if pivot in row:
                factor = row.pop(pivot)
                total = total - factor * other_total
                for key, coefficient in other.items():
                    row[key] = row.get(key, ZERO) - factor * coefficient
        usable = [key for key, coefficient in row.items() if is_nonzero(coefficient)]
        if usable:
            pivot = min(usable, key=preference)
            scale = 1 / row.pop(pivot)
            kept = {key: part * scale for key, part in row.items() if type(part) is not fmpq or part}
            reduced[pivot] = kept, total * scale
        elif not vanishes(total) or any(type(part) is Variate for part in row.values()):
            return None
    return reduced


def solution(rows: Iterable[Row], preference: Callable[[Any], Any] | None = None) -> dict[Any, Any] | None:
    """Values of the pivots, with the other unknowns at zero; None if the equations conflict."""
    reduced = echelon(rows, preference)
    if reduced is None:
        return None
    values: dict[Any, Any] = {}
    for pivot, (row, total) in reversed(reduced.items()):
        values[pivot] = total - sum((part * values[key] for key, part in row.items() if key in values), ZERO)
    return values
