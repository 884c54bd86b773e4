import numpy as np
import pytest

from numeric import oracle
from numeric.compiler import lambdify
from tests.numeric_tests.compiler.formulas import from_source, random_formula
from tests.random_expressions import AXES, random_expression


def assert_agrees_with_oracle(expression, compile_, seed):
    point = oracle.sample(expression, seed=seed)
    values = point.arrays() | point.lengths()
    expected = oracle.evaluate(expression, point)
    found = compile_(list(values), expression)(*values.values())
    assert np.shape(found) == np.shape(expected), expression
    assert np.asarray(found).dtype == np.float64
    assert not any(np.shares_memory(found, value) for value in values.values())
    np.testing.assert_allclose(found, expected, 1e-7, 1e-8 * max(1, np.abs(expected).max()), err_msg=str(expression))


@pytest.mark.parametrize("compile_", [lambdify, from_source])
def test_random_expressions_agree_with_the_oracle(compile_):
    for seed in range(60):
        assert_agrees_with_oracle(random_expression(seed, AXES[seed % len(AXES)], kinks=True), compile_, seed)


@pytest.mark.parametrize("compile_", [lambdify, from_source])
def test_formulas_that_reach_every_rule_agree_with_the_oracle(compile_):
    for seed in range(200):
        assert_agrees_with_oracle(random_formula(seed, depth=2), compile_, seed)


def test_formulas_agree_with_the_oracle_when_run_in_blocks(tiny_blocks):
    for seed in range(200, 400):
        assert_agrees_with_oracle(random_formula(seed, depth=2), lambdify, seed)
