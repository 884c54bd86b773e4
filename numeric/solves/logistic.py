"""Logistic regression by Newton's method, which also tells whether the classes are separable."""

import math

import numpy as np
from scipy import linalg
from scipy.special import expit

from derive.errors import InputError, UnsupportedError
from numeric.solves.dependence import Dependence
from numeric.solves.model import EPSILON, Model, NoFiniteFit, Predictor, Solution
from numeric.solves.rationals import to_floats
from numeric.solves.rounded import shortest_with_errors
from numeric.solves.samples import Samples

_MOST_STEPS = 1_000
_ON_THE_PLANE = 1e-12  # the angle within which a point counts as lying on a dividing plane


def logistic_solve(samples: Samples, model: Model, dependence: Dependence) -> Solution:
    if set(np.unique(samples.y)) != {0, 1}:
        raise InputError("logistic regression needs a target of 0s and 1s, with both present")
    centres, spreads, coarseness = _standard_units(samples.X, model)
    columns = list(range(model.width(len(centres)))) if model.alpha else dependence.basis
    design = model.design((samples.X - centres) / spreads)[:, columns]
    to_original = _expansion(centres, spreads, model)[:, columns]
    design *= (2 * samples.y - 1)[:, None]  # now design @ weights gives the margins
    penalty = math.sqrt(2 * model.alpha) * to_original[int(model.free_intercept) :]
    penalty = penalty if model.alpha else penalty[:0]
    weights, root, step = _newton(design, penalty, max(_ON_THE_PLANE, 8 * EPSILON * coarseness.max()))
    coefficients = to_original @ weights
    errors = _rounding_errors(design, coarseness[columns], penalty, weights, root, to_original) + abs(
        to_original @ step
    )
    scores = Predictor.of(model, centres, _expansion(0 * centres, spreads, model)[:, columns] @ weights)
    method, rank = "Newton's method in 64-bit floats", len(dependence.basis)
    if model.alpha:
        return Solution(coefficients, errors, scores, method, rank)
    relations = to_floats(dependence.relations)
    on_basis = coefficients[dependence.basis] + relations @ coefficients[dependence.others]
    errors = errors[dependence.basis] + abs(relations) @ errors[dependence.others]
    shortest = shortest_with_errors(dependence, on_basis, errors, model.intercept)
    return Solution(*shortest, scores, method, rank, dependence.involved)


def _standard_units(X: np.ndarray, model: Model) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each feature's centre and spread; and for each column of the design, how far the shift magnifies rounding."""
    centres = np.array([np.median(column) * model.intercept for column in X.T])
    spreads, coarseness = np.ones(len(centres)), np.zeros(model.width(len(centres)))
    for feature, (column, centre) in enumerate(zip(X.T, centres, strict=True)):
        distances = abs(column - centre)
        if not distances.any():
            continue
        # Medians, so that an outlier does not flatten the other rows. A tiny column must not swell the penalty.
        spreads[feature] = max(np.median(distances[distances > 0]), min(1.0, math.sqrt(model.alpha / len(X))))
        if abs(centre) >= 2**53 or (column != np.rint(column)).any():
            powers = slice(model.width(feature), model.width(feature + 1))
            coarseness[powers] = np.arange(1, model.degree + 1) * abs(centre) / spreads[feature] / 2
    return centres, spreads, coarseness


def _expansion(centres: np.ndarray, spreads: np.ndarray, model: Model) -> np.ndarray:
    """The map from weights on powers of (x − centre) / spread to weights on powers of x."""
    to_original = np.eye(model.width(len(centres)))
    for feature, (centre, spread) in enumerate(zip(centres, spreads, strict=True)):
        first, polynomial = model.width(feature), np.ones(1)
        for power in range(model.degree):
            polynomial = np.convolve(polynomial, [-centre / spread, 1 / spread])
            to_original[first : first + power + 1, first + power] = polynomial[1:]
            to_original[0, first + power] += polynomial[0]
    return to_original


def _newton(design: np.ndarray, penalty: np.ndarray, angle: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Minimise Σ log(1 + exp(−design·v)) + ‖penalty·v‖² / 2. Return v, the Hessian's inverse root and the last step.

    Without a penalty, a Newton step that changes no margin by 1 or more shows that a minimum exists: it yields
    positive weights under which the rows sum to zero. A step that lowers no margin shows that none exists.
    """

    def objective(weights: np.ndarray) -> float:
        return np.logaddexp(0, -(design @ weights)).sum() + np.square(penalty @ weights).sum() / 2

    weights = np.zeros(design.shape[1])
    if not len(weights):
        return weights, np.zeros((0, 0)), weights
    row_lengths, value, previous = np.linalg.norm(design, axis=1), objective(weights), math.inf
    for _ in range(_MOST_STEPS):
        margins = design @ weights
        misses = expit(-margins)
        curvatures = misses * expit(margins)
        root = _inverse_root(np.vstack([design * np.sqrt(curvatures)[:, None], penalty]))
        gradient = penalty.T @ (penalty @ weights) - misses @ design
        step = -root @ (root.T @ gradient)
        changes = design @ step
        if not len(penalty):
            if (margins > angle * row_lengths * np.linalg.norm(weights)).all():
                raise NoFiniteFit(complete=True)
            # The cap is for nearly collinear columns, along which a step is long without separating anything.
            slack = np.minimum(angle * row_lengths * np.linalg.norm(step), 1e-4 * changes.max())
            if changes.max() > 0.5 and (changes >= -slack).all():
                raise NoFiniteFit(complete=bool((changes > slack).all()))
        # Near the minimum the steps shrink fast, until only rounding is left.
        largest = abs(changes).max()
        if largest < 0.1 and largest >= previous / 2:
            return weights, root, step
        previous = largest if largest < 0.1 else math.inf
        while (lower := objective(weights + step)) > value * (1 + 1e-12) and largest >= 0.1:
            step, largest = step / 2, largest / 2
        weights, value = weights + step, lower
    raise _too_ill_conditioned()


def _rounding_errors(
    design: np.ndarray,
    coarseness: np.ndarray,
    penalty: np.ndarray,
    weights: np.ndarray,
    root: np.ndarray,
    to_original: np.ndarray,
) -> np.ndarray:
    """To first order, from rounding the margins, the terms of the gradient, and the map back to the original units."""
    sizes, misses = abs(design) * (1 + coarseness) + coarseness, expit(-(design @ weights))
    in_margins = np.linalg.norm(np.sqrt(misses * (1 - misses)) * (sizes @ abs(weights)))
    in_margins += np.linalg.norm(abs(penalty) @ abs(weights))
    in_gradient = misses @ sizes + abs(penalty @ weights) @ abs(penalty)
    response = to_original @ root
    effects = np.linalg.norm(response, axis=1) * in_margins + abs(response @ root.T) @ in_gradient
    return 2 * EPSILON * (effects + abs(to_original) @ abs(weights))


def _inverse_root(rows: np.ndarray) -> np.ndarray:
    """R with RRᵀ = (rowsᵀrows)⁻¹: by Cholesky where that is accurate, or else by QR."""
    products = rows.T @ rows
    lengths = np.sqrt(products.diagonal())
    if not np.isfinite(products).all() or not lengths.all():
        raise _too_ill_conditioned()
    factor, failed = linalg.lapack.dpotrf(products / lengths / lengths[:, None], clean=True)
    if failed or factor.diagonal().min() < 1e-3:
        factor = np.linalg.qr(rows / lengths, mode="r")
    inverse, failed = linalg.lapack.dtrtri(factor)
    if failed:
        raise _too_ill_conditioned()
    return inverse / lengths[:, None]


def _too_ill_conditioned() -> UnsupportedError:
    return UnsupportedError(
        "Newton's method cannot settle this fit in 64-bit floats: the columns are nearly collinear or the classes "
        "nearly separable. Lower the degree, drop columns or raise α."
    )
