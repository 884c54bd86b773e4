"""What became of one step."""

from dataclasses import dataclass, replace

from numeric.checking import Repair, Result, Verdict
from numeric.checking.repairs import completion_for
from numeric.documents.memory import remembered
from numeric.documents.trials import Trial, relevant
from numeric.documents.unknowns import Unknown
from numeric.oracle import examine, shrunk


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    code: str
    cause: str
    trial: Trial | None = None
    result: Result | None = None
    missing: tuple[str, ...] = ()
    is_identity: bool = False  # it holds without any earlier equation

    @property
    def ok(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)

    @property
    def is_flagged(self) -> bool:
        return self.verdict in (Verdict.REFUTED, Verdict.DOUBTFUL)

    @property
    def is_mended(self) -> bool:
        """Whether a small edit explains it, as a missing term or the correct derivative would not."""
        return any(each.kind not in ("term", "derivative") for each in (self.result.repairs if self.result else ()))

    @property
    def is_blind(self) -> bool:
        """Whether the step was not read in full, so that nothing is known of its truth."""
        reading = self.trial and self.trial.reading
        is_read = reading and not any(doubt.is_hole for doubt in reading.doubts)
        return self.verdict is Verdict.UNCHECKED and not is_read


def unchecked(unknown: Unknown, found: Trial | None = None) -> Outcome:
    return Outcome(Verdict.UNCHECKED, unknown.code, unknown.cause, found, missing=unknown.missing)


def flagged(verdict: Verdict, code: str, cause: str, found: Trial, repair: Repair | None) -> Outcome:
    """A failure, with a small counterexample."""
    assert found.result and found.result.statement and found.result.counterexample and found.reading
    evidence = remembered(examine)(found.result.statement, relevant(found.reading), thorough=False)
    small = (
        evidence.counterexample and evidence.examiner and remembered(shrunk)(evidence.counterexample, evidence.examiner)
    )
    if not repair or repair.assuming:
        repair = remembered(completion_for)(
            found.result.statement, relevant(found.reading), found.result.counterexample
        )
    repairs = (repair,) if repair else ()
    result = replace(found.result, counterexample=small or found.result.counterexample, repairs=repairs)
    return Outcome(verdict, code, cause, found, result)
