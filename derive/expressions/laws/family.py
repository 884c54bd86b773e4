"""What a row of the table of laws tells, and the shorthands in which rows are written."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import sympy

from derive.expressions.base import Expression
from derive.expressions.indexed import Entry, Sum
from derive.expressions.leaves import Count, Index, Number, Ones, Pi, Zeros
from derive.expressions.operations import Apply, Multiply
from derive.expressions.sizes import SCALAR, Axes, Size
from derive.expressions.statements import Operator, Relation, Statement


@dataclass(frozen=True)
class Family:
    """A named law with its parameters. A method gives None where there is no closed form."""

    name: ClassVar[str]
    latex: ClassVar[str]
    text: ClassVar[str]
    spellings: ClassVar[tuple[str, ...]]  # in lower case, without hyphens or spaces
    discrete: ClassVar[bool] = False
    # What other authors mean by the last parameter, and how this row's follows from it.
    readings: ClassVar[Mapping[str, Callable[[Expression], Expression]]] = {}

    def axes(self) -> Axes:
        """The shape of a value."""
        return SCALAR

    def parameter_axes(self) -> tuple[Axes, ...]:
        return (SCALAR,) * len(fields(self))

    def requires(self) -> Iterator[Statement]:
        """What the parameters must meet."""
        yield from ()

    def support(self, x: Expression) -> Iterator[Statement]:
        """Where `density` is valid."""
        yield from ()

    def density(self, x: Expression) -> Expression:
        """Of a discrete law, its mass."""
        raise NotImplementedError

    def has_moments(self, order: int) -> Iterator[Statement]:
        """What makes the moments of this order finite."""
        yield from ()

    def mean(self) -> Expression | None:
        return None

    def covariance(self) -> Expression | None:
        return None

    def mean_power(self, s: Expression) -> Expression | None:
        """𝔼[xˢ] for a real s, where it is finite."""
        return None

    def mean_exp(self, t: Expression) -> Expression | None:
        """𝔼[exp(tx)], where it is finite."""
        return None

    def has_mean_exp(self, t: Expression) -> Iterator[Statement]:
        yield from ()

    def cdf(self, x: Expression) -> Expression | None:
        """For x in the support."""
        return None

    def entropy(self) -> Expression | None:
        return None

    def divergence(self, other: Any) -> Expression | None:
        """KL(this ‖ other), for another law of this row."""
        return None


def _applying(name: str) -> Callable[[Expression], Expression]:
    return lambda operand: Apply(name, operand)


exp, log, sqrt, erf, absolute, loggamma, digamma = map(_applying, "exp log sqrt erf abs loggamma digamma".split())  # noqa: SIM905
ZERO, ONE, TWO = (Number(sympy.Integer(value)) for value in range(3))
HALF, TURN = Number(sympy.S.Half), Multiply(TWO, Pi())


def gamma(operand: Expression) -> Expression:
    return exp(loggamma(operand))


def length(size: Size | None) -> Expression:
    return ONE if size is None else Number(size) if size.is_Integer else Count(size)


def total(vector: Expression) -> Expression:
    index = Index("k", vector.rows)
    while any(other.name == index.name for other in vector.free_indices):
        index = Index(f"{index.name}_prime", vector.rows)
    return Sum(Entry(vector, index), index)


def compared(left: Expression, operator: Operator, right: Expression = ZERO) -> Relation:
    """Each entry with a scalar; or a matrix with 0, for `succ`."""
    if not left.is_scalar:
        right = Zeros(*left.axes) if right == ZERO else right * Ones(*left.axes)
    return Relation(left, operator, right)


def positive(*operands: Expression) -> Iterator[Relation]:
    return (compared(operand, ">") for operand in operands)


def definite(matrix: Expression) -> Relation:
    return compared(matrix, ">" if matrix.is_scalar else "succ")


def on_simplex(vector: Expression) -> Iterator[Relation]:
    yield from (compared(vector, ">"), Relation(total(vector), "=", ONE))
