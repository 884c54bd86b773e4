"""Which columns of a design depend on the others, and the shortest of the coefficient vectors that fit equally well."""

from dataclasses import dataclass

import numpy as np
from flint import fmpq

from numeric.solves.gram import Gram
from numeric.solves.model import Model
from numeric.solves.pivots import positive_pivots
from numeric.solves.rationals import product, solve_system

# A column that was computed from others and saved with 15 or more digits is collinear with them only up to this.
_ROUNDING = fmpq(4, 10**15)
_FEW = 3  # so many relations are quickest solved for directly


@dataclass(frozen=True, eq=False)
class Dependence:
    """Column others[k] is the columns of the basis times relations[:, k]. An intercept is first in the basis."""

    basis: list[int]
    others: list[int]
    relations: np.ndarray
    products: np.ndarray | None = None  # if the relations are exact, the Gram matrix of the basis
    errors: np.ndarray | None = None  # if they are not, their errors

    @property
    def involved(self) -> tuple[int, ...]:
        used = [column for column, row in zip(self.basis, self.relations, strict=True) if (row != 0).any()]
        return tuple(sorted(used + self.others))

    def shortest(self, on_basis: np.ndarray, intercept: bool) -> np.ndarray:
        """The coefficients of least norm, the intercept aside, that predict what `on_basis` does."""
        free = int(intercept)
        relations, weights = self.relations[free:], on_basis[free:]
        if not self.others or not len(relations):
            moved = np.zeros((len(self.others), *on_basis.shape[1:]), dtype=on_basis.dtype)
        elif len(self.others) <= min(len(relations), _FEW):
            square = product(relations.T, relations) + np.eye(len(self.others), dtype=relations.dtype)
            moved = solve_system(square, product(relations.T, weights))
        else:  # the shortest solution of Cw = Tz is Cᵀ(CCᵀ)⁻¹Tz, where C = T[I, relations] for any invertible T
            mixing = self._mixing(free)
            mixed = product(mixing, relations)
            square = product(mixing, mixing.T) + product(mixed, mixed.T)
            moved = product(mixed.T, solve_system(square, product(mixing, weights)))
        coefficients = np.zeros((len(self.basis) + len(self.others), *on_basis.shape[1:]), dtype=on_basis.dtype)
        coefficients[self.basis] = on_basis - product(self.relations, moved)
        coefficients[self.others] = moved
        return coefficients

    def _mixing(self, free: int) -> np.ndarray:
        """The centred Gram matrix turns the relations' long fractions back into short ones."""
        if self.products is None:
            return np.eye(len(self.basis) - free)
        among = self.products
        return among[1:, 1:] - np.outer(among[0, 1:], among[0, 1:] / among[0, 0]) if free else among


def exact_dependence(products: np.ndarray, noise: np.ndarray | None = None) -> Dependence:
    """Going from left to right, keep each column that the kept ones cannot imitate to within the noise."""
    pivots = positive_pivots(products if noise is None else products - noise)
    basis = pivots.basis
    others = [column for column in range(len(products)) if column not in basis]
    among = products[np.ix_(basis, basis)]
    relations = solve_system(among, products[np.ix_(basis, others)])
    misfits = products[np.ix_(others, others)] - product(products[np.ix_(others, basis)], relations)
    inexact = np.flatnonzero(misfits.diagonal() != 0)
    if noise is not None and len(inexact):
        inflation = pivots.inverse_diagonal()
        for k in inexact:
            relations[:, k] = _without_noise(relations[:, k], [*basis, others[k]], products, noise, inflation)
    return Dependence(basis, others, relations, among)


def rounding_noise(gram: Gram, model: Model) -> np.ndarray:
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


def _without_noise(
    relation: np.ndarray, columns: list[int], products: np.ndarray, noise: np.ndarray, inflation: np.ndarray
) -> np.ndarray:
    """Drop the columns that entered an inexact relation only to fit its rounding errors."""
    *basis, other = columns
    combination = np.append(relation, -1)
    allowed = product(product(noise[np.ix_(columns, columns)], combination)[None], combination)[0]
    # Leaving out column k raises the squared misfit by relation[k]² / (G⁻¹)ₖₖ.
    needed = relation**2 > allowed * inflation
    kept = np.array(basis, dtype=int)[needed]
    shorter = np.full(len(basis), fmpq(0))
    shorter[needed] = solve_system(products[np.ix_(kept, kept)], products[kept, other])
    misfit = products[other, other] - shorter @ products[basis, other]
    return shorter if misfit <= 4 * allowed else relation
