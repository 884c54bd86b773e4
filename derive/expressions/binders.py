"""Nodes that bind symbols: integrals, series, limits and optima. With them, ∞, O(·) and ∝."""

from dataclasses import field
from typing import Literal

from derive.caching import cached_property
from derive.errors import UnsupportedError
from derive.expressions.base import Expression, Node, clash, node
from derive.expressions.leaves import Index, Symbol
from derive.expressions.operations import Block, common_axes
from derive.expressions.sizes import SCALAR, Axes
from derive.expressions.statements import Statement


@node
class Infinity(Expression):
    """A bound, the point of a limit or its value. −∞ is its `Negate`."""


@node
class Order(Expression):
    """O(body): some term that is at most a constant times the body, as a variable tends to a point.

    Unless they are given, `orders` infers them.
    """

    body: Expression
    variable: Symbol | None = None
    point: Expression | None = None
    is_little: bool = False  # o(body): its ratio to the body tends to 0

    def _axes(self) -> Axes:
        return self.body.axes


class Binder(Expression):
    """Binds the variables `bound` in all its fields but those named in `outside`."""

    body: Expression

    def _axes(self) -> Axes:
        return self.body.axes

    def _free(self, kind: str) -> frozenset:
        outer = [part for name in self.outside if isinstance(part := getattr(self, name), Node)]
        within = frozenset().union(*(getattr(child, kind) for child in self.args)) - set(self.bound)
        return within.union(*(getattr(part, kind) for part in outer))

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return self._free("symbols")

    @cached_property
    def free_indices(self) -> frozenset[Index]:
        return self._free("free_indices")


@node
class Accumulation(Binder):
    """An integral or a series. Without bounds, it runs over all values of the variable."""

    body: Expression
    variable: Symbol
    lower: Expression | None = None
    upper: Expression | None = None

    outside = ("lower", "upper")

    @property
    def bound(self) -> tuple[Symbol, ...]:
        return (self.variable,)

    def _axes(self) -> Axes:
        for end in (self.lower, self.upper):
            if end is not None and not (end.is_scalar and self.variable.is_scalar):
                raise clash("let {} run to {}", self.variable, end, hint="only a scalar has bounds")
        return self.body.axes


@node
class Integral(Accumulation):
    """Over a scalar or a vector."""


@node
class Series(Accumulation):
    """Over the integers from `lower` to `upper`. A sum over the places of an array is a `Sum`."""


@node
class Limit(Binder):
    """`side` is "+" for a limit from above, and "-" for one from below."""

    body: Expression
    variable: Symbol
    point: Expression
    side: Literal["", "+", "-"] = ""

    outside = ("point",)

    @property
    def bound(self) -> tuple[Symbol, ...]:
        return (self.variable,)

    def _axes(self) -> Axes:
        common_axes("let {} tend to {}", self.variable, self.point)
        return self.body.axes


@node
class Optimum(Binder):
    """The least or greatest value of a scalar where the constraints hold, or the point that has it.

    The point of several variables is the column of them all. A variable may be an index, as in argmax_k p_k.
    """

    which: Literal["min", "max", "argmin", "argmax"]
    body: Expression
    variables: tuple[Symbol | Index, ...]
    constraints: tuple[Statement, ...] = ()

    @cached_property
    def bound(self) -> tuple[Symbol | Index, ...]:
        """With the i of a constraint wᵢ ≥ 0, which holds for all its places unless the body has it too."""
        limits = (fact for fact in self.constraints if not fact.symbols.isdisjoint(self.variables))
        indices = frozenset[Index]().union(*(fact.free_indices for fact in limits)) - self.body.free_indices
        return *self.variables, *sorted(indices.difference(self.variables), key=lambda index: index.name)

    @property
    def is_point(self) -> bool:
        return self.which.startswith("arg")

    @property
    def is_least(self) -> bool:
        return self.which.endswith("min")

    def _axes(self) -> Axes:
        if not self.body.is_scalar:
            raise clash(f"take the {self.which} of {{}}", self.body, hint="it must be a scalar")
        if not self.is_point:
            return SCALAR
        if len(self.variables) == 1:
            return self.variables[0].axes
        if any(variable.cols is not None for variable in self.variables):
            raise UnsupportedError(f"the {self.which} over a matrix and further variables is no array")
        return Block(tuple((variable,) for variable in self.variables)).axes


@node
class UpTo(Statement):
    """The sides are equal up to a non-zero factor (∝), or a term (+ const), that is free of the `variables`."""

    left: Expression
    right: Expression
    kind: Literal["factor", "term"] = field()  # without this, SymPy's own `kind` would be its default
    variables: tuple[Symbol | Index, ...]

    def __post_init__(self) -> None:
        common_axes("compare {} with {}", self.left, self.right)
