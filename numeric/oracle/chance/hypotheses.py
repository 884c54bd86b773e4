"""Sort the hypotheses by the part that chance plays in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.building import filled
from derive.expressions.forms import bare
from numeric.oracle.points.equations import degree
from numeric.oracle.points.requirements import difference, is_variable
from numeric.oracle.values.point import in_order

Moment = e.Expectation | e.Covariance | e.Probability


@dataclass(frozen=True)
class Chance:
    random: list[e.Symbol]  # those with a law of their own
    ties: list[tuple[e.Symbol, e.Relation]]  # an equation makes each a function of those before it
    moments: list[e.Relation]  # equations between moments, also those that a Gaussian implies
    uncertain: list[e.Statement]  # every hypothesis that involves a random symbol
    certain: list[e.Statement]  # the others, and what the moments demand of them

    @cached_property
    def naming(self) -> list[e.Relation]:
        """The equations that only give a moment a name, as 𝔼[x²] = s does if no other hypothesis on chance has s."""
        return [
            fact
            for fact in self.moments
            if fact in self.uncertain
            and any(
                isinstance(side, e.Symbol) and sum(side in other.symbols for other in self.uncertain) == 1
                for side in (fact.left, fact.right)
            )
        ]

    @cached_property
    def couplings(self) -> frozenset[e.Symbol]:
        """The symbols that only give mixed moments, such as the c of Cov(x, y) = c. No law has them large."""
        random = set(self.random)
        mixed = [fact.symbols for fact in self.moments if len(fact.symbols & random) > 1]
        own = [fact.symbols for fact in self.moments if len(fact.symbols & random) == 1]
        return frozenset[e.Symbol]().union(*mixed).difference(random, *own)


def parts_outside(node: e.Node, walls: type | tuple | object) -> Iterator[e.Node]:
    """The parts of a node that are not inside a part of the given kinds."""
    seen, pending = set(), [node]
    while pending:
        part = pending.pop()
        if id(part) not in seen and not isinstance(part, walls):  # type: ignore[arg-type]
            seen.add(id(part))
            yield part
            pending.extend(part.args)


def _symbols_outside(node: e.Node, walls: type | tuple | object) -> set[e.Symbol]:
    return {part for part in parts_outside(node, walls) if isinstance(part, e.Symbol)} & node.symbols


def moments_in(*nodes: e.Node) -> list[e.Node]:
    return [part for node in nodes for part in node.walk() if isinstance(part, Moment | e.Gaussian)]


def sort_by_chance(hypotheses: Sequence[e.Statement], nodes: Sequence[e.Node]) -> Chance:
    random = set(e.random_symbols(hypotheses))
    if not random:
        return Chance([], [], [], [], list(hypotheses))
    equations = [fact for fact in hypotheses if isinstance(fact, e.Relation) and fact.operator == "="]
    ties: list[tuple[e.Symbol, e.Relation]] = []
    while fact := next((fact for fact in equations if _symbols_outside(fact, Moment) & random), None):
        equations.remove(fact)
        tied = _tied_symbol(fact, random, [symbol for symbol, _ in ties], hypotheses, nodes)
        ties.append((tied, fact))
        random.add(tied)
    moments = [fact for fact in equations if fact.symbols & random]
    for fact in hypotheses:
        if isinstance(fact, e.Gaussian):
            moments.append(e.Relation(e.Expectation(fact.variable), "=", fact.mean))
            moments.append(e.Relation(e.Covariance(fact.variable, fact.variable), "=", fact.covariance))
    certain = [fact for fact in hypotheses if random.isdisjoint(fact.symbols)]
    implied = [fact for moment in moments if (fact := _implied(moment)) and random.isdisjoint(fact.symbols)]
    stated = {fact.left for fact in certain if isinstance(fact, e.Relation) and fact.operator in ("succ", ">")}
    return Chance(
        in_order(random - {symbol for symbol, _ in ties}),
        ties,
        moments,
        [fact for fact in hypotheses if fact.symbols & random],
        certain + [fact for fact in dict.fromkeys(implied) if fact.left not in stated],
    )


def _implied(moment: e.Relation) -> e.Relation | None:
    """What is given as a variance or a second moment cannot be negative."""
    for side, value in ((moment.left, moment.right), (moment.right, moment.left)):
        match bare(side):
            case e.Covariance(first, second) | e.Expectation(e.MatMul(first, e.Transpose(second))) if first == second:
                if value.symbols:
                    return e.Relation(value, ">=" if value.is_scalar else "succeq", filled(0, value.axes))
    return None


def _tied_symbol(
    equation: e.Relation,
    random: set[e.Symbol],
    taken: list[e.Symbol],
    hypotheses: Sequence[e.Statement],
    nodes: Sequence[e.Node],
) -> e.Symbol:
    """The symbol that an equation with noise in it is about: in XᵀXθ = Xᵀ(Xβ + ε), θ and not β."""
    gap, loose = difference(equation.left, equation.right), _symbols_outside(equation, Moment)
    with_law = {
        symbol
        for fact in hypotheses
        if fact is not equation and (isinstance(fact, e.Independent) or moments_in(fact))
        for symbol in fact.symbols
    }
    averaged = set().union(*(_symbols_outside(moment, e.Named) for moment in moments_in(*nodes)))
    constant = set().union(*(_symbols_outside(node, Moment | e.Gaussian) for node in nodes)) if averaged else set()
    alone = {e.base_symbol(side) for side in (equation.left, equation.right) if is_variable(side)}
    written = _symbols_outside(equation, e.Named)
    candidates = [
        symbol
        for symbol in in_order(loose)
        if symbol not in taken and (loose - {symbol}) & random and degree(gap, frozenset({symbol})) <= 1
    ]
    if not candidates:
        raise UnsupportedError(f"the numeric check cannot build a law under which {equation}")
    return max(
        candidates,
        key=lambda symbol: (
            symbol not in with_law,
            symbol in random,
            symbol in alone,
            symbol in averaged and symbol not in constant,
            "hat" in symbol.name.split("_"),
            symbol in written,
            symbol in equation.left.symbols,
            -len(symbol.shape),
        ),
    )
