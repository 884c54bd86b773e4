"""Join TeX's tokens into the units of mathematics: names with their fonts, words, signs and relations."""

import re
import string
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from derive.expressions.names import LETTERS
from derive.tex import vocabulary as v
from derive.tex.lexer import lex
from derive.tex.limits import MAX_LENGTH, MAX_NESTING, past
from derive.tex.source import Source, Span


class Lexeme(NamedTuple):
    """The kinds: name, digit, operator, accent, relation, sign, prose, begin, end and unknown."""

    kind: str
    text: str
    start: int
    end: int
    style: str = ""  # the font of a name or a digit, the side of a bar, or the note on a relation

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs


_GREEK = {character: name for name, character in reversed(LETTERS.items())} | {"ϵ": "epsilon", "ϕ": "phi", "µ": "mu"}
_ANY_CASE = {word.lower(): name for word, name in v.FUNCTION_WORDS.items()}
_GLUED = re.compile(
    r"(tr|log|ln|exp|det)([A-Z].*)|(log|ln|sin|cos|exp|tanh)([abnpqxyz]{1,2})|([A-Za-z])(log|ln|exp|Var|Cov|Tr)"
)
_FONT_OF_CHARACTER = {"DOUBLE-STRUCK": "bb", "SCRIPT": "cal", "BOLD": "bold"}
_JOINED = v.words(r":= =: <= >= == => .. ... \operatorname* \tag* \hspace* \\*")
_ROW_HEIGHT = re.compile(r"\[\s*(?:-?[\d.]+ *[a-z]{2}|[-\d.]*\\[a-z]+)\]")
_STEP_LABEL = re.compile(r"\(\w{1,3}\)|[\W\d]*|def|ii?n?d|approx|\\(Delta|triangle|star|ast|dagger|checkmark)")
_LENGTH = re.compile(r"\s*-?[\d.]+ *(?:em|ex|pt|mu|[cm]m)")
_WEAKER = v.words(r"d D c p P L law dist + ? \calD")  # notes that make less of an equation
_OPTIONS = re.compile(r"\s*\[[^\]]{0,40}\]")


# An arrow that touches only the letter after it is how some slides mark a vector or a matrix.
_TOUCHING = re.compile(r"[→⇉](?!\\(?:infty|mathbb|R\b))(?:[^\W\d_]|\\[A-Za-z])")
_MARKS_BOLD = re.compile(rf"⇉|(?<![^\s(\[{{,=+|^_·⋅-]){_TOUCHING.pattern}")


def _is_word(letters: str) -> bool:
    spelt = len(letters) > 3 and re.fullmatch("(?:SS|MS|.)[a-z]+", letters) and re.search("[aeiou]", letters)
    return letters in v.ACRONYMS or bool(spelt and letters.lower() not in string.ascii_lowercase)


def _is_letters(text: str) -> bool:
    return text.isascii() and text.isalpha()


def _pieces(source: Source) -> list[tuple[str, int, int]]:
    """The tokens, with each run of letters and each sign of several characters as one."""
    found: list[tuple[str, int, int]] = []
    for text, (_, start, end), _ in lex(source):
        last, first, _ = found[-1] if found and found[-1][2] == start else (" ", start, start)
        if _is_letters(last + text) or last + text in _JOINED:
            found[-1] = last + text, first, end
        else:
            found.append((text, start, end))
    return found


class _Joiner:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.pieces = _pieces(source)
        self.found: list[Lexeme] = []
        self.comments: list[Span] = []
        self.braced: list[list[Lexeme]] = []  # what stands in a brace, followed by a label such as "= 0"
        self.depth = 0
        self.has_paired_bars = source.text.lower().count(r"\lvert") == source.text.lower().count(r"\rvert")

    def text_at(self, place: int) -> str:
        return self.pieces[place][0] if place < len(self.pieces) else ""

    def offset(self, place: int) -> int:
        return self.pieces[place][1] if place < len(self.pieces) else len(self.source.text)

    def past_match(self, place: int, pattern: re.Pattern[str]) -> int:
        """The place after what the pattern matches right after the piece before this one."""
        found = pattern.match(self.source.text, self.pieces[place - 1][2])
        while found and self.offset(place) < found.end():
            place += 1
        return place

    def argument_end(self, place: int) -> int:
        """The place after the argument that starts here: a group, a command with its own argument, or one token."""
        while any(self.text_at(place) in table for table in (v.FONTS, v.ACCENTS, v.TEXT)):
            place += 1
        if place >= len(self.pieces):
            return len(self.pieces)
        text, start, end = self.pieces[place]
        if text.isalpha() and len(text) > 1:
            self.pieces[place : place + 1] = [(text[0], start, start + 1), (text[1:], start + 1, end)]
        depth = 0
        for after in range(place, len(self.pieces)):
            depth += {"{": 1, "}": -1}.get(self.pieces[after][0], 0)
            if depth <= 0:
                return after + 1
        return place + 1  # the grammar reports the open brace

    def raw(self, first: int, last: int) -> str:
        if first >= min(last, len(self.pieces)):
            return ""
        text = self.source.text[self.pieces[first][1] : self.pieces[last - 1][2]]
        return text[1:-1] if text[0] == "{" and text[-1] == "}" else text

    def add(self, kind: str, text: str, start: int, end: int, style: str = "") -> None:
        self.found.append(Lexeme(kind, text, start, end, "" if style == "italic" else style))

    def scan(self, place: int, stop: int, font: str = "") -> int:
        """Read up to an offset in the source, and return the next place."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise past(Span(self.source, self.offset(place), stop), "the nesting", MAX_NESTING)
        fonts = [font]
        while self.offset(place) < stop:
            text = self.pieces[place][0]
            if text == "{":
                fonts.append(fonts[-1])
            elif text == "}" and len(fonts) > 1:
                fonts.pop()
            if text in v.FONT_SWITCHES:
                fonts[-1] = v.FONT_SWITCHES[text]
                place += 1
            else:
                place = self.piece(place, fonts[-1])
        self.depth -= 1
        return place

    def piece(self, place: int, font: str) -> int:
        text, start, end = self.pieces[place]
        place += 1
        if text in (r"\\", r"\\*"):
            self.add("sign", "row", start, end)
            return self.past_match(place, _ROW_HEIGHT)
        if text in "→⇉" and _TOUCHING.match(self.source.text, start) and _MARKS_BOLD.search(self.source.text):
            first, place = len(self.found), self.piece(place, "bold")
            self.found[first : first + 1] = [each._replace(start=start) for each in self.found[first : first + 1]]
            return place
        if text == "⁇" and place < len(self.pieces):  # the same slides' mark for a random variable
            return self.piece(place, font)
        if text == "!" and self.source.text[start - 1 : end + 1] == " !=":  # as in code; n!= is a factorial
            self.add("relation", "!=", start, end + 1)
            return place + 1
        if text == "√" and self.text_at(place) not in ("{", "["):  # it has no bar to show its reach
            self.add("operator", "sqrt", start, end)
        elif v.SIGNS.get(text) in ("∪", "∩") and self.text_at(place) == "_":
            self.add("operator", "union" if v.SIGNS[text] == "∪" else "intersection", start, end)
        elif text in v.SIGNS:
            self.add("sign", v.SIGNS[text], start, end, "middle" * (text in (r"\mid", r"\parallel")))
        elif _is_letters(text):
            self.letters(text, start, font)
        elif text in "0123456789":
            self.add("digit", text, start, end, font)
        elif text in v.RELATIONS:
            self.add("relation", v.RELATIONS[text], start, end, "identically" * (text in (r"\equiv", "≡")))
        elif text in v.BIG_OPERATORS:
            self.add("operator", v.BIG_OPERATORS[text], start, end)
        elif text in v.CONNECTIVES:
            self.add("prose", v.CONNECTIVES[text], start, end)
        elif text in v.SPACES:
            if text != r"\," and self.text_at(place) in v.SPACES:
                self.add("sign", "gap", start, end, "narrow" * (self.text_at(place + 1) not in v.SPACES))
        elif text[0] == "\\" and text not in v.LAYOUT:
            return self.command(text, start, end, place, font)
        elif text not in v.LAYOUT:
            self.character(text, start, font)
        return place

    def letters(self, run: str, start: int, font: str) -> None:
        end, text = start + len(run), self.source.text
        scripted = start > 0 and text[start - 1] in "^_"
        if len(run) == 1:
            self.add("name", run, start, end, font)
        elif run in v.FUNCTION_WORDS or (
            (font == "upright" or (run.istitle() and run[2:])) and run.lower() in _ANY_CASE
        ):
            self.add("operator", _ANY_CASE[run.lower()], start, end)
        elif run in v.PROSE and text[start - 1 : start] in (" ", "") and not scripted:
            self.add("prose", run, start, end)
        elif (glued := _GLUED.fullmatch(run)) and font != "upright":
            first, second = filter(None, glued.groups())
            self.letters(first, start, font)
            self.letters(second, start + len(first), font)
        elif run + text[end : end + 1] in v.ACRONYMS:
            self.add("name", run, start, end)
        elif font in ("upright", "italic") or (_is_word(run) and not (scripted and run[0] == "T")):
            self.add("name", run, start, end, "bold" if font == "bold" else "")
        else:
            for offset, letter in enumerate(run, start):
                self.add("name", letter, offset, offset + 1, font)

    def command(self, text: str, start: int, end: int, place: int, font: str) -> int:
        word, following = v.LETTER_VARIANTS.get(text[1:], text[1:]), self.text_at(place)
        if word in LETTERS or word == "Pr":
            self.add("name", word, start, end, font)
        elif text in v.FONTS or text in v.TEXT:
            return self.styled(text, start, place, font)
        elif word in v.FUNCTION_WORDS:
            self.add("operator", v.FUNCTION_WORDS[word], start, end)
        elif text in v.ACCENTS:
            self.add("accent", v.ACCENTS[text], start, end)
        elif text in v.DOTLESS:
            self.add("name", v.DOTLESS[text], start, end, font)
        elif text in v.PLAIN_TABLES and following == "{":
            return self.plain_table(word, start, place, font)
        elif text in v.SHORTHANDS:
            self.add("name", v.SHORTHANDS[text], start, end, "bb")
        elif text in v.SIDED_BARS:
            self.add("sign", v.SIDED_BARS[text][0], start, end, v.SIDED_BARS[text][1] * self.has_paired_bars)
        elif text in v.SIDES:
            sign = {"<": "⟨", ">": "⟩", ".": f"{v.SIDES[text]}."}.get(following) or v.SIGNS.get(following)
            if sign:
                self.add("sign", sign, start, self.pieces[place][2], v.SIDES[text])
                return place + 1
        elif text in v.LAYOUT_WITH_ARGUMENT:
            after = self.argument_end(self.past_match(place, _OPTIONS))
            is_reason = word.startswith("tag") and re.search(r"[a-z]{4}|[<>=$]", self.raw(place, after))
            self.comments += [Span(self.source, start, self.offset(after))] if is_reason else []
            return after
        elif text in (r"\hspace", r"\hspace*"):
            after = self.argument_end(place)
            if re.match(r"\s*(?:[1-9]\d*\.?\d* *(?:cm|em|in)|0?\.[3-9]\d* *(?:cm|in)|[1-9]\d)", self.raw(place, after)):
                self.add("sign", "gap", start, end)
            return after
        elif text in (r"\kern", r"\mkern", r"\hskip"):
            return self.past_match(place, _LENGTH)
        elif text in v.WRAPPERS:
            self.comments += [Span(self.source, start, end)] * word.endswith("cancel")
            return self.wrapped(self.past_match(place, _OPTIONS), font, word.startswith(("under", "over")))
        elif text.startswith((r"\begin{", r"\end{")):
            return self.environment(text, start, end, place)
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            return self.stacked(text, start, place, font)
        elif text in (r"\iint", r"\iiint"):
            self.found += [Lexeme("operator", "int", start, end)] * text.count("i")
        elif text == r"\not" and following in ("=", r"\in"):
            self.add("relation", "!=" if following == "=" else "notin", start, self.pieces[place][2])
            return place + 1
        elif text in (r"\eqref", r"\ref"):
            after = self.argument_end(place)
            self.add("prose", rf"by \ref{{{self.raw(place, after)}}}", start, self.offset(after))
            return after
        else:
            self.add("unknown", text, start, end)
        return place

    def plain_table(self, name: str, start: int, place: int, font: str) -> int:
        after = self.argument_end(place)
        self.add("begin", name, start, self.pieces[place][2])
        self.scan(place + 1, self.offset(after - 1), font)
        self.add("end", name, *self.pieces[after - 1][1:])
        return after

    def wrapped(self, place: int, font: str, annotated: bool) -> int:
        """A box or a brace round some mathematics, which still binds as it looks. A brace's label is a comment."""
        first = len(self.found)
        place = self.scan(place, self.offset(self.argument_end(place)), font)
        if annotated and self.text_at(place) in ("^", "_"):
            label, place = place + 1, self.argument_end(place + 1)
            is_words = re.fullmatch(r"\s*\\(text|mbox|mathrm)\w*\s*\{[^{}=]*\}\s*", self.raw(label, place))
            self.comments += [] if is_words else [Span(self.source, self.offset(label), self.offset(place))]
            if self.text_at(label) == "{" and self.text_at(label + 1) in v.RELATIONS and self.found[first + 2 :]:
                end = len(self.found)
                self.scan(label + 1, self.offset(place - 1), font)
                self.braced.append([*self.found[first + 1 : end - 1], *self.found[end:]])
                del self.found[end:]
        is_argument = first > 0 and self.found[first - 1].is_sign("^", "_", "frac", "root", "}")
        is_argument |= self.text_at(place) == "^"
        if self.found[first:] and self.found[first].is_sign("{") and not is_argument and self.found[-1].is_sign("}"):
            self.found[first:] = self.found[first + 1 : -1]
        return place

    def styled(self, command: str, start: int, place: int, font: str) -> int:
        after = self.argument_end(place)
        content, end = self.raw(place, after), self.pieces[after - 1][2]
        if after == place or content == "{":
            self.add("unknown" if after == place else "sign", content or command, start, end)
            return after
        if command == r"\underline" and rf"\overline{{{content}}}" in self.source.text:
            self.add("name", f"{''.join(filter(str.isalnum, content))}lower", start, end)  # a bound, and no vector
            return after
        if re.fullmatch(r"(?:\\(?:sum|prod)\b[\s\\!,]*?)+\s*", content):  # several signs that share their limits
            self.add("operator", "sum" if "sum" in content else "prod", start, end)
            return after
        is_text = command in v.TEXT or (command == r"\textbf" and " " in content.strip())
        is_bold_letter = re.fullmatch(r"\\bf +[A-Za-z]", content.strip())
        if (
            not is_bold_letter
            and (is_text or v.FONTS[command] == "upright")
            and self.worded(content, is_text, start, end, font)
        ):
            return after
        first = len(self.found)
        style = v.FONTS.get(command, font)
        after = self.scan(place, end, font if font and style in ("upright", "italic") else style)
        # Only a digit that starts the bold text is 𝟏 or 𝟎, and the i of \mathbf{x_i} is a plain index.
        is_scripted, is_number = False, re.match(r"\s*(\d[\d.]|\d\s*[-+=])", content)
        for later, lexeme in enumerate(self.found[first:], first):
            is_scripted |= lexeme.is_sign("_", "^")
            is_index = (
                is_scripted
                and lexeme.text in ("i", "j", "k", "n")
                and self.source.text[lexeme.start - 1] in "_^{(,ijkn"
            )
            if is_index or (lexeme.kind == "digit" and (later > first + 1 or is_number)):
                self.found[later] = lexeme._replace(style="")
        if len(self.found) == first + 3 and self.found[first].text == "{":
            self.found[first:] = [self.found[first + 1]._replace(start=start, end=end)]
        elif first == 0 and after == len(self.pieces) and self.found[:1] and self.found[0].is_sign("{"):
            self.found[:] = self.found[1:-1] if self.found[-1].is_sign("}") else self.found  # round a whole formula
        elif self.text_at(after) in ("^", "_") and {each.kind for each in self.found[first + 1 : -1]} == {"name"}:
            is_argument = first > 0 and self.found[first - 1].is_sign("^", "_", "frac", "root")
            if not (is_argument or (first and self.found[first - 1].kind == "accent")):
                self.found[first:] = self.found[first + 1 : -1]  # the script stands on the last letter
        return after

    def worded(self, content: str, is_text: bool, start: int, end: int, font: str) -> bool:
        """Take text as a function, a name or prose. False if it is mathematics after all."""
        words = " ".join(re.sub(r"\\[ ,;:!]|~|\\(?:small|scriptsize|tiny|rm|it)\b", " ", content).split())
        tight = words.replace(" ", "").replace(".", "")
        initial = self.found[-1] if self.found and self.found[-1].style == "bb" else None
        if initial and initial.text + tight in ("Var", "Cov"):
            start, tight = self.found.pop().start, initial.text + tight
        if tight == "all" and [each.text for each in self.found[-3:]] == ["sum", "_", "{"]:
            pass  # a sum is over all values anyway
        elif tight.lower() in _ANY_CASE:
            self.add("operator", _ANY_CASE[tight.lower()], start, end)
        elif re.fullmatch(r"[A-Za-z]+\.?", words) and tight.lower() not in v.PROSE:
            spaced = is_text and content != words and len(tight) > 1 and tight not in v.CONSTANT_WORDS
            self.add("prose" if spaced else "name", tight, start, end, font or ("upright" * (len(tight) == 1)))
        elif (is_text and not words.isdigit()) or tight.lower() in v.PROSE or tight == "st":
            if tight.strip(",;"):
                self.add("prose", words, start, end)
            elif words:
                self.add("sign", words[0], start, end)
        else:
            return False
        return True

    def environment(self, text: str, start: int, end: int, place: int) -> int:
        kind, name = text[1:-1].rstrip("*").split("{")
        if kind == "begin" and name in ("aligned", "alignedat", "gathered", "array"):
            place = self.past_match(place, re.compile(r"\[[tbc]\]"))
        if kind == "begin" and name in ("array", "alignat", "alignedat"):
            place = self.argument_end(place)
        self.add(kind, name, start, end, "layout" * (name in v.LAYOUT_ENVIRONMENTS))
        return place

    def stacked(self, command: str, start: int, place: int, font: str) -> int:
        """A relation with a note on it, or an operator with its limits."""
        middle = self.argument_end(place)
        note, first = re.sub(r"\\text\w*|\\math\w+|\\rm|\\small|[\s.{}]", "", self.raw(place, middle)), len(self.found)
        after = self.scan(middle, self.offset(self.argument_end(middle)), font)
        below = [lexeme for lexeme in self.found[first:] if not lexeme.is_sign("{", "}")]
        if len(below) == 1 and below[0].kind in ("relation", "prose"):
            end = self.found[-1].end
            self.comments += [] if _STEP_LABEL.fullmatch(note) else [Span(self.source, start, end)]
            self.found[first:] = [Lexeme(below[0].kind, _noted(below[0].text, note), start, end, note)]
        elif below and (below[-1].kind == "operator" or below[-1].style in ("bb", "upright")):
            self.found[first:] = below
            self.add("sign", "_" if command == r"\underset" else "^", start, start + len(command))
            self.scan(place, self.offset(middle), font)
        else:
            self.found[first:] = [Lexeme("unknown", command, start, start + len(command))]
        return after

    def character(self, text: str, start: int, font: str) -> None:
        end, name, plain = start + 1, unicodedata.name(text[0], ""), unicodedata.normalize("NFKD", text)
        script = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(text[0]).partition(" ")[0])
        if text in _GREEK:
            self.add("name", _GREEK[text], start, end, font)
        elif text == "..":
            self.add("sign", "…", start, start + 2)
        elif text in v.ACCENTS and self.found:
            self.found.insert(-1, Lexeme("accent", v.ACCENTS[text], self.found[-1].start, end))
        elif script:
            if self.found and self.found[-1][1:] == ("}", start - 1, start, script):
                self.found.pop()
            else:
                self.add("sign", script, start, end)
                self.add("sign", "{", start, end)
            self.found += _spelt(plain, start, "")
            self.add("sign", "}", start, end, script)
        elif name.startswith("VULGAR"):
            self.found += _spelt(r"\frac{" + plain.replace("⁄", "}{") + "}", start, "")
        elif plain != text:
            style = next((style for word, style in _FONT_OF_CHARACTER.items() if word in name), font)
            self.found += _spelt(plain, start, style)
        elif unicodedata.category(text[0]) != "Cf":
            self.add("unknown", text, start, start + len(text))


def _noted(relation: str, note: str) -> str:
    """A note on a relation is a comment, unless it changes the relation."""
    if relation == "~" and (law := re.search("iid|ind|approx", note.lower())):
        return law[0]
    if relation == "~" and note in ("a", "", r"\cdot", r"\bullet"):  # it holds in the limit
        return "approx"
    if relation == "=" and re.fullmatch(r"def|\\Delta|\\triangle", note):
        return ":="
    return "approx" if relation == "=" and note in _WEAKER else relation


def _spelt(text: str, start: int, font: str) -> Iterator[Lexeme]:
    """The lexemes of what one character stands for."""
    joiner = _Joiner(Source(text))
    joiner.scan(0, len(text), font)
    return (lexeme._replace(start=start, end=start + 1) for lexeme in joiner.found)


class Lexed(NamedTuple):
    lexemes: list[Lexeme]
    comments: list[Span]  # left out, though they may give a reason: a note on a relation, a brace's label, a stroke
    braced: list[list[Lexeme]]  # the statements that braces make with their labels


@lru_cache(maxsize=16)
def lexed(source: Source) -> Lexed:
    if len(source.text) > MAX_LENGTH:
        raise past(Span(source, MAX_LENGTH, MAX_LENGTH + 1), "the number of characters", MAX_LENGTH)
    joiner = _Joiner(source)
    joiner.scan(0, len(source.text))
    return Lexed(joiner.found, joiner.comments, joiner.braced)
