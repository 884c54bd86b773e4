import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
import threadpoolctl

import derive
from numeric.compiler import lambdify
from numeric.compiler.threads import single_threaded_blas
from tests.numeric_tests.compiler.symbols import LOGISTIC_HESSIAN, X, data, w


@pytest.fixture(autouse=True)
def three_blas_threads():
    with threadpoolctl.threadpool_limits(3, user_api="blas"):
        yield


def blas_threads():
    return {library["num_threads"] for library in threadpoolctl.threadpool_info() if library["user_api"] == "blas"}


def test_overlapping_guards_leave_blas_as_they_found_it():
    with single_threaded_blas as outer:
        with single_threaded_blas as inner:
            assert (outer, inner) == (3, 3)
        assert blas_threads() == {1}
    assert blas_threads() == {3}


def test_calls_from_many_threads_are_right_and_repeatable():
    function = lambdify(["X", "w"], LOGISTIC_HESSIAN)
    rows, _, values = data(60_000, 4)
    lengths = [60_000, 50, 41_000] * 8
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda length: function(rows[:length], values), lengths))
    weights = 1 / (2 + 2 * np.cosh(rows @ values))
    for length, result in zip(lengths, found, strict=True):
        np.testing.assert_allclose(result, (rows.T * weights)[:, :length] @ rows[:length], rtol=1e-10)
    assert all(np.array_equal(result, found[0]) for result in found[::3])
    assert blas_threads() == {3}


def test_an_error_in_any_block_reaches_the_caller_and_frees_blas():
    rows = np.zeros((200_000, 2))
    rows[-1] = 1000
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        lambdify(["X", "w"], X.T @ derive.exp(X @ w))(rows, np.ones(2))
    assert blas_threads() == {3}


def test_a_function_can_be_sent_to_another_process():
    function, (rows, _, values) = lambdify(["X", "w"], LOGISTIC_HESSIAN), data()
    expected = function(rows, values)
    copy = pickle.loads(pickle.dumps(joblib.wrap_non_picklable_objects(function)))
    assert np.array_equal(copy(rows, values), expected)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork here")
def test_a_forked_process_can_call_what_its_parent_did():
    function, (rows, _, values) = lambdify(["X", "w"], LOGISTIC_HESSIAN), data(60_000, 4)
    expected = function(rows, values)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: np.testing.assert_allclose(function(rows, values), expected), daemon=True
    )
    child.start()
    child.join(30)
    assert child.exitcode == 0
