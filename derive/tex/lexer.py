"""The one lexer, for claims and for files: LaTeX as TeX's tokens, each with its span."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from derive.tex.source import Source, Span

TOKEN = re.compile(r"\s+|%[^\n]*|(\\(?:begin|end)\s*\{[^{}]*\}|\\[A-Za-z@]+|\\.|#\d|.)", re.S)


class Token(NamedTuple):
    r"""A command, a character, or `\begin{name}`. One that a macro's body supplies has the span of the whole call."""

    text: str
    span: Span
    spaced: bool = False  # white space came before it


def lex(source: Source, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """The tokens of a stretch of text, without its comments."""
    spaced = False
    for match in TOKEN.finditer(source.text, start, len(source.text) if end is None else end):
        if found := match[1]:
            yield Token(spelt(found), Span(source, *match.span()), spaced)
        spaced = not found


def spelt(written: str) -> str:
    """A token's text, from the characters that make it."""
    if len(written) == 1:
        return written
    return "\\ " if written[1:].isspace() else "".join(written.split())


def placed(latex: str, at: Token) -> list[Token]:
    """Other LaTeX in a token's place."""
    return [
        Token(token.text, at.span, token.spaced if index else at.spaced)
        for index, token in enumerate(lex(Source(latex)))
    ]


def joined(tokens: Iterable[Token]) -> str:
    """Tokens as text that reads back as the same tokens."""
    parts: list[str] = []
    for text, _, spaced in tokens:
        if parts and (spaced or (text[0].isalpha() and parts[-1][0] == "\\" and parts[-1][-1].isalpha())):
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


def expansion(tokens: Iterable[Token]) -> Source:
    """Tokens as one formula's text, whose spans lead back to where they were written."""
    text, origins, last = "", [], None
    for token in tokens:
        text += joined((last, token) if last else (token,)).removeprefix(last.text if last else "")
        origins.append((len(text) - len(token.text), token.span))
        last = token
    return Source(text, origins=tuple(origins))
