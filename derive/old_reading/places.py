"""Subscripts as places: indices, fixed places and whole rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from derive import expressions as e
from derive.errors import ShapeError, UnsupportedError
from derive.expressions.building import number
from derive.expressions.sizes import Axis, describe
from derive.old_reading import syntax as s
from derive.old_reading.references import index_name
from derive.old_reading.unknowns import is_open

if TYPE_CHECKING:
    from derive.old_reading.elaborator import Elaborator


def free_index(at: Elaborator, name: str) -> e.Index:
    size = at.sizes.size((at.frame.formula.span.source, name))
    return e.Index(name, size, 0 if size in at.sizes.from_zero else 1)


def can_place(at: Elaborator, item: s.Syntax) -> bool:
    if isinstance(item, s.Numeral | s.Mark):
        return s.is_mark(item, ":·.*") or (isinstance(item, s.Numeral) and item.digits.isdigit())
    name, scope = index_name(item), at.scope
    if name in at.frame.indices or scope.is_index(name):
        return True
    return bool(name) and not (
        scope.is_size(name) or name in scope.forms or scope.has("alone", name) or scope.has("shifted", name)
    )


def counts_from_zero(at: Elaborator, along: Axis) -> bool:
    """Whether a subscript 0 is a place along this axis, as in θ ∈ ℝ^{n+1}, and not part of a name."""
    along = at.sizes.axis(along)
    if along is not None and along.is_Add and along.as_coeff_Add()[0] == 1:
        at.sizes.number_from_zero(along)
    return along in at.sizes.from_zero


def place(at: Elaborator, item: s.Syntax, along: Axis = None) -> e.Place | None:
    if s.is_mark(item, ":·.*"):
        return None
    if isinstance(item, s.Numeral) and item.digits.isdigit():
        found: Any = number(int(item.digits))
    elif name := index_name(item):
        found = at.frame.indices.get(name) or free_index(at, name)
        if not isinstance(found, e.Index | e.Number):
            raise item.span.error(f"{found} cannot be a subscript", "", UnsupportedError)
    else:
        hint = "A subscript is an index, a whole number or a colon."
        raise item.span.error("chalkproof cannot pick an entry by this", hint, UnsupportedError)
    if along is None:
        return at.current(found)
    if isinstance(found, e.Number):
        if found.value == 0 and not counts_from_zero(at, along) and not is_open(at.sizes.axis(along)):
            raise item.span.error("entries are counted from 1 here", "Declare the letter with this subscript apart.")
        return number(max(1, found.value + int(at.sizes.axis(along) in at.sizes.from_zero)))
    at.fit(found.size, along)
    return at.current(found)


def entries(at: Elaborator, value: e.Expression, items: Sequence[s.Syntax]) -> e.Expression:
    """The entry, row or column that subscripts pick."""
    if not items:
        return value
    if len(value.shape) == 1 and len(items) > 1 and all(isinstance(item, s.Numeral) for item in items):
        items = [s.Numeral(items[0].span, "".join(item.digits for item in items))]  # type: ignore[attr-defined]
    if len(items) > len(value.shape):
        raise ShapeError(f"{value} is {describe(value.axes)}, so it takes {len(value.shape) or 'no'} subscripts")
    if len(items) < len(value.shape):
        return line(at, value, items[0], ("row as column", "row", "column"))
    chosen = [place(at, item, along) for item, along in zip(items, value.shape, strict=True)]
    value = at.current(value)
    if not any(found is not None for found in chosen):
        return value
    chosen = [None if found is None else at.current(found) for found in chosen]
    return e.Entry(value, None, *chosen) if value.rows is None else e.Entry(value, *chosen)


def line(at: Elaborator, matrix: e.Expression, item: s.Syntax, ways: tuple[str, ...]) -> e.Expression:
    """A matrix with one subscript: a row, perhaps written as a column, or a column."""
    name = matrix.name if isinstance(matrix, e.Symbol | e.Named) else item.span
    square = at.sizes.axis(matrix.rows) == at.sizes.axis(matrix.cols)
    way = at.choose(("line", name), *ways, ambiguous=square)
    found = place(at, item, matrix.cols if way == "column" else matrix.rows)
    matrix = at.current(matrix)
    if way == "column":
        return e.Entry(matrix, None, found)
    return e.Entry(matrix, found, None) if way == "row" else e.Transpose(e.Entry(matrix, found, None))


def compared(at: Elaborator, left: e.Expression, operator: Any, right: e.Expression) -> e.Relation:
    """A comparison; two indices in one run over the same places, unless something else says otherwise."""
    if isinstance(left, e.Index) and isinstance(right, e.Index):
        at.defaults += [(3, left.size, right.size), (3, right.size, left.size)]
    return e.Relation(left, operator, right)
