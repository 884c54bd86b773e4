"""Minimise a loss as a lecture does: expand at w + v, make the linear term vanish, and bound the remainder."""

from dataclasses import dataclass, replace
from enum import StrEnum

from derive import expressions as e
from derive.algebra.equations import System
from derive.algebra.rewriting import regroup
from derive.algebra.terms.atoms import Term, identity, summands
from derive.algebra.terms.blocks import block
from derive.algebra.terms.writing import write
from derive.calculus.curvature import Curvature, Sign, curvature, definite, holds, numbers_of
from derive.calculus.differentiating import Differentiator, gradient, hessian, scalar_loss, work_out
from derive.calculus.explaining import concluded, continued, named_loss
from derive.calculus.quadratics import Quadratic, shifted
from derive.calculus.smoothness import kinks
from derive.calculus.variables import is_defined, variable_in
from derive.derivations import Derivation, Prose, prose
from derive.derivations.wording import joined
from derive.errors import InputError
from derive.expressions import Context, Expression, Named, Relation, Statement
from derive.expressions.building import number, relation
from derive.expressions.statements import Operator
from derive.proof import domain_conditions


class Outcome(StrEnum):
    UNIQUE = "unique"  # where the `conditions` hold
    NOT_UNIQUE = "not unique"
    UNBOUNDED = "unbounded"  # likewise
    NO_CLOSED_FORM = "no closed form"


@dataclass(frozen=True, repr=False)
class Minimisation(Derivation):
    """A derivation, with what it found. `remark` says the same in words."""

    outcome: Outcome = Outcome.NO_CLOSED_FORM
    normal_equations: Relation | None = None  # for a loss that is not quadratic, the stationarity condition
    solution: Expression | None = None
    conditions: tuple[Statement, ...] = ()


def minimise(loss: Expression, wrt: Expression | str) -> Minimisation:
    """Minimise over all values of a scalar, an entry, a vector or a matrix, the other symbols held fixed."""
    loss = scalar_loss(loss)
    context, variable = e.context_of(loss), variable_in(loss, wrt)
    if is_defined(variable):
        raise InputError(f"{variable} is a definition; minimise over a symbol that it is made of")
    calculus = Differentiator(variable, context)
    if calculus.symbol not in loss.symbols:
        raise InputError(f"the loss does not depend on {variable}")
    named = named_loss(loss, variable)
    quadratic = Quadratic.of(work_out(loss), calculus)
    if quadratic is None:
        found = _stationary(
            Minimisation("Stationary points", context.hypotheses).define(named, "the loss"), named, loss
        )
    else:
        opening = Minimisation("The minimum of a quadratic loss", calculus.facts).define(named, "the loss")
        found = _decided(*_expanded(opening, named, quadratic), named, quadratic)
        if ignored := [fact for fact in context.hypotheses if fact not in calculus.facts]:
            found = replace(found, remark=found.remark + " No constraint is imposed, not even " + joined(ignored) + ".")
    return _declared(found, context)


def _declared(found: Minimisation, context: Context) -> Minimisation:
    equations, solution = found.normal_equations, found.solution
    return replace(
        found,
        normal_equations=None if equations is None else e.declared(equations, context),
        solution=None if solution is None else e.declared(solution, context),
    )


def _stationary(steps: Minimisation, named: Named, loss: Expression) -> Minimisation:
    variable = named.arguments[0]
    slope = gradient(loss, variable)
    condition = relation(slope, "=", 0)
    steps = continued(steps.start(e.Derivative(named, variable)), slope, "differentiate")
    steps = steps.assume(condition, "the stationarity condition")
    remark = prose("The loss is not quadratic in {}, and no closed form was found. ", variable) + " "
    if corners := kinks(loss, variable, slope):
        remark += prose("A minimiser meets the stationarity condition, or lies where") + " "
        remark += joined(corners, " or ") + "; there the loss may have no derivative."
    elif _is_convex(loss, variable, steps.given):
        remark += prose("Its Hessian is positive semidefinite, so the minimisers are the stationary points, if any.")
    else:
        remark += prose("A minimiser inside the domain meets the stationarity condition; other points may meet it too.")
    return replace(steps, remark=remark, normal_equations=condition)


def _is_convex(loss: Expression, variable: Expression, given: tuple[Statement, ...]) -> bool:
    """Only a loss that is defined everywhere counts: 1/t² curves upwards on both sides of its pole."""
    facts = [fact for fact in given if not fact.symbols & variable.symbols]
    limits = [limit for limit in domain_conditions(loss) if limit.symbols & variable.symbols]
    if len(variable.shape) > 1 or not all(holds(limit, facts) for limit in limits):
        return False
    second = hessian(e.declared(e.unfold(loss, Named), Context(hypotheses=tuple(facts))), variable)
    return holds(relation(second, ">=" if second.is_scalar else "succeq", 0), facts)


def _expanded(steps: Minimisation, named: Named, quadratic: Quadratic) -> tuple[Minimisation, Named]:
    """Up to L(w + v) = L(w) + 2⟨g, v⟩ + Q(v). Also gives the L(w + v)."""
    variable, step, read = named.arguments[0], quadratic.step, quadratic.calculus.read
    if any(isinstance(part, e.Sum) for part in named.body.walk()) and quadratic.calculus.in_matrices:
        steps = continued(steps, quadratic.written(read(quadratic.loss)), "write the sums as matrix products")
    body = shifted(quadratic.loss, quadratic.calculus.variable, step)
    moved = Named(named.name, body, (variable + step,), named.label)

    def line(*terms: Term) -> Expression:
        return e.Add((named, *(quadratic.written(part) for term in terms for part in summands(term))))

    steps = continued(steps.start(moved), quadratic.written(read(body)), "take a step {}", step)
    if isinstance(variable, e.Symbol) and not body.free_indices:
        steps = continued(steps, regroup(body, step), "keep the terms without {} together", step)
    if quadratic.linear or quadratic.remainder.number:
        steps = continued(steps, line(*quadratic.linear, quadratic.remainder), "multiply out")
    if quadratic.cross_term.number:
        steps = continued(
            steps, line(quadratic.cross_term, quadratic.remainder), "collect the terms linear in {}", step
        )
    return steps, moved


def _decided(steps: Minimisation, moved: Named, named: Named, quadratic: Quadratic) -> Minimisation:
    variable, given = named.arguments[0], steps.given
    slope, remainder = quadratic.slope, quadratic.written(quadratic.remainder)
    vanishing = relation(quadratic.written(_unscaled(slope)), "=", 0)
    if not quadratic.remainder.number:
        return _linear(steps, quadratic, vanishing, variable)
    system = quadratic.system()
    steps = steps.assume(vanishing, "else a small step lowers the loss")
    if system is None:
        return _unsolved(steps, moved, named, remainder)
    equations = system.equation(variable, quadratic.written)
    steps = replace(concluded(steps, equations, "the normal equations"), normal_equations=equations)
    steps = continued(steps.start(moved), e.Add((named, *_terms(remainder))), "the linear term vanishes")

    matrices = [side for side in (system.before, system.after) if side.key != identity(side.rows).key] or [Term()]
    known = [curvature(matrix, given, quadratic.calculus.tidy) for matrix in matrices]
    signs = {each.sign for each in known}
    if Sign.INDEFINITE in signs:
        remark = prose("The loss is unbounded below: {} has a negative eigenvalue.", write(matrices[0]))
        if system.negated:
            remark = prose("The loss is unbounded below: {} has a positive eigenvalue.", write(matrices[0]))
        return replace(steps, outcome=Outcome.UNBOUNDED, remark=remark)
    if system.negated and Sign.UNKNOWN not in signs:
        return _concave(steps, named, system, matrices, signs == {Sign.POSITIVE}, quadratic)
    oriented = [-matrices[0], *matrices[1:]] if system.negated else matrices
    conditions = tuple(
        definite(matrix) for matrix, each in zip(oriented, known, strict=True) if each.sign is not Sign.POSITIVE
    )
    if Sign.UNKNOWN in signs:
        for condition in conditions:
            steps = steps.assume(condition, "a condition: the hypotheses do not show it")
    steps = _bounded(steps, named)
    if Sign.SINGULAR in signs:
        at = [each.sign for each in known].index(Sign.SINGULAR)
        return _singular(steps, named, matrices[at], known[at])
    for matrix, each in zip(matrices, known, strict=True):
        if each.sign is Sign.NON_NEGATIVE:
            steps = steps.assume(definite(matrix), "a condition, so that the solution is unique")
    solution = quadratic.written(_solution(system, quadratic))
    steps = concluded(steps, Relation(variable, "=", solution), "solve the normal equations")
    remark = _unique(variable, conditions, Sign.UNKNOWN in signs, matrices, holds(relation(named, ">=", 0), given))
    return replace(steps, outcome=Outcome.UNIQUE, solution=solution, conditions=conditions, remark=remark)


def _terms(item: Expression) -> tuple[Expression, ...]:
    return item.terms if isinstance(item, e.Add) else (item,)


def _unscaled(slope: Term) -> Term:
    """Without the factors in front that cannot be zero."""
    kept = tuple((atom, n) for atom, n in slope.scalars if n > 0 and not atom.traits & {"positive", "nonzero"})
    return Term(1, kept, slope.chain, slope.axes) if slope.number and (kept or slope.chain) else slope


def _solution(system: System, quadratic: Quadratic) -> Term:
    matrix, value = numbers_of(system.before), numbers_of(system.value)
    if matrix is None or value is None or system.after.chain or matrix.cols != value.rows:
        return quadratic.calculus.tidy(system.solution())
    return block([[quadratic.calculus.read(number(cell)) for cell in row] for row in matrix.solve(value).tolist()])


def _bounded(steps: Minimisation, named: Named, operator: Operator = ">=") -> Minimisation:
    reason = "the remainder is not negative" if operator == ">=" else "the remainder is not positive"
    return continued(steps, named, reason, operator=operator)


def _unique(
    variable: Expression, conditions: tuple[Relation, ...], unknown: bool, matrices: list[Term], bounded: bool
) -> Prose:
    if not conditions:
        return prose("The remainder is positive for every step but zero, so this {} is the one minimiser.", variable)
    remark = prose("This {} is the one minimiser if", variable) + " " + joined(conditions)
    chain = matrices[0].chain
    if len(matrices) == 1 and len(chain) == 2 and chain[0].T.key == chain[1].key and not unknown:
        which, matrix = ("rows", chain[0]) if chain[1].flipped else ("columns", chain[1])
        remark += prose(", that is, if the " + which + " of {} are independent", write(matrix.term))
    if unknown:
        return remark + ". Otherwise the loss is unbounded below, or its minimiser is not unique."
    if bounded:
        return remark + ". Otherwise the normal equations have many solutions, and each is a minimiser."
    return (
        remark + ". Otherwise each solution of the normal equations is a minimiser; with none, the loss is unbounded."
    )


def _linear(steps: Minimisation, quadratic: Quadratic, vanishing: Relation, variable: Expression) -> Minimisation:
    if not quadratic.slope.number:
        remark = prose("The loss is constant, so every {} is a minimiser.", variable)
        return replace(steps, outcome=Outcome.NOT_UNIQUE, remark=remark)
    sloping = Relation(vanishing.left, "!=", vanishing.right)
    remark = prose("The loss is affine in {}, so it is unbounded below", variable)
    conditions = () if holds(sloping, steps.given) else (sloping,)
    remark += prose(", unless {}, when it is constant.", vanishing) if conditions else "."
    return replace(steps, outcome=Outcome.UNBOUNDED, conditions=conditions, remark=remark)


def _unsolved(steps: Minimisation, moved: Named, named: Named, remainder: Expression) -> Minimisation:
    equations, bound = steps.statement, relation(remainder, ">=", 0)
    steps = continued(steps.start(moved), e.Add((named, *_terms(remainder))), "the linear term vanishes")
    remark = prose("The normal equations are linear in {}, but no closed form was found.", named.arguments[0])
    if holds(bound, steps.given):
        steps, remark = _bounded(steps, named), remark + " Each of their solutions is a minimiser."
    else:
        remark += Prose((" ",)) + prose("Their solutions are minimisers if {} for every step.", bound)
    return replace(steps, normal_equations=equations, remark=remark)


def _concave(
    steps: Minimisation, named: Named, system: System, matrices: list[Term], strictly: bool, quadratic: Quadratic
) -> Minimisation:
    steps = _bounded(steps, named, "<=")
    conditions = () if strictly else tuple(relation(write(matrix), "!=", 0) for matrix in matrices)
    remark = prose("The loss is unbounded below") + (Prose((" if ",)) + joined(conditions) if conditions else "")
    if strictly:
        peak = Relation(named.arguments[0], "=", quadratic.written(_solution(system, quadratic)))
        steps = concluded(steps, peak, "solve the normal equations")
    remark += ". The solutions of the normal equations are its maximisers: minimise its negative."
    return replace(steps, outcome=Outcome.UNBOUNDED, conditions=conditions, remark=remark)


def _singular(steps: Minimisation, named: Named, matrix: Term, known: Curvature) -> Minimisation:
    if known.witness is not None:
        remark = prose("No minimiser is unique: {} sends {} to zero.", write(matrix), write(known.witness))
    else:
        assert known.rank is not None
        remark = prose("No minimiser is unique: {} has rank at most {},", write(matrix), known.rank)
        remark += Prose((" ",)) + prose("which is less than {}.", e.building.count(matrix.rows))
    if holds(relation(named, ">=", 0), steps.given):
        remark += " The normal equations have many solutions, and each is a minimiser."
    else:
        remark += " Each solution of the normal equations is a minimiser; with none, the loss is unbounded."
    return replace(steps, outcome=Outcome.NOT_UNIQUE, remark=remark)
