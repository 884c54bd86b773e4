"""Expectations of polynomials. What the laws do not fix stays a `moment` atom, which hypotheses may then equate."""

import itertools
import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from derive.proof.indexform.atoms import Factor, Monomial, NoProofError, Role, Slot, is_natural
from derive.proof.indexform.ring import Poly, Ring
from derive.proof.indexform.scalars import exp
from derive.proof.indexform.sums import open_sums, summed

HIGHEST_ORDER = 6


@dataclass(frozen=True)
class Laws:
    """What is declared of random symbols. A symbol's `places` are the positions of some of its indices."""

    random: frozenset[Hashable]
    gaussian: Mapping[Any, tuple[int, ...]]  # jointly Gaussian wherever the indices at these places agree
    independent_across: Mapping[Any, tuple[int, ...]]
    identical: frozenset[Hashable]  # the same law across those places
    independent_sets: tuple[frozenset[Hashable], ...]  # the symbols of a set are mutually independent
    binary: frozenset[Hashable]
    conditional: bool  # some law has a random parameter, so it is not known what 𝔼 averages over

    def is_random(self, factor: Factor) -> bool:
        return not self.random.isdisjoint(factor[0].symbols)


def expectation(poly: Poly, laws: Laws) -> Poly:
    ring = poly.ring

    def of_monomial(monomial: Monomial) -> Poly:
        factors, bound = open_sums(ring, monomial, laws.is_random)
        fixed = ring.product(factor for factor in factors if not laws.is_random(factor))
        random: list[Factor] = []
        for head, slots, exponent in filter(laws.is_random, factors):
            repeats = head.kind == "symbol" and is_natural(exponent)
            if repeats and exponent > HIGHEST_ORDER:
                raise NoProofError
            random += [(head, slots, 1)] * int(exponent) if repeats else [(head, slots, exponent)]
        return summed(fixed * _moment(ring, random, laws), bound)

    return poly.map_terms(of_monomial)


def is_gaussian(parts: Sequence[Poly], laws: Laws) -> bool:
    """Whether the parts are affine in jointly Gaussian symbols, for all values of their indices."""
    found = []
    for part in parts:
        for monomial in part.terms:
            random = list(filter(laws.is_random, open_sums(part.ring, monomial, laws.is_random)[0]))
            if len(random) > 1 or any(head.kind != "symbol" or exponent != 1 for head, _, exponent in random):
                return False
            found += random
    return _jointly_gaussian(found, laws)


def _jointly_gaussian(factors: Sequence[Factor], laws: Laws) -> bool:
    symbols = frozenset().union(*(head.symbols for head, _, _ in factors))
    if not symbols <= laws.gaussian.keys() or any(head.kind != "symbol" or power != 1 for head, _, power in factors):
        return False
    for symbol in symbols:
        places = laws.gaussian[symbol]
        members = {tuple(slots[place] for place in places) for head, slots, _ in factors if symbol in head.symbols}
        if len(members) > 1 and laws.independent_across.get(symbol) != places:
            return False
    return len(symbols) <= 1 or any(symbols <= together for together in laws.independent_sets)


def _moment(ring: Ring, factors: list[Factor], laws: Laws) -> Poly:
    ring.spend(len(factors))
    if len(factors) > HIGHEST_ORDER:
        raise NoProofError
    if not factors:
        return ring.one
    reaches = [laws.random & head.symbols for head, _, _ in factors]
    symbols = frozenset().union(*reaches)
    if (
        len(symbols) > 1
        and max(map(len, reaches)) == 1
        and any(symbols <= together for together in laws.independent_sets)
    ):
        groups = ([factor for factor in factors if symbol in factor[0].symbols] for symbol in sorted(symbols, key=str))
        return math.prod((_moment(ring, group, laws) for group in groups), start=ring.one)
    if all(head.kind == "exp" for head, _, _ in factors):
        exponent = ring.total(ring.opened(head, slots)[0] * power for head, slots, power in factors)
        if is_gaussian([exponent], laws):
            mean = expectation(exponent, laws)
            return exp(mean + (expectation(exponent * exponent, laws) - mean * mean) * Fraction(1, 2))
    if len(factors) > 2 and _jointly_gaussian(factors, laws):
        return _gaussian_moment(ring, factors, laws)
    if len(symbols) == 1 and all(head.kind == "symbol" for head, _, _ in factors):
        (symbol,) = symbols
        if symbol in laws.independent_across:
            return _family_moment(ring, factors, symbol, laws)
    return _moment_atom(ring, factors, laws)


def _gaussian_moment(ring: Ring, factors: list[Factor], laws: Laws) -> Poly:
    """Stein's identity: 𝔼[z f] = 𝔼[z] 𝔼[f] + ∑ Cov(z, w) 𝔼[f without w]."""
    first, *rest = factors
    mean = _moment(ring, [first], laws)
    result = mean * _moment(ring, rest, laws)
    for place, other in enumerate(rest):
        covariance = _moment(ring, [first, other], laws) - mean * _moment(ring, [other], laws)
        result += covariance * _moment(ring, rest[:place] + rest[place + 1 :], laws)
    return result


def _family_moment(ring: Ring, factors: list[Factor], symbol: Hashable, laws: Laws) -> Poly:
    """Add up over the ways in which the members may coincide; those that do not are independent."""
    places = laws.independent_across[symbol]

    def same(first: Factor, second: Factor) -> Poly:
        return math.prod((ring.delta(first[1][place], second[1][place]) for place in places), start=ring.one)

    def of_member(group: list[Factor]) -> Poly:
        member = group[0][1]
        if symbol in laws.identical:
            member = tuple(Slot(Role.PLACE, 1, slot.axis) for slot in member)
        moved = [
            (head, tuple(member[at] if at in places else slot for at, slot in enumerate(slots)), power)
            for head, slots, power in group
        ]
        return _moment_atom(ring, moved, laws)

    def split(groups: list[list[Factor]], rest: list[Factor], weight: Poly) -> Poly:
        if not rest or not weight:
            return math.prod(map(of_member, groups), start=weight)
        matches = [same(group[0], rest[0]) for group in groups]
        joined = (
            split([*groups[:at], [*groups[at], rest[0]], *groups[at + 1 :]], rest[1:], weight * match)
            for at, match in enumerate(matches)
        )
        return ring.total(joined) + split([*groups, rest[:1]], rest[1:], weight * (ring.one - ring.total(matches)))

    return split([], factors, ring.one)


def _moment_atom(ring: Ring, factors: list[Factor], laws: Laws) -> Poly:
    """Each index of each factor is an index of the atom, so that 𝔼[zᵢzᵢ] is a case of 𝔼[zᵢzⱼ]."""
    binary = {factor for factor in factors if factor[0].kind == "symbol" and factor[0].symbols <= laws.binary}
    factors = sorted(
        [*binary, *(factor for factor in factors if factor not in binary)], key=lambda factor: (factor[0], factor[2])
    )
    signature = tuple((head, power) for head, _, power in factors)
    ends = list(itertools.accumulate(len(slots) for _, slots, _ in factors))
    spans = [range(end - len(slots), end) for end, (_, slots, _) in zip(ends, factors, strict=True)]
    orders = {
        tuple(place for at in order for place in spans[at])
        for order in itertools.permutations(range(len(factors)))
        if tuple(signature[at] for at in order) == signature
    }
    # A moment is a constant: it depends only on the fixed symbols inside it.
    inside = frozenset().union(*(head.symbols for head, _ in signature)) - laws.random
    head = ring.head("moment", signature, symmetries=tuple(sorted(orders)[1:]), symbols=inside)
    return ring.atom(head, tuple(slot for _, slots, _ in factors for slot in slots))
