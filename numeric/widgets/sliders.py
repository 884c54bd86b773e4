"""Sliders and a plot for any expression."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

import derive
from derive.errors import InputError, LimitError
from derive.expressions import Expression, Relation, Symbol, context_of
from derive.expressions.building import as_expression
from derive.expressions.names import default_label
from numeric.compiler import lambdify
from numeric.data import Array
from numeric.figures import style
from numeric.figures.plot import Numbers, Plot, moving
from numeric.widgets.controls import LARGEST, Menu, Slider
from numeric.widgets.datasets import Data
from numeric.widgets.frame import Frame, Report
from numeric.widgets.typesetting import letter, maths, number, table, value, value_row, words

MOST_SLIDERS, MOST_CURVES = 16, 12
_ZERO = as_expression(0)


@dataclass(frozen=True)
class Knob:
    """A scalar symbol, or one entry of a vector, that has a slider."""

    symbol: Symbol
    place: int | None
    low: float
    high: float
    start: float

    @property
    def name(self) -> str:
        return self.symbol.name if self.place is None else f"{self.symbol.name}_{self.place + 1}"


def _is_positive(symbol: Symbol, expression: Expression) -> bool:
    return any(
        isinstance(fact, Relation) and fact.left == symbol and fact.operator in (">", ">=") and fact.right == _ZERO
        for fact in context_of(expression).hypotheses
    )


def _range(name: str, given: Any, positive: bool) -> tuple[float, float, float]:
    """The two ends and the start, from (low, high), (low, high, start), a start alone, or nothing."""
    parts = given if isinstance(given, tuple) else (1.0 if given is None else given,)
    if not all(isinstance(part, Real) and np.isfinite(float(part)) for part in parts) or not 1 <= len(parts) <= 3:
        raise InputError(f"{name} takes a number, (low, high) or (low, high, start), not {given!r}")
    if len(parts) == 1:
        reach = 5 * abs(parts[0]) or 5.0
        return reach / 100 if positive else -reach, reach, parts[0]
    low, high, start = (*parts, (parts[0] + parts[1]) / 2)[:3]
    if not (low < high and low <= start <= high):
        raise InputError(f"the range of {name} must rise from low to high and hold its start, unlike {given!r}")
    return low, high, start


def _arrays(symbols: dict[str, Symbol], values: dict[str, Any]) -> tuple[dict[str, Array], dict[Any, int]]:
    """The values that stay fixed, and the sizes that they show."""
    arrays, sizes = {}, dict[Any, int]()
    for name, given in values.items():
        if name not in symbols:
            raise InputError(f"there is no symbol named {name!r}; the symbols are: {', '.join(symbols)}")
        if (axes := symbols[name].family + symbols[name].shape) and not isinstance(given, tuple):
            try:
                arrays[name] = np.array(given, dtype=float)
            except (TypeError, ValueError):
                raise InputError(f"{name} must be an array of numbers") from None
            sizes |= dict(zip(axes, arrays[name].shape, strict=False))
    return arrays, sizes


def _knobs(symbol: Symbol, ends: tuple[float, float, float], sizes: dict[Any, int]) -> list[Knob]:
    if symbol.family or len(symbol.shape) == 2:
        raise InputError(f"{symbol.name} is a matrix, so pass its value, as in explore(..., {symbol.name}=array)")
    if symbol.is_scalar:
        return [Knob(symbol, None, *ends)]
    length = symbol.shape[0].subs(sizes)
    if not length.is_Integer:
        raise InputError(f"pass an array for {symbol.name}, or for another symbol that shows its length {length}")
    if length > MOST_SLIDERS:
        raise LimitError(f"{symbol.name} has {length} entries, too many for sliders, so pass its value")
    return [Knob(symbol, place, *ends) for place in range(length)]


class Curves(Plot):
    """Each entry of a value along one slider's range."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(6.4, height=3.0)
        (axes,) = self.axes
        self.lines = [
            moving(axes, style.DASHES[j % len(style.DASHES)], color=style.COLOURS[j % len(style.COLOURS)], label=name)
            for j, name in enumerate(names)
        ]
        self.marks = moving(axes, "o", color=style.INK, markersize=5, label="at the sliders")
        style.legend(style.label(axes, "", "value"), 5)

    def update(self, label: str, grid: Array, curves: Array, at: float, found: Array) -> Numbers:
        (axes,) = self.axes
        for line, curve in zip(self.lines, curves.T, strict=True):
            line.set_data(grid, curve)
        self.marks.set_data(np.full(found.size, at), found.ravel())
        axes.xaxis.label.set_text(label)
        axes.set_xlim(grid[0], grid[-1])
        axes.hold_y(curves, found, margin=0.25)
        return {"value": found}


class Explorer(Frame):
    """What `explore` returns."""

    RELOADS = ("against",)

    def __init__(self, expression: Expression, against: str | None, values: dict[str, Any]) -> None:
        symbols = {symbol.name: symbol for symbol in context_of(expression).symbols}
        self.fixed, sizes = _arrays(symbols, values)
        self.free = [item for name, item in symbols.items() if item in expression.symbols and name not in self.fixed]
        self.knobs = {
            knob.name: knob
            for symbol in self.free
            for knob in _knobs(
                symbol, _range(symbol.name, values.get(symbol.name), _is_positive(symbol, expression)), sizes
            )
        }
        if not self.knobs:
            raise InputError("nothing is left to move: leave out a scalar or a vector, or give it a range (low, high)")
        self.function = lambdify([*self.fixed, *(symbol.name for symbol in self.free)], expression)
        self.formula = derive.latex(expression)
        self.shape = tuple(int(length.subs(sizes)) for length in expression.shape)
        if np.prod(self.shape) > MOST_CURVES:
            raise LimitError(f"the value has {np.prod(self.shape)} entries, and at most {MOST_CURVES} can be drawn")
        with np.errstate(all="ignore"):  # arrays of the wrong shape are refused here, before anything is shown
            self._value({name: knob.start for name, knob in self.knobs.items()})
        controls: dict[str, Any] = {}
        labels = {name: derive.text(Symbol(name)) for name in self.knobs}
        for name, knob in self.knobs.items():
            least = min(0, knob.low) if _is_positive(knob.symbol, expression) else -LARGEST
            controls[name] = Slider(labels[name], knob.low, knob.high, knob.start, least)
        controls["against"] = Menu("plot against", labels)
        super().__init__({"against": against or ("x" if "x" in self.knobs else next(iter(self.knobs)))}, controls)

    def _value(self, settings: dict[str, float]) -> Array:
        arguments: dict[Symbol, list[float]] = {symbol: [] for symbol in self.free}
        for name, knob in self.knobs.items():
            arguments[knob.symbol].append(settings[name])
        moved = (entries[0] if symbol.is_scalar else np.array(entries) for symbol, entries in arguments.items())
        try:
            return np.asarray(self.function(*self.fixed.values(), *moved))
        except np.linalg.LinAlgError:
            return np.full(self.shape, np.nan)

    def draw(self, data: Data) -> None:
        places = (", ".join(str(j + 1) for j in place) for place in np.ndindex(self.shape))
        self.entries = [f"entry {place}" if place else "value" for place in places]
        self.plot = self.plot or Curves(self.entries)

    def report(self) -> Report:
        settings, against = {name: self[name] for name in self.knobs}, self["against"]
        stops, found = self.controls[against].stops, self._value(settings)
        grid = np.linspace(stops[0], stops[-1], 121)
        curves = np.array([self._value(settings | {against: place}).ravel() for place in grid])
        shown = self.plot.update(f"${default_label(against)}$", grid, curves, settings[against], found)
        where = ", ".join(f"{letter(self.controls[name].label)} = {number(at)}" for name, at in settings.items())
        undefined = (
            "The expression has no finite value here: a matrix is singular, or a function is outside its domain."
        )
        is_long = found.ndim == 1 and found.size > 3
        rows = [
            [maths(self.formula), table(self.entries, {"=": found})] if is_long else value_row(self.formula, found),
            [words("at"), value(where)],
        ]
        return Report(shown, rows, "" if np.isfinite(found).all() else undefined)


def explore(expression: Any, /, against: str | None = None, given: Sequence[str] = (), **values: Any) -> Explorer:
    """Plot an expression, or LaTeX with its `given`, `against` one of its sliders.

    An array fixes a vector or a matrix. Every other scalar, and each entry of every other vector, gets a slider:
    pass its start, `(low, high)` or `(low, high, start)`. The entries of w are named w_1, w_2 and so on.
    """
    item = (
        derive.parse(expression, given) if isinstance(expression, str) else getattr(expression, "solution", expression)
    )
    if isinstance(item, Relation):
        raise InputError(f"{item} is a statement; explore one of its sides")
    return Explorer(as_expression(item), against, values)
