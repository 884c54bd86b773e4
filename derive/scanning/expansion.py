"""What each command means at this point of a document, and the expansion of tokens by those meanings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeAlias

from derive.scanning import packages
from derive.scanning.macros import Macro, stream_of, texts
from derive.scanning.stream import MAX_DEPTH, MAX_TOKENS, ScanError, Stream
from derive.tex.lexer import Token
from derive.tex.source import Source

Primitive: TypeAlias = Callable[["Expander", Token], None]
Meaning: TypeAlias = Macro | Primitive | str  # a string is a command of LaTeX, whatever its name means later


class Primitives(dict[str, Primitive]):
    """Commands that are written in Python."""

    def named(self, names: str) -> Callable[[Primitive], Primitive]:
        def add(function: Primitive) -> Primitive:
            self.update(dict.fromkeys(packages.commands(names), function))
            return function

        return add


class Expander:
    def __init__(self, primitives: Mapping[str, Primitive]) -> None:
        self.stream = Stream(Source(""))
        self.meanings: dict[str, Meaning] = dict(primitives)
        self.groups: list[dict[str, Meaning | None]] = []  # what to restore at the end of each
        self.conditions: list[bool] = []  # for each open conditional, whether it was decided
        self.guessed: dict[str, str] = {}  # commands that were never defined, each with the meaning taken
        self.in_math = self.in_formula = self.in_package = self.is_global = False
        self.has_scopes = True  # as TeX has, and the renderers of Markdown have not
        self.nesting = 0

    def meaning(self, name: str) -> Meaning | None:
        return self.meanings.get(name) or packages.provided("", name)

    def is_defined(self, name: str) -> bool:
        return self.meanings.get(name) != r"\relax" and (name in self.meanings or name in packages.STANDARD)

    def define(self, name: str, meaning: Meaning) -> None:
        if self.is_global:
            for group in self.groups:
                group.pop(name, None)
        elif self.groups and self.has_scopes:
            self.groups[-1].setdefault(name, self.meanings.get(name))
        self.meanings[name], self.is_global = meaning, False

    def use(self, package: str) -> None:
        for name in packages.names(package):
            if macro := packages.provided(package, name):
                self.meanings[name] = macro

    def open_group(self) -> int:
        self.groups.append({})
        return len(self.groups) - 1

    def close_groups(self, kept: int) -> None:
        while len(self.groups) > max(kept, 0):
            for name, meaning in self.groups.pop().items():
                if meaning is None:
                    self.meanings.pop(name, None)
                else:
                    self.meanings[name] = meaning

    def next(self) -> Token | None:
        """The next token that does not expand."""
        while token := self.stream.next():
            if token.text[0] != "\\":
                return token
            if kept := self.expand(token):
                return kept
        return None

    def expand(self, token: Token) -> Token | None:
        """Expand a token once, or return it."""
        meaning = self.meaning(token.text)
        if meaning is None and self.in_math and (guess := packages.guess(token.text)):
            meaning, self.guessed[token.text] = guess
        if meaning is None:
            return token
        if isinstance(meaning, str):
            return token._replace(text=meaning)
        if isinstance(meaning, Macro):
            meaning.call(token, self.stream)
        else:
            with self.deeper():
                meaning(self, token)
        return None

    @contextmanager
    def deeper(self) -> Iterator[None]:
        if self.nesting >= 2 * MAX_DEPTH:
            raise ScanError("limit", f"commands are nested over {MAX_DEPTH} deep")
        self.nesting += 1
        try:
            yield
        finally:
            self.nesting -= 1

    @contextmanager
    def reading(self, stream: Stream) -> Iterator[None]:
        outer, self.stream = self.stream, stream
        try:
            yield
        finally:
            self.stream = outer

    def fully(self, tokens: Sequence[Token]) -> list[Token]:
        found: list[Token] = []
        outer = self.stream
        with self.reading(inner := stream_of(tokens)):
            inner.spend = outer.spend  # type: ignore[method-assign]
            while token := self.next():
                found.append(token)
                if len(found) > MAX_TOKENS:
                    raise ScanError("limit", f"a command expands to more than {MAX_TOKENS} tokens")
        return found

    def word(self) -> str:
        """The next argument, expanded, as a name."""
        return "".join(texts(self.fully(self.stream.argument())))
