import pytest

import derive
from derive import algebra
from derive import expressions as e
from tests.derive_tests.algebra.notation import DATA, SQUARE, assert_equal, compact, read, real
from tests.random_expressions import AXES, random_expression

RIDGE = r"\|X(w+v) - y\|^2 + \alpha\|w+v\|^2"


def test_expanding_around_a_step_keeps_the_residual_whole():
    assert compact(algebra.expand(read(r"\|X(w+v) - y\|^2"), "v")) == "‖Xw−y‖²+2⟨Xw−y,Xv⟩+‖Xv‖²"


def test_a_part_to_keep_is_found_inside_a_longer_sum():
    expanded = algebra.expand(read(r"\|y - Xw - Xv\|^2"), keep=[read("y - Xw")])
    assert compact(expanded) == "‖y−Xw‖²−2⟨y−Xw,Xv⟩+‖Xv‖²"


def test_regrouping_brackets_what_is_free_of_the_step():
    assert compact(algebra.regroup(read(r"\|X(w+v) - y\|^2"), "v")) == "‖(Xw−y)+Xv‖²"


def test_a_matrix_moves_across_an_inner_product():
    assert compact(algebra.move_across(read(r"\langle y, Xv \rangle"), "v")) == "⟨Xᵀy,v⟩"


def test_the_linear_terms_collect_into_one_inner_product():
    assert "2⟨Xᵀ(Xw−y)+αw,v⟩" in compact(algebra.collect(read(RIDGE), "v"))
    assert compact(algebra.by_degree(read(RIDGE), "v")[2]) == "‖Xv‖²+α‖v‖²"


@pytest.mark.parametrize(
    ("equation", "unknown", "system", "solution"),
    [
        (r"X^\top(Xw - y) + \alpha w", "w", "(XᵀX+αI)w=Xᵀy", "(XᵀX+αI)⁻¹Xᵀy"),
        (r"\frac{1}{N} X^\top(Xw - y) + \alpha w", "w", "(XᵀX+NαI)w=Xᵀy", "(XᵀX+NαI)⁻¹Xᵀy"),
        (r"c + w^\top v - m", "c", "c=m−wᵀv", "m−wᵀv"),
    ],
)
def test_a_linear_equation_is_solved(equation, unknown, system, solution):
    assert compact(algebra.linear_system(read(equation), unknown)) == system
    assert compact(algebra.solve(read(equation), unknown)) == solution


def test_an_equation_that_is_not_linear_is_refused():
    with pytest.raises(derive.UnsupportedError, match="not a polynomial in w"):
        algebra.solve(read(r"X^\top(\sigma(Xw) - y)"), "w")


@pytest.mark.parametrize(
    ("latex", "given", "expected"),
    [
        (r"\log\frac{\frac{1}{1+e^{-s}}}{1 - \frac{1}{1+e^{-s}}}", [], "s"),
        (r"\frac{\sigma(s)}{1 - \sigma(s)}", [], "exp(s)"),
        (r"(X^\top X)^{-1} X^\top X w", DATA, "w"),
        (r"w^\top v - v^\top w", DATA, "0"),
        (r"\frac{1}{N} \sum_{i=1}^N c", DATA, "c"),
        (r"(A + A^\top) x", [*SQUARE, r"A = A^\top"], "2Ax"),
        (r"y \odot y", [*DATA, r"y_i \in \{0, 1\}"], "y"),
        (r"\sqrt{s^2}", [], "√(s²)"),
        (r"Ax + b", [*SQUARE, "cAx = 0"], "Ax+b"),
        (r"Ax + b", [*SQUARE, "cAx = 0", "c > 0"], "b"),
        (r"AB - BA", SQUARE, "AB−BA"),
    ],
)
def test_simplifying_cancels_what_may_be_cancelled_and_no_more(latex, given, expected):
    assert compact(algebra.simplify(read(latex, given))) == expected


def test_a_hypothesis_on_one_entry_is_not_used_for_all():
    assert compact(algebra.simplify(read(r"y \odot y", [*DATA, r"y_1 \in \{0, 1\}"]))) == "y²"


def test_only_what_is_not_random_leaves_an_expectation():
    z, c = derive.scalar("z"), derive.scalar("c")
    mean = derive.expectation(c * z + c)
    assert compact(algebra.linearity(mean, given=[e.Random(z)])) == "c𝔼[z]+c"
    assert compact(algebra.linearity(mean)) == "𝔼[cz]+𝔼[c]"


def test_blocks_multiply_into_sums():
    x, y, i = derive.vector("x", "N"), derive.vector("y", "N"), derive.index("i", "N")
    design = derive.block([[derive.ones("N"), x]])
    assert compact(algebra.multiply_blocks(design.T @ design, i)) == "[N,∑ᵢxᵢ;∑ᵢxᵢ,∑ᵢxᵢ²]"
    assert compact(algebra.multiply_blocks(design.T @ y, i)) == "[∑ᵢyᵢ;∑ᵢxᵢyᵢ]"


def test_a_definition_is_folded_back():
    residual = derive.define("r", read("Xw - y"))
    assert compact(algebra.fold(read(r"X^\top(y - Xw)"), residual)) == "−Xᵀr"


def test_a_high_power_of_a_sum_is_refused():
    with pytest.raises(derive.LimitError, match="200"):
        algebra.expand(read("(a+b)^{200}", []))


def test_a_rewrite_keeps_the_declarations():
    given = [real("w", "p"), real("u", "q"), "a > 0"]
    assert len(e.context_of(algebra.simplify(read("w - w", given))).symbols) == 3


@pytest.mark.parametrize("seed", range(60))
def test_rewrites_keep_the_value_of_a_random_expression(seed):
    expression = random_expression(seed, AXES[seed % len(AXES)], kinks=seed % 3 == 0)
    for rewrite in (algebra.vectorise, algebra.simplify, algebra.expand):
        assert_equal(expression, rewrite(expression))


def test_a_count_of_random_labels_stays_under_its_expectation():
    y, i = derive.vector("y", "N"), derive.index("i", "N")
    mean = derive.expectation(e.Sum(e.building.number(1), i, (derive.relation(y[i], "=", 1),)))
    assert algebra.simplify(mean, [derive.random(y)]) == mean
