"""The laws that have a density."""
# SymPy has no types, so the type checker takes 1 − p for a number.
# mypy: disable-error-code="return-value, arg-type, dict-item"

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import sympy

from derive.expressions.base import Expression
from derive.expressions.indexed import Sum
from derive.expressions.laws.family import (
    HALF,
    ONE,
    TURN,
    TWO,
    ZERO,
    Family,
    absolute,
    compared,
    definite,
    digamma,
    erf,
    exp,
    gamma,
    length,
    log,
    loggamma,
    on_simplex,
    positive,
    sqrt,
    total,
)
from derive.expressions.leaves import Index, Number, Ones, Pi, Zeros
from derive.expressions.operations import Apply, Determinant, Diag, Inverse, MatMul, Trace
from derive.expressions.sizes import SCALAR, Axes
from derive.expressions.statements import Statement


def _gap(x: Expression, centre: Expression) -> Expression:
    return x if centre == ZERO or isinstance(centre, Zeros) else x - centre


def _distance(gap: Expression, spread: Expression) -> Expression:
    """Mahalanobis's, squared."""
    return gap**2 / spread if gap.is_scalar else gap.T @ Inverse(spread) @ gap


def _volume(spread: Expression) -> Expression:
    return spread if spread.is_scalar else Determinant(spread)


def _repeated(factor: Expression, vector: Expression) -> Expression:
    return factor if vector.is_scalar else factor ** length(vector.rows)


@dataclass(frozen=True)
class Normal(Family):
    """Of a scalar or a column."""

    centre: Expression
    spread: Expression  # the variance, or the covariance matrix

    name, latex, text = "normal", r"\mathcal{N}", "𝒩"
    spellings = ("n", "normal", "gaussian", "gauss", "norm", "mvn")
    readings = {"the standard deviation": lambda deviation: deviation**2, "the precision": Inverse}  # noqa: RUF012

    def axes(self) -> Axes:
        return self.centre.rows, None

    def parameter_axes(self) -> tuple[Axes, ...]:
        return self.axes(), (self.centre.rows, self.centre.rows)

    def requires(self) -> Iterator[Statement]:
        yield definite(self.spread)

    def density(self, x: Expression) -> Expression:
        volume = _repeated(TURN, x) * _volume(self.spread)
        return exp(-(_distance(_gap(x, self.centre), self.spread) / 2)) / sqrt(volume)

    def mean(self) -> Expression:
        return self.centre

    def covariance(self) -> Expression:
        return self.spread

    def mean_exp(self, t: Expression) -> Expression:
        return exp(t * self.centre + t**2 * self.spread / 2)

    def cdf(self, x: Expression) -> Expression:
        return (1 + erf(_gap(x, self.centre) / sqrt(2 * self.spread))) / 2

    def entropy(self) -> Expression:
        return HALF * (length(self.centre.rows) * (1 + log(TURN)) + log(_volume(self.spread)))

    def divergence(self, other: Self) -> Expression:
        mine, theirs = self.spread, other.spread
        ratio = mine / theirs if mine.is_scalar else Trace(Inverse(theirs) @ mine)
        distance = _distance(_gap(self.centre, other.centre), theirs)
        return HALF * (ratio + distance - length(mine.rows) + log(_volume(theirs)) - log(_volume(mine)))


@dataclass(frozen=True)
class LogNormal(Family):
    centre: Expression  # the mean of log x
    spread: Expression  # its variance

    name, latex, text = "log-normal", r"\operatorname{LogNormal}", "LogNormal"
    spellings = ("lognormal", "lognorm", "logn", "lnn", "ln")
    readings = {"the standard deviation": lambda deviation: deviation**2}  # noqa: RUF012

    def requires(self) -> Iterator[Statement]:
        return positive(self.spread)

    def support(self, x: Expression) -> Iterator[Statement]:
        return positive(x)

    def density(self, x: Expression) -> Expression:
        return Normal(self.centre, self.spread).density(log(x)) / x

    def mean(self) -> Expression:
        return exp(self.centre + self.spread / 2)

    def covariance(self) -> Expression:
        return (exp(self.spread) - 1) * exp(2 * self.centre + self.spread)

    def mean_power(self, s: Expression) -> Expression:
        return Normal(self.centre, self.spread).mean_exp(s)

    def cdf(self, x: Expression) -> Expression:
        return Normal(self.centre, self.spread).cdf(log(x))

    def entropy(self) -> Expression:
        return self.centre + Normal(self.centre, self.spread).entropy()

    def divergence(self, other: Self) -> Expression:
        return Normal(self.centre, self.spread).divergence(Normal(other.centre, other.spread))


@dataclass(frozen=True)
class Uniform(Family):
    low: Expression
    high: Expression

    name, latex, text = "uniform", r"\mathcal{U}", "𝒰"
    spellings = ("u", "uniform", "unif", "uni")

    def requires(self) -> Iterator[Statement]:
        yield compared(self.high, ">", self.low)

    def support(self, x: Expression) -> Iterator[Statement]:
        yield from (compared(x, ">=", self.low), compared(x, "<=", self.high))

    def density(self, x: Expression) -> Expression:
        return 1 / _gap(self.high, self.low)

    def mean(self) -> Expression:
        return (self.low + self.high) / 2

    def covariance(self) -> Expression:
        return _gap(self.high, self.low) ** 2 / 12

    def cdf(self, x: Expression) -> Expression:
        return _gap(x, self.low) / _gap(self.high, self.low)

    def entropy(self) -> Expression:
        return log(_gap(self.high, self.low))


@dataclass(frozen=True)
class Exponential(Family):
    rate: Expression

    name, latex, text = "exponential", r"\operatorname{Exp}", "Exp"
    spellings = ("exp", "exponential", "expon", "expo")
    readings = {"the scale": lambda scale: 1 / scale}  # noqa: RUF012

    def requires(self) -> Iterator[Statement]:
        return positive(self.rate)

    def support(self, x: Expression) -> Iterator[Statement]:
        yield compared(x, ">=")

    def density(self, x: Expression) -> Expression:
        return self.rate * exp(-(self.rate * x))

    def mean(self) -> Expression:
        return 1 / self.rate

    def covariance(self) -> Expression:
        return 1 / self.rate**2

    def mean_power(self, s: Expression) -> Expression:
        return gamma(s + 1) / self.rate**s

    def has_mean_exp(self, t: Expression) -> Iterator[Statement]:
        return positive(self.rate - t)

    def mean_exp(self, t: Expression) -> Expression:
        return self.rate / (self.rate - t)

    def cdf(self, x: Expression) -> Expression:
        return 1 - exp(-(self.rate * x))

    def entropy(self) -> Expression:
        return 1 - log(self.rate)

    def divergence(self, other: Self) -> Expression:
        return log(self.rate) - log(other.rate) + other.rate / self.rate - 1


@dataclass(frozen=True)
class Gamma(Family):
    shape: Expression
    rate: Expression

    name, latex, text = "gamma", r"\operatorname{Gamma}", "Gamma"
    spellings = ("gamma", "gam", "ga", "g")
    readings = {"the scale": lambda scale: 1 / scale}  # noqa: RUF012

    def requires(self) -> Iterator[Statement]:
        return positive(self.shape, self.rate)

    def support(self, x: Expression) -> Iterator[Statement]:
        return positive(x)

    def density(self, x: Expression) -> Expression:
        return self.rate**self.shape / gamma(self.shape) * x ** (self.shape - 1) * exp(-(self.rate * x))

    def mean(self) -> Expression:
        return self.shape / self.rate

    def covariance(self) -> Expression:
        return self.shape / self.rate**2

    def mean_power(self, s: Expression) -> Expression:
        return gamma(self.shape + s) / gamma(self.shape) / self.rate**s

    def has_mean_exp(self, t: Expression) -> Iterator[Statement]:
        return positive(self.rate - t)

    def mean_exp(self, t: Expression) -> Expression:
        return (self.rate / (self.rate - t)) ** self.shape

    def entropy(self) -> Expression:
        return self.shape - log(self.rate) + loggamma(self.shape) + (1 - self.shape) * digamma(self.shape)

    def divergence(self, other: Self) -> Expression:
        a, b, c, d = self.shape, self.rate, other.shape, other.rate
        return (a - c) * digamma(a) - loggamma(a) + loggamma(c) + c * (log(b) - log(d)) + a * (d - b) / b


@dataclass(frozen=True)
class InverseGamma(Family):
    """That of 1/x, where x has the gamma law with this shape, and this `scale` as its rate."""

    shape: Expression
    scale: Expression

    name, latex, text = "inverse gamma", r"\operatorname{InvGamma}", "InvGamma"
    spellings = ("invgamma", "inversegamma", "ig", "invgam")

    def requires(self) -> Iterator[Statement]:
        return positive(self.shape, self.scale)

    def support(self, x: Expression) -> Iterator[Statement]:
        return positive(x)

    def density(self, x: Expression) -> Expression:
        return self.scale**self.shape / gamma(self.shape) * x ** (-self.shape - 1) * exp(-(self.scale / x))

    def has_moments(self, order: int) -> Iterator[Statement]:
        yield compared(self.shape, ">", Number(sympy.Integer(order)))

    def mean(self) -> Expression:
        return self.scale / (self.shape - 1)

    def covariance(self) -> Expression:
        return self.scale**2 / ((self.shape - 1) ** 2 * (self.shape - 2))

    def mean_power(self, s: Expression) -> Expression:
        return Gamma(self.shape, self.scale).mean_power(-s)

    def divergence(self, other: Self) -> Expression:
        return Gamma(self.shape, self.scale).divergence(Gamma(other.shape, other.scale))


@dataclass(frozen=True)
class ChiSquared(Family):
    freedom: Expression

    name, latex, text = "chi-squared", r"\chi^2", "χ²"
    spellings = ("chisquared", "chisquare", "chisq")

    @property
    def _gamma(self) -> Gamma:
        return Gamma(self.freedom / 2, HALF)

    def requires(self) -> Iterator[Statement]:
        return positive(self.freedom)

    def support(self, x: Expression) -> Iterator[Statement]:
        return positive(x)

    def density(self, x: Expression) -> Expression:
        return self._gamma.density(x)

    def mean(self) -> Expression:
        return self.freedom

    def covariance(self) -> Expression:
        return 2 * self.freedom

    def mean_power(self, s: Expression) -> Expression:
        return self._gamma.mean_power(s)

    def has_mean_exp(self, t: Expression) -> Iterator[Statement]:
        return positive(1 - 2 * t)

    def mean_exp(self, t: Expression) -> Expression:
        return (1 - 2 * t) ** (-self.freedom / 2)

    def entropy(self) -> Expression:
        return self._gamma.entropy()

    def divergence(self, other: Self) -> Expression:
        return self._gamma.divergence(other._gamma)


class _WithCrossEntropy(Family):
    """A family whose entropy and divergence both follow from its cross-entropy."""

    @abstractmethod
    def _cross_entropy(self, other: Self) -> Expression: ...

    def entropy(self) -> Expression:
        return self._cross_entropy(self)

    def divergence(self, other: Self) -> Expression:
        return self._cross_entropy(other) - self.entropy()


@dataclass(frozen=True)
class Beta(_WithCrossEntropy):
    a: Expression
    b: Expression

    name, latex, text = "beta", r"\operatorname{Beta}", "Beta"
    spellings = ("beta", "bet", "be")

    @property
    def log_beta(self) -> Expression:
        return loggamma(self.a) + loggamma(self.b) - loggamma(self.a + self.b)

    def requires(self) -> Iterator[Statement]:
        return positive(self.a, self.b)

    def support(self, x: Expression) -> Iterator[Statement]:
        yield from (compared(x, ">"), compared(x, "<", ONE))

    def density(self, x: Expression) -> Expression:
        return x ** (self.a - 1) * (1 - x) ** (self.b - 1) / exp(self.log_beta)

    def mean(self) -> Expression:
        return self.a / (self.a + self.b)

    def covariance(self) -> Expression:
        return self.a * self.b / ((self.a + self.b) ** 2 * (self.a + self.b + 1))

    def mean_power(self, s: Expression) -> Expression:
        return exp(Beta(self.a + s, self.b).log_beta - self.log_beta)

    def _cross_entropy(self, other: Self) -> Expression:
        whole = digamma(self.a + self.b)
        return other.log_beta - (other.a - 1) * (digamma(self.a) - whole) - (other.b - 1) * (digamma(self.b) - whole)


@dataclass(frozen=True)
class Dirichlet(_WithCrossEntropy):
    counts: Expression

    name, latex, text = "Dirichlet", r"\operatorname{Dir}", "Dir"
    spellings = ("dir", "dirichlet")

    @property
    def log_beta(self) -> Expression:
        return total(loggamma(self.counts)) - loggamma(total(self.counts))

    @property
    def _exponents(self) -> Expression:
        return self.counts - Ones(*self.axes())

    def axes(self) -> Axes:
        return self.counts.rows, None

    def parameter_axes(self) -> tuple[Axes, ...]:
        return (self.axes(),)

    def requires(self) -> Iterator[Statement]:
        return positive(self.counts)

    def support(self, x: Expression) -> Iterator[Statement]:
        return on_simplex(x)

    def density(self, x: Expression) -> Expression:
        return exp(self._exponents.T @ log(x) - self.log_beta)

    def mean(self) -> Expression:
        return self.counts / total(self.counts)

    def covariance(self) -> Expression:
        return (Diag(self.mean()) - MatMul(self.mean(), self.mean().T)) / (total(self.counts) + 1)

    def _cross_entropy(self, other: Self) -> Expression:
        mean_log = digamma(self.counts) - digamma(total(self.counts)) * Ones(*self.axes())
        return other.log_beta - other._exponents.T @ mean_log


@dataclass(frozen=True)
class Laplace(Family):
    centre: Expression
    scale: Expression

    name, latex, text = "Laplace", r"\operatorname{Laplace}", "Laplace"
    spellings = ("laplace", "lap", "laplacian")

    def requires(self) -> Iterator[Statement]:
        return positive(self.scale)

    def density(self, x: Expression) -> Expression:
        return exp(-(absolute(_gap(x, self.centre)) / self.scale)) / (2 * self.scale)

    def mean(self) -> Expression:
        return self.centre

    def covariance(self) -> Expression:
        return 2 * self.scale**2

    def has_mean_exp(self, t: Expression) -> Iterator[Statement]:
        return positive(1 - self.scale**2 * t**2)

    def mean_exp(self, t: Expression) -> Expression:
        return exp(t * self.centre) / (1 - self.scale**2 * t**2)

    def cdf(self, x: Expression) -> Expression:
        gap = _gap(x, self.centre)
        return HALF + Apply("sign", gap) * (1 - exp(-(absolute(gap) / self.scale))) / 2

    def entropy(self) -> Expression:
        return 1 + log(2 * self.scale)

    def divergence(self, other: Self) -> Expression:
        gap = absolute(_gap(self.centre, other.centre))
        return log(other.scale / self.scale) + (gap + self.scale * exp(-(gap / self.scale))) / other.scale - 1


@dataclass(frozen=True)
class Student(Family):
    """Of a scalar or a column. The standard one has centre 0 and spread 1."""

    freedom: Expression
    centre: Expression
    spread: Expression  # the squared scale, or the scale matrix

    name, latex, text = "Student's t", "t", "t"
    spellings = ("t", "student", "studentt", "st")

    def axes(self) -> Axes:
        return self.centre.rows, None

    def parameter_axes(self) -> tuple[Axes, ...]:
        return SCALAR, self.axes(), (self.centre.rows, self.centre.rows)

    def requires(self) -> Iterator[Statement]:
        yield from (definite(self.freedom), definite(self.spread))

    def density(self, x: Expression) -> Expression:
        order = (self.freedom + length(x.rows)) / 2
        volume = _repeated(self.freedom * Pi(), x) * _volume(self.spread)
        height = gamma(order) / gamma(self.freedom / 2) / sqrt(volume)
        return height * (1 + _distance(_gap(x, self.centre), self.spread) / self.freedom) ** -order

    def has_moments(self, order: int) -> Iterator[Statement]:
        yield compared(self.freedom, ">", Number(sympy.Integer(order)))

    def mean(self) -> Expression:
        return self.centre

    def covariance(self) -> Expression:
        return self.freedom / (self.freedom - 2) * self.spread


@dataclass(frozen=True)
class Wishart(Family):
    spread: Expression
    freedom: Expression

    name, latex, text = "Wishart", r"\mathcal{W}", "𝒲"
    spellings = ("w", "wishart", "wish", "wi")

    def axes(self) -> Axes:
        return self.spread.rows, self.spread.rows

    def parameter_axes(self) -> tuple[Axes, ...]:
        return self.axes(), SCALAR

    def requires(self) -> Iterator[Statement]:
        yield from (definite(self.spread), compared(self.freedom, ">", length(self.spread.rows) - 1))

    def support(self, x: Expression) -> Iterator[Statement]:
        yield definite(x)

    def density(self, x: Expression) -> Expression:
        side, n, j = length(x.rows), self.freedom, Index("j_prime", x.rows or ONE.value)
        log_gamma = side * (side - 1) / 4 * log(Pi()) + Sum(loggamma((n + 1 - j) / 2), j)
        shape = (n - side - 1) * log(_volume(x)) - n * log(_volume(self.spread)) - n * side * log(TWO)
        spread = x / self.spread if x.is_scalar else Trace(Inverse(self.spread) @ x)
        return exp((shape - spread) / 2 - log_gamma)

    def mean(self) -> Expression:
        return self.freedom * self.spread


ROWS = (
    Normal,
    LogNormal,
    Uniform,
    Exponential,
    Gamma,
    InverseGamma,
    ChiSquared,
    Beta,
    Dirichlet,
    Laplace,
    Student,
    Wishart,
)
