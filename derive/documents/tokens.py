"""LaTeX as tokens that remember their line."""

import re
from collections.abc import Iterable, Iterator, Sequence

_TOKEN = re.compile(r"(?P<space>\s+)|%[^\n]*|(?P<token>\\(?:begin|end)\s*\{[^{}]*\}|\\[A-Za-z@]+|\\.|#\d|.)", re.S)
OPENERS = {"{", "(", "[", r"\{", r"\langle", r"\lbrace", r"\lbrack", "⟨"}
CLOSERS = {"}", ")", "]", r"\}", r"\rangle", r"\rbrace", r"\rbrack", "⟩"}


class Token(str):
    """A command, a character, or `\\begin{name}`. `spaced` says that white space came before it."""

    line: int
    spaced: bool

    def __new__(cls, text: str, line: int = 0, spaced: bool = False) -> "Token":
        token = super().__new__(cls, text)
        token.line, token.spaced = line, spaced
        return token

    def becomes(self, text: str) -> list["Token"]:
        """Other LaTeX in this token's place."""
        return placed(tokenise(text), self)


def located(text: str, line: int) -> Iterator[tuple[Token, int]]:
    """Each token, with the offset after it."""
    spaced = False
    for match in _TOKEN.finditer(text):
        if found := match["token"]:
            yield Token(r"\," if found[1:].isspace() else "".join(found.split()), line, spaced), match.end()
        spaced = not found
        line += match[0].count("\n")


def tokenise(text: str, line: int = 1) -> list[Token]:
    return [token for token, _ in located(text, line)]


def placed(tokens: Sequence[Token], at: Token) -> list[Token]:
    return [Token(token, at.line, token.spaced if index else at.spaced) for index, token in enumerate(tokens)]


def joined(tokens: Iterable[Token]) -> str:
    parts: list[str] = []
    for token in tokens:
        if parts and (token.spaced or (token[0].isalpha() and parts[-1][0] == "\\" and parts[-1][-1].isalpha())):
            parts.append(" ")
        parts.append(token)
    return "".join(parts)


def argument(tokens: Sequence[Token], start: int, opener: str = "{", closer: str = "}") -> tuple[list[Token], int]:
    """The group or single token at `start`, without its brackets, and the place after it."""
    if start >= len(tokens) or tokens[start] != opener:
        return list(tokens[start : start + 1]), start + 1
    depth = 0
    for index in range(start, len(tokens)):
        depth += (tokens[index] == opener) - (tokens[index] == closer)
        if not depth:
            return list(tokens[start + 1 : index]), index + 1
    return list(tokens[start + 1 :]), len(tokens)


def optional(tokens: Sequence[Token], start: int) -> tuple[list[Token] | None, int]:
    """The argument in square brackets at `start`, if there is one."""
    return argument(tokens, start, "[", "]") if at(tokens, start) == "[" else (None, start)


def at(tokens: Sequence[Token], index: int) -> str:
    return tokens[index] if 0 <= index < len(tokens) else ""


def nesting(token: str) -> int:
    """1 for a token that opens a bracket or an environment, and −1 for one that closes it."""
    return (token in OPENERS or token.startswith(r"\begin{")) - (token in CLOSERS or token.startswith(r"\end{"))


def split(tokens: Sequence[Token], separators: Iterable[str]) -> list[list[Token]]:
    """The parts between those separators that no bracket encloses."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += nesting(token)
        if depth == 0 and token in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts
