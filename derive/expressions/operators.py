"""The operators that need no node of their own, one row each. The oracle has its own table of their values."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy

from derive.errors import ShapeError
from derive.expressions.base import Expression, clash, node
from derive.expressions.operations import common_axes
from derive.expressions.sizes import SCALAR, Axes, axis, length_of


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


@dataclass(frozen=True)
class Operator:
    name: str
    title: str  # for messages
    spellings: tuple[str, ...]  # the words that call it, as in \operatorname{word}(…)
    latex: str  # #1, #2, #3 stand for the operands
    text: str
    shape: Callable[..., Axes]  # of the title and the operands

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


def _kronecker(_: str, left: Expression, right: Expression) -> Axes:
    return axis(length_of(left.rows) * length_of(right.rows)), axis(length_of(left.cols) * length_of(right.cols))


def _stacked(_: str, matrix: Expression) -> Axes:
    return axis(length_of(matrix.rows) * length_of(matrix.cols)), None


def _shorter_side(_: str, matrix: Expression) -> Axes:
    return axis(sympy.Min(length_of(matrix.rows), length_of(matrix.cols))), None


# fmt: off
OPERATORS = {row.name: row for row in (
    Operator("kron", "the Kronecker product", ("kron",), r"#1 \otimes #2", "#1 ⊗ #2", _kronecker),
    Operator("vec", "vec", ("vec",), r"\operatorname{vec}(#1)", "vec(#1)", _stacked),
    Operator("pinv", "the pseudo-inverse", ("pinv",), "#1^{+}", "#1⁺", lambda _, a: (a.cols, a.rows)),
    # Eigenvalues and singular values are columns, in decreasing order.
    Operator("eigenvalues", "the eigenvalues", ("eig", "eigvals"), r"\operatorname{eig}(#1)", "eig(#1)",
             lambda title, a: (_square(title, a)[0], None)),
    Operator("eigenvalue_max", "the largest eigenvalue", (), r"\lambda_{\max}(#1)", "λₘₐₓ(#1)", _scalar_of_square),
    Operator("eigenvalue_min", "the least eigenvalue", (), r"\lambda_{\min}(#1)", "λₘᵢₙ(#1)", _scalar_of_square),
    Operator("singular_values", "the singular values", ("svdvals",), r"\operatorname{svdvals}(#1)", "svdvals(#1)",
             _shorter_side),
    Operator("singular_max", "the largest singular value", (), r"\sigma_{\max}(#1)", "σₘₐₓ(#1)", _scalar),
    Operator("singular_min", "the least singular value", (), r"\sigma_{\min}(#1)", "σₘᵢₙ(#1)", _scalar),
    Operator("spectral_norm", "the spectral norm", (), r"\|#1\|_{2}", "‖#1‖₂", _scalar),
    Operator("nuclear_norm", "the nuclear norm", (), r"\|#1\|_{*}", "‖#1‖_*", _scalar),
    Operator("induced_1_norm", "the induced 1-norm", (), r"\|#1\|_{1}", "‖#1‖₁", _scalar),
    Operator("induced_inf_norm", "the induced ∞-norm", (), r"\|#1\|_{\infty}", "‖#1‖_∞", _scalar),
    Operator("expm", "the matrix exponential", ("expm",), r"\operatorname{expm}(#1)", "expm(#1)", _square),
    Operator("logm", "the matrix logarithm", ("logm",), r"\operatorname{logm}(#1)", "logm(#1)", _square),
    Operator("sqrtm", "the matrix square root", ("sqrtm",), "#1^{1/2}", "#1^(1/2)", _square),
    Operator("matrix_power", "a power", (), "#1^{#2}", "#1^#2", _square),
    Operator("binomial", "a binomial coefficient", ("binom",), r"\binom{#1}{#2}", "binom(#1, #2)", _entrywise),
    Operator("clip", "clip", ("clip", "clamp"), r"\operatorname{clip}(#1, #2, #3)", "clip(#1, #2, #3)", _entrywise),
    Operator("root", "a root", (), r"\sqrt[#2]{#1}", "root(#1, #2)", _first),
)}
# fmt: on
