"""Findings as text for a terminal, in the manner of a compiler."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from derive.tex.source import Span
from numeric.documents.excerpts import excerpt
from numeric.wording import counted

_MOST_CAUSES, _MOST_PLACES = 8, 3


class Worded(Protocol):
    @property
    def span(self) -> Span: ...
    @property
    def code(self) -> str: ...
    @property
    def cause(self) -> str: ...


def printable(text: str) -> str:
    """A document's control characters must not reach the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)


def finding_text(span: Span, wrong: Span | None, verdict: str, code: str, message: str, more: Iterable[str]) -> str:
    headline, *details = message.split("\n")
    label = f" [{code}]" * (code != verdict)
    return printable("\n    ".join([f"{span}: {verdict}: {headline}{label}", *excerpt(span, wrong), *details, *more]))


def causes_text(unchecked: Sequence[Worded]) -> str:
    """How many steps each kind of cause leaves unchecked, with the commonest cause of that kind."""
    kinds: dict[str, dict[str, list[Span]]] = {}
    for finding in unchecked:
        kinds.setdefault(finding.code, {}).setdefault(finding.cause.partition("\n")[0], []).append(finding.span)
    ranked = sorted(
        ((sum(map(len, causes.values())), code) for code, causes in kinds.items()), key=lambda each: -each[0]
    )
    lines = [f"{counted(len(unchecked), 'step')} could not be checked; --all lists them:"]
    for count, code in ranked[:_MOST_CAUSES]:
        cause, spans = max(kinds[code].items(), key=lambda each: len(each[1]))
        places = list(dict.fromkeys(span.seen_from(spans[0]) for span in spans if span.line != spans[0].line))
        shown = [str(spans[0]), *places[: _MOST_PLACES - 1], *["…"] * (len(places) >= _MOST_PLACES)]
        cause = cause if len(cause) <= 120 else f"{cause[:119]}…"
        lines.append(
            f"{count:>5}  {code}{': ' if len(kinds[code]) == 1 else ', such as: '}{cause} ({', '.join(shown)})"
        )
    if rest := sum(count for count, _ in ranked[_MOST_CAUSES:]):
        lines.append(f"{rest:>5}  for other causes")
    return printable("\n".join(lines))
