"""Which expressions are integers. A power with such an exponent suits a base of any sign."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from derive import expressions as e


def symbol_covered(subject: e.Node) -> e.Symbol | None:
    """The symbol all of whose entries the subject runs over."""
    match subject:
        case e.Notation(body=inner) | e.Transpose(inner):
            return symbol_covered(inner)
        case e.Entry(inner) | e.Member(inner) if (
            len(subject.free_indices - inner.free_indices) == len(subject.args) - 1
        ):
            return symbol_covered(inner)
    return subject if isinstance(subject, e.Symbol) else None


def _varied(node: e.Node) -> set[e.Node]:
    """The symbols that stand for other numbers somewhere in the node."""
    found: set[e.Node] = set()
    for part in node.walk():
        match part:
            case e.Derivative(variable=variable) | e.At(symbol=variable):
                found.add(e.base_symbol(variable))
            case e.Binder(bound=bound):
                found.update(bound)
    return found


@dataclass(frozen=True)
class Integers:
    floors: dict[e.Symbol, float] = field(default_factory=dict)  # the symbols that are integers, and their least values

    @staticmethod
    def of(goal: e.Node, hypotheses: Sequence[e.Statement]) -> "Integers":
        stated = (fact.subject for fact in hypotheses if isinstance(fact, e.HasProperty) and fact.name == "integer")
        floors = dict.fromkeys(filter(None, map(symbol_covered, stated)), -math.inf)
        if not floors:
            return Integers()
        for symbol in set().union(*map(_varied, (goal, *hypotheses))).intersection(floors):
            del floors[symbol]
        for fact in hypotheses:
            match fact:
                case e.Relation(subject, ">" | ">=", e.Number(limit)) | e.Relation(
                    e.Number(limit), "<" | "<=", subject
                ):
                    if (covered := symbol_covered(subject)) in floors:
                        least = math.ceil(limit) if "=" in fact.operator else math.floor(limit) + 1
                        floors[covered] = max(floors[covered], least)
        return Integers(floors)

    def __contains__(self, item: e.Node) -> bool:
        match item:
            case e.Number(value):
                return bool(value.is_integer)
            case e.Count() | e.Index() | e.Add() | e.Negate() | e.Multiply() | e.Bracket() | e.Ones() | e.Zeros():
                return all(part in self for part in item.args)
            case e.Notation(body=inner) | e.Entry(inner) | e.Member(inner) | e.Transpose(inner) | e.Sum(inner):
                return inner in self
        return item in self.floors

    def least(self, item: e.Node) -> float:
        """A lower bound on an integer."""
        match item:
            case e.Number(value):
                return float(value)
            case e.Negate(e.Number(value)):
                return -float(value)
            case e.Count():
                return 1
            case e.Index(start=start):
                return start
            case e.Add(terms):
                return sum(map(self.least, terms))
            case e.Multiply() if min(bounds := [self.least(part) for part in item.args]) >= 0:
                return math.prod(bounds)
            case e.Sum(body) if self.least(body) >= 0:
                return 0
            case e.Notation(body=inner) | e.Entry(inner) | e.Member(inner) | e.Transpose(inner):
                return self.least(inner)
            case e.Symbol():
                return self.floors.get(item, -math.inf)
        return -math.inf

    def chooses_case(self, item: e.Operation) -> bool:
        """Whether an operator has values here that its `meaning` lacks: an odd root, or a binomial that is 0."""
        is_variable = item.name in ("binomial", "root") and not isinstance(item.operands[1], e.Number)
        return is_variable and item.operands[1] in self
