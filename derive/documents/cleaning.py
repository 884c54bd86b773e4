"""Remove what only changes how a formula looks, and spell each relation in one way."""

import re
from collections.abc import Sequence

from derive.documents.tokens import Token, argument, at, joined, optional, placed


def _commands(names: str) -> set[str]:
    return {"\\" + name for name in names.split()}


_SPACES = {"~", r"\,", r"\;", r"\:"}
_DROPPED = {"~", "$", "\u200b"} | _commands(
    ", ; : ! > / nonumber notag displaystyle textstyle scriptstyle limits nolimits tiny scriptsize footnotesize small "
    "normalsize large Large LARGE huge Huge qedhere qed square blacksquare checkmark allowbreak pause hfill relax "
    "thinspace enspace medspace thickspace space strut mathstrut xspace protect displaybreak centering noindent"
)
_DROPPED_WITH_ARGUMENT = _commands(
    "label tag color phantom hphantom vphantom vspace eqref ref cite footnote require numberthis htmlClass class"
)
_UNWRAPPED = _commands(
    "boxed fbox ensuremath cancel bcancel xcancel smash mathclap mathrlap mathllap lefteqn shoveleft shoveright "
    "mathrel mathbin mathord alert bbox"
)
_UNWRAPPED_AFTER_ARGUMENT = _commands("textcolor colorbox mathcolor cancelto")
_BRACES = _commands("underbrace overbrace underbracket overbracket")
_SIZES = re.compile(r"\\[bB]igg?[lrm]?")
_SWITCHES = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\it": r"\mathit", r"\sf": r"\mathsf"}
_SPELLINGS = {
    r"\le": r"\leq \leqslant \leqq ≤ ⩽",
    r"\ge": r"\geq \geqslant \geqq ≥ ⩾",
    r"\ne": r"\neq ≠",
    "<": r"\lt",
    ">": r"\gt",
    r"\coloneqq": r"\triangleq \coloneq \doteq \defeq \eqdef ≝ ≜ ≔",
    r"\approx": r"\simeq \cong \approxeq ≈",
    r"\sim": r"∼ \thicksim",
    r"\in": "∈",
    r"\propto": "∝",
    r"\equiv": "≡",
    r"\leftarrow": r"\gets \longleftarrow ←",
    r"\to": r"\rightarrow \longrightarrow →",
    r"\implies": r"\Rightarrow \Longrightarrow \therefore \iff \Leftrightarrow \Longleftrightarrow ⇒ ⟹ ⇔ ⟺ ∴",
    r"\quad": r"\qquad \because",
    r"\forall": "∀",
    r"\dot": r"\mathring",
    r"\dots": r"\ldots \cdots \dotsc \dotsb \hdots … ⋯",
    r"\\": r"\cr \newline",
    "_": r"\_",
    "-": "− –",
    ",": "，",
}
_SPELT = {written: usual for usual, others in _SPELLINGS.items() for written in others.split()}
_PAIRS = {":=": r"\coloneqq", "=:": r"\eqqcolon", r"\not=": r"\ne", "!=": r"\ne", "==": "=", "=>": r"\implies",
          "<=": r"\le", ">=": r"\ge"}  # fmt: skip
_LENGTH = re.compile(r"-?[\d.]+ ?(?:pt|em|ex|mm|cm|in)|.*skip.*|.*jot")


def cleaned(tokens: Sequence[Token]) -> list[Token]:
    pending, result, place = list(tokens), [], 0
    if sum((token == r"\lvert") - (token == r"\rvert") for token in tokens):  # one of them serves for both sides
        pending = [token.becomes("|")[0] if token in (r"\lvert", r"\rvert") else token for token in pending]
    while place < len(pending):
        token = pending[place]
        if rewritten := _rewrite(pending, place):
            new, end = rewritten
            if end < len(pending) and not new:
                pending[end] = Token(pending[end], pending[end].line, True)
            pending[place:end] = new
        else:
            result.append(token)
            place += 1
    return result


def _rewrite(tokens: Sequence[Token], place: int) -> tuple[list[Token], int] | None:
    """What replaces the tokens from `place` on, and where they end."""
    token, following = tokens[place], at(tokens, place + 1)
    start = place + 1 + (following == "*")
    if all(at(tokens, place + step) in _SPACES for step in range(3)):
        return token.becomes(r"\quad"), place + 3
    if token in ("^", "_") and following == "{" and set(script := argument(tokens, place + 1)[0]) <= _SPACES:
        return [], place + len(script) + 3
    if token in _DROPPED:
        return [], place + 1
    if token in _SPELT:
        return token.becomes(_SPELT[token]), place + 1
    if token + following in _PAIRS and not tokens[place + 1].spaced:
        return token.becomes(_PAIRS[token + following]), place + 2
    if token == "<" and (closing := _angle_closing(tokens, place)):
        return [*token.becomes(r"\langle"), *tokens[place + 1 : closing], *token.becomes(r"\rangle")], closing + 1
    if token == following == at(tokens, place + 2) == ".":
        return token.becomes(r"\dots"), place + 3
    if token in _DROPPED_WITH_ARGUMENT:
        return [], argument(tokens, optional(tokens, start)[1])[1]
    if token == r"\hspace":
        return token.becomes(r"\quad"), argument(tokens, start)[1]
    if token in _UNWRAPPED:
        return argument(tokens, optional(tokens, start)[1])
    if token in _UNWRAPPED_AFTER_ARGUMENT:
        return argument(tokens, argument(tokens, optional(tokens, start)[1])[1])
    if token in _BRACES:
        body, end = argument(tokens, start)
        if at(tokens, end) in ("_", "^"):
            end = argument(tokens, end + 1 + (at(tokens, end + 1) in (r"\text", r"\mathrm", r"\substack")))[1]
        return body, end
    if token in (r"\overset", r"\stackrel", r"\underset"):
        return _stacked(tokens, place)
    if _SIZES.fullmatch(token):
        return argument(tokens, place + 1)
    if token == r"\\" and (length := optional(tokens, start))[0] and _LENGTH.fullmatch(joined(length[0])):
        return [token], length[1]
    if token == "{" and following in _SWITCHES:
        body, end = argument(tokens, place)
        return [*token.becomes(_SWITCHES[following] + "{"), *body[1:], *token.becomes("}")], end
    if token == "{" and following in ("=", r"\color", "}") and at(tokens, place - 1) in ("", "&", "=", "+", "-", r"\\"):
        body, end = argument(tokens, place)
        return (body, end) if at(tokens, end) not in ("^", "_") else None
    # A bracket that spans two rows is closed and opened again with invisible ones.
    if token == r"\right" and following == "." and _beside_break(tokens, place + 2, 1):
        return [], place + 2
    if token == r"\left" and following == "." and _beside_break(tokens, place - 1, -1):
        return [], place + 2
    return None


def _angle_closing(tokens: Sequence[Token], place: int) -> int:
    """The place of the > that makes this < the start of an inner product, or 0."""
    ahead: list[str] = list(tokens[place : place + 60])
    opens = at(tokens, place - 1) in ("", "=", "+", "-", "(", "{", "/", r"\left")
    return place + ahead.index(">") if opens and ">" in ahead and "," in ahead[: ahead.index(">")] else 0


def _beside_break(tokens: Sequence[Token], place: int, direction: int) -> bool:
    while at(tokens, place) in {"&", "+", "-", r"\quad", r"\qquad", *_DROPPED}:
        place += direction
    return at(tokens, place) == r"\\"


def _stacked(tokens: Sequence[Token], place: int) -> tuple[list[Token], int]:
    """A note over a relation goes, unless it makes a definition. Limits under an operator become its subscript."""
    token = tokens[place]
    note, end = argument(tokens, place + 1)
    base, end = argument(tokens, end)
    if base == ["="] and re.search(r"def|Delta|triangle", joined(note)):
        return token.becomes(r"\coloneqq"), end
    if base == [r"\sim"] and "iid" in joined(note).replace(".", ""):
        return token.becomes(r"\iid"), end
    if token == r"\underset" and re.search(r"min|max|sum|prod|lim|E", joined(base)):
        return [*base, *token.becomes("_{"), *note, *token.becomes("}")], end
    return placed(base, token), end
