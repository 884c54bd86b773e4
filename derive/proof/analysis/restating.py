"""Claims that come down to other claims: ∝, "+ const", O(·), the point of an optimum, and sums of powers."""

import contextlib
from collections.abc import Sequence
from typing import Any

from derive import expressions as e
from derive.errors import ShapeError
from derive.expressions.building import count, number, relation
from derive.expressions.forms import bare, constant_value, has
from derive.expressions.orders import estimate_of, orders_in
from derive.expressions.proportions import at_two_points
from derive.expressions.ranges import infinite_side
from derive.proof.analysis.minimisers import is_best_point
from derive.proof.argument import Argument, Prove
from derive.proof.domain import domain_conditions


def by_reduction(claim: e.Statement, facts: Sequence[e.Statement], prove: Prove) -> Argument | None:
    """For the claims that the index form cannot state."""
    match claim:
        case e.UpTo():
            equation, both, twins = at_two_points(claim, facts)
            if found := prove(equation, both):
                conditions = (fact for fact in found.conditions if not twins & (fact.symbols | fact.free_indices))
                return Argument(f"the same at any two points, by {found.tactic}", tuple(conditions))
        case e.Relation() if orders_in(claim):
            return _of_order(claim, facts, prove)
    return None


def by_restating(claim: e.Statement, facts: Sequence[e.Statement], prove: Prove) -> Argument | None:
    """For when the index form alone has not shown it."""
    if (restated := _restated(claim)) != claim:
        return prove(restated, facts)
    if isinstance(claim, e.Relation) and claim.operator == "=":
        for one, other in ((claim.left, claim.right), (claim.right, claim.left)):
            one = bare(one)
            if isinstance(one, e.Optimum) and one.is_point and not has(other, e.Optimum):
                return is_best_point(one, other, facts, prove)
    return None


def _of_order(claim: e.Relation, facts: Sequence[e.Statement], prove: Prove) -> Argument | None:
    """Each gap over the allowance has a limit, from each side."""
    gaps, allowances, approaches, is_little = estimate_of(claim, facts)
    if len(allowances) != 1 or len(approaches[0]) != 1:
        return None
    ((variable, point),), allowance = approaches[0].items(), allowances[0]
    limits: list[e.Expression] = []
    if variable.is_scalar:
        sides: Any = ("",) if infinite_side(point) else ("+", "-")
        limits = [e.Limit(gap / allowance, variable, point, side) for gap in gaps for side in sides]
    elif (order := _power_of_distance(claim, variable, point)) is not None and len(gaps) == 1:
        # A function that is smooth in a vector is O(‖h‖ᵏ) if it is along each line.
        step, direction = e.Symbol("any step"), e.Symbol("any direction", *variable.axes)
        along = e.substitute(gaps[0], {variable: point + step * direction})
        if not any(direction in fact.symbols for fact in domain_conditions(e.Derivative(along, step))):
            limits = [e.Limit(along / step**order, step, number(0), "+")]
    # The index form only has a limit that it could work out.
    found = [prove(relation(limit, "=", 0 if is_little else limit), facts) for limit in limits]
    if not found or not all(found):
        return None
    return Argument("Taylor's formula", tuple({fact: None for each in found if each for fact in each.conditions}))


def _power_of_distance(claim: e.Relation, variable: e.Symbol, point: e.Expression) -> int | None:
    """The k of a claim whose right side has the term O(‖h‖ᵏ)."""
    for term in claim.right.terms if isinstance(claim.right, e.Add) else (claim.right,):
        match e.unfold(term):
            case e.Order(e.Power(e.Norm(gap), exponent)) if gap in (
                variable - point,
                variable if isinstance(point, e.Zeros) else None,
            ):
                value = constant_value(exponent)
                return int(value) if value and value.denominator == 1 and value > 0 else None
    return None


def _may_jump(part: e.Node) -> bool:
    """Whether it need not be continuous where it has a value."""
    match part:
        case e.Apply(function):
            return function in ("sign", "floor", "ceil")
        case e.Reduction(conditions=conditions):
            return any(condition.symbols for condition in conditions)
        case e.Operation(name):
            return name == "pinv"
    return isinstance(part, e.Indicator | e.Rank | e.Limit | e.Series | e.Optimum)


def _restated(item: Any) -> Any:
    """With the rule of Leibniz applied, and with sums that use their index only as a number written as series."""
    item = item.map_children(_restated)
    match item:
        case e.Derivative(e.Integral(body, x, e.Expression() as low, e.Expression() as high), by) if by.is_scalar:
            inner = e.Derivative(body, by)
            if x in by.symbols or any(infinite_side(end) for end in (low, high)):
                return item
            if any(_may_jump(part) for part in body.walk() if x in part.symbols):
                return item
            ends = [e.substitute(body, {x: end}) * e.Derivative(end, by) for end in (high, low)]
            if by.symbols.isdisjoint(body.symbols):
                return ends[0] - ends[1]
            if not any(x in fact.symbols for fact in domain_conditions(inner)):
                return ends[0] - ends[1] + e.Integral(inner, x, low, high)
        case e.Sum(body, index, ()) if index in body.free_indices:
            counter = e.fresh(e.Symbol(index.name), body.symbols)
            with contextlib.suppress(ShapeError):  # it is a subscript
                last = count(index.size) + (index.start - 1)
                return e.Series(e.substitute(body, {index: counter}), counter, number(index.start), last)
    return item
