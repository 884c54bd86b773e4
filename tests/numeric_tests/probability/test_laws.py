"""The table of laws agrees with SciPy, and with the oracle's own way to build each law."""

import dataclasses

import numpy as np
import pytest
from scipy import stats

import derive
import numeric
from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.building import as_expression, block
from numeric.oracle import evaluate, examine, sample
from numeric.oracle.worlds.constructions import CONSTRUCTIONS

SPREAD, SHARES = [[2, 0.5], [0.5, 1]], [0.2, 0.3, 0.5]
# Each row: two settings of its parameters, a point, and SciPy's law for the first setting.
CASES = [
    ("normal", (1, 4), (0, 3), 0.5, stats.norm(1, 2)),
    ("normal", ([1, 2], SPREAD), ([0, 1], [[1, 0], [0, 3]]), [0.5, 1], stats.multivariate_normal([1, 2], SPREAD)),
    ("log-normal", (1, 0.25), (0, 2), 2, stats.lognorm(0.5, scale=np.e)),
    ("uniform", (1, 4), (0, 5), 2, stats.uniform(1, 3)),
    ("exponential", (3,), (2,), 0.5, stats.expon(scale=1 / 3)),
    ("gamma", (2.5, 3), (1.5, 2), 0.5, stats.gamma(2.5, scale=1 / 3)),
    ("inverse gamma", (4.5, 3), (1.5, 2), 0.5, stats.invgamma(4.5, scale=3)),
    ("chi-squared", (5,), (3,), 2, stats.chi2(5)),
    ("beta", (2.5, 3), (1.5, 2), 0.25, stats.beta(2.5, 3)),
    ("Dirichlet", ([2, 3, 1.5],), ([1, 2, 4],), SHARES, stats.dirichlet([2, 3, 1.5])),
    ("Laplace", (1, 2), (0, 3), 0.5, stats.laplace(1, 2)),
    ("Student's t", (5, 1, 4), (6, 0, 1), 0.5, stats.t(5, 1, 2)),
    ("Student's t", (5, [1, 2], SPREAD), (6, [0, 0], SPREAD), [0.5, 1], stats.multivariate_t([1, 2], SPREAD, 5)),
    ("Wishart", (SPREAD, 4), (SPREAD, 5), [[3, 1], [1, 2]], stats.wishart(4, SPREAD)),
    ("Bernoulli", (0.3,), (0.6,), 1, stats.bernoulli(0.3)),
    ("binomial", (5, 0.3), (5, 0.6), 2, stats.binom(5, 0.3)),
    ("categorical", (SHARES,), ([0.6, 0.3, 0.1],), [0, 1, 0], stats.multinomial(1, SHARES)),
    ("multinomial", (4, SHARES), (4, [0.6, 0.3, 0.1]), [1, 1, 2], stats.multinomial(4, SHARES)),
    ("Poisson", (2.5,), (4,), 3, stats.poisson(2.5)),
    ("geometric", (0.3,), (0.6,), 3, stats.geom(0.3)),
    ("geometric from 0", (0.3,), (0.6,), 3, stats.geom(0.3, loc=-1)),
]
each_law = pytest.mark.parametrize(("name", "first", "second", "point", "reference"), CASES, ids=[x[0] for x in CASES])


def written(value):
    if np.ndim(value) == 0:
        return as_expression(value)
    return block([row if np.ndim(row) else [row] for row in value])


def law(name, parameters):
    return e.Law(name, tuple(map(written, parameters)))


def test_every_law_is_in_both_tables_and_among_these_cases():
    assert set(e.LAWS) == set(CONSTRUCTIONS) == {case[0] for case in CASES}
    assert all(len(dataclasses.fields(e.LAWS[name])) == len(first) for name, first, *_ in CASES)


@each_law
def test_a_density_is_scipys(name, first, second, point, reference):
    density = e.Density(law(name, first), written(point))
    expected = (reference.pmf if e.LAWS[name].discrete else reference.pdf)(point)
    assert evaluate(density, sample(density)) == pytest.approx(expected, rel=1e-12)


@each_law
def test_each_closed_form_is_what_the_oracle_integrates(name, first, second, point, reference):
    mine, other = law(name, first), law(name, second)
    family, x, step = mine.family, e.Symbol("x", *mine.family.axes()), as_expression(0.125)
    here = e.Density(mine, x)
    pairs = [
        (e.Expectation(x), family.mean()),
        (x.cols or e.Covariance(x, x), family.covariance()),
        (e.CrossEntropy(here, here), family.entropy()),
        (e.Divergence(here, e.Density(other, x)), family.divergence(other.family)),
    ]
    if x.is_scalar:
        below = e.Probability((e.Indicator(derive.relation(x, "<=", written(point))),))
        pairs += [(below, family.cdf(written(point))), (e.Expectation(x**step), family.mean_power(step))]
        pairs += [(e.Expectation(derive.exp(step * x)), family.mean_exp(step))]
    for left, right in (pair for pair in pairs if pair[1] is not None):
        evidence = examine(e.Relation(left, "=", right), [e.Distributed(x, mine)], thorough=False)
        assert evidence.holds, (left, evidence)
        assert examine(e.Relation(left, "=", 2 * right), [e.Distributed(x, mine)], thorough=False).counterexample


def test_a_divergence_between_named_laws_is_differentiated_and_compiled():
    given = [r"\mu, s \in \mathbb{R}^d"]
    loss = derive.parse(r"\mathrm{KL}(\mathcal{N}(\mu, \mathrm{diag}(e^s)) \| \mathcal{N}(0, I))", given)
    mu, s = np.array([0.5, -1.0, 2.0]), np.array([0.1, -0.3, 0.7])
    assert numeric.lambdify(["mu", "s"], loss)(mu, s) == pytest.approx(0.5 * np.sum(np.exp(s) + mu**2 - 1 - s))
    slope = derive.gradient(loss, "s")
    assert numeric.lambdify(["s"], slope)(s) == pytest.approx(0.5 * (np.exp(s) - 1))


def test_a_mean_is_not_taken_for_a_constant_in_the_parameters_of_its_law():
    with pytest.raises(UnsupportedError, match="since X ∼"):
        derive.gradient(derive.parse("E[X^2]", [r"X \sim N(\mu, 1)"]), "mu")
