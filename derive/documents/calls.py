"""Calls of functions that are not defined, such as f(x) or p(y | x), read as values about which nothing is known.

A step that holds for any such values holds whatever the functions are, unless it differentiates them.
"""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from string import ascii_uppercase

from derive.documents import forms
from derive.old_reading import syntax as s
from derive.old_reading.heads import DENSITIES
from derive.old_reading.references import INDEX_LETTERS, index_name, plain_reference
from derive.old_reading.usage import bound_letters

_FUNCTIONS = ("f", "g", "h", "p", "q", "P", "Pr", "F", "L", "J", "ell", "phi", "k", "K")
_KNOWN = ("E", "V", "N", "I", "sigma", "pi", "d")


def _indices(link: s.Syntax) -> set[str]:
    summed = {name for part in link.walk() if s.operator_of(part) in ("sum", "prod") for name in bound_letters(part)}
    scripts = (
        part.items if isinstance(part, s.Sub) else part.script.children
        for part in link.walk()
        if isinstance(part, s.Sub | s.Sup)
    )
    return summed | {name for items in scripts for name in map(index_name, items) if name in INDEX_LETTERS}


def _is_call(name: s.Syntax, bracket: s.Syntax) -> bool:
    """Whether `name(…)` cannot well be a product."""
    reference = plain_reference(name)
    if (
        reference is None
        or not isinstance(bracket, s.Group)
        or bracket.opening != "("
        or reference.letter.stem in _KNOWN
    ):
        return False
    if len(bracket.items) == 2 and not bracket.given and reference.letter.stem in ("alpha", "lambda", "eta"):
        return False  # a multiple of an inner product
    simple = all(plain_reference(item) for item in bracket.items)
    return simple or bool(bracket.given) or (reference.letter.stem in _FUNCTIONS and not reference.slots)


def as_values(link: s.Chain, defined: Collection[forms.Letter]) -> tuple[s.Chain, list[str]]:
    """The link with a new name for each distinct call, and in words what the names stand for."""
    indices = _indices(link)
    named: dict[s.Syntax, tuple[str, str]] = {}

    def value(name: s.Syntax, bracket: s.Syntax) -> s.Syntax:
        call = s.Factors(name.span.to(bracket.span), (name, bracket))
        own = list(
            dict.fromkeys(part.stem for part in call.walk() if isinstance(part, s.Name) and index_name(part) in indices)
        )

        def pattern(part: s.Syntax) -> s.Syntax:
            if isinstance(part, s.Name) and index_name(part) in own:
                return s.Mark(part.span, str(own.index(part.stem)))
            return part.map_children(pattern)

        label, _ = named.setdefault(pattern(call), (ascii_uppercase[len(named) % 19], call.span.text))
        places = (s.Name(call.span, letter) for letter in (label, *own))
        return s.Sub(call.span, s.core_of(name), tuple(places))

    def visit(item: s.Syntax) -> s.Syntax:
        if not isinstance(item, s.Factors):
            return item if isinstance(item, s.Unread) else item.map_children(visit)
        kept: list[s.Syntax] = []
        for factor in item.items:
            bracket = s.core_of(factor)
            if kept and _is_call(kept[-1], bracket) and forms.letters(kept[-1]).isdisjoint(defined):
                kept[-1] = s.with_core(factor, value(kept[-1], bracket))
            else:
                kept.append(visit(factor))
        return s.row_of(tuple(kept))

    rewritten = visit(link)
    assert isinstance(rewritten, s.Chain)
    return (rewritten, [text for _, text in named.values()]) if len(named) <= 19 else (link, [])


def with_plain_arguments(item: s.Syntax) -> s.Syntax:
    """ℓ(μ, σ²; x₁, …, xₙ) is ℓ(μ, σ): a set or a list after the bar only recalls the data."""
    if isinstance(item, s.Unread):
        return item
    item = item.map_children(with_plain_arguments)
    if not isinstance(item, s.Factors):
        return item
    factors = list(item.items)
    for place, (name, bracket) in enumerate(pairwise(item.items), 1):
        is_named = plain_reference(name) and not s.is_letter(s.core_of(name), *_KNOWN, "Normal")
        if is_named and isinstance(bracket, s.Group) and len(bracket.items + bracket.given) > 1:
            kept = (part for part in bracket.given if not isinstance(s.core_of(part), s.Group | s.Run))
            items, given = ([forms.solved(part, part)[0] for part in parts] for parts in (bracket.items, kept))
            factors[place] = replace(bracket, items=tuple(items), given=tuple(given))
    return s.Factors(item.span, tuple(factors))


def is_out_of_reach(item: s.Syntax) -> bool:
    """Whether it has an optimum or an integral, which are never read."""
    return any(isinstance(part, s.Unread) or s.operator_of(part) in ("argmin", "argmax", "int") for part in item.walk())


def has_density(item: s.Syntax) -> bool:
    factors = (pair for part in item.walk() if isinstance(part, s.Factors) for pair in pairwise(part.items))
    return any(
        s.is_letter(s.core_of(name), *DENSITIES) and _is_call(name, s.core_of(bracket)) for name, bracket in factors
    )
