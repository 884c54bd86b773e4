"""Random points miss thin sets: where the sides of ≠ or < meet, where a part jumps, or where an exponent is whole."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from flint import arb

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.building import relation
from derive.expressions.forms import bare, has
from numeric.oracle.points.draws import Style
from numeric.oracle.points.requirements import difference
from numeric.oracle.search.examiner import Examiner, Visit
from numeric.oracle.values.budget import PRECISIONS, Budget, precision
from numeric.oracle.values.comparison import meets
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.scalars import sign

_STYLES = (Style.SMALL, Style.GENERIC, Style.NEGATIVE, Style.GENERIC, Style.POSITIVE, Style.NEGATIVE)
_STEPS_A_SET, _MOST_SQUARES = 150_000, 3
_REACH = arb((1, -64))


def _squared(statement: e.Statement) -> list[e.Expression]:
    """What is squared or measured. Where it vanishes the sides may touch without crossing, which Newton misses."""
    found = [
        part.args[0]
        for part in statement.walk()
        if isinstance(part, e.Norm | e.Determinant)
        or (isinstance(part, e.Apply) and part.function == "abs")
        or (isinstance(part, e.Power) and not isinstance(bare(part.base), e.Norm))
    ]
    return [part for part in dict.fromkeys(found) if part.symbols and part.symbols <= statement.symbols]


def _meetings(examiner: Examiner) -> Iterator[list[e.Statement]]:
    statement, random = examiner.statement, examiner.sampler.chance.random
    if not isinstance(statement, e.Relation) or statement.operator not in ("!=", "<", ">", "succ"):
        return
    if varying := [symbol for symbol in random if symbol in statement.symbols and symbol.is_scalar]:
        # The law is degenerate: each variable is constant, or all are one variable.
        yield [
            fact for x in varying for fact in (relation(e.Covariance(x, x), "=", 0), relation(e.Expectation(x), "=", 0))
        ]
        yield [relation(e.Covariance(x, x), "=", 0) for x in varying]
        yield from ([relation(x, "=", varying[0] * side) for x in varying[1:]] for side in (1, -1) if varying[1:])
    elif statement.operator == "succ":
        yield [relation(e.Determinant(difference(statement.left, statement.right)), "=", 0)]
    elif statement.symbols:
        yield [e.Relation(statement.left, "=", statement.right)]
        squared: list[e.Statement] = [relation(part, "=", 0) for part in _squared(statement)[:_MOST_SQUARES]]
        yield from [[fact] for fact in squared] + [squared] * (len(squared) > 1)
        # Sides that only touch, as sin x and 1 do, meet where their difference is stationary.
        gap = difference(statement.left, statement.right)
        scalars = [symbol for symbol in examiner.sampler.symbols if symbol in gap.symbols - examiner.sampler.whole]
        if gap.is_scalar and 0 < len(scalars) <= _MOST_SQUARES and not any(x.shape or x.family for x in scalars):
            yield [relation(e.Derivative(gap, symbol), "=", 0) for symbol in scalars]


def _jumps(examiner: Examiner) -> Iterator[list[e.Statement]]:
    """Where a sign is 0, or a matrix whose rank matters sends some vector to 0."""
    statement = examiner.statement
    free = statement.symbols.difference(examiner.sampler.chance.random)
    for part in dict.fromkeys(part for part in statement.walk() if part.symbols and part.symbols <= free):
        match part:
            case e.Apply("sign", operand):
                yield [relation(operand, "=", 0)]
            case e.Rank(matrix) | e.Operation("pinv", (matrix,)) if len(matrix.shape) == 2 and has(matrix, e.Add):
                null = e.Symbol("null vector", matrix.cols, label=r"\text{null vector}")
                yield [relation(matrix @ null, "=", 0), relation(null, "!=", 0)]


def _whole_exponents(examiner: Examiner) -> Iterator[list[e.Statement]]:
    """A power of a negative number has a value there."""
    statement, sampler = examiner.statement, examiner.sampler
    powers = (
        part
        for part in statement.walk()
        if isinstance(part, e.Power) or (isinstance(part, e.Operation) and part.name in ("matrix_power", "root"))
    )
    symbols = frozenset().union(*(power.args[-1].symbols for power in powers)) & statement.symbols
    if free := [symbol for symbol in sampler.symbols if symbol in symbols - sampler.whole - {*sampler.chance.random}]:
        yield [e.HasProperty(symbol, "integer") for symbol in free]


def thin_set_visits(examiner: Examiner) -> Iterator[tuple[Examiner, Visit]]:
    """Points on each thin set that meet the hypotheses too, with the examiner that found them."""
    for extra in (
        *_meetings(examiner),
        *itertools.islice(_jumps(examiner), _MOST_SQUARES),
        *_whole_exponents(examiner),
    ):
        try:
            narrowed = Examiner(examiner.statement, [*examiner.hypotheses, *extra])
            narrowed.budget.left = _STEPS_A_SET
            for recipe, found in narrowed.explorer.visit(_STYLES, narrowed.test, attempts=2 * len(_STYLES)):
                yield narrowed, Visit(recipe, *found)
        except InputError:
            continue


def crosses(visit: Visit, examiner: Examiner) -> bool:
    """Whether the sides surely meet within rounding of this point: their difference changes sign along one entry.

    Evaluation over the whole interval shows that it is continuous there, since a jump would raise `Imprecise`.
    """
    statement, point, sampler = examiner.statement, visit.point, examiner.sampler
    if not isinstance(statement, e.Relation) or statement.left.shape or statement.free_indices or point.variates:
        return False
    gap = difference(statement.left, statement.right)

    def at(symbol: e.Symbol, position: int, entry: arb) -> Evaluator:
        value = point.values[symbol].copy()
        value.flat[position] = entry
        return Evaluator(replace(point, values=point.values | {symbol: value}), Budget(_STEPS_A_SET))

    movable = [symbol for symbol in sampler.symbols if symbol in statement.symbols - point.whole]
    entries = [(symbol, *pair) for symbol in movable for pair in enumerate(point.values[symbol].flat)]
    for symbol, position, entry in [item for item in entries if type(item[2]) is arb][:6]:
        try:
            with precision(PRECISIONS[0]):
                low, high = (entry.mid() + _REACH * side for side in (-1, 1))
                whole = at(symbol, position, low.union(high))
                if (
                    sign(at(symbol, position, low).number(gap)) * sign(at(symbol, position, high).number(gap)) < 0
                    and arb(whole.number(gap)).is_finite()
                    and all(meets(fact, whole, sampler.guards) for fact in sampler.hypotheses)
                ):
                    return True
        except InputError:
            continue
    return False
