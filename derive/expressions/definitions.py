"""Give a name to an expression or a function."""

from collections.abc import Callable

from derive.errors import InputError
from derive.expressions.base import Expression
from derive.expressions.building import Operand, as_expression
from derive.expressions.leaves import Index, Symbol
from derive.expressions.names import checked_name
from derive.expressions.notation import Named
from derive.expressions.substitution import substitute


def define(name: str, body: Operand, *, label: str = "") -> Named:
    """A symbol that prints as its name and means `body`."""
    return Named(checked_name(name), as_expression(body), label=label)


def function(name: str, parameters: list[Symbol | Index], body: Operand, *, label: str = "") -> Callable[..., Named]:
    """A function whose calls print as E(θ + v), or as `label` with #1, #2 for the arguments."""
    meaning = as_expression(body)

    def call(*operands: Operand) -> Named:
        if len(operands) != len(parameters):
            raise InputError(f"{name} takes {len(parameters)} arguments, not {len(operands)}")
        arguments: tuple[Expression, ...] = tuple(map(as_expression, operands))
        changed = {old: new for old, new in zip(parameters, arguments, strict=True) if old != new}
        return Named(checked_name(name), substitute(meaning, changed), arguments, label)

    return call
