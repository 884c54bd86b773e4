"""Change the table of one drawn law so that it meets some equations exactly."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from derive import expressions as e
from derive.errors import UnsupportedError
from numeric.oracle.points.requirements import is_variable
from numeric.oracle.points.settler import Unmet
from numeric.oracle.values import matrices, scalars
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ONE, ZERO, Jet, split
from numeric.oracle.values.matrices import Row
from numeric.oracle.worlds.independence import factorisation
from numeric.oracle.worlds.parts import Independence, takes_in
from numeric.oracle.worlds.weights import Weights
from numeric.oracle.worlds.world import Factor

_LEVEL = -1  # of the jets that carry the unknown entries of a table
LARGEST_TABLE = 100
_MOST_INSTANCES = 100


def afresh(at: Evaluator) -> Evaluator:
    at.point.world.memo.clear()
    return Evaluator(at.point, at.budget)


def at_all_values(fact: e.Statement, at: Evaluator) -> Iterator[Evaluator]:
    """Evaluators in which the symbols for the values of variables have each of those values."""
    world = at.point.world
    values = {x.value: x.variable for x in takes_in(fact) if is_variable(x.value) and x.value.symbols <= fact.symbols}
    values = {
        e.base_symbol(value): name
        if name.axes == value.axes and not value.free_indices and isinstance(value, e.Symbol)
        else e.base_symbol(name)
        for value, name in values.items()
        if name.symbols <= world.scene.spares.keys() - world.scene.continuous
        or (name.symbols <= world.scene.spares.keys() and not world.scene.is_smooth)
    }
    runs = {
        symbol: world.slots(name, at)
        for symbol, name in values.items()
        if not name.free_indices and at.values[symbol].size == len(world.slots(name, at))
    }
    for choice in itertools.islice(
        itertools.product(*(list(world.choices(slots)) for slots in runs.values())), _MOST_INSTANCES
    ):
        pairs = zip(runs.items(), choice, strict=True)
        yield at.changing(
            {
                symbol: matrices.array((state[slot] for slot in slots), *at.values[symbol].shape)
                for (symbol, slots), (state, _) in pairs
            }
        )


def fit_table(factor: Factor, facts: Sequence[e.Statement], at: Evaluator) -> None:
    world, scope = at.point.world, (*factor.targets, *factor.parents)
    states = list(itertools.islice(world.choices(scope), LARGEST_TABLE + 1))
    if not 0 < len(states) <= LARGEST_TABLE or factor.targets in world.pooled:
        raise UnsupportedError(f"the numeric check cannot build a law under which {facts[0]}")
    weights = Weights(world, afresh(at), ())
    start = {world.numbers(scope, state): weights.of(factor, state) for state, _ in states}
    factor.table = {key: Jet(_LEVEL, value, {key: ONE}) if value else ZERO for key, value in start.items()}
    gaps = [gap for fact in facts for gap in _gaps(fact, afresh(at))]
    rows: list[Row] = [
        (slopes, sum((slope * start[key] for key, slope in slopes.items()), -value))
        for value, slopes in (split(gap, _LEVEL) for gap in gaps)
    ]
    widths = [width for _, width in world.cells[factor.targets]]
    for parents in dict.fromkeys(key[1:] for key in start):
        rows.append(({(n, *parents): width for n, width in enumerate(widths) if start[n, *parents]}, ONE))
    at.spend(20 * len(rows) * len(start))
    table = _positive_solution(rows, {key: value for key, value in start.items() if value})
    if table is None:
        raise Unmet(facts[0])
    factor.table = dict.fromkeys(start, ZERO) | table


def _gaps(fact: Any, at: Evaluator) -> Iterator[Any]:
    if isinstance(fact, Independence):
        yield from (left - right for left, right in factorisation(at.point.world, at, fact))
        return
    gap = fact.left - fact.right
    for inner in at_all_values(fact, at):
        with contextlib.suppress(Undefined):
            yield from inner.everywhere(gap).flat


def _positive_solution(rows: list[Row], start: dict[Any, Any]) -> dict[Any, Any] | None:
    """Find roughly the solution that is nearest in divergence, which has no negative entry; then make it exact."""
    keys = list(start)
    matrix = np.array([[scalars.to_float(row.get(key, ZERO)) for key in keys] for row, _ in rows])
    totals, guess = (
        np.array(list(map(scalars.to_float, side))) for side in ((total for _, total in rows), start.values())
    )
    if not np.isfinite([*matrix.flat, *totals]).all():
        return None
    for _ in range(60):
        # LAPACK never returns from a matrix with a nan.
        if not (np.isfinite(guess) & (guess > 0)).all() or np.abs(totals - matrix @ guess).max() < 1e-13:
            break
        root = np.sqrt(guess)
        step = np.linalg.lstsq(matrix * root, totals - matrix @ guess, rcond=1e-10)[0] / root
        guess = guess * np.exp(step / max(1.0, np.abs(step).max() / 2))
    if not np.isfinite(guess).all():
        return None
    for grain in (20, 2**12, 2**40):
        rounded = {
            key: fmpq(max(round(value * grain), 1), grain)
            for key, value in zip(keys, guess, strict=True)
            if value > 1e-11
        }
        rest = [
            (
                {key: x for key, x in row.items() if key in rounded},
                total - sum((x * rounded.get(key, ZERO) for key, x in row.items()), ZERO),
            )
            for row, total in rows
        ]
        change = matrices.solution(rest, lambda key: -rounded[key])  # noqa: B023
        if change is not None and all(value + change.get(key, ZERO) > 0 for key, value in rounded.items()):
            return {key: value + change.get(key, ZERO) for key, value in rounded.items()}
    return None
