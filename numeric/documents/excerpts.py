"""The author's lines around a step, with the step and its wrong part marked."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from derive.tex.lexer import lex
from derive.tex.source import Span

_WIDTH, _MOST_LINES = 100, 4


class Line(NamedTuple):
    number: int
    text: str
    marks: str  # one for each character: ~ in the step, ^ in its wrong part, and else a space


def _marked(wrong: Span, step: Span) -> range:
    """Where something is missing, the token after the place is marked, or else the character before it."""
    if wrong.start < wrong.end:
        return range(wrong.start, wrong.end)
    following = next(lex(wrong.source, wrong.start, max(wrong.start, step.end)), None)
    return range(*following.span[1:]) if following else range(wrong.start - 1, wrong.start)


def lines_of(step: Span, wrong: Span | None) -> Iterator[Line]:
    source = step.source
    wrong = wrong if wrong and wrong.source is source else None
    focus = wrong or step
    marked = _marked(wrong, step) if wrong else range(0)
    shown = step.to(focus)
    first = max(shown.line, focus.line - _MOST_LINES + 2)
    last = min(source.position(max(shown.start, shown.end - 1))[0], first + _MOST_LINES - 1)
    for number in range(first, last + 1):
        start = source.line_starts[number - 1]
        end = source.line_starts[number] - 1 if number < len(source.line_starts) else len(source.text)
        left = start
        if end - start > _WIDTH:
            wanted = max(step.start - 10, min(focus.end, end) - _WIDTH + 15) if focus.start < end else step.start - 10
            left = max(start, min(wanted, max(focus.start - 10, start), end - _WIDTH))
        right = min(end, left + _WIDTH)
        text = "".join(each if each.isprintable() else " " for each in source.text[left:right])
        marks = "".join("^" if k in marked else "~" if step.start <= k < step.end else " " for k in range(left, right))
        indent = len(text) - len(text.lstrip())
        lead, trail = "…" * (left > start), "…" * (right < end)
        yield Line(number, lead + text + trail, " " * (len(lead) + indent) + marks[indent:] + " " * len(trail))


def excerpt(step: Span, wrong: Span | None) -> list[str]:
    """For a terminal, where a character may be two columns wide, or none."""
    lines = list(lines_of(step, wrong))
    margin = len(str(lines[-1].number))
    rows = []
    for number, text, marks in lines:
        under = "".join(mark * _columns(each) for each, mark in zip(text, marks, strict=True)).rstrip()
        rows += [f"{number:>{margin}} | {text}".rstrip(), *[f"{'':{margin}} | {under}"] * bool(under)]
    return rows


def _columns(character: str) -> int:
    return 0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")
