"""What a formula and its hypotheses say about chance, for the reader and the prover alike."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias, get_args

from derive.expressions.analysis import Covariance, Expectation
from derive.expressions.base import Expression, Node
from derive.expressions.forms import has
from derive.expressions.indexed import Entry, Member
from derive.expressions.leaves import Symbol
from derive.expressions.operations import Transpose
from derive.expressions.probability import (
    Average,
    ConditionalCovariance,
    ConditionalMean,
    Density,
    Distributed,
    Information,
    Probability,
    Takes,
)
from derive.expressions.statements import Gaussian, InSet, Relation, Statement

Mean = Expectation | Covariance | ConditionalMean | ConditionalCovariance
MEANS = get_args(Mean)
Chancy = Mean | Probability | Average | Information  # what has no value without a law
Measure: TypeAlias = tuple[str, int]  # its name, and how many parameters it has


def measure_of(item: Probability) -> Measure:
    return item.measure, len(item.parameters)


def is_variable(item: Node) -> bool:
    """Whether it is a symbol, or a part of one."""
    return isinstance(item, Symbol | Member) or (isinstance(item, Entry | Transpose) and is_variable(item.operand))


def has_means(item: Node) -> bool:
    return has(item, Mean)


def operands_of(mean: Any) -> tuple[Expression, ...]:
    return (mean.operand,) if isinstance(mean, Expectation | ConditionalMean) else (mean.left, mean.right)


def variables_in(*items: Node) -> frozenset[Symbol]:
    """The symbols of the variables that are given values."""
    parts = (part for item in items for part in item.walk() if isinstance(part, Takes))
    return frozenset[Symbol]().union(*(part.variable.symbols for part in parts))


def conditions_of(item: Node) -> frozenset[Symbol]:
    return variables_in(*getattr(item, "given", ()))


def outside_means(*items: Node) -> frozenset[Symbol]:
    """The symbols that stand outside all means and probabilities."""
    pending, seen, found = list(items), set(), set()
    while pending:
        item = pending.pop()
        if isinstance(item, Symbol):
            found.add(item)
        elif not isinstance(item, (*MEANS, Probability)) and id(item) not in seen:
            seen.add(id(item))
            pending += item.args
    return frozenset(found)


def tied_to(random: Iterable[Symbol], hypotheses: Sequence[Statement]) -> frozenset[Symbol]:
    """The random symbols, and any that a comparison ties to one: they may vary with it."""
    found = frozenset(random)
    comparisons = [
        fact for fact in hypotheses if isinstance(fact, InSet) or (isinstance(fact, Relation) and fact.operator != "!=")
    ]
    # 𝔼[y | x] = ax + b is about every value of x, and leaves a and b constant.
    ties = [outside_means(fact) - variables_in(fact) for fact in comparisons]
    while more := [tie for tie in ties if tie & found and not tie <= found]:
        found = found.union(*more)
    return found


def law_depending_on(symbol: Symbol, item: Node, hypotheses: Sequence[Statement]) -> Statement | None:
    """A hypothesis by which a mean or a probability in the item depends on a symbol, without showing it."""
    parts = [part for part in item.walk() if isinstance(part, (*MEANS, Probability))]
    varying = frozenset[Symbol]().union(*(part.symbols | variables_in(part) for part in parts))
    for fact in hypotheses if parts else ():
        laws = [part for part in fact.walk() if isinstance(part, (*MEANS, Probability, Gaussian, Distributed))]
        shown = [x.symbols for law in laws if isinstance(law, Probability) for x in law.parameters]
        is_hidden = symbol in fact.symbols.difference(variables_in(fact), *shown)
        if laws and is_hidden and (fact.symbols | variables_in(fact)) & varying - {symbol}:
            return fact
    return None


def without_conditions(item: Any) -> Any:
    """The plain form of a conditional mean or law, for where its conditions are constants."""
    match item:
        case ConditionalMean(operand):
            return Expectation(operand)
        case ConditionalCovariance(left, right):
            return Covariance(left, right)
        case Distributed(variable, law):
            return Gaussian(variable, *law.parameters) if law.name == "normal" else Distributed(variable, law)
    return item


def presupposed(*items: Node) -> tuple[Statement, ...]:
    """What the named densities need, to have a value: parameters in range, and a point in the support."""

    def visit(part: Node, bound: frozenset[Symbol], seen: set[int]) -> Iterator[Statement]:
        if id(part) not in seen:
            seen.add(id(part))
            needs = part.requires if isinstance(part, Density) else ()
            yield from (fact for fact in needs if fact.symbols and not fact.symbols & bound)
            for child in part.args:
                yield from visit(child, bound.union(part.bound), seen)

    return tuple(dict.fromkeys(fact for item in items for fact in visit(item, frozenset(), set())))
