"""Turn sums over rows and entries into matrix notation."""

from typing import Any

from derive import expressions as e
from derive.algebra.indices.entries import Opener
from derive.algebra.indices.gathering import Gatherer, NoMatrixFormError, flip
from derive.expressions import Expression
from derive.expressions.forms import has


def vectorise(expression: Expression) -> Expression:
    """∑ᵢ (xᵢᵀw − yᵢ)² becomes ‖Xw − y‖². A sum that has no matrix form stays as it is."""
    return e.declared(without_sums(expression), e.context_of(expression))


def without_sums(expression: Expression) -> Expression:
    done: dict[int, tuple[Any, Any]] = {}

    def visit(part: Any) -> Any:
        if id(part) not in done:
            done[id(part)] = part, (isinstance(part, e.Sum) and nest(part)) or part.map_children(visit)
        return done[id(part)][1]

    def nest(total: e.Sum) -> Expression | None:
        opener = Opener(total, visit)
        row, col = opener.invent(total.rows), opener.invent(total.cols)
        try:
            axes = [index for index in (row, col) if index is not None]
            array = Gatherer(opener.invented).gather(opener.entry(total, row, col), *axes)
        except NoMatrixFormError:
            return None
        # Trading one remaining sum for another is worth it only to be rid of unit vectors.
        remaining = [part.index for part in array.walk() if isinstance(part, e.Sum)]
        if total.index in remaining or (remaining and not has(total, e.Identity)):
            return None
        return array if array.axes == total.axes else flip(array)

    return visit(expression)


def stacked(entry: Expression, *indices: e.Index) -> Expression:
    """The array with these scalars as entries, or the matrix with these columns, as one sum over unit vectors."""
    units = [e.Entry(e.Identity(index.size), None, index) for index in indices]
    if not entry.is_scalar:
        body: Expression = e.MatMul(entry, e.Transpose(units[0]))
    else:
        body = e.Multiply(entry, units[0] if len(units) == 1 else e.MatMul(units[0], e.Transpose(units[1])))
    for index in reversed(indices):
        body = e.Sum(body, index)
    return without_sums(body)
