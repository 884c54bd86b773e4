"""The data of a fit: as floats, and on demand as the exact numbers that the floats stand for."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from derive.errors import InputError, ShapeError

LIMB_BITS = 16
BLOCK_ROWS = 16_384
_TYPED_DIGITS = 15  # a decimal of so many digits survives the trip to a float and back
_LARGEST_EXACT_POWER = 22  # of ten, in a float


@dataclass(frozen=True, eq=False)
class ExactColumn:
    """Entry i is unit × Σₖ limbs[k, i]·2¹⁶ᵏ. Limbs are so small that BLAS multiplies them without rounding."""

    limbs: np.ndarray
    unit: Fraction
    whole: bool  # whole numbers, which no earlier rounding can have touched

    def integers(self) -> np.ndarray:
        total = np.zeros(self.limbs.shape[1], dtype=object)
        for limb in self.limbs[::-1]:
            total = (total << LIMB_BITS) + limb.astype(np.int64).astype(object)
        return total

    @classmethod
    def of_fractions(cls, values: Sequence[Fraction]) -> Self:
        denominator = math.lcm(*(value.denominator for value in values))
        integers = np.array([value.numerator * (denominator // value.denominator) for value in values], dtype=object)
        sizes, signs = np.absolute(integers), np.where(integers < 0, -1, 1)
        shifts = range(0, sizes.max().bit_length() + 1, LIMB_BITS)
        limbs = np.array([(sizes >> shift) & (2**LIMB_BITS - 1) for shift in shifts], dtype=float) * signs
        return cls(limbs, Fraction(1, denominator), whole=denominator == 1 and sizes.max() < 2**64)

    @classmethod
    def of_array(cls, values: np.ndarray) -> Self:
        """A column of short decimals is taken as typed (0.1 is 1/10); any other, at its exact binary value."""
        floats = values.astype(float)
        largest = float(np.abs(floats).max())
        if largest >= 2**53 and values.dtype.kind in "iu":
            return cls.of_fractions([Fraction(value) for value in values.tolist()])
        if largest < 2**53 and (floats == np.rint(floats)).all():
            return cls(_split(floats, 0), Fraction(1), whole=True)
        places = _TYPED_DIGITS - 1 - math.floor(math.log10(largest))
        if 0 < places <= _LARGEST_EXACT_POWER:
            scaled = np.rint(floats * 10.0**places)
            if (scaled / 10.0**places == floats).all():
                return cls(_split(scaled, 0), Fraction(1, 10**places), whole=False)
        last_bit = int(np.frexp(floats[floats != 0])[1].min()) - 53
        return cls(_split(floats, last_bit), Fraction(2) ** last_bit, whole=False)


def _split(values: np.ndarray, last_bit: int) -> np.ndarray:
    """The limbs of floats that are all multiples of 2 ** last_bit."""
    count = max(1, math.ceil((math.frexp(np.abs(values).max())[1] - last_bit) / LIMB_BITS))
    limbs = np.empty((count, len(values)))
    for k in reversed(range(count)):
        shift = last_bit + k * LIMB_BITS
        limbs[k] = np.trunc(np.ldexp(values, -shift))
        values = values - np.ldexp(limbs[k], shift)
    return limbs


@dataclass(frozen=True, eq=False)
class Samples:
    """Features and target. `exact` yields the rows block by block, each as the features' columns, then the target's."""

    X: np.ndarray
    y: np.ndarray
    exact: Callable[[], Iterator[list[ExactColumn]]]

    @classmethod
    def of_arrays(cls, X: ArrayLike, y: ArrayLike) -> Self:
        features, target = matching_arrays(X, y)
        for name, values in (("X", features), ("y", target)):
            if not np.isfinite(values).all():
                place = np.argwhere(~np.isfinite(values))[0].tolist()
                raise InputError(f"{name}{place} is {values[tuple(place)]}; every entry must be a finite number")
        exact = partial(_exact_blocks, [*features.T, target])
        return cls(features.astype(float, copy=False), target.astype(float, copy=False), exact)

    @classmethod
    def of_columns(cls, features: Sequence[np.ndarray], target: np.ndarray) -> Self:
        """From finite columns, each of its own type, so that large integers beside floats stay exact."""
        X = np.array(features, dtype=float).reshape(len(features), len(target)).T
        return cls(X, target.astype(float), partial(_exact_blocks, [*features, target]))


def _exact_blocks(columns: list[np.ndarray]) -> Iterator[list[ExactColumn]]:
    for start in range(0, len(columns[0]), BLOCK_ROWS):
        yield [ExactColumn.of_array(column[start : start + BLOCK_ROWS]) for column in columns]


def matching_arrays(X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """X as a matrix and y as a vector, with as many rows as each other."""
    features, target = _real(X, "X"), _real(y, "y")
    features = features[:, None] if features.ndim == 1 else features
    target = target[:, 0] if target.shape[1:] == (1,) else target
    if features.ndim != 2 or target.shape != features.shape[:1]:
        raise ShapeError(
            f"X must be N × p and y must have N entries; their shapes are {features.shape} and {target.shape}"
        )
    if not len(target):
        raise InputError("there are no rows to fit")
    return features, target


def _real(values: ArrayLike, name: str) -> np.ndarray:
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(values)
        if array.dtype.kind in "iu":
            return array
        if array.dtype.kind in "fbO":
            return array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None
    raise InputError(f"{name} must be an array of real numbers, not of {array.dtype}")
