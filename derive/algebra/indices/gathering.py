"""Gather a scalar in indices back into an array: products and sums contract, index by index, into matrix products."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce

from derive import expressions as e
from derive.algebra.indices.entries import ONE, at_place, delta_places
from derive.expressions import Expression, Index
from derive.expressions.building import count, filled, number, times

_MOST_STEPS = 4000


class NoMatrixFormError(Exception):
    """Carries the indices that stand in the way."""

    def __init__(self, indices: Iterable[Index]) -> None:
        self.indices = set(indices)


def flip(item: Expression) -> Expression:
    """The transpose, without doubling one."""
    match item:
        case _ if item.is_scalar:
            return item
        case e.Transpose(operand):
            return operand
        case e.Identity() | e.Diag() if item.rows == item.cols:
            return item
        case e.MatMul(left, right) if len(item.shape) == 2:
            return _matmul(flip(right), flip(left))
    return e.Transpose(item)


def _matmul(left: Expression, right: Expression) -> Expression:
    """Products of matrices print without brackets."""
    if isinstance(right, e.MatMul) and len(right.left.shape) == 2:
        return e.MatMul(_matmul(left, right.left), right.right)
    return e.MatMul(left, right)


def _product(factors: Sequence[Expression]) -> Expression:
    return reduce(e.Multiply, factors) if factors else ONE


@dataclass
class _Network:
    """A product of scalar factors, summed over the `bound` indices."""

    factors: list[Expression] = field(default_factory=list)
    bound: list[Index] = field(default_factory=list)
    negative: bool = False

    def take(self, item: Expression) -> "_Network":
        match item:
            case e.Multiply(left, right):
                self.take(left).take(right)
            case e.Negate(operand):
                self.negative ^= True
                self.take(operand)
            case e.Sum(body, index, ()) if index not in self.bound:
                self.bound.append(index)
                self.take(body)
            case e.Divide(top, bottom) if top.free_indices - bottom.free_indices and not _is_exp(top):
                self.take(top).factors.append(e.Divide(ONE, bottom))
            case _ if item != ONE:
                self.factors.append(item)
        return self

    def scalar(self, factors: Sequence[Expression], without: Index | None = None) -> Expression:
        body = reduce(e.Sum, [index for index in reversed(self.bound) if index != without], _product(factors))
        return -body if self.negative else body


def _is_exp(item: Expression) -> bool:
    return isinstance(item, e.Apply) and item.function == "exp"


def _moved(factors: Sequence[Expression], old: Index, new: e.Place) -> list[Expression]:
    return [at_place(factor, old, new) if old in factor.free_indices else factor for factor in factors]


class Gatherer:
    """`invented` indices stand for axes of the input, so no sum over one of them may remain."""

    def __init__(self, invented: set[Index]) -> None:
        self.invented = invented
        self.steps = 0

    def gather(self, item: Expression, *axes: Index) -> Expression:
        """The scalar, column or matrix whose entry at `axes` is the item. Other free indices stay free."""
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise NoMatrixFormError(())
        if isinstance(item, e.Negate):
            return -self.gather(item.operand, *axes)
        used = [index for index in axes if index in item.free_indices]
        if len(used) < len(axes):
            return _spread(self.gather(item, *used), used, axes)
        if places := delta_places(item):
            return self.of_entry(e.Entry(e.Identity(axes[0].size), *places), axes) if axes else _as_delta(item)

        def whole(part: Expression) -> Expression:
            return self.gather(part, *axes)

        def scaled(part: Expression) -> Expression:
            return whole(part) if part.free_indices & set(axes) else self.gather(part)

        match item:
            case e.Entry():
                return self.of_entry(item, axes)
            case e.Sum(body, index, conditions) if conditions:
                if blocked := {inner for condition in conditions for inner in condition.free_indices} & set(axes):
                    raise NoMatrixFormError(blocked)
                return e.Sum(whole(body), index, conditions)
            case e.Multiply() if not axes:
                return item.map_children(whole)
            case e.Sum() | e.Multiply():
                return self.contract(_Network().take(item), axes)
            case e.Add() | e.Apply() | e.Expectation():
                return item.map_children(whole)
            case e.Divide() | e.Extremum():
                return _as_softmax(item.map_children(scaled))
            case e.Power(base, exponent) if not exponent.free_indices & set(axes):
                return e.Power(whole(base), self.gather(exponent))
            case e.Indicator(condition) if not (axes and condition.operator == "!="):
                return e.Indicator(condition.map_children(whole))
        if axes:
            raise NoMatrixFormError(axes)
        return item

    def of_entry(self, item: e.Entry, axes: Sequence[Index]) -> Expression:
        operand, row, col = item.operand, item.row, item.col
        if blocked := operand.free_indices & set(axes):
            raise NoMatrixFormError(blocked)
        if not axes:
            return item
        if row == col:
            return e.Diag(operand)
        kept = (None if row in axes else row, None if col in axes else col)
        part = operand if kept == (None, None) else e.Entry(operand, *kept)
        return part if row == axes[0] else flip(part)

    def matrix(self, factors: Sequence[Expression], row: Index, col: Index) -> Expression:
        """The elementwise product, built the way round in which most of its symbols are written."""
        vote = 0
        for part in (part for factor in factors for part in factor.walk()):
            if isinstance(part, e.Entry) and isinstance(part.operand, e.Symbol | e.Named):
                vote += ((part.row, part.col) == (row, col)) - ((part.row, part.col) == (col, row))
        if vote < 0:
            return flip(_product([self.gather(factor, col, row) for factor in factors]))
        return _product([self.gather(factor, row, col) for factor in factors])

    def column(self, factors: Sequence[Expression], index: Index) -> Expression:
        return _product([self.gather(factor, index) for factor in factors]) if factors else e.Ones(index.size)

    def contract(self, network: _Network, axes: Sequence[Index]) -> Expression:
        factors, bound = network.factors, network.bound
        live = {*bound, *axes}
        for place, factor in enumerate(factors):
            others = factors[:place] + factors[place + 1 :]
            places = delta_places(factor)
            for old, new in (places, places[::-1]) if places else ():
                if old == new:
                    return self.gather(network.scalar(others), *axes)
                if isinstance(old, Index) and old in bound:
                    return self.gather(network.scalar(_moved(others, old, new), without=old), *axes)
                if (new, old) == tuple(axes):
                    return e.Diag(self.gather(network.scalar(_moved(others, axes[1], axes[0])), axes[0]))
            if isinstance(factor, e.Add) and bound and (len(factor.free_indices & live) > 2 or _has_delta(factor)):
                ways = [[*factors[:place], term, *factors[place + 1 :]] for term in factor.terms]
                return e.Add(tuple(self.gather(network.scalar(way), *axes) for way in ways))
        try:
            return self.eliminated(network, axes)
        except NoMatrixFormError as error:
            keepable = [index for index in bound if index not in self.invented]
            kept = next((index for index in keepable if index in error.indices), None)
            if kept is None:
                raise
            return e.Sum(self.gather(network.scalar(factors, without=kept), *axes), kept)

    def eliminated(self, network: _Network, axes: Sequence[Index]) -> Expression:
        factors, bound = list(network.factors), list(network.bound)
        live = {*bound, *axes}
        for factor in factors:
            if len(factor.free_indices & live) > 2:
                raise NoMatrixFormError(factor.free_indices & live)

        def neighbours(index: Index) -> list[Index]:
            found = (other for factor in factors if index in factor.free_indices for other in factor.free_indices)
            return list(dict.fromkeys(other for other in found if other in live and other != index))

        def on(*indices: Index) -> list[Expression]:
            return [factor for factor in factors if factor.free_indices & live == set(indices)]

        while bound:
            index = min(reversed(bound), key=lambda candidate: len(neighbours(candidate)))
            bound.remove(index)
            gone = {index}
            match neighbours(index):
                case []:
                    new = self.total(on(index), index) if on(index) else count(index.size)
                case [other] if other in bound and neighbours(other) == [index] and not on(index) + on(other):
                    bound.remove(other)
                    new = self.total(on(other, index), other, index)
                case [other]:
                    matrix = self.matrix(on(other, index), other, index)
                    new = e.Entry(_matmul(matrix, self.column(on(index), index)), other)
                case [row, col]:
                    row, col = (col, row) if (col, row) == tuple(axes) else (row, col)
                    left = self.matrix(on(row, index), row, index)
                    left = e.MatMul(left, e.Diag(self.column(on(index), index))) if on(index) else left
                    new = e.Entry(_matmul(left, self.matrix(on(index, col), index, col)), row, col)
                case _:
                    raise NoMatrixFormError(live)
            first = next((place for place, factor in enumerate(factors) if factor.free_indices & gone), 0)
            factors = [*factors[:first], new, *(old for old in factors[first:] if not old.free_indices & gone)]

        array = [self.column(on(*axes), *axes)] if len(axes) == 1 else []
        if len(axes) == 2:
            row, col = axes
            if on(row, col):
                chain = [e.Diag(self.column(on(row), row))] if on(row) else []
                chain += [self.matrix(on(row, col), row, col)]
                chain += [e.Diag(self.column(on(col), col))] if on(col) else []
            else:
                chain = [self.column(on(row), row), flip(self.column(on(col), col))]
            array = [reduce(_matmul, chain)]
        result = reduce(times, [self.gather(factor) for factor in on()] + array or [ONE])
        return -result if network.negative else result

    def total(self, factors: Sequence[Expression], *indices: Index) -> Expression:
        """The sum of a product over all its indices, as a norm or an inner product."""

        def array(parts: Sequence[Expression]) -> Expression:
            return self.column(parts, *indices) if len(indices) == 1 else self.matrix(parts, *indices)

        def upright(part: Expression) -> Expression:
            return part.operand if isinstance(part, e.Transpose) and len(indices) == 2 else part

        match factors:
            case [e.Power(base, e.Number(2))]:
                return e.Power(e.Norm(upright(array([base]))), number(2))
            case [e.Apply("abs", operand)] if len(indices) == 1:
                return e.Norm(array([operand]), number(1).value)
            case [_]:
                whole = upright(array(factors))
                summed = e.MatMul(e.Transpose(e.Ones(whole.rows)), whole)
                return summed if summed.is_scalar else e.MatMul(summed, e.Ones(whole.cols))
        product = _matmul(flip(array(factors[:1])), array(factors[1:]))
        return product if product.is_scalar else e.Trace(product)


def _has_delta(item: Expression) -> bool:
    if isinstance(item, e.Add | e.Negate | e.Multiply | e.Sum):
        return any(map(_has_delta, item.args))
    return delta_places(item) is not None


def _as_delta(item: Expression) -> Expression:
    match item:
        case e.Entry(e.Identity(), Index() as row, Index() as col) if row.start == col.start:
            return e.Indicator(e.Relation(row, "=", col))
    return item


def _spread(item: Expression, used: Sequence[Index], axes: Sequence[Index]) -> Expression:
    """Repeat an array along the axes that it lacks."""
    if not used:
        ones = filled(1, (axes[0].size, axes[1].size if len(axes) == 2 else None))
        if item == number(0):
            return filled(0, ones.axes)
        return ones if item == ONE else e.Multiply(item, ones)
    if used[0] == axes[0]:
        return e.MatMul(item, e.Transpose(e.Ones(axes[1].size)))
    return e.MatMul(e.Ones(axes[0].size), flip(item))


def _as_softmax(item: Expression) -> Expression:
    match item:
        case e.Divide(e.Apply("exp", operand) as powers, bottom) if not item.is_scalar:
            if item.cols is None:
                return e.Softmax(operand) if bottom == e.MatMul(e.Transpose(e.Ones(item.rows)), powers) else item
            if bottom == e.MatMul(e.MatMul(powers, e.Ones(item.cols)), e.Transpose(e.Ones(item.cols))):
                return e.Softmax(operand)
            match bottom:
                case e.MatMul(e.Ones(), e.Transpose(e.MatMul(e.Apply("exp", other), e.Ones()))) if (
                    other == flip(operand) or flip(other) == operand
                ):
                    return e.Transpose(e.Softmax(other))
    return item
