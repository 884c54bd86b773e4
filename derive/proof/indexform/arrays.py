"""Arrays of polynomials. An axis may be cut into parts, as block matrices and small known sizes need."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from derive.proof.indexform import matrices
from derive.proof.indexform.atoms import NoProofError, Role, Slot
from derive.proof.indexform.ring import Poly, Ring
from derive.proof.indexform.sums import summed

Parts: TypeAlias = tuple[int | None, ...]  # the ring's axis for each part, or None for a part of length one
UNIT: Parts = (None,)
ROW, COL, MIDDLE = -1, -2, -3


def slots(*pairs: tuple[int, int | None]) -> tuple[Slot, ...]:
    return tuple(Slot(Role.FREE, side, axis) for side, axis in pairs if axis is not None)


def moved(poly: Poly, *moves: tuple[int | None, int, int]) -> Poly:
    """Rename the index of each (axis, side, new side)."""
    return poly.renamed(
        {Slot(Role.FREE, old, axis): Slot(Role.FREE, new, axis) for axis, old, new in moves if axis is not None}
    )


@dataclass(frozen=True)
class Array:
    """Each cell is its block's entry at the indices `slots((ROW, …), (COL, …))`."""

    rows: Parts
    cols: Parts
    cells: tuple[tuple[Poly, ...], ...]

    @staticmethod
    def build(rows: Parts, cols: Parts, cell: Callable[[int, int], Poly]) -> Array:
        return Array(rows, cols, tuple(tuple(cell(r, c) for c in range(len(cols))) for r in range(len(rows))))

    @staticmethod
    def of(poly: Poly) -> Array:
        return Array(UNIT, UNIT, ((poly,),))

    @staticmethod
    def identity(ring: Ring, parts: Parts) -> Array:
        def cell(r: int, c: int) -> Poly:
            ends = slots((ROW, parts[r]), (COL, parts[c]))
            return ring.zero if r != c else ring.delta(*ends) if ends else ring.one

        return Array.build(parts, parts, cell)

    @staticmethod
    def joined(blocks: list[list[Array]]) -> Array:
        cells = (sum(line, ()) for row in blocks for line in zip(*(block.cells for block in row), strict=True))
        return Array(
            sum((row[0].rows for row in blocks), ()), sum((block.cols for block in blocks[0]), ()), tuple(cells)
        )

    def __iter__(self) -> Iterator[Poly]:
        return itertools.chain(*self.cells)

    @property
    def poly(self) -> Poly:
        """The only cell."""
        if len(self.rows) * len(self.cols) > 1:
            raise NoProofError
        return self.cells[0][0]

    @property
    def ring(self) -> Ring:
        return self.cells[0][0].ring

    def map(self, change: Callable[[Poly], Poly]) -> Array:
        return Array.build(self.rows, self.cols, lambda r, c: change(self.cells[r][c]))

    def pair(self, other: Array, combine: Callable[[Poly, Poly], Poly]) -> Array:
        """Entry by entry; a scalar goes with every entry."""
        if self.rows == self.cols == UNIT:
            return other.map(lambda cell: combine(self.poly, cell))
        if other.rows == other.cols == UNIT:
            return self.map(lambda cell: combine(cell, other.poly))
        return Array.build(self.rows, self.cols, lambda r, c: combine(self.cells[r][c], other.cells[r][c]))

    def __add__(self, other: Array) -> Array:
        return self.pair(other, Poly.__add__)

    def __sub__(self, other: Array) -> Array:
        return self.pair(other, Poly.__sub__)

    def __neg__(self) -> Array:
        return self.map(Poly.__neg__)

    def __matmul__(self, other: Array) -> Array:
        def term(r: int, k: int, c: int) -> Poly:
            axis = self.cols[k]
            product = moved(self.cells[r][k], (axis, COL, MIDDLE)) * moved(other.cells[k][c], (axis, ROW, MIDDLE))
            return summed(product, slots((MIDDLE, axis)))

        return Array.build(
            self.rows, other.cols, lambda r, c: self.ring.total(term(r, k, c) for k in range(len(self.cols)))
        )

    @property
    def T(self) -> Array:
        return Array.build(
            self.cols,
            self.rows,
            lambda c, r: moved(self.cells[r][c], (self.rows[r], ROW, COL), (self.cols[c], COL, ROW)),
        )

    def total(self) -> Poly:
        """The sum of all entries."""
        places = itertools.product(enumerate(self.rows), enumerate(self.cols))
        return self.ring.total(summed(self.cells[r][c], slots((ROW, row), (COL, col))) for (r, row), (c, col) in places)

    def diagonal(self) -> Array:
        return Array.build(self.rows, UNIT, lambda r, _: moved(self.cells[r][r], (self.rows[r], COL, ROW)))

    def spread(self) -> Array:
        """The diagonal matrix of a column."""
        identity = Array.identity(self.ring, self.rows)
        return Array.build(self.rows, self.rows, lambda r, c: self.cells[r][0] * identity.cells[r][c])

    def part(self, rows: list[int], cols: list[int]) -> Array:
        picked = tuple(tuple(self.cells[r][c] for c in cols) for r in rows)
        return Array(tuple(self.rows[r] for r in rows), tuple(self.cols[c] for c in cols), picked)

    def quarters(self, cut: int) -> tuple[Array, Array, Array, Array]:
        first, second = list(range(cut)), list(range(cut, len(self.rows)))
        return self.part(first, first), self.part(first, second), self.part(second, first), self.part(second, second)

    def minor(self, row: int, col: int) -> Array:
        return self.part([r for r in range(len(self.rows)) if r != row], [c for c in range(len(self.cols)) if c != col])


Invertible: TypeAlias = Callable[[Array], bool]


def _pivot(matrix: Array, invertible: Invertible) -> tuple[bool, Array, Array, Array, Array]:
    """Blocks A, B, C, D with A invertible, and whether the two halves were swapped for that."""
    for cut in range(1, len(matrix.rows)):
        a, b, c, d = matrix.quarters(cut)
        if invertible(d):
            return True, d, c, b, a
        if invertible(a):
            return False, a, b, c, d
    raise NoProofError


def inverse(matrix: Array, invertible: Invertible) -> Array:
    """Of a matrix that is known to have one."""
    size = len(matrix.rows)
    if matrix.rows == UNIT:
        return Array.of(matrix.poly**-1)
    if size == 1:
        axes = slots((ROW, matrix.rows[0]), (COL, matrix.cols[0]))
        return matrix.map(lambda cell: matrices.inverse(cell, axes, axes))
    if set(matrix.rows) == {None}:
        scale = determinant(matrix, invertible) ** -1
        return Array.build(
            matrix.rows, matrix.cols, lambda r, c: determinant(matrix.minor(c, r), invertible) * scale * (-1) ** (r + c)
        )
    _, upper, lower, _ = matrix.quarters(1)
    triangular = not any(upper) or not any(lower)
    swapped, a, b, c, d = (False, *matrix.quarters(1)) if triangular else _pivot(matrix, invertible)
    first = inverse(a, invertible)
    last = inverse(d - c @ first @ b, invertible)
    right, below = -(first @ b @ last), -(last @ c @ first)
    first -= right @ c @ first
    return Array.joined([[last, below], [right, first]] if swapped else [[first, right], [below, last]])


def determinant(matrix: Array, invertible: Invertible) -> Poly:
    if matrix.rows == UNIT:
        return matrix.poly
    if len(matrix.rows) == 1:
        return matrices.determinant(matrix.poly, slots((ROW, matrix.rows[0]), (COL, matrix.cols[0])))
    if set(matrix.rows) == {None}:
        top = enumerate(matrix.cells[0])
        return matrix.ring.total(
            cell * determinant(matrix.minor(0, c), invertible) * (-1) ** c for c, cell in top if cell
        )
    a, b, c, d = matrix.quarters(1)
    if any(b) and any(c):
        _, a, b, c, d = _pivot(matrix, invertible)
        d -= c @ inverse(a, invertible) @ b
    return determinant(a, invertible) * determinant(d, invertible)
