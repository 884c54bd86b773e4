"""Each row of the tables of operators, functions and properties, through every part that uses it."""

import numpy as np
import pytest
import scipy.linalg
import scipy.special

import derive
from derive import expressions as e
from derive.expressions import operation
from numeric import oracle
from numeric.compiler import lambdify
from numeric.derivatives import check_derivative
from numeric.oracle.points.requirements import PROPERTY_TARGETS
from numeric.oracle.values.operators import VALUES
from numeric.oracle.values.properties import PROPERTY_TESTS
from tests.numeric_tests.compiler.formulas import from_source
from tests.random_expressions import GIVEN, SYMBOLS

a, _, w, _, y, X, A, _ = SYMBOLS
S = A.T @ A + derive.identity("p")
top = operation("eigenvalue_max", S)


def svd(matrix):
    return np.linalg.svd(matrix, compute_uv=False)


def top_projector(matrix, _):
    vector = np.linalg.eigh(matrix)[1][:, -1]
    return np.outer(vector, vector)


# Operands, and what NumPy or SciPy makes of them.
EXAMPLES = {
    "kron": ((X, A), np.kron),
    "vec": ((X,), lambda matrix: matrix.ravel("F")),
    "pinv": ((X,), np.linalg.pinv),
    "eigenvalues": ((S,), lambda matrix: np.linalg.eigvalsh(matrix)[::-1]),
    "eigenvalue_max": ((A + A.T,), lambda matrix: np.linalg.eigvalsh(matrix)[-1]),
    "eigenvalue_min": ((A,), lambda matrix: np.linalg.eigvals(matrix).min()),
    "eigenvalue_moduli": ((A,), lambda matrix: abs(np.sort(np.linalg.eigvals(matrix))[::-1])),
    "spectral_radius": ((A,), lambda matrix: abs(np.linalg.eigvals(matrix)).max()),
    "condition_number": ((X,), np.linalg.cond),
    "adjugate": ((A,), lambda matrix: np.linalg.det(matrix) * np.linalg.inv(matrix)),
    "eigenprojector": ((S, top), top_projector),
    "singular_values": ((X,), svd),
    "singular_max": ((X,), lambda matrix: svd(matrix)[0]),
    "singular_min": ((X,), lambda matrix: svd(matrix)[-1]),
    "polar": ((X,), lambda matrix: scipy.linalg.polar(matrix)[0]),
    "spectral_norm": ((X,), lambda matrix: np.linalg.norm(matrix, 2)),
    "nuclear_norm": ((X,), lambda matrix: svd(matrix).sum()),
    "induced_1_norm": ((X,), lambda matrix: np.linalg.norm(matrix, 1)),
    "induced_inf_norm": ((X,), lambda matrix: np.linalg.norm(matrix, np.inf)),
    "expm": ((A,), scipy.linalg.expm),
    "sinm": ((A,), scipy.linalg.sinm),
    "cosm": ((A,), scipy.linalg.cosm),
    "logm": ((S + A - A.T,), scipy.linalg.logm),
    "sqrtm": ((S + A - A.T,), scipy.linalg.sqrtm),
    "matrix_power": ((S, derive.scalar("b")), scipy.linalg.fractional_matrix_power),
    "binomial": ((a**2 + 3, derive.sigmoid(a)), scipy.special.binom),
    "clip": ((y, -(a**2), a**2), np.clip),
    "root": ((y, e.building.number(3)), lambda values, _: np.cbrt(values)),
}
NO_DERIVATIVE = ("polar",)


def along(function):
    return lambda at, way, *rest: (function(at + 1e-5 * way, *rest) - function(at - 1e-5 * way, *rest)) / 2e-5


for name in [name for name, row in e.OPERATORS.items() if row.slope]:
    (matrix, *others), plain = EXAMPLES[name]
    EXAMPLES[f"{name}_frechet"] = (matrix, A.T, *others), along(plain)


def test_the_engine_and_the_oracle_have_the_same_rows():
    assert e.OPERATORS.keys() == VALUES.keys() == EXAMPLES.keys()
    of_arrays = {name for name, row in e.PROPERTIES.items() if row.square or name == "integer"}
    assert of_arrays == PROPERTY_TESTS.keys() == PROPERTY_TARGETS.keys()


def assert_compiles_and_reads_back(value, seed=0):
    point = oracle.sample(value, seed=seed)
    expected, arguments = oracle.evaluate(value, point), point.arrays() | point.lengths()
    for compile_ in (lambdify, from_source):
        np.testing.assert_allclose(compile_(list(arguments), value)(*arguments.values()), expected, 1e-7, 1e-8)
    again = derive.parse(derive.latex(value), [*GIVEN, r"a, b \in \mathbb{R}"])
    np.testing.assert_allclose(oracle.evaluate(again, point), expected, 1e-9, 1e-12)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", e.OPERATORS)
def test_an_operator_has_one_value_everywhere(name, seed):
    operands, reference = EXAMPLES[name]
    value = e.Operation(name, operands)
    point = oracle.sample(value, seed=seed)
    expected = reference(*(oracle.evaluate(operand, point) for operand in operands))
    for form in filter(None, (value, value.meaning)):
        np.testing.assert_allclose(oracle.evaluate(form, point), expected, 1e-6, 1e-6)
    assert_compiles_and_reads_back(value, seed)


@pytest.mark.parametrize("name", e.OPERATORS)
def test_the_gradient_of_an_operator_is_the_oracles(name):
    value = e.Operation(name, EXAMPLES[name][0])
    variable = next(symbol for symbol in (X, A, y, a) if symbol in value.symbols)
    loss = derive.inner(e.Symbol("C", *value.axes), value)
    if name in NO_DERIVATIVE:
        with pytest.raises(derive.UnsupportedError, match="cannot be written"):
            derive.gradient(loss, variable)
        return
    gradient = derive.gradient(loss, variable)
    point = oracle.sample(e.Derivative(loss, variable), gradient)
    arguments = point.arrays() | point.lengths()
    found = lambdify(list(arguments), gradient)(*arguments.values())
    np.testing.assert_allclose(found, oracle.evaluate(e.Derivative(loss, variable), point), 1e-6, 1e-7)


@pytest.mark.parametrize("name", [name for name in e.FUNCTIONS if name != "normal_pdf"])  # φ is that only beside Φ
def test_a_function_compiles_and_reads_back(name):
    assert_compiles_and_reads_back(e.Apply(name, a / 2 + 1 / 4))


@pytest.mark.parametrize(
    ("loss", "variable", "expected"),
    [
        (r"\operatorname{tr}(C^{1/2})", "C", "(1/2)C^(−1/2)"),
        (r"\operatorname{tr}(C \log C)", "C", "logm(C)+I"),
        (r"\operatorname{tr}(e^{A \odot A})", "A", "2(A⊙expm(A^(⊙2))ᵀ)"),
        (r"\|X\|_*", "X", "polar(X)"),
        (r"\lambda_{\max}(C)", "C", "eigproj(C,λₘₐₓ(C))"),
    ],
)
def test_a_matrix_loss_has_its_textbook_gradient(loss, variable, expected):
    found = derive.gradient(derive.parse(loss, [*GIVEN, r"C \in \mathbb{S}^p_{++}"]), variable)
    assert str(found).replace(" ", "") == expected


def test_a_matrix_function_is_differentiated_along_a_line():
    slope = derive.jacobian(operation("expm", A + a * A.T), a)
    assert str(slope) == "Dexpm(A + aAᵀ, Aᵀ)"


def test_a_gradient_by_a_covariance_matrix_passes_the_numeric_check():
    given = [r"w \in \mathbb{R}^p", r"C \in \mathbb{S}^p_{++}"]
    loss = derive.parse(r"D_{\mathrm{KL}}(\mathcal{N}(w, C) \| \mathcal{N}(0, I))", given)
    assert check_derivative(loss, e.context_of(loss).symbol("C"), derive.gradient(loss, "C")).points


def test_an_operator_is_compiled_for_each_member_of_a_family():
    members = e.Symbol("M", *A.axes, family=(y.rows,))[i := derive.index("i", "N")]
    for name in ("nuclear_norm", "eigenvalue_max"):
        total = derive.total(operation(name, operation("sqrtm", members.T @ members)), i)
        point = oracle.sample(total)
        assert lambdify(["M"], total)(point.arrays()["M"]) == pytest.approx(oracle.evaluate(total, point))


def test_what_is_not_real_is_compiled_to_nan():
    turn, flip = np.array([[0.0, -1.0], [1.0, 0.0]]), np.array([[1.0, 1.0], [0.0, -1.0]])
    assert np.isnan(lambdify([A], operation("eigenvalue_max", A))(turn))
    assert np.isnan(lambdify([A], operation("sqrtm", A))(flip)).all()


def test_the_probit_gradient_is_finite_far_into_the_tail():
    slope = derive.gradient(derive.log(e.Apply("normal_cdf", a)), a)
    assert lambdify([a], slope)(-50.0) == pytest.approx(50.01998403)


@pytest.mark.parametrize("interval", [r"1 - \Phi(a)", r"\Phi(a + 9) - \Phi(a)"])
def test_the_logarithm_of_a_far_normal_tail_is_finite(interval):
    assert lambdify(["a"], derive.parse(rf"\log({interval})"))(50.0) == pytest.approx(scipy.special.log_ndtr(-50))


def test_a_kronecker_product_is_bracketed_in_a_product():
    assert str(operation("kron", A, X) @ operation("vec", A)) == "(A ⊗ X) vec(A)"


def test_a_function_of_a_jordan_block_is_enclosed():
    block = derive.block([[4, 1], [0, 4]])
    root = operation("sqrtm", block)
    np.testing.assert_allclose(oracle.evaluate(root, oracle.sample(root)), [[2, 1 / 4], [0, 2]], atol=1e-30)
