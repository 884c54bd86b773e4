"""The outcome of `check_code`, for a person and for pytest."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from numeric.checking import Verdict

_ENTRIES = 60  # larger arrays are abridged


@dataclass(frozen=True, eq=False, repr=False)
class CodeResult:
    verdict: Verdict
    reason: str
    cause: str | None = None  # a stable word for what was verified, such as "factor"
    inputs: Mapping[str, Any] = field(default_factory=dict)  # by the function's own names
    found: Any = None  # what the function gave for them
    expected: Any = None
    reading: str = ""  # the formula as it was read

    @property
    def ok(self) -> bool:
        return self.verdict is Verdict.TESTED

    def __bool__(self) -> bool:
        """Or `assert check_code(...)` could never fail."""
        return self.ok

    @property
    def message(self) -> str:
        lines = [self.reason]
        if self.inputs:
            lines.append("at " + ", ".join(f"{name}={literal(value)}" for name, value in self.inputs.items()))
        lines += [f"{name:7} = {value}" for name, value in self._values()]
        return "\n".join([*lines, f"reading: {self.reading}"] if self.reading else lines)

    def _values(self) -> list[tuple[str, str]]:
        sides = (("code", self.found), ("formula", self.expected))
        return [(name, literal(value, digits=8)) for name, value in sides if value is not None]

    def __str__(self) -> str:
        return f"{self.verdict}: {self.message}".replace("\n", "\n  ")

    def __repr__(self) -> str:
        """One line, of which pytest shows the start and the end."""
        inputs = ", ".join(f"{name}={literal(value)}" for name, value in self.inputs.items())
        values = ", ".join(f"{name} {value}" for name, value in self._values())
        return f"<{self.verdict}: {'; '.join(filter(None, [self.reason, inputs and f'at {inputs}', values]))}>"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))


def literal(value: Any, digits: int = 6) -> str:
    """On one line, as Python would read it."""
    text = np.array2string(
        np.asarray(value), separator=", ", threshold=_ENTRIES, formatter={"float_kind": lambda x: f"{x + 0:.{digits}g}"}
    )
    return " ".join(text.split())
