"""Standard theorems, applied to the parts of a claim. Each holds wherever those parts have a value."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy

from derive import expressions as e
from derive.expressions import operation
from derive.expressions.building import count, filled, relation, times, transpose
from derive.expressions.forms import bare
from derive.expressions.laws.family import length
from derive.expressions.sizes import length_of
from derive.proof.matrix_rules import chain, determinant_factors, product, terms_of
from derive.proof.operators.identities import is_square, one_like

_FUNCTIONS = tuple(row.name for row in e.OPERATORS.values() if row.slope)
_NORMS = ("spectral_norm", "nuclear_norm", "induced_1_norm", "induced_inf_norm")
_MOST_PARTNERS = 6


class Lemma(NamedTuple):
    conclusion: e.Statement
    premises: tuple[e.Statement, ...] = ()


Parts = Sequence[e.Expression]


def equal(left: e.Expression, right: e.Expression, *premises: e.Statement) -> Lemma:
    return Lemma(e.Relation(left, "=", right), premises)


def at_most(left: e.Expression, right: e.Expression, *premises: e.Statement) -> Lemma:
    return Lemma(e.Relation(right, ">=", left), premises)


def semidefinite(matrix: e.Expression) -> e.Statement:
    return relation(matrix, "succeq", 0)


def _symmetric(matrix: e.Expression) -> e.Statement:
    return e.Relation(matrix, "=", transpose(matrix))


def _commute(first: e.Expression, second: e.Expression) -> e.Relation:
    return e.Relation(times(first, second), "=", times(second, first))


def _root(item: e.Expression) -> e.Expression:
    return e.Apply("sqrt", item)


def _place(matrix: e.Expression) -> e.Index:
    return e.fresh(e.Index("i", length_of(matrix.rows)), [part for part in matrix.walk() if isinstance(part, e.Index)])


def penrose(matrix: e.Expression, pinv: e.Expression) -> list[e.Statement]:
    """The four equations that only the pseudo-inverse meets."""
    left, right = times(matrix, pinv), times(pinv, matrix)
    return [
        _symmetric(left),
        _symmetric(right),
        e.Relation(times(left, matrix), "=", matrix),
        e.Relation(times(right, pinv), "=", pinv),
    ]


def lemmas_about(part: e.Expression, parts: Parts) -> Iterator[Lemma]:
    match part:
        case e.Operation(_, (matrix, *_)) if len(matrix.shape) == 2:
            yield from _of_operation(part, bare(matrix), parts)
        case e.Determinant(matrix) if matrix.shape:
            factors = (factor for factor, _ in determinant_factors(matrix, lambda _: False))
            for factor in dict.fromkeys([matrix, *factors]):
                yield from _determinant(e.Determinant(factor), factor)
        case e.Sum(body, index, ()):
            yield from _geometric(part, bare(body), index)


def _of_operation(value: e.Operation, matrix: e.Expression, parts: Parts) -> Iterator[Lemma]:
    match value.name:
        case "pinv":
            yield from _pseudo_inverse(value, matrix, parts)
        case "adjugate":
            multiple = e.Determinant(matrix) * one_like(matrix)
            yield from (equal(value @ matrix, multiple), equal(matrix @ value, multiple))
        case "spectral_radius":
            yield from (at_most(value, operation(norm, matrix)) for norm in _NORMS)
        case "eigenvalues" | "eigenvalue_max" | "eigenvalue_min":
            yield from _spectrum(matrix, parts)
        case "singular_min":
            yield from _least_singular_value(value, matrix, parts)
        case "singular_max":
            yield from _norm("spectral_norm", matrix, parts)
        case name if name in _FUNCTIONS:
            yield from _matrix_function(value, matrix, parts)
        case name if name in _NORMS:
            yield from _norm(name, matrix, parts)
            if name.startswith("induced") and sum(isinstance(other, e.Operation | e.Norm) for other in parts) == 2:
                yield from _norm("spectral_norm", matrix, parts)  # through which any two norms compare


def _pseudo_inverse(value: e.Expression, matrix: e.Expression, parts: Parts) -> Iterator[Lemma]:
    yield from map(Lemma, penrose(matrix, value))
    yield equal(matrix.T @ matrix @ value, matrix.T)
    yield equal(value @ matrix @ matrix.T, matrix.T)
    if any(isinstance(other, e.Rank) for other in parts):
        yield equal(e.Trace(matrix @ value), e.Rank(matrix))


def _matrix_function(value: e.Operation, matrix: e.Expression, parts: Parts) -> Iterator[Lemma]:
    alike = [part for part in parts if part.axes == value.axes and part != value]
    functions = [part for part in alike if isinstance(part, e.Operation) and part.name in _FUNCTIONS]
    yield Lemma(_commute(matrix, value))
    for other in [part for part in alike if isinstance(part, e.Symbol)][:_MOST_PARTNERS] + functions[:_MOST_PARTNERS]:
        inner = other.operands[0] if isinstance(other, e.Operation) else other
        yield Lemma(_commute(other, value), (_commute(inner, matrix),))
    scalars, arrays = chain(matrix)
    if len(arrays) > 2 and is_square(arrays[0]) and is_square(arrays[-1]):  # f(VDV⁻¹) = Vf(D)V⁻¹
        inner = e.Operation(value.name, (product([*scalars, product(arrays[1:-1])]), *value.operands[1:]))
        undone = e.Relation(arrays[0] @ arrays[-1], "=", one_like(matrix))
        yield equal(value, arrays[0] @ inner @ arrays[-1], undone)
    kin = [value, *(other for other in functions if other.name == value.name)][:_MOST_PARTNERS]
    if value.name == "sqrtm":
        yield equal(value @ value, matrix)
    if value.name in ("sinm", "cosm"):
        yield equal(operation("sinm", matrix) ** 2 + operation("cosm", matrix) ** 2, one_like(matrix))
    if value.name == "expm":
        for other in kin:
            total = operation("expm", matrix + other.operands[0])
            yield equal(value @ other, total, _commute(matrix, other.operands[0]))
    if value.name == "matrix_power":
        yield from _powers(value, matrix, kin)


def _powers(value: e.Operation, matrix: e.Expression, kin: Sequence[e.Operation]) -> Iterator[Lemma]:
    exponent = value.operands[1]
    for other in kin:
        same = e.Relation(matrix, "=", other.operands[0])
        yield equal(value @ other, operation("matrix_power", matrix, exponent + other.operands[1]), same)
        for step in (1, 2):
            yield equal(matrix**step @ value, other, same, e.Relation(exponent + step, "=", other.operands[1]))


def _geometric(total: e.Expression, term: e.Expression, index: e.Index) -> Iterator[Lemma]:
    match term:
        case e.Power(base, exponent) | e.Operation("matrix_power", (base, exponent)) if (
            exponent == index and is_square(base) and index not in base.free_indices and index.start >= 0
        ):
            first, last = (term.func(base, count(index.size) * n + index.start) for n in (0, 1))
            yield equal(times(base - one_like(base), total), last - first)
            yield equal(times(total, base - one_like(base)), last - first)


def _norm(name: str, matrix: e.Expression, parts: Parts) -> Iterator[Lemma]:
    value, (scalars, arrays) = operation(name, matrix), chain(matrix)
    arrays = [] if scalars else arrays
    if len(terms := terms_of(matrix)) > 1:
        yield at_most(value, e.Add(tuple(operation(name, term) for term in terms)))
    for cut in range(1, len(arrays)):
        left, right = product(arrays[:cut]), product(arrays[cut:])
        yield at_most(value, operation(name, left) * operation(name, right))
        if name == "nuclear_norm":
            yield at_most(value, e.Norm(left) * e.Norm(right))
    for part in parts:
        yield from _on_products(name, matrix, part)
    if name in ("spectral_norm", "nuclear_norm"):
        used = {part.name for part in parts if isinstance(part, e.Operation)}
        ranks = [e.Rank(matrix)] if any(isinstance(part, e.Rank) for part in parts) else [*map(length, matrix.axes)]
        yield from (_spectral_norm if name == "spectral_norm" else _nuclear_norm)(matrix, ranks, used)
        yield from _without_orthonormal_ends(value, arrays)


def _spectral_norm(matrix: e.Expression, ranks: Parts, used: set[str]) -> Iterator[Lemma]:
    """`ranks` are bounds on the rank, and `used` the operators that the claim has."""
    spectral, _, by_columns, by_rows = (operation(other, matrix) for other in _NORMS)
    frobenius, largest = e.Norm(matrix), e.Norm(matrix, sympy.oo)
    yield at_most(largest, spectral)
    yield at_most(spectral, _root(length(matrix.rows) * length(matrix.cols)) * largest)
    for small, large in [(spectral, frobenius), *((frobenius, _root(bound) * spectral) for bound in ranks)]:
        yield from (at_most(small, large), at_most(small**2, large**2))
    if "induced_1_norm" in used or "induced_inf_norm" in used:
        yield at_most(spectral**2, by_columns * by_rows)
        for induced, (one, other) in ((by_rows, matrix.axes), (by_columns, matrix.axes[::-1])):
            yield at_most(spectral, _root(length(one)) * induced)
            yield at_most(induced, _root(length(other)) * spectral)
    if is_square(matrix) and "eigenvalue_max" in used:
        yield equal(spectral, operation("eigenvalue_max", matrix), semidefinite(matrix))


def _nuclear_norm(matrix: e.Expression, ranks: Parts, used: set[str]) -> Iterator[Lemma]:
    nuclear, spectral, frobenius = operation("nuclear_norm", matrix), operation("spectral_norm", matrix), e.Norm(matrix)
    yield from (at_most(frobenius, nuclear), at_most(spectral, nuclear))
    for bound in ranks:
        yield from (at_most(nuclear, _root(bound) * frobenius), at_most(nuclear, bound * spectral))
    if is_square(matrix):
        yield equal(nuclear, e.Trace(matrix), semidefinite(matrix))
    if "sqrtm" in used:
        yield from (equal(nuclear, e.Trace(operation("sqrtm", side.T @ side))) for side in (matrix, matrix.T))


def _without_orthonormal_ends(norm: e.Operation, factors: Parts) -> Iterator[Lemma]:
    """Such a factor changes no singular value."""
    if len(factors) > 1:
        for side, rest in ((factors[0], product(factors[1:])), (transpose(factors[-1]), product(factors[:-1]))):
            if len(side.shape) == 2:
                yield equal(norm, operation(norm.name, rest), e.Relation(side.T @ side, "=", e.Identity(side.cols)))
                yield from _norm(norm.name, rest, ()) if len(factors) > 2 else ()


def _on_products(name: str, matrix: e.Expression, part: e.Expression) -> Iterator[Lemma]:
    """‖Ax‖ ≤ ‖A‖‖x‖ for the norm of x that induces that of A, and |xᵀAy| ≤ ‖A‖‖x‖‖y‖."""
    value, order = operation(name, matrix), {"induced_1_norm": 1, "induced_inf_norm": sympy.oo}.get(name, 2)
    match part:
        case e.Norm(operand) if part.order == order and (order == 2 or operand.cols is None):
            scalars, arrays = chain(operand)
            for end, rest in ((arrays[0], arrays[1:]), (arrays[-1], arrays[:-1] if order == 2 else [])):
                if rest and not scalars and bare(end) in (matrix, *[matrix.T] * (order == 2)):
                    bound = value * e.Norm(product(rest), part.order)
                    yield from (at_most(part, bound), at_most(part**2, bound**2))
        case e.MatMul() if part.is_scalar and order == 2:
            scalars, arrays = chain(part)
            if len(arrays) == 3 and not scalars and bare(arrays[1]) == matrix:
                yield at_most(e.Apply("abs", part), value * e.Norm(arrays[0]) * e.Norm(arrays[2]))


def _least_singular_value(value: e.Expression, matrix: e.Expression, parts: Parts) -> Iterator[Lemma]:
    yield at_most(value, operation("spectral_norm", matrix))
    if is_square(matrix):
        yield equal(value**2, operation("eigenvalue_min", matrix.T @ matrix))
        for part in (part for part in parts if isinstance(part, e.Norm) and part.order == 2):
            scalars, (first, *rest) = chain(part.operand)
            if rest and not scalars and bare(first) == matrix:
                yield at_most(value * e.Norm(product(rest)), part)


def _spectrum(matrix: e.Expression, parts: Parts) -> Iterator[Lemma]:
    top, bottom, values = (operation(name, matrix) for name in ("eigenvalue_max", "eigenvalue_min", "eigenvalues"))
    size, symmetric = length(matrix.rows), _symmetric(matrix)
    yield from (at_most(e.Trace(matrix), size * top), at_most(size * bottom, e.Trace(matrix)))
    for part in parts:
        match part:
            case e.Entry(inner) if bare(inner) == values:
                yield from (at_most(bottom, part), at_most(part, top))
                yield equal(e.Determinant(matrix - part * one_like(matrix)), filled(0, part.axes))
            case e.Entry(inner, row, col) if bare(inner) == matrix and row == col:
                yield from (at_most(bottom, part, symmetric), at_most(part, top, symmetric))
            case e.MatMul() if part.is_scalar and len(arrays := chain(part)[1]) > 2:  # Rayleigh's quotient
                for vector in [arrays[-1]] * (arrays[-1].rows == matrix.rows):
                    form, square = vector.T @ matrix @ vector, vector.T @ vector
                    yield from (at_most(bottom * square, form, symmetric), at_most(form, top * square, symmetric))
            case e.Operation("spectral_norm" | "singular_max", (inner,)) if bare(inner) == matrix:
                yield from (at_most(top, part), at_most(-part, bottom))
    if len(terms := terms_of(matrix)) > 1:  # Weyl's inequalities
        premises = tuple(map(_symmetric, terms))
        yield at_most(top, e.Add(tuple(operation("eigenvalue_max", term) for term in terms)), *premises)
        yield at_most(e.Add(tuple(operation("eigenvalue_min", term) for term in terms)), bottom, *premises)
    scalars, arrays = chain(matrix)
    for cut in (cut for cut in range(1, len(arrays)) if arrays[cut].rows == matrix.rows):  # AB has BA's spectrum
        turned = product([*scalars, product(arrays[cut:] + arrays[:cut])])
        yield from (equal(value, operation(value.name, turned)) for value in (top, bottom, values))
    yield at_most(top, e.Trace(matrix), semidefinite(matrix))


def _determinant(value: e.Expression, matrix: e.Expression) -> Iterator[Lemma]:
    place = _place(matrix)
    diagonal = e.Product(e.Entry(matrix, place, place), place)
    for pattern in ("lower_triangular", "upper_triangular"):
        yield equal(value, diagonal, e.HasProperty(matrix, pattern))
    yield at_most(value, diagonal, semidefinite(matrix))  # Hadamard's inequality
