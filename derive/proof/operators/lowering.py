"""Operators and ranks in the index form."""

from derive import expressions as e
from derive.proof.indexform import pairing
from derive.proof.indexform.arrays import COL, ROW, Array, slots
from derive.proof.indexform.atoms import ANY_SIGN, NON_NEGATIVE, NoProofError
from derive.proof.indexform.scalars import with_exponent
from derive.proof.indexform.spectra import SIZES, operator
from derive.proof.operators.identities import restated
from derive.proof.partitions import Parting
from derive.proof.properties import Properties

_SQUARE = ("expm", "sinm", "cosm", "logm", "sqrtm", "polar", "adjugate", "pinv", "whole_power", "real_power")
_SPECTRA = ("eigenvalues", "eigenvalue_moduli", "singular_values")


def lower_operators(known: Properties, item: e.Expression, parting: Parting) -> Array | None:
    """None for what the plain rules lower."""
    lower = known.lower
    if (plainer := restated(item, known)) is not None:
        return lower(plainer, parting)
    if not isinstance(item, e.Operation | e.Rank):
        return None
    name = item.name if isinstance(item, e.Operation) else "rank"
    matrix, *others = (lower(operand, parting) for operand in item.args)
    rows, cols = lower.parts[item.rows], lower.parts[item.cols]
    if name == "kron":
        return pairing.kronecker(matrix, others[0], rows, cols)
    if name == "vec":
        return pairing.stacked(matrix, rows)
    axes = slots((ROW, matrix.rows[0]), (COL, matrix.cols[0]))
    if len(axes) < 2 or len(matrix.rows) * len(matrix.cols) > 1:
        return _opaque(name, item, (matrix, *others))
    body = matrix.poly
    if name == "matrix_power":
        name = "whole_power" if item.args[1] in lower.integers else "real_power"
        body = with_exponent(body, others[0].poly)
    elif others:
        raise NoProofError
    if name in _SQUARE:
        value = matrix.map(lambda _: operator(name, body, axes, axes))
        return value.T if name == "pinv" else value
    if name in _SPECTRA and len(rows) == 1 and (own := slots((ROW, rows[0]))):
        return Array(rows, cols, ((operator(name, body, axes, own * 2),),))
    if item.is_scalar:
        return Array.of(operator(name, body, axes))
    raise NoProofError


def _opaque(name: str, item: e.Expression, operands: tuple[Array, ...]) -> Array:
    """A number of which only lemmas tell anything, such as the rank of a block matrix."""
    if item.free_indices or not item.is_scalar:
        raise NoProofError
    ring, known = operands[0].ring, NON_NEGATIVE if name in SIZES else ANY_SIGN
    symbols = frozenset().union(*(cell.symbols for operand in operands for cell in operand))
    return Array.of(ring.atom(ring.head("opaque", name, operands, symbols=symbols, signs=known)))
