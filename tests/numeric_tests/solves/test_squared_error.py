from fractions import Fraction

import numpy as np
import pytest
import sympy

from derive.errors import InputError, LimitError, ShapeError
from numeric.solves import Model, Samples, least_squares, scikit_learn, solve
from numeric.solves.rounded import rounded_solve

x = np.array([0, 1, 2, 4, 6, 7])
y = np.array([1, 3, 1, 3, 7, 5])

LECTURE = [
    (Model(), (60 / 59, 41 / 59)),
    (Model(degree=2), (762 / 605, 67 / 165, 74 / 1815)),
    (Model("ridge", 0.5), (250 / 239, 164 / 239)),
    (Model("ridge", 0.5, penalise_intercept=True), (1000 / 1169, 844 / 1169)),
    (Model("lasso", 0.5), (245 / 236, 325 / 472)),
    (Model("lasso", 0.5, penalise_intercept=True), (437 / 472, 335 / 472)),
    (Model("lasso", 6), (75 / 59, 73 / 118)),
    (Model("lasso", 1000), (10 / 3, 0)),
    (Model(intercept=False), (94 / 106,)),
]


def rational_least_squares(rows, target):
    A, b = sympy.Matrix([[Fraction(v) for v in row] for row in rows]), sympy.Matrix([Fraction(v) for v in target])
    return np.array([float(v) for v in (A.T * A).LUsolve(A.T * b)])


@pytest.mark.parametrize(("model", "expected"), LECTURE)
def test_the_lecture_values_come_out_correctly_rounded(model, expected):
    solution = solve(x, y, model)
    assert solution.coefficients.tolist() == list(expected)
    assert solution.unique


@pytest.mark.parametrize(("model", "expected"), LECTURE)
def test_the_like_for_like_call_minimises_the_same_objective(model, expected):
    assert scikit_learn(x, y, model).coefficients == pytest.approx(expected, rel=1e-11)


def test_the_naive_lasso_call_minimises_another_objective():
    assert scikit_learn(x, y, Model("lasso", 0.5), naive=True).coefficients == pytest.approx((75 / 59, 73 / 118))


def test_timestamps_give_the_right_quartic():
    t = 1_700_000_000 + np.arange(12)
    target = np.random.default_rng(0).integers(0, 100, 12)
    expected = rational_least_squares([[int(v) ** k for k in range(5)] for v in t], target.tolist())
    solution = solve(t, target, Model(degree=4))
    assert solution.unique
    assert solution.coefficients == pytest.approx(expected, rel=1e-15, abs=0)


def test_nanosecond_timestamps_keep_the_digits_that_floats_drop():
    solution = solve(1_700_000_000_000_000_000 + np.arange(5), 3 * np.arange(5), Model())
    assert solution.coefficients.tolist() == [-5.1e18, 3]


def test_high_powers_of_integers_do_not_overflow():
    t = np.arange(100, 130)
    assert solve(t, 2 * t + 1, Model(degree=15)).coefficients.tolist() == [1, 2] + [0] * 14


@pytest.mark.parametrize("scales", [(1e-12, 1, 1e12), (1e-170, 1e170, 1)])
def test_columns_of_very_different_scales(scales):
    rng = np.random.default_rng(1)
    A, b = rng.normal(size=(15, 3)) * scales, rng.normal(size=15)
    assert least_squares(A, b) == pytest.approx(rational_least_squares(A, b), rel=1e-13, abs=0)


@pytest.mark.parametrize("condition", [1, 1e2, 1e4, 1e7, 1e11])
def test_least_squares_keeps_13_digits_at_any_condition(condition):
    rng = np.random.default_rng(2)
    left, right = np.linalg.qr(rng.normal(size=(30, 4)))[0], np.linalg.qr(rng.normal(size=(4, 4)))[0]
    A, b = left * np.geomspace(1, condition, 4) @ right, rng.normal(size=30)
    assert least_squares(A, b) == pytest.approx(rational_least_squares(A, b), rel=1e-13, abs=0)


def test_least_squares_takes_any_layout_and_changes_nothing():
    rng = np.random.default_rng(3)
    A, b = rng.integers(-100, 100, (50, 4)).astype(np.int8), rng.integers(0, 9, 50)
    expected = rational_least_squares(A.tolist(), b.tolist())
    for layout in (A, np.asfortranarray(A, float), np.repeat(A * 1.0, 2, axis=1)[:, ::2]):
        layout.flags.writeable = False
        assert least_squares(layout, b) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("typed", [True, False])
def test_a_sum_of_columns_is_found_and_named_whether_typed_or_rounded(typed):
    rng = np.random.default_rng(4)
    a, b, target = rng.normal(size=(3, 20)).round(1)
    unrelated = 1e-10 * rng.normal(size=20)
    solution = solve(np.c_[a, unrelated, b, (a + b).round(1) if typed else a + b], target, Model())
    c, u, tiny, v = solve(np.c_[a, unrelated, b], target, Model()).coefficients
    assert solution.dependent == (1, 3, 4)
    assert solution.coefficients == pytest.approx([c, (2 * u - v) / 3, tiny, (2 * v - u) / 3, (u + v) / 3], rel=1e-12)


def test_the_intercept_stays_out_of_the_minimum_norm():
    solution = solve(np.c_[x, np.full(6, 0.1), 2 * x], y, Model())
    assert solution.coefficients.tolist() == [60 / 59, 41 / 295, 0, 82 / 295]
    assert (solution.unique, solution.rank) == (False, 2)


@pytest.mark.parametrize("columns", [7, 300])
def test_too_few_rows_give_the_pseudoinverse(columns):
    rng = np.random.default_rng(5)
    X, target = rng.normal(size=(5, columns)), rng.normal(size=5)
    solution = solve(X, target, Model())
    assert solution.coefficients[1:] == pytest.approx(np.linalg.pinv(X - X.mean(axis=0), 1e-10) @ target, abs=1e-12)
    assert not solution.unique


def test_rows_in_several_blocks_are_summed_exactly():
    t = np.arange(40_000)
    assert solve(np.c_[t / 100, t % 7], (t - 300 * (t % 7) + 50) / 100, Model()).coefficients.tolist() == [0.5, 1, -3]


@pytest.mark.parametrize("seed", range(40))
def test_the_lasso_meets_its_optimality_conditions_even_when_degenerate(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(-2, 3, (rng.integers(2, 9), rng.integers(1, 10)))
    target, alpha = rng.integers(-5, 6, len(X)), rng.choice([0.01, 1, 4])
    c, *w = solve(X, target, Model("lasso", alpha)).coefficients
    residual = target - c - X @ w
    pull, used = 2 * X.T @ residual / alpha, np.array(w) != 0
    assert residual.sum() == pytest.approx(0, abs=1e-12)
    assert pull[used] == pytest.approx(np.sign(w)[used])
    assert (abs(pull) <= 1 + 1e-9).all()


def test_copies_of_a_column_share_their_lasso_weight():
    solution = solve(np.c_[x, -x], y, Model("lasso", 0.5))
    assert solution.coefficients.tolist() == [245 / 236, 325 / 944, -325 / 944]
    assert solution.dependent == (1, 2)


@pytest.mark.parametrize("model", [Model(), Model(intercept=False), Model("ridge", 2), Model("lasso", 2)])
@pytest.mark.parametrize("seed", range(6))
def test_the_float_solve_is_within_its_own_error_estimate(model, seed):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(40, 6)) + 10.0 ** rng.integers(-1, 4, 6)) * 10.0 ** rng.integers(-2, 3, 6)
    if seed % 2 and model.name != "lasso":
        X[:, 5] = X[:, 0] - 2 * X[:, 1]
    target = rng.normal(size=40)
    rounded, exact = rounded_solve(Samples.of_arrays(X, target), model), solve(X, target, model)
    assert (abs(rounded.coefficients - exact.coefficients) <= rounded.errors).all()
    assert rounded.errors.max() < 1e-5 * abs(exact.coefficients).max()
    assert rounded.dependent == exact.dependent


@pytest.mark.parametrize(
    ("A", "b", "error", "message"),
    [
        ([[1.0], [np.nan]], [1, 2], InputError, r"X\[1, 0\] is nan"),
        ([[1.0], [2.0]], [1, np.inf], InputError, r"y\[1\] is inf"),
        ([[1], [2]], [1, 2, 3], ShapeError, "shapes"),
        ([["a"], ["b"]], [1, 2], InputError, "real numbers"),
        ([[1j], [2]], [1, 2], InputError, "real numbers"),
        (np.zeros((0, 2)), [], InputError, "no rows"),
        ([[1e-300]], [1e300], LimitError, "too large"),
    ],
)
def test_bad_arrays_are_refused(A, b, error, message):
    with pytest.raises(error, match=message):
        least_squares(A, b)


def test_a_design_of_zeros_gives_zeros():
    assert least_squares(np.zeros((3, 2)), [1, 2, 3]).tolist() == [0, 0]
