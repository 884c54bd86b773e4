"""Repair a claim whose shapes clash. It has no nodes to edit, so its LaTeX is edited and read again."""

import itertools
from collections.abc import Iterator
from typing import Any

from derive.errors import InputError
from derive.reading import read_claim
from derive.tex import syntax
from derive.tex.clauses import clauses
from derive.tex.source import Span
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
    edits = ((place, edit) for place, member in enumerate(chain.members) for edit in _edits(member))
    for place, (kind, words, span, new) in sorted(edits, key=lambda item: (item[1][0] == "order", not item[0]))[
        :_EDITS
    ]:
        try:
            readings = read_claim(claim[: span.start] + new + claim[span.end :], given)
        except InputError:
            continue
        for reading in readings:
            link = reading.links[min(max(place - 1, 0), len(reading.links) - 1)]
            yield Repair(kind, words, link), reading.links, reading.context.hypotheses


def _edits(member: syntax.Syntax) -> Iterator[tuple[str, str, Span, str]]:
    """The kind of each edit, its description, the text that it replaces and the new text."""
    for row in (part for part in member.walk() if isinstance(part, syntax.Factors)):
        for item in filter(_is_operand, row.items):
            if isinstance(item, syntax.Sup) and syntax.is_transpose(item.script):
                yield (
                    "transpose",
                    f"{item.base.span.text} should not be transposed",
                    item.span,
                    item.base.span.text + " ",
                )
            else:
                yield "transpose", f"{item.span.text} lacks a transpose", item.span, rf" {{{item.span.text}}}^\top "
        for first, second in itertools.pairwise(row.items):
            if _is_operand(first) and _is_operand(second):
                words = f"{first.span.text} and {second.span.text} are in the wrong order"
                yield "order", words, first.span.to(second.span), f" {second.span.text} {first.span.text} "


def _is_operand(item: syntax.Syntax) -> bool:
    return isinstance(syntax.core_of(item), syntax.Name | syntax.Group)
