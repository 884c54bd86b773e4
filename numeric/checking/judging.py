"""Judge a statement, a chain, or each reading of a claim."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from derive.errors import InputError, ShapeError
from derive.expressions import Statement, context_of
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


def judge_readings(readings: Sequence["Reading"], explain: bool = True) -> Result:
    """The result of the first reading that holds. A claim is refuted only if all its readings are."""
    failed = []
    for reading in readings:
        links = [_judge_link(link, reading, explain and len(readings) == 1) for link in reading.links]
        result = _chained(links, reading.note)
        if result.ok:
            return result
        failed.append((reading, links, result))
    if undecided := [result for *_, result in failed if result.verdict is Verdict.UNCHECKED]:
        return undecided[0]
    # The author most likely meant the reading under which the most steps hold.
    reading, links, result = max(failed, key=lambda item: sum(link.ok for link in item[1]))
    if explain and len(readings) > 1:
        first = (result.step or 1) - 1
        links[first] = _judge_link(reading.links[first], reading, explain)
    return _chained(links, reading.note)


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
    from derive.reading import read_claim
    from numeric.checking.clashes import repair_of_clash

    given = list(given) if isinstance(given, Iterator) else given
    try:
        readings = read_claim(claim, given)
    except ShapeError as error:
        clash = Result(Verdict.REFUTED, f"the shapes cannot agree: {error}")
    else:
        return judge_readings(readings)
    try:
        return replace(clash, repairs=repair_of_clash(claim, given)) if isinstance(claim, str) else clash
    except Exception as error:
        return _unexplained(clash, error)
