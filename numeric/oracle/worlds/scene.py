"""Sort the hypotheses of a claim about probabilities by how a world meets them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.building import count, number
from derive.expressions.forms import bare, has
from derive.expressions.randomness import Chancy, Mean, measure_of, variables_in
from numeric.oracle.points.requirements import is_variable
from numeric.oracle.values.point import in_order
from numeric.oracle.worlds.parts import MODEL, Independence, mentions, outside_chance, takes_in
from numeric.oracle.worlds.stated import Kind, Stated, as_outcomes, named_by, stated_by

_SPARE_VALUES = 3


def is_only_pairwise(sets: Sequence[frozenset[e.Symbol]], stated: Sequence[frozenset[e.Symbol]]) -> bool:
    """Whether three variables are together in pairs in the sets, but never all in one of those stated."""
    triples = map(frozenset, itertools.combinations(frozenset[e.Symbol]().union(*sets), 3))
    return any(
        all(any(triple - {left_out} <= each for each in sets) for left_out in triple)
        and not any(triple <= each for each in stated)
        for triple in triples
    )


def needs_world(nodes: Sequence[e.Node], facts: Sequence[e.Statement]) -> bool:
    """Otherwise `chance` does it, which can meet any hypotheses on means and covariances, but knows no more laws."""
    parts = [part for node in (*nodes, *facts) for part in node.walk()]
    beyond = e.Takes | e.Average | e.Information | e.ConditionalMean | e.ConditionalCovariance
    if any(isinstance(part, beyond | e.Distributed | e.IndependentGiven | e.Valued) for part in parts):
        return True
    random = e.random_symbols(facts)
    if any(
        isinstance(x, e.Gaussian) and (outside_chance(x.mean) | outside_chance(x.covariance)) & random for x in facts
    ):
        return True
    pairs = [fact.symbols for fact in facts if isinstance(fact, e.Independent)]
    if len(pairs) > 2 and is_only_pairwise(pairs, pairs) and not any(has(fact, Mean) for fact in facts):
        return True
    if not (chances := [part for part in parts if isinstance(part, e.Probability)]):
        return False
    is_simple = all(measure_of(part) == MODEL for part in chances) and not any(has(f, e.Probability) for f in facts)
    has_events = any(isinstance(fact, e.InSet) and fact.symbols & random for fact in facts)
    return has_events or not (is_simple and any(has(fact, Mean) for fact in facts))


class Scene:
    """The variables of some nodes, and what the hypotheses that are linked to them say."""

    def __init__(self, nodes: Sequence[e.Node], facts: Sequence[e.Statement], coarse: bool) -> None:
        self.nodes, self.facts = nodes, facts
        self.parts = [part for node in (*facts, *nodes) for part in node.walk()]
        self.parts += [x for part in self.parts if isinstance(part, e.Information) for x in part.average.walk()]
        self.random = e.random_symbols(facts)
        self.stated: list[Stated] = []
        self.independences = [fact for fact in facts if isinstance(fact, Independence)]
        self.valued = [fact for fact in facts if isinstance(fact, e.Valued)]
        self.constraints: list[e.Statement] = []  # on probabilities and means, for all values of the variables
        self.naming: list[e.Statement] = []  # each gives a symbol the value of a probability or a mean
        self.plain = [fact for fact in facts if not has(fact, Chancy) and isinstance(fact, _PLAIN)]
        self.checked_too: list[e.Statement] = []  # stated moments, which their law may fail to have
        self.coarse = coarse  # a named law is replaced by a few of its values, which can refute nothing
        self._sort()
        self.measures = list(
            dict.fromkeys([MODEL, *(measure_of(x) for x in self.parts if isinstance(x, e.Probability))])
        )
        self.hidden = frozenset[e.Symbol]().union(*(part.uses - part.bound for part in self.stated))
        # What a law depends on without saying so, and is never itself an outcome, is only a parameter.
        outcomes = variables_in(*(x for part in self.parts if isinstance(part, e.Probability) for x in part.outcomes))
        self.variables = self.random | outcomes | (variables_in(*nodes, *facts) - self.hidden)
        self._refuse_what_a_few_values_cannot_show()

    def counts_values_of(self, variable: e.Expression) -> bool:
        """Whether a claim with a sum over it may depend on how many values it has, as with a factor Kⁿ."""
        limits = frozenset[e.Symbol]().union(*(x.symbols for x in self.plain if x.symbols & variable.symbols))
        is_summed = any(isinstance(x, e.Series) and x.variable.symbols == variable.symbols for x in self.parts)
        return is_summed and any(has(x, e.Count) or x.symbols & limits - self.variables for x in self.nodes)

    def _sort(self) -> None:
        rest = [
            fact
            for fact in self.facts
            if fact not in self.plain and not isinstance(fact, Independence | e.Valued | e.Random)
        ]
        claimed = frozenset[e.Symbol]().union(*(node.symbols for node in self.nodes))
        found = {fact: replace(part, particular=claimed) for fact in rest if (part := stated_by(fact, self.random))}
        for part in found.values():
            if part.kind is not Kind.MOMENTS:
                self._admit(part)
        self._find_ties()
        moments = [part for part in found.values() if part.kind is Kind.MOMENTS]
        for variable in dict.fromkeys(part.outcomes for part in moments):
            self._admit_moments([part for part in moments if part.outcomes == variable])
        used = {fact for part in self.stated for fact in part.facts}
        shaping = frozenset[e.Symbol]().union(
            *(part.uses for part in self.stated), variables_in(*self.facts), self.random
        )
        for fact in (fact for fact in rest if fact not in used):
            name = named_by(fact)
            (self.naming if name and name not in shaping else self.constraints).append(fact)
            shaping |= {name} if name else set()

    def _admit(self, new: Stated) -> bool:
        """Unless its variables have a law of another form, or it would make them depend on themselves."""
        others = [old for old in self.stated if old.measure == new.measure]
        for old in (old for old in others if old.targets & new.targets):
            is_same = (old.targets, variables_in(*old.given)) == (new.targets, variables_in(*new.given))
            if not is_same or (old.outcomes, old.given) == (new.outcomes, new.given):
                return False
        above = set(variables_in(*new.given) | (new.uses - new.bound)) - new.targets
        while more := {x for old in others if old.targets & above for x in variables_in(*old.given) | old.uses} - above:
            above |= more
        if above & new.targets:
            return False
        self.stated.append(new)
        return True

    def _find_ties(self) -> None:
        """An equation makes a variable a function of random ones, which may in turn tie another."""
        equations = [fact for fact in self.plain if isinstance(fact, e.Relation) and fact.operator == "="]
        for fact in equations * len(equations):
            sides = [(fact.left, fact.right), (fact.right, fact.left)]
            for side, value in sorted(sides, key=lambda pair: bool(pair[0].symbols & self.random)):
                is_new = not any(fact in old.facts or old.targets & side.symbols for old in self.stated)
                outcomes = (
                    is_new and value.symbols & self.random and not value.symbols & side.symbols and as_outcomes(side)
                )
                if outcomes and self._admit(Stated(Kind.TIE, outcomes, (), (value,), (fact,))):
                    self.random |= side.symbols

    def _admit_moments(self, parts: list[Stated]) -> None:
        first, symbols = parts[0], parts[0].targets
        outcomes = variables_in(*(x for part in self.parts if isinstance(part, e.Probability) for x in part.outcomes))
        is_bounded = any(
            fact.symbols & symbols and not any(fact in x.facts for x in self.stated) for fact in self.plain
        )
        if symbols & outcomes or is_bounded or all(named_by(part.facts[0]) and not part.given for part in parts):
            return
        mean, covariance = (next((part for part in parts if part.content[n] is not None), None) for n in (0, 1))
        used = [part for part in (mean, covariance) if part]
        given = tuple(dict.fromkeys(takes for part in used for takes in part.given))
        content = mean and mean.content[0], covariance and covariance.content[1]
        facts = tuple(fact for part in used for fact in part.facts)
        if self._admit(replace(first, given=given, content=content, facts=facts)):
            self.checked_too += facts

    @property
    def has_named_laws(self) -> bool:
        return any(part.kind is Kind.LAW for part in self.stated)

    def _refuse_what_a_few_values_cannot_show(self) -> None:
        """A variable without a named law has a few values, so its density has no slope that an integral would see."""
        named = frozenset[e.Symbol]().union(*(part.targets for part in self.stated if part.kind is Kind.LAW))
        for part in self.parts:
            if isinstance(part, e.Derivative) and has(part.body, Chancy):
                edges = [x for x in part.body.walk() if isinstance(x, e.Indicator)]
                ends = [end for x in part.body.walk() if isinstance(x, e.Accumulation) for end in (x.lower, x.upper)]
                if any(edge and e.base_symbol(part.variable) in edge.symbols for edge in (*edges, *ends)):
                    raise UnsupportedError("the numeric check cannot differentiate a distribution function")
            if isinstance(part, e.Integral | e.Average) and variables_in(part) - named:
                slopes = [x for x in part.body.walk() if isinstance(x, e.Derivative) and has(x, e.Probability)]
                moved = [x.value for x in takes_in(part.body) if not is_variable(x.value)]
                if any(x.symbols & set(part.bound) for x in (*(slope.variable for slope in slopes), *moved)):
                    raise UnsupportedError(f"the numeric check cannot shift or differentiate a density inside {part}")

    @cached_property
    def names(self) -> list[e.Expression]:
        """Each way in which a variable, or a part of one, is named."""
        found = [part.variable for part in self.parts if isinstance(part, e.Takes | e.Random | e.Valued)]
        found += [takes.variable for part in self.stated for takes in takes_in(*part.outcomes)]
        for fact in self.independences:
            groups = (fact.variables,) if isinstance(fact, e.Independent) else (*fact.groups, fact.given)
            found += [part for group in groups for part in group]
        return [name for name in dict.fromkeys(found) if is_variable(name) and name.symbols <= self.variables]

    @cached_property
    def values(self) -> list[e.Takes]:
        """The values that variables are given anywhere."""
        return list(
            dict.fromkeys(
                takes_in(*self.nodes, *self.facts, *(x for part in self.stated for x in part.outcomes + part.given))
            )
        )

    @cached_property
    def discrete(self) -> frozenset[e.Symbol]:
        found = [fact.variable for fact in self.valued if fact.discrete]
        found += [
            fact.args[0] for fact in self.plain if isinstance(fact, e.InSet) or getattr(fact, "name", "") == "integer"
        ]
        summed = {part.variable for part in self.parts if isinstance(part, e.Series)}
        found += [part.variable for part in self.values if part.value.symbols & summed]
        laws = [part for part in self.stated if part.kind is Kind.LAW and part.content[0].family.discrete]
        return frozenset[e.Symbol]().union(*(part.symbols for part in found), *(part.targets for part in laws))

    @cached_property
    def continuous(self) -> frozenset[e.Symbol]:
        found = [fact.variable for fact in self.valued if not fact.discrete]
        integrated = {part.variable for part in self.parts if isinstance(part, e.Integral)}
        found += [part.variable for part in self.values if part.value.symbols & integrated]
        ties = [part for part in self.stated if part.kind is Kind.TIE and part.targets & variables_in(*self.nodes)]
        found += [part.content[0] for part in ties]
        return (frozenset[e.Symbol]().union(*(part.symbols for part in found)) & self.variables) - self.discrete

    @cached_property
    def is_smooth(self) -> bool:
        """Whether densities must vary smoothly between the few values that sums run over."""
        moves = e.Derivative | e.Limit | e.Optimum | e.At
        return bool(self.stated or self.continuous) or any(isinstance(part, moves) for part in self.parts)

    @cached_property
    def spares(self) -> dict[e.Symbol, list[e.Symbol]]:
        """Further symbols that the sampler draws for each variable, to be its other values."""
        exact = (
            part.targets
            for part in self.stated
            if part.kind is Kind.TIE
            or (
                part.kind is Kind.LAW
                and not self.coarse
                and not any(x.value != x.variable for x in takes_in(*part.given))
            )
        )
        return {
            symbol: [replace(symbol, name=f"{symbol.name} {n}") for n in range(_SPARE_VALUES)]
            for symbol in in_order(self.variables.difference(*exact))
        }

    @cached_property
    def ordinary(self) -> list[e.Statement]:
        """What the sampler must meet before there is a world."""
        facts = [*self.plain, *self._of_laws()]
        drawn = self.spares.keys()
        shaping = [
            fact
            for fact in facts
            if fact.symbols & drawn
            and not isinstance(fact, e.InSet)
            and (getattr(fact, "operator", "") != "=" or _is_structure(fact))
        ]
        shaping += [
            fact
            for fact in facts
            if isinstance(fact, e.InSet)
            and fact.symbols & drawn
            and fact.symbols <= self.discrete
            and len(fact.values) > 1
        ]
        for n in range(_SPARE_VALUES):
            facts += [
                e.substitute(fact, {symbol: spares[n] for symbol, spares in self.spares.items()}) for fact in shaping
            ]
        return list(dict.fromkeys(facts))

    def _of_laws(self) -> Iterator[e.Statement]:
        """What the laws ask of their parameters, and of the values that their variables are given."""
        free = frozenset[e.Symbol]().union(*(node.symbols for node in self.nodes))
        laws = [part for part in self.stated if part.kind is Kind.LAW]
        for part in laws:
            family = part.content[0].family
            needs = family.requires() if not isinstance(part.facts[0], e.Gaussian) else (_semidefinite(family.spread),)
            yield from (fact for fact in needs if fact.symbols and not has(fact, Chancy))
            for takes in self.values if len(part.outcomes) == 1 else ():
                is_whole = takes.variable.symbols == part.targets and takes.variable.axes == family.axes()
                if is_whole and is_variable(takes.value) and takes.value.symbols <= free | part.targets:
                    yield from (fact for fact in family.support(takes.value) if not has(fact, Chancy))
        for valued in (fact for fact in self.valued if fact.index):
            for takes in (takes for takes in self.values if takes.variable.symbols == valued.variable.symbols):
                if is_variable(takes.value) and valued.index:
                    yield e.HasProperty(takes.value, "integer")
                    yield e.Relation(takes.value, ">=", number(valued.index.start))
                    yield e.Relation(takes.value, "<=", count(valued.index.size + valued.index.start - 1))

    @cached_property
    def symbols(self) -> list[e.Symbol]:
        spares = (spare for group in self.spares.values() for spare in group)
        return in_order(frozenset(spares).union(*map(mentions, (*self.nodes, *self.facts))))

    @cached_property
    def sure(self) -> list[e.Statement]:
        """What must hold of the random variables in every outcome."""
        ties = {fact for part in self.stated for fact in part.facts}
        return [fact for fact in self.plain if fact.symbols & self.random and fact not in ties]


_PLAIN = e.Relation | e.InSet | e.HasProperty


def _semidefinite(spread: e.Expression) -> e.Relation:
    return (
        e.Relation(spread, ">=", number(0)) if spread.is_scalar else e.Relation(spread, "succeq", e.Zeros(*spread.axes))
    )


def _is_structure(fact: e.Statement) -> bool:
    """An equation on one array alone, such as that its entries add up to 1, which leaves it many values."""
    return len(fact.symbols) == 1 and not any(
        is_variable(bare(side)) and not other.symbols for side, other in (fact.args, fact.args[::-1])
    )
