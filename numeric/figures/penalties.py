"""Ridge and the lasso."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from derive.errors import InputError
from numeric.data import Array, Dataset, diabetes, six_points
from numeric.figures import style
from numeric.figures.formulas import COST, RIDGE, Fit, Formula, closed_form, compare
from numeric.figures.lines import line_across
from numeric.figures.plot import Bars, Numbers, Plot, moving, powers, scatter, span
from numeric.solves import Model, solve

FREE_SLOPES, FREE_INTERCEPT = (Formula("ridge", part, "Z y alpha") for part in ("free_slopes", "free_intercept"))
CORRELATION = Formula("lasso", "correlation", "X y theta")
THRESHOLD = Formula("lasso", "threshold", "x y alpha")
PENALISED_COST = Formula("tikhonov-bound", "cost_2", "X y theta alpha")
BOUND = Formula("tikhonov-bound", "bound_2", "theta alpha")
MOST_FEATURES = 12

_LOOKS = {"OLS": (style.GREY, "--"), "ridge": (style.BLUE, "-"), "lasso": (style.VERMILION, "-.")}


def round_alphas(lowest: int, highest: int) -> list[float]:
    """Round penalties from 10**lowest to 10**highest."""
    leads = (1, 1.5, 2, 3, 4, 5, 6, 8)
    return [float(f"{lead}e{power}") for power in range(lowest, highest) for lead in leads] + [10.0**highest]


def ridge_fit(data: Dataset, alpha: float, penalise_intercept: bool = False) -> Fit:
    if penalise_intercept:
        return closed_form(data.design, data.y, alpha)
    values = data.X, data.y, alpha
    return compare(
        lambda: np.append(FREE_INTERCEPT(*values), FREE_SLOPES(*values)), data.X, data.y, Model("ridge", alpha)
    )


def lasso_weights(data: Dataset, alpha: float, penalise_intercept: bool = False) -> Array:
    return solve(data.X, data.y, Model("lasso", alpha, penalise_intercept=penalise_intercept)).coefficients


class Fits:
    """OLS beside penalised fits: as lines for one feature, and as bars of the slopes for more."""

    def __init__(self, axes: Axes, data: Dataset, models: tuple[str, ...] = ("ridge", "lasso")) -> None:
        self.axes, self.lines, self.bars = axes, [], []
        ordinary = closed_form(data.design, data.y).weights
        if len(data.features) == 1:
            scatter(axes, data)
            axes.plot(*line_across(axes, ordinary), "--", color=style.GREY, label="OLS")
            self.lines = [
                moving(axes, _LOOKS[name][1], color=_LOOKS[name][0], linewidth=2, label=name) for name in models
            ]
        else:
            places = np.arange(len(data.features))
            axes.bar(places - 0.27, ordinary[1:], width=0.27, color=style.FAINT, label="OLS")
            for shift, name in enumerate(models):
                self.bars.append(Bars(axes, places + 0.27 * shift, width=0.27, color=_LOOKS[name][0], label=name))
            axes.set_xticks(places, [style.literal(name[:12]) for name in data.features], rotation=90)
            axes.set(ylim=span(0, ordinary[1:]))
            style.label(axes, "feature", "weight")

    def update(self, *weights: Array) -> None:
        for line, theta in zip(self.lines, weights, strict=False):
            line.set_data(*line_across(self.axes, theta))
        for bars, theta in zip(self.bars, weights, strict=False):
            bars.update(theta[1:])


class CoefficientPath:
    """Each weight against α, with a mark at the chosen α. With several features the intercept is left out."""

    def __init__(self, axes: Axes, data: Dataset, alphas: list[float], weights: Array, model: str) -> None:
        self.axes, self.first = axes, int(len(data.features) > 1)
        names = data.features if self.first else ("intercept", "slope")
        axes.axhline(0, color=style.FAINT, linewidth=0.8)
        for j, (name, path) in enumerate(zip(names, weights.T[self.first :], strict=True)):
            dashes = style.DASHES[j // len(style.COLOURS) if self.first else j]
            axes.plot(alphas, path, dashes, color=style.COLOURS[j % len(style.COLOURS)], label=style.literal(name[:12]))
        axes.set(xscale="log", xlim=(alphas[0], alphas[-1]), ylim=span(0, weights[:, self.first :]))
        axes.minorticks_off()
        style.label(axes, r"penalty $\alpha$", f"{model} weights")
        self.rule = moving(axes, color=style.GREY, linewidth=0.8)
        self.marks = moving(axes, "o", color=style.INK, markersize=3.5)
        self.zeros = moving(axes, "x", color=style.INK, markersize=9, markeredgewidth=1.8)

    def update(self, alpha: float, weights: Array) -> None:
        shown = weights[self.first :]
        self.rule.set_data([alpha, alpha], self.axes.get_ylim())
        for line, values in ((self.marks, shown[shown != 0]), (self.zeros, shown[shown == 0])):
            line.set_data(np.full(len(values), alpha), values)


class RidgeAndLasso(Plot):
    """The three fits at one α, and the weights of ridge and of the lasso at every α."""

    def __init__(self, data: Dataset, penalise_intercept: bool = False) -> None:
        if len(data.features) > MOST_FEATURES:
            raise InputError(f"this picture shows at most {MOST_FEATURES} features, not {len(data.features)}")
        super().__init__(2.8, 2.7, 2.7, height=3.3)
        self.data, self.penalised = data, penalise_intercept
        # From this α on, the lasso leaves no slope.
        enough = abs(CORRELATION(data.X, data.y - data.y.mean(), np.zeros(len(data.features)))).max()
        highest = int(np.ceil(np.log10(2 * enough or 1.0)))
        self.alphas = round_alphas(highest - 5, highest)
        self.fits = Fits(self.axes[0], data)
        self.solved = {alpha: self.solve(alpha) for alpha in self.alphas}
        ridge, lasso = zip(*self.solved.values(), strict=True)
        self.ridge = CoefficientPath(self.axes[1], data, self.alphas, np.array([fit.weights for fit in ridge]), "ridge")
        self.lasso = CoefficientPath(self.axes[2], data, self.alphas, np.array(lasso), "lasso")
        style.legend(self.axes[0], 2 if len(data.features) == 1 else 3)
        self.lasso.zeros.set_label("exactly 0")
        handles, names = self.axes[2].get_legend_handles_labels()
        if len(data.features) == 1:
            style.legend(self.axes[1], 2)
            style.legend(self.axes[2], 2)
        else:
            self.figure.legend(handles, names, loc="outside right center", frameon=False, fontsize=style.SMALL_SIZE)

    def solve(self, alpha: float) -> tuple[Fit, Array]:
        return ridge_fit(self.data, alpha, self.penalised), lasso_weights(self.data, alpha, self.penalised)

    def update(self, alpha: float) -> Numbers:
        ridge, lasso = self.solved.get(alpha) or self.solve(alpha)
        self.fits.update(ridge.weights, lasso)
        self.ridge.update(alpha, ridge.weights)
        self.lasso.update(alpha, lasso)
        return {"ridge": ridge, "lasso": lasso, "correlation": CORRELATION(self.data.design, self.data.y, lasso)}


def ridge_path() -> Figure:
    data, plot, alphas = six_points(), Plot(3.8, 3.8), round_alphas(-1, 4)
    for axes, penalised in zip(plot.axes, (True, False), strict=True):
        weights = np.array([ridge_fit(data, alpha, penalised).weights for alpha in alphas])
        CoefficientPath(axes, data, alphas, weights, "ridge")
        style.legend(axes, title=f"intercept {'penalised' if penalised else 'free'}", alignment="left")
        axes.set(ylim=(-0.2, 3.5))
    return plot.figure


def ridge_outlier() -> Figure:
    clean, plot = six_points(), Plot(5.0)
    (axes,) = plot.axes
    data = replace(clean, y=np.append(clean.y[:-1], clean.y[-1] + 100))
    Fits(axes, data, ("ridge",)).update(ridge_fit(data, 0.5).weights)
    axes.lines[1].set(zorder=2.5, color=style.ORANGE)  # else ridge hides it
    without = closed_form(clean.design, clean.y).weights
    axes.plot(*line_across(axes, without), ":", color=style.GREEN, linewidth=2, label="OLS without the outlier")
    style.legend(axes, 4)
    return plot.figure


def three_fits() -> Figure:
    data, plot = six_points(), Plot(3.9, 3.9, height=3.4)
    for axes, alpha in zip(plot.axes, (6, 60), strict=True):
        Fits(axes, data).update(ridge_fit(data, alpha).weights, lasso_weights(data, alpha))
        style.legend(axes, 4, title=rf"$\alpha = {alpha}$", alignment="left")
    return plot.figure


def lasso_path() -> Figure:
    return RidgeAndLasso(diabetes().standardised()).at(alpha=1000)


def soft_threshold() -> Figure:
    plot, x, alpha = Plot(5.0), np.array([0.6, 0.8]), 2.0
    (axes,) = plot.axes
    ordinary = np.linspace(-3, 3, 121)
    curves: dict[str, ArrayLike] = {
        "OLS": ordinary,
        "ridge": [RIDGE(x[:, None], weight * x, alpha)[0] for weight in ordinary],
        "lasso": [THRESHOLD(x, weight * x, alpha) for weight in ordinary],
    }
    for name, curve in curves.items():
        axes.plot(ordinary, curve, _LOOKS[name][1], color=_LOOKS[name][0], linewidth=2, label=name)
    style.legend(style.label(axes, "least-squares weight", "penalised weight"))
    return plot.figure


def tikhonov_bound() -> Figure:
    plot, points, alphas = Plot(5.0), six_points(), np.geomspace(0.01, 1000, 80)
    (axes,) = plot.axes
    X = powers(points.x, 1)
    theta = closed_form(X, points.y).weights
    y = X @ theta
    solutions = [(RIDGE(X, y, alpha), alpha) for alpha in alphas]
    axes.loglog(
        alphas, [BOUND(theta, alpha) for alpha in alphas], "--", color=style.GREEN, label=r"$\alpha\|\theta\|_2^2$"
    )
    axes.plot(alphas, [PENALISED_COST(X, y, *pair) for pair in solutions], color=style.BLUE, label=r"$E_\alpha(\psi)$")
    errors = [len(y) * COST(X, y, psi) for psi, _ in solutions]
    axes.plot(alphas, errors, "-.", color=style.VERMILION, label=r"$\|y - X\psi\|_2^2$")
    axes.minorticks_off()
    style.legend(style.label(axes, r"penalty $\alpha$", "squared error or cost"))
    return plot.figure
