import dataclasses
import importlib
import inspect

import numpy as np
import pytest

import derive
import numeric.compiler
from derive.derivations import Derivation, Kind, Lesson, Pitfall, Step, prose, renamed
from derive.errors import InputError, StepError
from derive.expressions import Expression
from derive.lessons import NAMES, lesson
from numeric.lessons import compare, solving, verify, with_counterexamples
from numeric.lessons.verification import comparisons

each_lesson = pytest.mark.parametrize("name", NAMES)
a, b = derive.scalar("a"), derive.scalar("b")
X, y = derive.matrix("X", "N", "p"), derive.vector("y", "N")
FALSE, TRUE = derive.relation((a + b) ** 2, "=", a**2 + b**2), derive.relation(a + b, "=", b + a)


@each_lesson
def test_a_lesson_verifies(name):
    report = verify(lesson(name))
    assert report.ok, report
    assert [step.verdict for step in report.steps] == [step.kind for step in lesson(name).steps]
    assert max(map(len, report.to_text().splitlines())) <= 80
    assert lesson(name).to_latex().isascii()


@each_lesson
def test_each_result_fails_when_its_lambdified_values_are_off_by_one_in_ten_thousand(name, monkeypatch):
    compile_, compiled = numeric.compiler.lambdify, {}
    for key, result in lesson(name).results.items():

        def skewed(arguments, expression, result=result):
            known = id(expression), *arguments
            function = compiled[known] = compiled.get(known) or compile_(arguments, expression)
            return lambda *values: function(*values) * (1 + 1e-4 * (expression is result))

        monkeypatch.setattr(numeric.compiler, "lambdify", skewed)
        if isinstance(result, Expression):
            assert not all(check.ok for check in comparisons(lesson(name))), key


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("cost-expansion", "+ 2 * inner", "- 2 * inner"),
        ("cost-expansion", "1 / N * total", "2 / N * total"),
        ("normal-equations", "norm(X @ theta - y)", "norm(X @ theta + y)"),
        ("normal-equations", "1 / N * norm", "2 / N * norm"),
        ("ridge", "+ alpha * norm(theta)", "- alpha * norm(theta)"),
        ("ridge", "+ alpha * norm(theta)", "+ 2 * alpha * norm(theta)"),
        ("gradient", '"r", A @ w - y', '"r", A @ w + y'),
        ("gradient", "total(2 * r[n]", "total(r[n]"),
        ("log-odds", '"p", 1 / (1 + exp(-score))', '"p", 1 / (1 + exp(score))'),
        ("log-odds", "score = theta @ x", "score = 2 * (theta @ x)"),
        ("bias-variance", "bias + bias**2", "bias - bias**2"),
        ("bias-variance", '"=", s**2', '"=", 2 * s**2'),
    ],
)
def test_a_core_lesson_fails_when_a_sign_or_a_factor_in_its_source_is_changed(name, right, wrong):
    source, namespace = inspect.getsource(importlib.import_module(f"derive.lessons.{name.replace('-', '_')}")), {}
    assert right in source
    try:
        exec(source.replace(right, wrong, 1), namespace)
    except StepError as error:
        assert "cannot prove" in str(error)
    else:
        assert not verify(namespace["LESSON"]).ok


@pytest.mark.parametrize("kind", [Kind.PROVED, Kind.ARGUED])
def test_a_false_step_is_refuted_whatever_it_is_labelled(kind):
    report = verify(Lesson("mine", "Mine", body=[Derivation("Forged").with_step(Step(FALSE, prose("clear"), kind))]))
    assert not report.ok and report.steps[0].verdict == "refuted"
    assert "step 1 of 'Forged' is refuted" in report.to_text()


def test_contradictory_assumptions_verify_nothing():
    absurd = Derivation(given=[derive.relation(a, "=", a + 1)]).with_step(
        Step(FALSE, prose("anything follows"), Kind.PROVED, (derive.relation(a, "=", a + 1),))
    )
    assert not verify(Lesson("mine", "Mine", body=[absurd])).ok


def test_a_pitfall_that_is_true_fails():
    report = verify(Lesson("mine", "Mine", body=[Pitfall(TRUE, "Not so.")]))
    assert not report.ok and "must be refuted" in report.to_text()


@each_lesson
def test_every_pitfall_gets_its_counterexample(name):
    shown = with_counterexamples(lesson(name))
    assert all(pitfall.counterexample for pitfall in shown.pitfalls)
    assert shown.to_text().count("left side =") == len(shown.pitfalls)


def own_lesson(name="mine"):
    return Lesson(name, "Mine", {X: "data", y: "targets"}, results={"fit": derive.inverse(X.T @ X) @ X.T @ y})


@pytest.mark.parametrize("name", ["mine", "ridge"])
def test_a_users_results_are_compared_with_the_oracle(name):
    report = verify(own_lesson(name))
    assert report.ok and [check.against for check in report.checks] == ["ball arithmetic"]


@pytest.mark.parametrize(("slope", "ok"), [(2, True), (2.001, False), (np.nan, False)])
def test_a_user_can_supply_checks(slope, ok):
    def checks(derived):
        design = np.array([[1.0, 0], [1, 1], [1, 2]])
        yield compare("fit", derived.fit(X=design, y=[1, 3, 5]), "by hand", [1, slope], "three points", solving(design))

    assert verify(own_lesson(), checks).ok is ok


def test_values_of_different_shapes_never_agree():
    assert not compare("one", 1.0, "two", [1.0, 1.0], "none").ok


def test_a_renamed_lesson_keeps_its_checks():
    report = verify(renamed([lesson("normal-equations")], ["X=y", "y=X", "theta=w"])[0])
    assert report.ok and len(report.checks) == 6


def test_a_wrong_result_shows_in_every_format():
    taught = lesson("normal-equations")
    report = verify(dataclasses.replace(taught, results={**taught.results, "solution": -taught.results["solution"]}))
    assert "✗ closed form" in report.to_text() and "| ✗ |" in report._repr_markdown_()
    assert "(−60/59, −41/59) by the formula; (60/59, 41/59) by QR" in " ".join(report.to_text().split())


@pytest.mark.parametrize("given", [Lesson("empty", "Empty"), TRUE])
def test_nothing_to_verify_is_not_a_success(given):
    with pytest.raises(InputError):
        verify(given)
