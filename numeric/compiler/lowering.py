"""The first phase: from expressions to tensors."""

from fractions import Fraction
from functools import reduce as fold

import derive.expressions as nodes
from derive.errors import UnsupportedError
from derive.expressions import Expression
from derive.expressions.sizes import Size, length_of
from numeric.compiler.algebra import (
    add,
    apply,
    as_product,
    delta,
    deltas,
    join,
    length,
    places,
    power,
    product,
    reduce,
    select,
    spread,
    subtract,
    where,
)
from numeric.compiler.dialects import ENTRYWISE_OPERATORS
from numeric.compiler.tensors import ONE, ZERO, Label, Operation, Result, View, fresh_label, leaf, make, walk

ROW, COL = "row", "col"
_LONGEST_CHAIN = 6  # higher matrix powers are taken by squaring
_ALWAYS_FINITE = {"input", "one", "length", "range", "add", "product", "take", "diagonal", "delta"}
_MATRICES = ("kron", "pinv")  # their code returns two axes, even for a vector


def axes_of(expression: Expression) -> dict[Label, Size]:
    return {label: size for label, size in ((ROW, expression.rows), (COL, expression.cols)) if size is not None}


def _number(value: nodes.Number) -> View:
    return ONE.times(value.value.p if value.value.q == 1 else Fraction(value.value.p, value.value.q))


def _leaf(node: Expression) -> View | None:
    """Symbols and constants."""
    match node:
        case nodes.Symbol(family=()):
            return View(leaf("input", node.name, node.shape), tuple(axes_of(node)))
        case nodes.Number():
            return _number(node)
        case nodes.Pi():
            return View(leaf("pi", ""))
        case nodes.Count(size):
            return length(size)
        case nodes.Index(_, size, start):
            return add([places(node, size), ONE.times(start)])
        case nodes.Identity(size):
            return delta(ROW, COL, size)
        case nodes.Ones():
            return ONE
        case nodes.Zeros():
            return ZERO
        case nodes.Symbol():
            raise UnsupportedError(f"{node.name} is a family, so it has a value only with its indices")
    return None


def _times(left: View, right: View, inner: Size | None) -> View:
    if inner is None:
        return product([left, right])
    label = fresh_label()
    return product([left.relabelled({COL: label}), right.relabelled({ROW: label})], {label: inner})


class Lowering:
    """Gives each expression a view whose labels are ROW, COL and its free indices."""

    def __init__(self) -> None:
        self.views: dict[Expression, View] = {}
        self.fixed_places: list[tuple[Expression, Size, int]] = []  # each must turn out to lie within its axis

    def result(self, expression: Expression) -> Result:
        """Free indices are arguments here."""
        given = {
            index: subtract(View(leaf("input", index.name)), ONE.times(index.start))
            for index in expression.free_indices
        }
        return Result(select(self.lower(expression), dict(given.items())), axes_of(expression))

    def lower(self, expression: Expression) -> View:
        if expression not in self.views:
            self.views[expression] = self._lower(expression)
        return self.views[expression]

    def _lower(self, node: Expression) -> View:
        lower = self.lower
        match node:
            case nodes.ExtremeEntry(which, operand):
                sign = 1 if which == "max" else -1
                return reduce("max", lower(operand).times(sign), axes_of(operand)).times(sign)
            case nodes.Notation(body=body):
                return lower(body)
            case nodes.Entry(operand, row, col):
                return self._at(node, lower(operand), {ROW: row, COL: col}, axes_of(operand))
            case nodes.Member(symbol, at):
                family = {fresh_label(): size for size in symbol.family}
                whole = View(leaf("input", symbol.name, symbol.family + symbol.shape), (*family, *axes_of(symbol)))
                return self._at(node, whole, dict(zip(family, at, strict=True)), family)
            case nodes.Reduction():
                return self._reduction(node)
            case nodes.Operation():
                return self._operation(node)
            case nodes.Expectation() | nodes.Covariance():
                raise UnsupportedError(
                    f"{node} has no value at one point, since it depends on a whole distribution; "
                    "replace it with a formula in the moments first"
                )
        if view := _leaf(node) or self._entrywise(node) or self._linear(node) or self._measure(node):
            return view
        raise UnsupportedError(f"{node} cannot be turned into NumPy code")

    def _entrywise(self, node: Expression) -> View | None:
        """What acts on each entry alone."""
        lower = self.lower
        match node:
            case nodes.Add(terms):
                return add(map(lower, terms))
            case nodes.Negate(operand):
                return lower(operand).times(-1)
            case nodes.Multiply(left, right):
                return product([lower(left), lower(right)])
            case nodes.Divide(left, right):
                return product([lower(left), power(lower(right), -1)])
            case nodes.Apply("sqrt", operand):
                return power(lower(operand), Fraction(1, 2))
            case nodes.Apply(function, operand):
                return apply(function, lower(operand))
            case nodes.Power(base, exponent) if lower(exponent).name == "one":
                return power(lower(base), lower(exponent).scale)
            case nodes.Power(base, exponent):
                return apply("pow", lower(base), lower(exponent))
            case nodes.Extremum(which, left, right):
                return apply(f"{which}imum", lower(left), lower(right))
            case nodes.Indicator(nodes.Relation(nodes.Index() as i, "=", nodes.Index() as j)) if _alike(i, j):
                return delta(i, j, i.size)
            case nodes.Indicator(condition):
                return where(self._condition(condition), ONE, ZERO)
        return None

    def _linear(self, node: Expression) -> View | None:
        """Matrices made of matrices."""
        lower = self.lower
        match node:
            case nodes.MatMul(left, right):
                return _times(lower(left), lower(right), left.cols)
            case nodes.Transpose(operand):
                return lower(operand).relabelled({ROW: COL, COL: ROW})
            case nodes.Diag(operand) if len(operand.shape) == 1:
                return product([lower(operand), delta(ROW, COL, operand.shape[0])])
            case nodes.Diag(operand):
                return select(lower(operand), {COL: ROW})
            case nodes.Inverse(operand):
                return self._matrix_function(operand, -1, "inverse")
            case nodes.MatrixPower(base, exponent) if exponent > _LONGEST_CHAIN:
                return self._matrix_function(base, exponent, "matrix_power")
            case nodes.MatrixPower(base, exponent):
                return fold(lambda left, right: _times(left, right, base.cols), [lower(base)] * exponent)
            case nodes.Block(blocks):
                widths = [block.cols for block in blocks[0]]
                rows = [_joined([lower(block) for block in row], widths, COL) for row in blocks]
                return _joined(rows, [row[0].rows for row in blocks], ROW)
        return None

    def _measure(self, node: Expression) -> View | None:
        """The scalars that measure an array."""
        lower = self.lower
        match node:
            case nodes.Trace(operand):
                return product([select(lower(operand), {COL: ROW})], {ROW: operand.rows} if operand.rows else {})
            case nodes.Determinant(operand) if operand.is_scalar:
                return lower(operand)
            case nodes.Determinant(operand) if {ROW, COL} in deltas(lower(operand)):
                return reduce("prod", select(lower(operand), {COL: ROW}), {ROW: operand.shape[0]})
            case nodes.Determinant(operand):
                return reduce("det", lower(operand), axes_of(operand))
            case nodes.Rank(operand) if len(operand.shape) == 2:
                return reduce("rank", lower(operand), axes_of(operand))
            case nodes.Rank(operand):
                return apply("sign", self._largest(operand))
            case nodes.Norm(operand, order) if order.is_infinite or operand.is_scalar:
                return self._largest(operand)
            case nodes.Norm(operand, order):
                powers = power(apply("abs", lower(operand)), Fraction(order.p, order.q))
                return power(product([powers], axes_of(operand)), Fraction(order.q, order.p))
        return None

    def _at(self, node: Expression, view: View, at: dict[Label, nodes.Place | None], sizes: dict[Label, Size]) -> View:
        chosen: dict[Label, Label | View] = {label: place for label, place in at.items() if place is not None}
        for label, place in at.items():
            if isinstance(place, nodes.Number):
                self.fixed_places.append((node, sizes[label], int(place.value)))
                chosen[label] = ONE.times(int(place.value) - 1)
        return select(view, chosen)

    def _operation(self, node: nodes.Operation) -> View:
        if node.name in ENTRYWISE_OPERATORS:
            return apply(node.name, *map(self.lower, node.operands))
        if (meaning := node.meaning) is not None:
            return self.lower(meaning)
        # Each matrix operand has two axes of its own in the core, of length 1 if need be, and then the result has its.
        core: dict[Label, Size] = {}
        operands = []
        for operand in node.operands:
            is_matrix = operand is node.operands[0] or node.name == "kron"
            own = {fresh_label(): length_of(along) for along in operand.axes if is_matrix}
            operands.append(spread(self.lower(operand).relabelled(dict(zip((ROW, COL), own, strict=False))), own))
            core |= own
        kept = {fresh_label(): length_of(along) for along in (node.axes if node.name in _MATRICES else node.shape)}
        view = make(Operation("operator", tuple(operands), core | kept, tuple(kept), node.name))
        view = select(view, {label: ZERO for label, size in kept.items() if size == 1})
        return view.relabelled(dict(zip([at for at in kept if kept[at] != 1], axes_of(node), strict=True)))

    def _largest(self, operand: Expression) -> View:
        absolute = apply("abs", self.lower(operand))
        return absolute if operand.is_scalar else reduce("max", absolute, axes_of(operand))

    def _matrix_function(self, operand: Expression, exponent: int, name: str) -> View:
        view = self.lower(operand)
        if operand.is_scalar:
            return power(view, exponent)
        if {ROW, COL} in deltas(view):
            return product([power(select(view, {COL: ROW}), exponent), delta(ROW, COL, operand.shape[0])])
        return reduce(name, view, axes_of(operand), (ROW, COL), exponent)

    def _condition(self, relation: nodes.Relation) -> View:
        if relation.operator in ("succ", "succeq"):
            raise UnsupportedError(f"whether {relation} holds cannot be turned into NumPy code")
        operator = "==" if relation.operator == "=" else relation.operator
        return apply(operator, self.lower(relation.left), self.lower(relation.right))

    def _reduction(self, node: nodes.Reduction) -> View:
        body, over = self.lower(node.body), dict[Label, Size]({node.index: node.index.size})
        if any(not condition.left.is_scalar for condition in node.conditions):
            raise UnsupportedError(f"the conditions of {node} must compare scalars")
        masks = [self._condition(condition) for condition in node.conditions]
        mask = fold(lambda left, right: apply("&", left, right), masks) if masks else None
        if isinstance(node, nodes.Product):
            return reduce("prod", where(mask, body, ONE) if mask else body, over)
        if not mask:
            return product([body], over)
        # A term that is left out may be undefined, as 1/(x_i - x_j) is at j = i, and 0 times that is not 0.
        _, factors, inner, _, _ = as_product(body)
        inside = [factor for factor in factors if set(factor.labels) <= set(mask.labels) or not _finite(factor)]
        outside = [factor for factor in factors if factor not in inside]
        return product([where(mask, product(inside), ZERO), *outside], {**over, **inner}).times(body.scale)


def _alike(first: nodes.Index, second: nodes.Index) -> bool:
    return (first.size, first.start) == (second.size, second.start)


def _finite(view: View) -> bool:
    return all(tensor.operation.name in _ALWAYS_FINITE for tensor in walk([view]))


def _joined(parts: list[View], lengths: list[Size | None], label: Label) -> View:
    if len(parts) == 1:
        return parts[0]
    core = {label: sum(map(length_of, lengths))}
    for number, size in enumerate(lengths):
        if size is not None:
            own = fresh_label()
            core[own] = size
            parts[number] = spread(parts[number].relabelled({label: own}), {own: size})
    return join(parts, core, label)
