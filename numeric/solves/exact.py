"""OLS, ridge and the lasso in exact rational arithmetic. The only error is the last rounding to a float."""

import numpy as np
from flint import fmpq, fmpq_poly

from numeric.solves.dependence import exact_dependence, rounding_noise
from numeric.solves.gram import exact_gram
from numeric.solves.lasso import exact_lasso
from numeric.solves.model import Model, Predictor, Solution
from numeric.solves.rationals import rational, solve_system, to_floats
from numeric.solves.samples import Samples


def exact_solve(samples: Samples, model: Model) -> Solution:
    gram = exact_gram(samples, model)
    products, moments = gram.matrix, gram.moments
    dependence = exact_dependence(products, rounding_noise(gram, model))
    dependent: tuple[int, ...] = ()
    if not model.alpha:
        basis, dependent = dependence.basis, dependence.involved
        weights = dependence.shortest(solve_system(products[np.ix_(basis, basis)], moments[basis]), model.intercept)
    elif model.name == "ridge":
        penalised = np.arange(model.free_intercept, len(moments))
        products[penalised, penalised] += rational(model.alpha)
        weights = solve_system(products, moments)
    elif model.free_intercept:  # centre the data, and the intercept drops out
        means, mean = products[0, 1:] / products[0, 0], moments[0] / products[0, 0]
        centred = products[1:, 1:] - np.outer(means, products[0, 1:]), moments[1:] - means * moments[0]
        slopes, tied = exact_lasso(*centred, model.alpha)
        weights, dependent = np.array([mean - means @ slopes, *slopes]), tuple(k + 1 for k in tied)
    else:
        weights, dependent = exact_lasso(products, moments, model.alpha)
    coefficients = to_floats(weights)
    errors = np.where(weights == 0, 0.0, np.spacing(abs(coefficients)))
    return Solution(
        coefficients,
        errors,
        _centred(weights, samples, model),
        "exact rational arithmetic",
        len(dependence.basis),
        dependent,
    )


def _centred(weights: np.ndarray, samples: Samples, model: Model) -> Predictor:
    centres = samples.X.min(axis=0) / 2 + samples.X.max(axis=0) / 2
    constant, shifted = weights[: model.intercept].sum(), []
    for centre, powers in zip(centres, weights[model.intercept :].reshape(-1, model.degree), strict=True):
        polynomial = fmpq_poly([0, *powers])(fmpq_poly([fmpq(*centre.as_integer_ratio()), 1]))
        constant += polynomial[0]
        shifted += [polynomial[power + 1] for power in range(model.degree)]
    constant, *shifted = to_floats(np.array([constant, *shifted], dtype=object))
    return Predictor(model, centres, constant, np.array(shifted))
