"""Lay a figure out afresh for a phone or a slide. Unlike scaling it down, this keeps the size of its text."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

from numeric.figures import style

PHONE_WIDTH = 3.5  # inches, shown at about 100 pixels each
_FEW = 4  # panels
_AXIS_ROOM = 0.7  # inches beside a panel, for its ticks and its label; a colour bar takes as much


def for_phone(figure: Figure) -> Figure:
    """The panels go into one column, or two if they are many."""
    panels = _panels(figure)
    if _are_movable(panels):
        columns = 1 if len(panels) <= _FEW else 2
        grid = figure.add_gridspec(math.ceil(len(panels) / columns), columns)
        for place, axes in enumerate(panels):
            axes.set_subplotspec(grid[place])
        height = (2.3 if len(panels) > 2 else 2.8) * grid.nrows / columns**0.5 + 0.6 * len(figure.legends)
        for legend in list(figure.legends):
            legend.remove()
            look: dict[str, Any] = {"ncols": 4, "frameon": False, "fontsize": style.SMALL_SIZE, "columnspacing": 1}
            figure.legend(*_entries(legend), loc="outside lower center", **look)
    else:
        height = 1.3 * PHONE_WIDTH * figure.get_figheight() / figure.get_figwidth()
    return _resized(figure, PHONE_WIDTH, height)


def for_slides(draw: Callable[[], Figure], width: float, height: float) -> Iterator[Figure]:
    """Two panels to a slide, or three if they are many. The first slide has the odd ones."""
    figure = draw()
    count = len(_panels(figure))
    if count < 3 or not _are_movable(_panels(figure)):
        yield _on_slide(figure, width, height)
        return
    share = 2 if count <= _FEW else 3
    for place, end in enumerate(range(count % share or share, count + 1, share)):
        figure = draw() if place else figure
        panels = _panels(figure)
        kept = panels[max(0, end - share) : end]
        row = figure.add_gridspec(1, len(kept))
        for axes in panels:
            if axes in kept:
                axes.set_subplotspec(row[kept.index(axes)])
            else:
                axes.remove()
        if all(axes.get_legend() for axes in kept):
            figure.legends.clear()
        yield _on_slide(figure, width, height)


def _on_slide(figure: Figure, width: float, height: float) -> Figure:
    """Height is scarce, so the legend of a single panel goes beside it."""
    panels = _panels(figure)
    if len(panels) == 1 and (legend := panels[0].get_legend()):
        aside = 1.25 if panels[0].name == "3d" else 1.02
        _remade(panels[0], legend, 1, loc="center left", bbox_to_anchor=(aside, 0.5))
    return _resized(figure, width, height)


def _panels(figure: Figure) -> list[Axes]:
    panels = [axes for axes in figure.axes if axes.get_subplotspec() and axes.get_label() != "<colorbar>"]
    return sorted(panels, key=lambda axes: axes.get_subplotspec().num1)  # type: ignore[union-attr]


def _are_movable(panels: list[Axes]) -> bool:
    """Not if two lie on each other, or one relies on the labels of the one below it."""
    places: list[Any] = [axes.get_subplotspec() for axes in panels]
    labelled = (axes.get_xlabel() or place.is_last_row() for axes, place in zip(panels, places, strict=True))
    return bool(panels) and len(set(places)) == len(places) and all(labelled)


def _resized(figure: Figure, width: float, height: float) -> Figure:
    figure.set_size_inches(width, height)
    if figure.get_layout_engine() is None:
        figure.set_layout_engine("constrained")
    rooms = {axes: _room(axes, width, height) for axes in _panels(figure)}
    tallest = max((_narrow_legend(axes, across) for axes, (across, _) in rooms.items()), default=0)
    for axes, (across, up) in rooms.items():
        if _inches(axes.xaxis.label)[0] > across:
            _break_in_two(axes.xaxis.label)
        if _inches(axes.yaxis.label)[1] > up - tallest - 0.3:
            _break_in_two(axes.yaxis.label)
    if any(axes.name == "3d" for axes in rooms):  # the layout does not see their slanted labels
        figure.get_layout_engine().set(rect=(0.02, 0.08, 0.94, 0.92))  # type: ignore[union-attr, call-arg]
    figure.draw_without_rendering()
    for axes in (axes for axes in rooms if axes.name != "3d"):
        _turn_crowded_ticks(axes)
    return figure


def _room(axes: Axes, width: float, height: float) -> tuple[float, float]:
    """A panel's share of a figure of this size, less what stands beside it."""
    place: Any = axes.get_subplotspec()
    grid = place.get_gridspec()
    across = width * grid.get_width_ratios()[place.colspan[0]] / sum(grid.get_width_ratios())
    return across - _AXIS_ROOM * (1 + any(image.colorbar for image in axes.images)), height / grid.nrows


def _narrow_legend(axes: Axes, width: float) -> float:
    """Take columns from its legend until that fits, and give the legend's height."""
    if not (legend := axes.get_legend()):
        return 0
    for columns in range(len(legend.get_texts()), 0, -1):
        if _inches(legend)[0] > width:
            legend = _remade(axes, legend, columns)
    return _inches(legend)[1]


def _turn_crowded_ticks(axes: Axes) -> None:
    boxes = [label.get_window_extent().padded(1) for label in axes.get_xticklabels() if label.get_text()]
    if any(left.overlaps(right) for left, right in pairwise(boxes)):
        axes.tick_params(axis="x", labelrotation=90 if len(boxes) > 5 else 35)


def _inches(artist: Legend | Text) -> tuple[float, float]:
    box, dpi = artist.get_window_extent(), artist.figure.dpi
    return box.width / dpi, box.height / dpi


def _entries(legend: Legend) -> tuple[list[Any], list[str]]:
    return legend.legend_handles, [text.get_text() for text in legend.get_texts()]


def _remade(axes: Axes, legend: Legend, columns: int, **place: Any) -> Legend:
    handles, labels = _entries(legend)
    title = {"title": legend.get_title().get_text(), "alignment": "left"}
    style.legend(axes, columns, handles=handles, labels=labels, **title, **place)
    return axes.get_legend() or legend


def _break_in_two(label: Text) -> None:
    """At the space nearest to its middle, outside any formula."""
    words = label.get_text()
    spaces = [found.start() for found in re.finditer(r"\$[^$]*\$| ", words) if found[0] == " "]
    if spaces:
        middle = min(spaces, key=lambda place: abs(2 * place - len(words)))
        label.set_text(f"{words[:middle]}\n{words[middle + 1 :]}")
