"""Subscripts as places: indices, fixed places and whole rows."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy

from derive import expressions as e
from derive.binding.references import Placeholder, index_name
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.elaboration.unknowns import is_open
from derive.errors import InputError, ShapeError, UnsupportedError
from derive.expressions.building import count, number, relation
from derive.expressions.sizes import Axis, Size, describe
from derive.tex import syntax as s


def as_size(value: e.Expression | None) -> Size | None:
    match value:
        case e.Number(whole) if whole.is_Integer:
            return whole
        case e.Count(size):
            return size
        case e.Notation(body=body):
            return as_size(body)
        case e.Add() | e.Multiply() | e.Negate() if None not in (parts := list(map(as_size, value.args))):
            return sympy.Add(*parts) if isinstance(value, e.Add) else sympy.Mul(*parts, -1 if len(parts) == 1 else 1)
        case e.Extremum("min") if None not in (parts := list(map(as_size, value.args))):
            return sympy.Min(*parts)
        case e.Power(base, e.Number(power)) if power in range(1, 20) and (size := as_size(base)) is not None:
            return size**power
    return None


def free_index(at: Elaborator, name: str) -> e.Index:
    size = at.sizes.size((at.frame.formula.span.source, name))
    if (stated := at.scope.ranges.get(name)) and is_open(size):
        first, last = as_size(at.read(stated.first)), as_size(at.read(stated.last))
        if first == 1 and last is not None:
            at.defaults.append((1, size, last))
    if stated and stated.first != s.Numeral(stated.first.span, str(int(size not in at.sizes.from_zero))):
        at.doubt(
            stated.first.span,
            f"chalkproof lets {name} take all its places, and not only those from {stated.first.span.text}",
        )
    return e.Index(name, size, 0 if size in at.sizes.from_zero else 1)


def shaped(at: Elaborator, value: e.Expression, axes: tuple | None, label: str) -> e.Expression:
    """Check a value against the shape that its name was declared with."""
    if axes is not None and not at.fit_axes(axes, value.axes):
        shown = label.replace("#1", "i").replace("#2", "j")
        raise ShapeError(
            f"{shown} is declared as {describe(axes)}, but {value} is {describe(at.sizes.axes(value.axes))}",
            shapes=(),
        )
    return at.current(value)


def takes(at: Elaborator, value: e.Expression, items: Sequence[s.Syntax]) -> bool:
    """Whether subscripts can pick a part of the value. If not, they make a new name, as in w_0."""
    numerals = [item.digits for item in items if isinstance(item, s.Numeral)]
    if items and all(s.is_mark(item, "*") for item in items):
        return False  # as in k_** beside k_*
    if len(items) > len(value.shape) and not (value.shape and len(numerals) == len(items)):
        return False
    if numerals and len(numerals) == len(items) and int("".join(numerals)) == 0:
        if _has_entry_zero(at, value):
            at.sizes.number_from_zero(value.shape[0])
            return True
        return counts_from_zero(at, value.shape[0])
    return True


def _has_entry_zero(at: Elaborator, value: e.Expression) -> bool:
    """Whether w_0 is the first entry of the vector w, and not an intercept or a starting point beside it."""
    if not isinstance(value, e.Symbol) or len(value.shape) > 1:
        return False
    scope, stem, length = at.scope, value.name.partition("_")[0], at.sizes.resolved(value.shape[0])
    zeroth = f"{value.name}_0"
    if scope.has("array", zeroth) or (length.is_Integer and scope.has(f"entry:{length}", stem)):
        return False
    is_added = scope.has("intercept", zeroth)
    is_varied = any(fact == "variable" and name.endswith("_0") for fact, name in scope.usage)
    return (scope.has("entry:1", stem) and not (is_added and scope.has("form:_", value.name))) or (
        is_varied and not is_added
    )


def numbered(at: Elaborator, array: e.Expression, chosen: Sequence[e.Place | None]) -> None:
    """An array's entries are counted from 0 or from 1, and never in both ways."""
    for side, found in enumerate(chosen):
        if (
            isinstance(found, e.Index)
            and not is_open(found.size)
            and at.numbering.setdefault((array, side), found.start) != found.start
        ):
            raise InputError(f"the entries of {array} are counted both from 0 and from 1, so a sum runs past them")


def selected(at: Elaborator, item: s.Syntax, pick: Callable[[s.Syntax], e.Expression]) -> e.Expression:
    """What is picked at a computed place, as in x_{i+1} or p_{y_i}: the sum over all places k where k is that one."""
    target, letter = at.read(item), f"iota{len(at.frame.indices)}"
    size = at.sizes.size((item.span, at.frame.calls, "selected"))
    index = e.Index("k", size, 0 if size in at.sizes.from_zero else 1)
    index = e.fresh(
        index, [*target.free_indices, *(each for each in at.frame.indices.values() if isinstance(each, e.Index))]
    )
    with at.within(indices=at.frame.indices | {letter: index}):
        value = pick(Placeholder(item.span, letter))
    match target:
        case e.Add((e.Index() as origin, e.Number(step) | e.Negate(e.Number(step)))) if step.is_Integer:
            at.fit(index.size, origin.size)
            at.shifts.append((origin, int(-step if isinstance(target.terms[1], e.Negate) else step)))
        case _ if (last := as_size(target)) is not None:
            if is_open(size):
                at.ranges.append((size, sympy.S.One, last))
            elif not (size + index.start - 1 - last).is_nonnegative:
                raise item.span.error(f"there may be no entry {target}", "", UnsupportedError)
        case e.Entry() | e.Symbol() if target.is_scalar:
            stated = (fact for fact in at.sources if isinstance(fact, e.Relation) and fact.operator == "<=")
            classes = (as_size(fact.right) for fact in stated if fact.left.symbols == target.symbols)
            at.defaults += [(0, size, length) for length in classes if length and is_open(size)]
            last = count(at.sizes.resolved(size) + index.start - 1) if not is_open(size) else target
            at.implied += [
                e.HasProperty(target, "integer"),
                relation(target, ">=", index.start),
                relation(target, "<=", last),
            ]
        case _:
            raise item.span.error("chalkproof cannot pick an entry by this", "", UnsupportedError)
    index = at.current(index)
    return e.Sum(at.current(value), index, (e.Relation(index, "=", at.current(target)),))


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
        is_argument = name in at.frame.arguments and name not in at.frame.indices
        found = at.frame.arguments[name] if is_argument else at.frame.indices.get(name) or free_index(at, name)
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
    computed = [
        place for place, item in enumerate(items) if not (index_name(item) or isinstance(item, s.Numeral | s.Mark))
    ]
    if computed:
        before, after = items[: computed[0]], items[computed[0] + 1 :]
        return selected(at, items[computed[0]], lambda index: entries(at, value, (*before, index, *after)))
    if len(items) < len(value.shape):
        return line(at, value, items[0], ("row as column", "row", "column"))
    chosen = [place(at, item, along) for item, along in zip(items, value.shape, strict=True)]
    value = at.current(value)
    if not any(found is not None for found in chosen):
        return value
    chosen = [None if found is None else at.current(found) for found in chosen]
    numbered(at, value, chosen)
    return e.Entry(value, None, *chosen) if value.rows is None else e.Entry(value, *chosen)


def line(at: Elaborator, matrix: e.Expression, item: s.Syntax, ways: tuple[str, ...]) -> e.Expression:
    """A matrix with one subscript: a row, perhaps written as a column, or a column."""
    name = matrix.name if isinstance(matrix, e.Symbol | e.Named) else item.span
    square = at.sizes.axis(matrix.rows) == at.sizes.axis(matrix.cols)
    way = at.choose(("line", name), *ways, others=Others.USUAL if square else Others.NEEDED)
    found = place(at, item, matrix.cols if way == "column" else matrix.rows)
    matrix = at.current(matrix)
    numbered(at, matrix, (None, found) if way == "column" else (found,))
    if way == "column":
        return e.Entry(matrix, None, found)
    return e.Entry(matrix, found, None) if way == "row" else e.Transpose(e.Entry(matrix, found, None))


def compared(at: Elaborator, left: e.Expression, operator: Any, right: e.Expression) -> e.Relation:
    """A comparison; two indices in one run over the same places, unless something else says otherwise."""
    if isinstance(left, e.Index) and isinstance(right, e.Index):
        at.defaults += [(3, left.size, right.size), (3, right.size, left.size)]
    return e.Relation(left, operator, right)
