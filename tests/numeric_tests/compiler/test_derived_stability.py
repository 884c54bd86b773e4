"""A loss that a shift of its data leaves alone has derivatives that it leaves alone too, in floats as on paper."""

import random

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

import derive
from numeric.compiler import lambdify
from tests.numeric_tests.compiler.formulas import from_source

GIVEN = [
    r"x, t, g, d \in \mathbb{R}^n",
    r"R \in \mathbb{R}^{n \times n}",
    r"c \in \mathbb{R}",
    r"\mu = \frac{1}{n} \sum_{k=1}^n x_k",
    r"\nu = \frac{1}{n} \sum_{k=1}^n t_k",
    r"v = \frac{1}{n} \sum_{k=1}^n (x_k - \mu)^2",
]
NAMES = ["x", "t", "c", "g", "d", "R"]
# Sixty-fourths, so that a shift is exact.
X, T = np.array([[-80, 13, 57, 101, -22], [35, -47, 90, 4, -66]]) / 64
G, D = np.array([0.3, -1.1, 0.8, 1.7, 0.4]), np.array([1.0, 0, 1, 1, 1])
RISK = (G[:, None] <= G) * 1.0

DIFFERENCES = [r"(x_i - \mu)", "(x_i - t_i)", r"(t_i - \nu)", "(x_i - c)", "(t_i - x_i)"]
TERMS = ["#", "g_i #", "# #", "#^2", "g_i # #", r"\tanh#", r"\frac{#}{\sqrt{v + 1}}", r"\log(1 + #^2)", "#^2 #"]
OUTSIDE = ["@", "@ @", r"\frac{@}{\sqrt{v}}", r"\frac{@}{v + 1}", r"@ - \log v", r"\frac{@}{1 + @^2}", "@ + @"]


def filled(template, mark, choose):
    first, *rest = template.split(mark)
    return first + "".join(choose() + part for part in rest)


def derivatives(formula, compile_=lambdify):
    loss = derive.parse(formula, given=GIVEN)
    return compile_(NAMES, [loss, derive.gradient(loss, "x"), derive.hessian(loss, "x")])


@pytest.mark.parametrize("seed", range(30))
def test_products_of_differences_are_not_multiplied_out(seed):
    """One difference may lose eight digits at 1e8, as a mean does as written. Multiplied out, two lose them all."""
    choice = random.Random(seed).choice
    formula = filled(choice(OUTSIDE), "@", lambda: rf"\left(\sum_{{i=1}}^n {choice(TERMS)}\right)")
    formula = filled(formula, "#", lambda: choice(DIFFERENCES)) + " + v"
    function = derivatives(formula)
    near, far = (function(X + shift, T + shift, 0.25 + shift, G, D, RISK) for shift in (0, 1e8))
    for expected, found in zip(near, far, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5 * (1 + np.max(abs(expected))), err_msg=formula)


def test_the_gradient_of_a_layer_norm_is_short_and_right_far_from_zero():
    given = [*GIVEN, r"\hat{x} = \frac{x - \mu \mathbf{1}}{\sqrt{v + 1}}"]
    gradient = derive.gradient(derive.parse(r"g^\top \hat{x}", given=given), "x")
    assert derive.text(gradient) == "(1/√(v + 1))(g − ((1/n)gᵀx̂)x̂ − ((1/n)𝟏ᵀg)𝟏)"
    squares = derive.gradient(derive.parse(r"\frac12 \|g \odot \hat{x} - t\|^2", given=given), "x")
    assert derive.text(squares).count("v + 1") == 1
    normed = (X - X.mean()) / np.sqrt(X.var() + 1)
    expected = (G - G.mean() - normed * np.mean(G * normed)) / np.sqrt(X.var() + 1)
    np.testing.assert_allclose(lambdify(["x", "g"], gradient)(X + 1e8, G), expected, rtol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("compile_", [lambdify, from_source])
@pytest.mark.parametrize("scores", [X + 1000, X - 1000, X * 500, -X * 500])
@pytest.mark.parametrize(
    "at_risk", [r"\sum_{j : g_j \ge g_i}", r"\sum_{j=1}^n \mathbb{1}[g_j \ge g_i]", r"\sum_{j=1}^n R_{ij}"]
)
def test_a_cox_likelihood_is_right_however_its_risk_sets_are_written(compile_, scores, at_risk):
    function = derivatives(rf"\sum_{{i=1}}^n d_i \left(\log {at_risk} e^{{x_j}} - x_i\right)", compile_)
    masked = np.where(RISK > 0, scores, -np.inf)
    shares = softmax(masked, axis=1)
    value, gradient, hessian = function(scores, T, 0, G, D, RISK)
    assert value == pytest.approx(D @ (logsumexp(masked, axis=1) - scores))
    np.testing.assert_allclose(gradient, D @ shares - D, atol=1e-11)
    np.testing.assert_allclose(hessian, np.diag(D @ shares) - shares.T * D @ shares, atol=1e-11)


@pytest.mark.parametrize("compile_", [lambdify, from_source])
@pytest.mark.parametrize(("which", "sign"), [("max", 1), ("min", -1)])
def test_an_extreme_entry_is_exact_and_ties_share_its_slope(compile_, which, sign):
    loss = derive.parse(rf"\{which}_i x_i", given=GIVEN[:1])
    function = compile_(["x"], [loss, derive.gradient(loss, "x")])
    assert derive.text(loss) == f"{which}(x)"
    assert function(sign * np.array([0.1, -1e17]))[0] == sign * 0.1
    assert function(sign * np.array([2, -1, 2]))[1].tolist() == [0.5, 0, 0.5]


def test_ties_share_the_slope_of_the_largest_size():
    gradient = derive.gradient(derive.parse(r"\|x\|_\infty", given=GIVEN[:1]), "x")
    assert lambdify(["x"], gradient)([2, -2, 1]).tolist() == [0.5, -0.5, 0]


def test_a_hessian_whose_terms_all_cancel_is_zero():
    hessian = derive.hessian(derive.parse(r"\sum_j \sqrt{x_j^2}", given=GIVEN[:1]), "x")
    assert not lambdify(["x"], hessian)(X).any()
