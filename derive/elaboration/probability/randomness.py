"""Decide which letters under 𝔼 or Var are random, where nothing says so. Read as constants, they prove anything."""

from collections.abc import Sequence, Set

from derive import expressions as e
from derive.binding import customs
from derive.elaboration.context import Elaborator
from derive.elaboration.probability.formula import Formula, symbols_of, within
from derive.expressions.randomness import MEANS, conditions_of, operands_of, outside_means, tied_to, variables_in
from derive.tex.source import Span


def _usually_random(symbol: e.Symbol) -> bool:
    stem, *parts = symbol.name.split("_")
    return (stem in customs.RANDOM and len(symbol.shape) < 2) or "hat" in parts


def _is_surely_random(symbol: e.Symbol, random: Set[e.Symbol]) -> bool:
    """Even beside a variable with a law: noise, a scalar capital, or the X₂ beside a random X₁."""
    stem = symbol.name.partition("_")[0]
    is_capital = len(stem) == 1 and stem.isupper() and stem not in customs.CONSTANT_CAPITALS and symbol.is_scalar
    is_sibling = symbol.name[-1].isdigit() and any(x.name[:-1] == symbol.name[:-1] for x in random)
    return stem in customs.NOISE or is_capital or is_sibling


def _parameters(at: Elaborator, random: set[e.Symbol], hypotheses: Sequence[e.Statement]) -> set[e.Symbol]:
    """What describes the law of something random, or a model with it, and is not itself random."""
    stated = [*hypotheses, *(named for named, _ in at.named.values())]
    return set(outside_means(*(item for item in stated if item.symbols & random))) - random


def _stated_random(hypotheses: Sequence[e.Statement], held: set[e.Symbol]) -> set[e.Symbol]:
    """The symbols that are given a law, or a moment of their own."""
    moments = [part for fact in hypotheses for part in fact.walk() if isinstance(part, MEANS)]
    alone = [side.symbols - held for moment in moments for side in operands_of(moment)]
    return set(e.random_symbols(hypotheses)).union(*(symbols for symbols in alone if len(symbols) == 1))


def _in_events(at: Elaborator, stated: set[e.Symbol]) -> set[e.Symbol]:
    """Capitals are random beside small letters; failing those, what is compared is."""
    found = set[e.Symbol]()
    for relation, span in at.chance.comparisons:
        symbols = relation.symbols - at.chance.fixed
        capitals: Set[e.Symbol] = {
            x
            for x in symbols
            if x.name.partition("_")[0] in customs.VARIABLES and x.name[0].isupper() and len(x.shape) < 2
        }
        if not capitals and not symbols & (stated | found):
            lone = [
                side.symbols
                for side in relation.args
                if len(side.symbols) == 1 and all(x.name[0].isupper() for x in side.symbols)
            ]
            capitals = (
                set().union(*lone[:1])
                or set(filter(_usually_random, relation.left.symbols))
                or set(filter(_usually_random, symbols))
            )
            if not capitals:
                raise _unclear(relation, span)
        found |= capitals
    return found


def _guessed_random(
    at: Elaborator,
    stated: set[e.Symbol],
    held: set[e.Symbol],
    hypotheses: Sequence[e.Statement],
    claimed: Sequence[e.Node],
) -> set[e.Symbol]:
    """Those that a moment needs to be random, and that custom makes so."""
    chance, parts = at.chance, [part for node in (*claimed, *hypotheses) for part in node.walk()]
    outcomes = {
        x
        for part in parts
        if isinstance(part, e.Probability)
        for each in part.outcomes
        for x in each.walk()
        if isinstance(x, e.Symbol)
    }
    values = {
        x for part in parts if isinstance(part, e.Takes) and part.value != part.variable for x in part.value.symbols
    }
    bound = {x for part in parts for x in part.bound}
    fixed = held | values | (_parameters(at, stated, hypotheses) - outcomes)
    random = stated | (chance.averaged - fixed)
    undeclared = {value for _, value in at.guessed.values()}
    for operand, span in chance.moments:
        free = operand.symbols - held
        if len(free) == 1 and not free & (fixed | tied_to(random, hypotheses)):
            if next(iter(free)).name in customs.CONSTANTS - {x.name for x in outcomes}:
                raise _unclear(operand, span)
            random |= free
        if not chance.averaged:
            random |= {x for x in (free - fixed) & undeclared if x.name in customs.RANDOM_SCALARS and x.is_scalar}
    outside = set(outside_means(*claimed, *hypotheses)) - bound
    for operand, span in chance.moments:
        free = operand.symbols - fixed
        usual: Set[e.Symbol] = set(filter(_usually_random, free))
        if not stated and not chance.averaged:
            random |= usual - outside
        if not chance.averaged:
            random |= {x for x in (free & undeclared) - outside if _is_surely_random(x, random)}
        if free and not operand.symbols & tied_to(random, hypotheses):
            if not (usual := usual or free & outcomes) and not (random and free <= outside):
                raise _unclear(operand, span)
            random |= usual
    return random


def _conditions(formula: Formula) -> tuple[frozenset[e.Symbol], frozenset[e.Symbol]]:
    """Those that are held, and those that vary: the claim averages over them, or has means with and without them."""
    conditions = frozenset[e.Symbol]().union(*map(conditions_of, formula.parts((*MEANS, e.Distributed))))
    means = within(MEANS, *formula.claimed)
    averaged = {x for mean in means for x in mean.symbols - conditions_of(mean) if len(x.shape) < 2}
    own = set(map(conditions_of, means))
    if own == {frozenset()}:  # only what is given has conditions, and a plain mean averages over a single variable
        averaged |= {x for x in conditions if x.is_scalar and not x.family}
    varying = (conditions & averaged) - outside_means(*formula.claimed)
    varying = varying.union(*(mean.symbols for mean in means if mean.symbols <= conditions_of(mean)))
    varying = (varying.union(*own) if len(own) > 1 else varying) - formula.at.chance.fixed
    return (conditions - varying) | formula.at.chance.fixed, varying


def _with_a_density(formula: Formula) -> frozenset[e.Symbol]:
    """The variables of probabilities that the claim gives a law, or that another variable is defined from."""
    variables = variables_in(*formula.claimed, *formula.hypotheses)
    found = [x.variable for x in formula.claimed if isinstance(x, e.Gaussian | e.Distributed)]
    found = [x for x in found if isinstance(x, e.Symbol)]
    sources = [x.right for x in formula.at.implied if isinstance(x, e.Relation) and x.left in variables]
    outcomes = variables_in(*(x for part in formula.parts(e.Probability) for x in part.outcomes))
    return (symbols_of(*found) & variables) | (symbols_of(*sources) & outcomes)


def find_what_is_random(formula: Formula) -> None:
    """Add the `Random` statements that the moments and events in the formula and in what is given call for."""
    at, (held, varying) = formula.at, _conditions(formula)
    stated = _stated_random(formula.hypotheses, set(held))
    evident = stated | _in_events(at, stated) | _with_a_density(formula)
    guessed = _guessed_random(at, evident, set(held), formula.hypotheses, formula.claimed) | varying
    for symbol in sorted(guessed - formula.random, key=lambda symbol: symbol.name):
        formula.hypotheses.append(e.Random(symbol))
        if symbol not in stated:
            at.note(f"{symbol} is random")


def _unclear(operand: e.Node, span: Span) -> Exception:
    names = tuple(sorted(symbol.name for symbol in operand.symbols))
    hint = r"Say so, as in x \sim \mathcal{N}(0, 1), \mathbb{E}[x] = \mu or x \text{ is random}."
    return span.error(f"it is not known which letters in {operand} are random", hint, missing=names)
