"""What all widgets share: controls above a picture, typeset formulas, a message, a reset and a data editor."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, repeat
from typing import Any, ClassVar

import ipywidgets
import numpy as np

from derive.errors import InputError, LimitError
from numeric.data import Dataset, dataset
from numeric.figures.plot import Numbers
from numeric.widgets import controls
from numeric.widgets.editor import Editor
from numeric.widgets.painter import Painter
from numeric.widgets.typesetting import plain

MOST_POINTS = 10_000
_LARGEST = 1e20  # the twelfth power of this, or of its reciprocal, still fits in a float
_ROW = {"flex_flow": "row wrap", "align_items": "center", "overflow": "visible"}

Data = dict[str, Dataset]


@dataclass(frozen=True)
class Report:
    """What a widget shows below its picture: rows of typeset cells, and a plain message."""

    numbers: Numbers
    rows: list[list[str]]
    message: str = ""


def own_data(X: Any, y: Any, classify: bool = False) -> Dataset | None:
    """The data that a user passed to a widget, if any."""
    if isinstance(X, Dataset) or (X is None and y is None):
        return X
    if X is None or y is None:
        raise InputError("pass both the inputs and the targets, as in (x, y)")
    return dataset(X, y, classify=classify)


class Frame(ipywidgets.VBox):
    """A subclass lists its controls, and overrides `load`, `build`, `adapt` and `report`.

    A control named in RELOADS makes new data, and one in REBUILDS a new figure. Any other only moves artists.
    """

    RELOADS: ClassVar[tuple[str, ...]] = ("seed", "dataset")
    REBUILDS: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self,
        settings: Mapping[str, Any],
        inputs: dict[str, Any],
        actions: Mapping[str, Callable[[], None]] | None = None,
    ) -> None:
        super().__init__(layout={"max_width": "900px"})
        self.controls, self.settings = inputs, dict(settings)
        self.numbers: Numbers = {}
        self.message, self._quiet = "", False
        self._starts = {name: control.value for name, control in inputs.items()}
        self._exact: dict[str, float] = {}  # values that were set from Python, which a slider rounds to its steps
        self._painter: Painter | None = None
        self.picture = ipywidgets.Image(format="jpeg", layout={"width": "100%", "height": "auto", "display": "none"})
        self._rows, self._notice = ipywidgets.VBox(), ipywidgets.HTML()
        self.buttons = {
            label: controls.button(label, partial(self._guarded, action))
            for label, action in {**(actions or {}), "Reset": self.reset}.items()
        }
        panel = [*inputs.values(), ipywidgets.HBox(list(self.buttons.values()))]
        self._panel = ipywidgets.HBox(panel, layout=_ROW | {"grid_gap": "0 14px"})
        apply = controls.button("Use these points", partial(self._guarded, self._edit))
        self.editor = Editor(list(self.load()), apply)
        self.buttons[apply.description] = apply
        for name, control in inputs.items():
            control.observe(partial(self._moved, name), "value")
        self.children = [self._panel, self.picture, self._rows, self._notice] + [self.editor] * bool(self.editor.boxes)
        self.reset()

    def load(self) -> Data:
        """The sets of points to start from, by the names that the editor shows."""
        return {}

    def build(self, data: Data) -> Any:
        """The `Plot` for these data, if there is a picture."""

    def adapt(self) -> None:
        """Fit the ranges of the controls to a new plot."""

    def report(self) -> Report:
        """Update the plot from the controls."""
        raise NotImplementedError

    def __getitem__(self, name: str) -> Any:
        return self._exact.get(name, self.controls[name].value)

    @property
    def formulas(self) -> list[str]:
        """The rows under the picture, as they are shown."""
        return [" ".join(cell.value for cell in row.children).strip() for row in self._rows.children]

    def set(self, **values: Any) -> None:
        """Move several controls at once."""
        if unknown := values.keys() - self.controls.keys():
            raise InputError(f"there is no control {min(unknown)!r}; the controls are: {', '.join(self.controls)}")
        structural = {name: value for name, value in values.items() if name in self.RELOADS + self.REBUILDS}
        try:
            if structural:
                self._assign(structural)
                self._use(self.load() if structural.keys() & self.RELOADS else self.data)
            self._assign(values)
        finally:
            self._guarded(self._refresh)

    def reset(self) -> None:
        """Return the data and every control to how they began."""
        starts = self._starts | self.settings
        structural = {name: starts[name] for name in self.RELOADS + self.REBUILDS if name in self.controls}
        self._assign(structural)
        self._use(self.load())
        self._assign({name: value for name, value in self._starts.items() if name not in self.settings})
        self.set(**{name: value for name, value in self.settings.items() if name not in structural})

    def limit(self, name: str, low: float, high: float, start: float) -> None:
        """Give a slider its range for the present data. If that is a change, it goes to `start`."""
        old = self.controls[name]
        if isinstance(old, ipywidgets.IntSlider):
            self._offer(name, controls.counter(old.description, int(low), int(high), int(start)))
        else:
            low, high, step = controls.round_range(low, high)
            self._offer(name, controls.slider(old.description, low, high, controls.on_step(start, step), step))

    def offer(self, name: str, values: list[float], start: float) -> None:
        """As `limit`, for a slider over listed values."""
        self._offer(name, controls.ladder(self.controls[name].description, values, start))

    def reach(self, **values: float) -> None:
        """As `set`, but a slider that is too short grows."""
        for name, value in values.items():
            old = self.controls[name]
            if not old.min <= value <= old.max:
                room = abs(value - (old.min + old.max) / 2) / 2
                low, high, step = controls.round_range(min(old.min, value - room), max(old.max, value + room))
                self._replace(name, controls.slider(old.description, low, high, controls.on_step(value, step), step))
        self.set(**{name: float(value) for name, value in values.items()})

    def _offer(self, name: str, slider: Any) -> None:
        self._starts[name] = slider.value
        if controls.choices(slider) == controls.choices(self.controls[name]):
            controls.discard(slider)
        else:
            self._replace(name, slider)

    def _replace(self, name: str, slider: Any) -> None:
        """If the range of a slider on the page changed, the browser would send its old value back."""
        old, self.controls[name] = self.controls[name], slider
        self._exact.pop(name, None)
        slider.observe(partial(self._moved, name), "value")
        self._panel.children = [slider if part is old else part for part in self._panel.children]
        controls.discard(old)

    def _assign(self, values: Mapping[str, Any]) -> None:
        was_quiet, self._quiet = self._quiet, True
        try:
            for name, value in values.items():
                controls.assign(self.controls[name], name, value)
                if isinstance(self.controls[name], ipywidgets.FloatSlider):
                    self._exact[name] = float(value)
        finally:
            self._quiet = was_quiet

    def _use(self, data: Data) -> None:
        for points in data.values():
            if len(points.y) > MOST_POINTS:
                raise LimitError(f"a widget takes at most {MOST_POINTS:,} points, not {len(points.y):,}; pass a sample")
            sizes = abs(np.column_stack([points.X, points.y])).max(axis=0)
            if any(size and not 1 / _LARGEST <= size <= _LARGEST for size in sizes):
                raise LimitError(f"a widget takes columns of sizes {1 / _LARGEST:g} to {_LARGEST:g}; change the units")
        with np.errstate(all="ignore"):
            self.plot = self.build(data)
        self.data = data
        self.editor.show(data)
        if self.plot:
            self._painter = Painter(self.plot.figure)
            self.picture.layout.display = None
            self.picture.layout.max_width = f"{105 * self.plot.figure.get_figwidth():.0f}px"
        self.adapt()

    def _moved(self, name: str, change: Any) -> None:
        is_echo = name in self._exact and abs(change.new - change.old) < change.owner.step / 1000
        if not (self._quiet or is_echo):
            self._exact.pop(name, None)
            self._guarded(partial(self.set, **{name: change.new} if name in self.RELOADS + self.REBUILDS else {}))

    def _edit(self) -> None:
        try:
            self._use(self.editor.read(self.data))
        except InputError as error:
            raise InputError(f"These points were not used: {error}.") from None
        self._refresh()

    def _guarded(self, action: Callable[[], None]) -> None:
        """An exception in a callback would go to a log that nobody sees."""
        try:
            with np.errstate(all="ignore"):
                action()
        except InputError as error:
            self._say(str(error))

    def _refresh(self) -> None:
        try:
            report = self.report()
        except InputError as error:
            report = Report({}, [], str(error))
        except np.linalg.LinAlgError:
            report = Report({}, [], "A matrix is singular at these values, so the formula has no value.")
        if self._painter:
            self.picture.value = self._painter.paint(moving=bool(report.numbers))
        self.numbers = report.numbers
        self._show(report.rows)
        self._say(report.message)

    def _show(self, rows: list[list[str]]) -> None:
        """Reuse the cells, since every widget that was ever made stays in memory."""
        while len(self._rows.children) < len(rows):
            self._rows.children += (ipywidgets.HBox(layout=_ROW | {"align_items": "baseline"}),)
        for box, row in zip(self._rows.children, chain(rows, repeat([])), strict=False):
            while len(box.children) < len(row):
                box.children += (ipywidgets.HTMLMath(layout={"margin": "3px 2px"}),)
            for cell, content in zip(box.children, chain(row, repeat("")), strict=False):
                cell.value = content

    def _say(self, message: str) -> None:
        self.message = message
        style = "border-left: 3px solid #E69F00; padding: 4px 8px; line-height: 1.4"
        self._notice.value = message and f'<div role="status" style="{style}">{plain(message)}</div>'
