"""The properties that no relation states, one row each."""

from dataclasses import dataclass

from derive.expressions.base import Expression, Node, clash, node
from derive.expressions.statements import Statement


@node
class HasProperty(Statement):
    """The subject has a property of the table `PROPERTIES`."""

    subject: Node
    name: str

    def __post_init__(self) -> None:
        row, subject = PROPERTIES[self.name], self.subject
        if row.square and isinstance(subject, Expression) and subject.rows != subject.cols:
            raise clash(f"call {{}} {row.spellings[0]}", subject, hint="it must be square")


@dataclass(frozen=True)
class Property:
    name: str
    spellings: tuple[str, ...]  # what follows "is"; the first is printed
    square: bool = False  # only a square matrix can have it


# fmt: off
PROPERTIES = {row.name: row for row in (
    Property("integer", ("an integer", "integer", "a whole number", "integers")),  # of each entry
    Property("permutation", ("a permutation matrix", "permutation matrices", "a permutation"), square=True),
    Property("diagonal", ("diagonal",), square=True),
    Property("lower_triangular", ("lower triangular", "lower-triangular"), square=True),
    Property("upper_triangular", ("upper triangular", "upper-triangular"), square=True),
)}
# fmt: on
