"""What the class of a function, such as convex or linear, says of the calls in a claim."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from derive import expressions as e
from derive.expressions.building import relation, times
from derive.expressions.statements import Operator
from derive.proof.domain import domain_conditions
from derive.proof.preparation import Problem

_MOST_CALLS = 4
_ORDERS: dict[str, Operator] = {
    "increasing": ">=",
    "decreasing": "<=",
    "strictly_increasing": ">",
    "strictly_decreasing": "<",
}
_BENDS: dict[str, Operator] = {"convex": ">=", "concave": "<=", "strictly_convex": ">=", "strictly_concave": "<="}
Holds = Callable[[e.Statement, Sequence[e.Statement]], bool]


def classes_in(facts: Sequence[e.Statement]) -> list[tuple[e.FunctionSymbol, str]]:
    stated = (fact for fact in facts if isinstance(fact, e.HasProperty))
    return [(fact.subject, fact.name) for fact in stated if isinstance(fact.subject, e.FunctionSymbol)]


def with_classes_used(problem: Problem, holds: Holds) -> Problem:
    for function, name in classes_in(problem.facts):
        if name in ("linear", "affine"):
            goal, *facts = (_written_out(item, function, name) for item in (problem.goal, *problem.facts))
            problem = Problem(goal, facts)
    plain = [fact for fact in problem.facts if not isinstance(fact, e.HasProperty)]
    more = [
        fact
        for function, name in classes_in(problem.facts)
        for fact in _instances(problem.goal, function, name, lambda claim: holds(claim, plain))
    ]
    return Problem(problem.goal, [*problem.facts, *more]) if more else problem


def _written_out(item: Any, function: e.FunctionSymbol, name: str) -> Any:
    """f(x) as Mx + b."""
    item = item.map_children(lambda child: _written_out(child, function, name))
    match item:
        case e.Call(called, (argument,), False) if called == function and argument.cols is None is item.cols:
            value = times(e.Symbol(f"slope of {function.name}", item.rows, argument.rows), argument)
            return value if name == "linear" else value + e.Symbol(f"offset of {function.name}", *item.axes)
    return item


def _free_parts(item: e.Node) -> Iterator[e.Node]:
    """Those in which every symbol means what it does outside."""
    yield item
    if not isinstance(item, e.Binder | e.At):
        yield from (part for child in item.args for part in _free_parts(child))


def _slope(function: e.FunctionSymbol, point: e.Expression) -> e.Expression:
    """At a kink of a convex function, this stands for a subgradient."""
    variable = e.Symbol("any point", *point.axes)
    return e.At(e.Derivative(e.Call(function, (variable,)), variable), variable, point)


def _instances(
    goal: e.Statement, function: e.FunctionSymbol, name: str, holds: Callable[[e.Statement], bool]
) -> Iterator[e.Statement]:
    def value(point: e.Expression) -> e.Expression:
        return e.Call(function, (point,))

    parts, points = list(_free_parts(goal)), []
    for part in parts:
        match part:
            case e.Call(called, (point,), False) | e.At(e.Derivative(e.Call(called, (e.Symbol(),), False)), _, point):
                # A fact would vouch for what its parts need to be defined.
                points += [point] if called == function and not domain_conditions(point) else []
    points = list(dict.fromkeys(points))[:_MOST_CALLS]
    if name in ("even", "odd"):
        yield from (relation(value(-u), "=", value(u) if name == "even" else -value(u)) for u in points)
    if not function.is_scalar:
        return
    pairs = [(u, v) for u, v in itertools.permutations(points, 2) if u.axes == v.axes]
    if name in _BENDS:
        for u, v in pairs:
            yield relation(value(u), _BENDS[name], value(v) + e.Inner(_slope(function, v), u - v))
        for u in (u for u in points if e.Expectation(value(u)) in parts):
            yield relation(e.Expectation(value(u)), _BENDS[name], value(e.Expectation(u)))
    if name in _ORDERS:
        weak = _ORDERS[name.removeprefix("strictly_")]
        yield from (relation(_slope(function, u), weak, 0) for u in points if u.is_scalar)
        for u, v in pairs:
            if u.is_scalar and holds(relation(u, ">=", v)):
                yield relation(value(u), _ORDERS[name] if holds(relation(u, ">", v)) else weak, value(v))
