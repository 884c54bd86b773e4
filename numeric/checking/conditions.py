"""The one table of conditions that authors leave unstated. None depends on the name of a letter."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive import expressions as e
from derive.expressions.building import count, filled, number, relation
from derive.expressions.forms import has


class Condition(NamedTuple):
    words: str
    name: str  # of the property, so that a text that denies it can be heeded
    facts: tuple[e.Statement, ...]
    is_rare: bool = False  # authors state it when they mean it, so a slip is the better explanation
    is_tacit: bool = False  # nobody would state it


def _said(subjects: Sequence[e.Expression], name: str) -> str:
    return f"{' and '.join(map(str, subjects))} {'is' if len(subjects) == 1 else 'are'} {name}"


def _each_then_all(subjects: Sequence[e.Symbol]) -> list[Sequence[e.Symbol]]:
    return [*([each] for each in subjects), *([subjects] if len(subjects) > 1 else [])]


def _any_member(symbol: e.Symbol) -> e.Expression:
    places = tuple(e.Index(name, size) for name, size in zip("ijk", symbol.family, strict=False))
    return symbol[places] if places else symbol


def _of_weights(symbols: Sequence[e.Symbol], parts: Sequence[e.Node]) -> Iterator[Condition]:
    """A vector of probabilities or a one-hot label, beside a logarithm or a sum that leaves out one term."""
    sums = [part for part in parts if isinstance(part, e.Sum)]
    summed = {x for whole in sums for part in whole.walk() if isinstance(part, e.Entry) for x in part.operand.symbols}
    has_logs = any(isinstance(x, e.Softmax) or getattr(x, "function", "") in ("log", "exp") for x in parts)
    leaves_one = any(getattr(x, "operator", "") == "!=" for whole in sums for x in whole.conditions)
    for A in [x for x in symbols if leaves_one and len(x.shape) == 2 and x in summed and not x.family][:2]:
        fact = relation(A @ filled(1, (A.cols, None)), "=", filled(1, (A.rows, None)))
        yield Condition(f"each row of {A} sums to 1", "normalised", (fact,))
    if has_logs or leaves_one:
        vectors = [_any_member(x) for x in symbols if x.shape and x.cols is None and (x in summed or x.T in parts)]
        for vector in vectors[:3]:
            fact = relation(filled(1, vector.axes).T @ vector, "=", 1)
            yield Condition(f"the entries of {vector} sum to 1", "normalised", (fact,))


def _of_matrices(symbols: Sequence[e.Symbol], hypotheses: Sequence[e.Statement]) -> Iterator[Condition]:
    structures = [fact for fact in hypotheses if isinstance(fact, e.Relation) and len(fact.left.shape) == 2]
    shaped = {symbol for fact in structures if len(fact.symbols) == 1 for symbol in fact.symbols}
    square = [symbol for symbol in symbols if len(symbol.shape) == 2 and symbol.rows == symbol.cols]
    for chosen in _each_then_all([symbol for symbol in square if symbol not in shaped]):
        members = list(map(_any_member, chosen))
        yield Condition(_said(members, "symmetric"), "symmetric", tuple(relation(A.T, "=", A) for A in members))
    cancelled = {
        symbol
        for fact in hypotheses
        if isinstance(fact, e.Relation) and len(fact.symbols) > 1
        for symbol in fact.symbols
    }
    for A in (each for each in square if each in cancelled and not each.family):
        yield Condition(f"{A} is invertible", "invertible", (relation(e.Determinant(A), "!=", 0),))
    if len(square) == 2 and square[0].rows == square[1].rows and not any(each.family for each in square):
        A, B = square
        yield Condition(f"{A} and {B} commute", "commute", (relation(A @ B, "=", B @ A),), is_rare=True)


def _is_gram(part: e.Node, symbol: e.Symbol) -> bool:
    """Whether the part is a product that ends in UᵀU."""
    if not isinstance(part, e.MatMul):
        return False
    before = part.left.right if isinstance(part.left, e.MatMul) else part.left
    return {before, part.right} == {symbol, symbol.T}


def conditions_for(claim: e.Relation | e.UpTo, hypotheses: Sequence[e.Statement]) -> Iterator[Condition]:
    """Those that could bear on the claim, the likeliest first."""
    parts = list(claim.walk())
    random = e.random_symbols(hypotheses)
    symbols = sorted(claim.symbols - random, key=str)
    yield from _of_matrices(symbols, hypotheses)
    plain = [symbol for symbol in symbols if not symbol.family]
    for chosen in _each_then_all(
        [each for each in plain if len(each.shape) == 2 and any(_is_gram(part, each) for part in parts)]
    ):
        facts = tuple(e.Relation(U.T @ U, "=", e.Identity(U.cols)) for U in chosen)
        if any(len({symbol in side.symbols for side in claim.args[:2]}) > 1 for symbol in chosen):
            yield Condition(_said(chosen, "orthonormal"), "orthogonal", facts)
    yield from _of_weights(symbols, parts)
    has_sign = any(isinstance(part, e.Apply) and part.function in ("abs", "sqrt", "sign", "relu") for part in parts)
    has_sign |= any(isinstance(part, e.Norm) and has(part, e.Block) for part in parts)  # ‖(r, 0)‖ is r
    has_sign |= any(isinstance(part, e.Power) and part.base == number(0) for part in parts)
    if has_sign or any(isinstance(part, e.Binder) for part in parts) or getattr(claim, "operator", "=") != "=":
        for chosen in _each_then_all([each for each in plain if len(each.shape) < 2]):
            facts = tuple(relation(symbol, ">", 0) for symbol in chosen)
            yield Condition(" and ".join(map(str, facts)), "positive", facts)
    equations = [fact for fact in hypotheses if isinstance(fact, e.Relation) and fact.operator == "="]
    if divisors := sorted(
        {each for fact in equations for each in fact.symbols if each.is_scalar and not each.family}, key=str
    ):
        facts = tuple(relation(symbol, "!=", 0) for symbol in divisors)
        yield Condition(" and ".join(map(str, facts)), "nonzero", facts, is_tacit=True)
    for part in (each for each in parts if isinstance(each, e.Apply) and each.function == "abs"):
        if part.is_scalar and isinstance(part.operand, e.Add) and not part.free_indices:
            fact = relation(part.operand, ">", 0)
            yield Condition(str(fact), "positive", (fact,))
    for first, second in itertools.combinations(sorted(e.size_symbols(claim), key=str), 2):
        if e.Count(first) in parts or e.Count(second) in parts:
            fact = relation(count(first), "=", count(second))
            yield Condition(str(fact), "equal", (fact,), is_rare=True, is_tacit=True)
    varying = sorted(claim.symbols & random, key=str)
    if (
        varying
        and not any(symbol.family for symbol in varying)
        and not any(isinstance(fact, e.Independent) for fact in hypotheses)
    ):
        picked = {part.operand: part for part in parts if isinstance(part, e.Entry) and part.free_indices}
        variables = tuple(picked.get(symbol, symbol) for symbol in varying)
        if len(variables) > 1 or variables[0].free_indices:
            yield Condition(_said(variables, "independent"), "independent", (e.Independent(variables),))
    exponents = frozenset[e.Symbol]().union(*(part.exponent.symbols for part in parts if isinstance(part, e.Power)))
    weights = {
        each for part in parts if isinstance(part, e.Add) and part.terms[0] == number(1) for each in part.symbols
    }
    for symbol in (
        each
        for each in plain
        if len(each.shape) < 2 and len(plain) > 1 and any(isinstance(part, e.Apply | e.Power) for part in parts)
    ):
        if isinstance(claim, e.Relation) and (symbol in exponents or symbol in weights):
            for values in ((0, 1), (-1, 1)):
                yield Condition(
                    f"{symbol} is {values[0]} or 1", "binary", (e.InSet(symbol, tuple(map(number, values))),)
                )
