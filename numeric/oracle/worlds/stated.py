"""The hypotheses that give the law of some variables, in any of their forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

from derive import expressions as e
from derive.expressions.building import number
from derive.expressions.forms import bare, has
from derive.expressions.randomness import Chancy, Mean, Measure, measure_of, variables_in
from numeric.oracle.points.requirements import is_variable
from numeric.oracle.worlds.parts import MODEL, takes_in


class Kind(Enum):
    LAW = auto()
    FORMULA = auto()  # for the density
    PROPORTION = auto()  # a formula that lacks a constant factor
    TIE = auto()  # the variable is a function of others
    MOMENTS = auto()


@dataclass(frozen=True, eq=False)
class Stated:
    """A hypothesis that gives the law of some variables, given others."""

    kind: Kind
    outcomes: tuple[e.Expression, ...]
    given: tuple[e.Expression, ...]
    content: tuple[Any, ...]  # a `Law`, a formula, or a mean and a covariance of which either may be None
    facts: tuple[e.Statement, ...]
    measure: Measure = MODEL
    parameters: tuple[e.Expression, ...] = ()
    particular: frozenset[e.Symbol] = frozenset()  # the symbols that the claim has too

    @cached_property
    def targets(self) -> frozenset[e.Symbol]:
        return variables_in(*self.outcomes)

    @cached_property
    def uses(self) -> frozenset[e.Symbol]:
        return frozenset[e.Symbol]().union(*(part.symbols for part in self.content if part is not None))

    @cached_property
    def bound(self) -> frozenset[e.Symbol]:
        """The symbols that stand for any value, as the k of P(X = k) = pᵏ, and not for one that the claim has."""
        takes = [part for part in takes_in(*self.outcomes, *self.given) if is_variable(part.value)]
        named = [
            part.value
            for part in takes
            if part.value == part.variable or part.value.symbols & self.uses or not part.value.symbols & self.particular
        ]
        return frozenset(e.base_symbol(value) for value in (*named, *filter(is_variable, self.parameters)))


def as_outcomes(variable: e.Expression) -> tuple[e.Expression, ...] | None:
    """A variable, or a column of them, as outcomes."""
    variable = bare(variable)
    if isinstance(variable, e.Block) and variable.cols is None:
        parts = [as_outcomes(row[0]) for row in variable.blocks]
        return None if None in parts else tuple(takes for part in parts for takes in part or ())
    return (e.Takes(variable, variable),) if is_variable(variable) else None


def _as_takes(parts: Sequence[e.Expression], random: frozenset[e.Symbol]) -> tuple[e.Expression, ...] | None:
    """None if some event does not just give a variable a value."""
    found: list[e.Expression] = []
    for part in map(bare, parts):
        match part:
            case e.Takes() | e.Product(e.Takes()):
                found.append(part)
            case e.Event("and", operands) if (inner := _as_takes(operands, random)) and len(parts) == 1:
                found += inner
            case e.Event("not", (event,)) if is_variable(event):
                found.append(e.Takes(event, number(0)))
            case e.Indicator(e.Relation(left, "=", right)) if is_variable(left) and not right.symbols & random:
                found.append(e.Takes(left, right))
            case _ if is_variable(part):
                found.append(e.Takes(part, number(1)))
            case _:
                return None
    return tuple(found)


def _density_stated(fact: e.Relation | e.UpTo, random: frozenset[e.Symbol]) -> Stated | None:
    is_loose = isinstance(fact, e.UpTo)
    for side, value in ((fact.left, fact.right), (fact.right, fact.left))[: 2 - is_loose]:
        side = bare(side)
        is_log = isinstance(side, e.Apply) and side.function == "log"
        if is_log:
            side, value = bare(side.args[0]), e.Apply("exp", value)
        if not isinstance(side, e.Probability) or (isinstance(fact, e.UpTo) and is_log != (fact.kind == "term")):
            continue
        measures = {measure_of(part) for part in value.walk() if isinstance(part, e.Probability)}
        outcomes, given = _as_takes(side.outcomes, random), _as_takes(side.given, random)
        if measure_of(side) in measures or has(value, Mean) or not outcomes or given is None:
            continue
        content: e.Node
        kind, content, density = Kind.PROPORTION if is_loose else Kind.FORMULA, value, bare(value)
        match density, outcomes:
            case e.Density(law, point), (e.Takes(variable, at),) if at == point and is_variable(at) and not is_loose:
                kind, content, outcomes = Kind.LAW, law, as_outcomes(variable)
        found = Stated(kind, outcomes or (), given, (content,), (fact,), measure_of(side), side.parameters)
        is_case = any(not part.value.symbols & found.bound for part in takes_in(*found.outcomes))
        is_name = isinstance(density, e.Symbol) and takes_in(side) and any(x.value.symbols for x in takes_in(side))
        if not (is_case and len(found.outcomes) > 1) and not is_name:
            return found
    return None


def _moment_stated(fact: e.Relation, random: frozenset[e.Symbol]) -> Stated | None:
    for side, value in ((fact.left, fact.right), (fact.right, fact.left)):
        if not isinstance(side := bare(side), Mean) or has(value, Chancy):
            continue
        is_mean = isinstance(side, e.Expectation | e.ConditionalMean)
        variable, given = side.args[0], _as_takes(getattr(side, "given", ()), random)
        if (
            is_variable(variable)
            and variable.cols is None
            and given is not None
            and (is_mean or side.args[1] == variable)
        ):
            content = (value, None) if is_mean else (None, value)
            return Stated(Kind.MOMENTS, (e.Takes(variable, variable),), given, content, (fact,))
    return None


def stated_by(fact: e.Statement, random: frozenset[e.Symbol]) -> Stated | None:
    match fact:
        case e.Gaussian(variable) | e.Distributed(variable):
            law = fact.law if isinstance(fact, e.Distributed) else e.Law("normal", (fact.mean, fact.covariance))
            outcomes, given = as_outcomes(variable), _as_takes(getattr(fact, "given", ()), random)
            return Stated(Kind.LAW, outcomes, given, (law,), (fact,)) if outcomes and given is not None else None
        case e.UpTo():
            return _density_stated(fact, random)
        case e.Relation(_, "="):
            return _density_stated(fact, random) or _moment_stated(fact, random)
    return None


def named_by(fact: e.Statement) -> e.Symbol | None:
    """The s of 𝔼[x²] = s or Var(x) = s²."""
    if isinstance(fact, e.Relation) and fact.operator == "=" and not fact.free_indices:
        for side, other in ((fact.left, fact.right), (fact.right, fact.left)):
            side = side.base if isinstance(side, e.Power) and isinstance(side.exponent, e.Number) else side
            if isinstance(side, e.Symbol) and side not in other.symbols:
                return side
    return None
