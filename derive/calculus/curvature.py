"""What is known about the matrix of a quadratic loss. Nothing is taken for true that has not been shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import sympy

from derive import expressions as e
from derive.algebra.rewriting import MOST_TERMS
from derive.algebra.terms.arithmetic import add, times
from derive.algebra.terms.atoms import Term, ones, summands
from derive.algebra.terms.distributing import Distributor
from derive.algebra.terms.tidying import Tidier
from derive.algebra.terms.writing import write
from derive.calculus.differentiating import small_entries
from derive.expressions import Relation, Statement
from derive.expressions.building import count, number, relation
from derive.expressions.forms import has
from derive.expressions.sizes import length_of
from derive.proof import prove


class Sign(Enum):
    POSITIVE = auto()  # definite
    NON_NEGATIVE = auto()  # and perhaps definite
    INDEFINITE = auto()  # it has a negative eigenvalue
    TRACELESS = auto()  # so has this, unless it is zero
    UNKNOWN = auto()


@dataclass(frozen=True)
class Curvature:
    sign: Sign
    null: Term | None = None  # a direction that the matrix sends to zero
    rank: e.Expression | None = None  # a bound that shows it singular
    provided: Relation | None = None  # what that needs of the sizes
    by_remainder: bool = False  # shown for the quadratic form, and not for the matrix

    @property
    def is_singular(self) -> bool:
        return self.null is not None or self.rank is not None


def definite(matrix: Term, strictly: bool = True) -> Relation:
    matrix = matrix.scaled(1 / matrix.magnitude)
    if matrix.is_scalar or not matrix.chain:
        return relation(write(matrix.coefficient), ">" if strictly else ">=", 0)
    return relation(write(matrix), "succ" if strictly else "succeq", 0)


def holds(statement: Statement, hypotheses: Sequence[Statement]) -> bool:
    return prove(statement, hypotheses) is not None


def numbers_of(matrix: Term) -> sympy.Matrix | None:
    """The entries of a small matrix of plain numbers."""
    if matrix.symbols or (cells := small_entries(matrix, Tidier())) is None:
        return None
    plain = all(cell.is_constant for line in cells for cell in line)
    return sympy.Matrix([[sympy.Rational(cell.number) for cell in line] for line in cells]) if plain else None


def _rank_bound(matrix: Term) -> sympy.Expr | None:
    """A product has at most the rank of its narrowest joint, and a sum at most the sum of the ranks."""
    bounds = []
    for part in summands(matrix):
        narrow = [length_of(atom.axes[1]) for atom in part.chain[:-1] if atom.axes[1] != matrix.rows]
        if not narrow:
            return None
        bounds.append(min(narrow, key=lambda length: not length.is_Integer))
    return sympy.Add(*bounds)


def _may_lower_rank(fact: Statement, matrix: Term) -> bool:
    is_about = bool(fact.symbols & matrix.symbols) and isinstance(fact, Relation)
    return is_about and (getattr(fact, "operator", "") == "=" or has(fact, e.Rank))


def sign_of(matrix: Term, hypotheses: Sequence[Statement]) -> Sign:
    if (cells := numbers_of(matrix)) is not None:
        if not cells.is_positive_semidefinite:
            return Sign.INDEFINITE
        return Sign.POSITIVE if cells.det() else Sign.NON_NEGATIVE
    if not holds(definite(matrix, strictly=False), hypotheses):
        return Sign.UNKNOWN
    return Sign.POSITIVE if holds(definite(matrix), hypotheses) else Sign.NON_NEGATIVE


def curvature(matrix: Term, hypotheses: Sequence[Statement], tidy: Tidier) -> Curvature:
    """Of a symmetric matrix, or of a scalar."""
    sign = sign_of(matrix, hypotheses)
    if (cells := numbers_of(matrix)) is not None:
        return Curvature(sign, rank=number(cells.rank()) if sign is Sign.NON_NEGATIVE else None)
    if sign is Sign.POSITIVE or matrix.is_scalar or not matrix.chain:
        return Curvature(sign)
    level = ones((matrix.rows, None))
    if not tidy(add(Distributor(MOST_TERMS)(times(matrix, level)), level.axes)).number:
        return Curvature(sign, null=level)
    if sign is Sign.UNKNOWN and holds(relation(e.Trace(write(matrix)), "=", 0), ()):
        return Curvature(Sign.TRACELESS)
    if any(_may_lower_rank(fact, matrix) for fact in hypotheses):
        if _is_given_singular(write(matrix), hypotheses):
            return Curvature(sign, rank=count(length_of(matrix.rows) - 1))
        if holds(relation(write(matrix) @ write(level), "=", 0), hypotheses):
            return Curvature(sign, null=level)
    return _by_narrow_joints(matrix, sign, hypotheses)


def _is_given_singular(matrix: e.Expression, hypotheses: Sequence[Statement]) -> bool:
    """By its rank, by its determinant, or by a vector that is given as not zero."""
    claims = relation(e.Rank(matrix), "<", count(matrix.rows)), relation(e.Determinant(matrix), "=", 0)
    vectors = (fact.left for fact in hypotheses if isinstance(fact, Relation) and fact.operator == "!=")
    return any(holds(claim, hypotheses) for claim in claims) or any(
        holds(relation(vector, "!=", 0), hypotheses) and holds(relation(matrix @ vector, "=", 0), hypotheses)
        for vector in vectors
        if vector.axes == (matrix.rows, None)
    )


def _by_narrow_joints(matrix: Term, sign: Sign, hypotheses: Sequence[Statement]) -> Curvature:
    if (bound := _rank_bound(matrix)) is not None:
        if holds(relation(count(bound), "<", count(matrix.rows)), hypotheses):
            return Curvature(sign, rank=count(bound))
        if bound.is_Integer and not length_of(matrix.rows).is_Integer:
            return Curvature(sign, rank=count(bound), provided=relation(count(matrix.rows), ">", count(bound)))
    return Curvature(sign)
