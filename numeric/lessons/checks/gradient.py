"""The gradient and the Hessian, against finite differences."""

from collections.abc import Iterator

import numpy as np

from numeric import data
from numeric.lessons.comparing import DIFFERENCES, Check, Formulas, compare
from numeric.lessons.references import arbitrary, differences, qr, regressions, squared_error


def checks(derived: Formulas) -> Iterator[Check]:
    for name, points in regressions():
        yield from _on(derived, name, points.design, points.y)


def _on(derived: Formulas, name: str, A: data.Array, y: data.Array) -> Iterator[Check]:
    def loss(w: data.Array) -> float:
        return float(np.mean((A @ w - y) ** 2))

    size = A.shape[1]
    w = np.zeros(size) if size == 2 else np.ptp(y) * arbitrary(size)
    slopes, gradient = differences(loss, w), derived.gradient(A=A, y=y, w=w)
    components = [derived.component(A=A, y=y, w=w, k=k + 1) for k in range(size)]
    yield compare("loss", derived.loss(A=A, y=y, w=w), "a sum over the points", squared_error(A, y, w) / len(y), name)
    yield compare("components", components, "finite differences", slopes, name, DIFFERENCES)
    shows = "∇L(0)" if size == 2 else ""
    yield compare("gradient", gradient, "finite differences", slopes, name, DIFFERENCES, shows=shows)
    at_best = derived.gradient(A=A, y=y, w=qr(A, y))
    yield compare("gradient at QR's fit", at_best, "zero", np.zeros(size), name, scale=slopes)

    # Second differences of a quadratic are exact at any step, so a long one keeps rounding small.
    step = np.ptp(y)
    moves = step * np.eye(size)
    bends = np.array([[loss(a + b) - loss(a - b) - loss(b - a) + loss(-a - b) for a in moves] for b in moves])
    bends /= 4 * step**2
    parabolas = [derived.parabola(A=A, t=1, k=k + 1) for k in range(size)]
    yield compare("Hessian", derived.hessian(A=A), "second differences", bends, name)
    yield compare("each parabola", parabolas, "second differences", np.diag(bends) / 2, name)
