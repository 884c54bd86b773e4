"""Limits, infinite series and O(·), from the germ of what is written."""

import dataclasses
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from typing import Any, TypeVar

import numpy as np
from flint import acb, arb, fmpq

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.building import filled
from derive.expressions.ranges import infinite_side, with_range
from numeric.oracle.analysis import germs
from numeric.oracle.analysis.germs import LOG, Coarse, Frame, Germ, germ_of, trend
from numeric.oracle.analysis.tracing import sources_for, unknown
from numeric.oracle.values import matrices, scalars
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ZERO, Jet, leaves, linearly
from numeric.oracle.values.matrices import Array

T = TypeVar("T")
_ORDERS = (4, 9)  # FLINT's series have at most 10 coefficients
_MOST_TERMS = 2048


def refined(at: Evaluator, task: Callable[[Frame], T]) -> T:
    """With more terms, if a few do not settle it."""
    try:
        return task(Frame(None, _ORDERS[0], at.budget))
    except Coarse:
        return task(Frame(None, _ORDERS[1], at.budget))


@lru_cache(256)
def _for_large_integers(item: Any, variable: e.Symbol) -> Any:
    """With each power by the variable as its size times a wave, which suits a negative base and bounds a matrix."""
    if variable not in item.symbols:
        return item
    item = item.map_children(lambda child: _for_large_integers(child, variable))
    match item:
        case e.Power(base, exponent) if variable in exponent.symbols and variable not in base.symbols:
            is_negative = (filled(1, base.axes) - e.Apply("sign", base)) / 2
            return e.Power(e.Apply("abs", base), exponent) * e.Apply("cos", e.Pi() * exponent * is_negative)
        case e.Operation("matrix_power", (base, exponent)) if variable in exponent.symbols:
            wave = e.Apply("cos", variable * filled(1, base.axes))
            return e.Power(e.Operation("spectral_norm", (base,)), exponent) * wave
    return item


def _traced(at: Evaluator, node: e.Limit | e.Series, is_large: bool) -> tuple[int, Array]:
    if not node.variable.is_scalar:
        raise UnsupportedError(f"the numeric check cannot let {node.variable}, which is no scalar, tend to a limit")
    number, value = unknown(sources_for(at, node))
    body = _for_large_integers(node.body, node.variable) if is_large else node.body
    return number, at.changing({node.variable: matrices.single(value)}).value(body)


def _limit_of(germ: Germ) -> Any:
    if germ.grows:
        return arb.pos_inf() * germ.sign()
    if germ.rest and trend(germ.rest[0]) >= 0:
        raise Coarse
    return next((value for scale, value in germ.terms if not scale), ZERO)


def limit(at: Evaluator, node: e.Limit) -> Array:
    far, variable = infinite_side(node.point), node.variable
    if far > 0 and (whole := _completed(node.body, variable)) is not None:
        return at.value(whole)
    number, values = _traced(at, node, far > 0)
    point = None if far else at.number(node.point)
    if any(type(entry) is Jet for entry in (point, *values.flat)):
        raise UnsupportedError("the numeric check cannot differentiate a limit")

    def from_side(entry: Any, way: int) -> Any:
        def task(frame: Frame) -> Any:
            approach = frame.variable() * fmpq(far) if far else frame.variable(-1) * fmpq(way) + point
            return _limit_of(germ_of(entry, number, approach))

        return refined(at, task)

    def of_entry(entry: Any) -> Any:
        found, outside = [], None
        for way in (1,) if far else {"+": (1,), "-": (-1,), "": (1, -1)}[node.side]:
            try:
                found.append(from_side(entry, way))
            except Coarse:
                raise
            except Undefined as error:  # p log p has a limit at 0, though it has no value below
                outside = error
        if outside and not found:
            raise outside
        if not (found[0] == found[-1] or matrices.vanishes(found[0] - found[-1]) or len(found) == 1):
            raise Undefined("the limits from above and from below differ")
        return found[0]

    return matrices.each(of_entry, values)


@lru_cache(256)
def _completed(body: e.Expression, end: e.Symbol) -> e.Expression | None:
    """The infinite series or integral whose partial sums these are."""
    if isinstance(body, e.Accumulation) and body.upper == end:
        whole = dataclasses.replace(body, upper=e.Infinity())
        return None if end in whole.symbols else whole
    return None


def _whole(at: Evaluator, end: e.Expression) -> int:
    value = at.number(end)
    if type(value) not in (fmpq, arb):
        raise UnsupportedError(f"the numeric check cannot let {end}, the bound of a sum, vary")
    if type(value) is not fmpq or value.q != 1:
        raise Undefined(f"{end}, the bound of a sum, is not an integer")
    return int(value.p)


def _terms(at: Evaluator, node: e.Series, places: range) -> Iterator[Array]:
    if len(places) > 2 * _MOST_TERMS:
        raise Undefined("the sum has too many terms")
    counting = at.changing({})
    counting.point = dataclasses.replace(at.point, whole=at.point.whole | {node.variable})
    for place in places:
        yield counting.changing({node.variable: matrices.single(fmpq(place))}).value(node.body)


def series(at: Evaluator, written: e.Series) -> Array:
    node, total = with_range(written), at.value(filled(0, written.axes))
    assert node.lower is not None and node.upper is not None
    if infinite_side(node.lower) or infinite_side(node.upper) < 0:
        raise UnsupportedError("the numeric check cannot sum from −∞")
    first = _whole(at, node.lower)
    if infinite_side(node.upper):
        last, total = _beyond(at, node, first)
    elif (last := _whole(at, node.upper)) < first - 1:
        raise Undefined("a sum ends before it starts")
    return reduce(
        lambda known, term: matrices.each(scalars.bounded, np.add(known, term)),
        _terms(at, node, range(first, last + 1)),
        total,
    )


def _beyond(at: Evaluator, node: e.Series, first: int) -> tuple[int, Array]:
    """A place after which the terms add up to a tight ball, and that ball."""
    number, values = _traced(at, node, is_large=True)
    for part in (leaf for entry in values.flat for leaf in leaves(entry)):
        germs.refuse_divergence(refined(at, lambda frame: germ_of(part, number, frame.variable())), "the series")  # noqa: B023

    def after(last: int, part: Any) -> arb:
        germ = germ_of(part, number, Frame(arb(last), _ORDERS[0], at.budget).variable())
        if germ.terms and germ.terms[0][0][0][0] == LOG:
            germ = germ_of(part, number, Frame(arb(last), _ORDERS[1], at.budget).variable())
        return germs.tail(germ, lambda power, logs: None if logs != 0 else acb(power).zeta(acb(last + 1)).real)

    for count in (_MOST_TERMS >> halvings for halvings in range(6, -1, -1)):
        last = max(first, 0) + count
        try:
            return last, matrices.each(lambda entry: linearly(lambda part: after(last, part), entry), values)  # noqa: B023
        except Coarse:
            continue
    raise Undefined("the series converges too slowly to be bounded")
