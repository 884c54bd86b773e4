"""Random rationals and matrices of them, in styles that reach different corners."""

import math
import random
from collections.abc import Sequence
from enum import Enum, auto

from flint import fmpq

from numeric.oracle.values import matrices
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.jets import ONE, ZERO
from numeric.oracle.values.matrices import Array


class Style(Enum):
    GENERIC = auto()
    POSITIVE = auto()
    NEGATIVE = auto()
    UNIT = auto()  # between 0 and 1
    SCALED = auto()  # each symbol has a scale of its own
    WILD = auto()  # each entry has
    TINY = auto()
    HUGE = auto()
    LANDMARK = auto()  # at or near the numbers that are written in the claim
    SPARSE = auto()  # 0 and ±1, and the edges of inequalities
    ALIGNED = auto()  # vectors that are nearly parallel, with entries that are nearly equal
    SPIKE = auto()  # all entries but one are zero
    LOW_RANK = auto()
    COMMUTING = auto()  # definite matrices and projectors share their eigenvectors
    DEFINITE = auto()  # square matrices are positive definite
    SMALL = auto()  # integers that a reader can check by hand
    SMALLEST = auto()

    __hash__ = object.__hash__  # as sound as Enum's, and much quicker


LEGIBLE = (Style.SMALL, Style.SMALLEST, Style.SPARSE)
_INTEGERS = {Style.SPARSE: (0, 0, 0, 1, 1, -1), Style.SMALL: (-2, -1, 0, 1, 1, 2, 3), Style.SMALLEST: (0, 1, 1, 2)}
_MODERATE = [fmpq(odd, 48) for odd in range(-127, 128, 2)]
_SCALES = {
    Style.SCALED: (-4, -2, -1, 0, 1, 2, 4),
    Style.TINY: (-12, -6, -3, -2, -1, -1),
    Style.HUGE: (1, 1, 1, 2, 3, 6, 12),
}


class Drawer:
    def __init__(self, style: Style, seed: int, landmarks: Sequence[fmpq] = ()) -> None:
        self.style, self.random, self.landmarks = style, random.Random(seed), list(landmarks)
        self._directions: dict[tuple[int, ...], Array] = {}

    def fraction(self) -> fmpq:
        """Strictly between 0 and 1."""
        if self.style in LEGIBLE:
            return fmpq(self.random.choice((1, 2, 2, 3)), 4)
        plain = fmpq(self.random.randrange(1, 64), 64)
        if self.style in (Style.SCALED, Style.WILD, Style.TINY, Style.HUGE):
            return self.random.choice((plain / 1000, plain / 10, 1 - plain / 10, 1 - plain / 1000))
        return plain

    def moderate(self) -> fmpq:
        if self.style in _INTEGERS:
            return fmpq(self.random.choice(_INTEGERS[self.style]))
        return _MODERATE[self.random.getrandbits(7)]

    def positive(self) -> fmpq:
        return abs(self.moderate()) or ONE

    def scale(self) -> fmpq:
        return fmpq(10) ** self.random.choice(_SCALES.get(self.style, (0,)))

    def number(self) -> fmpq:
        match self.style:
            case Style.POSITIVE:
                return self.positive()
            case Style.NEGATIVE:
                return -self.positive()
            case Style.UNIT:
                return self.fraction()
            case Style.WILD:
                return self.moderate() * fmpq(10) ** self.random.randint(-3, 3)
            case Style.LANDMARK:
                mark = self.random.choice([ONE, *self.landmarks, *self.landmarks[-1:] * 2]) ** self.random.choice(
                    (1, 1, 1, -1)
                )
                near = mark, mark + self.moderate(), mark * (1 + self.moderate() / 100), 3 * mark * self.positive()
                return self.random.choice(near) * self.random.choice((1, -1))
        return self.moderate()

    def plain(self, *shape: int) -> Array:
        return matrices.array([self.moderate() for _ in range(math.prod(shape))], *shape)

    def entries(self, *shape: int) -> Array:
        """The value of a symbol, before any hypothesis is met."""
        *family, rows, cols = shape
        if self.style is Style.ALIGNED:
            if shape not in self._directions:
                self._directions[shape] = self.random.choice((matrices.filled(ONE, *shape), self.plain(*shape)))
            length = self.random.choice((ONE, ONE, -ONE, self.moderate()))
            return self._directions[shape] * length + self.plain(*shape) * self.random.choice((ZERO, fmpq(1, 256)))
        if self.style is Style.SPIKE:
            spike = matrices.filled(ZERO, *shape)
            spike.flat[self.random.choice((0, self.random.randrange(spike.size)))] = self.moderate()
            return spike
        if self.style is Style.LOW_RANK and not family and min(rows, cols) > 1 and self.random.random() < 0.7:
            return self.of_rank(rows, cols, self.random.randrange(1, min(rows, cols)))
        if self.style is Style.DEFINITE and not family and rows == cols:
            return self.definite(rows)
        scale = self.scale()
        values = matrices.array([self.number() for _ in range(math.prod(shape))], *shape)
        return values if scale == 1 else values * scale

    def of_rank(self, rows: int, cols: int, rank: int) -> Array:
        return self.plain(rows, rank) @ self.plain(rank, cols) if rank else matrices.filled(ZERO, rows, cols)

    def symmetric_of_rank(self, length: int, rank: int, definite: bool) -> Array:
        if not rank:
            return matrices.filled(ZERO, length, length)
        factor = self.plain(length, rank)
        signs = matrices.array([ONE if definite else self.random.choice((ONE, -ONE)) for _ in range(rank)], 1, rank)
        return (factor * signs) @ factor.T

    def definite(self, length: int, strictly: bool = True) -> Array:
        if not strictly and self.style in (Style.LOW_RANK, Style.SPARSE, Style.ALIGNED):
            return self.symmetric_of_rank(length, self.random.randrange(length), True)
        if self.style is Style.COMMUTING:
            return self._with_eigenvalues([self.positive() for _ in range(length)])
        lower = self.plain(length, length) * (ONE if self.style in LEGIBLE else fmpq(3, 8))
        for row in range(length):
            lower[row, row], lower[row, row + 1 :] = ONE, ZERO
        pivots = matrices.array([abs(self.number()) or ONE for _ in range(length)], 1, length)
        return (lower * pivots) @ lower.T * self.scale()

    def diagonalisable(self, length: int, positive: bool) -> Array:
        """With real eigenvalues, and not symmetric."""
        basis = self.plain(length, length) + matrices.identity(length) * 3
        values = [self.positive() if positive else self.moderate() for _ in range(length)]
        return (basis * matrices.array(values, 1, -1)) @ matrices.inverse(basis)

    def permutation(self, length: int) -> Array:
        return matrices.identity(length)[self.random.sample(range(length), length)]

    def _with_eigenvalues(self, values: list[fmpq]) -> Array:
        shape = len(values), len(values)
        if shape not in self._directions:
            self._directions[shape] = self.orthonormal(*shape)
        return (self._directions[shape] * matrices.array(values, 1, -1)) @ self._directions[shape].T

    def orthonormal(self, rows: int, cols: int) -> Array:
        """Exactly so, as a product of reflections; a square one has either determinant."""
        if cols > rows:
            raise Undefined("there are more orthonormal vectors than dimensions")
        signs = matrices.array([self.random.choice((ONE, -ONE)) for _ in range(rows)], rows, 1)
        result = (matrices.identity(rows) * signs)[self.random.sample(range(rows), rows), :cols]
        for _ in range(self.random.randrange(2) if self.style in LEGIBLE else min(rows, cols + 1)):
            normal = self.plain(rows, 1)
            if length := (normal.T @ normal).item():
                result = result - normal @ (normal.T @ result) * (2 / length)
        return result

    def projector(self, length: int, symmetric: bool) -> Array:
        extremes = {Style.POSITIVE: length, Style.DEFINITE: length, Style.NEGATIVE: 0}
        extremes[Style.SMALLEST] = self.random.randint(0, length)
        rank = extremes.get(self.style, self.random.randint(1, length - 1 or 1))
        if not rank:
            return matrices.filled(ZERO, length, length)
        if self.style is Style.COMMUTING:
            return self._with_eigenvalues(([ONE] * rank + [ZERO] * (length - rank))[:: self.random.choice((1, -1))])
        image = self.plain(length, rank)
        other = image if symmetric else self.plain(length, rank)
        return image @ matrices.inverse(other.T @ image) @ other.T
