"""Whatever is printed reads back to the same value."""

import numpy as np
import pytest

import derive
from numeric.oracle import evaluate, sample
from tests.random_expressions import AXES, GIVEN, SYMBOLS, random_expression


def assert_reads_back(expression):
    again = derive.parse(derive.latex(expression), [*GIVEN, r"a, b \in \mathbb{R}"])
    assert again.axes == expression.axes
    if again != expression:
        point = sample(expression, again)
        np.testing.assert_allclose(evaluate(again, point), evaluate(expression, point), atol=1e-12)


@pytest.mark.parametrize("seed", range(200))
def test_a_random_expression_reads_back(seed):
    assert_reads_back(random_expression(seed, AXES[seed % len(AXES)], kinks=True))


@pytest.mark.parametrize("seed", range(40))
def test_a_gradient_reads_back_as_written_and_worked_out(seed):
    variable = SYMBOLS[(0, 2, 5)[seed % 3]]
    loss = random_expression(seed, depth=2) * derive.norm(variable) ** 2
    assert_reads_back(derive.derivative(loss, variable))
    assert_reads_back(derive.gradient(loss, variable))


def test_a_derivative_by_a_square_is_printed_as_a_derivative():
    assert str(derive.parse(r"\frac{\partial}{\partial \sigma^2} \log \sigma^2")) == "∂/∂σ² (log(σ²))"


def test_a_label_under_a_brace_does_not_stop_a_loss_being_read():
    assert derive.parse(r"\underbrace{a^2}_{L_1} + b") == derive.parse("a^2 + b")
