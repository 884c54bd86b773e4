"""Find the parts of a claim that are about probabilities."""

from typing import Any, TypeAlias

from derive import expressions as e
from derive.caching import kept

Measure: TypeAlias = tuple[str, int]  # its name, and how many parameters it has
MODEL: Measure = e.MODEL, 0
Mean = e.Expectation | e.Covariance | e.ConditionalMean | e.ConditionalCovariance
Chancy = Mean | e.Probability | e.Average | e.Information
Independence = e.Independent | e.IndependentGiven


def measure_of(node: e.Probability) -> Measure:
    return node.measure, len(node.parameters)


def takes_in(*nodes: e.Node) -> list[e.Takes]:
    return [part for node in nodes for part in node.walk() if isinstance(part, e.Takes)]


def variables_of(*nodes: e.Node) -> frozenset[e.Symbol]:
    return frozenset[e.Symbol]().union(*(part.variable.symbols for part in takes_in(*nodes)))


def has(node: e.Node, kinds: Any) -> bool:
    return any(isinstance(part, kinds) for part in node.walk())


@kept
def mentions(node: e.Node) -> frozenset[e.Symbol]:
    return node.symbols | variables_of(node)


def unwrapped(node: e.Expression) -> e.Expression:
    while isinstance(node, e.Named | e.Bracket):
        node = node.body
    return node
