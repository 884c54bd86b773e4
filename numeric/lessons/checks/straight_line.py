"""The line in sums, against matrix products, QR and scikit-learn."""

from collections.abc import Iterator

import numpy as np

from numeric.lessons.comparing import Check, Formulas, compare, solving
from numeric.lessons.references import diabetes, qr, six_points


def checks(derived: Formulas) -> Iterator[Check]:
    yield compare("worked example", derived.example(), "QR", qr(six_points().design, six_points().y), "six points")
    for name, points in (("six points", six_points()), ("diabetes", diabetes().select("bmi"))):
        X, x, y = points.design, points.x, points.y
        small = name == "six points"
        line = [derived.intercept(x=x, y=y), derived.slope(x=x, y=y)]
        yield compare("XᵀX in sums", derived.gram(x=x), "the matrix product", X.T @ X, name)
        yield compare("Xᵀy in sums", derived.moments(x=x, y=y), "the matrix product", X.T @ y, name)
        yield compare("c and m in sums", line, "QR", qr(X, y), name, solving(X.T @ X), shows="(c, m)" * small)
        (c, m), predicted = qr(X, y), np.polyval(np.polyfit(x, y, 1), x)
        yield compare("predictions", derived.prediction(x=x, c=c, m=m), "numpy.polyfit", predicted, name)
