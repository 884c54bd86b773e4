"""Facts about products and determinants that are plain in matrix notation and hidden in the index form."""

import functools
import itertools
from collections.abc import Callable, Sequence

from derive import expressions as e
from derive.expressions.building import identity, times, transpose
from derive.expressions.sizes import length_of


def chain(expression: e.Expression) -> tuple[list[e.Expression], list[e.Expression]]:
    """The scalar factors of a product, and its arrays in order."""
    match expression:
        case e.Notation(body=body):
            return chain(body)
        case e.MatMul(left, right):
            (first, front), (second, back) = _factors(left), _factors(right)
            return first + second, front + back
        case e.Multiply(left, right) if left.is_scalar != right.is_scalar:
            scalar, array = (left, right) if left.is_scalar else (right, left)
            scalars, arrays = chain(array)
            return [scalar, *scalars], arrays
        case e.Negate(operand):
            scalars, arrays = chain(operand)
            return [-identity(1), *scalars], arrays
        case e.Divide(top, bottom) if bottom.is_scalar:
            scalars, arrays = chain(top)
            return [*scalars, e.Inverse(bottom)], arrays
        case e.Transpose(operand) if len((inner := chain(operand))[1]) > 1:
            return inner[0], [transpose(array) for array in reversed(inner[1])]
        case e.MatrixPower(base, 2):
            return chain(e.MatMul(base, base))
    return [], [expression]


def _factors(expression: e.Expression) -> tuple[list[e.Expression], list[e.Expression]]:
    return ([expression], []) if expression.is_scalar else chain(expression)


def product(factors: Sequence[e.Expression]) -> e.Expression:
    return functools.reduce(times, factors)


def terms_of(expression: e.Expression) -> list[e.Expression]:
    match expression:
        case e.Notation(body=body):
            return terms_of(body)
        case e.Add(terms):
            return [part for term in terms for part in terms_of(term)]
        case e.Negate(operand):
            return [-term for term in terms_of(operand)]
    return [expression]


def determinant_factors(
    matrix: e.Expression, invertible: Callable[[e.Expression], bool]
) -> list[tuple[e.Expression, int]]:
    """Matrices, each with the power of its determinant in the determinant of `matrix`."""
    match matrix:
        case e.Notation(body=inner) | e.Transpose(inner):
            return determinant_factors(inner, invertible)
        case e.Inverse(inner) | e.MatrixPower(inner):
            power = matrix.exponent if isinstance(matrix, e.MatrixPower) else -1
            return [(factor, count * power) for factor, count in determinant_factors(inner, invertible)]
        case e.Add() if smaller := _smaller_determinant(matrix, invertible):
            return [pair for factor in smaller for pair in determinant_factors(factor, invertible)]
    squares = square_factors(matrix)
    if len(squares) == 1:
        return [(matrix, 1)]
    return [pair for square in squares for pair in determinant_factors(square, invertible)]


def square_factors(matrix: e.Expression) -> list[e.Expression]:
    """Square matrices whose product is the square `matrix`. It is invertible just when they all are."""
    scalars, arrays = chain(matrix)
    ends = [place + 1 for place, array in enumerate(arrays) if array.cols == matrix.rows]
    squares = [product(arrays[start:end]) for start, end in itertools.pairwise([0, *ends])]
    if matrix.is_scalar or len(squares) + len(scalars) == 1 or all(isinstance(part, e.Identity) for part in squares):
        return [matrix]
    return [scalar * identity(length_of(matrix.rows)) for scalar in scalars] + squares


def _smaller_determinant(matrix: e.Expression, invertible: Callable[[e.Expression], bool]) -> list[e.Expression]:
    """det(A + UV) = det(A) det(I + VA⁻¹U), used in one direction only: towards the size whose name sorts first."""
    terms = terms_of(matrix)
    for place, term in enumerate(terms):
        scalars, arrays = chain(term)
        for cut, array in enumerate(arrays[:-1], 1):
            size = length_of(array.cols)
            if matrix.rows is not None and str(size) < str(matrix.rows):
                rest = functools.reduce(e.Expression.__add__, terms[:place] + terms[place + 1 :])
                if invertible(rest):
                    small = product([*scalars, product([*arrays[cut:], e.Inverse(rest), *arrays[:cut]])])
                    return [rest, identity(size) + small]
    return []
