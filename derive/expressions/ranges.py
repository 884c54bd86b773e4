"""The range of an integral or a series, where a named law in it sets one."""

import dataclasses
from functools import lru_cache
from typing import Any, TypeVar

from derive.errors import UnsupportedError
from derive.expressions.base import Expression
from derive.expressions.binders import Accumulation, Infinity, Series
from derive.expressions.indexed import Indicator
from derive.expressions.notation import Notation
from derive.expressions.operations import Negate
from derive.expressions.probability import Density
from derive.expressions.statements import InSet, Relation

A = TypeVar("A", bound=Accumulation)
_LOWER, _UPPER = (">", ">="), ("<", "<=")


def infinite_side(end: Expression | None) -> int:
    """1 for ∞, −1 for −∞, and otherwise 0."""
    match end:
        case Infinity():
            return 1
        case Negate(operand):
            return -infinite_side(operand)
        case Notation(body=body):
            return infinite_side(body)
    return 0


def _support(density: Density) -> tuple[Relation, ...]:
    stated = list(density.law.family.support(density.point))
    facts = [fact for fact in stated if isinstance(fact, Relation)]
    for fact in (fact for fact in stated if isinstance(fact, InSet) and fact.element.is_scalar):  # of 0 and 1
        facts += [Relation(fact.element, ">=", fact.values[0]), Relation(fact.element, "<=", fact.values[-1])]
    if any(not fact.left.is_scalar or fact.operator not in _LOWER + _UPPER for fact in facts):
        raise UnsupportedError(f"cannot integrate or sum over the support of {density}")
    return tuple(facts)


@lru_cache(256)
def with_range(item: A) -> A:
    """With both bounds, and with each density of its variable as a formula that is zero outside the support."""
    variable, ends = item.variable, {"lower": item.lower, "upper": item.upper}
    if (item.lower is None) != (item.upper is None):
        raise UnsupportedError(f"{item} has only one of its bounds")
    densities = [part for part in item.body.walk() if isinstance(part, Density) and variable in part.point.symbols]
    supports, used = set(map(_support, densities)), set()
    for fact in supports.pop() if len(supports) == 1 and item.lower is None else ():
        is_closed = fact.operator.endswith("=") or not isinstance(item, Series)
        if fact.left == variable and variable not in fact.right.symbols and is_closed:
            ends["lower" if fact.operator in _LOWER else "upper"] = fact.right
            used.add(fact)
    if isinstance(item, Series) and item.lower is None and not used:
        raise UnsupportedError(f"it is not known which values {variable} takes")

    def visit(part: Any) -> Any:
        if variable not in part.symbols:
            return part
        if part not in densities:
            return part.map_children(visit)
        value = visit(part.body)
        for fact in (fact for fact in _support(part) if fact not in used):
            value = Indicator(fact) * value
        return value

    body = visit(item.body) if densities else item.body
    if not variable.is_scalar:
        return dataclasses.replace(item, body=body)
    return dataclasses.replace(item, body=body, lower=ends["lower"] or -Infinity(), upper=ends["upper"] or Infinity())
