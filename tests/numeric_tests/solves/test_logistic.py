import mpmath
import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.datasets import load_iris

from numeric.solves import Model, NoFiniteFit, scikit_learn, solve

LOGISTIC = Model("logistic")


def iris(first, second):
    X, species = load_iris(return_X_y=True)
    rows = np.isin(species, (first, second))
    return X[rows][:, 1:3], (species[rows] == second).astype(int)


def newton_at_high_precision(X, y, model, start):
    with mpmath.workdps(120):
        powers = range(1, model.degree + 1)
        A = mpmath.matrix([[1] + [mpmath.mpf(repr(v)) ** k for v in row for k in powers] for row in X.tolist()])
        penalty = mpmath.diag([0 if model.free_intercept else 1] + [1] * (A.cols - 1)) * 2 * model.alpha
        w = mpmath.matrix(start.tolist())
        for _ in range(6):
            p = (A * w).apply(lambda score: 1 / (1 + mpmath.exp(-score)))
            weighted = mpmath.matrix([[A[i, k] * p[i] * (1 - p[i]) for k in range(A.cols)] for i in range(A.rows)])
            w -= mpmath.lu_solve(A.T * weighted + penalty, A.T * (p - mpmath.matrix(y.tolist())) + penalty * w)
        return np.array([float(v) for v in w])


@pytest.mark.parametrize(
    ("species", "model", "expected"),
    [
        ((0, 1), Model("logistic", 0.5), (-4.5422064, -0.9249429, 2.6803676)),
        ((1, 2), LOGISTIC, (-37.058167, -2.5091244, 9.0982829)),
    ],
)
def test_the_iris_values(species, model, expected):
    assert solve(*iris(*species), model).coefficients == pytest.approx(expected, rel=1e-7)
    assert scikit_learn(*iris(*species), model).coefficients == pytest.approx(expected, rel=1e-7)


def test_setosa_is_completely_separable():
    with pytest.raises(NoFiniteFit, match="completely separable") as caught:
        solve(*iris(0, 1), LOGISTIC)
    assert caught.value.complete


def test_classes_that_mix_only_on_the_boundary_are_partly_separable():
    with pytest.raises(NoFiniteFit, match="partly separable"):
        solve([0.1, 0.2, 0.3, 0.3, 0.4, 0.5], [0, 0, 0, 1, 1, 1], LOGISTIC)


def test_the_slightest_overlap_gives_a_finite_fit():
    assert solve([1, 2, 3.000000001, 3, 4, 5], [0, 0, 0, 1, 1, 1], LOGISTIC).coefficients[1] > 20


def test_rounding_of_large_offsets_does_not_hide_a_partial_separation():
    X = np.array([[1, 5], [2, 4], [3, 3], [5, 1], [1, 1], [2, 1], [5, 5], [4, 6]]) / 10 + [1e6, 3e6]
    with pytest.raises(NoFiniteFit, match="partly"):
        solve(X, [0, 1, 0, 1, 0, 0, 1, 1], LOGISTIC)


def test_nearly_collinear_columns_are_not_taken_for_separation():
    x, noise, y = np.random.default_rng(0).normal(size=(3, 50))
    assert solve(np.c_[x, x + 1e-12 * noise], y > 0, LOGISTIC).unique


def test_a_far_outlier_on_the_right_side_changes_nothing():
    x, y = [1, 2, 3, 4, 5], [0, 1, 0, 1, 1]
    expected = solve(x, y, LOGISTIC).coefficients
    assert solve([*x, 1e14], [*y, 1], LOGISTIC).coefficients == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("seed", range(150))
def test_separation_is_found_just_when_a_linear_programme_finds_it(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(-2, 3, (rng.integers(4, 30), rng.integers(1, 5)))
    y = (X.sum(axis=1) + rng.integers(-1, 2, len(X)) > 0).astype(int)
    y[:2] = 0, 1
    signed = LOGISTIC.design(X) * (2 * y - 1)[:, None]
    separable = linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1)).fun < -1e-6
    X = X * 10.0 ** rng.integers(-1, 3, X.shape[1]) + rng.choice([0, 100])
    if separable:
        with pytest.raises(NoFiniteFit):
            solve(X, y, LOGISTIC)
    else:
        scores = LOGISTIC.design(X) @ solve(X, y, LOGISTIC).coefficients
        assert signed.T @ abs(1 / (1 + np.exp(-scores)) - y) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("alpha", [0, 0.5])
@pytest.mark.parametrize(("offset", "scale", "degree"), [(0, 1, 3), (1.7e9, 1e3, 2), (0, 1e-9, 1), (1e3, 1, 2)])
def test_the_error_estimate_holds_and_is_small(alpha, offset, scale, degree):
    rng = np.random.default_rng(0)
    t = rng.normal(size=(40, 1)).round(3)
    X, y = offset + (t * 1000).round() * scale / 1000, (t[:, 0] + rng.logistic(size=40) > 0).astype(int)
    model = Model("logistic", alpha, degree=degree)
    solution = solve(X, y, model)
    expected = newton_at_high_precision(X, y, model, solution.coefficients)
    assert (abs(solution.coefficients - expected) <= solution.errors).all()
    assert (solution.errors < 1e-7 * abs(expected)).all()


def test_a_repeated_column_shares_its_weight():
    X, y = iris(1, 2)
    c, a, b = solve(X, y, LOGISTIC).coefficients
    solution = solve(np.c_[X, 2 * X[:, 0], np.full(100, 3)], y, LOGISTIC)
    assert solution.coefficients == pytest.approx([c, a / 5, b, 2 * a / 5, 0], rel=1e-12)
    assert solution.dependent == (0, 1, 3, 4)
