"""Whatever the prover takes for granted about operators, the oracle must fail to refute."""

import pytest

from derive import expressions as e
from derive.expressions.building import relation
from derive.proof import prove
from derive.proof.operators.identities import restated
from derive.proof.operators.theorems import theorems
from derive.proof.prover import BUDGET
from derive.proof.theory import Theory
from numeric.oracle import examine
from tests.derive_tests.proof.test_normal_form import changed
from tests.random_operators import NATURAL, random_measure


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
