"""Repair a claim whose shapes clash. It has no nodes to edit, so its LaTeX is edited and read again."""

import itertools
from collections.abc import Iterator
from typing import Any

from derive.errors import InputError
from derive.reading import read_claim
from derive.tex import respellings, syntax
from derive.tex.clauses import clauses
from numeric.checking.results import Repair
from numeric.oracle import examine

_EDITS, _CHECKS = 40, 6  # the most that are read, and the most readings that are then examined
_LONGEST = 1000  # characters


def repair_of_clash(claim: str, given: Any) -> tuple[Repair, ...]:
    """One transpose added or removed, or two factors swapped, if that makes the whole claim hold."""
    if len(claim) > _LONGEST:
        return ()
    for repair, links, hypotheses in itertools.islice(_well_shaped(claim, given), _CHECKS):
        if all(examine(link, hypotheses).holds for link in links):
            return (repair,)
    return ()


def _well_shaped(claim: str, given: Any) -> Iterator[tuple[Repair, Any, Any]]:
    chain, *others = clauses(claim)
    if others or not isinstance(chain, syntax.Chain):
        return
    edits = itertools.chain(respellings.transposes(chain), respellings.orders(chain))
    for kind, words, old, _, new in itertools.islice(edits, _EDITS):
        span, place = old.span, sum(member.span.end <= old.span.start for member in chain.members)
        try:
            readings = read_claim(f"{claim[: span.start]} {new} {claim[span.end :]}", given)
        except InputError:
            continue
        for reading in readings:
            link = reading.links[min(max(place - 1, 0), len(reading.links) - 1)]
            yield Repair(kind, words, link), reading.links, reading.context.hypotheses
