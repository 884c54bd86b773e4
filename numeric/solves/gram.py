"""The exact Gram matrix of the design and the target. Every squared-error fit depends on the data through it alone."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpz_mat

from numeric.solves.model import Model
from numeric.solves.samples import LIMB_BITS, ExactColumn, Samples

_MOST_LIMBS = 12  # the work of BLAS grows with the square of this


@dataclass(frozen=True, eq=False)
class Gram:
    """AᵀA and Aᵀy for the design A, in rationals."""

    matrix: np.ndarray
    moments: np.ndarray
    whole: tuple[bool, ...]  # for each feature


def exact_gram(samples: Samples, model: Model) -> Gram:
    size = model.width(samples.X.shape[1]) + 1
    total = np.full((size, size), fmpq(0))
    whole = [True] * samples.X.shape[1]
    for *features, target in samples.exact():
        whole = [before and feature.whole for before, feature in zip(whole, features, strict=True)]
        ones = [ExactColumn(np.ones((1, target.limbs.shape[1])), Fraction(1), whole=True)] * model.intercept
        columns = [*ones, *features, target]
        if model.degree == 1 and max(len(column.limbs) for column in columns) <= _MOST_LIMBS:
            products, units = _limb_products(columns), [column.unit for column in columns]
        else:
            products, units = _power_products(columns, [1] * len(ones) + [model.degree] * len(features) + [1])
        scale = np.array([fmpq(unit.numerator, unit.denominator) for unit in units])
        total += products * np.outer(scale, scale)
    return Gram(total[:-1, :-1], total[:-1, -1], tuple(whole))


def _limb_products(columns: list[ExactColumn]) -> np.ndarray:
    """Long multiplication: BLAS sums the products of limbs, and Python's integers carry."""
    size, depth = len(columns), max(len(column.limbs) for column in columns)
    limbs = np.zeros((size, depth, columns[0].limbs.shape[1]))
    for padded, column in zip(limbs, columns, strict=True):
        padded[: len(column.limbs)] = column.limbs
    stacked = limbs.reshape(size * depth, -1)
    sums = (stacked @ stacked.T).astype(np.int64).reshape(size, depth, size, depth)[:, ::-1]
    products = np.zeros((size, size), dtype=object)
    for offset in range(depth - 1, -depth, -1):
        products = (products << LIMB_BITS) + sums.trace(offset, axis1=1, axis2=3).astype(object)
    return products


def _power_products(columns: list[ExactColumn], degrees: list[int]) -> tuple[np.ndarray, list[Fraction]]:
    rows, units = [], []
    for column, degree in zip(columns, degrees, strict=True):
        integers = column.integers()
        common = math.gcd(*integers) or 1
        integers //= common
        power = np.ones_like(integers)
        for exponent in range(1, degree + 1):
            power = power * integers
            rows.append(power.tolist())
            units.append((column.unit * common) ** exponent)
    matrix = fmpz_mat(rows)
    return np.array((matrix * matrix.transpose()).tolist(), dtype=object), units
