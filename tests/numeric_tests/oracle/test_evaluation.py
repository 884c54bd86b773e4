import numpy as np
import pytest
import scipy.integrate
import scipy.special
import scipy.stats
import sympy

from derive import expressions as e
from derive.errors import InputError
from derive.expressions import building as b
from derive.expressions.functions import t
from numeric.oracle import evaluate, sample

X, y, w = b.matrix("X", "N", "p"), b.vector("y", "N"), b.vector("w", "p")
A, a, z = b.matrix("A", "p", "p"), b.scalar("a"), b.scalar("z")
i, j = b.index("i", "N"), b.index("j", "N")

AGAINST_NUMPY = [
    (b.norm(X @ w - y) ** 2, lambda X, w, y: np.sum((X @ w - y) ** 2)),
    (b.norm(X, 1) + b.norm(y, np.inf), lambda X, y: abs(X).sum() + abs(y).max()),
    (b.norm(y, 1.5), lambda y: np.linalg.norm(y, 1.5)),
    (b.inverse(A) @ w, lambda A, w: np.linalg.solve(A, w)),
    (b.det(A) * b.trace(A**3), lambda A: np.linalg.det(A) * np.trace(A @ A @ A)),
    (b.diag(b.diag(A)), lambda A: np.diag(np.diag(A))),
    (b.softmax(X), lambda X: scipy.special.softmax(X, axis=1)),
    (b.block([[X, y]]), lambda X, y: np.column_stack([X, y])),
    (e.Extremum("min", y, b.number(0)), lambda y: np.minimum(y, 0)),
    (e.Indicator(b.relation(y, ">", 0)), lambda y: 1.0 * (y > 0)),
    (e.Product(y[i], i, (b.relation(i, ">=", 2),)), lambda y: y[1:].prod()),
    (e.Sum(y[j], j, (b.relation(j, "<=", i),)), lambda y: y.cumsum()),
    (e.Rank(y @ y.T), lambda y: 1),
    (e.Derivative(b.norm(X @ w - y) ** 2, w), lambda X, w, y: 2 * X.T @ (X @ w - y)),
    (e.Derivative(b.tanh(X @ w), w), lambda X, w: X / np.cosh(X @ w)[:, None] ** 2),
    (e.Derivative(e.Derivative(b.norm(X @ w) ** 2, w), w), lambda X, w: 2 * X.T @ X),
    (e.Derivative(b.det(A), A), lambda A: np.linalg.det(A) * np.linalg.inv(A).T),
    (e.Derivative(b.norm(y, 1), y[i]), lambda y: np.sign(y)),
    (e.At(e.Derivative(z**3, z), z, 2 * a), lambda a: 12 * a**2),
    # The inner derivative must not see the outer one's perturbation of a.
    (e.Derivative(a * e.At(e.Derivative(a + z, z), z, a), a), lambda a: 1),
]


@pytest.mark.parametrize(("expression", "reference"), AGAINST_NUMPY, ids=lambda item: str(item)[:30].split(" at ")[0])
def test_values_agree_with_numpy(expression, reference):
    for seed in range(3):
        point = sample(expression, seed=seed)
        np.testing.assert_allclose(evaluate(expression, point), reference(**point.arrays()), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("name", e.FUNCTIONS)
def test_each_function_and_its_slope_follow_from_the_formula(name):
    value, formula = e.Apply(name, a), e.FUNCTIONS[name].formula
    point = sample(value)
    at = {t: point.arrays()["a"]}
    assert evaluate(value, point) == pytest.approx(float(formula.subs(at)))
    slope = 0 if formula.has(sympy.floor) else float(sympy.diff(formula, t).subs(at))
    assert evaluate(e.Derivative(value, a), point) == pytest.approx(slope)


def test_a_determinant_is_differentiated_at_a_singular_matrix():
    slope = e.Derivative(b.det(A), A)
    point = sample(slope, hypotheses=[b.relation(b.det(A), "=", 0)])
    matrix, found = point.arrays()["A"], evaluate(slope, point)
    assert abs(found).max() > 0
    np.testing.assert_allclose(matrix @ found.T, 0, atol=1e-9)


def test_cancellation_raises_the_precision():
    tiny = b.log(1 + b.exp(b.number(-400))) * b.exp(b.number(400))
    assert evaluate(tiny, sample(tiny)) == pytest.approx(1)


def test_a_value_outside_the_domain_is_an_error():
    with pytest.raises(InputError, match="outside its domain"):
        evaluate(b.log(-(a**2)), sample(a))


@pytest.mark.parametrize(
    ("operand", "function"),
    [
        (z**5, lambda z: z**5),
        (z * b.exp(z / 2), lambda z: z * np.exp(z / 2)),
        (z**2 * b.exp(-(z**2)), lambda z: z**2 * np.exp(-(z**2))),
        (z * b.absolute(z - 1), lambda z: z * abs(z - 1)),
        (e.Apply("relu", z) ** 3, lambda z: max(z, 0) ** 3),
        (e.Indicator(b.relation(z, "<", 1)), lambda z: z < 1),
    ],
)
def test_gaussian_expectations_agree_with_quadrature(operand, function):
    mean = b.expectation(operand)
    point = sample(mean, hypotheses=[e.Gaussian(z, b.as_expression(0.5), b.number(2))])
    density = scipy.stats.norm(0.5, 2**0.5).pdf
    expected, _ = scipy.integrate.quad(lambda z: function(z) * density(z), -20, 20, points=[0, 1])
    assert evaluate(mean, point) == pytest.approx(expected)


def test_samples_have_more_rows_than_columns_and_fewer():
    lengths = [sample(X, seed=seed).lengths() for seed in range(4)]
    assert {size["N"] > size["p"] for size in lengths} == {True, False}
    assert all(3 <= size["N"] != size["p"] >= 3 for size in lengths)
