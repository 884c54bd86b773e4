"""The rows of a text file, a workbook's sheet or pasted text, as cells of text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow as pa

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
        with io.TextIOWrapper(pa.input_stream(self.path), self.encoding, errors="replace", newline="") as file:
            lines = (text.removeprefix("\ufeff") for text in islice(file, start - 1, None))
            reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=bool(data_line))
            try:
                for cells in reader:
                    if _filled(cells):
                        yield line, cells
                    line = start + reader.line_num
            except UnicodeError as error:
                raise InputError(f"{self.path} is not {self.encoding} text: {error}") from None
            except OSError as error:  # such as a compressed file that was cut short
                raise InputError(f"cannot read {self.path}: {error}") from None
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
            if cells := _filled([_text(cell) for cell in row]):
                yield line, cells


def _text(cell: object) -> str:
    if type(cell) is not float:
        return str(getattr(cell, "value", cell))  # an error, such as #N/A, has its text there
    text = str(cell).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.2340 cannot be taken for a thousand


@dataclass(frozen=True)
class Pasted:
    """Each line has its own separator, since people type some lines and paste others."""

    name: str
    text: str
    width: int
    labelled: bool  # the last cell is a label, which may have spaces

    @property
    def separator(self) -> str:
        return next((separator for separator in "\t;" if separator in self.text), ",")

    def place(self, line: int) -> str:
        return f"line {line} of {self.name}"

    def rows(self, data_line: int | None = None) -> Iterator[Row]:
        for line, text in islice(enumerate(self.text.splitlines(), 1), (data_line or 1) - 1, None):
            try:
                if cells := _filled(self._cells(text.removeprefix("\ufeff"))):
                    yield line, cells
            except csv.Error as error:
                raise InputError(f"{self.place(line)}: {error}") from None

    def _cells(self, text: str) -> list[str]:
        separators = [separator for separator in ";\t|" if separator in text.strip()]
        unquoted = re.sub('".*?"', "", text)
        if not separators and "," in unquoted and not re.search(r"(^|,)[-+−\d. ]*\d +[-+−.]*\d", unquoted):
            separators = [","]  # but not in 1,5 2,5
        separator = separators[0] if separators else "\t" if text.startswith("\t") else " "
        cells = next(csv.reader([text.strip(" ")], delimiter=separator, skipinitialspace=True), [])
        if separator != " ":
            return cells
        cells = [cell.removesuffix(",") for cell in cells]
        return [*cells[: self.width - 1], " ".join(cells[self.width - 1 :])] if self.labelled else cells


Source = TextFile | Sheet | Pasted


def readings(path: Path, form: FileFormat) -> list[Source]:
    """The ways to see the file as one table: a workbook's sheets, or a text file under each separator."""
    if path.suffix.lower() not in WORKBOOKS:
        return [TextFile(path, separator, form.encoding) for separator in _SEPARATORS]

    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [name for name in book.sheet_names if form.sheet is None or folded(name) == folded(form.sheet)]
        if not names:
            raise InputError(f"{path} has no sheet {form.sheet!r}. Its sheets are {listed(book.sheet_names)}.")
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        return [
            Sheet(path, sheet.name, sheet.to_python(skip_empty_area=False, preserve_errors=True)) for sheet in sheets
        ]
    except CalamineError as error:
        raise InputError(f"cannot read {path} as a workbook: {error}") from None
