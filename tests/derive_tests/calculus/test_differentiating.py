import numpy as np
import pytest

import derive
import numeric
from derive import expressions as e
from derive.calculus import kinks, work_out
from derive.calculus.differentiating import unworked
from derive.calculus.variables import variable_in
from tests.derive_tests.algebra.notation import (
    CLASSES,
    DATA,
    FAMILY,
    ROWS,
    SQUARE,
    SUM,
    assert_equal,
    compact,
    read,
    real,
)
from tests.random_expressions import AXES, SYMBOLS, random_expression

SIGNS = [*ROWS, r"y_i \in \{-1, 1\}"]
ONE_HOT = [*CLASSES, r"\sum_{k=1}^K Y_{ik} = 1"]
LOG_LOSSES = [
    r"y_i \log\sigma(w^\top x_i) + (1 - y_i)\log(1 - \sigma(w^\top x_i))",
    r"y_i \log\sigma(w^\top x_i) + (1 - y_i)\log\sigma(-w^\top x_i)",
    r"y_i \log\frac{e^{w^\top x_i}}{1 + e^{w^\top x_i}} + (1 - y_i)\log\frac{1}{1 + e^{w^\top x_i}}",
    r"\log(\sigma(w^\top x_i)^{y_i} (1 - \sigma(w^\top x_i))^{1 - y_i})",
]
HUBER = r"\begin{cases} \frac12 y_i^2 & |y_i| \le d \\ d(|y_i| - \frac{d}{2}) & \text{otherwise} \end{cases}"
TEXTBOOK = [
    (r"\frac{1}{N}" + SUM + r"(y_i - w^\top x_i)^2", "w", ROWS, "−(2/N)Xᵀ(y−Xw)"),
    (r"\frac{1}{N}" + SUM + r"(y_i - w^\top x_i)^2", "w_j", ROWS, "−(2/N)∑ᵢ(yᵢ−wᵀxᵢ)Xᵢⱼ"),
    (SUM + r"(y_i - w^\top x_i)^2", "w", FAMILY, "−2∑ᵢ(yᵢ−wᵀxᵢ)xᵢ"),
    (SUM + r"(y_i - b - w^\top x_i)^2", "b", ROWS, "−2𝟏ᵀ(y−b𝟏−Xw)"),
    (r"\|Xw - y\|^2", "X_{:,j}", DATA, "2wⱼ(Xw−y)"),
    (r"\|Xw - y\|", "X", DATA, "(Xw−y)wᵀ/‖Xw−y‖"),
    (r"\|r\|^2 + \lambda\|w\|_1", "w", [*DATA, "r = Xw - y"], "2Xᵀr+λsign(w)"),
    (SUM + r"\log\cosh(x_i^\top w - y_i)", "w", ROWS, "Xᵀtanh(Xw−y)"),
    (SUM + r"\max(0, 1 - y_i x_i^\top w)^2", "w", SIGNS, "−2Xᵀ(y⊙max(0,𝟏−y⊙(Xw)))"),
    (r"\log" + SUM + r"e^{x_i^\top w}", "w", ROWS, "Xᵀsoftmax(Xw)"),
    (r"-" + SUM + r"\sum_{k=1}^K Y_{ik} \log\operatorname{softmax}(W x_i)_k", "W", ONE_HOT, "(softmax(XWᵀ)−Y)ᵀX"),
    (r"x^\top A x", "x", SQUARE, "(A+Aᵀ)x"),
    (r"x^\top A x", "x", [*SQUARE, r"A = A^\top"], "2Ax"),
    (r"(x^\top x - 1)^2", "x", SQUARE, "4(xᵀx−1)x"),
    (r"\log\det A", "A", SQUARE, "A⁻ᵀ"),
    (r"\log\det(A + tB)", "t", SQUARE, "tr((A+tB)⁻¹B)"),
    (r"\log\prod_{i=1}^N t e^{-t y_i}", "t", [*DATA, "t > 0"], "N/t−𝟏ᵀy"),
    (r"\frac12\|a - b\|^2", "z", [*SQUARE, "z = Ax", r"a = \tanh(z)"], "(a−b)⊙(𝟏−a²)"),
    (r"x_1^2 x_2", "x", [real("x", "2")], "[2x₁x₂;x₁²]"),
]
OTHERS = [
    (SUM + HUBER, "y", [*DATA, "d > 0"]),
    (r"\prod_{j=1}^p w_j", "w", DATA),
    (r"\|w\|_3 + \|Xw\|_\infty", "w", DATA),
    (r"\sum_{i=1}^n \sum_{j \neq i} \frac{1}{(x_i - x_j)^2}", "x_k", SQUARE),
    (r"\sum_{i=1}^n \sum_{j < i} x_i x_j^2", "x", SQUARE),
    (SUM + r"\sum_{k=1}^K Y_{ik} \|x_i - \mu_k\|^2", "mu_k", [*CLASSES, real(r"\mu_k", "p")]),
    (SUM + r"(u^\top \tanh(W x_i) - y_i)^2", "W", [*CLASSES, real("u", "K")]),
    (r"100(x_2 - x_1^2)^2 + (1 - x_1)^2", "x", [real("x", "2")]),
    (r"\|\begin{bmatrix} y & X \end{bmatrix} \begin{bmatrix} b \\ w \end{bmatrix}\|^2", "w", DATA),
    (r"\operatorname{Var}(w^\top v)", "w", [*DATA, r"\mathbb{E}[v] = 0"]),
]


@pytest.mark.parametrize(("latex", "wrt", "given", "expected"), TEXTBOOK)
def test_a_gradient_reads_like_a_textbooks(latex, wrt, given, expected):
    assert compact(derive.gradient(read(latex, given), wrt)) == expected


@pytest.mark.parametrize(("latex", "wrt", "given"), [case[:3] for case in TEXTBOOK] + OTHERS)
def test_derivatives_agree_with_the_oracle_and_read_back(latex, wrt, given):
    loss = read(latex, given)
    variable, gradient = variable_in(loss, wrt), derive.gradient(loss, wrt)
    assert_equal(unworked(loss, variable), gradient)
    if not variable.free_indices:
        assert_equal(gradient, read(derive.latex(gradient), given))
    if len(variable.shape) < 2:
        assert_equal(unworked(loss, variable, 2), derive.hessian(loss, wrt))


@pytest.mark.parametrize("term", LOG_LOSSES)
def test_every_spelling_of_the_log_loss_has_one_gradient_and_hessian(term):
    loss = read(rf"-{SUM}\left[{term}\right]", ROWS)
    assert compact(derive.gradient(loss, "w")) == "Xᵀ(σ(Xw)−y)"
    assert compact(derive.hessian(loss, "w")) == "Xᵀdiag(σ(Xw)⊙(𝟏−σ(Xw)))X"


def test_a_gradient_is_finite_where_a_factor_of_a_product_is_zero():
    gradient = derive.gradient(read(r"\prod_{j=1}^p w_j"), "w")
    assert np.array_equal(numeric.lambdify(["w"], gradient)([2, 0, 3]), [0, 6, 0])


def test_indices_that_count_from_different_starts_pick_the_same_place():
    w, j, k = derive.vector("w", "p"), derive.index("j", "p", start=0), derive.index("k", "p")
    for loss in (e.Product(w[j], j), derive.total(j * w[j] ** 2, j)):
        assert_equal(e.Derivative(loss, w[k]), derive.gradient(loss, w[k]))
        assert_equal(unworked(loss, w, 2), derive.hessian(loss, w))


def test_symmetry_is_used_only_after_differentiating():
    given = [*SQUARE, r"A = A^\top"]
    assert compact(derive.gradient(read(r"\operatorname{tr}(A^\top B) - \operatorname{tr}(AB)", given), "A")) == "B−Bᵀ"
    on_sphere = read(r"(x^\top x)^2", [*SQUARE, r"x^\top x = 1"])
    assert compact(derive.hessian(on_sphere, "x")) == "8xxᵀ+4I"


def test_a_jacobian_has_a_row_for_each_entry():
    assert compact(derive.jacobian(read(r"\tanh(Xw)"), "w")) == "diag(𝟏−tanh(Xw)²)X"
    assert compact(derive.jacobian(read(r"(A + tB)^{-1}", SQUARE), "t")) == "−(A+tB)⁻¹B(A+tB)⁻¹"


def test_working_out_differentiates_before_it_substitutes():
    w, v = derive.vector("w", "p"), derive.vector("v", "p")
    assert compact(work_out(e.At(e.Derivative(derive.norm(w) ** 2, w), w, w + v))) == "2(w+v)"


def test_a_size_comes_from_a_symbol_that_the_result_has_lost():
    hessian = derive.hessian(read(SUM + "(y_i - b)^2"), "b")
    assert numeric.lambdify(["y"], hessian)(np.zeros(5)) == 10


@pytest.mark.parametrize(
    ("latex", "derivative", "expected"),
    [
        (r"\|Xw - y\|^2", derive.gradient, []),
        (r"\|Xw - y\|", derive.gradient, ["Xw−y=𝟎"]),
        (r"\sum_{j=1}^p |w_j|", derive.gradient, ["wⱼ=0"]),
        (r"\sum_{j=1}^p |w_j|", derive.hessian, ["wⱼ=0"]),
        (r"\max(0, v^\top w)^2", derive.gradient, []),
        (r"\max(0, v^\top w)^2", derive.hessian, ["vᵀw=0"]),
        (r"\sqrt{1 + w^\top w}", derive.gradient, []),
    ],
)
def test_kinks_are_named(latex, derivative, expected):
    loss = read(latex)
    assert [compact(kink) for kink in kinks(loss, variable_in(loss, "w"), derivative(loss, "w"))] == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: derive.gradient(read("Xw"), "w"), "a loss is a scalar"),
        (lambda: derive.gradient(read(r"w^\top w"), "u"), "no symbol named 'u'"),
        (lambda: derive.hessian(read(r"\|Xw\|^2"), "X"), "four axes"),
        (lambda: derive.gradient(read(r"w^\top w"), read("2w")), "not a symbol"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(derive.InputError, match=message):
        call()


def test_a_result_past_the_limit_is_refused():
    layer = derive.vector("x", "n")
    for depth in range(20):
        layer = derive.define(f"h_{depth}", layer + derive.tanh(derive.matrix(f"W_{depth}", "n", "n") @ layer))
    with pytest.raises(derive.LimitError, match="symbols"):
        derive.gradient(derive.norm(layer) ** 2, "x")


@pytest.mark.parametrize("seed", [*range(33), *range(34, 70), 1469])  # 33 has max(y, y), a kink everywhere
def test_derivatives_of_a_random_loss_agree_with_the_oracle(seed):
    loss = random_expression(seed, depth=3 + (seed > 60), kinks=seed % 3 == 0)
    for symbol in (symbol for symbol in SYMBOLS if symbol in loss.symbols):
        assert_equal(e.Derivative(loss, symbol), derive.gradient(loss, symbol))
        part = symbol if symbol.cols is None else symbol[:, derive.index("k", symbol.cols)]
        assert_equal(unworked(loss, part, 2), derive.hessian(loss, part))


@pytest.mark.parametrize("seed", range(30))
def test_jacobians_of_a_random_vector_agree_with_the_oracle(seed):
    vector = random_expression(seed, AXES[1 + seed % 2])
    for symbol in (symbol for symbol in SYMBOLS if symbol in vector.symbols and symbol.cols is None):
        assert_equal(e.Derivative(vector, symbol), derive.jacobian(vector, symbol))


def test_a_likelihood_switched_by_its_label_has_the_textbook_derivatives():
    loss = r"-\sum_i \log(y_i \sigma(x_i^\top w) + (1 - y_i)(1 - \sigma(x_i^\top w)))"
    loss = derive.parse(loss, given=[*ROWS, r"y_i \in \{0, 1\}"])
    assert str(derive.gradient(loss, "w")) == "Xᵀ(σ(Xw) − y)"
    assert numeric.lambdify(["X", "y", "w"], derive.hessian(loss, "w"))([[1000], [-1000]], [0, 1], [1]) == 0


@pytest.mark.parametrize(
    ("latex", "wrt", "expected"),
    [
        ("f(Xw)", "w", "Xᵀ∇f(Xw)"),
        ("f(g(t))", "t", "f'(g(t))g'(t)"),
        (r"\|Xw - y\|^2 + R(w)", "w", "2Xᵀ(Xw−y)+∇R(w)"),
        (SUM + r"g(x_i^\top w)", "w", "∑ᵢg'(xᵢᵀw)xᵢ"),
    ],
)
def test_an_undefined_function_gets_the_chain_rule(latex, wrt, expected):
    found = derive.gradient(read(latex, ROWS), wrt)
    assert compact(found) == expected
    assert_equal(found, derive.parse(rf"\nabla_{wrt} \left[{latex}\right]", given=ROWS))
