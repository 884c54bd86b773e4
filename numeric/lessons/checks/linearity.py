"""The line and the parabola, against NumPy's polynomials."""

from collections.abc import Iterator

import numpy as np

from numeric.lessons.comparing import Check, Formulas, compare
from numeric.lessons.references import six_points


def checks(derived: Formulas) -> Iterator[Check]:
    inputs, w, a = six_points().x, 0.7, 3.0
    line, parabola = np.polynomial.Polynomial([0, w]), np.polynomial.Polynomial([0, 0, w])
    against = "numpy.polynomial"
    yield compare("line", [derived.line(w=w, x=x) for x in inputs], against, line(inputs), "six points")
    yield compare("parabola", [derived.parabola(w=w, x=x) for x in inputs], against, parabola(inputs), "six points")
    gaps = [derived.gap(w=w, x=x, a=a) for x in inputs]
    yield compare("g(ax) − a g(x)", gaps, against, parabola(a * inputs) - a * parabola(inputs), "six points")
