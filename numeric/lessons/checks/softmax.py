"""The softmax and its derivatives, against finite differences and multinomial LogisticRegression."""

import math
from collections.abc import Iterator

import numpy as np
import scipy.special
from sklearn.metrics import log_loss

from numeric.lessons.comparing import DIFFERENCES, ITERATION, Check, Formulas, compare
from numeric.lessons.references import (
    differences,
    flowers,
)
from numeric.solves import Model, scikit_learn

ALPHA = 0.5


def checks(derived: Formulas) -> Iterator[Check]:
    points = flowers()
    fitted = scikit_learn(points.X, points.y, Model("logistic", ALPHA))
    W, chances = fitted.coefficients, fitted.estimator.predict_proba(points.X)
    labelled = list(zip(points.design, np.eye(3)[points.y.astype(int)], strict=True))

    probabilities = [derived.probabilities(z=W @ x) for x, _ in labelled]
    yield compare("probabilities", probabilities, "predict_proba", chances, "iris")
    x, y = labelled[70]  # a flower that the model is unsure of
    slopes = differences(scipy.special.softmax, W @ x)
    yield compare("Jacobian", derived.jacobian(z=W @ x), "finite differences", slopes, "iris", DIFFERENCES)
    loss = math.fsum(derived.loss(W=W, x=x, y=y) for x, y in labelled)
    yield compare("cross-entropy", loss, "sklearn's log_loss", log_loss(points.y, chances, normalize=False), "iris")
    slopes = differences(lambda weights: -y @ scipy.special.log_softmax(weights @ x), W)
    yield compare("its gradient", derived.gradient(W=W, x=x, y=y), "finite differences", slopes, "iris", DIFFERENCES)
    summed = sum(derived.gradient(W=W, x=x, y=y) for x, y in labelled)
    yield compare("gradient at the fit", summed, "the penalty's pull", -2 * ALPHA * W * [0, 1, 1], "iris", ITERATION)
