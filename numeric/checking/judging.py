"""Judge a statement, a chain, or each reading of a claim."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from derive.errors import InputError, ShapeError
from derive.expressions import Statement, context_of
from numeric.checking import rounding
from numeric.checking.deciding import Disagreement, decide
from numeric.checking.repairs import repairs_for
from numeric.checking.results import Result, Verdict
from numeric.oracle import shrunk

if TYPE_CHECKING:
    from derive.reading import Reading

_WORST_FIRST = (Verdict.REFUTED, Verdict.UNCHECKED, Verdict.TESTED, Verdict.PROVED)


def judge(statement: Statement, hypotheses: Iterable[Statement] | None = None, explain: bool = True) -> Result:
    """Prove, test or refute one statement, under the hypotheses that it carries unless others are given.

    Without `explain`, a refutation comes at once, with the first counterexample found and no repairs.
    """
    facts = context_of(statement).hypotheses if hypotheses is None else tuple(hypotheses)
    result, evidence = decide(statement, facts, cross_check=explain)
    if not (explain and evidence.counterexample and evidence.examiner):
        return result
    repairs = repairs_for(statement, facts, evidence.counterexample)
    return replace(result, counterexample=shrunk(evidence.counterexample, evidence.examiner), repairs=repairs)


def _fault(error: Exception) -> str:
    """A fault of ours must neither pass for a verdict nor cost the other claims theirs."""
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return f"internal error, please report it: {type(error).__name__}: {error}"


def _unexplained(refutation: Result, error: Exception) -> Result:
    """A refutation stands, whatever went wrong in explaining it."""
    return replace(refutation, reason=f"{refutation.reason}; no repair was found ({_fault(error)})")


def _judge_link(link: Statement, reading: "Reading", explain: bool) -> Result:
    try:
        return judge(link, reading.context.hypotheses, explain)
    except Exception as error:
        if explain and not isinstance(error, Disagreement):
            plain = _judge_link(link, reading, explain=False)
            if plain.counterexample:
                return _unexplained(plain, error)
        return Result(Verdict.UNCHECKED, _fault(error), link)


def _chained(links: Sequence[Result], note: str) -> Result:
    if not links:
        return Result(Verdict.UNCHECKED, "it states nothing that can be checked", note=note)
    if len(links) == 1:
        return replace(links[0], note=note)
    step, worst = min(enumerate(links, 1), key=lambda item: _WORST_FIRST.index(item[1].verdict))
    if not worst.ok:
        return replace(worst, step=step, links=tuple(links), note=note)
    conditions = tuple(dict.fromkeys(condition for link in links for condition in link.conditions))
    if worst.verdict is Verdict.PROVED:
        return Result(worst.verdict, "every step holds", conditions=conditions, links=tuple(links), note=note)
    return replace(worst, step=step, conditions=conditions, links=tuple(links), note=note)


def judge_reading(reading: "Reading", explain: bool = False) -> Result:
    return _chained([_judge_link(link, reading, explain) for link in reading.links], reading.note)


def explained(result: Result, reading: "Reading") -> Result:
    """A refutation with a small counterexample and its repairs."""
    links = list(result.links or (result,))
    first = (result.step or 1) - 1
    links[first] = _judge_link(reading.links[first], reading, explain=True)
    return _chained(links, reading.note)


def _is_rounded(link: Result) -> bool:
    gaps = link.statement and rounding.excess(link.statement, False)
    return bool(gaps and gaps[0] <= 1)


def judge_readings(readings: Iterable["Reading"]) -> Result:
    """The result of the first usual reading that holds. A claim is refuted only if all its readings are."""
    failed: list[tuple[Reading, Result]] = []
    for reading in readings:
        result = judge_reading(reading)
        if result.ok and not reading.unusual and reading.demoted:
            reason = f"its shapes agree, and it holds, only with {' and '.join(reading.demoted)}"
            return Result(Verdict.DOUBTFUL, reason, result.statement, note=reading.note)
        if result.ok and not reading.unusual:
            return result
        if result.ok and all(earlier.verdict is Verdict.REFUTED for _, earlier in failed):
            shown, usual = ("; ".join(map(str, each.links)) for each in (reading, failed[0][0]))
            changed = [note for note in reading.note.split("; ") if note not in failed[0][0].note.split("; ")]
            excuse = f"read as {shown}" if shown != usual or not changed else " and ".join(changed)
            reason = f"it fails as usually read, but holds if {excuse}"
            return replace(explained(failed[0][1], failed[0][0]), verdict=Verdict.DOUBTFUL, reason=reason, repairs=())
        if reading.doubts and not reading.unusual:
            result = Result(Verdict.UNCHECKED, str(reading.doubts[0].error))
        if not reading.unusual:
            failed.append((reading, result))
    if undecided := [result for _, result in failed if result.verdict is Verdict.UNCHECKED]:
        return undecided[0]
    # The author most likely meant the reading under which the most steps hold.
    reading, result = max(failed, key=lambda item: sum(link.ok for link in item[1].links))
    if all(link.ok or _is_rounded(link) for link in result.links or (result,)):
        return replace(result, verdict=Verdict.DOUBTFUL, reason="it holds only if its decimals are rounded")
    return explained(result, reading)


def check(claim: Any, given: Any = ()) -> Result:
    """Check an equation, an inequality or a chain of them: LaTeX, a statement, or a relation of stock SymPy.

    `given` holds shapes, definitions and hypotheses, in the same forms. What cannot be read is `unchecked`.
    """
    source = claim if isinstance(claim, str) else ""
    try:
        return replace(_check(claim, given), source=source)
    except InputError as error:
        return Result(Verdict.UNCHECKED, str(error), source=source)
    except Exception as error:
        return Result(Verdict.UNCHECKED, _fault(error), source=source)


def _check(claim: Any, given: Any) -> Result:
    # Imported here, since judging nodes needs no reader.
    from derive.reading import readings_of_claim
    from numeric.checking.clashes import repair_of_clash

    given = list(given) if isinstance(given, Iterator) else given
    try:
        return judge_readings(readings_of_claim(claim, given))
    except ShapeError as error:
        clash = Result(Verdict.REFUTED, f"the shapes cannot agree: {error}")
    try:
        return replace(clash, repairs=repair_of_clash(claim, given)) if isinstance(claim, str) else clash
    except Exception as error:
        return _unexplained(clash, error)
