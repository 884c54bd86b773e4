"""An equation with an indefinite integral says that its sides have the same derivative."""

from derive import expressions as e
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.expressions.building import number
from derive.tex import syntax as s


def _integrals(value: e.Expression) -> list[e.Integral]:
    """Those without bounds that are terms of it, or multiples of them."""
    match value:
        case e.Integral(lower=None) if value.variable.is_scalar:
            return [value]
        case e.Add() | e.Negate() | e.Multiply():
            return [found for part in value.args for found in _integrals(part)]
        case e.Divide(top):
            return _integrals(top)
    return []


def _variable(left: e.Expression, right: e.Expression, has_constant: bool) -> e.Symbol | None:
    """That of such an integral, if it stands outside the integral too."""
    for integral in (*_integrals(left), *_integrals(right)):
        parts = list(integral.walk())
        is_average = any(isinstance(part, e.Probability | e.Density | e.Average) for part in parts)
        is_plain = not any(isinstance(part, e.Call) for part in parts)
        if integral.variable in left.symbols | right.symbols and not is_average and (has_constant or is_plain):
            return integral.variable
    return None


def _slope(value: e.Expression, variable: e.Symbol, span: s.Span) -> e.Expression:
    def varies(part: e.Expression) -> bool:
        return variable in part.symbols or any(found.variable == variable for found in _integrals(part))

    if not any(found.variable == variable for found in _integrals(value)):
        return e.Derivative(value, variable) if variable in value.symbols else number(0)
    match value:
        case e.Integral(body):
            return body
        case e.Add() | e.Negate():
            return value.map_children(lambda part: _slope(part, variable, span))
        case e.Multiply(first, second) | e.Divide(first, second) if not (varies(first) and varies(second)):
            return value.map_children(lambda part: _slope(part, variable, span) if varies(part) else part)
    raise span.error("chalkproof does not handle a product with an indefinite integral", "", UnsupportedError)


def differentiated(
    at: Elaborator, left: e.Expression, right: e.Expression, has_constant: bool, span: s.Span
) -> e.Relation | None:
    if not (left.is_scalar and right.is_scalar) or (variable := _variable(left, right, has_constant)) is None:
        return None
    at.note(f"the integral is indefinite, so the derivatives by {variable} are compared")
    return e.Relation(_slope(left, variable, span), "=", _slope(right, variable, span))
