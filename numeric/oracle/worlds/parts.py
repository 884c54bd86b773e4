"""Find the parts of a claim that are about probabilities."""

from derive import expressions as e
from derive.caching import kept
from derive.expressions.randomness import Chancy, Measure, variables_in
from numeric.oracle.chance.hypotheses import parts_outside

MODEL: Measure = e.MODEL, 0
Independence = e.Independent | e.IndependentGiven


def takes_in(*nodes: e.Node) -> list[e.Takes]:
    return [part for node in nodes for part in node.walk() if isinstance(part, e.Takes)]


@kept
def mentions(node: e.Node) -> frozenset[e.Symbol]:
    return node.symbols | variables_in(node)


def outside_chance(node: e.Node) -> frozenset[e.Symbol]:
    """The symbols that stand outside all means and probabilities."""
    return node.symbols.intersection(parts_outside(node, Chancy))
