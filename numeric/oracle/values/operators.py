"""The value of each operator, from its definition. Of the engine's table, only the names are shared."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from numeric.oracle.values import matrices, scalars, spectra
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.jets import ONE, ZERO, Jet, primal, split
from numeric.oracle.values.matrices import Array, Spend, each, single
from numeric.oracle.values.variates import Variate

_FIRST, _LAST = slice(1), slice(-1, None)
_LONGEST_FALLING = 1000


class Call(NamedTuple):
    spend: Spend
    is_whole: bool  # the last operand has only symbols that are declared integers, so it is no integer by chance
    is_constant: bool  # it has none at all


def _integer(number: Any) -> int | None:
    return int(number.p) if type(number) is fmpq and number.q == 1 else None


def _entrywise(function: Callable[..., Any]) -> Callable[..., Array]:
    def rule(call: Call, *operands: Array) -> Array:
        spread = np.broadcast_arrays(*operands)
        call.spend(60 * spread[0].size)
        entries = zip(*(values.flat for values in spread), strict=True)
        return matrices.array([function(call, *row) for row in entries], *spread[0].shape)

    return rule


def _kronecker(_: Call, left: Array, right: Array) -> Array:
    return (left[:, None, :, None] * right[None, :, None, :]).reshape(len(left) * len(right), -1)


def _independent_rows(matrix: Array) -> list[Any]:
    columns = [(dict(enumerate(column)), ZERO) for column in matrix.T]
    return list(matrices.echelon(columns) or ())


def _pseudo_inverse(call: Call, matrix: Array) -> Array:
    """With C and R the columns and the rows of a basis, it is Rᵀ(CᵀARᵀ)⁻¹Cᵀ."""
    values = spectra.plain(matrix)
    call.spend(12 * matrix.size * max(matrix.shape))
    rank = matrices.rank(values)
    if rank < min(matrix.shape) and spectra.order_of(matrix):
        raise Undefined("a pseudo-inverse is differentiated where its rank may change")
    if not rank:
        return values.T
    rows, cols = matrix[_independent_rows(values)].T, matrix.T[_independent_rows(values.T)]
    return rows @ matrices.inverse(cols @ matrix @ rows, call.spend) @ cols


def _gram(matrix: Array) -> Array:
    return matrix.T @ matrix if len(matrix) >= len(matrix.T) else matrix @ matrix.T


def _singular_values(call: Call, matrix: Array, wanted: slice = slice(None)) -> Array:
    squares = spectra.eigenvalues(_gram(matrix), call.spend, wanted)
    return each(lambda square: scalars.power(square, scalars.HALF), squares)


def _polar(call: Call, matrix: Array) -> Array:
    scale = spectra.real_power(_gram(matrix), -scalars.HALF, call.spend)
    return matrix @ scale if len(matrix) >= len(matrix.T) else scale @ matrix


def _largest_row_sum(_: Call, matrix: Array) -> Array:
    return single(reduce(scalars.maximum, each(scalars.absolute, matrix).sum(axis=1)))


def _matrix_power(call: Call, matrix: Array, exponent: Array) -> Array:
    value = exponent[0, 0]
    if call.is_whole and (whole := _integer(value)) is not None:
        return matrices.power(matrix, whole, call.spend)
    if type(value) in (Jet, Variate):
        return spectra.exponential(spectra.logarithm(matrix, call.spend) * exponent, call.spend)
    return spectra.real_power(matrix, value, call.spend)


def _binomial(call: Call, top: Any, bottom: Any) -> Any:
    count, total = _integer(bottom), _integer(top)
    if count is not None and call.is_whole and total is not None and total >= 0 and not 0 <= count <= total:
        return ZERO
    if count is not None and 0 <= count <= _LONGEST_FALLING and (call.is_constant or (total or 0) >= count):
        call.spend(3 * count)
        return math.prod(((top - step) * fmpq(1, step + 1) for step in range(count)), start=ONE)
    factorial = scalars.elementwise("factorial")
    return factorial(top) * scalars.reciprocal(factorial(bottom) * factorial(top - bottom))


def _clip(_: Call, value: Any, low: Any, high: Any) -> Any:
    return -scalars.maximum(-scalars.maximum(value, low), -high)


def _root(call: Call, base: Any, order: Any) -> Any:
    exponent = scalars.reciprocal(order)
    if call.is_whole and (_integer(order) or 0) % 2:
        if type(base) is arb and base.contains(0) and exponent > 0:
            return arb(0, arb(scalars.power(base.abs_upper(), exponent)).abs_upper())
        side = scalars.signum(primal(base))
        return scalars.power(base * side, exponent) * side
    return scalars.power(base, exponent)


def _directional(name: str) -> Callable[..., Array]:
    """The derivative of f(A + tE) at t = 0."""

    def rule(call: Call, matrix: Array, direction: Array, *exponent: Array) -> Array:
        level = 1 + max(map(spectra.order_of, (matrix, direction, *exponent)))
        moving = [Jet(level, value, {0: slope}) for value, slope in zip(matrix.flat, direction.flat, strict=True)]
        values = VALUES[name](call, matrices.array(moving, *matrix.shape), *exponent)
        return each(lambda entry: split(entry, level)[1].get(0, ZERO), values)

    return rule


VALUES: dict[str, Callable[..., Array]] = {
    "kron": _kronecker,
    "vec": lambda _, matrix: matrix.T.reshape(-1, 1),
    "pinv": _pseudo_inverse,
    "eigenvalues": lambda call, matrix: spectra.eigenvalues(matrix, call.spend),
    "eigenvalue_max": lambda call, matrix: spectra.eigenvalues(matrix, call.spend, _FIRST),
    "eigenvalue_min": lambda call, matrix: spectra.eigenvalues(matrix, call.spend, _LAST),
    "eigenvalue_moduli": lambda call, matrix: spectra.moduli(matrix, call.spend),
    "spectral_radius": lambda call, matrix: single(reduce(scalars.maximum, spectra.moduli(matrix, call.spend).flat)),
    "condition_number": lambda call, matrix: (
        _singular_values(call, matrix, _FIRST) * each(scalars.reciprocal, _singular_values(call, matrix, _LAST))
    ),
    "adjugate": lambda call, matrix: matrices.leverrier(matrix, call.spend)[0],
    "eigenprojector": lambda call, matrix, value: spectra.projector(matrix, value[0, 0], call.spend),
    "singular_values": _singular_values,
    "singular_max": lambda call, matrix: _singular_values(call, matrix, _FIRST),
    "singular_min": lambda call, matrix: _singular_values(call, matrix, _LAST),
    "polar": _polar,
    "spectral_norm": lambda call, matrix: _singular_values(call, matrix, _FIRST),
    "nuclear_norm": lambda call, matrix: single(_singular_values(call, matrix).sum()),
    "induced_1_norm": lambda call, matrix: _largest_row_sum(call, matrix.T),
    "induced_inf_norm": _largest_row_sum,
    "expm": lambda call, matrix: spectra.exponential(matrix, call.spend),
    "sinm": lambda call, matrix: spectra.sine(matrix, 0, call.spend),
    "cosm": lambda call, matrix: spectra.sine(matrix, 1, call.spend),
    "logm": lambda call, matrix: spectra.logarithm(matrix, call.spend),
    "sqrtm": lambda call, matrix: spectra.real_power(matrix, scalars.HALF, call.spend),
    "matrix_power": _matrix_power,
    "binomial": _entrywise(_binomial),
    "clip": _entrywise(_clip),
    "root": _entrywise(_root),
}
VALUES |= {f"{name}_frechet": _directional(name) for name in ("expm", "sinm", "cosm", "logm", "sqrtm", "matrix_power")}
