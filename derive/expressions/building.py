"""Build expressions in Python: symbols, operators and functions."""

import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import sympy

from derive import ports
from derive.errors import InputError, ShapeError
from derive.expressions.analysis import Covariance, Derivative, Expectation
from derive.expressions.base import Expression
from derive.expressions.context import Context, declared
from derive.expressions.indexed import Entry, Member, Sum
from derive.expressions.leaves import Count, Identity, Index, Number, Ones, Symbol, Zeros
from derive.expressions.names import checked_name
from derive.expressions.notation import Inner, Softmax
from derive.expressions.operations import (
    Add,
    Apply,
    Block,
    Determinant,
    Diag,
    Divide,
    Inverse,
    MatMul,
    MatrixPower,
    Multiply,
    Negate,
    Norm,
    Power,
    Trace,
    Transpose,
)
from derive.expressions.sizes import Axes, axis, describe, size
from derive.expressions.statements import Gaussian, Operator, Random, Relation, Statement

SizeLike: TypeAlias = str | int | sympy.Expr | Count
Operand: TypeAlias = Expression | float | sympy.Basic


def number(value: int | sympy.Rational) -> Number:
    return Number(sympy.Rational(value))


def as_expression(value: Any) -> Expression:
    """Accept an expression, a number or a stock SymPy expression. A float means the decimal that it prints as."""
    if isinstance(value, Expression):
        return value
    if isinstance(value, numbers.Rational):
        return Number(sympy.Rational(int(value.numerator), int(value.denominator)))
    if isinstance(value, numbers.Real) and math.isfinite(value):
        digits = repr(float(value))
        return Number(sympy.Rational(digits), "" if "e" in digits else digits.removesuffix(".0"))
    if isinstance(value, sympy.Basic | sympy.MatrixBase):
        return ports.from_sympy(value)
    raise InputError(f"{value!r} is not an expression or a finite number; for LaTeX, call derive.parse")


def _size(value: SizeLike) -> sympy.Expr:
    return size(value.size if isinstance(value, Count) else value)


def scalar(name: str, *, positive: bool = False, label: str = "") -> Symbol:
    symbol = Symbol(checked_name(name), label=label)
    return declared(symbol, Context(hypotheses=(relation(symbol, ">", 0),))) if positive else symbol


def vector(name: str, length: SizeLike, *, label: str = "") -> Symbol:
    return Symbol(checked_name(name), axis(_size(length)), label=label)


def matrix(name: str, rows: SizeLike, cols: SizeLike, *, label: str = "") -> Symbol:
    return Symbol(checked_name(name), axis(_size(rows)), axis(_size(cols)), label=label)


def count(length: SizeLike) -> Expression:
    """A size as a scalar, for the N of 1/N."""
    value = _size(length)
    return Number(value) if value.is_Integer else Count(value)


def index(name: str, length: SizeLike, start: int = 1) -> Index:
    return Index(checked_name(name), _size(length), start)


def identity(length: SizeLike) -> Expression:
    return number(1) if _size(length) == 1 else Identity(_size(length))


def filled(value: int, axes: Axes) -> Expression:
    """Zeros or ones of any shape."""
    return number(value) if axes == (None, None) else (Ones if value else Zeros)(*axes)


def ones(rows: SizeLike, cols: SizeLike = 1) -> Expression:
    return filled(1, (axis(_size(rows)), axis(_size(cols))))


def zeros(rows: SizeLike, cols: SizeLike = 1) -> Expression:
    return filled(0, (axis(_size(rows)), axis(_size(cols))))


def add(left: Expression, right: Expression) -> Expression:
    # A sum that carries declarations stays whole in memory, but a + b + c must print flat.
    if not isinstance(left, Add):
        return Add((left, right))
    total = Add((*left.terms, right))
    carried = left.__dict__.get("declarations")
    return declared(total, carried) if carried else total


def subtract(left: Expression, right: Expression) -> Expression:
    return add(left, Negate(right))


multiply, divide = Multiply, Divide


def times(left: Expression, right: Expression) -> Expression:
    """What writing two things side by side means."""
    return Multiply(left, right) if left.is_scalar or right.is_scalar else MatMul(left, right)


def matmul(left: Expression, right: Expression) -> Expression:
    """As NumPy's `@`: a vector on the left is a row, unless a row follows it."""
    if left.cols is None and left.rows is not None and left.rows == right.rows:
        return MatMul(Transpose(left), right)
    return MatMul(left, right)


def power(base: Expression, exponent: Expression) -> Expression:
    """The matrix power of a matrix; elementwise for a vector."""
    if len(base.shape) < 2:
        return Power(base, exponent)
    if not (isinstance(exponent, Number) and exponent.value.is_integer and exponent.value != 0):
        raise ShapeError(f"{base} is {describe(base.axes)}, so its power must be a non-zero integer, not {exponent}")
    whole = int(exponent.value)
    repeated = base if abs(whole) == 1 else MatrixPower(base, abs(whole))
    return repeated if whole > 0 else Inverse(repeated)


def transpose(operand: Expression) -> Expression:
    return operand if operand.is_scalar else Transpose(operand)


def entry(operand: Expression, *keys: Any) -> Expression:
    """`y[i]`, `X[i, j]`, `X[i, :]` (a row), `X[:, j]`, or a family's member. Fixed places count from 1."""
    places: list[Any] = [None if isinstance(key, slice) and key == slice(None) else as_expression(key) for key in keys]
    if isinstance(operand, Symbol) and operand.family:
        return Member(operand, tuple(places))
    if len(places) != len(operand.shape):
        raise ShapeError(f"{operand} is {describe(operand.axes)}, so it takes {len(operand.shape)} indices")
    return Entry(operand, None, *places) if operand.rows is None else Entry(operand, *places)


def relation(left: Operand, operator: Operator, right: Operand) -> Relation:
    """Compare two expressions; a plain 0 takes the shape of the other side."""
    first, second = as_expression(left), as_expression(right)
    zero = number(0)
    return Relation(
        filled(0, second.axes) if first == zero else first,
        operator,
        filled(0, first.axes) if second == zero else second,
    )


def norm(operand: Operand, order: float = 2) -> Expression:
    """The p-norm of the entries; for a matrix, order 2 is Frobenius's norm."""
    if not order >= 1:
        raise InputError(f"a norm's order is at least 1, not {order}")
    return Norm(as_expression(operand), sympy.oo if order == math.inf else sympy.Rational(str(order)))


def inner(left: Operand, right: Operand) -> Expression:
    return Inner(as_expression(left), as_expression(right))


def total(body: Operand, over: Index) -> Expression:
    """The sum over an index."""
    return Sum(as_expression(body), over)


def block(rows: Sequence[Sequence[Operand]]) -> Expression:
    return Block(tuple(tuple(as_expression(item) for item in row) for row in rows))


def derivative(body: Operand, variable: Expression) -> Expression:
    """The derivative as written, for use in a claim or a step; `gradient` works it out."""
    return Derivative(as_expression(body), variable)


def random(variable: Expression) -> Statement:
    """The hypothesis that a symbol is random."""
    return Random(variable)


def gaussian(variable: Expression, mean: Operand, spread: Operand) -> Statement:
    """That a variable is normal, with this mean and this variance or covariance matrix."""
    return Gaussian(variable, relation(variable, "=", mean).right, as_expression(spread))


def covariance(left: Expression, right: Expression) -> Expression:
    return Covariance(left, right)


def variance(operand: Expression) -> Expression:
    return Covariance(operand, operand)


def _unary(build: Callable[[Expression], Expression]) -> Callable[[Operand], Expression]:
    return lambda operand: build(as_expression(operand))


def elementwise(name: str) -> Callable[[Operand], Expression]:
    """A function of the table `FUNCTIONS`, by its name."""
    return _unary(lambda operand: Apply(name, operand))


inverse, trace, det, diag = _unary(Inverse), _unary(Trace), _unary(Determinant), _unary(Diag)
softmax, expectation = _unary(Softmax), _unary(Expectation)
exp, log, sqrt, sigmoid, tanh, absolute = map(elementwise, ("exp", "log", "sqrt", "sigmoid", "tanh", "abs"))
