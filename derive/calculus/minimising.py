"""Minimise a loss as a lecture does: expand at w + v, make the linear term vanish, and bound the remainder."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sympy

from derive import expressions as e
from derive.algebra.rewriting import regroup, simplify
from derive.calculus.differentiating import Differentiator, hessian, scalar_loss, work_out
from derive.calculus.eliminating import eliminated, with_means
from derive.calculus.explaining import continued, named_loss, sentence
from derive.calculus.outcomes import Expansion, Minimisation, Outcome
from derive.calculus.quadratics import Quadratic, shifted
from derive.calculus.stationary import constraints_on, stationary
from derive.calculus.variables import is_defined, variable_in, with_squares_as_symbols
from derive.derivations.wording import joined
from derive.errors import InputError, UnsupportedError
from derive.expressions import Context, Expression, Named, Relation
from derive.expressions.forms import has


def minimise(loss: Expression, wrt: Expression | str | Sequence[Expression | str]) -> Minimisation:
    """Minimise over all values of a scalar, an entry, a vector or a matrix, the other symbols held fixed.

    An equation among the hypotheses on the variable is a constraint. Several symbols, as in "w, b", are eliminated
    one by one.
    """
    loss = scalar_loss(loss)
    if isinstance(wrt, str):
        wrt = re.split(r"\s*,\s*(?![^{]*})", wrt)  # not at the comma of W_{j,k}
    names: Any = [wrt] if isinstance(wrt, sympy.Basic) else wrt
    loss, names = with_squares_as_symbols(_objective(loss, names), names)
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
    context = e.context_of(loss)
    if constraints_on(variables, context):
        found = stationary(loss, variables)
    else:
        # A mean is found before the variance that is measured from it.
        order = sorted(variables, key=lambda variable: len(variables) > 1 and _is_quadratic(loss, variable))
        found = _jointly(loss, order)
        found = replace(found, solutions=tuple(sorted(found.solutions, key=lambda line: variables.index(line.left))))

    def carrying(equation: Relation) -> Relation:
        return Relation(equation.left, "=", e.declared(equation.right, context))

    equations = found.normal_equations and carrying(found.normal_equations)
    return replace(found, normal_equations=equations, solutions=tuple(map(carrying, found.solutions)))


def _objective(loss: Expression, names: Sequence[Any]) -> Expression:
    """Of a loss that is written as an optimum, with its constraints among the hypotheses."""
    if not isinstance(loss, e.Optimum):
        return loss
    if {variable_in(loss.body, name) for name in names} != set(loss.variables):
        raise UnsupportedError(f"{loss} can only be minimised over {joined(loss.variables)}")
    if bounds := [fact for fact in loss.constraints if getattr(fact, "operator", "") not in ("=", ">", "<", "succ")]:
        raise UnsupportedError(f"minimise cannot impose {joined(bounds)}; it handles equations as constraints")
    context = e.context_of(loss) | Context(hypotheses=loss.constraints)
    return e.declared(loss.body if loss.is_least else -loss.body, context)


def _is_quadratic(loss: Expression, variable: Expression) -> bool:
    return len(variable.shape) < 2 and variable.symbols.isdisjoint(hessian(loss, variable).symbols)


def _jointly(loss: Expression, variables: list[Expression], used: Sequence[str] = ()) -> Minimisation:
    *others, last = variables
    first = _over_one(loss, last, used)
    if not others:
        return first
    is_open = first.outcome in (Outcome.NO_CLOSED_FORM, Outcome.STATIONARY)
    if is_open or any(fact.symbols & set(others) for fact in first.conditions):
        return stationary(loss, variables)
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
        return stationary(loss, [variable], used)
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
    if has(named.body, e.Sum) and quadratic.calculus.in_matrices:
        steps = continued(steps, quadratic.written(read(quadratic.loss)), "write the sums as matrix products")
    body = shifted(quadratic.loss, quadratic.calculus.variable, step)
    moved = Named(named.name, body, (variable + step,), named.label)
    steps = continued(steps.start(moved), quadratic.written(read(body)), "take a step {}", step)
    if isinstance(variable, e.Symbol) and not has(body, e.Sum):
        steps = continued(steps, regroup(body, step), "group the terms without {}", step)
    steps = continued(steps, quadratic.beside(named, *quadratic.linear, quadratic.remainder), "multiply out")
    collected = quadratic.beside(named, quadratic.cross_term, quadratic.remainder)
    return Expansion(continued(steps, collected, "collect the terms linear in {}", step), quadratic, named, moved)
