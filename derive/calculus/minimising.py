"""Minimise a loss as a lecture does: expand at w + v, make the linear term vanish, and bound the remainder."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sympy

from derive import expressions as e
from derive.algebra.rewriting import regroup, simplify
from derive.calculus.curvature import holds
from derive.calculus.differentiating import Differentiator, gradient, scalar_loss, work_out
from derive.calculus.eliminating import eliminated, with_means
from derive.calculus.explaining import continued, named_loss, sentence
from derive.calculus.outcomes import Expansion, Minimisation, Outcome
from derive.calculus.quadratics import Quadratic, shifted
from derive.calculus.smoothness import kinks
from derive.calculus.variables import is_defined, variable_in
from derive.derivations.wording import joined
from derive.errors import InputError, UnsupportedError
from derive.expressions import Context, Expression, Named, Relation
from derive.expressions.building import relation
from derive.proof import domain_conditions


def minimise(loss: Expression, wrt: Expression | str | Sequence[Expression | str]) -> Minimisation:
    """Minimise over all values of a scalar, an entry, a vector or a matrix, the other symbols held fixed.

    Several symbols, as in "w, b", are eliminated from the last to the first.
    """
    loss = scalar_loss(loss)
    if isinstance(wrt, str):
        wrt = re.split(r"\s*,\s*(?![^{]*})", wrt)  # not at the comma of W_{j,k}
    names: Any = [wrt] if isinstance(wrt, sympy.Basic) else wrt
    variables = list(dict.fromkeys(variable_in(loss, name) for name in names))
    if not variables:
        raise InputError("name a symbol to minimise over")
    for variable in variables:
        if is_defined(variable):
            raise InputError(f"{variable} is a definition; minimise over a symbol that it is made of")
        if not variable.symbols & loss.symbols:
            raise InputError(f"the loss does not depend on {variable}")
        if len(variables) > 1 and not isinstance(variable, e.Symbol):
            raise UnsupportedError(f"{variable} is part of a symbol; minimise over it alone, or over the whole")
    found, context = _jointly(loss, variables), e.context_of(loss)

    def carrying(equation: Relation) -> Relation:
        return Relation(equation.left, "=", e.declared(equation.right, context))

    equations = found.normal_equations and carrying(found.normal_equations)
    return replace(found, normal_equations=equations, solutions=tuple(map(carrying, found.solutions)))


def _jointly(loss: Expression, variables: list[Expression], used: Sequence[str] = ()) -> Minimisation:
    *others, last = variables
    first = _over_one(loss, last, used)
    if not others:
        return first
    if first.outcome is Outcome.NO_CLOSED_FORM or any(fact.symbols & set(others) for fact in first.conditions):
        return _stationary(loss, variables)
    if first.solution is None:
        return replace(first, remark=sentence("With {} held fixed: {}", joined(others), first.remark))
    assert isinstance(last, e.Symbol) and isinstance(others[-1], e.Symbol)
    context = e.context_of(loss) | Context(hypotheses=first.conditions)
    value, means = with_means(first.solution, context)
    for mean in means:
        first = first.define(mean, "a mean")
    if means:
        first = continued(first.start(first.solutions[0].right), value, "in terms of the means")
    reduced = e.declared(eliminated(e.declared(loss, context), last, value, others[-1]), context)
    rest = _jointly(reduced, others, [*used, named_loss(loss, last, used).name])
    known = {line.left: line.right for line in rest.solutions}
    remark = "The best {} for each {} is put back into the loss, which is then minimised. {}"
    return replace(
        rest,
        given=first.given,
        steps=first.steps + rest.steps,
        solutions=(*rest.solutions, Relation(last, "=", simplify(e.substitute(value, known)))) if known else (),
        conditions=first.conditions + rest.conditions,
        remark=sentence(remark, last, joined(others), rest.remark),
    )


def _over_one(loss: Expression, variable: Expression, used: Sequence[str]) -> Minimisation:
    context = e.context_of(loss)
    calculus = Differentiator(variable, context)
    quadratic = Quadratic.of(work_out(loss), calculus)
    if quadratic is None:
        return _stationary(loss, [variable], used)
    named = named_loss(e.declared(loss, replace(context, hypotheses=tuple(calculus.facts))), variable, used)
    opening = Minimisation("The minimum of a quadratic loss", calculus.facts)
    found = _expanded(
        opening.define(named, "the loss, at its best so far" if used else "the loss"), named, quadratic
    ).decided()
    if ignored := [fact for fact in context.hypotheses if fact not in calculus.facts]:
        return replace(
            found, remark=sentence("{} No constraint is imposed, not even {}.", found.remark, joined(ignored))
        )
    return found


def _expanded(steps: Minimisation, named: Named, quadratic: Quadratic) -> Expansion:
    """Up to L(w + v) = L(w) + 2⟨g, v⟩ + Q(v)."""
    variable, step, read = named.arguments[0], quadratic.step, quadratic.calculus.read
    if any(isinstance(part, e.Sum) for part in named.body.walk()) and quadratic.calculus.in_matrices:
        steps = continued(steps, quadratic.written(read(quadratic.loss)), "write the sums as matrix products")
    body = shifted(quadratic.loss, quadratic.calculus.variable, step)
    moved = Named(named.name, body, (variable + step,), named.label)
    steps = continued(steps.start(moved), quadratic.written(read(body)), "take a step {}", step)
    if isinstance(variable, e.Symbol) and not any(isinstance(part, e.Sum) for part in body.walk()):
        steps = continued(steps, regroup(body, step), "group the terms without {}", step)
    steps = continued(steps, quadratic.beside(named, *quadratic.linear, quadratic.remainder), "multiply out")
    collected = quadratic.beside(named, quadratic.cross_term, quadratic.remainder)
    return Expansion(continued(steps, collected, "collect the terms linear in {}", step), quadratic, named, moved)


def _stationary(loss: Expression, variables: list[Expression], used: Sequence[str] = ()) -> Minimisation:
    named = named_loss(loss, variables[0], used)
    named = named if len(variables) == 1 else Named(named.name, named.body, tuple(variables))
    steps = Minimisation("Stationary points", e.context_of(loss).hypotheses).define(named, "the loss")
    slopes = [gradient(loss, variable) for variable in variables]
    for variable, slope in zip(variables, slopes, strict=True):
        steps = continued(steps.start(e.Derivative(named, variable)), slope, "differentiate")
    for slope in slopes:
        steps = steps.assume(relation(slope, "=", 0), "the stationarity condition")
    corners = dict.fromkeys(corner for pair in zip(variables, slopes, strict=True) for corner in kinks(loss, *pair))
    if corners:
        meaning = sentence(
            "A minimiser meets the stationarity condition, or lies where {}; there the derivative may not exist.",
            joined(corners, " or "),
        )
    elif len(variables) == 1 and _is_convex(loss, variables[0]):
        meaning = sentence("The Hessian is positive semidefinite, so the minimisers are the stationary points, if any.")
    else:
        meaning = sentence("A minimiser inside the domain meets the stationarity condition, but so may other points.")
    remark = sentence("The loss is not quadratic in {}, and no closed form was found. {}", joined(variables), meaning)
    return replace(steps, remark=remark, normal_equations=relation(slopes[0], "=", 0))


def _is_convex(loss: Expression, variable: Expression) -> bool:
    """Only a loss that is defined everywhere counts: 1/t² curves upwards on both sides of its pole."""
    facts = tuple(fact for fact in e.context_of(loss).hypotheses if not fact.symbols & variable.symbols)
    limits = [limit for limit in domain_conditions(loss) if limit.symbols & variable.symbols]
    if len(variable.shape) > 1 or not all(holds(limit, facts) for limit in limits):
        return False
    second = Differentiator(variable, Context(hypotheses=facts)).of(work_out(loss), order=2)
    # A search for a proof that does not exist is slow, so a Hessian with a difference in it is not tried.
    return not _has_difference(second) and holds(relation(second, ">=" if second.is_scalar else "succeq", 0), facts)


def _has_difference(item: e.Node) -> bool:
    match item:
        case e.Apply() | e.Norm() | e.Power(exponent=e.Number(2)):
            return False
        case e.Add((e.Ones() | e.Number(1), e.Negate(e.Apply() | e.Power(e.Apply())))):
            return False
    return isinstance(item, e.Negate) or any(map(_has_difference, item.args))
