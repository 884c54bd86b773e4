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
    # The classes of functions. Each is about all arguments together, apart from indices.
    Property("smooth", ("differentiable", "smooth", "continuous", "twice differentiable", "integrable",
                        "continuously differentiable", "twice continuously differentiable")),
    Property("linear", ("linear",)),
    Property("affine", ("affine",)),
    Property("convex", ("convex",)),
    Property("concave", ("concave",)),
    Property("strictly_convex", ("strictly convex",)),
    Property("strictly_concave", ("strictly concave",)),
    Property("increasing", ("increasing", "non-decreasing", "nondecreasing", "monotonically increasing")),
    Property("decreasing", ("decreasing", "non-increasing", "nonincreasing", "monotonically decreasing")),
    Property("strictly_increasing", ("strictly increasing", "strictly monotonically increasing")),
    Property("strictly_decreasing", ("strictly decreasing", "strictly monotonically decreasing")),
    Property("invertible", ("invertible", "bijective", "a bijection", "one-to-one")),
    Property("even", ("even",)),
    Property("odd", ("odd",)),
    Property("positive", ("positive",)),
    Property("non_negative", ("non-negative", "nonnegative")),
    Property("density", ("a density", "a probability density", "densities", "probability densities", "a pdf")),
    Property("regular", ("a regular family",)),  # of densities, which may be differentiated under their integral
    # What an operator needs in order to have a real value.
    Property("real_spectrum", ("a matrix with real eigenvalues",), square=True),
    Property("principal_root", ("a matrix with a principal square root",), square=True),
)}
# fmt: on
