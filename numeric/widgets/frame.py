"""What all widgets share: controls above a picture, formulas, a message, and data that can be dragged or pasted."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from matplotlib.figure import Figure

from derive.errors import InputError
from numeric.figures.plot import Numbers
from numeric.tables import read_pasted
from numeric.widgets.controls import Control, Menu, Slider
from numeric.widgets.datasets import Data, Datasets, Edit, Examples, feature_count, is_revision, require_size, written
from numeric.widgets.painter import Painter
from numeric.widgets.planes import ControlPlane, Plane
from numeric.widgets.view import View


@dataclass(frozen=True)
class Report:
    """What a widget shows below its picture: rows of HTML cells, and a plain message."""

    numbers: Numbers
    rows: list[list[str]]
    message: str = ""


class Frame(View):
    """A subclass lists its controls and examples, and overrides `report` and what it needs of the methods before it.

    A control named in RELOADS changes the data that the plot holds. Any other only moves artists.
    """

    PLOT: ClassVar[Callable[..., Any] | None] = None
    RELOADS: ClassVar[tuple[str, ...]] = ("dataset", "seed")

    def __init__(
        self,
        settings: Mapping[str, Any],
        controls: dict[str, Any],
        examples: Examples | None = None,
        actions: Mapping[str, Callable[[], None]] | None = None,
    ) -> None:
        super().__init__()
        self.controls: dict[str, Any] = controls | ({"dataset": Menu("data", list(examples))} if examples else {})
        self.settings, self.datasets = dict(settings), Datasets(examples or {})
        self.buttons = {**(actions or {}), "Reset": self.reset}
        self.numbers: Numbers = {}
        self.data: Data = {}
        self.drafts: dict[str, str] = {}  # text in the editor that is not in use
        self._refusal = ""  # why not
        self.plot: Any = None
        self._plots: dict[int, Any] = {}  # by the number of features, which a figure is built for
        self._painters: dict[Figure, Painter] = {}
        self._chosen: set[str] = set()  # the controls that the user has set
        self._dragging, self._is_new = False, True
        self._texts: tuple[Data | None, dict[str, str]] = None, {}
        self._assign({name: value for name, value in settings.items() if name in self.RELOADS})
        self._prepare_other_figures()
        self._reload()
        self.set(**{name: value for name, value in settings.items() if name not in self.RELOADS})

    # What a subclass may override.

    def arguments(self, data: Data) -> tuple:
        """What the plot is made from, and loads."""
        return tuple(data.values())

    def draw(self, data: Data) -> None:
        count, new_plot = feature_count(data), type(self).PLOT
        if count not in self._plots:
            self._plots[count] = new_plot and new_plot(*self.arguments(data))
        elif data:
            self._plots[count].load(*self.arguments(data))
        self.plot = self._plots[count]

    def adapt(self) -> None:
        """Fit the sliders to the data, by `limit`."""

    def planes(self) -> list[Plane]:
        return []

    def read(self, texts: dict[str, str]) -> Edit:
        """The data in the editor's boxes."""
        return Edit({name: read_pasted(text, self.data[name], name) for name, text in texts.items()}, texts)

    def report(self) -> Report:
        """Update the plot from the controls."""
        raise NotImplementedError

    # The controls.

    def __getitem__(self, name: str) -> Any:
        return self.controls[name].value

    @property
    def formulas(self) -> list[str]:
        """The rows under the picture, as HTML."""
        return [" ".join(row).strip() for row in self._rows]

    def set(self, **values: Any) -> None:
        """Move several controls at once."""
        with self._changing():
            if reloading := {name: value for name, value in values.items() if name in self.RELOADS}:
                self._assign(reloading)
                self._reload()
            self._assign(values)

    def reset(self) -> None:
        """Return every control to how it began. Data that you pasted or dragged stay."""
        settings = self.settings | {"dataset": self["dataset"]} if self._is_edited else self.settings
        with self._changing():
            for name in self.controls.keys() & self.RELOADS:
                self.controls[name].restart(settings.get(name))
            self._reload()
            for name in self.controls.keys() - self.RELOADS:
                self.controls[name].restart(settings.get(name))
            self._chosen = set(settings)

    def limit(self, name: str, low: float, high: float, start: float, keep: bool = False, step: float = 0) -> None:
        """Give a slider its range. New data that change it send it to `start`, unless it should `keep` a set value.

        The start is rounded to a stop, or else to about `step`.
        """
        slider: Slider = self.controls[name]
        is_changed = slider.offer(slider.rounded(low, high), start, step)
        if is_changed and self._is_new and not (keep and name in self._chosen):
            slider.restart()

    def _control(self, name: str) -> Control:
        if name not in self.controls:
            raise InputError(f"there is no control {name!r}; the controls are: {', '.join(self.controls)}")
        return self.controls[name]

    def _assign(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            self._control(name).check(name, value)
        for name, value in values.items():
            self.controls[name].assign(value)
        self._chosen.update(values)

    # The data.

    @property
    def _is_edited(self) -> bool:
        return bool(self.data) and self["dataset"] in self.datasets.edits

    @property
    def texts(self) -> dict[str, str]:
        """The data in use, as the user typed them or else written out."""
        if self._texts[0] is not self.data:
            typed = self.datasets.typed(self["dataset"]) if self.data else {}
            self._texts = self.data, typed or {name: written(points) for name, points in self.data.items()}
        return self._texts[1]

    def _data_of(self, name: str) -> Data:
        return self.datasets.data(name, self["seed"] if "seed" in self.controls else 0)

    def _chosen_data(self) -> Data:
        return self._data_of(self["dataset"]) if self.datasets.names else {}

    def _prepare_other_figures(self) -> None:
        """Edits keep the number of features, so after this no change of data has to wait for a new figure."""
        for name in self.datasets.names:
            start = self["dataset"]
            if feature_count(self._data_of(name)) not in (*self._plots, feature_count(self._data_of(start))):
                self.set(dataset=name)
                self._choose(start)

    def _reload(self, is_new: bool = True) -> None:
        self._load(self._chosen_data(), is_new)
        self.adapt()

    def _load(self, data: Data, is_new: bool) -> None:
        require_size(data)
        self._is_new = is_new
        plot = self._plots.get(feature_count(data))
        for axes in plot.axes if plot and is_new else ():
            axes.framed = frozenset()
        with np.errstate(all="ignore"):
            self.draw(data)
        self.data = data

    def _edit(self, edit: Edit, is_new: bool = False) -> None:
        before = self.data
        try:
            self._load(edit.data, is_new)
        except InputError:
            self._load(before, False)
            raise
        if not self._dragging:
            self.datasets.remember(self["dataset"])
        self._choose(self.datasets.store(self["dataset"], edit, is_new))

    def _choose(self, name: str) -> None:
        menu = self.controls["dataset"]
        menu.options, menu.value = {option: option for option in self.datasets.names}, name

    def use_text(self) -> None:
        try:
            edit = self.read(self.texts | self.drafts)
            self._edit(edit, not is_revision(edit.data, self.data))
        except InputError as error:
            self._refusal = f"These points were not used: {str(error).removesuffix('.')}."
            raise InputError(self._refusal) from None
        self.drafts = {}
        self.adapt()

    # The browser's events.

    def handle(self, event: dict[str, Any]) -> None:
        """An exception in a callback would go to a log that nobody sees, so it becomes the message."""
        for number, plane in enumerate(self.planes()):
            plane.axes.pinned = number == event.get("plane") and event.get("held", False)
        try:
            match event:
                case {"do": "set", "name": name, "entered": entered}:
                    self.set(**{name: self.controls[name].read(entered)})
                case {"do": "press", "label": label}:
                    self.buttons[label]()
                case {"do": "write", "box": box, "text": text}:
                    self.drafts[box], self._refusal = text, ""
                    self.drafts = {name: text for name, text in self.drafts.items() if text != self.texts[name]}
                case _:
                    with self._changing():
                        self._change_data(event)
        except InputError as error:
            self.message = str(error)
        finally:
            self._dragging &= self._is_held
            self._publish()

    def _change_data(self, event: dict[str, Any]) -> None:
        match event:
            case {"do": "use"}:
                self.use_text()
            case {"do": "discard"}:
                self.drafts = {}
            case {"do": "undo"} if self.datasets.history:
                self._choose(self.datasets.undo())
                self._reload(is_new=not is_revision(self._chosen_data(), self.data))
            case {"plane": number}:
                try:
                    self._point(self.planes()[number], event)
                except InputError as error:
                    raise InputError(f"The points stay as they were: {error}.") from None

    def _point(self, plane: Any, event: dict[str, Any]) -> None:
        place = np.array(event.get("place", ()))
        if isinstance(plane, ControlPlane):
            values = plane.rounded(place, [self[name] for name in plane.controls])
            self._assign(dict(zip(plane.controls, values, strict=True)))
            return
        match event["do"]:
            case "move":
                self._edit(Edit(plane.moved(self.data, event["point"], place)))
            case "add":
                self._edit(Edit(plane.added(self.data, event["kind"], place)))
            case "remove":
                self._edit(Edit(plane.removed(self.data, event["point"])))
        self._dragging = True
        if not plane.axes.pinned:
            self.adapt()

    # What is shown.

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        """Afterwards, whatever happened, all that is shown is true of the values in use."""
        with self.hold_sync(), np.errstate(all="ignore"):
            try:
                yield
            finally:
                self._refresh()

    def _refresh(self) -> None:
        report = Report({}, [], "chalkproof failed at these values. The fault is its own, and Jupyter's log has more.")
        try:
            report = self.report()
        except InputError as error:
            report = Report({}, [], str(error))
        except np.linalg.LinAlgError:
            report = Report({}, [], "A matrix is singular at these values, so the formula has no value.")
        finally:
            self.numbers, self._rows, self.message = report.numbers, report.rows, report.message
            if self.plot:
                self._paint()
            self._publish()

    @property
    def _is_held(self) -> bool:
        return any(plane.axes.pinned for plane in self.planes())

    def _paint(self) -> None:
        if (figure := self.plot.figure) not in self._painters:
            self._painters[figure], self._width = Painter(figure), round(105 * figure.get_figwidth())
        self.picture = self._painters[figure].paint(moving=bool(self.numbers), steady=self._is_held)

    def _publish(self) -> None:
        if "seed" in self.controls.keys() & self.RELOADS:
            self.controls["seed"].enabled = self.datasets.is_seeded(self["dataset"])
        self._controls = {name: control.to_json() for name, control in self.controls.items()}
        self._buttons = list(self.buttons)
        if self._is_held:  # the rest can wait for the end of the drag
            return
        self._planes = [plane.to_json(self.data, self.controls) for plane in self.planes()]
        boxes = [
            {"name": name, "columns": [*points.features, points.target], "text": (self.texts | self.drafts)[name]}
            for name, points in self.data.items()
        ]
        self._editor = {
            "boxes": boxes,
            "drafted": bool(self.drafts),
            "refusal": self._refusal * bool(self.drafts),
            "undoable": bool(self.datasets.history),
        }
