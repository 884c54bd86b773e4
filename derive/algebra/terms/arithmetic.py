"""Add, multiply and raise terms. Like terms and like factors merge; nothing is multiplied out."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from derive import expressions as e
from derive.algebra.terms.atoms import (
    ONE,
    Atom,
    Delta,
    Diagonal,
    Group,
    Hadamard,
    Indicator,
    Inner,
    Inverse,
    Leaf,
    Ones,
    Powers,
    Rational,
    Softmax,
    Spelling,
    Term,
    Total,
    Trait,
    Unit,
    chained,
    entrywise,
    identity,
    ones,
    summands,
    zero,
)
from derive.errors import InputError, LimitError
from derive.expressions.sizes import SCALAR, Axes, Axis

_MOST_BITS = 20_000


def merged(terms: Iterable[Term]) -> list[Term]:
    """Like terms as one, in the order of their first appearance."""
    found: dict[Hashable, Term] = {}
    for term in terms:
        old = found.get(term.forms[0])
        found[term.forms[0]] = term if old is None else Term(old.number + term.number, old.scalars, old.chain, old.axes)
    return [term for term in found.values() if term.number]


def collected(terms: Iterable[Term]) -> list[Term]:
    """The same, with the brackets opened that nothing multiplies."""
    kept = merged(terms)
    opened = [part for term in kept for part in summands(term)]
    return kept if len(opened) == len(kept) else collected(opened)


def add(terms: Sequence[Term], axes: Axes | None = None) -> Term:
    if len(terms) == 1:
        return terms[0]
    kept = collected(terms)
    if len(kept) < 2:
        return kept[0] if kept else zero(axes or terms[0].axes)
    if kept[0].chain and all(term.array.is_constant for term in kept):
        return multiply(add([term.coefficient for term in kept]), kept[0].array)
    return entrywise(Total(tuple(kept))).term


def count(along: Axis) -> Term:
    if along is None or along.is_Integer:
        return Term(int(along or 1))
    return Leaf(node=e.Count(along), traits=frozenset({Trait.POSITIVE})).term


def opposite(atom: Atom) -> Atom:
    """A total or a call with its parts negated."""
    return replace(atom, parts=tuple(-part for part in atom.parts))


def factors(term: Term) -> Powers:
    """The factors of a scalar, or those that an array is the entrywise product of. The coefficient is left out."""
    if term.is_scalar:
        return term.scalars
    if term.array.is_constant:
        return ()
    if len(term.chain) != 1:
        return ((entrywise(Group((term.array,))), 1),)
    atom = term.chain[0]
    if not isinstance(atom, Hadamard):
        return ((atom, 1),)
    return tuple((part.chain[0], exponent) for part, exponent in zip(atom.contents, atom.exponents, strict=True))


def from_factors(powers: Iterable[tuple[Atom, Rational]], axes: Axes) -> Term:
    """The entrywise product of powers of atoms of these axes."""
    found: dict[Hashable, tuple[Atom, Rational]] = {}
    sign = 1
    for atom, exponent in powers:
        reversible = (isinstance(atom, Total) and exponent.denominator == 1) or atom.is_call("exp")
        if reversible and atom.key not in found and any(type(old) is type(atom) for old, _ in found.values()):
            other = opposite(atom)
            if other.key in found and isinstance(atom, Total):
                atom, sign = other, -sign if exponent % 2 else sign
            elif other.key in found:
                atom, exponent = other, -exponent
        first, before = found.get(atom.key, (atom, 0))
        found[atom.key] = first, before + exponent

    kept, opened = [], []
    for atom, exponent in found.values():
        if exponent > 1 and (Trait.BINARY in atom.traits or isinstance(atom, Indicator | Delta)):
            exponent = 1
        elif Trait.SIGN in atom.traits and exponent.denominator == 1:
            exponent %= 2
        if exponent and exponent.denominator == 1 and isinstance(atom, Group) and not _is_factor(atom.parts[0]):
            opened.append(power(atom.contents[0], exponent))
        elif exponent:
            kept.append((atom, exponent))

    if axes[0] is None and axes[1] is None:
        term = Term(1, tuple(kept))
    elif not kept:
        term = ones(axes)
    elif len(kept) == 1 and kept[0][1] == 1:
        term = kept[0][0].contents[0] if isinstance(kept[0][0], Group) else kept[0][0].term
    else:
        bases, exponents = zip(*kept, strict=True)
        term = entrywise(Hadamard(tuple(base.term for base in bases), exponents=exponents)).term
    return reduce(multiply, opened, term.scaled(sign))


def _is_factor(term: Term) -> bool:
    """Whether it is a matrix product that entrywise arithmetic cannot take apart."""
    if term.is_scalar or term.array is not term or len(term.chain) == 1 or term.is_constant:
        return False
    return _peeled(term)[1] is term


def _peeled(array: Term) -> tuple[Term | None, Term, Term | None]:
    """A matrix as diag(u) A diag(v), where u𝟏ᵀ counts as diag(u) 𝟏𝟏ᵀ."""
    chain, left, right = array.chain, None, None
    if array.rows is None or array.cols is None or len(chain) < 2 or array.is_constant:
        return None, array, None
    if isinstance(chain[-1], Ones) and chain[-1].flipped:
        return chained(chain[:-1], None), ones(array.axes), None
    if isinstance(chain[0], Ones) and not chain[0].flipped:
        return None, ones(array.axes), chained(chain[1:], None).T
    if isinstance(chain[0], Diagonal):
        left, chain = chain[0].parts[0], chain[1:]
    if isinstance(chain[-1], Diagonal) and len(chain) > 1:
        right, chain = chain[-1].parts[0], chain[:-1]
    return left, array if chain is array.chain else chained(chain, None), right


def _between(lefts: Iterable[Term | None], core: Term, rights: Iterable[Term | None]) -> Term:
    for left in filter(None, lefts):
        core = matmul(diagonal(left), core)
    for right in filter(None, rights):
        core = matmul(core, diagonal(right))
    return core


def multiply(left: Term, right: Term) -> Term:
    """A scalar times anything, or the entrywise product."""
    array = right if left.is_scalar else left
    if not left.number or not right.number:
        return zero(array.axes)
    if left.scalars and right.scalars:
        scale = from_factors(left.scalars + right.scalars, SCALAR).scaled(left.number * right.number)
    else:
        scale = Term(left.number * right.number, left.scalars or right.scalars)
    if left.is_scalar or right.is_scalar:
        return Term(scale.number, scale.scalars, array.chain, array.axes)
    (top, first, end), (other_top, second, other_end) = _peeled(left.array), _peeled(right.array)
    core = from_factors(factors(first) + factors(second), array.axes)
    return multiply(scale, _between((top, other_top), core, (end, other_end)))


def power(base: Term, exponent: Rational) -> Term:
    """Entry by entry. (u²)^½ is not u, so a fractional power keeps its base whole."""
    if exponent == 1 or (not base.number and exponent > 0):
        return base
    if not base.number and exponent < 0:
        raise InputError("the expression divides by zero")
    if not exponent:
        return ones(base.axes)
    powers = factors(base)
    if exponent.denominator != 1:
        plain = base.number == 1 and (base.is_scalar or not base.scalars)
        if not (plain and len(powers) <= 1 and all(inner % 2 for _, inner in powers)):
            powers = ((entrywise(Group((base,))), 1),)
        return from_factors([(atom, inner * exponent) for atom, inner in powers], base.axes)
    if abs(int(exponent)) * (max(abs(base.number.numerator), base.number.denominator).bit_length() - 1) > _MOST_BITS:
        raise LimitError(f"a power of {base.number} has more than {_MOST_BITS} bits")
    scale = from_factors([(atom, inner * exponent) for atom, inner in base.scalars], SCALAR)
    scale = scale.scaled(Fraction(base.number) ** int(exponent))
    if base.is_scalar:
        return scale
    left, core, right = _peeled(base.array)
    core = from_factors([(atom, inner * exponent) for atom, inner in factors(core)], base.axes)
    return multiply(scale, _between([left and power(left, exponent)], core, [right and power(right, exponent)]))


def diagonal(column: Term, is_written: bool = False) -> Term:
    axes = (column.rows, column.rows)
    if column.array.is_constant:
        return multiply(column.coefficient, identity(column.rows))
    return multiply(column.coefficient, Diagonal((column.array,), shape=axes, is_written=is_written).term)


def times(*terms: Term) -> Term:
    """What writing them side by side means."""
    return reduce(lambda left, right: (multiply if left.is_scalar or right.is_scalar else matmul)(left, right), terms)


def matmul(left: Term, right: Term) -> Term:
    axes = (left.rows, right.cols)
    if not left.number or not right.number:
        return zero(axes)
    scale = multiply(left.coefficient, right.coefficient)
    first, second = left.chain, right.chain
    chain = first + second
    if not (first and second) or left.cols is None:
        return Term(scale.number, scale.scalars, chain, axes)
    for before, after, middle in _shortenings(chain, len(first)):
        return times(scale, chained(chain[:before], left.rows), middle, chained(chain[after:], right.cols))
    start = next((at for at in reversed(range(len(first))) if chain[at].axes[0] is None), None)
    stop = next((at + 1 for at in range(len(first), len(chain)) if chain[at].axes[1] is None), None)
    if start is None or stop is None:
        return Term(scale.number, scale.scalars, chain, axes)
    value = _row_by_column(chain[start].T.term, chained(chain[start + 1 : stop], None))
    return times(scale, value, chained(chain[:start], None), chained(chain[stop:], None))


def _shortenings(chain: tuple[Atom, ...], joint: int) -> Iterable[tuple[int, int, Term]]:
    """Stretches of a chain across the joint, and the simpler terms that they equal."""
    keys = [atom.key for atom in chain]
    for at, atom in enumerate(chain):
        if isinstance(atom, Inverse):
            inverted = [inner.key for inner in atom.contents[0].chain]
            if keys[at + 1 : at + 1 + len(inverted)] == inverted:
                yield at, at + 1 + len(inverted), identity(atom.axes[0])
            if at >= len(inverted) and keys[at - len(inverted) : at] == inverted:
                yield at - len(inverted), at + 1, identity(atom.axes[0])
    left, right = chain[joint - 1 : joint + 1]
    if isinstance(left, Diagonal) and isinstance(right, Diagonal):
        yield joint - 1, joint + 1, diagonal(multiply(left.parts[0], right.parts[0]))
    for first, second, turned in ((left, right, False), (right.T, left.T, True)):
        found = None
        if (
            isinstance(first, Diagonal)
            and second.axes[1] is None
            and (isinstance(second, Ones) or not first.is_written)
        ):
            found = multiply(first.parts[0], second.term) if not isinstance(second, Unit) else None
        elif isinstance(first, Softmax) and isinstance(second, Ones) and first.flipped == (first.shape[1] is None):
            found = ones((first.axes[0], None))
        if found:
            yield joint - 1, joint + 1, found.T if turned else found


def _row_by_column(left: Term, right: Term) -> Term:
    """𝟏ᵀ(a ⊙ b) is aᵀb, and factors cancel across the product."""
    before = factors(left) + factors(right)
    if not before:
        return count(left.rows)
    if any(isinstance(atom, Hadamard) for atom in (left.chain[0], right.chain[0])):
        whole = multiply(left, right)
        after = factors(whole)
        if len(after) < len(before) or any(all(n < 0 for _, n in factors(side)) for side in (left, right)):
            if not after:
                return multiply(whole.coefficient, count(left.rows))
            split = after[0][1] == 1 and any(exponent > 0 for _, exponent in after[1:])
            if len(after) == 1 and after[0][1] == 2:
                half = from_factors([(after[0][0], 1)], left.axes)
                return multiply(whole.coefficient, _inner(half, half, Spelling.NORM).term)
            left, right = (from_factors(part, left.axes) for part in (after[: int(split)], after[int(split) :]))
            return multiply(whole.coefficient, _inner(left, right).term)
    return (_inner(right, left) if right.is_constant else _inner(left, right)).term


def _inner(left: Term, right: Term, spelling: Spelling = Spelling.PRODUCT) -> Inner:
    return Inner((left, right), spelling=spelling)


def trace(term: Term) -> Term:
    chain = term.chain
    if term.is_scalar or not term.number:
        return term.coefficient
    if not chain:
        return multiply(term.coefficient, count(term.rows))
    for at in range(1, len(chain)):
        turned = matmul(chained(chain[at:], None), chained(chain[:at], None))
        if len(turned.chain) < len(chain):
            return multiply(term.coefficient, trace(turned))
    if len(chain) == 1 and isinstance(chain[0], Diagonal):
        return multiply(term.coefficient, matmul(ones((None, term.rows)), chain[0].parts[0]))
    split = int(len(chain) > 1)
    return multiply(term.coefficient, _inner(chained(chain[:split], term.rows).T, chained(chain[split:], None)).term)


def inner(left: Term, right: Term, spelling: Spelling = Spelling.PRODUCT) -> Term:
    """The sum of the entrywise product."""
    if left.is_scalar:
        return multiply(left, right)
    if left.rows is None:
        left, right = left.T, right.T
    value = trace(matmul(left.T, right))
    if spelling is Spelling.NORM and left.forms[0] != right.forms[0]:
        spelling = Spelling.ANGLES
    spelt = _inner(left.array, right.array, spelling)
    if not spelt.links or not value.number:
        return value
    return replace(value, scalars=tuple((spelt if old.key == spelt.key else old, n) for old, n in value.scalars))


def product(terms: Iterable[Term]) -> Term:
    return reduce(multiply, terms, ONE)
