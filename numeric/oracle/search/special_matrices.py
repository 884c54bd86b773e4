"""Matrices that random draws miss: rotations, nilpotents, projectors, and the roots of a claim's polynomials."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from flint import fmpq

from derive import expressions as e
from derive.errors import InputError
from numeric.oracle.points.equations import linearised
from numeric.oracle.values import matrices
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ONE
from numeric.oracle.values.matrices import Array
from numeric.oracle.values.point import in_order

Values = dict[e.Symbol, Array]

# Each entry, from the numbers of its row and its column.
_PATTERNS = {
    "the identity": lambda row, col: row == col,
    "quarter turns": lambda row, col: (row - col) * (row // 2 == col // 2),
    "a nilpotent shift": lambda row, col: row == col + 1,
    "a projector": lambda row, col: row + col == 0,
    "a reflection": lambda row, col: (row == col) * np.where(row == 0, -1, 1),
    "a cyclic permutation": lambda row, col: (row - 1) % len(row) == col,
    "a Jordan block": lambda row, col: (row == col) | (row + 1 == col),
    "all ones": lambda row, col: row + col >= 0,
}
_MOST_SCALES, _HIGHEST_DEGREE = 3, 4


def _patterned(name: str, like: Array) -> Array:
    return matrices.array((fmpq(int(entry)) for entry in _PATTERNS[name](*np.indices(like.shape)).flat), *like.shape)


def _matrices_in(statement: e.Statement) -> list[e.Symbol]:
    return in_order(symbol for symbol in statement.symbols if len(symbol.shape) == 2 and not symbol.family)


def has_matrices(statement: e.Statement) -> bool:
    return bool(_matrices_in(statement))


def special_values(statement: e.Statement, landmarks: Sequence[fmpq], at: Evaluator) -> Iterator[Values]:
    """The point's values, with some of its matrices exchanged. They need not meet the hypotheses."""
    return itertools.chain(list(_companions(statement, at)), _patterns(statement, at.values, landmarks))


def _companions(statement: e.Statement, at: Evaluator) -> Iterator[Values]:
    """For each sum such as A² + cI, a matrix that makes it singular, if its degree is at most the size."""
    sums = [part for part in statement.walk() if isinstance(part, e.Add)]
    sums += [e.Add((statement.left, -statement.right))] if isinstance(statement, e.Relation) else []
    for symbol, total in itertools.product(_matrices_in(statement), dict.fromkeys(sums)):
        is_free = symbol in total.symbols <= statement.symbols and not total.free_indices
        if is_free and symbol.rows == symbol.cols and total.axes == symbol.axes:
            degrees = range(1, min(len(at.values[symbol]), _HIGHEST_DEGREE) + 1)
            found = (_companion(total, symbol, degree, at) for degree in degrees)
            yield from (at.values | {symbol: matrix} for matrix in found if matrix is not None)


def _companion(total: e.Expression, symbol: e.Symbol, degree: int, at: Evaluator) -> Array | None:
    """A shift with another column at that place. The sum's first column is affine in it, and is made to vanish."""
    matrix = _patterned("a nilpotent shift", at.values[symbol])
    inner = at.changing({symbol: matrix}).varying({symbol: range(degree - 1, matrix.size, len(matrix))})
    try:
        step = matrices.solution(linearised(list(inner.value(total)[:, 0]), inner.level))
    except InputError:
        return None
    for row, change in (step or {}).items():
        matrix[row, degree - 1] += change
    return matrix if step else None


def _patterns(statement: e.Statement, values: Values, landmarks: Sequence[fmpq]) -> Iterator[Values]:
    """Each pattern, times the claim's own numbers: in all matrices, or in one beside drawn ones, I or its transpose."""
    symbols = _matrices_in(statement)
    identities = values | {symbol: _patterned("the identity", values[symbol]) for symbol in symbols}
    scales = [*dict.fromkeys([ONE, *landmarks])][:_MOST_SCALES]
    for size, sign, name in itertools.product(scales, (1, -1), _PATTERNS):
        special = {symbol: _patterned(name, values[symbol]) * (size * sign) for symbol in symbols}
        yield values | special
        for symbol in symbols if len(symbols) > 1 else ():
            yield from (others | {symbol: special[symbol]} for others in (values, identities))
            if symbol.rows == symbol.cols and symbol != symbols[0]:
                yield values | special | {symbol: special[symbol].T}
