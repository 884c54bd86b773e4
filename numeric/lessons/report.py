"""What verifying a lesson found, and the table that shows it."""

import dataclasses
import math
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from derive.derivations import MarkdownWriter
from numeric.lessons.comparing import Check
from numeric.wording import counted

HEADER = ("Derived", "Compared with", "Data", "Error", "Limit")


@dataclass(frozen=True)
class Judged:
    """A step or a pitfall, with the checker's verdict."""

    place: str
    latex: str
    reason: str
    verdict: str
    ok: bool
    message: str = ""


@dataclass(frozen=True, repr=False)
class Report:
    name: str
    steps: tuple[Judged, ...]
    pitfalls: tuple[Judged, ...]
    checks: tuple[Check, ...]

    @property
    def ok(self) -> bool:
        return not self.faults and all(check.ok for check in self.checks)

    @property
    def faults(self) -> tuple[Judged, ...]:
        return tuple(item for item in (*self.steps, *self.pitfalls) if not item.ok)

    @property
    def notes(self) -> tuple[str, ...]:
        """The lines that are shown though they were not read, each with the cause."""
        return tuple(_fault(step) for step in self.steps if step.ok and step.verdict == "unchecked")

    @property
    def summary(self) -> str:
        """Such as: 21 steps proved, 2 argued, 1 pitfall refuted. Definitions and assumptions are not claims."""
        claims = Counter(str(step.verdict) for step in self.steps if step.verdict not in ("definition", "assumption"))
        pitfalls = Counter(str(pitfall.verdict) for pitfall in self.pitfalls)
        counts = [f"{counted(claims.pop('proved', 0), 'step')} proved"]
        counts += [f"{count} {verdict}" for verdict, count in claims.items()]
        return ", ".join(counts + [f"{counted(count, 'pitfall')} {verdict}" for verdict, count in pitfalls.items()])

    @property
    def values(self) -> list[str]:
        """Each value worth printing, with the routes that found it."""
        shown: dict[str, dict[str, list[str]]] = {}
        for check in (check for check in self.checks if check.shows):
            routes = shown.setdefault(check.shows, {check.derived: ["the formula"]})
            routes.setdefault(check.reference, []).append(check.against)
        return [
            f"{what} = " + "; ".join(f"{value} {_by(names)}" for value, names in routes.items())
            for what, routes in shown.items()
        ]

    def to_json(self) -> dict[str, Any]:
        def check(item: Check) -> dict[str, Any]:
            fields = {key: value for key, value in dataclasses.asdict(item).items() if value != ""}
            return fields | {"error": item.error if math.isfinite(item.error) else None, "ok": item.ok}

        steps, pitfalls = (list(map(dataclasses.asdict, items)) for items in (self.steps, self.pitfalls))
        checks = list(map(check, self.checks))
        return {"name": self.name, "ok": self.ok, "steps": steps, "pitfalls": pitfalls, "checks": checks}

    def to_text(self, width: int = 80) -> str:
        return table([self], width)

    def to_markdown(self) -> str:
        escaped = MarkdownWriter().escaped
        rows = [(*HEADER, ""), ("---",) * 6, *((*map(escaped, cells(c)), _mark(c.ok)) for c in self.checks)]
        parts = [
            f"{_mark(self.ok)} **{escaped(self.name)}**: {self.summary}.",
            *map(escaped, (*map(_fault, self.faults), *self.notes)),
            "\n".join(f"| {' | '.join(row)} |" for row in rows) if self.checks else "",
            *map(escaped, self.values),
        ]
        return "\n\n".join(filter(None, parts))

    _repr_markdown_ = to_markdown

    def __repr__(self) -> str:
        return self.to_text()


def _mark(ok: bool) -> str:
    return "✓" if ok else "✗"


def cells(check: Check) -> tuple[str, ...]:
    error, limit = (f"{number:.0e}" if number else "0" for number in (check.error, check.tolerance))
    return check.name, check.against, check.data, error, limit


def _fault(item: Judged) -> str:
    return f"{item.place} is {item.verdict}: {item.message}"


def _by(routes: Sequence[str]) -> str:
    *others, last = (f"by {route}" for route in routes)
    return f"{', '.join(others)} and {last}" if others else last


def table(reports: Sequence[Report], width: int = 80) -> str:
    """One table for all the lessons. Long text is wrapped to `width`, but a row of the table never is."""
    rows = [HEADER, *(cells(check) for report in reports for check in report.checks)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def row(mark: str, texts: Sequence[str]) -> str:
        padded = ((str.ljust if place < 3 else str.rjust)(text, widths[place]) for place, text in enumerate(texts))
        return f"  {mark} " + "  ".join(padded)

    def wrapped(text: str, first: str, rest: str) -> str:
        lines = enumerate(text.splitlines())
        return "\n".join(
            textwrap.fill(line, width, initial_indent=rest if place else first, subsequent_indent=rest)
            for place, line in lines
        )

    lines = [row(" ", HEADER), "─" * len(row(" ", HEADER))] if rows[1:] else []
    for report in reports:
        lines.append(wrapped(f"{report.name}: {report.summary}", f"{_mark(report.ok)} ", "  "))
        lines += [wrapped(_fault(item), "  ✗ ", "    ") for item in report.faults]
        lines += [wrapped(note, "  ? ", "    ") for note in report.notes]
        lines += [row(_mark(check.ok), cells(check)) for check in report.checks]
        lines += [wrapped(value, "    ", "      ") for value in report.values]
        lines.append("")
    return "\n".join(lines).rstrip()
