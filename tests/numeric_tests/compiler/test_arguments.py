import inspect
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy.optimize import minimize

import derive
from derive.errors import InputError, LimitError, ShapeError, UnsupportedError
from derive.expressions import At, Context, Derivative, Member, Rank, Symbol, declared
from derive.expressions.sizes import size
from numeric.compiler import lambdify
from tests.numeric_tests.compiler.formulas import from_source
from tests.numeric_tests.compiler.symbols import LOGISTIC_GRADIENT, LOGISTIC_HESSIAN, N, X, alpha, data, i, w, y

both_compilers = pytest.mark.parametrize("compile_", [lambdify, from_source])


@both_compilers
def test_arguments_are_names_or_symbols_and_may_be_unused(compile_):
    function = compile_(["unused", w, sympy.Symbol("α")], alpha * w)
    assert function(object(), [1, 2], 3).tolist() == [3, 6]


@both_compilers
def test_a_size_comes_from_a_declared_argument_that_the_result_does_not_use(compile_):
    assert compile_(["X", "alpha"], declared(alpha / N, Context((X,))))(np.ones((4, 2)), 1) == 0.25


@both_compilers
def test_a_size_may_be_an_argument_and_may_be_read_from_a_sum(compile_):
    assert compile_(["n"], derive.identity("n"))(2).tolist() == [[1, 0], [0, 1]]
    theta = derive.vector("theta", size("p") + 1)
    assert compile_([theta], derive.count("p") * theta)(np.ones(4)).tolist() == [3, 3, 3, 3]


@both_compilers
def test_a_free_index_counts_from_its_start_and_stays_in_range(compile_):
    function = compile_(["X", "w", "i"], X[i, :] @ w + i)
    assert function([[1, 2], [3, 4]], [1, 1], 2) == 9
    assert compile_(["y", "k"], y[derive.index("k", "N", start=0)])([5, 6], 0) == 5
    for outside in (0, 3):
        with pytest.raises(ValueError, match="i runs from 1 to 2"):
            function([[1, 2], [3, 4]], [1, 1], outside)


@both_compilers
@pytest.mark.parametrize(
    "name", ["lambda", "np", "special", "kernels", "float", "general", "constant", "score", "type"]
)
def test_a_name_is_only_text(compile_, name):
    weights = derive.vector(name, "p")
    rows, _, values = data()
    found = compile_([X, weights], 2 * derive.sigmoid(X @ weights) * (X @ weights))(rows, values)
    np.testing.assert_allclose(found, 2 * (rows @ values) / (1 + np.exp(-rows @ values)))


@both_compilers
def test_markup_in_a_name_reaches_no_code(compile_):
    odd = Symbol('a"""\\\n+ 1 #', label='"""\\')
    assert compile_([odd, "not a name"], 2 * odd)(4, None) == 8


def test_the_function_has_the_users_parameters():
    function = lambdify(["X", "lambda"], derive.scalar("lambda") * X)
    assert list(inspect.signature(function).parameters) == ["X", "lambda_"]
    with pytest.raises(TypeError, match="lambda_"):
        function(np.eye(2))


@pytest.mark.parametrize(
    ("arguments", "expression", "error", "message"),
    [
        (["X"], X @ w, InputError, "depends on w, but the arguments are X"),
        (["y"], y[i], InputError, "depends on i"),
        (["w"], w / N, InputError, "add 'N' to the arguments"),
        (["w", "w"], w, InputError, "w is among the arguments twice"),
        ({"w"}, w, InputError, "not as a set"),
        ([2 * w], w, InputError, "an argument is a symbol"),
        (["w"], [w, derive.scalar("w")], InputError, "two things of different shapes"),
        (["y"], derive.expectation(y), UnsupportedError, "no value at one point"),
        (["w"], derive.relation(w, "=", w), InputError, "compile its sides"),
    ],
)
def test_what_cannot_be_compiled_is_refused_with_its_cause(arguments, expression, error, message):
    with pytest.raises(error, match=message):
        lambdify(arguments, expression)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"y": np.ones(1)}, r"y has shape \(1,\), but must be \(N,\) = \(9,\), since X has shape \(9, 3\)"),
        ({"y": np.ones((9, 1))}, r"y has shape \(9, 1\).* a vector is a 1-D array"),
        ({"y": 1.0}, "y is a scalar"),
        ({"X": np.ones(9)}, "X has shape .* must be a 2-D array"),
        ({"alpha": np.ones(3)}, r"alpha has shape \(3,\), but must be a scalar"),
        ({"w": np.ones(3) * 1j}, "w must hold real numbers"),
        ({"w": ["1", "2", "3"]}, "w must hold real numbers"),
        ({"w": None}, "w is not a number"),
        ({"X": [[1, 2], [3]]}, "X is not a number or a dense, rectangular array"),
        ({"w": np.ma.array([1.0, 2, 3], mask=[0, 1, 0])}, "w has masked entries"),
    ],
)
def test_a_wrong_array_is_refused_by_name_even_after_a_good_call(changed, message):
    function = lambdify(["X", "y", "w", "alpha"], LOGISTIC_GRADIENT + alpha * w)
    values = dict(zip("Xyw", data(), strict=True), alpha=1.0)
    function(**values)
    with pytest.raises(InputError, match=message):
        function(**values | changed)


def test_nesting_past_what_python_can_follow_is_refused():
    term = alpha
    for _ in range(2000):
        term = derive.tanh(term)
    with pytest.raises(LimitError, match="nested too deeply"):
        lambdify([alpha], term)


def test_sizes_and_places_must_fit_the_arrays():
    with pytest.raises(ShapeError, match=r"N is 3.* y has shape \(2,\)|y has shape \(2,\).* N is 3"):
        lambdify(["y", "N"], y / N)([1, 2], 3)
    with pytest.raises(InputError, match="N must be a whole number"):
        lambdify(["N"], N)(2.5)
    with pytest.raises(ShapeError, match="there is no y₃ when N is 2"):
        lambdify(["y"], y[3])([1, 2])
    with pytest.raises(ShapeError, match=r"A has shape \(2, 3\), but must be \(p, p\)"):
        lambdify(["A"], derive.matrix("A", "p", "p"))(np.ones((2, 3)))


@both_compilers
def test_integers_do_not_overflow(compile_):
    assert compile_(["y"], y @ y)(np.array([200, 200], dtype=np.uint8)) == 80_000
    assert compile_(["y", "alpha"], alpha**3 * (y @ y))(np.array([2**40]), 2**30) == 2.0**170
    assert compile_(["y"], y @ y)([Fraction(1, 2), 2**70]) == 2.0**140


@pytest.mark.parametrize("rows", [9, 70_000])
@pytest.mark.parametrize(
    "stored",
    [np.asfortranarray, lambda a: np.repeat(a, 2, -1)[..., ::2], lambda a: a.astype(np.int8), np.float32, np.copy],
)
def test_the_layout_and_type_of_an_array_do_not_matter_and_it_is_not_modified(rows, stored):
    values = [np.round(3 * array) for array in data(rows, 4)]
    function = lambdify(["X", "y", "w"], [LOGISTIC_GRADIENT, LOGISTIC_HESSIAN, X @ w])
    others = [stored(array) for array in values]
    for array in others:
        array.flags.writeable = False
    for found, expected in zip(function(*others), function(*values), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-12)


@both_compilers
def test_results_share_no_memory(compile_):
    rows, _, values = data()
    results = compile_(["X", "w"], [X, X.T, X[1, :], X @ w, X @ w])(rows, values)
    arrays = [rows, *results]
    assert not any(np.shares_memory(first, second) for at, first in enumerate(arrays) for second in arrays[:at])


@both_compilers
def test_families_ranks_and_derivatives_have_values(compile_):
    family = Symbol("v", size("p"), family=(size("N"),))
    assert compile_([family], derive.total(Member(family, (i,)), i))([[1, 2], [3, 4]]).tolist() == [4, 6]
    assert compile_(["X", "w"], [Rank(X), Rank(w)])(np.ones((3, 2)), [0, 0]) == [1, 0]
    assert compile_(["w"], Derivative(w @ w, w))([1, 2]).tolist() == [2, 4]
    assert compile_([], At(Derivative(alpha**3, alpha), alpha, derive.count(2)))() == 12


def test_a_scalar_formula_broadcasts_when_asked():
    x = derive.scalar("x")
    grid, slopes = np.linspace(-2, 2, 5)[:, None], np.array([1, 3])
    function = lambdify(["x", "alpha"], [derive.tanh(alpha * x), derive.count(2)], broadcast=True)
    values, constant = function(grid, slopes)
    np.testing.assert_allclose(values, np.tanh(grid * slopes))
    assert constant.tolist() == [[2, 2]] * 5
    with pytest.raises(ShapeError, match=r"x has shape \(3,\) and alpha has shape \(2,\)"):
        function(np.ones(3), slopes)
    with pytest.raises(InputError, match="w is not a scalar"):
        lambdify(["w"], w @ w, broadcast=True)


def test_compiled_functions_drop_into_scipy_minimize():
    rows, target, start = data()
    loss = derive.norm(X @ w - y) ** 2
    value_and_gradient = lambdify(["w", "X", "y"], [loss, derive.gradient(loss, w)])
    hessian = lambdify(["w", "X", "y"], derive.hessian(loss, w))
    found = minimize(value_and_gradient, start, args=(rows, target), jac=True, hess=hessian, method="trust-exact")
    np.testing.assert_allclose(found.x, np.linalg.lstsq(rows, target)[0], atol=1e-8)
