"""Functions of one number: an exact rational, a ball, a jet or a variate. Results stay exact where they can."""

import math
import operator
from collections.abc import Callable
from functools import cache, lru_cache, reduce
from typing import Any

import sympy
from flint import acb, arb, ctx, fmpq

from derive.errors import UnsupportedError
from derive.expressions import FUNCTIONS
from numeric.oracle.values.budget import EXACT_BITS, Imprecise, Undefined
from numeric.oracle.values.jets import ONE, ZERO, Jet, primal
from numeric.oracle.values.variates import Derived, Variate

HALF = fmpq(1, 2)
# The signs of left − right for which a comparison holds.
SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


@lru_cache(1024)
def rational(value: sympy.Rational) -> fmpq:
    return fmpq(int(value.p), int(value.q))


def sign(number: fmpq | arb) -> int:
    if number > 0:
        return 1
    if number < 0:
        return -1
    if number == 0:
        return 0
    raise Imprecise("a sign cannot be told from rounding")


def is_nonzero(number: Any) -> bool:
    """Certainly so. For a ball, `!=` is true only if it excludes zero."""
    return type(number) is not Variate and number != 0


def is_tight(number: Any, scale: Any = 1) -> bool:
    """Whether at least half of the working bits are right, relative to `scale`."""
    return type(number) is fmpq or number.rad() * arb((1, ctx.prec // 2)) <= scale


def to_float(number: fmpq | arb) -> float:
    return float(arb(number))


def midpoint(number: fmpq | arb) -> fmpq:
    """Exactly, unless it is too small or too large to be written out: then 0."""
    if isinstance(number, fmpq):
        return number
    mantissa, exponent = number.mid().man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent) if abs(exponent) < 10 * ctx.prec else ZERO


def bounded(number: Any) -> Any:
    """Give up exactness before a rational grows without bound."""
    if type(number) is Jet:
        return Jet(number.level, bounded(number.value), {key: bounded(part) for key, part in number.partials.items()})
    return arb(number) if type(number) is fmpq and number.height_bits() > EXACT_BITS else number


def _lifted(name: str, plain: Callable[[Any], Any], slope: Callable[[Any, Any], Any]) -> Callable[[Any], Any]:
    """Extend a function of rationals and balls to jets and variates. `slope` takes the argument and the value."""

    def function(number: Any) -> Any:
        if type(number) is Jet:
            value = function(number.value)
            return number.chained(value, slope(number.value, value))
        if type(number) is Variate:
            return number.sources.new(Derived(name, function, number))
        return plain(number)

    return function


def _ball(method: str, exact: dict[int, fmpq]) -> Callable[[Any], Any]:
    def function(number: fmpq | arb) -> fmpq | arb:
        if type(number) is fmpq and number.q == 1 and int(number.p) in exact:
            return exact[int(number.p)]
        return getattr(arb(number), method)()

    return function


def _reciprocal(number: fmpq | arb) -> fmpq | arb:
    if sign(number) == 0:
        raise Undefined("it divides by zero")
    return 1 / number


def _log(number: fmpq | arb) -> fmpq | arb:
    if sign(number) <= 0:
        raise Undefined("it takes the logarithm of a number that is not positive")
    return ZERO if number == 1 else arb(number).log()


def _kink(number: Any, slope: Any) -> Any:
    if type(primal(number)) is Variate:
        return slope
    if sign(primal(number)) == 0:
        raise Undefined("it is differentiated at a kink")
    return slope


def _flat(number: Any, _: Any) -> Any:
    if type(primal(number)) is Variate:
        raise UnsupportedError("the numeric check cannot differentiate a jump of a random variable")
    return _kink(number, ZERO)


_any_reciprocal = _lifted("a reciprocal", _reciprocal, lambda _, value: -value * value)
_any_log = _lifted("log", _log, lambda number, _: reciprocal(number))
exp = _lifted("exp", _ball("exp", {0: ONE}), lambda _, value: value)
signum = _lifted("sign", lambda number: fmpq(sign(number)), _flat)
absolute = _lifted("abs", abs, lambda number, _: _kink(number, signum(number)))
sin = _lifted("sin", _ball("sin", {0: ZERO}), lambda number, _: cos(number))
cos: Callable[[Any], Any] = _lifted("cos", _ball("cos", {0: ONE}), lambda number, _: -sin(number))


def _as_exponential(number: Any) -> tuple[Any, Any] | None:
    """c and q, for a variate c·exp(q) such as a Gaussian density."""
    if type(number) is not Variate or len(number.terms) > 1:
        return None
    ((key, factor),) = number.terms.items()
    sources = [number.sources[used] for used in key]
    exponents = [source.argument for source in sources if isinstance(source, Derived) and source.name == "exp"]
    return (factor, sum(exponents, ZERO)) if len(exponents) == len(sources) else None


def reciprocal(number: Any) -> Any:
    form = _as_exponential(number)
    return _reciprocal(form[0]) * exp(-form[1]) if form else _any_reciprocal(number)


def log(number: Any) -> Any:
    if type(number) is Jet:
        return number.chained(log(number.value), reciprocal(number.value))
    form = _as_exponential(number)
    return _log(form[0]) + form[1] if form else _any_log(number)


def integer_power(base: Any, exponent: int) -> Any:
    if exponent < 0:
        return integer_power(reciprocal(base), -exponent)
    if exponent < 2:
        return base if exponent else ONE
    if type(base) is Jet:
        lower = integer_power(base.value, exponent - 1)
        return base.chained(lower * base.value, lower * exponent)
    if exponent.bit_length() > 64:
        return power(absolute(base), arb(exponent)) * (signum(base) if exponent % 2 else ONE)
    # By squaring, since a ball's own power is not a number when the ball contains zero.
    half = bounded(integer_power(base, exponent // 2))
    return half * half * base if exponent % 2 else half * half


def _root(base: fmpq | arb, exponent: fmpq | arb) -> fmpq | arb:
    """A power of a base that is not negative."""
    if sign(base) < 0:
        raise Undefined("it takes a root or a real power of a negative number")
    if sign(base) == 0:
        if sign(exponent) < 0:
            raise Undefined("it divides by zero")
        return ZERO if sign(exponent) else ONE
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q <= 64:
        order = int(exponent.q)
        root = fmpq(base.p.root(order), base.q.root(order))
        if root**order == base and exponent.height_bits() <= 64:
            return integer_power(root, int(exponent.p))
    return arb(base) ** arb(exponent)


def power(base: Any, exponent: Any) -> Any:
    """A real power, whose base must not be negative."""
    if type(exponent) is Jet or type(exponent) is Variate:
        return exp(exponent * log(base))
    if type(base) is Jet:
        value = power(base.value, exponent)
        return base.chained(value, value * exponent * reciprocal(base.value))
    if form := _as_exponential(base):
        return _root(form[0], exponent) * exp(form[1] * exponent)
    if type(base) is Variate:
        return base.sources.new(Derived("a root", lambda number: power(number, exponent), base, exponent))
    return _root(base, exponent)


def maximum(left: Any, right: Any) -> Any:
    gap = left - right
    if type(primal(gap)) is not Variate and is_nonzero(primal(gap)):
        return left if primal(gap) > 0 else right
    return (left + right + absolute(gap)) * HALF


def indicator(gap: Any, comparison: str) -> Any:
    """1 if the gap compares so with zero, and 0 if not."""
    side = signum(gap)
    square = side * side
    parts = {-1: (square - side) * HALF, 0: ONE - square, 1: (square + side) * HALF}
    return sum((parts[wanted] for wanted in SIGNS[comparison]), ZERO)


def _bell(number: Any) -> Any:
    """The slope of erf."""
    return exp(-number * number) * (2 / arb.const_sqrt_pi())


def _arc_slope(number: Any, _: Any) -> Any:
    return reciprocal(power(1 - number * number, HALF))


def _gamma(number: Any) -> fmpq | arb:
    is_factorial = type(number) is fmpq and number.q == 1 and 0 < number <= 1000
    return fmpq(math.factorial(int(number.p) - 1)) if is_factorial else arb(number).gamma()


@cache
def _polygamma(order: int) -> Callable[[Any], Any]:
    name = "digamma" if order == 0 else "a derivative of digamma"
    return _lifted(name, lambda number: acb(number).polygamma(order).real, lambda at, _: _polygamma(order + 1)(at))


def _floor(number: Any) -> fmpq:
    whole = number.floor() if type(number) is fmpq else number.floor().unique_fmpz()
    if whole is None:
        raise Imprecise("a floor cannot be told from rounding")
    return fmpq(whole)


gamma = _lifted("Γ", _gamma, lambda number, value: value * _polygamma(0)(number))
_PRIMITIVES: dict[Any, Callable[[Any], Any]] = {
    sympy.exp: exp,
    sympy.log: log,
    sympy.Abs: absolute,
    sympy.sign: signum,
    sympy.sin: sin,
    sympy.cos: cos,
    sympy.atan: _lifted("arctan", _ball("atan", {0: ZERO}), lambda number, _: reciprocal(number * number + 1)),
    sympy.asin: _lifted("arcsin", _ball("asin", {0: ZERO}), _arc_slope),
    sympy.acos: _lifted("arccos", _ball("acos", {1: ZERO}), lambda number, _: -_arc_slope(number, _)),
    sympy.erf: _lifted("erf", _ball("erf", {0: ZERO}), lambda number, _: _bell(number)),
    sympy.erfc: _lifted("erfc", _ball("erfc", {0: ONE}), lambda number, _: -_bell(number)),
    sympy.erfinv: _lifted("probit", _ball("erfinv", {0: ZERO}), lambda _, value: reciprocal(_bell(value))),
    sympy.gamma: gamma,
    sympy.loggamma: _lifted("lgamma", _ball("lgamma", {1: ZERO, 2: ZERO}), lambda number, _: _polygamma(0)(number)),
    sympy.floor: _lifted("floor", _floor, lambda number, value: _flat(number - value, value)),
}


def _compiled(formula: sympy.Expr) -> Callable[[Any], Any]:
    if formula.is_Symbol:
        return lambda number: number
    if formula.is_Rational:
        constant = rational(formula)
        return lambda _: constant
    if formula is sympy.pi:
        return lambda _: arb.pi()
    first, *others = parts = [_compiled(part) for part in formula.args]
    if formula.is_Add:
        return lambda number: reduce(operator.add, [part(number) for part in parts])
    if formula.is_Mul:
        return lambda number: math.prod([part(number) for part in others], start=first(number))
    if formula.is_Pow and formula.exp.is_Integer:
        whole = int(formula.exp)
        return lambda number: integer_power(first(number), whole)
    if formula.is_Pow:
        return lambda number: power(first(number), others[0](number))
    if formula.func is sympy.polygamma:
        return lambda number: _polygamma(int(formula.args[0]))(others[0](number))
    if formula.func not in _PRIMITIVES:
        raise UnsupportedError(f"the numeric check cannot evaluate {formula.func}")
    outer = _PRIMITIVES[formula.func]
    return lambda number: outer(first(number))


@cache
def elementwise(name: str) -> Callable[[Any], Any]:
    """A function of the table, from its formula alone: the row's derivative and NumPy form are what gets checked."""
    row = FUNCTIONS[name]
    formula = _compiled(row.formula)

    def function(number: Any) -> Any:
        value = primal(number)
        for comparison, bound in () if type(value) is Variate else row.domain:
            if sign(value - bound) not in SIGNS[comparison]:
                raise Undefined(f"it takes {name} of a number outside its domain")
        return formula(number)

    return function
