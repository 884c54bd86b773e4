"""A formula that has been read, with its hypotheses, while what its notation leaves open is settled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from derive import expressions as e
from derive.elaboration.context import Elaborator
from derive.tex.source import Span


def within(kind: Any, *nodes: e.Node) -> list[Any]:
    return list(dict.fromkeys(part for node in nodes for part in node.walk() if isinstance(part, kind)))


def symbols_of(*nodes: e.Node) -> frozenset[e.Symbol]:
    return frozenset[e.Symbol]().union(*(node.symbols for node in nodes))


def listed(nodes: Any) -> str:
    return ", ".join(sorted(map(str, nodes)))


@dataclass
class Formula:
    at: Elaborator
    span: Span
    claimed: list[Any]
    hypotheses: list[e.Statement]

    def parts(self, kind: Any) -> list[Any]:
        return within(kind, *self.claimed, *self.hypotheses)

    def facts(self, kind: Any) -> list[Any]:
        return [fact for fact in self.hypotheses if isinstance(fact, kind)]

    def rewrite(self, change: Callable[[Any], Any]) -> None:
        """From the leaves up."""
        done: dict[int, Any] = {}

        def visit(part: Any) -> Any:
            if id(part) not in done:
                done[id(part)] = change(part.map_children(visit))
            return done[id(part)]

        hypotheses, sources, chance = list(map(visit, self.hypotheses)), self.at.sources, self.at.chance
        sources |= {new: sources[old] for old, new in zip(self.hypotheses, hypotheses, strict=True) if old in sources}
        drawn = {symbol: visit(weight) for symbol, weight in chance.drawn.items()}
        self.claimed, self.hypotheses, chance.drawn = list(map(visit, self.claimed)), hypotheses, drawn

    @property
    def random(self) -> frozenset[e.Symbol]:
        return e.random_symbols(self.hypotheses)

    @property
    def laws(self) -> list[e.Gaussian | e.Distributed]:
        return self.facts(e.Gaussian | e.Distributed)

    @property
    def with_laws(self) -> frozenset[e.Symbol]:
        return e.random_symbols(self.laws)

    @property
    def compared(self) -> frozenset[e.Symbol]:
        return symbols_of(*(relation for relation, _ in self.at.chance.comparisons))
