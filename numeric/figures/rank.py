"""Two features that are nearly the same, or too few rows."""

import numpy as np
from matplotlib.figure import Figure

from numeric.data import Dataset, dataset
from numeric.figures import style
from numeric.figures.contours import ellipses
from numeric.figures.formulas import Formula, closed_form
from numeric.figures.plot import Bars, Numbers, Plot, moving, require_features

GRAM = Formula("rank", "gram", "X")


def two_features(seed: int = 0) -> Dataset:
    """Twenty rows of two independent features, with weights 2 and 1."""
    random = np.random.default_rng(seed)
    X = random.standard_normal((20, 2)).round(2)
    return dataset(X, (X @ [2, 1] + 0.3 * random.standard_normal(20)).round(2))


class Valley(Plot):
    """The singular values, and the contours of the total cost without a penalty and with one."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(2.2, 3.0, 3.0)
        values, plain, penalised = self.axes
        self.plain_bars = Bars(values, [0.8, 1.8], width=0.38, color=style.GREY, label="of $X$")
        stacked = r"of $X$ above $\sqrt{\alpha} I$"
        self.ridge_bars = Bars(values, [1.2, 2.2], width=0.38, color=style.BLUE, label=stacked)
        values.set(xticks=[1, 2], xticklabels=["largest", "smallest"])
        style.legend(style.label(values, "singular value", "size"), 1)

        self.contours = [
            moving(axes, color=style.SKY, linewidth=0.9, label=name)
            for axes, name in ((plain, "equal cost"), (penalised, "equal ridge cost"))
        ]
        self.valley = moving(plain, color=style.VERMILION, linewidth=2, label="all minimisers")
        self.shortest = moving(plain, "*", color=style.GREEN, markersize=11, label="shortest minimiser")
        self.ridge = moving(penalised, "o", color=style.BLUE, label=r"ridge's minimiser $\psi$")
        for axes in (plain, penalised):
            axes.axhline(0, color=style.FAINT, linewidth=0.6)
            axes.axvline(0, color=style.FAINT, linewidth=0.6)
            style.legend(style.label(axes, r"$\theta_1$", r"$\theta_2$"), 1)
        self.load(data)

    def load(self, data: Dataset) -> None:
        require_features(data, 2, may_be_constant=True)
        self.data, self.weights = data, closed_form(data.X, data.y).weights
        self.size = float(np.sqrt(2 * (data.X**2).sum(axis=0).max())) or 1.0  # bounds the singular values

    def update(self, collinearity: float, rows: int, alpha: float) -> Numbers:
        """Blend the second feature into the first. The targets follow, so that the residuals stay as they were."""
        original = self.data.X[:rows]
        X = original @ np.array([[1, collinearity], [0, 1 - collinearity]])
        y = self.data.y[:rows] + (X - original) @ self.weights
        gram, ordinary, ridge = GRAM(X), closed_form(X, y), closed_form(X, y, alpha)
        rank = 2 if ordinary.unique else int(X.any())
        singular = np.pad(np.linalg.svd(X, compute_uv=False)[:rank], (0, 2 - rank))
        self.plain_bars.update(singular)
        self.ridge_bars.update(np.sqrt(singular**2 + alpha))
        self.axes[0].hold_y(0, 1.3 * self.size, 1.05 * np.sqrt(singular**2 + alpha), margin=0)
        extent = max(np.linalg.norm(self.weights), *abs(ordinary.weights), *abs(ridge.weights)) or 1.0
        for axes in self.axes[1:]:
            axes.hold_x(-extent, extent, margin=0.3)
            axes.hold_y(-extent, extent, margin=0.3)
        reach = np.divide(self.axes[1].viewLim.size, 2)
        rises = (self.size * reach[0]) ** 2 / 2 / 3.5 ** np.arange(6)
        for line, fit, shift in zip(self.contours, (ordinary, ridge), (0, alpha), strict=True):
            line.set_data(*ellipses(2 * (gram + shift * np.eye(2)), fit.weights, rises, reach))
        flat = np.linalg.eigh(gram).eigenvectors[:, 0]
        self.valley.set_data(*(ordinary.weights + np.outer([-3, 3], flat * reach)).T)
        self.valley.set_visible(not ordinary.unique)
        self.shortest.set_data(*ordinary.weights[:, None])
        self.ridge.set_data(*ridge.weights[:, None])
        return {"gram": gram, "singular_values": singular, "rank": rank, "ordinary": ordinary, "ridge": ridge}


def valley() -> Figure:
    return Valley(two_features()).at(collinearity=1.0, rows=20, alpha=4.0)
