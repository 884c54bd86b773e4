"""Matrices written out in blocks."""

from collections.abc import Sequence

from derive.algebra.terms.arithmetic import add, multiply, times
from derive.algebra.terms.atoms import Atom, Block, Inner, Term, chained, identity, zero
from derive.expressions.sizes import Axis, axis, length_of


def block(rows: Sequence[Sequence[Term]]) -> Term:
    if len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    shape = (axis(sum(length_of(row[0].rows) for row in rows)), axis(sum(length_of(part.cols) for part in rows[0])))
    parts = tuple(part for row in rows for part in row)
    return Block(parts, width=len(rows[0]), shape=shape).term if any(part.number for part in parts) else zero(shape)


def grid(atom: Atom) -> list[Sequence[Term]]:
    """Its rows of blocks, after any flip."""
    assert isinstance(atom, Block)
    rows: list[Sequence[Term]] = [atom.parts[at : at + atom.width] for at in range(0, len(atom.parts), atom.width)]
    return [[part.T for part in column] for column in zip(*rows, strict=True)] if atom.flipped else rows


def selector(lengths: Sequence[Axis], at: int) -> Term:
    """The column of blocks, all zero but for one identity, that picks a block out of a partition."""
    return block(
        [[identity(along) if place == at else zero((along, lengths[at]))] for place, along in enumerate(lengths)]
    )


def _product(left: Atom, right: Atom) -> Term | None:
    rows, columns = grid(left), list(zip(*grid(right), strict=True))
    if [part.cols for part in rows[0]] != [part.rows for part in columns[0]]:
        return None
    return block([[add([times(*pair) for pair in zip(row, col, strict=True)]) for col in columns] for row in rows])


def block_product(term: Term) -> Term:
    """Multiply neighbouring block matrices whose partitions agree."""
    for at, (atom, exponent) in enumerate(term.scalars):
        if (
            isinstance(atom, Inner)
            and exponent == 1
            and atom.parts[0].cols is None
            and isinstance(atom.links[0], Block)
        ):
            value = _in_chain(atom.links)
            if value:
                return multiply(
                    Term(term.number, term.scalars[:at] + term.scalars[at + 1 :], term.chain, term.axes), value
                )
    value = _in_chain(term.chain)
    return multiply(term.coefficient, value) if value else term


def _in_chain(chain: tuple[Atom, ...]) -> Term | None:
    for at in range(1, len(chain)):
        if (
            isinstance(chain[at - 1], Block)
            and isinstance(chain[at], Block)
            and (value := _product(chain[at - 1], chain[at]))
        ):
            before, after = chained(chain[: at - 1], value.rows), chained(chain[at + 1 :], value.cols)
            return block_product(times(before, value, after))
    return None


def spread_over_blocks(term: Term) -> Term:
    """A column of blocks times a matrix, as the column of the products; likewise a row."""
    for way in (term, term.T):
        if len(way.chain) > 1 and isinstance(way.chain[0], Block) and len(grid(way.chain[0])[0]) == 1:
            rest = multiply(way.coefficient, chained(way.chain[1:], None))
            found = block([[times(row[0], rest)] for row in grid(way.chain[0])])
            return found if way is term else block(grid(found.chain[0].T)) if found.chain else found.T
    return term


def block_total(terms: Sequence[Term]) -> Term | None:
    """The sum of multiples of block matrices with one partition, block by block."""
    if not all(len(term.chain) == 1 and isinstance(term.chain[0], Block) for term in terms):
        return None
    grids = [[[multiply(term.coefficient, part) for part in row] for row in grid(term.chain[0])] for term in terms]
    if len({tuple(tuple(part.axes for part in row) for row in rows) for rows in grids}) > 1:
        return None
    return block([[add(parts) for parts in zip(*rows, strict=True)] for rows in zip(*grids, strict=True)])
