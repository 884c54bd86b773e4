"""Turn a repair into an edit of the author's own text, which touches only the part that is wrong."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, product
from typing import NamedTuple

from derive import expressions as e
from derive.printing import latex
from derive.tex import syntax as s
from derive.tex.lexer import Token, joined, lex
from derive.tex.source import Source, Span

_LAYOUT = re.compile(r"[{}&]|\\(?:[ ,;!\\]|left|right|[bB]igg?[lr]?|math(?:bf|rm|sf)|boldsymbol|bm|vec|operatorname)")
_SAME = {r"\top": "T", r"\intercal": "T", r"\lVert": r"\|", r"\rVert": r"\|", r"\Vert": r"\|", r"\ln": r"\log"}
_SAME |= {"[": "(", "]": ")", r"\begin{bmatrix}": r"\begin{pmatrix}", r"\end{bmatrix}": r"\end{pmatrix}"}
_NESTING = {"{": 1, "}": -1, r"\left": 1, r"\right": -1}
_LONGEST, _WIDEST = 400, 8  # tokens of a side, and those taken in on each side of the change


class Fix(NamedTuple):
    span: Span
    replacement: str

    @property
    def text(self) -> str:
        """The whole text, once it is edited."""
        source, start, end = self.span
        return source.text[:start] + self.replacement + source.text[end:]


def fixes_for(link: s.Chain, written: e.Node, repaired: e.Node) -> Iterator[Fix]:
    """Edits that may make a step read as repaired, the smallest first. Only checking the edited text confirms one."""
    if isinstance(written, e.Relation) and isinstance(repaired, e.Relation):
        if written.operator != repaired.operator:
            yield Fix(link.signs[0].origin, latex(e.building.relation(0, repaired.operator, 0)).strip("0 "))
        sides = [(latex(written.left), latex(repaired.left)), (latex(written.right), latex(repaired.right))]
    else:
        sides = [("", ""), (latex(written).partition(r"\sim")[2], latex(repaired).partition(r"\sim")[2].strip())]
    for member, (old, new) in zip(link.members, sides, strict=True):
        if old != new:
            yield from _edits(list(lex(*member.span)), list(lex(Source(old))), list(lex(Source(new))))
            yield Fix(member.span.origin, new)


def _depths(tokens: Sequence[Token]) -> list[int]:
    return list(accumulate((_NESTING.get(token.text, 0) for token in tokens), initial=0))


def _is_whole(tokens: Sequence[Token]) -> bool:
    depths = _depths(tokens)
    return min(depths) == depths[-1] == 0 and [token.text for token in tokens[-1:]] not in (["^"], ["_"])


def _edits(own: list[Token], old: list[Token], new: list[Token]) -> Iterator[Fix]:
    """What the printer changed between the old and the new, carried over to the author's spelling of the old."""
    if not own or max(len(own), len(new)) > _LONGEST:
        return
    before, after = [token.text for token in old], [token.text for token in new]
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    places, depths = _aligned(old, own), _depths(own)
    for wider in sorted(product(range(min(head, _WIDEST) + 1), range(min(tail, _WIDEST) + 1)), key=sum):
        first, behind = head - wider[0], tail - wider[1]
        inserted = new[first : len(new) - behind]
        if _is_whole(inserted) and _is_whole(old[first : len(old) - behind]):
            ranges = product(_cuts(first, old, places), _cuts(len(old) - behind, old, places))
            whole = [(start, end) for start, end in ranges if start <= end and _is_whole(own[start:end])]
            for start, end in sorted(whole, key=lambda each: (depths[each[0]], each[1] - each[0]))[:1]:
                yield from _placed(own, start, end, inserted)


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    return next(
        (k for k, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]),
        min(len(first), len(second)),
    )


def _aligned(old: Sequence[Token], own: Sequence[Token]) -> dict[int, int]:
    """Where the printed tokens stand among the author's. The ends of both count as tokens."""
    ours, theirs = ([k for k, token in enumerate(each) if not _LAYOUT.fullmatch(token.text)] for each in (old, own))
    printed, written = (
        [_SAME.get(each[k].text, each[k].text) for k in kept] for each, kept in ((old, ours), (own, theirs))
    )
    blocks = SequenceMatcher(None, printed, written, autojunk=False).get_matching_blocks()
    return {-1: -1, len(old): len(own)} | {ours[a + k]: theirs[b + k] for a, b, size in blocks for k in range(size)}


def _cuts(place: int, old: Sequence[Token], places: dict[int, int]) -> range:
    """The places among the author's tokens that answer to one among the printed."""
    last = next((k for k in range(place - 1, -1, -1) if not _LAYOUT.fullmatch(old[k].text)), -1)
    following = next((k for k in range(place, len(old)) if not _LAYOUT.fullmatch(old[k].text)), len(old))
    return range(places[last] + 1, places[following] + 1) if last in places and following in places else range(0)


def _placed(own: Sequence[Token], start: int, end: int, inserted: Sequence[Token]) -> Iterator[Fix]:
    """The edit in the author's text, unless it would cut the body of a macro."""
    spans = [token.span.origin for token in own]
    text = joined(inserted)
    if start < end:
        if set(spans[start:end]) & {*spans[:start], *spans[end:]}:
            return
        span = own[start].span.to(own[end - 1].span).origin
        for inner in spans[start:end]:
            span = span.to(inner)
    elif 0 < start < len(own) and spans[start - 1] == spans[start]:
        return
    elif start == len(own) or (start and inserted and inserted[0].text in "^_+-"):
        span, text = spans[start - 1]._replace(start=spans[start - 1].end), " " * (text[:1] in "+-") + text
    else:
        span = spans[start]._replace(end=spans[start].start)
    written = span.source.text
    # A command must not run into the letter after it.
    lead = text[:1].isalpha() and re.search(r"\\[A-Za-z]+$", written[max(0, span.start - 30) : span.start])
    trail = written[span.end : span.end + 1].isalpha() and re.search(r"\\[A-Za-z]+$", text)
    yield Fix(span, " " * bool(lead) + text + " " * bool(trail))
