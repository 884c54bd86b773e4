"""TeX's input: a text that is lexed on demand, below the tokens that macros have put back."""

import re
from collections.abc import Sequence

from derive.tex.lexer import TOKEN, Token, spelt
from derive.tex.source import Source, Span

MAX_DEPTH = 40
MAX_TOKENS = 20_000
PARAGRAPH = r"\par"
COMMENT = "%"  # the token for a comment that is addressed to chalkproof
ADDRESSED = re.compile(r"(?:%+|<!--+|\.\.)\s*chalkproof:\s*(\w*)[\s$]*", re.I)
# Each character earns some work, and only so much can be saved up, so scanning is linear whatever the macros do.
_WORK_PER_CHARACTER, _MOST_WORK, _WORK_AFTER_REFUSAL = 30, 20 * MAX_TOKENS, 2000


class ScanError(Exception):
    """Something that becomes a gap in the document."""

    def __init__(self, code: str, cause: str) -> None:
        super().__init__(cause)
        self.code = code


class Stream:
    def __init__(self, source: Source, start: int = 0, end: int | None = None, tokens: Sequence[Token] = ()) -> None:
        self.source, self.position = source, start
        self.end = len(source.text) if end is None else end
        self.frames = [list(reversed(tokens))]  # one for each macro under way, its next token last
        self.last = Span(source, start, start)  # of the token read last
        self._work, self._paid = _MOST_WORK, start
        self._is_unbalanced = False

    def next(self) -> Token | None:
        frames = self.frames
        while len(frames) > 1 and not frames[-1]:
            frames.pop()
        if frames[-1]:
            token = frames[-1].pop()
        elif lexed := self._lexed():
            token, self.position = lexed, lexed.span.end
        else:
            return None
        self.last = token.span
        return token

    def peek(self) -> str:
        for frame in reversed(self.frames):
            if frame:
                return frame[-1].text
        return token.text if (token := self._lexed()) else ""

    def _lexed(self) -> Token | None:
        position = self.position
        while match := TOKEN.match(self.source.text, position, self.end):
            if match[1]:
                text = spelt(match[1])
            elif match[0].count("\n") > 1:
                text = PARAGRAPH
            elif ADDRESSED.match(match[0]):
                text = COMMENT
            else:
                position = match.end()
                continue
            return Token(text, Span(self.source, position, match.end()), position > self.position)
        return None

    @property
    def in_text(self) -> bool:
        """Whether the next token comes straight from the text."""
        return not any(self.frames)

    def raw(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Take characters without lexing them, as verbatim commands do."""
        match = pattern.match(self.source.text, self.position, self.end) if self.in_text else None
        if match:
            self.position = match.end()
        return match

    def push(self, tokens: Sequence[Token]) -> None:
        if len(tokens) > 1:
            self.spend("a command", len(tokens))
        self.frames[-1] += reversed(tokens)

    def enter(self, name: str, body: Sequence[Token]) -> None:
        """Go on with a macro's body."""
        if len(self.frames) > MAX_DEPTH:
            raise ScanError("limit", f"{name} is defined in terms of itself, or nested over {MAX_DEPTH} deep")
        self.frames.append(list(reversed(body)))

    def spend(self, name: str, work: int) -> None:
        self._work = min(_MOST_WORK, self._work + _WORK_PER_CHARACTER * max(0, self.position - self._paid)) - work
        self._paid = self.position
        if self._work < 0:
            self._work = _WORK_AFTER_REFUSAL
            raise ScanError("limit", f"{name} expands to more than {MAX_TOKENS} tokens")

    def accept(self, text: str) -> bool:
        return self.peek() == text and self.next() is not None

    def argument(self) -> list[Token]:
        """A group without its braces, or one token."""
        comments = []
        while self.peek() == COMMENT and (comment := self.next()):
            comments.append(comment)
        token = None if self.peek() in ("}", "$") else self.next()
        found = [] if token is None else self.until("}") if token.text == "{" else [token]
        self.push(comments)
        return found

    def optional(self, opener: str = "[", closer: str = "]") -> list[Token] | None:
        if not self.accept(opener):
            return None
        return self.until(closer, opener=opener if opener != closer else "", is_long=False)

    def until(self, *ending: str, opener: str = "", is_long: bool = True) -> list[Token]:
        """The tokens up to an ending that no braces enclose. The ending is read too."""
        found: list[Token] = []
        depth = nested = 0
        resume = None
        while token := self.next():
            text = token.text
            found.append(token)
            if depth == 0 and text == ending[-1] and tuple(last.text for last in found[-len(ending) :]) == ending:
                if not nested:
                    return found[: -len(ending)]
                nested -= 1
            elif text == PARAGRAPH and token.span.end == self.position and token.span.text.isspace():
                resume = resume or token.span
                if self._is_unbalanced or not is_long:
                    break
            else:
                nested += depth == 0 and text == opener
                depth += (text == "{") - (text == "}")
        # Only one search runs to the end of the text. The next paragraph is read as if nothing had happened.
        self._is_unbalanced |= token is None
        if resume:
            self.position, self.last = resume.start, resume
        raise ScanError("unclosed", f"{''.join(ending)} is missing")
