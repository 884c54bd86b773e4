"""Independence in a world, as equations between its probabilities."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from derive import expressions as e
from derive.errors import UnsupportedError
from numeric.oracle.points.requirements import is_variable
from numeric.oracle.values import scalars
from numeric.oracle.values.comparison import Comparison, entrywise
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ONE, ZERO
from numeric.oracle.values.matrices import single
from numeric.oracle.values.point import in_order
from numeric.oracle.worlds.inference import Inference, ancestors
from numeric.oracle.worlds.parts import MODEL
from numeric.oracle.worlds.world import State, World


def factorisation(world: World, at: Evaluator, fact: Any) -> list[tuple[Any, Any]]:
    """The two sides of p(x, y, z)·p(z) = p(x, z)·p(y, z), at all values."""
    pairs, inference = [], Inference(world, at, MODEL)

    def joint(state: State, part: list[int]) -> Any:
        observed = {slot: state[slot] for slot in part}
        value = inference.total(ancestors(inference.network, part), observed, lambda _: single(ONE))
        return ZERO if value is None else value.item()

    for groups, given in groups_of(world, at, fact):
        slots = [*itertools.chain(*groups), *given]
        if not all(world.cells[atom] for atom in world.atoms_in(slots)):
            raise UnsupportedError(f"the numeric check cannot test whether {fact}")
        for state, _ in world.choices(slots):
            whole = joint(state, slots) * scalars.integer_power(joint(state, given), len(groups) - 1)
            pairs.append((whole, math.prod((joint(state, group + given) for group in groups), start=ONE)))
    world.rough |= {None} if inference.is_rough else set()
    return pairs


def groups_of(world: World, at: Evaluator, fact: Any) -> list[tuple[list[list[int]], list[int]]]:
    """For each instance of an independence, the entries of each group and of the conditions."""

    def entries(parts: Sequence[e.Expression]) -> list[int]:
        found = [world.reach(part, at, world.scene.variables) for part in parts]
        return [slot for atom in world.atoms_in(sorted(set[int]().union(*found))) for slot in atom]

    def across(parts: Sequence[e.Expression]) -> list[list[int]]:
        return [entries(parts) for _ in at.over(in_order(frozenset[e.Index]().union(*(x.free_indices for x in parts))))]

    if isinstance(fact, e.Independent):
        return [([group for variable in fact.variables for group in across([variable])], [])]
    if len(fact.groups) == 1:
        return [(across(fact.groups[0]), list(dict.fromkeys(itertools.chain(*across(fact.given)))))]
    instances = [(list(map(entries, fact.groups)), entries(fact.given)) for _ in at.over(in_order(fact.free_indices))]
    return [(groups, given) for groups, given in instances if all(a != b for a, b in itertools.combinations(groups, 2))]


def compare_independent(world: World, at: Evaluator, claim: Any) -> Comparison:
    names = claim.variables if isinstance(claim, e.Independent) else [*itertools.chain(*claim.groups), *claim.given]
    if claim.identical or not all(map(is_variable, names)):
        raise UnsupportedError(f"the numeric check cannot test whether {claim}")
    found = Comparison(True, single(ONE), single(ONE))
    for whole, parts in factorisation(world, at, claim):
        if not (found := entrywise(single(whole), "=", single(parts), "factorisation")).holds:
            break
    return found
