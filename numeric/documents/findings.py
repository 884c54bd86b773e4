"""What checking a document found."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from derive.documents.sources import Place
from numeric.checking import Result, Verdict

_COUNTED = (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED, Verdict.UNCHECKED)


@dataclass(frozen=True)
class Finding:
    place: Place
    latex: str
    verdict: Verdict
    message: str
    result: Result | None = None
    missing: tuple[str, ...] = ()  # the LaTeX of the names whose declaration or definition would help

    @property
    def file(self) -> Path:
        return self.place.file

    @property
    def cell(self) -> int | None:
        return self.place.cell

    @property
    def line(self) -> int:
        return self.place.line

    def to_text(self) -> str:
        headline, *details = self.message.split("\n")
        brief = self.verdict is not Verdict.REFUTED and len(self.latex) > 110
        step = f"{self.latex[:70]} … {self.latex[-37:]}" if brief else self.latex
        return "\n    ".join(filter(None, [f"{self.place}: {self.verdict}: {headline}", step, *details]))

    def to_json(self) -> dict[str, Any]:
        found = self.result.to_json() if self.result else {}
        return {
            "file": str(self.file),
            "cell": self.cell,
            "line": self.line,
            "latex": self.latex,
            "verdict": str(self.verdict),
            "message": self.message,
            "counterexample": found.get("counterexample"),
            "repairs": found.get("repairs", []),
        }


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
        wanted = {(name, finding.place) for finding in self.findings for name in finding.missing}
        ranked = Counter(name for name, _ in sorted(wanted, key=str)).most_common(1)
        if not ranked:
            return ""
        name, lines = ranked[0]
        return (
            f"Declaring or defining {name} could unlock {_several(lines, 'line')}: "
            "use --given, or a comment 'chalkproof: given …' in the file."
        )

    def to_text(self) -> str:
        """The unchecked steps, then the refuted ones, which are thus the last thing on the screen, then the counts."""
        shown = [
            finding.to_text()
            for verdict in (Verdict.UNCHECKED, Verdict.REFUTED)
            for finding in self.findings
            if finding.verdict is verdict
        ]
        counts = self.counts
        totals = ", ".join(f"{counts[verdict]} {verdict}" for verdict in _COUNTED)
        others = " and ".join(_several(counts[kind], kind) for kind in (Verdict.DEFINITION, Verdict.ASSUMPTION))
        return "\n\n".join(
            filter(None, ["\n".join(shown), "\n".join(filter(None, [self.advice, f"{totals} ({others})"]))])
        )

    __str__ = __repr__ = to_text

    def to_json(self) -> dict[str, Any]:
        return {
            "findings": [finding.to_json() for finding in self.findings],
            "counts": self.counts,
            "advice": self.advice or None,
            "warnings": list(self.warnings),
        }


def _several(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def internal_error(error: Exception) -> str:
    return f"internal error, please report it: {type(error).__name__}: {error}"
