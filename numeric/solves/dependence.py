"""Which columns of a design depend on the others, and the shortest of the coefficient vectors that fit equally well."""

from dataclasses import dataclass

import numpy as np
from flint import fmpq

from .gram import Gram
from .model import Model
from .rationals import solve_system

# A column that was computed from others and saved with 15 or more digits is collinear with them only up to this.
_ROUNDING = fmpq(4, 10**15)


@dataclass(frozen=True, eq=False)
class Dependence:
    """Column others[k] is the columns of the basis times relations[:, k]. An intercept is first in the basis."""

    basis: list[int]
    others: list[int]
    relations: np.ndarray
    errors: np.ndarray | None = None  # of the relations, unless they are exact

    @property
    def involved(self) -> tuple[int, ...]:
        used = [column for column, row in zip(self.basis, self.relations, strict=True) if (row != 0).any()]
        return tuple(sorted(used + self.others))

    def shortest(self, on_basis: np.ndarray, intercept: bool) -> np.ndarray:
        """The coefficients of least norm, the intercept aside, that predict what `on_basis` does."""
        free = int(intercept)
        relations, weights = self.relations[free:], on_basis[free:]
        if len(self.others) <= len(relations):  # two forms of one formula: solve the smaller system
            moved = solve_system(_plus_identity(relations.T @ relations), relations.T @ weights)
        else:
            moved = relations.T @ solve_system(_plus_identity(relations @ relations.T), weights)
        coefficients = np.zeros((len(self.basis) + len(self.others), *on_basis.shape[1:]), dtype=on_basis.dtype)
        coefficients[self.basis] = on_basis - self.relations @ moved
        coefficients[self.others] = moved
        return coefficients


def _plus_identity(matrix: np.ndarray) -> np.ndarray:
    return matrix + np.eye(len(matrix), dtype=matrix.dtype)


def exact_dependence(gram: Gram, model: Model) -> Dependence:
    """Going from left to right, keep each column that the kept ones cannot imitate to within the data's rounding."""
    products, noise = gram.matrix, _noise(gram, model)
    basis = independent_columns(products - noise)
    others = [column for column in range(len(products)) if column not in basis]
    relations = solve_system(products[np.ix_(basis, basis)], products[np.ix_(basis, others)])
    for k, other in enumerate(others):
        relations[:, k] = _without_noise(relations[:, k], basis, other, products, noise)
    return Dependence(basis, others, relations)


def _noise(gram: Gram, model: Model) -> np.ndarray:
    """E such that rounding the features moves the combination Ac by about √(cᵀEc).

    A polynomial q in a feature x moves by ε·x·q′(x). Its powers are rounded together, not one by one, so rounding
    does not make them collinear, however ill conditioned they are.
    """
    noise = np.full(gram.matrix.shape, fmpq(0))
    exponents = np.arange(1, model.degree + 1).astype(object)
    for feature, whole in enumerate(gram.whole):
        if not whole:
            powers = slice(model.width(feature), model.width(feature + 1))
            noise[powers, powers] = gram.matrix[powers, powers] * np.outer(exponents, exponents) * _ROUNDING**2
    return noise


def independent_columns(products: np.ndarray) -> list[int]:
    """The pivots of a Cholesky factorisation that passes over each column whose pivot is not positive."""
    diagonal = [fmpq(entry) for entry in products.diagonal()]
    bits = 64 + 2 * max((entry.height_bits() for entry in diagonal), default=0)
    # Fixed point, with twice the bits that a pivot may lose: as good as rationals here, and far quicker.
    scales = np.array(
        [fmpq(2) ** (2 * bits + (entry.q.bit_length() - entry.p.bit_length()) // 2) for entry in diagonal]
    )
    factor = np.zeros(products.shape, dtype=object)
    basis: list[int] = []
    for j in range(len(products)):
        column = np.array([entry.floor() for entry in products[j, j:] * scales[j:] * scales[j]])
        column = column - factor[j:, basis] @ factor[j, basis]
        if column[0].bit_length() > 3 * bits and column[0] > 0:
            factor[j:, j] = column // column[0].isqrt()
            basis.append(j)
    return basis


def _without_noise(
    relation: np.ndarray, basis: list[int], other: int, products: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """Drop the columns that entered a relation only to fit its rounding errors."""
    if relation @ products[basis, other] == products[other, other]:
        return relation
    columns, combination = [*basis, other], np.append(relation, -1)
    allowed = combination @ noise[np.ix_(columns, columns)] @ combination
    # Leaving out column k raises the squared misfit by relation[k]² / (G⁻¹)ₖₖ.
    among = products[np.ix_(basis, basis)]
    needed = np.flatnonzero(relation**2 > allowed * solve_system(among, np.eye(len(basis), dtype=object)).diagonal())
    shorter = np.full(len(basis), fmpq(0))
    shorter[needed] = solve_system(among[np.ix_(needed, needed)], products[basis, other][needed])
    misfit = products[other, other] - shorter @ products[basis, other]
    return shorter if misfit <= 4 * allowed else relation
