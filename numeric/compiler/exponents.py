"""Write a value as exp(exponent) times a rest of moderate size, without forming the value itself."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce as fold
from typing import Literal, NamedTuple, TypeAlias

from numeric.compiler.algebra import add, apply, power, product, reduce, subtract, where
from numeric.compiler.tensors import ONE, ZERO, Operation, Rational, View, leaf, replaced

_UNDERFLOWING = {"sigmoid", "det", "prod"}
# The exponent of a term that is zero. It is finite so that it can be subtracted from itself.
_NOTHING = ONE.times(-(10**300))

# What a value is split for. A logarithm also needs what could only underflow, and a numerator may well be zero.
Purpose: TypeAlias = Literal["logarithm", "denominator", "numerator"]


class Split(NamedTuple):
    exponent: View
    rest: View


def one_plus(view: View) -> tuple[Rational, View] | None:
    """c and x, if the view is c(1 + x)."""
    if view.name == "add" and len(terms := view.operands) == 2:
        for constant, other in (terms, terms[::-1]):
            if constant.name == "one":
                return constant.scale * view.scale, other.times(1 / Fraction(constant.scale))
    return None


def exponential_of(view: View) -> View:
    return ONE if view == ZERO else apply("exp", view)


def split_of(view: View, purpose: Purpose) -> Split | None:
    """The view as exp(exponent) times a rest, if it holds an exponential."""
    memo = view.tensor.memo
    if purpose not in memo:
        memo[purpose] = _split_operation(view.tensor.operation, purpose)
    return memo[purpose] and Split(replaced(view.unscaled, memo[purpose][0]), replaced(view, memo[purpose][1]))


def _split_function(name: str, argument: View) -> Split | None:
    match name:
        case "exp" | "damping":
            return Split(argument, ONE)
        case "sigmoid":
            return Split(apply("softplus", argument.times(-1)).times(-1), ONE)
        case "normal_cdf":
            return Split(apply("log_ndtr", argument), ONE)
        case "normal_pdf":
            circle = View(leaf("pi", "")).times(2)
            return Split(power(argument, 2).times(Fraction(-1, 2)), power(circle, Fraction(-1, 2)))
        case "gamma" | "factorial":
            return Split(apply("loggamma", argument if name == "gamma" else add([argument, ONE])), ONE)
        case "cosh" | "sinh":
            size = apply("abs", argument)
            small = apply("expm1", size.times(-2)).times(Fraction(1, 2))
            rest = add([ONE, small]) if name == "cosh" else product([apply("sign", argument), small.times(-1)])
            return Split(size, rest)
        case "expm1":
            top = apply("relu", argument)
            return Split(top, subtract(apply("expm1", subtract(argument, top)), apply("expm1", top.times(-1))))
    return None


def _split_operation(operation: Operation, purpose: Purpose) -> Split | None:
    name, operands, core, _, parameter = operation
    if name in _UNDERFLOWING and purpose != "logarithm":
        return None
    if len(operands) == 1 and (split := _split_function(name, operands[0])):
        return split
    match name, operands:
        case "det", (matrix,):
            both = reduce("slogdet", matrix, core)
            return Split(apply("logabsdet", both), apply("detsign", both))
        case "prod", (factor,):
            exponent, rest = split_of(factor, purpose) or (ZERO, factor)
            if rest == ONE:
                return Split(product([exponent], core), ONE)
            exponent = add([exponent, apply("log", apply("abs", rest))])
            return Split(product([exponent], core), reduce("prod", apply("sign", rest), core))
        case "power", (base,) if split := split_of(base, purpose):
            return Split(split.exponent.times(parameter), power(split.rest, parameter))
        case "pow", (base, exponent) if split := split_of(base, purpose):
            rest = ONE if split.rest == ONE else apply("pow", split.rest, exponent)
            return Split(product([exponent, split.exponent]), rest)
        case "where", (mask, value, View(name="one", scale=0 | 1) as other) if split := split_of(value, purpose):
            return Split(where(mask, split.exponent, ZERO if other.scale else _NOTHING), where(mask, split.rest, other))
        case "product", _:
            return _split_product(operation, purpose)
        case "add", _:
            return _split_distribution(operands) or _split_sum(operands, purpose)
    return None


def _split_distribution(terms: Sequence[View]) -> Split | None:
    """1 ± tanh t and 1 ± erf t are twice a distribution function, whose logarithm is known far into its tail."""
    match one_plus(add(terms)):
        case (factor, View(name="tanh", scale=1 | -1) as term):
            return Split(apply("softplus", term.operands[0].times(-2 * term.scale)).times(-1), ONE.times(2 * factor))
        case (factor, View(name="erf", scale=1 | -1) as term):
            argument = product([power(ONE.times(2), Fraction(1, 2)), term.operands[0].times(term.scale)])
            return Split(apply("log_ndtr", argument), ONE.times(2 * factor))
    return None


def mask_of(weight: View) -> View:
    """Where it is not zero."""
    if weight.name == "where" and weight.operands[1:] == (ONE, ZERO):
        return weight.operands[0]
    return apply("!=", weight.unscaled, ZERO)


def unless_zero(exponent: View, weights: Sequence[View]) -> View:
    """A term whose weight is zero must neither set the scale of a sum nor overflow."""
    for mask in (mask_of(weight) for weight in weights if weight.name != "one"):
        if exponent.name != "where" or exponent.operands[::2] != (mask, _NOTHING):
            exponent = where(mask, exponent, _NOTHING)
    return exponent


def _split_product(operation: Operation, purpose: Purpose) -> Split | None:
    splits = [split_of(factor, purpose) for factor in operation.operands]
    if not any(splits):
        return None
    exponent = add(split.exponent for split in splits if split)
    rests = [split.rest if split else factor for split, factor in zip(splits, operation.operands, strict=True)]
    summed = {label: size for label, size in operation.core.items() if label in exponent.labels}
    if not summed:
        return Split(exponent, product(rests, operation.core))
    if purpose != "numerator":
        exponent = unless_zero(exponent, [rest for rest in rests if summed.keys() & rest.labels])
        summed = {label: size for label, size in operation.core.items() if label in exponent.labels}
    top = reduce("max", exponent, summed)
    return Split(top, product([apply("exp", subtract(exponent, top)), *rests], operation.core))


def _split_sum(terms: Sequence[View], purpose: Purpose) -> Split | None:
    splits = [split_of(term, purpose) for term in terms]
    if purpose == "logarithm" and not all(splits):
        # Beside an ordinary term, one that underflows does no harm.
        splits = [split_of(term, "denominator") for term in terms]
    if not any(splits):
        return None
    parts = [split or Split(ZERO, term) for split, term in zip(splits, terms, strict=True)]
    if len(parts) == 2 and parts[0].rest == parts[1].rest and parts[0].rest.name == "one":
        first, second = sorted((part.exponent for part in parts), key=lambda exponent: exponent != ZERO)
        return Split(apply("softplus", second) if first == ZERO else apply("logaddexp", first, second), parts[0].rest)
    exponents = [
        unless_zero(exponent, [rest] * (purpose != "numerator" and set(rest.labels) <= set(exponent.labels)))
        for exponent, rest in parts
    ]
    top = fold(lambda left, right: apply("maximum", left, right), exponents)
    rests = (product([exponential_of(subtract(at, top)), part.rest]) for at, part in zip(exponents, parts, strict=True))
    return Split(top, add(rests))
