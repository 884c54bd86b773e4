"""Bias and variance of polynomial ridge fits, exact and simulated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.interpolate import CubicSpline

from derive.errors import InputError
from numeric.data import Array, Dataset, wave
from numeric.figures import style
from numeric.figures.formulas import PREDICTION, RIDGE, Formula
from numeric.figures.plot import Bars, Numbers, Plot, family, moving, powers, require_features

COVARIANCE = Formula("ridge-bias-variance", "covariance", "X alpha sigma")
TERMS = ("bias²", "variance", "noise", "test error")
REPEATS, SHOWN = 1000, 20
_GRID = np.linspace(-1, 1, 61)


@dataclass(frozen=True)
class Experiment:
    """Fit noisy samples of a curve on [−1, 1]. The `TERMS` are averaged over test inputs across that range."""

    degree: int
    alpha: float
    noise: float
    count: int
    truth: Callable[[Array], Array] = wave

    def __post_init__(self) -> None:
        if not self.alpha and self.degree >= self.count:
            raise InputError(
                f"{self.count} points cannot fix {self.degree + 1} weights, so XᵀX is singular. "
                "Lower the degree, add points or raise α."
            )

    @cached_property
    def _training(self) -> tuple[Array, Array]:
        x = np.linspace(-1, 1, self.count)
        return powers(x, self.degree), self.truth(x)

    @cached_property
    def mean_fit(self) -> Array:
        """Ridge is linear in y, so the mean of its fits is its fit to the noiseless values."""
        return PREDICTION(powers(_GRID, self.degree), RIDGE(*self._training, self.alpha))

    def exact(self) -> Array:
        tests = powers(_GRID, self.degree)
        spread = (tests @ COVARIANCE(self._training[0], self.alpha, self.noise) * tests).sum(axis=1)
        terms = np.array([np.mean((self.mean_fit - self.truth(_GRID)) ** 2), spread.mean(), self.noise**2])
        return np.append(terms, terms.sum())

    def simulate(self, draws: Array) -> tuple[Array, Array]:
        """Fits to many samples by a direct solve that shares nothing with `exact`, and the terms measured on them."""
        X, clean = self._training
        stacked = np.vstack([X, np.sqrt(self.alpha) * np.eye(self.degree + 1)])
        smoother = powers(_GRID, self.degree) @ np.linalg.pinv(stacked)[:, : self.count]
        fits = (clean + self.noise * draws[:, -self.count :]) @ smoother.T
        truth, fresh = self.truth(_GRID), self.noise * draws[:, : len(_GRID)]
        terms = [(fits.mean(axis=0) - truth) ** 2, fits.var(axis=0), fresh**2, (truth + fresh - fits) ** 2]
        return fits, np.array([term.mean() for term in terms])


@lru_cache(maxsize=2)
def standard_draws(seed: int, count: int) -> Array:
    """Noise for the test inputs, and then for up to `count` training points, in each repeat."""
    return np.random.default_rng(seed).standard_normal((REPEATS, len(_GRID) + count))


class BiasVariance(Plot):
    """Many fits around the truth, and the exact terms of the test error beside simulated ones."""

    USUAL_POINTS = 60  # up to this many, a seed gives the same noise

    def __init__(self, knots: Dataset | None = None) -> None:
        super().__init__(4.6, 3.6)
        curves, terms = self.axes
        self.fits = moving(curves, color=style.SKY, linewidth=0.6, label=f"{SHOWN} fits")
        self.mean = moving(curves, color=style.BLUE, linewidth=2.2, label="mean of all fits")
        self.true_curve = moving(curves, "--", color=style.INK, label="truth")
        self.knots = moving(curves, "o", color=style.INK, markersize=4)
        style.legend(style.label(curves, "$x$", "$y$"))

        places = np.arange(len(TERMS))
        self.exact = Bars(terms, places - 0.2, width=0.38, color=style.BLUE, label="exact")
        self.simulated = Bars(terms, places + 0.2, width=0.38, color=style.ORANGE, label=f"simulated {REPEATS:,} times")
        terms.set_yscale("function", functions=(lambda value: np.sqrt(abs(value)), np.square))
        terms.set(xticks=places, xticklabels=TERMS)
        style.legend(style.label(terms, "term", "mean square (root scale)"))
        self.load(knots)

    def load(self, knots: Dataset | None) -> None:
        """The truth is the cubic spline through the knots, or else a sine wave."""
        self.truth, self.x = wave, _GRID
        if knots:
            require_features(knots, 1)
            x, places = np.unique(knots.x, return_index=True)
            if len(x) < len(knots.x):
                raise InputError("the true curve has one value at each x, but two points have the same x")
            self.truth = CubicSpline(np.interp(x, x[[0, -1]], [-1, 1]), knots.y[places])
            self.x = np.linspace(x[0], x[-1], len(_GRID))
            self.knots.set_data(knots.x, knots.y)
        values = self.truth(_GRID)
        self.scale = float(np.ptp(values) / 2 or 1.0)
        self.true_curve.set_data(self.x, values)
        self.axes[0].hold_x(self.x, margin=0.04)
        self.axes[0].hold_y(values, self.knots.get_ydata(), margin=0.45)

    def update(self, degree: int, alpha: float, noise: float, count: int, seed: int = 0) -> Numbers:
        experiment, draws = (
            Experiment(degree, alpha, noise, count, self.truth),
            standard_draws(seed, max(count, self.USUAL_POINTS)),
        )
        exact, (fits, simulated) = experiment.exact(), experiment.simulate(draws)
        usual = float(f"{2 * self.scale**2:.1g}")
        top = usual * 5 ** np.ceil(np.log(np.nanmax([usual, *exact, *simulated]) / usual) / np.log(5))
        if np.isfinite(top) and top != self.axes[1].get_ylim()[1]:
            self.axes[1].set(ylim=(0, top), yticks=top * np.array([0, 0.01, 0.05, 0.2, 0.5, 1]))
        self.fits.set_data(*family(self.x, fits[:SHOWN]))
        self.mean.set_data(self.x, experiment.mean_fit)
        self.exact.update(exact)
        self.simulated.update(simulated)
        return {"exact": exact, "simulated": simulated}


def repeated_fits() -> Figure:
    return BiasVariance().at(degree=3, alpha=0.2, noise=0.5, count=15)


def _trade_off(name: str, settings: Sequence[float], experiments: list[Experiment]) -> tuple[Figure, Axes]:
    plot, draws = Plot(5.6, height=3.4), standard_draws(0, experiments[0].count)
    (axes,) = plot.axes
    exact = np.array([experiment.exact() for experiment in experiments])
    simulated = np.array([experiment.simulate(draws)[1] for experiment in experiments])
    looks = zip((style.VERMILION, style.BLUE, style.GREY, style.INK), ("--", "-.", ":", "-"), strict=True)
    for j, (colour, dashes) in enumerate(looks):
        axes.plot(settings, exact[:, j], dashes, color=colour, label=TERMS[j])
        axes.plot(settings, simulated[:, j], "o", color=colour, markersize=4, fillstyle="none")
    axes.lines[-1].set_label("simulated")
    style.legend(style.label(axes, name, "mean square"), 5)
    return plot.figure, axes


def trade_off_alpha() -> Figure:
    alphas = list(np.geomspace(1e-5, 100, 22))
    figure, axes = _trade_off(r"penalty $\alpha$", alphas, [Experiment(9, alpha, 0.5, 15) for alpha in alphas])
    axes.set_xscale("log")
    axes.minorticks_off()
    return figure


def trade_off_degree() -> Figure:
    return _trade_off("degree", range(11), [Experiment(degree, 0.0, 0.5, 15) for degree in range(11)])[0]
