"""Put a usual formula in the author's letters, for comparing a definition with the one that its words promise."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import permutations
from typing import NamedTuple

from derive.binding import customs
from derive.binding.references import index_name, plain_reference, reference_of, references_in
from derive.binding.scope import Scope
from derive.binding.usage import bound_letters, limits_of
from derive.documents import forms, prose
from derive.documents.usual_formulas import USUAL, Usual
from derive.tex import syntax as s
from derive.tex.clauses import clauses

_CONSTANTS = {customs.EULER, customs.PI, *customs.IDENTITY, *customs.SPECIAL_FUNCTIONS} - {
    customs.NORMAL_CDF,
    *customs.WEIGHTS,
}
_NAMED_WITHIN = 200  # characters before the formula
_MOST_PERMUTED = 3  # letters; more are taken in the order in which they are written


class Standard(NamedTuple):
    usual: Usual
    formula: s.Syntax  # in the author's letters
    is_certain: bool  # the function itself bears the name


class _Letters(NamedTuple):
    data: list[s.Syntax]  # without their subscripts
    numbers: list[s.Syntax]
    last: s.Syntax | None  # the upper limit of its sums


def _letters_of(formula: s.Syntax) -> _Letters:
    sums = [part for part in formula.walk() if s.operator_of(part) == "sum" and isinstance(part, s.Sub | s.Sup)]
    indices, count = {letter for head in sums for letter in bound_letters(head)}, sums and limits_of(sums[0])[1]
    data, numbers = dict[s.Syntax, None](), dict[s.Syntax, None]()
    exponents = [part.script for part in formula.walk() if isinstance(part, s.Sup) and not s.operator_of(part)]
    exponents = [each for each in exponents if not s.is_transpose(each)]
    for item in (each for part in (formula, *exponents) for each in references_in(part)):
        found = reference_of(item)
        if found and any(index_name(slot.item) in indices for slot in found[0].slots):
            data[found[0].letter] = None
        elif found and found[0].letter != count and found[0].name not in _CONSTANTS:
            numbers[found[0].syntax] = None
    return _Letters(list(data), list(numbers), count or None)


@cache
def _parsed(latex: str) -> s.Syntax:
    return Scope().spelt_out(clauses(latex)[0].children[0])


def _in_letters(formula: s.Syntax, own: _Letters) -> Iterator[s.Syntax]:
    """The formula with the author's letters, in each order. Acronyms such as TP stand for themselves."""
    usual = _letters_of(formula)
    if all(s.stem_of(each) in customs.ACRONYMS for each in usual.numbers) and not usual.data:
        spelt = {s.stem_of(each): each for each in own.numbers}
        if spelt and spelt.keys() <= customs.ACRONYMS:
            yield _renamed(formula, {each: spelt.get(s.stem_of(each), each) for each in usual.numbers})
        return
    if (len(own.data), len(own.numbers)) != (len(usual.data), len(usual.numbers)):
        return
    for data in permutations(own.data):
        for numbers in permutations(own.numbers) if len(own.numbers) <= _MOST_PERMUTED else [own.numbers]:
            names = dict(zip((*usual.data, *usual.numbers), (*data, *numbers), strict=True))
            yield _renamed(formula, names | ({usual.last: own.last} if usual.last and own.last else {}))


def _renamed(item: s.Syntax, names: dict[s.Syntax, s.Syntax]) -> s.Syntax:
    if isinstance(item, s.Name):
        return names.get(item, item)
    return item.map_children(lambda child: _renamed(child, names))


def standards_for(link: s.Chain, words: str, earlier: str) -> list[Standard]:
    """What a definition would be, if it is of something that its name or its sentence calls for."""
    left, right = link.members
    head, own = s.factors_of(left)[0], _letters_of(Scope().spelt_out(right))
    is_changed = isinstance(left, s.Sup | s.Terms) or s.operator_of(head)  # s² = …, or log p(x) = …
    is_density = head is not left and s.stem_of(head) in (*customs.MODELS, *customs.NORMAL)
    if is_density:  # it may stand by itself, after a sentence about its law
        words = "normal law" if s.stem_of(head) in customs.NORMAL else words if words.strip() else earlier
    if s.unread_in(right) or forms.is_of_chance(right) or prose.DERIVED.search(words[-_NAMED_WITHIN:]):
        return []
    return [
        Standard(usual, formula, is_named and not (is_density or own.data))
        for usual in USUAL
        if (is_named := bool(re.search(usual.words, s.stem_of(head), re.I)))
        or re.search(usual.words, words[-_NAMED_WITHIN:], re.I)
        if (is_density if usual.is_density else not is_changed or usual.name == "variance")
        for latex in usual.formulas
        for formula in _in_letters(_parsed(latex), own)
    ]


def has_usual_meaning(member: s.Syntax, meaning: s.Syntax) -> bool:
    """Whether it may be a known function of plain letters, such as tanh x, Var(X), H(X | Y) or ‖x‖₂."""
    row = s.factors_of(s.unbracketed(member))
    head = s.core_of(row[0])
    if isinstance(head, s.Group):
        return len(row) == 1 and head.opening == "‖" and bool(plain_reference(head.items[0]))
    stems = (*customs.ENTROPIES, customs.INFORMATION, customs.SIGMOID, *customs.SPECIAL_FUNCTIONS, *customs.NORMAL)
    bracket = s.bracket_of(row[1]) if len(row) == 2 else None
    if forms.is_probability(member):  # only a conditional one is defined by others
        return (
            s.stem_of(head) in customs.MODELS
            and bool(bracket and bracket.given)
            and bool(forms.probabilities_in(meaning)[1:])
        )
    return bool(bracket) and (isinstance(head, s.Operator) or s.stem_of(head) in stems or forms.is_of_chance(member))


def has_one_meaning(link: s.Chain) -> bool:
    """Whether its left side is a sign that authors do not reuse, and no base or edge case could set it apart."""
    head, *rest = s.factors_of(s.unbracketed(link.members[0]))
    is_sign = s.operator_of(head) or (not rest and s.scripts_of(head)[0])
    is_marked = isinstance(head, s.Name) and bool(head.font)
    is_bracketed = bool(rest) and isinstance(rest[0], s.Group) and rest[0].opening == "["
    is_moment = forms.is_of_chance(link.members[0]) and (is_marked or is_bracketed)
    has_convention = any(
        isinstance(part, s.Integral | s.Table) or (isinstance(part, s.Sub) and s.operator_of(part) == "log")
        for part in link.walk()
    )
    return bool(is_sign or (is_moment and not forms.is_probability(link.members[0]))) and not has_convention
