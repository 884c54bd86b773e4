"""Verdicts, and the results that carry them to a terminal, a notebook or JSON."""

import html
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from derive.expressions import Statement
from derive.printing import latex, text
from numeric.oracle import Counterexample


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    DOUBTFUL = "doubtful"
    UNCHECKED = "unchecked"
    DEFINITION = "definition"
    ASSUMPTION = "assumption"
    ARGUED = "argued"


_GRID = "display:grid;grid-template-columns:max-content 1fr;gap:.1em 1em;align-items:baseline"
_COLOURS = {Verdict.PROVED: "#1a7f37", Verdict.TESTED: "#0969da", Verdict.REFUTED: "#cf222e"}


@dataclass(frozen=True)
class Repair:
    """A nearby statement that was checked and holds: an edited one, or the same one `assuming` more."""

    kind: str  # sign, factor, term, transpose, inverse, order, power, index, symbol, derivative and the like
    text: str
    statement: Statement
    assuming: tuple[Statement, ...] = ()

    def __str__(self) -> str:
        return self.text if self.assuming else f"{self.text}: {text(self.statement)}"

    def to_json(self) -> dict[str, Any]:
        assuming = [latex(fact) for fact in self.assuming]
        return {"kind": self.kind, "text": self.text, "latex": latex(self.statement), "assuming": assuming}


@dataclass(frozen=True, repr=False)
class Result:
    verdict: Verdict
    reason: str
    statement: Statement | None = None  # in a chain, the link that decided the verdict
    conditions: tuple[Statement, ...] = ()
    tactic: str = ""
    counterexample: Counterexample | None = None
    repairs: tuple[Repair, ...] = ()
    step: int | None = None  # the place of that link, from 1
    links: tuple["Result", ...] = ()
    note: str = ""  # how the claim was read, where there was a choice
    source: str = ""  # the claim's LaTeX, as it was given

    @property
    def ok(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)

    @property
    def message(self) -> str:
        lines = [self._headline()]
        if self.conditions:
            lines.append(f"conditions: {', '.join(map(text, self.conditions))}")
        lines += [f"repair: {repair}" for repair in self.repairs]
        if self.counterexample:
            lines.append("counterexample: " + self.counterexample.to_text().replace("\n", "\n  "))
        return "\n".join([*lines, f"reading: {self.note}"] if self.note else lines)

    def _headline(self) -> str:
        return self.reason if self.step is None else f"step {self.step} of {len(self.links)}: {self.reason}"

    def to_text(self) -> str:
        if self.links:
            steps = [f"{number}. {link.verdict}: {link.statement}" for number, link in enumerate(self.links, 1)]
            lines = [f"{self.verdict}: a chain of {len(steps)} steps", *steps, self.message]
        else:
            lines = (
                [f"{self.verdict}: {self.statement}", self.message]
                if self.statement
                else [f"{self.verdict}: {self.message}"]
            )
        return "\n".join(lines).replace("\n", "\n  ")

    __str__ = __repr__ = to_text

    def to_json(self) -> dict[str, Any]:
        return {
            "latex": self.source or (latex(self.statement) if self.statement else ""),
            "verdict": str(self.verdict),
            "message": self.message,
            "conditions": [latex(condition) for condition in self.conditions],
            "counterexample": self.counterexample.to_json() if self.counterexample else None,
            "repairs": [repair.to_json() for repair in self.repairs],
            "step": self.step,
            "steps": [link.to_json() for link in self.links],
            "reading": self.note or None,
        }

    def _repr_html_(self) -> str:
        shown = self.links or (self,)
        rows = [(_badge(self.verdict), "")] if self.links or not self.statement else []
        rows += [
            (f"{number}. " * bool(self.links) + _badge(link.verdict), _maths(latex(link.statement)))
            for number, link in enumerate(shown, 1)
            if link.statement
        ]
        rows.append(("", _words(self._headline())))
        if self.conditions:
            rows.append(("conditions", _maths(r",\quad ".join(map(latex, self.conditions)))))
        rows += [
            ("repair", _words(repair.text) + ("" if repair.assuming else _maths(latex(repair.statement))))
            for repair in self.repairs
        ]
        if self.counterexample:
            rows.append(("counterexample", "<br>".join(map(_maths, self.counterexample.latex_lines()))))
        if self.note:
            rows.append(("reading", _words(self.note)))
        cells = "".join(
            f"<div>{label}</div><div style='overflow-x:auto;padding:.2em 0'>{content}</div>" for label, content in rows
        )
        return f"<div style='{_GRID}'>{cells}</div>"


def _badge(verdict: Verdict) -> str:
    return f"<b style='color:{_COLOURS.get(verdict, '#9a6700')}'>{verdict}</b>"


def _maths(source: str) -> str:
    return rf"\(\displaystyle {html.escape(source)}\)"


def _words(words: str) -> str:
    """MathJax leaves a <pre> alone, so a user's dollars and backslashes stay text."""
    font = "" if "\n" in words else ";font-family:inherit"
    return f"<pre style='margin:0;padding:0;background:none;white-space:pre-wrap{font}'>{html.escape(words)}</pre>"
