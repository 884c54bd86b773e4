"""How each size is cut into parts for the index form, and where an index lies among them."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import TypeAlias

import sympy

from derive import expressions as e
from derive.expressions.sizes import Axis, Size
from derive.proof.indexform.arrays import UNIT, Parts
from derive.proof.indexform.atoms import NON_NEGATIVE, POSITIVE, NoProofError, Role, Slot
from derive.proof.indexform.ring import Poly, Ring

MOST_UNROLLED = 12
# Which part of its range each free index is in. An index that is absent is in the first.
Parting: TypeAlias = dict[e.Index, int]


class Partitions:
    """A size that a block matrix has is cut as its blocks are. With `unroll`, small known sizes become entries."""

    def __init__(self, ring: Ring, nodes: Iterable[e.Node], unroll: bool) -> None:
        self._ring, self._unroll = ring, unroll
        self._parts: dict[Axis, Parts] = {None: UNIT, sympy.S.One: UNIT}
        self._slots: dict[tuple[e.Index, int], Slot] = {}
        self._cuts: dict[Axis, list[Axis]] = {}
        for block in (part for node in nodes for part in node.walk() if isinstance(part, e.Block)):
            sides = ([row[0].rows for row in block.blocks], [part.cols for part in block.blocks[0]])
            for size, cuts in zip(block.axes, sides, strict=True):
                if len(cuts) > 1:
                    self._cuts.setdefault(size, cuts)

    def __getitem__(self, size: Axis) -> Parts:
        if size not in self._parts:
            assert size is not None
            if self._unroll and size.is_Integer and size <= MOST_UNROLLED:
                self._parts[size] = UNIT * int(size)
            elif size in self._cuts:
                self._parts[size] = sum((self[cut] for cut in self._cuts[size]), ())
            else:
                self._parts[size] = (len(self._ring.lengths),)
                self._ring.lengths.append(self.value(size))
        return self._parts[size]

    def value(self, size: Size) -> Poly:
        """A size as a scalar."""
        ring = self._ring
        if size.is_Symbol or isinstance(size, sympy.Min):
            return ring.atom(ring.head("size", size, signs=POSITIVE))
        if size.is_Rational:
            return ring.constant(Fraction(size.p, size.q))
        if size.is_Add:
            return ring.total(map(self.value, size.args))
        if size.is_Mul:
            first, rest = size.as_two_terms()
            return self.value(first) * self.value(rest)
        if size.is_Pow and size.exp.is_Integer:
            return self.value(size.base) ** int(size.exp)
        raise NoProofError

    def partings(self, item: e.Node) -> Iterator[Parting]:
        """Every way to put the free indices into parts."""
        indices = sorted(item.free_indices, key=str)
        for parts in itertools.product(*(range(len(self[index.size])) for index in indices)):
            yield dict(zip(indices, parts, strict=True))

    def place(self, place: e.Place, size: sympy.Expr | None, parting: Parting) -> tuple[int, Slot | None]:
        """The part that a place is in, and its index there."""
        parts = self[size]
        if isinstance(place, e.Index):
            part = parting.get(place, 0)
            if (axis := parts[part]) is None:
                return part, None
            return part, self._slots.setdefault((place, part), self._ring.fresh(axis))
        number = int(place.value)
        for part, axis in enumerate(parts):
            if axis is None and number == part + 1:
                return part, None
            if axis is not None:
                if part == len(parts) - 1:
                    return part, Slot(Role.PLACE, number - part, axis)
                break
        raise NoProofError

    def index_value(self, index: e.Index, parting: Parting) -> Poly:
        ring = self._ring
        part, own = self.place(index, index.size, parting)
        before = ring.total(ring.one if axis is None else ring.lengths[axis] for axis in self[index.size][:part])
        offset = ring.zero if own is None else ring.atom(ring.head("offset", own.axis, signs=NON_NEGATIVE), (own,))
        return before + offset + index.start

    def order(self, left: e.Expression, right: e.Expression, parting: Parting) -> tuple[Poly, Poly] | None:
        """The indicators of left < right and left = right, if both are places of one uncut range."""
        if not isinstance(left, e.Index) or self[left.size][0] is None or len(self[left.size]) > 1:
            return None
        first = self.place(left, left.size, parting)[1]
        assert first is not None
        if isinstance(right, e.Index) and (right.size, right.start) == (left.size, left.start):
            second = self.place(right, right.size, parting)[1]
            assert second is not None
            before = self._ring.head("before", first.axis, signs=NON_NEGATIVE)
            return self._ring.atom(before, (first, second)), self._ring.delta(first, second)
        if isinstance(right, e.Number) and right.value == left.start:
            return self._ring.zero, self._ring.delta(first, Slot(Role.PLACE, 1, first.axis))
        return None
