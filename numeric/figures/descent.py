"""Gradient descent on the cost of a straight line."""

import numpy as np
from matplotlib.figure import Figure

from numeric.data import Array, Dataset, six_points
from numeric.figures import style
from numeric.figures.contours import Bowl
from numeric.figures.formulas import Formula
from numeric.figures.plot import Numbers, Plot, moving

UPDATE = Formula("gradient-descent", "update", "X y theta eta")
ERROR_MATRIX = Formula("gradient-descent", "error_matrix", "X eta")
LIMIT = Formula("gradient-descent", "limit", "X lambda")  # for the largest eigenvalue of XᵀX
MOST_STEPS = 150


class Descent(Plot):
    """The path over the contours, the cost at each step, and the step sizes that are stable."""

    def __init__(self, data: Dataset) -> None:
        self.bowl = bowl = Bowl(data)
        super().__init__(3.3, 2.6, 2.3)
        contours, costs, stability = self.axes
        self.start = bowl.best + bowl.reach * [-0.6, 0.15]
        self.limit = LIMIT(bowl.X, np.linalg.norm(bowl.X, 2) ** 2)
        self.largest = 1.3 * self.limit

        bowl.draw(contours)
        self.path = moving(contours, ".-", color=style.VERMILION, linewidth=0.9, markersize=4, label="path")
        self.point = moving(contours, "o", color=style.BLUE, label=r"$\theta_k$")
        style.legend(contours, 2)

        first, least = bowl.cost(self.start), bowl.cost(bowl.best)
        self.costs = moving(costs, color=style.VERMILION, label=r"$E(\theta_k)$")
        self.cost = moving(costs, "o", color=style.BLUE)
        costs.axhline(least, linestyle="--", color=style.GREEN, label="least cost")
        costs.set(yscale="log", xlim=(-4, MOST_STEPS + 4), ylim=(0.6 * max(least, first / 1e4), 10 * first))
        style.legend(style.label(costs, "step $k$", "cost"), 1)

        sizes = np.linspace(0, self.largest, 131)
        stability.plot(sizes, [self.factor(eta) for eta in sizes], color=style.INK)
        stability.axvline(self.limit, linestyle=":", color=style.PURPLE, label="limit of stability")
        stability.axvspan(self.limit, self.largest, color=style.PURPLE, alpha=0.12, linewidth=0)
        self.size = moving(stability, "o", color=style.BLUE, label=r"this $\eta$", clip_on=False)
        stability.set(xlim=(0, self.largest))
        style.legend(style.label(stability, r"step size $\eta$", "error factor per step"), 1)

    def factor(self, eta: float) -> float:
        """The most by which a step can multiply the error."""
        return float(abs(np.linalg.eigvalsh(ERROR_MATRIX(self.bowl.X, eta))).max())

    def descend(self, eta: float, steps: int) -> tuple[Array, Array]:
        path = [self.start]
        for _ in range(steps):
            path.append(UPDATE(self.bowl.X, self.bowl.y, path[-1], eta))
        return np.array(path), np.array([self.bowl.cost(theta) for theta in path])

    def update(self, eta: float, steps: int) -> Numbers:
        path, costs = self.descend(eta, steps)
        factor = self.factor(eta)
        # Beyond this a diverging path only crosses the picture again and again.
        near = path[(abs(path - self.bowl.best) < 4 * self.bowl.reach).all(axis=1)]
        self.path.set_data(*near.T)
        self.point.set_data(*path[-1:].T)
        self.costs.set_data(np.arange(steps + 1), costs)
        self.cost.set_data([steps], costs[-1:])
        self.size.set_data([eta], [factor])
        return {"theta": path[-1], "cost": costs[-1], "factor": factor, "limit": self.limit}


def descent_path() -> Figure:
    plot = Descent(six_points())
    return plot.at(eta=0.88 * plot.limit, steps=100)


def descent_divergence() -> Figure:
    plot = Descent(six_points())
    return plot.at(eta=1.03 * plot.limit, steps=16)
