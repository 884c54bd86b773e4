"""The other operations on terms: functions, inverses, sums over an index, moments and entries."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

import sympy

from derive import expressions as e
from derive.algebra.terms.arithmetic import (
    add,
    count,
    diagonal,
    factors,
    inner,
    multiply,
    power,
    product,
    times,
)
from derive.algebra.terms.atoms import ENTRYWISE, ONE, Atom, Term, chained, entrywise, identity, ones, summands, zero
from derive.algebra.terms.blocks import block, grid
from derive.errors import InputError
from derive.expressions import Index, Place, Relation
from derive.expressions.sizes import SCALAR, Axis

_AT_ZERO = {"exp": 1, "cos": 1, "cosh": 1, "sigmoid": Fraction(1, 2)} | dict.fromkeys(
    ("abs", "sign", "relu", "tanh", "sinh", "sin", "tan", "arctan", "erf"), 0
)
_UNDOES = {"log": "exp", "exp": "log", "logit": "sigmoid", "sigmoid": "logit"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


def call(function: str, operand: Term) -> Term:
    if function == "sqrt":
        return power(operand, Fraction(1, 2))
    if not operand.number and function in _AT_ZERO:
        return ones(operand.axes).scaled(_AT_ZERO[function])
    if function == "log" and operand.is_constant and operand.number == 1:
        return zero(operand.axes)
    if not operand.is_scalar and operand.number and operand.array.is_constant:
        return multiply(call(function, operand.coefficient), operand.array)
    if operand.number == 1 and (operand.is_scalar or not operand.scalars) and len(factors(operand)) == 1:
        ((atom, exponent),) = factors(operand)
        if atom.is_call(_UNDOES.get(function, "")) and (exponent == 1 or function == "log"):
            return atom.contents[0].scaled(exponent)
    return entrywise("call", (operand,), function).term


def raised(base: Term, exponent: Term) -> Term:
    if exponent.is_constant:
        return power(base, exponent.number)
    return entrywise("power", (base, exponent)).term


def inverse(term: Term) -> Term:
    if not term.number:
        raise InputError("the expression inverts zero")
    scale, atom = power(term.coefficient, -1), term.array.only
    if not term.chain:
        return multiply(scale, term.array)
    if atom and atom.kind == "inverse":
        return multiply(scale, atom.contents[0])
    if atom and atom.kind == "diagonal":
        return multiply(scale, diagonal(power(atom.parts[0], -1), atom.traits))
    return multiply(scale, entrywise("inverse", (term.array,)).term)


def diagonal_of(matrix: Term) -> Term:
    atom = matrix.array.only
    if not matrix.chain:
        return multiply(matrix.coefficient, ones((matrix.rows, None)))
    if atom and atom.kind == "diagonal":
        return multiply(matrix.coefficient, atom.parts[0])
    for at, link in enumerate(matrix.chain):
        if link.axes[1] is None:
            left, right = chained(matrix.chain[: at + 1], None), chained(matrix.chain[at + 1 :], None)
            return product([matrix.coefficient, left, right.T])
    return multiply(matrix.coefficient, Atom("diagonal of", (matrix.array,), shape=(matrix.rows, None)).term)


def norm(operand: Term, order: sympy.Number) -> Term:
    if operand.is_scalar or not operand.number:
        return call("abs", operand) if operand.number else zero(SCALAR)
    if order == 2:
        return power(inner(operand, operand, "norm"), Fraction(1, 2))
    return Atom("norm", (operand,), order).term


def _pulled_out(term: Term, varies: Callable[[Atom], bool]) -> tuple[Term, Term, Term]:
    """Three factors, side by side, of which only the middle one varies."""
    places = [at for at, atom in enumerate(term.chain) if varies(atom)]
    start, stop = (places[0], places[-1] + 1) if places else (len(term.chain),) * 2
    fixed = Term(term.number, tuple(pair for pair in term.scalars if not varies(pair[0])))
    middle = Term(1, tuple(pair for pair in term.scalars if varies(pair[0])))
    if not places:
        return fixed, middle, term.array
    middle = multiply(middle, chained(term.chain[start:stop], None))
    return multiply(fixed, chained(term.chain[:start], term.rows)), middle, chained(term.chain[stop:], term.cols)


def summed(body: Term, index: Index, conditions: tuple[Relation, ...] = ()) -> Term:
    """Takes out what is free of the index. A delta picks its term, and an indicator of indices becomes a limit."""
    if not body.number:
        return body
    for at, (atom, exponent) in enumerate(body.scalars):
        rest = replace(body, scalars=body.scalars[:at] + body.scalars[at + 1 :])
        if exponent > 0 and atom.kind == "delta" and index in atom.detail:
            place = atom.detail[1 - atom.detail.index(index)]
            if index.start == (place.start if isinstance(place, Index) else 1) or not conditions:
                limits = [_indicator_of(condition) for condition in conditions]
                if all(limits):
                    return reindexed(product([*filter(None, limits), rest]), index, place)
        if exponent > 0 and (limit := _limit_of(atom, index)):
            return summed(rest, index, (*conditions, limit))
    for at, atom in enumerate(body.atoms):
        plain = at >= len(body.scalars) or body.scalars[at][1] == 1
        if plain and atom.kind == "total" and any(_picks(part, index) for part in atom.parts):
            return add([summed(with_atom(body, at, part), index, conditions) for part in atom.contents])
    left, middle, right = _pulled_out(body, lambda atom: index in atom.indices)
    if not middle.atoms and not conditions:
        return times(left, count(index.size), right)
    return times(left, entrywise("sum", (middle,), (index, conditions)).term, right)


def _picks(term: Term, index: Index) -> bool:
    return any(
        (atom.kind == "delta" and index in atom.detail)
        or (atom.kind == "total" and any(_picks(part, index) for part in atom.parts))
        for atom in term.atoms
    )


def _indicator_of(condition: Relation) -> Term | None:
    sides = []
    for side in (condition.left, condition.right):
        if isinstance(side, e.Number):
            sides.append(Term(Fraction(side.value.p, side.value.q)))
        else:
            sides.append(Atom("leaf", detail=side).term)
    return None if condition.symbols else entrywise("indicator", tuple(sides), condition.operator).term


def _limit_of(atom: Atom, index: Index) -> Relation | None:
    if atom.kind != "indicator" or atom.detail not in _MIRRORED:
        return None
    sides = [part.only.detail for part in atom.parts if part.number == 1 and part.only and part.only.kind == "leaf"]
    if len(sides) != 2 or index not in sides or not all(isinstance(side, Index) for side in sides):
        return None
    left, right = sides
    return Relation(left, atom.detail, right) if left == index else Relation(right, _MIRRORED[atom.detail], left)  # type: ignore[arg-type]


def with_atom(term: Term, at: int, new: Term) -> Term:
    """The term with `new` in place of one of its `atoms`."""
    if at < len(term.scalars):
        before, after = Term(term.number, term.scalars[:at]), replace(term, number=1, scalars=term.scalars[at + 1 :])
        return product([before, power(new, term.scalars[at][1]), after])
    at -= len(term.scalars)
    return times(term.coefficient, chained(term.chain[:at], term.rows), new, chained(term.chain[at + 1 :], term.cols))


def expectation(term: Term) -> Term:
    left, middle, right = _pulled_out(term, lambda atom: atom.is_random)
    if not middle.atoms:
        return term
    atom = middle.only
    if atom and atom.kind == "inner" and not all(any(a.is_random for a in part.atoms) for part in atom.parts):
        return times(left, inner(*map(expectation, atom.parts), *atom.traits), right)
    return times(left, entrywise("expectation", (middle,)).term, right)


def covariance(first: Term, second: Term) -> Term:
    def split(term: Term) -> tuple[Term, Term]:
        term = add([part for part in summands(term) if any(atom.is_random for atom in part.atoms)], term.axes)
        left, middle, right = _pulled_out(term, lambda atom: atom.is_random)
        atom = middle.only
        if atom and atom.kind == "inner" and atom.parts[0].cols is None:
            for fixed, varying in (atom.parts, atom.parts[::-1]):
                if not any(inside.is_random for inside in fixed.atoms):
                    return times(left, right, fixed.T), varying
        return times(left, right) if middle.is_scalar else left, middle

    (left, one), (right, other) = split(first), split(second)
    if not (left.number and right.number):
        return zero((first.rows, second.rows))
    traits = frozenset({"symmetric"} if one.key == other.key else ())
    return times(left, Atom("covariance", (one, other), shape=(one.rows, other.rows), traits=traits).term, right.T)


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
        case "sum" if atom.detail[0] in (row, col):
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
            case "leaf" | "unit":
                return replace(atom, detail=e.substitute(atom.detail, {old: new})).term
            case "delta" | "entry":
                atom = replace(atom, detail=tuple(new if place == old else place for place in atom.detail))
            case "sum" | "product over":
                atom = renamed(atom, [old]) if atom.detail[0] == new else atom
                index, conditions = atom.detail
                atom = replace(atom, detail=(index, tuple(e.substitute(limit, {old: new}) for limit in conditions)))
        return remade(atom, [mapped(part, change) for part in atom.parts])

    return mapped(term, change)


def mapped(term: Term, change: Callable[[Atom], Term]) -> Term:
    """The term with each of its atoms changed."""
    new = [change(atom) for atom in term.atoms]
    if all(after is before.term for after, before in zip(new, term.atoms, strict=True)):
        return term
    scale = product(power(after, exponent) for after, (_, exponent) in zip(new, term.scalars, strict=False))
    return times(scale.scaled(term.number), *(new[len(term.scalars) :] or [term.array]))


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
        case "extremum" | "indicator":
            made = entrywise(atom.kind, tuple(parts), atom.detail).term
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


def softmax(operand: Term) -> Term:
    if operand.rows is None:
        return softmax(operand.T).T
    return Atom("softmax", (operand,), shape=operand.axes, traits=frozenset({"positive"})).term
