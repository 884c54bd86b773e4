"""A place in a list of tokens, with the errors for a token that does not belong there."""

import difflib

from derive.errors import InputError
from derive.expressions.names import LETTERS
from derive.tex import vocabulary as v
from derive.tex.lexemes import Lexeme
from derive.tex.source import Source, Span

CLOSING = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉"}


def nesting(token: Lexeme) -> int:
    """1 for a token that opens a bracket or an environment, −1 for one that closes it."""
    if token.kind != "sign":
        return {"begin": 1, "end": -1}.get(token.kind, 0)
    if token.text in CLOSING or token.style == "left":
        return 1
    return -1 if token.text in CLOSING.values() or token.style == "right" else 0


class Cursor:
    def __init__(self, source: Source, tokens: list[Lexeme]) -> None:
        self.source = source
        end = tokens[-1].end if tokens else len(source.text)
        self.tokens = [*tokens, Lexeme("stop", "", end, end)]
        self.place = 0

    @property
    def token(self) -> Lexeme:
        return self.tokens[self.place]

    def ahead(self, distance: int = 1) -> Lexeme:
        return self.tokens[min(self.place + distance, len(self.tokens) - 1)]

    def take(self) -> Lexeme:
        token = self.token
        self.place += token.kind != "stop"
        return token

    def at(self, *signs: str) -> bool:
        return self.token.kind == "sign" and self.token.text in signs

    def accept(self, *signs: str) -> Lexeme | None:
        return self.take() if self.at(*signs) else None

    def span(self, token: Lexeme) -> Span:
        return Span(self.source, token.start, token.end)

    def since(self, first: Lexeme) -> Span:
        return Span(self.source, first.start, max(first.end, self.tokens[self.place - 1].end))

    def close(self, opening: Lexeme, *signs: str) -> Lexeme:
        if self.at(*signs):
            return self.take()
        if self.token.kind == "stop" or nesting(self.token) < 0:
            span = self.span(opening)
            raise span.error(
                f"this {span.text} is never closed", f"Add the matching {signs[0]}, or remove it.", code="unbalanced"
            )
        raise self.unexpected()

    def unexpected(self) -> InputError:
        token, span = self.token, self.span(self.token)
        if token.text in v.FONTS or token.text in v.TEXT:
            return span.error(f"{token.text} needs an argument")
        if token.kind == "unknown" and token.text.startswith("\\"):
            known = [*v.COMMANDS, *(f"\\{letter}" for letter in LETTERS)]
            close = difflib.get_close_matches(token.text, known, 1, 0.75)
            name = rf"If it is a macro, write out its meaning; a name of your own is \mathrm{{{token.text[1:]}}}."
            hint = f"Did you mean {close[0]}?" if close else name
            return span.error(f"unknown command {token.text}", hint, code="unknown-command")
        if token.kind == "unknown":
            return span.error(f"unknown character {token.text!r}", "Write it as a LaTeX command.")
        if token.kind == "stop":
            code = "dangling-sign" if self.place and self.tokens[self.place - 1].is_sign("+", "-") else ""
            return span.error(
                "the formula ends where a value should follow", "Complete it, or drop the last sign.", code=code
            )
        if nesting(token) < 0 and sum(map(nesting, self.tokens[: self.place + 1])) < 0:
            return span.error(
                f"this {span.text} closes nothing", "Add the bracket that opens it, or remove it.", code="unbalanced"
            )
        if token.kind == "prose":
            return span.error("words cannot stand inside a formula", "Give each condition as a formula of its own.")
        return span.error(f"{span.text} was not expected here", "A number, a letter or a bracket may be missing.")
