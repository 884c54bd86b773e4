"""Move a point onto equations: exactly where they are affine, and by a verified Newton step where they are not."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flint import arb, ctx

from derive import expressions as e
from numeric.oracle.values import matrices
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ONE, ZERO, split
from numeric.oracle.values.matrices import Array, Row
from numeric.oracle.values.point import in_order
from numeric.oracle.values.scalars import midpoint

_NEWTON_STEPS, _NEWTON_WORK = 30, 200_000


def degree(node: e.Node, unknowns: frozenset[e.Symbol], known: dict[int, float] | None = None) -> float:
    """An upper bound on its degree as a polynomial in the unknowns; infinite if it may be none."""
    if unknowns.isdisjoint(node.symbols):
        return 0
    known = {} if known is None else known
    if id(node) not in known:
        known[id(node)] = _degree(node, unknowns, lambda part: degree(part, unknowns, known))
    return known[id(node)]


def _degree(node: e.Node, unknowns: frozenset[e.Symbol], of: Callable[[e.Node], float]) -> float:
    match node:
        case e.Symbol():
            return 1
        case e.Notation(body=body):
            return of(body)
        case e.Multiply() | e.MatMul() | e.Covariance() | e.Operation("kron" | "vec"):
            return sum(map(of, node.args))
        case e.Divide(numerator, denominator) if not of(denominator):
            return of(numerator)
        case e.Power(e.Norm(operand, order), e.Number(value)) if order == value == 2:
            return 2 * of(operand)
        case e.Power(base, e.Number(value)) if value.is_Integer and value > 0:
            return of(base) * min(int(value), 99)
        case e.Derivative(body, variable):
            return max(of(body) - ({e.base_symbol(variable)} == unknowns and isinstance(variable, e.Symbol)), 0)
        case e.At(body, symbol, value):
            inner = degree(body, frozenset({symbol})) * of(value) if of(value) and symbol in body.symbols else 0
            return inner + degree(body, unknowns - {symbol})
        case e.Sum(body, _, conditions) if not any(map(of, conditions)):
            return of(body)
        case e.Add() | e.Negate() | e.Transpose() | e.Trace() | e.Diag() | e.Block() | e.Entry() | e.Member():
            return max(map(of, node.args))
        case e.Expectation(operand):
            return of(operand)
    return math.inf


@dataclass(frozen=True, eq=False)
class Equation:
    """An expression that must vanish, or equal its `targets`: one for each place of its free indices."""

    residual: e.Expression
    guards: tuple[e.Relation, ...] = ()
    targets: Sequence[Array] | None = None

    @cached_property
    def indices(self) -> list[e.Index]:
        return in_order(self.residual.free_indices)

    def values(self, at: Evaluator) -> list[Array]:
        guards = [guard for guard in self.guards if guard.free_indices <= self.residual.free_indices]
        return [at.value(self.residual) for _ in at.over(self.indices, guards)]

    def gaps(self, at: Evaluator) -> list[Any]:
        values = self.values(at)
        if self.targets is not None:
            values = [value - target for value, target in zip(values, self.targets, strict=True)]
        return [entry for value in values for entry in value.flat]


def linearised(gaps: Sequence[Any], level: int) -> list[Row]:
    """What a step must meet for the gaps to vanish to first order."""
    return [(partials, -value) for value, partials in (split(gap, level) for gap in gaps)]


class System:
    """Some equations, and the symbols whose entries may move to meet them."""

    def __init__(self, equations: Sequence[Equation], unknowns: Collection[e.Symbol], at: Evaluator) -> None:
        self.unknowns, self.at = in_order(unknowns), at
        self.equations = [equation for equation in equations if not equation.residual.symbols.isdisjoint(unknowns)]
        self.start = [entry for symbol in self.unknowns for entry in at.values[symbol].flat]

    def is_affine(self) -> bool:
        return all(degree(equation.residual, frozenset(self.unknowns)) <= 1 for equation in self.equations)

    def values(self, entries: Sequence[Any]) -> dict[e.Symbol, Array]:
        remaining, old = iter(entries), self.at.values
        return {
            symbol: matrices.array([next(remaining) for _ in old[symbol].flat], *old[symbol].shape)
            for symbol in self.unknowns
        }

    def _rows(self, entries: Sequence[Any]) -> list[Row]:
        values = self.values(entries)
        inner = self.at.changing(values).varying({symbol: range(value.size) for symbol, value in values.items()})
        rows = linearised([gap for equation in self.equations for gap in equation.gaps(inner)], inner.level)
        self.at.spend(sum(len(row) for row, _ in rows) * min(len(rows), len(entries)) * 2)
        return rows

    def _moved(self, entries: Sequence[Any], step: dict[int, Any]) -> list[Any]:
        return [entry + step[key] if key in step else entry for key, entry in enumerate(entries)]

    def solve_by_pivots(self, preference: Sequence[float]) -> dict[e.Symbol, Array] | None:
        """Affine equations, by changing as few entries as will do."""
        step = matrices.solution(self._rows(self.start), preference.__getitem__)
        return None if step is None else self.values(self._moved(self.start, step))

    def solve_nearby(self, weights: Sequence[Any]) -> dict[e.Symbol, Array] | None:
        """Affine equations, by moving each entry in proportion to its weight."""
        step = shortest_step(self._rows(self.start), weights)
        return None if step is None else self.values(self._moved(self.start, step))

    def solve_by_newton(self) -> dict[e.Symbol, Array] | None:
        entries, close = [arb(entry).mid() for entry in self.start], arb((1, -ctx.prec * 3 // 4))
        floor, last = self.at.budget.left - _NEWTON_WORK, arb.pos_inf()
        for count in range(_NEWTON_STEPS):
            step = shortest_step(self._rows(entries), [ONE] * len(entries))
            if not step:
                return None
            entries = [entry.mid() for entry in self._moved(entries, step)]
            if not all(abs(entry) < 10**9 for entry in entries):
                return None
            length = max(abs(arb(change).mid()) for change in step.values())
            if length < close:
                return self._enclosed(entries)
            # Near a simple root the steps shrink ever faster.
            if (count > _NEWTON_STEPS // 3 and not 4 * length < last) or (
                self.at.budget.left < floor and length > 1e-3
            ):
                return None
            last = length
        return None

    def _enclosed(self, entries: list[arb]) -> dict[e.Symbol, Array] | None:
        """If Newton's step maps a box into itself, a true solution lies in the image."""
        rows, radius = self._rows(entries), arb((1, -ctx.prec * 2 // 3))
        pivots = matrices.echelon(rows) or {}
        box = [arb(entry, radius) if key in pivots else entry for key, entry in enumerate(entries)]
        step = matrices.solution(
            ({key: slope for key, slope in slopes.items() if key in pivots}, total)
            for (slopes, _), (_, total) in zip(self._rows(box), rows, strict=True)
        )
        if not step or len(step) < len(pivots) or not all(abs(change) < radius for change in step.values()):
            return None
        exact = [entry if key in step else midpoint(entry) for key, entry in enumerate(entries)]
        return self.values(self._moved(exact, step))


def shortest_step(rows: list[Row], weights: Sequence[Any]) -> dict[int, Any] | None:
    reduced = matrices.echelon(rows)
    if reduced is None:
        return None
    full = [({**row, pivot: ONE}, total) for pivot, (row, total) in reduced.items()]
    directions = [{key: part * weights[key] for key, part in row.items()} for row, _ in full]
    lengths = matrices.solution(
        (
            {
                number: sum(row[key] * direction[key] for key in sorted(shared))
                for number, direction in enumerate(directions)
                if (shared := row.keys() & direction.keys())
            },
            total,
        )
        for row, total in full
    )
    if lengths is None:
        return None
    step: dict[int, Any] = {}
    for number, length in lengths.items():
        for key, part in directions[number].items():
            step[key] = step.get(key, ZERO) + length * part
    return step
