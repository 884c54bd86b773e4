"""Cut a formula into clauses and their members, so that one that cannot be read does not hide the others."""

import re
from collections.abc import Iterator
from functools import lru_cache

from derive.errors import InputError, LimitError
from derive.old_reading import syntax as s
from derive.old_reading.cursor import nesting
from derive.old_reading.dots import without_dots
from derive.old_reading.grammar import Grammar
from derive.old_reading.limits import MAX_ITEMS, past
from derive.old_reading.source import Span
from derive.old_reading.tokens import Token, tokenise

PROPERTY = re.compile(
    r"(?:(?:is|are|has|have|an?|be|and|of|with|real|square|mutually|jointly|matrix|matrices|variables?|vectors?"
    r"|symmetric|positive|semi|definite|semidefinite|p\.?s\.?d\.?|s\.?p\.?d\.?|invertible|non|singular|nonsingular"
    r"|orthogonal|orthonormal|diagonal|idempotent|full|column|row|rank|independent|identically|distributed"
    r"|uncorrelated|i\.?i\.?d\.?|random|constant|fixed|deterministic)(?:[ ,-]+|\.?$))+"
)
_FILLERS = re.compile(r"(?:(?:is|are|has|have|an?|be|and|of|with)[ ,]*)+")


def _sign(token: Token, *signs: str) -> bool:
    return token.kind == "sign" and token.text in signs


def _with_laws(tokens: list[Token]) -> Iterator[Token]:
    """∼ with i.i.d. as its script."""
    skipped = 0
    for place, token in enumerate(tokens):
        if token.text == "~" and [later.text for later in tokens[place + 1 : place + 3]] in (["_", "{"], ["^", "{"]):
            skipped = next((end for end in range(place, len(tokens)) if _sign(tokens[end], "}")), place) + 1
            label = "".join(inner.text for inner in tokens[place + 3 : skipped - 1]).replace(".", "")
            yield token._replace(text=label) if label in ("iid", "ind") else token._replace(kind="unknown")
        elif place >= skipped:
            yield token


def _without_rules(tokens: list[Token]) -> list[Token]:
    """Drop the dashes in a matrix row that is drawn as − x₁ᵀ −."""
    dropped, start = set(), 0
    for place, token in enumerate(tokens):
        if token.kind in ("begin", "end") or _sign(token, "row"):
            if start and place - start > 2 and _sign(tokens[start], "-") and _sign(tokens[place - 1], "-"):
                dropped |= {start, place - 1}
            start = place + 1
    return [token for place, token in enumerate(tokens) if place not in dropped]


def _without_layout(tokens: list[Token]) -> list[Token]:
    """Drop alignment outside matrices, and read < x, y > and {} as they are meant."""
    kept: list[Token] = []
    tokens = list(_with_laws(tokens))
    depth = tables = angles = 0
    for token in _without_rules(tokens):
        tables += {"begin": 1, "end": -1}.get(token.kind, 0)
        last = kept[-1] if kept else None
        if (
            token.text == "<"
            and (last is None or last.kind == "relation" or _sign(last, *"+-(·{"))
            and any(later.text == ">" and later.start > token.start for later in tokens)
        ):
            token, angles = token._replace(kind="sign", text="⟨"), angles + 1
        elif token.text == ">" and angles:
            token, angles = token._replace(kind="sign", text="⟩"), angles - 1
        depth += nesting(token)
        if last and _sign(last, "{") and _sign(token, "}") and not (kept[1:] and _sign(kept[-2], "^", "_", "frac")):
            kept.pop()
        elif last and last.text == token.text == "perp":
            pass
        elif last and _sign(last, ":") and token.text == "=":
            kept[-1] = token._replace(text=":=")
        elif _sign(token, "row") and not tables and depth > 0:
            # Inside \substack a row parts conditions; inside brackets it only breaks the line.
            kept += [token._replace(text=",")] if any(_sign(earlier, "substack") for earlier in kept[-12:]) else []
        elif _sign(token, "gap") and (tables or depth > 0):
            pass
        elif not (_sign(token, "&") and not tables):
            kept.append(token)
    return kept


def _pieces(tokens: list[Token]) -> Iterator[tuple[list[Token], Token | None]]:
    """The runs of tokens between separators that stand outside all brackets, each with the separator after it."""
    run: list[Token] = []
    depth = 0
    for place, token in enumerate(tokens):
        depth = max(0, depth + nesting(token))
        following = tokens[place + 1] if place + 1 < len(tokens) else None
        scripted = bool(run) and _sign(run[-1], "^", "_")
        stop = _sign(token, ".") and not (following and following.kind == "digit")
        if depth or scripted or not (stop or token.kind == "prose" or _sign(token, ",", ";", "row", "gap")):
            run.append(token)
        else:
            yield run, token
            run = []
    yield run, None


def _relations_in(run: list[Token]) -> list[int]:
    depth, places = 0, []
    for place, token in enumerate(run):
        depth = max(0, depth + nesting(token))
        if token.kind == "relation" and not depth and not (place and _sign(run[place - 1], "^", "_")):
            places.append(place)
    return places


def _continues(run: list[Token], separator: Token, following: list[Token]) -> bool:
    """Whether what follows a separator belongs to the same clause."""
    if separator.text == ",":
        counted = all(token.kind == "digit" for token in following)
        return not _relations_in(run) or counted or _sign(following[0], "…") or _sign(run[-1], "…")
    dangling = run[-1].kind == "relation" or _sign(run[-1], *"+-·×")
    starts_anew = bool(_relations_in(following)) and following[0].kind != "relation"
    leads_on = following[0].kind == "relation" or (_sign(following[0], *"+-·×") and not starts_anew)
    return dangling or leads_on or (separator.text == "gap" and not _relations_in(run))


def _member(source: str, run: list[Token], beside: Token) -> s.Syntax:
    if not run:
        span = Span(source, beside.start, beside.end)
        return s.Unread(span, span.error(f"one side of this {span.text} is missing"))
    try:
        member = Grammar(source, run).whole()
        return without_dots(member) if any(_sign(token, "…") for token in run) else member
    except LimitError:
        raise
    except InputError as error:
        return s.Unread(Span(source, run[0].start, run[-1].end), error.with_traceback(None))


def _chain(source: str, run: list[Token]) -> s.Chain:
    places = _relations_in(run)
    bounds = zip([-1, *places], [*places, len(run)], strict=True)
    members = tuple(_member(source, run[first + 1 : last], run[min(last, len(run) - 1)]) for first, last in bounds)
    return s.Chain(Span(source, run[0].start, run[-1].end), members, tuple(run[place].text for place in places))


def _runs(tokens: list[Token]) -> list[list[Token] | Token]:
    """The tokens of each clause, and the prose between them."""
    found: list[list[Token] | Token] = []
    separator = None
    for run, after in _pieces(tokens):
        # A remark at the end of a line does not end the chain that the next line continues.
        earlier = [item for item in found if isinstance(item, list)]
        if (
            run
            and earlier
            and run[0].kind == "relation"
            and not any(item[1] in ("⇒", "⇔") for item in found[-1:] if isinstance(item, Token))
        ):
            earlier[-1] += run
        elif run and separator and found and isinstance(last := found[-1], list) and _continues(last, separator, run):
            last += [separator, *run] if separator.text == "," else run
        elif run:
            found.append(run)
        if after and after.kind == "prose":
            if not run and found and isinstance(prose := found[-1], Token) and (prose.text + after.text).isascii():
                after = after._replace(text=f"{prose.text} {after.text}", start=prose.start)
                found.pop()
            found.append(after)
        separator = after if run or not separator or (after and after.kind == "prose") else separator
    return found


@lru_cache(maxsize=1024)
def clauses(latex: str) -> s.Items:
    """The chains, properties and remarks of a formula, in order."""
    found: list[s.Syntax] = []
    tokens = tokenise(latex)
    separators = [
        token for token in tokens if token.kind in ("relation", "prose") or _sign(token, *"+-,;.", "gap", "row")
    ]
    if len(separators) > MAX_ITEMS:
        raise past(Span(latex, *separators[MAX_ITEMS][2:4]), "the number of terms and items", MAX_ITEMS)
    for run in _runs(_without_layout(tokens)):
        if isinstance(run, list):
            found.append(_chain(latex, run))
            continue
        span, words = Span(latex, run.start, run.end), run.text.strip(" (),").lower()
        last = found[-1] if found else None
        if isinstance(last, s.Chain) and PROPERTY.fullmatch(words) and not _FILLERS.fullmatch(words):
            subject = last.members[0]
            subjects = subject.items if isinstance(subject, s.Group) and not subject.opening else (subject,)
            if not last.relations:
                found.pop()
                match found[-2:]:
                    case [s.Chain(members=(other,)), s.Remark(words="and")]:
                        subjects = (*(other.items if isinstance(other, s.Group) else (other,)), *subjects)
                        del found[-2:]
            found.append(s.Property(last.span.to(span), subjects, words))
        else:
            found.append(s.Remark(span, run.text))
    return tuple(found)
