"""Build a joint law that meets the hypotheses: first its means and covariances, then independent sources with them."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from flint import arb, fmpq

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.building import number
from numeric.oracle.chance.expectations import Law
from numeric.oracle.chance.hypotheses import Chance
from numeric.oracle.chance.independence import Grouping, Pair
from numeric.oracle.points.draws import Drawer, Style
from numeric.oracle.points.equations import Equation, linearised
from numeric.oracle.points.intervals import Interval
from numeric.oracle.points.requirements import difference
from numeric.oracle.values import matrices
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ONE, ZERO, Jet
from numeric.oracle.values.matrices import Array, Row
from numeric.oracle.values.scalars import sign, to_float
from numeric.oracle.values.variates import Basic, Sources, Variate

_LEVEL = -1  # of the jets that carry unknown moments: below those of any derivative
_NUDGE = fmpq(1, 2**24)


class Dependence(Enum):
    """What to do with the dependence between variables that the hypotheses leave open."""

    NONE = auto()  # as independent, and as jointly Gaussian, as they allow
    CORRELATED = auto()
    NUDGED = auto()  # see `Law.cumulants`


class _Higher(Exception):
    """A moment that the means and covariances do not fix."""


@dataclass
class _SecondOrder:
    """Takes expectations from covariances alone, while the law is still to be chosen."""

    covariance: Callable[[int, int], Any]
    asked: bool = False
    cumulants: tuple[()] = ()

    def expectation(self, value: Any) -> Any:
        if type(value) is not Variate:
            return value
        if value.degree > 2 or not value.is_polynomial():
            raise _Higher
        products = [self.covariance(*key) * factor for key, factor in value.terms.items() if len(key) == 2]
        self.asked |= bool(products)
        return sum(products, value.terms.get((), ZERO))


class LawBuilder:
    def __init__(
        self,
        chance: Chance,
        at: Evaluator,
        drawer: Drawer,
        guards: tuple[e.Relation, ...],
        intervals: dict[tuple[e.Symbol, int], Interval],
    ) -> None:
        self.chance, self.at, self.drawer = chance, at, drawer
        entries = [(symbol, position) for symbol in chance.random for position in range(at.values[symbol].size)]
        self.count = len(entries)
        at.budget.spend(20 * self.count**2)
        sources = Sources(at.budget)
        self.noise = [sources.new(Basic(ONE)) for _ in entries]
        self.groups = Grouping(chance, self._evaluator([ZERO] * self.count, None).at_random, self.count, drawer)
        self.intervals = [self.groups.two_valued.get(k) or intervals.get(entry) for k, entry in enumerate(entries)]
        self.means = [entry for symbol in chance.random for entry in at.values[symbol].flat]
        for k, ends in self.groups.two_valued.items():
            self.means[k] = ends.low + (ends.high - ends.low) * drawer.fraction()
        self.covariances: dict[Pair, Any] = {}
        self.stated: set[Pair] = set()  # the covariances that some hypothesis speaks of
        tied = {symbol for symbol, _ in chance.ties}
        self.equations = [
            Equation(difference(fact.left, fact.right), guards)
            for fact in chance.moments
            if tied.isdisjoint(fact.symbols)
        ]

    def build(self, dependence: Dependence) -> tuple[dict[e.Symbol, Array], Law]:
        rows = self._solve_covariances(self._solve_means())
        if dependence is Dependence.CORRELATED:
            self._correlate(rows)
        order = self.groups.order()
        lower, variances = matrices.factorised(self._matrix(order))
        sources, shapes = Sources(self.at.budget), dict[int, Basic]()
        columns = []
        for entry, variance in zip(order, variances, strict=True):
            like = self.groups.like[entry]
            if sign(variance) and not (like in shapes and shapes[like].variance == variance):
                shapes[like] = self._source(entry, variance)
            columns.append(sources.new(shapes[like]) if sign(variance) else ZERO)
        noise = {
            entry: sum((columns[k] * weight for k, weight in enumerate(row) if not weight == 0), ZERO)  # noqa: SIM201
            for entry, row in zip(order, lower, strict=True)
        }
        self.groups.verify(noise)
        law = Law(sources)
        if dependence is Dependence.NUDGED and len(sources) == self.count:
            law.cumulants = self._nudges(order, matrices.inverse(lower))
        return self._arrays([noise[k] + mean for k, mean in enumerate(self.means)]), law

    def _arrays(self, entries: Sequence[Any]) -> dict[e.Symbol, Array]:
        remaining, old = iter(entries), self.at.values
        return {symbol: matrices.each(lambda _: next(remaining), old[symbol]) for symbol in self.chance.random}

    def _evaluator(self, means: Sequence[Any], law: _SecondOrder | None) -> Evaluator:
        variates = self._arrays([noise + mean for noise, mean in zip(self.noise, means, strict=True)])
        return Evaluator(replace(self.at.point, variates=variates, law=law), self.at.budget)

    def _solve_means(self) -> list[Equation]:
        """Meet the equations that need no covariance, and return the others."""
        like, law = self.groups.like, _SecondOrder(lambda *_: ZERO)
        plain = self._evaluator([self.means[k] for k in like], law)
        first, second = list[Equation](), list[Equation]()
        for equation in self.equations:
            law.asked = False
            try:
                equation.gaps(Evaluator(plain.point, plain.budget))
            except _Higher:
                continue
            (second if law.asked else first).append(equation)
        varying = self._evaluator([Jet(_LEVEL, self.means[k], {k: ONE}) for k in like], law)
        step = _solved(linearised([gap for equation in first for gap in equation.gaps(varying)], _LEVEL))
        self.means = [self.means[k] + step.get(k, ZERO) for k in like]
        return second

    def _solve_covariances(self, equations: list[Equation]) -> list[Row]:
        for k in sorted(set(self.groups.like)):
            interval, mean = self.intervals[k], self.means[k]
            if interval and interval.low is not None and interval.high is not None:
                most = (mean - interval.low) * (interval.high - mean)
                extreme = k in self.groups.two_valued or self.drawer.style is Style.SPARSE
                self.covariances[k, k] = most if extreme else most * self.drawer.fraction()
            else:
                self.covariances[k, k] = self.drawer.positive() * self.drawer.scale()

        def unknown(first: int, second: int) -> Any:
            pair = self.groups.pair(first, second)
            value = self.covariances.get(pair, ZERO) if pair else ZERO
            known = pair is None or (first == second and first in self.groups.two_valued)
            return value if known else Jet(_LEVEL, value, {pair: ONE})

        varying = self._evaluator(self.means, _SecondOrder(unknown))
        rows = linearised([gap for equation in equations for gap in equation.gaps(varying)], _LEVEL)
        self.stated = {pair for row, _ in rows for pair in row}
        self._move(_solved(rows, lambda pair: (pair[0] != pair[1], pair)))
        return rows

    def _move(self, step: dict[Pair, Any]) -> None:
        self.covariances = self.covariances | {pair: self.covariances.get(pair, ZERO) + step[pair] for pair in step}

    def _correlate(self, rows: list[Row]) -> None:
        """Give each open pair a correlation, as strong as leaves the covariance matrix definite."""
        old, push = self.covariances, {}
        for first, second in itertools.combinations(range(self.count), 2):
            if pair := self.groups.pair(first, second):
                spread = min(old[k, k] for k in (self.groups.like[first], self.groups.like[second]))
                push[pair] = spread * self.drawer.fraction() * self.drawer.random.choice((1, 1, -1))
        back = _solved([(row, -sum((row[key] * push.get(key, ZERO) for key in row), ZERO)) for row, _ in rows])
        for strength in (ONE, fmpq(1, 4), fmpq(1, 32), fmpq(1, 1024)):
            self.covariances = old
            self._move({pair: (push.get(pair, ZERO) + back.get(pair, ZERO)) * strength for pair in push | back})
            try:
                matrices.factorised(self._matrix(range(self.count)))
            except Undefined:
                continue
            return

    def _matrix(self, order: Sequence[int]) -> Array:
        pairs = (self.groups.pair(first, second) for first in order for second in order)
        entries = (self.covariances.get(pair, ZERO) if pair else ZERO for pair in pairs)
        return matrices.array(entries, len(order), len(order))

    def _source(self, entry: int, variance: Any) -> Basic:
        """Gaussian only if it is declared so, and otherwise skewed, since symmetric laws let false claims pass."""
        if entry in self.groups.gaussian:
            return Basic(variance)
        interval, mean, random = self.intervals[entry], self.means[entry], self.drawer.random
        if interval:
            if sign(interval.room(mean)) <= 0:
                raise Undefined("a mean lies at the edge of its range")
            farthest = (interval.high if interval.low is None else interval.low) - mean
            # Any nearer, and the value that balances it would lie beyond the other end.
            nearest = ZERO if interval.low is None or interval.high is None else -variance / (interval.high - mean)
            return _skewed(variance, farthest + (nearest - farthest) * self.drawer.fraction(), ONE)
        deviation = fmpq(2) ** round(to_float(arb(variance).log_base(4)))
        if self._has_third_moments() and random.random() < 0.5:
            tail = variance / (8 * deviation**2)
            return Basic(variance, ((2 * deviation, tail), (-2 * deviation, tail), (ZERO, 1 - 2 * tail)))
        value = deviation * random.choice((1, -1)) * random.choice((fmpq(2), fmpq(1, 2), fmpq(3), fmpq(3, 2)))
        value *= 100 if self.drawer.style in (Style.WILD, Style.HUGE) else 1
        return _skewed(variance, value, random.choice((ONE, ONE, fmpq(1, 2))) if self.count <= 4 else ONE)

    def _has_third_moments(self) -> bool:
        parts = (part for equation in self.equations for part in equation.residual.walk())
        return any(isinstance(part, e.Power) and part.exponent == number(3) for part in parts)

    def _nudges(self, order: list[int], inverse: Array) -> list[tuple[Any, list[dict[int, Any]]]]:
        """For each entry, nudge its mixed cumulants with a random mix of the entries that it is not linked to."""
        weights: dict[Any, fmpq] = {}

        def weight(key: Any) -> fmpq:
            return weights.setdefault(key, fmpq(self.drawer.random.randrange(1, 64), 32))

        def direction(mix: dict[int, Any]) -> dict[int, Any]:
            column: Any = sum(inverse[:, order.index(entry)] * share for entry, share in mix.items())
            return {k: part for k, part in enumerate(column) if not part == 0}  # noqa: SIM201

        nudges = []
        for entry in range(self.count):
            apart = {other: pair for other in range(entry) if (pair := self.groups.open_pair(entry, other))}
            free = {other: weight(pair) for other, pair in apart.items() if pair not in self.stated}
            own = direction({entry: ONE})
            if free:
                nudges.append([own, direction(free)])
            if apart:
                mix = direction({other: weight(pair) for other, pair in apart.items()})
                nudges += [[own, own, mix], [own, mix, mix], [own, own, mix, mix]]
        tiny = _NUDGE * self.drawer.random.choice((1, -1))
        return [(tiny, directions) for directions in nudges]


def _solved(rows: list[Row], preference: Callable[[Any], Any] | None = None) -> dict[Any, Any]:
    if any(type(part) is Variate for row, total in rows for part in (total, *row.values())):
        raise UnsupportedError("the numeric check cannot meet a hypothesis that mixes moments with random values")
    step = matrices.solution(rows, preference)
    if step is None:
        raise Undefined("the given moments conflict")
    return step


def _skewed(variance: Any, value: Any, mass: fmpq) -> Basic:
    """Takes `value` or one other, which balances it, with probability `mass`; otherwise zero."""
    spread = variance / mass
    chance = spread / (value * value + spread)
    outcomes = ((value, mass * chance), (-spread / value, mass * (1 - chance)), (ZERO, 1 - mass))
    return Basic(variance, outcomes if mass < 1 else outcomes[:2])
