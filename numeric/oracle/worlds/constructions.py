"""The oracle's table of laws: how each is built from independent sources. It uses none of the engine's formulas."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from flint import fmpq

from derive.errors import UnsupportedError
from numeric.oracle.values import matrices, scalars
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.jets import ONE, ZERO
from numeric.oracle.values.matrices import Array, single
from numeric.oracle.values.scalars import HALF, integer_power, reciprocal
from numeric.oracle.values.variates import Basic, Sources, Variate
from numeric.oracle.worlds import sources as basic
from numeric.oracle.worlds.kernels import is_nil

Options: TypeAlias = list[tuple[Array, Any]]  # values, which may be variates, each with its probability


class Draws:
    """The sources that one variable is made of. With `lazily`, few values make one source, not several options."""

    def __init__(self, table: Sources, lazily: bool = False) -> None:
        self.table, self.lazily = table, lazily
        self.made: list[tuple[Variate, basic.Source]] = []

    def new(self, law: basic.Source) -> Variate:
        self.made.append((self.table.new(Basic(ONE)), law))
        return self.made[-1][0]

    def finite(self, outcomes: list[tuple[Any, Any]]) -> Options:
        if self.lazily:
            return [(single(self.new(basic.Finite(outcomes))), ONE)]
        return [(single(value), chance) for value, chance in outcomes]

    def averaged(self, values: Array) -> Array:
        for variate, law in reversed(self.made):
            values = matrices.each(lambda entry: law.mean(entry, variate), values)  # noqa: B023
        return values


def factorised(covariance: Array) -> tuple[Array, list[Any]]:
    return matrices.factorised((covariance + covariance.T) * HALF)  # or a derivative would see one triangle only


def _noise(draws: Draws, covariance: Array) -> Array:
    lower, variances = factorised(covariance)
    return lower @ matrices.array((ZERO if is_nil(d) else draws.new(basic.Normal(d)) for d in variances), -1, 1)


def _gamma(draws: Draws, shape: Any, rate: Any) -> Any:
    return draws.new(basic.Gamma(shape)) * reciprocal(rate)


def _dirichlet(draws: Draws, counts: Array) -> Options:
    """By breaking a stick."""
    left, pieces, entries = ONE, list[Any](), list(counts.flat)
    for k in range(len(entries) - 1):
        share = draws.new(basic.Beta(entries[k], sum(entries[k + 1 :], ZERO)))
        pieces, left = [*pieces, left * share], left * (1 - share)
    return [(matrices.array([*pieces, left], -1, 1), ONE)]


def _laplace(draws: Draws, centre: Any, scale: Any) -> Options:
    distance = scale * draws.new(basic.Gamma(ONE))
    return [(single(centre + distance), HALF), (single(centre - distance), HALF)]


def _student(draws: Draws, freedom: Array, centre: Array, spread: Array) -> Options:
    mixing = scalars.power(_gamma(draws, freedom.item() * HALF, freedom.item() * HALF), -HALF)
    return [(centre + _noise(draws, spread) * single(mixing), ONE)]


def _wishart(draws: Draws, spread: Array, freedom: Array) -> Options:
    """By Bartlett's decomposition."""
    lower, variances = factorised(spread)
    root = matrices.filled(ZERO, *spread.shape)
    for row, variance in enumerate(variances):
        root[row, row] = scalars.power(_gamma(draws, (freedom.item() - row) * HALF, HALF) * variance, HALF)
        for col in range(row):
            root[row, col] = draws.new(basic.Normal(variance))
    return [(lower @ root @ root.T @ lower.T, ONE)]


def _tallies(trials: Any, chances: list[Any]) -> Iterator[tuple[list[fmpq], Any]]:
    if type(trials) is not fmpq:
        raise UnsupportedError("the numeric check needs the number of trials to be a fixed whole number")
    if trials.q != 1 or trials < 0:
        raise Undefined("the number of trials is not a whole number")
    if math.comb(int(trials.p) + len(chances) - 1, len(chances) - 1) > 120:
        raise Undefined("there are too many trials to list their outcomes")
    for picks in itertools.combinations_with_replacement(range(len(chances)), int(trials.p)):
        counts = list(map(picks.count, range(len(chances))))
        ways = fmpq(math.factorial(len(picks)), math.prod(map(math.factorial, counts)))
        yield list(map(fmpq, counts)), math.prod(map(integer_power, chances, counts), start=ways)


def _binomial(draws: Draws, trials: Array, chance: Array) -> Options:
    return draws.finite(
        [(counts[0], mass) for counts, mass in _tallies(trials.item(), [chance.item(), 1 - chance.item()])]
    )


def _multinomial(_: Draws, trials: Array, chances: Array) -> Options:
    return [(matrices.array(counts, -1, 1), mass) for counts, mass in _tallies(trials.item(), list(chances.flat))]


def _scalar(build: Callable[..., Any]) -> Callable[..., Options]:
    return lambda draws, *parameters: [(single(build(draws, *(value.item() for value in parameters))), ONE)]


CONSTRUCTIONS: dict[str, Callable[..., Options]] = {
    "normal": lambda draws, centre, spread: [(centre + _noise(draws, spread), ONE)],
    "log-normal": _scalar(lambda draws, centre, spread: scalars.exp(centre + draws.new(basic.Normal(spread)))),
    "uniform": _scalar(lambda draws, low, high: draws.new(basic.Uniform(low, high))),
    "exponential": _scalar(lambda draws, rate: _gamma(draws, ONE, rate)),
    "gamma": _scalar(_gamma),
    "inverse gamma": _scalar(lambda draws, shape, scale: scale * reciprocal(draws.new(basic.Gamma(shape)))),
    "chi-squared": _scalar(lambda draws, freedom: _gamma(draws, freedom * HALF, HALF)),
    "beta": _scalar(lambda draws, a, b: draws.new(basic.Beta(a, b))),
    "Dirichlet": _dirichlet,
    "Laplace": lambda draws, centre, scale: _laplace(draws, centre.item(), scale.item()),
    "Student's t": _student,
    "Wishart": _wishart,
    "Bernoulli": lambda draws, chance: _binomial(draws, single(ONE), chance),
    "binomial": _binomial,
    "categorical": lambda draws, chances: _multinomial(draws, single(ONE), chances),
    "multinomial": _multinomial,
    "Poisson": _scalar(lambda draws, rate: draws.new(basic.Poisson(rate))),
    "geometric": _scalar(lambda draws, chance: 1 + draws.new(basic.Failures(chance))),
    "geometric from 0": _scalar(lambda draws, chance: draws.new(basic.Failures(chance))),
}


def with_moments(draws: Draws, mean: Array, covariance: Array, skew: fmpq) -> Options:
    """Some skewed law with three values an entry, and these two moments."""
    lower, variances = factorised(covariance)
    noise = []
    for variance in variances:
        spread = 2 * variance
        chance = spread * reciprocal(skew * skew + spread) * HALF
        outcomes = [(skew, chance), (spread * (-1 / skew), HALF - chance), (ZERO, HALF)]
        noise.append(draws.new(basic.Finite(outcomes)))
    return [(mean + lower @ matrices.array(noise, -1, 1), ONE)]
