"""Fit the lines of a derivation and their reasons into a width, in any format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from derive.derivations.widths import pieces

NARROWEST_MARGIN = 14


class Line(NamedTuple):
    """A step as printed: `right` starts with the relation, and the words of the reason may hold formulas."""

    left: str
    right: str
    words: tuple[str, ...]


class Row(NamedTuple):
    left: str = ""
    right: str = ""
    margin: tuple[str, ...] = ()
    note: tuple[str, ...] = ()  # a reason that stands below its formula, where there is no room for a margin


@dataclass(frozen=True)
class Ruler:
    formula: Callable[[str], float]
    words: Callable[[Sequence[str]], float]
    indent: str
    gap: float  # between a formula and its reason


def wrapped(words: Sequence[str], width: float, measure: Callable[[Sequence[str]], float]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for word in words:
        if rows and measure((*rows[-1], word)) <= width:
            rows[-1] += (word,)
        else:
            rows.append((word,))
    return rows


def _broken(formula: str, width: float, ruler: Ruler) -> tuple[list[str], float]:
    """Rows that fit where that is possible, and their cost: cuts outside brackets are the cheapest."""
    if ruler.formula(formula) <= width:
        return [formula], 0
    cut, indent = pieces(formula), ruler.indent * (1 + formula.startswith(ruler.indent))

    @cache
    def best(start: int) -> tuple[float, tuple[str, ...]]:
        options = []
        for end in range(len(cut), start, -1):
            row = (indent if start else "") + "".join(text for _, text in cut[start:end]).rstrip()
            excess = max(
                0, sum(ruler.formula(text) for _, text in cut[start:end]) + ruler.formula(indent) * bool(start) - width
            )
            if not excess or end == start + 1:
                cost, rest = best(end) if end < len(cut) else (0, ())
                options.append((cost + 100 * excess + (2 + 3 * cut[end][0] if rest else 0), (row, *rest)))
        return min(options, key=lambda option: option[0])

    for start in reversed(range(len(cut))):  # from the end, so that a long sum needs no deep recursion
        cost, rows = best(start)
    return list(rows), cost


def _hanging(line: Line, width: float, ruler: Ruler) -> list[str]:
    """The left side starts the column of formulas, in place of having one of its own."""
    whole = f"{line.left} {line.right}"
    if line.left and ruler.formula(whole) <= width:
        return [whole]
    return [*([line.left] if line.left else []), ruler.indent + line.right]


def _arranged(
    lines: Sequence[Line], width: float, margin: float, hanging: bool, ruler: Ruler
) -> tuple[float, list[list[Row]]]:
    lefts = 0 if hanging else max(ruler.formula(line.left) for line in lines)
    room = width - lefts - (margin + ruler.gap if margin else 0)
    cost, steps = 1.5 * hanging, []
    for line, below in zip_longest(lines, lines[1:]):
        # A chain's signs line up only if a long left side has a row to itself.
        chained = below is not None and not below.left and ruler.formula(line.left) > ruler.formula(ruler.indent)
        formulas: list[str] = []
        for formula in _hanging(line, 0 if chained else room, ruler) if hanging else [line.right]:
            rows, price = _broken(formula, room, ruler)
            formulas, cost = formulas + rows, cost + price
        reason = wrapped(line.words, margin or room - 4, ruler.words)
        if margin:
            cost += sum(100 * max(0, ruler.words(words) - margin) for words in reason)
            beside = [(), *reason] if hanging and formulas[0] == line.left else reason
            step = [Row("", formula or "", words or ()) for formula, words in zip_longest(formulas, beside)]
        else:
            cost += 0.5 * len(reason)
            step = [*(Row("", formula) for formula in formulas), *(Row(note=words) for words in reason)]
        steps.append([step[0]._replace(left="" if hanging else line.left), *step[1:]])
        cost += len(step)
    return cost, steps


def aligned(lines: Sequence[Line], width: float, ruler: Ruler) -> list[list[Row]]:
    """The rows of each line, in the arrangement that needs the fewest rows and cuts."""
    ruler = Ruler(cache(ruler.formula), cache(ruler.words), ruler.indent, ruler.gap)
    widest = max(ruler.words(line.words) for line in lines)
    margins = [widest, *range(min(int(widest), int(width)), NARROWEST_MARGIN - 1, -1), 0]
    options = (_arranged(lines, width, margin, hanging, ruler) for hanging in (False, True) for margin in margins)
    return min(options, key=lambda option: option[0])[1]
