"""What is said in words or with ⊥: symmetric, full rank, independent and the like."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations
from typing import Any

from derive import expressions as e
from derive.caching import kept
from derive.elaboration import spectra
from derive.elaboration.context import Elaborator
from derive.errors import ShapeError, UnsupportedError
from derive.expressions.building import count, filled, number, relation, times
from derive.tex import syntax as s
from derive.tex.vocabulary import words

# Words that add nothing: all values are real, and all functions as smooth as a claim needs.
_FILLERS = words(
    "is are has have be a an and of with real matrix matrices variable variables vector vectors function functions "
    "mutually jointly distributed strictly differentiable smooth continuous continuously twice"
)


def _orthonormal(value: Any) -> list[e.Statement]:
    if len(value.shape) == 2:
        return [e.Relation(e.MatMul(value.T, value), "=", e.Identity(value.cols))]
    return [e.Relation(e.Inner(value, value), "=", number(1))]


def _unit_triangular(matrix: Any, pattern: str) -> list[e.Statement]:
    return [e.HasProperty(matrix, pattern), e.Relation(e.Diag(matrix), "=", filled(1, (matrix.rows, None)))]


def _stochastic(matrix: Any) -> list[e.Statement]:
    ones = filled(1, (matrix.rows, None))
    return [relation(matrix, ">=", 0), e.Relation(times(matrix, ones), "=", ones)]


# What each phrase says of one value. Those of the first table are said of square matrices.
_OF_SQUARES: dict[str, Callable[[Any], list[e.Statement]]] = {
    "square": lambda a: [],
    "symmetric": lambda a: [e.Relation(a, "=", a.T)],
    "skewsymmetric|antisymmetric": lambda a: [e.Relation(a, "=", -a.T)],
    "positivedefinite|spd|pd": lambda a: [relation(a, "succ", 0)],
    "positivesemidefinite|psd|nonnegativedefinite|semipositivedefinite": lambda a: [relation(a, "succeq", 0)],
    "negativedefinite": lambda a: [relation(0, "succ", a)],
    "negativesemidefinite": lambda a: [relation(0, "succeq", a)],
    "invertible|nonsingular": lambda a: [relation(e.Determinant(a), "!=", 0)],
    "singular": lambda a: [relation(e.Determinant(a), "=", 0)],
    "unitlowertriangular|lowerunittriangular|lowerunitriangular": lambda a: _unit_triangular(a, "lower_triangular"),
    "unituppertriangular|upperunittriangular|upperunitriangular": lambda a: _unit_triangular(a, "upper_triangular"),
    "stochastic|rowstochastic": lambda a: _stochastic(a),
    "columnstochastic": lambda a: _stochastic(a.T),
    "doublystochastic": lambda a: _stochastic(a) + _stochastic(a.T),
    "involutory": lambda a: [e.Relation(e.MatMul(a, a), "=", e.Identity(a.rows))],
    "orthogonalprojection": lambda a: [e.Relation(e.MatMul(a, a), "=", a), e.Relation(a, "=", a.T)],
    "idempotent": lambda a: [e.Relation(e.MatMul(a, a), "=", a)],
    "orthogonal": lambda a: _orthonormal(a) if len(a.shape) == 2 else [],
}
_OF_ANY: dict[str, Callable[[Any], list[e.Statement]]] = {
    "orthonormalcolumns|orthonormal|unit": _orthonormal,
    "fullcolumnrank": lambda a: [e.Relation(e.Rank(a), "=", count(a.cols))],
    "fullrowrank": lambda a: [e.Relation(e.Rank(a), "=", count(a.rows))],
    "fullrank": lambda a: [e.Relation(e.Rank(a), "=", count(a.cols))],
    "positive": lambda a: [relation(a, ">", 0)],
    "nonnegative": lambda a: [relation(a, ">=", 0)],
    "nonpositive": lambda a: [relation(a, "<=", 0)],
    "negative": lambda a: [relation(a, "<", 0)],
    "nonzero": lambda a: [relation(a, "!=", 0)],
    "binary": lambda a: [e.InSet(a, (number(0), number(1)))],
    "random": lambda a: [e.Random(a)],
    "discrete|discreterandom": lambda a: [e.Random(a), e.Valued(a, True)],
    "event|events": lambda a: [e.Random(a), e.InSet(a, (number(0), number(1)))],
}
_TOGETHER = ("pairwiseindependent", "independent", "iid", "identically", "uncorrelated")
_FIXED = ("constant", "fixed", "deterministic", "nonrandom")


@lru_cache(1024)
def _tight(text: str) -> str:
    return "".join(word for word in re.findall(r"\w+", text.replace(".", "")) if word not in _FILLERS)


@kept
def _phrases(item: s.Property) -> list[str]:
    """The known phrases that the words consist of. Any other word could reverse their meaning, so it is refused."""
    known = [phrase for table in (_OF_SQUARES, _OF_ANY) for row in table for phrase in row.split("|")]
    known += [*_TOGETHER, *_FIXED, *(_tight(spelling) for row in e.PROPERTIES.values() for spelling in row.spellings)]
    rest, found = _tight(item.words), []
    while rest:
        phrase = max((each for each in known if each and rest.startswith(each)), key=len, default="")
        if not phrase:
            raise item.span.error(
                "these words are not understood", "State it as a formula.", UnsupportedError, code="words"
            )
        found.append(phrase)
        rest = rest.removeprefix(phrase)
    return found


def perpendicular(at: Elaborator, left: e.Expression, right: e.Expression) -> e.Statement:
    names = [symbol.name for side in (left, right) for symbol in side.symbols]
    random = any(at.scope.has("random", name, form) for name in names for form in ("", "_", "^"))
    if random or left.is_scalar or right.is_scalar:
        return e.Independent((left, right))
    at.fit(left.rows, right.rows)
    return relation(e.MatMul(at.current(left).T, at.current(right)), "=", 0)


def _of_one(at: Elaborator, phrase: str, value: e.Expression) -> list[e.Statement]:
    for table in (_OF_SQUARES, _OF_ANY):
        for row, state in table.items() if not isinstance(value, e.FunctionSymbol) else ():
            if phrase in row.split("|"):
                if "rank" in phrase and len(value.shape) < 2:
                    raise ShapeError(f"{value} is no matrix, so it has no rank")
                return state(at.square(value) if table is _OF_SQUARES and len(value.shape) == 2 else value)
    for known in e.PROPERTIES.values():
        if phrase in map(_tight, known.spellings):
            return [e.HasProperty(at.square(value) if known.square else value, known.name)]
    if phrase not in (*_TOGETHER, *_FIXED):
        raise UnsupportedError(f"chalkproof does not handle this property of {value}")
    return []


def properties_of(at: Elaborator, item: s.Property, subjects: list[e.Expression]) -> list[e.Statement]:
    if (phrase := _tight(item.words)) in ("eigenvalue", "simpleeigenvalue"):
        return [fact for value in subjects for fact in spectra.eigenvalue(at, item, value, phrase != "eigenvalue")]
    if phrase == "eigenvector":
        return [fact for value in subjects for fact in spectra.eigenvector(at, item, value)]
    if item.owner:
        raise item.span.error(
            "these words are not understood", "State it as a formula.", UnsupportedError, code="words"
        )
    said, pairs = set(phrases := _phrases(item)), list(combinations(subjects, 2))
    found = [fact for value in subjects for phrase in phrases for fact in _of_one(at, phrase, value)]
    if "fullrank" in said and any(value.rows != value.cols for value in subjects):
        at.note("full rank means full column rank")
    if "continuous" in item.words.split() and "random" in said:
        found += [e.Valued(value, False) for value in subjects]
    if {"independent", "iid"} & said:
        found.append(e.Independent(tuple(subjects), identical=bool({"iid", "identically"} & said)))
    if said & set(_FIXED):
        at.chance.fixed.update(*(subject.symbols for subject in subjects))
    of_vectors = bool({"orthogonal", "orthonormal"} & said) and len(subjects[0].shape) < 2
    if (({"uncorrelated", "pairwiseindependent"} & said or ("orthogonal" in said and of_vectors)) and not pairs) or (
        of_vectors and subjects[0].free_indices
    ):
        hint = r"Write it as an equation, such as u_i^\top u_j = \delta_{ij}."
        raise item.span.error("say of which pairs this is true", hint, UnsupportedError)
    found += [e.Independent(pair) for pair in pairs if "pairwiseindependent" in said]
    found += [relation(e.Covariance(*pair), "=", 0) for pair in pairs if "uncorrelated" in said]
    return found + [relation(e.Inner(*at.alike(pair)), "=", 0) for pair in pairs if of_vectors]
