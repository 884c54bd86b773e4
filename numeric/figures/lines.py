"""The straight line: its residuals, its cost, centring and linearity."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from numeric.data import Array, Dataset, six_points
from numeric.figures import style
from numeric.figures.contours import Bowl, Contours
from numeric.figures.formulas import GRADIENT, PREDICTION, Formula
from numeric.figures.plot import Bars, Numbers, Panel, Plot, Points, across, broken, moving, powers, scatter

TERMS = [Formula("cost-expansion", term, "X y theta v") for term in ("base", "cross", "rise")]
SUMS = [Formula("straight-line", weight, "x y") for weight in ("intercept", "slope")]
MEANS = [Formula("centring", mean, "x y") for mean in ("x_mean", "y_mean")]
CENTRED_SLOPE = Formula("centring", "slope", "x y")
LINE, PARABOLA = Formula("linearity", "line", "w x"), Formula("linearity", "parabola", "w x")


def means(data: Dataset) -> list[float]:
    return [mean(data.x, data.y) for mean in MEANS]


def centred(data: Dataset) -> Dataset:
    for _ in range(2):  # the second pass takes off what rounding left of a large mean
        x_mean, y_mean = means(data)
        data = replace(data, X=data.X - x_mean, y=data.y - y_mean)
    return replace(data, features=(f"{data.features[0]} − mean",), target=f"{data.target} − mean")


def line_across(axes: Axes, theta: Array) -> tuple[Array, Array]:
    ends = across(axes, 2)
    return ends, PREDICTION(powers(ends, 1), theta)


class Residuals:
    """Points, a line and the gaps between them."""

    def __init__(self, axes: Panel, data: Dataset, label: str, margin: float = 0.25) -> None:
        self.axes, self.points = axes, Points(axes, margin=margin)
        self.line = moving(axes, color=style.BLUE, linewidth=2, label=label)
        self.gaps = moving(axes, color=style.VERMILION, linewidth=1.3, label="residuals")
        self.load(data)

    def load(self, data: Dataset) -> None:
        self.data = data
        self.points.load(data)

    def update(self, theta: Array) -> None:
        self.line.set_data(*line_across(self.axes, theta))
        self.gaps.set_data(broken(self.data.x, self.data.x), broken(self.data.y, PREDICTION(self.data.design, theta)))


class LineAndCost(Plot):
    """The line θ + v = (c, m) among the points and on the contours, and its cost expanded about θ."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(3.0, 3.0, 2.2)
        points, contours, terms = self.axes
        self.residuals = Residuals(points, data, r"line $\theta + v$", margin=0.5)
        self.best = moving(points, "--", color=style.GREEN, label="best line")
        style.legend(points, 2)

        self.contours = Contours(contours)
        self.shift = moving(
            contours, "s-", color=style.INK, linewidth=1, markersize=4, markevery=[0], label=r"$\theta$"
        )
        self.point = moving(contours, "o", color=style.BLUE, markersize=7, label=r"$\theta + v$")
        style.legend(contours, 2)

        self.bars = Bars(terms, range(3), color=[style.GREY, style.ORANGE, style.PURPLE], width=0.65)
        terms.axhline(0, color=style.GREY, linewidth=0.8)
        terms.set(xticks=range(3), xticklabels=[r"$N E(\theta)$", "cross", r"$\|Xv\|^2$"], ylim=(-1.05, 1.05))
        terms.set_yticks([-1, -0.5, 0, 0.5, 1])
        style.label(terms, r"term of $N E(\theta + v)$", "size, relative to the largest")
        self.load(data)

    def load(self, data: Dataset) -> None:
        self.bowl = Bowl(data)
        self.flat = np.array([data.y.mean(), 0.0])
        # Too steep and a little low where the points are, however far from zero that is.
        tilt = 0.45 * self.bowl.reach[1]
        self.start = self.bowl.best + tilt * np.array([-data.x.mean() - 0.5 * data.x.std(), 1])
        self.residuals.load(data)
        self.best.set_data(*line_across(self.axes[0], self.bowl.best))

    def update(self, c: float, m: float, about_best: bool = False) -> Numbers:
        line, theta = np.array([c, m]), self.bowl.best if about_best else self.flat
        terms = np.array([term(self.bowl.X, self.bowl.y, theta, line - theta) for term in TERMS])
        self.residuals.update(line)
        self.contours.update(self.bowl, line, theta)
        self.shift.set_data(*np.column_stack([theta, line]))
        self.point.set_data([c], [m])
        self.bars.update(terms / (abs(terms).max() or 1))
        return {"cost": self.bowl.cost(line), "least_cost": self.bowl.cost(self.bowl.best), "terms": terms}


def cost_expansion() -> Figure:
    plot = LineAndCost(six_points())
    return plot.at(*plot.start)


def cost_contours() -> Figure:
    data, plot = six_points(), Plot(3.8, 3.8)
    points, contours = plot.axes
    bowl = Bowl(data)
    Residuals(points, data, "best line").update(bowl.best)
    bowl.draw(contours)
    style.legend(points)
    style.legend(contours)
    return plot.figure


def line_and_residuals() -> Figure:
    data, plot = six_points(), Plot(5.0)
    c, m = (weight(data.x, data.y) for weight in SUMS)
    Residuals(plot.axes[0], data, rf"$\hat{{y}} = {m:.3f}x + {c:.3f}$").update(np.array([c, m]))
    style.legend(plot.axes[0])
    return plot.figure


def shifted_origin() -> Figure:
    raw, plot = six_points(), Plot(3.8, 3.8)
    slope = CENTRED_SLOPE(raw.x, raw.y)
    for axes, data in zip(plot.axes, (raw, centred(raw)), strict=True):
        x_mean, y_mean = means(data)
        scatter(axes, data)
        axes.axhline(0, color=style.FAINT, zorder=0)
        axes.axvline(0, color=style.FAINT, zorder=0)
        axes.plot(*line_across(axes, np.array([y_mean - slope * x_mean, slope])), color=style.BLUE, label="best line")
        axes.plot(x_mean, y_mean, "P", color=style.VERMILION, markersize=9, label="the means")
        style.legend(axes)
    return plot.figure


def gradient_field() -> Figure:
    plot = Plot(5.4, height=3.6)
    (axes,) = plot.axes
    bowl = Bowl(six_points(), reach=np.array([3.0, 1.7]))
    bowl.draw(axes)
    offsets = np.stack(np.meshgrid(np.linspace(-0.88, 0.88, 10), np.linspace(-0.85, 0.85, 6)), axis=-1)
    places = bowl.best + bowl.reach * offsets.reshape(-1, 2)
    downhill = np.array([-GRADIENT(bowl.X, bowl.y, place) for place in places])
    downhill /= np.linalg.norm(downhill, axis=1, keepdims=True)
    axes.quiver(*places.T, *downhill.T, color=style.VERMILION, angles="xy", scale=22, width=0.004)
    axes.plot([], [], linestyle="", marker=r"$\rightarrow$", markersize=11, color=style.VERMILION, label=r"$-\nabla L$")
    axes.set(aspect="equal", xlabel="intercept $w_0$", ylabel="slope $w_1$")
    style.legend(axes)
    return plot.figure


def linearity() -> Figure:
    plot = Plot(3.8, 3.8)
    by_input, by_weight = plot.axes
    values = np.linspace(-2, 2, 101)
    for formula, name, colour, dashes in ((LINE, "$wx$", style.BLUE, "-"), (PARABOLA, "$wx^2$", style.VERMILION, "--")):
        by_input.plot(values, formula(1.0, values), dashes, color=colour, label=name)
        by_weight.plot(values, formula(values, 2.0), dashes, color=colour, label=name)
    style.legend(style.label(by_input, "input $x$, at $w = 1$", "output"))
    style.legend(style.label(by_weight, "weight $w$, at $x = 2$", "output"))
    return plot.figure
