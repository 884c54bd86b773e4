"""Widgets for the sigmoid and for logistic regression."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from derive.errors import InputError
from numeric.data import Array, Dataset, flowers, penguins
from numeric.figures import classifiers, sigmoids
from numeric.figures.formulas import Formula
from numeric.solves import Model, NoFiniteFit, solve
from numeric.widgets.controls import Ladder, Menu, Slider
from numeric.widgets.datasets import OWN, own_data
from numeric.widgets.frame import Frame, Report
from numeric.widgets.planes import Plane, PointPlane
from numeric.widgets.typesetting import chopped, direct, filled, letter, maths, number, numbers, signed_sum, value

NEWTON = Formula("logistic-regression", "penalised_newton", "X y theta alpha d")
LOSSES = {
    name: [Formula("logistic-regression", prefix + part, "X y theta") for part in ("loss", "gradient")]
    for name, prefix in (("log-loss", ""), ("squared loss", "squared_"))
}
_PENALISED = np.array([0.0, 1.0, 1.0])
_NOT_UNIQUE = (
    "The best fit is not unique: the columns are dependent, so many weights give the same probabilities. "
    "One of them is shown. Any α > 0 leaves only one."
)


class Sigmoid(Frame):
    """The curve by its `steepness` and `x_0`, read at `x`, and the surface by `a`, `b` and `c`."""

    PLOT = sigmoids.Sigmoids

    def __init__(self, **settings: Any) -> None:
        controls = {
            "steepness": Slider("curve: a", 0.1, 10, 1),
            "x_0": Slider("x₀", -15, 15, 0),
            "x": Slider("read at x", -19, 19, 1),
            "a": Slider("surface: a", -4, 4, -1),
            "b": Slider("b", -4, 4, 1),
            "c": Slider("c", -10, 10, 0),
        }
        super().__init__(settings, controls)

    def report(self) -> Report:
        shown = self.plot.update(**{name: self[name] for name in self.controls})
        steepness, x_0, x, a, b, c = (self[name] for name in self.controls)
        rows = [
            [
                maths(filled(sigmoids.CURVE, a=steepness, x_0=x_0)),
                value(
                    f"is {number(shown['value'])} at {letter('x')} = {number(x)}, with slope {number(shown['slope'])}"
                ),
                direct(expit(steepness * (x - x_0)), "SciPy's expit"),
            ],
            [
                maths(filled(sigmoids.SURFACE, a=a, b=b, c=c)),
                value(f"is 1/2 where {signed_sum([a, b, c], [letter('x', 1), letter('x', 2), ''])} = 0"),
            ],
        ]
        return Report(
            shown, rows, "" if a or b else "With a = b = 0 the surface is flat, so there is no decision line."
        )


def penalised(theta: Array, data: Dataset, loss: str, alpha: float) -> tuple[float, Array]:
    """The cost, with a free intercept, and its gradient."""
    total, gradient = (formula(data.design, data.y, theta) for formula in LOSSES[loss])
    return total + alpha * _PENALISED @ theta**2, gradient + 2 * alpha * _PENALISED * theta


@lru_cache(maxsize=16)
def best_weights(data: Dataset, loss: str, alpha: float) -> tuple[Array | None, str]:
    """The minimiser, and what must be said of it. For the squared loss it is the local one next to the log-loss's."""
    try:
        solution = solve(data.X, data.y, Model("logistic", alpha))
    except NoFiniteFit as error:
        how = "separable" if error.complete else "separable, but for points on the dividing line"
        return (
            None,
            f"The classes are {how}: the loss keeps falling as the weights grow, so no best fit exists. Raise α.",
        )
    weights, note = solution.coefficients, "" if solution.unique else _NOT_UNIQUE
    if loss == "log-loss":
        return weights, note
    # In standard units a small gradient means the same for every weight.
    to_raw = np.vstack([np.append(1, -data.X.mean(axis=0)), np.eye(3)[1:]]) / np.append(1, data.X.std(axis=0))

    def objective(standard: Array) -> tuple[float, Array]:
        cost, gradient = penalised(to_raw @ standard, data, loss, alpha)
        return cost, gradient @ to_raw

    found = to_raw @ minimize(objective, np.linalg.solve(to_raw, weights), jac=True, tol=1e-10).x
    if penalised(2 * found, data, loss, alpha)[0] <= penalised(found, data, loss, alpha)[0] + 1e-9:
        return None, "The search found no minimum: the squared loss keeps falling as the weights grow. Raise α."
    return found, note


def _examples() -> dict[str, Dataset]:
    bills = penguins().select("bill length", "bill depth")
    return {
        "iris: versicolor, virginica": flowers("versicolor", "virginica"),
        "iris: setosa, versicolor": flowers("setosa", "versicolor"),
        "penguins: Adelie, Chinstrap": bills.only("Adelie", "Chinstrap"),
        "penguins: Adelie, Gentoo": bills.only("Adelie", "Gentoo"),
    }


class LogisticRegression(Frame):
    """Divide two classes in two features by `theta_0` to `theta_2`, under a `loss` and a penalty `alpha`."""

    PLOT = classifiers.Classifier
    WEIGHTS = ("theta_0", "theta_1", "theta_2")

    def __init__(self, X: Any = None, y: Any = None, **settings: Any) -> None:
        own = own_data(X, y, classify=True)
        controls = {
            **{name: Slider(f"θ{digit}") for name, digit in zip(self.WEIGHTS, "₀₁₂", strict=True)},
            "alpha": Ladder("penalty α", 0.01, 100, 0, zero=True),
            "loss": Menu("loss", list(LOSSES)),
        }
        examples = {name: {"Points": points} for name, points in ({OWN: own} if own else _examples()).items()}
        super().__init__(settings, controls, examples, {"Newton step": self.newton_step, "Best fit": self.fit})

    def planes(self) -> list[Plane]:
        return [PointPlane(self.plot.axes[0])]

    def adapt(self) -> None:
        X, y = self.plot.data.X, self.plot.data.y
        centre, spread = X.mean(axis=0), X.std(axis=0)
        # A gentle ramp across the middle, along the feature in which the classes differ more.
        gap = (X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)) / spread
        slopes = gap * (np.arange(2) == abs(gap).argmax()) / spread
        reaches = 9 * np.append(max(1, *abs(centre) / spread), 1 / spread)
        for name, reach, start in zip(self.WEIGHTS[1:], reaches[1:], slopes, strict=True):
            self.limit(name, -reach, reach, start)
        intercept = -centre @ [self.controls[name].start for name in self.WEIGHTS[1:]]
        self.limit("theta_0", -reaches[0], reaches[0], intercept, step=0.1)

    @property
    def theta(self) -> Array:
        return np.array([self[name] for name in self.WEIGHTS])

    def _move_to(self, theta: Array) -> None:
        self.set(**dict(zip(self.WEIGHTS, theta, strict=True)))

    def fit(self) -> None:
        if self.numbers.get("best") is not None:
            self._move_to(self.numbers["best"])

    def newton_step(self) -> None:
        data, alpha = self.plot.data, self["alpha"]
        if self["loss"] != "log-loss":
            raise InputError("Newton's step is derived for the log-loss; the squared loss is not convex.")
        if not (alpha or solve(data.X, data.y, Model()).unique):
            raise InputError("The columns are dependent, so the Hessian is singular and Newton's method has no step.")
        try:
            theta = NEWTON(data.design, data.y, self.theta, alpha, _PENALISED)
        except np.linalg.LinAlgError:
            raise InputError("The Hessian is singular here, so Newton's method has no step. Reset.") from None
        if not penalised(theta, data, "log-loss", alpha)[0] <= self.numbers["cost"] * (1 + 1e-9):
            raise InputError(
                "From here Newton's step overshoots, and would raise the loss. Start with smaller weights."
            )
        self._move_to(theta)

    def report(self) -> Report:
        data, loss, alpha = self.plot.data, self["loss"], self["alpha"]
        best, message = best_weights(data, loss, alpha)
        shown = self.plot.update(self.theta, best)
        cost, gradient = penalised(self.theta, data, loss, alpha)
        total, slope = LOSSES[loss]
        solved = "direct solve" if loss == "log-loss" else "local search"
        rows = [
            [
                maths(r"\ln\frac{p}{1 - p} ="),
                value(signed_sum(self.theta, ["", letter("x", 1), letter("x", 2)])),
                direct(shown["mistakes"], "points on the wrong side"),
                direct(best, solved) if best is not None else "",
            ],
            [
                maths(total.latex + r" + \alpha(\theta_1^2 + \theta_2^2)"),
                value(f"= {number(cost)}"),
                direct(penalised(best, data, loss, alpha)[0], "at the best weights") if best is not None else "",
            ],
            [
                maths(slope.latex + r" + 2\alpha(0, \theta_1, \theta_2)", "Its gradient is"),
                value(f"= {numbers(chopped(gradient, 1e3 * abs(data.design).sum()))}"),
            ],
        ]
        return Report(shown | {"cost": cost, "gradient": gradient, "best": best}, rows, message)
