"""Write an array's entry as a scalar in indices, opening only the parts that depend on a summed index."""

from collections.abc import Callable
from typing import Any

import sympy

from derive import expressions as e
from derive.expressions import Expression, Index, Place
from derive.expressions.base import N
from derive.expressions.building import number
from derive.expressions.sizes import Axis

ONE = number(1)


def delta(left: Place, right: Place) -> Expression:
    """Kronecker's delta of two places. An index that counts from 0 picks the same place as one that counts from 1."""
    size = next((place.size for place in (left, right) if isinstance(place, Index)), None)
    if size is None or left == right:
        return number(int(left == right))
    return e.Entry(e.Identity(size), left, right)


def delta_places(item: Expression) -> tuple[Place, Place] | None:
    match item:
        case e.Entry(e.Identity(), row, col) if row is not None and col is not None:
            return row, col
        case e.Indicator(e.Relation(Index() as left, "=", Index() as right)) if _alike(left, right):
            return left, right
    return None


def _alike(left: Index, right: Index) -> bool:
    return left.size == right.size and left.start == right.start


def at_place(item: N, old: Index, new: Place) -> N:
    """With `new` for an index. Where that counts as a number, and from another start, the difference is added."""
    shift = old.start - (new.start if isinstance(new, Index) else 1)
    if not shift:
        return e.substitute(item, {old: new})
    counter = e.fresh(e.Symbol("counter"), item.symbols)

    def marked(part: Any) -> Any:
        if old not in part.free_indices or isinstance(part, e.Member):
            return part
        if isinstance(part, e.Entry):
            return e.Entry(marked(part.operand), part.row, part.col)
        return counter if part == old else part.map_children(marked)

    return e.substitute(marked(item), {old: new, counter: new + shift if shift > 0 else new - -shift})


def is_polynomial(item: Expression) -> bool:
    """Whether the value is defined everywhere, so that a term may be computed and then left out."""
    for part in item.walk():
        match part:
            case e.Power(exponent=e.Number(value)) if value.is_integer and value > 0:
                continue
            case e.Divide(denominator=e.Number() | e.Count()):
                continue
            case e.Power() | e.Divide() | e.Apply() | e.Inverse():
                return False
    return True


class Opener:
    """Opens one nest of sums. `closed` rewrites the parts that need no opening."""

    def __init__(self, nest: Expression, closed: Callable[[Expression], Expression]) -> None:
        self.closed = closed
        self.names = [part for part in nest.walk() if isinstance(part, Index)]
        self.bound = set(nest.free_indices)
        self.summed: set[Index] = set()
        self.invented: set[Index] = set()

    def invent(self, size: Axis) -> Index | None:
        if size is None:
            return None
        index = Index(f"axis{len(self.invented)}_{len(self.names)}", size)
        self.invented.add(index)
        return index

    def entry(self, item: Expression, row: Place | None, col: Place | None) -> Expression:
        match item:
            case e.Identity() if row is not None and col is not None:
                return delta(row, col)
            case e.Ones():
                return ONE
            case e.Sum():
                return self.total(item, row, col)
            case e.Negate() | e.Expectation():
                return item.map_children(lambda operand: self.entry(operand, row, col))
            case e.Transpose(operand):
                return self.entry(operand, col, row)
            case e.Entry(operand, own_row, own_col):
                return self.entry(operand, row if own_row is None else own_row, col if own_col is None else own_col)
        if not item.free_indices & self.summed:
            return _plain_entry(self.closed(item), row, col)

        def same(part: Expression) -> Expression:
            return self.entry(part, None, None) if part.is_scalar else self.entry(part, row, col)

        match item:
            case e.Softmax(operand):
                along = self.invent(operand.cols or operand.rows)
                assert along is not None
                other = self.entry(operand, row, along) if operand.cols else self.entry(operand, along, None)
                return e.Divide(e.Apply("exp", same(operand)), e.Sum(e.Apply("exp", other), along))
            case e.Notation(body=body) if not isinstance(item, e.ExtremeEntry):
                return same(body)
            case e.Power(e.Norm(operand, order), e.Number(value)) if order == value:
                return self.sum_of_powers(operand, order)
            case e.Norm(operand, order) if order.is_finite:
                total = self.sum_of_powers(operand, order)
                return total if order == 1 else e.Apply("sqrt", total) if order == 2 else total ** (1 / order)
            case e.Inverse(operand) if item.is_scalar:
                return e.Divide(ONE, same(operand))
            case e.Add() | e.Multiply() | e.Divide() | e.Power() | e.Apply() | e.Extremum():
                return item.map_children(same)
            case e.Indicator(e.Relation(operator=operator) as condition) if not operator.startswith("succ"):
                return e.Indicator(condition.map_children(same))
            case e.MatMul(left, right):
                inner = self.invent(left.cols)
                return _over(e.Multiply(self.entry(left, row, inner), self.entry(right, inner, col)), inner)
            case e.Trace(operand):
                inner = self.invent(operand.rows)
                return _over(self.entry(operand, inner, inner), inner)
            case e.Diag(operand) if row is not None and col is not None:
                value = self.entry(operand, row, None) if operand.rows else self.entry(operand, None, row)
                return e.Multiply(delta(row, col), value)
            case e.Diag(operand):
                return self.entry(operand, row, row)
        return _plain_entry(self.closed(item), row, col)

    def sum_of_powers(self, operand: Expression, order: sympy.Number) -> Expression:
        row, col = self.invent(operand.rows), self.invent(operand.cols)
        value = self.entry(operand, row, col)
        value = value if order.is_even else e.Apply("abs", value)
        return _over(_over(value if order == 1 else e.Power(value, number(order)), col), row)

    def total(self, item: e.Sum, row: Place | None, col: Place | None) -> Expression:
        index, body, conditions = item.index, item.body, item.conditions
        if index in self.bound:
            index = e.fresh(index, self.names)
            self.names.append(index)
            body = e.substitute(body, {item.index: index})
            conditions = tuple(e.substitute(condition, {item.index: index}) for condition in conditions)
        self.bound.add(index)
        self.summed.add(index)
        opened = self.entry(body, row, col)
        match conditions:
            case (e.Relation(Index() as left, "!=", Index() as right),) if _alike(left, right) and is_polynomial(body):
                return e.Sum(e.Multiply(ONE - delta(left, right), opened), index)
        return e.Sum(opened, index, conditions)


def _plain_entry(item: Expression, row: Place | None, col: Place | None) -> Expression:
    return item if item.is_scalar else e.Entry(item, row, col)


def _over(body: Expression, index: Index | None) -> Expression:
    return body if index is None else e.Sum(body, index)
