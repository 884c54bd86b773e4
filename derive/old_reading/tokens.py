"""Cut LaTeX into tokens. Fonts are folded into the letters, and spacing, sizing and decoration are dropped."""

import re
import string
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from derive.expressions.names import LETTERS
from derive.old_reading import vocabulary as v
from derive.old_reading.limits import MAX_LENGTH, MAX_NESTING, past
from derive.old_reading.source import Span


class Token(NamedTuple):
    """The kinds: name, digit, operator, accent, relation, sign, prose, begin, end and unknown."""

    kind: str
    text: str
    start: int
    end: int
    style: str = ""  # the font of a name or a digit, or the side of a bar


_LEXEME = re.compile(
    r"\\(?:operatorname|tag|hspace)\*|\\\\(?:\[[-\d. ]+[a-z]{2}\])?|\\[A-Za-z]+|\\\s|\\.|[A-Za-z]+|%.*"
    r"|:=|=:|<=|>=|\.\.\.|\S"
)
_GREEK = {character: name for name, character in reversed(LETTERS.items())} | {"ϵ": "epsilon", "ϕ": "phi", "µ": "mu"}
_ANY_CASE = {word.lower(): name for word, name in v.FUNCTION_WORDS.items()}
_GLUED = re.compile(r"(tr|log|ln|exp|det)([A-Z].*)|(log|ln|sin|cos)([abnpqxyz])|([A-Za-z])(log|ln|exp|Var|Cov|Tr)")
_PROSE = v.words(
    "if is are for and all any each with where when then so by since because otherwise else has have iid subject "
    "symmetric positive invertible orthogonal diagonal idempotent independent random full nonsingular"
)
_FONT_OF_CHARACTER = {"DOUBLE-STRUCK": "bb", "SCRIPT": "cal", "BOLD": "bold"}


def _is_word(letters: str) -> bool:
    spelt = len(letters) > 3 and letters[1:].islower() and re.search("[aeiou]", letters)
    return letters in v.ACRONYMS or bool(spelt and letters.lower() not in string.ascii_lowercase)


class _Scanner:
    def __init__(self, source: str) -> None:
        self.source = source
        self.lexemes = [(found[0], *found.span()) for found in _LEXEME.finditer(source) if found[0][0] != "%"]
        self.tokens: list[Token] = []
        self.depth = 0
        self.has_paired_bars = source.lower().count(r"\lvert") == source.lower().count(r"\rvert")

    def argument_end(self, place: int) -> int:
        """The place after the argument that starts here: a group, a command with its own argument, or one lexeme."""
        while place < len(self.lexemes) and (self.lexemes[place][0] in v.FONTS or self.lexemes[place][0] in v.ACCENTS):
            place += 1
        if place >= len(self.lexemes):
            return len(self.lexemes)
        text, start, end = self.lexemes[place]
        if text.isalpha() and len(text) > 1:
            self.lexemes[place : place + 1] = [(text[0], start, start + 1), (text[1:], start + 1, end)]
        depth = 0
        for after in range(place, len(self.lexemes)):
            depth += {"{": 1, "}": -1}.get(self.lexemes[after][0], 0)
            if depth <= 0:
                return after + 1
        return place + 1  # the grammar reports the open brace

    def raw(self, first: int, last: int) -> str:
        if first >= min(last, len(self.lexemes)):
            return ""
        text = self.source[self.lexemes[first][1] : self.lexemes[last - 1][2]]
        return text[1:-1] if text[0] == "{" and text[-1] == "}" else text

    def offset(self, place: int) -> int:
        return self.lexemes[place][1] if place < len(self.lexemes) else len(self.source)

    def scan(self, place: int, stop: int, font: str = "") -> int:
        """Read lexemes up to an offset in the source, and return the next place."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise past(Span(self.source, self.offset(place), stop), "the nesting", MAX_NESTING)
        fonts = [font]
        while self.offset(place) < stop:
            text = self.lexemes[place][0]
            if text == "{":
                fonts.append(fonts[-1])
            elif text == "}" and len(fonts) > 1:
                fonts.pop()
            if text in v.FONT_SWITCHES:
                fonts[-1] = v.FONT_SWITCHES[text]
                place += 1
            else:
                place = self.lexeme(place, fonts[-1])
        self.depth -= 1
        return place

    def lexeme(self, place: int, font: str) -> int:
        text, start, end = self.lexemes[place]
        place += 1
        if text in v.SIGNS or text.startswith("\\\\"):
            self.add("sign", v.SIGNS.get(text, "row"), start, end)
        elif text.isascii() and text.isalpha():
            self.letters(text, start, font)
        elif text in "0123456789":
            self.add("digit", text, start, end, font)
        elif text in v.RELATIONS:
            self.add("relation", v.RELATIONS[text], start, end)
        elif text in v.BIG_OPERATORS:
            self.add("operator", v.BIG_OPERATORS[text], start, end)
        elif text in v.CONNECTIVES:
            self.add("prose", v.CONNECTIVES[text], start, end)
        elif text in v.SKIPPED or text[1:].isspace():
            pass
        elif text[0] == "\\":
            return self.command(text, start, end, place, font)
        else:
            self.character(text, start, font)
        return place

    def add(self, kind: str, text: str, start: int, end: int, style: str = "") -> None:
        self.tokens.append(Token(kind, text, start, end, "" if style == "italic" else style))

    def letters(self, run: str, start: int, font: str) -> None:
        end = start + len(run)
        scripted = start > 0 and self.source[start - 1] in "^_"
        if len(run) == 1:
            self.add("name", run, start, end, font)
        elif run in v.FUNCTION_WORDS or (font == "upright" and run.lower() in _ANY_CASE):
            self.add("operator", _ANY_CASE[run.lower()], start, end)
        elif run in _PROSE and self.source[start - 1 : start] in (" ", "") and not scripted:
            self.add("prose", run, start, end)
        elif (glued := _GLUED.fullmatch(run)) and font != "upright":
            first, second = filter(None, glued.groups())
            self.letters(first, start, font)
            self.letters(second, start + len(first), font)
        elif run + self.source[end : end + 1] in v.ACRONYMS:
            self.add("name", run, start, end)
        elif font in ("upright", "italic") or (_is_word(run) and not (scripted and run[0] == "T")):
            self.add("name", run, start, end, "bold" if font == "bold" else "")
        else:
            for offset, letter in enumerate(run, start):
                self.add("name", letter, offset, offset + 1, font)

    def command(self, text: str, start: int, end: int, place: int, font: str) -> int:
        word = v.LETTER_VARIANTS.get(text[1:], text[1:])
        following = self.lexemes[place][0] if place < len(self.lexemes) else ""
        if word in LETTERS or word == "Pr":
            self.add("name", word, start, end, font)
        elif text in v.FONTS or text in v.TEXT:
            return self.styled(text, start, place, font)
        elif word in v.FUNCTION_WORDS:
            self.add("operator", v.FUNCTION_WORDS[word], start, end)
        elif text in v.ACCENTS:
            self.add("accent", v.ACCENTS[text], start, end)
        elif text in v.SHORTHANDS:
            self.add("name", v.SHORTHANDS[text], start, end, "bb")
        elif text in v.SIDED_BARS:
            self.add("sign", v.SIDED_BARS[text][0], start, end, v.SIDED_BARS[text][1] * self.has_paired_bars)
        elif text in v.SIDES:
            sign = {"<": "⟨", ">": "⟩", ".": f"{v.SIDES[text]}."}.get(following) or v.SIGNS.get(following)
            if sign:
                self.add("sign", sign, start, self.lexemes[place][2], v.SIDES[text])
                return place + 1
        elif text in v.SKIPPED_WITH_ARGUMENT:
            return self.argument_end(place)
        elif text in (r"\begin", r"\end"):
            return self.environment(word, start, place)
        elif text in (r"\underbrace", r"\overbrace"):
            place = self.scan(place, self.offset(self.argument_end(place)), font)
            annotated = place < len(self.lexemes) and self.lexemes[place][0] in "^_"
            return self.argument_end(place + 1) if annotated else place
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            return self.stacked(text, start, place, font)
        elif text == r"\not" and following == "=":
            self.add("relation", "!=", start, end + 1)
            return place + 1
        elif text in (r"\eqref", r"\ref"):
            self.add("prose", "by", start, end)
            return self.argument_end(place)
        else:
            self.add("unknown", text, start, end)
        return place

    def styled(self, command: str, start: int, place: int, font: str) -> int:
        after = self.argument_end(place)
        content, end = self.raw(place, after), self.lexemes[after - 1][2]
        if after == place or content == "{":
            self.add("unknown" if after == place else "sign", content or command, start, end)
            return after
        if command in v.TEXT or v.FONTS[command] == "upright":
            words = " ".join(re.sub(r"\\[ ,;:!]|~", " ", content).split())
            tight = words.replace(" ", "").replace(".", "")
            initial = self.tokens[-1] if self.tokens and self.tokens[-1].style == "bb" else None
            if initial and initial.text + tight in ("Var", "Cov"):
                start, tight = self.tokens.pop().start, initial.text + tight
            if tight.lower() in _ANY_CASE:
                self.add("operator", _ANY_CASE[tight.lower()], start, end)
                return after
            if re.fullmatch(r"[A-Za-z]+\.?", words) and tight not in _PROSE:
                spaced = command in v.TEXT and content != words and len(tight) > 1 and tight not in v.CONSTANT_WORDS
                self.add("prose" if spaced else "name", tight, start, end, font or ("upright" * (len(tight) == 1)))
                return after
            if (command in v.TEXT and not words.isdigit()) or tight in _PROSE:
                if tight.strip(",;"):
                    self.add("prose", words, start, end)
                elif words:
                    self.add("sign", words[0], start, end)
                return after
        first = len(self.tokens)
        style = v.FONTS.get(command, font)
        after = self.scan(place, end, font if font and style in ("upright", "italic") else style)
        # Only a digit that starts the bold text is 𝟏 or 𝟎: the 1 of \mathbf{A^{-1}} is a number.
        for later in range(first + 2, len(self.tokens)):
            if self.tokens[later].kind == "digit":
                self.tokens[later] = self.tokens[later]._replace(style="")
        if len(self.tokens) == first + 3 and self.tokens[first].text == "{":
            self.tokens[first:] = [self.tokens[first + 1]._replace(start=start, end=end)]
        return after

    def environment(self, kind: str, start: int, place: int) -> int:
        after = self.argument_end(place)
        name = self.raw(place, after).rstrip("*")
        if kind == "begin" and name in ("array", "alignat", "alignedat"):
            after = self.argument_end(after)
        if name not in v.LAYOUTS:
            self.add(kind, name, start, self.lexemes[after - 1][2])
        return after

    def stacked(self, command: str, start: int, place: int, font: str) -> int:
        """A relation with a label on it, or an operator with its limits."""
        middle = self.argument_end(place)
        label, first = re.sub(r"\\text\w*|\\math\w+|\\rm|[\s.{}]", "", self.raw(place, middle)), len(self.tokens)
        after = self.scan(middle, self.offset(self.argument_end(middle)), font)
        below = [token for token in self.tokens[first:] if token.text not in "{}"]
        if len(below) == 1 and below[0].kind in ("relation", "prose"):
            kind, text = below[0][:2]
            if text == "~" and (law := re.search("iid|ind", label.lower())):
                text = law[0]
            elif text == "=" and re.fullmatch(r"def|\\Delta|\\triangle|\\mathrm{def}", label):
                text = ":="
            self.tokens[first:] = [Token(kind, text, start, below[0].end)]
        elif below and below[-1].kind == "operator":
            self.tokens[first:] = below
            self.add("sign", "_" if command == r"\underset" else "^", start, start + len(command))
            self.scan(place, self.offset(middle), font)
        else:
            self.tokens[first:] = [Token("unknown", command, start, start + len(command))]
        return after

    def character(self, text: str, start: int, font: str) -> None:
        end, name, plain = start + 1, unicodedata.name(text, ""), unicodedata.normalize("NFKD", text)
        script = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(text).partition(" ")[0])
        if text in _GREEK:
            self.add("name", _GREEK[text], start, end, font)
        elif text in v.ACCENTS and self.tokens:
            self.tokens.insert(-1, Token("accent", v.ACCENTS[text], self.tokens[-1].start, end))
        elif script:
            if self.tokens and self.tokens[-1][1:] == ("}", start - 1, start, script):
                self.tokens.pop()
            else:
                self.add("sign", script, start, end)
                self.add("sign", "{", start, end)
            for token in _tokens_of(plain, start, ""):
                self.tokens.append(token)
            self.add("sign", "}", start, end, script)
        elif text == "½":
            self.tokens.extend(_tokens_of(r"\frac12", start, ""))
        elif plain != text and not name.startswith("VULGAR"):
            style = next((style for word, style in _FONT_OF_CHARACTER.items() if word in name), font)
            self.tokens.extend(_tokens_of(plain, start, style))
        elif unicodedata.category(text) != "Cf":
            self.add("unknown", text, start, end)


def _tokens_of(text: str, start: int, font: str) -> Iterator[Token]:
    """The tokens of what one character stands for."""
    scanner = _Scanner(text)
    scanner.scan(0, len(text), font)
    return (token._replace(start=start, end=start + 1) for token in scanner.tokens)


def tokenise(source: str) -> list[Token]:
    if len(source) > MAX_LENGTH:
        raise past(Span(source, MAX_LENGTH, MAX_LENGTH + 1), "the number of characters", MAX_LENGTH)
    scanner = _Scanner(source)
    scanner.scan(0, len(source))
    return scanner.tokens
