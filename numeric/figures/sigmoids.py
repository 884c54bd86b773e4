"""The sigmoid of one input and of two."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from numeric.data import Array
from numeric.figures import style
from numeric.figures.formulas import Formula
from numeric.figures.plot import Numbers, Plot, Span, across, moving

CURVE, SLOPE = Formula("sigmoid", "curve", "x a x_0"), Formula("sigmoid", "slope", "x a x_0")
SURFACE = Formula("sigmoid", "surface", "x_1 x_2 a b c")
BOUNDARY = Formula("sigmoid", "boundary", "x_1 a b c")


def decision_line(a: float, b: float, c: float, first: Span, second: Span) -> Array:
    """The ends of the part of ax₁ + bx₂ + c = 0 that is inside a box, as a row of x₁ and a row of x₂."""
    ends = []
    if b:
        ends += [(x, BOUNDARY(x, a, b, c)) for x in first]
    if a:
        ends += [(BOUNDARY(x, b, a, c), x) for x in second]
    inside = sorted(end for end in ends if first[0] <= end[0] <= first[1] and second[0] <= end[1] <= second[1])
    return np.array(inside[:1] + inside[-1:]).reshape(-1, 2).T


class Surface:
    """The sigmoid over two inputs, with its decision line. It takes the place of flat axes."""

    def __init__(self, flat: Axes, first: Span, second: Span, names: tuple[str, ...], cells: int = 22) -> None:
        place, figure = flat.get_subplotspec(), flat.figure
        flat.remove()
        self.axes: Any = figure.add_subplot(place, projection="3d", computed_zorder=False)
        self.spans = first, second
        self.grid = np.meshgrid(np.linspace(*first, cells + 1), np.linspace(*second, cells + 1))
        self.axes.set(xlim=first, ylim=second, zlim=(0, 1), zticks=[0, 0.5, 1])
        for axis, name in zip((self.axes.xaxis, self.axes.yaxis, self.axes.zaxis), (*names, r"$\sigma$"), strict=True):
            axis.set_label_text(name, fontsize=style.TEXT_SIZE)
            axis.set_pane_color("white")
            axis.labelpad = -3
            axis.set_rotate_label(len(name) > 8)
        self.axes.tick_params(labelsize=style.SMALL_SIZE, pad=-1)
        self.axes.locator_params(axis="x", nbins=4)
        self.axes.locator_params(axis="y", nbins=4)
        self.axes.view_init(22, 20)
        self.axes.set_box_aspect((4, 4, 2.6), zoom=1.02)
        self.tiles = Poly3DCollection(np.zeros((1, 4, 3)), edgecolors="#00000038", linewidths=0.3, animated=True)
        self.axes.add_collection3d(self.tiles, autolim=False)
        (self.line,) = self.axes.plot([], [], [], color=style.INK, linewidth=2, label="decision line", animated=True)

    def update(self, a: float, b: float, c: float) -> None:
        points = np.stack([*self.grid, SURFACE(*self.grid, a, b, c)], axis=-1)
        corners = np.stack([points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]], axis=2).reshape(
            -1, 4, 3
        )
        self.tiles.set_verts(corners)
        self.tiles.set_facecolor(style.PROBABILITY(corners[:, :, 2].mean(axis=1)))
        first, second = decision_line(a, b, c, *self.spans)
        self.line.set_data_3d(first, second, np.full(len(first), 0.5))
        if self.axes.M is not None:  # the axes project their collections only when they are drawn in full
            self.tiles.do_3d_projection()


class Sigmoids(Plot):
    """The curve with its tangent at x, and the surface."""

    def __init__(self) -> None:
        super().__init__(4.2, 4.0, height=3.4)
        axes = self.axes[0]
        axes.set(ylim=(-0.05, 1.05))
        axes.axhline(0.5, color=style.FAINT, linewidth=0.8)
        self.curve = moving(axes, color=style.BLUE, linewidth=2.2, label=r"$\sigma(x \mid a, x_0)$")
        self.tangent = moving(axes, "o--", color=style.VERMILION, markevery=[1], label="tangent at $x$")
        style.legend(style.label(axes, "$x$", r"$\sigma$"))
        self.surface = Surface(self.axes[1], (-6, 6), (-6, 6), ("$x_1$", "$x_2$"))
        style.legend(self.surface.axes)

    def update(self, steepness: float, x_0: float, x: float, a: float, b: float, c: float) -> Numbers:
        value, slope = CURVE(x, steepness, x_0), SLOPE(x, steepness, x_0)
        offsets = np.array([-5.0, 0, 5])
        self.axes[0].hold_x(-19, 19, x, x_0, margin=0.03)
        grid = across(self.axes[0], 601)
        self.curve.set_data(grid, CURVE(grid, steepness, x_0))
        self.tangent.set_data(x + offsets, value + slope * offsets)
        self.surface.update(a, b, c)
        return {"value": value, "slope": slope}


def sigmoid_curves() -> Figure:
    plot, x = Plot(4.0, 4.0, height=3.0), np.linspace(-20, 20, 801)
    for axes, centres in zip(plot.axes, ((0, 0, 0), (0, 5, -10)), strict=True):
        for j, (a, x_0) in enumerate(zip((1, 0.3, 10), centres, strict=True)):
            name = rf"$a = {a},\ x_0 = {x_0}$"
            axes.plot(x, CURVE(x, a, x_0), style.DASHES[j], color=style.COLOURS[j], linewidth=1.8, label=name)
        style.legend(style.label(axes, "$x$", r"$\sigma(x \mid a, x_0)$"), 2)
    return plot.figure


def sigmoid_surface() -> Figure:
    plot = Plot(5.0, height=3.8)
    surface = Surface(plot.axes[0], (-6, 6), (-6, 6), ("$x_1$", "$x_2$"), cells=36)
    surface.update(-1, 1, 0)
    style.legend(surface.axes)
    return plot.figure
