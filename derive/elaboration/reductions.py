"""Sums and products over indices, with or without their limits."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise

import sympy

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import index_name, plain_reference
from derive.binding.usage import bound_letters, free_letters, limits_of, usage_of
from derive.elaboration import comparisons, places
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.elaboration.unknowns import is_open
from derive.errors import RangeError, ShapeError, UnsupportedError
from derive.expressions.building import add, count, number, relation, times
from derive.expressions.sizes import Size
from derive.tex import syntax as s
from derive.tex.limits import MAX_SIZE, past


def _letters(at: Elaborator, head: s.Syntax, body: s.Items) -> list[str]:
    lower, _ = limits_of(head)
    outside = {*at.frame.indices, *free_letters(at.frame.formula)} if not _is_plain(lower) else set()
    if not lower:
        free = [
            name for name in free_letters(s.row_of(body)) if at.scope.is_index(name) or name in customs.PLAIN_INDICES
        ]
        free = [name for name in free if name not in at.frame.indices]
        letters = [name for name in free if name not in outside] or free[-1:]
        if s.operator_of(body[0]) == "sum" and not limits_of(body[0])[0] and body[1:]:
            letters = [name for name in free_letters(s.row_of(body[1:])) if at.scope.is_index(name)][:1]
        if not letters:
            raise head.span.error("this sum has no index", r"Give it limits, as in \sum_{i=1}^N.", UnsupportedError)
        return letters
    letters = [
        name for name in bound_letters(head) if name not in at.frame.indices or _is_plain(lower) or _starts(lower, name)
    ]
    match lower:
        case [s.Chain(members=(first, second), relations=(relation,))] if relation not in (
            "=",
            "in",
        ) and not isinstance(first, s.Sub):
            pair = [name for name in map(index_name, (first, second)) if name and not at.scope.is_size(name)]
            rest = [name for name in pair if name not in at.frame.indices]
            others = _free_outside(at.frame.formula, head)
            letters = [name for name in rest if name not in others] or rest[:1]
    if not letters:
        raise head.span.error("the index of this sum is not clear", r"Write it as in \sum_{i=1}^N or \sum_{j \neq i}.")
    return letters


def _starts(lower: s.Items, name: str) -> bool:
    return any(
        isinstance(part, s.Chain) and part.relations == ("=",) and index_name(part.members[0]) == name for part in lower
    )


def _is_plain(lower: s.Items) -> bool:
    return bool(lower) and all(not isinstance(part, s.Chain) or part.relations == ("=",) for part in lower)


def _free_outside(item: s.Syntax, head: s.Syntax) -> set[str]:
    """The free letters of a formula, apart from those under a sum like this one."""
    if isinstance(item, s.Factors):
        sums = [place for place, factor in enumerate(item.items) if s.operator_of(factor) in ("sum", "prod")]
        if sums:
            rest = item.items[sums[0] :]
            pairs = any(
                not _is_plain(limits_of(factor)[0]) for factor in rest if s.operator_of(factor) in ("sum", "prod")
            )
            found = set() if pairs else set(free_letters(s.row_of(rest)))
            return found.union(*(_free_outside(factor, head) for factor in item.items[: sums[0]]))
    if name := index_name(item):
        return {name}
    return set().union(*(_free_outside(child, head) for child in item.children))


def reach(at: Elaborator, head: s.Syntax, items: s.Items) -> int:
    """How many of the following factors belong to the body."""
    letters = set(bound_letters(head))
    for place in range(1, len(items)):
        follows_value = not s.operator_of(items[place - 1])
        if s.operator_of(items[place - 1]) in ("sum", "prod"):  # an inner sum must end within this one
            letters |= set(bound_letters(items[place - 1]))
        starts_another = s.operator_of(items[place]) in ("sum", "prod") and follows_value
        if starts_another and not letters & set(free_letters(s.row_of(items[place:]))):
            return place - s.is_mark(items[place - 1], "·×*/")
    if s.operator_of(head) == "prod" and len(items) > 1 and letters and not letters & set(free_letters(items[-1])):
        used = max((place for place, item in enumerate(items, 1) if letters & set(free_letters(item))), default=0)
        used = used or next((place for place, item in enumerate(items) if s.is_mark(item, "·×")), 0)
        if used and not isinstance(s.core_of(items[used]), s.Group):
            return at.choose(("reach", head.span), len(items), used, others=Others.USUAL)
    return len(items)


def runs_over_values(at: Elaborator, head: s.Syntax, body: s.Syntax) -> bool:
    """Whether a sum is a series: an infinite one, or one over all values of letters that are no subscripts."""
    lower, upper = limits_of(head)
    if any(s.is_mark(part, "∞") for script in (*lower, *filter(None, [upper])) for part in script.walk()):
        return True
    first, last, _ = (None, upper, None) if upper or not lower else _limits(lower, bound_letters(head), strict=False)
    is_subscript = any(("script", name) in usage_of(body) for name in bound_letters(head))
    is_endless = [
        part.relations for part in lower if isinstance(part, s.Chain) and isinstance(part.members[-1], s.Numeral)
    ] == [(">=",)]
    if not is_subscript and (isinstance(at.frame.arguments.get(s.stem_of(upper)), e.Symbol) if upper else is_endless):
        return True
    starts = (part.members[1] for part in lower if isinstance(part, s.Chain) and part.relations == ("=",))
    letters = {part.stem for start in starts for part in start.walk() if isinstance(part, s.Name)}
    if upper and not is_subscript and any(not (name in at.frame.indices or at.scope.is_size(name)) for name in letters):
        return s.operator_of(head) == "sum"  # from any integer, and not from a place
    listed = any(isinstance(part, s.Chain) and isinstance(part.members[-1], s.Group) for part in lower)
    if not (upper or is_subscript) and [isinstance(s.left_of(part), s.Group) for part in lower] == [True]:
        return isinstance(lower[0], s.Chain)  # (x, y) ∈ D
    is_counter = all(name in customs.INDICES and ("value", name) not in usage_of(body) for name in bound_letters(head))
    is_named = all(index_name(part) or isinstance(part, s.Chain) for part in lower)
    return bool(lower) and not (first or last or listed or is_subscript or (is_counter and is_named))


def reduction(at: Elaborator, head: s.Syntax, items: s.Items) -> e.Expression:
    lower, upper = limits_of(head)
    match lower:
        case [s.Chain(members=(letter, s.Group(opening="{", items=values)), relations=("in",))] if all(
            isinstance(s.unbracketed(value), s.Numeral | s.Terms) for value in values
        ) and plain_reference(letter):
            return _over_values(at, head, letter, values, s.row_of(items))
        case [
            s.Chain(members=(_, s.Numeral()), relations=("=",)) as outer,
            s.Chain(members=(letter, s.Numeral()), relations=("=",)),
            *_,
        ] if upper and index_name(letter) and index_name(outer.members[0]):
            sign = s.core_of(head)  # ∑_{i=1, j=2}
            heads = [s.Sup(part[0].span, s.Sub(part[0].span, sign, part), upper) for part in (lower[:1], lower[1:])]
            return reduction(at, heads[0], (heads[1], *items))
        case [s.Chain(members=(_, start), relations=("=",))] if (
            not upper and index_name(start) in customs.PLAIN_INDICES - at.frame.indices.keys()
        ):
            raise head.span.error("the index of this sum is not clear", "Give it both limits.", UnsupportedError)
        case [s.Chain(relations=("=",)), s.Chain(members=(s.Name(), _), relations=("=",))] if upper:
            raise head.span.error("the index of this sum is not clear", "Give each its own sum.", UnsupportedError)
        case [s.Numeral() as start] if upper:  # ∑₁ⁿ
            (name, *_), sign = _letters(at, s.core_of(head), items), s.core_of(head)
            lower = (s.equation(s.Name(start.span, name), start),)
            head = s.Sup(head.span, s.Sub(head.span, sign, lower), upper)
    letters = _letters(at, head, items)
    first, last, conditions = _limits(lower, letters)
    lows, highs = (None if end is None else at.read(end) for end in (first, upper or last))
    indices = {name: index_over(at, (head.span, name), name, lows, highs) for name in letters}
    with at.within(indices=at.frame.indices | indices):
        body = at.read(s.row_of(items))
        relations = [fact for condition in conditions for fact in _conditions(at, condition)]
    for name in reversed(letters):
        index = at.current(indices[name])
        bounds = bounds_of(at, index, lows, highs, head)
        body, relations = at.current(body), [*bounds[:1], *relations, *bounds[1:]]
        if s.operator_of(head) == "prod" and not body.is_scalar:
            raise UnsupportedError(f"chalkproof handles products of scalars only, and {body} is not one")
        body, relations = (e.Sum if s.operator_of(head) == "sum" else e.Product)(body, index, tuple(relations)), []
    return body


def ranged(
    at: Elaborator, head: s.Syntax, body: s.Syntax, read: Callable[[], e.Expression]
) -> tuple[e.Index, tuple[e.Relation, ...], e.Expression]:
    """The index of a big operator such as ⋃, its conditions, and what `read` gives under it."""
    (lower, upper), letters = limits_of(head), _letters(at, head, (body,))
    first, last, conditions = _limits(lower, letters)
    if conditions or len(letters) > 1 or (upper and s.is_mark(upper, "∞")):
        raise head.span.error("chalkproof handles this over one finite run of places only", "", UnsupportedError)
    low, high = (None if end is None else at.read(end) for end in (first, upper or last))
    index = index_over(at, (head.span, letters[0]), letters[0], low, high)
    with at.within(indices=at.frame.indices | {letters[0]: index}):
        value = read()
    return at.current(index), tuple(bounds_of(at, at.current(index), low, high, head)), value


def membership(at: Elaborator, index: e.Index, item: s.Syntax) -> e.Expression:
    """1 if the index is in a set that has only a name, such as B or C_k, and else 0."""
    reference = plain_reference(item)
    if reference is None or at.scope.is_defined(reference.name):
        raise item.span.error("chalkproof does not handle a sum over this set", "", UnsupportedError)
    reference = reference.split(at.scope.is_index)
    chosen = [*filter(None, (places.place(at, each) for each in reference.places)), index]
    lengths = [at.sizes.size((reference.name, "members", side)) for side in range(len(chosen))]
    if len(chosen) > 2 or not all(
        isinstance(each, e.Index) and at.fit(each.size, along) for each, along in zip(chosen, lengths, strict=True)
    ):
        raise item.span.error("chalkproof does not handle a sum over this set", "", UnsupportedError)
    marks = e.Symbol(f"in_{reference.name}", *map(at.sizes.resolved, lengths))
    at.undeclared[marks] = reference
    at.implied.append(e.InSet(marks, (number(0), number(1))))
    if reference.places:
        at.doubt(item.span, f"it is not known whether the sets {reference.text} overlap")
    return e.Entry(marks, *map(at.current, chosen))


def _conditions(at: Elaborator, condition: s.Chain) -> list[e.Relation]:
    if condition.relations not in (("in",), ("notin",)):
        return comparisons.comparisons(at, condition)
    index = at.read(condition.members[0])
    if not isinstance(index, e.Index):
        raise condition.span.error("chalkproof does not handle a sum over this set", "", UnsupportedError)
    return [e.Relation(membership(at, index, condition.members[1]), "=", number(int(condition.relations == ("in",))))]


def _over_values(at: Elaborator, head: s.Syntax, letter: s.Syntax, values: s.Items, body: s.Syntax) -> e.Expression:
    """A sum over x ∈ {0, 1}, written out."""
    terms = []
    for value in values:
        if isinstance(letter, s.Name):
            with at.within(indices=at.frame.indices | {letter.stem: at.read(value)}):
                terms.append(at.read(body))
        else:
            terms.append(at.read(_with_value(body, letter, value)))
    return reduce(add if s.operator_of(head) == "sum" else times, at.alike(terms))


def _with_value(item: s.Syntax, letter: s.Syntax, value: s.Syntax) -> s.Syntax:
    """The item with a number for x₃. In a probability, that is the outcome x₃ = 1."""
    if isinstance(item, s.Factors) and any(s.stem_of(each) in customs.DENSITIES for each in item.items):
        calls = {id(after) for head, after in pairwise(item.items) if s.stem_of(head) in customs.DENSITIES}
        outcome = s.equation(letter, value)
        return item.map_children(lambda x: _with_value(x, letter, outcome if id(x) in calls else value))
    return value if item == letter else item.map_children(lambda child: _with_value(child, letter, value))


def _limits(
    lower: s.Items, letters: list[str], strict: bool = True
) -> tuple[s.Syntax | None, s.Syntax | None, list[s.Chain]]:
    """The lower and the upper limit, as far as the subscript gives them, and its other conditions."""
    first = last = None
    conditions = []
    for part in lower:
        match part:
            case s.Chain(members=(index, s.Group(items=(start,), given=(end,), separators=(":",))), relations=("=",)):
                first, last = start, end
            case s.Chain(members=(index, start), relations=("=",)) if index_name(index) in letters and first is None:
                ranged = isinstance(start, s.Group) and isinstance(start.items[0], s.Run)
                if ranged and start.items[0].template != start.items[0].index:  # type: ignore[attr-defined]
                    raise part.span.error("chalkproof sums over consecutive places only", "", UnsupportedError)
                first, last = (start.items[0].first, start.items[0].last) if ranged else (start, None)  # type: ignore[attr-defined]
            case s.Chain(members=(_, s.Group(items=(s.Run() as run,))), relations=("in",)) if run.template == run.index:
                first, last = run.first, run.last
            case s.Chain(members=(_, s.Group(opening="[", items=(end,))), relations=("in",)):
                last = end
            case s.Chain(members=(s.Numeral() as start, _, *_, end), relations=("<=", *_, "<=")):
                first, last = start, end
                conditions += [part.between(1, len(part.members) - 2)] if len(part.members) > 3 else []
            case s.Chain(members=(s.Numeral() as start, _, end), relations=("<" | "<=" as low, "<" | "<=" as high)):
                first = (
                    s.Numeral(start.span, str(int(start.digits) + 1))
                    if low == "<" and start.digits.isdigit()
                    else start
                )
                last = s.Terms(end.span, (end, s.Numeral(end.span, "1")), ("+", "-")) if high == "<" else end
            case s.Chain():
                conditions.append(part)
            case _ if strict and not index_name(part):
                raise part.span.error("this is not an index", r"Write it as in \sum_{i=1}^N.", UnsupportedError)
    return first, last, conditions


def index_over(at: Elaborator, key: tuple, name: str, low: e.Expression | None, high: e.Expression | None) -> e.Index:
    size = at.sizes.size((key, at.frame.calls))
    first, last = places.as_size(low), places.as_size(high)
    whole_from_one = first == 1 and last == size
    index = e.Index(name, size, 0 if first == 0 or (size in at.sizes.from_zero and not whole_from_one) else 1)
    # An index that came in as an argument must not be captured.
    passed = [value for letter, value in at.frame.indices.items() if letter != name] + list(at.frame.arguments.values())
    taken = [other for value in passed for other in value.free_indices]
    return e.fresh(index, taken) if any(other.name == name for other in taken) else index


def _check_shifts(at: Elaborator, index: e.Index, first: Size | None, last: Size | None) -> None:
    end = index.size + index.start - 1
    for offset in {offset for shifted, offset in at.shifts if shifted == index}:
        room = (
            (index.start if first is None else first) + offset - index.start
            if offset < 0
            else end - (last or end) - offset
        )
        if not sympy.S(room).is_nonnegative:
            raise UnsupportedError(f"the subscript {index} {offset:+} runs past the entries that there are")


def bounds_of(
    at: Elaborator, index: e.Index, low: e.Expression | None, high: e.Expression | None, head: s.Syntax
) -> list[e.Relation]:
    """The conditions that keep an index within limits that are narrower than the axis that it runs along."""
    first, last = places.as_size(low), places.as_size(high)
    if last is not None and last.is_Integer and last > MAX_SIZE:
        raise past(head.span, "the range of this sum", MAX_SIZE)
    if first is not None and first.is_negative:
        raise UnsupportedError("a sum must start at 0 or later")
    if high is not None and last is None:
        if not (high.free_indices or isinstance(e.unfold(high), e.Rank)):
            raise UnsupportedError(f"a sum must run to a size, a whole number or another index, and {high} is none")
        if isinstance(high, e.Entry):  # groups of unequal sizes nᵢ, none longer than the axis
            end = high if is_open(index.size) else count(index.size + index.start - 1)
            at.implied += [e.HasProperty(high, "integer"), relation(high, ">=", 1), relation(high, "<=", end)]
        else:
            at.defaults += [(2, index.size, other.size) for other in high.free_indices]
    if last is None:
        at.unsized.append((index.size, head))
    if is_open(index.size):
        if last is not None:
            offsets = {0, *(offset for shifted, offset in at.shifts if shifted.name == index.name)}
            at.ranges += [
                (index.size, (sympy.S.One if first is None else first) + offset, last + offset) for offset in offsets
            ]
        return []
    if first == 0:
        at.sizes.number_from_zero(index.size)
    _check_shifts(at, index, first, last)
    if isinstance(low, e.Symbol):
        at.implied += [e.HasProperty(low, "integer"), relation(low, ">=", index.start)]
    bounds = [] if low is None or first == index.start else [e.Relation(index, ">=", low)]
    if high is None or (last is not None and _runs_to_end(at, index, last, first in (None, 1), head)):
        return bounds
    return [*bounds, e.Relation(index, "<=", high)]


def _runs_to_end(at: Elaborator, index: e.Index, last: Size, from_one: bool, head: s.Syntax) -> bool:
    """Whether the upper limit is the last place. Raises if it is not known to be that or an earlier one."""
    end = index.size + index.start - 1
    spare = end - at.sizes.resolved(last)
    letters = {symbol.name for symbol in spare.free_symbols}
    if (
        spare == 1
        and index.start == 1
        and index.size.is_Add
        and from_one
        and at.choose(("from zero", index.size), False, True, others=Others.SLOPPY | Others.USUAL)
    ):
        at.sizes.number_from_zero(index.size)
    if spare.is_nonnegative or (letters and all(at.scope.has("compared", name) for name in letters)):
        return bool(spare == 0)
    if at.fit(end, last):
        return True
    is_declared = letters | {symbol.name for symbol in index.size.free_symbols} <= at.scope.sizes
    cause = f"this sum runs to {count(last)}, but its index {index} has {count(index.size)} places"
    hint = f"If it stops early, give {count(last)} \\le {count(end)}."
    raise head.span.error(cause, hint, ShapeError if is_declared and from_one else RangeError)


def unit(index: e.Index) -> e.Expression:
    """The column with 1 at the index, and 0 elsewhere."""
    return number(1) if index.size == 1 else e.Entry(e.Identity(index.size), None, index)


def stacked(value: e.Expression, index: e.Index, vertical: bool = True) -> e.Expression:
    """The values for each place of an index, above or beside each other."""
    match value.body if isinstance(value, e.Named) else value:
        case e.Entry(operand, row, None) | e.Transpose(e.Entry(operand, row, None)) if (
            row == index and index not in operand.free_indices and value.shape == operand.shape[1:]
        ):
            if value.is_scalar or (value.rows is None) == vertical:
                return operand if vertical else e.Transpose(operand)
        case e.Apply(function, operand) if value.is_scalar:
            return e.Apply(function, stacked(operand, index, vertical))
        case e.Entry(operand, row, col) if col == index and index not in operand.free_indices and row != index:
            if not vertical:
                return operand if row is None else e.Entry(operand, row, None)
    if (value.rows if vertical else value.cols) is not None:
        raise UnsupportedError(f"chalkproof cannot stack any number of blocks such as {value}")
    if value.is_scalar:
        return e.Sum(e.Multiply(value, unit(index) if vertical else unit(index).T), index)
    return e.Sum(e.MatMul(unit(index), value) if vertical else e.MatMul(value, unit(index).T), index)


def extreme_entry(which: str, vector: e.Expression) -> e.Expression:
    """The largest or the smallest entry."""
    if len(vector.shape) != 1:
        raise UnsupportedError(f"the {which} is taken of a vector, or of two or more values, and {vector} is neither")
    if which == "max" and isinstance(vector, e.Apply) and vector.function == "abs":
        return e.Norm(vector.operand, sympy.oo)
    return e.ExtremeEntry(which, vector)


def is_over_places(at: Elaborator, head: s.Syntax, body: s.Syntax) -> bool:
    letters = bound_letters(head)
    most = 2 if s.operator_of(head) in ("max", "min") else 1
    return 0 < len(letters) <= most and all(("script", letter) in usage_of(body) for letter in letters)


def _over_matrix(at: Elaborator, head: s.Syntax, body: s.Syntax) -> e.Expression:
    """max_{ij} A_{ij}"""
    (lower, upper), letters, which = limits_of(head), bound_letters(head), s.operator_of(head)
    if upper or not _is_plain(lower):
        raise head.span.error("chalkproof handles the optimum over all entries of a matrix only", "", UnsupportedError)
    indices = {letter: index_over(at, (head.span, letter), letter, None, None) for letter in letters}
    with at.within(indices=at.frame.indices | indices):
        value = at.read(body)
    row, col = map(at.current, indices.values())
    is_size = which == "max" and isinstance(value, e.Apply) and value.function == "abs"
    matrix = e.Sum(e.Sum((value.args[0] if is_size else value) * e.MatMul(unit(row), unit(col).T), col), row)
    return e.Norm(matrix, sympy.oo) if is_size else extreme_entry(which, e.operation("vec", matrix))


def extremum(at: Elaborator, head: s.Syntax, body: s.Syntax) -> e.Expression:
    """max_i x_i and argmax_k p_k"""
    if len(bound_letters(head)) > 1:
        return _over_matrix(at, head, body)
    (lower, upper), (letter,), which = limits_of(head), bound_letters(head), s.operator_of(head)
    first, last, conditions = _limits(lower, [letter])
    low, high = (None if end is None else at.read(end) for end in (first, upper or last))
    index = index_over(at, (head.span, letter), letter, low, high)
    with at.within(indices=at.frame.indices | {letter: index}):
        value = at.read(body)
    index = at.current(index)
    if conditions or bounds_of(at, index, low, high, head) or not value.is_scalar or which in ("sup", "inf"):
        raise head.span.error("chalkproof handles the optimum over all entries of a vector only", "", UnsupportedError)
    return extreme_entry(which, stacked(value, index)) if which in ("max", "min") else e.Optimum(which, value, (index,))
