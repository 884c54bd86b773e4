"""What stands between brackets or bars: norms, determinants, inner products, matrices and cases."""

import re
from functools import reduce
from itertools import pairwise

import sympy

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import spoken
from derive.binding.usage import names_in
from derive.elaboration import arithmetic, comparisons, reductions, spectra
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.errors import InputError, UnsupportedError
from derive.expressions.building import filled, number, times
from derive.expressions.sizes import Axes, Axis
from derive.tex import syntax as s

_WIDE_SPACE = re.compile(r"\\[; ]|~")
_OF_MATRICES = {
    "1": "induced_1_norm",
    "2": "spectral_norm",
    "op": "spectral_norm",
    "KF": "nuclear_norm",
    "inf": "induced_inf_norm",
    "star": "nuclear_norm",
}


def is_condition(item: s.Syntax) -> bool:
    inner = item.items[0] if isinstance(item, s.Group) and item.opening in ("", "(", "[", "{") else item
    return isinstance(inner, s.Chain | s.Logic) or (inner is not item and is_condition(inner))


def indicator(at: Elaborator, item: s.Syntax) -> e.Expression:
    """1 where all the comparisons in brackets hold."""
    if isinstance(item, s.Logic) and item.sign in "∩∪¬":
        parts = [indicator(at, part) for part in item.items]
        neither = reduce(e.Multiply, (number(1) - part for part in parts))
        return reduce(e.Multiply, parts) if item.sign == "∩" else neither if item.sign == "¬" else number(1) - neither
    if isinstance(item, s.Group) and not item.given:
        return reduce(e.Multiply, (indicator(at, part) for part in item.items))
    if not isinstance(item, s.Chain):
        raise item.span.error("a comparison was expected here")
    return reduce(e.Multiply, map(e.Indicator, comparisons.comparisons(at, item)))


def group(at: Elaborator, item: s.Group) -> e.Expression:
    if item.opening == "‖":
        return norm(at, item, False)
    if item.opening == "[" and is_condition(item):
        return indicator(at, item)
    cells = _spaced(item) or item.items + item.given
    if item.opening == "{" and len(cells) > 1:
        raise item.span.error("chalkproof does not compute with sets", "", UnsupportedError)
    if item.opening != "⟨" and set(item.separators) - {";"}:
        raise item.span.error("a bar has a meaning only in the brackets of a function", "Define the function.")
    if item.opening == "[" and all(
        isinstance(cell, s.Group) and cell.opening == "[" and cell.items[1:] for cell in cells
    ):
        return table(at, s.Table(item.span, tuple(cell.children for cell in cells)))  # rows, as in code
    is_vector = (
        item.opening == "⟨" and len(cells) > 1 and all(isinstance(cell, s.Numeral) and not cell.bold for cell in cells)
    )
    if (is_vector or item.opening in ("(", "[")) and (len(cells) > 1 or isinstance(cells[0], s.Run)):
        return _list(at, item, cells)
    if item.opening == "⟨" and len(cells) == 2:
        return e.Inner(*at.alike([at.read(cell) for cell in cells]))
    if item.opening == "⟨" and len(cells) == 1:
        return at.read(s.applied("expectation", cells[0]))
    if len(cells) > 1 or (item.opening == "{" and isinstance(cells[0], s.Run)):
        raise item.span.error("one value was expected here", "A vector is written between round or square brackets.")
    if item.opening == "|" and any(at.scope.has("set", name) for name in names_in(cells[0])):
        index = e.Index("i", at.sizes.size((item.span, "members")))
        return e.Sum(reductions.membership(at, index, cells[0]), at.current(index))
    value = at.read(cells[0])
    return _barred(at, item, value) if item.opening == "|" else value


def _spaced(item: s.Group) -> s.Items:
    """[A \\; B] lists its blocks without commas."""
    factors = s.factors_of(item.items[0]) if item.opening == "[" and len(item.items) == 1 else ()
    gaps = [item.span.source.text[left.span.end : right.span.start] for left, right in pairwise(factors)]
    plain = not any(s.operator_of(factor) or isinstance(factor, s.Mark) for factor in factors)
    return factors if gaps and plain and all(map(_WIDE_SPACE.search, gaps)) else ()


def _barred(at: Elaborator, item: s.Group, value: e.Expression) -> e.Expression:
    if modulus := spectra.modulus(value):
        return modulus
    if value.is_scalar:
        return e.Apply("abs", value)
    if len(value.shape) == 1:
        is_norm = at.choose(("bars", item.span), True, False)
        at.note(f"|{value}| is a norm" if is_norm else f"|{value}| is taken entry by entry")
        return e.Norm(value) if is_norm else e.Apply("abs", value)
    if at.choose(("bars", item.span), True, False, cost=2):
        return e.Determinant(at.square(value))
    return e.Apply("abs", value)


def _mixed_norm(at: Elaborator, item: s.Syntax, matrix: e.Expression, *orders: e.Expression) -> e.Expression:
    """‖W‖_{2,1} is the sum of the norms of the rows, or of the columns."""
    inner, outer = (order.value if isinstance(order, e.Number) else 0 for order in orders)
    if min(inner, outer) < 1:
        raise item.span.error("chalkproof does not handle this norm of a matrix", "", UnsupportedError)
    lines = at.choose(("mixed norm",), "rows", "columns", others=Others.USUAL)
    at.note(f"{item.span.text} is a norm of the norms of the {lines}")
    rows = matrix if lines == "rows" else matrix.T
    index = e.fresh(e.Index("i", rows.rows), [part for part in matrix.walk() if isinstance(part, e.Index)])
    size = e.Norm(e.Entry(rows, index, None), inner)
    value = e.Sum(size, index) if outer == 1 else e.Power(e.Sum(size**outer, index), e.Number(1 / outer))
    return e.Named("norm", value, (matrix,), rf"\|#1\|_{{{inner},{outer}}}")


def norm(at: Elaborator, item: s.Syntax, squared: bool) -> e.Expression:
    bars, order = (item.base, item.items) if isinstance(item, s.Sub) else (item, ())
    assert isinstance(bars, s.Group)
    if len(bars.items) > 1 or bars.given:
        raise bars.span.error("a norm takes one value")
    match order:
        case [s.Sub(base=s.Name(stem="L" | "l" | "ell"), items=order)]:
            pass
        case [s.Sup(base=s.Name(stem="L" | "l" | "ell"), script=script)]:
            order = (script,)
    value = at.read(bars.items[0])
    is_matrix = len(value.shape) == 2
    if len(order) == 2 and order[0] == order[1] and is_matrix:
        order, is_matrix = order[:1], False
    if len(order) == 2 and is_matrix and all(isinstance(part, s.Numeral) for part in order):
        return _mixed_norm(at, item, value, *map(at.read, order))
    text = "".join(map(spoken, order))
    if text in ("F", "Fro", "fro") or (not order and not is_matrix):
        return e.Norm(value)
    if order and (text == "max" or s.stem_of(order[0]) == "max"):
        return e.Norm(value, sympy.oo)
    if is_matrix:
        if not order:
            is_frobenius = at.choose(("matrix norm",), squared, not squared, others=Others.USUAL)
        else:
            is_frobenius = text == "2" and at.choose(
                ("matrix norm", 2), False, True, others=Others.SLOPPY | Others.USUAL
            )
        # In machine learning, the order of a matrix's norm may be that of its entries, unless an F sets that apart.
        may_be_entries = text in ("1", "inf") or (text == "2" and squared and "F" not in at.frame.formula.span.text)
        if may_be_entries and not is_frobenius and at.choose(("entries",), False, True, others=Others.UNUSUAL):
            at.note(f"the norm of {value} is that of its entries")
            return e.Norm(value, sympy.oo if text == "inf" else sympy.Integer(text))
        if is_frobenius or not order:
            at.note(f"the norm of {value} is " + ("Frobenius's" if is_frobenius else "the spectral norm"))
        if is_frobenius:
            return e.Norm(value)
        if (text or "2") not in _OF_MATRICES:
            raise item.span.error("chalkproof does not handle this norm of a matrix", "", UnsupportedError)
        return e.Operation(_OF_MATRICES[text or "2"], (value,))
    if s.is_mark(order[-1], "∞"):
        return e.Norm(value, sympy.oo)
    weight = at.read(s.joined_digits(order))
    weight = weight.body if isinstance(weight, e.Named) and isinstance(weight.body, e.Number) else weight
    if isinstance(weight, e.Number) and weight.value >= 1:
        return e.Norm(value, weight.value)
    if len(weight.shape) == 2 and value.cols is None:
        if s.is_letter(order[0], *customs.MAHALANOBIS) and at.choose(("weight",), False, True, others=Others.USUAL):
            at.note(f"the norm is weighted by the inverse of {weight}")
            weight = e.Inverse(at.square(weight))
        form = arithmetic.side_by_side(at, (value.T, weight, value), item.span)
        return e.Apply("sqrt", form)
    if isinstance(weight, e.Symbol) and weight.is_scalar and weight.name in customs.NORM_ORDERS:
        at.implied.append(e.Relation(weight, ">=", number(1)))
        total = e.Inner(filled(1, value.axes), e.Power(e.Apply("abs", value), weight))
        return e.Named("norm", e.Power(total, e.Divide(number(1), weight)), (value, weight), r"\|#1\|_{#2}")
    raise item.span.error("the order of a norm must be a number from 1 to ∞", "", UnsupportedError)


def _list(at: Elaborator, item: s.Group, cells: s.Items) -> e.Expression:
    turned = re.match(
        r"\}?\s*(\^\s*\{?\s*(T|\\top|\\intercal|\\math\w+\s*\{?T|\\text\w*\{T|\\prime)|'|ᵀ)",
        item.span.source.text[item.span.end :],
    )
    if any(isinstance(cell, s.Run) for cell in cells):
        values = [at.read(cell) for cell in cells]
        row = block(at, [values], item.span)
        return row if turned or row.rows is not None or at.choose(("list", item.span), False, True) else _column(row)
    values = [at.read(cell) for cell in cells]
    pair = item.opening == "(" and len(values) == 2 and all(len(value.shape) == 1 for value in values)
    first = at.frame.formula.children[0] if isinstance(at.frame.formula, s.Chain) else None
    named = at.frame.defining[-1] if at.frame.defining else s.stem_of(first) if first else ""
    pair &= named.partition("_")[0] not in customs.MATRICES | customs.OTHER_MATRICES  # X = (𝟏, x)
    ways = ["beside", "above"]
    if not turned and (all(value.cols is None for value in values) and any(value.is_scalar for value in values)):
        ways.reverse()
    if item.given:
        ways = ["above", "beside"]
    way = at.choose(("list", item.span), *(["inner"] if pair and not turned else []), *ways)
    if way == "inner":
        at.note(f"{item.span.text} is an inner product")
        return e.Inner(*at.alike(values))
    return block(at, [values] if way == "beside" else [[value] for value in values], item.span)


def _column(row: e.Expression) -> e.Expression:
    return row.operand if isinstance(row, e.Transpose) else row.T


def run(at: Elaborator, item: s.Run) -> e.Expression:
    name, first, last = item.index.stem, at.read(item.first), at.read(item.last)
    index = reductions.index_over(at, (item.span, name), name, first, last)
    with at.within(indices=at.frame.indices | {name: index}):
        value = at.read(item.template)
    index = at.current(index)
    if reductions.bounds_of(at, index, first, last, item) and not at.sizes.changes:
        raise item.span.error("chalkproof handles a list of all the entries only", "", UnsupportedError)
    return reductions.stacked(at.current(value), index, item.vertical)


def _shared_length(at: Elaborator, line: list[e.Expression], side: int, key: tuple) -> Axis:
    """The height of a row of blocks, or the width of a column. A line of 0s and 1s has any that the formula needs."""
    lengths = [cell.axes[side] for cell in line if not _is_filler(cell)]
    for other in lengths[1:]:
        at.fit(lengths[0], other)
    if lengths:
        return lengths[0]
    return at.sizes.axis(at.sizes.size(key)) if at.choose(key, False, True) else None


def _is_filler(cell: e.Expression) -> bool:
    return arithmetic.is_zero(cell) or cell == number(1)


def block(at: Elaborator, rows: list[list[e.Expression]], span: s.Span) -> e.Expression:
    """A matrix of blocks, in which 0, 1 and I take their sizes from their neighbours."""
    if len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    if len(set(map(len, rows))) > 1:
        raise InputError("the rows of this matrix differ in length")
    if all(cell.is_scalar for row in rows for cell in row):
        return e.Block(tuple(map(tuple, rows)))
    columns = [list(column) for column in zip(*rows, strict=True)]
    heights, widths = (
        [_shared_length(at, line, side, ("filler", span, side, place)) for place, line in enumerate(lines)]
        for side, lines in enumerate((rows, columns))
    )

    def fitted(cell: e.Expression, axes: Axes) -> e.Expression:
        # A square of 1s could as well mean the identity, so it is left to clash.
        fills = arithmetic.is_zero(cell) or (_is_filler(cell) and None in axes)
        return arithmetic.spread(cell, at.sizes.axes(axes)) if fills else at.current(cell)

    return e.Block(
        tuple(
            tuple(fitted(cell, (height, width)) for cell, width in zip(row, widths, strict=True))
            for row, height in zip(rows, heights, strict=True)
        )
    )


def table(at: Elaborator, item: s.Table) -> e.Expression:
    if not item.cases:
        rows = [[at.read(cell) for cell in row] for row in item.rows]
        is_pair = [[cell.is_scalar for cell in row] for row in rows] == [[True], [True]]
        is_count = is_pair and all(
            isinstance(cell, e.Number | e.Count | e.Symbol | e.Index | e.Add) for (cell,) in rows
        )
        likely = is_pair and isinstance(rows[1][0], e.Index) and isinstance(rows[0][0], e.Count)
        if is_count and "bmatrix" not in item.span.text and at.choose(("binomial",), likely, not likely, cost=5):
            at.note("a column of two is a binomial coefficient")
            return at.read(s.applied("binomial", item.rows[0][0], item.rows[1][0]))
        return block(at, rows, item.span)
    values, weights, unmet = [], [], list[e.Expression]()
    for row in item.rows:
        if len(row) != 2 or not (is_condition(row[1]) or row is item.rows[-1]):
            raise row[0].span.error("each case needs a value and one condition", "", UnsupportedError)
        values.append(at.read(row[0]))
        met = [indicator(at, row[1])] if is_condition(row[1]) else []
        if not met and getattr(row[1], "words", "").strip(" .,") not in ("otherwise", "else", "elsewhere", "o.w"):
            raise row[1].span.error(
                "this condition is not read", "Write a comparison, or 'otherwise'.", UnsupportedError
            )
        weights.append(reduce(e.Multiply, unmet + met, *([] if unmet + met else [number(1)])))
        unmet += [e.Add((number(1), e.Negate(condition))) for condition in met]
    values = at.alike(values)
    axes = next((value.axes for value in values if not value.is_scalar), (None, None))
    cases = [
        times(weight, value) for weight, value in zip(weights, values, strict=True) if not arithmetic.is_zero(value)
    ]
    value = e.Add(tuple(cases)) if len(cases) > 1 else cases[0] if cases else filled(0, axes)
    if len(unmet) == len(weights) > 1 and at.choose(("cases", item.span), False, True, others=Others.USUAL):
        at.note("where no case applies, there is no value")
        return e.Divide(value, e.Add(tuple(weights)))
    return value
