"""Take terms apart and rebuild them: entries, sums over an index, and changes to their parts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from derive import expressions as e
from derive.algebra.indices.entries import at_place
from derive.algebra.terms.arithmetic import (
    add,
    count,
    diagonal,
    inner,
    multiply,
    power,
    product,
    times,
)
from derive.algebra.terms.atoms import (
    ONE,
    Atom,
    Block,
    Call,
    Covariance,
    Delta,
    Diagonal,
    DiagonalOf,
    Entry,
    Expectation,
    Extremum,
    Group,
    Hadamard,
    Indicator,
    Inner,
    Inverse,
    Leaf,
    Norm,
    Ones,
    Operator,
    Power,
    Reduction,
    Sum,
    Term,
    Total,
    Trait,
    Unit,
    chained,
    entrywise,
    identity,
    zero,
)
from derive.algebra.terms.blocks import block, grid
from derive.algebra.terms.operations import (
    call,
    covariance,
    diagonal_of,
    expectation,
    extremum,
    indicator,
    inverse,
    mapped,
    norm,
    operator,
    pulled_out,
    raised,
    with_atom,
)
from derive.expressions import Index, Place, Relation
from derive.expressions.sizes import Axis
from derive.expressions.statements import MIRRORED


def summed(body: Term, index: Index, conditions: tuple[Relation, ...] = ()) -> Term:
    """Takes out what is free of the index. A delta picks its term, and an indicator of indices becomes a limit."""
    if not body.number:
        return body
    for at, (atom, exponent) in enumerate(body.scalars):
        rest = replace(body, scalars=body.scalars[:at] + body.scalars[at + 1 :])
        if exponent > 0 and isinstance(atom, Delta) and index in atom.places:
            place = atom.places[1 - atom.places.index(index)]
            if not any(condition.symbols for condition in conditions):
                # A term that the limits leave out may be undefined, so they are looked at first.
                inside_limits = reindexed(product(map(_indicator_of, conditions)), index, place)
                return multiply(inside_limits, reindexed(rest, index, place) if inside_limits.number else rest)
        if exponent > 0 and (limit := _limit_of(atom, index)):
            return summed(rest, index, (*conditions, limit))
    for at, atom in enumerate(body.atoms):
        plain = at >= len(body.scalars) or body.scalars[at][1] == 1
        if plain and isinstance(atom, Total) and any(_picks(part, index) for part in atom.parts):
            return add([summed(with_atom(body, at, part), index, conditions) for part in atom.contents])
    left, middle, right = pulled_out(body, lambda atom: index in atom.indices)
    if not middle.atoms and not conditions:
        return times(left, count(index.size), right)
    return times(left, entrywise(Sum((middle,), index=index, conditions=conditions)).term, right)


def _picks(term: Term, index: Index) -> bool:
    return any(
        (isinstance(atom, Delta) and index in atom.places)
        or (isinstance(atom, Total) and any(_picks(part, index) for part in atom.parts))
        for atom in term.atoms
    )


def _indicator_of(condition: Relation) -> Term:
    sides = []
    for side in (condition.left, condition.right):
        if isinstance(side, e.Number):
            sides.append(Term(Fraction(side.value.p, side.value.q)))
        else:
            sides.append(Leaf(node=side).term)
    return indicator(sides[0], condition.operator, sides[1])


def _limit_of(atom: Atom, index: Index) -> Relation | None:
    if not isinstance(atom, Indicator) or atom.operator not in MIRRORED:
        return None
    sides = [part.only.node for part in atom.parts if part.number == 1 and isinstance(part.only, Leaf)]
    if len(sides) != 2 or index not in sides or not all(isinstance(side, Index) for side in sides):
        return None
    left, right = sides
    return Relation(left, atom.operator, right) if left == index else Relation(right, MIRRORED[atom.operator], left)


def delta(left: Place, right: Place) -> Term:
    if left == right or not (isinstance(left, Index) or isinstance(right, Index)):
        return Term(int(left == right))
    return Delta(places=(left, right)).term


def unit(place: Place | None, along: Axis) -> Term:
    """The column that picks a place, or the identity for none."""
    return identity(along) if place is None else Unit(place=place, shape=(along, None)).term


def entry(term: Term, row: Place | None, col: Place | None) -> Term:
    """An entry, a row or a column, taken as far inside as it goes."""
    if (row is None and col is None) or term.is_scalar:
        return term
    if not term.number:
        return zero((term.rows if row is None else None, term.cols if col is None else None))
    chain = term.chain
    if not chain and row is not None and col is not None:
        return multiply(term.coefficient, delta(row, col))
    if not chain:
        return multiply(term.coefficient, unit(col, term.rows) if row is None else unit(row, term.rows).T)
    if len(chain) == 1:
        return multiply(term.coefficient, _entry_of(chain[0], row, col))
    if row is not None and col is not None:
        return entry(entry(term, row, None), None, col)
    if row is None:
        return entry(term.T, col, None).T
    first, rest = _entry_of(chain[0], row, None), chained(chain[1:], None)
    if len(first.chain) == 1 and isinstance(first.chain[0], Unit):
        return product([term.coefficient, first.coefficient, entry(rest, first.chain[0].place, None)])
    return times(term.coefficient, first, rest)


def _entry_of(atom: Atom, row: Place | None, col: Place | None) -> Term:
    if atom.flipped:
        return (
            _entry_of(atom.T, col, row).T if atom.T is not atom else _entry_of(replace(atom, flipped=False), row, col)
        )
    match atom:
        case Ones():
            return ONE
        case Unit() if row is not None:
            return delta(atom.place, row)
        case Entry():
            old_row, old_col = atom.places
            return entry(atom.parts[0], old_row or row, old_col or col)
        case Diagonal():
            return multiply(entry(atom.parts[0], row or col, None), entry(identity(atom.shape[0]), row, col))
        case DiagonalOf():
            return entry(atom.parts[0], row, row)
        case Block() if (
            all(part.is_scalar for part in atom.parts) and not isinstance(row, Index) and not isinstance(col, Index)
        ):
            rows = grid(atom) if row is None else [grid(atom)[int(row.value) - 1]]
            return block(rows if col is None else [[line[int(col.value) - 1]] for line in rows])
        case Sum() if atom.index.name in (getattr(place, "name", None) for place in (row, col)):
            return _entry_of(renamed(atom, [place for place in (row, col) if isinstance(place, Index)]), row, col)
    if atom.ENTRYWISE and not (isinstance(atom, Indicator) and atom.operator not in MIRRORED):
        return remade(atom, [entry(part, row, col) for part in atom.parts])
    shape = (atom.shape[0] if row is None else None, atom.shape[1] if col is None else None)
    if Trait.SYMMETRIC in atom.traits and row is None:
        return _entry_of(atom, col, None).T
    return Entry(
        (atom.term,), places=(row, col), shape=shape, traits=atom.traits - {Trait.SYMMETRIC, Trait.DEFINITE}
    ).term


def renamed(atom: Reduction, taken: Sequence[Index]) -> Reduction:
    """A sum or a product over an index whose name is not taken."""
    index, conditions = atom.limits
    inside = [inner.index for inner in atom.term.walk() if isinstance(inner, Reduction)]
    new = e.fresh(index, [*taken, *atom.indices, *inside])
    conditions = tuple(e.substitute(condition, {index: new}) for condition in conditions)
    return replace(atom, parts=(reindexed(atom.parts[0], index, new),), index=new, conditions=conditions)


def reindexed(term: Term, old: Index, new: Place) -> Term:
    """The term at another place. Where the index counts as a number, its start is allowed for."""

    def change(atom: Atom) -> Term:
        if old not in atom.indices:
            return atom.term
        match atom:
            case Leaf() if atom.node == old:
                start = new.start if isinstance(new, Index) else 1
                value = replace(atom, node=new).term if isinstance(new, Index) else Term(int(new.value))
                return add([value, Term(old.start - start)])
            case Unit():
                return replace(atom, place=new).term
            case Leaf():
                return replace(atom, node=at_place(atom.node, old, new)).term
            case Delta() | Entry():
                places: Any = tuple(new if place == old else place for place in atom.places)
                atom = replace(atom, places=places)
            case Reduction():
                atom = renamed(atom, [old]) if atom.index.name == getattr(new, "name", None) else atom
                atom = replace(atom, conditions=tuple(at_place(limit, old, new) for limit in atom.conditions))
        return remade(atom, [mapped(part, change) for part in atom.parts])

    return mapped(term, change)


def inside(atom: Atom, change: Callable[[Term], Term]) -> Term:
    """The atom with each of its parts changed."""
    parts = [change(part) for part in atom.parts]
    return atom.term if all(new is old for new, old in zip(parts, atom.parts, strict=True)) else remade(atom, parts)


def rewritten(term: Term, change: Callable[[Atom], Term | None]) -> Term:
    """The term with the outermost atoms changed for which there is a change."""
    return mapped(term, lambda atom: change(atom) or inside(atom, lambda part: rewritten(part, change)))


def bottom_up(term: Term, change: Callable[[Term], Term]) -> Term:
    """The term with a change made to each term inside it, and then to itself."""
    done: dict[int, tuple[Term, Term]] = {}

    def visit(part: Term) -> Term:
        if id(part) not in done:
            done[id(part)] = part, change(mapped(part, lambda atom: inside(atom, visit)))
        return done[id(part)][1]

    return visit(term)


def remade(atom: Atom, parts: Sequence[Term]) -> Term:
    """The same operation on other parts."""
    match atom:
        case Total():
            made = add(parts)
        case Hadamard():
            made = product(power(part, exponent) for part, exponent in zip(parts, atom.exponents, strict=True))
        case Group():
            made = parts[0]
        case Inner():
            made = inner(parts[0], parts[1], atom.spelling)
        case Diagonal():
            made = diagonal(parts[0], atom.is_written)
        case Call():
            made = call(atom.function, parts[0])
        case Entry():
            made = entry(parts[0], *atom.places)
        case Delta():
            made = delta(*atom.places)
        case Sum():
            made = summed(parts[0], *atom.limits)
        case Norm():
            made = norm(parts[0], atom.order)
        case Indicator():
            made = indicator(parts[0], atom.operator, parts[1])
        case Extremum():
            made = extremum(atom.which, *parts)
        case Operator():
            made = operator(atom.name, parts, atom.shape)
        case _ if type(atom) in _BUILDERS:
            made = _BUILDERS[type(atom)](*parts)
        case _:
            return replace(atom, parts=tuple(parts)).term
    return made.T if atom.flipped else made


_BUILDERS: dict[type[Atom], Callable[..., Term]] = {
    Power: raised,
    Inverse: inverse,
    DiagonalOf: diagonal_of,
    Expectation: expectation,
    Covariance: covariance,
}
