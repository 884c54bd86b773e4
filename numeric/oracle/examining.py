"""Look for a counterexample to a statement, and say what was found."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from flint import arb, fmpq

from derive import expressions as e
from derive.errors import InputError, UnsupportedError
from derive.expressions.building import number
from numeric.oracle import matrices
from numeric.oracle.chance import moments_in
from numeric.oracle.comparison import Comparison, compare
from numeric.oracle.counterexamples import Counterexample
from numeric.oracle.draws import LEGIBLE, Style
from numeric.oracle.evaluation import Evaluator
from numeric.oracle.exploring import Explorer
from numeric.oracle.laws import Dependence
from numeric.oracle.limits import PRECISIONS
from numeric.oracle.matrices import Array
from numeric.oracle.points import Point
from numeric.oracle.requirements import is_variable, is_zero
from numeric.oracle.sampling import Recipe
from numeric.oracle.scalars import to_float

Visit = tuple[Recipe, tuple[Point, Comparison]]

_BRIEF = (Style.GENERIC, Style.GENERIC, Style.SCALED)
_CORNERS = (
    *(Style.SPARSE, Style.LOW_RANK, Style.NEGATIVE, Style.POSITIVE, Style.ALIGNED, Style.HUGE, Style.TINY),
    *(Style.LANDMARK, Style.WILD, Style.SMALL, Style.UNIT, Style.SCALED, Style.SPIKE, Style.COMMUTING, Style.SPARSE),
)
_ORDINARY = (Style.GENERIC, Style.POSITIVE, Style.UNIT, Style.DEFINITE)
_ANALYTIC = {"exp", "sigmoid", "softplus", "tanh", "sinh", "cosh", "sin", "cos", "erf"}
_CLIMB_STEPS = 120
# Once this much is spent on a statement that has held so far, the search ends.
_BRIEF_STEPS, _SEARCH_STEPS = 40_000, 1_200_000


@dataclass(frozen=True)
class Evidence:
    points: int  # at which the statement held
    counterexample: Counterexample | None = None
    doubt: str = ""  # why it is not decided
    tied: bool = False  # a strict comparison whose sides rounding could not tell apart
    examiner: "Examiner | None" = field(default=None, repr=False, compare=False)

    @property
    def holds(self) -> bool:
        return self.counterexample is None and not self.doubt and not self.tied


def examine(statement: e.Statement, hypotheses: Sequence[e.Statement] | None = None, thorough: bool = True) -> Evidence:
    """Test a statement at points that meet the hypotheses. A few points will do to back a proof."""
    try:
        return Examiner(statement, e.context_of(statement).hypotheses if hypotheses is None else hypotheses).run(
            thorough
        )
    except InputError as error:
        return Evidence(0, doubt=str(error))


class Examiner:
    def __init__(self, statement: e.Statement, hypotheses: Sequence[e.Statement]) -> None:
        self.statement, self.explorer = statement, Explorer([statement], hypotheses)
        self.sampler = self.explorer.sampler
        self.parts = list(statement.walk())
        self.is_equation = not isinstance(statement, e.Relation) or statement.operator == "="
        self.held: list[Visit] = []
        self.unconfirmed = False
        self._refuse_hidden_dependence()

    def test(self, at: Evaluator) -> tuple[Point, Comparison]:
        return at.point, compare(self.statement, at, self.sampler.guards)

    def run(self, thorough: bool) -> Evidence:
        for visit in self._visits(thorough):
            if visit[1][1].holds:
                self.held.append(visit)
            elif found := self.confirmed(visit):
                return Evidence(len(self.held), found, examiner=self)
        if not self.held:
            return Evidence(0, doubt=self.explorer.why_no_point())
        if self.unconfirmed:
            return Evidence(len(self.held), doubt="it seems to fail at a point that could not be verified")
        if thorough and self._too_special():
            return Evidence(len(self.held), doubt="no proof was found, and only a few special points could be tested")
        if self.sampler.chance.uncertain and moments_in(self.statement) and (varied := self._vary_dependence(thorough)):
            return varied
        return Evidence(
            len(self.held), tied=any(seen.tied and recipe.style in _ORDINARY + LEGIBLE for recipe, (_, seen) in self.held)
        )

    def _too_special(self) -> bool:
        """Without a proof, a claim does not pass on points that may all be degenerate solutions of the hypotheses."""
        if self.explorer.struggled or (len(self.held) < 2 and self.sampler.symbols):
            return True
        facts = [fact for fact in self.sampler.hypotheses if isinstance(fact, e.Relation) and fact.operator == "="]
        given = {fact.left for fact in facts if is_zero(fact.right)}
        return any(
            all(entry == 0 for _, (point, _) in self.held for entry in point.values[symbol].flat)
            for symbol in self.statement.symbols - given
            if not symbol.is_scalar and symbol not in self.sampler.chance.random
        )

    def confirmed(self, visit: Visit) -> Counterexample | None:
        """Build the point again with the most bits, in case a hypothesis only seemed to hold."""
        recipe, found = visit
        again = (
            self.explorer.attempt(recipe, self.test, PRECISIONS[-1:])
            if _needs_confirming(self.sampler.hypotheses)
            else found
        )
        if again is None or again[1].holds:
            self.unconfirmed = True
            return None
        return Counterexample(self.statement, *again, recipe)

    def _visits(self, thorough: bool) -> Iterator[Visit]:
        explorer = self.explorer
        floor = explorer.budget.left - (_SEARCH_STEPS if thorough else _BRIEF_STEPS)
        is_constant = not self.sampler.symbols and len(explorer.sizes) == 1
        smooth = self.is_equation and all(map(_is_analytic, self.parts))
        if is_constant:
            styles: Sequence[Style] = _BRIEF[:1]
        elif smooth and not any(map(_makes_branches, self.sampler.hypotheses)):
            styles = _BRIEF * (3 if thorough else 1)
        else:
            styles = _BRIEF + _CORNERS * (1 if not thorough else 2 if smooth else 6)
        for visit in explorer.visit(styles, self.test, attempts=3 if is_constant else 150 + len(styles)):
            yield visit
            if len(self.held) >= 2 and explorer.budget.left < floor:
                break
        if not thorough or not self.held:
            return
        recipe, (_, first) = self.held[0]
        if not (matrices.is_exact(first.left) and matrices.is_exact(first.right)):
            # The sides may differ by something as small as e⁻¹⁰⁰⁰.
            yield from self._once(recipe, PRECISIONS[-1:])
        if not smooth and not is_constant:
            yield from self._at_large_sizes(recipe, explorer.budget.left - _SEARCH_STEPS // 4)
        if not self.is_equation and not is_constant:
            yield from self._climb(explorer.budget.left - _SEARCH_STEPS // 2)

    def _at_large_sizes(self, recipe: Recipe, floor: int) -> Iterator[Visit]:
        """‖x‖₁ ≤ 3‖x‖ only fails from 10 dimensions on."""
        axes = max(len(part.free_indices) + len(part.shape) for part in self.parts if isinstance(part, e.Expression))
        work = axes + (axes > 1) + 2 * bool(self.sampler.chance.uncertain)
        for length in (length for length in (7, 12, 40, 400) if length**work <= 2000):
            for sizes in self.explorer.chooser.large(length):
                for seed, style in enumerate((Style.ALIGNED, Style.ALIGNED, Style.SPIKE, Style.POSITIVE, Style.SPARSE)):
                    if self.explorer.budget.left < floor:
                        return
                    yield from self._once(replace(recipe, sizes=sizes, style=style, seed=seed + length))

    def _once(self, recipe: Recipe, bits: Sequence[int] = PRECISIONS) -> Iterator[Visit]:
        if found := self.explorer.attempt(recipe, self.test, bits):
            yield recipe, found

    def _climb(self, floor: int) -> Iterator[Visit]:
        """From the points where an inequality is closest, keep the small moves that bring it closer."""
        mover, relative, absolute = random.Random(0), attrgetter("slack"), attrgetter("gap")
        # Where the sides are equal there is no slope to follow.
        apart = [visit for visit in self.held if visit[1][1].slack > 1e-12] or self.held
        closest = sorted(apart, key=lambda visit: visit[1][1].slack)
        starts = [(visit, relative) for visit in (*closest[:2], *apart[:2])] + [
            (visit, absolute) for visit in apart[:2]
        ]
        share = (self.explorer.budget.left - floor) // len(starts)
        for (recipe, (point, best)), measure in starts if self.sampler.symbols else ():
            reach, stop = 0.5, self.explorer.budget.left - share
            for _ in range(_CLIMB_STEPS):
                if self.explorer.budget.left < stop or reach < 1e-5:
                    break
                start, reach = _moved(point, reach, mover), reach * 0.88
                for visit in self._once(replace(recipe, start=start), PRECISIONS[:1]):
                    if not visit[1][1].holds:
                        yield visit
                    elif measure(visit[1][1]) < measure(best):
                        (point, best), reach = visit[1], min(reach * 1.6, 2.0)

    def _vary_dependence(self, thorough: bool) -> Evidence | None:
        """It holds when the variables are as independent as they may be. Does it need that?"""
        tried, points = 0, len(self.held)
        rounds = {Dependence.CORRELATED: 12 if thorough and not self.is_equation else 1, Dependence.NUDGED: 1}
        recipes = sorted((recipe for recipe, _ in self.held), key=lambda recipe: recipe.style not in _ORDINARY)[:16]
        for dependence, count in rounds.items():
            visits = (visit for recipe in recipes for visit in self._once(replace(recipe, dependence=dependence)))
            for visit in itertools.islice(visits, count + (not self.is_equation)):
                tried += 1
                if visit[1][1].holds:
                    continue
                if dependence is Dependence.CORRELATED and self._speaks_of_dependence() and (found := self.confirmed(visit)):
                    return Evidence(points, found, examiner=self)
                need = "uncorrelated" if dependence is Dependence.CORRELATED else "independent or jointly Gaussian"
                return Evidence(points, doubt=f"it needs its random variables to be {need}, which is not given")
        return None if tried else Evidence(points, doubt="it could only be tested with its random variables independent")

    def _speaks_of_dependence(self) -> bool:
        """A claim that has a term Cov(x, y) does not take x and y to be uncorrelated."""
        if isinstance(self.statement, e.Relation) and (is_zero(self.statement.left) or is_zero(self.statement.right)):
            return False
        random = set(self.sampler.chance.random)
        return any(
            part.left.symbols & random
            and part.right.symbols & random
            and not part.left.symbols & part.right.symbols & random
            for part in self.parts
            if isinstance(part, e.Covariance)
        )

    def _refuse_hidden_dependence(self) -> None:
        """Symbols are held fixed by a derivative or an expectation. Refuse where the hypotheses suggest otherwise."""
        chance = self.sampler.chance
        if moments_in(self.statement) and not chance.uncertain:
            raise UnsupportedError("nothing in it is declared random; give a mean, a variance or a distribution")
        for part in self.parts:
            if not isinstance(part, e.Derivative):
                continue
            variable = e.base_symbol(part.variable)
            if moments_in(part.body) and any(variable in fact.symbols for fact in chance.uncertain):
                raise UnsupportedError(f"it differentiates an expectation by {variable}, on which the law depends")
            for fact in self.sampler.hypotheses:
                implicit = isinstance(fact, e.Relation) and fact.operator == "=" and variable in fact.symbols
                if implicit and is_variable(part.body) and part.body.symbols <= fact.symbols - {variable}:
                    raise UnsupportedError(f"{fact} makes {part.body} depend on {variable}; define it as a function")


def _needs_confirming(hypotheses: Sequence[e.Statement]) -> bool:
    return any(not isinstance(fact, e.Relation) or fact.operator in ("=", "<=", ">=", "succeq") for fact in hypotheses)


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
    return not isinstance(part, e.Extremum | e.Indicator | e.Rank) and not has_norm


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
