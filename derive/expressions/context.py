"""Declarations and hypotheses, and how an expression carries them."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass

from derive.errors import InputError
from derive.expressions.base import N, Node
from derive.expressions.leaves import Symbol
from derive.expressions.notation import Named
from derive.expressions.probability import Distributed, IndependentGiven
from derive.expressions.statements import Gaussian, Independent, Random, Statement


@dataclass(frozen=True)
class Context:
    """What is given. Definitions are not hypotheses: each use of one is a `Named` node that holds its meaning."""

    symbols: tuple[Symbol, ...] = ()
    hypotheses: tuple[Statement, ...] = ()
    definitions: tuple[Named, ...] = ()  # as they were stated, so that printers can reuse their notation

    def __or__(self, other: "Context") -> "Context":
        return Context(
            tuple(dict.fromkeys(self.symbols + other.symbols)),
            tuple(dict.fromkeys(self.hypotheses + other.hypotheses)),
            tuple(dict.fromkeys(self.definitions + other.definitions)),
        )

    def symbol(self, name: str) -> Symbol:
        found = [symbol for symbol in self.symbols if symbol.name == name]
        if len(found) > 1:
            raise InputError(f"{name!r} names {len(found)} symbols of different shapes")
        if not found:
            known = ", ".join(sorted(symbol.name for symbol in self.symbols)) or "none"
            raise InputError(f"there is no symbol named {name!r}; the symbols are: {known}")
        return found[0]


def declared(item: N, context: Context) -> N:
    """A copy that carries the context. Equality ignores it, so never cache a result that carries one."""
    carrier = copy.copy(item)
    carrier.__dict__["declarations"] = context
    return carrier


def context_of(*items: Node) -> Context:
    """All that the nodes and their parts carry, and the symbols in them."""
    parts = [part for item in items for part in item.walk()]
    context = Context()
    for carried in {id(found): found for part in parts if (found := part.__dict__.get("declarations"))}.values():
        context |= carried
    free = frozenset[Symbol]().union(*(item.symbols for item in items))
    return context | Context(tuple(part for part in parts if isinstance(part, Symbol) and part in free))


def random_symbols(hypotheses: Iterable[Statement]) -> frozenset[Symbol]:
    """The symbols declared random. Other hypotheses may tie further symbols to them."""
    found: set[Symbol] = set()
    for hypothesis in hypotheses:
        match hypothesis:
            case Random(variable) | Gaussian(variable) | Distributed(variable):
                found |= variable.symbols
            case Independent() | IndependentGiven():
                found |= hypothesis.symbols
    return frozenset(found)
