"""Minimise by setting the gradient to zero, with Lagrange multipliers for equations that the variable must meet."""

from collections.abc import Sequence
from dataclasses import replace

from derive import expressions as e
from derive.algebra import simplify
from derive.calculus.curvature import holds
from derive.calculus.differentiating import Differentiator, gradient, hessian, work_out
from derive.calculus.explaining import concluded, continued, named_loss, sentence
from derive.calculus.isolating import isolated, with_logarithms_undone
from derive.calculus.outcomes import Minimisation, Outcome
from derive.calculus.smoothness import kinks
from derive.derivations import Kind, Prose, Step, prose
from derive.derivations.steps import Link
from derive.derivations.wording import joined
from derive.expressions import Context, Expression, Named, Relation, Statement, Symbol
from derive.expressions.building import relation, times, transpose
from derive.expressions.forms import has, is_zero
from derive.proof import Proof, domain_conditions, prove_best

_MULTIPLIERS = ("lambda", "nu", "mu", "gamma", "eta", "kappa")


def constraints_on(variables: Sequence[Expression], context: Context) -> list[Relation]:
    """The equations among the hypotheses that tie a variable down. Symmetry is applied to the gradient instead."""
    symbols = frozenset().union(*(variable.symbols for variable in variables))
    equations = (fact for fact in context.hypotheses if isinstance(fact, Relation) and fact.operator == "=")
    return [
        fact
        for fact in equations
        if fact.symbols & symbols
        and fact.left != transpose(fact.right)
        and fact.right != transpose(fact.left)
        and not fact.free_indices
        and not has(fact, e.Rank | e.Expectation | e.Covariance | e.Derivative)
    ]


def stationary(loss: Expression, variables: list[Expression], used: Sequence[str] = ()) -> Minimisation:
    context = e.context_of(loss)
    constraints = constraints_on(variables, context)
    context = replace(context, hypotheses=tuple(fact for fact in context.hypotheses if fact not in constraints))
    named = named_loss(e.declared(loss, context), variables[0], used)
    named = named if len(variables) == 1 else Named(named.name, named.body, tuple(variables))
    title = "Lagrange's conditions" if constraints else "Stationary points"
    steps = Minimisation(title, context.hypotheses).define(named, "the loss")
    subject, multipliers = _lagrangian(named, constraints, context)
    if constraints:
        steps = steps.define(subject, "the Lagrangian")
    body = e.declared(e.substitute(subject.body, {named: named.body}), context)
    slopes = [gradient(body, variable) for variable in variables]
    for variable, slope in zip(variables, slopes, strict=True):
        steps = continued(steps.start(e.Derivative(subject, variable)), slope, "differentiate")
    for slope in slopes:
        steps = steps.assume(relation(slope, "=", 0), "the stationarity condition")
    steps = replace(steps, normal_equations=relation(slopes[0], "=", 0))
    corners = dict.fromkeys(corner for pair in zip(variables, slopes, strict=True) for corner in kinks(body, *pair))
    corners = {fact: None for fact in corners if not holds(replace(fact, operator="!="), context.hypotheses)}
    if not corners and len(variables) == 1 and isinstance(variables[0], Symbol):
        solved = _solved(steps, variables[0], slopes[0], dict(zip(multipliers, constraints, strict=True)), context)
        if solved is not None:
            return _justified(solved, named, constraints, context)
    for constraint in constraints:
        steps = steps.assume(constraint, "the constraint")
    opening = "No" if constraints else sentence("The loss is not quadratic in {}, and no", joined(variables))
    meaning = _meaning(loss, variables, list(corners), bool(constraints))
    return replace(steps, remark=sentence("{} closed form was found. {}", opening, meaning))


def _lagrangian(loss: Named, constraints: list[Relation], context: Context) -> tuple[Named, list[Symbol]]:
    if not constraints:
        return loss, []
    parts = (part for item in (loss, *constraints, *context.symbols) for part in item.walk())
    taken = {part.name for part in parts if isinstance(part, Symbol | Named)}
    free = [name for name in _MULTIPLIERS if name not in taken] + [f"nu_{k}" for k in range(len(constraints))]
    multipliers = [Symbol(name, *fact.left.axes) for name, fact in zip(free, constraints, strict=False)]
    terms: list[Expression] = [loss]
    for multiplier, fact in zip(multipliers, constraints, strict=True):
        gap = fact.left if is_zero(fact.right) else fact.left - fact.right
        terms.append(e.Inner(multiplier, gap) if gap.cols else times(transpose(multiplier), gap))
    arguments = (*loss.arguments, *multipliers)
    slots = ", ".join(f"#{place}" for place in range(1, len(arguments) + 1))
    return Named("Lagrangian", e.Add(tuple(terms)), arguments, rf"\Lambda({slots})"), multipliers


def _solved(
    steps: Minimisation, variable: Symbol, slope: Expression, constraints: dict[Symbol, Relation], context: Context
) -> Minimisation | None:
    """Up to the line variable = …, without multipliers."""
    if (value := isolated(slope, variable, context)) is None:
        return None
    line = Relation(variable, "=", value)
    steps = concluded(steps, line, steps.statement, sentence("solve for {}", variable))
    outer = replace(context, hypotheses=tuple(fact for fact in context.hypotheses if variable not in fact.symbols))
    for multiplier, constraint in constraints.items():
        steps = steps.assume(constraint, "the constraint")
        gap = simplify(e.declared(e.substitute(constraint.left - constraint.right, {variable: value}), outer))
        if (found := isolated(gap, multiplier, outer)) is None:
            return None
        steps = concluded(
            steps, Relation(multiplier, "=", found), [line, constraint], sentence("put {} into it", variable)
        )
        value = with_logarithms_undone(e.substitute(value, {multiplier: found}), multiplier)
        value = simplify(e.declared(value, outer))
        premises, line = [line, steps.statement], Relation(variable, "=", value)
        steps = concluded(steps, line, premises, sentence("put {} back", multiplier))
    return replace(steps, solutions=(line,))


def _justified(steps: Minimisation, loss: Named, constraints: list[Relation], context: Context) -> Minimisation:
    """Say why the stationary point is the minimum, or that it is only stationary."""
    (variable,), point = loss.arguments, steps.solutions[0].right
    assert isinstance(variable, Symbol)
    limits = [fact for fact in context.hypotheses if variable in fact.symbols]
    facts = [fact for fact in context.hypotheses if fact not in limits]
    where = (*constraints, *(fact for fact in limits if isinstance(fact, Relation)))
    claim = Relation(e.Optimum("argmin", loss.body, (variable,), where), "=", point)
    for assumed in _assumptions(loss, variable, context) if len(where) == len(limits) + len(constraints) else ():
        if proof := prove_best(claim, [*facts, *assumed]):
            return _minimum(steps, proof, assumed, replace(claim, left=replace(claim.left, body=loss)))
    defined = tuple(fact for fact in domain_conditions(point) if not holds(fact, facts))
    provided = sentence(" if {}", joined(defined)) if defined else ""
    remark = sentence("This point is stationary{}. It was not shown to be a minimum.", provided)
    if len(variable.shape) == 2 and variable.rows == variable.cols and not limits:
        remark = sentence("{} For a covariance or a precision, give {}.", remark, relation(variable, "succ", 0))
    if prove_best(replace(claim, left=replace(claim.left, which="argmax")), facts):
        remark = sentence("This point is the maximum of the loss, not its minimum: minimise the negative of the loss.")
    return replace(steps, outcome=Outcome.STATIONARY, conditions=defined, remark=remark)


def _assumptions(loss: Named, variable: Symbol, context: Context) -> list[tuple[Statement, ...]]:
    """None; or, for a quadratic, that it curves upwards."""
    if (
        len(variable.shape) == 1
        and variable not in (second := hessian(e.declared(loss.body, context), variable)).symbols
    ):
        return [(), (relation(second, "succ", 0),)]
    return [()]


def _minimum(steps: Minimisation, proof: Proof, assumed: tuple[Statement, ...], shown: Relation) -> Minimisation:
    conditions = (*assumed, *proof.conditions)
    why = proof.tactic
    hypotheses = (*proof.hypotheses, *proof.conditions)
    steps = steps.with_step(Step(shown, prose(why), Kind.PROVED, hypotheses, proof, Link.OPENS))
    provided = sentence(" if {}", joined(conditions)) if conditions else ""
    remark = sentence(
        "This is the one minimiser{}. It is a minimum by {}, and no other point is stationary.", provided, why
    )
    return replace(steps, outcome=Outcome.UNIQUE, conditions=conditions, remark=remark)


def _meaning(loss: Expression, variables: list[Expression], corners: list[Relation], is_constrained: bool) -> Prose:
    if corners:
        return sentence(
            "A minimiser meets the stationarity condition, or lies where {}; there the derivative may not exist.",
            joined(corners, " or "),
        )
    if is_constrained:
        return sentence(
            "Unless the constraints are degenerate, a minimiser meets these conditions; so may other points."
        )
    if len(variables) == 1 and _is_convex(loss, variables[0]):
        return sentence("The Hessian is positive semidefinite, so the minimisers are the stationary points, if any.")
    return sentence("A minimiser inside the domain meets the stationarity condition, but so may other points.")


def _is_convex(loss: Expression, variable: Expression) -> bool:
    """Only a loss that is defined everywhere counts: 1/t² curves upwards on both sides of its pole."""
    facts = tuple(fact for fact in e.context_of(loss).hypotheses if not fact.symbols & variable.symbols)
    limits = [limit for limit in domain_conditions(loss) if limit.symbols & variable.symbols]
    if len(variable.shape) > 1 or e.function_symbols(loss) or not all(holds(limit, facts) for limit in limits):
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
