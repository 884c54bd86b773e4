"""Probabilities, odds and log-odds, against a fitted LogisticRegression."""

from collections.abc import Iterator

import numpy as np

from numeric.lessons.comparing import Check, Formulas, compare, solving
from numeric.lessons.references import flowers
from numeric.solves import Model, scikit_learn


def checks(derived: Formulas) -> Iterator[Check]:
    points = flowers("setosa", "versicolor")
    fitted = scikit_learn(points.X, points.y, Model("logistic", 0.5))
    theta = fitted.coefficients

    def on_each(result: str) -> list[float]:
        return [getattr(derived, result)(theta=theta, x=x) for x in points.design]

    other, chosen = fitted.estimator.predict_proba(points.X).T
    scores = fitted.estimator.decision_function(points.X)
    yield compare("probability p", on_each("probability"), "predict_proba, class 1", chosen, "iris")
    yield compare("1 − p", on_each("complement"), "predict_proba, class 0", other, "iris")
    # scikit-learn finds the smaller probability by a subtraction, so divide by nothing small.
    yield compare(
        "odds × (1 − p)", on_each("odds") * other, "predict_proba, class 1", chosen, "iris", solving(np.diag(other))
    )
    yield compare("log-odds", on_each("log_odds"), "decision_function", scores, "iris")
    on_line = points.X - np.outer(scores, theta[1:]) / (theta[1:] @ theta[1:])
    ties = np.full(len(on_line), derived.boundary(theta=theta))
    yield compare(
        "p on the boundary", ties, "predict_proba there", fitted.estimator.predict_proba(on_line)[:, 1], "iris"
    )
