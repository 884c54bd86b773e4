"""What is said in words or with ⊥: symmetric, full rank, independent and the like."""

from __future__ import annotations

import re
from itertools import combinations
from typing import TYPE_CHECKING, Any

from derive import expressions as e
from derive.expressions.building import count, number, relation
from derive.old_reading import syntax as s
from derive.old_reading.vocabulary import words

if TYPE_CHECKING:
    from derive.old_reading.elaborator import Elaborator

_OF_SQUARES = words(
    "symmetric definite semidefinite spd psd invertible singular nonsingular diagonal idempotent square orthogonal"
)


def perpendicular(at: Elaborator, left: e.Expression, right: e.Expression) -> e.Statement:
    names = [symbol.name for side in (left, right) for symbol in side.symbols]
    random = any(at.scope.has("random", name, form) for name in names for form in ("", "_", "^"))
    if random or left.is_scalar or right.is_scalar:
        return e.Independent((left, right))
    at.fit(left.rows, right.rows)
    return relation(e.MatMul(at.current(left).T, at.current(right)), "=", 0)


def properties_of(at: Elaborator, item: s.Property, subjects: list[e.Expression]) -> list[e.Statement]:
    said = re.findall(r"\w+", re.sub(r"\.|(?<=semi)[ -]|(?<=non)[ -]", "", item.words))
    found: list[e.Statement] = []
    if {"independent", "iid"} & set(said):
        found.append(e.Independent(tuple(subjects), identical=bool({"iid", "identically"} & set(said))))
    if {"constant", "fixed", "deterministic", "nonrandom"} & set(said):
        at.fixed.update(*(subject.symbols for subject in subjects))
    if "uncorrelated" in said:
        if len(subjects) < 2:
            hint = r"Write \operatorname{Cov}(x_i, x_j) = 0, i \neq j."
            raise item.span.error("say which pairs are uncorrelated", hint)
        found += [relation(e.Covariance(*pair), "=", 0) for pair in combinations(subjects, 2)]
    for place, value in enumerate(subjects):
        value = at.square(value) if _OF_SQUARES & set(said) and len(value.shape) == 2 else value
        found += [fact for word in said for fact in _said(value, word, said, subjects[place + 1 :], item.span)]
    return found


def _said(value: Any, word: str, said: list[str], others: list[e.Expression], span: s.Span) -> list[e.Statement]:
    match word:
        case "symmetric":
            return [e.Relation(value, "=", value.T)]
        case "definite" | "spd" | "semidefinite" | "psd":
            return [relation(value, "succ" if word in ("definite", "spd") else "succeq", 0)]
        case "positive" if not {"definite", "semidefinite"} & set(said):
            return [relation(value, ">", 0)]
        case "invertible" | "nonsingular" | "singular":
            return [relation(e.Determinant(value), "=" if word == "singular" else "!=", 0)]
        case "orthogonal" | "orthonormal" if len(value.shape) == 2:
            return [e.Relation(e.MatMul(value.T, value), "=", e.Identity(value.cols))]
        case "orthogonal" | "orthonormal":
            unit = [e.Relation(e.Inner(value, value), "=", number(1))] * (word == "orthonormal")
            if value.free_indices:
                raise span.error("say this as an equation", r"Write u_i^\top u_j = \delta_{ij}.")
            return [*unit, *(relation(e.Inner(value, other), "=", 0) for other in others)]
        case "diagonal":
            return [e.Relation(value, "=", e.Diag(e.Diag(value)))]
        case "idempotent":
            return [e.Relation(e.MatMul(value, value), "=", value)]
        case "rank" if "full" in said and len(value.shape) == 2:
            return [e.Relation(e.Rank(value), "=", count(value.rows if "row" in said else value.cols))]
        case "random":
            return [e.Random(value)]
    return []
