"""Gradient descent on the cost of a straight line."""

import numpy as np
from matplotlib.figure import Figure

from numeric.data import Array, Dataset, six_points
from numeric.figures import style
from numeric.figures.contours import Bowl, Contours
from numeric.figures.formulas import Formula
from numeric.figures.plot import Numbers, Plot, across, moving

UPDATE = Formula("gradient-descent", "update", "X y theta eta")
ERROR_MATRIX = Formula("gradient-descent", "error_matrix", "X eta")
LIMIT = Formula("gradient-descent", "limit", "X lambda")  # for the largest eigenvalue of XᵀX
SHOWN_STEPS = 150  # at least


class Descent(Plot):
    """The path over the contours, the cost at each step, and the step sizes that are stable."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(3.3, 2.6, 2.3)
        contours, costs, stability = self.axes
        self.contours = Contours(contours)
        self.path = moving(contours, ".-", color=style.VERMILION, linewidth=0.9, markersize=4, label="path")
        self.first = moving(contours, "s", color=style.INK, markersize=5, label=r"$\theta_0$")
        self.point = moving(contours, "o", color=style.BLUE, label=r"$\theta_k$")
        style.legend(contours, 3)

        self.costs = moving(costs, color=style.VERMILION, label=r"$E(\theta_k)$")
        self.cost = moving(costs, "o", color=style.BLUE)
        self.least = moving(costs, "--", color=style.GREEN, label="least cost")
        costs.set_yscale("log")
        costs.minorticks_off()
        style.legend(style.label(costs, "step $k$", "cost"), 1)

        self.factors = moving(stability, color=style.INK)
        self.edge = moving(stability, ":", color=style.PURPLE, label="limit of stability")
        self.unstable = stability.axvspan(0, 1, color=style.PURPLE, alpha=0.12, linewidth=0, animated=True)
        self.size = moving(stability, "o", color=style.BLUE, label=r"this $\eta$", clip_on=False)
        style.legend(style.label(stability, r"step size $\eta$", "error factor per step"), 1)
        self.load(data)

    def load(self, data: Dataset) -> None:
        self.bowl = bowl = Bowl(data)
        self.start = bowl.best + bowl.reach * [-0.6, 0.15]
        self.limit = LIMIT(bowl.X, np.linalg.norm(bowl.X, 2) ** 2)
        self.largest = 1.3 * self.limit

    def factor(self, sizes: Array) -> Array:
        """The most by which a step of each size can multiply the error. The matrix is affine in the size."""
        at_rest, at_limit = (ERROR_MATRIX(self.bowl.X, eta) for eta in (0.0, self.limit))
        matrices = at_rest + np.multiply.outer(sizes / self.limit, at_limit - at_rest)
        return abs(np.linalg.eigvalsh(matrices)).max(axis=1)

    def descend(self, start: Array, eta: float, steps: int) -> tuple[Array, Array]:
        path = [start]
        for _ in range(steps):
            path.append(UPDATE(self.bowl.X, self.bowl.y, path[-1], eta))
        return np.array(path), np.array([self.bowl.cost(theta) for theta in path])

    def update(self, eta: float, steps: int, start: Array | None = None) -> Numbers:
        path, costs = self.descend(self.start if start is None else start, eta, steps)
        self.contours.update(self.bowl, *(path if eta <= self.limit else path[:1]))
        # Beyond this a diverging path only crosses the picture again and again.
        near = path[(abs(path - self.bowl.best) < np.multiply(2, self.axes[0].viewLim.size)).all(axis=1)]
        self.path.set_data(*near.T)
        self.first.set_data(*path[:1].T)
        self.point.set_data(*path[-1:].T)
        self._show_costs(costs)
        return {"theta": path[-1], "cost": costs[-1], "factor": self._show_stability(eta), "limit": self.limit}

    def _show_costs(self, costs: Array) -> None:
        axes, least = self.axes[1], self.bowl.cost(self.bowl.best)
        floor = 1e-24 * (costs[0] or 1.0)  # a logarithmic axis has no 0, so an exact fit is drawn here
        costs, least = costs.clip(floor), max(least, floor)
        axes.hold_x(0, SHOWN_STEPS, len(costs) - 1, margin=0.03)
        axes.hold_y(least, 10 * least, costs.clip(max=1e200), margin=0.15)
        self.costs.set_data(np.arange(len(costs)), costs)
        self.cost.set_data([len(costs) - 1], costs[-1:])
        self.least.set_data(axes.get_xlim(), [least, least])

    def _show_stability(self, eta: float) -> float:
        axes = self.axes[2]
        axes.hold_x(0, 1.02 * self.largest, eta, margin=0)
        sizes = across(axes, 131)
        factors = self.factor(np.append(sizes, eta))
        axes.hold_y(factors)
        self.factors.set_data(sizes, factors[:-1])
        self.edge.set_data([self.limit, self.limit], axes.get_ylim())
        self.unstable.set_bounds(self.limit, 0, sizes[-1] - self.limit, 1)
        self.size.set_data([eta], factors[-1:])
        return float(factors[-1])


def descent_path() -> Figure:
    plot = Descent(six_points())
    return plot.at(eta=0.88 * plot.limit, steps=100)


def descent_divergence() -> Figure:
    plot = Descent(six_points())
    return plot.at(eta=1.03 * plot.limit, steps=16)
