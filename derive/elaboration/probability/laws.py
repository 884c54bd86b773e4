"""Distributions: what follows ∼, and the Gaussian density."""

from collections.abc import Callable

from derive import expressions as e
from derive.binding import customs
from derive.elaboration import arithmetic
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.expressions.building import count, filled, number, relation
from derive.tex import syntax as s
from derive.tex.vocabulary import inverted

# Laws that are known here by their first two moments: the mean, the variance, and what must be positive.
_BY_MOMENTS: dict[tuple[str, int], Callable[..., tuple[e.Expression, ...]]] = {
    ("poisson", 1): lambda rate: (rate, rate, rate),
    ("exponential", 1): lambda rate: (1 / rate, 1 / rate**2, rate),
    ("uniform", 2): lambda low, high: ((low + high) / 2, (high - low) ** 2 / 12, high - low),
    ("binomial", 2): lambda trials, chance: (
        trials * chance,
        trials * chance * (1 - chance),
        trials,
        chance,
        1 - chance,
    ),
    ("beta", 2): lambda a, b: (a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1)), a, b),
}
_SHORT_NAMES = inverted(
    poisson="poi pois poiss", exponential="exp", uniform="u unif", binomial="bin binom", bernoulli="bern ber"
)


def is_normal(head: s.Syntax) -> bool:
    core = s.core_of(head)
    return s.is_letter(core, *customs.NORMAL)


def is_normal_law(item: s.Syntax) -> bool:
    head, *rest = s.factors_of(item)
    return is_normal(head) and len(rest) == 1 and isinstance(rest[0], s.Group) and len(rest[0].items) == 2


def gaussian(at: Elaborator, variable: e.Expression, mean: e.Expression, covariance: e.Expression) -> e.Gaussian:
    variable, mean = at.alike((variable, mean))
    others = Others.NEEDED if at.frame.formula in at.scope.hypotheses else Others.SLOPPY  # a claim must have its I
    if variable.rows is not None:
        mean = filled(0, variable.axes) if arithmetic.is_zero(mean) else mean
        if covariance.is_scalar and at.choose(("isotropic",), False, True, others=others, cost=3):
            covariance = e.Multiply(covariance, e.Identity(variable.rows))
        at.fit_axes(covariance.axes, (variable.rows, variable.rows))
    return e.Gaussian(at.current(variable), at.current(mean), at.current(covariance))


def _moments(variable: e.Expression, mean: e.Expression, covariance: e.Expression) -> list[e.Statement]:
    first, second = e.Expectation(variable), e.Covariance(variable, variable)
    return [e.Random(variable), e.Relation(first, "=", mean), e.Relation(second, "=", covariance)]


def law_of(at: Elaborator, variable: e.Expression, item: s.Syntax) -> list[e.Statement]:
    *heads, bracket = s.factors_of(item)
    cores = [s.core_of(head) for head in heads]
    name = "".join(getattr(core, "stem", None) or getattr(core, "name", "?") for core in cores).lower()
    name = _SHORT_NAMES.get(name, name)
    if isinstance(bracket, s.Group) and len(bracket.given) == 2 and len(heads) == 1 and is_normal(heads[0]):
        bracket = s.Group(bracket.span, "(", bracket.given)
    values = [at.read(part) for part in bracket.items] if isinstance(bracket, s.Group) and not bracket.given else []
    if len(values) == 2 and (not heads or (len(heads) == 1 and is_normal(heads[0]))):
        law = gaussian(at, variable, *values)
        return [law] if heads else _moments(law.variable, law.mean, law.covariance)
    if (name, len(values)) == ("bernoulli", 1):
        variable, chance = at.alike((variable, values[0]))
        bounds = relation(chance, ">=", 0), e.Relation(chance, "<=", filled(1, chance.axes))
        mean = e.Relation(e.Expectation(variable), "=", chance)
        return [e.Random(variable), e.InSet(variable, (number(0), number(1))), mean, *bounds]
    if (name, len(values)) in _BY_MOMENTS:
        centre, variance, *positive = _BY_MOMENTS[name, len(values)](*values)
        at.loosely_known |= dict.fromkeys(variable.symbols, item.span)
        return [*_moments(variable, centre, variance), *(relation(part, ">", 0) for part in positive if part.symbols)]
    hint = r"Use \mathcal{N}(\mu, \Sigma) or \mathrm{Bernoulli}(p), or give the moments."
    raise item.span.error("chalkproof does not handle this distribution", hint, UnsupportedError)


def density(at: Elaborator, bracket: s.Group) -> e.Expression:
    point, mean, covariance = map(at.read, bracket.items + bracket.given)
    law = gaussian(at, point, mean, covariance)
    point, spread = law.variable, law.covariance
    gap = point if arithmetic.is_zero(mean) else e.Add((point, e.Negate(law.mean)))
    turn = e.Multiply(number(2), e.Pi())
    if point.is_scalar:
        distance: e.Expression = e.Divide(e.Power(gap, number(2)), spread)
        volume = e.Multiply(turn, spread)
    else:
        distance = e.MatMul(e.MatMul(gap.T, e.Inverse(spread)), gap)
        length = e.Count(point.rows) if not point.rows.is_Integer else count(point.rows)  # type: ignore[union-attr]
        volume = e.Multiply(e.Power(turn, length), e.Determinant(spread))
    body = e.Divide(e.Apply("exp", e.Negate(e.Divide(distance, number(2)))), e.Apply("sqrt", volume))
    return e.Named("normal", body, (point, law.mean, spread), r"\mathcal{N}(#1 \mid #2, #3)")
