"""The theorems on ranks, applied to a matrix and to its factors, terms and blocks."""

from collections.abc import Iterator

from derive import expressions as e
from derive.expressions.building import number, relation, times, transpose
from derive.expressions.forms import bare
from derive.expressions.laws.family import length
from derive.proof.matrix_rules import chain, product, terms_of
from derive.proof.operators.identities import is_square
from derive.proof.operators.lemmas import Lemma, at_most, equal

_MOST_MATRICES = 14


def rank_lemmas(matrices: list[e.Expression]) -> Iterator[Lemma]:
    """Also about the ranks that those lemmas bring in, up to a limit."""
    pending = list(dict.fromkeys(map(bare, matrices)))
    for matrix in pending:
        for lemma in _about(matrix):
            yield lemma
            sides = (part for side in lemma.conclusion.args for part in side.walk() if isinstance(part, e.Rank))
            for other in (bare(rank.operand) for rank in sides):
                pending += [other] * (other not in pending and len(pending) < _MOST_MATRICES)


def _total(matrices: list[e.Expression]) -> e.Expression:
    return e.Add((number(0), *map(e.Rank, matrices)))


def _about(matrix: e.Expression) -> Iterator[Lemma]:
    rank = e.Rank(matrix)
    yield from (at_most(rank, length(along)) for along in matrix.axes)
    yield at_most(number(1), rank, relation(matrix, "!=", 0))
    if is_square(matrix):
        yield equal(rank, length(matrix.rows), relation(e.Determinant(matrix), "!=", 0))
        yield at_most(rank + 1, length(matrix.rows), relation(e.Determinant(matrix), "=", 0))
        yield equal(rank, e.Trace(matrix), e.Relation(times(matrix, matrix), "=", matrix))
    if len(terms := terms_of(matrix)) > 1:
        yield at_most(rank, _total(terms))
    if isinstance(matrix, e.Block):
        yield from _of_blocks(matrix)
    scalars, arrays = chain(matrix)
    if scalars:
        yield at_most(rank, e.Rank(product(arrays)))
        yield equal(rank, e.Rank(product(arrays)), relation(product(scalars), "!=", 0))
    else:
        yield from _of_product(rank, arrays)


def _of_product(rank: e.Rank, arrays: list[e.Expression]) -> Iterator[Lemma]:
    for cut in range(1, len(arrays)):
        left, right = product(arrays[:cut]), product(arrays[cut:])
        yield from (at_most(rank, e.Rank(left)), at_most(rank, e.Rank(right)))
        yield at_most(e.Rank(left) + e.Rank(right), rank + length(left.cols))  # Sylvester's inequality
        if transpose(left).axes == right.axes:
            yield equal(rank, e.Rank(right), e.Relation(transpose(left), "=", right))
        for outer, other in ((left, right), (transpose(right), left)):  # a factor that loses nothing
            gram = times(transpose(outer), outer)
            yield equal(rank, e.Rank(other), relation(e.Determinant(outer if is_square(outer) else gram), "!=", 0))
    if len(arrays) > 2:
        first, middle, last = arrays[0], product(arrays[1:-1]), arrays[-1]
        yield at_most(_total([times(first, middle), times(middle, last)]), rank + e.Rank(middle))  # Frobenius's
        if transpose(first).axes == last.axes:
            yield equal(rank, e.Rank(last), e.Relation(transpose(first), "=", last), relation(middle, "succ", 0))


def _of_blocks(matrix: e.Block) -> Iterator[Lemma]:
    rank, blocks = e.Rank(matrix), [block for row in matrix.blocks for block in row]
    yield at_most(rank, _total(blocks))
    yield from (at_most(e.Rank(block), rank) for block in blocks)
    if len(matrix.blocks) == len(matrix.blocks[0]) == 2:
        for corner in blocks[1:3]:
            yield at_most(_total(blocks[::3]), rank, relation(corner, "=", 0))
    end = 0 if len(matrix.blocks) == 1 else -1 if len(matrix.blocks[0]) == 1 else None
    if end is not None and len(shared := {chain(block)[1][end] for block in blocks}) == 1:
        yield at_most(rank, e.Rank(*shared))
