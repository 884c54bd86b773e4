"""Show that a given point is a minimiser. That its slope vanishes is never enough."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from derive import expressions as e
from derive.expressions.building import relation
from derive.proof.analysis.convexity import DOWN, UP, Convexity
from derive.proof.analysis.optima import Program, is_interval
from derive.proof.argument import Argument, Prove
from derive.proof.domain import domain_conditions
from derive.proof.indexform.atoms import POSITIVE, NoProofError
from derive.proof.theory import Theory

_BUDGET = 20_000
_STRICT = (">", "<", "!=", "succ")


def is_best_point(item: e.Optimum, point: e.Expression, facts: Sequence[e.Statement], prove: Prove) -> Argument | None:
    if len(item.variables) > 1 or not isinstance(item.variables[0], e.Symbol):
        return None
    with contextlib.suppress(NoProofError):
        theory = Theory(e.Relation(item, "=", point), facts, unroll=False, budget=_BUDGET)
        program, defined = Program(theory.properties, item), list(theory.conditions)
        found = _argued(program, theory, point, facts, prove) or _in_another_variable(item, point, facts, prove)
        # That the point is feasible may be a condition only if otherwise there is no optimum.
        if found and (
            set(found.conditions) <= set(defined) or _is_only_candidate(program, point, [*facts, *defined], prove)
        ):
            return found
    return None


def _is_only_candidate(program: Program, point: e.Expression, facts: Sequence[e.Statement], prove: Prove) -> bool:
    """Whether the feasible set is open, and no other point of it is stationary."""
    x, feasible = program.x.symbol, [*program.constraints, *program.domain]
    slope = e.Derivative(program.objective, x)
    smooth = (prove(fact, [*facts, *feasible], briefly=True) for fact in domain_conditions(slope) if x in fact.symbols)
    if not all(fact.operator in _STRICT for fact in feasible) or not all(smooth):
        return False
    return bool(prove(e.Relation(x, "=", point), [*facts, *feasible, relation(slope, "=", 0)]))


def _in_another_variable(
    item: e.Optimum, point: e.Expression, facts: Sequence[e.Statement], prove: Prove
) -> Argument | None:
    """A Gaussian's likelihood is simpler in its precision or its variance, which range over the same open set."""
    (x,) = item.variables
    changes: dict[e.Expression, e.Expression]
    new: e.Expression
    if x.rows == x.cols and item.constraints == (relation(x, "succ", 0),) and e.Inverse(x) in item.body.walk():
        name, changes, new, inner = "inverse", {e.Inverse(x): x, x: e.Inverse(x)}, e.Inverse(point), point
    elif item.constraints == (relation(x, ">", 0),) and isinstance(point, e.Apply) and point.function == "sqrt":
        name, changes, new, inner = "square", {x: e.Apply("sqrt", x)}, point.operand, point.operand
    else:
        return None
    changed, inside = (
        replace(item, body=e.substitute(item.body, changes)),
        e.substitute(item.constraints[0], {x: inner}),
    )
    theory = Theory(e.Relation(changed, "=", new), [*facts, inside], unroll=False, budget=_BUDGET)
    if (found := _argued(Program(theory.properties, changed), theory, new, [*facts, inside], prove)) is None:
        return None
    needed = (*domain_conditions(inner), inside)
    unknown = [fact for fact in needed if not (known := prove(fact, facts, briefly=True)) or known.conditions]
    return Argument(f"{found.tactic}, as a function of the {name}", tuple(dict.fromkeys((*unknown, *found.conditions))))


def _argued(
    program: Program, theory: Theory, point: e.Expression, facts: Sequence[e.Statement], prove: Prove
) -> Argument | None:
    x, objective, conditions = program.x.symbol, program.objective, list(theory.conditions)
    known = [*facts, *conditions]

    def shown(claim: e.Statement, *more: e.Statement) -> bool:
        found = prove(claim, [*known, *more], briefly=True)
        return (
            found is not None
            and all(shown(fact, *more) for fact in found.conditions if fact != claim)
            and claim not in found.conditions
        )

    needs = [fact for fact in domain_conditions(program.body, theory.lower.integers) if x in fact.symbols]
    for fact in (e.substitute(fact, {x: point}) for fact in (*program.constraints, *needs)):
        if not shown(fact):
            if not (fact.symbols or e.size_symbols(fact)):  # 0 > 0 is no condition
                return None
            conditions.append(fact)
            known.append(fact)
    feasible, slope = [*program.constraints, *program.domain], e.Derivative(objective, x)
    rules, is_least = Convexity(theory.properties, facts, program.x), program.item.is_least
    is_convex = rules.of(objective) <= UP
    if not is_convex and not is_least and theory.properties.signs(program.body) == POSITIVE:
        is_convex = rules.of_log(program.body) <= DOWN
    rise = e.Inner(e.At(slope, x, point), x - point)
    if is_convex and any(shown(relation(rise, operator, 0), *feasible) for operator in ("=", ">=")):
        return Argument("convexity", tuple(conditions))
    with contextlib.suppress(NoProofError):
        if is_interval(program) and shown(relation(slope * (x - point), ">=", 0), *feasible):
            return Argument("the sign of the slope on either side", tuple(conditions))
    if shown(e.Relation(objective, ">=", e.substitute(objective, {x: point})), *feasible):
        return Argument("a bound that holds everywhere", tuple(conditions))
    return None
