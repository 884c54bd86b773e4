"""The small slips of the pen, each as an edit of the syntax that undoes it. They need no reading of the formula."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from derive.tex import syntax as s


class Respelling(NamedTuple):
    kind: str
    words: str
    old: s.Syntax
    new: s.Syntax
    text: str  # the LaTeX of the new part

    def applied(self, chain: s.Chain) -> s.Chain:
        def edited(item: s.Syntax) -> s.Syntax:
            return self.new if item is self.old else item.map_children(edited)

        return chain.map_children(edited)


def _swap(kind: str, old: s.Syntax, new: s.Syntax, text: str) -> Respelling:
    return Respelling(kind, f"{' '.join(old.span.text.split())} should be {' '.join(text.split())}", old, new, text)


def _parts(chain: s.Chain) -> Iterator[s.Syntax]:
    """Those of the last member first, since what a step starts from is likelier to be right."""
    return (part for member in reversed(chain.members) for part in member.walk())


def _is_operand(item: s.Syntax) -> bool:
    return isinstance(s.core_of(item), s.Name | s.Group)


def _is_argument(item: s.Syntax) -> bool:
    return isinstance(item, s.Group) and item.opening == "(" and all(map(s.stem_of, item.items))


def transposes(chain: s.Chain) -> Iterator[Respelling]:
    for row in (part for part in _parts(chain) if isinstance(part, s.Factors)):
        heads = [first for first, second in pairwise(row.items) if s.stem_of(first) and _is_argument(second)]
        for item in (each for each in row.items if _is_operand(each) and not (each in heads or _is_argument(each))):
            text = item.span.text
            if isinstance(item, s.Sup) and s.is_transpose(item.script):
                base = item.base.span.text
                yield Respelling("transpose", f"{base} should not be transposed", item, item.base, base)
            else:
                turned = s.Sup(item.span, item, s.Mark(item.span, "⊤"))
                yield Respelling("transpose", f"{text} lacks a transpose", item, turned, rf"{{{text}}}^\top")


def orders(chain: s.Chain) -> Iterator[Respelling]:
    for row in (part for part in _parts(chain) if isinstance(part, s.Factors)):
        for place, (first, second) in enumerate(pairwise(row.items)):
            if _is_operand(first) and _is_operand(second):
                items = (*row.items[:place], second, first, *row.items[place + 2 :])
                source, start, end = row.span
                before, after = source.text[start : first.span.start], source.text[second.span.end : end]
                words = f"{first.span.text} and {second.span.text} are in the wrong order"
                text = f"{before} {second.span.text} {first.span.text} {after}".strip()
                yield Respelling("order", words, row, replace(row, items=items), text)


def signs(chain: s.Chain) -> Iterator[Respelling]:
    for part in (each for each in chain.members[-1].walk() if isinstance(each, s.Terms)):
        for place, sign in enumerate(part.signs):
            if sign == "-" or (sign == "+" and place and part.items[place] is not part.items[-1]):
                flipped = (*part.signs[:place], "+-"[sign == "+"], *part.signs[place + 1 :])
                text = " ".join(f"{each} {item.span.text}" for each, item in zip(flipped, part.items, strict=True))
                words = f"the sign of {part.items[place].span.text} is flipped"
                yield Respelling("sign", words, part, replace(part, signs=flipped), text.removeprefix("+ "))


def _script_leaves(item: s.Syntax, scripted: bool = False) -> Iterator[s.Syntax]:
    """The letters and the numerals in subscripts, limits and events."""
    if scripted and isinstance(item, s.Name | s.Numeral):
        yield item
    if isinstance(item, s.Sub) and s.operator_of(item) == "lim":
        return
    for child in item.children:
        is_base = isinstance(item, s.Sub | s.Sup) and child is item.base
        is_script = isinstance(item, s.Sub | s.Chain) or (isinstance(item, s.Sup) and bool(s.operator_of(item)))
        is_set = isinstance(item, s.Group) and item.opening == "{"
        inner = is_script or (scripted and (is_set or not isinstance(item, s.Group)))
        yield from _script_leaves(child, scripted if is_base else inner)


def scripts(chain: s.Chain) -> Iterator[Respelling]:
    """One script on the right changed into another, the rarest first; then a sum that runs one too far."""
    left, right = (list(_script_leaves(member)) for member in chain.members)
    counts = Counter((*left, *right))
    pairs = [
        (leaf, other)
        for leaf in right
        for other in counts
        if type(other) is type(leaf) and other != leaf and s.stem_of(other).isupper() == s.stem_of(leaf).isupper()
    ]
    for leaf, other in sorted(pairs, key=lambda pair: (pair[0] in left, counts[pair[0]])):
        yield _swap("index", leaf, replace(other, span=leaf.span), other.span.text)
    for part in chain.walk():
        if isinstance(part, s.Sup) and s.operator_of(part) in ("sum", "prod") and isinstance(part.script, s.Name):
            less = s.Terms(part.script.span, (part.script, s.Numeral(part.span, "1")), ("+", "-"))
            yield _swap("index", part.script, less, f"{{{part.script.span.text} - 1}}")


def _letters(item: s.Syntax) -> Iterator[s.Syntax]:
    """The letters that are no scripts, each with its subscripts."""
    if isinstance(item, s.Name) or (isinstance(item, s.Sub) and isinstance(item.base, s.Name)):
        yield item
    else:
        for child in item.children[: 1 if isinstance(item, s.Sub) else None]:
            yield from _letters(child)


def letters(chain: s.Chain, suspects: Collection[s.Syntax]) -> Iterator[Respelling]:
    """One letter changed into another of the formula, those that are most alike first."""
    found = [each for member in reversed(chain.members) for each in _letters(member)]
    heads = [first for part in chain.walk() for first, second in pairwise(s.factors_of(part)) if s.bracket_of(second)]
    counts = Counter(found)
    pairs = [
        (letter, other)
        for letter in found
        if letter in suspects
        for other in counts
        if other != letter and (letter in heads) == (other in heads) and not s.is_letter(other, "T")
    ]

    def unlikeness(pair: tuple[s.Syntax, s.Syntax]) -> tuple[int, bool]:
        return counts[pair[0]], s.scripts_of(pair[0]) != s.scripts_of(pair[1])

    for letter, other in sorted(pairs, key=unlikeness):
        yield _swap("symbol", letter, replace(other, span=letter.span), other.span.text)


def _has(item: s.Syntax, operator: str) -> bool:
    return any(s.operator_of(part) == operator for part in item.walk())


def operators(chain: s.Chain) -> Iterator[Respelling]:
    """A logarithm, an exponential, a negation or a prime too many, or one too few."""
    left, right = chain.members
    for part in _parts(chain):
        for place, item in enumerate(part.items[:-1] if isinstance(part, s.Factors) else ()):
            if isinstance(item, s.Operator) and item.name in ("log", "exp"):
                rest = (*part.children[:place], *part.children[place + 1 :])
                text = " ".join(each.span.text for each in rest)
                yield Respelling("function", f"a {item.span.text} should not be there", part, s.row_of(rest), text)
        if isinstance(part, s.Logic) and len(part.items) == 1:
            yield _swap("negation", part, part.items[0], part.items[0].span.text)
        if (
            isinstance(part, s.Sup)
            and s.is_mark(part.script, "'")
            and any(isinstance(each, s.Sup) and each.base == part for each in chain.walk())
        ):
            yield _swap("derivative", part, s.Sup(part.span, part, part.script), f"{part.span.text}'")
    for part in right.walk() if _has(left, "log") else ():
        is_fraction = isinstance(part, s.Fraction) and not isinstance(part.top, s.Numeral)
        is_bracket = isinstance(part, s.Group) and part.opening == "(" and isinstance(part.items[0], s.Factors)
        if (is_fraction or is_bracket) and not _has(part, "log"):
            yield _swap("function", part, s.applied("log", part), rf"\log {part.span.text}")


def conditions(chain: s.Chain) -> Iterator[Respelling]:
    """On the left, one probability lacks the condition that another has."""
    calls = [
        (head, bracket)
        for part in chain.members[0].walk()
        for head, bracket in pairwise(s.factors_of(part))
        if isinstance(bracket, s.Group) and bracket.opening == "("
    ]
    for head, bracket in calls:
        for other in (each for name, each in calls if name == head and "|" in each.separators and not bracket.given):
            if set(other.given) & set(bracket.items):
                continue
            given = ", ".join(each.span.text for each in other.given)
            text = rf"({', '.join(each.span.text for each in bracket.items)} \mid {given})"
            yield _swap("condition", bracket, replace(bracket, given=other.given, separators=other.separators), text)
