"""The laws of counts and labels."""
# SymPy has no types, so the type checker takes 1 − p for a number.
# mypy: disable-error-code="return-value, arg-type, dict-item"

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from derive.expressions.base import Expression
from derive.expressions.laws.family import (
    ONE,
    ZERO,
    Family,
    compared,
    exp,
    gamma,
    log,
    loggamma,
    on_simplex,
    positive,
    total,
)
from derive.expressions.leaves import Ones
from derive.expressions.operations import Diag, MatMul
from derive.expressions.operators import Operation
from derive.expressions.properties import HasProperty
from derive.expressions.sizes import SCALAR, Axes
from derive.expressions.statements import InSet, Relation, Statement


def _counting(x: Expression, least: Expression = ZERO) -> Iterator[Statement]:
    yield from (HasProperty(x, "integer"), compared(x, ">=", least))


def _is_chance(chance: Expression) -> Iterator[Statement]:
    yield from (compared(chance, ">"), compared(chance, "<", ONE))


@dataclass(frozen=True)
class Bernoulli(Family):
    chance: Expression

    name, latex, text, discrete = "Bernoulli", r"\operatorname{Bern}", "Bern", True
    spellings = ("bern", "bernoulli", "ber")

    def requires(self) -> Iterator[Statement]:
        return _is_chance(self.chance)

    def support(self, x: Expression) -> Iterator[Statement]:
        yield InSet(x, (ZERO, ONE))

    def density(self, x: Expression) -> Expression:
        return self.chance**x * (1 - self.chance) ** (1 - x)

    def mean(self) -> Expression:
        return self.chance

    def covariance(self) -> Expression:
        return self.chance * (1 - self.chance)

    def mean_exp(self, t: Expression) -> Expression:
        return 1 - self.chance + self.chance * exp(t)

    def entropy(self) -> Expression:
        return -(self.chance * log(self.chance)) - (1 - self.chance) * log(1 - self.chance)

    def divergence(self, other: Self) -> Expression:
        p, q = self.chance, other.chance
        return p * (log(p) - log(q)) + (1 - p) * (log(1 - p) - log(1 - q))


@dataclass(frozen=True)
class Binomial(Family):
    trials: Expression
    chance: Expression

    name, latex, text, discrete = "binomial", r"\operatorname{Bin}", "Bin", True
    spellings = ("bin", "binomial", "binom", "b")

    def requires(self) -> Iterator[Statement]:
        yield from (*_counting(self.trials, ONE), *_is_chance(self.chance))

    def support(self, x: Expression) -> Iterator[Statement]:
        yield from (*_counting(x), compared(x, "<=", self.trials))

    def density(self, x: Expression) -> Expression:
        return Operation("binomial", (self.trials, x)) * self.chance**x * (1 - self.chance) ** (self.trials - x)

    def mean(self) -> Expression:
        return self.trials * self.chance

    def covariance(self) -> Expression:
        return self.trials * self.chance * (1 - self.chance)

    def mean_exp(self, t: Expression) -> Expression:
        return Bernoulli(self.chance).mean_exp(t) ** self.trials

    def divergence(self, other: Self) -> Expression | None:
        each = Bernoulli(self.chance).divergence(Bernoulli(other.chance))
        return self.trials * each if self.trials == other.trials else None


@dataclass(frozen=True)
class Categorical(Family):
    """A value is a column with one 1, and zeros elsewhere."""

    chances: Expression

    name, latex, text, discrete = "categorical", r"\operatorname{Cat}", "Cat", True
    spellings = ("cat", "categorical", "multinoulli")

    def axes(self) -> Axes:
        return self.chances.rows, None

    def parameter_axes(self) -> tuple[Axes, ...]:
        return (self.axes(),)

    def requires(self) -> Iterator[Statement]:
        return on_simplex(self.chances)

    def support(self, x: Expression) -> Iterator[Statement]:
        yield from (InSet(x, (ZERO, ONE)), Relation(total(x), "=", ONE))

    def density(self, x: Expression) -> Expression:
        return exp(x.T @ log(self.chances))

    def mean(self) -> Expression:
        return self.chances

    def covariance(self) -> Expression:
        return Diag(self.chances) - MatMul(self.chances, self.chances.T)

    def entropy(self) -> Expression:
        return -(self.chances.T @ log(self.chances))

    def divergence(self, other: Self) -> Expression:
        return self.chances.T @ (log(self.chances) - log(other.chances))


@dataclass(frozen=True)
class Multinomial(Family):
    trials: Expression
    chances: Expression

    name, latex, text, discrete = "multinomial", r"\operatorname{Mult}", "Mult", True
    spellings = ("mult", "multinomial", "multi", "mu")

    def axes(self) -> Axes:
        return self.chances.rows, None

    def parameter_axes(self) -> tuple[Axes, ...]:
        return SCALAR, self.axes()

    def requires(self) -> Iterator[Statement]:
        yield from (*_counting(self.trials, ONE), *on_simplex(self.chances))

    def support(self, x: Expression) -> Iterator[Statement]:
        yield from (*_counting(x), Relation(total(x), "=", self.trials))

    def density(self, x: Expression) -> Expression:
        return exp(loggamma(self.trials + 1) - total(loggamma(x + Ones(*x.axes))) + x.T @ log(self.chances))

    def mean(self) -> Expression:
        return self.trials * self.chances

    def covariance(self) -> Expression:
        return self.trials * Categorical(self.chances).covariance()

    def divergence(self, other: Self) -> Expression | None:
        each = Categorical(self.chances).divergence(Categorical(other.chances))
        return self.trials * each if self.trials == other.trials else None


@dataclass(frozen=True)
class Poisson(Family):
    rate: Expression

    name, latex, text, discrete = "Poisson", r"\operatorname{Poisson}", "Poisson", True
    spellings = ("poisson", "poi", "pois", "poiss", "po")

    def requires(self) -> Iterator[Statement]:
        return positive(self.rate)

    def support(self, x: Expression) -> Iterator[Statement]:
        return _counting(x)

    def density(self, x: Expression) -> Expression:
        return self.rate**x * exp(-self.rate) / gamma(x + 1)

    def mean(self) -> Expression:
        return self.rate

    covariance = mean

    def mean_exp(self, t: Expression) -> Expression:
        return exp(self.rate * (exp(t) - 1))

    def divergence(self, other: Self) -> Expression:
        return self.rate * (log(self.rate) - log(other.rate)) - self.rate + other.rate


@dataclass(frozen=True)
class Failures(Family):
    """The number of failures before the first success."""

    chance: Expression

    name, latex, text, discrete = "geometric from 0", r"\operatorname{Geom}", "Geom", True
    spellings = ("geom", "geometric", "geo")

    def requires(self) -> Iterator[Statement]:
        return _is_chance(self.chance)

    def support(self, x: Expression) -> Iterator[Statement]:
        return _counting(x)

    def density(self, x: Expression) -> Expression:
        return (1 - self.chance) ** x * self.chance

    def mean(self) -> Expression:
        return (1 - self.chance) / self.chance

    def covariance(self) -> Expression:
        return (1 - self.chance) / self.chance**2

    def has_mean_exp(self, t: Expression) -> Iterator[Statement]:
        return positive(1 - (1 - self.chance) * exp(t))

    def mean_exp(self, t: Expression) -> Expression:
        return self.chance / (1 - (1 - self.chance) * exp(t))

    def entropy(self) -> Expression:
        return Bernoulli(self.chance).entropy() / self.chance

    def divergence(self, other: Self) -> Expression:
        return Bernoulli(self.chance).divergence(Bernoulli(other.chance)) / self.chance


@dataclass(frozen=True)
class Geometric(Failures):
    """The number of trials up to and with the first success."""

    name = "geometric"

    def support(self, x: Expression) -> Iterator[Statement]:
        return _counting(x, ONE)

    def density(self, x: Expression) -> Expression:
        return super().density(x - 1)

    def mean(self) -> Expression:
        return 1 / self.chance

    def mean_exp(self, t: Expression) -> Expression:
        return exp(t) * super().mean_exp(t)


# Of two rows with one spelling, the first is the usual reading.
ROWS = (Bernoulli, Binomial, Categorical, Multinomial, Poisson, Geometric, Failures)
