"""What checking a document found."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from derive import expressions as e
from derive.documents.ledger import Sort
from derive.elaboration.readings import Reading
from derive.printing import text
from derive.tex import syntax as s
from derive.tex.source import Span
from numeric.checking import Repair, Result, Verdict
from numeric.documents.fixes import Fix, fixes_for
from numeric.documents.outcomes import Outcome
from numeric.documents.wording import causes_text, finding_text
from numeric.wording import counted

_COUNTED = (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED, Verdict.DOUBTFUL, Verdict.UNCHECKED)


@dataclass(frozen=True)
class Finding:
    span: Span  # from the step's relation to the end of its right side
    latex: str  # the step, with its macros expanded
    verdict: Verdict
    code: str
    cause: str
    result: Result | None = None
    readings: tuple[str, ...] = ()  # the definitions, shapes and choices that it was read with
    assuming: tuple[Span, ...] = ()
    missing: tuple[str, ...] = ()  # the LaTeX of the names whose declaration or definition would help
    link: s.Chain | None = None  # `.span.origin` of each part is its place in the author's text
    outcome: Outcome | None = None

    @property
    def file(self) -> Path | None:
        return self.span.source.file

    @property
    def cell(self) -> int | None:
        return self.span.source.cell

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def column(self) -> int:
        return self.span.source.position(self.span.start)[1]

    @property
    def end_line(self) -> int:
        return self.span.source.position(self.span.end)[0]

    @property
    def end_column(self) -> int:
        return self.span.source.position(self.span.end)[1]

    @property
    def is_flagged(self) -> bool:
        return self.verdict in (Verdict.REFUTED, Verdict.DOUBTFUL)

    @property
    def extent(self) -> Span:
        """The step with its left side."""
        return self.span.to(self.link.members[0].span.origin) if self.link else self.span

    @property
    def reading(self) -> Reading | None:
        return self.outcome.trial.reading if self.outcome and self.outcome.trial else None

    @property
    def repair(self) -> Repair | None:
        return next((each for each in (self.result.repairs if self.result else ()) if not each.assuming), None)

    @cached_property
    def fixes(self) -> tuple[Fix, ...]:
        """Edits of the author's text that may carry out the repair, the smallest first."""
        if not (self.link and self.repair and self.result and self.result.statement):
            return ()
        return tuple(dict.fromkeys(fixes_for(self.link, self.result.statement, self.repair.statement)))

    @property
    def wrong(self) -> Span | None:
        return self.fixes[0].span if self.fixes else None

    @property
    def premises(self) -> list[str]:
        """The assumptions that were used, as they were written."""
        return [f"{' '.join(span.text.split())[:100]} ({span.seen_from(self.span)})" for span in self.assuming]

    @cached_property
    def evidence(self) -> dict[str, Any]:
        found = self.result.to_json() if self.result and self.is_flagged else {}
        return {"counterexample": found.get("counterexample"), "repairs": found.get("repairs", [])}

    def __getstate__(self) -> dict[str, Any]:
        """Another process gets the finding's words, without the engine's objects."""
        worded = {"message": self.message, "fixes": self.fixes, "evidence": self.evidence}
        return self.__dict__ | worded | dict.fromkeys(("result", "link", "outcome"))

    @cached_property
    def message(self) -> str:
        places = " and ".join(dict.fromkeys(span.seen_from(self.span) for span in self.assuming))
        lines, result = [self.cause + f", assuming {places}" * bool(places)], self.result
        if result and result.conditions:
            lines.append(f"conditions: {', '.join(map(text, result.conditions))}")
        lines += [f"repair: {repair}" for repair in (result.repairs if result else ()) if not repair.assuming]
        if result and result.counterexample:
            lines.append("counterexample: " + result.counterexample.to_text().replace("\n", "\n  "))
        return "\n".join([*lines, *[f"reading: {'; '.join(self.readings)}"] * bool(self.readings)])

    def to_text(self) -> str:
        premises = [f"assuming: {each}" for each in self.premises] if self.is_flagged else []
        return finding_text(self.span, self.wrong, self.verdict, self.code, self.message, premises)

    def to_json(self) -> dict[str, Any]:
        return {
            "file": str(self.file),
            "cell": self.cell,
            "line": self.line,
            "column": self.column,
            "end_line": self.end_line,
            "end_column": self.end_column,
            "latex": self.latex,
            "verdict": str(self.verdict),
            "code": self.code,
            "message": self.message,
            **self.evidence,
        }


def finding_of(link: s.Chain, outcome: Outcome) -> Finding:
    (left, right), sign = link.members, link.signs[0]
    span = sign.to(right.span).origin
    latex = " ".join(f"{left.span.text} {sign.text} {right.span.text}".split())
    found = outcome.trial if outcome.verdict is not Verdict.UNCHECKED else None
    used = found.used if found else ()
    readings = [
        f"{e.Symbol(min(fact.subjects))} from {fact.span.seen_from(span)}"
        for fact in used
        if fact.sort in (Sort.DEFINITION, Sort.VALUE)
    ]
    readings += found.reading.note.split("; ") if found and found.reading and found.reading.note else []
    assuming = tuple(fact.span for fact in used if fact.sort in (Sort.PROPERTY, Sort.EQUATION, Sort.RULE))
    return Finding(
        span,
        latex,
        outcome.verdict,
        outcome.code,
        outcome.cause,
        outcome.result,
        tuple(readings),
        assuming,
        outcome.missing,
        link,
        outcome,
    )


@dataclass(frozen=True, repr=False)
class Report:
    findings: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()  # about what could not be included

    def __add__(self, other: "Report") -> "Report":
        return Report(self.findings + other.findings, self.warnings + other.warnings)

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(finding.verdict for finding in self.findings)
        return {str(verdict): found[verdict] for verdict in (*_COUNTED, Verdict.DEFINITION, Verdict.ASSUMPTION)}

    @property
    def checked(self) -> int:
        return sum(finding.verdict in _COUNTED[:3] for finding in self.findings)

    @property
    def ok(self) -> bool:
        """Some claim was checked, and none was refuted."""
        return self.checked > 0 and not self.counts[Verdict.REFUTED]

    @property
    def advice(self) -> str:
        """Which declaration would unlock the most lines."""
        wanted = {(name, str(finding.span)) for finding in self.findings for name in finding.missing}
        ranked = Counter(name for name, _ in sorted(wanted, key=str)).most_common(1)
        if not ranked:
            return ""
        name, lines = ranked[0]
        return (
            f"Declaring or defining {name} could unlock {counted(lines, 'line')}: "
            "use --given, or a comment 'chalkproof: given …' in the file."
        )

    def to_text(self, lists_all: bool = False) -> str:
        """What is unchecked, then the doubtful and the refuted steps, which thus stay in view, then the counts."""
        unchecked, *flagged = (
            [finding for finding in self.findings if finding.verdict is verdict]
            for verdict in (Verdict.UNCHECKED, Verdict.DOUBTFUL, Verdict.REFUTED)
        )
        shown = [causes_text(unchecked)] if unchecked and not lists_all else [each.to_text() for each in unchecked]
        shown += [finding.to_text() for group in flagged for finding in group]
        counts = self.counts
        totals = ", ".join(f"{counts[verdict]} {verdict}" for verdict in _COUNTED)
        others = " and ".join(counted(counts[kind], kind) for kind in (Verdict.DEFINITION, Verdict.ASSUMPTION))
        return "\n\n".join([*shown, "\n".join(filter(None, [self.advice, f"{totals} ({others})"]))])

    __str__ = __repr__ = to_text

    def to_json(self) -> dict[str, Any]:
        return {
            "findings": [finding.to_json() for finding in self.findings],
            "counts": self.counts,
            "advice": self.advice or None,
            "warnings": list(self.warnings),
        }
