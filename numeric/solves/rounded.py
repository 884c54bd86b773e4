"""OLS, ridge and the lasso in floats, for designs with too many columns for exact arithmetic."""

import numpy as np
from scipy import linalg

from numeric.solves.dependence import Dependence
from numeric.solves.lasso import lasso
from numeric.solves.model import EPSILON, Model, Predictor, Solution
from numeric.solves.rationals import to_floats
from numeric.solves.samples import Samples


def rounded_solve(samples: Samples, model: Model) -> Solution:
    design, target = model.design(samples.X), samples.y
    dependence = rounded_dependence(design, model.intercept)
    width, free = design.shape[1], int(model.free_intercept)
    columns, pull = np.arange(width), np.zeros(width)
    dependent: tuple[int, ...] = ()
    if not model.alpha:
        columns, dependent = np.array(dependence.basis, dtype=int), dependence.involved
    elif model.name == "ridge":
        design = np.vstack([design, np.sqrt(model.alpha) * np.eye(width)[free:]])
        target = np.append(target, np.zeros(width - free))
    else:
        centred = design[:, free:] - free * design[:, free:].mean(axis=0)
        slopes = lasso(centred.T @ centred, centred.T @ target, model.alpha)
        pull[free:] = np.sign(slopes) * model.alpha / 2
        columns = np.flatnonzero((pull != 0) | (columns < free))
        tied = np.flatnonzero(abs(centred.T @ (target - centred @ slopes)) > (1 - 1e-9) * model.alpha / 2)
        dependent = tuple(int(tied[k]) + free for k in rounded_dependence(centred[:, tied], False).involved)
    coefficients, errors = np.zeros(width), np.zeros(width)
    coefficients[columns], errors[columns] = _by_qr(design[:, columns], target, pull[columns])
    if not model.alpha:
        coefficients, errors = shortest_with_errors(dependence, coefficients[columns], errors[columns], model.intercept)
    scores = Predictor.of(model, np.zeros(samples.X.shape[1]), coefficients)
    return Solution(coefficients, errors, scores, "QR in 64-bit floats", len(dependence.basis), dependent)


def _by_qr(design: np.ndarray, target: np.ndarray, pull: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Solve Aᵀ(y − Aw) = pull for independent columns. The errors are those that rounding the data would cause."""
    if not design.size:
        return pull, pull
    q, r = linalg.qr(design, mode="economic")
    inverse = linalg.solve_triangular(r, np.eye(len(r)))
    weights, residual = np.zeros(len(r)), target
    for _ in range(2):
        weights = weights + inverse @ (q.T @ residual - inverse.T @ pull)
        residual = target - design @ weights
    lengths, covariance = np.linalg.norm(design, axis=0), inverse @ inverse.T
    through_fit = np.sqrt(covariance.diagonal()) * (np.linalg.norm(target) + lengths @ abs(weights))
    return weights, 4 * EPSILON * (through_fit + abs(covariance) @ lengths * np.linalg.norm(residual))


def rounded_dependence(design: np.ndarray, intercept: bool) -> Dependence:
    """By QR with pivoting, on columns of unit length."""
    if not design.size:
        return Dependence([], [], np.zeros((0, 0)))
    lengths = np.linalg.norm(design, axis=0)
    lengths[lengths == 0] = 1
    lengths[0] /= 1 + intercept  # the longest column is the first pivot
    r, order = linalg.qr(design / lengths, mode="raw", pivoting=True, overwrite_a=True)[1:]
    tolerance = 32 * EPSILON * np.sqrt(max(design.shape))
    rank = int((abs(r.diagonal()) > tolerance).sum())
    basis, others = order[:rank], order[rank:]
    inverse = linalg.solve_triangular(r[:rank, :rank], np.eye(rank))
    relations = inverse @ r[:rank, rank:]
    sensitivity = np.linalg.norm(inverse, axis=1, keepdims=True)
    relations[abs(relations) < tolerance * sensitivity] = 0
    errors = 8 * EPSILON * sensitivity * (1 + np.linalg.norm(relations, axis=0)) * (relations != 0)
    units = lengths[others] / lengths[basis, None]
    return Dependence(basis.tolist(), others.tolist(), relations * units, errors=errors * units)


def shortest_with_errors(
    dependence: Dependence, on_basis: np.ndarray, errors: np.ndarray, intercept: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The shortest equivalent coefficients, and what the errors on the basis become."""
    if not dependence.others:
        order = np.argsort(dependence.basis)
        return on_basis[order], errors[order]
    spread = to_floats(dependence.shortest(np.eye(len(on_basis), dtype=dependence.relations.dtype), intercept))
    coefficients, errors = spread @ on_basis, errors + EPSILON * abs(on_basis)
    if dependence.errors is None:
        return coefficients, abs(spread) @ errors
    # Wrong relations change the predictions, and also tilt the directions along which the norm is minimised.
    errors = abs(spread) @ (errors + dependence.errors @ abs(coefficients[dependence.others]))
    tilt = np.linalg.norm(abs(coefficients[dependence.basis][intercept:]) @ dependence.errors[intercept:])
    tilt += (
        EPSILON
        * np.linalg.norm(dependence.relations[intercept:], 2) ** 2
        * np.linalg.norm(coefficients[list(dependence.involved)])
    )
    errors[list(dependence.involved)] += tilt
    errors[:intercept] += tilt * np.linalg.norm(dependence.relations[:intercept])
    return coefficients, errors
