"""Widgets for what a penalty does: ridge and the lasso, shrinkage, rank, and bias against variance."""

from dataclasses import replace
from typing import Any

import numpy as np

from derive.errors import LimitError
from numeric.data import dataset, diabetes, six_points, wave
from numeric.figures import penalties, rank, shrinkage, variance
from numeric.figures.formulas import LEAST_SQUARES, RIDGE
from numeric.solves import Model, solve
from numeric.widgets.controls import Counter, Ladder, Seed, Slider, Tick
from numeric.widgets.datasets import OWN, Data, Examples, own_data
from numeric.widgets.frame import Frame, Report
from numeric.widgets.planes import Plane, PointPlane
from numeric.widgets.typesetting import (
    chopped,
    direct,
    fit_row,
    fit_warning,
    maths,
    number,
    plain,
    signed_sum,
    table,
    value,
    value_row,
    words,
)

PSI = r"\boldsymbol{\psi}"


class RidgeAndLasso(Frame):
    """Raise the penalty `alpha`, with or without `penalise_intercept`, on up to twelve features."""

    PLOT = penalties.RidgeAndLasso
    RELOADS = ("dataset", "penalise_intercept")

    def __init__(self, X: Any = None, y: Any = None, **settings: Any) -> None:
        own = own_data(X, y)
        examples = {OWN: own} if own else {"six points": six_points(), "diabetes": diabetes().standardised()}
        controls = {"alpha": Ladder("penalty α", 1, 10, 1), "penalise_intercept": Tick("penalise the intercept")}
        super().__init__(settings, controls, {name: {"Points": points} for name, points in examples.items()})

    def arguments(self, data: Data) -> tuple:
        return data["Points"], self["penalise_intercept"]

    def adapt(self) -> None:
        low, high = 10.0 ** np.array(self.plot.decades)
        self.limit("alpha", low, high, high / 100, keep=True)

    def planes(self) -> list[Plane]:
        return [PointPlane(self.plot.axes[0])] if len(self.plot.data.features) == 1 else []

    def report(self) -> Report:
        alpha, penalised = self["alpha"], self["penalise_intercept"]
        shown, data = self.plot.update(alpha), self.plot.data
        ridge, lasso = shown["ridge"], shown["lasso"]
        formula = f"{PSI} = {RIDGE.latex}" if penalised else rf"\left(c,\ {penalties.FREE_SLOPES.latex}\right)"
        vectors = {
            "ridge, formula": ridge.derived,
            "ridge, direct": ridge.direct,
            "lasso, direct": lasso,
            "lasso's pull": chopped(shown["correlation"] / (sizes := abs(data.y) @ abs(data.design) + 1e-300), 1)
            * sizes,
        }
        rows = [
            [maths(formula, "Ridge:" if penalised else "Ridge, from the centred data:")],
            [table(["intercept", *map(plain, data.features)], vectors)],
            [
                maths(penalties.CORRELATION.latex, "The lasso has no closed form. Its pull"),
                maths(r"\pm\alpha", "is"),
                words("on each penalised weight other than 0."),
            ],
        ]
        return Report(shown, rows, " ".join(filter(None, [fit_warning(ridge), self._ties(shown), self._zeros(lasso)])))

    def _names(self, places: Any) -> str:
        return ", ".join(("the intercept", *self.plot.data.features)[place] for place in places)

    def _ties(self, shown: dict[str, Any]) -> str:
        if not (self["alpha"] and (dependent := self.plot.fits.ordinary.dependent)):
            return ""
        models = "OLS" if shown["lasso_is_unique"] else "OLS and of the lasso"
        return (
            f"These columns are dependent: {self._names(dependent)}. So the fit of {models} is not unique, and one "
            "of many is shown. Ridge's fit is unique."
        )

    def _zeros(self, lasso: np.ndarray) -> str:
        names = self._names(np.flatnonzero(lasso == 0))
        return names and f"The lasso gives a weight of exactly 0 to: {names}."


class RidgeShrinkage(Frame):
    """Raise the penalty `alpha`, and see how much ridge keeps of each singular direction of the centred features."""

    PLOT = shrinkage.Shrinkage
    MOST_FEATURES = 40

    def __init__(self, X: Any = None, y: Any = None, **settings: Any) -> None:
        own, pair = own_data(X, y), rank.two_features()
        if own and len(own.features) > self.MOST_FEATURES:
            raise LimitError(f"this picture shows at most {self.MOST_FEATURES} features, not {len(own.features)}")
        similar = replace(pair, X=(pair.X @ [[1, 0.8], [0, 0.2]]).round(2))
        examples = {OWN: own} if own else {"diabetes": diabetes().standardised(), "two similar features": similar}
        controls = {"alpha": Ladder("penalty α", 1, 10, 1, zero=True)}
        super().__init__(settings, controls, {name: {"Rows": rows} for name, rows in examples.items()})

    def adapt(self) -> None:
        low, high = self.plot.alphas
        self.limit("alpha", low, high, np.sqrt(low * high), keep=True)

    def report(self) -> Report:
        plot, alpha = self.plot, self["alpha"]
        shown, y = plot.update(alpha), plot.data.y - plot.data.y.mean()
        ordinary = plot.left.T @ y / plot.values
        signs = np.where(ordinary < 0, -1, 1)  # a singular vector's sign is arbitrary
        solved = plot.right @ solve(plot.data.X, plot.data.y, Model("ridge", alpha)).coefficients[1:]
        vectors = {
            "singular value d": plot.values,
            "share kept": shown["shares"],
            "OLS weight": chopped(signs * ordinary),
            "share × OLS": chopped(signs * ordinary * shown["shares"]),
            "ridge, direct": chopped(signs * solved),
        }
        rows = [
            [
                maths(shrinkage.SHRINKAGE.latex + r"\qquad", "Share kept:"),
                maths(shrinkage.FREEDOM.latex, "Degrees of freedom:"),
                value(f"= {number(shown['degrees_of_freedom'])}"),
            ],
            [table([f"direction {k}" for k in range(1, len(solved) + 1)], vectors)],
        ]
        flat = len(plot.data.features) - len(solved)
        note = f"The features are dependent: the data do not vary along {flat} of the directions, which get no weight."
        return Report(shown | {"ridge": signs * solved}, rows, note * bool(flat))


class Rank(Frame):
    """Blend one of two features into the other by `collinearity`, or drop `rows`, and add ridge's `alpha`."""

    PLOT = rank.Valley

    def __init__(self, X: Any = None, y: Any = None, **settings: Any) -> None:
        own = own_data(X, y)
        controls = {
            "collinearity": Slider("collinearity", 0, 1, 0, least=0, most=1),
            "rows": Counter("rows N", 1, 1, 1, least=1),
            "alpha": Ladder("penalty α", 1, 10, 1, zero=True),
        }
        examples: Examples = (
            {OWN: {"Rows": own}} if own else {"random rows": lambda seed: {"Rows": rank.two_features(seed)}}
        )
        super().__init__(settings, controls | ({} if own else {"seed": Seed()}), examples)

    @property
    def _is_own(self) -> bool:
        return not self.datasets.is_seeded(self["dataset"])

    def adapt(self) -> None:
        count, highest = len(self.plot.data.y), 10.0 ** (np.log10(self.plot.size**2) // 1)
        self.controls["rows"].most = count
        self.limit("collinearity", 0, 1, 0 if self._is_own else 0.6)
        self.limit("rows", 1, count, count)
        self.limit("alpha", highest / 1000, highest, highest / 10, keep=True)

    def use_text(self) -> None:
        """Typed rows are first shown as they are."""
        super().use_text()
        for name in ("collinearity", "rows"):
            self.controls[name].restart()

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
        blended = "X is not your rows: its second column is blended with the first. Collinearity 0 gives them back."
        notes = [blended * (self._is_own and self["collinearity"] > 0), fit_warning(shown["ordinary"])]
        return Report(shown, rows, " ".join(filter(None, notes)))


class BiasAndVariance(Frame):
    """Fit `count` points with `noise` again and again, by `degree` and `alpha`. Your points give the true curve."""

    PLOT = variance.BiasVariance
    RELOADS = ("dataset",)

    def __init__(self, x: Any = None, y: Any = None, **settings: Any) -> None:
        own, knots = own_data(x, y), np.linspace(-1, 1, 11).round(1)
        controls = {
            "degree": Counter("degree", 0, 10, 3, least=0, most=12),
            "alpha": Ladder("penalty α", 1e-4, 100, 0.1, zero=True),
            "noise": Slider("noise σ", least=0),
            "count": Counter("points N", 4, variance.BiasVariance.USUAL_POINTS, 15, least=1, most=1000),
            "seed": Seed(),
        }
        points = own or dataset(knots, wave(knots).round(3) + 0.0)
        super().__init__(settings, controls, {OWN if own else "sine wave": {"Points on the true curve": points}})

    def adapt(self) -> None:
        most = float(f"{self.plot.scale:.1g}")
        self.limit("noise", 0, most, 0.4 * most)

    def planes(self) -> list[Plane]:
        return [PointPlane(self.plot.axes[0])]

    def report(self) -> Report:
        shown = self.plot.update(*(self[name] for name in ("degree", "alpha", "noise", "count", "seed")))
        exact, simulated = (chopped(shown[kind], 1e-6 * self.plot.scale**2) for kind in ("exact", "simulated"))
        rows = [
            [maths(rf"\operatorname{{Cov}}({PSI}) = {variance.COVARIANCE.latex_in_full}")],
            [
                maths(r"\text{bias}^2 + \text{variance} + \sigma^2"),
                value(f"= {signed_sum(exact[:3])} = {number(exact[3])}"),
            ],
            [words("Each of the four, simulated:"), value(f"{signed_sum(simulated[:3])} ≈ {number(simulated[3])}")],
        ]
        return Report(shown, rows)
