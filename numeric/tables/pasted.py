"""Points that were typed or pasted into a box."""

import re

import numpy as np

from derive.errors import InputError
from numeric import data
from numeric.tables.dataset import MISSING, choose_columns, coded_classes, folded
from numeric.tables.header import Table
from numeric.tables.reader import Reader
from numeric.tables.sources import Pasted, Row, Source

_QUANTITY = re.compile(r"\W*\d")


def read_pasted(text: str, like: data.Dataset, name: str = "Points") -> data.Dataset:
    """Points with as many columns as `like`, the target last. A header may name them, or pick them from more."""
    columns = [*like.features, like.target]
    source = Pasted(f"the {name.lower()}", text, len(columns), labelled=bool(like.classes))
    rows = list(source.rows())
    start = next((position for position, (_, cells) in enumerate(rows) if _is_point(cells)), min(1, len(rows)))
    if not rows[start:]:
        raise InputError(f"there are no {name.lower()}; type one a line")
    if start and not _repeats(rows[start - 1][1], columns):
        table = Table(source, rows[start - 1 :], 0)
        used = _named_columns(table, columns)
    else:
        table = Table(source, [(0, columns), *rows[start:]], 0)
        used = list(range(len(columns)))
        for row in rows[start:]:
            if len(row[1]) != len(columns):
                raise _wrong_width(source, row, len(row[1]), columns)

    X, y, classes = Reader.of(table, used, coded_classes if like.classes else None).floats()
    if classes and sorted(classes) == sorted(like.classes):  # keep their numbers, and so their colours
        y, classes = np.array([like.classes.index(label) for label in classes], float)[y.astype(int)], like.classes
    *features, target = (table.names[position] for position in used)
    return data.Dataset(X.copy(), y, tuple(features), target, classes)


def _is_point(cells: list[str]) -> bool:
    """Rather than a title or a header. Faulty numbers count, so that their row is refused and not passed over."""
    quantities = [bool(_QUANTITY.match(cell)) or folded(cell) in MISSING for cell in cells if cell.strip()]
    return 2 * sum(quantities) >= len(quantities)


def _repeats(header: list[str], columns: list[str]) -> bool:
    """Word by word, since spaces may stand both within the names and between them."""
    ours, theirs = (re.findall(r"\w+", folded(" ".join(names))) for names in (columns, header))
    return all(header) and ours == theirs


def _named_columns(table: Table, columns: list[str]) -> list[int]:
    if {*map(folded, columns)} <= {*map(folded, table.names)}:
        return choose_columns(table.names, columns[-1], columns[:-1])
    named = [position for position, name in enumerate(table.names) if name]
    if len(named) != len(columns):
        raise _wrong_width(table.source, table.head[0], len(named), columns)
    return named


def _wrong_width(source: Source, row: Row, count: int, columns: list[str]) -> InputError:
    return InputError(
        f"{source.place(row[0])}: a point needs {len(columns)} values ({', '.join(columns)}), not {count}"
    )
