"""The blocks of a Markdown text, as markdown-it finds them: code, fenced mathematics, headings and list items."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from derive.scanning.tex import kind_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MAX_NESTING = 8
_PROSE_FENCE = re.compile(
    r"\{(?:prf:)?(admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|margin|sidebar"
    r"|aside"
    r"|dropdown|toggle|card|grid[\w-]*|tab-\w+|tabbed|panels|topic|epigraph|figure|table|list-table|exercise|solution"
    r"|div|container|only|block2?|asis|theorem|lemma|proof|definition|example|proposition|corollary|conjecture|remark"
    r"|hypothesis|=latex|=tex|=html|(?<=prf:)\w+)(?:-start)?[}, ]|ad-(\w+)|\{raw\} *(?:latex|html)|\{eval-rst\}"
)
# Indented text that the renderers of notes show as text, though CommonMark calls it code.
_INDENTED_MATH = re.compile(r"\s*(?:\$\$|\\\[|\\begin\{|\$[^$\n]*\\[A-Za-z])")
_CONTAINER = re.compile(r"\s*(?:!!!|\?\?\?\+? |=== |: |\[\^[^\]]+\]:|<(?:div|details|center|p|td|li|summary)\b)")


class Block(NamedTuple):
    """Something that starts at a line. The lines up to `end` belong to it, and are not running text."""

    line: int
    end: int
    kind: str  # code, math, heading, opens, closes or break
    info: str = ""
    is_closed: bool = True


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Mathematics inside HTML is rendered too, so its tags are left to the scan of running text.
    return MarkdownIt("commonmark", {"maxNesting": 50}).disable(["inline", "html_block", "reference"])


def tildes_are_pauses(text: str) -> bool:
    """Slide formats put ~~~ between the steps of a slide. As fences, they would swallow headings with formulas."""
    enclosed = re.split(r"^~~~[ \t]*$", text, flags=re.M)[1::2]
    return not re.search(r"^~~~ *[^\s~]", text, re.M) and any(
        re.search(r"^---[ \t]*$", part, re.M) and re.search(r"^#+ ", part, re.M) and "$" in part for part in enclosed
    )


def blocks(text: str, first: int = 0, depth: int = 0) -> Iterator[Block]:
    """In reading order. Lines count from `first`."""
    lines = text.split("\n")
    ends: list[int] = []
    contained = -1  # the last line of a container whose text is indented
    for token in _parser().parse(text):
        start, end = token.map or (0, 0)
        if token.type == "list_item_open":
            ends.append(end)
            yield Block(first + start, first + start, "opens", "item")
        elif token.type == "list_item_close":
            end = first + ends.pop()
            yield Block(end, end, "closes", "item")
        elif token.type == "paragraph_open" and (start == contained or any(map(_CONTAINER.match, lines[start:end]))):
            contained = end + 1
        elif token.type == "heading_open":
            has_math = any("$" in line or "\\" in line or "<!--" in line for line in lines[start:end])
            if end - start <= 2:  # a longer one is text above a rule, as between slides
                yield Block(first + start, first + (start if has_math else end), "heading", token.tag[1])
        elif token.type == "hr":
            yield Block(first + start, first + end, "break")
        elif token.type == "code_block":
            if depth < _MAX_NESTING and (start <= contained or _INDENTED_MATH.match(token.content)):
                yield from blocks(token.content, first + start, depth + 1)
            else:
                yield Block(first + start, first + end, "code")
        elif token.type == "fence":
            info = token.info.strip()
            is_closed = end - start - 1 > token.content.count("\n") + (
                not token.content.endswith("\n") and bool(token.content)
            )
            if (prose := _PROSE_FENCE.match(info)) and depth < _MAX_NESTING:
                kind = kind_of(prose[1] or prose[2] or "=")
                yield Block(first + start, first + start + 1, "opens", kind * (kind[0] != "="))
                yield from blocks(token.content, first + start + 1, depth + 1)
                yield Block(first + end - is_closed, first + end, "closes", kind * (kind[0] != "="))
            else:
                kind = "math" if re.match(r"[{.]*(?:math|katex|mathjax)\b", info) else "code"
                yield Block(first + start, first + end, kind, info or " ", is_closed)
