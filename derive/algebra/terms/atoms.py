"""Terms, and the atoms that they are products of.

A term is a number, times powers of scalar atoms, times a matrix product of array atoms. A sum is one atom, so a
residual stays whole until someone multiplies it out. Equal `key`s mean equal values; unequal keys mean nothing.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum, StrEnum, auto
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Self, TypeAlias
from weakref import WeakValueDictionary

import sympy

from derive.expressions import Expression, Index, Place, Relation, Symbol
from derive.expressions.sizes import SCALAR, Axes, Axis

Rational: TypeAlias = Fraction | int
Powers: TypeAlias = tuple[tuple["Atom", Rational], ...]


class Trait(StrEnum):
    """What is known of an atom."""

    POSITIVE = auto()  # each entry
    NONZERO = auto()  # of a scalar
    BINARY = auto()  # each entry is 0 or 1
    SIGN = auto()  # each entry is 1 or −1
    SYMMETRIC = auto()
    DEFINITE = auto()
    RANDOM = auto()  # it may be


class Spelling(Enum):
    """How an inner product is printed."""

    PRODUCT = auto()  # aᵀb, or tr(AᵀB)
    ANGLES = auto()  # ⟨a, b⟩
    NORM = auto()  # ‖a‖²


class _Token:
    """Stands for a description while any atom has it, so that keys compare at once however deep their atoms are."""


_TOKENS: WeakValueDictionary[object, _Token] = WeakValueDictionary()


def _token(description: object) -> _Token:
    return _TOKENS.setdefault(description, _Token())


@dataclass(frozen=True, eq=False)
class Atom:
    """An operation on its parts. Each operation is a subclass, with fields for whatever else it needs."""

    parts: tuple[Term, ...] = ()
    _: KW_ONLY
    shape: Axes = SCALAR  # before any flip
    flipped: bool = False  # it is written as the transpose of the rest
    traits: frozenset[Trait] = frozenset()

    ENTRYWISE: ClassVar[bool] = False
    MULTILINEAR: ClassVar[bool] = False  # linear in each part
    OWN_SIZE: ClassVar[int] = 2

    @property
    def axes(self) -> Axes:
        return (self.shape[1], self.shape[0]) if self.flipped else self.shape

    @property
    def is_scalar(self) -> bool:
        return self.shape[0] is None and self.shape[1] is None  # comparing a size with None is slow

    @cached_property
    def keys(self) -> tuple[Hashable, Hashable]:
        """Its key, and that of its transpose."""
        key = _token((type(self), self._key(0)))
        if self.is_scalar or isinstance(self, Diagonal) or Trait.SYMMETRIC in self.traits:
            return key, key
        other = _token((type(self), self._key(1)) if self.ENTRYWISE or isinstance(self, Inverse) else ("T", key))
        return (other, key) if self.flipped else (key, other)

    @property
    def key(self) -> Hashable:
        return self.keys[0]

    def _key(self, side: int) -> Hashable:
        own = tuple(getattr(self, name) for name in self.__dataclass_fields__ if name not in Atom.__dataclass_fields__)
        return own, tuple(part.keys[side] for part in self.parts), self.shape[::-1] if side else self.shape

    @cached_property
    def T(self) -> Self:
        if self.keys[0] == self.keys[1]:
            return self
        other = replace(self, flipped=not self.flipped)
        other.__dict__.update(keys=self.keys[::-1], T=self)
        return other

    @cached_property
    def contents(self) -> tuple[Term, ...]:
        """The parts of an entrywise atom, with any flip passed on to them."""
        return tuple(part.T for part in self.parts) if self.flipped else self.parts

    @cached_property
    def term(self) -> Term:
        return Term(1, ((self, 1),)) if self.is_scalar else Term(1, (), (self,), self.axes)

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset().union(*(part.symbols for part in self.parts))

    @cached_property
    def indices(self) -> frozenset[Index]:
        return self._free(frozenset[Index]().union(*(part.indices for part in self.parts)))

    def _free(self, inside: frozenset[Index]) -> frozenset[Index]:
        return inside

    @cached_property
    def is_random(self) -> bool:
        if isinstance(self, Expectation | Covariance):
            return False
        return Trait.RANDOM in self.traits or any(atom.is_random for part in self.parts for atom in part.atoms)

    @cached_property
    def size(self) -> int:
        """About how long it prints. An atom is longer than any inside it."""
        return self._inner_size() + self.OWN_SIZE + self.flipped

    def _inner_size(self) -> int:
        return sum(part.size for part in self.parts)

    @property
    def is_nonzero(self) -> bool:
        return Trait.POSITIVE in self.traits or Trait.NONZERO in self.traits

    def is_spelt(self, spelling: Spelling) -> bool:
        return isinstance(self, Inner) and self.spelling is spelling

    def is_call(self, function: str) -> bool:
        return isinstance(self, Call) and self.function == function

    def is_leaf(self, node: Expression) -> bool:
        return isinstance(self, Leaf) and self.node == node


@dataclass(frozen=True, eq=False, kw_only=True)
class Leaf(Atom):
    node: Expression  # which is not looked into

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return self.node.symbols

    def _free(self, inside: frozenset[Index]) -> frozenset[Index]:
        return self.node.free_indices


class Ones(Atom):
    """A column."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Unit(Atom):
    """A column of the identity."""

    place: Place

    def _free(self, inside: frozenset[Index]) -> frozenset[Index]:
        return self.place.free_indices


@dataclass(frozen=True, eq=False, kw_only=True)
class Delta(Atom):
    places: tuple[Place, Place]

    def _key(self, side: int) -> Hashable:
        return frozenset(self.places)

    def _free(self, inside: frozenset[Index]) -> frozenset[Index]:
        return frozenset(place for place in self.places if isinstance(place, Index))


@dataclass(frozen=True, eq=False, kw_only=True)
class Entry(Atom):
    places: tuple[Place | None, Place | None]  # the row and the column, or None for an axis that is kept
    MULTILINEAR, OWN_SIZE = True, 1

    def _free(self, inside: frozenset[Index]) -> frozenset[Index]:
        return inside | {place for place in self.places if isinstance(place, Index)}


class Total(Atom):
    ENTRYWISE, OWN_SIZE = True, 1

    def _key(self, side: int) -> Hashable:
        return frozenset(part.keys[side] for part in self.parts)


@dataclass(frozen=True, eq=False, kw_only=True)
class Hadamard(Atom):
    """A product of powers of arrays, entry by entry."""

    exponents: tuple[Rational, ...]
    ENTRYWISE, OWN_SIZE = True, 1

    def _key(self, side: int) -> Hashable:
        return frozenset(zip((part.keys[side] for part in self.parts), self.exponents, strict=True))

    def _inner_size(self) -> int:
        return super()._inner_size() + sum(exponent != 1 for exponent in self.exponents)


class Group(Atom):
    """A term as one factor."""

    ENTRYWISE, MULTILINEAR, OWN_SIZE = True, True, 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Inner(Atom):
    """Of two arrays of one shape. A trace is that with the identity."""

    spelling: Spelling = Spelling.PRODUCT

    MULTILINEAR, OWN_SIZE = True, 1

    @cached_property
    def links(self) -> tuple[Atom, ...]:
        """The matrix product of which it is the value, or the trace."""
        return self.parts[0].T.chain + self.parts[1].chain

    def _key(self, side: int) -> Hashable:
        forwards = tuple(atom.keys[0] for atom in self.links)
        backwards = tuple(atom.keys[1] for atom in reversed(self.links))
        turns = range(len(forwards) if self.parts[0].cols else 1)
        return frozenset(way[at:] + way[:at] for way in (forwards, backwards) for at in turns)

    def _inner_size(self) -> int:
        return self.parts[1].size if self.spelling is Spelling.NORM else sum(atom.size for atom in self.links)


@dataclass(frozen=True, eq=False, kw_only=True)
class Diagonal(Atom):
    """The diagonal matrix of a column."""

    is_written: bool = False  # by the author, so that it does not turn into an entrywise product

    MULTILINEAR = True

    def _key(self, side: int) -> Hashable:
        return self.parts[0].key


class DiagonalOf(Atom):
    """A matrix's diagonal, as a column."""

    MULTILINEAR = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Call(Atom):
    function: str  # an elementwise one
    ENTRYWISE = True


class Power(Atom):
    """With an exponent that is no number."""

    ENTRYWISE = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Extremum(Atom):
    which: str  # max or min
    ENTRYWISE = True


@dataclass(frozen=True, eq=False, kw_only=True)
class ExtremeEntry(Atom):
    which: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Indicator(Atom):
    operator: str
    ENTRYWISE = True


class Inverse(Atom):
    pass


@dataclass(frozen=True, eq=False, kw_only=True)
class Operator(Atom):
    name: str  # in the table `OPERATORS`


class Determinant(Atom):
    def _key(self, side: int) -> Hashable:
        return frozenset(self.parts[0].keys)


@dataclass(frozen=True, eq=False, kw_only=True)
class Norm(Atom):
    order: sympy.Number  # other than 2, whose square is an inner product

    def _key(self, side: int) -> Hashable:
        return self.order, frozenset(self.parts[0].keys)


class Softmax(Atom):
    pass


@dataclass(frozen=True, eq=False, kw_only=True)
class Reduction(Atom):
    index: Index
    conditions: tuple[Relation, ...] = ()

    @property
    def limits(self) -> tuple[Index, tuple[Relation, ...]]:
        return self.index, self.conditions

    @cached_property
    def choosing(self) -> frozenset[Symbol]:
        """The symbols that say which terms there are, as the y of a sum over yᵢ = 1 does."""
        return frozenset[Symbol]().union(*(condition.symbols for condition in self.conditions))

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return self.parts[0].symbols | self.choosing

    @cached_property
    def is_random(self) -> bool:
        return bool(self.choosing) or any(atom.is_random for atom in self.parts[0].atoms)

    def _free(self, inside: frozenset[Index]) -> frozenset[Index]:
        return inside.union(*(condition.free_indices for condition in self.conditions)) - {self.index}


class Sum(Reduction):
    ENTRYWISE, MULTILINEAR = True, True


class Product(Reduction):
    pass


class Expectation(Atom):
    ENTRYWISE, MULTILINEAR = True, True


class Covariance(Atom):
    MULTILINEAR = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Block(Atom):
    width: int  # the parts stand row by row, so many in each


@dataclass(frozen=True, eq=False)
class Term:
    number: Rational = 1
    scalars: Powers = ()
    chain: tuple[Atom, ...] = ()  # with square axes, an empty chain is the identity
    axes: Axes = SCALAR

    @property
    def rows(self) -> Axis:
        return self.axes[0]

    @property
    def cols(self) -> Axis:
        return self.axes[1]

    @property
    def is_scalar(self) -> bool:
        return self.axes[0] is None and self.axes[1] is None

    @cached_property
    def forms(self) -> tuple[Hashable, Hashable]:
        """What like terms share, for it and for its transpose."""
        scalars = frozenset((atom.key, exponent) for atom, exponent in self.scalars)
        return (
            (scalars, tuple(atom.keys[0] for atom in self.chain), self.axes),
            (scalars, tuple(atom.keys[1] for atom in reversed(self.chain)), self.axes[::-1]),
        )

    @cached_property
    def keys(self) -> tuple[Hashable, Hashable]:
        return (self.number, self.forms[0]), (self.number, self.forms[1])

    @property
    def key(self) -> Hashable:
        return self.keys[0]

    @cached_property
    def T(self) -> Term:
        if self.is_scalar:
            return self
        return Term(self.number, self.scalars, tuple(atom.T for atom in reversed(self.chain)), (self.cols, self.rows))

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(atom for atom, _ in self.scalars) + self.chain

    @property
    def magnitude(self) -> Fraction:
        return abs(Fraction(self.number))

    @property
    def coefficient(self) -> Term:
        return Term(self.number, self.scalars)

    @property
    def array(self) -> Term:
        return self if self.number == 1 and not self.scalars else Term(1, (), self.chain, self.axes)

    @property
    def only(self) -> Atom | None:
        """The atom of which it is a plain multiple."""
        if len(self.atoms) == 1 and (self.chain or (self.is_scalar and self.scalars[0][1] == 1)):
            return self.atoms[0]
        return None

    @cached_property
    def is_constant(self) -> bool:
        """Whether every entry is `number`."""
        filled = all(isinstance(atom, Ones) for atom in self.chain) and (self.is_scalar or bool(self.chain))
        return not self.number or (filled and not self.scalars)

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset().union(*(atom.symbols for atom in self.atoms))

    @cached_property
    def indices(self) -> frozenset[Index]:
        return frozenset().union(*(atom.indices for atom in self.atoms))

    @cached_property
    def size(self) -> int:
        if self.is_constant:
            return 1
        identity = 0 if self.chain or self.is_scalar else 6
        powers = sum(exponent != 1 for _, exponent in self.scalars)
        return (abs(self.number) != 1) + identity + powers + sum(atom.size for atom in self.atoms)

    def scaled(self, factor: Rational) -> Term:
        if factor == 1:
            return self
        return Term(self.number * factor, self.scalars, self.chain, self.axes) if factor else zero(self.axes)

    def __neg__(self) -> Term:
        return self.scaled(-1)

    def walk(self) -> Iterator[Atom]:
        seen, pending = set(), list(self.atoms)
        while pending:
            atom = pending.pop()
            if id(atom) not in seen:
                seen.add(id(atom))
                yield atom
                pending.extend(inner for part in atom.parts for inner in part.atoms)


ONE = Term()


def zero(axes: Axes) -> Term:
    return Term(0, (), (), axes)


def ones(axes: Axes) -> Term:
    rows, cols = (() if along is None else (Ones(shape=(along, None)),) for along in axes)
    return Term(1, (), rows + tuple(atom.T for atom in cols), axes)


def identity(along: Axis) -> Term:
    return Term(1, (), (), (along, along))


def chained(chain: tuple[Atom, ...], along: Axis) -> Term:
    """A stretch of a chain as a term; an empty one is the identity along that axis."""
    return Term(1, (), chain, (chain[0].axes[0], chain[-1].axes[1])) if chain else identity(along)


def entrywise(atom: Atom) -> Atom:
    """The atom in the shape of its parts. A transpose goes outside: σ(Xw)ᵀ, not σ(wᵀXᵀ)."""
    arrays = [part for part in atom.parts if not part.is_scalar]
    if not arrays:
        return atom
    axes, varying = arrays[0].axes, [part for part in arrays if not part.is_constant]
    if axes[0] is None or (varying and all(part.only and part.only.flipped for part in varying)):
        return replace(atom, parts=tuple(part.T for part in atom.parts), shape=(axes[1], axes[0]), flipped=True)
    return replace(atom, shape=axes)


def summands(term: Term) -> tuple[Term, ...]:
    """The terms of a sum or of its negative; any other term is its own only one."""
    atom = term.only
    if isinstance(atom, Total) and abs(term.number) == 1:
        return tuple(part.scaled(term.number) for part in atom.contents)
    return (term,) if term.number else ()
