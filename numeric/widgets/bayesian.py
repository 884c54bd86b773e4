"""A widget for the posterior of a straight line."""

import contextlib
from typing import Any

import numpy as np

from numeric.data import Array
from numeric.figures import posterior
from numeric.widgets.controls import Counter, Ladder
from numeric.widgets.datasets import Data
from numeric.widgets.frame import Frame, Report
from numeric.widgets.least_squares import line_examples
from numeric.widgets.planes import Plane, PointPlane
from numeric.widgets.typesetting import direct, maths, number, numbers, value, words

_MOST_FOR_EVIDENCE = 300  # points, since the formula inverts an N × N matrix
_SPOILT = "The matrices are nearly singular, and rounding spoils the formulas. Centre x, or bring σ and τ closer."


def by_singular_values(X: Array, y: Array, mean: Array, sigma: float, tau: float) -> tuple[Array, float]:
    """The covariance and the log-evidence by a route that squares no matrix."""
    _, values, directions = np.linalg.svd(np.vstack([X / sigma, np.eye(2) / tau]), full_matrices=False)
    misfit = np.sum(((y - X @ mean) / sigma) ** 2) + np.sum((mean / tau) ** 2)
    volume = np.log(tau * values).sum() + len(y) * np.log(np.sqrt(2 * np.pi) * sigma)
    return directions.T / values**2 @ directions, -misfit / 2 - volume


def _derived_evidence(X: Array, y: Array, sigma: float, tau: float) -> float | None:
    """None where the formula would be too slow, or rounding leaves it no value."""
    with contextlib.suppress(np.linalg.LinAlgError):
        if len(y) <= _MOST_FOR_EVIDENCE and np.isfinite(found := posterior.LOG_EVIDENCE(X, y, sigma, tau)):
            return found
    return None


class BayesianRegression(Frame):
    """See the first `count` points turn a prior of deviation `tau` into a posterior, under noise `sigma`."""

    PLOT = posterior.Posterior

    def __init__(self, x: Any = None, y: Any = None, **settings: Any) -> None:
        controls = {
            "count": Counter("points seen", 0, 0, 0, least=0),
            "sigma": Ladder("noise σ", 1, 10, 1, least=1e-30),
            "tau": Ladder("prior τ", 1, 10, 1, least=1e-30),
        }
        super().__init__(settings, controls, line_examples(x, y))

    def draw(self, data: Data) -> None:
        """While all points are seen, so is one that is added."""
        super().draw(data)
        slider, count = self.controls["count"], len(data["Points"].y)
        slider.assign(count if slider.value == slider.most else min(slider.value, count))
        slider.most = count

    def adapt(self) -> None:
        count, spread = len(self.plot.data.y), self.plot.data.y.std() or 1.0
        self.limit("count", 0, count, count)
        self.limit("sigma", spread / 20, 4 * spread, 0.7 * spread)
        self.limit("tau", self.plot.scale / 50, 50 * self.plot.scale, 1.5 * self.plot.scale)

    def planes(self) -> list[Plane]:
        return [PointPlane(self.plot.axes[1])]

    def report(self) -> Report:
        count, sigma, tau = self["count"], self["sigma"], self["tau"]
        shown, X, y = self.plot.update(sigma, tau, count), self.plot.data.design[:count], self.plot.data.y[:count]
        fit, (covariance, evidence) = shown["fit"], by_singular_values(X, y, shown["mean"], sigma, tau)
        derived = _derived_evidence(X, y, sigma, tau)
        rows = [
            [
                maths(rf"{posterior.COVARIANCE.latex} = {posterior.COVARIANCE.latex_in_full}", "Covariance"),
                value(f"= {numbers(shown['covariance'])}"),
            ],
            [
                maths(posterior.MEAN.latex, "Mean"),
                words("has no value") if fit.derived is None else value(f"= {numbers(fit.derived)}"),
                direct(fit.direct, f"ridge at α = σ²/τ² = {(sigma / tau) ** 2:.5g}"),
            ],
            [
                maths(posterior.LOG_EVIDENCE.latex, "Log-evidence"),
                value("" if derived is None else f"= {number(derived)}"),
                direct(evidence if count else 0, "by singular values"),
            ],
        ]
        agrees = fit.agrees and np.allclose(np.diag(shown["covariance"]), np.diag(covariance), rtol=1e-4, atol=0)
        agrees &= derived is None or np.isclose(derived, evidence, rtol=1e-4)
        return Report(shown | {"log_evidence": evidence}, rows, "" if agrees else _SPOILT)
