"""Arithmetic and linear algebra. Only a product or a quotient mixes a scalar with an array."""

from typing import Literal

import sympy

from derive.errors import ShapeError
from derive.expressions.base import Expression, clash, node
from derive.expressions.sizes import SCALAR, Axes, axis, length_of


def common_axes(action: str, first: Expression, *others: Expression, hint: str = "") -> Axes:
    for other in others:
        if other.axes != first.axes:
            raise clash(action, first, other, hint=hint if first.is_scalar or other.is_scalar else "")
    return first.axes


def _scaled_axes(action: str, left: Expression, right: Expression) -> Axes:
    if left.is_scalar or right.is_scalar:
        return right.axes if left.is_scalar else left.axes
    return common_axes(action, left, right)


def _square_axes(action: str, operand: Expression) -> Axes:
    if operand.rows != operand.cols:
        raise clash(action, operand, hint="it must be square")
    return operand.axes


@node
class Add(Expression):
    """A sum of two or more terms; a subtracted term is a `Negate`."""

    terms: tuple[Expression, ...]

    def _axes(self) -> Axes:
        for term in self.terms[1:]:
            action, shown = ("subtract {1} from {0}", term.operand) if isinstance(term, Negate) else (None, term)
            hint = "nothing broadcasts, so multiply the scalar by ones or by the identity"
            common_axes(action or "add {} and {}", self.terms[0], shown, hint=hint)
        return self.terms[0].axes


@node
class Negate(Expression):
    operand: Expression

    def _axes(self) -> Axes:
        return self.operand.axes


@node
class Multiply(Expression):
    """A scalar times anything, or the elementwise product of two arrays of one shape."""

    left: Expression
    right: Expression

    def _axes(self) -> Axes:
        return _scaled_axes("multiply {} and {} elementwise", self.left, self.right)


@node
class Divide(Expression):
    """Elementwise; either side may be a scalar."""

    numerator: Expression
    denominator: Expression

    def _axes(self) -> Axes:
        return _scaled_axes("divide {} by {}", self.numerator, self.denominator)


@node
class Power(Expression):
    """Elementwise, with a scalar exponent. Unless that is an integer, the base is not negative."""

    base: Expression
    exponent: Expression

    def _axes(self) -> Axes:
        if not self.exponent.is_scalar:
            raise clash("raise {} to the power {}", self.base, self.exponent)
        return self.base.axes


@node
class Apply(Expression):
    """A function of the table `FUNCTIONS`, elementwise."""

    function: str
    operand: Expression

    def _axes(self) -> Axes:
        return self.operand.axes


@node
class Extremum(Expression):
    """The larger or smaller of two, elementwise; either may be a scalar."""

    which: Literal["max", "min"]
    left: Expression
    right: Expression

    def _axes(self) -> Axes:
        return _scaled_axes(f"take the {self.which} of {{}} and {{}}", self.left, self.right)


@node
class MatMul(Expression):
    """A product of two arrays. A row times a column is a scalar; a column times a row is a matrix."""

    left: Expression
    right: Expression

    def _axes(self) -> Axes:
        if self.left.cols != self.right.rows or self.left.is_scalar or self.right.is_scalar:
            raise clash("multiply {} by {}", self.left, self.right)
        return self.left.rows, self.right.cols


@node
class Transpose(Expression):
    operand: Expression

    def _axes(self) -> Axes:
        return self.operand.cols, self.operand.rows


@node
class Inverse(Expression):
    """Of a square matrix, or of a scalar."""

    operand: Expression

    def _axes(self) -> Axes:
        return _square_axes("invert {}", self.operand)


@node
class MatrixPower(Expression):
    """A square matrix times itself; the exponent is a positive integer."""

    base: Expression
    exponent: int

    def _axes(self) -> Axes:
        return _square_axes("take a power of {}", self.base)


@node
class Trace(Expression):
    operand: Expression

    def _axes(self) -> Axes:
        _square_axes("take the trace of {}", self.operand)
        return SCALAR


@node
class Determinant(Expression):
    operand: Expression

    def _axes(self) -> Axes:
        _square_axes("take the determinant of {}", self.operand)
        return SCALAR


@node
class Rank(Expression):
    operand: Expression


@node
class Diag(Expression):
    """The diagonal matrix of a vector, or the diagonal of a square matrix as a column."""

    operand: Expression

    def _axes(self) -> Axes:
        if len(self.operand.shape) == 1:
            return self.operand.shape[0], self.operand.shape[0]
        return _square_axes("take the diagonal of {}", self.operand)[0], None


@node
class Norm(Expression):
    """The p-norm of all entries, so order 2 of a matrix is Frobenius's. The order is at least 1, or `sympy.oo`."""

    operand: Expression
    order: sympy.Number = sympy.Integer(2)


@node
class Block(Expression):
    """A matrix or a vector written out, as rows of blocks or of scalars."""

    blocks: tuple[tuple[Expression, ...], ...]

    def _axes(self) -> Axes:
        top = self.blocks[0]
        for row in self.blocks:
            if len(row) != len(top):
                raise ShapeError(f"the rows of a matrix have {len(top)} and {len(row)} entries")
            for block, above in zip(row, top, strict=True):
                if block.rows != row[0].rows:
                    raise clash("put {} beside {}", row[0], block)
                if block.cols != above.cols:
                    raise clash("put {} above {}", above, block)
        height = sum(length_of(row[0].rows) for row in self.blocks)
        return axis(height), axis(sum(length_of(block.cols) for block in top))
