"""Arithmetic with decimals: a rounded number is right to the digits shown, or it is wrong."""

import numpy as np
import sympy

from derive import expressions as e
from derive.errors import InputError
from numeric.oracle import evaluate, sample


def _half_unit(number: e.Number) -> sympy.Rational:
    return sympy.Rational(1, 2 * 10 ** len(number.written.partition(".")[2]))


def _lone(side: e.Expression) -> e.Number | None:
    match side:
        case e.Negate(operand) | e.Divide(operand, e.Number(100)):
            return _lone(operand)
    return side if isinstance(side, e.Number) else None


def excess(claim: e.Statement, approximate: bool) -> tuple[float, float] | None:
    """How far apart the sides of a sum with numbers are, in two measures of what rounding allows.

    The first allows only for the rounding of a result, and the second also for that of the decimals that went in.
    None if the claim has letters, or nothing in it is rounded.
    """
    laws = (fact for fact in e.context_of(claim).hypotheses if isinstance(fact, e.Gaussian | e.Distributed))
    letters = claim.symbols - {law.variable for law in laws if not law.symbols - law.variable.symbols}
    if not (isinstance(claim, e.Relation) and claim.operator == "=") or letters or e.size_symbols(claim):
        return None
    decimals = {part for part in claim.walk() if isinstance(part, e.Number) and "." in part.written}
    lone = filter(None, map(_lone, (claim.left, claim.right)))
    results = {found for found in lone if found in decimals or (approximate and found.value.is_Integer)}
    if not decimals | results:
        return None
    rounded = {each for each in decimals if len(each.written.replace(".", "").lstrip("0")) > 1}  # not 0.01
    try:
        point = sample(e.declared(claim.left - claim.right, e.context_of(claim)))

        def gap(shifts: dict[e.Number, e.Expression]) -> float:
            return float(np.max(np.abs(evaluate(e.substitute(claim.left - claim.right, shifts), point) - at_rest)))

        at_rest = evaluate(claim.left - claim.right, point)
        slack = {each: gap({each: e.Number(each.value + _half_unit(each))}) for each in rounded | results}
    except InputError:
        return None
    distance = float(np.max(np.abs(at_rest)))
    if results == {claim.left, claim.right} or not results:
        own = max((slack[each] for each in results), default=0) or 1e-300
    else:
        own = sum(slack[each] for each in results)
    return distance / own, distance / (2 * sum(slack.values()) or 1e-300)
