"""Beamer's overlays. Running text is read from every slide, and a formula as it stands once it is complete."""

import re
from collections.abc import Iterator, Sequence

from derive.scanning.expansion import Expander, Primitives
from derive.tex.lexer import Token, joined

PRIMITIVES = Primitives()
# These mark, in a formula, a part that is only on the slides named after the mark, or only on the others.
_ON, _OFF, _END = r"\on<", r"\off<", r"\on>"


def _specification(tex: Expander) -> str:
    return joined(tex.stream.optional("<", ">") or [])


@PRIMITIVES.named("only alt temporal uncover visible invisible onslide alert structure action")
def _overlay(tex: Expander, token: Token) -> None:
    stream, name = tex.stream, token.text
    replaces = stream.accept("*") or name in (r"\only", r"\alt")
    if name == r"\onslide":
        stream.accept("+")
    specification = _specification(tex)
    if name == r"\onslide" and stream.peek() != "{":
        return
    parts = [stream.argument() for _ in range({r"\alt": 2, r"\temporal": 3}.get(name, 1))]
    specification = specification or (_specification(tex) if replaces else "")
    if not tex.in_formula:
        is_never = specification == "0" or (name == r"\invisible" and not specification)
        stream.push([piece for part in parts[is_never:] for piece in part])
        return
    if name == r"\temporal":
        parts, replaces = parts[1:], True
    marked: list[Token] = []
    for mark, part in zip((_ON, _OFF), parts, strict=False):
        # What is uncovered keeps its room, so it is part of the formula on every slide.
        opening = token._replace(text=(mark if replaces else _ON + "all|") + specification)
        marked += [opening, *part, token._replace(text=_END)]
    stream.push(marked)


def _ranges(specification: str, pause: int) -> list[tuple[int, float]]:
    modes = [mode.strip() for mode in specification.split("|")]
    if all(mode in ("handout", "article", "trans") for mode in modes):
        return []
    own = next((mode.removeprefix("beamer:") for mode in modes if not re.match(r"(?!beamer)[a-z]", mode)), "") or "1-"
    own = re.sub(r"([+.])(?:\((-?\d{1,4})\))?", lambda at: str(pause - (at[1] == ".") + int(at[2] or 0)), own)
    return [
        (int(first or 1), int(last) if last else float("inf") if dash else int(first))
        for first, dash, last in re.findall(r"(\d{0,4})\s*(-?)\s*(\d{0,4})", own)
        if first or dash
    ]


def slides(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """The formula on its last slide, after each earlier slide that shows a step which the last one does not."""
    ranges, pause = {}, 1
    for index, token in enumerate(tokens):
        if token.text.startswith((_ON, _OFF)):
            ranges[index] = _ranges(token.text.partition("<")[2], pause)
            pause += "+" in token.text
    if not ranges:
        yield list(tokens)
        return
    numbers = sorted({int(end) for found in ranges.values() for pair in found for end in pair if 0 < end < 1e4})
    views: list[list[int]] = []
    seen: set[int] = set()
    for slide in reversed(numbers[-20:] or [1]):
        shown, hiding = [], []
        for index, token in enumerate(tokens):
            if index in ranges:
                is_on = any(first <= slide <= last for first, last in ranges[index])
                hiding.append("all|" not in token.text and is_on == token.text.startswith(_OFF))
            elif token.text == _END:
                del hiding[-1:]
            elif not any(hiding):
                shown.append(index)
        if not views or any(tokens[index].text == "=" for index in set(shown) - seen):
            views.append(shown)
            seen.update(shown)
    for view in reversed(views):
        yield [tokens[index] for index in view]
