"""A key: its answers, each with what is known where it stands, and the statement of its problem."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from derive.documents.collecting import entries_of
from derive.documents.ledger import Ledger
from derive.documents.statements import Statement
from derive.errors import InputError
from derive.scanning import scan
from derive.scanning.document import Directive, Formula, Piece, Prose
from derive.tex import syntax as s
from derive.tex.source import Span
from numeric.checking import Verdict
from numeric.documents import Report, check_scanned
from numeric.documents.walking import Walk
from numeric.marking.lines import Line, bare_value, lines_of


@dataclass(frozen=True)
class Question:
    line: Line
    ledger: Ledger

    @property
    def wanted(self) -> s.Syntax:
        return self.line.value if self.line.is_about_a_quantity else self.line.whole


@dataclass(frozen=True)
class Key:
    answers: tuple[tuple[Question, ...], ...]  # one formula may give several quantities
    problem: tuple[Piece, ...]  # what comes before its first step
    clauses: tuple[s.Syntax, ...]  # all that it says
    files: frozenset[Path]
    warnings: tuple[str, ...]


def _holds(formula: Formula, span: Span) -> bool:
    return span.source is formula.span.source and formula.span.start <= span.start < formula.span.end


def _answering(pieces: Sequence[Piece], is_answer: Callable[[Formula], bool]) -> list[Formula]:
    """The formulas that follow a `chalkproof: answer` comment, or else the last one."""
    chosen: list[Formula] = []
    asking: Directive | None = None
    for piece in pieces:
        if isinstance(piece, Directive) and piece.command == "answer":
            asking = piece
        elif asking and isinstance(piece, Formula) and is_answer(piece):
            chosen, asking = [*chosen, piece], None
    if asking:
        raise InputError(f"{asking.span}: no answer follows this comment")
    return chosen or [piece for piece in pieces if isinstance(piece, Formula) and is_answer(piece)][-1:]


def _problem(pieces: Sequence[Piece], report: Report, first_answer: Formula) -> tuple[Piece, ...]:
    steps = [each.span for each in report.findings if each.verdict not in (Verdict.DEFINITION, Verdict.ASSUMPTION)]

    def is_stating(piece: Piece) -> bool:
        return piece is not first_answer and not (isinstance(piece, Formula) and any(_holds(piece, at) for at in steps))

    stated = (piece for piece in takewhile(is_stating, pieces) if isinstance(piece, Formula | Prose | Directive))
    return *stated, Prose(" ends.\n\n")


def read_key(path: Path) -> Key:
    document = scan(path)
    entries = entries_of(document.pieces)
    lines = [line for line in lines_of(entries) if line.statement and not line.statement.given]
    walk, ledgers = Walk(entries), {}
    for entry in entries:
        ledgers[id(entry)] = replace(walk.ledger, facts=list(walk.ledger.facts), kinds=dict(walk.ledger.kinds))
        walk.take(entry)

    def questions(formula: Formula) -> tuple[Question, ...]:
        own = [line for line in lines if _holds(formula, line.span) and line.statement and not line.statement.is_aside]
        last = {line.subject: Question(line, ledgers[id(line.statement)]) for line in own}
        bare = bare_value(formula)
        return tuple(last.values()) or ((Question(bare, walk.ledger),) if bare else ())

    chosen = _answering(document.pieces, lambda formula: bool(questions(formula)))
    if not chosen:
        raise InputError(f"{path}: the key has no answer; end it with a formula such as \\hat w = …")
    answers = tuple(map(questions, chosen))
    for question in (question for answer in answers for question in answer):
        if unread := s.unread_in(question.line.value):
            raise InputError(f"{question.line.span}: cannot read the key's answer: {unread.error}")

    report = check_scanned(document)
    doubts = [
        f"{each.span}: this step of the key is {each.verdict}: {each.cause}"
        for each in report.findings
        if each.is_flagged
    ]
    return Key(
        answers,
        _problem(document.pieces, report, chosen[0]),
        tuple(entry.clause for entry in entries if isinstance(entry, Statement)),
        frozenset({path.resolve(), *document.included}),
        (*report.warnings, *doubts),
    )
