import functools
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.linalg import expm
from scipy.special import erf, expit, logsumexp, softmax

import derive
from numeric import check_code

GIVEN = [
    r"X \in \mathbb{R}^{N \times p}",
    r"X = [x_1, \dots, x_N]^\top",
    r"y \in \mathbb{R}^N",
    r"w \in \mathbb{R}^p",
    r"A \in \mathbb{R}^{p \times p}",
    r"S \in \mathbb{S}^p_{++}",
    r"t \in \mathbb{R}^N",
    r"t_i \in \{0, 1\}",
    r"\lambda > 0",
    r"m = \frac{1}{N} \sum_{j=1}^N y_j",
]
SQUARES = r"\|Xw - y\|^2"
RIDGE = r"\|Xw - y\|^2 + \lambda \|w\|^2"
VARIANCE = r"\frac{1}{N - 1} \sum_{i=1}^N (y_i - m)^2"
LOGISTIC = r"-\sum_{i=1}^N \left[t_i \log \sigma(x_i^\top w) + (1 - t_i) \log(1 - \sigma(x_i^\top w))\right]"
GAUSSIAN = r"-\frac12 w^\top S^{-1} w - \frac12 \log \det S - \frac{p}{2} \log(2\pi)"
GELU = r"\frac{z}{2} (1 + \operatorname{erf}(z / \sqrt{2}))"


def logistic(X, t, w):
    chance = 1 / (1 + np.exp(-X @ w))
    return -np.sum(t * np.log(chance) + (1 - t) * np.log(1 - chance))


def gelu_by_tanh(z):
    return z / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3)))


RIGHT = [
    (SQUARES, lambda X, y, w: np.sum((X @ w - y) ** 2)),
    (RIDGE, lambda X, y, w, lambda_: np.sum((X @ w - y) ** 2) + lambda_ * w @ w),
    (rf"\nabla_w \left({RIDGE}\right)", lambda X, y, w, λ: 2 * X.T @ (X @ w - y) + 2 * λ * w),
    (rf"\nabla_w^2 {SQUARES}", lambda X: 2 * X.T @ X),
    (rf"\nabla_w \left({LOGISTIC}\right)", lambda X, t, w: X.T @ (expit(X @ w) - t)),
    (r"\frac{\partial (Xw)}{\partial w}", lambda X: X),
    (r"\frac{\partial (Xw)}{\partial w}", lambda X: X.T),
    (LOGISTIC, logistic),
    (VARIANCE, lambda y, N: (y @ y - N * y.mean() ** 2) / (N - 1)),
    (VARIANCE, lambda y, m: np.sum((y - m) ** 2) / (len(y) - 1)),
    (GAUSSIAN, lambda w, S: -(w @ np.linalg.solve(S, w) + np.linalg.slogdet(2 * np.pi * S)[1]) / 2),
    (
        r"(X^\top X + \lambda I)^{-1} X^\top y",
        lambda X, y, p, λ: np.linalg.inv(X.T @ X + λ * np.eye(p, dtype=X.dtype)) @ X.T @ y,
    ),
    (r"\frac{e^{y_i}}{\sum_j e^{y_j}}", lambda y: softmax(y)),
    (r"L(w) = \log \sum_i e^{x_i^\top w}", lambda X, w, unused=3: logsumexp(X @ w)),
    (r"\operatorname{tr}(e^{A \odot A})", lambda A: np.trace(expm(A * A))),
    (r"\nabla_w L(w) = 2 X^\top (Xw - y)", lambda X, y, w: 2 * X.T @ (X @ w - y)),
    ("Xw", lambda X, w: X @ w[:, None]),
    (GELU, lambda z: z / 2 * (1 + erf(z / 2**0.5))),
]


def in_single_precision(function):
    @functools.wraps(function)
    def single(*arguments):
        arrays = [value if type(value) is int else np.float32(value) for value in arguments]
        return np.asarray(function(*arrays)).tolist()

    return single


@pytest.mark.parametrize("precision", [lambda function: function, in_single_precision], ids=["double", "single"])
@pytest.mark.parametrize(("formula", "function"), RIGHT)
def test_right_code_is_tested(formula, function, precision):
    result = check_code(precision(function), formula, GIVEN)
    assert (result.verdict, result.ok, bool(result)) == ("tested", True, True), str(result)


WRONG = [
    (SQUARES, lambda X, y, w: np.mean((X @ w - y) ** 2), "gives 1/N times the formula: a mean for a sum"),
    (SQUARES, lambda X, y, w: np.sum((X @ w - y) ** 2) / 2, "gives 1/2 times"),
    (SQUARES, lambda X, y, w: (X @ w - y) ** 2, "shape (3,), and the formula (); the code leaves out the sum"),
    (SQUARES, lambda X, y, w: np.sum((X @ w[:, None] - y) ** 2), "broadcast wrongly: the code is right only with y as"),
    (SQUARES, lambda X, y, w: np.sum((X.T @ w - y) ** 2), "the code uses X transposed"),
    (SQUARES, lambda X, y, w: np.linalg.norm(X @ w - y), "has ‖Xw − y‖ where the formula has ‖Xw − y‖²"),
    (RIDGE, lambda X, y, w, λ: np.mean((X @ w - y) ** 2) + λ * w @ w, "has (1/N)‖Xw − y‖² where"),
    (RIDGE, lambda X, y, w, λ: np.sum((X @ w - y) ** 2) - λ * w @ w, "opposite sign for λ‖w‖²"),
    (rf"\nabla_w \left({RIDGE}\right)", lambda X, y, w, λ: 2 * X.T @ (X @ w - y), "leaves out the term λ‖w‖²"),
    (rf"\nabla_w \left({RIDGE}\right)", lambda X, y, w, λ: 2 * X.T @ (X @ w - y) + λ * w, "(1/2)λ‖w‖² where"),
    (rf"\nabla_w \left({LOGISTIC}\right)", lambda X, t, w: X.T @ (t - expit(X @ w)), "the opposite sign"),
    (r"\nabla_A (w^\top A S w)", lambda w, S: np.outer(S @ w, w), "gives the transpose"),
    ("Aw", lambda A, w: w @ A, "uses A transposed"),
    ("Xw - y", lambda X, y, w: X @ w[:, None] - y, "broadcast"),
    (VARIANCE, lambda y: y.var(), "it divides by N, not by N − 1"),
    (rf"\sqrt{{{VARIANCE}}}", lambda y: y.std(), "it divides by N, not by N − 1"),
    (rf"\sqrt{{\lambda + {VARIANCE}}}", lambda y, λ: np.sqrt(λ + y.var()), "has N where the formula has N − 1"),
    (GAUSSIAN, lambda w, S: -(w @ np.linalg.solve(S, w) + np.linalg.slogdet(S)[1]) / 2, "the formula plus 0.9189 p"),
    (GAUSSIAN, lambda w, S: -(w @ S @ w + np.linalg.slogdet(2 * np.pi * S)[1]) / 2, "has S where the formula has S⁻¹"),
    (r"\mathrm{softmax}(Xw / \sqrt{p})", lambda X, w: softmax(X @ w), "has Xw where the formula has"),
    (r"\log \lambda", lambda λ: np.log2(λ), "1/log(2) times"),
    (r"\sum_i |y_i|", lambda y: np.minimum(abs(y), 5).sum(), "differ"),
    (GELU, gelu_by_tanh, "differ"),
]


@pytest.mark.parametrize("precision", [lambda function: function, in_single_precision], ids=["double", "single"])
@pytest.mark.parametrize(("formula", "function", "cause"), WRONG)
def test_wrong_code_is_refuted_with_its_cause_and_an_input_that_shows_it(formula, function, cause, precision):
    result = check_code(precision(function), formula, GIVEN)
    assert (result.verdict, bool(result)) == ("refuted", False), str(result)
    assert cause in result.reason
    if result.found is not None:
        np.testing.assert_allclose(function(**result.inputs), result.found, rtol=1e-4, atol=1e-5)


def test_a_refutation_has_small_inputs_and_fits_pytest_s_line():
    result = check_code(lambda X, y, w: np.mean((X @ w - y) ** 2), SQUARES, GIVEN)
    X, y, w = result.inputs.values()
    assert X.shape == (3, 2) and (X.round() == X).all()
    assert (result.cause, result.expected) == ("factor", np.sum((X @ w - y) ** 2))
    assert len(repr(result)) <= 240 and "\n" not in repr(result) and "X=[[" in repr(result)


def test_inputs_meet_the_hypotheses_and_sizes_differ():
    seen = []
    given = [*GIVEN, r"q \in \mathbb{R}^N", "q_i > 0", r"\sum_i q_i = 1", r"\lambda < 1"]

    def code(X, S, t, q, λ):
        seen.append((X, S, t, q, λ))
        return λ * q @ t + np.linalg.det(S)

    assert check_code(code, r"\lambda q^\top t + \det S", given)
    assert len({X.shape for X, *_ in seen}) > 2
    for X, S, t, q, λ in seen:
        assert X.shape[0] != X.shape[1] and set(t) <= {0, 1} and 0 < λ < 1
        assert (S == S.T).all() and np.linalg.eigvalsh(S).min() > 0
        assert q.min() > 0 and q.sum() == pytest.approx(1)


def centred_in_place(y):
    y -= y.mean()
    return y @ y / (len(y) - 1)


@pytest.mark.parametrize(
    ("function", "cause", "words"),
    [
        (centred_in_place, "mutation", "changes its argument y"),
        (lambda y: y[99], "exception", "raises IndexError: index 99"),
        (lambda y: np.sqrt(-y.var()), "nan", "gives nan"),
    ],
)
def test_misbehaviour_is_reported_with_the_input(function, cause, words):
    result = check_code(function, VARIANCE, GIVEN)
    assert (result.verdict, result.cause) == ("refuted", cause)
    assert words in result.message and "at y=[" in result.message
    assert result.expected == pytest.approx(result.inputs["y"].var(ddof=1))


@pytest.mark.parametrize(
    ("function", "formula", "words"),
    [
        (lambda w, lam: lam * w, r"\lambda w", "names={'lam': 'lambda'}"),
        (lambda w: w, r"\lambda w", "depends on lambda, which is no parameter"),
        (lambda w: w, r"N w", "no argument shows the size N"),
        (lambda w: None, "w", "returns a NoneType"),
        (lambda w: w + np.random.default_rng().random(), "w", "another value at each call"),
        (lambda w: w + 1e5 * ((w + 1e10) - 1e10 - w), "w", "erratically"),
        (lambda w: w, r"\frac{w", "{"),
    ],
)
def test_what_cannot_be_compared_is_unchecked_with_the_reason(function, formula, words):
    result = check_code(function, formula, GIVEN)
    assert (result.verdict, result.ok) == ("unchecked", False), str(result)
    assert words in result.reason


def test_names_expressions_and_a_tolerance():
    gradient = derive.gradient(derive.parse(r"\lambda \|w\|^2", GIVEN), "w")
    assert check_code(lambda lam, w: 2 * lam * w, gradient, names={"lam": "lambda"})
    z = derive.scalar("z")
    assert check_code(lambda z: z, derive.absolute(z), ["z > 0"])
    assert not check_code(lambda z: z, derive.absolute(z))
    assert check_code(expit, r"\frac{1}{1 + e^{-s}}")
    assert check_code(gelu_by_tanh, GELU, tolerance=1e-3)


def test_any_of_several_minimisers_is_right():
    formula = rf"\arg\min_w {SQUARES}"
    assert check_code(lambda X, y: np.linalg.lstsq(X, y)[0], formula, GIVEN)
    wrong = check_code(lambda X, y: 2 * np.linalg.lstsq(X, y)[0], formula, GIVEN)
    assert wrong.cause == "factor" and np.linalg.matrix_rank(wrong.inputs["X"]) == len(wrong.expected)


@pytest.mark.parametrize("tolerance", [-1, np.inf, np.nan])
def test_a_tolerance_that_means_nothing_is_refused(tolerance):
    with pytest.raises(derive.InputError, match="relative error"):
        check_code(lambda w: 0 * w, "w", GIVEN, tolerance=tolerance)


class Tensor:
    """As much of PyTorch's as is used, with its refusal to become an array while it needs gradients."""

    def __init__(self, values, attached=True):
        self.values, self.attached = values, attached

    def detach(self):
        return Tensor(self.values, attached=False)

    def cpu(self):
        return self

    double = cpu

    def __array__(self, dtype=None, copy=None):
        if self.attached:
            raise RuntimeError("requires grad")
        return np.asarray(self.values)


def test_code_that_takes_and_returns_tensors(monkeypatch):
    torch = SimpleNamespace(tensor=lambda values, dtype: Tensor(values), float64="float64", float32="float32")
    monkeypatch.setitem(sys.modules, "torch", torch)
    assert check_code(lambda w: Tensor(w.values @ w.values), r"\|w\|^2", GIVEN)
    assert check_code(lambda w: Tensor(-w.values @ w.values), r"\|w\|^2", GIVEN).cause == "sign"
