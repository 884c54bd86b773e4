"""Every figure that a lesson can name, with its caption."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, replace

from matplotlib.figure import Figure

from derive import derivations
from derive.derivations import Lesson
from derive.derivations.loading import authors_code, file_of
from derive.errors import InputError
from derive.lessons import lesson as lesson_named
from derive.lessons.examples import SIX_POINTS
from numeric.figures import (
    bases,
    classifiers,
    descent,
    lines,
    noise,
    penalties,
    posterior,
    rank,
    shrinkage,
    sigmoids,
    style,
    variance,
)


@dataclass(frozen=True)
class Illustration:
    """A figure that is drawn when it is asked for. The caption is plain text with inline $LaTeX$."""

    draw: Callable[[], Figure]
    caption: str

    @property
    def name(self) -> str:
        return self.draw.__name__.replace("_", "-")

    def render(self, format: str = "png") -> bytes:
        return style.render(self.draw(), format)

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, object]]:
        drawn = self.draw()
        png, width = base64.b64encode(style.render(drawn)).decode(), round(100 * drawn.get_figwidth())
        page = style.themed_picture(f"data:image/png;base64,{png}", width, self.caption)
        return {"image/png": png, "text/html": page}, {"image/png": {"width": width}}


_CAPTIONS = {
    lines.cost_expansion: r"From the flat line $\theta$ to the line $\theta + v$. The cost changes by a cross term, "
    r"of either sign, and by $\|Xv\|^2$, which is never negative. " + SIX_POINTS,
    lines.cost_contours: "The line that solves the normal equations, and its place at the bottom of the cost. "
    + SIX_POINTS,
    lines.line_and_residuals: "The six points, the line given by the sums, and its residuals.",
    lines.shifted_origin: "The best line passes through the means. Moving the origin there removes the intercept "
    "and keeps the slope. " + SIX_POINTS,
    lines.gradient_field: "The direction of the negative gradient. It crosses each contour at a "
    "right angle, so it seldom points at the minimiser. " + SIX_POINTS,
    lines.linearity: "Only $wx$ is linear in the input, but both models are linear in the weight.",
    bases.overfitting: "Degree 5 passes through all six training points, and does far worse than the line on the "
    "test points (1, 2), (3, 3) and (6, 5). " + SIX_POINTS,
    bases.basis_families: "The first four features of four families. Only the bumps are local."
    " Note the four ranges of $x$.",
    bases.radial_bumps: r"Bumps centred at $-1, 0, 1, 2$ with weights $2, -4, 7, -5$, and their sum.",
    descent.descent_path: "A hundred steps with a stable step size: a zigzag across the valley, then a slow walk "
    "along it. " + SIX_POINTS,
    descent.descent_divergence: "Just past the limit of stability, each step overshoots by more than the last.",
    penalties.ridge_path: "A penalised intercept shrinks to zero with the slope; a free one "
    "tends to the mean of $y$. " + SIX_POINTS,
    penalties.ridge_outlier: r"With the last $y$ raised to 105, ridge at $\alpha = 1/2$ follows the outlier almost "
    "as far as least squares does.",
    penalties.tikhonov_bound: r"Where $y = X\theta$ holds exactly, the error of the ridge solution $\psi$ lies below "
    r"its cost, and that below $\alpha\|\theta\|_2^2$. Here the targets are moved onto the best line. " + SIX_POINTS,
    penalties.three_fits: "Least squares, ridge and the lasso, with a free intercept. "
    "Only the lasso reaches a slope of exactly zero. " + SIX_POINTS,
    penalties.soft_threshold: r"One feature of unit length, at $\alpha = 2$. Ridge scales the weight down; the lasso "
    r"moves it towards zero by $\alpha/2$, and stops there.",
    penalties.lasso_path: r"The standardised diabetes data; the bars and marks are at $\alpha = 1000$. Ridge shrinks "
    "the weights, while the lasso sets them to zero one after another.",
    rank.valley: r"Two equal columns: one singular value is zero, and a whole line minimises the cost. Ridge, here "
    r"with $\alpha = 4$, has one minimiser.",
    sigmoids.sigmoid_curves: "The steepness $a$ sets how sharp the switch is, and $x_0$ where it happens.",
    sigmoids.sigmoid_surface: "The sigmoid of two inputs for $(a, b, c) = (-1, 1, 0)$. It is $1/2$ along $x_1 = x_2$.",
    classifiers.log_odds: "Versicolor against virginica, at the mean sepal width. The probability is a sigmoid, and "
    "the log-odds are a straight line.",
    classifiers.iris_pairs: "The iris measurements in pairs, in centimetres (data: Anderson and Fisher).",
    classifiers.penguin_pairs: "The Palmer penguins' measurements in pairs, in millimetres and grams (data: Gorman, "
    "Williams and Fraser).",
    classifiers.points_on_surface: r"Setosa and versicolor on the surface fitted with a penalty of $\alpha = 1/2$. The "
    "species are separable, so without a penalty the ramp would steepen for ever.",
    classifiers.decision_boundary: "Versicolor and virginica overlap, so the unpenalised log-loss has a minimum.",
    classifiers.softmax_regions: "Softmax regression on three species, with a small penalty. The shades show where "
    "a species has a probability above 0.5 and above 0.9.",
    variance.repeated_fits: "Penalised cubics fitted to fresh noisy samples. Bias is the gap between their mean and "
    "the truth; variance is their spread.",
    variance.trade_off_alpha: "Degree 9 on 15 noisy points: the penalty trades variance for bias.",
    variance.trade_off_degree: "Least squares on 15 noisy points: the degree trades bias for variance.",
    noise.noise_and_fit: "Two laws of variance 1, as losses, and the likeliest line under each. With the last target "
    "raised to 25, the Gaussian line follows it. " + SIX_POINTS,
    noise.rival_estimators: "Estimates from 20,000 noisy samples at the six inputs; the marks are their means. Both "
    "slopes are unbiased, and least squares varies less. RSS is the residual sum of squares. " + SIX_POINTS,
    posterior.posterior: r"Here $\sigma = \tau = 1.5$. The ellipses lie two standard deviations out. "
    "The band for a new target widens away from the data. " + SIX_POINTS,
    shrinkage.shrinkage: r"The standardised diabetes data at $\alpha = 200$. The bars sum to the degrees of freedom.",
    shrinkage.held_out_residuals: "Least squares: holding a point out enlarges its residual, most "
    "of all at the ends. Only the held-out error shows that some penalty helps. " + SIX_POINTS,
    shrinkage.kernel_fits: r"One formula with three kernels, at $\alpha = 0.1$: $1 + st$, its square, and "
    r"$\exp(-(s - t)^2/2)$. " + SIX_POINTS,
}
FIGURES = {item.name: item for item in (Illustration(draw, caption) for draw, caption in _CAPTIONS.items())}


def figure(name: str) -> Illustration:
    """A figure by its name. It shows itself in a notebook."""
    if name not in FIGURES:
        raise InputError(f"there is no figure {name!r}; choose from: {', '.join(sorted(FIGURES))}")
    return FIGURES[name]


def illustration_of(place: derivations.Figure) -> Illustration:
    """What a lesson places: a figure of the catalogue, perhaps with another caption, or its author's own."""
    if (own := place.draw) is None:
        return replace(figure(place.name), caption=place.caption) if place.caption else figure(place.name)

    def draw() -> Figure:
        with authors_code(file_of(own)):
            if not isinstance(drawn := own(), Figure):
                raise InputError(f"the function that draws {place.name!r} must return a Matplotlib figure")
        return drawn

    return Illustration(draw, place.caption)


def figures_of(lesson: Lesson | str) -> list[Illustration]:
    return [illustration_of(part) for part in lesson_named(lesson).body if isinstance(part, derivations.Figure)]
