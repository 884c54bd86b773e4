"""The page of `check --html`."""

from collections.abc import Sequence
from html import escape
from itertools import groupby
from typing import NamedTuple

from chalkproof.pages.parts import Parts
from numeric.documents import Finding, Report


class Cards(NamedTuple):
    """Findings as HTML, with the outlines of the glyphs that they use."""

    html: list[str]
    glyphs: dict[str, str]


def cards_of(findings: Sequence[Finding]) -> Cards:
    parts = Parts()
    return Cards([parts.finding(finding) for finding in findings], parts.typesetter.glyphs)


def report_page(title: str, report: Report, cards: Sequence[Cards], errors: Sequence[str]) -> str:
    parts = Parts()
    for each in cards:
        parts.typesetter.glyphs |= each.glyphs
    listed = list(enumerate(zip(report.findings, (card for each in cards for card in each.html), strict=True)))
    boxes = (
        f'<label class="{verdict}"><input type="checkbox" id="{verdict}" checked> {count} '
        f'<span class="verdict">{verdict}{"s" * (count != 1 and verdict.endswith("tion"))}</span></label>'
        for verdict, count in report.counts.items()
    )
    notes = [*(f"Error: {error}" for error in errors), *(f"Warning: {each}" for each in report.warnings), report.advice]
    flagged = [
        f'<li class="{finding.verdict}"><a href="#step-{number}">{escape(str(finding.span))}</a>: '
        f'<span class="verdict">{finding.verdict}</span>: {escape(finding.cause)}</li>'
        for number, (finding, _) in sorted(listed, key=lambda each: each[1][0].verdict != "refuted")
        if finding.is_flagged
    ]
    body = [f'<p class="counts">{"".join(boxes)}</p>', *(f"<p>{escape(note)}</p>" for note in notes if note)]
    body += ["<h2>Look at these</h2>", "<ul>", *flagged, "</ul>"] * bool(flagged)
    for file, group in groupby(listed, key=lambda each: each[1][0].file):
        body.append(f"<h2>{escape(str(file))}</h2>")
        body += (f'<div id="step-{number}">{card}</div>' for number, (_, card) in group)
    return parts.page(title, body)
