"""The two losses and Newton's method, against finite differences and scikit-learn."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import log_loss

from numeric import data
from numeric.lessons.comparing import DIFFERENCES, ITERATION, Check, Formulas, compare
from numeric.lessons.references import differences, flowers, iterated
from numeric.solves import Model, scikit_learn


def checks(derived: Formulas) -> Iterator[Check]:
    points = flowers("versicolor", "virginica")
    X, y = points.design, points.y
    rough = scikit_learn(points.X, y, Model("logistic", 5.0))
    theta, chances = rough.coefficients, rough.estimator.predict_proba(points.X)[:, 1]
    at = {"X": X, "y": y, "theta": theta}

    def squared(weights: data.Array) -> float:
        return float(np.sum(((1 + np.tanh(X @ weights / 2)) / 2 - y) ** 2))

    def entropy(weights: data.Array) -> float:
        return float(np.logaddexp(0, (1 - 2 * y) * (X @ weights)).sum())

    yield compare("probabilities", derived.probabilities(**at), "predict_proba", chances, "iris")
    yield compare("squared loss", derived.squared_loss(**at), "predict_proba", np.sum((chances - y) ** 2), "iris")
    yield compare(
        "its gradient",
        derived.squared_gradient(**at),
        "finite differences",
        differences(squared, theta),
        "iris",
        DIFFERENCES,
    )
    yield compare("log-loss", derived.loss(**at), "sklearn's log_loss", log_loss(y, chances, normalize=False), "iris")
    yield compare(
        "its gradient", derived.gradient(**at), "finite differences", differences(entropy, theta), "iris", DIFFERENCES
    )
    bends = differences(lambda weights: derived.gradient(X=X, y=y, theta=weights), theta)
    yield compare("its Hessian", derived.hessian(**at), "gradient's differences", bends, "iris", DIFFERENCES)

    found = iterated(lambda now: derived.newton(X=X, y=y, theta=now), np.zeros(3), 15)
    library = scikit_learn(points.X, y, Model("logistic")).coefficients
    yield compare("Newton, no penalty", found, "LogisticRegression", library, "iris", ITERATION, shows="no penalty: θ")

    apart = flowers("setosa", "versicolor")
    settings = {"X": apart.design, "y": apart.y, "alpha": 0.5, "d": np.array([0.0, 1, 1])}
    found = iterated(lambda now: derived.penalised_newton(theta=now, **settings), np.zeros(3), 15)
    library = scikit_learn(apart.X, apart.y, Model("logistic", 0.5)).coefficients
    yield compare("separable, C = 1", found, "LogisticRegression", library, "iris", ITERATION, shows="C = 1: θ")
    sides = derived.probabilities(X=apart.design, theta=library) > 0.5
    yield compare("separable: the sides", sides, "the true species", apart.y, "iris")
    stretched = [derived.loss(X=apart.design, y=apart.y, theta=times * library) for times in (1, 2, 3, 4)]
    yield compare("loss as θ stretches", stretched, "a falling order", sorted(stretched, reverse=True), "iris")
