"""Nodes that are true or false. A statement holds for every value of its free indices."""

from typing import Literal, TypeAlias

from derive.expressions.base import Expression, Node, clash, node
from derive.expressions.operations import common_axes

Operator: TypeAlias = Literal["=", "!=", "<", "<=", ">", ">=", "succ", "succeq"]
# Of each comparison that works entry by entry: the one that says the same with the sides swapped.
MIRRORED: dict[str, Operator] = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Statement(Node):
    pass


@node
class Relation(Statement):
    """Two sides of one shape, compared entry by entry.

    Arrays are `!=` when some entry differs. `succ` and `succeq` say that left − right is symmetric and
    positive definite, or semidefinite.
    """

    left: Expression
    operator: Operator
    right: Expression

    def __post_init__(self) -> None:
        common_axes("compare {} with {}", self.left, self.right)
        if self.operator in ("succ", "succeq") and self.left.rows != self.left.cols:
            raise clash("call {} definite", self.left, hint="it must be square")


@node
class InSet(Statement):
    """Each entry takes one of a few scalar values, as in y_i ∈ {0, 1}."""

    element: Expression
    values: tuple[Expression, ...]


@node
class Random(Statement):
    """A symbol that is random, with any law that meets the other hypotheses and has the moments in use."""

    variable: Expression


@node
class Gaussian(Statement):
    """A scalar or a column that is normally distributed. Says nothing of joint laws, not even across an index."""

    variable: Expression
    mean: Expression
    covariance: Expression

    def __post_init__(self) -> None:
        common_axes("give {} the mean {}", self.variable, self.mean)
        if self.variable.cols is not None or self.covariance.axes != (self.variable.rows, self.variable.rows):
            raise clash("give {} the covariance {}", self.variable, self.covariance)


@node
class Independent(Statement):
    """Random variables that are mutually independent; one with a free index is independent across it."""

    variables: tuple[Expression, ...]
    identical: bool = False  # they also share one law: i.i.d.
