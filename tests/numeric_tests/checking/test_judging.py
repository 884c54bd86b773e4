import json

import pytest
import sympy

from derive.expressions import building as b
from derive.proof import Proof
from numeric.checking import Disagreement, check, deciding, judge

SQUARE = [rf"{name} \in \mathbb{{R}}^{{n \times n}}" for name in "AB"] + [r"x \in \mathbb{R}^n"]
a, c = b.scalar("a"), b.scalar("c")


def test_a_proof_lists_the_conditions_that_make_its_sides_defined():
    result = check("A^{-1} A x = x", SQUARE)
    assert result.verdict == "proved"
    assert [str(condition) for condition in result.conditions] == ["det(A) ≠ 0"]


def test_a_true_claim_without_a_proof_is_only_tested(monkeypatch):
    monkeypatch.setattr(deciding, "prove", lambda *_, **__: None)
    assert check("(a + b)^2 = a^2 + 2ab + b^2").verdict == "tested"


def test_a_false_proof_is_an_internal_error_and_no_verdict(monkeypatch):
    monkeypatch.setattr(deciding, "prove", lambda statement, *_, **__: Proof("wishful thinking", (), statement, ()))
    with pytest.raises(Disagreement, match="wishful thinking"):
        judge(b.relation((a + c) ** 2, "=", a**2 + c**2))
    result = check("(a + b)^2 = a^2 + b^2")
    assert result.verdict == "unchecked"
    assert "internal error" in result.message


@pytest.mark.parametrize(
    ("claim", "given", "reason"),
    [
        ("x = x", ["x > 1", "x < 0"], "contradict"),
        (r"(xx^\top)^{-1} xx^\top = I", SQUARE, "singular"),
        (r"\mathbb{E}[xy] = 0", [r"x \sim \mathcal{N}(0, 1)", r"y \sim \mathcal{N}(0, 1)"], "not given"),
        (r"\frobnicate x = x", [], r"\frobnicate"),
        ("10^{10^{10}} = 1", [], "limit"),
    ],
)
def test_an_unchecked_claim_says_why(claim, given, reason):
    result = check(claim, given)
    assert result.verdict == "unchecked"
    assert reason in result.message


@pytest.mark.parametrize("claim", ["", "a + b", None, 3])
def test_what_is_no_claim_is_unchecked(claim):
    result = check(claim)
    assert result.verdict == "unchecked"
    assert "internal error" not in result.message


def test_a_clash_of_shapes_refutes_the_claim_but_not_from_the_given():
    assert check("xA = Ax", SQUARE).verdict == "refuted"
    assert check("x = x", [*SQUARE, "xA = Ax"]).verdict == "unchecked"


def test_a_chain_names_its_first_bad_step_though_its_ends_agree():
    result = check("(a + b)^2 = (a + b)(a + b) = a^2 + ab + b^2 = a^2 + 2ab + b^2")
    assert (result.verdict, result.step) == ("refuted", 2)
    assert [link.verdict for link in result.links] == ["proved", "refuted", "refuted"]


def test_either_layout_of_a_jacobian_passes_but_not_both_in_one_chain():
    assert check(r"\frac{\partial Ax}{\partial x} = A", SQUARE).verdict == "proved"
    assert check(r"\frac{\partial Ax}{\partial x} = A^\top", SQUARE).verdict == "proved"
    assert check(r"A = \frac{\partial Ax}{\partial x} = A^\top", SQUARE).verdict == "refuted"


def test_statements_and_stock_relations_are_checked_under_latex_hypotheses():
    x = sympy.Symbol("x")
    assert check(sympy.Eq(sympy.sqrt(x**2), x)).verdict == "refuted"
    assert check(sympy.Eq(sympy.sqrt(x**2), x), ["x > 0"]).verdict == "proved"
    assert check(b.relation(b.absolute(a), "=", a), ["a > 0"]).verdict == "proved"


def test_a_huge_number_and_a_high_power_are_refuted_within_the_limits():
    assert judge(b.relation(b.number(10) ** b.number(10) ** 10, "=", 1)).verdict == "refuted"
    assert check("(a + b + c)^{200} = a^{200}").verdict == "refuted"


def test_json_carries_the_counterexample_and_the_repair():
    found = json.loads(json.dumps(check(r"\nabla_x \|x\|^2 = x", SQUARE).to_json()))
    point, left, right = (found["counterexample"][key] for key in ("values", "left", "right"))
    assert right == point["x"]
    assert [int(entry) for entry in left] == [2 * int(entry) for entry in right]
    assert [repair["kind"] for repair in found["repairs"]] == ["factor"]


def test_a_notebook_shows_a_users_text_as_text():
    page = check(r"<script>alert(1)</script> \nope")._repr_html_()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
