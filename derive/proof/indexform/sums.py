"""Sums over indices. A sum is one atom for each connected network of factors, so the order of summing is lost."""

import math
from collections.abc import Callable, Iterable

from derive.proof.indexform.atoms import Factor, Monomial, NoProofError, Slot, Slots, is_natural, movable_slots
from derive.proof.indexform.labelling import refined_orders
from derive.proof.indexform.ring import Poly, Ring

MOST_FACTORS = 40  # of one network


def summed(poly: Poly, slots: Iterable[Slot]) -> Poly:
    bound = frozenset(slots)
    sums = poly.ring.sums

    def of_monomial(monomial: Monomial) -> Poly:
        if (monomial, bound) not in sums:
            sums[monomial, bound] = _summed(poly.ring, monomial, bound)
        return sums[monomial, bound]

    return poly.map_terms(of_monomial) if bound else poly


def open_sums(ring: Ring, monomial: Monomial, wanted: Callable[[Factor], bool]) -> tuple[list[Factor], set[Slot]]:
    """The factors with the wanted sums written out, and the fresh indices that they run over."""
    factors: list[Factor] = []
    bound: set[Slot] = set()
    for factor in monomial:
        head, slots, exponent = factor
        if head.kind != "sum" or not is_natural(exponent) or not wanted(factor):
            factors.append(factor)
            continue
        for _ in range(int(exponent)):
            body, inner, _ = ring.opened(head, slots)
            (network,) = body.terms
            factors += network
            bound.update(inner)
            if len(factors) > MOST_FACTORS:
                raise NoProofError
    return factors, bound


def _summed(ring: Ring, monomial: Monomial, outer: frozenset[Slot]) -> Poly:
    for place, (head, slots, _) in enumerate(monomial):
        if head.kind == "delta" and not outer.isdisjoint(slots):
            gone, kept = slots if slots[0] in outer else slots[::-1]
            return summed(ring.renamed(monomial[:place] + monomial[place + 1 :], {gone: kept}), outer - {gone})
    factors, inner = open_sums(ring, monomial, lambda factor: not outer.isdisjoint(factor[1]))
    bound = inner | outer
    networks: list[tuple[set[Slot], list[Factor]]] = []
    for factor in factors:
        reach, members = bound.intersection(factor[1]), [factor]
        for joined in [network for network in networks if network[0] & reach]:
            networks.remove(joined)
            reach |= joined[0]
            members += joined[1]
        networks.append((reach, members))
    atoms = [_network(ring, tuple(sorted(members)), reach) if reach else members[0] for reach, members in networks]
    unused = outer - movable_slots(monomial)
    return math.prod((ring.lengths[slot.axis] for slot in unused), start=ring.product(atoms))


def _network(ring: Ring, monomial: Monomial, bound: set[Slot]) -> Factor:
    ring.spend(len(monomial) * len(bound))
    orders = refined_orders(monomial, bound, movable_slots(monomial) - bound)
    return *ring.enclose("sum", Poly(ring, {monomial: 1}), _remake, orders=orders), 1


def _remake(body: Poly, bound: Slots, _: Slots) -> Poly:
    return summed(body, bound)
