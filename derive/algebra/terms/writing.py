"""From terms to nodes, laid out as a lecturer would: coefficient first, and one fraction bar."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from weakref import WeakKeyDictionary

import sympy

from derive import expressions as e
from derive.algebra.terms.atoms import (
    Atom,
    Block,
    Call,
    Covariance,
    Delta,
    Determinant,
    Diagonal,
    DiagonalOf,
    Entry,
    Expectation,
    ExtremeEntry,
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
    Powers,
    Product,
    Rational,
    Reduction,
    Softmax,
    Spelling,
    Sum,
    Term,
    Total,
    Unit,
)
from derive.expressions import Expression, Index
from derive.expressions.building import filled, number, times

_HALF = Fraction(1, 2)
_PLAIN: dict[type[Atom], Callable[..., Expression]] = {
    Inverse: e.Inverse,
    Determinant: e.Determinant,
    Softmax: e.Softmax,
    Expectation: e.Expectation,
    Covariance: e.Covariance,
    Diagonal: e.Diag,
    DiagonalOf: e.Diag,
    Power: e.Power,
}


def _number(value: Rational) -> Expression:
    size = number(sympy.Rational(abs(value.numerator), value.denominator))
    return size if value >= 0 else e.Negate(size)


def _product(items: Sequence[Expression]) -> Expression:
    return reduce(e.Multiply, items) if items else number(1)


def _is_light(atom: Atom, below: bool) -> bool:
    """Whether a scalar belongs in the small fraction in front, as α, N and 1 − ρ do."""
    if isinstance(atom, Group) or (isinstance(atom, Total) and below):
        return all(_is_light(inner, below) for part in atom.parts for inner in part.atoms)
    return isinstance(atom, Leaf) and not (atom.indices and not below) and not getattr(atom.node, "arguments", ())


def _raised(atom: Atom, exponent: Rational) -> Expression:
    if atom.is_call("exp") and exponent != 1:
        return _atom(replace(atom, parts=(atom.parts[0].scaled(exponent),)))
    if atom.is_spelt(Spelling.NORM):
        norm = e.Norm(write(atom.parts[1]))
        return norm if exponent == _HALF else e.Power(norm, _number(2 * exponent))
    base = _atom(atom)
    return base if exponent == 1 else e.Apply("sqrt", base) if exponent == _HALF else e.Power(base, _number(exponent))


def _place(atom: Atom) -> int:
    if isinstance(atom, Leaf) and not isinstance(atom.node, e.Named):
        return 0 if isinstance(atom.node, e.Count | e.Pi) else 1
    return 3 if isinstance(atom, Reduction) else 2


def _sides(powers: Powers) -> tuple[Powers, Powers]:
    """Above and below the bar, short factors first. A sum over an index would take in what followed it."""
    ordered = sorted(powers, key=lambda pair: _place(pair[0]))
    above = tuple(pair for pair in ordered if pair[1] > 0 or pair[0].is_call("exp"))
    return above, tuple((atom, -exponent) for atom, exponent in ordered if exponent < 0 and not atom.is_call("exp"))


def _written(powers: Powers, whole: int = 1) -> list[Expression]:
    return [number(whole)] * (whole != 1) + [_raised(*pair) for pair in powers]


def _chain(chain: Sequence[Atom]) -> Expression:
    runs = [list(run) for _, run in itertools.groupby(chain, key=lambda atom: atom.key)]
    return reduce(e.MatMul, [e.MatrixPower(_atom(run[0]), len(run)) if run[1:] else _atom(run[0]) for run in runs])


def write(term: Term) -> Expression:
    if not term.number:
        return filled(0, term.axes)
    if term.number < 0:
        return e.Negate(write(-term))
    if term.is_scalar and not term.scalars:
        return _number(term.number)
    above, below = _sides(term.scalars)
    light = tuple(pair for pair in above if _is_light(pair[0], False))
    heavy = _written(tuple(pair for pair in above if pair not in light))
    top, bottom = _written(light, term.number.numerator), _written(below, term.number.denominator)
    array = [] if term.is_scalar else [_chain(term.chain) if term.chain else e.Identity(term.rows)]
    open_ended = any(isinstance(atom, Reduction) for atom, _ in above)
    if bottom and not all(_is_light(atom, True) for atom, _ in below) and not open_ended:
        if array and not heavy and len(term.chain) and term.array.size <= 14:
            return e.Divide(_product(top + array), _product(bottom))
        top, heavy = top + heavy, []
    if bottom and not top and not heavy + array:
        return e.Divide(number(1), _product(bottom))
    if below and term.is_scalar and not open_ended and len(above) == 1 and above[0][0].size <= 12:
        top, heavy = top + heavy, []
    front = [e.Divide(_product(top), _product(bottom))] if bottom else top
    if bottom and not below and not light:
        front = [_number(term.number)]
    return reduce(times, front + heavy + array)


_NODES: WeakKeyDictionary[Atom, Expression] = WeakKeyDictionary()  # so that shared atoms become shared nodes


def _atom(atom: Atom) -> Expression:
    if atom not in _NODES:
        _NODES[atom] = _node(atom)
    return _NODES[atom]


def _node(atom: Atom) -> Expression:
    if atom.flipped and isinstance(atom, Sum) and atom.shape[1] is not None:
        return e.Sum(write(atom.contents[0]), *atom.limits)
    if atom.flipped:
        upright = _atom(replace(atom, flipped=False) if atom.T is atom else atom.T)
        return upright.operand if isinstance(upright, e.Transpose) else e.Transpose(upright)
    if isinstance(atom, Hadamard):
        powers = tuple((part.chain[0], exponent) for part, exponent in zip(atom.parts, atom.exponents, strict=True))
        above, below = (_written(side) for side in _sides(powers))
        return e.Divide(_product(above), _product(below)) if below else _product(above)
    if isinstance(atom, Inner):
        return _inner(atom)
    parts = [write(part) for part in atom.parts]
    match atom:
        case Operator():
            return e.Operation(atom.name, tuple(parts))
        case Leaf():
            return atom.node
        case Ones():
            return e.Ones(*atom.shape)
        case Unit():
            return e.Entry(e.Identity(atom.shape[0]), None, atom.place)
        case Delta():
            return _delta(*atom.places)
        case Entry():
            return e.Entry(parts[0], *atom.places)
        case Total():
            return e.Add(tuple(parts))
        case Group():
            return parts[0]
        case Call():
            return e.Apply(atom.function, parts[0])
        case Extremum():
            return e.Extremum(atom.which, *parts)
        case ExtremeEntry():
            return e.ExtremeEntry(atom.which, parts[0])
        case Indicator():
            return e.Indicator(e.Relation(parts[0], atom.operator, parts[1]))
        case Norm():
            return e.Norm(parts[0], atom.order)
        case Sum():
            return e.Sum(parts[0], *atom.limits)
        case Product():
            return e.Product(parts[0], *atom.limits)
        case Block():
            return e.Block(tuple(tuple(parts[at : at + atom.width]) for at in range(0, len(parts), atom.width)))
    return _PLAIN[type(atom)](*parts)


def _delta(left: e.Place, right: e.Place) -> Expression:
    if isinstance(left, Index) and isinstance(right, Index) and left.start == right.start:
        return e.Indicator(e.Relation(left, "=", right))
    index, other = (left, right) if isinstance(left, Index) else (right, left)
    assert isinstance(index, Index)
    if isinstance(other, e.Number):
        return e.Indicator(e.Relation(index, "=", number(other.value + index.start - 1)))
    return e.Entry(e.Identity(index.size), index, other)


def _inner(atom: Inner) -> Expression:
    if atom.spelling is Spelling.NORM:
        return _raised(atom, 1)
    if atom.spelling is Spelling.ANGLES:
        return e.Inner(*map(write, atom.parts))
    product = _chain(atom.links)
    return product if product.is_scalar else e.Trace(product)
