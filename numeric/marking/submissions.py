"""Mark one submission: find its answers, and its first wrong step."""

from collections.abc import Sequence
from dataclasses import dataclass

from derive.documents.collecting import entries_of
from derive.errors import LimitError
from derive.scanning.document import Document, Formula, Gap
from derive.tex.source import Span
from numeric.checking import Result, Verdict
from numeric.documents import Finding, check_scanned
from numeric.marking.comparison import Answer, Mark, worst
from numeric.marking.keys import Key
from numeric.marking.lines import bare_value, lines_of
from numeric.marking.search import Search

MAX_FORMULAS = 1000
_ACCEPTED, _NO_CLAIMS = (Verdict.PROVED, Verdict.TESTED), (Verdict.DEFINITION, Verdict.ASSUMPTION)
_SLIPS = {
    "sign": "a wrong sign",
    "factor": "a wrong factor",
    "term": "a term too many or too few",
    "transpose": "a transpose",
    "inverse": "an inverse",
    "order": "factors in the wrong order",
    "power": "a wrong power",
    "index": "a wrong index",
    "symbol": "a wrong symbol",
    "direction": "the direction of an inequality",
    "derivative": "a wrong derivative",
    "shapes": "shapes that do not fit",
}


@dataclass(frozen=True)
class Slip:
    span: Span
    latex: str
    kind: str  # that of its repair, such as sign or transpose; or shapes; or nothing
    result: Result | None
    is_followed: bool = False  # by steps that are all right, given this one

    @property
    def description(self) -> str:
        return _SLIPS.get(self.kind, "a step that does not follow")


@dataclass(frozen=True)
class Marked:
    answers: tuple[Answer, ...]
    slip: Slip | None
    findings: tuple[Finding, ...]

    @classmethod
    def unchecked(cls, key: Key, cause: str) -> "Marked":
        return cls((Answer(Mark.UNCHECKED, cause),) * len(key.answers), None, ())


def marked(key: Key, document: Document) -> Marked:
    formulas = [piece for piece in document.pieces if isinstance(piece, Formula)]
    if len(formulas) > MAX_FORMULAS:
        raise LimitError(f"it has more than {MAX_FORMULAS} formulas")
    lines = lines_of(entries_of(document.pieces))
    bare = [line for line in map(bare_value, formulas[-3:]) if line]
    gap = next((piece for piece in document.pieces if isinstance(piece, Gap)), None)
    answers = tuple(worst([Search(key, each, lines, bare, gap).answer() for each in answer]) for answer in key.answers)
    # A submission need not restate the problem.
    report = check_scanned(Document([*key.problem, *document.pieces]))
    sources = {piece.span.source for piece in document.pieces if isinstance(piece, Formula | Gap)}
    findings = tuple(finding for finding in report.findings if finding.span.source in sources)
    return Marked(answers, _first_slip(findings, answers), findings)


def _kind(result: Result | None) -> str:
    edits = [repair.kind for repair in (result.repairs if result else ()) if not repair.assuming]
    return edits[0] if edits else "" if result and result.counterexample else "shapes"


def _first_slip(findings: Sequence[Finding], answers: Sequence[Answer]) -> Slip | None:
    wrong = [answer for answer in answers if answer.mark is Mark.WRONG and answer.span]
    # A doubtful step is taken for the slip only once an answer has shown that there is one.
    flagged = [
        each for each in findings if each.verdict is Verdict.REFUTED or (wrong and each.is_flagged and each.result)
    ]
    if flagged:
        first = flagged[0]
        later = [each for each in findings[findings.index(first) + 1 :] if each.verdict not in _NO_CLAIMS]
        is_followed = bool(later) and all(each.verdict in _ACCEPTED or each.code == "after-slip" for each in later)
        return Slip(first.span, first.latex, _kind(first.result), first.result, is_followed)
    for answer in wrong:
        assert answer.span
        step = next(
            (each for each in findings if each.span.source is answer.span.source and each.span.end == answer.span.end),
            None,
        )
        # A step that follows from the submission's own premises is not wrong: it answers another problem.
        if step is None or step.verdict not in _ACCEPTED:
            shown = step or answer
            return Slip(shown.span or answer.span, shown.latex, _kind(answer.result), answer.result)
    return None
