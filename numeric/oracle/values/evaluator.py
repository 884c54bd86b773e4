"""Evaluate nodes at a point, exactly as they are written."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np
import sympy
from flint import arb, fmpq

from derive import expressions as e
from derive.errors import UnsupportedError
from numeric.oracle.values import matrices, operators, scalars
from numeric.oracle.values.budget import Budget, Undefined
from numeric.oracle.values.jets import ONE, ZERO, Jet, linearly, primal, split
from numeric.oracle.values.matrices import Array, each, filled, single
from numeric.oracle.values.point import Point, in_order
from numeric.oracle.values.variates import Variate

_NODE_STEPS = 25  # the overhead of a node, beside the arithmetic on its entries
_FUNCTION_STEPS = 30


class Evaluator:
    """The values of nodes at one point. A child evaluator changes some symbols, and asks its parent for the rest."""

    def __init__(self, point: Point, budget: Budget) -> None:
        self.point, self.budget, self.sizes = point, budget, point.sizes
        self.values = point.values
        self.places: dict[e.Index, int] = {}  # counted from 0
        self.level = 0  # of the outermost jets in the values
        self._weight = 1  # the steps that one operation on an entry takes
        self._parent: Evaluator | None = None
        self._changed: frozenset[e.Symbol] = frozenset()
        self._known: dict[Any, tuple[e.Node, Array]] = {}  # keyed by id, so it must keep its nodes alive

    def changing(self, changes: dict[e.Symbol, Array], directions: int = 0) -> "Evaluator":
        """An evaluator with other values; jets with that many `directions` are one level above this one's."""
        child = Evaluator(self.point, self.budget)
        child.values, child.places = self.values | changes, self.places
        child._parent, child._changed = self if self.point.hidden.isdisjoint(changes) else None, frozenset(changes)
        child.level = self.level + bool(directions)
        child._weight = self._weight * (8 + directions if directions else 1)
        return child

    def varying(self, entries: dict[e.Symbol, Sequence[int]]) -> "Evaluator":
        """An evaluator that also carries the derivatives by some entries, keyed by their order here."""
        changes, keys = {symbol: self.values[symbol].copy() for symbol in entries}, itertools.count()
        for symbol, positions in entries.items():
            flat = changes[symbol].flat
            for position in positions:
                flat[position] = Jet(self.level + 1, flat[position], {next(keys): ONE})
        return self.changing(changes, next(keys))

    @cached_property
    def at_random(self) -> "Evaluator":
        """An evaluator in which the random symbols are variates, not single outcomes."""
        child = self.changing(self.point.variates)
        child.__dict__["at_random"] = child
        return child

    def value(self, node: e.Expression) -> Array:
        at = self
        while at._parent and at._changed.isdisjoint(node.symbols):
            at = at._parent
        indices = node.free_indices
        key = (id(node), *map(at.places.__getitem__, indices)) if indices else id(node)
        if known := at._known.get(key):
            return known[1]
        entries = 1 if node.is_scalar else at.sizes[node.rows] * at.sizes[node.cols]
        at.budget.spend(_NODE_STEPS + at._weight * entries)
        rule = at.point.rules.get(type(node)) or _RULES.get(type(node))
        if rule is None:
            raise UnsupportedError(f"the numeric check cannot evaluate {node}")
        values = rule(at, node)
        at._known[key] = node, values
        return values

    def number(self, node: e.Expression) -> Any:
        return self.value(node)[0, 0]

    def spend(self, operations: int) -> None:
        self.budget.spend(operations * self._weight)

    def over(self, indices: Sequence[e.Index], guards: Sequence[e.Relation] = ()) -> Iterator[dict[e.Index, int]]:
        """Set the indices to each of their places at which the guards hold."""
        lengths = [self.sizes[index.size] for index in indices]
        self.budget.spend(_NODE_STEPS * math.prod(lengths))
        outer = {index: self.places[index] for index in indices if index in self.places}
        try:
            for places in itertools.product(*map(range, lengths)):
                current = dict(zip(indices, places, strict=True))
                self.places.update(current)
                if not guards or all(map(self._meets, guards)):
                    yield current
        finally:
            self.places.update(outer)

    def everywhere(self, node: e.Expression) -> Array:
        """The values at all places of the free indices, whose axes come first."""
        indices = in_order(node.free_indices)
        values = np.stack([self.value(node) for _ in self.over(indices)])
        return values.reshape(*(self.sizes[index.size] for index in indices), *values.shape[1:])

    def _meets(self, condition: e.Relation) -> bool:
        gap = self.number(condition.left) - self.number(condition.right)
        truth = primal(scalars.indicator(gap, condition.operator))
        if type(truth) is Variate:
            raise UnsupportedError("the numeric check cannot run a sum over a random set of terms")
        return bool(truth)

    def place(self, place: e.Place, length: int) -> int:
        position = self.places[place] if isinstance(place, e.Index) else int(place.value) - 1
        if position >= length:
            raise Undefined(f"there is no entry {place}")
        return position

    def mean(self, values: Array) -> Array:
        law = self.point.law
        return each(lambda entry: linearly(law.expectation, entry), values) if law else values

    def covariance(self, left: Array, right: Array) -> Array:
        return self.mean((left - self.mean(left)) @ (right - self.mean(right)).T)


def _constant(entry: fmpq) -> Callable[[Evaluator, e.Expression], Array]:
    return lambda at, node: filled(entry, at.sizes[node.rows], at.sizes[node.cols])


def _mapped(at: Evaluator, function: Callable[[Any], Any], values: Array) -> Array:
    at.spend(_FUNCTION_STEPS * values.size // (4 if at.level else 1))
    return each(function, values)


def applied(at: Evaluator, node: e.Apply) -> Array:
    return _mapped(at, scalars.elementwise(node.function), at.value(node.operand))


def _entry(at: Evaluator, node: e.Entry) -> Array:
    values = at.value(node.operand)
    if node.row is not None:
        values = values[at.place(node.row, values.shape[0]), None]
    if node.col is not None:
        values = values[:, at.place(node.col, values.shape[1]), None]
    return values


def _member(at: Evaluator, node: e.Member) -> Array:
    values = at.values[node.symbol]
    return values[tuple(map(at.place, node.places, values.shape))]


def _reduction(at: Evaluator, node: e.Reduction) -> Array:
    for condition in node.conditions:
        if (
            condition.left == node.index
            and condition.operator == "<="
            and node.index not in condition.right.free_indices
        ):
            limit = primal(at.number(condition.right))
            if type(limit) is not fmpq or limit.q != 1 or limit >= at.sizes[node.index.size] + node.index.start:
                raise Undefined(f"{condition.right} is not one of the values that {node.index} takes")
    terms = [at.value(node.body) for _ in at.over([node.index], node.conditions)]
    at.spend(terms[0].size * len(terms) if terms else 0)
    if isinstance(node, e.Sum):
        return reduce(np.add, terms) if terms else _constant(ZERO)(at, node)
    return single(reduce(lambda product, term: scalars.bounded(product * term[0, 0]), terms, ONE))


def _indicator(at: Evaluator, node: e.Indicator) -> Array:
    condition = node.condition
    if condition.operator not in scalars.SIGNS:
        raise UnsupportedError(f"the numeric check cannot evaluate {node}")
    gaps = at.value(condition.left) - at.value(condition.right)
    return _mapped(at, lambda gap: scalars.indicator(gap, condition.operator), gaps)


def _power(at: Evaluator, node: e.Power) -> Array:
    exponent = at.number(node.exponent)
    # A real exponent that is whole at this point only by chance does not allow a negative base.
    if not (type(exponent) is fmpq and exponent.q == 1 and node.exponent.symbols <= at.point.whole):
        return _mapped(at, lambda base: scalars.power(base, exponent), at.value(node.base))
    whole, base = int(exponent.p), node.base
    at.spend(_FUNCTION_STEPS * min(whole.bit_length(), 64))
    while isinstance(base, e.Notation):
        base = base.body
    if isinstance(base, e.Norm) and base.order.is_Integer and whole % base.order == 0:
        # Without the root, a squared norm is exact, smooth at zero, and a polynomial in the noise.
        return single(scalars.integer_power(_sum_of_powers(at, base), whole // int(base.order)))
    return each(lambda entry: scalars.integer_power(entry, whole), at.value(base))


def _sum_of_powers(at: Evaluator, node: e.Norm) -> Any:
    order, entries = scalars.rational(node.order), at.value(node.operand)
    at.spend(3 * entries.size)
    if order.q != 1:
        return _mapped(at, lambda entry: scalars.power(scalars.absolute(entry), order), entries).sum()
    sizes = each(scalars.absolute, entries) if order.p % 2 else entries
    return sum([scalars.integer_power(entry, int(order.p)) for entry in sizes.flat], ZERO)


def _norm(at: Evaluator, node: e.Norm) -> Array:
    if node.order == sympy.oo:
        return single(reduce(scalars.maximum, _mapped(at, scalars.absolute, at.value(node.operand)).flat))
    total, order = _sum_of_powers(at, node), scalars.rational(node.order)
    if order == 1:
        return single(total)
    if type(total) is arb and not total > 0:  # it cannot be negative, though its ball reaches below zero
        return single(arb(0).union(arb(scalars.power(total.abs_upper(), 1 / order))))
    return single(scalars.power(total, 1 / order))


def _extremum(at: Evaluator, node: e.Extremum) -> Array:
    way = 1 if node.which == "max" else -1
    left, right = np.broadcast_arrays(at.value(node.left) * way, at.value(node.right) * way)
    return matrices.array(map(scalars.maximum, left.flat, right.flat), *left.shape) * way


def _product(at: Evaluator, left: Array, right: Array) -> Array:
    at.spend(2 * left.size * right.shape[1])
    return left @ right


def _square(at: Evaluator, node: e.Expression) -> Array:
    """A matrix that is about to be eliminated."""
    matrix = at.value(node)
    at.spend(matrix.size * len(matrix) * (2 + len(matrix) // 8))
    return matrix


def _rank(at: Evaluator, node: e.Rank) -> Array:
    matrix = each(primal, _square(at, node.operand))
    if any(type(entry) is Variate for entry in matrix.flat):
        raise UnsupportedError("the numeric check cannot take the rank of a random matrix")
    return single(fmpq(matrices.rank(matrix)))


def _diag(at: Evaluator, node: e.Diag) -> Array:
    values = at.value(node.operand)
    return matrices.diagonal(values) if len(node.operand.shape) == 1 else values.diagonal().reshape(-1, 1)


def _block(at: Evaluator, node: e.Block) -> Array:
    return np.concatenate([np.concatenate([at.value(block) for block in row], axis=1) for row in node.blocks])


def _operation(at: Evaluator, node: e.Operation) -> Array:
    values = [at.value(operand) for operand in node.operands]
    is_whole = node.operands[-1].symbols <= at.point.whole
    return operators.VALUES[node.name](operators.Call(at.spend, is_whole, not node.operands[-1].symbols), *values)


def entries_of(at: Evaluator, variable: e.Expression) -> tuple[e.Symbol, Array]:
    """The symbol that a variable is a part of, and the flat position in it of each entry of the variable."""
    symbol = e.base_symbol(variable)
    whole = at.values[symbol]
    return symbol, at.changing({symbol: matrices.array(range(whole.size), *whole.shape)}).value(variable)


def _derivative(at: Evaluator, node: e.Derivative) -> Array:
    symbol, positions = entries_of(at, node.variable)
    inner = at.varying({symbol: list(positions.flat)})
    partials = [split(entry, inner.level)[1] for entry in inner.value(node.body).flat]
    slopes = [found.get(key, ZERO) for found in partials for key in range(positions.size)]
    return matrices.array(slopes, at.sizes[node.rows], at.sizes[node.cols])


def _at(at: Evaluator, node: e.At) -> Array:
    return at.changing({node.symbol: at.value(node.value)}).value(node.body)


def _chance_of_events(at: Evaluator, node: e.Probability) -> Array:
    """Where there is no world, as the mean of their indicators."""
    if at.point.law is None:
        raise UnsupportedError(f"the numeric check cannot evaluate {node}")
    both, given = (
        math.prod(map(at.at_random.number, parts), start=ONE) for parts in (node.outcomes + node.given, node.given)
    )
    return at.mean(single(both)) * each(scalars.reciprocal, at.mean(single(given)))


def _notation(at: Evaluator, node: e.Notation) -> Array:
    return at.value(node.body)


_RULES: dict[type, Callable[[Evaluator, Any], Array]] = {
    e.Number: lambda at, node: single(scalars.rational(node.value)),
    e.Pi: lambda at, node: single(arb.pi()),
    e.Count: lambda at, node: single(fmpq(at.sizes[node.size])),
    e.Index: lambda at, node: single(fmpq(at.places[node] + node.start)),
    e.Symbol: lambda at, node: at.values[node],
    e.Identity: lambda at, node: matrices.identity(at.sizes[node.size]),
    e.Ones: _constant(ONE),
    e.Zeros: _constant(ZERO),
    e.Entry: _entry,
    e.Member: _member,
    e.Sum: _reduction,
    e.Product: _reduction,
    e.Indicator: _indicator,
    e.Add: lambda at, node: reduce(np.add, map(at.value, node.terms)),
    e.Negate: lambda at, node: -at.value(node.operand),
    e.Multiply: lambda at, node: at.value(node.left) * at.value(node.right),
    e.Divide: lambda at, node: at.value(node.numerator) * each(scalars.reciprocal, at.value(node.denominator)),
    e.Power: _power,
    e.Apply: applied,
    e.Extremum: _extremum,
    e.MatMul: lambda at, node: _product(at, at.value(node.left), at.value(node.right)),
    e.Transpose: lambda at, node: at.value(node.operand).T,
    e.Inverse: lambda at, node: matrices.inverse(_square(at, node.operand), at.spend),
    e.MatrixPower: lambda at, node: matrices.power(at.value(node.base), node.exponent, at.spend),
    e.Trace: lambda at, node: single(at.value(node.operand).trace()),
    e.Determinant: lambda at, node: single(matrices.determinant(_square(at, node.operand), at.spend)),
    e.Rank: _rank,
    e.Diag: _diag,
    e.Norm: _norm,
    e.Block: _block,
    e.Operation: _operation,
    e.Derivative: _derivative,
    e.At: _at,
    e.Expectation: lambda at, node: at.mean(at.at_random.value(node.operand)),
    e.Covariance: lambda at, node: at.covariance(at.at_random.value(node.left), at.at_random.value(node.right)),
    # Definitions that use each other can double the digits at each step.
    e.Named: lambda at, node: each(scalars.bounded, at.value(node.body)),
    e.Bracket: _notation,
    e.ExtremeEntry: _notation,
    e.Inner: _notation,
    e.Softmax: _notation,
    e.Probability: _chance_of_events,
    **dict.fromkeys((e.Density, e.Event), _notation),
    **dict.fromkeys(e.Information.__subclasses__(), lambda at, node: at.value(node.average)),
}
