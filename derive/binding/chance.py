"""How formulas use their letters in probabilities. The facts join those of `usage`:

measure     called with a bar, several letters or an event      law        after ∼, with arguments
valued      summed over, averaged, or compared in a probability  event      under ∪, ∩ or a complement
value       the x of P(X = x)                                    disjoint   the B of Bᵢ ∩ Bⱼ = ∅
covering    the B of ⋃ Bᵢ = Ω                                    call:…     called with these letters
enumerated  the z of ∑ₖ p(zₖ)                                    outside    with a subscript, outside probabilities
repeated    twice in one probability, as in p(wᵢ | wⱼ)
"""

import re
from collections.abc import Iterator
from dataclasses import fields, replace
from itertools import pairwise

from derive.binding import customs
from derive.binding.references import plain_reference, spoken
from derive.expressions import LAWS
from derive.tex import syntax as s


def complemented(item: s.Syntax) -> s.Syntax | None:
    """The A of Aᶜ or ¬A."""
    if isinstance(item, s.Sup) and s.is_letter(item.script, "c", "C", "complement"):
        return item.base
    return item.items[0] if isinstance(item, s.Logic) and item.sign == "¬" else None


def _stems(item: s.Syntax) -> Iterator[str]:
    if stem := s.stem_of(item):
        yield stem
    elif not isinstance(s.core_of(item), s.Numeral):  # the A of 𝟙_A is an event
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
        members = [s.stem_of(item) for item in bracket.children if isinstance(item, s.Sub)]
        yield from (("repeated", stem) for stem in members if members.count(stem) > 1)
        for item in bracket.children:
            yield from _of_argument(item)
            yield from [("value", item.stem)] if isinstance(item, s.Name) else ()
            yield from [("variable", customs.PI)] * s.is_letter(item, customs.PI)
    elif any(stem.lower() in LAWS[name].spellings for name in ("Dirichlet", "categorical")) and len(stem) > 2:
        found = map(plain_reference, bracket.children[-1:] if stem.lower().startswith("c") else bracket.children)
        yield from (("array", reference.name) for reference in found if reference)
    elif stem in (customs.EXPECTATION, *customs.ENTROPIES, customs.INFORMATION) or s.operator_of(head) in (
        "var",
        "cov",
    ):
        yield from (("valued", stem) for item in bracket.items for stem in _stems(item))


def _enumerated(items: s.Items) -> Iterator[tuple[str, str]]:
    summed = set[s.Syntax]()
    for head, following in pairwise(items):
        if s.operator_of(head) == "sum":
            summed |= {getattr(part, "members", (part,))[0] for part in s.scripts_of(head)[0]}
        elif s.operator_of(head):
            return
        elif s.stem_of(head) in customs.DENSITIES and (bracket := s.bracket_of(following)):
            first = bracket.items[0]
            if isinstance(first, s.Sub) and len(first.items) == 1 and first.items[0] in summed:
                yield "enumerated", s.stem_of(first)


def _outside(item: s.Syntax) -> Iterator[tuple[str, str]]:
    if isinstance(item, s.Sub) and s.stem_of(item):
        yield "outside", s.stem_of(item)
    children = item.children
    for before, child in zip((None, *children), children, strict=False):
        if not (before and s.stem_of(before) in customs.DENSITIES and s.bracket_of(child)):
            yield from _outside(child)


def chance_facts(whole: s.Syntax) -> Iterator[tuple[str, str]]:
    yield from _outside(whole)
    for item in whole.walk():
        match item:
            case s.Factors(items=items):
                yield from _enumerated(items)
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


def with_its_point(item: s.Syntax) -> s.Syntax:
    """q(z) = 𝒩(μ, σ²) as q(z) = 𝒩(z | μ, σ²). Without the z, the law gets a letter of its own."""
    match item:
        case s.Chain(
            members=(left, s.Factors(items=(name, s.Group(opening="(", given=()) as parameters))),
            relations=("=" | ":=",),
        ):
            head, *rest = s.factors_of(left)
        case _:
            return item
    spelling = s.stem_of(name).lower()
    is_named = len(spelling) > 2 or getattr(s.core_of(name), "font", "") == "cal" or s.stem_of(name) in customs.NORMAL
    counts = {len(fields(row)) for row in LAWS.values() if spelling in row.spellings}
    if s.stem_of(head) not in customs.DENSITIES or not is_named or len(parameters.items) not in counts:
        return item
    bracket = rest[0] if rest else s.Group(left.span, "(", (s.Name(left.span, "omega"),))
    if (
        len(rest) > 1
        or not isinstance(bracket, s.Group)
        or len(bracket.items) > 1
        or not plain_reference(bracket.items[0])
    ):
        return item
    signs = ("|", *[","] * (len(parameters.items) - 1))
    density = s.Factors(
        name.span.to(parameters.span),
        (name, s.Group(parameters.span, "(", bracket.items, parameters.items, ")", signs)),
    )
    return replace(item, members=(s.Factors(left.span, (head, bracket)), density))


def with_runs(chain: s.Chain) -> s.Chain:
    """p(x_{1:T}) as p(x₁, …, x_T), where a product of probabilities takes the xₜ one by one."""
    parts = list(chain.walk())
    letters = {s.left_of(each) for part in parts if s.operator_of(part) == "prod" for each in s.scripts_of(part)[0]}
    walked = {part.base for part in parts if isinstance(part, s.Sub) and letters & set(part.items)}
    zero = s.Numeral(chain.span, "0")
    zeros = {part.base: zero for part in parts if isinstance(part, s.Sub) and zero in part.items[0].walk()}
    taken = {s.stem_of(part) for part in parts}
    index = s.Name(chain.span, next((letter for letter in "ijklrsq" if letter not in taken), "iota"))

    def spelt(item: s.Syntax, is_argument: bool = False) -> s.Syntax:
        match item:
            case s.Sub(base=base, items=(s.Group(items=(first,), given=(last,), separators=(":",)),)) if (
                is_argument and base in walked
            ):
                is_open = getattr(first, "font", "") == "implied"  # x_{<t} starts where the sequence does
                return s.Run(
                    item.span, replace(item, items=(index,)), index, zeros.get(base, first) if is_open else first, last
                )
        return item.map_children(lambda child: spelt(child, s.bracket_of(item) is item))

    return chain.map_children(spelt) if walked else chain
