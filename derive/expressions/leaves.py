"""Nodes without operands: numbers, symbols, indices and constant matrices."""

from dataclasses import field

import sympy

from derive.caching import cached_property
from derive.expressions.base import Expression, node
from derive.expressions.sizes import Axes, Axis, Size


@node
class Number(Expression):
    value: sympy.Rational
    written: str = field(default="", compare=False)  # a decimal keeps its digits: 0.5, not 1/2


@node
class Pi(Expression):
    pass


@node
class Count(Expression):
    """A size as a scalar: the N of 1/N."""

    size: Size


@node
class Index(Expression):
    """Runs over `size` places. As a scalar it counts from `start`; as a subscript it picks its place."""

    name: str
    size: Size
    start: int = 1

    @cached_property
    def free_indices(self) -> frozenset["Index"]:
        return frozenset({self})


@node
class Symbol(Expression):
    """A real scalar, vector or matrix, or an indexed family of them, which is used through `Member`.

    `label` is its LaTeX, with #1, #2 for a family's indices. It is only spelling, so equality ignores it.
    """

    name: str
    rows: Axis = None
    cols: Axis = None
    family: tuple[Size, ...] = ()
    label: str = field(default="", compare=False)

    def _axes(self) -> Axes:
        return self.rows, self.cols

    @cached_property
    def symbols(self) -> frozenset["Symbol"]:
        return frozenset({self})


@node
class Identity(Expression):
    size: Size

    def _axes(self) -> Axes:
        return self.size, self.size


@node
class Ones(Expression):
    rows: Axis
    cols: Axis = None

    def _axes(self) -> Axes:
        return self.rows, self.cols


@node
class Zeros(Expression):
    rows: Axis
    cols: Axis = None

    def _axes(self) -> Axes:
        return self.rows, self.cols
