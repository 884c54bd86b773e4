"""Which of the random entries are declared Gaussian, independent or alike. Entries are known by their numbers."""

import itertools
from typing import Any, TypeAlias

from derive import expressions as e
from derive.errors import UnsupportedError
from numeric.oracle.chance.hypotheses import Chance
from numeric.oracle.points.draws import Drawer
from numeric.oracle.points.intervals import Interval
from numeric.oracle.points.requirements import is_variable
from numeric.oracle.values.budget import Undefined
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.point import in_order
from numeric.oracle.values.variates import Variate

Pair: TypeAlias = tuple[int, int]


class Grouping:
    """`at` must give entry k the value of source k."""

    def __init__(self, chance: Chance, at: Evaluator, count: int, drawer: Drawer) -> None:
        self.like = list(range(count))  # the first entry with the same law
        self.gaussian: set[int] = set()
        self.two_valued: dict[int, Interval] = {}
        self._jointly_gaussian: set[Pair] = set()
        self._pairs: dict[Pair, Pair | None] = {}
        self._independent: list[tuple[list[list[int]], bool]] = []
        tied = {symbol for symbol, _ in chance.ties}
        for fact in chance.uncertain:
            match fact:
                case e.Independent() if not tied.isdisjoint(fact.symbols):
                    raise UnsupportedError(f"the numeric check cannot build a law under which {fact}")
                case e.Independent(variables, identical):
                    groups = [group for variable in variables for group in _groups(variable, at)]
                    self._separate(groups if len(groups) > 1 else [[k] for k in groups[0]], identical, fact)
                case e.Gaussian(variable) if tied.isdisjoint(variable.symbols):
                    for group in _groups(variable, at):
                        self.gaussian.update(group)
                        self._jointly_gaussian.update(itertools.combinations(sorted(group), 2))
                case e.InSet(element, values) if is_variable(element) and tied.isdisjoint(element.symbols):
                    ends = sorted(at.number(value) for value in drawer.random.sample(values, min(2, len(values))))
                    for group in _groups(element, at):
                        self.two_valued |= dict.fromkeys(group, Interval(ends[0], ends[-1]))
        normal = {self.like[k] for k in self.gaussian}
        self.gaussian = {k for k in range(count) if self.like[k] in normal}

    def _separate(self, groups: list[list[int]], identical: bool, fact: e.Statement) -> None:
        if sum(map(len, groups)) != len({k for group in groups for k in group}):
            raise UnsupportedError(f"the numeric check cannot build a law under which {fact}")
        self._independent.append((groups, identical))
        for first, second in itertools.combinations(groups, 2):
            self._pairs |= {(min(pair), max(pair)): None for pair in itertools.product(first, second)}
        for group in groups if identical else ():
            model = next(other for other in groups if len(other) == len(group))
            for k, same in zip(group, model, strict=True):
                self.like[k] = self.like[same]
            for pair, same_pair in zip(*(itertools.combinations(g, 2) for g in (group, model)), strict=True):
                self._pairs.setdefault((min(pair), max(pair)), self.pair(*same_pair))

    def pair(self, first: int, second: int) -> Pair | None:
        """The pair whose covariance these two share; None if they are independent."""
        if first == second:
            return self.like[first], self.like[first]
        key = (first, second) if first < second else (second, first)
        return self._pairs.get(key, key)

    def open_pair(self, first: int, second: int) -> Pair | None:
        """The same, but None whenever a covariance is all that there is to know of their dependence."""
        return None if (min(first, second), max(first, second)) in self._jointly_gaussian else self.pair(first, second)

    def order(self) -> list[int]:
        """Each entry is built from the sources of those before it, so the most constrained come first."""
        separate = {k for groups, _ in self._independent for group in groups for k in group}
        return sorted(
            range(len(self.like)), key=lambda k: (k not in self.gaussian, k not in self.two_valued, k not in separate)
        )

    def verify(self, noise: dict[int, Any]) -> None:
        """Equal and zero covariances make Gaussians alike and independent; the others must be built so."""
        for groups, identical in self._independent:
            if all(k in self.gaussian for group in groups for k in group):
                continue
            built = [[noise[k] for k in group if type(noise[k]) is Variate] for group in groups]
            used = [{source for entry in entries for source in entry.used()} for entries in built]
            if sum(map(len, used)) != len(set().union(*used)):
                raise Undefined("the given covariances leave no room for independence")
            recipes: dict[int, str] = {}
            for group, entries in zip(groups, built, strict=True) if identical else ():
                recipe = str([[(part, entry.sources[k]) for (k,), part in entry.terms.items()] for entry in entries])
                if recipes.setdefault(len(group), recipe) != recipe:
                    raise Undefined("the given covariances leave no room for equal laws")


def _groups(variable: e.Expression, at: Evaluator) -> list[list[int]]:
    """The entries that a variable is made of, at each place of its free indices."""
    groups = []
    for _ in at.over(in_order(variable.free_indices)):
        variates = [entry for entry in at.value(variable).flat if type(entry) is Variate]
        groups.append(list(dict.fromkeys(k for entry in variates for k in entry.basics())))
    return groups
