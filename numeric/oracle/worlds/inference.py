"""Exact means in a world: sum over the few values of some variables, and integrate the others in closed form."""

import itertools
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from flint import fmpq

from derive.errors import UnsupportedError
from derive.expressions.randomness import Measure
from numeric.oracle.values import matrices, scalars
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ONE, primal
from numeric.oracle.values.matrices import Array, single
from numeric.oracle.worlds.constructions import CONSTRUCTIONS, Draws, Options, with_moments
from numeric.oracle.worlds.gaussians import Made, Normals
from numeric.oracle.worlds.kernels import is_nil
from numeric.oracle.worlds.stated import Kind
from numeric.oracle.worlds.weights import Weights, is_random, plainly, smooth
from numeric.oracle.worlds.world import Case, Factor, State, World, placed

Leaf = Callable[[State], Array]
_MOST_LISTED = 4  # variables whose values are listed one by one, where each could be a source


class _Path(NamedTuple):
    state: dict[int, Any]
    weight: Any = ONE
    made: Made = ()
    gaps: tuple[Any, ...] = ()  # functions of normal sources that were observed to vanish


def ancestors(factors: Sequence[Factor], slots: Iterable[int]) -> list[Factor]:
    wanted, found = set(slots), []
    for factor in reversed(factors):
        if not wanted.isdisjoint(factor.targets):
            wanted.update(factor.parents)
            found.append(factor)
    return found[::-1]


def connected(needed: Sequence[Factor], query: Collection[int], given: Collection[int]) -> list[Factor]:
    """The factors that do not cancel from a conditional law of the query."""
    reached = set(query).difference(given)
    while True:
        kept = [factor for factor in needed if not reached.isdisjoint((*factor.targets, *factor.parents))]
        more = {slot for factor in kept for slot in (*factor.targets, *factor.parents)}.difference(given)
        if more <= reached:
            return kept
        reached |= more


class Inference:
    def __init__(self, world: World, at: Evaluator, measure: Measure, parameters: Sequence[Array] = ()) -> None:
        if measure not in world.networks:
            raise UnsupportedError(f"no law was drawn for {measure[0]}")
        world.sources.budget = at.budget
        self.world, self.at, self.network = world, at, world.networks[measure]
        self.weights = Weights(world, at, parameters)
        self.is_rough = False

    def total(self, factors: Sequence[Factor], observed: State, leaf: Leaf) -> Array | None:
        """The sum over all that is not observed, of the factors times the leaf. None if every term has weight zero."""
        self._factors, self._leaf = factors, leaf
        self._note_unstated(factors)
        return self._from(0, _Path(dict(observed)))

    def _note_unstated(self, factors: Sequence[Factor]) -> None:
        for other, factor in itertools.combinations((x for x in factors if not x.is_tie), 2):
            if factor.cases and other.targets[0] not in factor.parents:
                self.world.unstated.add(frozenset(self.world.symbol_of(x.targets[0]) for x in (factor, other)))

    def _from(self, place: int, path: _Path) -> Array | None:
        self.at.spend(40)
        if is_nil(path.weight):
            return None
        if place == len(self._factors):
            return self._at_leaf(path)
        factor = self._factors[place]
        unknown = [slot for slot in factor.targets if slot not in path.state]
        if factor.cases and (found := self.weights.applying(factor, path.state)):
            case, inner = found[0]
            if self._is_built(case, inner, factor, unknown, path):
                return self._built(place, case, inner, path)
            if unknown:
                self._check_total(factor, path.state)
        parts = []
        for values, width in self.world.choices(unknown):
            state = path.state | values
            weight = path.weight * width * self.weights.of(factor, state)
            parts.append(self._from(place + 1, _Path(state, weight, path.made, path.gaps)))
        return _added(parts)

    def _is_built(self, case: Case, inner: Evaluator, factor: Factor, unknown: list[int], path: _Path) -> bool:
        """Whether its values come from a construction, and not from a density."""
        kind = case.stated.kind
        if kind is not Kind.LAW or self.world.scene.coarse:
            return kind in (Kind.TIE, Kind.MOMENTS)
        if unknown or case.stated.content[0].name != "normal":
            return bool(unknown)
        with placed(inner, case.places):
            centre, normals = inner.value(case.stated.content[0].parameters[0]), Normals(path.made)
        return any(map(normals.move, centre.flat)) and all(map(normals.is_affine, centre.flat))

    def _check_total(self, factor: Factor, state: State) -> None:
        """A formula is summed over a few values, which is exact only if they are all that it has."""
        parts = (
            width * self.weights.of(factor, {**state, **values}) for values, width in self.world.choices(factor.targets)
        )
        self.is_rough |= not matrices.vanishes(primal(sum(parts, -ONE)))

    def _built(self, place: int, case: Case, inner: Evaluator, path: _Path) -> Array | None:
        factor, stated = self._factors[place], case.stated
        later = self._factors[place + 1 :]
        is_leaf = path.state.keys().isdisjoint(factor.targets) and not any(
            factor.targets[0] in x.parents and not x.is_tie for x in later
        )
        is_observed = any(x.targets[0] in path.state for x in later)
        draws = Draws(self.world.sources, lazily=is_leaf and not is_observed and len(self._factors) > _MOST_LISTED)
        with placed(inner, case.places):
            options = self._options(stated, factor, inner, draws, path.state)
        parts, made = [], (*path.made, *draws.made)
        for values, chance in options:
            pairs = list(zip(factor.targets, values.flat, strict=True))
            gaps = [value - path.state[slot] for slot, value in pairs if slot in path.state]
            moving = [gap for gap in gaps if Normals(made).move(gap)]
            if gaps and not moving and not self._is_discrete(factor):
                raise UnsupportedError(f"the numeric check cannot find the density that {stated.facts[0]} implies")
            hits = (scalars.indicator(gap, "=") for gap in gaps if not any(gap is other for other in moving))
            weight = math.prod(hits, start=path.weight * chance)
            parts.append(self._from(place + 1, _Path(dict(pairs) | path.state, weight, made, (*path.gaps, *moving))))
        total = _added(parts)
        return None if total is None else draws.averaged(total)

    def _is_discrete(self, factor: Factor) -> bool:
        roots = [x for x in ancestors(self.network, factor.targets) if not x.is_tie]
        return all(self.world.symbol_of(x.targets[0]) in self.world.scene.discrete for x in roots)

    def _options(self, stated: Any, factor: Factor, inner: Evaluator, draws: Draws, state: State) -> Options:
        if stated.kind is Kind.TIE:
            return [(inner.value(stated.content[0]), ONE)]
        if stated.kind is Kind.LAW:
            return built(stated.content[0], inner, draws)
        inputs, length = [state[slot] for slot in factor.parents], len(factor.targets)
        inputs = [] if is_random(inputs) else inputs  # a variance that varied with them could not be averaged
        drawn = matrices.array((smooth(f"{factor.salt} {n}", inputs) for n in range(length)), -1, 1)
        mean, covariance = (None if part is None else inner.value(part) for part in stated.content)
        skew = fmpq((-3, 2, 5)[self.world.seed % 3], 2)
        return with_moments(
            draws, drawn if mean is None else mean, matrices.diagonal(drawn) if covariance is None else covariance, skew
        )

    def _at_leaf(self, path: _Path) -> Array:
        values, normals = self._leaf(path.state) * single(path.weight), Normals(path.made)
        if path.gaps:
            values, density = normals.conditioned(values, path.gaps)
            values = values * single(density)
        return normals.straightened(values) if len(normals.found) > 1 and not path.gaps else values


def built(law: Any, at: Evaluator, draws: Draws) -> Options:
    if law.name != "normal" and not all(plainly(fact, at) for fact in law.family.requires()):
        raise Undefined(f"the parameters of {law} are outside their range")
    return CONSTRUCTIONS[law.name](draws, *map(at.value, law.parameters))


def _added(parts: Sequence[Array | None]) -> Array | None:
    found = [part for part in parts if part is not None]
    return sum(found[1:], found[0]) if found else None
