"""The second phase: forms that stay finite and right where the written ones overflow or cancel.

Most rules rest on one step, `_split`, which writes a value as exp(exponent) times a rest of moderate size. A logarithm
then needs no exponential, and the exponents of a quotient cancel before one is taken.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce as fold
from typing import Literal, NamedTuple, TypeAlias

from numeric.compiler.algebra import add, apply, as_power, factors_of, power, product, rebuild, reduce, subtract, where
from numeric.compiler.tensors import ONE, ZERO, Operation, Rational, Tensor, View, replaced, rewrite, walk

_EXPONENTIAL = {"exp", "sinh", "cosh"}
_UNDERFLOWING = {"sigmoid", "det", "prod"}
# The exponent of a term that is zero. It is finite so that it can be subtracted from itself.
_NOTHING = ONE.times(-(10**300))

# What a value is split for. A logarithm also needs what could only underflow, and a numerator may well be zero.
Purpose: TypeAlias = Literal["logarithm", "denominator", "numerator"]
Powers: TypeAlias = dict[View, Rational]


class Split(NamedTuple):
    exponent: View
    rest: View


def stabilised(results: Sequence[View]) -> list[View]:
    if not any(tensor.operation.name in {"log", *_EXPONENTIAL, *_UNDERFLOWING} for tensor in walk(results)):
        return list(results)
    return rewrite(rewrite(results, _stable), _finished)


def _rebuilt(tensor: Tensor, operands: tuple[View, ...]) -> View:
    return tensor.view if operands == tensor.operation.operands else rebuild(tensor.operation, operands)


def _stable(tensor: Tensor, operands: tuple[View, ...]) -> View:
    view = _rebuilt(tensor, operands)
    rule = {"add": _complement, "log": _logarithm, "power": _reciprocal, "product": _quotient}.get(view.name)
    return rule(view.unscaled).times(view.scale) if rule else view


def _finished(tensor: Tensor, operands: tuple[View, ...]) -> View:
    """Drop the marks that the rules leave for each other, and take σ(t)σ(−t) in one step."""
    match tensor.operation.name:
        case "moderate":
            return operands[0]
        case "damping":
            return apply("exp", operands[0])
    view = _rebuilt(tensor, operands)
    if view.name != "product":
        return view
    operation = view.opened()
    powers = _powers(operation.operands)
    sigmoids = [base for base in powers if base.name == "sigmoid"]
    for number, first in enumerate(sigmoids):
        for second in sigmoids[:number]:
            if (both := min(powers[first], powers[second])) > 0 and _ratio(*first.operands, *second.operands) == -1:
                argument = max(*first.operands, *second.operands, key=lambda operand: operand.scale)
                _multiply(powers, {first: -both, second: -both, apply("slope", argument): both})
    return _product(powers, operation).times(view.scale) if len(sigmoids) > 1 else view


def _one_plus(view: View) -> tuple[Rational, View] | None:
    """c and x, if the view is c(1 + x)."""
    if view.name == "add" and len(terms := view.operands) == 2:
        for constant, other in (terms, terms[::-1]):
            if constant.name == "one":
                return constant.scale * view.scale, other.times(1 / Fraction(constant.scale))
    return None


def _complement(view: View) -> View:
    """1 − σ(t) is σ(−t), and eᵗ − 1 has a function of its own."""
    match _one_plus(view):
        case (factor, View(name="sigmoid", scale=-1) as term):
            return apply("sigmoid", term.operands[0].times(-1)).times(factor)
        case (factor, View(name="exp", scale=-1) as term):
            return apply("expm1", *term.operands).times(-factor)
    return view


def _logarithm(view: View) -> View:
    exponent, rest = _split(view.operands[0], "logarithm") or (ZERO, view.operands[0])
    sign = 1
    if rest.scale == 1 and as_power(rest)[1] == -1:
        sign, rest = -1, as_power(rest)[0]
    match _one_plus(rest):
        case (1, small):
            return add([exponent, apply("log1p", small).times(sign)])
    return exponent if rest == ONE else add([exponent, apply("log", rest).times(sign)])


def _reciprocal(view: View) -> View:
    base, exponent = as_power(view)
    if exponent > 0:
        return view
    match _one_plus(base):
        case (factor, View(name="exp", scale=1) as term):
            sigmoid = apply("sigmoid", term.operands[0].times(-1))
            return product([power(ONE.times(factor), exponent), power(sigmoid, -exponent)])
    if not (split := _split(base, "denominator")):
        return view
    damping = apply("exp" if base.name == "exp" else "damping", split.exponent.times(-1))
    return product([power(damping, -exponent), power(_moderate(split.rest), exponent)])


def _moderate(view: View) -> View:
    """Mark a rest, so that it is not split again."""
    return view if view.name == "one" else apply("moderate", view)


def _powers(factors: Sequence[View]) -> Powers:
    powers: Powers = {}
    for factor in factors:
        _multiply(powers, dict([as_power(factor)]))
    return powers


def _multiply(powers: Powers, more: Powers) -> None:
    for base, exponent in more.items():
        powers[base] = powers.get(base, 0) + exponent


def _product(powers: Powers, operation: Operation) -> View:
    return product([power(base, exponent) for base, exponent in powers.items()], operation.core)


def _quotient(view: View) -> View:
    operation = view.opened()
    powers = _powers(operation.operands)
    before = dict(powers)
    for rule in (_cancel_in_sums, _absorb_in_sigmoids, _split_numerators, _merge_exponentials):
        rule(powers)
    return view if powers == before else _product(powers, operation)


def _having(powers: Powers, *names: str) -> list[View]:
    return [base for base, exponent in powers.items() if base.name in names and exponent > 0 and base.scale == 1]


def _cancel_in_sums(powers: Powers) -> None:
    """(y/σ(t) − ...)σ(t): take the factors into the sum, where they cancel."""
    for total in _having(powers, "add") if _having(powers, "sigmoid") else ():
        inner = [as_power(factor) for term in total.operands for factor in factors_of(term)]
        divisors = {base for base, exponent in inner if exponent < 0}
        if powers[total] == 1 and (moved := [base for base in _having(powers, "sigmoid") if base in divisors]):
            factors = [power(base, powers.pop(base)) for base in moved]
            _multiply(powers, {total: -1, add(product([term, *factors]) for term in total.operands): 1})


def _absorb_in_sigmoids(powers: Powers) -> None:
    """e⁻ᵗσ(t) is σ(−t)."""
    for sigmoid in _having(powers, "sigmoid"):
        for exponential in _having(powers, "exp"):
            argument = sigmoid.operands[0]
            ratio = _ratio(exponential.operands[0], argument)
            if ratio < 0 and (taken := min(powers[sigmoid], -ratio * powers[exponential])) > 0:
                _multiply(powers, {sigmoid: -taken, exponential: taken / ratio})
                _multiply(powers, {apply("sigmoid", argument.times(-1)): taken})


def _split_numerators(powers: Powers) -> None:
    """A split denominator leaves a damping factor, which whatever is large above the line must meet."""
    for base, exponent in list(powers.items()) if _having(powers, "damping") else ():
        if exponent > 0 and base.name not in ("exp", "damping") and (split := _split(base, "numerator")):
            _multiply(powers, {base: -exponent, _moderate(split.rest): exponent})
            _multiply(powers, {apply("exp", split.exponent): exponent})


def _merge_exponentials(powers: Powers) -> None:
    """Add exponents wherever that makes no larger array. Each damping goes first to the term that it came from."""
    for damping in _having(powers, "damping"):
        sources = set(walk([damping]))
        for exponential in _having(powers, "exp"):
            argument, taken = exponential.operands[0], min(powers[damping], powers[exponential])
            if taken and argument.tensor in sources and set(damping.labels) <= set(exponential.labels):
                _multiply(powers, {damping: -taken, exponential: -taken})
                _multiply(powers, {_exp(add([argument, *damping.operands])): taken})
    pending = sorted(_having(powers, "exp", "damping"), key=lambda base: len(base.labels))
    while pending:
        widest = pending.pop()
        if group := [base for base in pending if set(base.labels) <= set(widest.labels)]:
            pending = [base for base in pending if base not in group]
            _multiply(powers, {_exp(add(base.operands[0].times(powers.pop(base)) for base in (widest, *group))): 1})


def _exp(view: View) -> View:
    return ONE if view == ZERO else apply("exp", view)


def _ratio(left: View, right: View) -> Rational:
    """The number that takes right to left, or 0 if none is seen."""
    first, second = (
        {term.unscaled: term.scale * side.scale for term in side.operands}
        if side.name == "add"
        else {side.unscaled: side.scale}
        for side in (left, right)
    )
    ratios = {Fraction(first.get(term, 0)) / scale for term, scale in second.items() if scale}
    return ratios.pop() if len(ratios) == 1 and len(first) == len(second) else 0


def _split(view: View, purpose: Purpose) -> Split | None:
    """The view as exp(exponent) times a rest, if it holds an exponential."""
    memo = view.tensor.memo
    if purpose not in memo:
        memo[purpose] = _split_operation(view.tensor.operation, purpose)
    return memo[purpose] and Split(replaced(view.unscaled, memo[purpose][0]), replaced(view, memo[purpose][1]))


def _split_operation(operation: Operation, purpose: Purpose) -> Split | None:
    name, operands, core, _, parameter = operation
    if name in _UNDERFLOWING and purpose != "logarithm":
        return None
    match name, operands:
        case "exp" | "damping", (argument,):
            return Split(argument, ONE)
        case "sigmoid", (argument,):
            return Split(apply("softplus", argument.times(-1)).times(-1), ONE)
        case "cosh" | "sinh", (argument,):
            size = apply("abs", argument)
            small = apply("expm1", size.times(-2)).times(Fraction(1, 2))
            rest = add([ONE, small]) if name == "cosh" else product([apply("sign", argument), small.times(-1)])
            return Split(size, rest)
        case "expm1", (argument,):
            top = apply("relu", argument)
            return Split(top, subtract(apply("expm1", subtract(argument, top)), apply("expm1", top.times(-1))))
        case "det", (matrix,):
            both = reduce("slogdet", matrix, core)
            return Split(apply("logabsdet", both), apply("detsign", both))
        case "prod", (factor,):
            exponent, rest = _split(factor, purpose) or (ZERO, factor)
            if rest == ONE:
                return Split(product([exponent], core), ONE)
            exponent = add([exponent, apply("log", apply("abs", rest))])
            return Split(product([exponent], core), reduce("prod", apply("sign", rest), core))
        case "power", (base,) if split := _split(base, purpose):
            return Split(split.exponent.times(parameter), power(split.rest, parameter))
        case "pow", (base, exponent) if split := _split(base, purpose):
            rest = ONE if split.rest == ONE else apply("pow", split.rest, exponent)
            return Split(product([exponent, split.exponent]), rest)
        case "where", (mask, value, View(name="one", scale=0 | 1) as other) if split := _split(value, purpose):
            return Split(where(mask, split.exponent, ZERO if other.scale else _NOTHING), where(mask, split.rest, other))
        case "product", _:
            return _split_product(operation, purpose)
        case "add", _:
            return _split_sum(operands, purpose)
    return None


def _unless_zero(exponent: View, rests: Sequence[View], purpose: Purpose) -> View:
    """A term whose weight is zero must not set the scale of a sum."""
    weights = [rest for rest in rests if rest.name != "one" and set(rest.labels) <= set(exponent.labels)]
    if purpose == "numerator" or not weights:
        return exponent
    return where(apply("!=", product(weights), ZERO), exponent, _NOTHING)


def _split_product(operation: Operation, purpose: Purpose) -> Split | None:
    splits = [_split(factor, purpose) for factor in operation.operands]
    if not any(splits):
        return None
    exponent = add(split.exponent for split in splits if split)
    rests = [split.rest if split else factor for split, factor in zip(splits, operation.operands, strict=True)]
    summed = {label: size for label, size in operation.core.items() if label in exponent.labels}
    if not summed:
        return Split(exponent, product(rests, operation.core))
    exponent = _unless_zero(exponent, [rest for rest in rests if rest.labels], purpose)
    top = reduce("max", exponent, summed)
    return Split(top, product([apply("exp", subtract(exponent, top)), *rests], operation.core))


def _split_sum(terms: Sequence[View], purpose: Purpose) -> Split | None:
    splits = [_split(term, purpose) for term in terms]
    if purpose == "logarithm" and not all(splits):
        # Beside an ordinary term, one that underflows does no harm.
        splits = [_split(term, "denominator") for term in terms]
    if not any(splits):
        return None
    parts = [split or Split(ZERO, term) for split, term in zip(splits, terms, strict=True)]
    if len(parts) == 2 and parts[0].rest == parts[1].rest and parts[0].rest.name == "one":
        first, second = sorted((part.exponent for part in parts), key=lambda exponent: exponent != ZERO)
        return Split(apply("softplus", second) if first == ZERO else apply("logaddexp", first, second), parts[0].rest)
    exponents = [_unless_zero(part.exponent, [part.rest], purpose) for part in parts]
    top = fold(lambda left, right: apply("maximum", left, right), exponents)
    rests = (product([_exp(subtract(at, top)), part.rest]) for at, part in zip(exponents, parts, strict=True))
    return Split(top, add(rests))
