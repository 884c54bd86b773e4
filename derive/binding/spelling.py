"""Where one name is written with several letters or with a superscript: TP, Δx and z^L."""

from collections.abc import Container, Iterator
from dataclasses import replace

from derive.binding import customs
from derive.binding.chance import with_its_point
from derive.binding.usage import Usage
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


def spelt_out(item: s.Syntax, usage: Usage, bound: Container[str]) -> s.Syntax:
    """The formula with each such name as one `Name`, and with brackets round each superscript that is a label."""
    item = item.map_children(lambda child: spelt_out(child, usage, bound))
    if isinstance(item, s.Factors) and len(joined := tuple(_joined(item.items, bound))) < len(item.items):
        return s.row_of(joined)
    if isinstance(item, s.Sup) and not isinstance(item.base, s.Sup) and _is_label(item, s.stem_of(item), usage):
        return s.Sup(item.span, item.base, s.Group(item.script.span, "(", (item.script,)))
    return with_its_point(item)
