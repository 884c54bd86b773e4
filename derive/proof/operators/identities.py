"""Expressions with operators, restated in fewer or plainer ones. Each has the same value wherever the first has one."""

from collections.abc import Callable

import sympy

from derive import expressions as e
from derive.expressions import operation
from derive.expressions.building import count, filled, identity, number, times, transpose
from derive.expressions.forms import bare, constant_value, has
from derive.expressions.sizes import length_of
from derive.proof.matrix_rules import chain, determinant_factors, product, square_factors, terms_of
from derive.proof.operators.series import matrix_series
from derive.proof.properties import Properties

_MULTIPLICATIVE = ("spectral_norm", "nuclear_norm")  # over a Kronecker product
_LONGEST_POWER = 16


def is_square(matrix: e.Expression) -> bool:
    return matrix.rows == matrix.cols


def one_like(matrix: e.Expression) -> e.Expression:
    return identity(length_of(matrix.rows))


def restated(item: e.Expression, known: Properties) -> e.Expression | None:
    match item.map_children(lambda child: bare(child) if isinstance(child, e.Expression) else child):
        case e.Operation() as plain:
            return _operation(plain, known)
        case e.Rank(e.Operation("kron", (left, right))):
            return e.Rank(left) * e.Rank(right)
        case e.Rank(e.Operation("pinv", (inner,)) | e.Transpose(inner)):
            return e.Rank(inner)
        case e.Trace(e.Operation("logm", (inner,))):
            return e.Apply("log", e.Determinant(inner))
        case e.Determinant(matrix):
            return _by_factors(determinant_factors(matrix, lambda _: False), _determinant, e.Determinant)
        case e.Inverse(matrix):
            return _by_factors([(factor, 1) for factor in square_factors(matrix)[::-1]], _inverse, e.Inverse)
        case e.Entry(e.Operation("eigenvalues" | "singular_values" as name, operands), e.Number(1)):
            return operation("eigenvalue_max" if name == "eigenvalues" else "spectral_norm", *operands)
        case e.ExtremeEntry(which, e.Operation("eigenvalues", operands)):
            return operation(f"eigenvalue_{which}", *operands)
        case e.ExtremeEntry("max", vector) if -1 not in known.signs(vector):
            return e.Norm(vector, sympy.oo)
        case e.Series() as plain:
            return matrix_series(plain, known)
        case e.Reduction(conditions=()) as plain:
            return _over_spectrum(plain, known)
    return None


def _by_factors(
    factors: list[tuple[e.Expression, int]],
    special: Callable[[e.Expression], e.Expression | None],
    plain: Callable[[e.Expression], e.Expression],
) -> e.Expression | None:
    found = [special(bare(factor)) for factor, _ in factors]
    if not any(found):
        return None
    values = (value or plain(factor) for value, (factor, _) in zip(found, factors, strict=True))
    return product([value if n == 1 else value**n for value, (_, n) in zip(values, factors, strict=True)])


def _determinant(matrix: e.Expression) -> e.Expression | None:
    match matrix:
        case e.Operation("kron", (left, right)) if is_square(left) and is_square(right):
            sides = ((left, right), (right, left))
            return product([e.Determinant(one) ** count(length_of(other.rows)) for one, other in sides])
        case e.Operation("expm", (inner,)):
            return e.Apply("exp", e.Trace(inner))
        case e.Operation("sqrtm", (inner,)):
            return e.Apply("sqrt", e.Determinant(inner))
        case e.Operation("matrix_power", (inner, exponent)):
            return e.Power(e.Determinant(inner), exponent)
    return None


def _inverse(matrix: e.Expression) -> e.Expression | None:
    match matrix:
        case e.Operation("kron", (left, right)) if is_square(left) and is_square(right):
            return operation("kron", e.Inverse(left), e.Inverse(right))
        case e.Operation("expm", (inner,)):
            return operation("expm", -inner)
    return None


def gram_factor(matrix: e.Expression, known: Properties) -> e.Expression | None:
    """The B of a matrix that is written BᵀB."""
    scalars, arrays = chain(matrix)
    half = len(arrays) // 2
    if scalars or not half or len(arrays) % 2:
        return None
    return product(arrays[half:]) if known.same(product(arrays[:half]), transpose(product(arrays[half:]))) else None


def _operation(item: e.Operation, known: Properties) -> e.Expression | None:
    if known.lower.integers.chooses_case(item):
        top, bottom = item.operands
        if item.name == "root":
            return item.meaning if known.signs(top) == {1} else None
        is_inside = top.axes == bottom.axes and all(-1 not in known.signs(side) for side in (bottom, top - bottom))
        return item.meaning if is_inside else None
    if (meaning := item.meaning) is not None:
        return meaning
    match item:
        case e.Operation("kron", (left, e.Operation("kron", (middle, right)))):
            return operation("kron", operation("kron", left, middle), right)
        case e.Operation(name, (e.Operation("kron", sides),)) if name == "pinv" or name in _MULTIPLICATIVE:
            first, second = (operation(name, side) for side in sides)
            return operation("kron", first, second)
        case e.Operation("pinv", (matrix,)):
            return _pseudo_inverse(matrix, known)
        case e.Operation("matrix_power", (matrix, exponent)):
            return _constant_power(matrix, exponent)
        case e.Operation("expm", (e.Operation("logm", (inner,)),)):
            return inner
        case e.Operation("logm", (e.Operation("expm", (inner,)),)) if known.is_symmetric(inner):
            return inner
        case e.Operation("logm", (e.Inverse(inner),)):
            return -operation("logm", inner)
        case e.Operation("sqrtm", (e.Inverse(inner),)):
            return e.Inverse(operation("sqrtm", inner))
        case e.Operation("eigenvalue_min", (matrix,)):
            return -operation("eigenvalue_max", -matrix)
        case e.Operation("eigenvalue_max" | "eigenvalues" as name, (matrix,)):
            return _eigenvalues(name, matrix, known)
        case e.Operation("spectral_norm", (e.Inverse(inner),)):
            return number(1) / operation("singular_min", inner)
        case e.Operation("spectral_norm", (matrix,)) if factor := gram_factor(matrix, known):
            return operation("spectral_norm", factor) ** 2
        case e.Operation("eigenvalue_moduli", (matrix,)) if known.holds(e.HasProperty(matrix, "real_spectrum")):
            return e.Apply("abs", operation("eigenvalues", matrix))
        case e.Operation("adjugate", (matrix,)) if known.is_invertible(matrix):
            return e.Determinant(matrix) * e.Inverse(matrix)
        case e.Operation("polar", (matrix,)) if known.has_full_column_rank(matrix):
            return matrix @ e.Inverse(operation("sqrtm", matrix.T @ matrix))
    return None


def _pseudo_inverse(matrix: e.Expression, known: Properties) -> e.Expression | None:
    if isinstance(matrix, e.Operation) and matrix.name == "pinv":
        return matrix.operands[0]
    if is_square(matrix) and known.is_invertible(matrix):
        return e.Inverse(matrix)
    if matrix.is_scalar:
        return None
    if known.has_full_column_rank(matrix):
        return times(e.Inverse(e.MatMul(matrix.T, matrix)), matrix.T) if matrix.rows else None
    if known.has_full_column_rank(matrix.T):
        return times(matrix.T, e.Inverse(e.MatMul(matrix, matrix.T))) if matrix.cols else None
    factor = gram_factor(matrix, known)
    return factor and times(operation("pinv", factor), transpose(operation("pinv", factor)))


def _constant_power(matrix: e.Expression, exponent: e.Expression) -> e.Expression | None:
    value = constant_value(exponent)
    if value is None or value.denominator > 2 or abs(value) > _LONGEST_POWER:
        return None
    base = matrix if value.denominator == 1 else operation("sqrtm", matrix)
    return base**value.numerator if value else one_like(matrix)


def _eigenvalues(name: str, matrix: e.Expression, known: Properties) -> e.Expression | None:
    """The spectrum moves with a multiple of the identity, and that of a 2 × 2 matrix has a formula."""
    shape = operation(name, matrix).axes
    terms = terms_of(matrix)
    shifts = [term for term in terms if all(isinstance(array, e.Identity) for array in chain(term)[1])]
    if shifts and (rest := [term for term in terms if term not in shifts]):
        shift = e.Add(tuple(product([number(1), *chain(term)[0]]) for term in shifts))
        return operation(name, e.Add(tuple(rest)) if rest[1:] else rest[0]) + shift * filled(1, shape)
    if matrix.rows == 2:
        trace = e.Trace(matrix)
        spread = e.Apply("sqrt", trace * trace - 4 * e.Determinant(matrix))
        upper, lower = (trace + spread) / 2, (trace - spread) / 2
        return upper if name == "eigenvalue_max" else e.Block(((upper,), (lower,)))
    scalars, arrays = chain(matrix)
    if scalars and known.signs(scale := product(scalars)) == {1}:
        return scale * operation(name, product(arrays))
    if name == "eigenvalues":
        return None
    if factor := gram_factor(matrix, known):
        return operation("spectral_norm", factor) ** 2
    match matrix:
        case e.Inverse(inner) | e.Negate(e.Inverse(inner)) if known.definiteness(inner) == {1}:
            return number(-1) / operation(name, inner if scalars else -inner)
    return None


def _over_spectrum(item: e.Reduction, known: Properties) -> e.Expression | None:
    """∑ᵢ f(λᵢ(A)) is tr f(A), and ∏ᵢ f(λᵢ(A)) is det f(A), whether or not A can be diagonalised."""
    body = e.unfold(item.body)
    entries = {part for part in body.walk() if isinstance(part, e.Entry) and item.index in part.free_indices}
    match [*entries]:
        case [e.Entry(e.Operation("eigenvalues" | "singular_values" as name, (matrix,)), row) as value] if (
            row == item.index and item.index not in matrix.free_indices and body.is_scalar
        ):
            pass
        case _:
            return None
    is_sum = isinstance(item, e.Sum)
    if is_sum and body == e.Apply("sqrt", value) and name == "eigenvalues" and (factor := gram_factor(matrix, known)):
        return operation("nuclear_norm", factor)
    if name == "singular_values":
        if body == value and is_sum:
            return operation("nuclear_norm", matrix)
        if body == value and is_square(matrix):
            return e.Apply("abs", e.Determinant(matrix))
        # AᵀA has their squares, and perhaps some more zeros.
        if item.index.size != matrix.cols and not _vanishes_at_zero(body if is_sum else body - 1, value, known):
            return None
        matrix = matrix.T @ matrix
    if is_sum and isinstance(body, e.Apply) and body.function == "log":
        inner = _lifted(body.operand, value, matrix, name == "singular_values")
        return inner and e.Apply("log", e.Determinant(inner))
    lifted = _lifted(body, value, matrix, name == "singular_values")
    return lifted and (e.Trace(lifted) if is_sum else e.Determinant(lifted))


def _vanishes_at_zero(body: e.Expression, value: e.Expression, known: Properties) -> bool:
    at_zero = e.substitute(body, {value: number(0)})
    below = (part.args[-1] for part in at_zero.walk() if isinstance(part, e.Divide | e.Inverse))
    plain = not has(at_zero, e.Apply)
    plain &= all((constant_value(part.exponent) or 0) > 0 for part in at_zero.walk() if isinstance(part, e.Power))
    return plain and all(0 not in known.signs(part) for part in below) and not known.lower(at_zero).poly


def _lifted(body: e.Expression, value: e.Entry, matrix: e.Expression, squared: bool) -> e.Expression | None:
    """The same function of the matrix as the body is of the value, or of its square."""
    if not isinstance(value.row, e.Index) or value.row not in body.free_indices:
        return body * one_like(matrix)
    match body:
        case e.Entry() if not squared:
            return matrix
        case e.Power(base, e.Number(order)) if squared and base == value and order % 2 == 0 and order:
            return matrix ** (order // 2)
        case e.Power(e.Apply("sqrt", square), e.Number(2)):
            return _lifted(square, value, matrix, squared)
        case e.Power(base, exponent) if value.row not in exponent.free_indices:
            inner = _lifted(base, value, matrix, squared)
            is_whole = isinstance(exponent, e.Number) and exponent.value.is_Integer
            # A fractional power of a Jordan block at zero has no value, though its eigenvalues have one.
            return inner and (operation("matrix_power", inner, exponent) if is_whole or exponent.symbols else None)
        case e.Add() | e.Negate() | e.Multiply() | e.Divide() | e.Inverse() | e.Apply("exp"):
            parts = [_lifted(part, value, matrix, squared) for part in body.args]
            return _as_matrices(body, [part for part in parts if part]) if all(parts) else None
    return None


def _as_matrices(body: e.Expression, parts: list[e.Expression]) -> e.Expression:
    match body:
        case e.Multiply():
            return times(*parts)
        case e.Divide():
            return times(parts[0], e.Inverse(parts[1]))
        case e.Apply():
            return operation("expm", *parts)
    return body.func(*parts)
