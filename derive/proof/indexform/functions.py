"""The elementwise functions in the index form: each is written in a few others, whose own identities are applied."""

import functools
import math
from fractions import Fraction

import sympy

from derive.expressions.functions import t
from derive.proof.indexform.atoms import POSITIVE, Monomial, NoProofError, Rational
from derive.proof.indexform.factoring import primitive
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.scalars import absolute, exp, log_absolute, pi, sign
from derive.proof.indexform.signs import learn

_MOST_ANGLES, _LONGEST_SHIFT = 6, 12
SINE, COSINE = sympy.sin(t), sympy.cos(t)
_ELEMENTARY = {sympy.exp(t): exp, sympy.log(t): log_absolute, sympy.Abs(t): absolute, sympy.sign(t): sign}
_IN_OTHERS = {
    sympy.erfc(t): 1 - sympy.erf(t),
    sympy.acos(t): sympy.pi / 2 - sympy.asin(t),
    sympy.gamma(t): sympy.exp(sympy.loggamma(t)),
}
_ODD = {sympy.erf(t), sympy.erfinv(t), sympy.asin(t), sympy.atan(t)}
_UNDOES = {sympy.erf(t): sympy.erfinv(t), sympy.erfinv(t): sympy.erf(t)}
# f(t + 1) − f(t)
_STEPS = {sympy.loggamma(t): sympy.log(t), sympy.polygamma(0, t): 1 / t, sympy.polygamma(1, t): -1 / t**2}
# The sine and the cosine of an inverse function.
_SIDES = {
    sympy.asin(t): (t, sympy.sqrt(1 - t**2)),
    sympy.atan(t): (t / sympy.sqrt(1 + t**2), 1 / sympy.sqrt(1 + t**2)),
}
Angle = tuple[Poly, Poly]  # its sine and its cosine


def evaluated(formula: sympy.Expr, argument: Poly) -> Poly:
    """A SymPy formula in one variable, at the argument."""
    ring = argument.ring
    if formula.is_Symbol or formula == sympy.pi:
        return argument if formula.is_Symbol else pi(ring)
    if formula.is_Rational:
        return ring.constant(Fraction(formula.p, formula.q))
    parts = [evaluated(part, argument) for part in formula.args]
    if formula.is_Add or formula.is_Mul:
        return ring.total(parts) if formula.is_Add else math.prod(parts, start=ring.one)
    if formula.is_Pow and parts[1].value is not None:
        return parts[0] ** parts[1].value
    if not formula.is_Function or any(part.value is None for part in parts[:-1]):
        raise NoProofError
    return applied(_of_t(formula.func, formula.args[:-1]), parts[-1])


@functools.cache
def _of_t(function: sympy.FunctionClass, orders: tuple[sympy.Expr, ...]) -> sympy.Expr:
    return function(*orders, t)


def applied(function: sympy.Expr, poly: Poly) -> Poly:
    """One function of t, at a polynomial in its domain."""
    if function in _ELEMENTARY:
        return _ELEMENTARY[function](poly)
    if function in _IN_OTHERS:
        return evaluated(_IN_OTHERS[function], poly)
    if function in (SINE, COSINE):
        return _angle(poly)[function == COSINE]
    if poly.value is not None and (exact := _exact(function, poly.value)) is not None:
        return evaluated(exact, poly)
    if function in _UNDOES and (inner := _argument(poly, _UNDOES[function])) is not None:
        return inner
    if function in _ODD and primitive(poly)[0] < 0:
        return -_atom(function, -poly)
    return _shifted(function, poly) if function in _STEPS else _atom(function, poly)


def _exact(function: sympy.Expr, value: Rational) -> sympy.Expr | None:
    if max(abs(value.numerator), value.denominator) > 200:
        return None
    found = function.subs(t, sympy.Rational(value.numerator, value.denominator))
    plain = all(part.is_Rational or part == sympy.pi for part in found.atoms())
    return found if plain and all(part.func == sympy.log for part in found.atoms(sympy.Function)) else None


def _atom(function: sympy.Expr, poly: Poly) -> Poly:
    atom = poly.ring.atom(*poly.ring.enclose("apply", poly, lambda body, *_: applied(function, body), name=function))
    if function == sympy.erf(t):
        learn(atom + 1, POSITIVE)
        learn(-atom + 1, POSITIVE)
    return atom


def _argument(poly: Poly, function: sympy.Expr) -> Poly | None:
    """The u of a polynomial that is function(u)."""
    is_call = poly.atom and poly.atom[0].kind == "apply" and poly.atom[0].name == function
    return poly.ring.opened(*poly.atom)[0] if poly.atom and is_call else None


def _shifted(function: sympy.Expr, poly: Poly) -> Poly:
    """Step to the first argument met that differs by an integer. Both are positive, and so are all between."""
    ring, offset = poly.ring, poly.terms.get((), 0)
    family = ring.enclose("bracket", poly - math.floor(offset), lambda body, *_: body)[0]
    steps = int(offset - ring.head("anchor", function, family, offset=offset).__dict__["offset"])
    if abs(steps) > _LONGEST_SHIFT:
        return _atom(function, poly)
    between = ring.total(evaluated(_STEPS[function], poly - max(steps, 0) + step) for step in range(abs(steps)))
    return _atom(function, poly - steps) + between * (1 if steps > 0 else -1)


def _added(first: Angle, second: Angle) -> Angle:
    return first[0] * second[1] + first[1] * second[0], first[1] * second[1] - first[0] * second[0]


def multiple(angle: Angle, times: int) -> Angle:
    sine, cosine = functools.reduce(_added, [angle] * abs(times))
    return sine if times > 0 else -sine, cosine


def _opaque(poly: Poly) -> Angle:
    side = 1 if primitive(poly)[0] > 0 else -1
    return _atom(SINE, poly * side) * side, _atom(COSINE, poly * side)


def _angle(poly: Poly) -> Angle:
    """By the addition formulas, unless they would give too many terms."""
    ring, (half_turn,) = poly.ring, pi(poly.ring).terms
    turns = poly.terms.get(half_turn, 0)
    found = ring.zero, ring.one
    if turns and 12 % turns.denominator == 0:
        exact = sympy.pi * sympy.Rational(turns.numerator, turns.denominator)
        found = evaluated(sympy.sin(exact), poly), evaluated(sympy.cos(exact), poly)
        poly -= pi(ring) * turns

    def of_term(monomial: Monomial, value: Rational) -> Angle:
        unit = Poly(ring, {monomial: Fraction(1, value.denominator)})
        for inverse, (sine, cosine) in _SIDES.items():
            if (inner := _argument(unit, inverse)) is not None:
                return multiple((evaluated(sine, inner), evaluated(cosine, inner)), value.numerator)
        return multiple(_opaque(unit), value.numerator)

    if len(poly.terms) > _MOST_ANGLES // 2 or sum(abs(value.numerator) for value in poly.terms.values()) > _MOST_ANGLES:
        return _added(found, _opaque(poly))
    return functools.reduce(_added, (of_term(*term) for term in poly.terms.items()), found)


def circle_laws(body: Poly) -> list[Poly]:
    """Pythagoras's theorem for an angle, and what ties a fraction of an angle to the whole."""
    sine, cosine = angle = _opaque(body)
    laws = [sine * sine + cosine * cosine - 1]
    fraction = next(iter(body.terms.values())).denominator
    for prime in (2, 3):
        if len(body.terms) == 1 and fraction % prime == 0:
            laws += map(Poly.__sub__, multiple(angle, prime), _angle(body * prime))
    return laws
