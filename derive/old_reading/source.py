"""Places in the text that was read, and the errors that point at them."""

from dataclasses import dataclass
from typing import NamedTuple

from derive.errors import InputError

_SHOWN = 60  # characters on each side of the caret


class Span(NamedTuple):
    source: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    def to(self, last: "Span") -> "Span":
        return Span(self.source, self.start, max(last.end, self.end)) if last.source == self.source else self

    def error(
        self, cause: str, hint: str = "", kind: type[InputError] = InputError, missing: tuple[str, ...] = ()
    ) -> InputError:
        return kind(Fault(self, cause, hint, missing))

    def pointer(self) -> str:
        """The line, cut to fit a terminal, above carets."""
        first = max(self.source.rfind("\n", 0, self.start) + 1, self.start - _SHOWN)
        line_end = self.source.find("\n", self.start)
        last = min(len(self.source) if line_end < 0 else line_end, self.start + _SHOWN)
        before = "…" if first and self.source[first - 1] != "\n" else ""
        after = "…" if last not in (len(self.source), line_end) else ""
        line = "".join(character if character.isprintable() else " " for character in self.source[first:last])
        carets = "^" * max(1, min(self.end, last) - self.start)
        return f"    {before}{line}{after}\n    {' ' * (len(before) + self.start - first)}{carets}"


@dataclass(frozen=True)
class Fault:
    """The argument of every error that the reader raises."""

    span: Span
    cause: str
    hint: str = ""
    missing: tuple[str, ...] = ()  # the LaTeX of the names whose declaration or definition would help

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.cause, self.span.pointer(), self.hint)))


def fault_of(error: Exception) -> Fault | None:
    return error.args[0] if error.args and isinstance(error.args[0], Fault) else None
