import numpy as np
import pytest

import derive
import numeric
from derive import expressions as e
from numeric.derivatives import check_steps
from tests.derive_tests.algebra.notation import CLASSES, DATA, FAMILY, ROWS, SQUARE, SUM, compact, read, real

PLANE = [real("x", "2")]
RIDGE = r"\|Xw - y\|^2 + \alpha\|w\|^2"


@pytest.mark.parametrize(
    ("latex", "wrt", "given", "solution", "conditions"),
    [
        (r"\|Xw - y\|^2", "w", DATA, "(XᵀX)⁻¹Xᵀy", ["XᵀX≻𝟎"]),
        (r"\|Xw - y\|^2", "w", [*DATA, r"\operatorname{rank}(X) = p"], "(XᵀX)⁻¹Xᵀy", []),
        (RIDGE, "w", [*DATA, r"\alpha > 0"], "(XᵀX+αI)⁻¹Xᵀy", []),
        (RIDGE, "w", DATA, "(XᵀX+αI)⁻¹Xᵀy", ["XᵀX+αI≻𝟎"]),
        (SUM + r"(y_i - w^\top x_i)^2", "w", FAMILY, "(∑ᵢxᵢxᵢᵀ)⁻¹∑ᵢyᵢxᵢ", ["∑ᵢxᵢxᵢᵀ≻𝟎"]),
        (SUM + r"(y_i - b - w^\top x_i)^2", "b", ROWS, "𝟏ᵀ(y−Xw)/N", []),
        (r"\|XW^\top - Y\|_F^2", "W", CLASSES, "YᵀX(XᵀX)⁻¹", ["XᵀX≻𝟎"]),
        (r"\frac12 x^\top A x - b^\top x", "x", SQUARE, "2(A+Aᵀ)⁻¹b", ["A+Aᵀ≻𝟎"]),
        (r"\|b - Ax\|^2 + t x^\top A x", "x", [*SQUARE, r"A \succ 0", "t > 0"], "(A+tI)⁻¹b", []),
        (r"ax^2 + bx + c", "x", [], "−b/(2a)", ["a>0"]),
        (r"x_1^2 + x_1 x_2 + 2 x_2^2 - 3 x_1", "x", PLANE, "[12/7;−3/7]", []),
    ],
)
def test_a_quadratic_has_its_closed_form_and_condition(latex, wrt, given, solution, conditions):
    found = derive.minimise(read(latex, given), wrt)
    assert (found.outcome, compact(found.solution)) == ("unique", solution)
    assert [compact(condition) for condition in found.conditions] == conditions
    assert "argued" not in {step.kind for step in found.steps}


@pytest.mark.parametrize(
    ("latex", "wrt", "given", "outcome"),
    [
        (r"v^\top w", "w", DATA, "unbounded"),
        (r"v^\top w - \|w\|^2", "w", DATA, "unbounded"),
        (r"-\|Xw - (v^\top w) y\|^2", "w", DATA, "unbounded"),
        (r"ax^2 + bx", "x", ["a < 0"], "unbounded"),
        (r"x_1^2 - x_2^2", "x", PLANE, "unbounded"),
        (r"(x_1 + x_2)^2 + x_1", "x", PLANE, "unbounded"),
        (r"\sum_{i=1}^n \sum_{j \neq i} A_{ij} x_i x_j", "x", SQUARE, "unbounded"),
        (r"(x_1 + x_2 - 1)^2", "x", PLANE, "not unique"),
        (r"(v^\top w - 1)^2", "w", DATA, "not unique"),
        (r"\|Xw - y\|^2", "w", [*DATA, "N < p"], "not unique"),
        (r"\|Xw - y\|^2", "w", [*DATA, r"\operatorname{rank}(X) < p"], "not unique"),
        (r"\|Xw - y\|^2", "w", [*DATA, r"\operatorname{rank}(X) = p - 1"], "not unique"),
        (r"\|Xw - y\|^2", "w", [*DATA, r"\det(X^\top X) = 0"], "not unique"),
        (r"\|Xw - y\|^2", "w", [*DATA, "Xv = 0", r"v \neq 0"], "not unique"),
        (r"\|Xw - y\|^2", "w", [*DATA, r"X\mathbf{1} = 0"], "not unique"),
        (r"\|Ax - b\|^2", "x", [*SQUARE, r"A \text{ is singular}"], "not unique"),
        (r"x^3 - 3x", "x", [], "no closed form"),
        (r"c(t - \log t)", "t", [r"c \ge 0"], "no closed form"),
        (r"x^\top A x", "x", [*SQUARE, r"x^\top x = 1"], "no closed form"),
        (r"\sum_{i=1}^n \sum_{j=1}^n A_{ij} (x_i - x_j)^2", "x", [*SQUARE, r"A = A^\top"], "not unique"),
        (r"\|AB - BA\|_F^2 + \|B - A\|_F^2", "B", SQUARE, "no closed form"),
        (r"\|Xw - y\|^2 + \|w\|_1", "w", DATA, "no closed form"),
        (r"\|Xw - y\|^2", "X, w", DATA, "no closed form"),
    ],
)
def test_no_minimiser_is_claimed_where_there_is_not_just_one(latex, wrt, given, outcome):
    found = derive.minimise(read(latex, given), wrt)
    assert (found.outcome, found.solution) == (outcome, None)


def test_another_loss_gets_its_stationarity_condition():
    found = derive.minimise(read(SUM + r"(e^{x_i^\top w} - y_i x_i^\top w)", ROWS), "w")
    assert compact(found.normal_equations) == "Xᵀ(exp(Xw)−y)=𝟎"
    assert "no closed form was found" in str(found.remark)
    assert "minimisers are the stationary points" in str(found.remark)


def test_a_loss_with_a_pole_is_not_called_convex():
    assert "minimisers are" not in str(derive.minimise(read(r"t^2 + \frac{1}{t^2} + t", []), "t").remark)


def test_a_constraint_is_not_silently_dropped():
    found = derive.minimise(read(r"\|Xw - y\|^2", [*DATA, r"v^\top w \ge 1"]), "w")
    assert "No constraint is imposed, not even vᵀw ≥ 1" in str(found.remark)
    with pytest.raises(derive.InputError, match="cannot impose"):
        derive.minimise(read(r"\min_{w : v^\top w \ge 1} \|Xw - y\|^2"), "w")


def test_slopes_and_intercept_agree_with_a_direct_solve():
    found = derive.minimise(read(SUM + r"(y_i - b - w^\top x_i)^2 + 2\|w\|^2", ROWS), "w, b")
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(9, 3)), rng.normal(size=9)
    design = np.block([[X, np.ones((9, 1))], [np.sqrt(2) * np.eye(3), np.zeros((3, 1))]])
    expected = np.linalg.lstsq(design, np.r_[y, np.zeros(3)])[0]
    values = numeric.lambdify(["X", "y"], [line.right for line in found.solutions])(X, y)
    assert np.allclose(np.hstack(values), expected)
    assert compact(found.normal_equations).startswith("((X−")  # as centred data are written
    assert (found.outcome, found.conditions) == ("unique", ())


def test_the_best_entry_does_not_depend_on_its_old_value():
    found = derive.minimise(read(r"\|Xw - y\|^2"), "w_j")
    best = numeric.lambdify(["X", "y", "w", "j"], found.solution)
    X, y = np.array([[1.0, 1.0], [0.0, 2.0]]), np.array([3.0, 2.0])
    assert best(X, y, [1, 5], 2) == pytest.approx(6 / 5) == best(X, y, [1, -7], 2)


def test_a_symbol_that_the_loss_lacks_is_refused():
    with pytest.raises(derive.InputError, match="does not depend on v"):
        derive.minimise(read(r"\|Xw - y\|^2"), "v")


GAUSSIAN = r"\frac{N}{2}\log(2\pi\sigma^2) + \frac{1}{2\sigma^2}" + SUM + r"(x_i - \mu)^2"
DEFINITE = [real("S", "d", "d"), real("P", "d", "d"), r"S \succ 0", r"P \succ 0"]
SIMPLEX = [real("q", "K"), real("n", "K"), r"\sum_k q_k = 1"]


@pytest.mark.parametrize(
    ("latex", "wrt", "given", "solution", "conditions"),
    [
        (GAUSSIAN, r"\sigma^2", [], "‖x−μ𝟏‖²/N", ["‖x−μ𝟏‖²/N>0"]),
        (GAUSSIAN, "sigma", [r"\sigma > 0"], "√(‖x−μ𝟏‖²/N)", ["‖x−μ𝟏‖²/N>0"]),
        (SUM + r"(\lambda x_i - \log\lambda)", "lambda", ["x_i > 0"], "N/(𝟏ᵀx)", []),
        (SUM + r"(\lambda - x_i\log\lambda)", "lambda", [], "𝟏ᵀx/N", ["𝟏ᵀx/N>0"]),
        (r"-a\log p - b\log(1 - p)", "p", ["a > 0", "b > 0"], "a/(b+a)", []),
        (r"\operatorname{tr}(SP) - \log\det P", "P", DEFINITE, "S⁻¹", []),
        (r"\operatorname{tr}(SP^{-1}) + \log\det P", "P", DEFINITE, "S", []),
        (r"\|w\|^2", "w", [*DATA, "Xw = y"], "Xᵀ(XXᵀ)⁻¹y", ["det(XXᵀ)≠0"]),
        (r"\min_w \|w\|^2 \text{ s.t. } Xw = y", "w", DATA, "Xᵀ(XXᵀ)⁻¹y", ["det(XXᵀ)≠0"]),
        (r"x^\top A x", "x", [*SQUARE, r"A \succ 0", r"\mathbf{1}^\top x = 1"], "A⁻¹𝟏/(𝟏ᵀA⁻¹𝟏)", []),
        (r"-\sum_k n_k\log q_k", "q", [*SIMPLEX, "n_k > 0"], "n/(∑ₖnₖ)", []),
        (r"\sum_k q_k\log q_k - n^\top q", "q", SIMPLEX, "exp(n)/(∑ₖexp(nₖ))", []),
    ],
)
def test_a_likelihood_or_a_constrained_loss_has_its_closed_form_and_a_reason(latex, wrt, given, solution, conditions):
    found = derive.minimise(read(latex, given), wrt)
    assert (found.outcome, compact(found.solution)) == ("unique", solution)
    assert [compact(condition) for condition in found.conditions] == conditions
    assert "It is a minimum by" in str(found.remark)
    assert check_steps(found).doubts == ()


def test_a_mean_and_a_variance_are_found_together_in_either_order():
    found = derive.minimise(read(GAUSSIAN, []), r"\mu, \sigma^2")
    values = numeric.lambdify(["x"], [line.right for line in found.solutions])([1.0, 2.0, 6.0])
    assert np.allclose(values, [3, 14 / 3])
    assert derive.minimise(read(GAUSSIAN, []), r"\sigma^2, \mu").solutions == found.solutions[::-1]


@pytest.mark.parametrize(
    ("latex", "wrt", "given", "words"),
    [
        (SUM + r"(\log\lambda - \lambda x_i)", "lambda", ["x_i > 0"], "is the maximum"),
        (r"\operatorname{tr}(SP) - \log\det P", "P", DEFINITE[:3], "not shown to be a minimum"),
        (r"a\log t + bt", "t", [], "not shown to be a minimum"),
    ],
)
def test_a_stationary_point_is_not_called_a_minimiser(latex, wrt, given, words):
    found = derive.minimise(read(latex, given), wrt)
    assert found.outcome == "stationary"
    assert words in str(found.remark)


def test_a_minimum_over_one_letter_is_not_minimised_over_another():
    with pytest.raises(derive.InputError, match="only be minimised over z"):
        derive.minimise(read(r"\min_z (z - t)^2 + z^2", []), "t")


def test_a_variable_that_chooses_the_terms_of_a_sum_makes_no_quadratic():
    w, y, i = derive.scalar("w"), derive.vector("y", "N"), derive.index("i", "N")
    found = derive.minimise(w**2 + w * e.Sum(y[i], i, (derive.relation(y[i], ">", w),)), w)
    assert found.outcome == "no closed form"
    assert "yᵢ − w = 0" in str(found.remark)
