"""Write out what dots stand for: a_1 + … + a_n is a sum, and x_1, …, x_n is a `Run`."""

import dataclasses
import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise, takewhile

from derive.tex import syntax as s


def _template(first: s.Syntax, last: s.Syntax, index: s.Name, holes: set[tuple[s.Numeral, s.Syntax]]) -> s.Syntax:
    """What two items share, with the index where they differ. Raises LookupError if they do not match."""
    if first == last:
        return first
    if isinstance(first, s.Numeral) and first.digits.isdigit():
        holes.add((first, last))
        return index
    if isinstance(last, s.Sup) and last.base == first:
        first = s.Sup(first.span, first, s.Numeral(first.span, "1"))
    if isinstance(first, s.Sub) and isinstance(last, s.Sub) and len(first.items) == 1 < len(last.items):
        last = dataclasses.replace(last, items=(s.joined_digits(last.items),))  # x₁₀ or x₂ₙ
    if type(first) is not type(last) or len(first.children) != len(last.children):
        raise LookupError
    others = iter(last.children)
    shared = first.map_children(lambda child: _template(child, next(others), index, holes))
    blank = s.Mark(first.span, "")
    if first.map_children(lambda _: blank) != last.map_children(lambda _: blank):
        raise LookupError
    return shared


def _run(first: s.Syntax, last: s.Syntax, index: s.Name) -> s.Run | None:
    holes: set[tuple[s.Numeral, s.Syntax]] = set()
    try:
        template = _template(first, last, index, holes)
    except LookupError:
        return None
    return s.Run(first.span.to(last.span), template, index, *holes.pop()) if len(holes) == 1 else None


def _value(item: s.Syntax, letter: int = 0) -> Fraction:
    """The value of arithmetic on whole numbers and one letter. Raises LookupError for anything else."""
    match s.unbracketed(item):
        case s.Numeral(digits=digits) if digits.isdigit():
            return Fraction(digits)
        case s.Name():
            return Fraction(letter)
        case s.Terms(items=items, signs=signs) if "±" not in signs:
            return sum(
                (_value(term, letter) * int(f"{sign}1") for term, sign in zip(items, signs, strict=True)), Fraction()
            )
        case s.Factors(items=items):
            return math.prod(
                (_value(factor, letter) for factor in items if not s.is_mark(factor, "·×")), start=Fraction(1)
            )
        case s.Sup(base=base, script=script) if (power := _value(script, letter)) in range(12):
            return _value(base, letter) ** int(power)
    raise LookupError


def _replaced(item: s.Syntax, old: s.Syntax, new: s.Syntax) -> s.Syntax:
    return new if item == old else item.map_children(lambda child: _replaced(child, old, new))


def _counted(run: s.Run, shown: list[Fraction]) -> s.Run | None:
    """The run whose first values are those shown: 1, 3, …, 2n − 1 is counted by n, and 2, 4, …, 100 in steps of 2."""
    span, letters = run.span, {part for part in run.last.walk() if isinstance(part, s.Name)}
    steps = {second - first for first, second in pairwise(shown)}
    if not letters and isinstance(run.last, s.Numeral) and run.last.digits.isdigit() and _value(run.last) < shown[-1]:
        return None
    is_linear = not any(isinstance(part, s.Sup) for part in run.last.walk())
    if steps <= {1} and (is_linear or not steps):
        return run
    with suppress(LookupError):
        for first in range(3) if len(letters) == 1 else ():
            if shown == [_value(run.last, first + place) for place in range(len(shown))]:
                letter = letters.pop()
                general = s.Group(span, "(", (_replaced(run.last, letter, run.index),))
                return s.Run(
                    span, _replaced(run.template, run.index, general), run.index, s.Numeral(span, str(first)), letter
                )
        if len(steps) == 1 and not letters and (step := min(steps)) > 1 and (_value(run.last) - shown[0]) % step == 0:
            multiple = s.Factors(span, (s.Numeral(span, str(step)), run.index))
            general = s.Group(span, "(", (s.Terms(span, (run.first, multiple), ("+", "+")),))
            last = s.Numeral(span, str((_value(run.last) - shown[0]) // step))
            return s.Run(span, _replaced(run.template, run.index, general), run.index, s.Numeral(span, "0"), last)
    return run if steps == {1} else None


def _progression(items: Sequence[s.Syntax]) -> tuple[int, int, s.Run] | None:
    """The first and the last place of the items that one run covers, and the run."""
    dots = next((place for place, item in enumerate(items) if s.is_mark(item, "…")), len(items))
    if not 0 < dots < len(items) - 1:
        return None
    taken = {part.stem for item in items for part in item.walk() if isinstance(part, s.Name)}
    index = s.Name(items[dots].span, next((letter for letter in "ijklrsq" if letter not in taken), "iota"))
    for last in reversed(range(dots + 1, min(dots + 3, len(items)))):
        if (nearest := _run(items[dots - 1], items[last], index)) is None:
            continue
        earlier = (_run(item, items[last], index) for item in reversed(items[:dots]))
        runs = [run for run in takewhile(lambda run: run and run.template == nearest.template, earlier) if run][::-1]
        if last > dots + 1 and not _precedes(items[last - 1], nearest):
            continue
        shown = [_value(run.first) for run in runs]
        # A leading 1 in a list of numbers, as in (1, 1, 2, …, n), is no part of the run.
        for skipped in range(1 + (len(shown) > 2)):
            if run := _counted(runs[skipped], shown[skipped:]):
                return dots - len(runs) + skipped, last, run
    return None


def _precedes(item: s.Syntax, run: s.Run) -> bool:
    """Whether the item is the last but one of the run."""
    span, one = run.span, s.Numeral(run.span, "1")
    before = s.Terms(span, (run.last, one), ("+", "-"))
    if isinstance(run.last, s.Numeral) and run.last.digits.isdigit():
        return item == _replaced(run.template, run.index, s.Numeral(span, str(int(run.last.digits) - 1)))
    return item in (
        _replaced(run.template, run.index, each) for each in (before, s.Group(span, "(", (before,), (), ")"))
    )


def _reduction(name: str, run: s.Run) -> s.Syntax:
    lower = s.Chain(run.span, (run.index, run.first), ("=",))
    head = s.Sup(run.span, s.Sub(run.span, s.Operator(run.span, name), (lower,)), run.last)
    return s.Group(run.span, "", (s.Factors(run.span, (head, s.Group(run.span, "", (run.template,)))),))


def _parted(item: s.Syntax) -> s.Items:
    """Dots need no comma or sign on both sides."""
    factors = s.factors_of(item)
    if factors[1:] and s.is_mark(factors[0], "…"):
        return factors[0], s.row_of(factors[1:])
    is_trailing = factors[1:] and s.is_mark(factors[-1], "…") and not isinstance(factors[-2], s.Mark | s.Numeral)
    return (s.row_of(factors[:-1]), factors[-1]) if is_trailing else (item,)


def _listed(items: Sequence[s.Syntax], vertical: bool = False) -> s.Items:
    items = [part for item in items for part in _parted(item)]
    values = {item for item in items if not s.is_mark(item, "…")}
    if (
        len(values) == 1 < len(items) - 1
        and len(set(items)) == 2
        and (digit := getattr(items[0], "digits", "?")) in "01"
    ):
        column = s.Numeral(span := items[0].span.to(items[-1].span), digit, bold=True)
        return (column if vertical else s.Sup(span, column, s.Mark(span, "⊤")),)
    if not (found := _progression(items)):
        return tuple(items)
    start, last, run = found
    return (*items[:start], dataclasses.replace(run, vertical=vertical), *items[last + 1 :])


def _in_any_order(items: s.Items) -> s.Items:
    """Conditions may count down, as in p(xₙ | xₙ₋₁, …, x₁)."""
    return min(_listed(items), _listed(items[::-1])[::-1], key=lambda found: any(s.is_mark(x, "…") for x in found))


def _table(table: s.Table) -> s.Table:
    rows: list[s.Syntax] = []
    for row in table.rows:
        if all(s.is_mark(cell, "…") for cell in row):
            rows.append(row[0])
        else:
            cells = _listed(row)
            rows.append(cells[0] if len(cells) == 1 and not isinstance(cells[0], s.Run) else _row(cells))
    stacked = _listed(rows, vertical=True)
    return s.Table(table.span, tuple(row.rows[0] if _is_row(row) else (row,) for row in stacked))  # type: ignore[attr-defined]


def _row(cells: s.Items) -> s.Table:
    return s.Table(cells[0].span.to(cells[-1].span), (cells,))


def _is_row(item: s.Syntax) -> bool:
    return isinstance(item, s.Table) and len(item.rows) == 1


def _calls_joined(items: s.Items) -> s.Items:
    """Each letter with the bracket after it, as one item."""
    found: list[s.Syntax] = []
    for item in items:
        if found and s.bracket_of(item) and (s.stem_of(found[-1]) or s.operator_of(found[-1])):
            item = s.Group(item.span, "", (s.row_of((found.pop(), item)),))
        found.append(item)
    return tuple(found)


def without_dots(item: s.Syntax) -> s.Syntax:
    """Dots whose pattern is not clear stay, and are refused later."""
    match item:
        case s.Chain(members=(s.Name() as index, s.Factors(span, (s.Numeral(), s.Mark(sign="…"), _) as ends))):
            item = dataclasses.replace(item, members=(index, s.Group(span, "", ends)))  # i = 1..n
        case s.Terms(items=items, signs=signs):
            parts = [(part, sign) for term, sign in zip(items, signs, strict=True) for part in _parted(term)]
            item = s.Terms(item.span, *zip(*parts, strict=True))
    item = item.map_children(without_dots)
    match item:
        case s.Terms(span, items, signs) if (found := _progression(items)) and len(
            set(signs[found[0] : found[1] + 1])
        ) == 1:
            start, last, run = found
            kept = (*items[:start], _reduction("sum", run), *items[last + 1 :])
            return s.Terms(span, kept, signs[: start + 1] + signs[last + 1 :])
        case s.Factors(_, items) if all(part.sign in "…·×" for part in items if isinstance(part, s.Mark)):
            items = tuple(part for part in items if not s.is_mark(part, "·×"))
            if (found := _progression(items)) or (found := _progression(items := _calls_joined(items))):
                return s.row_of((*items[: found[0]], _reduction("prod", found[2]), *items[found[1] + 1 :]))
        case s.Group(sections=[(_, items), *later]):
            given = [
                (sign if not place else ",", each)
                for sign, row in later
                for place, each in enumerate(_in_any_order(row))
            ]
            separators = tuple(sign for sign, _ in given)
            return dataclasses.replace(
                item, items=_listed(items), given=tuple(each for _, each in given), separators=separators
            )
        case s.Table(cases=False):
            return _table(item)
    return item
