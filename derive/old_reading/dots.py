"""Write out what dots stand for: a_1 + … + a_n is a sum, and x_1, …, x_n is a `Run`."""

import dataclasses
from collections.abc import Sequence

from derive.old_reading import syntax as s


def _template(first: s.Syntax, last: s.Syntax, index: s.Name, holes: set[tuple[s.Numeral, s.Syntax]]) -> s.Syntax:
    """What two items share, with the index where they differ. Raises LookupError if they do not match."""
    if first == last:
        return first
    if isinstance(first, s.Numeral) and first.digits.isdigit():
        holes.add((first, last))
        return index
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


def _progression(items: Sequence[s.Syntax]) -> tuple[int, int, s.Run] | None:
    """The first and the last place of the items that one run covers, and the run."""
    dots = next((place for place, item in enumerate(items) if s.is_mark(item, "…")), len(items))
    if dots + 1 >= len(items):
        return None
    taken = {part.stem for item in items for part in item.walk() if isinstance(part, s.Name)}
    index = s.Name(items[dots].span, next((letter for letter in "ijklrsq" if letter not in taken), "iota"))
    for last in reversed(range(dots + 1, min(dots + 3, len(items)))):
        for start in range(max(0, dots - 5), dots):
            runs = [_run(item, items[last], index) for item in items[start:dots]]
            if (run := runs[0]) and all(
                other and other.template == run.template and _value(other.first) == _value(run.first) + step
                for step, other in enumerate(runs)
            ):
                return start, last, run
    return None


def _value(number: s.Syntax) -> int:
    return int(number.digits) if isinstance(number, s.Numeral) else -1


def _reduction(name: str, run: s.Run) -> s.Syntax:
    lower = s.Chain(run.span, (run.index, run.first), ("=",))
    head = s.Sup(run.span, s.Sub(run.span, s.Operator(run.span, name), (lower,)), run.last)
    return s.Group(run.span, "", (s.Factors(run.span, (head, s.Group(run.span, "", (run.template,)))),))


def _listed(items: Sequence[s.Syntax], vertical: bool = False) -> s.Items:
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


def without_dots(item: s.Syntax) -> s.Syntax:
    """Dots whose pattern is not clear stay, and are refused later."""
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
            if found := _progression(items):
                return s.row_of((*items[: found[0]], _reduction("prod", found[2]), *items[found[1] + 1 :]))
        case s.Group(items=items):
            return dataclasses.replace(item, items=_listed(items), given=_listed(item.given))
        case s.Table(cases=False):
            return _table(item)
    return item
