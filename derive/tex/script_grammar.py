"""Parse what follows ^ and _, where signs and words may stand that are no values elsewhere."""

import re
from abc import ABC, abstractmethod

from derive.tex import syntax as s
from derive.tex import vocabulary as v
from derive.tex.cursor import Cursor
from derive.tex.lexemes import Lexeme
from derive.tex.limits import MAX_NESTING, past
from derive.tex.source import Source

_SCRIPT_MARKS = ("⊤", "'", "*", "†", "+", "-", ":", "·", ".", "∞")
_SPOKEN = {"+": "plus", "-": "minus", " ": "", ".": "", "_": "", "\\": ""}


def _digits_apart(item: s.Syntax) -> s.Items:
    if isinstance(item, s.Numeral) and item.digits.isdigit():
        return tuple(s.Numeral(item.span, digit) for digit in item.digits)
    return (item,)


class ScriptGrammar(Cursor, ABC):
    def __init__(self, source: Source, tokens: list[Lexeme]) -> None:
        super().__init__(source, tokens)
        self.bars: list[str] = []  # the open brackets, since a bar closes only the innermost
        self.depth = 0
        self.subscripting = 0  # how many subscripts are open

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise past(self.span(self.token), "the nesting", MAX_NESTING)

    def __exit__(self, *error: object) -> None:
        self.depth -= 1

    @abstractmethod
    def terms(self) -> s.Syntax: ...

    @abstractmethod
    def atom(self) -> s.Syntax: ...

    @abstractmethod
    def number(self) -> s.Numeral: ...

    def label(self) -> s.Name:
        """Words as a name. Every character counts, so that two labels that differ name two things."""
        token = self.take()
        words = token.text
        if token.kind == "operator":  # the label of R_adj is no adjugate
            written = re.findall(r"[A-Za-z]+", self.span(token).text)
            words = next((word for word in written if v.FUNCTION_WORDS.get(word) == token.text), words)
        stem = "".join(
            each if each.isascii() and each.isalnum() else _SPOKEN.get(each, f"U{ord(each):x}") for each in words
        )
        return s.Name(self.span(token), stem if stem[:1].isalpha() else f"no{stem}", words=words)

    def argument(self, script: bool = False, keep: bool = False) -> s.Syntax:
        """What a command or a script applies to: a group in braces, or one token."""
        if self.token.kind == "digit":
            digit = self.take()
            if script and self.token.kind == "digit" and self.token.start == digit.end and not self.token.style:
                hint = "Put all of its digits in braces, as in x^{10}."
                raise self.since(digit).error("a script without braces takes only one digit", hint)
            return s.Numeral(self.span(digit), digit.text, bool(digit.style))
        item = self.atom()
        return item.items[0] if s.is_braced(item) and not keep else item  # type: ignore[attr-defined]

    def superscripts(self) -> list[s.Syntax]:
        """One superscript may hold several, as in x^{(i)T}, w^{*T} and A^{-T}."""
        first, scripts = self.token, list[s.Syntax]()
        if self.at("-") and self.ahead().kind == "digit":
            self.take()
            number = self.number()
            return [s.Terms(self.since(first), (number,), ("-",))]
        if not self.accept("{"):
            return [s.Mark(self.span(self.take()), first.text) if self.at(*_SCRIPT_MARKS) else self.argument(True)]
        with self:
            while not self.accept("}"):
                token, following = self.token, self.ahead()
                transposes = following.text in ("T", "⊤") and self.ahead(2).text == "}"
                if self.at("-") and transposes:
                    scripts.append(s.Terms(self.span(self.take()), (s.Numeral(self.span(token), "1"),), ("-",)))
                elif self.at("⊤", "'", "*", "†") or (self.at("+", "-") and following.text == "}"):
                    scripts.append(s.Mark(self.span(self.take()), token.text))
                elif self.accept("⊙", "∘"):
                    exponent = self.terms()
                    scripts.append(s.Factors(self.since(token), (s.Mark(self.span(token), "⊙"), exponent)))
                elif token.text + self.ahead(2).text in ("()", "[]") and self.ahead(3).text in (
                    "T",
                    "⊤",
                    "^",
                    "2",
                    "'",
                ):
                    scripts.append(self.atom())
                    scripts += self.superscripts() if self.accept("^") else []
                elif token.kind in ("prose", "operator") and following.text == "}":
                    scripts.append(self.label())
                else:
                    self.bars.append("{")
                    script = self.terms()
                    if self.token[:2] == ("relation", "="):
                        self.take()
                        script = s.equation(script, self.terms())
                    scripts.append(script)
                    self.bars.pop()
                    self.close(first, "}")
                    break
        return scripts

    def subscripts(self) -> s.Items:
        first = self.token
        if self.at(*_SCRIPT_MARKS):
            return (s.Mark(self.span(self.take()), first.text),)
        if first.kind in ("prose", "operator"):
            return (self.label(),)
        if self.at("{") and (marked := self._marked_items()):
            return marked
        self.subscripting += 1
        script = self.argument(True, keep=True)
        self.subscripting -= 1
        if isinstance(script, s.Group) and not script.opening and script.given:
            letters = [getattr(part, "stem", "") for part in script.children]
            if script.separators == ("|",) and len(letters) == 2 and set(letters) <= set("ijkl"):
                return script.items[0], s.Mark(script.span, "|"), script.given[0]  # two places, as in p_{j|i}
            return (script,)
        items = s.listed(script)
        return (
            items if len(items) > 1 else tuple(part for item in s.factors_of(items[0]) for part in _digits_apart(item))
        )

    def _marked_items(self) -> s.Items:
        """Subscripts in braces that are no expression: _{++}, _{i·}, _{>0}, _{max}; else nothing is taken."""
        first, inside = self.token, list[Lexeme]()
        while len(inside) < 5 and (token := self.ahead(len(inside) + 1)).text != "}":
            inside.append(token)
        texts = [token.text for token in inside]
        if texts in ([">", "0"], [">=", "0"]):
            self.place += 4
            return (s.Mark(self.since(first), "".join(texts)),)
        if len(inside) == 2 and texts[0] in ("<", "<=") and inside[1].kind == "name":  # x_{<t} is x_{1:t-1}
            self.place += 2
            last, one = self.argument(), s.Numeral(self.span(inside[0]), "1", font="implied")
            self.close(first, "}")
            last = s.Terms(last.span, (last, one), ("+", "-")) if texts[0] == "<" else last
            return (s.Group(self.since(first), "", (one,), (last,), "", (":",)),)
        marks = [token.is_sign(*_SCRIPT_MARKS) for token in inside]
        is_line = len(inside) == 2 and any(marks) and texts[0] != "-" and texts[1] != "'"
        is_line |= (
            len(inside) == 3 and texts[-1] == "·" and all(each.kind == "name" or each.text == "·" for each in inside)
        )
        is_word = len(inside) == 1 and inside[0].kind in ("prose", "operator")
        if not (inside and (all(marks) or is_line or is_word)) or texts in (["-", "∞"], ["+", "∞"]):
            return ()
        self.take()
        items = [
            s.Mark(self.span(self.token), self.take().text) if mark else self.label() if is_word else self.argument()
            for mark in marks
        ]
        self.close(first, "}")
        return tuple(items)
