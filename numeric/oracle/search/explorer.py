"""Visit points for some nodes: choose sizes and styles, learn which ones work, and raise the precision as needed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

import sympy

from derive import expressions as e
from derive.errors import LimitError
from derive.expressions.randomness import presupposed
from numeric.oracle.analysis.functions import Functions, is_class
from numeric.oracle.analysis.rules import rules_for
from numeric.oracle.points.draws import Style
from numeric.oracle.points.settler import Unmet
from numeric.oracle.points.sizes import SizeChooser
from numeric.oracle.search.sampler import Recipe, Sampler, is_guard
from numeric.oracle.search.world_sampler import WorldSampler
from numeric.oracle.values.budget import PRECISIONS, Budget, Imprecise, NotReal, NoValue, Undefined, allowed, precision
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.point import Sizes
from numeric.oracle.worlds.parts import mentions
from numeric.oracle.worlds.scene import Scene, needs_world

T = TypeVar("T")

STEPS = 6_000_000  # for all the points of one statement
STEPS_A_POINT = 2_500_000
_STEPS_A_BRIEF_POINT = 500_000  # past that, smaller sizes will do
_STEPS_IN_VAIN = 200_000
# When the style that is due finds no point, these are the likeliest to.
_FALLBACKS = (
    *(Style.GENERIC, Style.POSITIVE, Style.COMMUTING, Style.UNIT),
    *(Style.DEFINITE, Style.SMALL, Style.SCALED, Style.LOW_RANK, Style.COMMUTING, Style.LANDMARK, Style.TINY),
)


class Explorer:
    def __init__(
        self, nodes: Sequence[e.Node], hypotheses: Sequence[e.Statement], seed: int = 0, coarse: bool = False
    ) -> None:
        self.budget, self.seed = Budget(allowed(STEPS)), 1000 * seed
        self.functions = Functions(nodes, hypotheses)
        nodes = list(map(self.functions.drawn, nodes))
        hypotheses = [self.functions.drawn(fact) for fact in dict.fromkeys(hypotheses) if not is_class(fact)]
        hypotheses += presupposed(*nodes, *hypotheses)
        self._guards, rules = (
            tuple(fact for fact in hypotheses if is_guard(fact) and not mentions(fact)),
            rules_for(self.functions, hypotheses),
        )
        linked, *aside = _components(nodes, [fact for fact in hypotheses if mentions(fact)])
        self._aside = [facts for facts in aside if not needs_world((), facts)]
        self.scene = Scene(nodes, linked, coarse) if needs_world(nodes, linked) else None
        self.sampler = (
            WorldSampler(self.scene, self._guards, rules)
            if self.scene
            else Sampler(nodes, [*linked, *self._guards], rules)
        )
        constraints = [fact for fact in hypotheses if not mentions(fact) and not is_guard(fact)]
        self.chooser = SizeChooser([*nodes, *hypotheses], constraints, self.budget)
        # The work of a world grows exponentially with the sizes.
        self.sizes = (self.scene and self.chooser.smallest()[::-1][:4]) or self.chooser.varied()
        self.obstacles: Counter[str] = Counter()
        self._unmet: Counter[e.Statement] = Counter(() if self.sizes else constraints[-1:])
        self._tries: Counter[int] = Counter()
        self._successes: Counter[int] = Counter()
        self.met_complex = False  # at some point that met the hypotheses
        self._outside = 0  # points that met the hypotheses but were outside the domain

    def attempt(
        self,
        recipe: Recipe,
        task: Callable[[Evaluator], T],
        bits: Sequence[int] = PRECISIONS,
        steps: int = STEPS_A_POINT,
    ) -> T | None:
        """The task's result at the recipe's point; None if there is no such point, or no value at it."""
        allowance = Budget(min(self.budget.left, steps))
        granted = allowance.left
        try:
            self._verify_aside(recipe.sizes)
            for current in bits:
                try:
                    with precision(current):
                        return task(self.sampler.point(recipe, allowance))
                except Imprecise:
                    if current == bits[-1]:
                        raise
                    allowance.spend(2 * (granted - allowance.left))  # longer numbers take longer
        except Unmet as error:
            self._unmet[error.hypothesis] += 1
            self._outside += recipe.seed % 2
        except LimitError as error:
            self.obstacles[str(error)] += 1000
            self._too_large(recipe.sizes)
        except NoValue as error:
            self.obstacles[str(error)] += 1
            self._outside += isinstance(error, Undefined)
            self.met_complex |= isinstance(error, NotReal)
        finally:
            self.budget.left -= granted - allowance.left
        return None

    def visit(
        self,
        styles: Sequence[Style],
        task: Callable[[Evaluator], T],
        attempts: int,
        brief: bool = False,
        **settings: object,
    ) -> Iterator[tuple[Recipe, T]]:
        """A point for each style in turn, or for a likelier style where that one finds none."""
        due, misses, start = 0, 0, self.budget.left
        for _ in range(attempts):
            if due == len(styles) or not self.sizes or self.budget.left < 1000:
                return
            if brief and not due and _is_hopeless(misses, start - self.budget.left):
                return
            self.seed += 1
            sizes = min(self.sizes, key=self._fatigue)
            style = styles[due] if misses < 3 else _FALLBACKS[self.seed % len(_FALLBACKS)]
            steered = self._outside > 1 and self.seed % 5 > 1 and bool(self.sampler.domain)
            recipe = replace(Recipe(sizes, style, self.seed, in_domain=steered), **settings)  # type: ignore[arg-type]
            has_smaller = any(sum(other.named.values()) < sum(sizes.named.values()) for other in self.sizes)
            found = self.attempt(recipe, task, steps=_STEPS_A_BRIEF_POINT if brief and has_smaller else STEPS_A_POINT)
            self._tries[id(sizes)] += 1
            if found is None:
                misses += 1
            else:
                self._successes[id(sizes)] += 1
                due, misses = due + 1, 0
                yield recipe, found

    def _fatigue(self, sizes: Sizes) -> float:
        """Sizes take turns, but those that have never worked get fewer once others have."""
        tries = self._tries[id(sizes)]
        rank = next(place for place, other in enumerate(self.sizes) if other is sizes)
        return (tries if self._successes[id(sizes)] or not self._successes else 3 * tries) + rank / 4

    def _too_large(self, sizes: Sizes) -> None:
        total = sum(sizes.named.values())
        if any(sizes is other for other in self.sizes):
            self.sizes = [other for other in self.sizes if sum(other.named.values()) < total][::-1]

    def _verify_aside(self, sizes: Sizes) -> None:
        """Hypotheses that share no symbol with the nodes need only be satisfiable at these sizes."""
        for facts in self._aside:
            names = _size_names(facts + self._guards)
            if not _satisfiable(facts + self._guards, tuple((name, sizes.named[name]) for name in names)):
                raise Unmet(facts[-1])

    @property
    def struggled(self) -> bool:
        """Whether the hypotheses were so hard to meet that the points found may all be of one special kind."""
        return self._unmet.total() > 12 * self._successes.total()

    def why_no_point(self) -> str:
        if self.obstacles and (obstacle := self.obstacles.most_common(1)[0])[1] >= 1000:
            return obstacle[0]
        if self.obstacles:
            return f"at every point tried, {self.obstacles.most_common(1)[0][0]}"
        stated = [fact for fact, _ in self._unmet.most_common() if fact not in self.sampler.domain]
        hardest = f" ({stated[0]} could not be met)" if stated else ""
        return f"no point was found that meets all the hypotheses{hardest}; they may contradict each other"


def _is_hopeless(misses: int, steps: int) -> bool:
    """Hypotheses that can be met nearly always are within a few draws, so a brief search soon gives up on the rest."""
    return misses >= 3 * len(_FALLBACKS) or (misses >= 6 and steps > _STEPS_IN_VAIN)


def _components(nodes: Sequence[e.Node], hypotheses: list[e.Statement]) -> list[tuple[e.Statement, ...]]:
    """The hypotheses that are linked to the nodes by shared symbols, and then each other linked group."""
    groups, remaining = [], hypotheses
    symbols, names = set().union(*map(mentions, nodes)), {fact: mentions(fact) for fact in hypotheses}
    while True:
        while new := [names[fact] for fact in remaining if names[fact] & symbols and not names[fact] <= symbols]:
            symbols.update(*new)
        groups.append(tuple(fact for fact in remaining if names[fact] <= symbols))
        remaining = [fact for fact in remaining if not names[fact] <= symbols]
        if not remaining:
            return groups
        symbols = set(names[remaining[0]])


@lru_cache(maxsize=1024)
def _size_names(hypotheses: tuple[e.Statement, ...]) -> list[sympy.Symbol]:
    return SizeChooser(hypotheses, (), Budget(0)).names


@lru_cache(maxsize=4096)
def _satisfiable(hypotheses: tuple[e.Statement, ...], lengths: tuple[tuple[sympy.Symbol, int], ...]) -> bool:
    rules = rules_for(Functions((), ()), hypotheses)
    sampler, sizes, budget = Sampler((), hypotheses, rules), Sizes(dict(lengths)), Budget(STEPS_A_POINT // 4)
    for seed in range(2 * len(_FALLBACKS)):
        try:
            with precision(PRECISIONS[0]):
                sampler.point(Recipe(sizes, _FALLBACKS[seed % len(_FALLBACKS)], seed, in_domain=seed > 3), budget)
        except NoValue:
            continue
        return True
    return False
