"""A changed claim is never proved unless it holds, and the oracle's values are those of plain numerical methods."""

import itertools
import math
import random

import pytest
from scipy import integrate, optimize

import numeric
from derive import expressions as e
from derive.errors import InputError
from derive.expressions.building import exp, log, number, sqrt
from derive.proof import prove
from numeric.checking.edits import sites
from numeric.oracle import evaluate, examine, sample
from tests.numeric_tests.analysis import test_functions, test_integrals, test_optima
from tests.numeric_tests.analysis.building import OO, a, best, eq, fn, ge, gt, integral, x

CLAIMS = [
    (eq(left, right), given)
    for table in (test_integrals, test_optima)
    for left, right, _, given in table.PROVED.values()
]
CLAIMS += [(claim, given) for claim, _, given in test_functions.PAIRS.values() if isinstance(claim, e.Relation)]
CHANGES = (
    lambda part: -part,
    lambda part: 2 * part,
    lambda part: part * part,
    lambda part: part + e.building.filled(1, part.axes),
    lambda part: fn("abs", part),
    lambda part: e.building.filled(1, part.axes) / part,
    lambda part: part.args[0],
)


def changed(seed):
    """A proved claim with one part changed, and at times without one of its hypotheses."""
    drawer = random.Random(seed)
    claim, given = drawer.choice(CLAIMS)
    site, change = drawer.choice(list(sites(claim))), drawer.choice(CHANGES)
    dropped = drawer.choice([*given, None, None])
    try:
        edited = site.put(change(site.part)) if drawer.random() < 0.85 else claim
    except (InputError, IndexError):
        edited = claim
    return edited, [fact for fact in given if fact is not dropped]


@pytest.mark.parametrize("seed", range(120))
def test_a_changed_claim_is_not_proved_where_it_fails(seed):
    claim, given = changed(seed)
    if prove(claim, given, brief=True):
        assert examine(claim, given).counterexample is None, claim


def random_integrand(seed):
    drawer = random.Random(seed)

    def constant():
        return number(drawer.randint(1, 9)) / 4

    shapes = [
        lambda: x ** constant(),
        lambda: 1 / (constant() + x**2),
        lambda: log(x + constant()),
        lambda: log(x) ** 2,
        lambda: fn("abs", x - constant()),
        lambda: fn("tanh", x - constant()),
        lambda: fn("cos", constant() * x),
        lambda: 1 / sqrt(x),
        lambda: fn("erf", x) + constant(),
    ]
    return drawer.choice(shapes)() * drawer.choice(shapes[:-2])() * exp(-(1 + constant()) * x ** drawer.choice((1, 2)))


@pytest.mark.parametrize("seed", range(12))
def test_integrals_series_and_minima_agree_with_floating_point(seed):
    body = random_integrand(seed)
    function = numeric.lambdify(["x"], body)
    point = sample(a, hypotheses=[])
    pieces = [0, *(step / 4 for step in range(1, 10)), 30, math.inf]
    expected = sum(integrate.quad(function, low, high)[0] for low, high in itertools.pairwise(pieces))
    assert evaluate(integral(body, 0, OO), point) == pytest.approx(expected, rel=1e-6, abs=1e-9)
    terms = e.Series(body, x, number(1), OO)
    assert evaluate(terms, point) == pytest.approx(sum(function(step) for step in range(1, 400)), rel=1e-9, abs=1e-12)
    bowl = body / 100 + (x - 3) ** 2
    found = optimize.minimize_scalar(numeric.lambdify(["x"], bowl), bounds=(1, 5), options={"xatol": 1e-9})
    assert evaluate(best("min", bowl, x, ge(x, 1)), point) == pytest.approx(found.fun, abs=1e-8)


def test_the_fundamental_theorem_is_not_applied_across_a_jump():
    def theorem(body):
        return eq(e.Derivative(integral(body(x), 0, a), a), body(a))

    assert prove(theorem(lambda point: fn("abs", point)), [])
    assert not prove(theorem(lambda point: fn("sign", point) ** 2), [])  # at 0 the slope is 1


def test_a_point_that_is_not_feasible_is_not_proved_best():
    assert prove(eq(best("argmin", x**2, x, ge(x, 0)), 0), [])
    assert not prove(eq(best("argmin", x**2, x, gt(x)), 0), [])
