"""Cholesky factorisation of a rational matrix in long fixed point: as sure as rationals for ranks, and far quicker."""

from dataclasses import dataclass

import numpy as np
from flint import fmpq, fmpz


@dataclass(frozen=True, eq=False)
class Pivots:
    """On the basis, factor·factorᵀ is the matrix with its rows and columns multiplied by the scales."""

    basis: list[int]
    factor: np.ndarray
    scales: np.ndarray

    def inverse_diagonal(self) -> np.ndarray:
        """Of the matrix restricted to the basis."""
        factor = self.factor[np.ix_(self.basis, self.basis)]
        one = fmpz(2) ** (2 * max((entry.bit_length() for entry in factor.diagonal()), default=0))
        inverse = np.eye(len(factor), dtype=object) * one
        for j, row in enumerate(factor):
            inverse[j, : j + 1] = (inverse[j, : j + 1] - row[:j] @ inverse[:j, : j + 1]) // row[j]
        return (inverse * inverse).sum(axis=0) * (self.scales[self.basis] / one) ** 2


def positive_pivots(products: np.ndarray) -> Pivots:
    """Factorise from left to right, passing over each column whose pivot is not positive."""
    diagonal = [fmpq(entry) for entry in products.diagonal()]
    bits = 64 + 2 * max((entry.height_bits() for entry in diagonal), default=0)  # that a true pivot may lose
    scales = np.array(
        [fmpq(2) ** (2 * bits + (entry.q.bit_length() - entry.p.bit_length()) // 2) for entry in diagonal]
    )
    factor = np.zeros(products.shape, dtype=object)
    basis: list[int] = []
    for j in range(len(products)):
        column = np.array([entry.floor() for entry in products[j, j:] * scales[j:] * scales[j]])
        column = column - factor[j:, basis] @ factor[j, basis]
        if column[0] > 0 and column[0].bit_length() > 3 * bits:
            factor[j:, j] = column // column[0].isqrt()
            basis.append(j)
    return Pivots(basis, factor, scales)
