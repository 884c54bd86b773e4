"""The contours of a quadratic cost of two weights."""

import numpy as np

from numeric.data import Array, Dataset
from numeric.figures import style
from numeric.figures.formulas import COST, HESSIAN, closed_form
from numeric.figures.plot import Panel, family, moving, require_features

_ANGLES = np.linspace(0, 2 * np.pi, 161)
CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
_FARTHEST = 12  # in half-widths of the view: an ellipse this long looks like the two lines of a flat valley


def ellipses(hessian: Array, centre: Array, rises: Array, reach: Array) -> tuple[Array, Array]:
    """The curves on which the cost is above its minimum by each of `rises`, in a view of `centre` ± `reach`."""
    curvatures, directions = np.linalg.eigh(hessian * np.outer(reach, reach))
    radii = np.sqrt(2 * rises[:, None] / np.maximum(curvatures, 2 * rises[:, None] / _FARTHEST**2))
    curves = centre[:, None] + reach[:, None] * (directions @ (radii[:, :, None] * CIRCLE))
    return family(curves[:, 0], curves[:, 1])


class Bowl:
    """The cost of a straight line over its intercept and slope, around the best line."""

    def __init__(self, data: Dataset, reach: Array | None = None) -> None:
        require_features(data, 1)
        self.X, self.y = data.design, data.y
        self.fit = closed_form(self.X, self.y)
        self.best = self.fit.weights
        self.hessian = HESSIAN(self.X)
        height = data.y.std() or 1.0
        slope = 1.5 * height / data.x.std()
        self.reach = np.array([np.hypot(2 * height, slope * data.x.mean()), slope]) if reach is None else reach

    def cost(self, theta: Array) -> float:
        return COST(self.X, self.y, theta)

    def draw(self, axes: Panel) -> None:
        Contours(axes).update(self)


class Contours:
    """A bowl's curves of equal cost, and its minimiser."""

    def __init__(self, axes: Panel) -> None:
        self.axes = axes
        style.label(axes, "intercept $c$", "slope $m$")
        self.curves = moving(axes, color=style.SKY, linewidth=0.9, label="equal cost")
        self.minimiser = moving(axes, "*", color=style.GREEN, markersize=11, label="minimiser")

    def update(self, bowl: Bowl, *points: Array) -> None:
        """The view holds the `points` too."""
        intercepts, slopes = np.array([bowl.best - bowl.reach / 1.5, bowl.best + bowl.reach / 1.5, *points]).T
        self.axes.hold_x(intercepts, margin=0.25)
        self.axes.hold_y(slopes, margin=0.25)
        reach = np.divide(self.axes.viewLim.size, 2)
        steepest = max(corner @ bowl.hessian @ corner / 2 for corner in reach * np.array([[1, 1], [1, -1]]))
        self.curves.set_data(*ellipses(bowl.hessian, bowl.best, steepest * 0.7 / 2.5 ** np.arange(8), reach))
        self.minimiser.set_data(*bowl.best[:, None])
