"""Squared lengths and Cauchy–Schwarz, for the vectors in a claim. Each polynomial that comes out is not negative."""

import functools
import itertools
from collections.abc import Callable, Iterator

from derive import expressions as e
from derive.proof.indexform import arrays, scalars
from derive.proof.indexform.arrays import COL, ROW, UNIT, Array, slots
from derive.proof.indexform.atoms import NON_NEGATIVE, POSITIVE, Slots
from derive.proof.indexform.differentiation import derivative
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.sums import summed
from derive.proof.tactics.bounds import Parts

MOST_VECTORS = 9  # of one length
InnerProduct = Callable[[Poly, Poly], Poly]


def _as_column(poly: Poly, parts: Parts) -> tuple[Slots, Poly]:
    """A column, a row and the term of a sum are all vectors along the index that they run over."""
    running = tuple(sorted(poly.slots - parts.target.slots))
    if len(running) != 1:
        return running, poly
    names = slots((ROW, running[0].axis))
    return names, poly.renamed({running[0]: names[0]})


def _vectors(parts: Parts) -> dict[Slots, list[Poly]]:
    polys = [poly for part, poly in parts.values.items() if not isinstance(part, e.Count | e.Negate | e.Index)]
    # Bessel's inequality compares v with MᵀMv.
    products = (part for part in parts.values if isinstance(part, e.MatMul) and len(part.left.shape) == 2)
    polys += [(parts.lower(part.left).T @ parts.lower(part)).poly for part in products if part.cols is None]
    groups: dict[Slots, dict[Poly, None]] = {}
    for running, poly in (_as_column(poly, parts) for poly in polys if poly.value is None):
        groups.setdefault(running, {})[poly] = None

    def simplest(group: dict[Poly, None]) -> list[Poly]:
        return sorted(group, key=lambda poly: len(poly.terms))[:MOST_VECTORS]

    return {running: [*simplest(group), parts.ring.one] for running, group in groups.items() if len(running) <= 2}


def _forms(parts: Parts) -> dict[Array, bool]:
    """Semidefinite matrices, and whether each is definite."""
    known = dict(parts.properties.forms)
    known |= {
        parts.lower(part): parts.properties.definiteness(part)
        for part in parts.values
        if part.rows == part.cols and part.shape
    }
    for running, weight in (_as_column(poly, parts) for poly in parts.signed(NON_NEGATIVE) if poly.atom):
        if len(running) == 1:
            known[Array((running[0].axis,), UNIT, ((weight,),)).spread()] = NON_NEGATIVE
    return {form: found == POSITIVE for form, found in known.items() if found <= NON_NEGATIVE and len(form.rows) == 1}


def _spaces(parts: Parts) -> Iterator[tuple[InnerProduct, list[Poly]]]:
    """Inner products, each with vectors to use it on."""
    # The entries of an array claim use the names of rows and columns, which a product with a form would confuse.
    forms = {} if any(slot.number in (ROW, COL) for slot in parts.target.slots) else _forms(parts)
    for running, vectors in _vectors(parts).items():
        yield functools.partial(_plain, running), vectors
        for form, definite in forms.items():
            if running and running == slots((ROW, form.rows[0])):
                inverse = arrays.inverse(form, parts.lower.is_invertible) if definite else None
                solved = (
                    [(inverse @ _column(form, vector)).poly for vector in vectors[:2] + vectors[-1:]] if inverse else []
                )
                yield functools.partial(_weighted, form), vectors + solved


def _plain(running: Slots, first: Poly, second: Poly) -> Poly:
    return summed(first * second, running)


def _column(form: Array, vector: Poly) -> Array:
    return Array(form.rows, UNIT, ((vector,),))


def _weighted(form: Array, first: Poly, second: Poly) -> Poly:
    return (_column(form, first).T @ form @ _column(form, second)).poly


def squares(parts: Parts) -> Iterator[Poly]:
    """Of the vectors, and of their sums and differences; then of the claim's slopes, which complete a square."""
    for inner, vectors in _spaces(parts):
        pairs = (a + b * side for a, b in itertools.combinations(vectors, 2) for side in (-1, 1))
        yield from (inner(vector, vector) for vector in [*vectors, *pairs])
    squared = {
        factor[:2] for term in parts.target.terms for factor in term if factor[0].kind == "symbol" and factor[2] == 2
    }
    if all(head.body is None for term in parts.target.terms for head, _, _ in term):
        yield from (derivative(parts.target, *atom) ** 2 for atom in sorted(squared))


def cauchy_schwarz(parts: Parts) -> Iterator[Poly]:
    has_roots = any(
        power.denominator > 1 for poly in parts.values.values() for term in poly.terms for *_, power in term
    )
    for inner, vectors in _spaces(parts):
        for u, v in itertools.combinations(vectors, 2):
            across, uu, vv = inner(u, v), inner(u, u), inner(v, v)
            if (gap := uu * vv - across * across) and len(gap.terms) < 40:
                yield gap
                if has_roots:
                    bound = scalars.square_root(uu) * scalars.square_root(vv)
                    yield from (bound - across, bound + across, bound - scalars.absolute(across))
