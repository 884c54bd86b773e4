"""Choosing the solve for a model and its data."""

import numpy as np
from numpy.typing import ArrayLike

from derive.errors import InputError, LimitError
from numeric.solves.cholesky import well_conditioned_solve
from numeric.solves.dependence import exact_dependence, rounding_noise
from numeric.solves.exact import exact_solve
from numeric.solves.gram import exact_gram
from numeric.solves.logistic import logistic_solve
from numeric.solves.model import Model, Solution
from numeric.solves.rounded import rounded_dependence, rounded_solve
from numeric.solves.samples import Samples, matching_arrays

MAX_EXACT_COEFFICIENTS = 120
MAX_COEFFICIENTS = 5_000


def least_squares(A: ArrayLike, b: ArrayLike) -> np.ndarray:
    """The w that minimises ‖Aw − b‖; the shortest, if there are several. No intercept is added to A."""
    design, target = matching_arrays(A, b)
    quick = well_conditioned_solve(np.asarray(design, float, order="A"), target)
    return solve(design, target, Model(intercept=False)).coefficients if quick is None else quick


def solve(X: ArrayLike, y: ArrayLike, model: Model) -> Solution:
    """Minimise the model's objective. X holds the features, without a column of ones."""
    return solve_samples(Samples.of_arrays(X, y), model)


def solve_samples(samples: Samples, model: Model) -> Solution:
    width = model.width(samples.X.shape[1])
    if not width:
        raise InputError("there is nothing to fit: no features and no intercept")
    if width > MAX_COEFFICIENTS:
        raise LimitError(f"a fit may have at most {MAX_COEFFICIENTS:,} coefficients, and this one has {width:,}")
    exact = width <= MAX_EXACT_COEFFICIENTS
    if model.name != "logistic" and exact:
        return exact_solve(samples, model)
    largest = max(samples.X.max(initial=1), -samples.X.min(initial=0), abs(samples.y).max() ** (1 / model.degree))
    if largest > 1e150 ** (1 / model.degree):
        raise LimitError("this fit is done in 64-bit floats, where entries beyond 1e150 overflow; rescale the columns")
    if model.name != "logistic":
        return rounded_solve(samples, model)
    if exact:
        gram = exact_gram(samples, model)
        return logistic_solve(samples, model, exact_dependence(gram.matrix, rounding_noise(gram, model)))
    return logistic_solve(samples, model, rounded_dependence(model.design(samples.X), model.intercept))
