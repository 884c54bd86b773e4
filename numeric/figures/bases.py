"""Linear combinations of fixed features, and overfitting."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from numeric.data import Array, Dataset, dataset, held_out_points, six_points
from numeric.figures import style
from numeric.figures.formulas import COST, PREDICTION, Fit, Formula, closed_form
from numeric.figures.plot import Numbers, Plot, Points, across, moving, powers, require_features

BUMP = Formula("basis-functions", "bump", "x c a")
CHEBYSHEV = [Formula("basis-functions", name, "x") for name in ("chebyshev_2", "chebyshev")]
BESSEL = [Formula("basis-functions", name, "x") for name in ("bessel_1", "bessel_2", "bessel")]
BEST_WEIGHTS = Formula("basis-functions", "weights", "A y")
WEIGHTS = np.array([2.0, -4.0, 7.0, -5.0])  # those of the lecture's sum of bumps
HIGHEST_DEGREE = 12
_ORDERS = np.arange(len(WEIGHTS))


class Overfitting(Plot):
    """A polynomial through the training points, and the errors of all degrees up to the first that is singular."""

    def __init__(self, training: Dataset, test: Dataset) -> None:
        super().__init__(4.6, 3.6)
        points, errors = self.axes
        self.points = Points(points, "training", margin=0.5)
        self.test_points = moving(points, "D", color=style.VERMILION, markersize=5, label="test", zorder=3)
        self.line = moving(points, "--", color=style.GREY, linewidth=1, label="line")
        self.curve = moving(points, color=style.BLUE, linewidth=2, label="polynomial")
        style.legend(points, 4)

        self.error_curves = [
            moving(errors, "o-", color=style.INK, markersize=4, label="training"),
            moving(errors, "D--", color=style.VERMILION, markersize=4, label="test"),
        ]
        self.ring = moving(errors, "o", color=style.BLUE, fillstyle="none", markersize=11, label="this degree")
        errors.xaxis.set_major_locator(MaxNLocator(integer=True))
        style.legend(style.label(errors, "degree", "mean squared error"))
        self.load(training, test)

    def load(self, training: Dataset, test: Dataset) -> None:
        require_features(training, 1)
        require_features(test, 1, may_be_constant=True)
        self.training, self.test, self._fits = training, test, dict[int, Fit]()
        # Far from zero, the powers of x are so alike that 64-bit floats cannot tell them apart.
        self.origin = float(np.median(training.x)) if abs(training.x).min() > np.ptp(training.x) else 0.0
        highest = min(len(set(training.x)), HIGHEST_DEGREE)
        self.errors = [self._quick_errors(degree) for degree in range(highest + 1)]
        self.points.load(training, test)
        self.test_points.set_data(test.x, test.y)
        self.line.set_data(*self._curve(1))

    def _design(self, x: Array, degree: int) -> Array:
        return powers(x - self.origin, degree)

    def _fit(self, degree: int) -> Fit:
        if degree not in self._fits:
            self._fits[degree] = closed_form(self._design(self.training.x, degree), self.training.y)
        return self._fits[degree]

    def _errors(self, degree: int) -> list[float]:
        weights = self._fit(degree).weights
        return [COST(self._design(data.x, degree), data.y, weights) for data in (self.training, self.test)]

    def _quick_errors(self, degree: int) -> list[float]:
        """A unique fit is the same in any basis, and in Chebyshev's it needs no exact arithmetic."""
        polynomial, (_, rank, *_) = np.polynomial.Chebyshev.fit(self.training.x, self.training.y, degree, full=True)
        if rank <= degree:
            return self._errors(degree)
        return [np.mean((polynomial(data.x) - data.y) ** 2) for data in (self.training, self.test)]

    def _curve(self, degree: int) -> tuple[Array, Array]:
        grid = across(self.axes[0])
        return grid, PREDICTION(self._design(grid, degree), self._fit(degree).weights)

    def update(self, degree: int) -> Numbers:
        training, test = self._errors(degree)
        errors = np.array(self.errors + [self._errors(higher) for higher in range(len(self.errors), degree + 1)])
        self.curve.set_data(*self._curve(degree))
        for line, values in zip(self.error_curves, errors.T, strict=True):
            line.set_data(np.arange(len(values)), values)
        self.ring.set_data([degree, degree], [training, test])
        self.axes[1].hold_x(0, len(errors) - 1)
        self.axes[1].hold_y(0, min(errors.max(), 3 * errors[0].max()), training, test, margin=0.06)
        return {"fit": self._fit(degree), "training_error": training, "test_error": test}


@dataclass(frozen=True)
class Family:
    """Four features of u, which runs from −2 to 3 across the data, stretched by a width a."""

    features: Callable[[Array, float], Array]  # takes u as a column
    latex: str


def _polynomials(t: Array, highest: list[Formula]) -> Array:
    """Four polynomials of rising degree. Those that are not given are 1 and t."""
    return np.hstack([t ** _ORDERS[: -len(highest)], *(polynomial(t) for polynomial in highest)])


FAMILIES = {
    "radial bumps": Family(
        lambda u, a: BUMP(u, _ORDERS - 1.0, a), r"\exp\left(-\left(\frac{u - (j - 2)}{a}\right)^2\right)"
    ),
    "monomials": Family(lambda u, a: ((u - 0.5) / (2.5 * a)) ** _ORDERS, r"\left(\frac{2u - 1}{5a}\right)^{j - 1}"),
    "Chebyshev": Family(
        lambda u, a: _polynomials((u - 0.5) / (2.5 * a), CHEBYSHEV), r"T_{j - 1}\left(\frac{2u - 1}{5a}\right)"
    ),
    "Bessel": Family(lambda u, a: _polynomials((u - 3) / (7 * a), BESSEL), r"B_{j - 1}\left(\frac{u - 3}{7a}\right)"),
}


def _features(family: str, u: Array, width: float = 1.0) -> Array:
    return FAMILIES[family].features(u[:, None], width)


def bump_samples(seed: int = 0) -> Dataset:
    """Noisy samples of the lecture's sum of bumps."""
    x = np.linspace(-2, 3, 21)
    noise = 0.4 * np.random.default_rng(seed).standard_normal(len(x))
    return dataset(x, (PREDICTION(_features("radial bumps", x), WEIGHTS) + noise).round(2))


class WeightedFeatures:
    """Each feature times its weight, and their sum."""

    def __init__(self, axes: Axes) -> None:
        self.axes = axes
        looks = zip(_ORDERS + 1, (style.VERMILION, style.ORANGE, style.PURPLE, style.SKY), style.DASHES, strict=True)
        self.parts = [
            moving(axes, dashes, color=colour, linewidth=1.3, label=rf"$w_{j}\varphi_{j}$")
            for j, colour, dashes in looks
        ]
        self.sum = moving(axes, color=style.BLUE, linewidth=2.4, label="their sum")

    @property
    def grid(self) -> Array:
        return across(self.axes, 160)

    def update(self, features: Array, weights: Array) -> None:
        for line, part in zip(self.parts, (features * weights).T, strict=True):
            line.set_data(self.grid, part)
        self.sum.set_data(self.grid, PREDICTION(features, weights))


class BasisFunctions(Plot):
    """Weighted features and their sum, beside that sum and the best one among the data."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(4.1, 4.1)
        parts, points = self.axes
        self.points = Points(points, margin=0.4)
        self.sum = moving(points, color=style.BLUE, linewidth=2.4, label="their sum")
        self.best = moving(points, "--", color=style.GREEN, label="best fit")
        style.legend(points)
        self.weighted = WeightedFeatures(parts)
        style.legend(style.label(parts, "", "weighted feature"), 5, columnspacing=0.7, handlelength=1.5)
        self.load(data)

    def load(self, data: Dataset) -> None:
        require_features(data, 1)
        parts, points = self.axes
        self.data, self.scale = data, float(abs(data.y).max() or 1.0)
        self.stretch = 5 / np.ptp(data.x)
        self.offset = -2 - self.stretch * data.x.min()
        self.points.load(data)
        parts.set_xlim(points.get_xlim())
        parts.xaxis.label.set_text(points.get_xlabel())
        parts.hold_y(-self.scale, self.scale, margin=0.6)

    def update(self, family: str, width: float, weights: Array) -> Numbers:
        grid, y = self.weighted.grid, self.data.y
        design, fine = (_features(family, self.stretch * x + self.offset, width) for x in (self.data.x, grid))
        fit = closed_form(design, y)
        self.weighted.update(fine, weights)
        self.sum.set_data(*self.weighted.sum.get_data())
        self.best.set_data(grid, PREDICTION(fine, fit.weights))
        return {"fit": fit, "cost": COST(design, y, weights), "least_cost": COST(design, y, fit.weights)}


def overfitting() -> Figure:
    return Overfitting(six_points(), held_out_points()).at(degree=5)


def basis_families() -> Figure:
    """Each family as the lesson defines it, over a range in which it stays from −1 to 1."""
    plot = Plot(2.05, 2.05, 2.05, 2.05, height=2.6)
    families: dict[str, tuple[Callable[[Array], Array], float, float]] = {
        "radial bumps": (lambda x: BUMP(x, _ORDERS - 1.0, 1.0), -2, 3),
        "monomials": (lambda x: x**_ORDERS, -1, 1),
        "Chebyshev": (lambda x: _polynomials(x, CHEBYSHEV), -1, 1),
        "Bessel": (lambda x: _polynomials(x, BESSEL), -0.7, 0),
    }
    for axes, (family, (features, low, high)) in zip(plot.axes, families.items(), strict=True):
        x = np.linspace(low, high, 160)
        for j, feature in enumerate(features(x[:, None]).T):
            axes.plot(x, feature, style.DASHES[j], color=style.COLOURS[j], label=rf"$\varphi_{j + 1}$")
        axes.set(ylim=(-1.1, 1.1), yticks=[-1, 0, 1])
        style.label(axes, "$x$", "feature", family)
    handles, names = plot.axes[0].get_legend_handles_labels()
    plot.figure.legend(handles, names, loc="outside right center", frameon=False, fontsize=style.TEXT_SIZE)
    return plot.figure


def radial_bumps() -> Figure:
    plot = Plot(5.4)
    (axes,) = plot.axes
    axes.set(xlim=(-3.5, 4.5), ylim=(-5.8, 7.8))
    weighted = WeightedFeatures(axes)
    weighted.update(_features("radial bumps", weighted.grid), WEIGHTS)
    style.legend(style.label(axes, "$x$", "$f(x)$ and its terms"), 5)
    return plot.figure
