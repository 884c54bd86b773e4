"""Spellings that depend on how a formula uses its letters: the names TP, Δx and z^L, the rate ẋ and the sum Σ."""

from collections.abc import Container, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from derive.binding import customs
from derive.binding.chance import with_its_point, with_runs
from derive.binding.references import index_name
from derive.binding.usage import Usage, free_letters
from derive.caching import kept
from derive.tex import syntax as s


def _is_label(item: s.Sup, stem: str, usage: Usage) -> bool:
    """Whether the letter is declared with such a superscript, so that z^L means z^{(L)}."""
    script = item.script
    first = script.items[0] if isinstance(script, s.Terms) and script.signs[0] == "+" else script
    kind = "numbered" if isinstance(first, s.Numeral) else "lettered" if isinstance(first, s.Name) else ""
    letter = s.stem_of(first)
    is_word = len(letter) > 1 and letter not in customs.INDICES
    is_like_others = ("label", letter) in usage and (f"equated with {letter}", stem) in usage
    return (
        (kind, stem) in usage or is_like_others or (("layer", letter) in usage and stem not in ("", customs.EULER))
    ) and not (s.is_transpose(first) or is_word)


def _joined(items: s.Items, bound: Container[str]) -> Iterator[s.Syntax]:
    place = 0
    while place < len(items):
        item, end = items[place], place + 1
        while end < len(items) and _touch(items[end - 1], items[end]):
            end += 1
        stems = [s.stem_of(each) for each in items[place:end]]
        following = s.core_of(items[place + 1]) if place + 1 < len(items) else None
        if "".join(stems) in customs.ACRONYMS and not any(stem in bound for stem in stems):
            span = item.span.to(items[end - 1].span)
            yield replace(s.with_core(items[end - 1], s.Name(span, "".join(stems))), span=span)
        elif item == s.Name(item.span, customs.INCREMENT) and isinstance(following, s.Name) and stems[0] not in bound:
            span, end = item.span.to(items[place + 1].span), place + 2
            increment = replace(following, span=span, accents=(*following.accents, customs.INCREMENT))
            yield replace(s.with_core(items[place + 1], increment), span=span)
        else:
            yield from items[place:end]
        place = end


def _touch(first: s.Syntax, second: s.Syntax) -> bool:
    letters = first, s.core_of(second)
    plain = all(
        isinstance(each, s.Name) and len(each.stem) == 1 and not each.font + "".join(each.accents) for each in letters
    )
    return plain and first.span.end == second.span.start


def _rate(letter: s.Name) -> s.Syntax:
    """ẋ as dx/dt."""
    d, time = (s.Name(letter.span, stem) for stem in ("d", customs.TIME))
    return s.Fraction(letter.span, s.row_of((d, replace(letter, accents=()))), s.row_of((d, time)))


def _with_sums(items: s.Items, usage: Usage, bound: Container[str]) -> Iterator[s.Syntax]:
    """The letter Σ as the sign of a sum."""
    for place, item in enumerate(items):
        core = s.core_of(item)
        if isinstance(core, s.Name) and core.stem in customs.SUMS and core == s.Name(core.span, core.stem):
            is_value = core.stem in bound or any(
                name.partition(" ")[0] == core.stem and fact in ("array", "matrix", "multiplied", "no sign")
                for fact, name in usage
            )
            indices = {name for later in items[place + 1 :] for name in free_letters(later)} & customs.PLAIN_INDICES
            if (
                (indices or ("sign", core.stem) in usage)
                and not is_value
                and set(map(index_name, s.scripts_of(item)[0])) <= indices - {"k"}
            ):
                item = s.with_core(item, s.Operator(core.span, customs.SUMS[core.stem]))
        yield item


def _with_implied_index(items: s.Items) -> s.Items:
    """∑ (x − x̄)² as ∑ (xᵢ − x̄)²."""
    start = next((place for place, item in enumerate(items) if getattr(item, "name", "") == "sum"), len(items))
    if start == len(items):
        return items
    parts = [part for item in items[start + 1 :] for part in item.walk()]
    names = {part.stem for part in parts if isinstance(part, s.Name)}
    if not names <= customs.EXAMPLES | customs.CONSTANTS or any(isinstance(part, s.Sub) for part in parts):
        return items

    def indexed(item: s.Syntax) -> s.Syntax:
        if isinstance(item, s.Name) and item.stem in customs.EXAMPLES and "bar" not in item.accents:
            return s.Sub(item.span, item, (s.Name(item.span, "i"),))
        return item.map_children(indexed)

    return (*items[:start], *map(indexed, items[start:]))


def _with_places(items: s.Items, declared: Container[str]) -> s.Items:
    """x[i] as xᵢ, and likewise the A(i, j) of a declared A."""
    found = list(items[:1])
    for before, item in pairwise(items):
        bracket, stem = s.bracket_of(item), s.stem_of(before)
        if bracket and not bracket.given and before.span.end == item.span.start and not s.scripts_of(item)[0]:
            letters = [index_name(place) for place in bracket.items if not isinstance(place, s.Numeral)]
            is_array = (stem in declared and (stem.isupper() or stem in customs.EXAMPLES)) or (
                len(stem) == 1 and stem not in customs.BRACKETED | customs.COMPOSED and bracket.opening == "["
            )
            are_places = (
                set(letters) <= customs.INDICES
                if bracket.opening == "["
                else (bool(letters) and set(letters) <= customs.PLAIN_INDICES)
            )
            is_list = not letters and (len(bracket.items) > 1 or item is not bracket)
            if is_array and are_places and not is_list and bracket.opening != "{":
                whole = before if isinstance(before, s.Name) else s.Group(before.span, "(", (before,))
                found[-1] = s.with_core(item, s.Sub(before.span.to(item.span), whole, bracket.items))
                continue
        found.append(item)
    return tuple(found)


def bearing_on_spelling(usage: Usage) -> Usage:
    """The few facts that the rules here ask about. Most scopes agree on them, and so share their results."""
    return frozenset(filter(_bears_on_spelling, usage))


@lru_cache(maxsize=4096)
def _bears_on_spelling(fact: tuple[str, str]) -> bool:
    kind, name = fact
    is_of_labels = kind.startswith(("numbered", "lettered", "label", "layer", "equated with"))
    return is_of_labels or name.partition(" ")[0] in (customs.TIME, *customs.SUMS)


@kept
def _spellings(item: s.Syntax) -> dict[tuple[Usage, frozenset[str]], s.Syntax]:
    return {}


def spelt_out(item: s.Syntax, usage: Usage, bound: frozenset[str]) -> s.Syntax:
    """The formula with each such name as one `Name`, and with brackets round each superscript that is a label."""
    if (key := (usage, bound)) not in (known := _spellings(item)):
        known[key] = _spelt_out(item, usage, bound)
    return known[key]


def _spelt_out(item: s.Syntax, usage: Usage, bound: Container[str]) -> s.Syntax:
    if isinstance(item, s.Name) and item.accents == ("dot",) and ("variable", customs.TIME) in usage:
        return item if f"{item.stem}_dot" in bound else _rate(item)
    if not item.children:
        return item
    item = item.map_children(lambda child: _spelt_out(child, usage, bound))
    if isinstance(item, s.Factors):
        items = _with_places(_with_implied_index(tuple(_with_sums(item.items, usage, bound))), bound)
        item = item if items == item.items else s.row_of(items)
    if isinstance(item, s.Factors) and len(joined := tuple(_joined(item.items, bound))) < len(item.items):
        return s.row_of(joined)
    if isinstance(item, s.Sup) and not isinstance(item.base, s.Sup) and _is_label(item, s.stem_of(item), usage):
        return s.Sup(item.span, item.base, s.Group(item.script.span, "(", (item.script,)))
    return with_its_point(with_runs(item) if isinstance(item, s.Chain) else item)
