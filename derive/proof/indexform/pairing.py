"""Kronecker products and vec. A place along an axis of length mp is a pair of places, and an atom says which."""

from derive.proof.indexform.arrays import COL, ROW, UNIT, Array, Parts, moved, slots
from derive.proof.indexform.atoms import NON_NEGATIVE, Head, NoProofError, Slots
from derive.proof.indexform.ring import Poly, Ring
from derive.proof.indexform.sums import summed

_SLOW_ROW, _SLOW_COL, _FAST_ROW, _FAST_COL = -4, -5, -6, -7


def _pair(ring: Ring, whole: Slots, halves: Slots) -> Poly:
    """1 where the place `whole` is the pair `halves`, of which the second changes faster."""
    if len(halves) < 2:
        return ring.delta(*whole, *halves) if halves else ring.one
    return ring.atom(ring.head("pair", tuple(slot.axis for slot in halves), signs=NON_NEGATIVE), whole + halves)


def _layout(whole: Parts, slow: Parts, fast: Parts) -> list[tuple[int, int]]:
    """For each part of an axis of the product, the parts of the two axes that it pairs."""
    if not (set(slow) == {None} or fast == UNIT or len(slow) == len(fast) == 1):
        raise NoProofError
    pairs = [(first, second) for first in range(len(slow)) for second in range(len(fast))]
    plain = tuple(fast[second] if slow[first] is None else slow[first] for first, second in pairs)
    is_joined = None not in slow and None not in fast and len(whole) == 1 and None not in whole
    if whole != plain and not is_joined:
        raise NoProofError
    return pairs


def kronecker(left: Array, right: Array, rows: Parts, cols: Parts) -> Array:
    down, across = _layout(rows, left.rows, right.rows), _layout(cols, left.cols, right.cols)

    def cell(r: int, c: int) -> Poly:
        (i, k), (j, m) = down[r], across[c]
        slow = moved(left.cells[i][j], (left.rows[i], ROW, _SLOW_ROW), (left.cols[j], COL, _SLOW_COL))
        fast = moved(right.cells[k][m], (right.rows[k], ROW, _FAST_ROW), (right.cols[m], COL, _FAST_COL))
        row = slots((_SLOW_ROW, left.rows[i]), (_FAST_ROW, right.rows[k]))
        col = slots((_SLOW_COL, left.cols[j]), (_FAST_COL, right.cols[m]))
        paired = _pair(left.ring, slots((ROW, rows[r])), row) * _pair(left.ring, slots((COL, cols[c])), col)
        return summed(slow * fast * paired, row + col)

    return Array.build(rows, cols, cell)


def stacked(matrix: Array, rows: Parts) -> Array:
    """Its columns, one below the other."""
    down = _layout(rows, matrix.cols, matrix.rows)

    def cell(r: int, _: int) -> Poly:
        j, i = down[r]
        entry = moved(matrix.cells[i][j], (matrix.rows[i], ROW, _FAST_ROW), (matrix.cols[j], COL, _SLOW_ROW))
        halves = slots((_SLOW_ROW, matrix.cols[j]), (_FAST_ROW, matrix.rows[i]))
        return summed(entry * _pair(matrix.ring, slots((ROW, rows[r])), halves), halves)

    return Array.build(rows, UNIT, cell)


def pair_laws(ring: Ring, head: Head, at: Slots) -> list[Poly]:
    """Places and pairs correspond one to one."""
    atom, (whole, *halves) = ring.atom(head, at), at
    other, *others = (ring.fresh(slot.axis) for slot in at)
    return [
        atom * ring.atom(head, (whole, *others))
        - atom * ring.delta(halves[0], others[0]) * ring.delta(halves[1], others[1]),
        summed(atom, [whole]) - 1,
        summed(atom, halves) - 1,
        summed(atom * ring.atom(head, (other, *halves)), halves) - ring.delta(whole, other),
    ]
