"""Enclose the integral of a traced function: FLINT's rigorous quadrature, and a bound on what lies beyond it."""

import contextlib
from collections.abc import Callable
from typing import Any

from flint import acb, arb, ctx, fmpq

from derive.errors import UnsupportedError
from numeric.oracle.analysis import germs
from numeric.oracle.analysis.tracing import unknown, with_values, within
from numeric.oracle.values import scalars
from numeric.oracle.values.budget import PRECISIONS, Undefined, precision
from numeric.oracle.values.jets import ONE, ZERO
from numeric.oracle.values.variates import Derived, Variate

_REACHES = (3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 48, 128, 512, 4096)  # of log t
_MOST_EVALUATIONS = 20_000
_SPECIAL = ("erf", "erfc", "Γ", "lgamma", "digamma")  # they take longer
_NO_VALUE = acb("nan")
Analytic = Callable[[acb, bool], acb]  # if asked to, it gives no value where it is not analytic


def _of_positive(method: Callable[[acb], acb]) -> Analytic:
    return lambda z, _: method(z) if z.real > 0 else _NO_VALUE


def _within_one(method: Callable[[acb], acb]) -> Analytic:
    return lambda z, _: method(z) if abs(z.real) < 1 else _NO_VALUE


_FUNCTIONS: dict[str, Analytic] = {
    "a reciprocal": lambda z, _: 1 / z,
    "exp": lambda z, _: z.exp(),
    "log": _of_positive(acb.log),
    "abs": lambda z, analytic: z.real_abs(analytic),
    "sign": lambda z, analytic: z.real_sgn(analytic),
    "floor": lambda z, analytic: z.real_floor(analytic),
    "sin": lambda z, _: z.sin(),
    "cos": lambda z, _: z.cos(),
    "arctan": lambda z, _: z.atan() if abs(z.imag) < 1 or z.real != 0 else _NO_VALUE,
    "arcsin": _within_one(acb.asin),
    "arccos": _within_one(acb.acos),
    "erf": lambda z, _: z.erf(),
    "erfc": lambda z, _: z.erfc(),
    "Γ": _of_positive(acb.gamma),
    "lgamma": _of_positive(acb.lgamma),
    "digamma": _of_positive(acb.digamma),
}


def _function(source: Any) -> Analytic:
    if not isinstance(source, Derived):
        raise UnsupportedError("the numeric check can only integrate polynomials and Gaussians in several variables")
    if source.exponent is not None:
        exponent = acb(source.exponent)
        return _of_positive(lambda z: z**exponent)
    if source.name not in _FUNCTIONS:
        raise UnsupportedError(f"the numeric check cannot integrate {source.name}")
    return _FUNCTIONS[source.name]


def _with_exponentials_joined(number: Variate) -> Any:
    """One exponential in each term, since a product of wide balls that grow and decay bounds nothing."""
    sources: Any = number.sources
    total = ZERO
    for key, factor in number.terms.items():
        growth = [source.argument for used in key if getattr(source := sources[used], "name", "") == "exp"]
        others = tuple(used for used in key if getattr(sources[used], "name", "") != "exp")
        total = total + sources.polynomial({others: factor}) * scalars.exp(sum(growth, ZERO))
    return total


class Integrand:
    def __init__(self, number: Any, variable: int) -> None:
        number = _with_exponentials_joined(number) if type(number) is Variate else number
        self.variable, self.calls = variable, 0
        sources: list[tuple[int, Any]] = (
            [(used, number.sources[used]) for used in within(number)] if type(number) is Variate else []
        )
        self.steps = [
            (used, _function(source), self._terms(source.argument)) for used, source in sources if used != variable
        ]
        self.result = self._terms(number)
        special = sum(getattr(source, "name", "") in _SPECIAL for _, source in sources)
        self.cost = 60 * special + 3 * sum(
            3 + len(terms) for terms in [self.result, *(terms for *_, terms in self.steps)]
        )

    @staticmethod
    def _terms(number: Any) -> list[tuple[tuple[int, ...], acb]]:
        terms = number.terms if type(number) is Variate else {(): number}
        return [(key, acb(factor)) for key, factor in terms.items()]

    def __call__(self, point: acb, analytic: bool) -> acb:
        values = {self.variable: point}
        self.calls += 1

        def total(terms: list[tuple[tuple[int, ...], acb]]) -> acb:
            found = acb(0)
            for key, term in terms:
                for used in key:
                    term = term * values[used]
                found += term
            return found

        for used, function, terms in self.steps:
            values[used] = value = function(total(terms), analytic)
            if not value.is_finite():
                return _NO_VALUE
        return total(self.result)


def _between(number: Any, variable: int, start: Any, end: Any, budget: Any) -> arb:
    integrand = Integrand(number, variable)
    if not integrand(acb(start) + (acb(end) - acb(start)) * fmpq(37, 101), False).is_finite():
        raise Undefined("the integrand is not defined on the whole range")
    most = min(_MOST_EVALUATIONS, budget.left // integrand.cost // 2)
    tolerances: Any = {"abs_tol": arb((1, -germs.BITS)), "rel_tol": arb((1, -germs.BITS - 40))}
    found = acb.integral(integrand, acb(start), acb(end), eval_limit=max(most, 1), **tolerances).real
    budget.spend(min(integrand.calls * integrand.cost, budget.left))
    if not found.is_finite():
        raise Undefined("no bound on the integral was found: its integrand has a pole, or varies too fast")
    return found


def _to_end(number: Variate, variable: int, middle: Any, end: Any, way: int) -> arb:
    """From the middle to an end that is infinite (None) or singular, as t runs from 1 to ∞."""
    sources = number.sources

    def germ(start: arb | None) -> germs.Germ:
        frame = germs.Frame(start, 4, sources.budget)
        if end is None:
            return germs.germ_of(number, variable, (frame.variable() + -ONE) * fmpq(way) + middle)
        return germs.germ_of(number, variable, frame.variable(-1) * (middle - end) + end) * frame.variable(-2)

    eventual = germ(None)
    germs.refuse_divergence(eventual, "the integral")
    is_slow = eventual.rest and eventual.rest[0][:1] and eventual.rest[0][0][0] == germs.LOG
    for reach in _REACHES[_REACHES.index(16) if is_slow else 0 :]:

        def of_power(power: Any, logs: Any, reach: int = reach) -> arb:
            return arb((power - 1) * reach).gamma_upper(arb(logs + 1)) / arb(power - 1) ** arb(logs + 1)

        with contextlib.suppress(germs.Coarse):
            beyond = germs.tail(germ(arb(reach).exp()), of_power)
            break
    else:
        raise germs.Coarse
    logarithm, s = unknown(sources)
    stretch = scalars.exp(s if end is None else -s)
    point = (stretch - ONE) * fmpq(way) + middle if end is None else stretch * (middle - end) + end
    near = _between(with_values(number, {variable: point}) * stretch, logarithm, 0, reach, sources.budget)
    return (near + beyond) * (ONE if end is None else abs(end - middle))


def quadrature(number: Variate, variable: int, low: Any, high: Any) -> Any:
    """An end that is None is infinite."""
    with precision(min(ctx.prec, PRECISIONS[0])):
        integrand, budget = Integrand(number, variable), number.sources.budget
        margin = acb(arb(0, 2**-30), arb(0, 2**-30))
        regular = [end is not None and integrand(margin + end, True).is_finite() for end in (low, high)]
        if all(regular):
            return _between(number, variable, low, high, budget)
        if low is None or high is None:
            middle = ZERO if low is high else low + ONE if high is None else high - ONE
        else:
            middle = (low + high) * scalars.HALF
        return sum(
            _between(number, variable, middle, end, budget) * way
            if is_regular
            else _to_end(number, variable, middle, end, way)
            for end, way, is_regular in zip((low, high), (-1, 1), regular, strict=True)
        )
