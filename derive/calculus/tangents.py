"""The chain rule through an undefined function: near a point, it is its tangent there."""

from typing import Any

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions import Expression, Symbol
from derive.expressions.building import times, transpose


def is_bare_slope(item: e.Node) -> bool:
    """f′(u) or ∇f(u), which no rule works out."""
    match item:
        case e.At(body):
            return is_bare_slope(body)
        case e.Derivative(e.Call(_, arguments), Symbol() as by):
            return [argument for argument in arguments if by in argument.symbols] == [by]
    return False


def calls_through(item: e.Node, symbol: Symbol) -> bool:
    return any(isinstance(part, e.Call) and symbol in part.symbols for part in item.walk())


def with_tangents(item: Expression, symbol: Symbol, frozen: Symbol) -> Expression:
    """The same value and first derivative where the symbol equals the frozen one, with it in no call."""
    taken = {part.name for part in item.walk() if isinstance(part, Symbol | e.Named)}
    name = next((letter for letter in ("u", "z", "s", "xi") if letter not in taken), "argument")

    def visit(part: Any) -> Any:
        if not calls_through(part, symbol):
            return part
        if is_bare_slope(part) or getattr(part, "inverted", False):
            raise UnsupportedError(f"cannot differentiate {part} by {symbol}")
        if not isinstance(part, e.Call):
            return visit(part.body) if isinstance(part, e.Named) else part.map_children(visit)
        there = e.substitute(part, {symbol: frozen})
        terms: list[Expression] = [there]
        for place, (argument, point) in enumerate(zip(part.arguments, there.arguments, strict=True)):
            if symbol in argument.symbols:
                slot = Symbol(name, *argument.axes)
                call = e.Call(part.function, (*there.arguments[:place], slot, *there.arguments[place + 1 :]))
                slope, step = e.At(e.Derivative(call, slot), slot, point), visit(argument) - point
                terms.append(_change(slope, step, part))
        return e.Add(tuple(terms))

    return visit(item)


def _change(slope: Expression, step: Expression, call: e.Call) -> Expression:
    if call.is_scalar or step.is_scalar:
        return e.Inner(slope, step) if call.is_scalar else step * slope
    change = times(slope, step if step.cols is None else transpose(step))
    return change if call.cols is None else transpose(change)
