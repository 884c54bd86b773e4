"""Inequalities of probability: the parts of a claim that cannot be negative, and those of Jensen and Markov."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.building import number, relation
from derive.expressions.forms import bare
from derive.proof.analysis.convexity import SHAPES

Holds = Callable[[e.Statement], bool]
_MOST_VARIABLES, _MOST_EVENTS = 4, 4


def non_negative_parts(claim: e.Relation, facts: Sequence[e.Statement]) -> Iterator[e.Expression]:
    parts = list(dict.fromkeys(claim.walk()))
    chances = [
        x
        for x in parts
        if isinstance(x, e.Probability) and all(isinstance(t, e.Takes) for t in (*x.outcomes, *x.given))
    ]
    discrete = {fact.variable for fact in facts if isinstance(fact, e.Valued) and fact.discrete}
    for part in chances:
        if all(getattr(takes, "variable", None) in discrete for takes in part.outcomes):
            yield 1 - part  # type: ignore[misc]
    yield from _ways_events_turn_out(claim, facts)
    yield from _of_information(parts, discrete)
    for fact in facts if any(isinstance(part, e.MutualInformation | e.Entropy) for part in parts) else ():
        if isinstance(fact, e.IndependentGiven) and len(fact.groups) == 2 and not fact.free_indices:
            yield -e.MutualInformation(*(tuple(e.Takes(x, x) for x in group) for group in (*fact.groups, fact.given)))
    yield from _divergences(chances)
    yield from _variances(parts)


def _ways_events_turn_out(claim: e.Relation, facts: Sequence[e.Statement]) -> Iterator[e.Expression]:
    binary = {x.element for x in facts if isinstance(x, e.InSet) and set(x.values) == {number(0), number(1)}}
    events = sorted((x for x in claim.symbols & e.random_symbols(facts) if x in binary and x.is_scalar), key=str)
    for way in (
        itertools.product(*((x, e.Event("not", (x,))) for x in events)) if 0 < len(events) <= _MOST_EVENTS else ()
    ):
        yield e.Probability(way)


def _of_information(parts: list[e.Node], discrete: set[e.Expression]) -> Iterator[e.Expression]:
    """Shannon's inequalities all follow from these."""
    measures = [x for x in parts if isinstance(x, e.Entropy | e.MutualInformation)]
    variables = list(
        dict.fromkeys(e.Takes(t.variable, t.variable) for x in measures for t in x.walk() if isinstance(t, e.Takes))
    )
    if len(variables) > _MOST_VARIABLES or not all(isinstance(takes.variable, e.Symbol) for takes in variables):
        return
    for takes in (takes for takes in variables if takes.variable in discrete):
        yield e.Entropy(e.Probability((takes,), tuple(x for x in variables if x != takes)))
    for first, second in itertools.combinations(variables, 2):
        rest = [x for x in variables if x not in (first, second)]
        for given in (given for count in range(len(rest) + 1) for given in itertools.combinations(rest, count)):
            yield e.MutualInformation((first,), (second,), given)


def _divergences(chances: list[e.Probability]) -> Iterator[e.Expression]:
    """Of each law in the claim from each other law of the same variables, given the rest."""
    for weight, other in itertools.permutations(chances, 2):
        mine = {x.variable for x in weight.outcomes if isinstance(x, e.Takes)}
        theirs = [x for x in (*other.outcomes, *other.given) if isinstance(x, e.Takes)]
        if mine <= {x.variable for x in theirs}:
            rest = tuple(x for x in theirs if x.variable not in mine)
            with contextlib.suppress(InputError):
                divergence = e.Divergence(weight, replace(other, outcomes=weight.outcomes, given=rest))
                if not any(
                    x.symbols.intersection(divergence.bound)
                    for x in (*rest, *weight.given, *weight.parameters, *other.parameters)
                ):
                    yield divergence


def _variances(parts: list[e.Node]) -> Iterator[e.Expression]:
    for part in parts:
        if isinstance(part, e.ConditionalMean) and part.is_scalar:
            yield e.Expectation(e.ConditionalCovariance(part.operand, part.operand, part.given))
        if isinstance(part, e.Covariance | e.ConditionalCovariance) and part.is_scalar and part.left == part.right:
            yield part
    errors = [
        x.operand.base for x in parts if isinstance(x, e.Expectation) and isinstance(x.operand, e.Power) and x.is_scalar
    ]
    yield from (e.Expectation((first - second) ** 2) for first, second in itertools.combinations(errors, 2))


def jensen(claim: e.Relation, holds: Holds) -> Iterator[e.Relation]:
    for mean in (
        x for x in dict.fromkeys(claim.walk()) if isinstance(x, e.Expectation | e.ConditionalMean) and x.is_scalar
    ):
        match bare(mean.operand):
            case e.Apply(name, inner) if name in SHAPES:
                way, needs_sign = SHAPES[name].way, bool(e.FUNCTIONS[name].domain)
            case e.Power(inner, e.Number(value)) if value >= 1 or value < 0:
                way, needs_sign = 1, value % 2 != 0 or value < 0
            case e.Divide(e.Number(1), inner):
                way, needs_sign = 1, True
            case _:
                continue
        centre = replace(mean, operand=inner)
        if not needs_sign or holds(relation(inner, ">", 0)):
            outer = bare(mean.operand).map_children(lambda child: centre if child is inner else child)  # noqa: B023
            yield e.Relation(mean, ">=" if way > 0 else "<=", outer)


def tails(
    chance: e.Probability, claim: e.Relation, random: frozenset[e.Symbol], holds: Holds
) -> Iterator[e.Expression]:
    """Upper bounds on P(Y ≥ t), by Markov's inequality for Y, its square, or a multiple of it under exp."""
    match chance:
        case e.Probability((e.Indicator(e.Relation(level, "<" | "<=", size)),), (), e.MODEL, ()) if (
            size.symbols & random and not level.symbols & random
        ):
            pass
        case e.Probability((e.Indicator(e.Relation(size, ">" | ">=", level)),), (), e.MODEL, ()) if (
            not level.symbols & random
        ):
            pass
        case _:
            return
    if holds(relation(level, ">", 0)):
        inner = bare(size)
        if holds(relation(size, ">=", 0)):
            yield e.Expectation(size) / level
        yield (
            e.Expectation((inner.operand if isinstance(inner, e.Apply) and inner.function == "abs" else size) ** 2)
            / level**2
        )
    for mean in (x for x in claim.walk() if isinstance(x, e.Expectation)):
        match bare(mean.operand):
            case e.Apply("exp", e.Multiply(rate, other)) if (
                other == size and not rate.symbols & random and holds(relation(rate, ">=", 0))
            ):
                yield e.Apply("exp", -(rate * level)) * mean
