import pickle

import pytest

import derive
from derive import Derivation, Exercise, InputError, Lesson, Pitfall, ShapeError, StepError
from derive.derivations import Kind, renamed

SYMBOLS = {
    r"X \in \mathbb{R}^{N \times p}": "the design",
    r"y \in \mathbb{R}^N": "the targets",
    derive.vector("w", "p"): "the weights",
    r"E(w) = \|Xw - y\|^2": "the cost",
}
SLOPE = Derivation("Slope").start(r"\nabla_w E(w)").equals(r"2 X^\top (Xw - y)", "the chain rule")


def lesson(*body, **rest):
    return Lesson("mine", "Mine", SYMBOLS, body=body, **rest)


def test_latex_is_read_with_the_lessons_shapes_and_definitions():
    taught = lesson(SLOPE, results={"slope": SLOPE.result, "cost": "E(w)"})
    assert [step.kind for step in taught.steps] == [Kind.PROVED]
    assert (
        str(taught.results["slope"]) == "2Xᵀ(Xw − y)" and taught.results["slope"].shape == derive.vector("w", "p").shape
    )
    assert pickle.loads(pickle.dumps(taught)).to_text() == taught.to_text()


@pytest.mark.parametrize(("side", "error"), [(r"X^\top (Xw - y)", StepError), (r"2 X (Xw - y)", ShapeError)])
def test_a_wrong_line_of_latex_is_refused(side, error):
    with pytest.raises(error):
        lesson(Derivation().start(r"\nabla_w E(w)").equals(side, "a slip"))


def test_the_lessons_assumptions_hold_in_its_latex_and_one_derivations_do_not_reach_the_next():
    cancel = Derivation().start(r"X^\top X w").equals("w", "orthonormal")
    assert lesson(cancel, assumptions=[r"X^\top X = I"]).steps[0].proof
    with pytest.raises(StepError):
        lesson(Derivation().assume(r"X^\top X = I").start("w").equals(r"X^\top X w", "orthonormal"), cancel)


def test_lines_of_latex_mix_with_computed_ones_and_later_ones_see_a_definition():
    first = Derivation().define("r := Xw - y").start(r"(w + v)^\top (w + v)").equals(derive.expand, "multiply out")
    second = Derivation(given=[r"\det(X^\top X) \neq 0"]).start(r"(X^\top X)^{-1} X^\top X").equals("I", "cancel")
    third = Derivation().start(r"r^\top r").equals("E(w)", "the cost").start(first.result).at_least(0, "a square")
    assert [step.kind for step in lesson(first, second, third).steps[1:]] == [Kind.PROVED] * 4


def test_outside_a_lesson_read_gives_the_scope():
    square = Derivation().start(r"u^\top u").equals(r"\|u\|^2", "a norm").read([r"u \in \mathbb{R}^n"])
    assert str(square.result) == "‖u‖²"


def test_an_unread_line_is_shown_as_unchecked_and_nothing_rests_on_it():
    shown = Derivation().start("a").equals(r"\oint_C f", "Cauchy").equals("2a", "again")
    taught = lesson(shown)
    assert [step.kind for step in taught.steps] == [Kind.UNCHECKED] * 2
    assert r"&= \oint_C f && \text{unchecked: Cauchy}" in taught.to_latex()
    with pytest.raises(StepError):
        lesson(shown.hence("a = 0", "so"))
    with pytest.raises(InputError, match="unchecked"):
        lesson(shown, results={"both": shown.conclusion})


@pytest.mark.parametrize(
    ("line", "message"), [(r"\frac{a}{b", "never closed"), ("\theta", 'write r"'), ("a = b", "whole")]
)
def test_a_slip_in_typing_is_an_error_and_not_an_unchecked_line(line, message):
    with pytest.raises(InputError, match=message):
        lesson(Derivation().start(line).equals("a", "so"))


def test_prose_holds_latex_between_dollars_but_prices_stay_words():
    taught = lesson(r"For $5 or $10, $X w$ is like $p(y)$ and $\frac{w}{\oint}$.")
    assert r"For \$5 or \$10, $X \mathbf{w}$ is like $p(y)$ and $\frac{w}{\oint}$." in taught.to_latex()
    assert r"$X \mathbf{b}$ is like $p(y)$ and $\frac{{b}}{\oint}$" in renamed([taught], ["w=b"])[0].to_latex()


def test_prose_keeps_its_authors_signs():
    assert r"$|y|$, $\ln 2$" in lesson(r"$|y|$, $\ln 2$").to_latex()
    assert "1\\. First" in lesson("1. First").to_markdown()


def test_a_definition_that_a_derivation_uses_is_printed_once_after_those_that_it_uses():
    a = derive.scalar("a")
    b = derive.define("b", a + 1)
    c = derive.define("c", 2 * b)
    uses = Derivation().start(c).equals(2 * a + 2, "open")
    assert lesson(uses, uses).to_text().count("Let a ∈ ℝ, b := a + 1 and c := 2b.") == 1


def test_a_pitfall_may_be_a_clash_of_shapes():
    assert "✗ E(w) = Xy" in lesson(Pitfall("E(w) = Xy", "No.")).to_text()


def test_in_a_notebook_a_hint_and_a_solution_are_folded_under_their_question():
    shown = lesson(exercises=[Exercise("Differentiate.", SLOPE, hint="Use the chain rule.")] * 2)._repr_markdown_()
    assert shown.index("<summary>Hint") < shown.index("<summary>Solution 1") < shown.index("Exercise 2")
    assert shown.count("<details>") == shown.count("</details>") == 4
