"""The cost and its expansion, against costs summed point by point."""

from collections.abc import Iterator

import numpy as np

from numeric.lessons.comparing import Check, Formulas, compare
from numeric.lessons.references import arbitrary, regressions, squared_error


def checks(derived: Formulas) -> Iterator[Check]:
    for name, points in regressions():
        X, y = points.design, points.y
        theta, v = np.ptp(y) * arbitrary(2, X.shape[1])
        here, ahead, behind = (squared_error(X, y, theta + move) for move in (0, v, -v))
        terms = [term(X=X, y=y, theta=theta, v=v) for term in (derived.base, derived.cross, derived.rise)]
        # The odd and the even part of the change are its cross term and its square.
        parts = [here, (ahead - behind) / 2, (ahead + behind) / 2 - here]
        yield compare("cost", derived.cost(X=X, y=y, theta=theta), "a sum over the points", here / len(y), name)
        yield compare("expansion", derived.expansion(X=X, y=y, theta=theta, v=v), "the sum at θ + v", ahead, name)
        yield compare("its three terms", terms, "the sums at θ and θ ± v", parts, name)
