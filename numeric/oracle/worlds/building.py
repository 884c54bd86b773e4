"""Build a world that meets the hypotheses: choose what depends on what, then fit tables, then verify."""

import contextlib
import itertools
import math
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.forms import has
from derive.expressions.randomness import Mean, Measure, measure_of, variables_in
from numeric.oracle.points.draws import Style
from numeric.oracle.points.settler import Unmet
from numeric.oracle.values import matrices, scalars
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.comparison import compare, entrywise
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.matrices import single
from numeric.oracle.values.point import in_order
from numeric.oracle.worlds.fitting import LARGEST_TABLE, afresh, at_all_values, fit_table
from numeric.oracle.worlds.independence import factorisation, groups_of
from numeric.oracle.worlds.inference import ancestors, connected
from numeric.oracle.worlds.parts import MODEL, Independence, takes_in
from numeric.oracle.worlds.rules import rules_in
from numeric.oracle.worlds.scene import Scene
from numeric.oracle.worlds.world import Factor, World

_ORDERS = 4
_WITH_ZEROS = (Style.SPARSE, Style.ALIGNED)


class Builder:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._structures: dict[Any, tuple[dict[Measure, list[tuple]], list[e.Statement]]] = {}
        self._patterns = [fact for fact in scene.constraints if _is_pattern(fact)]

    def world(self, at: Evaluator, style: Style, seed: int) -> Evaluator:
        scene = self.scene
        order = seed % _ORDERS if scene.independences or scene.constraints else 0
        key = tuple(at.sizes.named.values()), order
        if key not in self._structures:
            self._structures[key] = self._structure(_in(World(scene, at, Style.GENERIC, seed), at), order)
        structure, unmet = self._structures[key]
        at = _in(world := World(scene, at, style, seed), at)
        for measure, pairs in structure.items():
            factors = {factor.targets: factor for factor in world.networks[measure]}
            world.networks[measure] = [replace(factors[targets], parents=parents) for targets, parents in pairs]
        # Laws that no graph gives: with zeros, or with variables that are independent in pairs only.
        facts = [*scene.independences, *self._patterns]
        is_loose = bool(facts) and self._is_small(world) and (style is Style.ALIGNED or seed % 5 == 2)
        if is_loose:
            _connect(world.networks[MODEL])
        is_fitted = bool(unmet) or (is_loose and style is not Style.ALIGNED)
        if is_fitted:
            self._fit(at, list(dict.fromkeys([*unmet, *facts])))
        checked = [
            fact for fact in scene.constraints if is_fitted or fact not in self._patterns or style in _WITH_ZEROS
        ]
        for fact in (*checked, *(facts if is_loose or is_fitted else ()), *scene.checked_too):
            if not _holds(fact, afresh(at), everywhere=True):
                raise Unmet(fact)
        for fact in scene.sure:
            _verify_sure(fact, afresh(at))
        world.unstated.clear()
        return afresh(at)

    def _is_small(self, world: World) -> bool:
        scene = self.scene
        is_plain = (
            len(scene.measures) == 1 and not scene.is_smooth and not any(x.identical for x in scene.independences)
        )
        return is_plain and math.prod(map(len, world.cells.values())) <= LARGEST_TABLE

    def _structure(self, at: Evaluator, order: int) -> tuple[dict[Measure, list[tuple]], list[e.Statement]]:
        """Give each factor all the parents that leave the hypotheses true. Also gives those that no graph meets."""
        world = at.point.world
        for measure in world.networks:
            world.networks[measure] = self._ordered(world, measure, order)
        patterns = [fact for fact in self._patterns if _holds(fact, afresh(at))]
        unmet = [
            x for x in self.scene.constraints if x not in patterns and isinstance(x, e.Relation) and x.operator == "="
        ]
        unmet = [fact for fact in unmet if not (self.scene.stated and _holds(fact, afresh(at)) and _is_pattern(fact))]
        independences = [instance for fact in self.scene.independences for instance in groups_of(world, at, fact)]
        independences = [instance for instance in independences if not _is_within_a_law(instance[0], at)]
        for measure, network in world.networks.items():
            mine = independences if measure[0] == e.MODEL else []
            facts = [fact for fact in patterns if measure in _measures(fact)]
            if not _are_separated(network, mine):
                raise UnsupportedError("the numeric check cannot make variables independent whose laws link them")
            for place, factor in enumerate(network):
                if factor.cases:
                    continue
                earlier = [atom for other in network[:place] for atom in world.atoms_in(other.targets)]
                if factor.targets in world.pooled:  # it could not depend on others and keep the law of its like
                    conditions = {slot for _, given in mine for slot in given}
                    earlier = [atom for atom in earlier if atom[0] in conditions]
                for extra in ([slot for atom in earlier for slot in atom], *reversed(earlier)):
                    old = factor.parents
                    factor.parents = (*old, *extra)
                    if not (_are_separated(network, mine) and all(_holds(fact, afresh(at)) for fact in facts)):
                        factor.parents = old
                    elif len(factor.parents) == sum(map(len, earlier)):
                        break
        return {name: [(x.targets, x.parents) for x in network] for name, network in world.networks.items()}, unmet

    def _ordered(self, world: World, measure: Measure, order: int) -> list[Factor]:
        """Parents first, and stated laws as early as may be, so that all else may depend on them."""
        scene = self.scene
        chances = [x for x in scene.parts if isinstance(x, e.Probability) and measure_of(x) == measure]
        links = [(x.outcomes, x.given) for x in chances]
        links += [
            ((x.args[0],), x.given) for x in scene.parts if isinstance(x, e.ConditionalMean | e.ConditionalCovariance)
        ]
        links += [(sum(x.groups, ()), x.given) for x in scene.independences if isinstance(x, e.IndependentGiven)]
        pairs = [
            tuple(frozenset[e.Symbol]().union(*(variables_in(x) or x.symbols for x in side)) for side in link)
            for link in links
        ]
        own = frozenset[e.Symbol]().union(*itertools.chain(*pairs), scene.random if measure == MODEL else ())
        ranks = dict.fromkeys(in_order(scene.variables), 0.0)
        above: dict[e.Symbol, set[e.Symbol]] = {symbol: set() for symbol in ranks}
        for outcomes, given in pairs:  # hypotheses come first, and a later link that would close a circle is left out
            for lower, upper in itertools.product(outcomes & ranks.keys(), given & ranks.keys()):
                if lower != upper and lower not in above[upper]:
                    for symbol in (symbol for symbol in ranks if symbol == lower or lower in above[symbol]):
                        above[symbol] |= {upper, *above[upper]}
        draw = random.Random(order)
        ranks = {
            symbol: draw.random() if order == _ORDERS - 1 else len(above[symbol]) + draw.random() * bool(order)
            for symbol in ranks
        }

        def rank(factor: Factor) -> tuple:
            symbol = world.symbol_of(factor.targets[0])
            return symbol not in own, not factor.cases, ranks[symbol]

        done: list[Factor] = []
        network = sorted(world.networks[measure], key=rank)

        def visit(factor: Factor, path: tuple[Factor, ...]) -> None:
            if factor in path:
                raise UnsupportedError("the stated laws depend on each other in a circle")
            if factor not in done:
                for parent in (other for other in network if not set(other.targets).isdisjoint(factor.parents)):
                    visit(parent, (*path, factor))
                done.append(factor)

        for factor in network:
            visit(factor, ())
        return done

    def _fit(self, at: Evaluator, facts: Sequence[e.Statement]) -> None:
        """Most equations are affine in the table of the last variable that they speak of."""
        world = at.point.world
        for measure, network in world.networks.items():
            drawn = [factor for factor in network if not factor.cases]
            for factor in drawn if not measure[1] else ():
                mine = [
                    fact
                    for fact in facts
                    if measure == max(_measures(fact), key=list(world.networks).index)
                    and _last(fact, drawn, at) is factor
                ]
                if mine and not all(_holds(fact, afresh(at), everywhere=True) for fact in mine):
                    fit_table(factor, mine, at)


def _in(world: World, at: Evaluator) -> Evaluator:
    point = replace(
        at.point, rules=rules_in(world, at.point.rules), world=world, hidden=world.scene.hidden - world.scene.variables
    )
    return Evaluator(point, at.budget)


def _is_pattern(fact: e.Statement) -> bool:
    """An equation between probabilities at any values. Such a one may just say what depends on what."""
    fixed = [takes for takes in takes_in(fact) if not takes.value.symbols and not takes.value.free_indices]
    return isinstance(fact, e.Relation) and fact.operator == "=" and not has(fact, Mean) and not fixed


def _measures(fact: e.Statement) -> set[Measure]:
    return {measure_of(part) for part in fact.walk() if isinstance(part, e.Probability)} or {MODEL}


def _connect(network: list[Factor]) -> None:
    for place, factor in enumerate(network):
        factor.parents = tuple(slot for other in network[:place] for slot in other.targets)


def _is_within_a_law(groups: list[list[int]], at: Evaluator) -> bool:
    """Whether they are all entries of one Gaussian with a diagonal covariance, which makes them independent."""
    for factor in at.point.world.networks[MODEL]:
        if set(itertools.chain(*groups)) <= set(factor.targets) and factor.cases and not factor.parents:
            law = factor.cases[0].stated.content[0]
            if isinstance(law, e.Law) and law.name == "normal" and not law.free_indices:
                spread = at.value(law.parameters[1])
                return all(map(matrices.vanishes, (spread - matrices.diagonal(spread.diagonal())).flat))
    return False


def _are_separated(network: list[Factor], independences: list[tuple[list[list[int]], list[int]]]) -> bool:
    for groups, given in independences:
        needed = ancestors(network, [*itertools.chain(*groups), *given])
        for place, group in enumerate(groups[1:], 1):
            others = {slot for other in groups[:place] for slot in other}.difference(given)
            near = connected(ancestors(needed, [*group, *others, *given]), group, given)
            if any(not others.isdisjoint((*factor.targets, *factor.parents)) for factor in near):
                return False
    return True


def _holds(fact: e.Statement, at: Evaluator, everywhere: bool = False) -> bool:
    """Where a condition cannot happen, nothing is claimed; but it must be claimed somewhere."""
    if isinstance(fact, Independence):
        pairs = factorisation(at.point.world, at, fact)
        return all(entrywise(single(left), "=", single(right)).holds for left, right in pairs)
    if isinstance(fact, e.UpTo):
        raise UnsupportedError(f"the numeric check cannot build a law under which {fact}")
    found = []
    for inner in (at, *(at_all_values(fact, at) if everywhere else ())):
        with contextlib.suppress(Undefined):
            comparison = compare(fact, inner)
            found.append(comparison.holds and not comparison.tied)
    return bool(found) and all(found)


def _verify_sure(fact: e.Statement, at: Evaluator) -> None:
    """A drawn law avoids what is ruled out for its own variable. Anything more is checked here."""
    scene = at.point.world.scene
    is_open = any(part.targets & fact.symbols for part in scene.stated) or len(fact.symbols & scene.random) > 1
    if is_open and isinstance(fact, e.Relation) and fact.operator in scalars.SIGNS:
        chances = at.everywhere(e.Expectation(e.Indicator(fact)))
        if not all(matrices.vanishes(chance - 1) for chance in chances.flat):
            raise Unmet(fact)


def _last(fact: e.Statement, drawn: list[Factor], at: Evaluator) -> Factor | None:
    world = at.point.world
    network = next(network for network in world.networks.values() if drawn and drawn[0] in network)
    names = {takes.variable for takes in takes_in(fact)} | {
        x
        for x in fact.walk()
        if isinstance(x, e.Symbol)
        and x in world.scene.random
        and not any(x in t.variable.symbols for t in takes_in(fact))
    }
    slots = [
        slot
        for name in names
        if name.symbols <= world.scene.variables
        for run in world.everywhere(name, at)
        for slot in run
    ]
    own = [factor for factor in drawn if not set(factor.targets).isdisjoint(slots)]
    return next(reversed(own or [factor for factor in ancestors(network, slots) if factor in drawn]), None)
