"""Atoms for the values of undefined functions, and for their derivatives.

An atom has one body, so the arguments are added up, each entry times a marker that nothing else holds. Further markers
say which entry of the value is meant, and by which entries of the arguments it is differentiated.
"""

import itertools
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from derive.proof.indexform import arrays
from derive.proof.indexform.arrays import COL, ROW, Array
from derive.proof.indexform.atoms import Head, NoProofError, Slots
from derive.proof.indexform.ring import Poly, Ring, factors_within
from derive.proof.indexform.sums import summed


@dataclass(frozen=True)
class Marker:
    role: str
    place: Any
    axes: tuple[int, ...]


def _head(ring: Ring, marker: Marker) -> Head:
    return ring.head("symbol", marker, symbols=frozenset({marker}))


def marked(ring: Ring, role: str, place: Hashable, slots: Slots = ()) -> Poly:
    return ring.atom(_head(ring, Marker(role, place, tuple(slot.axis for slot in slots))), slots)


def argument(place: Hashable, cell: Poly, slots: Slots = ()) -> Poly:
    return summed(marked(cell.ring, "argument", place, slots) * cell, slots)


def array_argument(place: tuple, array: Array) -> Poly:
    """All the cells of an array, each at the place extended by its row and its column."""
    return array.ring.total(
        argument((*place, r, c), array.cells[r][c], arrays.slots((ROW, row), (COL, col)))
        for (r, row), (c, col) in itertools.product(enumerate(array.rows), enumerate(array.cols))
    )


def called(name: Hashable, body: Poly, *hidden: Hashable) -> Poly:
    """The value does not depend on the markers, nor on the `hidden` symbols that the body binds."""
    head, slots = body.ring.enclose("call", body, lambda inside, *_: called(name, inside, *hidden), name=name)
    head.symbols = frozenset(
        symbol for symbol in head.symbols if not isinstance(symbol, Marker) and symbol not in hidden
    )
    return body.ring.atom(head, slots)


Partial = Callable[[Poly, Head, Slots], Poly]


def _arguments(body: Poly) -> Iterator[tuple[Head, Slots]]:
    for head in sorted({head for head, _, _ in factors_within(body)}):
        if isinstance(head.name, Marker) and head.name.role == "argument" and head.name in body.symbols:
            yield head, tuple(map(body.ring.fresh, head.name.axes))


def chain_rule(head: Head, body: Poly, slope: Poly, partial: Partial) -> Poly:
    """The derivative of a call, given its body and the body's derivative."""
    if not isinstance(head.name, tuple):  # an integral or a limit, which need not commute with a derivative
        raise NoProofError
    ring, (function, inverted) = body.ring, head.name
    if inverted:
        ((marker, slots), *others) = _arguments(body)
        if slots or others or body != argument(marker.name.place, partial(body, marker, ())):
            raise NoProofError
        inner = argument(marker.name.place, called(head.name, body))
        return (
            partial(slope, marker, ()) * called((function, False), inner + marked(ring, "by", marker.name.place)) ** -1
        )
    return ring.total(
        summed(
            called(head.name, body + marked(ring, "by", marker.name.place, slots)) * partial(slope, marker, slots),
            slots,
        )
        for marker, slots in _arguments(slope)
    )


def antiderivative_of(head: Head, slots: Slots) -> Poly | None:
    """A call with one derivative fewer, if it is a derivative by one scalar argument only."""
    if head.kind != "call" or not isinstance(head.name, tuple):
        return None
    assert head.body is not None
    ring, body = head.body.ring, head.body.ring.opened(head, slots)[0]
    marks = [key for key in body.terms if len(key) == 1 and getattr(key[0][0].name, "role", "") == "by"]
    return called(head.name, body - Poly(ring, {marks[0]: 1})) if len(marks) == 1 else None
