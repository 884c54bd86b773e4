"""Share out a chapter among slides. Beamer cannot both break a frame and reveal it, so heights are estimated here."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from chalkproof.handouts.contents import Picture, Piece
from derive.derivations import Bullets, Display, Fold, Heading, Link, Paragraph, Prose
from derive.derivations.widths import latex_width
from derive.derivations.wording import with_maths
from derive.derivations.writers import Cells
from derive.printing import latex

# In points, for 10-point text on a slide of 160 by 90 mm.
ROOM, _WIDTH, _LINE, _SKIP, _AROUND_DISPLAY, _AROUND_PITFALL = 212, 404, 12, 6, 6, 18
# What it costs to start a slide before each thing. Half a slide left empty costs 25.
_AT_HEADING, _AT_FIGURE, _AT_LEAD, _AT_COMMENT, _IN_TEXT = -14, -40, 2, 14, 16
_BETWEEN_CHAINS, _IN_CHAIN, _NEVER = 65, 100, 400


@dataclass(frozen=True)
class Unit:
    """A piece, or one `part` of it: a step of a display, or an item of a list."""

    piece: Piece
    height: float
    cost: float  # of starting a slide with it
    part: int = 0
    opening: float = 0  # its further height when it starts a slide


def slides_of(pieces: Iterable[Piece], cells: Callable[[Display], list[list[Cells]]]) -> list[list[Piece]]:
    """The pieces on each slide. A figure takes no room, since it gets a slide of its own after the one it is on."""
    units = list(_units(pieces, cells))
    best: list[tuple[float, int]] = [(0, 0)]
    for end in range(1, len(units) + 1):
        options, height = list[tuple[float, int]](), 0.0
        for start in reversed(range(end)):
            height += units[start].height
            spare = 1 - (height + units[start].opening) / ROOM
            if height > ROOM and options:
                break
            emptiness = 100 * spare**2 + 90 * (spare > 0.64) if spare >= 0 else _NEVER
            options.append((best[start][0] + units[start].cost + emptiness, start))
        best.append(min(options))
    slides, end = [], len(units)
    while end:
        slides.append(_joined(units[best[end][1] : end]))
        end = best[end][1]
    return slides[::-1]


def lines_of(sentence: Prose, width: float = _WIDTH) -> int:
    lengths = (4.55 * len(part) if isinstance(part, str) else 5 * latex_width(latex(part)) for part in sentence.parts)
    return math.ceil(sum(lengths) / (width - 12))


def _units(pieces: Iterable[Piece], cells: Callable[[Display], list[list[Cells]]]) -> Iterator[Unit]:
    above: Piece | None = None
    for piece in (part for each in pieces for part in (each.opened() if isinstance(each, Fold) else [each])):
        after_figure = _AT_FIGURE if isinstance(above, Picture) else 0
        # These introduce what follows them, or are the false formula that it refutes.
        tied = isinstance(above, Heading) or (isinstance(above, Display) and above.false is not None)
        match piece:
            case Heading():
                yield Unit(piece, _LINE + 2 * _SKIP, _AT_HEADING + after_figure, opening=-_LINE - 2 * _SKIP)
            case Paragraph(text, lead, aside):
                continues = isinstance(above, Bullets) or (
                    isinstance(above, Paragraph) and bool(lead) and not above.lead
                )
                cost = _IN_TEXT if continues else _AT_LEAD if lead else _AT_COMMENT
                cost = _NEVER if tied or aside else cost + after_figure
                yield Unit(piece, _text_height(with_maths(lead + "  ") + text) + _SKIP, cost)
            case Bullets(items):
                for place, item in enumerate(items):
                    yield Unit(
                        piece, _text_height(item, _WIDTH - 22) + 3 + 4 * (not place), _IN_TEXT * bool(place), place
                    )
            case Display(steps) if steps:
                for place, rows in enumerate(cells(piece)):
                    height, chained = sum(map(_row_height, rows)), steps[place].link is Link.CONTINUES
                    if place:
                        opening = _AROUND_DISPLAY + chained * height
                        yield Unit(piece, height, _IN_CHAIN if chained else _BETWEEN_CHAINS, place, opening)
                    else:
                        yield Unit(
                            piece, height + _AROUND_DISPLAY, _NEVER if tied or isinstance(above, Paragraph) else 0
                        )
            case Display(false=false):
                height = sum(_row_height(row) for rows in cells(piece) for row in rows)
                yield Unit(piece, height + _AROUND_DISPLAY + _AROUND_PITFALL * (false is not None), _NEVER)
            case _:
                yield Unit(piece, 0, _NEVER)
        above = piece


def _text_height(sentence: Prose, width: float = _WIDTH) -> float:
    tallest = max((_matrix_rows(latex(formula)) for formula in sentence.formulas), default=1)
    is_tall = any(re.search(r"\\(frac|sum)", latex(formula)) for formula in sentence.formulas)
    return _LINE * (lines_of(sentence, width) + tallest - 1) + 3 * is_tall


def _matrix_rows(formula: str) -> int:
    return 1 + max((inside.count(r"\\") for inside in re.findall(r"\\begin.*?\\end", formula)), default=0)


def _row_height(row: Cells) -> float:
    formula, whole = row.left + row.right, "".join(row)
    tall = 32 if re.search(r"\\(sum|prod|int)", formula) else 22 if r"\frac" in formula else 12
    return 3 + max(tall + 4 * (r"\left" in formula), _LINE * _matrix_rows(whole) + 1)


def _joined(units: Sequence[Unit]) -> list[Piece]:
    """The pieces again, each with those of its parts that are among the units."""
    runs: list[list[Unit]] = []
    for unit in units:
        if unit.part and runs:
            runs[-1].append(unit)
        else:
            runs.append([unit])
    pieces: list[Piece] = []
    for run in runs:
        piece, parts = run[0].piece, slice(run[0].part, run[-1].part + 1)
        if isinstance(piece, Bullets):
            piece = Bullets(piece.items[parts])
        elif isinstance(piece, Display) and piece.steps:
            first, *rest = piece.steps[parts]
            first = replace(first, link=Link.OPENS) if first.link is Link.CONTINUES else first
            piece = Display((first, *rest), numbers=piece.numbers[parts])
        pieces.append(piece)
    return pieces
