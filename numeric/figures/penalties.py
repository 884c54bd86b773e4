"""Ridge and the lasso."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from derive.errors import InputError
from numeric.data import Array, Dataset, diabetes, six_points
from numeric.figures import style
from numeric.figures.formulas import COST, RIDGE, Fit, Formula, closed_form, compare
from numeric.figures.lines import line_across
from numeric.figures.plot import Bars, Numbers, Panel, Plot, Points, moving, powers
from numeric.solves import Model, Solution, solve
from numeric.solves.lasso import lasso as float_lasso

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


def lasso_fit(data: Dataset, alpha: float, penalise_intercept: bool = False) -> Solution:
    return solve(data.X, data.y, Model("lasso", alpha, penalise_intercept=penalise_intercept))


def weight_paths(data: Dataset, alphas: list[float], penalise_intercept: bool) -> tuple[Array, Array]:
    """The weights of ridge and of the lasso at each α: in floats if those suffice, to keep up with a dragged point."""
    centre, level = data.X.mean(axis=0), data.y.mean()
    X, y = (data.design, data.y) if penalise_intercept else (data.X - centre, data.y - level)
    lengths = np.linalg.norm(X, axis=0)
    if len(X) <= X.shape[1] or not lengths.all() or np.linalg.cond(X / lengths) > 1e3:
        ridge = [ridge_fit(data, alpha, penalise_intercept).weights for alpha in alphas]
        return np.array(ridge), np.array([lasso_fit(data, alpha, penalise_intercept).coefficients for alpha in alphas])
    products, moments = X.T @ X, X.T @ y
    paths = np.array([[RIDGE(X, y, alpha), float_lasso(products, moments, alpha)] for alpha in alphas])
    if not penalise_intercept:
        paths = np.dstack([level - paths @ centre, paths])
    return paths[:, 0], paths[:, 1]


def short_names(data: Dataset) -> list[str]:
    return [style.literal(name[:12]) for name in data.features]


class Fits:
    """OLS beside penalised fits: as lines for one feature, and as bars of the slopes for more."""

    def __init__(self, axes: Panel, data: Dataset, models: tuple[str, ...] = ("ridge", "lasso")) -> None:
        self.axes, self.lines, self.bars = axes, [], []
        self.points = Points(axes) if len(data.features) == 1 else None
        for shift, name in enumerate(("OLS", *models), -1):
            colour, dashes = _LOOKS[name]
            if self.points:
                self.lines.append(moving(axes, dashes, color=colour, linewidth=1.5 if shift < 0 else 2, label=name))
            else:
                places = np.arange(len(data.features)) + 0.27 * shift
                self.bars.append(Bars(axes, places, width=0.27, color=style.FAINT if shift < 0 else colour, label=name))
        if not self.points:
            style.label(axes, "feature", "weight")
        self.load(data)

    def load(self, data: Dataset) -> None:
        self.ordinary = solve(data.X, data.y, Model())
        if self.points:
            self.points.load(data)
        else:
            self.axes.set_xticks(range(len(data.features)), short_names(data), rotation=90)

    def update(self, *penalised: Array) -> None:
        weights = np.array([self.ordinary.coefficients, *penalised])
        for line, theta in zip(self.lines, weights, strict=False):
            line.set_data(*line_across(self.axes, theta))
        for bars, theta in zip(self.bars, weights, strict=False):
            bars.update(theta[1:])
        if self.bars:
            self.axes.hold_y(0, weights[:, 1:])


class CoefficientPath:
    """Each weight against α, with a mark at the chosen α. With several features the intercept is left out."""

    def __init__(self, axes: Panel, data: Dataset, model: str) -> None:
        self.axes, self.first, self.paths = axes, int(len(data.features) > 1), []
        axes.axhline(0, color=style.FAINT, linewidth=0.8)
        for j, name in enumerate(short_names(data) if self.first else ("intercept", "slope")):
            dashes = style.DASHES[j // len(style.COLOURS) if self.first else j]
            self.paths.append(moving(axes, dashes, color=style.COLOURS[j % len(style.COLOURS)], label=name))
        axes.set_xscale("log")
        axes.minorticks_off()
        style.label(axes, r"penalty $\alpha$", f"{model} weights")
        self.rule = moving(axes, color=style.GREY, linewidth=0.8)
        self.marks = moving(axes, "o", color=style.INK, markersize=3.5)
        self.zeros = moving(axes, "x", color=style.INK, markersize=9, markeredgewidth=1.8)

    def load(self, alphas: list[float], weights: Array) -> None:
        for line, path in zip(self.paths, weights.T[self.first :], strict=True):
            line.set_data(alphas, path)
        self.axes.set_xlim(alphas[0], alphas[-1])
        self.axes.hold_y(0, weights[:, self.first :], margin=0.12)

    def update(self, alpha: float, weights: Array) -> None:
        shown, place = weights[self.first :], max(alpha, self.axes.get_xlim()[0])  # the axis has no 0
        self.rule.set_data([place, place], self.axes.get_ylim())
        for line, values in ((self.marks, shown[shown != 0]), (self.zeros, shown[shown == 0])):
            line.set_data(np.full(len(values), place), values)


class RidgeAndLasso(Plot):
    """The three fits at one α, and the weights of ridge and of the lasso at every α.

    `load` takes data with as many features.
    """

    def __init__(self, data: Dataset, penalise_intercept: bool = False) -> None:
        if len(data.features) > MOST_FEATURES:
            raise InputError(f"this picture shows at most {MOST_FEATURES} features, not {len(data.features)}")
        super().__init__(2.8, 2.7, 2.7, height=3.3)
        self.fits = Fits(self.axes[0], data)
        self.ridge = CoefficientPath(self.axes[1], data, "ridge")
        self.lasso = CoefficientPath(self.axes[2], data, "lasso")
        style.legend(self.axes[0], 2 if len(data.features) == 1 else 3)
        self.lasso.zeros.set_label("exactly 0")
        if len(data.features) == 1:
            style.legend(self.axes[1], 2)
            style.legend(self.axes[2], 2)
        self.load(data, penalise_intercept)

    def _name_features(self, data: Dataset) -> None:
        handles, names = [*self.lasso.paths, self.lasso.zeros], [*short_names(data), str(self.lasso.zeros.get_label())]
        if [text.get_text() for legend in self.figure.legends for text in legend.get_texts()] != names:
            self.figure.legends.clear()
            self.figure.legend(handles, names, loc="outside right center", frameon=False, fontsize=style.SMALL_SIZE)

    def load(self, data: Dataset, penalise_intercept: bool = False) -> None:
        if len(data.features) > 1:
            self._name_features(data)
        self.data, self.penalised = data, penalise_intercept
        # From this α on, the lasso leaves no slope.
        enough = abs(CORRELATION(data.X, data.y - data.y.mean(), np.zeros(len(data.features)))).max()
        highest = int(np.ceil(np.log10(2 * enough or 1.0)))
        self.decades, self._traced = (highest - 5, highest), (0, 0)
        self.fits.load(data)

    def _trace(self, alpha: float) -> None:
        """Draw the paths over the usual powers of ten, and as many more as α needs."""
        power = np.log10(alpha) if alpha else self.decades[0]
        decades = min(self.decades[0], int(np.floor(power))), max(self.decades[1], int(np.ceil(power)))
        if decades != self._traced:
            self._traced, alphas = decades, round_alphas(*decades)
            for path, weights in zip(
                (self.ridge, self.lasso), weight_paths(self.data, alphas, self.penalised), strict=True
            ):
                path.load(alphas, weights)

    def update(self, alpha: float) -> Numbers:
        ridge, solution = ridge_fit(self.data, alpha, self.penalised), lasso_fit(self.data, alpha, self.penalised)
        lasso = solution.coefficients
        self._trace(alpha)
        self.fits.update(ridge.weights, lasso)
        self.ridge.update(alpha, ridge.weights)
        self.lasso.update(alpha, lasso)
        correlation = CORRELATION(self.data.design, self.data.y, lasso)
        return {"ridge": ridge, "lasso": lasso, "lasso_is_unique": solution.unique, "correlation": correlation}


def ridge_path() -> Figure:
    data, plot, alphas = six_points(), Plot(3.8, 3.8), round_alphas(-1, 4)
    for axes, penalised in zip(plot.axes, (True, False), strict=True):
        weights = np.array([ridge_fit(data, alpha, penalised).weights for alpha in alphas])
        CoefficientPath(axes, data, "ridge").load(alphas, weights)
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
        Fits(axes, data).update(ridge_fit(data, alpha).weights, lasso_fit(data, alpha).coefficients)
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
    axes.plot(alphas, [PENALISED_COST(X, y, *pair) for pair in solutions], color=style.BLUE, label=r"$E_2(\psi)$")
    errors = [len(y) * COST(X, y, psi) for psi, _ in solutions]
    axes.plot(alphas, errors, "-.", color=style.VERMILION, label=r"$\|y - X\psi\|_2^2$")
    axes.minorticks_off()
    style.legend(style.label(axes, r"penalty $\alpha$", "squared error or cost"))
    return plot.figure
