"""Parse tokens into the syntax of one expression."""

import re
from dataclasses import replace
from itertools import pairwise

from derive.errors import InputError, LimitError, UnsupportedError
from derive.tex import syntax as s
from derive.tex import vocabulary as v
from derive.tex.braces import as_printed, awaits_operand, braced_sum, one_sign
from derive.tex.cursor import CLOSING, nesting
from derive.tex.lexemes import Lexeme
from derive.tex.limits import MAX_DEPTH, MAX_DIGITS, past
from derive.tex.script_grammar import ScriptGrammar
from derive.tex.source import Source

_BETWEEN_FACTORS = ("·", "×", "*", "/", "⊙", "⊘", "∘", "⊗")
_POWER_OF_TEN = re.compile(r"(?:e-?|E|(?<=\.\d)E-)\d{1,3}(?![\d.])")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:(?:,|\{,\}|,\\!)\d{3})+(?![\d,])")
_GROUP_OF_DIGITS = re.compile(r"\d{3}(?!\d)")
_STARTS = frozenset((*CLOSING, "frac", "root", "norm", "abs", "…", "left.", "∞", "substack", "binom", "∅"))
_VALUES = frozenset(("name", "digit", "operator", "accent", "begin", "unknown"))
_JOINS = {"∪": "∪", "∩": "∩", "∖": "∖", "or": "∪", "and": "∩"}
_SUCH_THAT = ("s.t.", "subject to", "such that", "given")


class Grammar(ScriptGrammar):
    def __init__(self, source: Source, tokens: list[Lexeme]) -> None:
        super().__init__(source, tokens)
        self.plain_bars: set[int] = set()  # where || was tried as a norm, and is not one
        self.integrals: list[int] = []  # how many brackets were open at each ∫ that awaits its differential

    def whole(self) -> s.Syntax:
        first = self.token
        items, given, separators = self.listing()
        if self.token.kind != "stop":
            raise self.unexpected()
        return (
            items[0] if len(items) == 1 and not given else s.Group(self.since(first), "", items, given, "", separators)
        )

    def separator(self) -> str:
        if self.token.kind == "prose" and self.token.text in _SUCH_THAT:
            return "|" if self.take().text == "given" else ":"
        if not (self.at(",", ";", ":", "gap") or (self.at("|", "‖") and not self.closes())):
            return ""
        sign = self.take()
        self.accept("gap")
        is_doubled = self.token.start == sign.end or self.token.style == sign.style == "middle"
        return "‖" if sign.text == "|" and self.at("|") and is_doubled and self.take() else sign.text

    def listing(self) -> tuple[s.Items, s.Items, tuple[str, ...]]:
        """Items parted by commas; those after a bar, a semicolon or a colon; and the sign before each of those."""
        self.accept("gap")
        items, given, separators = [self.events()], list[s.Syntax](), list[str]()
        while sign := self.separator():
            if sign == "gap" and nesting(self.token) < 0:
                break
            if given or sign not in (",", "gap"):
                given.append(self.events())
                separators.append(sign.replace("gap", ","))
            else:
                items.append(self.events())
        return tuple(items), tuple(given), tuple(separators)

    def events(self) -> s.Syntax:
        first, items = self.token, [self.chain()]
        sign = _JOINS.get(self.token.text) if self.token.kind in ("sign", "prose") else None
        while sign and _JOINS.get(self.token.text) == sign:
            self.take()
            items.append(self.chain())
        return s.Logic(self.since(first), sign, tuple(items)) if sign else items[0]

    def chain(self) -> s.Syntax:
        first = self.token
        if self.at(":", "·", "*", ".") and self.ahead().text in (",", "}", "]", ")", "|", ";"):
            return s.Mark(self.span(self.take()), ":")
        if self.at("+", "-") and self.bars[-1:] == ["("] and self.ahead().text in (",", ")", "|"):
            sign = self.take()  # the result of a test, as in P(+ | D)
            positive = s.Name(self.span(sign), "positive", words="+")
            return positive if sign.text == "+" else s.Logic(positive.span, "¬", (positive,))
        if self.accept("¬"):
            with self:
                negated = self.chain()
            return s.Logic(self.since(first), "¬", (negated,))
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
            for sign_of_term, term in as_printed(one_sign(written), self.factors()):
                signs.append(sign_of_term)
                items.append(term)
            if self.at("gap") and self.ahead().text in ("+", "-") and (len(items) > 1 or self.ahead().text == "+"):
                self.take()
        total = items[0] if signs == ["+"] else s.Terms(self.since(first), tuple(items), tuple(signs))
        if sign := self.accept("over", "choose"):
            with self:
                bottom = self.terms()
            return (
                s.Fraction(self.since(first), total, bottom)
                if sign.text == "over"
                else s.applied("binomial", total, bottom)
            )
        return total

    def factors(self, joined_by: tuple[str, ...] = _BETWEEN_FACTORS) -> s.Syntax:
        first, items = self.token, [self.scripted()]
        while True:
            if len(items) > MAX_DEPTH:
                raise past(self.since(first), "the number of factors", MAX_DEPTH)
            if sign := self.accept(*joined_by):
                items += [s.Mark(self.span(sign), sign.text), self.signed(())]
            elif self.at("-") and awaits_operand(items[-1]):
                items.append(self.signed())
            elif self.at("|") and self.ahead().text in ("_", "^") and not self.closes():
                self.take()
                items = [self.evaluated(first, s.row_of(tuple(items)))]
            elif self.at_differential():
                return s.row_of(tuple(items))
            elif self.token.kind in _VALUES or self.at(*_STARTS) or self.opens_bar():
                factor = self.scripted()
                items.append(factor if awaits_operand(items[-1]) else _as_array(factor))
            else:
                return s.row_of(tuple(items))

    def evaluated(self, first: Lexeme, body: s.Syntax) -> s.Syntax:
        """What follows the bar of body|_{x = a} or body|_a^b."""
        upper = self.superscripts() if self.accept("^") else []
        self.close(first, "_")
        points = self.subscripts()
        upper += self.superscripts() if self.accept("^") else []
        return s.Evaluated(self.since(first), body, points, _limit(upper[0], points) if upper else None)

    def at_differential(self) -> bool:
        awaited = self.integrals[-1:] == [len(self.bars)]
        if self.at("{") and self.ahead()[:2] == ("name", "d") and self.ahead(2).text == "}":
            return awaited and self.ahead(3).kind in ("name", "accent")  # {\rm d}x
        counted = self.ahead().text == "^" and self.ahead(3).kind in ("name", "accent")  # dⁿx
        letter = self.ahead(1 + self.ahead().is_sign("{"))
        return awaited and self.token[:2] == ("name", "d") and (counted or letter.kind in ("name", "accent"))

    def differential(self) -> tuple[s.Syntax, s.Syntax | None]:
        """The variable, and the n of dⁿx."""
        self.place += 3 if self.at("{") else 1
        dimension = self.argument() if self.accept("^") else None
        return self.scripted(), dimension

    def integral(self, first: Lexeme, head: s.Syntax) -> s.Syntax:
        self.integrals.append(len(self.bars))
        with self:
            leading = self.differential() if self.at_differential() else None
            place = self.place
            is_bare = leading and not (self.token.kind in _VALUES or self.at(*_STARTS) or self.opens_bar())
            body = s.Numeral(self.since(first), "1") if is_bare else self.factors() if leading else self.terms()
        if not (leading or self.at_differential()) and (found_above := _above_the_line(body)):
            body, leading = found_above[0], (found_above[1], None)
        if not (leading or self.at_differential()):
            lower = s.scripts_of(head)[0]
            if len(lower) != 1 or isinstance(head, s.Sup):
                code = "no-differential" if _lacks_differential(body) else ""
                raise self.since(first).error(
                    "this integral does not name its variable", r"End it with \, dx.", code=code
                )
            self.place, head, leading = place, s.core_of(head), (lower[0], None)
            body = self.factors()
        variable, dimension = leading or self.differential()
        if not leading and self.at("(") and variable not in body.walk():
            raise self.since(first).error("chalkproof does not integrate against a measure", "", UnsupportedError)
        found: s.Syntax = s.Integral(self.since(first), head, body, variable, dimension)
        while len(self.integrals) == 1 and self.at_differential() and not isinstance(head, s.Sub | s.Sup):
            variable, dimension = self.differential()
            found = s.Integral(self.since(first), head, found, variable, dimension)
        self.integrals.pop()
        return found

    def signed(self, joined_by: tuple[str, ...] = _BETWEEN_FACTORS) -> s.Syntax:
        if sign := self.accept("-"):
            with self:
                operand = self.factors(joined_by)
            return s.Terms(self.since(sign), (operand,), ("-",))
        return self.scripted()

    def closes(self) -> bool:
        innermost = self.bars[-1] if self.bars else ""
        doubled = innermost == "||" and self.at("|") and self.ahead().text == "|"
        return self.token.style != "left" and (self.token.text == innermost or doubled)

    def opens_bar(self) -> bool:
        """After a factor, a bar opens only if it has a partner; a lone one says 'given', as in p(x | y)."""
        if (
            not self.at("|", "‖")
            or self.token.style == "right"
            or self.closes()
            or (self.token.style == "middle" and self.bars[-1:] in (["("], ["["]))
        ):
            return False
        depth = count = 0
        for token in self.tokens[self.place :]:
            if (depth := depth + nesting(token)) < 0:
                break
            count += depth == 0 and token.text == self.token.text and token.style == self.token.style
        lone = count % 2 == 1 or (count == 2 and self.ahead().text == "|")
        return self.token.style == "left" or not lone or self.bars[-1:] == ["||"] or (self.at("‖") and not self.bars)

    def typed_subscript(self, letter: Lexeme) -> s.Items | None:
        """The 2 of x2. A 1 is one only beside such a letter, since b1ᵀ has a vector of ones."""
        digit, after = self.token, self.ahead()
        if self.subscripting or digit.kind != "digit" or digit.style or digit.start != letter.end:
            return None
        is_operand = after.is_sign(*"._!") or (after.is_sign("^") and self.ahead(2).kind != "digit")  # as in k2ᵏ
        if letter.kind != "name" or letter.text not in v.NUMBERED or after.kind == "digit" or is_operand:
            return None
        is_numbered = re.search(re.escape(self.span(letter).text) + "[02-9]", self.source.text)
        return (self.argument(),) if is_numbered else None

    def scripted(self) -> s.Syntax:
        first, base = self.token, self.atom()
        lower, uppers = self.typed_subscript(first), list[s.Syntax]()
        while mark := self.accept("^", "_", "'"):
            is_tower = mark.text == "^" and any(
                isinstance(each, s.Name) and each.stem.islower() for each in uppers[-1:]
            )
            if len(uppers) > 4 or (mark.text == "_" and lower) or (is_tower and self.token.kind == "digit"):
                raise self.span(mark).error("too many scripts on one symbol", "Group them with braces or brackets.")
            if mark.text == "_":
                lower = self.subscripts()
            else:
                uppers += [s.Mark(self.span(mark), "'")] if mark.text == "'" else self.superscripts()
        span = self.since(first)
        if uppers and braced_sum(base):
            raise base.span.error("braces do not print, so it is not clear what the script is on", "Use brackets.")
        if lower and isinstance(lower[0], s.Chain) and s.is_letter(base, "Sigma", "Pi"):
            base = s.Operator(base.span, "sum" if s.is_letter(base, "Sigma") else "prod")
        if uppers and (s.is_transpose(uppers[0]) or s.is_mark(uppers[0], "'")):
            if base == s.Numeral(span, "11"):
                ones = s.Numeral(base.span, "1", bold=True)
                return s.Group(span, "", (s.Factors(span, (ones, s.Sup(span, replace(ones, span=span), uppers[0]))),))
            base = _as_array(base)
        base = s.Sub(span, base, lower) if lower else base
        for script in uppers:
            base = s.Sup(span, base, _limit(script, lower or ()))
        if s.operator_of(base) == "int":
            return self.integral(first, base)
        if self.accept("%"):
            return s.Fraction(self.since(first), base, s.Numeral(span, "100"))
        if self.accept("!"):
            if self.at("!"):
                raise self.since(first).error("chalkproof does not handle double factorials", "", UnsupportedError)
            return replace(s.applied("factorial", base), span=self.since(first))
        return base

    def number(self) -> s.Numeral:
        first, digits = self.token, ""
        in_list = self.bars and (self.bars[-1] != "{" or self.tokens[self.place - 2].is_sign("_"))
        if not in_list and (grouped := _THOUSANDS.match(self.source.text, first.start)):
            while self.token.start < grouped.end() and self.token.kind != "stop":
                self.take()
            return s.Numeral(self.since(first), re.sub(r"\D", "", grouped[0]))
        while (self.token.kind == "digit" and self.token.style == first.style) or (
            (self.at(".") or self.token[1::3] == (",", "braced")) and self.ahead().kind == "digit" and "." not in digits
        ):
            gap = self.source.text[self.tokens[self.place - 1].end : self.token.start]
            if digits and gap.isspace() and self.bars[-1:] in (["["], ["&"]):
                raise self.since(first).error("a space does not print, so these digits are one number", "Part them.")
            is_grouped = "." in digits or _GROUP_OF_DIGITS.match(self.source.text, self.token.start)
            if digits and (first.style or gap.strip(" \\," if is_grouped else " ")):
                break
            digits += self.take().text.replace(",", ".")
        if power := _POWER_OF_TEN.match(self.source.text, self.tokens[self.place - 1].end):
            digits += power[0].lower()
            while self.token.start < power.end() and self.token.kind != "stop":
                self.take()
        if len(digits) > MAX_DIGITS:
            raise past(self.since(first), "the number of digits", MAX_DIGITS)
        return s.Numeral(self.since(first), digits, first.style in ("bold", "vec", "bb"), first.style)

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
        if token.kind == "prose" and token.text not in v.CONNECTIVES.values() and token.text not in v.PROSE:
            return self.label()
        if self.at("…", "∞", "⊤", "∅"):
            return s.Mark(self.span(self.take()), token.text)
        with self:
            return self.construct(token)

    def construct(self, token: Lexeme) -> s.Syntax:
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
            return replace(s.applied("binomial", top, bottom), span=self.since(token))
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
            body = self.only(token, self.inside("|"))
            self.close(token, "|", "]")
            return self.evaluated(token, body)
        if self.accept(*CLOSING):
            return self.bracketed(token)
        raise self.unexpected()

    def only(self, opening: Lexeme, content: tuple[s.Items, s.Items, tuple[str, ...]]) -> s.Syntax:
        if len(content[0]) > 1 or content[1]:
            raise self.since(opening).error("one value was expected here")
        return content[0][0]

    def inside(self, opening: str) -> tuple[s.Items, s.Items, tuple[str, ...]]:
        self.bars.append(opening)
        content = self.listing()
        self.bars.pop()
        return content

    def bracketed(self, opening: Lexeme) -> s.Syntax:
        is_added = opening.text == "{" and self.at("+")
        items, given, separators = self.inside(opening.text)
        if is_added and len(items) == 1 and not isinstance(items[0], s.Terms):
            items = (s.Terms(items[0].span, items, ("+",)),)
        interval = ("]", ")") if len(items) == 2 and opening.text in "([" else ()
        piecewise = ("right.",) if opening.text == r"\{" and isinstance(items[0], s.Table) else ()
        closing = self.close(opening, CLOSING[opening.text], *interval, *piecewise)
        if closing.text == "right.":
            return replace(self.only(opening, (items, given, ())), cases=True)  # type: ignore[call-arg]
        if opening.text == "{" and len(items) == 1 and not given and not isinstance(items[0], s.Terms | s.Factors):
            return items[0]
        if opening.text in "⌊⌈":
            rounded = s.applied("floor" if opening.text == "⌊" else "ceil", self.only(opening, (items, given, ())))
            return replace(rounded, span=self.since(opening))
        kind = {"{": "", r"\{": "{"}.get(opening.text, opening.text)
        return s.Group(self.since(opening), kind, items, given, closing.text, separators)

    def barred(self, opening: Lexeme) -> s.Syntax:
        place, bars = self.place, len(self.bars)
        if self.at("|") and self.ahead().text == "|" and place not in self.plain_bars:
            try:
                self.place += 2
                items = (self.only(opening, self.inside("||")),)
                self.close(opening, "|")
                self.close(opening, "|")
                return s.Group(self.since(opening), "‖", items)
            except InputError as error:
                if isinstance(error, LimitError) or len(self.plain_bars) > 8:
                    raise
                self.plain_bars.add(place)
                self.place, self.bars = place, self.bars[:bars]
        self.take()
        item = self.only(opening, self.inside(opening.text))
        self.close(opening, opening.text)
        return s.Group(self.since(opening), opening.text, (item,))

    def accented(self, accent: Lexeme, operand: s.Syntax) -> s.Syntax:
        span, core = self.since(accent), s.core_of(operand)
        averaged = accent.text == "bar" and isinstance(operand, s.Sup) and isinstance(operand.script, s.Numeral)
        if isinstance(core, s.Name) and not averaged:
            return s.with_core(operand, s.Name(span, core.stem, core.font, (*core.accents, accent.text)))
        if accent.text == "bar" and isinstance(s.unbracketed(operand), s.Logic):  # the complement of an event
            return s.Logic(span, "¬", (operand,))
        written = operand.span.text if averaged else operand.span.text.replace("^", "to")
        stem = re.sub(r"\\(math|text|operator|bold)[a-z]*|[^A-Za-z0-9]", "", written)
        plain = s.Name | s.Numeral | s.Sup | s.Factors | s.Operator
        if not stem[:1].isalpha() or not all(isinstance(part, plain) for part in operand.walk()):
            raise span.error("an accent must stand on a name", "Give the expression a name, and define it.")
        return s.Name(span, stem, "", (accent.text,), barred=[operand])

    def table(self, opening: Lexeme) -> s.Syntax:
        if opening.text not in v.MATRICES | v.CASES:
            raise self.span(opening).error(f"the environment {opening.text} is not read", "", UnsupportedError)
        rows: list[list[s.Syntax]] = [[]]
        columns: list[list[int]] = [[]]  # of each cell, counted by the & before it
        column = 0
        self.bars.append("&")
        while self.token.kind != "end":
            if self.token.kind == "stop":
                raise self.span(opening).error("this environment is never closed", rf"Add \end{{{opening.text}}}.")
            if self.accept("row"):
                rows.append([])
                columns.append([])
                column = 0
            elif self.accept("&"):
                column += 1
            elif self.token.kind == "prose" or self.token.text in ("otherwise", "else", "elsewhere"):
                word = self.take()
                introduces = word.text.strip(" ,") in ("if", "for", "when")
                rows[-1] += [] if introduces else [s.Remark(self.span(word), word.text)]
            elif self.at("-", "|") and self.ahead().text in ("row", "&", opening.text):
                self.take()  # a rule that draws a row or a column
            elif not self.accept(",", ".", ";", ":"):
                rows[-1].append(self.events())
                columns[-1].append(column)
        self.take()
        self.bars.pop()
        if not any(rows):
            raise self.since(opening).error("this matrix is empty")
        if opening.text in v.MATRICES:
            is_aligned = any(map(any, columns))
            rows = _with_blanks(rows, columns) if is_aligned else [_parted_by_gaps(row) for row in rows]
        table = s.Table(self.since(opening), tuple(tuple(row) for row in rows if row), opening.text in v.CASES)
        return s.Group(table.span, "|", (table,)) if opening.text == "vmatrix" else table


def _limit(upper: s.Syntax, lower: s.Items) -> s.Syntax:
    """An upper limit may name the variable again, as in i = n."""
    named = [s.left_of(item) for item in lower]
    if not isinstance(upper, s.Chain):
        return upper
    if upper.members[0] not in named:
        raise upper.span.error("an equation can stand here only as the upper limit of the variable below")
    return upper.members[1]


def _parted_by_gaps(row: list[s.Syntax]) -> list[s.Syntax]:
    """In a matrix with no &, the cells may stand apart as in a \\quad b, or 1 \\; 2."""
    items = s.factors_of(row[0]) if len(row) == 1 else ()
    gaps = [left.span.source.text[left.span.end : right.span.start] for left, right in pairwise(items)]
    are_numbers = all(isinstance(item, s.Numeral) for item in items)
    if not gaps or not (are_numbers or all("quad" in gap for gap in gaps)):
        return row
    return [replace(item, bold=bool(item.font)) if isinstance(item, s.Numeral) else item for item in items]


def _with_blanks(rows: list[list[s.Syntax]], columns: list[list[int]]) -> list[list[s.Syntax]]:
    """A blank in a matrix is 0, unless its whole column is blank or its row has only dots."""
    cells = [cell for row in rows for cell in row]
    is_spaced_by_columns = all(len(set(taken)) == len(row) for row, taken in zip(rows, columns, strict=True))
    if not is_spaced_by_columns or any(isinstance(cell, s.Chain) for cell in cells):
        return rows
    used = sorted({column for taken in columns for column in taken})
    return [
        row
        if all(s.is_mark(cell, "…") for cell in row)
        else [row[taken.index(column)] if column in taken else s.Numeral(row[0].span, "0") for column in used]
        for row, taken in zip(rows, columns, strict=True)
    ]


def _lacks_differential(body: s.Syntax) -> bool:
    """Whether the integrand shows its arguments, unlike that of ∫ f, and has no d anywhere, unlike ∫ P(dx)."""
    has_call = any(s.stem_of(a) and s.bracket_of(b) for part in body.walk() for a, b in pairwise(s.factors_of(part)))
    return has_call and not any(s.stem_of(part)[:1] == "d" or s.operator_of(part) == "partial" for part in body.walk())


def _above_the_line(body: s.Syntax) -> tuple[s.Syntax, s.Syntax] | None:
    """The integrand and the variable of ∫ dx/x."""
    *front, last = s.factors_of(body)
    if not isinstance(last, s.Fraction):
        return None
    top = s.factors_of(s.unbracketed(last.top))
    if len(top) < 2 or not s.is_letter(top[-2], "d") or not isinstance(top[-1], s.Name):
        return None
    return s.row_of((*front, replace(last, top=s.row_of(top[:-2] or (s.Numeral(last.span, "1"),))))), top[-1]


def _as_array(item: s.Syntax) -> s.Syntax:
    """A 1 or a 0 that is transposed, or follows a factor, is an array even if it is not bold."""
    return replace(item, bold=True) if isinstance(item, s.Numeral) and item.digits in ("0", "1") else item
