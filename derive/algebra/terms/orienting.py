"""Choose between the ways to write one term that differ only in signs and transposes."""

from collections.abc import Hashable
from dataclasses import replace

from derive.algebra.terms.arithmetic import add, collected, opposite
from derive.algebra.terms.atoms import (
    Atom,
    Diagonal,
    Expectation,
    Group,
    Hadamard,
    Inner,
    Spelling,
    Sum,
    Term,
    Total,
    chained,
    summands,
)
from derive.algebra.terms.operations import mapped
from derive.algebra.terms.rebuilding import bottom_up


def as_written(*terms: Term) -> set[Hashable]:
    """The keys of the sums and inner products, whose spelling is the author's."""
    return {key for term in terms for atom in term.walk() if isinstance(atom, Total | Inner) for key in atom.keys}


def oriented(term: Term, written: set[Hashable], keep_order: bool = False) -> Term:
    """Place the minus signs: Xᵀ(σ(Xw) − y), not −Xᵀ(y − σ(Xw)). Sums that the author has `written` stay that way."""

    def place(part: Term) -> Term:
        part = mapped(part, lambda atom: _turned(atom, written))
        new = _negated(part, written) if part.number < 0 else None
        return -new if new else part

    parts = collected(bottom_up(part, place) for part in summands(term))
    # Even where the order is to be kept, a short term does not leave a minus sign in front.
    total = add(parts, term.axes)
    short_first = len(parts) == 2 and parts[0].size <= parts[1].size + 1
    if len(parts) > 1 and total.only and (short_first or not keep_order) and total.only.key not in written:
        return _positive_first(total.only).term
    return total


def _turned(atom: Atom, written: set[Hashable]) -> Term:
    if atom.key in written:
        return atom.term
    if isinstance(atom, Inner) and atom.spelling is Spelling.PRODUCT:
        return _upright(atom).term
    if not isinstance(atom, Total):
        return atom.term
    other = opposite(atom)
    if other.key in written or all(part.number < 0 for part in atom.parts):
        return -_positive_first(other).term
    return _positive_first(atom).term


def _negated(term: Term, written: set[Hashable]) -> Term | None:
    """Minus the term, with the sign inside one of its sums."""
    for at, (atom, exponent) in enumerate(term.scalars):
        if exponent == 1 and (new := _negated_atom(atom, written)):
            return replace(term, scalars=(*term.scalars[:at], (new, 1), *term.scalars[at + 1 :]))
    for at, atom in enumerate(term.chain):
        if new := _negated_atom(atom, written):
            return replace(term, chain=(*term.chain[:at], new, *term.chain[at + 1 :]))
    return None


def _negated_atom(atom: Atom, written: set[Hashable]) -> Atom | None:
    if isinstance(atom, Total):
        fixed = atom.key in written or atom.parts[0].is_constant or all(p.number > 0 for p in atom.parts)
        return None if fixed else _positive_first(opposite(atom))
    if isinstance(atom, Hadamard | Group | Diagonal | Sum | Expectation) or atom.is_spelt(Spelling.PRODUCT):
        for at, part in enumerate(atom.parts):
            if (not isinstance(atom, Hadamard) or atom.exponents[at] == 1) and (new := _negated(part, written)):
                return replace(atom, parts=(*atom.parts[:at], new, *atom.parts[at + 1 :]))
    return None


def _upright(atom: Inner) -> Atom:
    """aᵀAb rather than bᵀAᵀa, and the shorter vector first."""
    links = atom.links
    other = tuple(link.T for link in reversed(links))
    if len(links) < 2 or _awkwardness(other) >= _awkwardness(links):
        return atom
    return replace(atom, parts=(other[0].T.term, chained(other[1:], None)))


def _awkwardness(links: tuple[Atom, ...]) -> tuple[int, int]:
    return sum(link.flipped for link in links), links[0].size


def _positive_first(atom: Atom) -> Atom:
    """Also A + Aᵀ, not Aᵀ + A."""
    first = next((at for at, part in enumerate(atom.parts) if part.number > 0), 0)
    if len(atom.parts) == 2 and atom.parts[0].T.key == atom.parts[1].key and atom.parts[0].only:
        first = int(atom.parts[0].only.flipped)
    return replace(atom, parts=(atom.parts[first], *atom.parts[:first], *atom.parts[first + 1 :])) if first else atom
