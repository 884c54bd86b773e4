"""Choose the points at which to test a statement: a few ordinary ones, then the corners where false claims hide."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from flint import arb, fmpq

from derive import expressions as e
from derive.expressions.building import number
from derive.expressions.forms import has
from derive.expressions.proportions import at_two_points
from numeric.oracle.points.draws import Style
from numeric.oracle.points.requirements import is_variable
from numeric.oracle.search.explorer import STEPS_A_POINT, Explorer
from numeric.oracle.search.landmarks import bits_needed
from numeric.oracle.search.sampler import Recipe
from numeric.oracle.search.special_matrices import has_matrices, special_values
from numeric.oracle.values import matrices
from numeric.oracle.values.budget import PRECISIONS
from numeric.oracle.values.comparison import Comparison, compare
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.matrices import Array
from numeric.oracle.values.point import Point
from numeric.oracle.values.scalars import to_float

_BRIEF = (Style.GENERIC, Style.GENERIC, Style.SCALED)
_CORNERS = (
    *(Style.SPARSE, Style.LOW_RANK, Style.NEGATIVE, Style.POSITIVE, Style.ALIGNED, Style.HUGE, Style.TINY),
    *(Style.LANDMARK, Style.WILD, Style.SMALL, Style.UNIT, Style.SCALED, Style.SPIKE, Style.COMMUTING),
    *(Style.SPARSE, Style.LANDMARK),
)
_WORLDS = (
    *(Style.SMALL, Style.SPARSE, Style.ALIGNED, Style.UNIT, Style.GENERIC, Style.NEGATIVE),
    *(Style.WILD, Style.POSITIVE, Style.SMALLEST, Style.SCALED, Style.GENERIC, Style.TINY),
)
_ANALYTIC = {"exp", "sigmoid", "softplus", "tanh", "sinh", "cosh", "sin", "cos", "erf", "normal_cdf", "normal_pdf"}
_CLIMB_STEPS = 120
_MOST_BITS = 2**17
# Once this much is spent on a statement that has held so far, the search ends.
_BRIEF_STEPS, _SEARCH_STEPS = 40_000, 1_200_000


class Visit(NamedTuple):
    recipe: Recipe
    point: Point
    comparison: Comparison


class Examiner:
    """Visits points for one statement."""

    def __init__(self, statement: e.Statement, hypotheses: Sequence[e.Statement], coarse: bool = False) -> None:
        self.claim = statement
        if isinstance(statement, e.UpTo):
            statement, hypotheses, _ = at_two_points(statement, hypotheses)
        self.statement, self.explorer = statement, Explorer([statement], hypotheses, coarse=coarse)
        self.sampler, self.budget = self.explorer.sampler, self.explorer.budget
        self.is_equation = not isinstance(statement, e.Relation) or statement.operator == "="
        # A term whose coefficient is lost in rounding drops out of a limit, and no wide ball shows it.
        self.is_asymptotic = has(statement, e.Limit | e.Order)
        self.hypotheses = tuple(hypotheses)
        self.held: list[Visit] = []
        self.is_blind = False  # it has terms too small for any affordable precision

    def test(self, at: Evaluator) -> tuple[Point, Comparison]:
        found = compare(self.statement, at, self.sampler.guards)
        return at.point, found if at.budget.is_sure else replace(found, is_sure=False)

    def visit(self, recipe: Recipe, bits: Sequence[int] = PRECISIONS) -> Visit | None:
        found = self.explorer.attempt(recipe, self.test, bits)
        return Visit(recipe, *found) if found else None

    def failures(self, thorough: bool) -> Iterator[Visit]:
        """The visits at which it fails. The others gather in `held`."""
        for visit in filter(None, self._visits(thorough)):
            if self.is_asymptotic and not visit.comparison.holds and (again := self.revisit(visit.recipe)):
                visit = again if again.comparison.holds else visit
            if visit.comparison.holds:
                self.held.append(visit)
            else:
                yield visit

    def _visits(self, thorough: bool) -> Iterator[Visit | None]:
        floor = self.budget.left - (_SEARCH_STEPS if thorough else _BRIEF_STEPS)
        is_constant = not self.sampler.symbols and len(self.explorer.sizes) == 1
        smooth = self.is_equation and all(map(_is_analytic, self.statement.walk()))
        if self.explorer.scene:
            styles: Sequence[Style] = _BRIEF + _WORLDS * (0 if not thorough else 1 if self.is_equation else 6)
        elif is_constant:
            styles = _BRIEF[:1]
        elif smooth and not any(map(_makes_branches, self.sampler.hypotheses)):
            styles = _BRIEF * (3 if thorough else 1)
        else:
            styles = _BRIEF + _CORNERS * (1 if not thorough else 2 if smooth else 6)
        attempts = 3 if is_constant else 150 + len(styles)
        for recipe, found in self.explorer.visit(styles, self.test, attempts, brief=not thorough):
            yield Visit(recipe, *found)
            if len(self.held) >= 2 and self.budget.left < floor:
                break
        if not thorough or not self.held or self.explorer.scene:
            return
        first = self.held[0]
        # Quadrature and searches stop at a fixed precision.
        is_capped = has(self.statement, e.Accumulation | e.Optimum)
        is_exact = matrices.is_exact(first.comparison.left) and matrices.is_exact(first.comparison.right)
        if not is_capped and (self.is_asymptotic or not is_exact):
            yield self._with_enough_bits(first.recipe)
        if not smooth and not is_constant:
            yield from self._at_landmarks(first, self.budget.left - _SEARCH_STEPS // 8)
            yield from self._at_special_matrices(first.recipe)
            yield from self._at_large_sizes(first.recipe, self.budget.left - _SEARCH_STEPS // 4)
        if not self.is_equation and self.sampler.symbols:
            yield from self._climbs(self.budget.left - _SEARCH_STEPS // 2)

    def _with_enough_bits(self, recipe: Recipe) -> Visit | None:
        """The sides may differ by as little as e⁻¹⁰⁰⁰⁰, so look once with enough bits to see every term."""

        fewest = math.inf
        for other in (recipe, *(replace(recipe, style=Style.TINY, seed=seed) for seed in range(6))):
            bits = self.explorer.attempt(other, self._bits_needed)
            if bits is not None and bits < fewest:
                fewest, recipe = bits, other
            if fewest <= PRECISIONS[-1]:
                break
        if fewest <= _MOST_BITS:
            return self.visit(recipe, [max(PRECISIONS[-1], int(fewest))])
        self.is_blind = self.is_equation
        return None

    def _bits_needed(self, at: Evaluator) -> float:
        self.test(at)  # it must be defined there
        return bits_needed(self.statement, at)

    def revisit(self, recipe: Recipe) -> Visit | None:
        """With the most bits; for a limit, with enough to see every term, if that can be afforded."""
        self.budget.left = max(self.budget.left, STEPS_A_POINT)
        bits = self.explorer.attempt(recipe, self._bits_needed) if self.is_asymptotic else 0
        return None if bits is None or bits > _MOST_BITS else self.visit(recipe, [max(PRECISIONS[-1], int(bits))])

    def _at_special_matrices(self, recipe: Recipe) -> Iterator[Visit | None]:
        """det(A² + I) > 0 only fails where A turns some plane by a right angle."""
        for sizes in self.explorer.chooser.uniform((2, 3, 4)) if has_matrices(self.statement) else ():
            floor, small = self.budget.left - _SEARCH_STEPS // 16, replace(recipe, sizes=sizes, style=Style.SMALL)
            for start in (
                self.explorer.attempt(small, partial(special_values, self.statement, self.sampler.landmarks)) or ()
            ):
                if self.budget.left < floor:
                    break
                yield self.visit(replace(small, start=start))

    def _at_landmarks(self, model: Visit, floor: int) -> Iterator[Visit | None]:
        """Every entry at one of the claim's own numbers."""
        for mark in self.sampler.landmarks if self.sampler.symbols else ():
            for entry in (mark, -mark) if self.budget.left > floor else ():
                start = {symbol: matrices.filled(entry, *value.shape) for symbol, value in model.point.values.items()}
                yield self.visit(replace(model.recipe, start=start))

    def _at_large_sizes(self, recipe: Recipe, floor: int) -> Iterator[Visit | None]:
        """‖x‖₁ ≤ 3‖x‖ only fails from 10 dimensions on."""
        parts = (part for part in self.statement.walk() if isinstance(part, e.Expression))
        axes = max(len(part.free_indices) + len(part.shape) for part in parts)
        work = axes + (axes > 1) + 2 * bool(self.sampler.chance.uncertain)
        for length in (length for length in (7, 12, 40, 400) if length**work <= 2000):
            for sizes in self.explorer.chooser.large(length):
                for seed, style in enumerate((Style.ALIGNED, Style.ALIGNED, Style.SPIKE, Style.POSITIVE, Style.SPARSE)):
                    if self.budget.left < floor:
                        return
                    yield self.visit(replace(recipe, sizes=sizes, style=style, seed=seed + length))

    def _climbs(self, floor: int) -> Iterator[Visit]:
        """From the points where an inequality is closest, keep the small moves that bring it closer."""
        mover, relative, absolute = random.Random(0), attrgetter("comparison.slack"), attrgetter("comparison.gap")
        # Where the sides are equal there is no slope to follow.
        apart = [visit for visit in self.held if relative(visit) > 1e-12] or self.held
        starts = [(visit, relative) for visit in (*sorted(apart, key=relative)[:2], *apart[:2])]
        starts += [(visit, absolute) for visit in apart[:2]]
        share = (self.budget.left - floor) // len(starts)
        for best, measure in starts:
            reach, stop = 0.5, self.budget.left - share
            for _ in range(_CLIMB_STEPS):
                if self.budget.left < stop or reach < 1e-5:
                    break
                visit = self.visit(replace(best.recipe, start=_moved(best.point, reach, mover)), PRECISIONS[:1])
                if visit and not visit.comparison.holds:
                    yield visit
                elif visit and measure(visit) < measure(best):
                    best, reach = visit, min(reach * 1.4, 2.0)
                else:
                    reach *= 0.88


def _makes_branches(hypothesis: e.Statement) -> bool:
    """The points that meet c·v = 0 or ab > 0 fall into several pieces, and each must be visited."""
    match hypothesis:
        case e.Relation(_, "succ" | "!=", _) | e.Gaussian() | e.Random() | e.Independent():
            return False
        case e.Relation(variable, ">", e.Number() | e.Zeros()):
            return not is_variable(variable)
    return True


def _is_analytic(part: e.Node) -> bool:
    """Such parts agree everywhere if they agree at a random point, so corners cannot hide a fault."""
    has_norm = any(isinstance(child, e.Norm) for child in part.args)  # ‖cx‖ has a branch for each sign of c
    match part:
        case e.Apply(function):
            return function in _ANALYTIC and not has_norm
        case e.Power(e.Norm(order=order), exponent):
            return order == 2 and exponent == number(2)
        case e.Power(exponent=e.Negate(exponent)) | e.Power(exponent=exponent):
            return isinstance(exponent, e.Number) and exponent.value.is_Integer
        case e.Operation(name):
            return name in ("kron", "vec", "expm") and not has_norm
        case e.Reduction(conditions=conditions) if any(condition.symbols for condition in conditions):
            return False
    return not isinstance(part, e.Extremum | e.Indicator | e.Rank | e.Binder) and not has_norm


def _moved(point: Point, reach: float, mover: random.Random) -> dict[e.Symbol, Array]:
    """The values after a random move, rounded so that their digits do not pile up."""
    movable = [symbol for symbol in point.values if symbol not in point.whole] or list(point.values)
    chosen = movable if mover.random() < 0.4 else [mover.choice(movable)]
    values = {
        symbol: matrices.each(_short, value) if not matrices.is_exact(value) else value
        for symbol, value in point.values.items()
    }
    for symbol in chosen:
        old = [max(min(to_float(entry), 1e30), -1e30) for entry in values[symbol].flat]
        size, kind = max(map(abs, old)) or 1.0, mover.random()
        if kind < 0.2:
            factor = math.exp(mover.gauss(0, 2 * reach))
            new = [entry * factor for entry in old]
        elif kind < 0.5:
            new = [entry * (1 + mover.gauss(0, reach)) for entry in old]
        else:
            one = mover.randrange(len(old)) if kind < 0.75 else None
            new = [entry + (one in (None, k)) * size * mover.gauss(0, reach) for k, entry in enumerate(old)]
        values[symbol] = matrices.array(map(_short, new), *values[symbol].shape)
    return values


def _short(entry: float | fmpq | arb) -> fmpq:
    value = entry if isinstance(entry, float) else to_float(entry)
    if not value or not math.isfinite(value):
        return fmpq(0)
    unit = math.floor(math.log10(abs(value))) - 4
    return fmpq(round(value / 10.0**unit)) * fmpq(10) ** unit if unit > -300 else fmpq(0)
