"""The page that `mark --feedback` writes for one submission."""

import re
from collections.abc import Iterator
from html import escape

from chalkproof.pages.parts import Parts
from derive.scanning.document import Directive, Formula
from numeric.checking import Result
from numeric.marking import Key, Mark, Marked, Slip


def feedback_page(name: str, key: Key, marked: Marked, hints: bool) -> str:
    """With `hints`, it holds neither a repair nor anything of the key's answers."""
    parts = Parts()
    body = ["<h2>Answers</h2>", *_answers(parts, key, marked, hints)]
    if slip := marked.slip:
        body += ["<h2>The first wrong step</h2>", _slip(parts, slip, marked, hints)]
        body += ["<p>The steps after it follow from it correctly.</p>"] * slip.is_followed
    if marked.findings and not hints:
        body += ["<h2>All steps</h2>", *map(parts.finding, marked.findings)]
    return parts.page(f"Feedback on {name}", [_without_places(key, part) for part in body])


def _without_places(key: Key, html: str) -> str:
    """A student has never seen the key's files, and is not to learn where they are."""
    for file in {piece.span.source.file for piece in key.problem if isinstance(piece, Formula | Directive)}:
        html = re.sub(rf"(?<![\w/.-]){re.escape(escape(str(file)))}:(cell \d+:)?\d+", "the problem", html)
    return html


def _shown(result: Result | None, hints: bool) -> Result | None:
    """Where the answer is a number, a counterexample would be the answer."""
    return None if hints and result and not (result.statement and result.statement.symbols) else result


def _answers(parts: Parts, key: Key, marked: Marked, hints: bool) -> Iterator[str]:
    for number, (answer, questions) in enumerate(zip(marked.answers, key.answers, strict=True), 1):
        place = f", line {answer.span.line}" if answer.span else ""
        rows = (
            []
            if hints or answer.mark is Mark.RIGHT
            else [("key", "".join(parts.formula(each.line.latex) for each in questions))]
        )
        if example := parts.counterexample(_shown(answer.result, hints)):
            rows.append(("counterexample", f"{example}The left side is the correct value, and the other is yours."))
        body = [parts.formula(answer.latex)] * bool(answer.latex)
        yield parts.card(answer.mark, f"answer {number}{place}: {answer.reason}", [*body, parts.details(rows)])


def _slip(parts: Parts, slip: Slip, marked: Marked, hints: bool) -> str:
    step = next((each for each in marked.findings if each.span == slip.span and each.is_flagged), None)
    if step and not hints:
        return parts.finding(step)
    rows = [
        ("kind of slip", escape(slip.description)),
        ("counterexample", parts.counterexample(_shown(step.result if step else None, hints))),
    ]
    body = [parts.formula(slip.latex), parts.excerpt(slip.span), parts.details(rows)]
    return parts.card("wrong", f"line {slip.span.line}", body)
