"""Sliders, menus and boxes. Each holds the one value in use; the browser only shows it and asks for another."""

import contextlib
import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from derive.errors import InputError
from numeric.figures.penalties import round_alphas

LARGEST = 1e60  # beyond any weight of data that a widget takes, and its square times theirs is still a float


def round_step(width: float, parts: int = 150) -> float:
    """A round step that cuts the width into at least so many parts, and at most five times as many."""
    power = 10.0 ** math.floor(math.log10(width / parts))
    return power * (5 if width / parts >= 5 * power else 1)


def on_step(value: float, step: float) -> float:
    return float(f"{round(value / step) * step:.15g}")


class Control:
    kind = ""

    def __init__(self, label: str, start: Any) -> None:
        self.label, self.start, self.value, self.enabled = label, start, start, True

    @property
    def choices(self) -> str:
        """The values that it takes, in words."""
        raise NotImplementedError

    def takes(self, value: Any) -> bool:
        raise NotImplementedError

    def assign(self, value: Any) -> None:
        self.value = value

    def restart(self, wanted: Any = None) -> None:
        self.assign(wanted if self.takes(wanted) else self.start)

    def read(self, entered: Any) -> Any:
        """The value that the browser's entry stands for."""
        return entered

    def check(self, name: str, value: Any) -> None:
        if not self.takes(value):
            raise InputError(f"{name} cannot be {value!r}; it takes {self.choices}")

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "label": self.label, "value": self.value, "enabled": self.enabled}


class Slider(Control):
    """Any number from `least` to `most`. The track has round stops, and grows to reach a value beyond its ends."""

    kind = "slider"

    def __init__(
        self,
        label: str,
        low: float = 0,
        high: float = 1,
        start: float = 0,
        least: float = -LARGEST,
        most: float = LARGEST,
    ) -> None:
        super().__init__(label, start)
        self.least, self.most = least, most
        self.stops = self.usual = self.track(low, high)
        self.assign(start)

    def track(self, low: float, high: float) -> Sequence[float]:
        step = round_step(high - low)
        between = (on_step(k * step, step) for k in range(math.floor(low / step), math.ceil(high / step)))
        return [low, *(stop for stop in between if low < stop < high), high]

    def rounded(self, low: float, high: float) -> Sequence[float]:
        """A track that covers the range, and has round ends."""
        step = round_step(high - low)
        low, high = (
            on_step(math.floor(low / step + 1e-6) * step, step),
            on_step(math.ceil(high / step - 1e-6) * step, step),
        )
        return self.track(max(low, self.least), min(high, self.most))

    def _reaching(self, value: float) -> Sequence[float]:
        low, high = self.usual[0], self.usual[-1]
        room = abs(value - (low + high) / 2) / 2
        return self.rounded(min(low, value - room), max(high, value + room))

    def offer(self, stops: Sequence[float], start: float, step: float) -> bool:
        """Take the track and the start that suit the present data, and say whether they are new."""
        before = self.usual, self.start
        self.stops = self.usual = stops
        self.start = on_step(start, round_step(step, 1)) if step else stops[self._nearest(start)]
        self.assign(min(self.value, self.most))
        return (self.usual, self.start) != before

    def restart(self, wanted: Any = None) -> None:
        self.stops = self.usual
        super().restart(wanted)

    def _nearest(self, value: float) -> int:
        return int(abs(np.subtract(self.stops, value)).argmin())

    @property
    def choices(self) -> str:
        return f"numbers from {self.least:g} to {self.most:g}"

    def takes(self, value: Any) -> bool:
        return isinstance(value, Real) and self.least <= float(value) <= self.most

    def assign(self, value: Any) -> None:
        self.value = float(value) + 0.0
        if not self.stops[0] <= value <= self.stops[-1]:
            self.stops = self._reaching(self.value)

    def read(self, entered: Any) -> Any:
        """The number of a stop, or typed text such as −1.5e3 or 60/59. Other text is left for `check` to refuse."""
        if isinstance(entered, int):
            return self.stops[min(entered, len(self.stops) - 1)]
        text = entered.strip().replace("−", "-")
        whole, comma, decimals = text.partition(",")
        if comma and len(decimals) == 3 and whole.strip("+-0"):
            raise InputError(f"{text} is ambiguous; type {whole}{decimals} or {whole}.{decimals}")
        with contextlib.suppress(ValueError, ArithmeticError):
            return float(Fraction(text) if "/" in text else text.replace(",", "."))
        return entered

    def to_json(self) -> dict[str, Any]:
        # What was typed is shown in full; what was computed, to the digits of the formulas.
        text = f"{self.value:.{12 if float(f'{self.value:.12g}') == self.value else 5}g}"
        return super().to_json() | {"text": text, "stop": self._nearest(self.value), "stops": len(self.stops)}


class Counter(Slider):
    """Whole numbers."""

    def track(self, low: float, high: float) -> Sequence[float]:
        return range(int(low), int(high) + 1)

    rounded = track

    def _reaching(self, value: float) -> Sequence[float]:
        return self.track(min(value, self.usual[0]), max(value, self.usual[-1]))

    @property
    def choices(self) -> str:
        return f"whole {super().choices}"

    def takes(self, value: Any) -> bool:
        return super().takes(value) and value == int(value)

    def assign(self, value: Any) -> None:
        super().assign(value)
        self.value = int(value)


class Seed(Counter):
    """A box without a track."""

    kind = "number"

    def __init__(self) -> None:
        super().__init__("seed", 0, 0, 0, least=0, most=2**32)

    def _reaching(self, value: float) -> Sequence[float]:
        return self.usual


class Ladder(Slider):
    """A track through the powers of ten, after a stop at 0 if it starts there."""

    def __init__(self, label: str, low: float, high: float, start: float, zero: bool = False, least: float = 0) -> None:
        self.zero = zero
        super().__init__(label, low, high, start, least=least)

    def track(self, low: float, high: float) -> Sequence[float]:
        return [0.0] * self.zero + round_alphas(math.floor(math.log10(low)), math.ceil(math.log10(high)))

    rounded = track

    def _reaching(self, value: float) -> Sequence[float]:
        low = self.usual[self.zero]
        return self.track(min(low, value or low), max(value, self.usual[-1]))

    def takes(self, value: Any) -> bool:
        return super().takes(value) and not 0 < value < 1 / LARGEST


class Menu(Control):
    kind = "menu"

    def __init__(self, label: str, options: Iterable[str]) -> None:
        """A mapping gives the words to show for each value."""
        self.options = dict(options) if isinstance(options, Mapping) else {option: option for option in options}
        super().__init__(label, next(iter(self.options)))

    @property
    def choices(self) -> str:
        return ", ".join(map(repr, self.options))

    def takes(self, value: Any) -> bool:
        return isinstance(value, str) and value in self.options

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"options": list(self.options.items())}


class Tick(Control):
    kind, choices = "tick", "True or False"

    def __init__(self, label: str) -> None:
        super().__init__(label, False)

    def takes(self, value: Any) -> bool:
        return isinstance(value, Real | np.bool_) and value in (0, 1)

    def assign(self, value: Any) -> None:
        self.value = bool(value)


class Text(Control):
    kind, choices = "text", "text"

    def __init__(self, label: str, start: str = "", rows: int = 1) -> None:
        super().__init__(label, start)
        self.rows = rows

    def takes(self, value: Any) -> bool:
        return isinstance(value, str)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"rows": self.rows}
