"""What is computed and what is not: the order of products, solves, shared terms and memory."""

import tracemalloc

import numpy as np
import pytest

import derive
from derive import diag, inverse, total
from numeric.compiler import lambdify
from tests.numeric_tests.compiler.symbols import (
    HAT,
    IDENTITY,
    LOGISTIC_GRADIENT,
    LOGISTIC_HESSIAN,
    ONES,
    N,
    X,
    alpha,
    data,
    i,
    j,
    w,
    y,
)

ARGUMENTS = ["X", "y", "w"]


def source(expression, rows=9, cols=3):
    return lambdify(ARGUMENTS, expression).source(*data(rows, cols))


def peak_bytes(function, *values):
    tracemalloc.start()
    try:
        function(*values)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_the_order_of_a_product_follows_the_sizes():
    function = lambdify(ARGUMENTS, X @ X.T @ X)
    assert "X.T.dot(X)" in function.source(*data(100, 3))
    assert "X.dot(X.T)" in function.source(*data(3, 100))


@pytest.mark.parametrize(
    "expression",
    [HAT @ y, diag(HAT), w @ inverse(X.T @ X) @ w, derive.trace(HAT), inverse(X.T @ X) @ derive.ones("p")],
    ids=str,
)
def test_an_inverse_beside_another_factor_is_a_solve(expression):
    assert "solve(" in source(expression)
    assert "inv(" not in source(expression)


def test_a_sum_over_rows_compiles_to_the_code_of_its_matrix_form():
    row = X[i, :].T
    probability = derive.sigmoid(row @ w)
    assert source(total((probability - y[i]) * row, i)) == source(LOGISTIC_GRADIENT)
    assert source(total(probability * (1 - probability) * (row @ row.T), i)) == source(LOGISTIC_HESSIAN)
    assert source(total((row @ w - y[i]) ** 2, i)) == source(derive.norm(X @ w - y) ** 2)
    assert "None" not in source(total(probability * row - y[i] * row, i))


def test_a_list_shares_its_terms_however_they_are_written():
    loss = total(derive.log(1 + derive.exp(X[j, :] @ w)), j) - y @ X @ w
    assert source([loss, LOGISTIC_GRADIENT, LOGISTIC_HESSIAN]).count("X.dot(w)") == 1


@pytest.mark.parametrize("weights", [[1, 2, 0], [1, -2, 3]])
def test_a_weighted_gram_matrix_takes_weights_of_either_sign(weights):
    rows, _, values = data(3, 2)
    found = lambdify(ARGUMENTS, X.T @ diag(y) @ X)(rows, weights, values)
    np.testing.assert_allclose(found, rows.T @ np.diag(weights) @ rows)


@pytest.mark.parametrize(
    "expression",
    [
        LOGISTIC_HESSIAN,
        (IDENTITY - HAT) @ y,
        y @ (IDENTITY - HAT).T @ (IDENTITY - HAT) @ y,
        derive.trace((IDENTITY - HAT) @ (IDENTITY - HAT)),
        diag(IDENTITY - HAT),
        HAT[2, 3],
        X.T @ (IDENTITY - ONES @ ONES.T / N) @ X,
        X.T @ (diag(y) - y @ y.T) @ X,
        X.T @ inverse(diag(derive.exp(y)) + 2 * IDENTITY) @ X,
        derive.log(derive.det(diag(derive.exp(y)))),
        derive.norm(diag(y)),
        X.T @ HAT**3 @ y,
        total(total(y[i] * y[j] * (X[i, :] @ X[j, :].T), j), i),
    ],
    ids=str,
)
def test_structure_takes_the_place_of_square_arrays(expression):
    function = lambdify(ARGUMENTS, expression)
    assert peak_bytes(function, *data(3000, 3)) < 1e6
    assert "over_rows" not in function.source(*data(3000, 3))


def test_a_sum_over_pairs_is_taken_in_blocks():
    function = lambdify(["y"], total(total(derive.exp(-((y[i] - y[j]) ** 2)), j), i))
    points = np.arange(5000.0)
    assert function(points) == pytest.approx(5000 + 2 * sum((5000 - k) * np.exp(-k * k) for k in range(1, 9)))
    assert peak_bytes(function, points) < 8 * 5000**2 / 2


@pytest.mark.parametrize("stored", [np.float64, np.int64, np.asfortranarray])
def test_a_hessian_of_a_million_rows_needs_less_than_half_their_memory(stored):
    rows = stored(np.zeros((50, 1_000_000)).T if stored is np.asfortranarray else np.zeros((1_000_000, 50)))
    function = lambdify(["X", "w", "alpha"], LOGISTIC_HESSIAN + alpha * derive.identity("p"))
    assert peak_bytes(function, rows, np.ones(50), 1.0) < rows.nbytes / 2


def test_a_gradient_and_a_hessian_take_one_pass_over_the_rows():
    plan = lambdify(ARGUMENTS, [LOGISTIC_GRADIENT, LOGISTIC_HESSIAN]).plan(*data(200_000, 4))
    assert len(plan.passes) == 1


def test_a_gradient_of_middling_size_is_not_left_to_the_threads_of_blas():
    rows, target, values = data(5000, 100)
    function = lambdify(ARGUMENTS, X.T @ (X @ w - y))
    assert function.plan(rows, target, values).passes
    np.testing.assert_allclose(function(rows, target, values), rows.T @ (rows @ values - target))


def test_nested_definitions_and_long_sums_compile_in_proportion_to_their_length():
    square = derive.matrix("A", "p", "p")
    term = square
    for level in range(25):
        term = derive.define(f"B_{level}", term @ term.T - term + derive.identity("p"))
    assert lambdify([square, w], term @ w)(np.eye(2), [1, 2]).tolist() == [1, 2]
    series = derive.expressions.Add(tuple(derive.exp(-k * alpha) for k in range(3000)))
    assert lambdify([alpha], series)(np.log(2)) == pytest.approx(2)
