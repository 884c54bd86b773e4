"""A figure whose artists are made once and then moved, and the marks that many figures use."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from derive.errors import InputError
from numeric.data import Array, Dataset
from numeric.figures import style

Numbers: TypeAlias = dict[str, Any]
Span: TypeAlias = tuple[float, float]


class Plot:
    """Panels in a row. `update` moves the artists that are marked as animated, and returns the numbers behind them.

    A handout calls it once and saves the figure. A widget calls it at each move, and repaints only those artists.
    """

    update: Callable[..., Numbers]

    def __init__(self, *widths: float, height: float = 3.2) -> None:
        self.figure = style.new_figure(sum(widths), height)
        self.axes: list[Axes] = list(self.figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0])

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
    room = margin * (high - low) or 0.5 * abs(high) or 1.0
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


def scatter(axes: Axes, data: Dataset, label: str = "data", margin: float = 0.25) -> None:
    """Draw the points of one feature, and set the axes around them."""
    size = 5.5 if len(data.y) < 50 else 3
    axes.plot(data.x, data.y, "o", color=style.INK, markersize=size, label=label, zorder=3)
    axes.set(xlim=span(data.x), ylim=span(data.y, margin=margin))
    style.label(axes, style.literal(data.features[0]), style.literal(data.target))


def require_features(data: Dataset, count: int, may_be_constant: bool = False) -> None:
    """Refuse data that a picture of `count` features cannot show."""
    if len(data.features) != count:
        raise InputError(
            f"this picture shows {count} feature{'s' * (count > 1)}, but the data has {len(data.features)}"
        )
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
