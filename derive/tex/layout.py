"""Undo the ways in which authors lay a formula out, so that only its rows, gaps and brackets are left."""

import itertools
from collections.abc import Iterator, Sequence

from derive.tex.cursor import nesting
from derive.tex.lexemes import Lexeme


def outermost(lexemes: Sequence[Lexeme]) -> Iterator[tuple[int, Lexeme]]:
    """Those that no bracket encloses, and that are no script, with their places."""
    depth = 0
    for place, lexeme in enumerate(lexemes):
        change = nesting(lexeme)
        if not (depth or change or (place and lexemes[place - 1].is_sign("^", "_"))):
            yield place, lexeme
        depth = max(0, depth + change)


def relations_in(lexemes: Sequence[Lexeme]) -> list[int]:
    return [place for place, lexeme in outermost(lexemes) if lexeme.kind == "relation"]


def _closing(lexemes: Sequence[Lexeme], opening: int) -> int:
    depth = 0
    for place in range(opening, len(lexemes)):
        depth += nesting(lexemes[place])
        if depth <= 0:
            return place
    return len(lexemes) - 1


def _without_environments(lexemes: list[Lexeme]) -> list[Lexeme]:
    """Alignments go. So does an array or a brace round whole equations, which makes no matrix."""
    kept: list[Lexeme] = []
    in_note = False
    for lexeme in lexemes:
        if lexeme.style == "layout":
            # A note of several lines stays in its row.
            in_note = lexeme.kind == "begin" and len(kept) > 1 and kept[-1].is_sign("&") and kept[-2].is_sign("&")
        elif not (in_note and lexeme.is_sign("&", "row")):
            kept.append(lexeme)
    while kept and kept[-1].is_sign(".", ",", "row", "gap") and not (kept[1:] and kept[-2].is_sign("^", "_")):
        kept.pop()
    while len(kept) > 2 and (kept[0].text in ("array", "cases") or kept[-1].is_sign("right.")):
        inner = kept[1:-1]
        if _closing(kept, 0) < len(kept) - 1 or not (relations_in(inner) or inner[0].kind == "begin"):
            break
        cells = next((place for place, each in outermost(inner) if each.is_sign("&")), len(inner))
        if kept[0].text == "cases" and min(relations_in(inner), default=0) > cells + 1:
            break  # values with their conditions
        kept = inner
    return kept


def _with_laws(lexemes: list[Lexeme]) -> Iterator[Lexeme]:
    """∼ with i.i.d. as its script."""
    skipped = 0
    for place, lexeme in enumerate(lexemes):
        if lexeme.text == "~" and [later.text for later in lexemes[place + 1 : place + 3]] in (["_", "{"], ["^", "{"]):
            skipped = _closing(lexemes, place + 2) + 1
            label = "".join(inner.text for inner in lexemes[place + 3 : skipped - 1]).replace(".", "")
            yield lexeme._replace(text=label) if label in ("iid", "ind") else lexeme._replace(kind="unknown")
        elif place >= skipped:
            yield lexeme


def _without_rules(lexemes: list[Lexeme]) -> list[Lexeme]:
    """Drop the dashes in a matrix row that is drawn as − x₁ᵀ −, and the invisible brackets at a line break."""
    dropped, start = set(), 0
    for place, lexeme in enumerate(lexemes):
        if lexeme.kind in ("begin", "end") or lexeme.is_sign("row"):
            if start and place - start > 2 and lexemes[start].is_sign("-") and lexemes[place - 1].is_sign("-"):
                dropped |= {start, place - 1}
            start = place + 1
        for step, invisible in ((-1, "right."), (1, "left.")) if lexeme.is_sign("row") else ():
            near = place + step
            while 0 <= near < len(lexemes) and lexemes[near].is_sign("&", "gap", "+", "-", "·", "×", invisible):
                dropped |= {near} if lexemes[near].text == invisible else set()
                near += step
    return [lexeme for place, lexeme in enumerate(lexemes) if place not in dropped]


def _is_pair(ahead: list[Lexeme]) -> bool:
    """Whether `x, y >` comes next, and no value after it for the > to compare."""
    end = next(iter(relations_in(ahead)), None)
    if end is None or ahead[end].text != ">" or sum(each.is_sign(",") for _, each in outermost(ahead[:end])) != 1:
        return False
    after = ahead[end + 1 : end + 3]
    is_subtracted = len(after) == 2 and after[0].is_sign("-") and after[1].kind != "digit"
    return not after or after[0].kind == "relation" or after[0].is_sign(*"+^)}/") or is_subtracted


def _with_angles(lexemes: list[Lexeme]) -> Iterator[Lexeme]:
    """< x, y > is an inner product where a value is missing before it or after it."""
    last, angles = None, 0
    for place, lexeme in enumerate(lexemes):
        opens = last is None or last.kind in ("relation", "operator") or last.is_sign(*"+-(·{/&")
        opens = opens or (lexeme.text == "<" and _is_pair(lexemes[place + 1 : place + 40]))
        is_comparison = (
            last is not None
            and last.is_sign("&")
            and not any(later.is_sign(",") for later in lexemes[place : place + 12])
        )
        if lexeme.text == "<" and opens and not is_comparison and any(later.text == ">" for later in lexemes[place:]):
            lexeme, angles = lexeme._replace(kind="sign", text="⟨"), angles + 1
        elif lexeme.text == ">" and angles:
            lexeme, angles = lexeme._replace(kind="sign", text="⟩"), angles - 1
        yield (last := lexeme)


def _without_empty_groups(lexemes: list[Lexeme]) -> list[Lexeme]:
    """Braces that only colour or space a sign, and signs that are typed in two parts."""
    kept: list[Lexeme] = []
    for lexeme in lexemes:
        kept.append(lexeme)
        match [each.text if each.kind in ("sign", "relation") else each.kind for each in kept[-4:]]:
            case [*_, "^" | "_", "{", "}"]:
                del kept[-3:]
            case [*before, "{", "}"] if before[-1:] != ["frac"]:
                del kept[-2:]
            case [*before, "{", "=" | "+" | "-" | "," | "·" | "×", "}"] if before[-1:] not in (["^"], ["_"]):
                kept[-3:] = [kept[-2]._replace(start=kept[-3].start, end=lexeme.end, style="braced")]
            case [*_, "{", "(" | ")" | "[" | "]", "}"]:  # as in \Big{(}
                kept[-3:] = [kept[-2]._replace(start=kept[-3].start, end=lexeme.end)]
            case ["{", "^" | "_", "digit" | "name", "}"] if kept[4:] and kept[-5].kind == "name":  # as in W{^1}
                kept[-4:] = kept[-3:-1]
            case [*_, "perp", "perp"]:
                kept.pop()
            case [*_, ":", "="]:
                kept[-2:] = [lexeme._replace(text=":=")]
    return kept


def _with_dot_products(lexemes: list[Lexeme]) -> list[Lexeme]:
    """The full stop of w.x is a product, unlike that of i.e. or one that ends a sentence."""
    found = list(lexemes)
    for place, stop in enumerate(lexemes[1:-1], 1):
        if stop.is_sign(".") and sum(each.is_sign(".") for each in lexemes[max(0, place - 2) : place + 3]) == 1:
            before, after = lexemes[place - 1], lexemes[place + 1]
            is_between = (before.kind == "name" or before.is_sign(*")}")) and (
                after.kind == "name" or after.is_sign("(")
            )
            if is_between and stop.start - before.end == after.start - stop.end < 2:
                found[place] = stop._replace(text="^" if after.text == "T" else "·")  # X.T, as in NumPy
    return found


def rows_of(lexemes: list[Lexeme]) -> list[list[Lexeme]]:
    """A row that leaves a bracket open takes in the next, unless that one starts a new step."""
    lexemes = list(_with_laws(_without_environments(_with_dot_products(lexemes))))
    lexemes = _without_empty_groups(list(_with_angles(_without_rules(lexemes))))
    rows: list[list[Lexeme]] = [[]]
    opened: list[Lexeme] = []
    for place, lexeme in enumerate(lexemes):
        row, in_table = rows[-1], any(each.kind == "begin" for each in opened)
        if lexeme.is_sign("row") and not in_table:
            if any(earlier.is_sign("substack") for earlier in row[-40:]) and opened and opened[-1].text == "{":
                row.append(lexeme._replace(text=","))
            elif not opened or _starts_step(lexemes[place + 1 : place + 80]):
                rows.append([])
                opened.clear()
        elif lexeme.is_sign("gap") and opened:
            parts_items = opened[-1].text in "[(" and not (in_table or lexeme.style or row[-1].is_sign("gap"))
            row += [lexeme] * parts_items
        elif not (lexeme.is_sign("&") and opened and not in_table):
            repeated = row and row[-1].is_sign("+", "·", "×") and lexeme.is_sign(row[-1].text)
            if not (repeated and lexemes[place - 1] is not row[-1]):  # on both sides of a break
                row.append(lexeme)
            if nesting(lexeme) > 0:
                opened.append(lexeme)
            elif nesting(lexeme) < 0 and opened:
                opened.pop()
    return rows


def _starts_step(ahead: Sequence[Lexeme]) -> bool:
    for first, second in itertools.pairwise(ahead):
        if first.is_sign("row"):
            break
        if {"&"} & {first.text, second.text} and "relation" in (first.kind, second.kind):
            return True
    return False
