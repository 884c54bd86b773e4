"""Derivatives and moments, as written and not yet worked out."""

from derive.caching import cached_property
from derive.errors import InputError, UnsupportedError
from derive.expressions.base import Expression, clash, node
from derive.expressions.indexed import Entry, Member
from derive.expressions.leaves import Symbol
from derive.expressions.notation import Notation
from derive.expressions.operations import Transpose, common_axes
from derive.expressions.sizes import Axes, describe


def base_symbol(variable: Expression) -> Symbol:
    """The symbol that a variable is, or is an entry, a row, a member or the transpose of."""
    match variable:
        case Symbol():
            return variable
        case Member(symbol=inner) | Entry(operand=inner) | Transpose(inner) | Notation(body=inner):
            return base_symbol(inner)
    raise InputError(f"{variable} is not a symbol, nor a part of one")


@node
class Derivative(Expression):
    """The partial derivative by a variable (see `base_symbol`), whose entries are taken as independent.

    That of a scalar has the variable's shape, and that by a scalar has the body's. That of a vector by a
    vector is the Jacobian, with a row for each entry of the body. Other layouts are its `Transpose`.
    """

    body: Expression
    variable: Expression

    def _axes(self) -> Axes:
        base_symbol(self.variable)
        if self.body.is_scalar or self.variable.is_scalar:
            return self.variable.axes if self.body.is_scalar else self.body.axes
        if len(self.body.shape) == len(self.variable.shape) == 1:
            return self.body.shape[0], self.variable.shape[0]
        raise UnsupportedError(
            f"the derivative of {self.body}, {describe(self.body.axes)}, by {self.variable}, "
            f"{describe(self.variable.axes)}, has more than two axes; differentiate by one entry instead"
        )


@node
class At(Expression):
    """The body where a symbol has a given value: a derivative is taken first and evaluated after."""

    body: Expression
    symbol: Symbol
    value: Expression

    outside = ("value",)

    @property
    def bound(self) -> tuple[Symbol, ...]:
        return (self.symbol,)

    def _axes(self) -> Axes:
        common_axes("set {} to {}", self.symbol, self.value)
        return self.body.axes

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return self.body.symbols - {self.symbol} | self.value.symbols


@node
class Expectation(Expression):
    """Over all the symbols that the hypotheses make random."""

    operand: Expression

    def _axes(self) -> Axes:
        return self.operand.axes


@node
class Covariance(Expression):
    """𝔼[(left − 𝔼 left)(right − 𝔼 right)ᵀ] of scalars or columns; a variance has equal sides."""

    left: Expression
    right: Expression

    def _axes(self) -> Axes:
        if self.left.cols is not None or self.right.cols is not None:
            raise clash("take the covariance of {} and {}", self.left, self.right)
        return self.left.rows, self.right.rows
