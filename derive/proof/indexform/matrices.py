"""Inverses and determinants of a square matrix, given as a polynomial in its row and its column index."""

from fractions import Fraction

from derive.proof.indexform.atoms import Head, NoProofError, Slot, Slots
from derive.proof.indexform.factoring import divided, lowest_powers
from derive.proof.indexform.labelling import all_orders
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.scalars import counted_power, product_over
from derive.proof.indexform.sums import summed


def diagonal_entries(matrix: Poly, axes: Slots) -> Poly | None:
    entries = matrix.renamed({axes[1]: axes[0]})
    return entries if entries * matrix.ring.delta(*axes) == matrix else None


def scalar_and_rest(matrix: Poly, axes: Slots) -> tuple[Poly, Poly]:
    """Take out the common scalar factor, and a number that leaves all multiples of the matrix the same."""
    ring, scalar = matrix.ring, matrix.ring.one
    while common := tuple(factor for factor in lowest_powers(matrix) if set(axes).isdisjoint(factor[1])):
        scalar, matrix = scalar * Poly(ring, {common: 1}), divided(matrix, common)
    if not matrix:
        raise NoProofError
    forms = (
        sorted(ring.abstracted(matrix, order)[0].terms.items()) for order in all_orders(axes, matrix.slots - set(axes))
    )
    number = min(forms, key=lambda terms: [(monomial, Fraction(value) / terms[0][1]) for monomial, value in terms])[0][
        1
    ]
    return scalar * number, matrix * (1 / Fraction(number))


def _is_inverse(head: Head, slots: Slots, axes: Slots) -> bool:
    return head.kind == "inverse" and set(slots[:2]) == set(axes) and set(axes).isdisjoint(slots[2:])


def inverse(matrix: Poly, axes: Slots, at: Slots) -> Poly:
    """The entry `at` of the inverse, which the caller knows to exist."""
    ring = matrix.ring
    if (entries := diagonal_entries(matrix, axes)) is not None:
        return (entries**-1).renamed({axes[0]: at[0]}) * ring.delta(*at)
    scalar, rest = scalar_and_rest(matrix, axes)
    if rest.atom and _is_inverse(*rest.atom, axes):
        body, bound, own = ring.opened(*rest.atom)
        return scalar**-1 * body.renamed({inner: at[axes.index(slot)] for inner, slot in zip(bound, own, strict=True)})
    return scalar**-1 * ring.atom(*ring.enclose("inverse", rest, inverse, bound=axes, own=at))


def determinant(matrix: Poly, axes: Slots) -> Poly:
    ring = matrix.ring
    if (entries := diagonal_entries(matrix, axes)) is not None:
        return product_over(entries, axes[0])
    scalar, rest = scalar_and_rest(matrix, axes)
    if rest.atom and _is_inverse(*rest.atom, axes):
        return counted_power(scalar, ring.lengths[axes[0].axis]) * determinant(*ring.opened(*rest.atom)[:2]) ** -1
    atom = ring.enclose("determinant", rest, lambda body, bound, _: determinant(body, bound), bound=axes)
    return counted_power(scalar, ring.lengths[axes[0].axis]) * ring.atom(*atom)


def inverse_laws(atom: Poly) -> list[Poly]:
    """M⁻¹M − I and MM⁻¹ − I for an atom that is an entry of M⁻¹ at distinct free indices."""
    ring = atom.ring
    assert atom.atom
    body, (row, col), (first, second) = ring.opened(*atom.atom)
    middle: Slot = ring.fresh(row.axis)
    left = atom.renamed({second: middle}) * body.renamed({row: middle, col: second})
    right = body.renamed({row: first, col: middle}) * atom.renamed({first: middle})
    return [summed(product, [middle]) - ring.delta(first, second) for product in (left, right)]
