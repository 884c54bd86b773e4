"""Symbolic sizes, and shapes made of them."""

from functools import lru_cache
from typing import TypeAlias

import sympy

from derive.errors import InputError
from derive.expressions.names import checked_name

Size: TypeAlias = sympy.Expr
# None is an absent axis: a column is (n, None), a row (None, n) and a scalar (None, None).
Axis: TypeAlias = Size | None
Axes: TypeAlias = tuple[Axis, Axis]
SCALAR: Axes = (None, None)


@lru_cache(1024)
def _named(name: str) -> Size:
    return sympy.Symbol(checked_name(name), integer=True, positive=True)


def size(value: str | int | sympy.Expr) -> Size:
    """Return a size from its name, its value, or an expression such as p + 1."""
    if isinstance(value, str):
        return _named(value)
    if isinstance(value, sympy.Expr) and value.free_symbols:
        return value.xreplace({symbol: size(symbol.name) for symbol in value.free_symbols})
    if isinstance(value, int | sympy.Integer) and value >= 1:
        return sympy.Integer(value)
    raise InputError(f"a size is a name such as 'N' or a positive integer, not {value!r}")


def axis(length: Size) -> Axis:
    """An axis of length one is no axis: an n × 1 matrix is a column."""
    return None if length is sympy.S.One or (type(length) is int and length == 1) else length


def length_of(along: Axis) -> Size:
    return sympy.S.One if along is None else along


@lru_cache(1024)
def describe(axes: Axes) -> str:
    """Name a shape for a message: 'a vector of length N'."""
    rows, cols = (None if along is None else str(along) if along.is_Atom else f"({along})" for along in axes)
    if rows and cols:
        return f"a matrix of shape {rows} × {cols}"
    if rows or cols:
        return f"a {'vector' if rows else 'row vector'} of length {rows or cols}"
    return "a scalar"
