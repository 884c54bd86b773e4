"""Compare a definition with the usual formula of what it is said to be."""

from dataclasses import replace

from derive import expressions as e
from derive.documents import forms, prose
from derive.documents.ledger import Fact, Sort
from derive.documents.prose import Cue
from derive.documents.roles import EQUAL, Role
from derive.documents.standards import Standard, has_one_meaning, has_usual_meaning, standards_for
from derive.tex import syntax as s
from numeric.checking import Repair, Verdict
from numeric.documents.outcomes import Outcome, flagged
from numeric.documents.slips import convention_of, edit_for, rescue_of, slip_in
from numeric.documents.steps import Step
from numeric.documents.trials import Trial, relevant
from numeric.documents.unknowns import one_sided

_MOST = 48  # forms and orders of their letters


def departure_from_usual(step: Step) -> Outcome | None:
    statement, link = step.statement, step.plan.link
    is_first = link.members[0] is statement.clause.children[0] and not statement.continued
    is_supposed = statement.cue in (Cue.SUPPOSES, Cue.RESTRICTS) and step.plan.role is not Role.DEFINES
    if statement.given or is_supposed or link.relations[0] not in EQUAL or not (is_first or step.plan.definition):
        return None
    if prose.APPEALS.search(statement.words):  # as "for centred data" does
        return _from_table(step)
    return _from_meaning(step) or _from_table(step)


def _from_meaning(step: Step) -> Outcome | None:
    """A doubt, if it says what a sign such as Var or tanh is, and that is not its usual meaning.

    Unless the text calls it a definition, it may be a special case: then one small edit must mend it.
    """
    link, left = replace(step.plan.link, relations=("=",)), step.plan.link.members[0]
    is_defining = step.statement.cue is Cue.DEFINES or step.plan.role is Role.DEFINES or step.plan.link != link
    if not (is_defining and has_usual_meaning(*link.members)) or forms.is_constant(link.members[1]):
        return None
    found = step.trial(link, [])
    found = found.usual or found
    if not (found.fails and found.reading) or found.reading.doubts or one_sided(found)[1] or convention_of(found):
        return None
    is_meant = step.plan.link != link or prose.DEFINITION.search(step.statement.words)
    repair = slip_in(found, False, step)
    if (repair and repair.kind == "term") or rescue_of(found, step.ledger, bool(repair)):
        return None
    if not (repair or (is_meant and has_one_meaning(link))):
        return None
    cause = f"it is not what {' '.join(left.span.text.split())} usually means"
    return flagged(Verdict.DOUBTFUL, "unusual-definition", cause, found, repair)


def _from_table(step: Step) -> Outcome | None:
    """A doubt, if it agrees with no usual form, and is one small edit away from one or bears its very name."""
    link, failures = step.plan.link, list[tuple[Standard, Trial]]()
    for standard in standards_for(link, step.statement.words, step.statement.earlier)[:_MOST]:
        name, ledger = s.Name(link.span, "usual"), step.ledger
        usual = s.Chain(link.span, (name, standard.formula), ("=",))
        fact = Fact(Sort.DEFINITION, usual, ledger.region, ledger.number, frozenset({name.stem}))
        found = step.retry(replace(link, members=(name, link.members[1]), relations=("=",)), [fact])
        if found.fails:
            failures.append((standard, found))
        elif not found.error:
            return None
    mended = [(standard, found, repair) for standard, found in failures if (repair := _edit_of_right(found))]
    if any(standard.usual.any_scale and repair.kind == "factor" for standard, _, repair in mended):
        return None
    for standard, found, repair in mended[:1]:
        usual_form = e.unfold(repair.statement.args[0], e.Named)
        cause = f"it is not the usual {standard.usual.name}, {usual_form}"
        return flagged(Verdict.DOUBTFUL, "unusual-definition", cause, replace(found, facts=()), repair)
    named = next((standard.usual.name for standard, _ in failures if standard.is_certain), None)
    return Outcome(Verdict.DOUBTFUL, "unusual-definition", f"it is not the usual {named}") if named else None


def _edit_of_right(found: Trial) -> Repair | None:
    assert found.reading and found.result and found.result.statement and found.result.counterexample
    claim = found.result.statement
    repair = edit_for(claim, relevant(found.reading), found.result.counterexample)
    return repair if repair and repair.statement.args[0] == claim.args[0] and repair.kind != "term" else None
