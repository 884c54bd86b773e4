"""Whether an expression is convex in some variables at this point, by rules of composition and exact Hessians."""

from collections.abc import Iterable
from typing import Any

from flint import fmpq

from derive import expressions as e
from derive.expressions.forms import bare
from numeric.oracle.points.equations import degree
from numeric.oracle.values import matrices
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ZERO, split
from numeric.oracle.values.point import in_order

Bend = frozenset[int]  # 1 if it is convex, and −1 if it is concave
UNKNOWN, CONVEX, CONCAVE, AFFINE = map(frozenset[int], ((), (1,), (-1,), (1, -1)))
# The bend of each function, and whether it increases.
_FUNCTIONS = {"exp": (1, True), "softplus": (1, True), "relu": (1, True), "abs": (1, False), "cosh": (1, False)}
_FUNCTIONS |= {"log": (-1, True), "sqrt": (-1, True), "loggamma": (1, False)}


def _common(bends: Iterable[Bend]) -> Bend:
    return AFFINE.intersection(*bends)


def _turned(bend: Bend) -> Bend:
    return frozenset(-way for way in bend)


class Convexity:
    """Of each entry, on the set where it is defined, which is then convex too."""

    def __init__(self, at: Evaluator, variables: Iterable[e.Symbol]) -> None:
        self.at, self.variables = at, frozenset(variables)

    def is_fixed(self, node: e.Node) -> bool:
        return self.variables.isdisjoint(node.symbols)

    def is_affine(self, node: e.Expression) -> bool:
        return degree(node, self.variables) <= 1

    def scaled(self, bend: Bend, factor: e.Expression) -> Bend:
        values = list(self.at.value(factor).flat)
        if all(value >= 0 for value in values):
            return bend
        return _turned(bend) if all(value <= 0 for value in values) else AFFINE if bend == AFFINE else UNKNOWN

    def of(self, node: e.Expression) -> Bend:
        if self.is_affine(node):
            return AFFINE
        if node.is_scalar and degree(node, self.variables) == 2:
            return self._of_quadratic(node)
        match node:
            case e.Notation(body=inner) | e.Transpose(inner) | e.Entry(inner) | e.Trace(inner):
                return self.of(inner)
            case e.Add(terms):
                return _common(map(self.of, terms))
            case e.Negate(operand):
                return _turned(self.of(operand))
            case e.Sum(body, index, conditions) if all(map(self.is_fixed, conditions)):
                return _common([self.of(body) for _ in self.at.over([index], conditions)])
            case e.Multiply(left, right) | e.MatMul(left, right) if self.is_fixed(left) or self.is_fixed(right):
                return self.scaled(self.of(right), left) if self.is_fixed(left) else self.scaled(self.of(left), right)
            case e.Divide(top, bottom) if self.is_fixed(bottom):
                return self.scaled(self.of(top), bottom)
            case e.Multiply(left, right) if self.is_affine(left):  # u log u, and u log(u/q)
                match bare(right):
                    case e.Apply("log", inner) if inner == left:
                        return CONVEX
                    case e.Apply("log", e.Divide(inner, bottom)) if inner == left and self.is_fixed(bottom):
                        return self.scaled(CONVEX, bottom)
            case e.Apply("log", operand):
                return self.of_log(operand)
            case e.Apply("sqrt", e.Add((e.Number(value), e.Power(base, e.Number(2))))) if value > 0:
                return CONVEX if self.is_affine(base) else UNKNOWN
            case e.Apply(function, operand) if function in _FUNCTIONS:
                return self._composed(*_FUNCTIONS[function], operand)
            case e.Norm(operand):
                return self._composed(1, False, operand)
            case e.Extremum(which, left, right):
                return _common([CONVEX if which == "max" else CONCAVE, self.of(left), self.of(right)])
            case e.Power(base, exponent) if self.is_fixed(exponent):
                return self._of_power(base, self.at.number(exponent))
        return UNKNOWN

    def _composed(self, way: int, increases: bool, operand: e.Expression) -> Bend:
        return frozenset({way}) if self.is_affine(operand) or (increases and way in self.of(operand)) else UNKNOWN

    def _of_power(self, base: e.Expression, exponent: Any) -> Bend:
        base = bare(base)
        is_size = isinstance(base, e.Norm) or (isinstance(base, e.Apply) and base.function in ("abs", "relu"))
        if type(exponent) is fmpq and exponent.q == 1 and not is_size:
            return self._composed(1, False, base) if exponent > 0 and exponent.p % 2 == 0 else UNKNOWN
        return (
            self._composed(1, is_size, base)
            if exponent >= 1
            else self._composed(-1, True, base)
            if exponent > 0
            else UNKNOWN
        )

    def _of_quadratic(self, node: e.Expression) -> Bend:
        symbols: list[e.Symbol] = in_order(self.variables & node.symbols)
        entries: Any = {symbol: range(self.at.values[symbol].size) for symbol in symbols}
        inner, count = self.at.varying(entries).varying(entries), sum(map(len, entries.values()))
        slopes = split(inner.number(node), inner.level)[1]
        rows = [split(slopes.get(key, ZERO), inner.level - 1)[1] for key in range(count)]
        hessian = matrices.array([row.get(key, ZERO) for row in rows for key in range(count)], count, count)
        return frozenset(
            way
            for way in (1, -1)
            if all(total > 0 or matrices.vanishes(total) for total in matrices.minor_sums(hessian * fmpq(way)))
        )

    def of_log(self, node: e.Expression) -> Bend:
        """The bend of its logarithm."""
        if self.is_fixed(node):
            return AFFINE
        match node:
            case e.Notation(body=body):
                return self.of_log(body)
            case e.Apply("exp", operand):
                return self.of(operand)
            case e.Apply("sigmoid" | "normal_cdf", operand) if self.is_affine(operand):
                return CONCAVE
            case e.Add((e.Number(1), e.Negate(e.Apply("sigmoid", operand)))) if self.is_affine(operand):
                return CONCAVE
            case e.Power(base, exponent) if self.is_fixed(exponent) and self._keeps_sign(base):
                return self.scaled(self.of_log(base), exponent)
            case e.Power(base, exponent) if self.is_fixed(base):
                return AFFINE if self.is_affine(exponent) else UNKNOWN
            case e.Product(body, index, ()) if self._keeps_sign(node):
                return _common([self.of_log(body) for _ in self.at.over([index])])
            case e.Multiply(left, right) | e.Divide(left, right) if self._keeps_sign(node):
                second = self.of_log(right)
                return self.of_log(left) & (second if isinstance(node, e.Multiply) else _turned(second))
            case e.Add(terms) if self._keeps_sign(node) and 1 in _common(map(self.of_log, terms)):
                return CONVEX
            case e.Sum(body, index, ()) if self._keeps_sign(node):
                return CONVEX & _common([self.of_log(body) for _ in self.at.over([index])])
        return self.of(node) & CONCAVE

    def _keeps_sign(self, node: e.Expression) -> bool:
        """Whether it is positive wherever it is defined, factor by factor."""
        if self.is_fixed(node):
            return all(value > 0 for value in self.at.value(node).flat)
        match node:
            case e.Apply("exp" | "sigmoid" | "normal_cdf") | e.Add((e.Number(1), e.Negate(e.Apply("sigmoid")))):
                return True
            case e.Notation(body=inner) | e.Power(inner):
                return self._keeps_sign(inner)
            case e.Reduction(body, index, ()):
                return all([self._keeps_sign(body) for _ in self.at.over([index])])  # noqa: C419 (the loop must end)
            case e.Add() | e.Multiply() | e.Divide():
                return all(map(self._keeps_sign, node.args))
        return False
