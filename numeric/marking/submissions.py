"""Mark one submission: find its answers, and its first wrong step."""

from collections.abc import Sequence
from dataclasses import dataclass

from derive.documents.statements import entries_of
from derive.errors import LimitError
from derive.scanning.document import Document, Formula, Gap
from derive.tex.source import Span
from numeric.checking import Result, Verdict
from numeric.documents import Finding, check_scanned
from numeric.marking.comparison import Answer, Comparison, Mark, worst
from numeric.marking.keys import Key, Question
from numeric.marking.lines import Line, bare_value, gist, is_name, lines_of, names, stems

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
    if formulas and (bare := bare_value(formulas[-1])) and (formulas[-1].display or not lines):
        lines.append(bare)
    gap = next((piece for piece in document.pieces if isinstance(piece, Gap)), None)
    answers = tuple(worst([_answer(key, each, lines, gap) for each in answer]) for answer in key.answers)
    # A submission need not restate the problem.
    report = check_scanned(Document([*key.problem, *document.pieces]))
    sources = {piece.span.source for piece in document.pieces if isinstance(piece, Formula | Gap)}
    findings = tuple(finding for finding in report.findings if finding.span.source in sources)
    return Marked(answers, _first_slip(findings, answers), findings)


def _answer(key: Key, question: Question, lines: Sequence[Line], gap: Gap | None) -> Answer:
    comparison, wanted = Comparison(key, question, lines), question.line
    stated = [line for line in lines if line.subject and line.statement and not line.statement.is_aside]
    if stated and not wanted.is_about_a_quantity and len(key.answers) == len(key.answers[0]) == 1:
        displayed = [line for line in stated if line.statement and line.statement.display]
        return comparison.answer((displayed or stated)[-1])
    own = [each for line in lines for each in dict.fromkeys((line.turned, line)) if each.relation == wanted.relation]
    own = [line for line in own if not _is_unsolved(line)]
    asked = [gist(each.line.subject) for answer in key.answers for each in answer]
    foreign = stems(line.subject for line in lines) - stems(key.clauses)
    for is_about in (_same, _renamed, _shorter):
        about = [line for line in own if is_about(gist(line.subject), gist(wanted.subject), foreign, asked)]
        about = [line for line in about if line in lines or not any(each in lines for each in about)]
        if about and (is_about is _same or len(asked) == 1):
            return comparison.answer(_last_value(about if is_about is _same else _results(about) or about))
        if about:  # in other letters, a line may be meant for any of several questions
            rivals = [each for each in asked if is_about(gist(about[-1].subject), each, foreign, asked)]
            found = [comparison.answer(line) for line in list({each.subject: each for each in about}.values())[-20:]]
            if right := next((answer for answer in found if answer.mark is Mark.RIGHT), None):
                return right
            if len(found) == len(rivals) and all(answer.mark is Mark.WRONG for answer in found):
                return found[rivals.index(gist(wanted.subject)) if gist(wanted.subject) in rivals else -1]
            return Answer(Mark.UNCHECKED, "it is not clear which line is meant for this answer")
    last = lines[-1] if lines else None
    if last and last.relation == wanted.relation and len(asked) == 1:
        answer = comparison.answer(last)
        if answer.mark is Mark.RIGHT or last.subject is None or wanted.subject is None:
            return answer
    if gap:
        return Answer(
            Mark.UNCHECKED, f"no answer was found, and {gap.span.seen_from(gap.span)} was not read: {gap.cause}"
        )
    return Answer(Mark.MISSING, "no line gives it")


def _is_unsolved(line: Line) -> bool:
    """An equation that is still to be solved says nothing of what the unknown comes to. An update rule does."""
    is_update = line.statement is not None and "gets" in getattr(line.statement.clause, "relations", ())
    return is_name(line.subject) and not is_update and any(part == line.subject for part in line.value.walk())


def _last_value(lines: Sequence[Line]) -> Line:
    """A gradient that is then set to zero keeps its value."""
    return next((line for line in reversed(lines) if "∇" not in gist(line.subject) or names(line.value)), lines[-1])


def _results(lines: Sequence[Line]) -> list[Line]:
    """Without the abbreviations that the others use."""
    used = {part for line in lines for part in line.value.walk()}
    return [line for line in lines if line.subject not in used]


Gist = frozenset[str]


def _same(own: Gist, wanted: Gist, foreign: set[str], asked: Sequence[Gist]) -> bool:
    return bool(own) and own == wanted


def _renamed(own: Gist, wanted: Gist, foreign: set[str], asked: Sequence[Gist]) -> bool:
    extra, lacking = {each for each in own - wanted if not each.isdigit()}, wanted - own
    lacking = frozenset(each for each in lacking if not each.isdigit() or "∇" in own)
    return (
        bool(extra) and extra <= foreign and len(lacking) in (0, len(extra)) and "∇" not in lacking and own not in asked
    )


def _shorter(own: Gist, wanted: Gist, foreign: set[str], asked: Sequence[Gist]) -> bool:
    """∇J for ∇_w J, or the other way round."""
    return (
        "∇" in own & wanted
        and ("2" in own) == ("2" in wanted)
        and (own - foreign < wanted or wanted < own)
        and own not in asked
    )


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
