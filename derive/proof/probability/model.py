"""What the hypotheses say of the joint law: what is independent of what, and which densities have a formula."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

from derive import expressions as e
from derive.errors import ShapeError
from derive.expressions.building import number
from derive.expressions.forms import bare, has
from derive.expressions.randomness import Chancy, Mean, is_variable, measure_of, variables_in
from derive.proof.integers import symbol_covered

Variables = frozenset[e.Expression]


class Separation(NamedTuple):
    """Groups that are mutually independent, given some variables."""

    groups: tuple[Variables, ...]
    given: Variables
    measure: tuple[str, int] | None = None  # None for the model, whatever its parameters


@dataclass(frozen=True)
class Formula:
    """A probability that is given for all values of the symbols in its `pattern`."""

    pattern: e.Probability
    value: e.Expression

    def at(self, wanted: e.Probability) -> e.Expression | None:
        """The value of a probability with the same variables on each side of the bar, or None."""
        mine = self.pattern
        if (mine.measure, len(mine.parameters)) != (wanted.measure, len(wanted.parameters)):
            return None
        if (len(mine.outcomes), len(mine.given)) != (len(wanted.outcomes), len(wanted.given)):
            return None
        values: dict[Any, e.Expression] = {}
        pairs = list(zip(mine.parameters, wanted.parameters, strict=True))
        for own, others in ((mine.outcomes, wanted.outcomes), (mine.given, wanted.given)):
            for takes in own:
                other = next((x for x in others if _same_variable(takes, x, values)), None)
                if not isinstance(takes, e.Takes) or not isinstance(other, e.Takes):
                    return None
                pairs.append((takes.value, other.value))
        own_values = {part.value for part in mine.walk() if isinstance(part, e.Takes) and part.value == part.variable}
        for pattern, value in pairs:
            is_general = pattern in own_values or pattern.symbols & self.value.symbols or pattern in mine.parameters
            if isinstance(pattern, e.Index) or (is_variable(pattern) and is_general):
                if values.setdefault(pattern, value) != value:
                    return None
            elif pattern != value:
                return None
        try:
            return e.substitute(self.value, {old: new for old, new in values.items() if old != new})
        except ShapeError:
            return None


def _same_variable(pattern: e.Node, other: e.Node, places: dict[Any, e.Expression]) -> bool:
    """An index of the pattern stands for any place."""
    if not isinstance(pattern, e.Takes) or not isinstance(other, e.Takes):
        return False
    first, second, found = pattern.variable, other.variable, dict(places)
    if first != second and not (
        first.symbols == second.symbols and first.axes == second.axes and type(first) is type(second)
    ):
        return False
    for mine, theirs in zip(first.args[1:], second.args[1:], strict=False):
        if (found.setdefault(mine, theirs) if isinstance(mine, e.Index) else mine) != theirs:
            return False
    places.update(found)
    return True


def has_chance(item: e.Node) -> bool:
    return has(item, Chancy)


def law_in(fact: e.Statement) -> e.Distributed | None:
    """The named law that a hypothesis gives to a variable, in whichever way it is written."""
    match fact:
        case e.Distributed():
            return fact
        case e.Gaussian(variable, mean, covariance):
            return e.Distributed(variable, e.Law("normal", (mean, covariance)))
        case e.Relation(e.Probability((e.Takes(variable, value),), given, e.MODEL, ()), "=", right):
            density = bare(right)
            if (
                isinstance(density, e.Density)
                and density.point == value
                and isinstance(value, e.Symbol | e.Entry | e.Member)
            ):
                own = [x for x in given if isinstance(x, e.Takes) and x.value == x.variable]
                if value not in density.law.walk() and len(own) == len(given):
                    return e.Distributed(variable, density.law, given)
    return None


def _factors(item: e.Expression) -> Iterator[e.Expression]:
    item = bare(item)
    yield from (x for side in item.args for x in _factors(side)) if isinstance(item, e.Multiply) else (item,)


def _plain_variables(parts: Sequence[e.Expression], events: bool) -> Variables | None:
    """None unless each stands for all values of its variable. For two events, that they happen says as much."""
    found = set()
    for part in parts:
        if events and isinstance(part, e.Event) and part.operator == "and":
            found |= set(part.operands)
        else:
            found.add(part.variable if isinstance(part, e.Takes) and isinstance(part.value, e.Symbol) else part)
    is_plain = all(isinstance(x, e.Symbol) for x in found) and (events or all(isinstance(x, e.Takes) for x in parts))
    return frozenset(found) if is_plain else None


def _separations_in(whole: e.Expression, product: e.Expression) -> Iterator[Separation]:
    """p(a, b, c) = p(a) p(b | a) p(c | b) says that c is independent of a, given b."""
    factors = [x for x in _factors(product) if isinstance(x, e.Probability)]
    if not isinstance(whole, e.Probability) or len(factors) < len(list(_factors(product))):
        return
    takes = {x for part in (whole, product) for x in part.walk() if isinstance(x, e.Takes)}
    is_general = len({x.variable for x in takes}) == len({x.value for x in takes}) == len(takes)
    if not is_general or any((x.measure, x.parameters) != (whole.measure, whole.parameters) for x in factors):
        return
    events = not takes and len(whole.symbols) == 2
    sides = [(_plain_variables(x.outcomes, events), _plain_variables(x.given, events)) for x in (whole, *factors)]
    (outcomes, known), *pending = sides
    if outcomes is None or known is None or any(None in pair for pair in pending):
        return
    found = []
    while pair := next((pair for pair in pending if pair[1] <= known and not pair[0] & known), None):  # type: ignore[operator]
        pending.remove(pair)
        found.append(Separation((pair[0], known - pair[1]), pair[1], measure_of(whole)))  # type: ignore[arg-type, operator]
        known |= pair[0]  # type: ignore[operator]
    if not pending and known == outcomes | sides[0][1]:  # type: ignore[operator]
        yield from (separation for separation in found if all(separation.groups))


class Model:
    def __init__(self, facts: Sequence[e.Statement]) -> None:
        self.facts, self.random = facts, e.random_symbols(facts)
        self.laws = [law for fact in facts if (law := law_in(fact))]
        self.separations = [separation for fact in facts for separation in self._separations(fact)]
        self.formulas = [formula for fact in facts if (formula := self._formula(fact))]
        self.runs = [
            fact for fact in facts if isinstance(fact, e.Independent | e.IndependentGiven) and fact.free_indices
        ]
        self.listed = dict(filter(None, map(_listed_values, facts)))
        few = [fact.element for fact in facts if isinstance(fact, e.InSet) and not any(x.symbols for x in fact.values)]
        few += [fact.variable for fact in facts if isinstance(fact, e.Valued) and fact.index]
        self.finite = set(map(symbol_covered, [*few, *self.listed])) - {None}  # each has finitely many values
        about = [fact for fact in facts if has_chance(fact) or fact.symbols & self.random]
        shown = [x for fact in about for x in fact.walk() if isinstance(x, e.Probability)]
        named = self.random.union(variables_in(*facts), *(x.symbols for part in shown for x in part.parameters))
        # The laws may depend on these, though no probability shows it.
        self.hidden = sorted(frozenset[e.Symbol]().union(*(fact.symbols for fact in about)) - named, key=str)

    def is_regular(self, measure: tuple[str, int]) -> bool:
        return measure[0] == e.MODEL and e.REGULAR in self.facts

    @staticmethod
    def _separations(fact: e.Statement) -> Iterator[Separation]:
        match fact:
            case e.Independent(variables) if not fact.free_indices:
                yield Separation(tuple(frozenset({x}) for x in variables), frozenset())
            case e.IndependentGiven(groups, given) if not fact.free_indices:
                yield Separation(tuple(map(frozenset, groups)), frozenset(given))
            case e.Relation(left, "=", right):
                yield from (*_separations_in(bare(left), right), *_separations_in(bare(right), left))

    def _formula(self, fact: e.Statement) -> Formula | None:
        if law := law_in(fact):
            unsaid = (law.law.symbols & self.random) - variables_in(*law.given)
            pattern = e.Probability((e.Takes(law.variable, law.variable),), law.given)
            return (
                Formula(pattern, e.Density(law.law, law.variable)) if is_variable(law.variable) and not unsaid else None
            )
        match fact:
            case e.Relation(e.Probability() as left, "=", right):
                others = {measure_of(x) for x in right.walk() if isinstance(x, e.Probability)}
                is_named = isinstance(right, e.Symbol) or has(right, Mean)
                if (
                    measure_of(left) not in others
                    and not is_named
                    and all(isinstance(x, e.Takes) for x in left.outcomes)
                ):
                    return Formula(left, right)
        return None

    def expanded(self, joint: e.Probability) -> e.Expression | None:
        """A joint probability of `Takes` alone, through ones of fewer variables. None if nothing is known of it."""

        def of(parts: Sequence[e.Expression]) -> e.Expression:
            return replace(joint, outcomes=tuple(parts)) if parts else number(1)

        parts = joint.outcomes
        for formula in self.formulas:
            for outcomes in itertools.combinations(parts, len(formula.pattern.outcomes)):
                rest = tuple(x for x in parts if x not in outcomes)
                if value := formula.at(replace(joint, outcomes=outcomes, given=rest)):
                    return value * of(rest)
        for takes in (x for x in parts if isinstance(x, e.Takes)):
            rest, values = tuple(x for x in parts if x != takes), self.listed.get(takes.variable, ())
            stated = {x.value for formula in self.formulas for x in formula.pattern.outcomes if isinstance(x, e.Takes)}
            if values and takes.value == max(values, key=lambda value: value not in stated):
                others = (of((*rest, replace(takes, value=value))) for value in values if value != takes.value)
                return reduce(lambda total, other: total - other, others, of(rest))
        return self._across_an_index(joint, of)

    def _across_an_index(self, joint: e.Probability, of: Any) -> e.Expression | None:
        """p(x₁, …, xₙ, θ) as p(θ) ∏ p(xᵢ | θ)."""
        for fact in self.runs if joint.measure == e.MODEL else ():
            groups, given = (
                ([(x,) for x in fact.variables], ()) if isinstance(fact, e.Independent) else (fact.groups, fact.given)
            )
            if (
                len(groups) > 1
                or len(groups[0]) > 1
                or len(fact.free_indices) > 1
                or any(x.free_indices for x in given)
            ):
                continue
            (member,), (index,) = groups[0], fact.free_indices
            for part in joint.outcomes:
                rest = tuple(x for x in joint.outcomes if x != part)
                if {getattr(x, "variable", None) for x in rest} != set(given) or not is_variable(member):
                    continue
                if isinstance(part, e.Takes) and isinstance(part.value, e.Symbol) and {part.variable} == member.symbols:
                    own = e.fresh(index, joint.free_indices)
                    one = e.substitute(member, {index: own})
                    part = e.Product(e.Takes(one, e.substitute(one, {part.variable: part.value})), own)
                if isinstance(part, e.Product) and isinstance(part.body, e.Takes):
                    with contextlib.suppress(ShapeError):
                        if part.body.variable == e.substitute(member, {index: part.index}):
                            return replace(part, body=of((part.body, *rest)) / of(rest)) * of(rest)
        return None


def _listed_values(fact: e.Statement) -> tuple[e.Expression, tuple[e.Expression, ...]] | None:
    """y ∈ {0, 1}, or P(y = 0) + P(y = 1) = 1."""
    match fact:
        case e.InSet(variable, values):
            pass
        case e.Relation(e.Add(terms), "=", e.Number(1)):
            found = [
                x.outcomes[0] for x in terms if isinstance(x, e.Probability) and x == e.Probability(x.outcomes[:1])
            ]
            takes = [x for x in found if isinstance(x, e.Takes)]
            if len(takes) < len(terms) or len({x.variable for x in takes}) > 1:
                return None
            variable, values = takes[0].variable, tuple(x.value for x in takes)
        case _:
            return None
    is_plain = all(isinstance(value, e.Number) for value in values) and len(set(values)) == len(values)
    return (variable, values) if is_plain and variable.is_scalar else None
