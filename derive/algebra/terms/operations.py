"""The other operations on terms: functions, inverses, norms and moments."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

import sympy

from derive.algebra.terms.arithmetic import (
    add,
    diagonal,
    factors,
    inner,
    multiply,
    power,
    product,
    times,
)
from derive.algebra.terms.atoms import (
    Atom,
    Call,
    Covariance,
    Diagonal,
    DiagonalOf,
    Expectation,
    Extremum,
    Group,
    Indicator,
    Inner,
    Inverse,
    Norm,
    Operator,
    Power,
    Rational,
    Softmax,
    Spelling,
    Term,
    Total,
    Trait,
    chained,
    entrywise,
    identity,
    ones,
    summands,
    zero,
)
from derive.errors import InputError
from derive.expressions import OPERATORS
from derive.expressions.sizes import SCALAR, Axes

_VANISHING = ("abs", "sign", "relu", "tanh", "sinh", "sin", "tan", "arctan", "arcsin", "erf")
_AT_ZERO: dict[str, Rational] = {
    "exp": 1,
    "cos": 1,
    "cosh": 1,
    "sigmoid": Fraction(1, 2),
    **dict.fromkeys(_VANISHING, 0),
}
_UNDOES = {"log": "exp", "exp": "log", "logit": "sigmoid", "sigmoid": "logit"}
_HOLDS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "=": (0,), "!=": (-1, 1)}  # for these signs of the gap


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
    return entrywise(Call((operand,), function=function)).term


def raised(base: Term, exponent: Term) -> Term:
    if exponent.is_constant:
        return power(base, exponent.number)
    return entrywise(Power((base, exponent))).term


def extremum(which: str, left: Term, right: Term) -> Term:
    return left if left.key == right.key else entrywise(Extremum((left, right), which=which)).term


def indicator(left: Term, operator: str, right: Term) -> Term:
    gap = add([left, -right])
    if gap.is_constant and operator in _HOLDS:
        return ones(gap.axes).scaled(int((gap.number > 0) - (gap.number < 0) in _HOLDS[operator]))
    return entrywise(Indicator((left, right), operator=operator)).term


def inverse(term: Term) -> Term:
    if not term.number:
        raise InputError("the expression inverts zero")
    scale, atom = power(term.coefficient, -1), term.array.only
    if not term.chain:
        return multiply(scale, term.array)
    if isinstance(atom, Inverse):
        return multiply(scale, atom.contents[0])
    if isinstance(atom, Diagonal):
        return multiply(scale, diagonal(power(atom.parts[0], -1), atom.is_written))
    return multiply(scale, entrywise(Inverse((term.array,))).term)


def is_function_of(term: Term, matrix: Term) -> bool:
    """Whether it is built from the matrix alone, and so commutes with it."""

    def is_function(atom: Atom) -> bool:
        if isinstance(atom, Total | Group | Inverse) or (isinstance(atom, Operator) and OPERATORS[atom.name].slope):
            inside = atom.contents[: 1 if isinstance(atom, Operator) else None]
            if all(is_function_of(part, matrix) for part in inside):
                return True
        return atom.term.key == matrix.array.key

    return term.array.key == matrix.array.key or all(map(is_function, term.chain))


def operator(name: str, parts: Sequence[Term], shape: Axes) -> Term:
    first, *rest = parts
    if name == "matrix_power" and rest[0].is_constant and rest[0].number in range(-2, 3):
        whole = int(rest[0].number)
        return times(identity(first.rows), *[first if whole > 0 else inverse(first)] * abs(whole))
    keeps_symmetry = bool(OPERATORS[name].slope) or name in ("pinv", "eigenprojector")
    if keeps_symmetry and first.only and first.only.flipped:
        return operator(name, [first.T, *rest], shape[::-1]).T
    traits = frozenset({Trait.SYMMETRIC} if keeps_symmetry and first.keys[0] == first.keys[1] else ())
    return Operator(tuple(parts), name=name, shape=shape, traits=traits).term


def diagonal_of(matrix: Term) -> Term:
    atom = matrix.array.only
    if not matrix.chain:
        return multiply(matrix.coefficient, ones((matrix.rows, None)))
    if isinstance(atom, Diagonal):
        return multiply(matrix.coefficient, atom.parts[0])
    for at, link in enumerate(matrix.chain):
        if link.axes[1] is None:
            left, right = chained(matrix.chain[: at + 1], None), chained(matrix.chain[at + 1 :], None)
            return product([matrix.coefficient, left, right.T])
    return multiply(matrix.coefficient, DiagonalOf((matrix.array,), shape=(matrix.rows, None)).term)


def norm(operand: Term, order: sympy.Number) -> Term:
    if operand.is_scalar or not operand.number:
        return call("abs", operand) if operand.number else zero(SCALAR)
    if order == 2:
        return power(inner(operand, operand, Spelling.NORM), Fraction(1, 2))
    return Norm((operand,), order=order).term


def pulled_out(term: Term, varies: Callable[[Atom], bool]) -> tuple[Term, Term, Term]:
    """Three factors, side by side, of which only the middle one varies."""
    places = [at for at, atom in enumerate(term.chain) if varies(atom)]
    start, stop = (places[0], places[-1] + 1) if places else (len(term.chain),) * 2
    fixed = Term(term.number, tuple(pair for pair in term.scalars if not varies(pair[0])))
    middle = Term(1, tuple(pair for pair in term.scalars if varies(pair[0])))
    if not places:
        return fixed, middle, term.array
    middle = multiply(middle, chained(term.chain[start:stop], None))
    return multiply(fixed, chained(term.chain[:start], term.rows)), middle, chained(term.chain[stop:], term.cols)


def with_atom(term: Term, at: int, new: Term) -> Term:
    """The term with `new` in place of one of its `atoms`."""
    if at < len(term.scalars):
        before, after = Term(term.number, term.scalars[:at]), replace(term, number=1, scalars=term.scalars[at + 1 :])
        return product([before, power(new, term.scalars[at][1]), after])
    at -= len(term.scalars)
    return times(term.coefficient, chained(term.chain[:at], term.rows), new, chained(term.chain[at + 1 :], term.cols))


def expectation(term: Term) -> Term:
    left, middle, right = pulled_out(term, lambda atom: atom.is_random)
    if not middle.atoms:
        return term
    atom = middle.only
    if isinstance(atom, Inner) and not all(any(a.is_random for a in part.atoms) for part in atom.parts):
        return times(left, inner(expectation(atom.parts[0]), expectation(atom.parts[1]), atom.spelling), right)
    return times(left, entrywise(Expectation((middle,))).term, right)


def covariance(first: Term, second: Term) -> Term:
    def split(term: Term) -> tuple[Term, Term]:
        term = add([part for part in summands(term) if any(atom.is_random for atom in part.atoms)], term.axes)
        left, middle, right = pulled_out(term, lambda atom: atom.is_random)
        atom = middle.only
        if isinstance(atom, Inner) and atom.parts[0].cols is None:
            for fixed, varying in (atom.parts, atom.parts[::-1]):
                if not any(inside.is_random for inside in fixed.atoms):
                    return times(left, right, fixed.T), varying
        return times(left, right) if middle.is_scalar else left, middle

    (left, one), (right, other) = split(first), split(second)
    if not (left.number and right.number):
        return zero((first.rows, second.rows))
    traits = frozenset({Trait.SYMMETRIC} if one.key == other.key else ())
    return times(left, Covariance((one, other), shape=(one.rows, other.rows), traits=traits).term, right.T)


def mapped(term: Term, change: Callable[[Atom], Term]) -> Term:
    """The term with each of its atoms changed."""
    new = [change(atom) for atom in term.atoms]
    if all(after is before.term for after, before in zip(new, term.atoms, strict=True)):
        return term
    scale = product(power(after, exponent) for after, (_, exponent) in zip(new, term.scalars, strict=False))
    return times(scale.scaled(term.number), *(new[len(term.scalars) :] or [term.array]))


def softmax(operand: Term) -> Term:
    if operand.rows is None:
        return softmax(operand.T).T
    return Softmax((operand,), shape=operand.axes, traits=frozenset({Trait.POSITIVE})).term
