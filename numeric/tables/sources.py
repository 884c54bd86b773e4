"""The rows of a text file or of a workbook's sheet, as cells of text."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from derive.errors import InputError
from numeric.tables.dataset import folded, listed

Row = tuple[int, list[str]]  # the line on which it starts, and its cells up to the last that is not empty

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SEPARATORS = ",;\t| "


@dataclass(frozen=True)
class FileFormat:
    """What a file cannot always say about itself."""

    decimal: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark must be '.' or ',', not {self.decimal!r}")
        try:
            "a".encode(self.encoding)
        except LookupError:
            raise InputError(f"there is no encoding {self.encoding!r}; try utf-8, cp1252 or utf-16") from None


def _filled(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


@dataclass(frozen=True)
class TextFile:
    path: Path
    separator: str
    encoding: str

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def rows(self, data_line: int | None = None) -> Iterator[Row]:
        """The rows that are not empty: loosely from the top, or strictly from the line where the data starts."""
        line = start = data_line or 1
        with self.path.open(encoding=self.encoding, errors="replace", newline="") as file:
            lines = (text.removeprefix("\ufeff") for text in islice(file, start - 1, None))
            reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=bool(data_line))
            try:
                for cells in reader:
                    if _filled(cells):
                        yield line, cells
                    line = start + reader.line_num
            except UnicodeError as error:
                raise InputError(f"{self.path} is not {self.encoding} text: {error}") from None
            except csv.Error as error:
                if data_line:
                    raise InputError(f"{self.place(line)}: {error}; look for a stray or unclosed quote") from None
                yield line, ["…"]  # to be judged by the strict reading


@dataclass(frozen=True)
class Sheet:
    path: Path
    name: str
    cells: Sequence[Sequence[object]]
    separator: str = ""

    def place(self, line: int) -> str:
        return f"{self.path}, sheet {self.name!r}, line {line}"

    def rows(self, data_line: int | None = None) -> Iterator[Row]:
        for line, row in islice(enumerate(self.cells, 1), (data_line or 1) - 1, None):
            if cells := _filled([str(cell).removesuffix(".0") if type(cell) is float else str(cell) for cell in row]):
                yield line, cells


Source = TextFile | Sheet


def readings(path: Path, form: FileFormat) -> list[Source]:
    """The ways to see the file as one table: a workbook's sheets, or a text file under each separator."""
    if not path.is_file():
        problem = "a folder" if path.is_dir() else "not a regular file" if path.exists() else "not there"
        raise InputError(f"cannot read {path}: it is {problem}")
    if path.suffix.lower() not in WORKBOOKS:
        if form.sheet is not None:
            raise InputError(f"{path} is read as text, so it has no sheets")
        return [TextFile(path, separator, form.encoding) for separator in _SEPARATORS]

    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [name for name in book.sheet_names if form.sheet is None or folded(name) == folded(form.sheet)]
        if not names:
            raise InputError(f"{path} has no sheet {form.sheet!r}. Its sheets are {listed(book.sheet_names)}.")
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        return [Sheet(path, sheet.name, sheet.to_python(skip_empty_area=False)) for sheet in sheets]
    except CalamineError as error:
        raise InputError(f"cannot read {path} as a workbook: {error}") from None
