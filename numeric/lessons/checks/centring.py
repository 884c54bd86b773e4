"""The centred fit, against QR with an intercept."""

from collections.abc import Iterator

import numpy as np

from numeric.lessons.comparing import Check, Formulas, compare, solving
from numeric.lessons.references import flowers, qr, six_points


def checks(derived: Formulas) -> Iterator[Check]:
    for name, points in (("six points", six_points()), ("iris", flowers())):
        x, y = points.x, points.y if name == "six points" else points.X[:, 1]
        X = np.column_stack([np.ones_like(x), x])
        c, m = qr(X, y)
        means = [derived.x_mean(x=x), derived.y_mean(y=y)]
        line = [derived.intercept(x=x, y=y), derived.slope(x=x, y=y)]
        yield compare("the means", means, "a point on QR's line", [x.mean(), c + m * x.mean()], name)
        yield compare("centred fit", line, "QR with an intercept", [c, m], name, solving(X.T @ X))
