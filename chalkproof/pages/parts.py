"""The parts that both kinds of page are made of. Whatever comes from a document is escaped or drawn."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from itertools import groupby

from chalkproof.handouts.typesetting import Typesetter
from derive.errors import InputError
from derive.printing import latex
from derive.tex.source import Span
from numeric.checking import Result
from numeric.documents import Finding
from numeric.documents.excerpts import lines_of

_LONGEST = 1500  # characters of a formula that is typeset
# Numbers and alignment belong to the display that a step was taken from, and colour here is the verdict's.
_OF_THE_DISPLAY = re.compile(
    r"\\(?:label|tag\*?|color|textcolor|mathcolor|colorbox|href|style|class) ?\{[^{}]*\}|\\(?:nonumber|notag)\b"
)
_ROWS = re.compile(r"\\(begin|end)\{[^{}]*\}|\\\\(?:\[[^\]]*\])?|\\.|&")


def _in_one_row(formula: str) -> str:
    depth = 0

    def kept(found: re.Match[str]) -> str:
        nonlocal depth
        depth += (found[1] == "begin") - (found[1] == "end")
        return " " if depth <= 0 and found[0].startswith(("&", "\\\\")) else found[0]

    return _ROWS.sub(kept, _OF_THE_DISPLAY.sub("", formula))


@dataclass
class Parts:
    typesetter: Typesetter = field(default_factory=Typesetter)

    def page(self, title: str, body: Iterable[str]) -> str:
        return self.typesetter.page(title, __package__, [f"<h1>{escape(title)}</h1>", *body])

    def formula(self, source: str) -> str:
        """Typeset, or else as it was written."""
        try:
            drawn = self.typesetter.svg(_in_one_row(source), inline=False) if len(source) <= _LONGEST else ""
        except InputError:
            drawn = ""
        return f'<div class="formula">{drawn or f"<code>{escape(source[:_LONGEST])}</code>"}</div>'

    def card(self, verdict: str, heading: str, body: Iterable[str]) -> str:
        header = f'<header><span class="verdict">{verdict}</span> · {escape(heading)}</header>'
        return f"""<article class="{verdict}">{header}{"".join(body)}</article>"""

    def excerpt(self, step: Span, wrong: Span | None = None) -> str:
        rows = []
        for number, text, marks in lines_of(step, wrong):
            runs = groupby(zip(text, marks, strict=True), key=lambda pair: pair[1] == "^")
            parts = ((is_wrong, escape("".join(each for each, _ in run))) for is_wrong, run in runs)
            rows.append(
                f"<span>{number}  </span>" + "".join(f"<mark>{part}</mark>" if on else part for on, part in parts)
            )
        return "<pre>" + "\n".join(rows) + "</pre>"

    def details(self, rows: Iterable[tuple[str, str]]) -> str:
        listed = "".join(f"<dt>{label}</dt><dd>{content}</dd>" for label, content in rows if content)
        return listed and f"<dl>{listed}</dl>"

    def counterexample(self, result: Result | None) -> str:
        return (
            "".join(map(self.formula, result.counterexample.latex_lines())) if result and result.counterexample else ""
        )

    def finding(self, finding: Finding) -> str:
        place = f"cell {finding.cell}, " * (finding.cell is not None) + f"line {finding.line}"
        if finding.link is None:
            return self.card(finding.verdict, f"{place}: {finding.cause}", [self.excerpt(finding.span)])
        result, repair = finding.result, finding.repair
        rows = [
            ("repair", escape(repair.text) + self.formula(latex(repair.statement)) if repair else ""),
            ("counterexample", self.counterexample(result) * finding.is_flagged),
            (
                "conditions",
                self.formula(r",\quad ".join(map(latex, result.conditions))) if result and result.conditions else "",
            ),
            ("assuming", "<br>".join(f"<code>{escape(premise)}</code>" for premise in finding.premises)),
            ("reading", escape("; ".join(finding.readings))),
        ]
        source = self.excerpt(finding.span, finding.wrong) if finding.is_flagged else ""
        is_plain = finding.cause.endswith(f" {finding.verdict}")
        heading = place if is_plain else f"{place}: {finding.cause}"
        return self.card(finding.verdict, heading, [self.formula(finding.latex), source, self.details(rows)])
