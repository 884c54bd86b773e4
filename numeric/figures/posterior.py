"""The law of a straight line's weights, and of its predictions."""

import numpy as np
from matplotlib.figure import Figure

from numeric.data import Dataset, six_points
from numeric.figures import style
from numeric.figures.contours import ellipses
from numeric.figures.formulas import Formula, closed_form
from numeric.figures.plot import Numbers, Plot, across, family, moving, powers, require_features, scatter, span

MEAN = Formula("bayesian-regression", "mean", "X y sigma tau")
COVARIANCE = Formula("bayesian-regression", "covariance", "X sigma tau")
PREDICTIVE_VARIANCE = Formula("bayesian-regression", "predictive_variance", "X x sigma tau")
LOG_EVIDENCE = Formula("bayesian-regression", "log_evidence", "X y sigma tau")
_DRAWS = np.random.default_rng(0).standard_normal((12, 2))
_TWO_DEVIATIONS = np.array([2.0])  # as a rise in half the squared distance


class Posterior(Plot):
    """The prior and the posterior over intercept and slope, and the lines and targets that the posterior expects."""

    def __init__(self, data: Dataset) -> None:
        require_features(data, 1)
        super().__init__(3.7, 4.5)
        weights, points = self.axes
        self.data, best = data, closed_form(data.design, data.y).weights
        self.reach = np.array([2.4, 1.6]) * (abs(best).max() or 1.0) * 2
        weights.set(xlim=self.reach[0] * np.array([-1, 1]), ylim=self.reach[1] * np.array([-1, 1]))
        self.prior = moving(weights, "--", color=style.GREY, label="prior")
        self.posterior = moving(weights, color=style.BLUE, linewidth=2, label="posterior")
        self.mode = moving(weights, "o", color=style.BLUE, markersize=4, label="its mean")
        style.legend(style.label(weights, "intercept", "slope"))

        scatter(points, data, margin=0.9)
        points.set(xlim=span(data.x, margin=0.5))
        self.grid = across(points, 40)
        self.draws = moving(points, color=style.SKY, linewidth=0.6, label="drawn lines")
        self.mean = moving(points, color=style.BLUE, linewidth=2, label="mean")
        self.band = moving(points, "--", color=style.VERMILION, label="$\\pm 2$ deviations")
        style.legend(points, 4)

    def update(self, sigma: float, tau: float, count: int) -> Numbers:
        """After the first `count` points."""
        X, y, design = self.data.design[:count], self.data.y[:count], powers(self.grid, 1)
        mean, covariance = MEAN(X, y, sigma, tau), COVARIANCE(X, sigma, tau)
        self.prior.set_data(*ellipses(np.eye(2) / tau**2, np.zeros(2), _TWO_DEVIATIONS, self.reach))
        self.posterior.set_data(*ellipses(np.linalg.inv(covariance), mean, _TWO_DEVIATIONS, self.reach))
        self.mode.set_data(*mean[:, None])
        self.draws.set_data(*family(self.grid, (mean + _DRAWS @ np.linalg.cholesky(covariance).T) @ design.T))
        self.mean.set_data(self.grid, design @ mean)
        spread = np.sqrt([PREDICTIVE_VARIANCE(X, row, sigma, tau) for row in design])
        self.band.set_data(*family(self.grid, design @ mean + np.outer([-2, 2], spread)))
        return {"mean": mean, "covariance": covariance, "log_evidence": LOG_EVIDENCE(X, y, sigma, tau)}


def posterior() -> Figure:
    return Posterior(six_points()).at(sigma=1.5, tau=1.5, count=6)
