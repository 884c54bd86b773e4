"""The author's own commands: read their definitions, and expand them within limits."""

from collections.abc import Sequence
from dataclasses import dataclass

from derive.documents.shorthands import usual_meaning
from derive.documents.tokens import Token, argument, at, joined, optional, placed, tokenise
from derive.errors import LimitError

MAX_DEPTH = 40
MAX_TOKENS = 20_000
_COMMANDS = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"}
_ENVIRONMENTS = {r"\newenvironment", r"\renewenvironment"}
_PRIMITIVES = {r"\def", r"\gdef", r"\edef"}
DEFINERS = _COMMANDS | _ENVIRONMENTS | _PRIMITIVES | {r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter"}


@dataclass(frozen=True)
class Macro:
    body: Sequence[Token]
    arity: int = 0
    default: Sequence[Token] | None = None  # of the first argument, which is then optional
    final: bool = False  # made by \let from a built-in command, whatever that command means later


class Macros:
    """The commands defined so far."""

    def __init__(self) -> None:
        self.known: dict[str, Macro] = {}
        self.guessed: dict[str, str] = {}  # those that were never defined, each with the meaning taken

    def define(self, tokens: Sequence[Token], start: int) -> int:
        """Read the definition at `start`, and return the place after it."""
        definer = tokens[start]
        written, place = argument(tokens, start + 1 + (at(tokens, start + 1) == "*"))
        name = joined(written)
        if definer == r"\let":
            target, place = argument(tokens, place + (at(tokens, place) == "="))
            macro = self.known.get(joined(target), Macro(target, final=True))
        elif definer == r"\DeclareMathOperator":
            word, place = argument(tokens, place)
            macro = Macro(tokenise(rf"\operatorname{{{joined(word)}}}"))
        elif definer == r"\DeclarePairedDelimiter":
            left, place = argument(tokens, place)
            right, place = argument(tokens, place)
            macro = Macro([*left, Token("#1"), *right], 1)
        elif definer in _PRIMITIVES:
            parameters = place
            while at(tokens, place) not in ("{", ""):
                place += 1
            arity = sum(token[0] == "#" for token in tokens[parameters:place])
            body, place = argument(tokens, place)
            macro = Macro(body, arity)
        else:
            count, place = optional(tokens, place)
            default, place = optional(tokens, place)
            body, place = argument(tokens, place)
            macro = Macro(body, int(count[0]) if count and count[0].isdecimal() else 0, default)
        if definer in _ENVIRONMENTS:
            ending, place = argument(tokens, place)
            self.known[rf"\end{{{name}}}"] = Macro(ending)
            name = rf"\begin{{{name}}}"
        if name.startswith("\\") and not (definer == r"\providecommand" and name in self.known):
            self.known[name] = macro
        return place

    def call(self, tokens: Sequence[Token], start: int) -> tuple[list[Token], int]:
        """What the command at `start` stands for, one level deep, and the place after its arguments."""
        name = tokens[start]
        macro, values = self.known[name], []
        place = start + 1 + bool(macro.arity and at(tokens, start + 1) == "*")
        if macro.default is not None:
            given, place = optional(tokens, place)
            values.append(placed(macro.default, name) if given is None else given)
        while len(values) < macro.arity:
            value, place = argument(tokens, place)
            values.append(value)
        filled = {f"#{number}": value for number, value in enumerate(values, 1)}
        result: list[Token] = []
        for token in placed(macro.body, name):
            result += filled.get(token, [token])
            if len(result) > MAX_TOKENS:
                raise LimitError(f"{name} expands to more than {MAX_TOKENS} tokens")
        return result, place

    def expand(self, tokens: Sequence[Token]) -> list[Token]:
        """Replace every known command, and take in the definitions among the tokens."""
        pending, depths = list(tokens), [0] * len(tokens)
        result: list[Token] = []
        place = work = 0
        while place < len(pending):
            token = pending[place]
            if token in DEFINERS:
                place = self.define(pending, place)
            elif token not in self.known and token[0] == "\\" and (meaning := usual_meaning(token)):
                self.known[token], self.guessed[token] = Macro(tokenise(meaning), meaning.count("#")), meaning
            elif token not in self.known:
                result.append(token)
                place += 1
            elif self.known[token].final:
                result += placed(self.known[token].body, token)
                place += 1
            else:
                body, end = self.call(pending, place)
                work += len(body) + 1
                if depths[place] >= MAX_DEPTH:
                    raise LimitError(f"{token} is defined in terms of itself, or nested over {MAX_DEPTH} deep")
                if work > MAX_TOKENS:
                    raise LimitError(f"{token} expands to more than {MAX_TOKENS} tokens")
                pending[place:end], depths[place:end] = body, [depths[place] + 1] * len(body)
        return result
