"""Parse tokens into the syntax of one expression."""

import re
from dataclasses import replace

from derive.errors import InputError, LimitError, UnsupportedError
from derive.old_reading import syntax as s
from derive.old_reading import vocabulary as v
from derive.old_reading.cursor import CLOSING, Cursor, nesting
from derive.old_reading.limits import MAX_DEPTH, MAX_DIGITS, MAX_NESTING, past
from derive.old_reading.script_grammar import subscripts, superscripts
from derive.old_reading.tokens import Token

_BETWEEN_FACTORS = ("·", "×", "*", "/", "⊙", "⊘")
_POWER_OF_TEN = re.compile(r"e-?\d{1,3}(?![\d.])")
_STARTS = frozenset((*CLOSING, "frac", "root", "norm", "abs", "…", "left.", "∞", "substack", "binom"))
_VALUES = frozenset(("name", "digit", "operator", "accent", "begin", "unknown"))


class Grammar(Cursor):
    def __init__(self, source: str, tokens: list[Token]) -> None:
        super().__init__(source, tokens)
        self.bars: list[str] = []  # the open brackets, since a bar closes only the innermost
        self.depth = 0
        self.plain_bars: set[int] = set()  # where || was tried as a norm, and is not one

    def whole(self) -> s.Syntax:
        first = self.token
        items, given = self.listing()
        if self.token.kind != "stop":
            raise self.unexpected()
        return items[0] if len(items) == 1 and not given else s.Group(self.since(first), "", items, given)

    def listing(self) -> tuple[s.Items, s.Items]:
        """s.Items parted by commas, and those after a bar, a semicolon or a colon."""
        items, given = [self.chain()], list[s.Syntax]()
        while separator := self.accept(",", ";", ":") or (self.at("|", "‖") and not self.closes() and self.take()):
            if separator.text == "|" and self.at("|") and self.token.start == separator.end:
                self.take()
            (given if given or separator.text != "," else items).append(self.chain())
        return tuple(items), tuple(given)

    def chain(self) -> s.Syntax:
        first = self.token
        if self.at(":", "·", "*", ".") and self.ahead().text in ",}]":
            return s.Mark(self.span(self.take()), ":")
        members, relations = [self.terms()], []
        while self.token.kind == "relation":
            relations.append(self.take().text)
            members.append(self.terms())
        return s.Chain(self.since(first), tuple(members), tuple(relations)) if relations else members[0]

    def terms(self) -> s.Syntax:
        first, items, signs = self.token, list[s.Syntax](), []
        while not items or self.at("+", "-", "±"):
            written = ""
            while sign := self.accept("+", "-", "±"):
                written += sign.text
            signs.append("±" if "±" in written else "+-"[written.count("-") % 2])
            items.append(self.factors())
        total = items[0] if signs == ["+"] else s.Terms(self.since(first), tuple(items), tuple(signs))
        if self.accept("over"):
            with self:
                bottom = self.terms()
            return s.Fraction(self.since(first), total, bottom)
        return total

    def factors(self) -> s.Syntax:
        first, items = self.token, [self.scripted()]
        while True:
            if len(items) > MAX_DEPTH:
                raise past(self.since(first), "the number of factors", MAX_DEPTH)
            if sign := self.accept(*_BETWEEN_FACTORS):
                items += [s.Mark(self.span(sign), sign.text), self.signed()]
            elif self.at("-") and _awaits_operand(items[-1]):
                items.append(self.signed())
            elif self.at("|") and self.ahead().text == "_" and not self.closes():
                self.place += 2
                points = subscripts(self)
                items = [s.Evaluated(self.since(first), s.row_of(tuple(items)), points)]
            elif self.token.kind in _VALUES or self.at(*_STARTS) or self.opens_bar():
                factor = self.scripted()
                items.append(factor if _awaits_operand(items[-1]) else _as_array(factor))
            else:
                return s.row_of(tuple(items))

    def signed(self) -> s.Syntax:
        if sign := self.accept("-"):
            with self:
                operand = self.factors()
            return s.Terms(self.since(sign), (operand,), ("-",))
        return self.scripted()

    def closes(self) -> bool:
        innermost = self.bars[-1] if self.bars else ""
        doubled = innermost == "||" and self.at("|") and self.ahead().text == "|"
        return self.token.style != "left" and (self.token.text == innermost or doubled)

    def opens_bar(self) -> bool:
        """After a factor, a bar opens only if it has a partner; a lone one says 'given', as in p(x | y)."""
        if not self.at("|", "‖") or self.token.style == "right" or self.closes():
            return False
        depth = count = 0
        for token in self.tokens[self.place :]:
            if (depth := depth + nesting(token)) < 0:
                break
            count += depth == 0 and token.text == self.token.text and not token.style
        lone = count % 2 == 1 or (count == 2 and self.ahead().text == "|")
        return self.token.style == "left" or not lone or self.bars[-1:] == ["||"] or (self.at("‖") and not self.bars)

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise past(self.span(self.token), "the nesting", MAX_NESTING)

    def __exit__(self, *error: object) -> None:
        self.depth -= 1

    def scripted(self) -> s.Syntax:
        first, base = self.token, self.atom()
        lower, uppers = None, list[s.Syntax]()
        while mark := self.accept("^", "_", "'"):
            if len(uppers) > 4 or (mark.text == "_" and lower):
                raise self.span(mark).error("too many scripts on one symbol", "Group them with braces or brackets.")
            if mark.text == "_":
                lower = subscripts(self)
            else:
                uppers += [s.Mark(self.span(mark), "'")] if mark.text == "'" else superscripts(self)
        span = self.since(first)
        if lower and isinstance(lower[0], s.Chain) and s.is_letter(base, "Sigma", "Pi"):
            base = s.Operator(base.span, "sum" if s.is_letter(base, "Sigma") else "prod")
        if uppers and (s.is_transpose(uppers[0]) or s.is_mark(uppers[0], "'")):
            if base == s.Numeral(span, "11"):
                ones = s.Numeral(base.span, "1", bold=True)
                return s.Group(span, "", (s.Factors(span, (ones, s.Sup(span, replace(ones, span=span), uppers[0]))),))
            base = _as_array(base)
        base = s.Sub(span, base, lower) if lower else base
        for script in uppers:
            base = s.Sup(span, base, script)
        return _factorial(base) if self.accept("!") else base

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

    def number(self) -> s.Numeral:
        first, digits = self.token, ""
        while (self.token.kind == "digit" and self.token.style == first.style) or (
            self.at(".") and self.ahead().kind == "digit" and "." not in digits
        ):
            gap = self.source[self.tokens[self.place - 1].end : self.token.start]
            if digits and (first.style or gap.strip(" \\,")):
                break
            digits += self.take().text
        if power := _POWER_OF_TEN.match(self.source, self.tokens[self.place - 1].end):
            digits += power[0]
            while self.token.start < power.end() and self.token.kind != "stop":
                self.take()
        if len(digits) > MAX_DIGITS:
            raise past(self.since(first), "the number of digits", MAX_DIGITS)
        return s.Numeral(self.since(first), digits, first.style in ("bold", "vec", "bb"))

    def atom(self) -> s.Syntax:
        token = self.token
        if token.kind == "name":
            return s.Name(self.span(self.take()), token.text, token.style)
        if token.kind == "digit" or (self.at(".") and self.ahead().kind == "digit"):
            return self.number()
        if token.kind == "operator":
            self.take()
            joined = token.text == "arg" and self.token.text in ("min", "max")
            name = "arg" + self.take().text if joined else token.text
            return s.Operator(self.since(token), name)
        if self.at("…", "∞", "⊤"):
            return s.Mark(self.span(self.take()), token.text)
        with self:
            return self.construct(token)

    def construct(self, token: Token) -> s.Syntax:
        if token.kind == "accent":
            self.take()
            operand = self.argument()
            return self.accented(token, operand)
        if token.kind == "begin":
            return self.table(self.take())
        if self.accept("frac"):
            top, bottom = self.argument(), self.argument()
            return s.Fraction(self.since(token), top, bottom)
        if self.accept("binom"):
            top, bottom = self.argument(), self.argument()
            rest = s.Terms(span := self.since(token), (top, s.Group(span, "(", (bottom,))), ("+", "-"))
            return s.Fraction(span, _factorial(top), s.Factors(span, (_factorial(bottom), _factorial(rest))))
        if self.accept("root"):
            degree = s.unbracketed(self.atom()) if self.at("[") else None
            radicand = self.argument()
            return s.Root(self.since(token), radicand, degree)
        if self.accept("norm", "abs"):
            operand = self.argument()
            return s.Group(self.since(token), "‖" if token.text == "norm" else "|", (operand,))
        if self.accept("substack"):
            return self.argument(keep=True)
        if self.at("|", "‖") and token.style != "right":
            return self.barred(token)
        if self.accept("left."):
            body = self.inside("|")[0][0]
            self.close(token, "|")
            self.close(token, "_")
            points = subscripts(self)
            return s.Evaluated(self.since(token), body, points)
        if self.accept(*CLOSING):
            return self.bracketed(token)
        raise self.unexpected()

    def inside(self, opening: str) -> tuple[s.Items, s.Items]:
        self.bars.append(opening)
        content = self.listing()
        self.bars.pop()
        return content

    def bracketed(self, opening: Token) -> s.Syntax:
        items, given = self.inside(opening.text)
        interval = ("]", ")") if len(items) == 2 and opening.text in "([" else ()
        piecewise = ("right.",) if opening.text == r"\{" and isinstance(items[0], s.Table) else ()
        closing = self.close(opening, CLOSING[opening.text], *interval, *piecewise)
        if closing.text == "right.":
            return replace(items[0], cases=True)  # type: ignore[call-arg]
        if opening.text == "{" and len(items) == 1 and not given and not isinstance(items[0], s.Terms | s.Factors):
            return items[0]
        kind = {"{": "", r"\{": "{"}.get(opening.text, opening.text)
        return s.Group(self.since(opening), kind, items, given, closing.text)

    def barred(self, opening: Token) -> s.Syntax:
        place, bars = self.place, len(self.bars)
        if self.at("|") and self.ahead().text == "|" and place not in self.plain_bars:
            try:
                self.place += 2
                items, _ = self.inside("||")
                self.close(opening, "|")
                self.close(opening, "|")
                return s.Group(self.since(opening), "‖", items)
            except InputError as error:
                if isinstance(error, LimitError) or len(self.plain_bars) > 8:
                    raise
                self.plain_bars.add(place)
                self.place, self.bars = place, self.bars[:bars]
        self.take()
        items, given = self.inside(opening.text)
        self.close(opening, opening.text)
        return s.Group(self.since(opening), opening.text, items, given)

    def accented(self, accent: Token, operand: s.Syntax) -> s.Syntax:
        span, core = self.since(accent), s.core_of(operand)
        averaged = accent.text == "bar" and isinstance(operand, s.Sup) and isinstance(operand.script, s.Numeral)
        if isinstance(core, s.Name) and not averaged:
            return s.with_core(operand, s.Name(span, core.stem, core.font, (*core.accents, accent.text)))
        stem = re.sub(r"\\(math|text|operator|bold)[a-z]*|[^A-Za-z0-9]", "", operand.span.text)
        if not stem[:1].isalpha() or any(isinstance(part, s.Terms | s.Group | s.Sub) for part in operand.walk()):
            raise span.error("an accent must stand on a name", "Give the expression a name, and define it.")
        return s.Name(span, stem, "", (accent.text,))

    def table(self, opening: Token) -> s.Syntax:
        if opening.text not in v.MATRICES | v.CASES:
            raise self.span(opening).error(f"the environment {opening.text} is not read", "", UnsupportedError)
        rows: list[list[s.Syntax]] = [[]]
        self.bars.append("{")
        while self.token.kind != "end":
            if self.token.kind == "stop":
                raise self.span(opening).error("this environment is never closed", rf"Add \end{{{opening.text}}}.")
            if self.accept("row"):
                rows.append([])
            elif self.token.kind == "prose" or self.token.text in ("otherwise", "else", "elsewhere"):
                word = self.take()
                rows[-1] += [] if word.text in ("if", "for", "when") else [s.Remark(self.span(word), word.text)]
            elif self.at("-", "|") and self.ahead().text in ("row", "&", opening.text):
                self.take()  # a rule that draws a row or a column
            elif not self.accept("&", ",", ".", ";"):
                rows[-1].append(self.chain())
        self.take()
        self.bars.pop()
        if not any(rows):
            raise self.since(opening).error("this matrix is empty")
        table = s.Table(self.since(opening), tuple(tuple(row) for row in rows if row), opening.text in v.CASES)
        return s.Group(table.span, "|", (table,)) if opening.text == "vmatrix" else table


def _factorial(item: s.Syntax) -> s.Syntax:
    span = item.span
    return s.Group(span, "", (s.Factors(span, (s.Operator(span, "factorial"), s.Group(span, "(", (item,)))),))


def _awaits_operand(item: s.Syntax) -> bool:
    if isinstance(item, s.Fraction) and isinstance(item.bottom, s.Factors):
        return item.top == item.bottom.items[0] and (s.is_letter(item.top, "d") or bool(s.operator_of(item.top)))
    return bool(s.operator_of(item))


def _as_array(item: s.Syntax) -> s.Syntax:
    """A 1 or a 0 that is transposed, or follows a factor, is an array even if it is not bold."""
    return replace(item, bold=True) if isinstance(item, s.Numeral) and item.digits in ("0", "1") else item
