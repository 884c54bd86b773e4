"""Take terms apart and rebuild them: entries, sums over an index, and changes to their parts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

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
    ENTRYWISE,
    ONE,
    Atom,
    Term,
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
    pulled_out,
    raised,
    with_atom,
)
from derive.expressions import Index, Place, Relation
from derive.expressions.sizes import Axis

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


def summed(body: Term, index: Index, conditions: tuple[Relation, ...] = ()) -> Term:
    """Takes out what is free of the index. A delta picks its term, and an indicator of indices becomes a limit."""
    if not body.number:
        return body
    for at, (atom, exponent) in enumerate(body.scalars):
        rest = replace(body, scalars=body.scalars[:at] + body.scalars[at + 1 :])
        if exponent > 0 and atom.kind == "delta" and index in atom.detail:
            place = atom.detail[1 - atom.detail.index(index)]
            if not any(condition.symbols for condition in conditions):
                # A term that the limits leave out may be undefined, so they are looked at first.
                inside_limits = reindexed(product(map(_indicator_of, conditions)), index, place)
                return multiply(inside_limits, reindexed(rest, index, place) if inside_limits.number else rest)
        if exponent > 0 and (limit := _limit_of(atom, index)):
            return summed(rest, index, (*conditions, limit))
    for at, atom in enumerate(body.atoms):
        plain = at >= len(body.scalars) or body.scalars[at][1] == 1
        if plain and atom.kind == "total" and any(_picks(part, index) for part in atom.parts):
            return add([summed(with_atom(body, at, part), index, conditions) for part in atom.contents])
    left, middle, right = pulled_out(body, lambda atom: index in atom.indices)
    if not middle.atoms and not conditions:
        return times(left, count(index.size), right)
    return times(left, entrywise("sum", (middle,), (index, conditions)).term, right)


def _picks(term: Term, index: Index) -> bool:
    return any(
        (atom.kind == "delta" and index in atom.detail)
        or (atom.kind == "total" and any(_picks(part, index) for part in atom.parts))
        for atom in term.atoms
    )


def _indicator_of(condition: Relation) -> Term:
    sides = []
    for side in (condition.left, condition.right):
        if isinstance(side, e.Number):
            sides.append(Term(Fraction(side.value.p, side.value.q)))
        else:
            sides.append(Atom("leaf", detail=side).term)
    return indicator(sides[0], condition.operator, sides[1])


def _limit_of(atom: Atom, index: Index) -> Relation | None:
    if atom.kind != "indicator" or atom.detail not in _MIRRORED:
        return None
    sides = [part.only.detail for part in atom.parts if part.number == 1 and part.only and part.only.kind == "leaf"]
    if len(sides) != 2 or index not in sides or not all(isinstance(side, Index) for side in sides):
        return None
    left, right = sides
    return Relation(left, atom.detail, right) if left == index else Relation(right, _MIRRORED[atom.detail], left)


def delta(left: Place, right: Place) -> Term:
    if left == right or not (isinstance(left, Index) or isinstance(right, Index)):
        return Term(int(left == right))
    return Atom("delta", detail=(left, right)).term


def unit(place: Place | None, along: Axis) -> Term:
    """The column that picks a place, or the identity for none."""
    return identity(along) if place is None else Atom("unit", detail=place, shape=(along, None)).term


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
    if first.chain and first.chain[-1].kind == "unit" and len(first.chain) == 1:
        return product([term.coefficient, first.coefficient, entry(rest, first.chain[0].detail, None)])
    return times(term.coefficient, first, rest)


def _entry_of(atom: Atom, row: Place | None, col: Place | None) -> Term:
    if atom.flipped:
        return (
            _entry_of(atom.T, col, row).T if atom.T is not atom else _entry_of(replace(atom, flipped=False), row, col)
        )
    match atom.kind:
        case "ones":
            return ONE
        case "unit" if row is not None:
            return delta(atom.detail, row)
        case "entry":
            old_row, old_col = atom.detail
            return entry(atom.parts[0], old_row or row, old_col or col)
        case "diagonal":
            return multiply(entry(atom.parts[0], row or col, None), entry(identity(atom.shape[0]), row, col))
        case "diagonal of":
            return entry(atom.parts[0], row, row)
        case "block" if (
            all(part.is_scalar for part in atom.parts) and not isinstance(row, Index) and not isinstance(col, Index)
        ):
            rows = grid(atom) if row is None else [grid(atom)[int(row.value) - 1]]
            return block(rows if col is None else [[line[int(col.value) - 1]] for line in rows])
        case "sum" if atom.detail[0].name in (getattr(place, "name", None) for place in (row, col)):
            return _entry_of(renamed(atom, [place for place in (row, col) if isinstance(place, Index)]), row, col)
    if atom.kind in ENTRYWISE and not (atom.kind == "indicator" and atom.detail not in _MIRRORED):
        return remade(atom, [entry(part, row, col) for part in atom.parts])
    shape = (atom.shape[0] if row is None else None, atom.shape[1] if col is None else None)
    if "symmetric" in atom.traits and row is None:
        return _entry_of(atom, col, None).T
    return Atom("entry", (atom.term,), (row, col), shape, traits=atom.traits - {"symmetric", "definite"}).term


def renamed(atom: Atom, taken: Sequence[Index]) -> Atom:
    """A sum or a product over an index whose name is not taken."""
    index, conditions = atom.detail
    inside = [inner.detail[0] for inner in atom.term.walk() if inner.kind in ("sum", "product over")]
    new = e.fresh(index, [*taken, *atom.indices, *inside])
    conditions = tuple(e.substitute(condition, {index: new}) for condition in conditions)
    return replace(atom, parts=(reindexed(atom.parts[0], index, new),), detail=(new, conditions))


def reindexed(term: Term, old: Index, new: Place) -> Term:
    """The term at another place. Where the index counts as a number, its start is allowed for."""

    def change(atom: Atom) -> Term:
        if old not in atom.indices:
            return atom.term
        match atom.kind:
            case "leaf" if atom.detail == old:
                start = new.start if isinstance(new, Index) else 1
                value = replace(atom, detail=new).term if isinstance(new, Index) else Term(int(new.value))
                return add([value, Term(old.start - start)])
            case "unit":
                return replace(atom, detail=new).term
            case "leaf":
                return replace(atom, detail=at_place(atom.detail, old, new)).term
            case "delta" | "entry":
                atom = replace(atom, detail=tuple(new if place == old else place for place in atom.detail))
            case "sum" | "product over":
                atom = renamed(atom, [old]) if atom.detail[0].name == getattr(new, "name", None) else atom
                index, conditions = atom.detail
                atom = replace(atom, detail=(index, tuple(at_place(limit, old, new) for limit in conditions)))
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
    match atom.kind:
        case "total":
            made = add(parts)
        case "product":
            made = product(power(part, exponent) for part, exponent in zip(parts, atom.detail, strict=True))
        case "group":
            made = parts[0]
        case "inner":
            made = inner(parts[0], parts[1], *atom.traits)
        case "diagonal":
            made = diagonal(parts[0], atom.traits)
        case "call":
            made = call(atom.detail, parts[0])
        case "entry":
            made = entry(parts[0], *atom.detail)
        case "delta":
            made = delta(*atom.detail)
        case "sum":
            made = summed(parts[0], *atom.detail)
        case "norm":
            made = norm(parts[0], atom.detail)
        case "indicator":
            made = indicator(parts[0], atom.detail, parts[1])
        case "extremum":
            made = extremum(atom.detail, *parts)
        case kind if kind in _BUILDERS:
            made = _BUILDERS[kind](*parts)
        case _:
            return replace(atom, parts=tuple(parts)).term
    return made.T if atom.flipped else made


_BUILDERS: dict[str, Callable[..., Term]] = {
    "power": raised,
    "inverse": inverse,
    "diagonal of": diagonal_of,
    "expectation": expectation,
    "covariance": covariance,
}
