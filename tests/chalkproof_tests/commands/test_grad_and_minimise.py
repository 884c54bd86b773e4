import numpy as np
import pytest

from tests.chalkproof_tests.running import chalkproof
from tests.derive_tests.algebra.notation import ROWS, SUM, compact, read

GIVEN = [word for fact in ROWS for word in ("--given", fact)]
SQUARES = SUM + r"(x_i^\top w - y_i)^2"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([SQUARES], "2Xᵀ(Xw−y)\n"),
        (["-" + SQUARES], "−2Xᵀ(Xw−y)\n"),
        (["L(w) = " + SQUARES], "2Xᵀ(Xw−y)\n"),
        ([SQUARES, "--hessian"], "2XᵀX\n"),
        ([SQUARES, "--format", "latex"], "2X^\\top(Xw-y)\n"),
        ([SQUARES, "--format", "markdown"], "$$\n2X^\\top(Xw-y)\n$$\n"),
        (["Xw - y"], "X\n"),
    ],
)
def test_grad_prints_only_the_result_on_standard_output(arguments, expected):
    run = chalkproof("grad", *arguments, "--wrt", "w", *GIVEN)
    assert (run.status, compact(run.out)) == (0, expected)
    assert "Checked numerically" in run.err


def test_grad_writes_a_function_that_runs():
    namespace = {}
    exec(chalkproof("grad", SQUARES, "--wrt", "w", "--format", "numpy", *GIVEN).out, namespace)
    assert np.allclose(namespace["gradient"]([1, 0], [[1, 2], [3, 4]], [1, 1]), [12, 16])


def test_grad_gives_steps_with_reasons():
    run = chalkproof("grad", SQUARES, "--wrt", r"\mathbf{w}", "--steps", "--format", "latex", *GIVEN)
    assert r"\begin{align*}" in run.out
    assert "has the gradient" in run.out


def test_grad_says_where_the_loss_has_no_derivative():
    assert "where Xw − y = 𝟎" in chalkproof("grad", r"\|Xw - y\|", "--wrt", "w", *GIVEN).err


def test_grad_prints_nothing_that_the_oracle_refutes(monkeypatch):
    monkeypatch.setattr("derive.calculus.gradient", lambda loss, wrt: read(r"X^\top(Xw - y)"))
    run = chalkproof("grad", SQUARES, "--wrt", "w", *GIVEN)
    assert (run.status, run.out) == (1, "")


def test_minimise_ends_in_the_closed_form_and_its_condition():
    run = chalkproof("minimise", SQUARES, "--wrt", "w", *GIVEN)
    assert run.status == 0
    assert "=(XᵀX)⁻¹Xᵀy" in compact(run.out)
    assert "ifXᵀX≻𝟎" in compact(run.out)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["grad", SQUARES, "--wrt", "u"], "no symbol named 'u'"),
        (["grad", "Xw = y", "--wrt", "w"], "is a statement, not a loss"),
        (["grad", SQUARES, "--wrt", "w", "--steps", "--format", "numpy"], "no NumPy form"),
        (["grad", "--hesian", "--wrt", "w"], "no such option"),
        (["minimise", "Xw", "--wrt", "w"], "a loss is a scalar"),
    ],
)
def test_bad_input_exits_with_its_cause(arguments, message):
    run = chalkproof(*arguments, *GIVEN)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


@pytest.mark.parametrize("command", ["grad", "minimise"])
def test_the_loss_is_shown_as_it_was_read(command):
    run = chalkproof(command, r"1/2N \sum_{i=1}^N (x_i - m)^2", "--wrt", "m")
    assert "Read as (1/2)N ∑ᵢ (xᵢ − m)²" in run.err
    assert "x: a vector of length N" in run.err
    assert "/ divides by 2 only" in run.err


def test_minimise_offers_no_formula_under_a_condition_that_no_point_meets():
    run = chalkproof("minimise", r"\|Xw - y\|^2", "--wrt", "w", *GIVEN, "--given", "Xu = Xv", "--given", r"u \neq v")
    assert (run.status, run.out) == (2, "")
    assert "no point was found" in run.err
