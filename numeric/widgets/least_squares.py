"""Widgets for least squares: the line, overfitting, basis functions and gradient descent."""

from dataclasses import replace
from typing import Any

import numpy as np

from derive.errors import InputError
from numeric.data import Dataset, dataset, held_out_points, six_points
from numeric.figures import bases, descent, lines
from numeric.figures.formulas import COST, LEAST_SQUARES
from numeric.widgets import controls
from numeric.widgets.frame import Data, Frame, Report, own_data
from numeric.widgets.typesetting import (
    chopped,
    direct,
    fit_row,
    fit_warning,
    maths,
    number,
    numbers,
    signed_sum,
    value_row,
)

THETA = r"\boldsymbol{\theta}"


class LineAndCost(Frame):
    """Move a line by its intercept `c` and slope `m`; see its residuals, its cost and the terms of the expansion."""

    REBUILDS = ("centred",)

    def __init__(self, x: Any = None, y: Any = None, **settings: Any) -> None:
        self.points = own_data(x, y) or six_points()
        inputs = {
            "c": controls.slider("intercept c"),
            "m": controls.slider("slope m"),
            "about": controls.menu("expand about θ =", ["the flat line", "the best line"]),
            "centred": controls.tick("centre the data"),
        }
        super().__init__(settings, inputs, {"Best fit": self.fit})

    def load(self) -> Data:
        return {"Points": self.points}

    def build(self, data: Data) -> lines.LineAndCost:
        return lines.LineAndCost(lines.centred(data["Points"]) if self["centred"] else data["Points"])

    def adapt(self) -> None:
        for name, best, reach, start in zip(
            "cm", self.plot.bowl.best, self.plot.bowl.reach, self.plot.start, strict=True
        ):
            self.limit(name, best - reach, best + reach, start)

    def fit(self) -> None:
        c, m = chopped(self.plot.bowl.best)
        self.reach(c=c, m=m)

    def report(self) -> Report:
        shown, fit = self.plot.update(self["c"], self["m"], self["about"] == "the best line"), self.plot.bowl.fit
        terms = chopped(shown["terms"])
        rows = [
            [
                maths(rf"\hat{{y}} = {signed_sum([self['m'], self['c']], ['x', ''])}"),
                maths(rf"\text{{ has the cost }} {number(shown['cost'])}"),
                direct(shown["least_cost"], "least cost"),
            ],
            [
                maths(" + ".join(term.latex for term in lines.TERMS)),
                maths(f"{{}}= {signed_sum(terms)} = {number(terms.sum())}"),
                direct(len(self.plot.bowl.y) * shown["cost"], "squared residuals, summed"),
            ],
            fit_row(f"(c, m)^* = {LEAST_SQUARES.latex}", fit),
        ]
        return Report(shown | {"fit": fit}, rows, fit_warning(fit))


class Overfitting(Frame):
    """Raise the `degree` of a polynomial. Without `test=(x, y)`, every fourth of your points is held out."""

    def __init__(
        self, x: Any = None, y: Any = None, test: tuple[Any, Any] | Dataset | None = None, **settings: Any
    ) -> None:
        training, held_out = own_data(x, y), test if isinstance(test, Dataset) or test is None else dataset(*test)
        if training and not held_out:
            if len(training.y) < 4:
                raise InputError("pass test=(x, y), or at least four points so that some can be held out")
            kept = np.argsort(np.argsort(training.x)) % 4 != 2
            training, held_out = (replace(training, X=training.X[rows], y=training.y[rows]) for rows in (kept, ~kept))
        self.points = {"Training points": training or six_points(), "Test points": held_out or held_out_points()}
        super().__init__(settings, {"degree": controls.counter("degree", 0, 1, 1)})

    def load(self) -> Data:
        return self.points

    def build(self, data: Data) -> bases.Overfitting:
        return bases.Overfitting(*data.values())

    def adapt(self) -> None:
        self.limit("degree", 0, len(self.plot.fits) - 1, 1)

    def report(self) -> Report:
        shown = self.plot.update(self["degree"])
        x = rf"({signed_sum([-self.plot.origin])} + x)" if self.plot.origin else "x"
        columns = ["1", x, rf"{x}^2", r"\dots"][: min(self["degree"] + 1, 4 - (self["degree"] == 3))]
        columns += [f"{x}^{{{self['degree']}}}"] * (self["degree"] > 2)
        training, test = chopped([shown["training_error"], shown["test_error"]], self.plot.errors[0, 0])
        rows = [
            [maths(f"({', '.join(columns)})", "The columns of X are")],
            fit_row(f"{THETA} = {LEAST_SQUARES.latex}", shown["fit"]),
            [maths(COST.latex), direct(training, "on the training points"), direct(test, "on the test points")],
        ]
        return Report(shown, rows, fit_warning(shown["fit"]))


class BasisFunctions(Frame):
    """Weigh four features of a `family`, of a given `width`, by `w_1` to `w_4`, and compare with the best fit."""

    WEIGHTS = ("w_1", "w_2", "w_3", "w_4")

    def __init__(self, x: Any = None, y: Any = None, **settings: Any) -> None:
        self.points = own_data(x, y)
        inputs = {
            **{name: controls.slider(f"w{digit}") for name, digit in zip(self.WEIGHTS, "₁₂₃₄", strict=True)},
            "width": controls.slider("width a", 0.2, 3, 1, 0.05),
            "family": controls.menu("family", bases.FAMILIES),
        }
        super().__init__(settings, inputs | ({} if self.points else {"seed": controls.seed()}), {"Best fit": self.fit})

    def load(self) -> Data:
        return {"Points": self.points or bases.bump_samples(self["seed"])}

    def build(self, data: Data) -> bases.BasisFunctions:
        return bases.BasisFunctions(data["Points"])

    def adapt(self) -> None:
        reach = 10 ** (np.ceil(2 * np.log10(2 * self.plot.scale)) / 2)  # in jumps, so that a new seed keeps the weights
        for name, share in zip(self.WEIGHTS, (0.2, -0.2, 0.4, -0.2), strict=True):
            self.limit(name, -reach, reach, share * reach)

    def fit(self) -> None:
        self.reach(**dict(zip(self.WEIGHTS, self.numbers["fit"].weights, strict=True)))

    def report(self) -> Report:
        weights = np.array([self[name] for name in self.WEIGHTS])
        shown = self.plot.update(self["family"], self["width"], weights)
        position = signed_sum([self.plot.stretch, self.plot.offset], ["x", ""])
        feature = bases.FAMILIES[self["family"]].latex
        rescaled = (self.plot.stretch, self.plot.offset) != (1, 0)
        rows = [
            [
                maths(rf"\varphi_j(u) = {feature},\quad u = {position if rescaled else 'x'},"),
                maths(rf"\quad a = {number(self['width'])}"),
            ],
            [
                maths(r"\hat{y} = " + signed_sum(weights, [rf"\varphi_{j}" for j in range(1, 5)])),
                maths(rf"\text{{ has the cost }} {number(shown['cost'])}"),
                direct(shown["least_cost"], "least cost"),
            ],
            fit_row(rf"\mathbf{{w}}^* = {bases.BEST_WEIGHTS.latex}", shown["fit"]),
        ]
        return Report(shown, rows, fit_warning(shown["fit"]))


class GradientDescent(Frame):
    """Take `steps` of size `eta` down the cost of a line. A new step size replays the same number of steps."""

    REBUILDS = ("centred",)

    def __init__(self, x: Any = None, y: Any = None, **settings: Any) -> None:
        self.points = own_data(x, y) or six_points()
        inputs = {
            "eta": controls.slider("step size η"),
            "steps": controls.counter("steps k", 0, descent.MOST_STEPS, 5),
            "centred": controls.tick("centre the data"),
        }
        super().__init__(settings, inputs, {"1 step": lambda: self.step(1), "25 steps": lambda: self.step(25)})

    def load(self) -> Data:
        return {"Points": self.points}

    def build(self, data: Data) -> descent.Descent:
        return descent.Descent(lines.centred(data["Points"]) if self["centred"] else data["Points"])

    def adapt(self) -> None:
        self.limit("eta", 0, self.plot.largest, 0.85 * self.plot.limit)

    def step(self, count: int) -> None:
        if self["steps"] == descent.MOST_STEPS:
            raise InputError(f"The picture ends at {descent.MOST_STEPS} steps. Move the slider back, or reset.")
        self.set(steps=min(self["steps"] + count, descent.MOST_STEPS))

    def report(self) -> Report:
        shown, bowl = self.plot.update(self["eta"], self["steps"]), self.plot.bowl
        rows = [
            [maths(rf"{THETA} \leftarrow {descent.UPDATE.latex},"), maths(rf"\quad \eta = {number(self['eta'])}")],
            [
                maths(rf"{THETA}_{{{self['steps']}}} = {numbers(shown['theta'])},\quad E = {number(shown['cost'])}"),
                direct(bowl.fit.direct),
                direct(bowl.cost(bowl.fit.direct), "its cost"),
            ],
            [
                *value_row(rf"\rho\left({descent.ERROR_MATRIX.latex}\right)", shown["factor"]),
                maths(
                    rf"0 < \eta < {descent.LIMIT.latex} = {number(shown['limit'])}",
                    "is the error factor. It is below 1 for",
                ),
                maths(r"\mathbf{X}^\top\mathbf{X}", "with λ the largest eigenvalue of"),
            ],
        ]
        diverges = (
            f"The descent diverges: η is past the limit {shown['limit']:.5g}, so each step multiplies the error "
            f"across the valley by {shown['factor']:.4g}. Choose a smaller step size."
        )
        return Report(shown, rows, diverges if self["eta"] > shown["limit"] else "")
