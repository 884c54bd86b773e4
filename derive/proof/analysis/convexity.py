"""Convexity, by the rules of composition. A function is only called convex if the set where it is defined is too."""

from collections.abc import Sequence
from typing import NamedTuple

from derive import expressions as e
from derive.expressions.building import transpose
from derive.expressions.forms import constant_value
from derive.proof.analysis.classes import classes_in
from derive.proof.analysis.unknowns import Unknown
from derive.proof.indexform.atoms import NON_NEGATIVE, POSITIVE, Signs
from derive.proof.indexform.signs import of_product, of_sum, sign_of
from derive.proof.matrix_rules import chain, product
from derive.proof.properties import Properties

# A bend is given as the signs of the second derivative along a line: {1} is strictly convex, and {0} affine.
UNKNOWN, FLAT, UP, DOWN = (frozenset(ways) for ways in ((-1, 0, 1), (0,), (0, 1), (-1, 0)))


class Shape(NamedTuple):
    way: int
    increases: bool


SHAPES = {name: Shape(1, True) for name in ("exp", "softplus", "relu")}
SHAPES |= {"abs": Shape(1, False), "cosh": Shape(1, False), "log": Shape(-1, True), "sqrt": Shape(-1, True)}
_CLASSES = {"convex": 1, "strictly_convex": 1, "concave": -1, "strictly_concave": -1}


def _turned(bend: Signs) -> Signs:
    return of_product((bend, sign_of(-1)))


class Convexity:
    """Of each entry of an expression, in one unknown."""

    def __init__(self, properties: Properties, facts: Sequence[e.Statement], unknown: Unknown) -> None:
        self.properties, self.lower, self.unknown = properties, properties.lower, unknown
        self.classes = {function: _CLASSES[name] for function, name in classes_in(facts) if name in _CLASSES}

    def is_fixed(self, item: e.Node) -> bool:
        return self.unknown.symbol not in item.symbols

    def scaled(self, bend: Signs, factor: e.Expression) -> Signs:
        found = bend if bend == FLAT else of_product((bend, self.properties.signs(factor)))
        return UNKNOWN if {1, -1} <= found else found

    def of(self, item: e.Expression) -> Signs:
        if self.is_fixed(item) or isinstance(item, e.Symbol):
            return FLAT
        match item:
            case e.Notation(body=inner):
                return self.of(inner)
            case e.Transpose(inner) | e.Entry(inner) | e.Trace(inner):
                return self.of(inner) | FLAT
            case e.Add(terms):
                return of_sum(map(self.of, terms))
            case e.Negate(operand):
                return _turned(self.of(operand))
            case e.Sum(body, _, conditions) if all(map(self.is_fixed, conditions)):
                return self.of(body) | (FLAT if conditions else frozenset())
            case e.Multiply(left, right) | e.MatMul(left, right) if self.is_fixed(left) or self.is_fixed(right):
                return self.scaled(self.of(right), left) if self.is_fixed(left) else self.scaled(self.of(left), right)
            case e.Divide(top, bottom) if self.is_fixed(bottom):
                return self.scaled(self.of(top), bottom)
            case e.Multiply(left, e.Apply("log", right)) if left == right and self.of(left) == FLAT:
                return UP
            case e.Multiply(left, right) if left == right:
                return self._of_square(left)
            case e.Multiply(e.Multiply(_, left) | e.Negate(left) as first, right) if item.is_scalar and (
                isinstance(first, e.Negate) or self.is_fixed(first.args[0])
            ):
                bend = self.of(e.Multiply(left, right))
                return _turned(bend) if isinstance(first, e.Negate) else self.scaled(bend, first.args[0])
            case e.MatMul() if item.is_scalar:
                return self._of_form(item)
            case e.Power(e.Norm(operand, order), exponent) if order == constant_value(exponent) == 2:
                return self._of_square(operand, whole=True)
            case e.Power(base, exponent) if (value := constant_value(exponent)) is not None:
                if value > 0 and value % 2 == 0:
                    return self._of_square(base) if value == 2 else self._composed(Shape(1, False), base)
                if value.denominator != 1 and value > 0:
                    return self._composed(Shape(1, False) if value > 1 else Shape(-1, True), base)
            case e.Norm(operand):
                return self._composed(Shape(1, False), operand)
            case e.Apply("log", operand):
                return self.of_log(operand)
            case e.Apply(function, operand) if function in SHAPES:
                return self._composed(SHAPES[function], operand)
            case e.Call(function, arguments, False) if function in self.classes:
                is_affine = all(self.of(argument) == FLAT for argument in arguments)
                return FLAT | sign_of(self.classes[function]) if is_affine else UNKNOWN
            case e.Extremum(which, left, right):
                wanted = UP if which == "max" else DOWN
                return wanted if self.of(left) | self.of(right) <= wanted else UNKNOWN
        return UNKNOWN

    def _composed(self, shape: Shape, operand: e.Expression) -> Signs:
        inner, outer = self.of(operand), FLAT | sign_of(shape.way)
        return outer if inner == FLAT or (shape.increases and inner <= outer) else UNKNOWN

    def _is_shift(self, item: e.Expression) -> bool:
        """Whether it is the unknown or its negative, plus a constant."""
        symbol = self.unknown.symbol
        return item.axes == symbol.axes and any(
            all(symbol not in cell.symbols for cell in self.lower.everywhere(other))
            for other in (item - symbol, item + symbol)
        )

    def _of_square(self, base: e.Expression, whole: bool = False) -> Signs:
        if self.of(base) != FLAT:
            return UNKNOWN
        return POSITIVE if (whole or base.is_scalar) and self._is_shift(base) else UP

    def _of_form(self, item: e.MatMul) -> Signs:
        """uᵀMu, for an affine u."""
        scalars, (first, *middle, last) = chain(item)
        if not all(map(self.is_fixed, scalars + middle)) or last.cols is not None or self.of(last) != FLAT:
            return UNKNOWN
        if first.axes != last.axes[::-1] or any(self.lower.everywhere(transpose(first) - last)):
            return UNKNOWN
        found = self.properties.definiteness(product(middle)) if middle else POSITIVE
        found = of_product([found, *map(self.properties.signs, scalars)])
        return UNKNOWN if {1, -1} <= found else found if self._is_shift(last) else found | FLAT

    def of_log(self, item: e.Expression) -> Signs:
        """The bend of its logarithm."""
        if self.is_fixed(item):
            return FLAT
        is_split = all(self.properties.signs(part) == POSITIVE for part in item.args if isinstance(part, e.Expression))
        match item:
            case e.Notation(body=inner):
                return self.of_log(inner)
            case e.Apply("exp", operand):
                return self.of(operand)
            case e.Apply("sigmoid", operand) | e.Add((e.Number(1), e.Negate(e.Apply("sigmoid", operand)))):
                return DOWN if self.of(operand) == FLAT else UNKNOWN
            case e.Determinant(matrix) if self.properties.definiteness(matrix) == POSITIVE:
                scalars, (first, *others) = chain(matrix)
                if isinstance(first, e.Inverse) and not others and all(map(self.is_fixed, scalars)):
                    return UP if self.of(first.operand) == FLAT else UNKNOWN
                return DOWN if self.of(matrix) == FLAT else UNKNOWN
            case e.Apply("sqrt", operand):
                return self.of_log(operand)
            case e.Multiply(left, right) | e.Divide(left, right) if is_split:
                second = self.of_log(right)
                return of_sum([self.of_log(left), second if isinstance(item, e.Multiply) else _turned(second)])
            case e.Product(body, _, ()) if self.properties.signs(body) == POSITIVE:
                return self.of_log(body)
            case e.Power(base, exponent) if self.is_fixed(exponent) and self.properties.signs(base) == POSITIVE:
                return self.scaled(self.of_log(base), exponent)
            case e.Add(terms) if is_split and all(self.of_log(part) <= NON_NEGATIVE for part in terms):
                return UP
            case e.Sum(body, _, ()) if self.properties.signs(body) == POSITIVE and self.of_log(body) <= NON_NEGATIVE:
                return UP
        return DOWN if self.of(item) <= DOWN else UNKNOWN
