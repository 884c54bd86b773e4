"""Nodes that only change how something is written. Whatever computes with one uses its `body`."""

from dataclasses import field

import sympy

from derive.caching import cached_property
from derive.expressions.base import Expression, clash, node
from derive.expressions.leaves import Ones
from derive.expressions.operations import (
    Add,
    Apply,
    Divide,
    MatMul,
    Multiply,
    Negate,
    Norm,
    Trace,
    Transpose,
    common_axes,
)
from derive.expressions.sizes import SCALAR, Axes


class Notation(Expression):
    body: Expression

    def _axes(self) -> Axes:
        return self.body.axes


@node
class Named(Notation):
    """A defined symbol or a call of a defined function: H, x_i or E(θ + v).

    `body` is its meaning, with the `arguments` already in place. `label` is its LaTeX, with #1, #2 for them.
    """

    name: str
    body: Expression
    arguments: tuple[Expression, ...] = ()
    label: str = field(default="", compare=False)


@node
class Bracket(Notation):
    """Brackets that precedence does not need, but the reader does."""

    body: Expression


@node
class Inner(Notation):
    left: Expression
    right: Expression

    def _axes(self) -> Axes:
        common_axes("take the inner product of {} and {}", self.left, self.right)
        return SCALAR

    @cached_property
    def body(self) -> Expression:  # type: ignore[override]
        if self.left.is_scalar:
            return Multiply(self.left, self.right)
        if self.left.rows is None:
            return MatMul(self.left, Transpose(self.right))
        product = MatMul(Transpose(self.left), self.right)
        return product if product.is_scalar else Trace(product)


@node
class Softmax(Notation):
    """Of a column, or of each row of a matrix."""

    operand: Expression

    def _axes(self) -> Axes:
        if self.operand.is_scalar:
            raise clash("take the softmax of {}", self.operand)
        return self.operand.axes

    @cached_property
    def body(self) -> Expression:  # type: ignore[override]
        powers = Apply("exp", self.operand)
        if self.cols is None:
            return Divide(powers, MatMul(Transpose(Ones(self.rows)), powers))
        return Divide(powers, MatMul(powers, Ones(self.cols, self.cols)))


@node
class ExtremeEntry(Notation):
    """The largest or the least entry of a vector."""

    which: str  # max or min
    operand: Expression

    def _axes(self) -> Axes:
        if len(self.operand.shape) != 1:
            raise clash(f"take the {self.which} of {{}}", self.operand, hint="it must be a vector")
        return SCALAR

    @cached_property
    def body(self) -> Expression:  # type: ignore[override]
        """Shifted until no entry is negative, the largest is the ∞-norm. That is exact, but of no use in floats."""
        signed, shift = self.operand if self.which == "max" else Negate(self.operand), Norm(self.operand, sympy.oo)
        largest = Add((Norm(Add((signed, Multiply(shift, Ones(*self.operand.axes)))), sympy.oo), Negate(shift)))
        return largest if self.which == "max" else Negate(largest)
