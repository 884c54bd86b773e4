"""Show that a polynomial is not negative: it is a combination of things that are not, with weights that are not."""

import itertools
from collections.abc import Callable, Sequence

from derive.proof.indexform.atoms import NON_NEGATIVE, POSITIVE, Head, Monomial, Slots
from derive.proof.indexform.factoring import divided, without_denominators
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.signs import signs
from derive.proof.tactics.cone import weights

MOST_PARTS = 400


def _times_positive(poly: Poly) -> Poly:
    """Multiply through by the denominators that are positive."""
    return without_denominators(poly, lambda factor: signs(poly.ring.atom(*factor)) == POSITIVE)


def _multiples(target: Poly, part: Poly) -> list[Monomial]:
    """The monomials ≥ 0 that take a term of `part` to a term of the target."""
    ring = target.ring
    found: dict[Monomial, None] = {(): None}

    def is_positive_scalar(head: Head, slots: Slots) -> bool:
        return not slots and head.kind != "sum" and signs(ring.atom(head)) == POSITIVE

    ring.spend(len(target.terms) * len(part.terms))
    for wanted, term in itertools.product(target.terms, part.terms):
        have = {factor[:2]: factor[2] for factor in wanted}
        if all(have.get((head, slots), 0) >= power or is_positive_scalar(head, slots) for head, slots, power in term):
            ratio = divided(Poly(ring, {wanted: 1}), term)
            if len(ratio.terms) == 1 and signs(ratio) <= NON_NEGATIVE:
                found.update(dict.fromkeys(ratio.terms))
    return list(found)


def is_combination(
    target: Poly, non_negative: Sequence[Poly], positive: Sequence[Poly], reduce: Callable[[Poly], Poly], strict: bool
) -> bool:
    ring = target.ring
    target = reduce(_times_positive(reduce(target)))
    if signs(target) <= (POSITIVE if strict else NON_NEGATIVE):
        return True
    parts: dict[Poly, bool] = {}  # and whether each is strictly positive
    for known in dict.fromkeys([ring.one, *positive, *non_negative]):
        part = reduce(_times_positive(reduce(known)))
        for multiple in _multiples(target, part) if part else []:
            scale = Poly(ring, {multiple: 1})
            scaled = reduce(part * scale)
            parts[scaled] = parts.get(scaled, False) or (known in (ring.one, *positive) and signs(scale) == POSITIVE)
    usable = list(filter(None, parts))[:MOST_PARTS]
    if not strict:
        return weights(target, usable) is not None
    # t · target = a positive part + the rest, where t cannot be 0 because the right side is not.
    found = (
        weights(part, [target, *(-other for other in usable if other != -target)]) for part in usable if parts[part]
    )
    return any(solution and target in solution for solution in found)
