"""Where a derivative's formula does not hold."""

from derive import expressions as e
from derive.expressions import Expression, Relation
from derive.proof import domain_conditions, prove


def kinks(loss: Expression, variable: Expression, derivative: Expression) -> tuple[Relation, ...]:
    """The conditions that mark the points where the loss is defined, but may lack this derivative."""
    defined = set(domain_conditions(loss))
    jumps = any(
        isinstance(part, e.Indicator) or (isinstance(part, e.Apply) and part.function == "sign")
        for item in (loss, derivative)
        for part in item.walk()
        if part.symbols & variable.symbols
    )
    limits = (limit for part in loss.walk() if isinstance(part, e.Reduction) for limit in part.conditions)
    jumps |= any(limit.symbols & variable.symbols for limit in limits)
    # max(0, u)² has the derivative 2 max(0, u), which neither jumps nor has a pole.
    if not jumps and set(domain_conditions(derivative)) <= defined and not _has_corner(loss):
        return ()
    hypotheses = [fact for fact in e.context_of(loss).hypotheses if not fact.symbols & variable.symbols]
    conditions = [
        condition
        for symbol in variable.symbols
        for condition in domain_conditions(
            e.Derivative(loss, e.Member(symbol, _places(symbol)) if symbol.family else symbol)
        )
        if isinstance(condition, Relation) and condition not in defined and not prove(condition, hypotheses)
    ]
    return tuple(dict.fromkeys(map(_failing, conditions)))


def _failing(condition: Relation) -> Relation:
    return Relation(condition.left, ">" if condition.operator == "<=" else "=", condition.right)


def _places(symbol: e.Symbol) -> tuple[e.Place, ...]:
    return (e.building.number(1),) * len(symbol.family)


def _has_corner(loss: Expression) -> bool:
    """Whether a corner enters other than through its square, so that even a constant derivative may be missing."""
    squared = {part.base for part in loss.walk() if isinstance(part, e.Power)}
    return any(
        part not in squared
        and (
            isinstance(part, e.Extremum | e.ExtremeEntry | e.Norm | e.Operation)
            or (isinstance(part, e.Apply) and not e.FUNCTIONS[part.function].smooth_at_zero)
        )
        for part in loss.walk()
    )
