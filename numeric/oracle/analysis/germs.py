"""How a function of t behaves as t grows: its largest terms, and a rigorous bound on the rest.

A scale is the exponential of a combination of tᵏ logᵐt and of log log t, such as t³e⁻²ᵗ. Coefficients that vanish to
the working precision are taken for zero, so the examiner repeats a limit with enough bits to see every term.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import arb, arb_series, ctx, fmpq

from derive.errors import UnsupportedError
from numeric.oracle.analysis.tracing import interpreted
from numeric.oracle.values import scalars
from numeric.oracle.values.budget import Budget, Undefined
from numeric.oracle.values.jets import ONE, ZERO
from numeric.oracle.values.scalars import HALF
from numeric.oracle.values.variates import Derived, Variate

Key: TypeAlias = tuple[fmpq, fmpq]  # k and m
Scale: TypeAlias = tuple[tuple[Key, Any], ...]  # with the fastest growing first
Term: TypeAlias = tuple[Scale, Any]
LOG: Key = (ZERO, ONE)
_LOG_LOG: Key = (ZERO, ZERO)
_TERM_STEPS = 100
BITS = 108  # of an integral or a series; enough for a comparison at the first precision


class Coarse(Undefined):
    """The bound on the rest hides what was asked for. More terms or a later start may help."""

    def __init__(self) -> None:
        super().__init__("no bound was found on how it behaves near an end of its range")


def _is_zero(number: Any) -> bool:
    return not scalars.is_nonzero(number) and scalars.is_tight(number)


def _merged(first: Scale, second: Scale, power: Any) -> Iterator[tuple[Key, Any]]:
    """Both are in order already, and hashing a rational is slow."""
    mine = theirs = 0
    while mine < len(first) or theirs < len(second):
        if theirs == len(second) or (mine < len(first) and first[mine][0] > second[theirs][0]):
            yield first[mine]
            mine += 1
            continue
        key, exponent = second[theirs][0], second[theirs][1] * power
        theirs += 1
        if mine < len(first) and first[mine][0] == key:
            exponent += first[mine][1]
            mine += 1
        if not _is_zero(exponent):
            yield key, exponent


def times(first: Scale, second: Scale, power: Any = 1) -> Scale:
    """The first times a power of the second."""
    return tuple(_merged(first, second, power))


def trend(scale: Scale) -> int:
    """1 if it grows, −1 if it decays, and 0 if it is constant."""
    return scalars.sign(scale[0][1]) if scale else 0


def compared(first: Scale, second: Scale) -> int:
    return next((scalars.sign(exponent) for _, exponent in _merged(first, second, -1)), 0)


def _faster_first(first: Term, second: Term) -> int:
    return compared(second[0], first[0])


_BY_GROWTH = functools.cmp_to_key(_faster_first)


@dataclass(frozen=True)
class Frame:
    """Bounds hold for t ≥ `start`, which is at least 3; without one, for all t that are large enough."""

    start: arb | None
    order: int  # the most terms that are kept
    budget: Budget

    def largest(self, scale: Scale) -> arb:
        """A bound on a scale that does not grow."""
        if not scale:
            return arb(1)
        if trend(scale) > 0:
            raise Coarse
        if self.start is None:
            return arb((1, -ctx.prec))
        start, logarithm = self.start, self.start.log()
        ((k, m), total), *others = scale
        for key, exponent in others:
            less, more = k - key[0], (HALF if key == _LOG_LOG else key[1]) - m  # log log t < √log t
            if not exponent < 0:
                if more > 0 and not less * logarithm > more:
                    raise Coarse
                total = total + abs(exponent) * start ** arb(-less) * logarithm ** arb(more)
        if not total < 0 or (m < 0 and not k * logarithm > -m):
            raise Coarse
        leading = logarithm.log() if (k, m) == _LOG_LOG else start ** arb(k) * logarithm ** arb(m)
        return (total * leading).upper().exp().upper()

    def bound(self, terms: Iterable[Term]) -> Term | None:
        """One term that is at least as large as all these together."""
        sizes = sorted(((scale, arb(value).abs_upper()) for scale, value in terms), key=_BY_GROWTH)
        if not sizes:
            return None
        top = sizes[0][0]
        return top, sum((size * self.largest(times(scale, top, -1)) for scale, size in sizes), arb(0)).abs_upper()

    def germ(self, terms: Iterable[Term] = (), errors: Iterable[Term | None] = ()) -> Germ:
        merged: list[Term] = []
        for scale, value in sorted(terms, key=_BY_GROWTH):
            self.budget.spend(_TERM_STEPS)
            if merged and not compared(merged[-1][0], scale):
                value = merged.pop()[1] + value
            merged.append((scale, value))
        merged = [term for term in merged if not _is_zero(term[1])]
        rests = [error for error in errors if error]
        if not all(arb(value).is_finite() for _, value in merged + rests):
            raise Coarse
        kept = [term for term in merged[: self.order] if all(compared(term[0], scale) >= 0 for scale, _ in rests)]
        return Germ(self, kept, self.bound(rests + merged[len(kept) :]))

    def variable(self, power: int = 1) -> Germ:
        return self.germ([(((LOG, fmpq(power)),), ONE)])

    def of(self, value: Any) -> Germ:
        return value if isinstance(value, Germ) else self.germ([((), value)])


@dataclass(frozen=True)
class Germ:
    frame: Frame
    terms: list[Term]  # the largest first
    rest: Term | None  # what they leave out is at most this in size

    def __add__(self, other: Any) -> Germ:
        other = self.frame.of(other)
        return self.frame.germ(self.terms + other.terms, (self.rest, other.rest))

    def __mul__(self, other: Any) -> Germ:
        other = self.frame.of(other)

        def products(first: list[Term], second: list[Term]) -> list[Term]:
            return [(times(one, two), left * right) for one, left in first for two, right in second]

        mine, theirs = ([germ.rest] if germ.rest else [] for germ in (self, other))
        errors = products(mine, other.terms + theirs) + products(self.terms, theirs)
        return self.frame.germ(products(self.terms, other.terms), errors)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Germ:
        return self * -ONE

    @property
    def size(self) -> Term | None:
        return self.frame.bound(self.terms + ([self.rest] if self.rest else []))

    @property
    def grows(self) -> bool:
        return bool(self.terms) and trend(self.terms[0][0]) > 0

    def reach(self) -> arb:
        """A bound on its size, unless it may grow."""
        return size[1] * self.frame.largest(size[0]) if (size := self.size) else arb(0)

    def factored(self) -> tuple[Term, Germ]:
        """Its leading term, and the δ below 1 in size with which it is that term times 1 + δ."""
        if not self.terms:
            raise Coarse if self.rest else Undefined("it divides by zero, or takes the logarithm of zero")
        scale, value = self.terms[0]
        small = Germ(self.frame, self.terms[1:], self.rest) * self.frame.germ([(times((), scale, -1), 1 / value)])
        if not small.reach() < 1:
            raise Coarse
        return self.terms[0], small

    def sign(self) -> int:
        return scalars.sign(self.factored()[0][1]) if self.terms or self.rest else 0

    def through(self, function: Callable[[arb_series], arb_series]) -> Germ:
        """Taylor's formula with Lagrange's remainder, for a germ that does not grow."""
        frame = self.frame
        centre = next((value for scale, value in self.terms if not scale), ZERO)
        small = Germ(frame, [term for term in self.terms if term[0]], self.rest)
        ball = arb(centre) + arb(0, 1) * small.reach()

        def taylor(point: arb) -> list[arb]:
            try:
                found = function(arb_series([point, 1], prec=frame.order + 1)).coeffs()
            except (ValueError, ZeroDivisionError):
                raise Coarse from None
            return [*found, *[arb(0)] * (frame.order + 1 - len(found))]

        if small.rest and not small.rest[0]:  # it oscillates, so only its range is known
            values = taylor(ball)[0]
            return frame.germ([((), values.mid())], [((), values.rad())])
        total, power = frame.germ(), frame.of(ONE)
        for coefficient in taylor(arb(centre))[:-1]:
            total, power = total + power * coefficient, power * small
        return total + frame.germ((), [(power * taylor(ball)[-1].abs_upper()).size])


def _power(germ: Germ, exponent: Any, is_whole: bool = False) -> Germ:
    (scale, value), small = germ.factored()
    leading = scalars.integer_power(value, exponent) if is_whole else scalars.power(value, exponent)
    series = (small + ONE).through(lambda x: x.inv() if is_whole else (x.log() * arb(exponent)).exp())
    return germ.frame.germ([(times((), scale, exponent), leading)]) * series


def _reciprocal(germ: Germ) -> Germ:
    return _power(germ, -1, is_whole=True)


def _log(germ: Germ) -> Germ:
    (scale, value), small = germ.factored()
    if any(key == _LOG_LOG for key, _ in scale):
        raise UnsupportedError("the numeric check cannot follow the logarithm of a logarithm to a limit")
    growing = [(times((), ((LOG, k), (_LOG_LOG, m))), exponent) for (k, m), exponent in scale]
    return germ.frame.germ([*growing, ((), scalars.log(value))]) + (small + ONE).through(arb_series.log)


def _exp(germ: Germ) -> Germ:
    exponents: Scale = ()
    for scale, value in (term for term in germ.terms if trend(term[0]) > 0):
        k, m = (dict(scale).get(key, ZERO) for key in (LOG, _LOG_LOG))
        if not dict(scale).keys() <= {LOG, _LOG_LOG} or type(k) is not fmpq or type(m) is not fmpq:
            if germ.sign() < 0 and (_reciprocal(germ) * germ.frame.variable()).reach() < 1:
                return germ.frame.germ((), [((((ONE, ZERO), -ONE),), arb(1))])  # it is below exp(−t)
            raise UnsupportedError("the numeric check cannot follow the exponential of an exponential to a limit")
        exponents = times(exponents, (((k, m), value),))
    bounded = Germ(germ.frame, [term for term in germ.terms if trend(term[0]) <= 0], germ.rest)
    return germ.frame.germ([(exponents, ONE)]) * bounded.through(arb_series.exp)


def _wave(function: Callable[[arb_series], arb_series]) -> Callable[[Germ], Germ]:
    return lambda germ: germ.frame.germ((), [((), arb(1))]) if germ.grows else germ.through(function)


def _arctan(germ: Germ) -> Germ:
    if not germ.grows:
        return germ.through(arb_series.atan)
    return -_reciprocal(germ).through(arb_series.atan) + arb.pi() * fmpq(germ.sign(), 2)


def _enveloped(small: Germ, coefficients: list[fmpq]) -> Germ:
    """An asymptotic series whose error is less than its last term."""
    total, power = small.frame.germ(), small.frame.of(ONE)
    for coefficient in coefficients[:-1]:
        total, power = total + power * coefficient, power * small
    return total + small.frame.germ((), [(power * coefficients[-1]).size])


def _erfc(germ: Germ) -> Germ:
    if not germ.grows:
        return germ.through(arb_series.erfc)
    if germ.sign() < 0:
        return -_erfc(-germ) + fmpq(2)
    small = _reciprocal(germ)
    series = _enveloped(small * small, [ONE, -HALF, fmpq(3, 4), fmpq(-15, 8)])
    return _exp(-(germ * germ)) * small * series * (1 / arb.const_sqrt_pi())


def _log_gamma(germ: Germ) -> Germ:
    if germ.sign() <= 0:
        raise Undefined("it takes Γ of a number that is not positive")
    if trend(germ.terms[0][0]) < 0:
        return (germ + ONE).through(arb_series.lgamma) + -_log(germ)
    if not germ.grows:
        return germ.through(arb_series.lgamma)
    small = _reciprocal(germ)
    series = small * _enveloped(small * small, [fmpq(1, 12), fmpq(-1, 360), fmpq(1, 1260)])
    return (germ + -HALF) * _log(germ) + -germ + (2 * arb.pi()).log() / 2 + series


_FUNCTIONS: dict[str, Callable[[Germ], Germ]] = {
    "a reciprocal": _reciprocal,
    "exp": _exp,
    "log": _log,
    "abs": lambda germ: germ * fmpq(germ.sign()) if germ.terms else germ,
    "sign": lambda germ: germ.frame.of(fmpq(germ.sign())),
    "sin": _wave(arb_series.sin),
    "cos": _wave(arb_series.cos),
    "arctan": _arctan,
    "arcsin": lambda germ: germ.through(arb_series.asin),
    "arccos": lambda germ: germ.through(arb_series.acos),
    "erfc": _erfc,
    "erf": lambda germ: -_erfc(germ) + ONE,
    "lgamma": _log_gamma,
    "Γ": lambda germ: _exp(_log_gamma(germ)),
}


def germ_of(number: Any, variable: int, value: Germ) -> Germ:
    """A traced number, with this germ for its unknown."""

    def value_of(used: int, read: Callable[[Any], Any]) -> Germ:
        source = number.sources[used]
        if used == variable:
            return value
        if not isinstance(source, Derived):
            raise UnsupportedError("the numeric check cannot follow two unknowns to a limit")
        argument = value.frame.of(read(source.argument))
        if source.exponent is not None:
            return _power(argument, source.exponent)
        if source.name not in _FUNCTIONS:
            raise UnsupportedError(f"the numeric check cannot follow {source.name} to a limit")
        return _FUNCTIONS[source.name](argument)

    return value.frame.of(interpreted(number, value_of) if type(number) is Variate else number)


def is_summable(scale: Scale) -> bool:
    """Whether it decays faster than some power of t below −1."""
    faster = times(scale, ((LOG, ONE),))
    return trend(faster) < 0 and faster[0][0] >= LOG


def tail(germ: Germ, exactly: Callable[[Any, fmpq], arb | None]) -> arb:
    """A tight ball for its integral from the frame's start on, or for its sum over the integers after that.

    Terms t⁻ᵖ logᵐt decay too slowly to be dropped; `exactly` takes p and m, and gives their part where it can.
    """
    total, others = arb(0), [germ.rest] if germ.rest else []
    for scale, value in germ.terms:
        exponents = dict(scale)
        is_power = exponents.keys() <= {LOG, _LOG_LOG} and is_summable(scale)
        if is_power and (part := exactly(-exponents[LOG], exponents.get(_LOG_LOG, ZERO))) is not None:
            total += part * value
        else:
            others.append((scale, value))
    error = _tail_bound(germ.frame.bound(others), germ.frame)
    if not error < arb((1, -BITS)):
        raise Coarse
    return total + arb(0, 1) * error


def _tail_bound(term: Term | None, frame: Frame) -> arb:
    if term is None:
        return arb(0)
    scale, size = term
    if not is_summable(scale):
        raise Coarse
    assert frame.start is not None
    steepness = (1 - 7 * scale[0][1]) / 8 if scale[0][0] == LOG else fmpq(2)
    return size * frame.largest(times(scale, ((LOG, steepness),))) * frame.start ** arb(1 - steepness) / (steepness - 1)


def refuse_divergence(germ: Germ, what: str) -> None:
    if germ.terms and not is_summable(germ.terms[0][0]):
        raise Undefined(f"{what} does not converge, or too slowly to be bounded")
