"""Widgets for what a penalty does: ridge and the lasso, rank, and bias against variance."""

from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline

from derive.errors import InputError
from numeric.data import dataset, diabetes, six_points, wave
from numeric.figures import penalties, rank, variance
from numeric.figures.formulas import LEAST_SQUARES, RIDGE
from numeric.figures.plot import require_features
from numeric.widgets import controls
from numeric.widgets.frame import Data, Frame, Report, own_data
from numeric.widgets.typesetting import (
    chopped,
    direct,
    fit_row,
    fit_warning,
    maths,
    number,
    signed_sum,
    value_row,
)

PSI = r"\boldsymbol{\psi}"


class RidgeAndLasso(Frame):
    """Raise the penalty `alpha`, with or without `penalise_intercept`, on up to twelve features."""

    REBUILDS = ("penalise_intercept",)

    def __init__(self, X: Any = None, y: Any = None, **settings: Any) -> None:
        own = own_data(X, y)
        self.examples = (
            {"your data": own} if own else {"six points": six_points(), "diabetes": diabetes().standardised()}
        )
        inputs = {
            "alpha": controls.ladder("penalty α", [1.0], 1.0),
            "penalise_intercept": controls.tick("penalise the intercept"),
            "dataset": controls.menu("data", self.examples, "170px"),
        }
        super().__init__(settings, inputs)

    def load(self) -> Data:
        return {"Points": self.examples[self["dataset"]]}

    def build(self, data: Data) -> penalties.RidgeAndLasso:
        return penalties.RidgeAndLasso(data["Points"], self["penalise_intercept"])

    def adapt(self) -> None:
        self.offer("alpha", self.plot.alphas, self.plot.alphas[len(self.plot.alphas) * 3 // 5])

    def report(self) -> Report:
        alpha, penalised = self["alpha"], self["penalise_intercept"]
        shown = self.plot.update(alpha)
        ridge, lasso = shown["ridge"], shown["lasso"]
        formula = f"{PSI} = {RIDGE.latex}" if penalised else rf"\left(c,\ {penalties.FREE_SLOPES.latex}\right)"
        pull = chopped(shown["correlation"], 1e3 * self.plot.alphas[-1])
        rows = [
            fit_row(rf"\text{{Ridge{'' if penalised else ', from the centred data'}: }} {formula}", ridge),
            [maths(r"\text{Lasso: no closed form}"), direct(lasso)],
            [
                *value_row(penalties.CORRELATION.latex, pull),
                maths(rf"\pm\alpha = \pm{number(alpha)}", "which, for a penalised weight other than 0, must be"),
            ],
        ]
        names = ("the intercept", *self.plot.data.features)
        zeros = [name for name, weight in zip(names, lasso, strict=True) if weight == 0]
        dropped = f"The lasso gives a weight of exactly 0 to: {', '.join(zeros)}." if zeros else ""
        return Report(shown, rows, fit_warning(ridge) or dropped)


class Rank(Frame):
    """Blend one of two features into the other by `collinearity`, or drop `rows`, and add ridge's `alpha`."""

    def __init__(self, X: Any = None, y: Any = None, **settings: Any) -> None:
        self.points = own_data(X, y)
        inputs = {
            "collinearity": controls.slider("collinearity", 0, 1, 0.6, 0.01),
            "rows": controls.counter("rows N", 1, 1, 1),
            "alpha": controls.ladder("penalty α", [1.0], 1.0),
        }
        super().__init__(settings, inputs | ({} if self.points else {"seed": controls.seed()}))

    def load(self) -> Data:
        return {"Rows": self.points or rank.two_features(self["seed"])}

    def build(self, data: Data) -> rank.Valley:
        return rank.Valley(data["Rows"])

    def adapt(self) -> None:
        count, highest = len(self.plot.data.y), int(np.log10(self.plot.size**2) // 1)
        self.limit("rows", 1, count, count)
        self.offer("alpha", [0.0, *penalties.round_alphas(highest - 3, highest)], 10.0 ** (highest - 1))

    def report(self) -> Report:
        shown = self.plot.update(self["collinearity"], self["rows"], self["alpha"])
        rows = [
            [
                *value_row(rank.GRAM.latex, shown["gram"]),
                direct(shown["singular_values"], "singular values of X"),
                direct(shown["rank"], "rank"),
            ],
            fit_row(rf"\boldsymbol{{\theta}} = {LEAST_SQUARES.latex}", shown["ordinary"]),
            fit_row(f"{PSI} = {RIDGE.latex}", shown["ridge"]),
        ]
        return Report(shown, rows, fit_warning(shown["ordinary"]))


class BiasAndVariance(Frame):
    """Fit `count` points with `noise` again and again, by `degree` and `alpha`. Your points give the true curve."""

    REBUILDS = ("seed",)
    RELOADS = ()

    def __init__(self, x: Any = None, y: Any = None, **settings: Any) -> None:
        knots = np.linspace(-1, 1, 11).round(1)
        self.points = own_data(x, y) or dataset(knots, wave(knots).round(3) + 0.0)
        inputs = {
            "degree": controls.counter("degree", 0, 10, 3),
            "alpha": controls.ladder("penalty α", [0.0, *penalties.round_alphas(-4, 2)], 0.1),
            "noise": controls.slider("noise σ"),
            "count": controls.counter("points N", 4, variance.BiasVariance.MOST_POINTS, 15),
            "seed": controls.seed(),
        }
        super().__init__(settings, inputs)

    def load(self) -> Data:
        return {"Points on the true curve": self.points}

    def build(self, data: Data) -> variance.BiasVariance:
        (points,) = data.values()
        require_features(points, 1)
        x, places = np.unique(points.x, return_index=True)
        if len(x) < len(points.x):
            raise InputError("the true curve has one value at each x, but two points have the same x")
        truth = CubicSpline(np.interp(x, x[[0, -1]], [-1, 1]), points.y[places])
        return variance.BiasVariance(truth, (x[0], x[-1]), self["seed"])

    def adapt(self) -> None:
        most = float(f"{self.plot.scale:.1g}")
        self.limit("noise", 0, most, 0.4 * most)

    def report(self) -> Report:
        shown = self.plot.update(self["degree"], self["alpha"], self["noise"], self["count"])
        exact, simulated = (chopped(shown[kind], 1e-6 * self.plot.scale**2) for kind in ("exact", "simulated"))
        rows = [
            [maths(rf"\operatorname{{Cov}}({PSI}) = {variance.COVARIANCE.latex_in_full}")],
            [
                maths(r"\text{bias}^2 + \text{variance} + \sigma^2"),
                maths(f"{{}}= {signed_sum(exact[:3])} = {number(exact[3])}"),
            ],
            [maths(rf"{signed_sum(simulated[:3])} \approx {number(simulated[3])}", "Each of the four, simulated:")],
        ]
        return Report(shown, rows)
