"""Exact expectations of variates: by moments, by enumeration, and by closed forms for Gaussians."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from flint import arb

from derive.errors import UnsupportedError
from numeric.oracle.values import matrices
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.jets import ONE, ZERO
from numeric.oracle.values.scalars import HALF, exp, integer_power, is_nonzero, power, reciprocal, sign
from numeric.oracle.values.variates import Basic, Derived, Monomial, Sources, Variate, given, terms_of


@dataclass
class Law:
    """The joint law of the sources.

    Each of the `cumulants` is a weight and some directions. It nudges a mixed cumulant, to show whether a
    result depends on one that the hypotheses leave open. A nudged law need not exist, so it refutes nothing.
    """

    sources: Sources
    cumulants: list[tuple[Any, list[dict[int, Any]]]] = field(default_factory=list)
    _means: dict[Monomial, Any] = field(default_factory=dict)

    def expectation(self, number: Any) -> Any:
        total = self._mean(number)
        if self.cumulants and type(number) is Variate:
            degree = number.degree if number.is_polynomial() else math.inf
            for weight, directions in self.cumulants:
                if len(directions) <= degree:
                    total = total + weight * self._mean(reduce(_slope, directions, number))
        return total

    def _mean(self, number: Any) -> Any:
        if type(number) is not Variate:
            return number
        self.sources.budget.spend(5 * len(number.terms))
        total = ZERO
        for key, factor in number.terms.items():
            if key not in self._means:
                self._means[key] = self._mean_of_monomial(key)
            total = total + factor * self._means[key]
        return total

    def _mean_of_monomial(self, key: Monomial) -> Any:
        self.sources.budget.spend(30)
        factors = [(self.sources[number], count) for number, count in Counter(key).items()]
        functions = [source for number in key if isinstance(source := self.sources[number], Derived)]
        if not functions:
            return math.prod(_moment(source, count) for source, count in factors if isinstance(source, Basic)) * ONE
        whole = Variate(self.sources, {key: ONE})
        for function in functions:
            for number, source in function.argument.basics().items():
                if source.outcomes:
                    return sum(chance * self._mean(given(whole, {number: value})) for value, chance in source.outcomes)
        rest = self.sources.polynomial({tuple(n for n in key if isinstance(self.sources[n], Basic)): ONE})
        if all(function.name == "exp" for function in functions):
            return self._mean_with_exponential(rest, sum(function.argument for function in functions))
        return self._mean_with_kink(rest, functions)

    def _mean_with_exponential(self, rest: Any, exponent: Any) -> Any:
        """𝔼[rest · exp(q)] for a quadratic q: completing the square gives another Gaussian."""
        if type(exponent) is not Variate:
            return exp(exponent) * self._mean(rest)
        if exponent.degree > 2 or not exponent.is_polynomial():
            raise _no_closed_form("exp")
        basics = exponent.basics()
        numbers = list(basics)
        variances = matrices.diagonal(matrices.array((source.variance for source in basics.values()), -1))
        linear = matrices.array((exponent.terms.get((number,), ZERO) for number in numbers), -1, 1)
        precision = matrices.inverse(variances)
        for pair in (key for key in exponent.terms if len(key) == 2):
            row, column = map(numbers.index, pair)
            precision[row, column] -= exponent.terms[pair]
            precision[column, row] -= exponent.terms[pair]
        if any(sign(value) <= 0 for value in matrices.minor_sums(precision)):
            raise Undefined("an expectation is infinite")
        covariance = matrices.inverse(precision)
        lower, spreads = matrices.factorised(covariance)
        fresh = matrices.array((self.sources.new(Basic(spread)) for spread in spreads), -1, 1)
        shifted = given(rest, dict(zip(numbers, (covariance @ linear + lower @ fresh).flat, strict=True)))
        height = exp(exponent.terms.get((), ZERO) + (linear.T @ covariance @ linear).item() * HALF)
        return height * power(matrices.determinant(variances @ precision), -HALF) * self._mean(shifted)

    def _mean_with_kink(self, rest: Any, functions: list[Derived]) -> Any:
        """𝔼 of a polynomial times |g| or sign(g), for one affine g, through the moments of a truncated Gaussian."""
        line, signs = functions[0].argument, 0
        for function in functions:
            same = [way for way in (1, -1) if matrices.vanishes(function.argument - line * way)]
            if function.name not in ("abs", "sign") or not same or line.degree > 1 or not line.is_polynomial():
                raise _no_closed_form(function.name)
            rest, signs = rest * (line if function.name == "abs" else same[0]), signs + 1
        if signs % 2 == 0:
            return self._mean(rest)
        centre = line.terms.get((), ZERO)
        noise = line - centre
        variance = self._mean(noise * noise)
        if not is_nonzero(variance):
            raise _no_closed_form("sign")
        # Given that the noise is t, each source moves by its regression on the noise.
        t = self.sources.new(Basic(variance))
        moved = {}
        for number in line.basics():
            source = Variate(self.sources, {(number,): ONE})
            moved[number] = source + (t - noise) * (self._mean(source * noise) * reciprocal(variance))
        total = ZERO
        (last,) = t.used()
        for key, factor in terms_of(given(rest, moved)).items():
            others = self._mean(self.sources.polynomial({tuple(n for n in key if n != last): factor}))
            total = total + others * _signed_moment(key.count(last), centre, variance)
        return total


def _no_closed_form(name: str) -> UnsupportedError:
    return UnsupportedError(f"the numeric check has no exact value for this expectation, with {name} of a Gaussian")


def _moment(source: Basic, order: int) -> Any:
    if order <= 2:
        return source.variance if order == 2 else ZERO
    if source.outcomes:
        return sum(chance * integer_power(value, order) for value, chance in source.outcomes)
    return ZERO if order % 2 else integer_power(source.variance, order // 2) * math.prod(range(1, order, 2))


def _signed_moment(order: int, centre: Any, variance: Any) -> Any:
    """𝔼[tⁿ sign(centre + t)] for a centred Gaussian t, by parts."""
    width = arb(2 * variance).sqrt()
    ratio = centre / width
    if order == 0:
        return ratio.erf()
    edge = integer_power(-centre, order - 1) * (-ratio * ratio).exp() * width / arb.const_sqrt_pi()
    return edge + (order - 1) * variance * _signed_moment(order - 2, centre, variance) if order > 1 else edge


def _slope(number: Any, direction: dict[int, Any]) -> Any:
    """The derivative along a direction in the basic sources."""
    if type(number) is not Variate:
        return ZERO
    sources, total = number.sources, ZERO
    sources.budget.spend(10 * len(number.terms))
    for used in sorted(number.used()):
        source = sources[used]
        if isinstance(source, Basic):
            inner = direction.get(used)
        elif direction.keys().isdisjoint(source.argument.basics()):
            inner = None
        elif source.name == "exp":
            inner = _slope(source.argument, direction) * Variate(sources, {(used,): ONE})
        else:
            raise Undefined("only the cumulants of smooth functions can be nudged")
        if inner is not None:
            lowered = {
                key[: key.index(used)] + key[key.index(used) + 1 :]: factor * key.count(used)
                for key, factor in number.terms.items()
                if used in key
            }
            total = total + sources.polynomial(lowered) * inner
    return total
