"""A key: its answers, each with what is known where it stands, and the statement of its problem."""

from dataclasses import dataclass, replace
from pathlib import Path

from derive.documents.ledger import Ledger
from derive.documents.statements import Statement, entries_of
from derive.errors import InputError
from derive.scanning import scan
from derive.scanning.document import Directive, Formula, Piece, Prose
from derive.tex import syntax as s
from derive.tex.source import Span
from numeric.checking import Verdict
from numeric.documents import check_scanned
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

    chosen: list[Formula] = []
    asking: Directive | None = None
    for piece in document.pieces:
        if isinstance(piece, Directive) and piece.command == "answer":
            asking = piece
        elif asking and isinstance(piece, Formula) and questions(piece):
            chosen, asking = [*chosen, piece], None
    if asking:
        raise InputError(f"{asking.span}: no answer follows this comment")
    formulas = [piece for piece in document.pieces if isinstance(piece, Formula)]
    chosen = chosen or [formula for formula in formulas if questions(formula)][-1:]
    if not chosen:
        raise InputError(f"{path}: the key has no answer; end it with a formula such as \\hat w = …")
    answers = tuple(map(questions, chosen))
    for question in (question for answer in answers for question in answer):
        if unread := s.unread_in(question.line.value):
            raise InputError(f"{question.line.span}: cannot read the key's answer: {unread.error}")

    report = check_scanned(document)
    steps = [each.span for each in report.findings if each.verdict not in (Verdict.DEFINITION, Verdict.ASSUMPTION)]
    first = next(each for each in formulas if each is chosen[0] or any(_holds(each, span) for span in steps))
    before = document.pieces[: document.pieces.index(first)]
    problem = [piece for piece in before if isinstance(piece, Formula | Prose | Directive)]
    doubts = [
        f"{each.span}: this step of the key is {each.verdict}: {each.cause}"
        for each in report.findings
        if each.is_flagged
    ]
    return Key(
        answers,
        (*problem, Prose(" ends.\n\n")),
        tuple(entry.clause for entry in entries if isinstance(entry, Statement)),
        frozenset({path.resolve(), *document.included}),
        (*report.warnings, *doubts),
    )
