"""The density of a factor's entries, given its parents: by a stated formula, or drawn."""

import operator
import random
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from flint import fmpq

from derive import expressions as e
from derive.errors import UnsupportedError
from numeric.oracle.points.draws import LEGIBLE, Style
from numeric.oracle.points.requirements import is_variable
from numeric.oracle.values import matrices, scalars
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.comparison import meets
from numeric.oracle.values.evaluator import Evaluator, entries_of
from numeric.oracle.values.jets import ONE, ZERO, primal
from numeric.oracle.values.matrices import Array
from numeric.oracle.values.variates import Variate
from numeric.oracle.worlds.stated import Kind, Stated
from numeric.oracle.worlds.world import Case, Factor, State, World, placed, same

_EXTREME = (Style.SCALED, Style.WILD, Style.HUGE, Style.TINY)


def is_random(values: Any) -> bool:
    return any(type(primal(value)) is Variate for value in values)


def plainly(fact: e.Statement, at: Evaluator) -> bool:
    """Whether it holds, leaving derivatives aside. Of variates, that cannot be told here, so they pass."""
    if any(is_random(at.values[symbol].flat) for symbol in fact.symbols):
        return True
    return meets(fact, at.changing({symbol: matrices.each(primal, at.values[symbol]) for symbol in fact.symbols}))


def assign(changes: dict[e.Symbol, Array], at: Evaluator, variable: e.Expression, values: Sequence[Any]) -> None:
    if isinstance(variable, e.Symbol) and not variable.family:
        changes[variable] = matrices.array(values, at.sizes[variable.rows], at.sizes[variable.cols])
        return
    symbol, positions = entries_of(at, variable)
    array = changes.setdefault(symbol, at.values[symbol].copy())
    for position, value in zip(positions.flat, values, strict=True):
        array.flat[position] = value


@lru_cache(4096)
def _coefficients(salt: str, count: int) -> list[list[fmpq]]:
    draw = random.Random(salt)
    return [[fmpq(draw.choice((-5, -3, -2, -1, 1, 2, 3, 4)), 4) for _ in range(count + 1)] for _ in range(3)]


@lru_cache(16384)
def _drawn_weight(salt: str, numbers: tuple[int, ...], style: Style, may_vanish: bool) -> fmpq:
    draw = random.Random(f"{salt} {numbers}")
    if style is Style.SPARSE and may_vanish:
        return fmpq(draw.choice((0, 1, 1, 2)))
    if style in _EXTREME:
        return fmpq(draw.randrange(1, 9)) * fmpq(10) ** draw.randrange(4)
    return fmpq(draw.randrange(1, 4 if style in LEGIBLE else 200))


def smooth(salt: str, values: Sequence[Any]) -> Any:
    """Some positive polynomial, in which no two arguments stand apart."""
    first, second, third = (sum(map(operator.mul, values, row), row[-1]) for row in _coefficients(salt, len(values)))
    return first * first * second * second + third * third + ONE


class Weights:
    """For one measure, at given values of its parameters."""

    def __init__(self, world: World, at: Evaluator, parameters: Sequence[Array]) -> None:
        self.world, self.at, self.parameters = world, at, parameters
        self.settings = [entry for array in parameters for entry in array.flat]

    def bindings(self, case: Case, state: State, with_outcomes: bool) -> Evaluator | None:
        """An evaluator for the content of a case, or None if the case is about other values."""
        world, at, stated = self.world, self.at, case.stated
        changes = world.arrays(state, at, stated.uses - stated.bound)
        with placed(at, case.places):
            parts = world.listed((*stated.given, *(stated.outcomes if with_outcomes else ())), at)
            for takes in parts:
                assert isinstance(takes, e.Takes)
                is_parameter = not takes.variable.symbols <= world.scene.variables
                values = (
                    list(at.value(takes.variable).flat)
                    if is_parameter
                    else [state[slot] for slot in world.slots(takes.variable, at)]
                )
                if not self._match(takes.value, values, stated, changes):
                    parts.close()  # type: ignore[attr-defined]
                    return None
            pairs = zip(stated.parameters, self.parameters, strict=False)
            if not all(self._match(pattern, list(array.flat), stated, changes) for pattern, array in pairs):
                return None
        return at.changing(changes)

    def _match(self, pattern: e.Expression, values: list[Any], stated: Stated, changes: dict) -> bool:
        if is_variable(pattern) and pattern.symbols <= stated.bound:
            assign(changes, self.at, pattern, values)
            return True
        if is_random(values):
            raise UnsupportedError(f"the numeric check cannot average over the cases of {stated.facts[0]}")
        return same(values, list(self.at.value(pattern).flat))

    def applying(self, factor: Factor, state: State) -> list[tuple[Case, Evaluator]]:
        return [(case, inner) for case in factor.cases if (inner := self.bindings(case, state, False))]

    def of(self, factor: Factor, state: State) -> Any:
        """Its density at the state, which has its targets and parents."""
        inputs = [*(state[slot] for slot in (*factor.targets, *factor.parents)), *self.settings]
        inputs += [self.at.values[symbol] for symbol in self.world.scene.hidden] if factor.cases else []
        key = factor, tuple(map(id, inputs))
        if key not in self.world.memo:  # the inputs are kept, so that their ids stay theirs
            self.at.spend(100 + 20 * len(inputs))
            self.world.memo[key] = inputs, self._stated(factor, state) if factor.cases else self._drawn(factor, state)
        return self.world.memo[key][1]

    def _by_a_case(self, factor: Factor, state: State) -> Any:
        for case in factor.cases:
            if inner := self.bindings(case, state, True):
                with placed(inner, case.places):
                    return self._content(case.stated, factor, state, inner)
        return None

    def _content(self, stated: Stated, factor: Factor, state: State, inner: Evaluator) -> Any:
        if stated.kind is Kind.LAW:
            density, changes = density_of(stated.content[0]), dict[e.Symbol, Array]()
            assign(changes, inner, density.point, [state[slot] for slot in factor.targets])
            inner = inner.changing(changes)
            if not all(plainly(fact, inner) for fact in density.law.family.requires()):
                raise Undefined(f"the parameters of {density.law} are outside their range")
            inside = all(plainly(fact, inner) for fact in density.law.family.support(density.point))
            return inner.number(density.body) if inside else ZERO
        if stated.kind in (Kind.TIE, Kind.MOMENTS):
            raise UnsupportedError(f"{stated.facts[0]} does not give a density")
        value = inner.number(stated.content[0])
        if not is_random([value]) and scalars.sign(primal(value)) < 0:
            raise Undefined("a probability is negative")
        if stated.kind is Kind.PROPORTION:
            fixed = sorted(stated.facts[0].symbols - set(stated.facts[0].variables), key=str)
            self.world.rough.add(stated.facts[0])
            value = value * smooth(factor.salt, [entry for symbol in fixed for entry in inner.values[symbol].flat])
        return value

    def _stated(self, factor: Factor, state: State) -> Any:
        """The values that no case speaks of share what is left."""
        if (value := self._by_a_case(factor, state)) is not None:
            return value
        rest, shares = ONE, ZERO
        for values, width in self.world.choices(factor.targets):
            stated = self._by_a_case(factor, {**state, **values})
            if stated is None:
                shares = shares + width * self._raw(factor, {**state, **values})
            else:
                rest = rest - width * stated
        if not is_random([rest]) and scalars.sign(primal(rest)) < 0:
            raise Undefined("the given probabilities add up to more than 1")
        return rest * self._raw(factor, state) * scalars.reciprocal(shares)

    def _drawn(self, factor: Factor, state: State) -> Any:
        if factor.table is not None:
            numbers = self.world.numbers((*factor.targets, *factor.parents), state)
            if -1 in numbers:
                raise UnsupportedError("the numeric check cannot meet the hypotheses on a density at all its values")
            return factor.table[numbers]
        inputs = [*(state[slot] for slot in factor.parents), *self.settings]
        key = factor, None, tuple(map(id, inputs))
        if key not in self.world.memo:
            parts = (
                width * self._raw(factor, {**state, **values}) for values, width in self.world.choices(factor.targets)
            )
            self.world.memo[key] = inputs, scalars.reciprocal(sum(parts, ZERO))
        return self._raw(factor, state) * self.world.memo[key][1]

    def _raw(self, factor: Factor, state: State) -> Any:
        world, scene = self.world, self.world.scene
        slots = (*factor.targets, *factor.parents)
        own, *others = numbers = world.numbers(slots, state)
        self.at.spend(30 + 10 * len(slots))
        is_off = own < 0 and world.symbol_of(slots[0]) in scene.discrete and not is_random([state[slots[0]]])
        if is_off or not self._is_allowed(factor, state):
            return ZERO
        if world.style is Style.ALIGNED and others and world.may_vanish:
            weight = fmpq(own == others[0])
        else:
            weight = _drawn_weight(factor.salt, numbers, world.style, world.may_vanish)
        if scene.is_smooth or self.settings:
            return weight * smooth(factor.salt, [*(state[slot] for slot in slots), *self.settings])
        return weight

    def _is_allowed(self, factor: Factor, state: State) -> bool:
        if not self.world.scene.sure:
            return True
        world, scope = self.world, {*factor.targets, *factor.parents}
        own, known = world.symbol_of(factor.targets[0]), {world.symbol_of(slot) for slot in scope}
        facts = [
            fact for fact in world.scene.sure if own in fact.symbols and fact.symbols & world.scene.random <= known
        ]
        inner = facts and self.at.changing(
            world.arrays({slot: state[slot] for slot in scope}, self.at, world.scene.random)
        )
        return all(plainly(fact, inner) for fact in facts)  # type: ignore[arg-type]


@lru_cache(256)
def density_of(law: e.Law) -> e.Density:
    return e.Density(law, e.Symbol("any value", *law.family.axes()))
