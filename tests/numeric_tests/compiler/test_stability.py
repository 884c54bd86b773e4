"""Each formula is as a user might write it, and overflows or loses every digit if evaluated that way."""

import mpmath
import numpy as np
import pytest

import derive
from derive import exp, log, sigmoid, tanh, total
from derive.expressions import Product, Sum
from numeric.compiler import lambdify
from tests.numeric_tests.compiler.formulas import from_source
from tests.numeric_tests.compiler.symbols import ONES, X, i, j, w, y

pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.parametrize("compile_", [lambdify, from_source]),
]
SCORES = [-1000.0, -40.0, -1e-9, 0.5, 40.0, 1000.0]


class Symbolic:
    exp, log, sigmoid, tanh = map(staticmethod, (exp, log, sigmoid, tanh))
    cosh, sinh, erf = (staticmethod(derive.elementwise(name)) for name in ("cosh", "sinh", "erf"))


class Precise:
    exp, log, tanh, cosh, sinh, erf = (getattr(mpmath, name) for name in ("exp", "log", "tanh", "cosh", "sinh", "erf"))
    sigmoid = mpmath.sigmoid


FORMULAS = [
    lambda f, t: 1 / (1 + f.exp(-t)),
    lambda f, t: f.exp(t) / (1 + f.exp(t)),
    lambda f, t: f.exp(-t) / (1 + f.exp(-t)) ** 2,
    lambda f, t: f.exp(2 * t) / (1 + f.exp(t)) ** 2,
    lambda f, t: f.exp(1 - t) / (1 + f.exp(t - 1) ** -1),
    lambda f, t: f.exp(t) / (2 + 3 * f.exp(t)),
    lambda f, t: 1 - f.sigmoid(t),
    lambda f, t: f.sigmoid(t) * (1 - f.sigmoid(t)),
    lambda f, t: (2 / f.sigmoid(t) + 1 / (1 - f.sigmoid(t))) * f.sigmoid(t) * (1 - f.sigmoid(t)),
    lambda f, t: f.sigmoid(t) / (f.sigmoid(t) + 2 * f.sigmoid(t - 1)),
    lambda f, t: f.log(f.sigmoid(t) + 2 * f.sigmoid(t - 1)),
    lambda f, t: f.log(f.sigmoid(t)),
    lambda f, t: f.log(1 - f.sigmoid(t)),
    lambda f, t: f.log(1 - 1 / (1 + f.exp(-t))),
    lambda f, t: f.log(1 - f.exp(t) / (1 + f.exp(t))),
    lambda f, t: f.log(f.sigmoid(t) / (1 - f.sigmoid(t))) + 1,
    lambda f, t: f.log(f.sigmoid(t) ** 3 * (1 - f.sigmoid(t)) ** (t * t)),
    lambda f, t: f.log(1 + f.exp(t)),
    lambda f, t: f.log(f.exp(t) + f.exp(-t)),
    lambda f, t: f.log(1 + f.exp(t) + 2 * f.exp(-t)),
    lambda f, t: f.log(3 * f.exp(-t * t)),
    lambda f, t: f.log(f.cosh(t) * 2),
    lambda f, t: f.log((1 + f.tanh(t / 2)) / 2),
    lambda f, t: f.sinh(t) / f.cosh(t),
    lambda f, t: 1 / f.cosh(t) ** 2,
    lambda f, t: (f.exp(t) - f.exp(-t)) / (f.exp(t) + f.exp(-t)) + 2,
    lambda f, t: t / (f.exp(t) - 1),
    lambda f, t: f.exp(t) * f.exp(1 - t),
    lambda f, t: f.log((1 + f.erf(t / 30)) / 2),
    lambda f, t: f.exp(-((t / 30) ** 2)) / (1 - f.erf(t / 30)),
]


@pytest.mark.parametrize("formula", FORMULAS, ids=lambda formula: str(FORMULAS.index(formula)))
def test_a_scalar_formula_is_right_at_extreme_scores(compile_, formula):
    with mpmath.workdps(1000):
        expected = np.array([float(formula(Precise, mpmath.mpf(score))) for score in SCORES])
    scalar = compile_(["t"], formula(Symbolic, derive.scalar("t")))
    np.testing.assert_allclose([scalar(score) for score in SCORES], expected, rtol=1e-12)
    vector = compile_(["y"], total(formula(Symbolic, y[i]) * derive.identity("N")[:, i], i))
    for copies in (1, 100):  # long arrays take other kernels
        np.testing.assert_allclose(vector(SCORES * copies), np.tile(expected, copies), rtol=1e-12)


def test_log_cosh_keeps_its_digits_near_zero(compile_):
    t = derive.scalar("t")
    assert compile_([t], log(Symbolic.cosh(t)))(1e-9) == pytest.approx(5e-19, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    "term",
    [
        lambda z: -(y[i] * log(sigmoid(z)) + (1 - y[i]) * log(1 - sigmoid(z))),
        lambda z: -(y[i] * log(1 / (1 + exp(-z))) + (1 - y[i]) * log(1 - 1 / (1 + exp(-z)))),
        lambda z: -(y[i] * log(exp(z) / (1 + exp(z))) + (1 - y[i]) * log(1 / (1 + exp(z)))),
        lambda z: log(1 + exp(z)) - y[i] * z,
        lambda z: log(1 + exp(-(2 * y[i] - 1) * z)),
        lambda z: -log(sigmoid(z) ** y[i] * (1 - sigmoid(z)) ** (1 - y[i])),
    ],
)
def test_the_logistic_loss_and_its_derivatives_are_right_at_scores_of_a_thousand(compile_, term):
    loss = total(term(X[i, :] @ w), i)
    function = compile_(["X", "y", "w"], [loss, derive.gradient(loss, w), derive.hessian(loss, w)])
    value, gradient, hessian = function([[1, 0], [1, 0], [-1, 0], [-1, 0], [0, 2]], [0, 1, 0, 1, 1], [1000, 0])
    assert value == pytest.approx(2000 + np.log(2))
    np.testing.assert_allclose(gradient, [2, -1])
    np.testing.assert_allclose(hessian, [[0, 0], [0, 1]], atol=1e-12)


@pytest.mark.parametrize("shift", [-1000, 1000])
def test_sums_of_exponentials_do_not_depend_on_a_shift(compile_, shift):
    scores = np.array([0.0, 1.0, 2.0])
    share = np.exp(scores) / np.exp(scores).sum()
    log_sum = log(total(exp(y[i]), i))
    others = log(Sum(exp(y[j]), j, (derive.relation(j, "!=", i),)))
    formulas = {
        log_sum: shift + np.log(np.exp(scores).sum()),
        derive.softmax(y): share,
        log(derive.softmax(y)): np.log(share),
        total(i * exp(y[i]), i) / total(exp(y[j]), j): share @ [1, 2, 3],
        derive.hessian(log_sum, y): np.diag(share) - np.outer(share, share),
        total(y[i] - others, i): np.log(share / (1 - share)).sum(),
        derive.softmax(ONES @ y.T): np.tile(share, (3, 1)),
    }
    for formula, expected in formulas.items():
        np.testing.assert_allclose(compile_(["y"], formula)(scores + shift), expected, rtol=1e-10)


def test_a_term_of_weight_zero_does_not_hide_the_others(compile_):
    labels = derive.vector("labels", "N")
    assert compile_([y, labels], log(labels @ derive.softmax(y)))([1000, -1000], [0, 1]) == -2000


def test_logarithms_of_determinants_and_products_neither_overflow_nor_lose_their_sign(compile_):
    square = derive.matrix("A", "p", "p")
    log_det = compile_([square], log(derive.det(square)))
    assert log_det(np.eye(200) / 1000) == pytest.approx(-200 * np.log(1000))
    log_product = compile_([y], log(Product(y[i], i)))
    assert log_product([-1e200, -1e200]) == pytest.approx(400 * np.log(10))
    with np.errstate(invalid="ignore"):
        assert np.isnan(log_det(np.diag([1, -1])))
        assert np.isnan(log_product([1, -1]))


def test_terms_that_a_condition_leaves_out_may_be_undefined(compile_):
    energy = total(Sum(1 / derive.absolute(y[i] - y[j]), j, (derive.relation(j, "!=", i),)), i)
    assert compile_([y], energy)([0, 1, 3]) == pytest.approx(2 * (1 + 1 / 2 + 1 / 3))


def test_differences_of_data_are_not_multiplied_out(compile_):
    mean = total(y[j], j) / derive.count("N")
    formulas = [total((y[i] - mean) ** 2, i), total(total((y[i] - y[j]) * (y[j] - y[i]), j), i)]
    assert compile_([y], formulas)(1e9 + np.array([0, 1, 2])) == [2, -12]
