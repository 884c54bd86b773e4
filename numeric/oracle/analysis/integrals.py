"""Integrals: exact for polynomials times exponentials and Gaussians, in any dimension, and else by quadrature."""

import itertools
import math
from typing import Any

from flint import arb, fmpq, fmpq_poly

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.ranges import infinite_side, with_range
from numeric.oracle.analysis.quadrature import quadrature
from numeric.oracle.analysis.tracing import coefficients, depends, sources_for, unknown, with_values, within
from numeric.oracle.values import matrices, scalars
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ONE, ZERO, linearly
from numeric.oracle.values.matrices import Array
from numeric.oracle.values.variates import Derived, Variate

_DIVERGES = "the integral does not converge"


def integral(at: Evaluator, written: e.Integral) -> Array:
    node, sources = with_range(written), sources_for(at, written)
    if node.variable.family:
        raise UnsupportedError(f"the numeric check cannot integrate over the family {node.variable}")
    shape = at.sizes.shape(node.variable)
    numbers, unknowns = zip(*(unknown(sources) for _ in range(math.prod(shape))), strict=True)
    point, stretch, low, high = unknowns[0], ONE, None, None
    if node.lower is not None and node.upper is not None:
        # The range becomes [0, 1], [0, ∞) or all reals, so that bounds can carry derivatives and outer unknowns.
        below, above = infinite_side(node.lower), infinite_side(node.upper)
        if below and above:
            stretch = fmpq(above - below, 2)
        elif below or above:
            point, low = at.number(node.upper if below else node.lower) + point * fmpq(below or above), ZERO
            stretch = fmpq(above - below)
        else:
            stretch, low, high = at.number(node.upper) - at.number(node.lower), ZERO, ONE
            point = at.number(node.lower) + stretch * point
    values = at.changing({node.variable: matrices.array([point, *unknowns[1:]], *shape)}).value(node.body)

    def integrated(number: Any) -> Any:
        for variable in numbers:
            number = _over(number, variable, low, high)
        return number

    return matrices.each(lambda entry: linearly(integrated, entry * stretch), values)


def _over(number: Any, variable: int, low: Any, high: Any) -> Any:
    """An end that is None is infinite."""
    if type(number) is not Variate or variable not in number.basics():
        if low is not None and high is not None:
            return number * (high - low)
        if not matrices.vanishes(number):
            raise Undefined(_DIVERGES)
        return ZERO
    if pieces := _pieces(number, variable, low, high):
        return sum((_over(piece, variable, start, end) for piece, start, end in pieces), ZERO)
    exact = _exactly(number, variable, low, high)
    return quadrature(number, variable, low, high) if exact is None else exact


def _real_roots(polynomial: list[Any] | None) -> list[Any] | None:
    if polynomial is None or any(type(part) is Variate for part in polynomial):
        return None
    if len(polynomial) == 2 and scalars.is_nonzero(polynomial[1]):
        return [-polynomial[0] / polynomial[1]]
    if not all(type(part) is fmpq for part in polynomial):
        return None
    exact = [root for root, _ in fmpq_poly(polynomial).roots()]
    roots: Any = fmpq_poly(polynomial).complex_roots()
    balls = [root.real for root, _ in roots if root.imag == 0]
    return sorted([*exact, *(ball for ball in balls if not any(ball.contains(root) for root in exact))], key=arb)


def _pieces(number: Variate, variable: int, low: Any, high: Any) -> list[tuple[Any, Any, Any]]:
    """The ranges on which the argument of the first kink or jump keeps its sign, each with the integrand there."""
    for used in within(number):
        source = number.sources[used]
        if not (isinstance(source, Derived) and source.name in ("abs", "sign")):
            continue
        if (
            variable not in source.argument.basics()
            or (roots := _real_roots(coefficients(source.argument, variable))) is None
        ):
            continue
        inner = [x for x in roots if (low is None or _is_below(low, x)) and (high is None or _is_below(x, high))]
        found = []
        for start, end in itertools.pairwise([low, *inner, high]):
            ends = [part for part in (start, end) if part is not None] or [ZERO]
            inside = (ends[0] + ends[-1] + (end is None) - (start is None)) * scalars.HALF + (start is end)
            side = fmpq(scalars.sign(with_values(source.argument, {variable: inside})) or 1)
            found.append(
                (with_values(number, {used: source.argument * side if source.name == "abs" else side}), start, end)
            )
        return found
    return []


def _is_below(first: Any, second: Any) -> bool:
    return (
        not matrices.vanishes(second - first) and scalars.sign(second - first) > 0
        if type(second - first) is arb
        else first < second
    )


def _exactly(number: Variate, variable: int, low: Any, high: Any) -> Any:
    """None unless every term is a polynomial times the exponential of a polynomial that has a formula."""
    sources, groups = number.sources, dict[tuple[int, ...], dict]()
    varying = {used for used in number.used() - {variable} if depends(sources, used, variable)}
    if any(getattr(sources[used], "name", "") != "exp" for used in varying):
        return None
    for key, factor in number.terms.items():
        kernel = tuple(used for used in key if used in varying)
        groups.setdefault(kernel, {})[tuple(used for used in key if used not in varying)] = factor
    total = ZERO
    for kernel, terms in groups.items():
        exponent = coefficients(sum((sources[used].argument for used in kernel), ZERO), variable)  # type: ignore[union-attr]
        weights = coefficients(sources.polynomial(terms), variable)
        if exponent is None or weights is None:
            return None
        if len(exponent) == 3 and low is None is high and type(exponent[2]) is not Variate:
            part = _gaussian(weights, *exponent)
        elif len(exponent) < 3:
            ends = [_antiderivative(weights, exponent, end, way) for end, way in ((low, -1), (high, 1))]
            part = None if ends[0] is None or ends[1] is None else ends[1] - ends[0]
        else:
            return None
        if part is None:
            if len(groups) == 1 and len(number.basics()) == 1:
                raise Undefined(_DIVERGES)
            return None  # terms that diverge may cancel
        total = total + part
    return total


def _gaussian(weights: list[Any], constant: Any, slope: Any, bend: Any) -> Any:
    if scalars.sign(bend) >= 0:
        return None
    variance = 1 / (-2 * bend)
    mean, moments = slope * variance, [ONE]
    for order in range(1, len(weights)):
        moments.append(mean * moments[-1] + (moments[-2] * (variance * (order - 1)) if order > 1 else ZERO))
    average = sum((weight * moment for weight, moment in zip(weights, moments, strict=True)), ZERO)
    return average * scalars.exp(constant + slope * mean * scalars.HALF) * (2 * arb.pi() * variance).sqrt()


def _antiderivative(weights: list[Any], exponent: list[Any], end: Any, way: int) -> Any:
    constant, rate = [*exponent, ZERO][:2]
    if end is None:
        return ZERO if type(rate) is not Variate and scalars.sign(rate) == -way else None
    if len(exponent) == 1:
        terms = [weight * scalars.integer_power(end, order) * fmpq(1, order) for order, weight in enumerate(weights, 1)]
        return sum(terms, ZERO) * scalars.exp(constant)
    total, above, scale = ZERO, ZERO, scalars.reciprocal(rate)
    for order in reversed(range(len(weights))):  # q′ + rate · q is the polynomial
        above = (weights[order] - above * fmpq(order + 1)) * scale
        total = total + above * scalars.integer_power(end, order)
    return total * scalars.exp(constant + rate * end)
