"""Claims that follow from other claims: from the equations that define an operator, or from two bounds on a rank."""

import functools
from collections.abc import Iterator, Sequence

from derive import expressions as e
from derive.expressions.building import filled, relation, times
from derive.expressions.forms import bare, constant_value, has
from derive.expressions.laws.family import length
from derive.proof.operators.lemmas import penrose, semidefinite
from derive.proof.structured_matrices import meaning_of

Criterion = tuple[str, list[e.Statement]]  # its name, and the claims that together give the first one


def polynomial_of(fact: e.InSet) -> e.Expression:
    """It is zero just where the element has one of the values."""
    gaps = (fact.element - value * filled(1, fact.element.axes) for value in fact.values)
    return functools.reduce(e.Multiply, gaps)


def criteria(claim: e.Statement, facts: Sequence[e.Statement]) -> Iterator[Criterion]:
    match claim:
        case e.InSet():
            yield "its polynomial", [relation(polynomial_of(claim), "=", 0)]
        case e.HasProperty() if equations := meaning_of(claim):
            yield "the definition", equations
        case e.Relation(left, "=" | "!=" as operator, right):
            for one, other in ((bare(left), right), (bare(right), left)):
                yield from _of_side(one, operator, other, facts)
            if operator == "=" and left.is_scalar and has(claim, e.Rank):
                yield "the theorems on ranks", [e.Relation(left, way, right) for way in ("<=", ">=")]


def _of_side(
    side: e.Expression, operator: str, other: e.Expression, facts: Sequence[e.Statement]
) -> Iterator[Criterion]:
    has_ranks = any(has(fact, e.Rank) for fact in facts)
    match side, operator:
        case e.Operation("pinv", (matrix,)), "=":
            yield "Penrose's equations", penrose(matrix, other)
        case e.Operation("sqrtm", (matrix,)), "=":
            yield "the only semidefinite root", [e.Relation(times(other, other), "=", matrix), semidefinite(other)]
        case e.Determinant(matrix), "!=" if constant_value(other) == 0 and has_ranks:
            yield "full rank", [e.Relation(e.Rank(matrix), ">=", length(matrix.rows))]
        case e.Determinant(matrix), "=" if constant_value(other) == 0 and matrix.shape:
            yield "its square", [relation(side * side, "=", 0)]
            yield "a rank below the size", [e.Relation(e.Rank(matrix), "<", length(matrix.rows))]
            symbols = dict.fromkeys(part for fact in facts for part in fact.walk() if isinstance(part, e.Symbol))
            for vector in (symbol for symbol in symbols if symbol.axes == (matrix.rows, None) and not symbol.family):
                yield "a null vector", [relation(e.Norm(vector) ** 2, ">", 0), relation(matrix @ vector, "=", 0)]
