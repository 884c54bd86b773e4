"""Fits with other features, against QR, interpolation and the libraries' own families."""

from collections.abc import Iterator

import numpy as np
import scipy.special
from sklearn.metrics.pairwise import rbf_kernel

from numeric import data
from numeric.lessons.comparing import Check, Formulas, compare, solving
from numeric.lessons.references import diabetes, qr, six_points

CENTRES, HEIGHTS = np.array([-1.0, 0, 1, 2]), np.array([2.0, -4, 7, -5])


def checks(derived: Formulas) -> Iterator[Check]:
    x, y, held_out = six_points().x, six_points().y, data.held_out_points()
    quadratic, several = np.vander(x, 3, increasing=True), diabetes().design
    weights, limit = derived.weights(A=quadratic, y=y), solving(quadratic.T @ quadratic)
    yield compare("degree 2", weights, "QR", qr(quadratic, y), "six points", limit, shows="degree 2: w")
    weights, best = derived.weights(A=several, y=diabetes().y), qr(several, diabetes().y)
    yield compare("ten inputs", weights, "QR", best, "diabetes", solving(several.T @ several))

    for degree in (1, 5):
        # Chebyshev features span the same curves as the powers, and keep the normal equations well conditioned.
        A, unseen = (np.polynomial.chebyshev.chebvander(2 * inputs / x.max() - 1, degree) for inputs in (x, held_out.x))
        w, limit = derived.weights(A=A, y=y), solving(A.T @ A)
        error = np.mean((np.polynomial.Polynomial.fit(x, y, degree)(held_out.x) - held_out.y) ** 2)
        loss, shows = derived.loss(A=unseen, y=held_out.y, w=w), f"test error at degree {degree}"
        yield compare(f"test error, degree {degree}", loss, "Polynomial.fit", error, "held out", limit, shows=shows)
    yield compare("degree 5", derived.prediction(A=A, w=w), "the targets themselves", y, "six points", limit)

    grid = np.linspace(-2, 3, 11)
    kernel = rbf_kernel(grid[:, None], CENTRES[:, None], gamma=1 / 1.5**2)
    bumps = [[derived.bump(x=point, c=centre, a=1.5) for centre in CENTRES] for point in grid]
    curve = [derived.bumps(x=point, mu=CENTRES, w=HEIGHTS, a=1.5) for point in grid]
    yield compare("radial bumps", bumps, "rbf_kernel", kernel, "a grid")
    yield compare("their weighted sum", curve, "rbf_kernel", kernel @ HEIGHTS, "a grid")
    inside = np.linspace(0.1, 1, 10)
    chebyshev = [[member(x=t) for member in (derived.chebyshev_2, derived.chebyshev)] for t in inside]
    yield compare("Chebyshev", chebyshev, "cos(n arccos x)", np.cos(np.outer(np.arccos(inside), [2, 3])), "a grid")
    bessel = [[member(x=t) for t in inside] for member in (derived.bessel_1, derived.bessel_2, derived.bessel)]
    through_k = [np.sqrt(2 / (np.pi * inside)) * scipy.special.kve(n + 0.5, 1 / inside) for n in (1, 2, 3)]
    yield compare("Bessel", bessel, "the Bessel function K", through_k, "a grid")
