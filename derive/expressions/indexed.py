"""Nodes that use indices: entries, members of families, sums and products."""

from typing import TypeAlias

from derive.caching import cached_property
from derive.errors import ShapeError
from derive.expressions.base import Expression, clash, node
from derive.expressions.leaves import Index, Number, Symbol
from derive.expressions.sizes import SCALAR, Axes, Axis, describe
from derive.expressions.statements import Relation

# An index, or a fixed place counted from 1.
Place: TypeAlias = Index | Number


def _check_place(owner: Expression, place: Expression | None, along: Axis) -> None:
    match place:
        case None:
            return
        case Index(size=size) if size == along:
            return
        case Number(value) if (
            along is not None and value.is_integer and value >= 1 and (along - value).is_negative is not True
        ):
            return
    reach = f", which takes {place.size} values" if isinstance(place, Index) else ""
    raise ShapeError(f"cannot index {owner}, {describe(owner.axes)}, by {place}{reach}")


@node
class Entry(Expression):
    """An entry of an array. An axis without a place is kept, so `Entry(X, i, None)` is row i, as a row."""

    operand: Expression
    row: Place | None
    col: Place | None = None

    def _axes(self) -> Axes:
        _check_place(self.operand, self.row, self.operand.rows)
        _check_place(self.operand, self.col, self.operand.cols)
        return self.operand.rows if self.row is None else None, self.operand.cols if self.col is None else None


@node
class Member(Expression):
    """One member of an indexed family of vectors or matrices."""

    symbol: Symbol
    places: tuple[Place, ...]

    def _axes(self) -> Axes:
        if len(self.places) != len(self.symbol.family):
            raise ShapeError(f"{self.symbol.name} takes {len(self.symbol.family)} indices, not {len(self.places)}")
        for place, along in zip(self.places, self.symbol.family, strict=True):
            _check_place(self.symbol, place, along)
        return self.symbol.axes


@node
class Reduction(Expression):
    """Runs `index` over those of its places where all `conditions` hold, such as j ≠ i or j ≤ i."""

    body: Expression
    index: Index
    conditions: tuple[Relation, ...] = ()

    @property
    def bound(self) -> tuple[Index, ...]:
        return (self.index,)

    @cached_property
    def free_indices(self) -> frozenset[Index]:
        return frozenset().union(*(child.free_indices for child in self.args)) - {self.index}


@node
class Sum(Reduction):
    def _axes(self) -> Axes:
        return self.body.axes


@node
class Product(Reduction):
    def _axes(self) -> Axes:
        if not self.body.is_scalar:
            raise clash("take a product of {} over an index", self.body, hint="it must be a scalar")
        return SCALAR


@node
class Indicator(Expression):
    """1 where the comparison holds and 0 elsewhere, entry by entry. Kronecker's delta is that of i = j."""

    condition: Relation

    def _axes(self) -> Axes:
        return self.condition.left.axes
