"""Decide which letters under 𝔼 or Var are random, where nothing says so. Read as constants, they prove anything."""

import math
from collections.abc import Iterable, Iterator, Sequence

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.old_reading.elaborator import Elaborator
from derive.old_reading.source import Span
from derive.old_reading.vocabulary import words

_USUALLY_RANDOM = words("X Y Z U V W x y z u e epsilon varepsilon xi eta")


_USUALLY_CONSTANT = words("a b c k alpha lambda mu")


def _outside_moments(items: Iterable[e.Node]) -> Iterator[e.Symbol]:
    pending, seen = list(items), set()
    while pending:
        item = pending.pop()
        if isinstance(item, e.Symbol):
            yield item
        elif not isinstance(item, e.Expectation | e.Covariance) and id(item) not in seen:
            seen.add(id(item))
            pending += item.args


def _tied(random: set[e.Symbol], hypotheses: Sequence[e.Statement]) -> set[e.Symbol]:
    """The symbols that share an equation with a random one."""
    equations = [
        set(_outside_moments([fact])) for fact in hypotheses if isinstance(fact, e.Relation) and fact.operator == "="
    ]
    return set().union(*(symbols for symbols in equations if symbols & random))


def _usually_random(symbol: e.Symbol) -> bool:
    stem, *parts = symbol.name.split("_")
    return (stem in _USUALLY_RANDOM and len(symbol.shape) < 2) or "hat" in parts


def _parameters(at: Elaborator, random: set[e.Symbol], hypotheses: Sequence[e.Statement]) -> set[e.Symbol]:
    """What describes the law of something random, or a model with it, and is not itself random."""
    stated = [*hypotheses, *(named for named, _ in at.named.values())]
    return set(_outside_moments(item for item in stated if item.symbols & random)) - random


def _stated_random(at: Elaborator, hypotheses: Sequence[e.Statement]) -> set[e.Symbol]:
    """The symbols that are given a law, or a moment of their own."""
    moments = [part for fact in hypotheses for part in fact.walk() if isinstance(part, e.Expectation | e.Covariance)]
    alone = [side.symbols - at.fixed - at.conditioned for moment in moments for side in moment.args]
    return set(e.random_symbols(hypotheses)).union(*(symbols for symbols in alone if len(symbols) == 1))


def _guessed_random(
    at: Elaborator, stated: set[e.Symbol], hypotheses: Sequence[e.Statement], claimed: Sequence[e.Node]
) -> set[e.Symbol]:
    """Those that a moment needs to be random, and that custom makes so."""
    fixed = at.fixed | at.conditioned | _parameters(at, stated, hypotheses)
    random = stated | {symbol for symbol, _ in at.averaged if symbol not in fixed}
    undeclared = {value for _, value in at.guessed.values()}
    for operand, _, span in at.moments:
        free = operand.symbols - at.fixed - at.conditioned
        if len(free) == 1 and not free & (fixed | random | _tied(random, hypotheses)):
            if next(iter(free)).name in _USUALLY_CONSTANT:
                raise _unclear(operand, span)
            random |= free
        if not at.averaged:
            random |= {each for each in (free - fixed) & undeclared if each.name in ("X", "Y", "Z") and each.is_scalar}
    outside = set(_outside_moments([*claimed, *hypotheses]))
    for operand, _, span in at.moments:
        free = operand.symbols - fixed
        usual = set(filter(_usually_random, free))
        if not stated and not at.averaged:
            random |= usual - outside
        if free and not operand.symbols & (random | _tied(random, hypotheses)):
            if not usual and not (random and free <= outside):
                raise _unclear(operand, span)
            random |= usual
    return random - stated


def _check_subscripts(at: Elaborator, random: set[e.Symbol]) -> None:
    for symbol, operand in at.averaged:
        named = {each for each, other in at.averaged if other == operand}
        if symbol in random and (operand.symbols & random) - named:
            span = next(span for each, _, span in at.moments if each == operand)
            cause = "chalkproof does not handle a mean over only some of the random variables"
            raise span.error(cause, "", UnsupportedError)


def random_hypotheses(
    at: Elaborator, hypotheses: Sequence[e.Statement], claimed: Sequence[e.Node]
) -> list[e.Statement]:
    """The `Random` statements that the moments in the formula and in what is given call for."""
    stated = _stated_random(at, hypotheses)
    guessed = _guessed_random(at, stated, hypotheses, claimed)
    _check_subscripts(at, stated | guessed)
    _check_conditioning(at, stated | guessed)
    added = sorted((stated | guessed) - e.random_symbols(hypotheses), key=lambda symbol: symbol.name)
    for symbol in filter(guessed.__contains__, added):
        at.note(f"{symbol} is random")
    return [e.Random(symbol) for symbol in added]


def _unclear(operand: e.Expression, span: Span) -> Exception:
    names = tuple(sorted(symbol.name for symbol in operand.symbols))
    hint = r"Say so, as in x \sim \mathcal{N}(0, 1), \mathbb{E}[x] = \mu or x \text{ is random}."
    return span.error(f"it is not known which letters in {operand} are random", hint, missing=names)


def _check_conditioning(at: Elaborator, random: set[e.Symbol]) -> None:
    """A condition is dropped by holding its symbols fixed, which is right only if every moment is under it."""
    if not at.conditioned or not at.moments:
        return
    own = [(conditional, span) for _, conditional, span in at.moments if span.source == at.frame.formula.span.source]
    mixed = len({conditional for conditional, _ in own}) > 1
    if mixed or at.conditioned & random:
        span = next((span for _, conditional, span in at.moments if conditional), at.moments[0][2])
        raise span.error("chalkproof handles conditioning only on what is fixed throughout", "", UnsupportedError)
    at.note(f"{', '.join(sorted(map(str, at.conditioned)))} is held fixed")


def _degree(item: e.Node, symbols: set[e.Symbol]) -> float:
    """The degree as a polynomial in the symbols; infinite if it is none."""
    if not item.symbols & symbols or isinstance(item, e.Expectation | e.Covariance):
        return 0
    degrees = [_degree(child, symbols) for child in item.args]
    match item:
        case e.Symbol():
            return 1
        case e.Multiply() | e.MatMul() | e.Inner():
            return sum(degrees)
        case e.Power(_, e.Number(value)) if value.is_Integer and value > 0:
            return degrees[0] * int(value)
        case e.Add() | e.Negate() | e.Sum() | e.Entry() | e.Member() | e.Transpose() | e.Named() | e.Relation():
            return max(degrees)
        case e.Divide() if not degrees[1]:
            return degrees[0]
    return math.inf if any(degrees) else 0


def check_loosely_known(at: Elaborator, claimed: Sequence[e.Node]) -> None:
    """A law that is stated by two moments says nothing else, so a claim that needs more must not be judged."""
    symbols = set(at.loosely_known)
    moments = [part for node in claimed for part in node.walk() if isinstance(part, e.Expectation | e.Covariance)]
    needs_more = any(sum(_degree(side, symbols) for side in moment.args) > 2 for moment in moments)
    if needs_more or any(_degree(node, symbols) for node in claimed):
        span = next(iter(at.loosely_known.values()))
        raise span.error("chalkproof knows only the mean and the variance of this distribution", "", UnsupportedError)
