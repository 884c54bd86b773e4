"""Refuse what would be too large to work with once its definitions and powers are written out."""

import math

from derive import expressions as e
from derive.tex.limits import MAX_DEPTH, MAX_PARTS, MAX_POWER, past
from derive.tex.source import Span


def _magnitude(item: e.Expression) -> float:
    """An upper estimate of an exponent, in which a symbol counts as 1."""
    match item:
        case e.Number(value):
            return float(min(max(abs(value.p), value.q if abs(value.p) == 1 else 1), 1e300))
        case e.Add(terms):
            return sum(map(_magnitude, terms))
        case e.Power(base, exponent):
            return math.exp(min(700, math.log(max(_magnitude(base), 1)) * _magnitude(exponent)))
        case e.Notation(body=body):
            return _magnitude(body)
        case e.Multiply() | e.Divide() | e.Negate() | e.Inverse():
            return math.prod(max(_magnitude(child), 1) for child in item.args)
    return 1


def check_expansion(item: e.Node, span: Span) -> None:
    measured: dict[int, tuple[int, int, float]] = {}

    def measure(part: e.Node, level: int) -> tuple[int, int, float]:
        if id(part) not in measured:
            if level > MAX_DEPTH:
                raise past(span, "the depth of operations", MAX_DEPTH)
            depth, parts, power = 0, 1, 1.0
            for child in part.args:
                inner = measure(child, level + 1)
                depth, parts, power = max(depth, inner[0]), parts + inner[1], max(power, inner[2])
            if parts > MAX_PARTS:
                raise past(span, "the number of operations, with definitions written out,", MAX_PARTS)
            if isinstance(part, e.Power | e.MatrixPower):
                exponent = part.exponent if isinstance(part.exponent, int) else _magnitude(part.exponent)
                if exponent > MAX_POWER or (power := max(power, measured[id(part.base)][2] * exponent)) > MAX_POWER:
                    raise past(span, "the exponent", MAX_POWER)
            measured[id(part)] = depth + 1, parts, power
        return measured[id(part)]

    if measure(item, 0)[0] > MAX_DEPTH:
        raise past(span, "the depth of operations", MAX_DEPTH)
