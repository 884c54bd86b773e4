"""Widgets for least squares: the line, overfitting, basis functions and gradient descent."""

from dataclasses import replace
from typing import Any

import numpy as np

from derive.errors import InputError
from numeric.data import Dataset, dataset, held_out_points, six_points
from numeric.figures import bases, descent, lines
from numeric.figures.formulas import COST, LEAST_SQUARES
from numeric.widgets.controls import Counter, Menu, Seed, Slider, Tick
from numeric.widgets.datasets import OWN, Data, Edit, Examples, is_revision, own_data
from numeric.widgets.frame import Frame, Report
from numeric.widgets.planes import ControlPlane, Plane, PointPlane
from numeric.widgets.typesetting import (
    chopped,
    direct,
    fit_row,
    fit_table,
    fit_warning,
    letter,
    maths,
    number,
    numbers,
    signed_sum,
    value,
    value_row,
    words,
)

THETA = r"\boldsymbol{\theta}"
TRAINING, TEST = "Training points", "Test points"


def line_examples(x: Any, y: Any) -> Examples:
    own = own_data(x, y)
    return {OWN if own else "six points": {"Points": own or six_points()}}


class _OnTheBowl(Frame):
    """A widget with the contours of a straight line's cost."""

    RELOADS = ("dataset", "centred")

    def arguments(self, data: Data) -> tuple:
        return (lines.centred(data["Points"]) if self["centred"] else data["Points"],)

    def limit_line(self, intercept: str, slope: str) -> None:
        bowl, (c, m) = self.plot.bowl, self.plot.start
        (c_low, m_low), (c_high, m_high) = bowl.best - 0.9 * bowl.reach, bowl.best + 0.9 * bowl.reach
        self.limit(slope, m_low, m_high, m)
        # Far from x = 0, rounding either weight to a stop would throw the line off the points.
        c += (m - self.controls[slope].start) * bowl.X[:, 1].mean()
        self.limit(intercept, c_low, c_high, c, step=(bowl.y.std() or 1.0) / 10)

    def narrow_valley(self) -> str:
        x = self.plot.bowl.X[:, 1]
        advice = "The points are far from x = 0, so the contours close up into a narrow valley. Centre the data."
        return advice if abs(x.mean()) > 20 * x.std() else ""


class LineAndCost(_OnTheBowl):
    """Move a line by its intercept `c` and slope `m`; see its residuals, its cost and the terms of the expansion."""

    PLOT = lines.LineAndCost

    def __init__(self, x: Any = None, y: Any = None, **settings: Any) -> None:
        controls = {
            "c": Slider("intercept c"),
            "m": Slider("slope m"),
            "about": Menu("expand about θ =", ["the flat line", "the best line"]),
            "centred": Tick("centre the data"),
        }
        super().__init__(settings, controls, line_examples(x, y), {"Best fit": self.fit})

    def adapt(self) -> None:
        self.limit_line("c", "m")

    def planes(self) -> list[Plane]:
        return [PointPlane(self.plot.axes[0], self["centred"]), ControlPlane(self.plot.axes[1], "θ + v", ("c", "m"))]

    def fit(self) -> None:
        self.set(**dict(zip("cm", self.plot.bowl.best, strict=True)))

    def report(self) -> Report:
        shown, fit = self.plot.update(self["c"], self["m"], self["about"] == "the best line"), self.plot.bowl.fit
        y = self.plot.bowl.y
        terms = chopped(shown["terms"], max(abs(shown["terms"]).max(), 1e-13 * y @ y))
        cost, least = chopped([shown["cost"], shown["least_cost"]], 1e-13 * y @ y)
        rows = [
            [
                maths(r"\hat{y} ="),
                value(signed_sum([self["m"], self["c"]], [letter("x"), ""])),
                direct(cost, "its cost"),
                direct(least, "least cost"),
            ],
            [
                maths(" + ".join(term.latex for term in lines.TERMS)),
                value(f"= {signed_sum(terms)} = {number(chopped(terms.sum(), abs(terms).max()).item())}"),
                direct(len(y) * cost, "squared residuals, summed"),
            ],
            fit_row(f"(c, m)^* = {LEAST_SQUARES.latex}", fit),
        ]
        return Report(shown | {"fit": fit}, rows, fit_warning(fit) or self.narrow_valley())


def held_out(points: Dataset) -> Data:
    """Every fourth point along x becomes a test point."""
    if len(points.y) < 4:
        raise InputError("give test points, or at least four points so that some can be held out")
    kept = np.argsort(np.argsort(points.x)) % 4 != 2
    return {
        name: replace(points, X=points.X[rows], y=points.y[rows]) for name, rows in ((TRAINING, kept), (TEST, ~kept))
    }


class Overfitting(Frame):
    """Raise the `degree` of a polynomial. Without `test=(x, y)`, every fourth of your points is held out."""

    PLOT = bases.Overfitting

    def __init__(
        self, x: Any = None, y: Any = None, test: tuple[Any, Any] | Dataset | None = None, **settings: Any
    ) -> None:
        own, tests = own_data(x, y), test if isinstance(test, Dataset) or test is None else dataset(*test)
        data = held_out(own) if own and not tests else {TRAINING: own or six_points(), TEST: tests or held_out_points()}
        controls = {"degree": Counter("degree", 0, 1, 1, least=0, most=bases.HIGHEST_DEGREE)}
        super().__init__(settings, controls, {OWN if own else "six points": data})

    def adapt(self) -> None:
        self.limit("degree", 0, len(self.plot.errors) - 1, 1, keep=True)

    def planes(self) -> list[Plane]:
        return [PointPlane(self.plot.axes[0])]

    def read(self, texts: dict[str, str]) -> Edit:
        """Test points that came with other training points say nothing about these."""
        training = super().read({TRAINING: texts[TRAINING]}).data
        belong = TEST in self.drafts or is_revision(training, self.data)
        if belong and texts[TEST].strip():
            return super().read(texts)
        return Edit(held_out(training[TRAINING]), texts | {TEST: ""})

    def report(self) -> Report:
        shown, origin = self.plot.update(self["degree"]), self.plot.origin
        x = f"({letter('x')} {'−' if origin > 0 else '+'} {abs(origin):.15g})" if origin else letter("x")
        columns = ["1", x, *(f"{x}<sup>{power}</sup>" for power in range(2, self["degree"] + 1))]
        training, test = chopped([shown["training_error"], shown["test_error"]], self.plot.errors[0][0])
        rows = [
            [maths(f"{THETA} = {LEAST_SQUARES.latex}"), words("has a weight for each column of X:")],
            [fit_table(columns[: self["degree"] + 1], shown["fit"])],
            [maths(COST.latex), direct(training, "on the training points"), direct(test, "on the test points")],
        ]
        split = "" if self.texts[TEST] else "Every fourth of your points is held out as a test point."
        return Report(shown, rows, fit_warning(shown["fit"]) or split)


class BasisFunctions(Frame):
    """Weigh four features of a `family`, of a given `width`, by `w_1` to `w_4`, and compare with the best fit."""

    PLOT = bases.BasisFunctions
    WEIGHTS = ("w_1", "w_2", "w_3", "w_4")

    def __init__(self, x: Any = None, y: Any = None, **settings: Any) -> None:
        own = own_data(x, y)
        controls = {
            **{name: Slider(f"w{digit}") for name, digit in zip(self.WEIGHTS, "₁₂₃₄", strict=True)},
            "width": Slider("width a", 0.2, 3, 1, least=1e-6),
            "family": Menu("family", list(bases.FAMILIES)),
        }
        examples: Examples = (
            {OWN: {"Points": own}} if own else {"noisy bumps": lambda seed: {"Points": bases.bump_samples(seed)}}
        )
        super().__init__(settings, controls | ({} if own else {"seed": Seed()}), examples, {"Best fit": self.fit})

    def adapt(self) -> None:
        reach = 10 ** (np.ceil(2 * np.log10(2 * self.plot.scale)) / 2)  # in jumps, so that a new seed keeps the weights
        for name, share in zip(self.WEIGHTS, (0.2, -0.2, 0.4, -0.2), strict=True):
            self.limit(name, -reach, reach, share * reach)

    def planes(self) -> list[Plane]:
        return [PointPlane(self.plot.axes[1])]

    def fit(self) -> None:
        self.set(**dict(zip(self.WEIGHTS, self.numbers["fit"].weights, strict=True)))

    def report(self) -> Report:
        weights = np.array([self[name] for name in self.WEIGHTS])
        shown = self.plot.update(self["family"], self["width"], weights)
        position = signed_sum([self.plot.stretch, self.plot.offset], [letter("x"), ""])
        rescaled = (self.plot.stretch, self.plot.offset) != (1, 0)
        rows = [
            [
                maths(rf"\varphi_j(u) = {bases.FAMILIES[self['family']].latex},\quad u ="),
                value(f"{position if rescaled else letter('x')},&emsp;{letter('a')} = {number(self['width'])}"),
            ],
            [
                maths(r"\hat{y} ="),
                value(signed_sum(weights, [letter("φ", j) for j in range(1, 5)])),
                direct(shown["cost"], "its cost"),
                direct(shown["least_cost"], "least cost"),
            ],
            [
                maths(rf"\mathbf{{w}}^* = {bases.BEST_WEIGHTS.latex}"),
                fit_table([letter("w", j) for j in range(1, 5)], shown["fit"]),
            ],
        ]
        return Report(shown, rows, fit_warning(shown["fit"]))


class GradientDescent(_OnTheBowl):
    """Take `steps` of size `eta` from the line (`c_0`, `m_0`). A new step size replays the same number of steps."""

    PLOT = descent.Descent
    MOST_STEPS = 5_000

    def __init__(self, x: Any = None, y: Any = None, **settings: Any) -> None:
        controls = {
            "eta": Slider("step size η", least=0),
            "steps": Counter("steps k", 0, descent.SHOWN_STEPS, 5, least=0, most=self.MOST_STEPS),
            "c_0": Slider("start c₀"),
            "m_0": Slider("start m₀"),
            "centred": Tick("centre the data"),
        }
        actions = {"1 step": lambda: self.step(1), "25 steps": lambda: self.step(25)}
        super().__init__(settings, controls, line_examples(x, y), actions)

    def adapt(self) -> None:
        self.limit("eta", 0, self.plot.largest, 0.85 * self.plot.limit)
        self.limit_line("c_0", "m_0")

    def planes(self) -> list[Plane]:
        return [ControlPlane(self.plot.axes[0], "the start θ₀", ("c_0", "m_0"))]

    def step(self, count: int) -> None:
        if self["steps"] == self.MOST_STEPS:
            raise InputError(f"The picture ends at {self.MOST_STEPS:,} steps. Move the slider back, or reset.")
        self.set(steps=min(self["steps"] + count, self.MOST_STEPS))

    def report(self) -> Report:
        shown, bowl = self.plot.update(self["eta"], self["steps"], np.array([self["c_0"], self["m_0"]])), self.plot.bowl
        theta = chopped(shown["theta"] / bowl.reach) * bowl.reach
        rows = [
            [maths(rf"{THETA} \leftarrow {descent.UPDATE.latex},\quad \eta ="), value(number(self["eta"]))],
            [
                value(f"<b>{letter('θ')}</b><sub>{self['steps']}</sub> = {numbers(theta)}"),
                direct(shown["cost"], "its cost"),
                direct(bowl.fit.direct),
                direct(bowl.cost(bowl.fit.direct), "least cost"),
            ],
            [
                *value_row(rf"\rho\left({descent.ERROR_MATRIX.latex}\right)", shown["factor"]),
                maths(rf"0 < \eta < {descent.LIMIT.latex} =", "is the error factor. It is below 1 for"),
                value(number(shown["limit"])),
                maths(r"\mathbf{X}^\top\mathbf{X}", "with λ the largest eigenvalue of"),
            ],
        ]
        diverges = (
            f"The descent diverges: η is past the limit {shown['limit']:.5g}, so each step multiplies the error "
            f"across the valley by {shown['factor']:.4g}. Choose a smaller step size."
        )
        return Report(shown, rows, diverges if self["eta"] > shown["limit"] else self.narrow_valley())
