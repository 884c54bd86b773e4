"""What the law of the noise does to a fit."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from numeric.data import six_points
from numeric.figures import style
from numeric.figures.formulas import Formula, closed_form
from numeric.figures.lines import line_across
from numeric.figures.plot import Plot, scatter

GAUSSIAN, LAPLACE = (
    Formula("likelihood", "gaussian_density", "e variance"),
    Formula("likelihood", "laplace_density", "e b"),
)
LAPLACE_LOSS = Formula("likelihood", "laplace", "X y theta b")
REPEATS = 20_000


def noise_and_fit() -> Figure:
    plot, clean, errors = Plot(3.8, 3.8), six_points(), np.linspace(-4, 4, 201)
    losses, points = plot.axes
    data = replace(clean, y=np.append(clean.y[:-1], 25))
    X, y = data.design, data.y
    # Some line of least absolute error passes through two of the points.
    lines = (np.linalg.solve(X[list(pair)], y[list(pair)]) for pair in combinations(range(len(y)), 2))
    robust: Any = min(lines, key=lambda theta: LAPLACE_LOSS(X, y, theta, 1.0))
    scatter(points, data, margin=0.1)
    for name, density, theta, colour, dashes in (
        ("Gaussian", GAUSSIAN(errors, 1.0), closed_form(X, y).weights, style.BLUE, "-"),
        ("Laplace", LAPLACE(errors, 0.5**0.5), robust, style.VERMILION, "--"),
    ):
        losses.plot(errors, -np.log(density), dashes, color=colour, linewidth=2, label=name)
        points.plot(*line_across(points, theta), dashes, color=colour, linewidth=2, label=name)
    style.legend(style.label(losses, "residual", "negative log-density"))
    style.legend(points)
    return plot.figure


def rival_estimators() -> Figure:
    plot, data = Plot(3.8, 3.8), six_points()
    slopes, variances = plot.axes
    X, (count, size) = data.design, data.design.shape
    targets = (X @ [1, 0.5])[:, None] + np.random.default_rng(0).standard_normal((count, REPEATS))
    fits, squares, *_ = np.linalg.lstsq(X, targets)
    ends = (targets[-1] - targets[0]) / (data.x[-1] - data.x[0])
    for axes, bins, truth, estimates in (
        (slopes, np.linspace(-0.3, 1.3, 41), 0.5, {"least squares": fits[1], "two end points": ends}),
        (
            variances,
            np.linspace(0, 3.5, 36),
            1,
            {"RSS$/(N - p)$": squares / (count - size), "RSS$/N$": squares / count},
        ),
    ):
        for j, (name, values) in enumerate(estimates.items()):
            look: dict[str, Any] = {"color": style.COLOURS[j], "linestyle": style.DASHES[j]}
            axes.hist(values, list(bins), density=True, histtype="step", linewidth=1.5, label=name, **look)
            axes.plot(
                values.mean(),
                0,
                style.MARKERS[j],
                color=style.COLOURS[j],
                markersize=9 - 3 * j,
                clip_on=False,
                zorder=4,
            )
        axes.axvline(truth, color=style.INK, linestyle=":", label="truth")
    style.legend(style.label(slopes, "estimated slope", "density"))
    style.legend(style.label(variances, "estimated variance", "density"))
    return plot.figure
