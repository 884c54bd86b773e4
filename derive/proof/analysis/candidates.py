"""Show that a given point is a minimiser. That its slope vanishes is never enough."""

import contextlib
from collections.abc import Sequence

from derive import expressions as e
from derive.expressions.building import relation
from derive.proof.analysis.arguments import Argument, Prove
from derive.proof.analysis.convexity import DOWN, UP, Convexity
from derive.proof.analysis.optima import Program, is_interval
from derive.proof.domain import domain_conditions
from derive.proof.indexform.atoms import POSITIVE, NoProofError
from derive.proof.theory import Theory

_BUDGET = 20_000


def is_best_point(item: e.Optimum, point: e.Expression, facts: Sequence[e.Statement], prove: Prove) -> Argument | None:
    if len(item.variables) > 1 or not isinstance(item.variables[0], e.Symbol):
        return None
    with contextlib.suppress(NoProofError):
        theory = Theory(e.Relation(item, "=", point), facts, unroll=False, budget=_BUDGET)
        return _argued(Program(theory.properties, item), theory, point, facts, prove)
    return None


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

    def at_point(fact: e.Statement) -> e.Statement:
        return e.substitute(fact, {x: point})

    # Where the only candidate is outside the open domain of the objective, there is no optimum.
    for fact in domain_conditions(program.body, theory.lower.integers):
        if x in fact.symbols and not shown(at_point(fact)):
            if getattr(fact, "operator", "") not in (">", "<", "!="):
                return None
            conditions.append(at_point(fact))
            known.append(at_point(fact))
    if not all(shown(at_point(fact)) for fact in program.constraints):
        return None
    feasible, slope = [*program.constraints, *program.domain], e.Derivative(objective, x)
    rules, is_least = Convexity(theory.properties, facts, program.x), program.item.is_least
    is_convex = rules.of(objective) <= UP
    if not is_convex and not is_least and theory.properties.signs(program.body) == POSITIVE:
        is_convex = rules.of_log(program.body) <= DOWN
    rise = e.Inner(e.At(slope, x, point), x - point)
    if is_convex and any(shown(relation(rise, operator, 0), *feasible) for operator in ("=", ">=")):
        return Argument("convexity, and no feasible direction of descent", tuple(conditions))
    with contextlib.suppress(NoProofError):
        if is_interval(program) and shown(relation(slope * (x - point), ">=", 0), *feasible):
            return Argument("the sign of the slope on each side", tuple(conditions))
    if shown(e.Relation(objective, ">=", e.substitute(objective, {x: point})), *feasible):
        return Argument("a bound that holds everywhere", tuple(conditions))
    return None
