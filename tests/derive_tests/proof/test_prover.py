import pickle

import pytest

import derive
from derive import expressions as e
from derive.proof import domain_conditions, prove
from derive.reading import read_claim
from tests.derive_tests.proof.theorems import DATA, SQUARE, THEOREMS


def proof_of(claim, given=(), brief=False):
    reading = read_claim(claim, given)[0]
    (link,) = reading.links
    return prove(link, reading.context.hypotheses, brief=brief)


@pytest.mark.parametrize(("given", "claim", "old", "new"), THEOREMS, ids=[row[1] for row in THEOREMS])
def test_a_theorem_is_proved_and_its_false_twin_is_not(given, claim, old, new):
    assert old in claim
    assert proof_of(claim, given)
    assert not proof_of(claim.replace(old, new, 1), given)


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        ([*DATA, "c v = 0"], "v = 0"),
        ([*DATA, r"X^\top X = I", r"X X^\top = I"], r"\operatorname{tr}(X^\top X) = 0"),
        ([*DATA, r"X^\top X = I"], r"X X^\top = I"),
        ([*DATA, "Xw = Xv"], "w = v"),
        ([*DATA, r"X^\top X \succeq 0"], r"X^\top X \succ 0"),
        ([*DATA, "w_1 > 0"], "w_2 > 0"),
        ([*SQUARE, "A_{ii} > 0"], r"A_{ij} > 0"),
        ([*SQUARE, r"A = A^\top"], r"\nabla_A u^\top A v = v u^\top"),
        ([*SQUARE, r"u^\top u = 1"], r"\nabla_u u^\top u = 0"),
        ([r"z \sim \mathcal{N}(\mu, 1)"], r"\frac{\partial}{\partial \mu} \mathbb{E}[z] = 0"),
        ([r"a \sim \mathcal{N}(0, 1)", r"b \sim \mathcal{N}(0, 1)"], r"\mathbb{E}[ab] = 0"),
        (
            [r"a \sim \mathcal{N}(0, 1)", r"b \sim \mathcal{N}(0, 1)", r"\operatorname{Cov}(a, b) = 0"],
            r"\mathbb{E}[a^2 b^2] = 1",
        ),
        ([r"\mathbb{E}[z] = 0", r"\operatorname{Var}(z) = 1"], r"\mathbb{E}[z^3] = 0"),
        ([], r"\log(a^2) = 2 \log(|a| + 1)"),
        ([], r"\operatorname{sign}(a)^2 = 1"),
        ([], r"a^2 > 0"),
        ([], r"\sum_{i=1}^n (-1)^i < 0"),
        ([], r"\log(-a^2 - 1) > 0"),
    ],
)
def test_tempting_false_steps_are_not_proved(given, claim):
    assert proof_of(claim, given) is None


def test_an_estimate_tied_to_the_noise_is_not_taken_for_a_constant():
    X, noise, theta = derive.matrix("X", "N", "p"), derive.vector("epsilon", "N"), derive.vector("theta", "p")
    facts = [derive.random(noise), derive.relation(X.T @ X @ theta, "=", X.T @ noise)]
    assert prove(derive.relation(derive.variance(theta), "=", 0), facts) is None


def test_a_moment_of_nothing_random_is_not_proved_to_vanish():
    assert prove(derive.relation(derive.variance(derive.scalar("z")), "=", 0), []) is None


def test_a_hypothesis_for_distinct_indices_says_nothing_of_equal_ones():
    A, i, j = derive.matrix("A", "n", "n"), derive.index("i", "n"), derive.index("j", "n")
    facts = [derive.relation(A[i, j], "=", 0), derive.relation(i, "!=", j)]
    assert prove(derive.relation(derive.trace(A), "=", 0), facts) is None
    assert prove(derive.relation(A, "=", derive.diag(derive.diag(A))), facts)


def test_conditions_are_listed_even_when_they_cancel():
    v = derive.vector("v", "p")
    proof = prove(derive.relation(derive.inverse(v @ v.T) @ (v @ v.T), "=", derive.identity("p")))
    assert [str(condition) for condition in proof.conditions] == ["det(vvᵀ) ≠ 0"]


def test_conditions_that_the_hypotheses_give_are_not_listed():
    claim = r"(X^\top X + \alpha I)^{-1} (X^\top X + \alpha I) w = w"
    assert proof_of(claim, [*DATA, r"\alpha > 0"]).conditions == ()
    assert len(proof_of(claim, DATA).conditions) == 1


def test_a_derivative_needs_its_kinks_excluded_but_a_value_does_not():
    a = derive.scalar("a")
    assert domain_conditions(derive.absolute(a)) == ()
    assert domain_conditions(e.Derivative(derive.absolute(a), a)) == (derive.relation(a, "!=", 0),)


def test_a_proof_names_the_hypotheses_that_it_needs_and_pickles():
    proof = proof_of(r"v^\top X^\top (y - Xw) = 0", [*DATA, r"X^\top X w = X^\top y", r"\|v\|^2 = 1"])
    assert [str(fact) for fact in pickle.loads(pickle.dumps(proof)).used] == ["XᵀXw = Xᵀy"]


def test_a_huge_expansion_is_given_up():
    total = sum((derive.scalar(name) for name in "bcdef"), derive.scalar("a"))
    assert prove(derive.relation(total**200, "=", total**199 * total)) is None
