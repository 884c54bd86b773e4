import pytest

from numeric.checking import check, judge

GIVEN = [rf"{name} \in \mathbb{{R}}^{{n \times n}}" for name in "AB"] + [rf"{v} \in \mathbb{{R}}^n" for v in "xy"]


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        (r"\nabla_x \|x\|^2 = x", "the right side is half the left"),
        (r"\nabla_x \|y - x\|^2 = 2(y - x)", "the sign is flipped"),
        (r"\|x - y\|^2 = \|x\|^2 + 2x^\top y + \|y\|^2", "the sign of 2xᵀy on the right is flipped"),
        ("(a + b)^2 = a^2 + b^2", "the term 2ab is missing on the right"),
        ("(a + b)(a - b) = a^2 + ab - b^2", "the term ab on the right should not be there"),
        (r"\sum_{i=1}^n (x_i + 1) = \sum_{i=1}^n (x_i) + 1", "on the right, 1 should be n"),
        (r"\nabla_x x^\top A x = 2Ax", "it holds if A is symmetric"),
        (r"\nabla_x x^\top A x = 2Ax", "the correct derivative is"),
        (r"\nabla_x y^\top A x = Ay", "A lacks a transpose"),
        (r"(AB)^\top = A^\top B^\top", "wrong order"),
        ("(A + B)^2 = A^2 + 2AB + B^2", "it holds if A and B commute"),
        (r"x^\top x = \|x\|", "‖x‖ lacks a square"),
        (r"\|x + y\| \ge \|x\| + \|y\|", "the inequality is reversed"),
        (r"\|x\| > 0", "the sides can be equal"),
    ],
)
def test_a_common_slip_gets_a_repair_that_holds(claim, words):
    (repair,) = [repair for repair in check(claim, GIVEN).repairs if words in repair.text]
    assert judge(repair.statement, repair.assuming).ok


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        (r"\nabla_w \|Xw\|^2 = 2XXw", "X lacks a transpose"),
        (r"\|Xw\|^2 = w^\top X^\top X^\top w", "X should not be transposed"),
        (r"(Xw)^\top = X^\top w^\top", "wrong order"),
    ],
)
def test_a_clash_of_shapes_gets_a_repair_that_holds(claim, words):
    (repair,) = check(claim, [r"X \in \mathbb{R}^{N \times p}", r"w \in \mathbb{R}^p"]).repairs
    assert words in repair.text
    assert judge(repair.statement).ok


def test_a_wrong_law_gets_the_right_variance():
    (repair,) = check(r"3z \sim \mathcal{N}(0, 3)", [r"z \sim \mathcal{N}(0, 1)"]).repairs
    assert repair.text == "the variance should be 9"


def test_a_factor_that_fits_only_the_counterexample_is_not_offered():
    assert check(r"\det(2A) = 2\det(A)", GIVEN).repairs == ()
