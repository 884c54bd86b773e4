"""For each property of an array, two arrays that are equal just when it has that property."""

from collections.abc import Callable
from typing import Any

import numpy as np
from flint import acb, arb, fmpq

from derive.errors import UnsupportedError
from numeric.oracle.values import matrices, spectra
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.jets import ONE, ZERO
from numeric.oracle.values.matrices import Array, each, single
from numeric.oracle.values.scalars import HALF
from numeric.oracle.values.variates import outcomes

Pair = tuple[Array, Array]
# The entries that may be other than zero, from the numbers of their row and column.
PATTERNS = {"diagonal": np.equal, "lower_triangular": np.greater_equal, "upper_triangular": np.less_equal}


def nearest_integer(number: Any) -> fmpq:
    if type(number) not in (fmpq, arb):
        raise UnsupportedError("the numeric check cannot make a random variable an integer without its law")
    return fmpq((number + HALF).floor() if type(number) is fmpq else (number + HALF).mid().floor().unique_fmpz() or 0)


def masked(name: str, matrix: Array) -> Array:
    return np.where(PATTERNS[name](*np.indices(matrix.shape)), matrix, single(ZERO))


def _integer(values: Array) -> Pair:
    possible = matrices.array([value for entry in values.flat for value, _ in outcomes(entry)], -1, 1)
    return possible, each(nearest_integer, possible)


def _permutation(matrix: Array) -> Pair:
    return np.hstack([matrix * matrix, matrix.T @ matrix]), np.hstack([matrix, matrices.identity(len(matrix))])


def _real_spectrum(matrix: Array) -> Pair:
    return single(fmpq(sum(type(root.value) is acb for root in spectra.roots(matrix, matrices.free)))), single(ZERO)


def _principal_root(matrix: Array) -> Pair:
    try:
        spectra.real_power(matrix, HALF, matrices.free)
    except Undefined:
        return single(ZERO), single(ONE)
    return single(ONE), single(ONE)


def _pattern(name: str) -> Callable[[Array], Pair]:
    return lambda matrix: (matrix, masked(name, matrix))


PROPERTY_TESTS: dict[str, Callable[[Array], Pair]] = {
    "integer": _integer,
    "permutation": _permutation,
    "real_spectrum": _real_spectrum,
    "principal_root": _principal_root,
} | {name: _pattern(name) for name in PATTERNS}
