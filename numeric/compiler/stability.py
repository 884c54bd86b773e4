"""The second phase: forms that stay finite and right where the written ones overflow or cancel.

Most rules rest on `exponents`, which writes a value as exp(exponent) times a rest of moderate size. A logarithm
then needs no exponential, and the exponents of a quotient cancel before one is taken.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from numeric.compiler.algebra import add, apply, as_power, as_product, factors_of, power, product, rebuilt, where
from numeric.compiler.exponents import Purpose, exponential_of, mask_of, one_plus, split_of, unless_zero
from numeric.compiler.tensors import ONE, ZERO, Operation, Rational, Tensor, View, make, rewrite, walk

Powers: TypeAlias = dict[View, Rational]


def stabilised(results: Sequence[View]) -> list[View]:
    return rewrite(rewrite(results, _stable), _finished)


def _stable(tensor: Tensor, operands: tuple[View, ...]) -> View:
    view = rebuilt(tensor, operands)
    rule = {"add": _complement, "log": _logarithm, "power": _reciprocal, "product": _quotient}.get(view.name)
    return rule(view.unscaled).times(view.scale) if rule else view


def _finished(tensor: Tensor, operands: tuple[View, ...]) -> View:
    """Drop the marks that the rules leave for each other, and take σ(t)σ(−t) in one step."""
    match tensor.operation.name:
        case "moderate":
            return operands[0]
        case "damping":
            return apply("exp", operands[0])
    view = rebuilt(tensor, operands)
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


def _complement(view: View) -> View:
    """1 − σ(t) is σ(−t), as with Φ, and eᵗ − 1 has a function of its own."""
    match one_plus(view):
        case (factor, View(name="sigmoid" | "normal_cdf", scale=-1) as term):
            return apply(term.name, term.operands[0].times(-1)).times(factor)
        case (factor, View(name="exp", scale=-1) as term):
            return apply("expm1", *term.operands).times(-factor)
    match view.operands:
        case (View(name="normal_cdf") as upper, View(name="normal_cdf") as lower) if upper.scale == -lower.scale:
            # Far to the right both are 1, so take the mirror image of the interval there.
            side = where(apply(">", add([*upper.operands, *lower.operands]), ZERO), ONE.times(-1), ONE)
            ends = (apply(end.name, product([side, *end.operands])).times(end.scale) for end in (upper, lower))
            return product([side, add(ends)])
    return view


def _logarithm(view: View) -> View:
    exponent, rest = split_of(view.operands[0], "logarithm") or (ZERO, view.operands[0])
    sign = 1
    if rest.scale == 1 and as_power(rest)[1] == -1:
        sign, rest = -1, as_power(rest)[0]
    match one_plus(rest):
        case (1, small):
            return add([exponent, apply("log1p", small).times(sign)])
    return exponent if rest == ONE else add([exponent, apply("log", rest).times(sign)])


def _reciprocal(view: View) -> View:
    base, exponent = as_power(view)
    if exponent > 0:
        return view
    match one_plus(base):
        case (factor, View(name="exp", scale=1) as term):
            sigmoid = apply("sigmoid", term.operands[0].times(-1))
            return product([power(ONE.times(factor), exponent), power(sigmoid, -exponent)])
    if base.name == "exp" and base.scale == 1:
        return power(apply("exp", base.operands[0].times(-1)), -exponent)
    # A sum that can only underflow, such as a mixture of sigmoids, needs the numerators split to the same depth.
    split, numerators = split_of(base, "denominator"), "numerator"
    if not split and base.name == "add":
        split, numerators = split_of(base, "logarithm"), "logarithm"
    if not split:
        return view
    damping = make(Operation("damping", (split.exponent.times(-1),), parameter=numerators))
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
    for rule in (_cancel_in_sums, _meet_dampings, _absorb_in_sigmoids, _split_numerators, _merge_exponentials):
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


def _meet_dampings(powers: Powers) -> None:
    """eᶻ ⊙ Aᵀ(1/Aeᶻ): take the exponentials into the sum that holds their damping."""
    for holder in _having(powers, "add", "product") if _having(powers, "exp") else ():
        sources = set(walk(_dampings_in(holder)))
        moved = [base for base in _having(powers, "exp") if base.operands[0].tensor in sources]
        moved = [base for base in moved if set(base.labels) <= set(holder.labels)]
        if moved and powers[holder] == 1:
            factors = [power(base, powers.pop(base)) for base in moved]
            _multiply(powers, {holder: -1, _taken_inside(holder, factors): 1})


def _dampings_in(view: View) -> list[View]:
    if view.name in ("add", "product"):
        return [damping for operand in view.tensor.operation.operands for damping in _dampings_in(operand)]
    base, exponent = as_power(view)
    return [base] if base.name == "damping" and exponent > 0 else []


def _taken_inside(view: View, factors: list[View]) -> View:
    if view.name == "add":
        return add(_taken_inside(term, factors) for term in view.operands).times(view.scale)
    _, own, core, _, _ = as_product(view)
    whole = product([*own, *factors], core).times(view.scale)
    return _quotient(whole.unscaled).times(whole.scale) if whole.name == "product" else whole


def _absorb_in_sigmoids(powers: Powers) -> None:
    """e⁻ᵗσ(t) is σ(−t)."""
    for sigmoid in _having(powers, "sigmoid"):
        for exponential in _having(powers, "exp"):
            argument = sigmoid.operands[0]
            ratio = _ratio(exponential.operands[0], argument)
            if ratio < 0 and (taken := min(powers[sigmoid], -ratio * powers[exponential])) > 0:
                _multiply(powers, {sigmoid: -taken, exponential: Fraction(taken) / ratio})
                _multiply(powers, {apply("sigmoid", argument.times(-1)): taken})


def _split_numerators(powers: Powers) -> None:
    """A split denominator leaves a damping factor, which whatever is large above the line must meet."""
    purposes = {damping.tensor.operation.parameter for damping in _having(powers, "damping")}
    purpose: Purpose = "logarithm" if "logarithm" in purposes else "numerator"
    for base, exponent in list(powers.items()) if purposes else ():
        if exponent > 0 and base.name not in ("exp", "damping") and (split := split_of(base, purpose)):
            _multiply(powers, {base: -exponent, _moderate(split.rest): exponent})
            _multiply(powers, {apply("exp", split.exponent): exponent})


def _merge_exponentials(powers: Powers) -> None:
    """Add exponents wherever that makes no larger array. Each damping goes first to the term that it came from."""
    for damping in _having(powers, "damping"):
        sources = set(walk([damping]))
        for exponential in _having(powers, "exp"):
            argument, taken = exponential.operands[0], min(powers[damping], powers[exponential])
            both = {*damping.labels, *exponential.labels}
            within = len(both) == len(exponential.labels)
            # The weights of the damping's own sum, as A is in Aeᶻ, have all those axes anyway.
            spanning = [base for base in powers if not within and both <= set(base.labels)]
            weights = [base for base in spanning if mask_of(base).tensor in sources]
            if taken and argument.tensor in sources and (within or weights):
                exponent = add([unless_zero(argument, weights), *damping.operands])
                _multiply(powers, {damping: -taken, exponential: -taken})
                _multiply(powers, {exponential_of(exponent): taken})
    pending = sorted(_having(powers, "exp", "damping"), key=lambda base: len(base.labels))
    while pending:
        widest = pending.pop()
        if group := [base for base in pending if set(base.labels) <= set(widest.labels)]:
            pending = [base for base in pending if base not in group]
            exponent = add(base.operands[0].times(powers.pop(base)) for base in (widest, *group))
            _multiply(powers, {exponential_of(exponent): 1})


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
