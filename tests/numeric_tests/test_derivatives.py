import dataclasses

import numpy as np
import pytest

import derive
from derive import expressions as e
from numeric.derivatives import check_derivative, check_steps, source_of
from tests.derive_tests.algebra.notation import SUM, read

LOSS = read(r"\|Xw - y\|^2")
W = derive.vector("w", "p")


def test_a_right_gradient_is_backed():
    assert str(check_derivative(LOSS, W, derive.gradient(LOSS, W))).startswith("Checked numerically")


@pytest.mark.parametrize(("wrong", "order"), [(r"X^\top(Xw - y)", 1), (r"X^\top X", 2)])
def test_a_wrong_derivative_is_caught(wrong, order):
    with pytest.raises(derive.StepError, match="refutes"):
        check_derivative(LOSS, W, read(wrong), order)


def test_a_wrong_minimiser_is_caught():
    found = derive.minimise(LOSS, W)
    wrong = dataclasses.replace(found.steps[-1], statement=e.Relation(W, "=", 2 * found.solution))
    assert check_steps(found).points
    with pytest.raises(derive.StepError, match="refutes"):
        check_steps(dataclasses.replace(found, steps=(wrong,)))


def test_what_cannot_be_checked_is_said():
    loss = read("t^2", ["t > 1", "t < 0"])
    assert "Not checked" in str(check_derivative(loss, derive.scalar("t"), derive.gradient(loss, "t")))


def test_the_source_takes_a_size_that_no_array_shows():
    namespace = {}
    loss = read(SUM + r"\|w\|^2")
    exec(source_of(loss, W, derive.hessian(loss, W), "hessian"), namespace)
    assert np.array_equal(namespace["hessian"]([0, 0], N=3), 6 * np.eye(2))
