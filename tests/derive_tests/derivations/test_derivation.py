import pickle

import pytest

import derive
from derive.derivations import Derivation, Exercise, Kind, Lesson, Link, prose
from derive.derivations.moves import in_turn, opened, partner, using
from derive.errors import InputError, StepError

X, y, w = derive.matrix("X", "N", "p"), derive.vector("y", "N"), derive.vector("w", "p")
a, b = derive.scalar("a"), derive.scalar("b")
relation = derive.relation


def square():
    return Derivation("A square").start((a + b) ** 2).equals(derive.expand, "multiply out {}", a + b)


def test_a_step_is_computed_from_the_line_before_and_proved():
    step = square().steps[0]
    assert str(step.statement) == "(a + b)² = a² + 2ab + b²"
    assert (step.kind, str(step.reason)) == (Kind.PROVED, "multiply out a + b") and step.proof


def test_a_wrong_step_is_named_by_its_number_title_reason_and_formula():
    with pytest.raises(StepError) as error:
        square().equals(a**2 + b**2, "drop the middle")
    assert "step 2 of 'A square' (drop the middle)" in str(error.value)
    assert "a² + 2ab + b² = a² + b²" in str(error.value)


def test_a_computed_step_is_not_trusted():
    with pytest.raises(StepError):
        square().equals(lambda line: 2 * line, "a faulty rewrite")


def test_sides_of_different_shapes_name_the_step():
    with pytest.raises(StepError, match=r"step 1 .* length N .* length p"):
        Derivation().start(X @ w).equals(w, "a slip")


def test_a_chain_concludes_with_its_weakest_link():
    chain = square().at_least(4 * a * b, "a square is not negative").then(">", 4 * a * b - 1, "less one")
    assert chain.conclusion == relation((a + b) ** 2, ">", 4 * a * b - 1)
    assert [step.link for step in chain.steps] == [Link.OPENS, Link.CONTINUES, Link.CONTINUES]
    with pytest.raises(InputError, match="mixes"):
        _ = chain.at_most(4 * a * b, "back up").conclusion


def test_an_assumption_serves_only_the_steps_below_it():
    flat, normal = relation(X.T @ (X @ w - y), "=", 0), relation(X.T @ X @ w, "=", X.T @ y)
    assert Derivation().assume(flat).hence(normal, "multiply out").steps[1].hypotheses == (flat,)
    with pytest.raises(StepError):
        Derivation().state(normal, "too early")


def test_an_argued_step_is_never_marked_proved():
    argued = Derivation().argue(relation(a, "=", b), "trust me")
    assert (argued.steps[0].kind, argued.steps[0].proof) == (Kind.ARGUED, None)
    assert "argued: trust me" in argued.to_text()


def test_an_earlier_line_does_not_smuggle_in_its_conditions():
    divided = Derivation().start(a / a).equals(1, "cancel")
    assert "Assume that a ≠ 0." in divided.to_text()
    with pytest.raises(StepError):
        divided.state(relation(a, "!=", 0), "since we divided by it")


def test_an_earlier_line_does_not_smuggle_in_what_its_symbols_carry():
    positive = Derivation().state(relation(derive.scalar("a", positive=True), ">=", 0), "declared so")
    with pytest.raises(StepError):
        positive.state(relation(a, ">=", 0), "another a")


def test_moves_open_definitions_and_use_equations():
    loss = derive.function("L", [w], derive.norm(X @ w - y) ** 2)
    move = in_turn(opened(loss(w)), using(relation(X @ w, "=", y)), derive.simplify)
    assert str(move(2 * loss(w))) == "0"
    assert partner(2 * derive.inner(X.T @ y, w), w) == X.T @ y


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Derivation().equals(a, "no start"), "start()"),
        (lambda: Derivation().assume(a == b), "not a statement"),
        (lambda: Derivation(given=[a]), "not a statement"),
        (lambda: Derivation().define(a), "not a definition"),
        (lambda: square().equals(lambda line: line, "of {c}"), "none of the symbols: a, b"),
        (lambda: prose("{} and {}", a), "2 places"),
        (lambda: prose("a set {1, 2"), "plain brace"),
        (lambda: Lesson("mine", "Mine", body=[a + b]), "holds text"),
        (lambda: Lesson("mine", "Mine", results={"sum": square()}), "not an expression"),
    ],
)
def test_an_authors_mistake_is_explained(mistake, message):
    with pytest.raises(InputError, match=message.replace("(", r"\(").replace(")", r"\)")):
        mistake()


def test_a_lesson_survives_pickling():
    lesson = Lesson("mine", "Mine", {a: "one"}, body=["See {a}.", square()], exercises=[Exercise("Why?", square())])
    copy = pickle.loads(pickle.dumps(lesson))
    assert copy == lesson and copy.to_latex() == lesson.to_latex()
    assert copy.steps[0].proof.tactic == lesson.steps[0].proof.tactic
