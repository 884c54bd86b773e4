"""Decide whether a statement holds at one point."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from derive import expressions as e
from derive.errors import UnsupportedError
from numeric.oracle.values import matrices
from numeric.oracle.values.budget import PRECISIONS, Imprecise, Undefined
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.matrices import Array, single
from numeric.oracle.values.point import in_order
from numeric.oracle.values.properties import PROPERTY_TESTS
from numeric.oracle.values.scalars import SIGNS, integer_power, is_nonzero, is_tight, sign, to_float
from numeric.oracle.values.variates import Variate, outcomes


@dataclass(frozen=True)
class Comparison:
    holds: bool
    left: Array
    right: Array
    aspect: str = ""  # what was compared, if not the sides themselves
    slack: float = math.inf  # how far an inequality is from failing, relative to its sides
    gap: float = math.inf  # the same, not relative
    tied: bool = False  # a strict comparison of two sides that agree to the working precision
    places: dict[e.Index, int] = field(default_factory=dict)
    is_sure: bool = True  # see `Budget.is_sure`


def compare(
    statement: e.Statement, at: Evaluator, guards: Sequence[e.Relation] = (), everywhere: bool = False
) -> Comparison:
    """The first place of the free indices where it fails, or else the closest. It must be defined at one, or at all."""
    indices = statement.free_indices
    if not indices:
        return _compare_here(statement, at)
    closest, outside = None, Undefined("no value of its indices meets the hypotheses")
    for places in at.over(in_order(indices), [guard for guard in guards if guard.free_indices <= indices]):
        try:
            found = _compare_here(statement, at)
        except Undefined as error:
            if everywhere:
                raise
            outside = error
            continue
        if not found.holds:
            return replace(found, places=places)
        if closest is None or (not found.tied, found.slack) < (not closest.tied, closest.slack):
            closest = found
    if closest is None:
        raise outside
    return closest


def meets(hypothesis: e.Statement, at: Evaluator, guards: Sequence[e.Relation] = ()) -> bool:
    if isinstance(hypothesis, e.Random | e.Independent):
        return True  # the law is built so
    found = compare(hypothesis, at, guards, everywhere=True)
    return found.holds and not found.tied


def _compare_here(statement: e.Statement, at: Evaluator) -> Comparison:
    if (rule := at.point.rules.get(type(statement))) and (found := rule(at, statement)):
        return found
    match statement:
        case e.Relation(left, "succ" | "succeq" as operator, right):
            return _definite(at.value(left), operator, at.value(right))
        case e.Relation(left, operator, right):
            return entrywise(at.value(left), operator, at.value(right))
        case e.InSet(element, members):
            values, allowed = at.value(element), [at.number(member) for member in members]
            possible = (value for entry in values.flat for value, _ in outcomes(entry))
            holds = all(any(_side(value, member) == 0 for member in allowed) for value in possible)
            return Comparison(holds, values, matrices.array(allowed, 1, -1), "set")
        case e.HasProperty(e.Expression() as subject, name) if name in PROPERTY_TESTS:
            values = at.value(subject)
            first, second = PROPERTY_TESTS[name](values)
            return Comparison(entrywise(first, "=", second).holds, values, values, "property")
        case e.Gaussian():
            return _gaussian(statement, at)
    raise UnsupportedError(f"the numeric check cannot test whether {statement}")


def _side(left: Any, right: Any) -> float:
    """The sign of left − right, which is 0 if they agree to the working precision, and NaN if it is Gaussian."""
    if type(left) is arb and not left.is_finite() and left == right:
        return 0
    gap = left - right
    if type(gap) is Variate:
        return 0 if matrices.vanishes(gap) else math.nan
    if type(gap) is fmpq or is_nonzero(gap):
        return sign(gap)
    # Only when no more bits are to be had may huge sides agree in their leading digits alone.
    if is_tight(gap) or (ctx.prec >= PRECISIONS[-1] and is_tight(gap, arb(left).abs_lower())):
        return 0
    raise Imprecise("rounding hides whether the two sides agree")


def _pairs(left: Array, right: Array) -> Iterator[tuple[Any, Any]]:
    """The pairs of entries; a random one in each of its outcomes."""
    for first, second in zip(left.flat, right.flat, strict=True):
        if type(first) is Variate or type(second) is Variate:
            yield from ((gap, 0) for gap, _ in outcomes(first - second))
        else:
            yield first, second


def entrywise(left: Array, operator: str, right: Array, aspect: str = "") -> Comparison:
    if operator == "=" and left.shape == right.shape and matrices.is_exact(left) and matrices.is_exact(right):
        return Comparison(left.tolist() == right.tolist(), left, right, aspect)
    pairs = list(_pairs(left, right))
    sides, hidden = [], None
    for first, second in pairs:
        try:
            sides.append(_side(first, second))
        except Imprecise as error:
            hidden = error
            sides.append(SIGNS[operator][0] if operator != "!=" else 0)
    rounded = [side == 0 and not first - second == 0 for side, (first, second) in zip(sides, pairs, strict=True)]  # noqa: SIM201
    if operator == "!=":
        tied = not any(sides) and any(rounded)
        found = Comparison(any(sides) or tied, left, right, aspect, tied=tied)
    else:
        holds = all(side in SIGNS[operator] or close for side, close in zip(sides, rounded, strict=True))
        slack = min(_slack(*pair) for pair in pairs) if holds and operator != "=" else (math.inf, math.inf)
        found = Comparison(holds, left, right, aspect, *slack, tied=0 not in SIGNS[operator] and any(rounded))
    if hidden and (not any(sides) if operator == "!=" else found.holds):
        raise hidden
    return found


def _slack(left: Any, right: Any) -> tuple[float, float]:
    if type(left) is Variate or not abs(left) + abs(right) > 0:
        return math.inf, math.inf
    gap = abs(left - right)
    return to_float(gap / (abs(left) + abs(right))), to_float(gap)


def _definite(left: Array, operator: str, right: Array) -> Comparison:
    gap = left - right
    if any(type(entry) is Variate for entry in gap.flat):
        raise UnsupportedError("the numeric check cannot tell whether a random matrix is definite")
    if not entrywise(gap, "=", gap.T).holds:
        return Comparison(False, left, right, "symmetry")
    sums = matrices.array(matrices.minor_sums(gap), -1, 1)
    found = entrywise(sums, ">" if operator == "succ" else ">=", sums * fmpq(0))
    least = _least_eigenvalue(gap, left, right)
    return Comparison(found.holds, left, right, "definiteness", least, least, found.tied)


def _least_eigenvalue(gap: Array, *sides: Array) -> float:
    """Relative to the sides, and only to steer the search."""
    scale = sum(abs(entry) for side in sides for entry in side.flat)
    if not scale > 0:
        return math.inf
    floats = np.array([to_float(entry / scale) for entry in gap.flat]).reshape(gap.shape)
    return float(np.linalg.eigvalsh(floats)[0]) if np.isfinite(floats).all() else math.inf


def _gaussian(statement: e.Gaussian, at: Evaluator) -> Comparison:
    values = at.at_random.value(statement.variable)
    found = entrywise(at.mean(values), "=", at.value(statement.mean), "mean")
    if found.holds:
        found = entrywise(at.covariance(values, values), "=", at.value(statement.covariance), "covariance")
    variates = [entry for entry in values.flat if type(entry) is Variate]
    if not found.holds or not variates:
        return found
    affine = all(entry.degree == 1 and entry.is_polynomial() for entry in variates)
    normal = affine and not any(source.outcomes for entry in variates for source in entry.basics().values())
    if normal and not at.point.law.cumulants:
        return found
    mixed = single(sum(entry * fmpq(weight + 2, 2) for weight, entry in enumerate(variates)))
    centred = (mixed - at.mean(mixed)).item()
    second, third, fourth = (at.mean(single(integer_power(centred, order))) for order in (2, 3, 4))
    for found in (
        entrywise(third, "=", third * fmpq(0), "third central moment"),
        entrywise(fourth, "=", second * second * 3, "fourth central moment"),
    ):
        if not found.holds:
            return found
    if normal:
        return found
    raise Undefined("its first four moments are a Gaussian's, but that does not make it one")
