import pytest

import derive
from derive.calculus import gradient_steps
from tests.derive_tests.algebra.notation import DATA, FAMILY, ROWS, SQUARE, SUM, read


@pytest.mark.parametrize(
    ("latex", "wrt", "given", "reason"),
    [
        (r"\|Xw - y\|^2 + \alpha\|w\|^2", "w", DATA, "add the terms up"),
        (SUM + r"\log(1 + e^{y_i x_i^\top w})", "w", ROWS, "write the sums as matrix products"),
        (SUM + r"\tanh(x_i^\top w)", "w_j", FAMILY, "tanh(t) has the derivative 1 − tanh(t)²"),
        (r"\log\det A", "A", [*SQUARE, r"A \succ 0"], "use A ≻ 𝟎"),
        (r"\|\tanh(Ax) - b\|^2", "A", SQUARE, "‖u‖² has the gradient 2u"),
    ],
)
def test_the_steps_are_proved_and_end_in_the_gradient(latex, wrt, given, reason):
    loss = read(latex, given)
    derivation = gradient_steps(loss, wrt)
    assert str(derivation.result) == str(derive.gradient(loss, wrt))
    assert {step.kind for step in derivation.steps[1:]} == {"proved"}
    assert reason in [str(step.reason) for step in derivation.steps]


def test_the_steps_go_on_to_the_hessian():
    assert str(gradient_steps(read(r"\|Xw - y\|^2"), "w", with_hessian=True).result) == "2XᵀX"


def test_a_step_that_the_prover_misses_is_not_called_proved(monkeypatch):
    monkeypatch.setattr("derive.derivations.derivation.prove", lambda *arguments: None)
    assert {step.kind for step in gradient_steps(read(r"\|Xw - y\|^2"), "w").steps[1:]} == {"argued"}
