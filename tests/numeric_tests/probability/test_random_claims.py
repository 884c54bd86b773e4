"""The prover and the oracle agree on random claims about abstract probabilities: nothing false is proved."""

import random

import pytest

import derive
from derive import expressions as e
from derive.proof import prove
from numeric.oracle import examine

VARIABLES = tuple(map(derive.scalar, "xyz"))


def chance(outcomes, given=(), measure="p"):
    return e.Probability(*(tuple(e.Takes(x, x) for x in side) for side in (outcomes, given)), measure)


def split(draw, variables):
    order = draw.sample(variables, len(variables))
    cut = draw.randint(1, len(order))
    return order[:cut], order[cut : draw.randint(cut, len(order))]


def restated(draw, outcomes, given, depth, slip):
    """p(outcomes | given) by the rules of probability. Where `slip` says so, a condition is lost or added."""
    others = [x for x in VARIABLES if x not in (*outcomes, *given)]
    if not depth:
        return chance(outcomes, draw.choice([given[1:], [*given, *others[:1]]]) if slip() else given)

    def inner(first, second):
        return restated(draw, first, second, depth - 1, slip)

    rule = draw.choice(["product"] * (len(outcomes) > 1) + ["bayes"] * bool(given) + ["sum", "mean"] * bool(others))
    if rule == "product":
        return inner(outcomes[:1], [*outcomes[1:], *given]) * inner(outcomes[1:], given)
    if rule == "bayes":
        return inner(given[:1], [*outcomes, *given[1:]]) * inner(outcomes, given[1:]) / inner(given[:1], given[1:])
    if rule == "sum":
        return e.Series(inner([*outcomes, others[0]], given), others[0])
    return e.Average(inner(outcomes, [others[0], *given]), chance(others[:1], given))


def mean(draw, depth):
    x, y, z = draw.sample(VARIABLES, 3)
    operand = draw.choice([x, x * y, x + z, x**2]) if not depth else draw.choice([1, x]) * mean(draw, depth - 1)
    given = tuple(e.Takes(v, v) for v in split(draw, VARIABLES)[1])
    return e.ConditionalMean(operand, given) if given else e.Expectation(operand)


def information(draw):
    outcomes, given = split(draw, VARIABLES)
    law = chance(outcomes, given)
    if len(outcomes) > 1 and draw.random() < 0.5:
        return e.MutualInformation(law.outcomes[:1], law.outcomes[1:], law.given)
    return e.Entropy(law)


def independence(draw):
    x, y, z = draw.sample(VARIABLES, 3)
    return draw.choice([[], [e.Independent((x, y))], [e.IndependentGiven(((x,), (y,)), (z,))]])


def of_rules(draw):
    outcomes, given = split(draw, VARIABLES)
    other = restated(draw, outcomes, given, 2, lambda: draw.random() < 0.25)
    return e.Relation(chance(outcomes, given), "=", other), independence(draw)


def of_means(draw):
    left = mean(draw, 1)
    right = draw.choice([left.operand, mean(draw, 0), e.Expectation(getattr(left.operand.right, "operand", left))])
    return e.Relation(left, "=", right), [*map(e.Random, VARIABLES), *independence(draw)]


def of_information(draw):
    claim = e.Relation(information(draw) + information(draw), ">=", information(draw))
    return claim, [*(e.Valued(x, True) for x in VARIABLES if draw.random() < 0.8), *independence(draw)]


@pytest.mark.parametrize("kind", [of_rules, of_means, of_information])
def test_what_is_proved_has_no_counterexample(kind):
    verdicts = []
    for seed in range(30):
        claim, facts = kind(random.Random(seed))
        verdicts.append((bool(prove(claim, facts)), bool(examine(claim, facts, seed % 3 == 0).counterexample)))
        assert verdicts[-1] != (True, True), (claim, facts)
    assert {(True, False), (False, True)} <= set(verdicts)
