"""The law of a straight line's weights, and of its predictions."""

import numpy as np
from matplotlib.figure import Figure

from numeric.data import Dataset, six_points
from numeric.figures import style
from numeric.figures.contours import CIRCLE
from numeric.figures.formulas import Fit, Formula, closed_form, compare
from numeric.figures.plot import Numbers, Plot, Points, across, family, moving, powers, require_features
from numeric.solves import Model

MEAN = Formula("bayesian-regression", "mean", "X y sigma tau")
COVARIANCE = Formula("bayesian-regression", "covariance", "X sigma tau")
PREDICTIVE_VARIANCE = Formula("bayesian-regression", "predictive_variance", "X x sigma tau")
LOG_EVIDENCE = Formula("bayesian-regression", "log_evidence", "X y sigma tau")
_DRAWS = np.random.default_rng(0).standard_normal((12, 2))


class Posterior(Plot):
    """The prior and the posterior over intercept and slope, and the lines and targets that the posterior expects."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(3.7, 4.5)
        weights, points = self.axes
        self.prior = moving(weights, "--", color=style.GREY, label="prior")
        self.posterior = moving(weights, color=style.BLUE, linewidth=2, label="posterior")
        self.mode = moving(weights, "o", color=style.BLUE, markersize=4, label="its mean")
        style.legend(style.label(weights, "intercept", "slope"))

        self.points = Points(points, margin=0.9, room=0.5)
        self.unseen = moving(points, "o", color=style.GREY, markerfacecolor="white", zorder=4)
        self.draws = moving(points, color=style.SKY, linewidth=0.6, label="drawn lines")
        self.mean = moving(points, color=style.BLUE, linewidth=2, label="mean")
        self.band = moving(points, "--", color=style.VERMILION, label="$\\pm 2$ deviations")
        style.legend(points, 4)
        self.load(data)

    def load(self, data: Dataset) -> None:
        require_features(data, 1, may_be_constant=True)
        self.data, self.scale = data, float(abs(closed_form(data.design, data.y).weights).max() or 1.0)
        self.points.load(data)

    def update(self, sigma: float, tau: float, count: int) -> Numbers:
        """After the first `count` points."""
        (weights, points), X, y = self.axes, self.data.design[:count], self.data.y[:count]
        covariance = COVARIANCE(X, sigma, tau)
        # The mode is ridge's fit. Before any point, it is the prior's.
        as_ridge = Model("ridge", (sigma / tau) ** 2, intercept=False)
        fit = compare(lambda: MEAN(X, y, sigma, tau), X, y, as_ridge) if count else Fit(np.zeros(2), np.zeros(2), True)
        mean, root = fit.weights, np.linalg.cholesky(covariance)

        rim, shown_prior = mean[:, None] + 2 * root @ CIRCLE, min(2 * tau, 4 * self.scale)
        weights.hold_x(rim[0], -shown_prior, shown_prior, margin=0.15)
        weights.hold_y(rim[1], -shown_prior, shown_prior, margin=0.15)
        self.prior.set_data(*2 * tau * CIRCLE)
        self.posterior.set_data(*rim)
        self.mode.set_data(*mean[:, None])

        grid = across(points, 40)
        design = powers(grid, 1)
        spread = np.sqrt([PREDICTIVE_VARIANCE(X, row, sigma, tau) for row in design])
        self.unseen.set_data(self.data.x[count:], self.data.y[count:])
        self.unseen.set_markersize(self.points.marks.get_markersize())
        self.draws.set_data(*family(grid, (mean + _DRAWS @ root.T) @ design.T))
        self.mean.set_data(grid, design @ mean)
        self.band.set_data(*family(grid, design @ mean + np.outer([-2, 2], spread)))
        return {"fit": fit, "mean": mean, "covariance": covariance}


def posterior() -> Figure:
    return Posterior(six_points()).at(sigma=1.5, tau=1.5, count=6)
