"""Draw points that verifiably meet the hypotheses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq

from derive import expressions as e
from derive.expressions.building import relation
from numeric.oracle.chance.hypotheses import parts_outside, sort_by_chance
from numeric.oracle.chance.laws import Dependence, LawBuilder
from numeric.oracle.points.conditions import conditions_in, meet_at_some_places
from numeric.oracle.points.draws import Drawer, Style
from numeric.oracle.points.equations import Equation, System
from numeric.oracle.points.intervals import Interval, intervals
from numeric.oracle.points.requirements import (
    Requirement,
    difference,
    is_required,
    is_variable,
    is_whole_symbol,
    requirement,
)
from numeric.oracle.points.settler import Settler, Unmet
from numeric.oracle.search.landmarks import landmarks
from numeric.oracle.values import matrices
from numeric.oracle.values.budget import Budget, Undefined
from numeric.oracle.values.comparison import meets
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.matrices import Array
from numeric.oracle.values.point import Point, Rules, Sizes, in_order
from numeric.oracle.values.variates import Basic, given


@dataclass(frozen=True)
class Recipe:
    """All that fixes a point, so that it can be built again with more bits."""

    sizes: Sizes
    style: Style
    seed: int
    dependence: Dependence = Dependence.NONE
    start: dict[e.Symbol, Array] | None = None  # values to use in place of the first draws
    in_domain: bool = False  # also steer towards the domain of the logarithms and roots


def is_guard(hypothesis: e.Statement) -> bool:
    """A hypothesis on indices alone, such as i ≠ j. It restricts the statements that have those indices."""
    return isinstance(hypothesis, e.Relation) and not hypothesis.symbols and bool(hypothesis.free_indices)


class Sampler:
    """Points for some nodes, under hypotheses that all have symbols, or are guards."""

    def __init__(self, nodes: Sequence[e.Node], hypotheses: Sequence[e.Statement], rules: Rules) -> None:
        self.nodes, self.rules = nodes, rules
        self.guards = tuple(fact for fact in hypotheses if isinstance(fact, e.Relation) and is_guard(fact))
        self.hypotheses = [fact for fact in hypotheses if not is_guard(fact)]
        self.symbols = in_order(frozenset[e.Symbol]().union(*(node.symbols for node in (*nodes, *hypotheses))))
        self.chance = sort_by_chance(self.hypotheses, nodes)
        sets = [fact.element for fact in hypotheses if isinstance(fact, e.InSet) and is_variable(fact.element)]
        declared = [fact.subject for fact in hypotheses if isinstance(fact, e.HasProperty) and fact.name == "integer"]
        whole = frozenset().union(*(subject.symbols for subject in declared if is_whole_symbol(subject)))
        self.integers = whole.difference(map(e.base_symbol, sets))
        self.whole = whole.union(map(e.base_symbol, sets))
        self.conditions = conditions_in(nodes)
        self.requirements = _ordered(self.chance.certain)
        self._intervals: dict[tuple[int, bool], tuple[Sizes, dict[tuple[e.Symbol, int], Interval]]] = {}

    @cached_property
    def landmarks(self) -> list[fmpq]:
        return landmarks([*self.nodes, *self.hypotheses])

    @cached_property
    def domain(self) -> list[e.Statement]:
        """What the logarithms and roots ask of their arguments. It only steers: evaluation decides what is defined."""
        wishes: list[e.Statement] = []
        for part in (part for node in (*self.nodes, *self.hypotheses) for part in parts_outside(node, e.At | e.Binder)):
            match part:
                case e.Apply(function, operand):
                    wishes += [
                        relation(operand, operator, bound * e.Ones(*operand.axes) if bound and operand.shape else bound)
                        for operator, bound in e.FUNCTIONS[function].domain
                    ]
                case e.Power(base, exponent) if exponent.symbols or not isinstance(exponent, e.Number | e.Negate):
                    wishes.append(relation(base, ">", 0))
                case e.Power(base, e.Number(value)) if not value.is_Integer:
                    wishes.append(relation(base, ">", 0))
                case e.Operation("eigenvalues" | "eigenvalue_max" | "eigenvalue_min", (matrix,)):
                    wishes.append(e.HasProperty(matrix, "real_spectrum"))
                case e.Operation("sqrtm" | "logm" | "matrix_power", (matrix, *_)):
                    wishes.append(e.HasProperty(matrix, "principal_root"))
                case e.Operation("binomial", (top, bottom)) if top.axes == bottom.axes:
                    wishes += [relation(top, ">=", bottom), relation(bottom, ">=", 0)]
        return [wish for wish in dict.fromkeys(reversed(wishes)) if wish.symbols]

    @cached_property
    def _requirements_in_domain(self) -> list[Requirement]:
        random = {*self.chance.random, *(symbol for symbol, _ in self.chance.ties)}
        return _ordered([*self.chance.certain, *(wish for wish in self.domain if random.isdisjoint(wish.symbols))])

    def point(self, recipe: Recipe, budget: Budget) -> Evaluator:
        """An evaluator at the point. Raises `NoValue` if these draws lead to none."""
        drawer = Drawer(recipe.style, recipe.seed, self.landmarks if recipe.style is Style.LANDMARK else ())
        shapes = [recipe.sizes.shape(symbol) for symbol in self.symbols]
        budget.spend(200 + sum(30 + 15 * math.prod(shape) for shape in shapes))
        values = {
            symbol: recipe.start[symbol].copy() if recipe.start else drawer.entries(*shape)
            for symbol, shape in zip(self.symbols, shapes, strict=True)
        }
        if not recipe.start and recipe.seed % 3:
            values |= {symbol: values[symbol] * fmpq(1, 10 ** (recipe.seed % 3)) for symbol in self.chance.couplings}
        point = Point(recipe.sizes, values, self.whole, rules=self.rules)
        key = id(recipe.sizes), recipe.in_domain
        if key not in self._intervals:
            facts = self.hypotheses + self.chance.certain + (self.domain if recipe.in_domain else [])
            self._intervals[key] = recipe.sizes, intervals(facts, Evaluator(point, budget))
        bounds = self._intervals[key][1]
        for symbol in in_order(self.integers) if not recipe.start else ():
            for position, value in enumerate(values[symbol].flat):
                values[symbol].flat[position] = bounds.get((symbol, position), Interval()).integer(value, drawer)
        if self.conditions and not recipe.start and recipe.seed % 3:
            meet_at_some_places(self.conditions, Evaluator(point, budget), drawer)
        for (symbol, position), interval in bounds.items():
            values[symbol].flat[position] = interval.fitted(values[symbol].flat[position], drawer)
        settler = Settler(Evaluator(point, budget), drawer, self.guards, bounds, integers=self.integers)
        requirements = self._requirements_in_domain if recipe.in_domain else self.requirements
        if recipe.seed % 4 == 3:  # an equation that is met early can leave no room for a later one
            requirements = sorted(requirements, key=lambda wanted: (wanted.stage, drawer.random.random()))
        at = settler.settle(requirements)
        return self._with_law(at, drawer, bounds, recipe.dependence) if self.chance.uncertain else at

    def _with_law(
        self, at: Evaluator, drawer: Drawer, bounds: dict[tuple[e.Symbol, int], Interval], dependence: Dependence
    ) -> Evaluator:
        try:
            variates, law = LawBuilder(self.chance, at, drawer, self.guards, bounds).build(dependence)
        except Undefined:
            if not self.chance.naming:
                raise
            # No law has the moments that were drawn, so let a law give them.
            rest = replace(
                self.chance, moments=[fact for fact in self.chance.moments if fact not in self.chance.naming]
            )
            variates, law = LawBuilder(rest, at, drawer, self.guards, bounds).build(dependence)
        for symbol, fact in self.chance.ties:
            inner = Evaluator(replace(at.point, variates=variates, law=law), at.budget).at_random
            system = System([Equation(difference(fact.left, fact.right), self.guards)], [symbol], inner)
            solved = system.solve_by_pivots(range(len(system.start)))
            if solved is None:
                raise Unmet(fact)
            variates = variates | solved
        outcome = {
            number: drawer.random.choice(source.outcomes)[0] if source.outcomes else drawer.number()
            for number, source in enumerate(law.sources)
            if isinstance(source, Basic)
        }
        drawn = {
            symbol: matrices.each(lambda entry: given(entry, outcome), value) for symbol, value in variates.items()
        }
        at = Evaluator(replace(at.point, values=at.values | drawn, variates=variates, law=law), at.budget)
        unmet = [fact for fact in self.chance.uncertain if not meets(fact, at.at_random, self.guards)]
        if unmet and all(fact in self.chance.moments for fact in unmet):
            # A higher moment such as 𝔼[x⁴] = κ cannot shape the law, but the law can give κ.
            others = (fact.symbols for fact in self.chance.uncertain if fact not in unmet)
            settler = Settler(at, drawer, self.guards, bounds, frozenset(variates).union(*others))
            at = settler.settle(_ordered([*self.chance.certain, *unmet]))
        elif unmet:
            raise Unmet(unmet[0])
        return at


def _ordered(hypotheses: Sequence[e.Statement]) -> list[Requirement]:
    found = [requirement(fact, hypotheses) for fact in hypotheses if is_required(fact)]
    return sorted(found, key=lambda wanted: (wanted.stage, len(wanted.hypothesis.symbols)))
