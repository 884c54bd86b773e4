"""Split the logarithm of a likelihood before differentiating it."""

from collections.abc import Sequence

from derive import expressions as e
from derive.expressions import Expression, Symbol


def with_logs_split(loss: Expression, symbol: Symbol, facts: Sequence[e.Statement]) -> Expression:
    """A loss with the same derivatives, in which log ∏ is ∑ log, and a label picks one of two logarithms.

    Only logarithms that enter the loss linearly are split. Their values do not reach a derivative, so it is no
    matter that a factor may be negative.
    """

    def is_switch(first: Expression, second: Expression) -> bool:
        """Whether these are y and 1 − y, for a label y in {0, 1}."""
        zero, one = e.building.number(0), e.building.number(1)
        is_label = symbol not in first.symbols and e.InSet(first, (zero, one)) in facts
        return is_label and e.unfold(second) == one - first

    def visit(part: Expression) -> Expression:
        match part:
            case e.Add() | e.Negate() | e.Sum():
                return part.map_children(lambda child: visit(child) if isinstance(child, Expression) else child)
            case e.Multiply(left, right) if symbol not in left.symbols or symbol not in right.symbols:
                return e.Multiply(*(visit(side) if symbol in side.symbols else side for side in (left, right)))
            case e.Divide(top, bottom) if symbol not in bottom.symbols:
                return e.Divide(visit(top), bottom)
            case e.Apply("log", e.Add((e.Multiply(y, first), e.Multiply(other, second)))) if (
                part.is_scalar and is_switch(y, other)
            ):
                return y * _logarithm(first, symbol) + other * _logarithm(second, symbol)
            case e.Apply("log", e.Sum(body, index, (e.Relation(place, "=", label),) as pick)) if (
                place == index and index not in label.free_indices
            ):  # the one term that a class label picks
                return e.Sum(e.Apply("log", body), index, pick)
            case e.Apply("log", operand) if part.is_scalar and any(map(_needs_splitting, operand.walk())):
                return _logarithm(operand, symbol)
        return part

    return visit(loss)


def _logarithm(part: Expression, symbol: Symbol) -> Expression:
    """Up to terms that are free of the symbol."""
    match part:
        case _ if symbol not in part.symbols:
            return e.building.number(0)
        case e.Product(body, index, conditions):
            return e.Sum(_logarithm(body, symbol), index, conditions)
        case e.Multiply(left, right):
            return _logarithm(left, symbol) + _logarithm(right, symbol)
        case e.Divide(top, bottom):
            return _logarithm(top, symbol) - _logarithm(bottom, symbol)
        case e.Power(base, exponent):
            return exponent * (e.Apply("log", base) if symbol in exponent.symbols else _logarithm(base, symbol))
        case e.Operation("binomial", meaning=e.Expression() as meaning):
            return _logarithm(meaning, symbol)
        case e.Apply("gamma" | "factorial" as name, operand):
            return e.Apply("loggamma", operand if name == "gamma" else operand + 1)
        case e.Named(body=body):
            return _logarithm(body, symbol)
        case e.Apply("exp", operand):
            return operand
    return e.Apply("log", part)


def _needs_splitting(part: e.Node) -> bool:
    is_gamma = getattr(part, "function", "") in ("gamma", "factorial") or getattr(part, "name", "") == "binomial"
    return (
        is_gamma
        or isinstance(part, e.Product)
        or (isinstance(part, e.Power) and not isinstance(part.exponent, e.Number))
    )
