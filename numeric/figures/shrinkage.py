"""Ridge by its singular values, its held-out residuals and its kernels."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from derive.errors import InputError
from derive.lessons import lesson
from numeric.data import Array, Dataset, diabetes, six_points
from numeric.figures import style
from numeric.figures.formulas import COST, RIDGE, Formula
from numeric.figures.plot import Bars, Numbers, Plot, across, moving, scatter, span
from numeric.lessons import Formulas

SHRINKAGE = Formula("ridge-svd", "shrinkage", "d alpha")
FREEDOM = Formula("ridge-svd", "degrees_of_freedom", "d alpha")
HELD_OUT_ERROR = Formula("leave-one-out", "error", "X y alpha")
KERNEL_PREDICTION = Formula("kernel-ridge", "prediction", "K k y alpha")
QUADRATIC = Formula("kernel-ridge", "quadratic", "s t")


class Shrinkage(Plot):
    """The share that ridge keeps of each direction of the centred features, and their sum at every α.

    `load` takes data with as many features.
    """

    def __init__(self, data: Dataset) -> None:
        super().__init__(4.2, 4.0)
        shares, freedom = self.axes
        self.bars = Bars(shares, np.arange(1, len(data.features) + 1), color=style.BLUE, label="ridge")
        shares.axhline(1, linestyle="--", color=style.GREY, label="least squares")
        shares.set(ylim=(0, 1.05))
        shares.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        style.legend(style.label(shares, "direction, by falling singular value", "share kept"))

        self.curve = moving(freedom, color=style.INK)
        freedom.set_xscale("log")
        freedom.minorticks_off()
        self.point = moving(freedom, "o", color=style.BLUE, label=r"this $\alpha$", clip_on=False)
        style.legend(style.label(freedom, r"penalty $\alpha$", "degrees of freedom"))
        self.load(data)

    def load(self, data: Dataset) -> None:
        shifted = data.X - data.X[0]  # so that a constant feature becomes exactly 0
        self.data, self.centred = data, shifted - shifted.mean(axis=0)
        if not (rank := np.linalg.matrix_rank(self.centred)):
            raise InputError("every feature is constant, so there is no direction to shrink")
        left, values, right = np.linalg.svd(self.centred, full_matrices=False)
        self.left, self.values, self.right = left[:, :rank], values[:rank], right[:rank]
        self.alphas = self.values[-1] ** 2 / 100, self.values[0] ** 2 * 100
        self.axes[1].hold_y(0, rank, margin=0.05)

    def update(self, alpha: float) -> Numbers:
        shares, freedom, axes = SHRINKAGE(self.values, alpha), FREEDOM(self.values, alpha), self.axes[1]
        axes.hold_x(self.alphas, alpha or self.alphas[0], margin=0.15)
        alphas = np.geomspace(*axes.get_xlim(), 80)
        self.curve.set_data(alphas, [FREEDOM(self.values, other) for other in alphas])
        self.bars.update(np.pad(shares, (0, len(self.data.features) - len(shares))))
        self.point.set_data([alpha or alphas[0]], [freedom])  # the axis has no 0
        return {"singular_values": self.values, "shares": shares, "degrees_of_freedom": freedom}


def shrinkage() -> Figure:
    return Shrinkage(diabetes().standardised()).at(alpha=200)


def held_out_residuals() -> Figure:
    data, plot = six_points(), Plot(3.8, 3.8)
    residuals, errors = plot.axes
    X, y, places = data.design, data.y, np.arange(len(data.y))
    residuals.bar(places - 0.2, y - X @ RIDGE(X, y, 0.0), 0.4, color=style.GREY, label="in the fit")
    derived = Formulas(lesson("leave-one-out"))
    held_out = [derived.residual(X=X, y=y, alpha=0, i=i + 1) for i in places]
    residuals.bar(places + 0.2, held_out, 0.4, color=style.BLUE, label="held out")
    residuals.set_xticks(places, [f"{x:g}" for x in data.x])
    style.legend(style.label(residuals, "input of the point", "residual"))
    alphas = np.geomspace(0.01, 100, 60)
    errors.semilogx(
        alphas, [COST(X, y, RIDGE(X, y, alpha)) for alpha in alphas], "--", color=style.GREY, label="in the fit"
    )
    errors.plot(alphas, [HELD_OUT_ERROR(X, y, alpha) for alpha in alphas], color=style.BLUE, label="held out")
    errors.minorticks_off()
    style.legend(style.label(errors, r"penalty $\alpha$", "mean squared error"))
    return plot.figure


def kernel_fits() -> Figure:
    data, plot = six_points(), Plot(5.4)
    (axes,) = plot.axes
    scatter(axes, data)
    axes.set(xlim=span(data.x, margin=0.4), ylim=(-1, 8.5))

    def gaussian(s: Array, t: Array) -> Array:
        return np.exp(-((s - t) ** 2) / 2)

    grid = across(axes)
    kernels: dict[str, Callable[..., Array]] = {
        "linear": lambda s, t: 1 + s * t,
        "quadratic": QUADRATIC,
        "Gaussian": gaussian,
    }
    for j, (name, kernel) in enumerate(kernels.items()):
        K = kernel(data.x[:, None], data.x)
        curve = [KERNEL_PREDICTION(K, row, data.y, 0.1) for row in kernel(grid[:, None], data.x)]
        axes.plot(grid, curve, style.DASHES[j], color=style.COLOURS[j], linewidth=2, label=name)
    style.legend(axes, 4)
    return plot.figure
