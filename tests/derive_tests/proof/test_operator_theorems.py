"""Whatever the prover takes for granted about operators, the oracle must fail to refute."""

import random

import pytest

from derive import expressions as e
from derive.expressions.building import number, relation
from derive.proof import prove
from derive.proof.operators.identities import restated
from derive.proof.operators.theorems import theorems
from derive.proof.prover import BUDGET
from derive.proof.theory import Theory
from numeric.oracle import examine
from tests.derive_tests.proof.test_normal_form import changed
from tests.random_expressions import SYMBOLS
from tests.random_operators import NATURAL, k, random_measure


def assert_not_refuted(claim, *premises):
    found = examine(claim, [*NATURAL, *premises], thorough=False).counterexample
    assert found is None, f"{claim} given {premises} fails {found}"


@pytest.mark.parametrize("seed", range(40))
def test_a_restated_part_keeps_its_value(seed):
    claim = relation(random_measure(seed), "=", 0)
    known = Theory(claim, NATURAL, unroll=False, budget=BUDGET).properties
    for part in claim.left.walk():
        if isinstance(part, e.Expression) and (other := restated(part, known)):
            assert_not_refuted(e.Relation(part, "=", other))


@pytest.mark.parametrize("seed", range(12))
def test_each_lemma_holds(seed):
    claim = relation(random_measure(seed, depth=1), ">=", 0)
    for conclusion, premises in theorems(claim, NATURAL, Theory(claim, NATURAL, False, BUDGET).properties):
        assert_not_refuted(conclusion, *premises)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("sign", ["=", ">="])
def test_a_changed_measure_is_proved_equal_or_smaller_only_if_it_is(seed, sign):
    measure = random_measure(seed)
    claim = relation(measure, sign, changed(measure, seed))
    if proof := prove(claim, NATURAL, brief=True):
        assert_not_refuted(claim, *proof.conditions)


def random_scalar(rng, depth):
    x, y = SYMBOLS[:2]
    if not depth:
        return rng.choice([x, x, y, k, e.Pi(), number(1), x / 2, 2 * x, -x])
    first, second = (random_scalar(rng, rng.randrange(depth)) for _ in range(2))
    rules = [
        lambda: first + second,
        lambda: first - rng.randint(1, 2),
        lambda: first * second,
        lambda: e.Power(first, rng.choice([k, k + 1, 2 * k, k - 1, y, number(3)])),
        lambda: e.operation("root", first, rng.choice([number(3), number(2), k])),
        lambda: e.operation("binomial", first, rng.choice([number(2), k, y])),
        *[lambda: e.Apply(rng.choice(list(e.FUNCTIONS)), first)] * 3,
        lambda: e.Apply(rng.choice(["sin", "cos", "gamma"]), first),
    ]
    return rng.choice(rules)()


@pytest.mark.parametrize("seed", range(100))
def test_a_changed_special_function_is_proved_equal_or_smaller_only_if_it_is(seed):
    value = random_scalar(random.Random(seed), 3)
    for claim in (
        relation(value, "=", changed(value, seed)),
        *(relation(value, sign, 0) for sign in (">", "<=", "!=")),
    ):
        if proof := prove(claim, NATURAL, brief=True):
            assert_not_refuted(claim, *proof.conditions)
