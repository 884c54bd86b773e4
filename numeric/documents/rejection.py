"""What to say of a step that no trial has settled."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from derive import expressions as e
from derive.binding.usage import names_in, usage_of
from derive.documents import forms, prose
from derive.documents.ledger import Sort
from derive.documents.premises import (
    lapsed_premises,
    laws_with,
    other_ties,
    reasons_beside,
)
from derive.documents.roles import Role
from derive.elaboration.definitions import GivenError
from derive.errors import InputError, ShapeError
from derive.expressions.forms import has
from derive.tex import respellings
from derive.tex import syntax as s
from derive.tex.source import fault_of
from numeric.checking import Result, Verdict
from numeric.documents.acceptance import accepted, is_vacuous
from numeric.documents.memory import remembered
from numeric.documents.outcomes import Outcome, unchecked
from numeric.documents.slips import mended, other_functions
from numeric.documents.steps import Step
from numeric.documents.trials import Trial
from numeric.documents.unknowns import (
    Unknown,
    idle_derivative,
    of_error,
    unknowns_in,
    unusable,
)
from numeric.documents.verdicts import Failure
from numeric.oracle import examine

_JUST_DECLARED = 8  # statements
_NO_MODEL = ("index", "condition", "negation", "function")  # repairs that no independence could stand in for


def rejected(step: Step, tried: Sequence[Trial]) -> Outcome:
    if unusual := next((each for each in tried if each.holds_unusually), None):
        return _unusually_read(step, unusual)
    if ill_formed := _clash_or_slip(step, tried[0]):
        return ill_formed
    sound = [each for each in tried if not (each.is_extra or any(fact.failed for fact in each.facts))]
    is_degenerate = any(each.holds for each in sound) and not forms.is_derivative(step.plan.link.members[0])
    sound = [each for each in sound if not each.holds] or sound  # such a one holds only vacuously
    fullest = max(sound, key=lambda each: len(each.facts))
    if not (failures := [each for each in sound if each.fails]):
        return unchecked(_why_undecided(step, next((each for each in sound if each.result), tried[0])), fullest)
    found = max(failures, key=lambda each: len(each.facts))
    unknowns = list(unknowns_in(found, step.statement, step.plan, step.ledger))
    if len(found.facts) < len(fullest.facts):
        unknowns.insert(0, unusable(_why_undecided(step, fullest)))
    if is_degenerate:
        unknowns.append(Unknown("no-reason", "what it rests on was met only where both sides are zero", is_role=True))
    is_wider = (wide := tried[-1]).is_extra and wide.fails and len(found.facts) == len(fullest.facts)
    if unknowns and is_wider and not any(unknowns_in(wide, step.statement, step.plan, step.ledger)):
        failures, found, unknowns = [wide], wide, []
    failure = Failure(step, failures[0], found)
    return unless_lapsed(step, failure.outcome(unknowns))


def _clash_or_slip(step: Step, found: Trial) -> Outcome | None:
    slip = _ill_formed(step, found)  # first, since a clash drops the declarations
    outcome = clash(step, found.link, found.error)
    return replace(outcome, result=slip.result) if outcome and slip else outcome or slip


def clash(step: Step, link: s.Chain, error: InputError | None) -> Outcome | None:
    """Shapes that were just declared cannot agree. They are then dropped, so that one slip is one finding."""
    names = step.ledger.reach([link])
    declarations = step.ledger.about(names, Sort.DECLARATION)
    definitions = [fact for fact in step.ledger.having(Sort.DEFINITION) if fact.subjects & names_in(link)]
    # Authors join vectors of any lengths with commas.
    is_listed = any(isinstance(part, s.Group) and len(part.items) > 1 and part.opening == "[" for part in link.walk())
    is_listed |= any(len(forms.cells_of(member)) > 1 or isinstance(member, s.Group) for member in link.members)
    is_convolved = any(s.is_mark(item, "*") for part in link.walk() for item in s.factors_of(part)[1:])
    # A letter with two shapes may be back at its first, after a rule was quoted with the second.
    is_reused = any(len(step.ledger.habits.shapes.get((step.ledger.region.section, name), ())) > 1 for name in names)
    if (
        is_listed
        or is_convolved
        or is_reused
        or prose.ENTRYWISE.search(step.statement.words)
        or not (isinstance(error, ShapeError) and declarations and step.statement.is_claimed)
    ):
        return None
    step.ledger.drop(lambda fact: fact in declarations and step.ledger.number - fact.number > _JUST_DECLARED)
    if not all(fact in step.ledger.facts and step.ledger.is_near(fact) for fact in (*declarations, *definitions)):
        return None
    step.ledger.drop(declarations.__contains__)
    # One matrix clashes with itself only if its sizes differ, and a general rule may have reused its letter.
    # A size that is a number may be an example of one that is a letter.
    sizes = {along.is_Integer for axes in getattr(fault_of(error), "shapes", None) or () for along in axes if along}
    verdict = Verdict.REFUTED if len(declarations) > 1 and len(sizes) < 2 else Verdict.DOUBTFUL
    return Outcome(verdict, error.code, f"the shapes cannot agree: {of_error(error).cause}")


def _unusually_read(step: Step, found: Trial) -> Outcome:
    assert found.reading
    # With probabilities, the model is mostly stated in words. But a slip explains a step better than a model.
    is_model = forms.has_probability(found.link) or any(fact == "conditional" for fact, _ in usage_of(found.link))
    is_said = is_model or bool(prose.APPEALS.search(f"{step.statement.earlier} {step.statement.words}"))
    if is_said and (usual := found.usual) and usual.fails:
        failure = Failure(step, usual, usual)
        outcome = failure.outcome(list(unknowns_in(usual, step.statement, step.plan, step.ledger)))
        if outcome.result and any(each.kind in _NO_MODEL for each in outcome.result.repairs):
            return outcome
    where = f", where {found.reading.note}" if found.reading.note else ""
    cause = f"it fails as usually read, but holds if read as {found.reading.links[-1]}{where}"
    verdict = Verdict.DOUBTFUL if step.plan.role is Role.DERIVES and not is_said else Verdict.UNCHECKED
    return Outcome(verdict, "unusual-reading", cause, found)


def _lacks_value(found: Trial) -> bool:
    """Whether it has logarithms, and no point was found at which it has a value."""
    assert found.reading
    claim = found.reading.links[-1]
    has_logs = sum(getattr(part, "function", "") == "log" for part in claim.walk()) > 1
    is_plain = not has(claim, e.Binder | e.Expectation | e.Probability)
    return has_logs and is_plain and not remembered(examine)(claim, (), thorough=False).points


def _ill_formed(step: Step, found: Trial) -> Outcome | None:
    """Its shapes clash, or a side has no value, and one small edit makes it hold."""
    link, error = found.link, found.error
    if link.relations[0] in ("approx", "!="):
        return None
    if error and (isinstance(error, ShapeError | GivenError) or of_error(error).code == "guessed-shapes"):
        edits = chain(other_functions(link), respellings.transposes(link), respellings.orders(link))
        cause = of_error(error).cause
    elif found.result and found.result.verdict is Verdict.UNCHECKED and _lacks_value(found):
        edits, cause = chain(respellings.operators(link)), found.result.reason
    else:
        return None
    if not step.statement.is_claimed or not (repair := mended(found, edits, step)):
        return None
    result = Result(Verdict.REFUTED, cause, repairs=(repair,))
    if isinstance(error, ShapeError) and step.plan.role is Role.DERIVES:
        return Outcome(Verdict.REFUTED, error.code, f"the shapes cannot agree: {cause}", found, result)
    return Outcome(Verdict.DOUBTFUL, "ill-formed", f"as written, {cause}", found, result)


def unless_lapsed(step: Step, outcome: Outcome) -> Outcome:
    """A step is not blamed if it holds by something that is out of force, and that the author may have in mind."""
    found = outcome.trial
    if found and (outcome.is_flagged or outcome.code == "unstated-condition"):
        laws = laws_with(found.link, found.facts, step.ledger)
        if laws and (outcome_with_laws := accepted(step, step.trial(found.link, [*found.facts, *laws]))):
            return outcome_with_laws
    if found and outcome.is_flagged:
        if reasons := reasons_beside(step.statement, found.link, found.used, step.ledger):
            again = step.trial(found.link, step.facts(found.link, reasons))
            place = reasons[0].span.seen_from(step.statement.span)
            if again.holds and not is_vacuous(step, again):
                return unchecked(Unknown("later-premise", f"it holds only given what {place} says"), found)
            if not outcome.is_mended and (again.set_aside or not again.fails):
                return unchecked(Unknown("unusable-premise", f"it may rest on {place}, which could not be used"), found)
        for fact in lapsed_premises(found.link, found.facts, step.ledger):
            again = step.trial(found.link, step.facts(found.link, [fact]))
            if again.holds and not is_vacuous(step, again):
                cause = f"it holds if {fact.span.seen_from(step.statement.span)} is still in force"
                return unchecked(Unknown("distant-premise", cause), found)
        if ties := other_ties(found.link, found.used, step.ledger):
            again = step.trial(found.link, step.facts(found.link, ties, fully=True))
            if (again.holds and not is_vacuous(step, again)) or not (again.fails or again.holds or outcome.is_mended):
                cause = f"it may rest on {ties[-1].span.seen_from(step.statement.span)}, which was out of force"
                return unchecked(Unknown("distant-premise", cause), found)
    return outcome


def _why_undecided(step: Step, found: Trial) -> Unknown:
    if found.error or not (found.reading and found.result):
        return of_error(found.error or InputError("it was not read"))
    known = [*(of_error(doubt.error) for doubt in found.reading.doubts), idle_derivative(found, step.ledger)]
    return next(filter(None, known), Unknown("undecided", found.result.reason))
