"""Finding the table in a file: its sheet or separator, and its header under any title."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from derive.errors import InputError
from numeric.tables.dataset import folded, listed
from numeric.tables.numerals import is_numeral
from numeric.tables.sources import FileFormat, Row, Sheet, Source, readings

_HEAD_ROWS = 200


@dataclass(frozen=True)
class Table:
    source: Source
    head: list[Row]
    header: int  # its position in the head

    @property
    def names(self) -> list[str]:
        return [" ".join(cell.split()) for cell in self.head[self.header][1]]

    @property
    def first_rows(self) -> list[list[str]]:
        return [cells for _, cells in self.head[self.header + 1 :]]

    def rows(self) -> Iterator[Row]:
        return self.source.rows(data_line=self.head[self.header + 1][0])

    def row(self, position: int) -> Row:
        known = self.head[self.header + 1 :]
        return known[position] if position < len(known) else next(islice(self.rows(), position, None))


def find_table(path: Path, target: str, form: FileFormat) -> Table:
    """Prefer a reading whose header names the target, and then the one with most numbers under the header."""
    heads = [(source, list(islice(source.rows(), _HEAD_ROWS))) for source in readings(path, form)]
    tables = [Table(source, head, _header(head, target)) for source, head in heads if head]
    if not tables:
        raise InputError(f"{path} is empty")
    if "".join(cell for _, cells in tables[0].head for cell in cells).count("\0") > len(tables[0].head):
        raise InputError(
            f"{path} is not {form.encoding} text. Other formats go by their names' endings (.xlsx, .parquet, .csv.gz); "
            "for UTF-16 text, give --encoding utf-16."
        )
    named = [table for table in tables if _names(table.names, target)]
    if (
        len(sheets := [table.source.name for table in named if isinstance(table.source, Sheet) and _numerals(table)])
        > 1
    ):
        raise InputError(f"{path}: the sheets {listed(sheets)} each have a column {target!r}; choose one with --sheet")
    # A title can look like a header under the wrong separator, but it has no numbers beneath it.
    table = max(tables, key=lambda table: (_numerals(table) > 0, _names(table.names, target), _numerals(table)))
    if not _names(table.names, target) and all(map(is_numeral, filter(None, table.names))):
        raise InputError(f"{path} has no header: add a first line that names the columns")
    if not table.first_rows:
        raise InputError(f"{path} has no rows under its header")
    return table


def _names(cells: list[str], target: str) -> bool:
    return folded(target) in map(folded, cells)


def _numerals(table: Table) -> int:
    return sum(is_numeral(cell) for cells in table.first_rows[:20] for cell in cells[: len(table.names)])


def _header(head: list[Row], target: str) -> int:
    """The first row that names the target and is as wide as the data; or else the row above the data."""
    rows = [cells for _, cells in head]
    numeric = [position for position, cells in enumerate(rows) if any(map(is_numeral, cells))]
    width = Counter(len(rows[position]) for position in reversed(numeric)).most_common(1)[0][0] if numeric else 1
    if naming := [position for position, cells in enumerate(rows) if _names(cells, target)]:
        return next((position for position in naming if len(rows[position]) >= width), naming[-1])
    return max(0, next((position for position in numeric if len(rows[position]) == width), 0) - 1)
