import pickle

import pytest

from derive import prove, relation
from derive.derivations import Derivation, Kind
from derive.derivations.widths import text_width
from derive.errors import InputError, StepError
from derive.lessons import CORE, NAMES, known_names, lesson

each_lesson = pytest.mark.parametrize("name", NAMES)


@each_lesson
def test_a_lesson_is_complete(name):
    taught = lesson(name)
    assert taught.name == name and taught.figures and taught.pitfalls and taught.results
    assert len(taught.exercises) >= 2 and all(exercise.hint for exercise in taught.exercises)
    assert all(step.kind is not Kind.ARGUED for exercise in taught.exercises for step in exercise.solution.steps)


@each_lesson
def test_every_proved_step_moves_has_a_reason_and_needs_no_unstated_condition(name):
    for step in (step for step in lesson(name).steps if step.kind is Kind.PROVED):
        assert step.proof and step.reason and set(step.conditions) <= set(step.hypotheses)
        assert len({str(part) for part in step.statement.args}) > 1


@pytest.mark.parametrize("name", CORE)
def test_nothing_in_a_core_lesson_is_merely_argued(name):
    assert Kind.ARGUED not in {step.kind for step in lesson(name).steps}


@each_lesson
@pytest.mark.parametrize("factor", [-1, 2])
def test_a_derivation_fails_when_a_sign_or_a_factor_in_a_step_is_changed(name, factor):
    proved = (step for step in lesson(name).steps if step.kind is Kind.PROVED)
    equations = [step for step in proved if getattr(step.statement, "operator", "") == "="]
    for step in equations[factor % 5 :: 5]:
        left, right = step.statement.left, step.statement.right
        if not prove(relation(right, "=", 0), step.hypotheses):  # zero is its own multiple
            with pytest.raises(StepError):
                Derivation(given=step.hypotheses).start(left).equals(factor * right, "a slip")


@each_lesson
def test_a_lesson_fits_a_terminal_and_pickles(name):
    text = lesson(name).to_text(80)
    assert max(map(text_width, text.splitlines())) <= 80
    assert pickle.loads(pickle.dumps(lesson(name))).to_text(80) == text


@pytest.mark.parametrize(
    ("name", "result", "printed"),
    [
        ("cost-expansion", "cross", "2⟨Xᵀ(Xθ − y), v⟩"),
        ("normal-equations", "normal_equations", "XᵀXθ = Xᵀy"),
        ("ridge", "system", "(XᵀX + αI)ψ = Xᵀy"),
        ("gradient", "gradient", "(2/N)Aᵀr"),
        ("log-odds", "log_odds", "θᵀx"),
        ("bias-variance", "error", "s² + (z̄ − z₀)²"),
        ("straight-line", "moments", "[S_y; S_xy]"),
        ("logistic-regression", "gradient", "Xᵀ(p − y)"),
        ("softmax", "jacobian", "diag(s) − ssᵀ"),
        ("ridge-bias-variance", "bias", "−αM⁻¹θ"),
        ("likelihood", "variance", "‖r‖²/N"),
        ("gauss-markov", "expected_squares", "σ²(N − p)"),
    ],
)
def test_the_engine_finds_results_in_a_lectures_form(name, result, printed):
    assert str(lesson(name).results[result]).replace(" ", "") == printed.replace(" ", "")


def test_names_are_read_as_people_type_them():
    assert known_names(["Normal Equations", "log_odds", "log-odds"]) == ["normal-equations", "log-odds"]


@pytest.mark.parametrize(
    ("name", "hint"),
    [("rigde", "did you mean ridge"), ("logistic", "logistic-regression"), ("svm", "choose from: cost-expansion")],
)
def test_an_unknown_lesson_lists_the_near_names(name, hint):
    with pytest.raises(InputError, match=hint):
        lesson(name)


def test_a_lesson_that_uses_the_sigmoid_comes_after_it():
    users = [name for name in NAMES if any("σ(" in str(step.statement) for step in lesson(name).steps)]
    assert users[0] == "sigmoid" and NAMES.index("sigmoid") < NAMES.index("log-odds")
