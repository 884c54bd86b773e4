"""Find one network of factors in another, and the ways in which two can overlap."""

from collections.abc import Iterator
from dataclasses import dataclass

from derive.proof.indexform.atoms import Factor, Monomial, Rational, Role, Slot, Slots
from derive.proof.indexform.ring import Poly, Ring
from derive.proof.indexform.sums import open_sums, summed

Names = dict[Slot, Slot]


@dataclass(frozen=True)
class Network:
    """A monomial with its sums written out."""

    factors: tuple[Factor, ...]
    bound: frozenset[Slot]

    @staticmethod
    def of(ring: Ring, monomial: Monomial) -> "Network":
        factors, bound = open_sums(ring, monomial, lambda _: True)
        return Network(tuple(factors), frozenset(bound))


@dataclass(frozen=True)
class Match:
    names: Names
    rest: tuple[Factor, ...]
    bound: frozenset[Slot]

    def around(self, poly: Poly) -> Poly:
        """The network with `poly` in the place of the pattern."""
        return summed(Poly(poly.ring, {self.rest: 1}) * poly.renamed(self.names), self.bound)


def _extended(names: Names, pattern: Slots, target: Slots) -> Names | None:
    names = dict(names)
    for wanted, found in zip(pattern, target, strict=True):
        if (names.setdefault(wanted, found) if wanted.role >= Role.FREE else wanted) != found:
            return None
    return names


def _divides(factor: Factor, available: Rational) -> bool:
    head, _, exponent = factor
    return available >= exponent if exponent > 0 else available < 0 if head.kind == "bracket" else available <= exponent


def matches(ring: Ring, pattern: Network, target: Network) -> Iterator[Match]:
    """An index that the pattern sums over must be summed over in the target, and be used by nothing else there."""

    def search(place: int, names: Names, left: list[Rational]) -> Iterator[Match]:
        if place == len(pattern.factors):
            rest = tuple(
                (head, slots, power) for (head, slots, _), power in zip(target.factors, left, strict=True) if power
            )
            inner = {names[slot] for slot in pattern.bound}
            outer = {slot for _, slots, _ in rest for slot in slots} | {
                names[slot] for slot in names.keys() - pattern.bound
            }
            if len(inner) == len(pattern.bound) and inner <= target.bound and inner.isdisjoint(outer):
                yield Match(names, rest, target.bound - inner)
            return
        factor = head, slots, exponent = pattern.factors[place]
        for at, (other, found, _) in enumerate(target.factors):
            if other == head and _divides(factor, left[at]):
                ring.spend(1)
                for variant in dict.fromkeys(head.variants(found)):
                    if (more := _extended(names, slots, variant)) is not None:
                        yield from search(place + 1, more, [*left[:at], left[at] - exponent, *left[at + 1 :]])

    return search(0, {}, [exponent for _, _, exponent in target.factors])


def overlaps(ring: Ring, first: Network, second: Network) -> Iterator[Poly]:
    """Monomials that hold both networks, with some factors in common. The two must share no index names."""

    def search(place: int, names: Names, pairs: dict[int, int]) -> Iterator[tuple[Names, dict[int, int]]]:
        ring.spend(1)
        if place == len(second.factors):
            yield names, pairs
            return
        head, slots, exponent = second.factors[place]
        yield from search(place + 1, names, pairs)
        for at, (other, found, power) in enumerate(first.factors):
            if other == head and at not in pairs.values() and power * exponent > 0:
                for variant in dict.fromkeys(head.variants(found)):
                    more = _extended(names, slots, variant)
                    if more is not None and len(set(more.values())) == len(more):
                        yield from search(place + 1, more, pairs | {place: at})

    for names, pairs in search(0, {}, {}):
        added = [factor for place, factor in enumerate(second.factors) if place not in pairs]
        added = [(head, tuple(names.get(slot, slot) for slot in slots), power) for head, slots, power in added]
        alone = [factor for at, factor in enumerate(first.factors) if at not in pairs.values()]
        bound = {names.get(slot, slot) for slot in second.bound}
        if pairs and not _touches(added, first.bound) and not _touches(alone, bound):
            shared = [_larger(first.factors[at], second.factors[place][2]) for place, at in pairs.items()]
            union = ring.product(
                (head, min(head.variants(slots)), power) for head, slots, power in alone + shared + added
            )
            yield summed(union, first.bound | bound)


def _larger(factor: Factor, exponent: Rational) -> Factor:
    head, slots, own = factor
    return head, slots, max(own, exponent) if own > 0 else min(own, exponent)


def _touches(factors: list[Factor], slots: frozenset[Slot] | set[Slot]) -> bool:
    return any(not slots.isdisjoint(factor[1]) for factor in factors)
