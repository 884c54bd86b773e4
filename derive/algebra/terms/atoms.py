"""Terms, and the atoms that they are products of.

A term is a number, times powers of scalar atoms, times a matrix product of array atoms. A sum is one atom, so a
residual stays whole until someone multiplies it out. Equal `key`s mean equal values; unequal keys mean nothing.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, TypeAlias
from weakref import WeakValueDictionary

from derive.expressions import Index, Symbol
from derive.expressions.sizes import SCALAR, Axes, Axis

Rational: TypeAlias = Fraction | int
Powers: TypeAlias = tuple[tuple["Atom", Rational], ...]
Kind: TypeAlias = Literal[
    "leaf",  # detail: a node that is not looked into
    "ones",  # a column
    "unit",  # a column of the identity; detail: its place
    "delta",  # detail: two places
    "entry",  # detail: the row and the column, or None for an axis that is kept
    "total",  # of the parts
    "product",  # entry by entry, of arrays; detail: their exponents
    "group",  # a term as one factor
    "inner",  # of two arrays of one shape; a trace is that with the identity
    "diagonal",  # the diagonal matrix of a column
    "diagonal of",  # a matrix, as a column
    "call",  # detail: the name of an elementwise function
    "power",  # with an exponent that is no number
    "extremum",  # detail: max or min
    "indicator",  # detail: the comparison
    "inverse",
    "determinant",
    "norm",  # detail: an order other than 2; the square of that one is an inner product
    "softmax",
    "sum",  # detail: the index and its conditions
    "product over",  # likewise
    "expectation",
    "covariance",
    "block",  # the parts row by row; detail: how many make a row
]
ENTRYWISE = frozenset({"total", "product", "group", "call", "power", "extremum", "indicator", "sum", "expectation"})


class _Token:
    """Stands for a description while any atom has it, so that keys compare at once however deep their atoms are."""


_TOKENS: WeakValueDictionary[Hashable, _Token] = WeakValueDictionary()


def _token(description: Hashable) -> _Token:
    return _TOKENS.setdefault(description, _Token())


@dataclass(frozen=True, eq=False)
class Atom:
    kind: Kind
    parts: tuple[Term, ...] = ()
    detail: Any = None
    shape: Axes = SCALAR  # before any flip
    flipped: bool = False  # it is written as the transpose of the rest
    traits: frozenset[str] = frozenset()  # what is known of a leaf, or how an atom is spelt

    @property
    def axes(self) -> Axes:
        return (self.shape[1], self.shape[0]) if self.flipped else self.shape

    @property
    def is_scalar(self) -> bool:
        return self.shape[0] is None and self.shape[1] is None  # comparing a size with None is slow

    @cached_property
    def keys(self) -> tuple[Hashable, Hashable]:
        """Its key, and that of its transpose."""
        key = _token(self._key(0))
        if self.is_scalar or self.kind == "diagonal" or "symmetric" in self.traits:
            return key, key
        other = _token(self._key(1) if self.kind in ENTRYWISE or self.kind == "inverse" else ("T", key))
        return (other, key) if self.flipped else (key, other)

    @property
    def key(self) -> Hashable:
        return self.keys[0]

    def _key(self, side: int) -> Hashable:
        keys = tuple(part.keys[side] for part in self.parts)
        match self.kind:
            case "total":
                return self.kind, frozenset(keys)
            case "product":
                return self.kind, frozenset(zip(keys, self.detail, strict=True))
            case "delta":
                return self.kind, frozenset(self.detail)
            case "determinant" | "norm":
                return self.kind, self.detail, frozenset(self.parts[0].keys)
            case "inner":
                forwards = tuple(atom.keys[0] for atom in self.links)
                backwards = tuple(atom.keys[1] for atom in reversed(self.links))
                turns = range(len(forwards) if self.parts[0].cols else 1)
                return self.kind, frozenset(way[at:] + way[:at] for way in (forwards, backwards) for at in turns)
        return self.kind, self.detail, keys, self.shape[::-1] if side else self.shape

    @cached_property
    def links(self) -> tuple[Atom, ...]:
        """The matrix product of which an inner product is the value, or the trace."""
        return self.parts[0].T.chain + self.parts[1].chain

    @cached_property
    def T(self) -> Atom:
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
        if self.kind == "leaf":
            return self.detail.symbols
        return frozenset().union(*(part.symbols for part in self.parts))

    @cached_property
    def indices(self) -> frozenset[Index]:
        inside = frozenset[Index]().union(*(part.indices for part in self.parts))
        match self.kind:
            case "leaf" | "unit":
                return self.detail.free_indices
            case "delta" | "entry":
                return inside | {place for place in self.detail if isinstance(place, Index)}
            case "sum" | "product over":
                index, conditions = self.detail
                return inside.union(*(condition.free_indices for condition in conditions)) - {index}
        return inside

    @cached_property
    def is_random(self) -> bool:
        if self.kind in ("expectation", "covariance"):
            return False
        return "random" in self.traits or any(atom.is_random for part in self.parts for atom in part.atoms)

    @cached_property
    def size(self) -> int:
        """About how long it prints. An atom is longer than any inside it."""
        inside = sum(part.size for part in self.parts)
        if self.kind == "inner":
            inside = self.parts[1].size if "norm" in self.traits else sum(atom.size for atom in self.links)
        if self.kind == "product":
            inside += sum(exponent != 1 for exponent in self.detail)
        return inside + (1 if self.kind in ("total", "product", "group", "inner", "entry") else 2) + self.flipped

    def is_call(self, function: str) -> bool:
        return self.kind == "call" and self.detail == function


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
        filled = all(atom.kind == "ones" for atom in self.chain) and (self.is_scalar or bool(self.chain))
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
    rows, cols = (() if along is None else (Atom("ones", shape=(along, None)),) for along in axes)
    return Term(1, (), rows + tuple(atom.T for atom in cols), axes)


def identity(along: Axis) -> Term:
    return Term(1, (), (), (along, along))


def chained(chain: tuple[Atom, ...], along: Axis) -> Term:
    """A stretch of a chain as a term; an empty one is the identity along that axis."""
    return Term(1, (), chain, (chain[0].axes[0], chain[-1].axes[1])) if chain else identity(along)


def entrywise(kind: Kind, parts: tuple[Term, ...], detail: Any = None) -> Atom:
    """An atom that acts on each entry. A transpose goes outside: σ(Xw)ᵀ, not σ(wᵀXᵀ)."""
    arrays = [part for part in parts if not part.is_scalar]
    axes = arrays[0].axes if arrays else SCALAR
    varying = [part for part in arrays if not part.is_constant]
    if arrays and (axes[0] is None or (varying and all(part.only and part.only.flipped for part in varying))):
        return Atom(kind, tuple(part.T for part in parts), detail, (axes[1], axes[0]), flipped=True)
    return Atom(kind, parts, detail, axes)


def summands(term: Term) -> tuple[Term, ...]:
    """The terms of a sum or of its negative; any other term is its own only one."""
    atom = term.only
    if atom and atom.kind == "total" and abs(term.number) == 1:
        return tuple(part.scaled(term.number) for part in atom.contents)
    return (term,) if term.number else ()
