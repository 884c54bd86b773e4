"""The few laws from which all others are built, each with the exact mean of a term of `kernels`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from flint import arb, fmpq, fmpz

from derive.errors import LimitError
from numeric.oracle.values import scalars
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.jets import ONE, ZERO, Jet, primal, split
from numeric.oracle.values.scalars import HALF, exp, integer_power, reciprocal
from numeric.oracle.values.variates import Variate, given
from numeric.oracle.worlds.kernels import Kernels, Kink, Term, is_nil, natural, no_closed_form, raised, value_at

_LOG_LEVEL = 1000  # of the jets that turn xˢ into logᵏx·xˢ: above those of any derivative
_LONGEST_HEAD = 400


def through_jets(linear: Callable[[Any], Any], number: Any) -> Any:
    """Apply a linear map that may itself carry derivatives."""
    if type(number) is not Jet:
        return linear(number)
    slopes = (Jet(number.level, ZERO, {key: ONE}) * through_jets(linear, part) for key, part in number.partials.items())
    return sum(slopes, through_jets(linear, number.value))


def _require_positive(number: Any) -> Any:
    if type(primal(number)) is not Variate and scalars.sign(primal(number)) <= 0:
        raise Undefined("a mean is infinite")
    return number


def _gamma_ratio(shape: Any, step: Any) -> Any:
    """Γ(shape + step) / Γ(shape)."""
    _require_positive(shape + step)
    if (count := natural(step)) is not None:
        return math.prod((shape + n for n in range(count)), start=ONE)
    if (count := natural(-step)) is not None:
        return reciprocal(math.prod((shape - n - 1 for n in range(count)), start=ONE))
    loggamma = scalars.elementwise("loggamma")
    return exp(loggamma(shape + step) - loggamma(shape))


def _plain(*numbers: Any) -> list[arb]:
    if any(type(number) in (Jet, Variate) for number in numbers):
        raise no_closed_form("a derivative or a further mean of the distribution function")
    return list(map(arb, numbers))


class Source:
    low: Any = None
    high: Any = None

    def mean(self, number: Any, variate: Variate) -> Any:
        """The mean over this source alone."""
        (source,) = variate.used()
        return through_jets(lambda part: self._mean(part, variate, source) if type(part) is Variate else part, number)

    def _mean(self, number: Variate, variate: Variate, source: int) -> Any:
        total, pending = ZERO, [(self.low, self.high)]
        while pending:
            low, high = pending.pop()
            try:
                terms = Kernels(variate.sources, source, low, high).of(number)
            except Kink as kink:
                pending += [(low, kink.root), (kink.root, high)]
                continue
            variate.sources.budget.spend(200 * sum(2 ** (term.k + term.m) for term in terms))
            for term in terms:
                moment = self._with_logs(term, low, high)
                # A ball keeps the term, so that it is seen if the mean over another source is infinite.
                is_hiding = is_nil(moment) and type(term.c) is Variate and not term.c.is_polynomial()
                total = total + term.c * (arb(0) if is_hiding else moment)
        return total

    def _with_logs(self, term: Term, low: Any, high: Any) -> Any:
        if not term.has("k", "m"):
            return self.moment(term, low, high)
        level = _LOG_LEVEL + 100 - term.k - term.m
        nudge = Jet(level, ZERO, {0: ONE})
        less = (
            term._replace(s=term.s + nudge, k=term.k - 1) if term.k else term._replace(r=term.r + nudge, m=term.m - 1)
        )
        return split(self._with_logs(less, low, high), level)[1].get(0, ZERO)

    def moment(self, term: Term, low: Any, high: Any) -> Any:
        """The mean of a term without its factor and logarithms, over the part of the line between two ends."""
        raise NotImplementedError


@dataclass
class Normal(Source):
    """With mean zero."""

    variance: Any

    def moment(self, term: Term, low: Any, high: Any) -> Any:
        order = natural(term.s)
        if order is None and low is not None and is_nil(low) and high is None and not term.has("r", "t"):
            rate = _require_positive(reciprocal(2 * self.variance) - term.u)  # of x², whose law is a gamma
            height = scalars.power(2 * self.variance * rate, -HALF) * HALF
            return height * _gamma_ratio(HALF, term.s * HALF) * raised(rate, -term.s * HALF)
        if order is None or term.has("r"):
            raise no_closed_form("a reciprocal, a root or a logarithm")
        shrink = reciprocal(_require_positive(1 - 2 * term.u * self.variance)) if term.has("u") else ONE
        variance = self.variance * shrink
        centre = term.t * variance
        height = scalars.power(shrink, HALF) * exp(term.t * centre * HALF)
        ends = [(end, way) for end, way in ((low, 1), (high, -1)) if end is not None]
        moments, edges = [ZERO, ONE], []
        if ends:
            inverse = scalars.power(2 * variance, -HALF)
            tails = [way * scalars.elementwise("erfc")((end - centre) * inverse) for end, way in ends]
            moments[1] = sum(tails, ZERO) * HALF + int(low is None)
            bell = variance * inverse * (1 / arb.const_sqrt_pi())
            edges = [(end, way * bell * exp(-integer_power((end - centre) * inverse, 2))) for end, way in ends]
        for n in range(order):  # by parts
            edge = sum((integer_power(end, n) * size for end, size in edges), ZERO)
            moments.append(centre * moments[-1] + n * variance * moments[-2] + edge)
        return height * moments[-1]


@dataclass
class Gamma(Source):
    """With rate one."""

    shape: Any
    low = ZERO

    def moment(self, term: Term, low: Any, high: Any) -> Any:
        if term.has("r", "u"):
            raise no_closed_form("exp of a square")
        shape, rate = self.shape + term.s, _require_positive(1 - term.t)
        whole = _gamma_ratio(self.shape, term.s) * (raised(rate, -shape) if term.has("t") else ONE)

        def tail(end: Any) -> Any:
            if end is None or is_nil(end):
                return ZERO if end is None else ONE
            if count := natural(shape):
                terms = (integer_power(rate * end, n) * fmpq(1, math.factorial(n)) for n in range(count))
                return exp(-rate * end) * sum(terms, ZERO)
            point, order = _plain(rate * end, shape)
            return point.gamma_upper(order, regularized=1)

        return whole * (tail(low) - tail(high))


@dataclass
class Beta(Source):
    a: Any
    b: Any
    low, high = ZERO, ONE

    def moment(self, term: Term, low: Any, high: Any) -> Any:
        whole = _gamma_ratio(self.a, term.s) * _gamma_ratio(self.b, term.r)
        whole = whole * reciprocal(_gamma_ratio(self.a + self.b, term.s + term.r))
        is_cut = not (low == 0 and high == 1)
        if term.has("u") or (is_cut and term.has("t")):
            raise no_closed_form("exp")
        if not is_cut and not term.has("t"):
            return whole
        a, b, t = _plain(self.a + term.s, self.b + term.r, term.t)
        if not is_cut:
            return whole * t.hypgeom_1f1(a, a + b)
        below, above = (end if end in (0, 1) else arb(end).beta_lower(a, b, regularized=1) for end in (low, high))
        return whole * (above - below)


@dataclass
class Uniform(Source):
    low: Any
    high: Any

    def moment(self, term: Term, low: Any, high: Any) -> Any:
        order = natural(term.s)
        if term.has("r") and low == 0 and high == 1 and self.low == 0 and self.high == 1:
            return Beta(ONE, ONE).moment(term, low, high)
        if term.has("r", "u") or (term.has("t") and order is None):
            raise no_closed_form("exp")

        def primitive(x: Any) -> Any:
            if term.has("t"):
                inverse = reciprocal(term.t)
                parts = (
                    (-1) ** n * math.perm(order, n) * integer_power(x, order - n) * integer_power(inverse, n + 1)  # type: ignore[arg-type, operator]
                    for n in range(order + 1)  # type: ignore[operator]
                )
                return exp(term.t * x) * sum(parts, ZERO)
            if order is None and is_nil(x):
                _require_positive(term.s + 1)
                return ZERO
            if order is None:
                _require_positive(x)
            return scalars.log(x) if is_nil(term.s + 1) else raised(x, term.s + 1) * reciprocal(term.s + 1)

        return (primitive(high) - primitive(low)) * reciprocal(self.high - self.low)


@dataclass
class Finite(Source):
    outcomes: Sequence[tuple[Any, Any]]  # each value, with its probability

    def _mean(self, number: Variate, variate: Variate, source: int) -> Any:
        moves = Kernels(variate.sources, source, None, None).moves
        moving = {key: factor for key, factor in number.terms.items() if any(map(moves, key))}
        rest = variate.sources.polynomial({key: factor for key, factor in number.terms.items() if key not in moving})
        part = variate.sources.polynomial(moving)
        return sum((chance * given(part, {source: value}) for value, chance in self.outcomes), rest)


class Counting(Source):
    """On 0, 1, 2, …. Past its last kink a function has one form; the values before it are corrected one by one."""

    def _mean(self, number: Variate, variate: Variate, source: int) -> Any:
        last = 0
        while True:
            try:
                terms = Kernels(variate.sources, source, last + HALF, None).of(number)
                break
            except Kink as kink:
                if not kink.root < _LONGEST_HEAD:
                    raise LimitError(f"it needs more than {_LONGEST_HEAD} values of a count") from None
                last = int(float(arb(kink.root))) + 1
        if any(term.has(*"rukm") or natural(term.s) is None for term in terms):
            raise no_closed_form("a reciprocal, a root or a logarithm")
        variate.sources.budget.spend(200 * len(terms) * (last + 2))
        total = ZERO
        for term in terms:
            order = int(term.s.p)
            falling = (int(fmpz.stirling_s2(order, n)) * self.falling(n, exp(term.t)) for n in range(order + 1))
            total = total + term.c * sum(falling, ZERO)
        for count in range(last + 1):
            form = sum((value_at(term, fmpq(count)) for term in terms), ZERO)
            total = (
                total
                if number.is_polynomial()
                else total + self.mass(count) * (given(number, {source: fmpq(count)}) - form)
            )
        return total

    def mass(self, count: int) -> Any:
        raise NotImplementedError

    def falling(self, order: int, base: Any) -> Any:
        """𝔼[x(x−1)…(x−order+1)·baseˣ]."""
        raise NotImplementedError


@dataclass
class Poisson(Counting):
    rate: Any

    def mass(self, count: int) -> Any:
        return integer_power(self.rate, count) * exp(-self.rate) * fmpq(1, math.factorial(count))

    def falling(self, order: int, base: Any) -> Any:
        return integer_power(self.rate * base, order) * exp(self.rate * (base - 1))


@dataclass
class Failures(Counting):
    chance: Any

    def mass(self, count: int) -> Any:
        return integer_power(1 - self.chance, count) * self.chance

    def falling(self, order: int, base: Any) -> Any:
        ratio = (1 - self.chance) * base
        spread = integer_power(reciprocal(_require_positive(1 - ratio)), order + 1)
        return self.chance * math.factorial(order) * integer_power(ratio, order) * spread
