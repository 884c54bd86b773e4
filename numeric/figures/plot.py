"""A figure whose artists are made once and then moved, and the marks that many figures use."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from derive.errors import InputError
from numeric.data import Array, Dataset
from numeric.figures import style
from numeric.wording import counted

Numbers: TypeAlias = dict[str, Any]
Span: TypeAlias = tuple[float, float]


class Panel(Axes):
    """Axes whose limits follow what they hold in jumps, since new limits are slow to draw and hard to follow."""

    pinned = False  # while something in the panel is dragged
    framed: frozenset[Axis] = frozenset()  # emptied for new data, which owe nothing to the old limits

    def hold_x(self, *values: ArrayLike, margin: float = 0.08) -> None:
        self._hold(self.xaxis, self.set_xlim, values, margin)

    def hold_y(self, *values: ArrayLike, margin: float = 0.08) -> None:
        self._hold(self.yaxis, self.set_ylim, values, margin)

    def _hold(self, axis: Axis, set_limits: Callable[..., Any], values: tuple[ArrayLike, ...], margin: float) -> None:
        scale, joined = axis.get_transform(), np.concatenate([np.ravel(part) for part in values])
        places = scale.transform(joined[abs(joined) < 1e250])
        if self.pinned or not places.size:
            return
        (low, high), (start, end) = span(places, margin=margin), scale.transform(axis.get_view_interval())
        edge = min(0.02, margin / 4) * (end - start)
        suits = start + edge <= places.min() and places.max() <= end - edge and end - start < 3 * (high - low)
        if not (suits and axis in self.framed):
            set_limits(*scale.inverted().transform(np.array([low, high])))
            self.framed |= {axis}


class Plot:
    """Panels in a row. `update` moves the artists that are marked as animated, and returns the numbers behind them.

    A handout calls it once and saves the figure. A widget calls it at each move, and repaints only those artists.
    `load` puts other data into the same artists.
    """

    load: Callable[..., None]
    update: Callable[..., Numbers]

    def __init__(self, *widths: float, height: float = 3.2) -> None:
        self.figure = style.new_figure(sum(widths), height)
        row = self.figure.subplots(1, len(widths), width_ratios=widths, squeeze=False, subplot_kw={"axes_class": Panel})
        self.axes: list[Panel] = list(row[0])

    def at(self, *values: Any, **settings: Any) -> Figure:
        self.update(*values, **settings)
        return self.figure


def moving(axes: Axes, *form: str, **look: Any) -> Line2D:
    """An empty line for `update` to fill."""
    return axes.plot([], [], *form, animated=True, **look)[0]


def span(*values: ArrayLike, margin: float = 0.08) -> Span:
    """Limits that hold all the values, with a margin."""
    joined = np.concatenate([np.ravel(part) for part in values])
    low, high = float(joined.min()), float(joined.max())
    room = margin * (high - low) if high > low else 0.5 * abs(high) or 1.0
    return low - room, high + room


def across(axes: Axes, count: int = 200) -> Array:
    return np.linspace(*axes.get_xlim(), count)


def broken(starts: ArrayLike, ends: ArrayLike) -> Array:
    """Coordinates of separate segments, as one line with gaps: far quicker to draw than many lines."""
    first, second = np.broadcast_arrays(starts, ends)
    return np.column_stack([first, second, np.full(len(first), np.nan)]).ravel()


def family(x: ArrayLike, curves: Array) -> tuple[Array, Array]:
    """Coordinates of many curves, one a row, as one line with gaps."""
    gaps = np.full((len(curves), 1), np.nan)
    return np.hstack([np.broadcast_to(x, curves.shape), gaps]).ravel(), np.hstack([curves, gaps]).ravel()


class Points:
    """The points of one feature, with the axes named after them and set around them."""

    def __init__(self, axes: Panel, label: str = "data", margin: float = 0.25, room: float = 0.08) -> None:
        """`margin` is left above and below the points, and `room` beside them."""
        self.axes, self.margin, self.room = axes, margin, room
        self.marks = moving(axes, "o", color=style.INK, markersize=5.5, label=label, zorder=3)
        style.label(axes, "", "")

    def load(self, data: Dataset, *others: Dataset) -> None:
        """There is room for the `others` too."""
        self.marks.set_data(data.x, data.y)
        self.marks.set_markersize(5.5 if len(data.y) < 50 else 3)
        self.axes.hold_x(*(points.x for points in (data, *others)), margin=self.room)
        self.axes.hold_y(*(points.y for points in (data, *others)), margin=self.margin)
        self.axes.xaxis.label.set_text(style.literal(data.features[0]))
        self.axes.yaxis.label.set_text(style.literal(data.target))


def scatter(axes: Panel, data: Dataset, label: str = "data", margin: float = 0.25) -> None:
    Points(axes, label, margin).load(data)


def require_features(data: Dataset, count: int, may_be_constant: bool = False) -> None:
    """Refuse data that a picture of `count` features cannot show."""
    if len(data.features) != count:
        raise InputError(f"this picture shows {counted(count, 'feature')}, but the data has {len(data.features)}")
    for name, column in zip(data.features, data.X.T, strict=True):
        if not (may_be_constant or np.ptp(column)):
            raise InputError(f"every point has the same {name}, so the fit is singular; give at least two values")


def powers(x: Array, degree: int) -> Array:
    """The design matrix of a polynomial."""
    return np.vander(x, degree + 1, increasing=True)


class Bars:
    """Moving bars, at given places."""

    def __init__(self, axes: Axes, places: ArrayLike, **look: Any) -> None:
        self.bars = axes.bar(places, np.zeros(np.size(places)), **look)
        for bar in self.bars:
            bar.set_animated(True)

    def update(self, heights: ArrayLike) -> None:
        for bar, height in zip(self.bars, np.ravel(heights), strict=True):
            bar.set_height(height)
