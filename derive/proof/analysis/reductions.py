"""Claims that come down to other claims: ∝, "+ const", O(·) and those about the point of an optimum."""

from collections.abc import Sequence

from derive import expressions as e
from derive.expressions.proportions import at_two_points
from derive.proof.analysis.arguments import Argument, Prove


def by_reduction(claim: e.Statement, facts: Sequence[e.Statement], prove: Prove) -> Argument | None:
    match claim:
        case e.UpTo():
            equation, both, twins = at_two_points(claim, facts)
            if found := prove(equation, both):
                conditions = (fact for fact in found.conditions if not twins & (fact.symbols | fact.free_indices))
                return Argument(f"the same at any two points, by {found.tactic}", tuple(conditions))
    return None
