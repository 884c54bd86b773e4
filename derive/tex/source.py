"""The text that was read, and places in it."""

import bisect
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from derive.errors import InputError

_SHOWN = 60  # characters on each side of the caret


@dataclass(frozen=True, eq=False)
class Source:
    """A file, one cell of a notebook, or a formula given by itself."""

    text: str
    file: Path | None = None
    cell: int | None = None
    origins: tuple[tuple[int, "Span"], ...] = ()  # for an expanded formula: where each token starts, and was written

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, both counted from 1. Columns count characters."""
        line = bisect.bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    def to(self, last: "Span") -> "Span":
        """The span that covers both."""
        if last.source is not self.source:
            return self
        return Span(self.source, min(self.start, last.start), max(last.end, self.end))

    def __str__(self) -> str:
        cell = "" if self.source.cell is None else f"cell {self.source.cell}:"
        return f"{self.source.file}:{cell}{self.line}"

    def seen_from(self, other: "Span") -> str:
        """How a message about the other place names this one."""
        if self.source.file is None:
            return "what is given"
        if self.source.file != other.source.file:
            return str(self)
        return (
            f"line {self.line}"
            if self.source.cell == other.source.cell
            else f"cell {self.source.cell}, line {self.line}"
        )

    @property
    def origin(self) -> "Span":
        """Where this part of an expanded formula stands in the author's text."""
        origins = self.source.origins
        if not origins:
            return self
        first, last = (
            origins[max(0, bisect.bisect_right(origins, offset, key=lambda each: each[0]) - 1)][1]
            for offset in (self.start, max(self.start, self.end - 1))
        )
        return first.to(last)

    def error(
        self,
        cause: str,
        hint: str = "",
        kind: type[InputError] = InputError,
        missing: tuple[str, ...] = (),
        code: str = "",
    ) -> InputError:
        return kind(Fault(self, cause, hint, missing, code or ("undefined" if missing else kind.code)))

    def pointer(self) -> str:
        """The line, cut to fit a terminal, above carets."""
        text = self.source.text
        first = max(text.rfind("\n", 0, self.start) + 1, self.start - _SHOWN)
        line_end = text.find("\n", self.start)
        last = min(len(text) if line_end < 0 else line_end, self.start + _SHOWN)
        before = "…" if first and text[first - 1] != "\n" else ""
        after = "…" if last not in (len(text), line_end) else ""
        line = "".join(character if character.isprintable() else " " for character in text[first:last])
        carets = "^" * max(1, min(self.end, last) - self.start)
        return f"    {before}{line}{after}\n    {' ' * (len(before) + self.start - first)}{carets}"


@dataclass(frozen=True)
class Fault:
    """The argument of every error that the reader raises."""

    span: Span
    cause: str
    hint: str = ""
    missing: tuple[str, ...] = ()  # the LaTeX of the names whose declaration or definition would help
    code: str = InputError.code
    shapes: tuple | None = None  # see `ShapeError`

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.cause, self.span.pointer(), self.hint)))


def fault_of(error: Exception) -> Fault | None:
    return error.args[0] if error.args and isinstance(error.args[0], Fault) else None
