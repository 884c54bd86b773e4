"""A fit beside its residuals."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from scipy.special import expit

from numeric.figures import style

if TYPE_CHECKING:
    from numeric.fitting.result import Fit

_MOST_POINTS = 5_000


def draw(fit: "Fit") -> Figure:
    """Against the feature if there is only one, and otherwise against the fit's score."""
    X, y, points = fit.data.samples.X, fit.data.samples.y, "data"
    if len(y) > _MOST_POINTS:
        rows = np.random.default_rng(0).choice(len(y), _MOST_POINTS, replace=False)
        X, y, points = X[rows], y[rows], f"{_MOST_POINTS:,} random rows of {len(y):,}"
    target = style.literal(fit.data.target)
    if X.shape[1] == 1:
        x, x_label = X[:, 0], style.literal(fit.data.features[0])
        grid = np.linspace(x.min(), x.max(), 400)
        curve, curve_label = fit.predict(grid), "fit"
    else:
        x, x_label = fit.direct.scores(X), "fitted log-odds" if fit.data.classes else f"fitted {target}"
        grid = np.linspace(x.min(), x.max(), 400)
        curve, curve_label = (expit(grid), "fit") if fit.data.classes else (grid, "perfect fit")

    figure = style.new_figure(8.6, 3.4)
    left, right = figure.subplots(1, 2)
    dots = {"color": style.BLUE, "linewidths": 0, "s": 24 if len(y) < 300 else 6, "alpha": 1 if len(y) < 50 else 0.5}
    left.scatter(x, y, label=points, **dots)
    left.plot(grid, curve, color=style.VERMILION, label=curve_label)
    right.scatter(x, y - fit.predict(X), label="observed − fitted", **dots)
    right.axhline(0, color=style.GREY, linewidth=1)
    style.label(
        left,
        x_label,
        f"probability that {target} is {style.literal(fit.data.classes[1])}" if fit.data.classes else target,
    )
    style.label(right, x_label, "residual")
    for axes in (left, right):
        style.legend(axes, loc="lower right", bbox_to_anchor=(1, 1))  # clear of an axis's offset
    return figure
