"""Orders of indices from which a canonical one is chosen, so that ∑ᵢ xᵢ and ∑ⱼ xⱼ are the same atom."""

from collections.abc import Iterator
from itertools import pairwise, permutations

from derive.proof.indexform.atoms import Monomial, NoProofError, Slot, Slots

MOST_PERMUTED = 5
Order = tuple[Slots, Slots]  # the bound indices, then the free ones


def all_orders(bound: Slots, free: set[Slot]) -> Iterator[Order]:
    if len(free) > MOST_PERMUTED:
        raise NoProofError
    for inner in permutations(bound):
        for outer in permutations(sorted(free)):
            yield inner, outer


def refined_orders(monomial: Monomial, bound: set[Slot], free: set[Slot]) -> Iterator[Order]:
    """Tell indices apart by what they touch, and try each choice only among those that stay alike."""
    touching = {slot: [factor for factor in monomial if slot in factor[1]] for slot in bound | free}

    def refine(colours: dict[Slot, tuple]) -> dict[Slot, tuple]:
        while len(set(colours.values())) < len(colours):
            seen = {slot: (colour, surroundings(slot, colours)) for slot, colour in colours.items()}
            ranks = {view: (-1, rank) for rank, view in enumerate(sorted(set(seen.values())))}
            if len(ranks) == len(set(colours.values())):
                break
            colours = {slot: ranks[view] for slot, view in seen.items()}
        return colours

    def surroundings(slot: Slot, colours: dict[Slot, tuple]) -> tuple:
        views = (
            (
                head,
                exponent,
                min(
                    tuple((other == slot, colours.get(other, other)) for other in variant)
                    for variant in head.variants(slots)
                ),
            )
            for head, slots, exponent in touching[slot]
        )
        return tuple(sorted(views))

    def search(colours: dict[Slot, tuple]) -> Iterator[Order]:
        colours = refine(colours)
        ordered = sorted(colours, key=colours.__getitem__)
        shades = [colours[slot] for slot in ordered]
        tied = next((shade for shade, after in pairwise(shades) if shade == after), None)
        if tied is None:
            yield tuple(slot for slot in ordered if slot in bound), tuple(slot for slot in ordered if slot in free)
        for chosen in (slot for slot in ordered if colours[slot] == tied):
            yield from search({slot: (*colour, slot == chosen) for slot, colour in colours.items()})

    return search({slot: (-1, slot in bound, slot.axis) for slot in touching})
