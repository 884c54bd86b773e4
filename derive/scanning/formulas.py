"""Read one formula: expand it up to its closing delimiter, and leave none of TeX's machinery in it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from derive.errors import InputError, LimitError
from derive.scanning import conditionals, definitions, overlays, packages
from derive.scanning.definitions import CLOSES, OPENS, take
from derive.scanning.expansion import Expander, Primitives
from derive.scanning.macros import NO_VALUE, TRUE, arguments, items, stream_of, texts
from derive.scanning.stream import COMMENT, MAX_TOKENS, PARAGRAPH, ScanError
from derive.tex.lexer import Token, joined, placed

INTERTEXT = r"\intertext"
PROSE_AHEAD = re.compile(r"\s*(?:#+ |\\(?:sub)*section\b|[A-Z][a-z]+,? [a-z]{2}|(?:[A-Za-z][a-z]+[,.:]?\s+){3})")
_PRIMITIVES = Primitives()
_PLAIN = r"\plain@"
_TEXT = frozenset(
    packages.commands("text textrm textit textbf textsf texttt textnormal textup textsc emph mbox hbox fbox")
)
_NAMES = frozenset(packages.commands("label tag ref eqref cite footnote"))  # whose argument is no mathematics
_MACHINERY = frozenset(packages.commands("relax begingroup endgroup ensuremath ( ) [ ] unboldmath"))
_STYLED = frozenset(packages.commands("color textcolor colorbox textbf textit emph"))  # beamer gives them overlays


@_PRIMITIVES.named("@plain")
def _plain(tex: Expander, token: Token) -> None:
    """The command that follows, as LaTeX has it, where a package has wrapped it."""
    if name := tex.stream.next():
        tex.meanings[_PLAIN] = name.text
        tex.stream.push([name._replace(text=_PLAIN)])


@_PRIMITIVES.named("@derivative")
def _derivative(tex: Expander, token: Token) -> None:
    """A derivative whose variables, and their orders, are lists."""
    sign, star, options, function, variables = take(tex, "m m m m m", token)
    listed = items(variables) or [[]]
    written = re.sub(r"^ord(?:er)?=|[{}]", "", "".join(texts(options)).replace(NO_VALUE, ""))
    orders = [*filter(None, written.split(",")), *["1"] * len(listed)][: len(listed)]
    if not all(re.fullmatch(r"[0-9]{1,2}" if len(orders) > 1 else r"\w+", order) for order in orders):
        tex.stream.push(placed(r"\derivativeoptions", token))
        return
    total = orders[0] if len(orders) == 1 else str(sum(map(int, orders)))

    def power(order: str) -> list[Token]:
        return placed(f"^{{{order}}}" * (order != "1"), token)

    below = [part for variable, order in zip(listed, orders, strict=True) for part in (*sign, *variable, *power(order))]
    inside, behind = ([], function) if texts(star) == (TRUE,) else (function, [])
    fraction = [*placed(r"\frac{", token), *sign, *power(total), *inside, *placed("}{", token), *below]
    tex.stream.push([*fraction, *placed("}", token), *behind])


@dataclass
class Reading:
    """One formula while it is read."""

    tex: Expander
    closer: str  # or nothing, to read all that the stream holds
    is_display: bool = False
    find: Callable[[str], Iterable[Token]] | None = None  # the tokens of a file that the formula includes
    tokens: list[Token] = field(default_factory=list)
    comments: list[Token] = field(default_factory=list)
    interruption: list[Token] | None = None  # the text of an \intertext, at which the reading stopped

    def read(self) -> None:
        tex = self.tex
        outer = tex.in_math, tex.in_formula
        tex.in_math = tex.in_formula = True
        kept, frames = tex.open_group(), len(tex.stream.frames)
        try:
            self._mathematics(self.closer, is_outermost=True)
        except ScanError as error:
            if error.code != "unclosed":
                self._pass_the_rest(frames)
            raise
        finally:
            tex.close_groups(kept)
            tex.in_math, tex.in_formula = outer

    def _pass_the_rest(self, frames: int) -> None:
        stream = self.tex.stream
        del stream.frames[frames:]
        while (token := stream.next()) and token.text != PARAGRAPH and not self._closes(token, self.closer):
            pass

    def _closes(self, token: Token, closer: str) -> bool:
        return token.text == "$" and self.tex.stream.accept("$") if closer == "$$" else token.text == closer

    def _next(self) -> Token | None:
        tex = self.tex
        while token := tex.next():
            if token.text == COMMENT:
                self.comments.append(token)
            elif token.text == PARAGRAPH:
                stream = tex.stream
                is_over = stream.in_text and PROSE_AHEAD.match(stream.source.text, stream.position, stream.end)
                if self.closer and (is_over or not self.is_display):
                    stream.push([token])
                    return None
            elif len(self.tokens) > MAX_TOKENS:
                raise ScanError("limit", f"the formula expands to more than {MAX_TOKENS} tokens")
            else:
                return token
        return None

    def _mathematics(self, closer: str, is_outermost: bool = False) -> None:
        tex, tokens = self.tex, self.tokens
        groups: list[int] = []
        nested = 0  # environments of the closer's own name
        while token := self._next():
            text = token.text
            if not groups and not nested and self._closes(token, closer):
                return
            if text == "{":
                groups.append(tex.open_group())
            elif text == "}" and groups:
                tex.close_groups(groups.pop())
            elif text == closer != "$" and not nested:
                return  # with a brace left open, which the reader will point at
            elif text == "$":
                continue
            elif text[0] == "\\":
                nested += (text.replace(r"\begin", r"\end", 1) == closer != text) - (text == closer)
                if text == INTERTEXT and is_outermost and not groups:
                    self.interruption = tex.stream.argument()
                    return
                if self._command(token):
                    continue
            tokens.append(token)
        if closer:
            raise ScanError("unclosed", f"{closer} is missing before the text goes on")

    def _command(self, token: Token) -> bool:
        """Deal with a command that needs more than copying."""
        stream, text = self.tex.stream, token.text
        if conditionals.is_foreign(self.tex, text):
            self.tex.conditions.append(False)
        if text == "\\\\" and stream.peek() == "*" and (mark := stream.next()):  # it forbids a page break
            stream.push([mark] * mark.spaced)
        if text in _STYLED:
            stream.optional("<", ">")
        if text == r"\ensuremath":
            body = stream.argument()
            is_script = len(body) > 1 and texts(self.tokens[-1:]) in (("^",), ("_",))
            stream.push([*placed("{", token), *body, *placed("}", token)] if is_script else body)
        elif text == r"\input" and self.find:
            stream.enter(text, list(islice(self.find(self.tex.word()), MAX_TOKENS + 1)))
        elif text in _TEXT and stream.accept("{"):
            self._text(token)
        elif text in _NAMES:
            star = placed("*", token) if stream.accept("*") else []
            stream.optional()
            name = [part for part in stream.argument() if part.text != "$"]
            last = Token("}", token.span.to(stream.last))
            self.tokens += [token, *star, *placed("{", token), *name, last]
        else:
            return text in _MACHINERY or text.startswith((OPENS, CLOSES))
        return True

    def _text(self, command: Token) -> None:
        r"""Text, up to its closing brace. Mathematics in it is lifted out: `\text{if $x$}` is `\text{if }x`."""
        tex, tokens = self.tex, self.tokens
        opening = [command, Token("{", tex.stream.last)]
        first = start = len(tokens)
        tokens += opening
        depth, is_bold, is_split = 0, False, False
        tex.in_math = False
        with tex.deeper():
            while (token := self._next()) and (token.text != "}" or depth):
                depth += (token.text == "{") - (token.text == "}")
                if token.text in ("$", r"\(", r"\ensuremath"):
                    self._end_text(start, [token._replace(text="}")] * (depth + 1))
                    is_split = tex.in_math = True
                    tokens += placed(r"\boldsymbol{" * is_bold, token)
                    if token.text == r"\ensuremath":
                        tex.stream.push([*tex.stream.argument(), token._replace(text="$")])
                    self._mathematics(r"\)" if token.text == r"\(" else "$")
                    tokens += placed("}" * is_bold, token)
                    tex.in_math, start = False, len(tokens)
                    tokens += [Token(text, tex.stream.last) for text in (command.text, *"{" * (depth + 1))]
                elif token.text == r"\boldmath":
                    is_bold = True
                else:
                    tokens.append(token)
        tex.in_math = True
        if token is None:
            raise ScanError("unclosed", f"{command.text}{{ is not closed")
        if not is_split:
            tokens.append(token)
            return
        self._end_text(start, [token])
        if texts(tokens[first - 1 : first]) in (("^",), ("_",)):
            tokens[first:] = [*placed("{", command), *tokens[first:], *placed("}", token)]

    def _end_text(self, start: int, braces: list[Token]) -> None:
        if all(token.text in "{}" for token in self.tokens[start + 1 :]):
            del self.tokens[start:]
        else:
            self.tokens += braces


def finished(tokens: Sequence[Token]) -> Iterator[tuple[Token, ...]]:
    """The formula without its outermost environment; more than once, if slides show different steps in its place."""
    for shown in overlays.slides(tokens):
        while shown and (name := environment(shown[0].text)) in packages.DISPLAYS and _is_whole(shown):
            stream = stream_of(shown[1:-1])
            values = arguments(packages.parameters(packages.DISPLAYS[name]), stream, shown[0].span)
            shown = stream.frames[0][::-1]
            if name in ("aligned", "gathered") and re.fullmatch(r"\[[tbc]\]", "".join(texts(shown[:3]))):
                shown = shown[3:]
            if name.startswith("empheq"):
                shown = [*_left_side(values[0]), *shown]
        yield tuple(shown)


def _left_side(options: Sequence[Token]) -> list[Token]:
    """What `left=` puts before the rows. More than a brace is not understood, and must not vanish."""
    left = re.search(r"left\s*=([^,]*)", joined(options))
    return (
        placed(r"\empheqleft", options[0])
        if left and re.sub(r"\\\w*(?:brace|empheq)\w*|[{}\s]|\\.", "", left[1])
        else []
    )


def environment(text: str) -> str:
    return text[7:-1] if text.startswith(r"\begin{") else ""


def _is_whole(tokens: Sequence[Token]) -> bool:
    depth = 0
    for count, token in enumerate(tokens, 1):
        depth += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        if depth == 0:
            return count == len(tokens)
    return False


def expander() -> Expander:
    return Expander(definitions.PRIMITIVES | conditionals.PRIMITIVES | overlays.PRIMITIVES | _PRIMITIVES)


def expanded(tokens: Iterable[Token]) -> list[Token]:
    """A formula that stands in no document, with the commands of packages and common shorthands as plain LaTeX."""
    tex = expander()
    tex.stream = stream_of(list(tokens))
    reading = Reading(tex, "")
    try:
        reading.read()
        if reading.interruption is not None:
            raise ScanError("macro", rf"{INTERTEXT} parts two formulas; give one at a time")
        return list([*finished(reading.tokens)][-1])
    except ScanError as error:
        raise (LimitError if error.code == "limit" else InputError)(str(error)) from None
