"""When a trial that holds settles its step."""

from derive import expressions as e
from derive.documents import forms
from derive.documents.ledger import Sort
from numeric.checking import Verdict, rounding
from numeric.documents.outcomes import Outcome, unchecked
from numeric.documents.slips import vanishes
from numeric.documents.steps import Step
from numeric.documents.trials import Trial, relevant
from numeric.documents.unknowns import (
    Unknown,
    idle_derivative,
)


def accepted(step: Step, found: Trial) -> Outcome | None:
    if found.fails and found.reading:
        gaps = rounding.excess(found.reading.links[-1], "approx" in found.link.relations)
        if gaps and gaps[0] <= 1 + 1e-9:
            return Outcome(Verdict.TESTED, "rounded", "it holds to the digits shown", found, is_identity=True)
        if gaps and gaps[1] <= 1:
            return unchecked(Unknown("rounded", "it is off by no more than rounding could explain"), found)
    if not (found.holds and found.result) or idle_derivative(found, step.ledger):
        return None
    premises = [fact for fact in found.used if fact.sort in (Sort.EQUATION, Sort.RULE)]
    if premises and is_vacuous(step, found):
        return None
    if slip := next((fact for fact in found.used if fact.failed), None):
        cause = f"it follows from {slip.span.seen_from(step.statement.span)}, which does not hold"
        return unchecked(Unknown("after-slip", cause), found)
    result = found.result
    laws = [fact for fact in found.facts if fact.sort is Sort.PROPERTY and step.ledger.is_of_chance(found.link)]
    step.ledger.confirmed |= dict.fromkeys([*found.used, *laws], step.ledger.number)
    return Outcome(result.verdict, str(result.verdict), result.reason, found, result, is_identity=not premises)


def is_vacuous(step: Step, found: Trial) -> bool:
    """Whether the premises make both sides zero, though the step does not say that they are."""
    assert found.reading
    claim = found.reading.links[-1]
    if not isinstance(claim, e.Relation) or any(map(forms.is_zero, found.link.members)) or step.plan.solves:
        return False
    return any(vanishes(each, relevant(found.reading)) for each in (claim, e.Relation(claim.right, "=", claim.left)))
