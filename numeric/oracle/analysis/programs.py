"""Find the best point of an optimum at one point of the other symbols, and say how sure that is."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import sympy
from flint import arb, fmpq

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.forms import bare
from numeric.oracle.analysis.convexity import Convexity
from numeric.oracle.analysis.descent import Descent, Measurement
from numeric.oracle.points.equations import Equation, System, degree, linearised, shortest_step
from numeric.oracle.points.requirements import difference
from numeric.oracle.values import matrices
from numeric.oracle.values.budget import Imprecise, NoValue, Undefined
from numeric.oracle.values.comparison import meets
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.jets import ONE, ZERO, Jet, split
from numeric.oracle.values.matrices import Row
from numeric.oracle.values.point import in_order
from numeric.oracle.values.scalars import is_nonzero, midpoint, sign, to_float

Entries = Sequence[Any]  # of all variables, one after the other
_MOST_ENTRIES, _STARTS, _SECANTS = 40, 3, 16
_FAR, _FAR_POINTS = 1e7, 6
_DESCENT_STEPS = 700_000
_GRID = [ZERO, *(fmpq(way) * fmpq(2) ** k for way in (1, -1) for k in (-24, -16, *range(-10, 11), 14, 18, 24, 40))]
_GRID += [1 - fmpq(2) ** -k for k in (2, 3, 5, 8, 16)] + [fmpq(k, 2) for k in (-5, -3, 3, 5, 6, -6)]
_WIDTH = fmpq(2) ** -116


class Best(NamedTuple):
    entries: Entries  # a feasible point
    is_stationary: bool  # it is enclosed tightly, and no step from it helps
    is_global: bool = False
    is_isolated: bool = False


class Program:
    """Minimise `objective`, which orders points as the optimum's body does, or the other way for a maximum."""

    def __init__(self, at: Evaluator, node: e.Optimum) -> None:
        self.node, self.variables = node, [variable for variable in node.variables if isinstance(variable, e.Symbol)]
        self.shapes = [at.sizes.shape(variable) for variable in self.variables]
        self.count = sum(map(math.prod, self.shapes))
        if len(self.variables) < len(node.variables) or not all(isinstance(c, e.Relation) for c in node.constraints):
            raise UnsupportedError("the numeric check cannot search discrete and continuous values together")
        if self.count > _MOST_ENTRIES:
            raise Undefined("an optimum has too many variables to be searched")
        if any(type(entry) not in (fmpq, arb) for symbol in node.symbols for entry in at.values[symbol].flat):
            raise Undefined("an optimum is differentiated, averaged or optimised again, which cannot be tested")
        if node.body.symbols.isdisjoint(self.variables):
            raise UnsupportedError(f"{node.body} does not depend on {self.variables[0]}")
        self.at, body, is_least = at, bare(node.body), node.is_least
        while isinstance(body, e.Negate):
            body, is_least = bare(body.operand), not is_least
        is_likelihood = not is_least and _is_likelihood(body)  # too flat to be searched without its logarithm
        body = e.Apply("log", body) if is_likelihood else body
        self.objective = body if is_least else -body
        self.equations: list[e.Expression] = []  # each is 0
        self.bounds: list[e.Expression] = []  # each is at least 0
        self.definite: list[e.Expression] = []
        for fact in node.constraints:
            assert isinstance(fact, e.Relation)
            gap = difference(fact.left, fact.right)
            if fact.operator in ("succ", "succeq"):
                self.definite.append(gap)
                self.equations.append(gap - e.building.transpose(gap))
            elif fact.operator == "=":
                self.equations.append(gap)
            elif isinstance(norm := bare(fact.left), e.Norm) and norm.order == sympy.oo and "<" in fact.operator:
                edge = fact.right * e.building.filled(1, norm.operand.axes)  # a box is smooth side by side
                self.bounds += [edge - norm.operand, edge + norm.operand]
            elif fact.operator != "!=":
                self.bounds.append(gap if ">" in fact.operator else -gap)

    def placed(self, entries: Entries) -> Evaluator:
        remaining = iter(entries)
        return self.at.changing(
            {
                variable: matrices.array([next(remaining) for _ in range(math.prod(shape))], *shape)
                for variable, shape in zip(self.variables, self.shapes, strict=True)
            }
        )

    def varied(self, at: Evaluator) -> Evaluator:
        return at.varying({variable: range(at.values[variable].size) for variable in self.variables})

    def entries_of(self, parts: list[e.Expression], at: Evaluator) -> list[Any]:
        """An index that the body does not have runs over all its places."""
        quantified = set(self.node.bound)
        return [
            entry
            for part in parts
            for _ in at.over(in_order(part.free_indices & quantified))
            for entry in at.value(part).flat
        ]

    def score(self, entries: Entries) -> Any:
        """The objective; None at a point that is not feasible or is outside the domain."""
        at = self.placed(entries)
        try:
            for fact in self.node.constraints:
                held = {index: at.places[index] for index in fact.free_indices - set(self.node.bound)}
                guards = [e.building.relation(index, "=", place + index.start) for index, place in held.items()]
                if not meets(fact, at, guards):
                    return None
            return at.number(self.objective)
        except Undefined:
            return None

    @cached_property
    def is_convex(self) -> bool:
        rules = Convexity(self.placed([ONE] * self.count), self.variables)

        def bends(part: e.Expression, way: int) -> bool:
            places = rules.at.over(in_order(part.free_indices & set(self.node.bound)))
            return False not in [way in rules.of(part) for _ in places]

        return (
            all(fact.operator != "!=" for fact in self.node.constraints)
            and all(map(rules.is_affine, self.equations + self.definite))
            and all(bends(bound, -1) for bound in self.bounds)
            and bends(self.objective, 1)
        )

    def best(self) -> Best:
        """Raises `Undefined` if the objective seems to have no least value."""
        unknowns = frozenset(self.variables)
        if degree(self.objective, unknowns) <= 2 and self.is_convex:
            system = _Stationarity(self, [ZERO] * self.count, [])
            step = matrices.solution(rows := system._rows(system.start))
            entries = None if step is None else [step.get(key, ZERO) for key in range(self.count)]
            if entries is not None and self.score(entries) is not None:
                return Best(entries, True, True, len(matrices.echelon(rows) or ()) == len(rows))
            if not self.bounds and not self.definite:
                raise self.absent()
        elif degree(self.objective, unknowns) <= 2 and not self.node.constraints:
            raise self.absent()
        if self.count > 1 and not (self.equations or self.bounds) and self._ignores_scale():
            self.equations.append(e.Add((*(e.Inner(part, part) for part in self.variables), e.building.number(-1))))
            return self._in_space()._replace(is_global=False, is_isolated=False)
        return self._on_line() if self.count == 1 and not self.equations else self._in_space()

    def _ignores_scale(self) -> bool:
        """As Rayleigh's quotient does. No best point of it is isolated, so it is searched on the unit sphere."""
        start = next(self._starts(), None)
        scores = [self.score([entry * scale for entry in start or ()]) for scale in (ONE, fmpq(7, 3)) if start]
        return bool(scores) and all(score is not None for score in scores) and not is_nonzero(scores[0] - scores[1])

    def absent(self) -> Undefined:
        return Undefined(f"no {'minimum' if self.node.is_least else 'maximum'} of {self.node.body} was found")

    def _on_line(self) -> Best:
        """Scan a grid, and then close in on the best of its points."""
        inner = self.varied(self.placed([ZERO]))
        ends = []
        if all(degree(bound, frozenset(self.variables)) <= 1 for bound in self.bounds):
            lines = linearised(self.entries_of(self.bounds, inner), inner.level)
            ends = [midpoint(total / slopes[0]) for slopes, total in lines if is_nonzero(slopes.get(0, ZERO))]
        grid = sorted(
            {*_GRID, *ends, *((a + b) / 2 for a in ends for b in ends), *(a + b for a in ends for b in (1, -1))}
        )
        scores = [self.score([place]) for place in grid]
        usable = [k for k, score in enumerate(scores) if score is not None]
        k = min(usable, key=lambda k: (arb(scores[k]).mid(), abs(grid[k])), default=0)
        if not 0 < k < len(grid) - 1:
            raise self.absent()
        is_walled = scores[k - 1] is None or scores[k + 1] is None
        low, high = self._narrowed(grid[k - 1], grid[k], grid[k + 1], is_walled)
        ball = low if low == high else arb(low).union(arb(high))
        if (score := self.score([ball])) is None:
            raise self.absent()
        if score > scores[k]:
            return Best([grid[k]], False)
        return Best([ball], True, self.is_convex, low < high)

    def _narrowed(self, low: fmpq, inside: fmpq, high: fmpq, is_walled: bool) -> tuple[fmpq, fmpq]:
        """By the sign of the slope: with secants at first, and by bisection at a kink or at the end of the domain."""
        slopes: list[tuple[arb, fmpq]] = []
        while high - low > _WIDTH:
            middle = midpoint(arb(low + (high - low) * fmpq(1001, 2000)))  # off centre, so as to miss a kink at 0
            if 1 < len(slopes) < _SECANTS:
                (first, near), (second, far) = sorted(slopes, key=lambda pair: abs(pair[0]))[:2]
                if is_nonzero(first - second):
                    guess = midpoint(near - first * (near - far) / (first - second))
                    guess += _WIDTH / 4 * (1 if guess > near else -1)  # past the root, so that both ends close in
                    middle = guess if low < guess < high else middle
            if not low < middle < high:
                raise Imprecise("rounding hides the place of an optimum")
            if is_walled and self.score([middle]) is None:
                way = 1 if middle > inside else -1
            else:
                inner, inside = self.varied(self.placed([middle])), middle
                slope = split(inner.number(self.objective), inner.level)[1].get(0, ZERO)
                way = sign(slope)
                slopes.append((arb(slope).mid(), middle))
            low, high = middle if way <= 0 else low, middle if way >= 0 else high
        return low, high

    def _starts(self) -> Iterator[list[fmpq]]:
        """Points of the domain; multiples of the identity suit a definite matrix."""
        drawer = random.Random(0)
        for attempt in range(4 * _STARTS):
            low, scale = (8, 64 * self.count) if attempt % 2 == 0 else (-64, 32)
            entries = []
            for *family, rows, cols in self.shapes:
                block = matrices.array(
                    [fmpq(drawer.randint(low, 64), scale) for _ in range(math.prod(family) * rows * cols)],
                    -1,
                    rows,
                    cols,
                )
                is_square = rows == cols > 1 and attempt % 2 == 0
                entries += (block * matrices.identity(rows) * fmpq(self.count) if is_square else block).ravel().tolist()
            try:
                self.placed(entries).number(self.objective)
            except NoValue:
                continue
            yield entries

    def _in_space(self) -> Best:
        """Descend in floats, and then enclose a solution of the optimality conditions nearby."""
        reached = [
            self._descended(start)
            for start, _ in zip(self._starts(), range(1 if self.is_convex else _STARTS), strict=False)
        ]
        if not (usable := [pair for pair in reached if pair]) or max(map(abs, min(usable)[1])) > _FAR:
            raise self.absent()
        level, rough = min(usable)[0], [fmpq(*entry.as_integer_ratio()) for entry in min(usable)[1]]
        tight = [k for k, room in enumerate(self.entries_of(self.bounds, self.placed(rough))) if arb(room) < 1e-6]
        system = _Stationarity(self, rough, tight)
        try:
            found = system.solve_by_newton()
        except NoValue:
            found = None
        if found and (score := self.score(entries := system.solved[: self.count])) is not None:
            pulls = system.solved[len(system.solved) - len(tight) :]
            if to_float(score) <= level + 1e-5 * (1 + abs(level)) and not any(pull < 0 for pull in pulls):
                rank = len(matrices.echelon(rows := system._rows(system.solved)) or ())
                is_sure = self.is_convex and all(pull > 0 or matrices.vanishes(pull) for pull in pulls)
                return Best(entries, True, is_sure, rank == len(rows))
        if self.equations or self.score(rough) is None:
            raise self.absent()
        return Best(rough, False)

    def _descended(self, start: list[fmpq]) -> tuple[float, list[float]] | None:
        floor = self.at.budget.left - _DESCENT_STEPS

        def measured(point: np.ndarray) -> Measurement | None:
            if self.at.budget.left < floor:
                raise self.absent()
            return self._measured([arb(entry) for entry in point]) if np.abs(point).max() < 1e3 * _FAR else None

        equations = len(self.entries_of(self.equations, self.placed(start)))
        descent = Descent(measured, equations)
        if (end := descent.end_from(np.array([to_float(entry) for entry in start]))) is None:
            return None
        if not np.abs(end).max() < _FAR:
            raise self.absent()
        return None if (level := descent.feasible_level(end)) is None else (level, end.tolist())

    def _measured(self, entries: Entries) -> Measurement | None:
        """None outside the domain."""
        at = self.placed(entries)
        inner = self.varied(at)
        try:
            rows = linearised(self.entries_of([self.objective, *self.equations, *self.bounds], inner), inner.level)
            is_inside = all(_is_definite(at.value(gap)) for gap in self.definite)
        except NoValue:
            return None
        values = np.array([-to_float(total) for _, total in rows])
        slopes = np.array([[to_float(row.get(key, ZERO)) for key in range(self.count)] for row, _ in rows])
        return (values, slopes) if is_inside and np.isfinite(values).all() and np.isfinite(slopes).all() else None

    @cached_property
    def needs_descent(self) -> bool:
        """Whether `best` is slow, and a point can be moved along the equations exactly."""
        unknowns = frozenset(self.variables)
        is_affine = all(degree(equation, unknowns) <= 1 for equation in self.equations)
        return self.count > 1 and is_affine and degree(self.objective, unknowns) > 2

    def _along_equations(self, entries: Entries) -> Callable[[Entries], Entries]:
        """The orthogonal projection on the directions that keep affine equations met."""
        inner = self.varied(self.placed(entries))
        normals = [row for row, _ in linearised(self.entries_of(self.equations, inner), inner.level)]

        def projected(direction: Entries) -> Entries:
            rows = [(row, -sum((part * direction[key] for key, part in row.items()), ZERO)) for row in normals]
            step = shortest_step(rows, [ONE] * self.count) or {}
            return [entry + step.get(key, ZERO) for key, entry in enumerate(direction)]

        return projected

    def descent(self, entries: Entries) -> Entries | None:
        """The steepest way down along the equations; None at a kink."""
        inner = self.varied(self.placed(entries))
        try:
            slopes = split(inner.number(self.objective), inner.level)[1]
        except NoValue:
            return None
        return self._along_equations(entries)([-slopes.get(key, ZERO) for key in range(self.count)])

    def better_than(self, entries: Entries, score: Any) -> Entries | None:
        """A better feasible point: down the slope, along an axis, or far away."""
        projected, drawer = self._along_equations(entries), random.Random(2)
        axes = ([fmpq(way * (k == key)) for k in range(self.count)] for key in range(self.count) for way in (1, -1))
        far = ([fmpq(drawer.randint(-64, 64), 32) for _ in entries] for _ in range(_FAR_POINTS))
        down = self.descent(entries)
        is_sloping = down is not None and any(map(is_nonzero, down))
        tries = itertools.chain(
            [(down, range(2, -40, -3))] if down is not None and is_sloping else [],
            ((projected(axis), (1, -4, -32) if down is None or is_sloping else (-4,)) for axis in axes),
            ((projected(direction), (1, -1)) for direction in far),
        )
        for direction, powers in tries:
            for step in (fmpq(2) ** power for power in powers):
                moved = [entry + part * step for entry, part in zip(entries, direction, strict=True)]
                if (found := self.score(moved)) is not None and found < score:
                    return moved
        return None


class _Stationarity(System):
    """Lagrange's conditions, in the variables and a multiplier for each equation and each `tight` bound."""

    def __init__(self, program: Program, entries: Entries, tight: list[int]) -> None:
        super().__init__(list[Equation](), (), program.at)
        self.program, self.tight = program, tight
        self.start = [*entries, *[ZERO] * len(self._constraints(program.placed(entries)))]
        if len(self.start) > program.count and any(entries):
            # With multipliers of zero, a linear objective would give singular equations.
            rows = [
                ({k: v for k, v in row.items() if k >= program.count}, total) for row, total in self._rows(self.start)
            ]
            matrix = [[to_float(row.get(k, ZERO)) for k in range(program.count, len(self.start))] for row, _ in rows]
            pulls = np.linalg.lstsq(np.nan_to_num(matrix, posinf=0, neginf=0), [to_float(total) for _, total in rows])[
                0
            ]
            self.start[program.count :] = [fmpq(*pull.as_integer_ratio()) for pull in pulls.tolist()]

    def _constraints(self, at: Evaluator) -> list[Any]:
        bounds = self.program.entries_of(self.program.bounds, at) if self.tight else []
        return [*self.program.entries_of(self.program.equations, at), *(bounds[k] for k in self.tight)]

    def values(self, entries: Entries) -> Any:
        self.solved = list(entries)
        return self.solved

    def _rows(self, entries: Entries) -> list[Row]:
        program, count = self.program, self.program.count
        once = program.varied(program.placed(entries[:count]))
        twice = program.varied(once)
        lagrangian, constraints = twice.number(program.objective), self._constraints(twice)
        for key, constraint in enumerate(constraints, count):
            lagrangian = lagrangian - Jet(once.level, entries[key], {key: ONE}) * constraint
        slopes = split(lagrangian, twice.level)[1]
        # The Hessian may be singular off the constraints, so these give the first pivots.
        gaps = [split(part, twice.level)[0] for part in constraints] + [slopes.get(key, ZERO) for key in range(count)]
        self.at.spend(len(entries) ** 3)
        return linearised(gaps, once.level)


def _is_likelihood(node: e.Expression) -> bool:
    """A product with an exponential in it, or one over an index."""
    match node:
        case e.Notation(body=body):
            return _is_likelihood(body)
        case e.Multiply() | e.Divide():
            return any(map(_is_likelihood, node.args))
    return isinstance(node, e.Product) or (isinstance(node, e.Apply) and node.function == "exp")


def _is_definite(matrix: matrices.Array) -> bool:
    return all(total > 0 for total in matrices.minor_sums(matrix + matrix.T))
