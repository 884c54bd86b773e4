"""Use the table of laws: state a claim about named laws as one about means, with those means among the hypotheses."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from derive import expressions as e
from derive.expressions.building import number
from derive.expressions.forms import bare, has
from derive.expressions.laws import Family
from derive.expressions.randomness import Mean, is_variable, operands_of, variables_in
from derive.proof.domain import domain_conditions
from derive.proof.probability.model import Model

_HIGHEST_POWER = 4
_ANY = e.Symbol("any number")


@dataclass
class Restated:
    goal: e.Statement
    facts: list[e.Statement]
    needs: list[e.Statement] = field(default_factory=list)  # without these, some part has no value


def _degree(item: e.Node, symbols: frozenset[e.Symbol]) -> int:
    """Roughly, and at most as a polynomial; it only chooses which moments to state."""
    if not item.symbols & symbols:
        return 0
    degrees = [_degree(child, symbols) for child in item.args]
    match item:
        case e.Symbol():
            return 1
        case e.Multiply() | e.MatMul() | e.Inner() | e.Covariance():
            return sum(degrees)
        case e.Power(_, e.Number(value)) if value.is_Integer and value > 0:
            return degrees[0] * int(value)
    return max(degrees)


def _slope(body: e.Expression, order: int, point: e.Expression) -> e.Expression:
    for _ in range(order):
        body = e.Derivative(body, _ANY)
    return e.At(body, _ANY, point)


def _linear_rate(exponent: e.Expression, x: e.Expression) -> e.Expression | None:
    """The t of tx."""
    match bare(exponent):
        case found if found == x:
            return number(1)
        case e.Negate(inner) if rate := _linear_rate(inner, x):
            return -rate
        case e.Multiply(left, right):
            for one, other in ((left, right), (right, left)):
                if not other.symbols & x.symbols and (rate := _linear_rate(one, x)):
                    return other * rate
        case e.Divide(top, bottom) if not bottom.symbols & x.symbols and (rate := _linear_rate(top, x)):
            return rate / bottom
        case e.Add(terms) if len(moving := [term for term in terms if term.symbols & x.symbols]) == 1:
            return _linear_rate(moving[0], x)
    return None


def means_of(
    x: e.Expression, family: Family, uses: Sequence[e.Node], random: frozenset[e.Symbol]
) -> Iterator[tuple[e.Relation, Iterator[e.Statement]]]:
    """The means that the goal may need, each with what makes it finite."""
    means = [part for item in uses for part in item.walk() if isinstance(part, Mean)]
    operands = [side for mean in means for side in operands_of(mean)]
    parts = [part for operand in operands for part in operand.walk() if part.symbols & x.symbols]
    degree = min(max((_degree(mean, x.symbols) for mean in means), default=2), _HIGHEST_POWER)
    has_log = any(isinstance(part, e.Apply) and part.function == "log" for part in parts)

    def stated(operand: e.Expression, value: e.Expression) -> e.Relation:
        return e.Relation(e.Expectation(operand), "=", value)

    if (mean := family.mean()) is not None and degree:
        yield stated(x, mean), family.has_moments(1)
    if (covariance := family.covariance()) is not None and degree > 1:
        yield e.Relation(e.Covariance(x, x), "=", covariance), family.has_moments(2)
    if not x.is_scalar:
        return
    power, generating = family.mean_power(_ANY), family.mean_exp(_ANY)
    for order in range(3, degree + 1):
        if power is not None or generating is not None:
            value = _slope(power, 0, number(order)) if power is not None else _slope(generating, order, number(0))  # type: ignore[arg-type]
            yield stated(x**order, value), family.has_moments(order)
    if power is not None:
        for order, logs in itertools.product(range(2), range(1, 1 + min(degree, 2)) if has_log else ()):
            yield (
                stated(x**order * e.Apply("log", x) ** logs, _slope(power, logs, number(order))),
                family.has_moments(order),
            )
        exponents = [
            part.exponent
            for part in parts
            if isinstance(part, e.Power)
            and part.base == x
            and not (isinstance(part.exponent, e.Number) and part.exponent.value.is_Integer)
        ]
        exponents += [number(-1) for part in parts if isinstance(part, e.Divide) and part.denominator == x]
        exponents += [number(1) / 2 for part in parts if part == e.Apply("sqrt", x)]
        for exponent in (exponent for exponent in exponents if not exponent.symbols & random):
            yield stated(x**exponent, family.mean_power(exponent)), iter(())  # type: ignore[arg-type]
    rates = (_linear_rate(part.operand, x) for part in parts if isinstance(part, e.Apply) and part.function == "exp")
    for rate in (rate for rate in rates if rate is not None and not rate.symbols & random and generating is not None):
        yield stated(e.Apply("exp", rate * x), family.mean_exp(rate)), family.has_mean_exp(rate)  # type: ignore[arg-type]


class Restating:
    """Replaces each part of a goal that a stated law gives outright."""

    def __init__(self, model: Model) -> None:
        self.model, self.needs, self.drawn = model, list[e.Statement](), list[e.Statement]()
        self.premises: list[e.Statement] = []
        self.laws = [x for x in model.laws if not (x.law.symbols & model.random) - variables_in(*x.given)]

    def _family(self, variable: e.Expression, given: Sequence[e.Expression]) -> Family | None:
        for law in (law for law in self.laws if law.variable == variable and len(law.given) == len(given)):
            values = {x.variable: x.value for x in given if isinstance(x, e.Takes)}
            if all(isinstance(x, e.Takes) and x.value == x.variable and x.variable in values for x in law.given):
                return e.substitute(law.law, {old: new for old, new in values.items() if old != new}).family
        return None

    def __call__(self, item: Any, is_free: bool = True) -> Any:
        """`is_free` while no binder or derivative stands over the part."""
        within = is_free and not (item.bound or isinstance(item, e.Derivative))
        if isinstance(item, e.Information) and not isinstance(item.body, e.Average):
            return item
        item = item.map_children(lambda child: self(child, within))
        found = None
        match item:
            case e.Entropy(e.Probability((e.Takes(variable),), ())) if family := self._family(variable, ()):
                found = family.entropy()
            case e.ConditionalMean(operand, given) if family := self._family(operand, given):
                found = self._finite(family.mean(), family, 1)
            case e.ConditionalCovariance(left, right, given) if left == right and (family := self._family(left, given)):
                found = self._finite(family.covariance(), family, 2)
            case e.Probability((e.Indicator(condition),), (), e.MODEL, ()) if is_free:
                found = self._by_cdf(condition)
            case e.Average(body, weight) if isinstance(density := bare(weight), e.Density):
                found = self._as_plain_mean(body, density) if is_free else None
                kind = e.Series if density.law.family.discrete else e.Integral
                found = found or kind(density * body, item.bound[0])
        return item if found is None else found

    def _finite(self, moment: e.Expression | None, family: Family, order: int) -> e.Expression | None:
        self.needs += family.has_moments(order) if moment is not None else ()
        return moment

    def _by_cdf(self, condition: e.Relation) -> e.Expression | None:
        sides = (condition.left, condition.right)
        for (variable, level), below in ((sides, "<"), (sides[::-1], ">")):
            family = self._family(variable, ())
            value = family.cdf(level) if family and not level.symbols & self.model.random else None
            # Elsewhere the probability has a value too, so the support is no mere condition.
            if family and value is not None and condition.operator[0] in "<>":
                self.premises += family.support(level)
                return value if condition.operator[0] == below else number(1) - value
        return None

    def _as_plain_mean(self, body: e.Expression, density: e.Density) -> e.Expression | None:
        """Over a new random variable with that law; a normal one is a standard one, shifted and scaled."""
        if (body.symbols - {density.point} | density.law.symbols) & self.model.random or density.law.free_indices:
            return None
        if has(body, Mean):
            return None
        standard = e.Law("normal", (number(0), number(1)))
        noise = next(
            (
                law.variable
                for law in self.laws
                if law.law == standard and not law.given and isinstance(law.variable, e.Symbol)
            ),
            None,
        )
        if density.law.name == "normal" and density.point.is_scalar and noise is not None:
            value: e.Expression = density.law.parameters[0] + e.Apply("sqrt", density.law.parameters[1]) * noise
        else:
            value = e.Symbol(f"drawn {len(self.drawn)}", *density.point.axes)
            self.drawn.append(e.Distributed(value, density.law))
        self.needs += density.law.family.requires()
        return e.Expectation(e.substitute(body, {density.point: value}))


def with_laws_used(goal: e.Statement, facts: Sequence[e.Statement]) -> tuple[Restated, list[e.Statement]]:
    """Also gives the premises that must be proved for the new goal to imply the old."""
    restating = Restating(Model(facts))
    goal, stated = restating(goal), [*facts, *restating.drawn]
    found, random = Restated(goal, [], restating.needs), e.random_symbols(stated)
    towers = [
        x
        for fact in stated
        if isinstance(fact, e.Distributed) and fact.given and is_variable(fact.variable)
        for x in _by_the_tower_rule(fact, random)
    ]
    found.facts += towers
    for fact in stated:
        if not isinstance(fact, e.Distributed):
            found.facts.append(fact)
            continue
        x, family = fact.variable, fact.law.family
        is_plain = not fact.given and not fact.law.symbols & random
        found.facts += (
            [e.Gaussian(x, *fact.law.parameters)] if is_plain and fact.law.name == "normal" else [e.Random(x)]
        )
        # A bound such as x ≤ n would make n seem random too.
        found.facts += [limit for limit in family.support(x) if limit.symbols <= x.symbols]
        found.facts += [need for need in family.requires() if len(need.symbols) == 1 or not need.symbols & random]
        if is_plain and fact.law.name != "normal":
            for mean, finite in means_of(x, family, [goal, *towers], random):
                found.facts.append(mean)
                found.needs += [
                    *finite,
                    *(need for need in domain_conditions(mean.right) if need.symbols and _ANY not in need.symbols),
                ]
    return found, restating.premises


def _by_the_tower_rule(fact: e.Distributed, random: frozenset[e.Symbol]) -> Iterator[e.Statement]:
    x, family = fact.variable, fact.law.family
    is_general = all(isinstance(part, e.Takes) and part.value == part.variable for part in fact.given)
    mean, covariance = family.mean(), family.covariance()
    if is_general and variables_in(*fact.given) <= random and mean is not None and not any(family.has_moments(2)):
        yield e.Relation(e.Expectation(x), "=", e.Expectation(mean))
        if covariance is not None:
            yield e.Relation(e.Covariance(x, x), "=", e.Expectation(covariance) + e.Covariance(mean, mean))
