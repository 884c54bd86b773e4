"""Judge a step: as a whole, then by the part that changes, then with earlier lines put in."""

from collections.abc import Sequence
from dataclasses import replace

from derive.binding.usage import usage_of
from derive.documents.differences import inner_steps
from derive.documents.ledger import Fact
from derive.documents.roles import Role
from derive.documents.substitution import substituted, with_last_values
from derive.tex import syntax as s
from numeric.checking import Verdict
from numeric.documents.acceptance import accepted
from numeric.documents.outcomes import Outcome, flagged, unchecked
from numeric.documents.rejection import rejected, unless_lapsed
from numeric.documents.slips import rescue_of, slip_in
from numeric.documents.steps import Step
from numeric.documents.trials import Trial
from numeric.documents.unknowns import (
    Unknown,
    has_same_letters,
    of_error,
    one_sided,
    unknowns_in,
)
from numeric.documents.verdicts import Failure


def judge(step: Step, link: s.Chain, explain: bool = True) -> Outcome:
    """Without `explain`, a step that is not accepted is only unchecked."""
    outcome = _as_a_whole(step, link, explain)
    if (
        outcome.is_flagged
        and (other := _by_substitution(step, link, False))
        and (other.ok or other.code == "after-slip")
    ):
        return other
    if outcome.verdict is Verdict.UNCHECKED and outcome.code not in ("after-slip", "rounded"):
        has_failed = bool(outcome.trial and outcome.trial.fails)
        return (
            _by_its_change(step, link, explain and not has_failed) or _by_substitution(step, link, explain) or outcome
        )
    return outcome


def _as_a_whole(step: Step, link: s.Chain, explain: bool) -> Outcome:
    if unread := s.unread_in(link):
        return unchecked(of_error(unread.error))
    tried: list[Trial] = []
    for found in step.trials(link):
        if outcome := accepted(step, found):
            return outcome
        tried.append(found)
    return rejected(step, tried) if explain else unchecked(Unknown("undecided", "it was not decided"))


def _is_flat(found: Trial, link: s.Chain) -> bool:
    """Whether it took letters for scalars that the whole step may show to be arrays."""
    has_arrays = any(fact in ("array", "matrix") for fact, _ in usage_of(link))
    return has_arrays and found.reading is not None and "scalar" in found.reading.kinds.values()


def _by_its_change(step: Step, link: s.Chain, explain: bool, rules: Sequence[Fact] = ()) -> Outcome | None:
    """What is the same on both sides need not be understood, if the part that changes keeps its value."""
    inner = [*inner_steps(link)][-1:]
    if not inner or s.unread_in(inner[0]):
        return None
    functions = [fact for fact in step.facts(inner[0]) if fact.is_function]
    found = replace(step.trial(inner[0], functions), rules=tuple(rules))
    if found.holds and not _is_flat(found, link) and (outcome := accepted(step, found)):
        return replace(outcome, cause=f"{outcome.cause}, in the part that changes") if outcome.ok else outcome
    is_plain = found.fails and not any(unknowns_in(found, step.statement, step.plan, step.ledger))
    if explain and is_plain and step.plan.role is Role.DERIVES and has_same_letters(found):
        repair = slip_in(found, True, step)
        if repair and not rescue_of(found, step.ledger, True):
            cause = "the part that changes does not keep its value, and the rest could not be checked"
            return flagged(Verdict.DOUBTFUL, "likely-slip", cause, found, repair)
    return None


def _by_substitution(step: Step, link: s.Chain, explain: bool) -> Outcome | None:
    """With earlier lines put in, which then need not be understood."""
    written, rules = substituted(link, step.ledger)
    definitions, ends = with_last_values(step.facts(written), step.ledger)
    if not (rules := [*rules, *ends]) or s.unread_in(written):
        return None
    found = replace(step.trial(written, step.facts(written, definitions)), rules=tuple(rules))
    if outcome := accepted(step, found) or _by_its_change(step, written, False, rules):
        return outcome
    if not (explain and found.fails) or any(fact.failed for fact in rules) or any(one_sided(found)):
        return None
    unknowns = list(unknowns_in(found, step.statement, step.plan, step.ledger))
    for fact in (each for each in rules if not step.ledger.is_near(each)):
        unknowns.append(Unknown("distant-premise", f"{fact.span.seen_from(step.statement.span)} may no longer hold"))
    outcome = unless_lapsed(step, Failure(step, found, found).outcome(unknowns))
    return outcome if outcome.is_mended else None
