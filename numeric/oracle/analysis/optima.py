"""The value of an optimum, and the tests of a claim about one that need no certain value."""

import contextlib
import dataclasses
import itertools
import random
from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from flint import fmpq

from derive import expressions as e
from derive.expressions.forms import bare
from derive.expressions.statements import MIRRORED
from numeric.oracle.analysis.programs import Best, Entries, Program
from numeric.oracle.values import matrices, scalars
from numeric.oracle.values.budget import NoValue, Undefined
from numeric.oracle.values.comparison import Comparison, entrywise, meets
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ZERO, primal, split
from numeric.oracle.values.matrices import Array

_SAMPLES = 8


@lru_cache(256)
def _joined(node: e.Optimum) -> e.Optimum:
    """min over x of min over y, as one."""
    inner = bare(node.body)
    if (
        isinstance(inner, e.Optimum)
        and inner.which == node.which
        and not node.is_point
        and not set(inner.bound) & set(node.bound)
    ):
        inner = _joined(inner)
        return e.Optimum(node.which, inner.body, node.variables + inner.variables, node.constraints + inner.constraints)
    return node


def _listed(node: e.Optimum) -> e.InSet | None:
    sets = (fact for fact in node.constraints if isinstance(fact, e.InSet))
    return next((fact for fact in sets if (fact.element,) == node.variables and fact.element.is_scalar), None)


def _is_discrete(node: e.Optimum) -> bool:
    return bool(_listed(node)) or all(isinstance(variable, e.Index) for variable in node.variables)


def _choices(at: Evaluator, node: e.Optimum) -> Iterator[Evaluator]:
    if listed := _listed(node):
        options = (at.changing({listed.element: at.value(value)}) for value in listed.values)
        yield from (inner for inner in options if all(meets(fact, inner) for fact in node.constraints))
    else:
        yield from (at for _ in at.over(node.variables, node.constraints))


def _of_few(at: Evaluator, node: e.Optimum) -> Array:
    way = fmpq(-1 if node.is_least else 1)
    found = [([*map(inner.number, node.variables)], inner.number(node.body) * way) for inner in _choices(at, node)]
    if not found:
        raise Undefined(f"nothing meets the constraints of {node}")
    top = reduce(scalars.maximum, (value for _, value in found))
    if not node.is_point:
        return matrices.single(top * way)
    winners = [point for point, value in found if matrices.vanishes(primal(top - value))]
    if len(winners) != 1:
        raise Undefined(f"{node} is not unique")
    return matrices.array(winners[0], -1, 1)


def _shaped(at: Evaluator, node: e.Expression, entries: Entries) -> Array:
    return matrices.array(entries, at.sizes[node.rows], at.sizes[node.cols])


def _value(program: Program, best: Best) -> Array:
    node = program.node
    return _shaped(program.at, node, best.entries) if node.is_point else program.placed(best.entries).value(node.body)


def optimum(at: Evaluator, node: e.Optimum) -> Array:
    if _is_discrete(node):
        return _of_few(at, node)
    program = Program(at, _joined(node))
    best = program.best()
    if not best.is_stationary:
        raise Undefined(f"{node} could not be enclosed")
    at.budget.is_sure &= best.is_global and (best.is_isolated or not node.is_point)
    return _value(program, best)


def compare_optima(at: Evaluator, claim: e.Relation) -> Comparison | None:
    """For a claim with an optimum as one side. An argmin is equal to any of its minimisers."""
    left, right = bare(claim.left), bare(claim.right)
    optima = [side for side in (left, right) if isinstance(side, e.Optimum) and not _is_discrete(side)]
    if len(optima) == 2 and claim.operator == "=" and all(side.is_point for side in optima):
        return _same_point(at, *optima)
    if not optima or (optima[0].is_point and claim.operator != "=") or claim.operator not in MIRRORED:
        return None
    node, is_left = optima[0], optima[0] is left
    other = at.value(right if is_left else left)
    program = Program(at, _joined(node))
    if node.is_point:
        found = _in_its_place(program, other) or _reaches(program, program.best(), other)
    else:
        best = program.best()
        found = entrywise(_value(program, best), claim.operator if is_left else MIRRORED[claim.operator], other)
        beaten = entrywise(found.left, "<" if node.is_least else ">", other)
        # The true minimum is at most the value found, so a claim that it is higher is certainly false.
        is_too_high = beaten.holds and not beaten.tied and not found.holds
        if not best.is_stationary and not is_too_high:
            raise Undefined(f"{node} could not be enclosed")
        at.budget.is_sure &= best.is_global or is_too_high or found.holds
    return found if is_left else dataclasses.replace(found, left=found.right, right=found.left)


def _in_its_place(program: Program, candidate: Array) -> Comparison | None:
    """Without a search: a step shows that a feasible candidate is not the best, or it is stationary and none does."""
    entries = list(candidate.flat)
    if not program.needs_descent or (score := program.score(entries)) is None:
        return None
    if better := program.better_than(entries, score):
        return Comparison(False, _shaped(program.at, program.node, better), candidate)
    down = program.descent(entries)
    return Comparison(True, candidate, candidate) if down and all(map(matrices.vanishes, down)) else None


def _reaches(program: Program, best: Best, candidate: Array) -> Comparison:
    """It fails where the candidate is not feasible, or another feasible point is better."""
    entries, rival = list(candidate.flat), best.entries
    score, other = program.score(entries), program.score(rival)
    if other is None:
        raise program.absent()
    is_beaten = score is None or not entrywise(matrices.single(score), "<=", matrices.single(other)).holds
    if not is_beaten and not best.is_global and (better := program.better_than(entries, score)):
        is_beaten, rival = True, better
    return Comparison(not is_beaten, _shaped(program.at, program.node, rival), candidate)


def _same_point(at: Evaluator, left: e.Optimum, right: e.Optimum) -> Comparison:
    programs = Program(at, left), Program(at, right)
    alike = _ordered_alike(*programs)
    # On a line all gradients are parallel, so only a constant ratio of the slopes says much.
    if alike and (programs[0].count > 1 or _are_parallel(alike.left, alike.right)):
        return alike
    bests: list[Best | Undefined] = []
    for program in programs:
        try:
            bests.append(program.best())
        except Undefined as error:
            bests.append(error)
    if isinstance(bests[0], Undefined) and isinstance(bests[1], Undefined):
        if alike:
            return alike
        raise bests[0]
    found = []
    for mine, theirs in ((0, 1), (1, 0)):
        best, rival = bests[mine], bests[theirs]
        if isinstance(best, Best) and best.is_stationary:
            # With no best point of its own, the other side can still be shown to have a better one.
            own = rival if isinstance(rival, Best) else Best(best.entries, False)
            comparison = _reaches(programs[theirs], own, _value(programs[mine], best))
            if theirs:
                comparison = dataclasses.replace(comparison, left=comparison.right, right=comparison.left)
            if not comparison.holds and best.is_global:
                return comparison
            found.append(comparison)
    if not found and not alike:
        raise Undefined(f"neither {left} nor {right} could be enclosed")
    at.budget.is_sure = False
    return alike or min(found, key=lambda comparison: comparison.holds)


def _ordered_alike(first: Program, second: Program) -> Comparison | None:
    """That the constraints are the same and, at some samples, the gradients parallel and the values in one order."""
    if [variable.axes for variable in first.variables] != [variable.axes for variable in second.variables]:
        return None
    names = dict(zip(second.variables, first.variables, strict=True))
    if {e.substitute(fact, names) for fact in second.node.constraints} != set(first.node.constraints):
        return None
    samples = list(itertools.islice(_samples(first, second), _SAMPLES))
    if len(samples) < _SAMPLES or not all(_are_parallel(u, v) for _, (u, v) in samples):
        return None
    changes = [(a[0] - b[0]) * (a[1] - b[1]) for (a, _), (b, _) in itertools.combinations(samples, 2)]
    if any(change < 0 for change in changes) or not any(change > 0 for change in changes):
        return None
    u, v = (np.vstack([gradients[side] for _, gradients in samples]) for side in (0, 1))
    return Comparison(True, u, v)


def _are_parallel(u: Array, v: Array) -> bool:
    return not any(map(scalars.is_nonzero, (u @ v.T - v @ u.T).flat)) and not (u.T @ v).item() < 0


def _samples(*programs: Program) -> Iterator[tuple[list[Any], list[Array]]]:
    """The value and the gradient of each objective, at points within the bounds."""
    drawer, first = random.Random(1), programs[0]
    for attempt in range(3 * _SAMPLES):
        low, scale = ((-200, 67), (1, 211), (-200, 1009))[attempt % 3]
        entries = [fmpq(drawer.randint(low, 200), scale) for _ in range(first.count)]
        with contextlib.suppress(NoValue):
            if all(room > 0 for room in first.entries_of(first.bounds, first.placed(entries))):
                inners = [(program.varied(program.placed(entries)), program.objective) for program in programs]
                pairs = [split(inner.number(objective), inner.level) for inner, objective in inners]
                gradients = [[slopes.get(key, ZERO) for key in range(first.count)] for _, slopes in pairs]
                yield [value for value, _ in pairs], [matrices.array(gradient, -1, 1) for gradient in gradients]
