"""Lay a figure out afresh for a phone or a slide. Unlike scaling it down, this keeps the size of its text."""

import re
from itertools import pairwise
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

from numeric.figures import style

PHONE_WIDTH = 3.5  # inches, shown at about 100 pixels each
_AXIS_ROOM = 0.55  # inches beside or below a panel, for its ticks and its label


def for_phone(figure: Figure) -> Figure:
    """A row of panels becomes a column."""
    panels = _panels(figure)
    if _is_row(panels):
        column = figure.add_gridspec(len(panels), 1)
        for place, axes in enumerate(panels):
            axes.set_subplotspec(column[place])
        height = (2.3 if len(panels) > 2 else 2.8) * len(panels) + 0.7 * len(figure.legends)
    else:
        height = 1.2 * PHONE_WIDTH * figure.get_figheight() / figure.get_figwidth()
    for legend in list(figure.legends) if _is_row(panels) else []:
        legend.remove()
        figure.legend(*_entries(legend), loc="outside lower center", ncols=3, frameon=False, fontsize=style.SMALL_SIZE)
    return _resized(figure, PHONE_WIDTH, height)


def for_slide(figure: Figure, width: float, height: float) -> Figure:
    """Height is scarce, so the legend of a single panel goes beside it."""
    panels = _panels(figure)
    _resized(figure, width, height)
    if len(panels) == 1 and (legend := panels[0].get_legend()):
        aside = 1.25 if panels[0].name == "3d" else 1.02
        _remade(panels[0], legend, 1, loc="center left", bbox_to_anchor=(aside, 0.5))
    return figure


def _panels(figure: Figure) -> list[Axes]:
    panels = [axes for axes in figure.axes if axes.get_subplotspec() and axes.get_label() != "<colorbar>"]
    return sorted(panels, key=lambda axes: axes.get_subplotspec().num1)  # type: ignore[union-attr]


def _is_row(panels: list[Axes]) -> bool:
    return bool(panels) and all(axes.get_gridspec().nrows == 1 for axes in panels)  # type: ignore[union-attr]


def _resized(figure: Figure, width: float, height: float) -> Figure:
    figure.set_size_inches(width, height)
    if figure.get_layout_engine() is None:
        figure.set_layout_engine("constrained")
    shares, legends = {}, [0.0]
    for axes in _panels(figure):
        place: Any = axes.get_subplotspec()
        grid = place.get_gridspec()
        across = width * grid.get_width_ratios()[place.colspan[0]] / sum(grid.get_width_ratios())
        shares[axes] = across, height / grid.nrows
        if legend := axes.get_legend():
            for columns in range(len(legend.get_texts()), 0, -1):
                if _inches(legend)[0] > across - _AXIS_ROOM:
                    legend = _remade(axes, legend, columns)
            legends.append(_inches(legend)[1])
    for axes, (across, up) in shares.items():
        if _inches(axes.xaxis.label)[0] > across - 0.3:
            _break_in_two(axes.xaxis.label)
        if _inches(axes.yaxis.label)[1] > up - max(legends) - 0.3:
            _break_in_two(axes.yaxis.label)
    figure.draw_without_rendering()
    for axes in (axes for axes in shares if axes.name != "3d"):
        boxes = [label.get_window_extent().padded(1) for label in axes.get_xticklabels() if label.get_text()]
        if any(left.overlaps(right) for left, right in pairwise(boxes)):
            axes.tick_params(axis="x", labelrotation=90 if len(boxes) > 5 else 35)
    return figure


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
