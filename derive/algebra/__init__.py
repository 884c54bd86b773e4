"""Rewrites that keep a lecture's notation: the order of terms, residuals, norms and inner products."""

from derive.algebra.indices.vectorising import vectorise
from derive.algebra.linear import by_degree, collect, linear_system, move_across, solve
from derive.algebra.rewriting import expand, fold, linearity, one_fraction, regroup, simplify

__all__ = [
    "by_degree",
    "collect",
    "expand",
    "fold",
    "linear_system",
    "linearity",
    "move_across",
    "one_fraction",
    "regroup",
    "simplify",
    "solve",
    "vectorise",
]
