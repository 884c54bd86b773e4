"""How each size is cut into parts for the index form."""

from collections.abc import Iterable
from fractions import Fraction

import sympy

from derive import expressions as e
from derive.expressions.sizes import Axis, Size
from derive.proof.indexform.arrays import UNIT, Parts
from derive.proof.indexform.atoms import POSITIVE, NoProofError
from derive.proof.indexform.ring import Poly, Ring

MOST_UNROLLED = 12


class Partitions:
    """A size that a block matrix has is cut as its blocks are. With `unroll`, small known sizes become entries."""

    def __init__(self, ring: Ring, nodes: Iterable[e.Node], unroll: bool) -> None:
        self._ring, self._unroll = ring, unroll
        self._parts: dict[Axis, Parts] = {None: UNIT, sympy.S.One: UNIT}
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
        if size.is_Symbol:
            return ring.atom(ring.head("size", size, signs=POSITIVE))
        if size.is_Rational:
            return ring.constant(Fraction(size.p, size.q))
        if size.is_Add:
            return ring.total(map(self.value, size.args))
        if size.is_Mul:
            first, rest = size.as_two_terms()
            return self.value(first) * self.value(rest)
        raise NoProofError
