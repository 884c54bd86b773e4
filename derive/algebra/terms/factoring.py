"""Take what several terms have in common out of their sum."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from enum import Enum, auto
from fractions import Fraction
from typing import Any

from derive.algebra.terms.arithmetic import diagonal, factors, from_factors, multiply, times, trace
from derive.algebra.terms.atoms import Diagonal, Entry, Inner, Leaf, Powers, Spelling, Sum, Term, chained
from derive.algebra.terms.operations import with_atom
from derive.algebra.terms.rebuilding import summed
from derive.expressions.sizes import SCALAR

Adder = Callable[[Sequence[Term]], Term]


class Shared(Enum):
    """Where in a term a factor that it may share stands."""

    FIRST = auto()  # in its chain
    LAST = auto()
    ENTRYWISE = auto()
    DIAGONAL = auto()  # the term is a diagonal matrix
    INNER = auto()  # at an end of an inner product
    SCALAR = auto()
    SUM = auto()  # the range of a sum


Feature = tuple[Shared, Hashable]  # and the key of that factor


def _opened(term: Term) -> tuple[Term, Inner] | None:
    """A multiple of one inner product: the multiplier, and the inner product."""
    inner = [(at, atom, exponent) for at, (atom, exponent) in enumerate(term.scalars) if isinstance(atom, Inner)]
    match inner:
        case [(at, atom, 1)] if term.is_scalar and atom.spelling is Spelling.PRODUCT:
            return with_atom(term, at, Term()), atom
    return None


def features(term: Term) -> Iterator[Feature]:
    """What a term might share with others. A number or a lone symbol in front is not worth a bracket."""
    if term.chain:
        yield Shared.FIRST, term.chain[0].key
        yield Shared.LAST, term.chain[-1].key
        yield from ((Shared.ENTRYWISE, atom.key) for atom, _ in factors(term))
    if len(term.chain) == 1 and isinstance(term.chain[0], Diagonal):
        yield Shared.DIAGONAL, None
    if opened := _opened(term):
        yield from ((Shared.INNER, key) for key in (opened[1].links[0].key, opened[1].links[-1].T.key))
    yield from ((Shared.SCALAR, atom.key) for atom, _ in term.scalars if not isinstance(atom, Leaf | Entry))
    yield from ((Shared.SUM, atom.limits) for atom in term.atoms if isinstance(atom, Sum))


def _shared(all_powers: Sequence[Powers], common_denominator: bool = True) -> Powers:
    """The lowest power of each factor that all have. Of a divisor that is the highest, or else the least."""
    others = [{atom.key: exponent for atom, exponent in powers} for powers in all_powers]
    shared = [(atom, [exponents.get(atom.key, 0) for exponents in others]) for atom, _ in all_powers[0]]
    shared = [(atom, found) for atom, found in shared if min(found) > 0 or max(found) < 0]
    return tuple((atom, min(found) if common_denominator or min(found) > 0 else max(found)) for atom, found in shared)


def _inverted(powers: Powers) -> Powers:
    return tuple((atom, -exponent) for atom, exponent in powers)


def _content(terms: Sequence[Term]) -> Fraction:
    numbers = [term.number for term in terms]
    return Fraction(math.gcd(*(n.numerator for n in numbers)), math.lcm(*(n.denominator for n in numbers)))


def with_common_scale(terms: Sequence[Term], common_denominator: bool = True) -> tuple[Term, list[Term]]:
    """The scalar that all the terms share, and what remains of each."""
    common, content = _shared([term.scalars for term in terms], common_denominator), _content(terms)
    scale = from_factors(common, SCALAR).scaled(content)
    rests = [
        multiply(from_factors(term.scalars + _inverted(common), SCALAR), term.array).scaled(term.number / content)
        for term in terms
    ]
    return scale, rests


def factorings(terms: Sequence[Term], feature: Feature, total: Adder) -> Iterator[Term]:
    """The ways to write the sum of terms that share a feature. `total` adds up what remains of them."""
    splits = (with_common_scale(terms, common_denominator) for common_denominator in (True, False))
    for scale, rests in {split[0].key: split for split in splits}.values():
        if found := _factored(scale, rests, feature, total):
            yield found


def _factored(scale: Term, rests: Sequence[Term], feature: Feature, total: Adder) -> Term | None:
    match feature:
        case Shared.FIRST | Shared.LAST, _:
            found: Term | None = _in_chains(rests, total)
        case Shared.ENTRYWISE, _:
            shared = _shared([factors(term) for term in rests])
            inside = [
                multiply(term.coefficient, from_factors(factors(term) + _inverted(shared), term.axes)) for term in rests
            ]
            found = multiply(from_factors(shared, rests[0].axes), total(inside)) if shared else None
        case Shared.DIAGONAL, _:
            found = diagonal(total([multiply(term.coefficient, term.chain[0].parts[0]) for term in rests]))
        case Shared.INNER, key:
            found = _in_inner_products(rests, key, total)
        case Shared.SUM, limits:
            found = _in_sums(rests, limits, total)
        case _:
            found = total(rests) if scale.scalars else None
    return multiply(scale, found) if found else None


def _in_chains(terms: Sequence[Term], total: Adder) -> Term:
    model, shortest = terms[0], min(len(term.chain) for term in terms)
    start = stop = 0
    while start < shortest and len({term.chain[start].key for term in terms}) == 1:
        start += 1
    while start + stop < shortest and len({term.chain[-1 - stop].key for term in terms}) == 1:
        stop += 1
    before = chained(model.chain[:start], model.rows)
    after = chained(model.chain[len(model.chain) - stop :], model.cols)
    middles = [chained(term.chain[start : len(term.chain) - stop], before.cols) for term in terms]
    return times(before, total([multiply(t.coefficient, m) for t, m in zip(terms, middles, strict=True)]), after)


def _in_inner_products(terms: Sequence[Term], key: Hashable, total: Adder) -> Term | None:
    rests = []
    for opened in map(_opened, terms):
        if opened is None:
            return None
        links = opened[1].links
        links = links if links[0].key == key else tuple(atom.T for atom in reversed(links))
        rests.append(multiply(opened[0], chained(links[1:], links[0].axes[1])))
    return trace(times(links[0].term, total(rests)))


def _in_sums(terms: Sequence[Term], limits: Any, total: Adder) -> Term | None:
    bodies = []
    for term in terms:
        at = next((at for at, atom in enumerate(term.atoms) if isinstance(atom, Sum) and atom.limits == limits), None)
        if at is None or limits[0] in term.indices or (at < len(term.scalars) and term.scalars[at][1] != 1):
            return None
        bodies.append(with_atom(term, at, term.atoms[at].contents[0]))
    return summed(total(bodies), *limits)
