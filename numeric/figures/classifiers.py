"""Logistic regression and softmax on iris and the penguins."""

from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from derive.errors import InputError
from numeric.data import Array, Dataset, flowers, iris, penguins
from numeric.figures import style
from numeric.figures.formulas import Formula
from numeric.figures.plot import Numbers, Plot, across, moving, require_features, span
from numeric.figures.sigmoids import Surface, decision_line
from numeric.solves import Model, scikit_learn, solve

PROBABILITIES = Formula("logistic-regression", "probabilities", "X theta")
PROBABILITY, LOG_ODDS = Formula("log-odds", "probability", "theta x"), Formula("log-odds", "log_odds", "theta x")
SOFTMAX = Formula("softmax", "probabilities", "z")


def _look(data: Dataset, number: int, size: float = 4) -> dict[str, Any]:
    marks = {
        "marker": style.MARKERS[number],
        "markersize": size * (1.2 if number == 1 else 1),  # a triangle looks smaller
        "markeredgecolor": "white",
        "markeredgewidth": 0.3,
    }
    return {"linestyle": "", "color": style.COLOURS[number], "label": style.literal(data.classes[number]), **marks}


def _draw_classes(axes: Axes, data: Dataset) -> None:
    for number in range(len(data.classes)):
        axes.plot(*data.X[data.y == number].T, zorder=3, **_look(data, number, 5))
    axes.set(xlim=span(data.X[:, 0]), ylim=span(data.X[:, 1]))
    style.label(axes, style.literal(data.features[0]), style.literal(data.features[1]))


def _plane(axes: Axes, count: int) -> tuple[Array, Array, Array]:
    """A grid over the axes, and its design matrix."""
    first, second = np.meshgrid(across(axes, count), np.linspace(*axes.get_ylim(), count))
    return first, second, np.column_stack([np.ones(first.size), first.ravel(), second.ravel()])


def _require_two_classes(data: Dataset) -> None:
    require_features(data, 2)
    if len(set(data.y)) != 2 or len(data.classes) != 2:
        raise InputError(f"this picture shows two classes, but the data has {len(set(data.y))}")


class Classifier(Plot):
    """The probabilities and the boundary among the points, and the points against their log-odds."""

    _REACH = 12.0  # of the log-odds axis

    def __init__(self, data: Dataset) -> None:
        _require_two_classes(data)
        super().__init__(4.5, 3.7, height=3.4)
        plane, odds = self.axes
        self.points = [moving(plane, zorder=3, **_look(data, number, 5)) for number in range(2)]
        self.shade = plane.imshow([[0.5]], origin="lower", aspect="auto", interpolation="nearest")
        self.shade.set(animated=True, cmap=style.PROBABILITY, clim=(0, 1))
        scale = self.figure.colorbar(self.shade, ax=plane, pad=0.02, aspect=28, ticks=[0, 0.5, 1])
        scale.ax.tick_params(labelsize=style.SMALL_SIZE)
        scale.set_label("probability $p$", fontsize=style.SMALL_SIZE)
        self.boundary = moving(plane, color=style.INK, linewidth=1.8, label="boundary")
        self.best = moving(plane, "--", color=style.GREEN, linewidth=1.8, label="best boundary")
        style.legend(style.label(plane, "", ""), 2)

        scores = np.linspace(-self._REACH, self._REACH, 200)
        odds.axvline(0, color=style.FAINT, linewidth=0.8)
        odds.plot(scores, PROBABILITIES(scores[:, None], np.ones(1)), color=style.INK, label="probability $p$")
        self.scores = [moving(odds, **_look(data, number, 5)) for number in range(2)]
        odds.set(xlim=span(scores, margin=0.03), ylim=(-0.1, 1.1), yticks=[0, 0.5, 1])
        style.legend(
            style.label(odds, rf"log-odds $\theta^\top x$, cut off at $\pm${self._REACH:g}", "class, and $p$"), 2
        )
        self.load(data)

    def load(self, data: Dataset) -> None:
        _require_two_classes(data)
        plane, odds = self.axes
        self.data, self.design = data, data.design
        self.heights = data.y + np.linspace(-0.05, 0.05, 7)[np.arange(len(data.y)) % 7]  # so that points hide less
        for number, line in enumerate(self.points):
            line.set_data(*data.X[data.y == number].T)
        names = [style.literal(name) for name in data.classes]
        if names != [line.get_label() for line in self.points]:
            for axes, lines in ((plane, self.points), (odds, self.scores)):
                for line, name in zip(lines, names, strict=True):
                    line.set_label(name)
                style.legend(axes, 2)
        for number, (axis, name) in enumerate(zip((plane.xaxis, plane.yaxis), data.features, strict=True), 1):
            axis.label.set_text(f"$x_{number}$: {style.literal(name)}")
        plane.hold_x(data.X[:, 0])
        plane.hold_y(data.X[:, 1])
        self.grid = _plane(plane, 90)[2]
        self.shade.set_extent((*plane.get_xlim(), *plane.get_ylim()))

    def update(self, theta: Array, best: Array | None = None) -> Numbers:
        limits = self.axes[0].get_xlim(), self.axes[0].get_ylim()
        self.shade.set_data(PROBABILITIES(self.grid, theta).reshape(90, 90))
        for line, (c, a, b) in ((self.boundary, theta), (self.best, np.zeros(3) if best is None else best)):
            line.set_data(*decision_line(a, b, c, *limits))
        scores = self.design @ theta
        for number, line in enumerate(self.scores):
            members = self.data.y == number
            line.set_data(scores[members].clip(-self._REACH, self._REACH), self.heights[members])
        return {"mistakes": int(((scores >= 0) != self.data.y).sum())}


def _fitted(data: Dataset, alpha: float = 0.0) -> Array:
    return solve(data.X, data.y, Model("logistic", alpha)).coefficients


def decision_boundary() -> Figure:
    data = flowers("versicolor", "virginica")
    plot = Classifier(data)
    plot.best.set_label("")
    style.legend(plot.axes[0], 3)
    return plot.at(_fitted(data))


def log_odds() -> Figure:
    data, plot = flowers("versicolor", "virginica"), Plot(3.9, 3.9)
    theta, lengths = _fitted(data), np.linspace(4, 5.8, 100)
    rows = [np.array([1, data.x.mean(), length]) for length in lengths]
    panels = ((PROBABILITY, "probability $p$ of virginica", 0.5), (LOG_ODDS, r"log-odds $\ln(p / (1 - p))$", 0))
    for axes, (formula, name, even) in zip(plot.axes, panels, strict=True):
        axes.plot(lengths, [formula(theta, row) for row in rows], color=style.BLUE, linewidth=2, label="fitted model")
        axes.axhline(even, linestyle="--", color=style.VERMILION, linewidth=1, label="even odds")
        style.legend(style.label(axes, "petal length", name))
    return plot.figure


def points_on_surface() -> Figure:
    data, plot = flowers("setosa", "versicolor"), Plot(5.4, height=4.0)
    c, a, b = theta = _fitted(data, alpha=0.5)
    surface = Surface(plot.axes[0], span(data.X[:, 0]), span(data.X[:, 1]), data.features, cells=30)
    surface.update(a, b, c)
    points = np.column_stack([data.X, PROBABILITIES(data.design, theta)])
    for number in range(2):
        surface.axes.plot(*points[data.y == number].T, **_look(data, number, 5))
    style.legend(surface.axes)
    return plot.figure


def _pairs(data: Dataset) -> Figure:
    """Each of four features against each other one."""
    figure = style.new_figure(7.4, 4.9)
    for axes, pair in zip(figure.subplots(2, 3).flat, combinations(range(4), 2), strict=True):
        for number in range(len(data.classes)):
            axes.plot(*data.X[data.y == number][:, pair].T, **_look(data, number, 3.5))
        axes.locator_params(nbins=4)
        style.label(axes, *(data.features[place] for place in pair))
    entries = axes.get_legend_handles_labels()
    figure.legend(
        *entries, loc="outside upper center", ncols=3, frameon=False, markerscale=2, fontsize=style.SMALL_SIZE
    )
    return figure


def iris_pairs() -> Figure:
    return _pairs(iris())


def penguin_pairs() -> Figure:
    return _pairs(penguins())


def softmax_regions() -> Figure:
    data, plot = flowers(), Plot(5.2, height=3.6)
    (axes,) = plot.axes
    _draw_classes(axes, data)
    estimator = scikit_learn(data.X, data.y, Model("logistic", 0.5)).estimator
    first, second, grid = _plane(axes, 60)
    scores = grid @ np.column_stack([estimator.intercept_, estimator.coef_]).T
    probabilities = np.array([SOFTMAX(score) for score in scores]).T.reshape(-1, *first.shape)
    for probability, colour in zip(probabilities, style.COLOURS, strict=False):
        axes.contourf(
            first, second, probability, [0.5, 0.9, 1.01], colors=[to_rgba(colour, 0.12), to_rgba(colour, 0.28)]
        )
        axes.contour(first, second, probability, [0.5], colors=style.INK, linewidths=0.9)
    axes.plot([], [], color=style.INK, linewidth=0.9, label="$p = 1/2$")
    style.legend(axes, 4)
    return plot.figure
