"""Compare a definition with the usual formula of what it is said to be."""

from dataclasses import replace

from derive import expressions as e
from derive.documents.ledger import Fact, Sort
from derive.documents.standards import standards_for
from derive.tex import syntax as s
from numeric.checking import Verdict
from numeric.documents.outcomes import Outcome, flagged
from numeric.documents.slips import edit_for
from numeric.documents.steps import Step
from numeric.documents.trials import Trial, relevant

_MOST = 24  # forms and orders of their letters


def departure_from_standard(step: Step) -> Outcome | None:
    """A doubt, if it agrees with no usual form, and is one small edit away from one or bears its very name."""
    link, failures = step.plan.link, list[Trial]()
    standards = standards_for(link, step.statement.words)[:_MOST]
    for standard in standards:
        name, ledger = s.Name(link.span, "usual"), step.ledger
        usual = s.Chain(link.span, (name, standard.formula), ("=",))
        fact = Fact(Sort.DEFINITION, usual, ledger.region, ledger.number, frozenset({name.stem}))
        failures.append(step.trial(replace(link, members=(name, link.members[1])), [fact]))
        if not failures[-1].fails:
            return None
    for standard, found in zip(standards, failures, strict=True):
        assert found.reading and found.result and found.result.statement and found.result.counterexample
        claim = found.result.statement
        repair = edit_for(claim, relevant(found.reading), found.result.counterexample)
        if repair and repair.statement.args[0] == claim.args[0] and repair.kind != "term":
            cause = f"it is not the usual {standard.name}, {e.unfold(claim.args[0], e.Named)}"
            return flagged(Verdict.DOUBTFUL, "unusual-definition", cause, replace(found, facts=()), repair)
    named = next((each for each in zip(standards, failures, strict=True) if each[0].is_certain), None)
    return named and Outcome(Verdict.DOUBTFUL, "unusual-definition", f"it is not the usual {named[0].name}")
