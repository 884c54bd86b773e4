"""How formulas use their letters in probabilities. The facts join those of `usage`:

measure     called with a bar, several letters or an event      law        after ∼, with arguments
valued      summed over, averaged, or compared in a probability  event      under ∪, ∩ or a complement
value       the x of P(X = x)                                    disjoint   the B of Bᵢ ∩ Bⱼ = ∅
covering    the B of ⋃ Bᵢ = Ω                                    call:…     called with these letters
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from derive.binding import customs
from derive.binding.references import plain_reference, spoken
from derive.tex import syntax as s


def complemented(item: s.Syntax) -> s.Syntax | None:
    """The A of Aᶜ or ¬A."""
    if isinstance(item, s.Sup) and s.is_letter(item.script, "c", "C", "complement"):
        return item.base
    return item.items[0] if isinstance(item, s.Logic) and item.sign == "¬" else None


def _stems(item: s.Syntax) -> Iterator[str]:
    if stem := s.stem_of(item):
        yield stem
    else:
        yield from (stem for child in item.children for stem in _stems(child))


def _of_argument(item: s.Syntax) -> Iterator[tuple[str, str]]:
    item = s.unbracketed(item)
    if isinstance(item, s.Chain):
        yield from (("valued", stem) for stem in _stems(item))
        yield from (("value", stem) for stem in _stems(item.members[-1]))
    elif (inner := complemented(item)) or isinstance(item, s.Logic):
        for part in map(s.unbracketed, (inner,) if inner else item.children):
            yield from [("event", stem)] if (stem := s.stem_of(part)) and not complemented(part) else _of_argument(part)


def _of_call(head: s.Syntax, bracket: s.Group) -> Iterator[tuple[str, str]]:
    stem = s.stem_of(head)
    if stem in customs.DENSITIES or (stem in customs.OTHER_DENSITIES and "|" in bracket.separators):
        if len(bracket.children) > 1 or isinstance(bracket.items[0], s.Chain | s.Logic):
            yield "measure", stem
        if reference := plain_reference(head):
            yield f"call:{spoken(bracket).replace('_', '')}", reference.name
        for item in bracket.children:
            yield from _of_argument(item)
            yield from [("value", s.stem_of(item))] if isinstance(item, s.Name) else ()
    elif stem in (customs.EXPECTATION, *customs.ENTROPIES, customs.INFORMATION) or s.operator_of(head) in (
        "var",
        "cov",
    ):
        yield from (("valued", stem) for item in bracket.items for stem in _stems(item))


def chance_facts(whole: s.Syntax) -> Iterator[tuple[str, str]]:
    for item in whole.walk():
        match item:
            case s.Factors(items=items):
                for head, following in pairwise(items):
                    yield from [("event", s.stem_of(following))] * (s.operator_of(head) in ("union", "intersection"))
                    yield from _of_call(head, bracket) if (bracket := s.bracket_of(following)) else ()
            case s.Sub(items=items) if s.operator_of(item) == "sum":
                yield from (("valued", s.stem_of(part)) for part in items)
            case s.Integral(variable=variable):
                yield "valued", s.stem_of(variable)
            case s.Chain(members=(_, s.Factors(items=(head, s.Group()))), relations=("~" | "iid" | "ind",)):
                yield "law", s.stem_of(head)
            case s.Chain(members=(s.Logic(sign="∩", items=(first, second)), s.Mark(sign="∅")), relations=("=",)):
                yield from [("disjoint", s.stem_of(first))] * (s.stem_of(first) == s.stem_of(second))
            case s.Chain(members=(s.Factors(items=(sign, member)), everything), relations=("=",)):
                is_cover = s.operator_of(sign) == "union" and s.is_letter(everything, *customs.SAMPLE_SPACES)
                yield from [("covering", s.stem_of(member))] * is_cover
            case s.Property(subjects=subjects, words=said):
                stems = [stem for subject in subjects for stem in _stems(getattr(subject, "template", subject))]
                for fact, words in (
                    ("event", "event"),
                    ("disjoint", "partition|disjoint|exclusive"),
                    ("covering", "partition|exhaustive"),
                ):
                    is_one_family = fact == "event" or len(set(stems)) == 1
                    yield from ((fact, stem) for stem in stems if is_one_family and re.search(words, said))
