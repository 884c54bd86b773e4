"""Cut a formula into clauses and their members, so that one that cannot be read does not hide the others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from derive.errors import InputError, LimitError
from derive.tex import syntax as s
from derive.tex import vocabulary as v
from derive.tex.arrows import with_approaches
from derive.tex.cursor import nesting
from derive.tex.dots import without_dots
from derive.tex.grammar import Grammar
from derive.tex.layout import outermost, relations_in, rows_of
from derive.tex.lexemes import Lexeme, lexed
from derive.tex.limits import MAX_ITEMS, past
from derive.tex.source import Source, Span

_BETWEEN_TERMS = ("+", "-", "·", "×", "±", "/", "⊙", "*")
PREDICATE = re.compile(
    r"(?:is|are|has|have|be|form|partition(?= the))\b.*\w\.?|"
    r"(?:(?:real|square|mutually|jointly|pairwise|strictly|matrix|matrices|variables?"
    r"|vectors?|and|of|with|skew|symmetric|positive|semi|definite|semidefinite|p\.?s\.?d\.?|s\.?p\.?d\.?|invertible|non"
    r"|singular|nonsingular|orthogonal|orthonormal|diagonal|idempotent|full|column|row|rank|independent|identically"
    r"|distributed|uncorrelated|i\.?i\.?d\.?|random|constant|fixed|deterministic|convex|concave)(?:[ ,-]+|\.?$))+"
)
_SUBJECT_TO = re.compile(r"s\.? ?t\.?|subject to|such that")
_LABEL = re.compile(r"[(\[] *(?:(?:[A-Z]\.)?\d[\d.]*[a-d]?|[a-d]|i+|iv|(?:[*†] *|\\(?:star|ast|dagger) *)+) *[)\]]")
_OPTIMA = ("min", "max", "argmin", "argmax", "sup", "inf")


@dataclass
class _Run:
    """The lexemes of one clause."""

    lexemes: list[Lexeme]
    starts_row: bool
    constraints: list["_Run"] = field(default_factory=list)


def _awaits(lexemes: list[Lexeme]) -> bool:
    return (
        bool(lexemes)
        and (lexemes[-1].kind in ("relation", "operator") or lexemes[-1].is_sign(*_BETWEEN_TERMS))
        and not (lexemes[1:] and lexemes[-2].is_sign("^", "_"))
    )


def _leads_on(lexemes: list[Lexeme]) -> bool:
    return bool(lexemes) and (lexemes[0].kind == "relation" or lexemes[0].is_sign(*_BETWEEN_TERMS))


def _without_labels(row: list[Lexeme], source: Source) -> list[Lexeme]:
    """An equation's number, such as (2), (1a) or (∗), stands apart at either end of its row."""
    apart = [place for place, lexeme in outermost(row) if lexeme.is_sign("&", "gap")]
    for place in apart[-1:]:
        is_label = place + 1 < len(row) and _LABEL.fullmatch(source.text, row[place + 1].start, row[-1].end)
        before = [each for each in row[:place] if not each.is_sign("&", "gap")]
        if is_label and relations_in(before) and not _awaits(before):
            row = row[:place]
    for place in apart[:1]:
        is_label = 0 < place < len(row) - 1 and _LABEL.fullmatch(source.text, row[0].start, row[place - 1].end)
        if is_label and row[place].is_sign("gap") and not _leads_on(row[place + 1 :]):
            row = row[place + 1 :]
    return row


def _with_notes(row: list[Lexeme], source: Source) -> list[Lexeme]:
    """A note beside a step is prose, whatever mathematics it holds: one after &&, or one in brackets after a gap."""

    def as_note(rest: list[Lexeme]) -> Lexeme:
        words = re.sub(r"\\text\w*|\\mbox|[{}&]", "", source.text[rest[0].start : rest[-1].end])
        return Lexeme("prose", f"({words.strip('()[] ')})", rest[0].start, rest[-1].end)

    def is_text(lexeme: Lexeme) -> bool:
        return lexeme.kind == "prose" or (len(lexeme.text) > 3 and source.text.startswith(r"\text", lexeme.start))

    shown = [each for each in row if not each.is_sign("&", "gap")]
    is_indented = [each.text for each in row[:2]] == ["&", "gap"] and not (_leads_on(shown) or relations_in(shown))
    if is_indented and any(each.kind == "prose" and " " in each.text for each in shown):
        return [as_note(shown)]
    for place, lexeme in outermost(row):
        rest = [each for each in row[place + 1 :] if not each.is_sign("&", "gap")]
        if not (lexeme.is_sign("&", "gap") and relations_in(row[:place]) and rest) or _awaits(row[:place]):
            continue
        doubled = lexeme.is_sign("&") and row[place + 1].is_sign("&") and not _leads_on(rest)
        bracketed = rest[0].is_sign("(", "[") and rest[-1].is_sign(")", "]") and not any(outermost(rest))
        if (doubled or bracketed) and any(each.kind == "prose" for each in rest):
            return [*row[:place], as_note(rest)]
        if (
            bracketed
            and (rest[0].is_sign("(") or not lexeme.style)
            and (relations_in(rest[1:-1]) or rest[1].text == "∀")
        ):
            return [*row[:place], rest[0]._replace(kind="prose", text="for"), *rest[1 + (rest[1].text == "∀") : -1]]
        words = [each for each in rest if not each.is_sign("{", "}")]
        is_word = len(words) == 1 and words[0].kind == "name" and words[0].text.lower() not in v.CONSTANT_WORDS
        if (doubled or is_word) and words and is_text(words[0]) and not relations_in(rest):
            return [*row[:place], as_note(rest)]
    return row


def _is_value(words: Lexeme, before: list[Lexeme], after: list[Lexeme]) -> bool:
    """Whether text stands for a quantity, as in `\\text{test error} = …`, and does not join clauses."""
    if words.text in v.CONNECTIVES.values() or words.text.lower().strip(" ,:") in v.PROSE:
        return False
    after = [each for each in after[:3] if not each.is_sign("&")]
    return _awaits(before) or (
        not before and (_leads_on(after) or bool(after and nesting(after[0]) > 0 and " " not in words.text))
    )


def _parts(row: list[Lexeme]) -> Iterator[tuple[list[Lexeme], list[Lexeme]]]:
    """The runs of a row between separators, each after the separators that precede it. Prose is a run of its own."""
    run: list[Lexeme] = []
    separators: list[Lexeme] = []
    outside = dict(outermost(row))
    for place, lexeme in enumerate(row):
        following = row[place + 1 : place + 4]
        in_number = bool(following) and following[0].kind == "digit" and following[0].start == lexeme.end
        stops = lexeme.is_sign(",", ";", "gap", "&") or (lexeme.is_sign(".") and not in_number)
        is_arrow = lexeme.text == "to" and _joins_statements(run, row[place + 1 :])
        is_prose = is_arrow or (lexeme.kind == "prose" and not _is_value(lexeme, run, following))
        if place not in outside or lexeme.style == "braced" or not (stops or is_prose):
            run.append(lexeme)
        elif not (lexeme.is_sign("&", "gap") and _awaits(run)):
            if run:
                yield separators, run
                separators, run = [], []
            if is_prose:
                yield separators, [lexeme._replace(kind="prose", text="⇒") if is_arrow else lexeme]
            separators = [] if is_prose else [*separators, lexeme]
    if run:
        yield separators, run


def _joins_statements(before: list[Lexeme], after: list[Lexeme]) -> bool:
    return bool(relations_in(after)) and (not before or bool(relations_in(before)))


def _after_comma(run: list[Lexeme], comma: Lexeme, following: list[Lexeme]) -> bool:
    """Whether a comma parts the items of a list or the digits of a number, and not two clauses."""
    in_number = run[-1].kind == following[0].kind == "digit" and (run[-1].end, following[0].start) == comma[2:4]
    counted = all(lexeme.kind == "digit" for lexeme in following)
    is_condition = not relations_in(following) and {"perp", "|"} <= {lexeme.text for lexeme in run}  # X ⊥ Y | Z, W
    return (
        not relations_in(run)
        or in_number
        or counted
        or is_condition
        or following[0].is_sign("…")
        or run[-1].is_sign("…")
    )


def _is_between(run: list[Lexeme], following: list[Lexeme]) -> bool:
    """Whether the comma is that of 0 < a, b < 1."""
    shown = [each.text if each.kind == "relation" else each.kind for each in (*run[:1], *run[-2:], *following[:2])]
    is_alike = shown[:1] + shown[2:4] == ["digit", "name", "name"] and {*shown[1::3]} <= {"<", "<="}
    return is_alike and len(relations_in(run)) == 1 and len(relations_in(following)) < 2


def _continues_row(last: _Run, part: list[Lexeme], row: list[Lexeme], following: list[Lexeme]) -> bool:
    """Whether a row that starts without a relation is the rest of the member before it."""
    if _awaits(last.lexemes):
        return True
    if part[0].is_sign(*_BETWEEN_TERMS):
        return part[0].text != "-" or not relations_in(part if row[0].is_sign("&") else row)
    # "& E(θ) − E(ψ) \\ & \quad = …" starts a chain whose first member is too long to share its row.
    is_heading = [each.text for each in following[:3]] == ["&", "gap", "="] and row[1:2] != following[1:2]
    return row[0].is_sign("&") and not relations_in(part) and bool(relations_in(last.lexemes)) and not is_heading


def _runs(rows: list[list[Lexeme]], source: Source) -> list[_Run | Lexeme]:
    """The lexemes of each clause, and the prose between them."""
    found: list[_Run | Lexeme] = []
    aligned: _Run | None = None  # an aside, such as "since a = b", does not take over the chain that the rows align
    for row, following in zip(rows, [*rows[1:], []], strict=True):
        starts_row, implied, owner = True, False, None
        parts = list(_parts(_with_notes(_without_labels(row, source), source)))
        for (separators, part), (_, later) in pairwise([*parts, ([], [])]):
            if len(part) == 1 and part[0].kind == "prose":
                implied |= part[0].text in ("⇒", "⇔")
                found.append(part[0])
                continue
            last = aligned if starts_row else next((each for each in reversed(found) if isinstance(each, _Run)), None)
            comma = next((each for each in separators if each.text == ","), None)
            if last is None or (implied and part[0].kind != "relation"):
                joins = False
            elif part[0].kind == "relation":
                joins = True
            elif starts_row:
                joins = _continues_row(last, part, row, following)
            elif last is not found[-1] or any(each.is_sign(".", ";") for each in separators):
                joins = False
            elif comma:
                joins = _after_comma(last.lexemes, comma, part) or (
                    separators == [comma] and _is_between(last.lexemes, part)
                )
                part = [comma, *part] if joins else part
            else:
                is_column = (
                    bool(later) and later[0].kind == "relation" and any(each.is_sign("&") for each in separators)
                )
                starts_anew = bool(is_column or relations_in(part)) and bool(relations_in(last.lexemes))
                joins = not starts_anew or (_leads_on(part) and part[0].text != "-")
            if last and joins:
                repeated = part[0][:2] == last.lexemes[-1][:2] and _awaits(last.lexemes)  # on both sides of a break
                last.lexemes += part[repeated:]
            else:
                found.append(last := _Run(part, starts_row))
            if owner is None or (any(each.is_sign("&") for each in separators) and part[0].kind == "relation"):
                owner = last
            starts_row = implied = False
        aligned = owner or aligned
    return found


def _with_constraints(runs: list[_Run | Lexeme]) -> Iterator[_Run | Lexeme]:
    """What follows "s.t." belongs to the optimum before it."""
    optimum, collecting = None, False
    for item in runs:
        if isinstance(item, Lexeme):
            starts = optimum is not None and bool(_SUBJECT_TO.fullmatch(item.text.strip(" :,").lower()))
            collecting = starts or (collecting and item.text in ("and", "∀", "for", "for all"))
            if not collecting:
                yield item
        elif collecting and optimum and not any(lexeme.text in _OPTIMA for lexeme in item.lexemes):
            optimum.constraints.append(item)
        else:
            optimum = (
                item if any(lexeme.kind == "operator" and lexeme.text in _OPTIMA for lexeme in item.lexemes) else None
            )
            collecting = False
            yield item


def _member(source: Source, run: list[Lexeme], beside: Lexeme) -> s.Syntax:
    if not run:
        span = Span(source, beside.start, beside.start)
        return s.Unread(span, span.error(f"one side of this {source.text[beside.start : beside.end]} is missing"))
    try:
        member = Grammar(source, run).whole()
        return without_dots(member) if any(lexeme.is_sign("…") for lexeme in run) else member
    except LimitError:
        raise
    except InputError as error:
        return s.Unread(Span(source, run[0].start, run[-1].end), error.with_traceback(None))


def _constrained(item: s.Syntax, constraints: s.Items) -> s.Syntax:
    if isinstance(item, s.Sub) and s.operator_of(item) in _OPTIMA:
        return replace(item, items=item.items + constraints)
    return item.map_children(lambda child: _constrained(child, constraints))


def _chain(source: Source, run: _Run) -> s.Chain:
    lexemes, places = run.lexemes, relations_in(run.lexemes)
    bounds = zip([-1, *places], [*places, len(lexemes)], strict=True)
    members = [
        _member(source, lexemes[first + 1 : last], lexemes[min(last, len(lexemes) - 1)]) for first, last in bounds
    ]
    if run.constraints:
        constraints = tuple(_chain(source, each) for each in run.constraints)
        last = max((place for place, each in enumerate(members) if _constrained(each, constraints) != each), default=-1)
        span = members[last].span
        unattached = s.Unread(span, span.error("this optimum does not name its variable", r"Write it as in \min_w."))
        members[last] = _constrained(members[last], constraints) if last >= 0 else unattached
    signs = tuple(Span(source, lexemes[place].start, lexemes[place].end) for place in places)
    relations = tuple(lexemes[place].text for place in places)
    if relations[:1] == ("in",) and s.operator_of(s.factors_of(members[1])[0]) in ("argmin", "argmax"):
        relations = ("=", *relations[1:])  # an argmin is equal to any of its minimisers
    is_order = relations == ("in",) and s.stem_of(s.factors_of(members[1])[0]) in ("O", "o")
    if is_order and not s.stem_of(members[0])[:1].isupper():  # a capital may be in the orthogonal group
        relations = ("=",)
    if relations[:1] == ("=",) and lexemes[places[0]].style == "identically" and isinstance(members[0], s.Name | s.Sub):
        relations = (":=", *relations[1:])
    return s.Chain(
        Span(source, lexemes[0].start, lexemes[-1].end), tuple(members), relations, (), signs, run.starts_row
    )


def _merged_prose(runs: list[_Run | Lexeme]) -> list[_Run | Lexeme]:
    merged: list[_Run | Lexeme] = []
    for item in runs:
        last = merged[-1] if merged else None
        if isinstance(item, Lexeme) and isinstance(last, Lexeme) and (last.text + item.text).isascii():
            merged[-1] = item._replace(text=f"{last.text} {item.text}", start=last.start)
        else:
            merged.append(item)
    return merged


def clauses_of(source: Source) -> s.Items:
    """The chains, properties and remarks of a formula, in order."""
    lexemes = lexed(source).lexemes
    items = [each for each in lexemes if each.kind in ("relation", "prose") or each.is_sign(*"+-,;.", "gap", "row")]
    if len(items) > MAX_ITEMS:
        raise past(Span(source, *items[MAX_ITEMS][2:4]), "the number of terms and items", MAX_ITEMS)
    found: list[s.Syntax] = []
    for run in list(_with_constraints(_merged_prose(_runs(rows_of(lexemes), source)))):
        if isinstance(run, _Run):
            match found[-1:], chain := _chain(source, run):
                case [s.Property(owner=None) as said], s.Chain(members=(owner,)) if said.words.endswith(
                    (" of", " given")
                ):
                    found[-1] = replace(said, span=said.span.to(owner.span), owner=owner)
                case _:
                    found.append(chain)
            continue
        span, words = Span(source, run.start, run.end), run.text.strip(" (),").lower()
        last = found[-1] if found else None
        is_subject = isinstance(last, s.Chain) and last.relations in ((), ("in",))
        if not (is_subject and PREDICATE.fullmatch(words) and words not in ("and", "with", "of")):
            found.append(s.Remark(span, run.text))
            continue
        assert isinstance(last, s.Chain)
        subjects = s.listed(last.members[0])
        if not last.relations:
            found.pop()
            match found[-2:]:
                case [s.Chain(members=(other,)), s.Remark(words="and")]:
                    subjects = (*s.listed(other), *subjects)
                    del found[-2:]
        found.append(s.Property(last.span.to(span), subjects, words))
    return tuple(with_approaches(found))


def under_braces(source: Source) -> s.Items:
    """What each brace says with a label such as "= 0", if it can be read."""
    runs = (_Run([each for row in rows_of(lexemes) for each in row], False) for lexemes in lexed(source).braced)
    chains = (_chain(source, run) for run in runs if run.lexemes)
    return tuple(chain for chain in chains if chain.relations and not s.unread_in(chain))


@lru_cache(maxsize=1024)
def clauses(latex: str) -> s.Items:
    return clauses_of(Source(latex))
