"""The operators that need no node of their own, one row each. The oracle has its own table of their values."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import sympy

from derive.errors import InputError, ShapeError
from derive.expressions.base import Expression, clash, node
from derive.expressions.indexed import Entry, Sum
from derive.expressions.leaves import Identity, Index, Number, Ones, Zeros
from derive.expressions.operations import (
    Apply,
    Block,
    Determinant,
    Extremum,
    Inverse,
    MatMul,
    Multiply,
    Norm,
    Power,
    Trace,
    common_axes,
)
from derive.expressions.properties import HasProperty
from derive.expressions.sizes import SCALAR, Axes, Axis, axis, length_of
from derive.expressions.statements import Relation, Statement

_ZERO, _ONE, _TWO = (Number(sympy.Integer(value)) for value in range(3))
_LONGEST_FALLING = 8


@node
class Operation(Expression):
    """An operator of the table `OPERATORS`, applied to its operands."""

    name: str
    operands: tuple[Expression, ...]

    def _axes(self) -> Axes:
        row = OPERATORS[self.name]
        if len(self.operands) != row.arity:
            raise ShapeError(f"{row.title} takes {row.arity} operands, not {len(self.operands)}")
        return row.shape(row.title, *self.operands)

    @property
    def meaning(self) -> Expression | None:
        """The same value in other nodes, if the row has one for these operands."""
        return OPERATORS[self.name].meaning(*self.operands)


def operation(name: str, *operands: Expression) -> Operation:
    """An operator of the table by its name, as in operation("kron", A, B)."""
    if name not in OPERATORS:
        raise InputError(f"there is no operator {name!r}; the operators are {', '.join(OPERATORS)}")
    if not all(isinstance(operand, Expression) for operand in operands):
        operands = tuple((_ONE * operand).args[1] for operand in operands)  # arithmetic turns numbers into nodes
    return Operation(name, operands)


def _nothing(*_: Expression) -> None:
    return None


def _anywhere(*_: Expression) -> list[Statement]:
    return []


@dataclass(frozen=True)
class Operator:
    name: str
    title: str  # for messages
    spellings: tuple[str, ...]  # the words that call it, as in \operatorname{word}(…)
    latex: str  # #1, #2, #3 stand for the operands
    text: str
    shape: Callable[..., Axes]  # of the title and the operands
    meaning: Callable[..., Expression | None] = _nothing  # where there is one, it stands in for domain and adjoint
    domain: Callable[..., list[Statement]] = _anywhere
    smooth: Callable[..., list[Statement]] = _anywhere  # what a derivative needs besides
    # Of a weight W and the operands: the gradient of ⟨W, value⟩ by each operand, or None if it cannot be written.
    adjoint: Callable[..., tuple[Expression | None, ...]] | None = None
    slope: Callable[..., Expression] | None = None  # f′(A), for a function f of a square matrix
    entry: str = ""  # the LaTeX of entry #1 of its value at #2, if that has a notation of its own
    numpy: str = ""  # code with {0}, {1} for the operands, on their last two axes; see `matrix_functions` too

    @property
    def arity(self) -> int:
        return sum(f"#{place}" in self.latex for place in (1, 2, 3))


def _square(title: str, matrix: Expression, *scalars: Expression) -> Axes:
    if matrix.rows != matrix.cols:
        raise clash(f"take {title} of {{}}", matrix, hint="it must be square")
    return _first(title, matrix, *scalars)


def _first(title: str, first: Expression, *scalars: Expression) -> Axes:
    for operand in scalars:
        if not operand.is_scalar:
            raise clash(f"take {title} with {{}}", operand, hint="it must be a scalar")
    return first.axes


def _entrywise(title: str, *operands: Expression) -> Axes:
    arrays = [operand for operand in operands if not operand.is_scalar]
    return common_axes(f"take {title} of {{}} and {{}}", *arrays) if arrays else SCALAR


def _scalar(*_: object) -> Axes:
    return SCALAR


def _scalar_of_square(title: str, matrix: Expression) -> Axes:
    _square(title, matrix)
    return SCALAR


def _one_a_row(title: str, matrix: Expression) -> Axes:
    return _square(title, matrix)[0], None


def _kronecker(_: str, left: Expression, right: Expression) -> Axes:
    return axis(length_of(left.rows) * length_of(right.rows)), axis(length_of(left.cols) * length_of(right.cols))


def _stacked(_: str, matrix: Expression) -> Axes:
    return axis(length_of(matrix.rows) * length_of(matrix.cols)), None


def _shorter_side(_: str, matrix: Expression) -> Axes:
    return axis(sympy.Min(length_of(matrix.rows), length_of(matrix.cols))), None


def _times(*factors: Expression) -> Expression:
    first, *rest = factors
    for factor in rest:
        first = Multiply(first, factor) if first.is_scalar or factor.is_scalar else MatMul(first, factor)
    return first


def _identity(along: Axis) -> Expression:
    return _ONE if along is None else Identity(along)


def _ones(axes: Axes) -> Expression:
    return _ONE if axes == SCALAR else Ones(*axes)


def _over(along: Axis, term: Callable[[Expression], Expression], *others: Expression) -> Expression:
    """The sum of a term over the rows of the identity."""
    if along is None:
        return term(_ONE)
    taken = {part.name for other in others for part in other.walk() if isinstance(part, Index)}
    index = Index(next(name for name in (*"klmnqrst", "k" * (1 + len(taken))) if name not in taken), along)
    return Sum(term(Entry(Identity(along), index, None)), index)


def _of_scalar(plain: Callable[..., Expression]) -> Callable[..., Expression | None]:
    return lambda first, *rest: plain(first, *rest) if first.is_scalar else None


def _of_vector(plain: Callable[[Expression], Expression]) -> Callable[[Expression], Expression | None]:
    return lambda operand: plain(operand) if len(operand.shape) < 2 else None


def _kronecker_meaning(left: Expression, right: Expression) -> Expression | None:
    """With a scalar, or of a column and a row, it is an ordinary product."""
    if left.is_scalar or right.is_scalar or (left.cols is None and right.rows is None):
        return _times(left, right)
    return _times(right, left) if left.rows is None and right.cols is None else None


def _kronecker_adjoint(weight: Expression, left: Expression, right: Expression) -> tuple[Expression, Expression]:
    def by(varied: Expression, fixed: Expression, order: int) -> Expression:
        def term(unit: Expression) -> Expression:
            before = Operation("kron", (_identity(varied.rows), unit)[::order])
            after = Operation("kron", (_identity(varied.cols), _times(unit, fixed).T)[::order])
            return _times(before, weight, after)

        return _over(fixed.rows, term, weight, left, right)

    return by(left, right, 1), by(right, left, -1)


def unstacked(column: Expression, matrix: Expression) -> Expression:
    """The matrix of that shape whose vec is the column."""
    rows = _identity(matrix.rows)
    return _over(matrix.cols, lambda unit: _times(operation("kron", unit, rows), column, unit), column, matrix)


def _pinv_adjoint(weight: Expression, matrix: Expression) -> tuple[Expression]:
    """Golub and Pereyra's formula, which holds while the rank stays the same."""
    pinv = operation("pinv", matrix)
    left, right = _identity(matrix.rows) - _times(matrix, pinv), _identity(matrix.cols) - _times(pinv, matrix)
    return (
        _times(left, weight.T, pinv, pinv.T) + _times(pinv.T, pinv, weight.T, right) - _times(pinv.T, weight, pinv.T),
    )


def _adjugate_adjoint(weight: Expression, matrix: Expression) -> tuple[Expression]:
    turned = Inverse(matrix).T
    return (Determinant(matrix) * (Trace(_times(weight, turned)) * turned - _times(turned, weight, turned)),)


def _eigenvalue_slope(matrix: Expression, value: Expression) -> Expression:
    return operation("eigenprojector", matrix, value).T


def _singular_slope(matrix: Expression, value: Expression) -> Expression:
    """uvᵀ for the singular vectors of that value."""
    return MatMul(matrix, operation("eigenprojector", MatMul(matrix.T, matrix), Power(value, _TWO))) / value


def _through(name: str, slope: Callable[[Expression, Expression], Expression]) -> Callable[..., tuple[Expression]]:
    """The adjoint of one or of all the eigenvalues or singular values, from the gradient of one."""

    def adjoint(weight: Expression, matrix: Expression) -> tuple[Expression]:
        values = operation(name, matrix)
        return (
            _over(values.rows, lambda unit: _times(unit, weight) * slope(matrix, _times(unit, values)), weight, matrix),
        )

    return adjoint


def _moduli_adjoint(weight: Expression, matrix: Expression) -> tuple[Expression]:
    signed = weight * Apply("sign", operation("eigenvalues", matrix))
    return _through("eigenvalues", _eigenvalue_slope)(signed, matrix)


def _frechet(name: str) -> Callable[..., tuple[Expression, ...]]:
    """The adjoint of the derivative at A is the derivative at Aᵀ."""

    def adjoint(weight: Expression, matrix: Expression, *exponent: Expression) -> tuple[Expression, ...]:
        value = operation(name, matrix, *exponent)
        by_exponent = [Trace(_times(weight.T, value, operation("logm", matrix))) for _ in exponent]
        return operation(f"{name}_frechet", matrix.T, weight, *exponent), *by_exponent

    return adjoint


def _frechet_row(row: Operator) -> Operator:
    """The derivative of f at A in the direction E, which is the corner of f([A, E; 0, A])."""

    def shape(title: str, matrix: Expression, direction: Expression, *exponent: Expression) -> Axes:
        common_axes("differentiate at {} along {}", matrix, direction)
        return _square(title, matrix, *exponent)

    def corner(matrix: Expression, direction: Expression, *exponent: Expression) -> Expression:
        one, zero = _identity(matrix.rows), Zeros(*matrix.axes) if matrix.shape else _ZERO
        doubled = operation(row.name, Block(((matrix, direction), (zero, matrix))), *exponent)
        return _times(Block(((one, zero),)), doubled, Block(((zero,), (one,))))

    word, slots = f"D{row.name.replace('matrix_power', 'powm')}", "#1, #2" + ", #3" * (row.arity - 1)
    latex = rf"\operatorname{{{word}}}({slots})"
    return Operator(
        f"{row.name}_frechet", f"the derivative of {row.title}", (word,), latex, f"{word}({slots})", shape, corner
    )


def _projector_adjoint(weight: Expression, matrix: Expression, value: Expression) -> tuple[Expression, Expression]:
    """dP = S dA P + P dA S, with S the reduced resolvent. The eigenvalue only says which projector is meant."""
    projector = operation("eigenprojector", matrix, value)
    resolvent = Inverse(value * _identity(matrix.rows) - matrix + projector) - projector
    return _times(resolvent.T, weight, projector.T) + _times(projector.T, weight, resolvent.T), _ZERO


def _real_spectrum(matrix: Expression, *_: Expression) -> list[Statement]:
    return [HasProperty(matrix, "real_spectrum")]


def _principal_root(matrix: Expression) -> list[Statement]:
    return [HasProperty(matrix, "principal_root")]


def _invertible(matrix: Expression) -> list[Statement]:
    return [Relation(Determinant(matrix), "!=", _ZERO)]


def _full_rank(matrix: Expression) -> list[Statement]:
    return [Relation(operation("singular_min", matrix), "!=", _ZERO)]


def _untied(values: Expression) -> list[Statement]:
    return [Relation(Entry(values, _ONE), "!=", Entry(values, _TWO))]


def _binomial(top: Expression, bottom: Expression) -> Expression:
    axes = _entrywise("", top, bottom)
    if isinstance(bottom, Number) and bottom.value.is_Integer and 0 <= bottom.value <= _LONGEST_FALLING:
        factors = [top - step * _ones(axes) for step in range(1, int(bottom.value))]
        falling = reduce(Multiply, factors, top) if bottom.value else _ones(axes)
        return falling / sympy.factorial(bottom.value)
    top, bottom = (side if side.axes == axes else side * _ones(axes) for side in (top, bottom))
    return Apply("factorial", top) / (Apply("factorial", bottom) * Apply("factorial", top - bottom))


def _root(base: Expression, order: Expression) -> Expression:
    if not (isinstance(order, Number) and order.value):
        return Power(base, _ONE / order)
    exponent = Number(1 / order.value)
    return Apply("sign", base) * Power(Apply("abs", base), exponent) if order.value % 2 == 1 else Power(base, exponent)


def _largest_row_sum(matrix: Expression) -> Expression:
    return Norm(_times(Apply("abs", matrix), _ones((matrix.cols, None))), sympy.oo)


# fmt: off
OPERATORS = {row.name: row for row in (
    Operator("kron", "the Kronecker product", ("kron",), r"#1 \otimes #2", "#1 ⊗ #2", _kronecker,
             _kronecker_meaning, adjoint=_kronecker_adjoint, numpy="kron({0}, {1})"),
    Operator("vec", "vec", ("vec",), r"\operatorname{vec}(#1)", "vec(#1)", _stacked,
             _of_vector(lambda a: a if a.cols is None else a.T), adjoint=lambda weight, a: (unstacked(weight, a),),
             numpy="vec({0})"),
    Operator("pinv", "the pseudo-inverse", ("pinv",), "#1^{+}", "#1⁺", lambda _, a: (a.cols, a.rows),
             smooth=_full_rank, adjoint=_pinv_adjoint, numpy="numpy.linalg.pinv({0}, 1e-13)"),
    Operator("adjugate", "the adjugate", ("adj",), r"\operatorname{adj}(#1)", "adj(#1)", _square,
             _of_scalar(lambda _: _ONE), smooth=_invertible, adjoint=_adjugate_adjoint, numpy="adjugate({0})"),
    # Eigenvalues and singular values are columns, in decreasing order.
    Operator("eigenvalues", "the eigenvalues", ("eig", "eigvals"), r"\operatorname{eig}(#1)", "eig(#1)",
             _one_a_row, _of_scalar(lambda a: a), _real_spectrum,
             adjoint=_through("eigenvalues", _eigenvalue_slope), entry=r"\lambda_{#1}(#2)", numpy="eigenvalues({0})"),
    Operator("eigenvalue_max", "the largest eigenvalue", (), r"\lambda_{\max}(#1)", "λₘₐₓ(#1)", _scalar_of_square,
             _of_scalar(lambda a: a), _real_spectrum, lambda a: _untied(operation("eigenvalues", a)),
             _through("eigenvalue_max", _eigenvalue_slope), numpy="eigenvalues({0})[..., 0]"),
    Operator("eigenvalue_min", "the least eigenvalue", (), r"\lambda_{\min}(#1)", "λₘᵢₙ(#1)", _scalar_of_square,
             _of_scalar(lambda a: a), _real_spectrum, lambda a: _untied(operation("eigenvalues", -a)),
             _through("eigenvalue_min", _eigenvalue_slope), numpy="eigenvalues({0})[..., -1]"),
    # In the order of the real parts. Unlike the eigenvalues themselves, they are real for any matrix.
    Operator("eigenvalue_moduli", "the moduli of the eigenvalues", ("abseig",), r"\operatorname{abseig}(#1)",
             "abseig(#1)", _one_a_row, _of_scalar(lambda a: Apply("abs", a)), smooth=_real_spectrum,
             adjoint=_moduli_adjoint,
             entry=r"|\lambda_{#1}(#2)|", numpy="abs(numpy.sort(numpy.linalg.eigvals({0}))[..., ::-1])"),
    Operator("spectral_radius", "the spectral radius", (), r"\rho(#1)", "ρ(#1)", _scalar_of_square,
             lambda a: Norm(operation("eigenvalue_moduli", a), sympy.oo)),
    # For a simple eigenvalue of a symmetric matrix it is vvᵀ, with v its unit eigenvector.
    Operator("eigenprojector", "the projector on an eigenvector", ("eigproj",), r"\operatorname{eigproj}(#1, #2)",
             "eigproj(#1, #2)", _square, domain=lambda a, value: [
                 Relation(Determinant(a - value * _identity(a.rows)), "=", _ZERO)],
             adjoint=_projector_adjoint, numpy="eigenprojector({0}, {1})"),
    Operator("singular_values", "the singular values", ("svdvals",), r"\operatorname{svdvals}(#1)", "svdvals(#1)",
             _shorter_side, _of_vector(Norm), smooth=_full_rank, adjoint=_through("singular_values", _singular_slope),
             entry=r"\sigma_{#1}(#2)", numpy="numpy.linalg.svd({0}, compute_uv=False)"),
    Operator("singular_max", "the largest singular value", (), r"\sigma_{\max}(#1)", "σₘₐₓ(#1)", _scalar,
             lambda a: operation("spectral_norm", a)),
    Operator("singular_min", "the least singular value", (), r"\sigma_{\min}(#1)", "σₘᵢₙ(#1)", _scalar,
             _of_vector(Norm), smooth=_full_rank, adjoint=_through("singular_min", _singular_slope),
             numpy="numpy.linalg.svd({0}, compute_uv=False)[..., -1]"),
    # UVᵀ, where UΣVᵀ is the thin singular value decomposition.
    Operator("polar", "the polar factor", ("polar",), r"\operatorname{polar}(#1)", "polar(#1)", _first,
             _of_vector(lambda a: a / Norm(a)), _full_rank, numpy="polar({0})"),
    Operator("spectral_norm", "the spectral norm", (), r"\|#1\|_{2}", "‖#1‖₂", _scalar, _of_vector(Norm),
             smooth=lambda a: _untied(operation("singular_values", a)),
             adjoint=_through("spectral_norm", _singular_slope), numpy="numpy.linalg.norm({0}, 2, (-2, -1))"),
    Operator("condition_number", "the condition number", ("cond",), r"\operatorname{cond}(#1)", "cond(#1)", _scalar,
             lambda a: operation("spectral_norm", a) / operation("singular_min", a)),
    Operator("nuclear_norm", "the nuclear norm", (), r"\|#1\|_{*}", "‖#1‖_*", _scalar, _of_vector(Norm),
             smooth=_full_rank, adjoint=lambda weight, a: (weight * operation("polar", a),),
             numpy='numpy.linalg.norm({0}, "nuc", (-2, -1))'),
    Operator("induced_1_norm", "the induced 1-norm", (), r"\|#1\|_{1}", "‖#1‖₁", _scalar,
             lambda a: _largest_row_sum(a.T)),
    Operator("induced_inf_norm", "the induced ∞-norm", (), r"\|#1\|_{\infty}", "‖#1‖_∞", _scalar, _largest_row_sum),
    Operator("expm", "the matrix exponential", ("expm",), r"\operatorname{expm}(#1)", "expm(#1)", _square,
             _of_scalar(lambda a: Apply("exp", a)), adjoint=_frechet("expm"), slope=lambda a: operation("expm", a),
             numpy="expm({0})"),
    Operator("sinm", "the matrix sine", ("sinm",), r"\operatorname{sinm}(#1)", "sinm(#1)", _square,
             _of_scalar(lambda a: Apply("sin", a)), adjoint=_frechet("sinm"), slope=lambda a: operation("cosm", a),
             numpy="expm(1j * ({0})).imag"),
    Operator("cosm", "the matrix cosine", ("cosm",), r"\operatorname{cosm}(#1)", "cosm(#1)", _square,
             _of_scalar(lambda a: Apply("cos", a)), adjoint=_frechet("cosm"), slope=lambda a: -operation("sinm", a),
             numpy="expm(1j * ({0})).real"),
    Operator("logm", "the matrix logarithm", ("logm",), r"\operatorname{logm}(#1)", "logm(#1)", _square,
             _of_scalar(lambda a: Apply("log", a)), lambda a: _principal_root(a) + _invertible(a),
             adjoint=_frechet("logm"), slope=Inverse, numpy="logm({0})"),
    Operator("sqrtm", "the matrix square root", ("sqrtm",), "#1^{1/2}", "#1^(1/2)", _square,
             _of_scalar(lambda a: Apply("sqrt", a)), _principal_root, _invertible, _frechet("sqrtm"),
             lambda a: operation("matrix_power", a, -(_ONE / _TWO)) / 2,
             numpy="matrix_power({0}, 0.5)"),
    # As with `Power`, its domain depends on whether the exponent is an integer.
    Operator("matrix_power", "a power", (), "#1^{#2}", "#1^#2", _square, _of_scalar(Power),
             adjoint=_frechet("matrix_power"), slope=lambda a, k: k * operation("matrix_power", a, k - 1),
             numpy="matrix_power({0}, {1})"),
    Operator("binomial", "a binomial coefficient", ("binom",), r"\binom{#1}{#2}", "binom(#1, #2)", _entrywise,
             _binomial, numpy="scipy.special.binom({0}, {1})"),
    Operator("clip", "clip", ("clip", "clamp"), r"\operatorname{clip}(#1, #2, #3)", "clip(#1, #2, #3)", _entrywise,
             lambda x, low, high: Extremum("min", Extremum("max", x, low), high)),
    Operator("root", "a root", (), r"\sqrt[#2]{#1}", "root(#1, #2)", _first, _root,
             numpy="root({0}, {1})"),
)}
# fmt: on
OPERATORS |= {row.name: row for row in [_frechet_row(row) for row in OPERATORS.values() if row.slope]}
