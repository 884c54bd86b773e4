"""The chain of bounds, at the minimisers that the direct solves find."""

import math
from collections.abc import Iterator

from numeric.lessons.comparing import Check, Formulas, compare
from numeric.lessons.references import (
    diabetes,
    qr,
    squared_error,
)
from numeric.solves import Model, solve


def checks(derived: Formulas) -> Iterator[Check]:
    X = diabetes().design
    theta = qr(X, diabetes().y)
    y, alpha = X @ theta, 0.5
    for model, order, cost, bound in (
        ("ridge", 2, derived.cost_2, derived.bound_2),
        ("lasso", 1, derived.cost_1, derived.bound_1),
    ):
        psi = solve(X, y, Model(model, alpha, intercept=False)).coefficients
        chain = [
            derived.misfit(X=X, y=y, theta=psi),
            cost(X=X, y=y, theta=psi, alpha=alpha),
            bound(theta=theta, alpha=alpha),
        ]
        at_psi, at_theta = (squared_error(X, y, w) + alpha * math.fsum(abs(w) ** order) for w in (psi, theta))
        summed = [squared_error(X, y, psi), at_psi, at_theta]
        yield compare(f"{model}: three values", chain, "sums over the points", summed, "diabetes")
        yield compare(f"{model}: their order", chain, "the same values, sorted", sorted(chain), "diabetes")
