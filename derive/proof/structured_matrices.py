"""Diagonal, triangular and permutation matrices: their equations, and what keeps a matrix triangular."""

from collections.abc import Container

from derive import expressions as e
from derive.expressions.building import number, relation
from derive.expressions.statements import Operator

_OUTSIDE: dict[str, Operator] = {"diagonal": "!=", "lower_triangular": "<", "upper_triangular": ">"}
_TRANSPOSED = {"lower_triangular": "upper_triangular", "upper_triangular": "lower_triangular"}


def meaning_of(fact: e.HasProperty) -> list[e.Statement]:
    """Statements that together say the same, if there are any."""
    matrix = fact.subject
    if not isinstance(matrix, e.Expression) or matrix.rows is None:
        return []
    if fact.name == "permutation":
        return [e.InSet(matrix, (number(0), number(1))), e.Relation(matrix.T @ matrix, "=", e.Identity(matrix.rows))]
    if fact.name not in _OUTSIDE:
        return []
    row, col = (e.Index(name, matrix.rows) for name in ("row", "column"))
    return [relation(e.Indicator(e.Relation(row, _OUTSIDE[fact.name], col)) * e.Entry(matrix, row, col), "=", 0)]


def consequences(fact: e.Statement) -> list[e.Statement]:
    if not (isinstance(fact, e.HasProperty) and isinstance(matrix := fact.subject, e.Expression)):
        return []
    if fact.name != "permutation" or matrix.rows is None:
        return meaning_of(fact)
    ones = e.Ones(matrix.rows)
    return [*meaning_of(fact), *(e.Relation(side @ ones, "=", ones) for side in (matrix, matrix.T))]


def has_pattern(matrix: e.Expression, name: str, stated: Container[e.Statement]) -> bool:
    """Whether it is diagonal or triangular by the way that it is built."""
    if name not in _OUTSIDE or matrix.rows != matrix.cols:
        return False
    if matrix.is_scalar or any(e.HasProperty(matrix, known) in stated for known in (name, "diagonal")):
        return True
    match matrix:
        case e.Identity() | e.Zeros() | e.Diag():
            return True
        case e.Transpose(inner):
            return has_pattern(inner, _TRANSPOSED.get(name, name), stated)
        case e.Notation(body=inner) | e.Divide(inner):
            return has_pattern(inner, name, stated) and not (inner.is_scalar and matrix.shape)
        case e.Multiply():
            return any(has_pattern(side, name, stated) for side in matrix.args if not side.is_scalar)
        case e.Add() | e.Negate() | e.MatMul() | e.Inverse() | e.MatrixPower():
            return all(has_pattern(part, name, stated) for part in matrix.args)
        case e.Operation("expm" | "logm" | "sqrtm" | "matrix_power" | "kron", operands):
            return all(has_pattern(part, name, stated) for part in operands)
    return False
