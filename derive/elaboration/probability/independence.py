"""X ⊥ Y | Z, and what is said in words of events and random variables."""

import re
from itertools import combinations

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import plain_reference
from derive.elaboration import places
from derive.elaboration.context import Elaborator
from derive.elaboration.probability.outcomes import event, outcomes
from derive.expressions.building import number
from derive.tex import syntax as s

_OF_LAWS = re.compile(
    r"(is|are)( an?)?( regular| valid| parametric| probability| discrete| continuous)* ?"
    r"(distributions?|densit(y|ies)|(mass|density) functions?|pmfs?|pdfs?|famil(y|ies))"
)
_OF_EVENTS = re.compile(
    r"((is|are|forms?)( an?)? )?(pairwise |mutually )?"
    r"(events?|partition|(disjoint|exclusive)( events)?( and (collectively )?exhaustive)?( events)?)"
    r"( of)?( the)?( sample space)?"
)


_GIVEN = re.compile(r"are( conditionally| mutually)* (independent|i\.?i\.?d\.?) given")


def _variables(at: Elaborator, item: s.Syntax) -> tuple[e.Expression, ...]:
    item = s.unbracketed(item)
    if isinstance(item, s.Run):  # any member
        index = places.free_index(at, item.index.stem)
        with at.within(indices=at.frame.indices | {index.name: index}):
            return (at.read(item.template),)
    items = item.items if isinstance(item, s.Group) and not item.given else (item,)
    found = (
        outcomes(at, [each], s.stem_of(each) in customs.EVENTS) if plain_reference(each) else (at.read(each),)
        for each in items
    )
    return tuple(part.variable if isinstance(part, e.Takes) else part for parts in found for part in parts)


def independence(at: Elaborator, chain: s.Chain) -> list[e.Statement] | None:
    """None for a plain x ⊥ y, which may also speak of vectors."""
    *sides, last = chain.members
    is_conditional = isinstance(last, s.Group) and not last.opening and last.separators[:1] == ("|",)
    has_groups = any(isinstance(side, s.Group) and len(side.items) > 1 for side in map(s.unbracketed, chain.members))
    if set(chain.relations) != {"perp"} or not (is_conditional or has_groups):
        return None
    assert isinstance(last, s.Group) or not is_conditional
    given = tuple(part for item in last.given for part in _variables(at, item)) if is_conditional else ()  # type: ignore[attr-defined]
    sides.append(s.Group(last.span, "", last.items) if is_conditional else last)  # type: ignore[attr-defined]
    return [e.IndependentGiven(tuple(_variables(at, side) for side in sides), given)]


def in_words(at: Elaborator, item: s.Property) -> list[e.Statement] | None:
    """None if the words say something else."""
    words = " ".join(item.words.lower().strip(" .,").split())
    stems = [s.stem_of(s.factors_of(getattr(subject, "template", subject))[0]) for subject in item.subjects]
    is_law = all(
        stem in customs.DENSITIES or at.scope.has("law", stem) or at.scope.has("measure", stem) for stem in stems
    )
    if is_law and _OF_LAWS.fullmatch(words):
        is_regular = "regular" in words and all(stem in customs.MODELS for stem in stems)
        return [e.REGULAR] * is_regular
    if item.owner and _GIVEN.fullmatch(words):
        groups = tuple(_variables(at, subject) for subject in item.subjects)
        return [e.IndependentGiven(groups, _variables(at, item.owner), "independent" not in words)]
    if not _OF_EVENTS.fullmatch(words):
        return None
    if not re.search("partition|disjoint|exclusive", words) or at.scope.has("disjoint", stems[0]):
        return []
    events = [event(at, subject) for subject in item.subjects]
    never = [e.Event("and", pair) for pair in combinations(events, 2)]
    found: list[e.Statement] = [e.Relation(e.Probability((both,), label="P"), "=", number(0)) for both in never]
    if re.search("partition|exhaustive", words):
        found.append(
            e.Relation(e.Probability(tuple(e.Event("not", (each,)) for each in events), label="P"), "=", number(0))
        )
    return found
