"""Atoms for functions of a whole matrix, given as a polynomial in its row and its column index.

Each is the same for the transpose, or is itself transposed, which is what lets the ring order the two indices freely.
"""

from collections.abc import Callable
from fractions import Fraction

from derive.proof.indexform.atoms import NON_NEGATIVE, POSITIVE, Head, NoProofError, Slots
from derive.proof.indexform.matrices import diagonal_entries, inverse, scalar_and_rest
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.scalars import (
    absolute,
    counted_power,
    exp,
    largest_modulus,
    log_absolute,
    sign,
    split_exponent,
    with_exponent,
)
from derive.proof.indexform.signs import signs
from derive.proof.indexform.sums import summed

SIZES = ("rank", "spectral_norm", "nuclear_norm", "singular_min", "singular_values")  # never negative
_HALF = Fraction(1, 2)


def _of_diagonal(name: str, entries: Poly, exponent: Poly) -> Poly | None:
    match name:
        case "expm":
            return exp(entries)
        case "logm":
            return log_absolute(entries)
        case "sqrtm":
            return entries**_HALF
        case "pinv" if 0 not in signs(entries):
            return entries**-1
        case "whole_power" if 0 not in signs(entries) or min(exponent.terms.values()) > 0:
            return counted_power(entries, exponent)
        case "real_power" if signs(entries) == POSITIVE:
            return exp(log_absolute(entries) * exponent)
    return None


def _scaled(name: str, scalar: Poly) -> tuple[Poly, int] | None:
    """c′ and s, where f(cM) = c′f(sM)."""
    known = signs(scalar)
    if name == "rank" and 0 not in known:
        return scalar.ring.one, 1
    if name == "pinv" and 0 not in known:
        return scalar**-1, 1
    if name == "sqrtm" and known in (POSITIVE, {-1}):
        return absolute(scalar) ** _HALF, min(known)
    if name == "eigenvalue_max" and (known <= NON_NEGATIVE or 1 not in known):
        return absolute(scalar), 1 if known <= NON_NEGATIVE else -1
    return (absolute(scalar), 1) if name in SIZES and name != "rank" else None


def operator(name: str, body: Poly, axes: Slots, at: Slots = ()) -> Poly:
    """A scalar, or the entry `at` of a matrix. A power's exponent is in the body: see `with_exponent`.

    A pseudo-inverse is given transposed, and a column of eigenvalues or singular values as a diagonal matrix.
    """
    ring, (matrix, exponent) = body.ring, split_exponent(body)
    if name.endswith("_power") and exponent.value in (0, 1):
        return matrix.renamed(dict(zip(axes, at, strict=True))) if exponent else ring.delta(*at)
    if not matrix and (name in SIZES or name in ("pinv", "eigenvalue_max", "eigenvalues")):
        return matrix
    is_square = axes[0].axis == axes[1].axis
    entries = diagonal_entries(matrix, axes) if is_square else None
    if entries is not None and name in ("rank", "nuclear_norm"):
        return summed(sign(entries) ** 2 if name == "rank" else absolute(entries), axes[:1])
    if entries is not None and name == "spectral_norm" and axes[0] in entries.slots:
        return largest_modulus(entries, axes[:1])
    if entries is not None and at and (value := _of_diagonal(name, entries, exponent)) is not None:
        return value.renamed({axes[0]: at[0]}) * ring.delta(*at)
    factor = ring.one
    if matrix and not exponent:
        scalar, rest = scalar_and_rest(matrix, axes)
        if scaled := _scaled(name, scalar):
            factor, body = scaled[0], rest * scaled[1]
        if rest == (ring.delta(*axes) if is_square else None) and scaled and not at:
            return factor * scaled[1]
    head, slots = ring.enclose("operator", body, lambda *new: operator(name, *new), name=name, bound=axes, own=at)
    if name in SIZES:
        head.signs &= NON_NEGATIVE
    return factor * ring.atom(head, slots)


def _slope(name: str, body: Poly, axes: Slots, at: Slots) -> Poly:
    """The entry `at` of f′(M)."""
    matrix, exponent = split_exponent(body)
    match name:
        case "expm":
            return operator(name, matrix, axes, at)
        case "sinm" | "cosm":
            return operator("cosm", matrix, axes, at) if name == "sinm" else -operator("sinm", matrix, axes, at)
        case "logm":
            return inverse(matrix, axes, at)
        case "sqrtm":
            return inverse(operator(name, matrix, axes, axes), axes, at) * _HALF
        case "whole_power" | "real_power":
            return operator(name, with_exponent(matrix, exponent - 1), axes, at) * exponent
    raise NoProofError


def _product(left: Poly, right: Poly, axes: Slots) -> Poly:
    middle = left.ring.fresh(axes[0].axis)
    return summed(left.renamed({axes[1]: middle}) * right.renamed({axes[0]: middle}), [middle])


def operator_slope(head: Head, slots: Slots, vary: Callable[[Poly], Poly], traced: bool) -> Poly:
    """f′(M) dM, which is the derivative of f(M) if dM commutes with M, and has the same trace in any case."""
    assert head.body is not None
    body, axes, own = head.body.ring.opened(head, slots)
    matrix, (change, moved) = split_exponent(body)[0], split_exponent(vary(body))
    if moved or not own or axes[0].axis != axes[1].axis:
        raise NoProofError
    if not traced and _product(matrix, change, axes) != _product(change, matrix, axes):
        raise NoProofError
    return _product(_slope(head.name, body, axes, axes), change, axes).renamed(dict(zip(axes, own, strict=True)))
