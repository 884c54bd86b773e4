"""What only the whole document shows: which asides come first, and which scripts are layers or labels."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from derive.binding import customs
from derive.binding.references import index_name
from derive.binding.scope import Scope
from derive.binding.usage import usage_of
from derive.documents import forms
from derive.documents.prose import Cue
from derive.documents.statements import Entry, Lone, Statement
from derive.expressions.names import LETTERS
from derive.scanning.document import Gap
from derive.tex import syntax as s


def _explains(entry: Statement, anchor: Statement) -> bool:
    """Whether it defines a word, such as RSS, that the formula before it has on its right."""
    word, *members = (s.factors_of(entry.clause.children[0])[0], *anchor.clause.children)
    is_word = isinstance(word, s.Name) and len(word.stem) > 1 and word.stem not in LETTERS
    is_used = is_word and word not in members[0].walk() and any(word in member.walk() for member in members[1:])
    return is_used and entry.cue is Cue.DEFINES and entry.region.block == anchor.region.block + 1


def _qualifies(entry: Entry, anchor: Entry) -> bool:
    if isinstance(entry, Lone | Gap) or not isinstance(anchor, Statement):
        return False
    if isinstance(entry, Statement) and _explains(entry, anchor):
        return True
    is_aside = entry.is_aside if isinstance(entry, Statement) else entry.cue is Cue.DEFINES
    return is_aside and entry.region.sentence - anchor.region.sentence <= (
        isinstance(entry, Statement) or anchor.display
    )


def _asides_first(entries: list[Entry]) -> list[Entry]:
    """What follows "where" is needed by the formula before it. A condition beside one row is of that row alone."""
    ordered: list[Entry] = []
    formula = row = 0  # the places of the first and the last statement that an aside would qualify
    for entry in entries:
        if ordered[row:] and _qualifies(entry, ordered[row]):
            is_beside = isinstance(entry, Statement) and entry.cue is Cue.RESTRICTS
            ordered.insert(row if is_beside else formula, entry)
            formula, row = formula + (not is_beside), row + 1
            continue
        if isinstance(entry, Statement):
            last = ordered[row] if ordered[row:] else None
            is_same = isinstance(last, Statement) and last.region.block == entry.region.block
            formula, row = formula if is_same else len(ordered), len(ordered)
        ordered.append(entry)
    return ordered


def _with_layers(entries: list[Entry]) -> list[Entry]:
    """Where a document differentiates by W^l, every superscript l in it is a layer, and u^l = … can define."""
    statements = [entry for entry in entries if isinstance(entry, Statement)]
    layers = frozenset(fact for each in statements for fact in usage_of(each.clause) if fact[0] == "layer")
    return _respelt(entries, Scope(usage=layers).spelt_out) if layers else entries


def _with_labels(entries: list[Entry]) -> list[Entry]:
    """Where Φ₀ and Φₙ are a prior's and a posterior's, and n runs over nothing, n is a label as 0 is."""
    clauses = [entry.clause for entry in entries if isinstance(entry, Statement)]
    usage = frozenset[tuple[str, str]]().union(*map(usage_of, clauses))
    scripted = [part for clause in clauses for part in clause.walk() if isinstance(part, s.Sub)]
    priors = {part.base for part in scripted if forms.is_zero(part.items[0])}
    idle = [each for each in customs.SAMPLE_SIZES if not {("summed", each), ("shifted", each)} & usage]
    others = {part.base for part in scripted if index_name(part.items[0]) in customs.INDICES - set(idle)}

    def labelled(item: s.Syntax) -> s.Syntax:
        if isinstance(item, s.Sub) and item.base in priors - others and index_name(item.items[0]) in idle:
            label = s.Name(item.items[0].span, s.stem_of(item.items[0]), "upright")
            return replace(item, items=(label, *item.items[1:]))
        return item.map_children(labelled)

    return _respelt(entries, labelled) if priors - others else entries


def _respelt(entries: list[Entry], change: Callable[[Any], Any]) -> list[Entry]:
    return [replace(entry, clause=change(entry.clause)) if isinstance(entry, Statement) else entry for entry in entries]


def arranged(entries: list[Entry]) -> list[Entry]:
    return _asides_first(_with_labels(_with_layers(entries)))
