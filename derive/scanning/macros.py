"""Macros: their parameters, in the notation of xparse, and their calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from derive.scanning.stream import ScanError, Stream
from derive.tex.lexer import Token, joined, lex
from derive.tex.source import Source, Span

NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"


class Parameter(NamedTuple):
    kind: str  # m: mandatory; d: between marks; t: a mark or none; e: after a mark; u: up to marks; x: marks to pass
    marks: tuple[str, ...] = ()
    default: tuple[str, ...] = (NO_VALUE,)


def texts(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def stream_of(tokens: Sequence[Token]) -> Stream:
    return Stream(Source(""), tokens=tokens)


def items(tokens: Sequence[Token]) -> list[list[Token]]:
    """The parts of a list, between the commas that no brackets enclose."""
    found: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text in ("{", "(")) - (token.text in ("}", ")"))
        if token.text == "," and not depth:
            found.append([])
        else:
            found[-1].append(token)
    return [item for item in found if item]


def signature(specification: Sequence[Token], environment: str = "") -> tuple[Parameter, ...]:
    stream, found = stream_of(specification), []
    while token := stream.next():
        kind = token.text
        if kind in ("m", "v"):
            found.append(Parameter("m"))
        elif kind in ("s", "t"):
            found.append(Parameter("t", ("*",) if kind == "s" else texts(stream.argument()) or ("*",)))
        elif kind in ("o", "O", "g", "G", "d", "D", "r", "R"):
            marks: tuple[str, ...] = {"o": ("[", "]"), "g": ("{", "}")}.get(kind.lower(), ())
            marks = marks or (joined(stream.argument()), joined(stream.argument()))
            found.append(Parameter("d", marks, texts(stream.argument()) if kind.isupper() else (NO_VALUE,)))
        elif kind in ("e", "E"):
            marks, defaults = texts(stream.argument()), stream_of(stream.argument() if kind == "E" else ())
            found += (
                Parameter("e", (m,), texts(defaults.argument()) if defaults.peek() else (NO_VALUE,)) for m in marks
            )
        elif kind in ("u", "b"):
            found.append(Parameter("u", texts(stream.argument()) if kind == "u" else (rf"\end{{{environment}}}",)))
        elif kind not in ("+", "!"):
            raise ScanError("macro", f"the argument type {kind} is not known")
    return tuple(found)


def arguments(parameters: Sequence[Parameter], stream: Stream, call: Span) -> list[list[Token]]:
    values: list[list[Token]] = []
    scripts: dict[str, list[Token]] = {}
    for kind, marks, default in parameters:
        value: list[Token] | None
        if kind == "x":
            if not all(map(stream.accept, marks)):
                raise ScanError("macro", f"{call.text} is not followed by {''.join(marks)}, as its definition asks")
            continue
        if kind == "m":
            value = stream.argument()
        elif kind == "t":
            value, default = None, (TRUE if stream.accept(marks[0]) else FALSE,)
        elif kind == "e":  # these come in any order
            while (mark := stream.peek()) not in scripts and any(p[:2] == ("e", (mark,)) for p in parameters):
                stream.next()
                scripts[mark] = stream.argument()
            value = scripts.get(marks[0])
        elif kind == "u":
            value = stream.until(*marks or "{")
        else:
            value = stream.argument() if marks[0] == "{" == stream.peek() else stream.optional(*marks)
        values.append([Token(text, call) for text in default] if value is None else value)
    return values


@dataclass(frozen=True)
class Macro:
    parameters: tuple[Parameter, ...]
    body: tuple[tuple[str, bool], ...]  # each token's text, and whether a space comes before it

    @classmethod
    def of(cls, body: Sequence[Token], parameters: Sequence[Parameter] = ()) -> "Macro":
        return cls(tuple(parameters), tuple((token.text, token.spaced) for token in body))

    @classmethod
    def written(cls, specification: str, body: str) -> "Macro":
        return cls.of(list(lex(Source(body))), signature(list(lex(Source(specification)))))

    def call(self, name: Token, stream: Stream) -> None:
        """Read the arguments, and put the body in their place."""
        values = arguments(self.parameters, stream, name.span)
        span = name.span.to(stream.last)
        filled = {f"#{number}": value for number, value in enumerate(values, 1)}
        stream.spend(name.text, 1 + sum(len(filled.get(text, "#")) for text, _ in self.body))
        result: list[Token] = []
        is_escaped = False
        for text, spaced in self.body:
            if text == "#" and not is_escaped:
                is_escaped = True
                continue
            if is_escaped or text not in filled:
                if text[-1] == "}" and "#" in text:  # the name of an environment
                    for number, value in filled.items():
                        text = text.replace(number, "".join(texts(value)))
                result.append(Token(text, span, spaced))
            elif value := filled[text]:
                result += [value[0]._replace(spaced=spaced), *value[1:]]
            is_escaped = False
        if result:
            result[0] = result[0]._replace(spaced=name.spaced)
        stream.enter(name.text, result)
