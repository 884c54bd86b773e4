"""Rewrites that keep a lecture's notation: the order of terms, residuals, norms and inner products."""

from derive.algebra.equations import linear_system, solve
from derive.algebra.indices.vectorising import vectorise
from derive.algebra.polynomials import by_degree, collect, move_across
from derive.algebra.rewriting import expand, fold, in_sums, linearity, multiply_blocks, one_fraction, regroup, simplify

__all__ = [
    "by_degree",
    "collect",
    "expand",
    "fold",
    "in_sums",
    "linear_system",
    "linearity",
    "move_across",
    "multiply_blocks",
    "one_fraction",
    "regroup",
    "simplify",
    "solve",
    "vectorise",
]
