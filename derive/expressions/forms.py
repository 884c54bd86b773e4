"""Small questions about what an expression is, whatever its names and brackets."""

import math
from fractions import Fraction
from typing import Any

from derive.expressions.base import Expression, Node
from derive.expressions.leaves import Number, Zeros
from derive.expressions.notation import Bracket, Inner, Named, Notation
from derive.expressions.operations import Add, Divide, Multiply, Negate


def has(item: Node, kinds: Any) -> bool:
    """Whether it, or any part of it, is an instance of these."""
    return any(isinstance(part, kinds) for part in item.walk())


def bare(item: Expression) -> Expression:
    """What its outermost names and brackets stand for."""
    while isinstance(item, Named | Bracket | Inner):
        item = item.body
    return item


def is_zero(item: Expression) -> bool:
    """Whether it is written as 0, of any shape."""
    return isinstance(item := bare(item), Zeros) or (isinstance(item, Number) and item.value == 0)


def constant_value(expression: Expression) -> Fraction | None:
    """The rational number that plain arithmetic on numbers gives, or None."""
    match expression:
        case Number(value):
            return Fraction(value.p, value.q)
        case Notation(body=body):
            return constant_value(body)
        case Negate(inner) if (value := constant_value(inner)) is not None:
            return -value
        case Add() | Multiply() if not expression.symbols:
            parts = [part for part in map(constant_value, expression.args) if part is not None]
            whole = sum(parts, Fraction()) if isinstance(expression, Add) else math.prod(parts, start=Fraction(1))
            return whole if len(parts) == len(expression.args) else None
        case Divide(top, bottom) if (above := constant_value(top)) is not None and (below := constant_value(bottom)):
            return above / below
    return None
