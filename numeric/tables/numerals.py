"""Columns of text as numbers: the nearest floats, and the exact decimals."""

import math
import re
from collections.abc import Iterable
from decimal import Context
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from numeric.solves import ExactColumn
from numeric.tables.dataset import MISSING, folded

_SPACES = " \u00a0\u202f\u2009'’"  # these group thousands under either decimal mark
_OTHER = {".": ",", ",": "."}
_ARROW_DIGITS = 37  # what a 128-bit decimal holds, less one for the doubt in a logarithm
_KEPT_DIGITS = Context(prec=60)


def _numeral(mark: str, grouping: str) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping}][0-9]{{3}})+"
    return rf"^[-+−]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+−]?[0-9]+)?$"


_READS = {mark: re.compile(_numeral(mark, _SPACES + other)) for mark, other in _OTHER.items()}


def is_numeral(cell: str) -> bool:
    return any(pattern.match(cell.strip()) for pattern in _READS.values())


def decimal_mark(cells: Iterable[str], separator: str) -> tuple[str, bool]:
    """The mark that the cells show, and whether the other mark then surely groups thousands.

    1,234 and 1.234 read either way. They count as thousands only where some cell, such as 1,234.5, shows the habit.
    """
    votes, grouped, commas = {".": 0, ",": 0}, set(), False
    for cell in map(str.strip, cells):
        marks = [mark for mark, pattern in _READS.items() if pattern.match(cell)]
        commas |= bool(marks) and "," in cell
        if len(marks) == 1:
            votes[marks[0]] += 1
            grouped |= {marks[0]} if _OTHER[marks[0]] in cell else set()
    mark = "," if votes[","] > votes["."] or (not votes["."] and commas and separator == ";") else "."
    return mark, mark in grouped


class BadCell(Exception):
    def __init__(self, row: int, text: str) -> None:
        self.row, self.text = row, text.strip()

    def __str__(self) -> str:
        shown = repr(self.text[:40])
        if folded(self.text) in MISSING:
            return f"the value is missing{f' ({shown})' if self.text else ''}. Fill it in or delete the row"
        if not is_numeral(self.text):
            return f"{shown} is not a number"
        if re.search("[eE]", self.text) or len(self.text) > 300:
            return f"{shown} is outside the range of 64-bit floats"
        return f"the decimal mark of {shown} is in doubt. Use one mark throughout, or give --decimal '.' or ','"


def read_numbers(cells: pa.Array, mark: str, grouped: bool) -> tuple[pa.Array, np.ndarray]:
    """The cells as plain numerals, and as floats."""
    numerals = pc.ascii_trim_whitespace(cells) if holds(cells, b" ") else cells
    if mark == "," and not holds(cells, b"."):
        numerals = pc.replace_substring(numerals, ",", ".")
    values = _floats(numerals) if mark == "." or not holds(cells, b".") else None
    if values is None:  # patterns cost ten times as much, so they wait until something unusual turns up
        grouping = _SPACES + _OTHER[mark] * grouped
        numerals = pc.utf8_trim_whitespace(cells)
        numerals = pc.if_else(pc.match_substring_regex(numerals, _numeral(mark, grouping)), numerals, "nan")
        numerals = pc.replace_substring_regex(numerals, f"[{grouping}]", "")
        numerals = pc.replace_substring(pc.replace_substring(numerals, ",", "."), "−", "-")
        values = pc.cast(numerals, pa.float64()).to_numpy()
    if not np.isfinite(values).all():
        row = int(np.isfinite(values).argmin())
        raise BadCell(row, cells[row].as_py())
    return numerals, values


def _floats(numerals: pa.Array) -> np.ndarray | None:
    try:
        return pc.cast(numerals, pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def holds(cells: pa.Array, characters: bytes) -> bool:
    """Whether any cell has any of the characters."""
    text = bytes(cells.buffers()[2] or b"")
    return any(character in text for character in characters)


def exact_column(numerals: pa.Array, values: np.ndarray) -> ExactColumn:
    """Every digit of the text, of which `values` are the nearest floats."""
    sizes = abs(values[values != 0])
    if not len(sizes):
        return ExactColumn.of_array(values)
    longest = pc.max(pc.binary_length(numerals)).as_py()
    if longest <= 15 and ((short := ExactColumn.of_array(values)).whole or short.unit.denominator % 5 == 0):
        return short  # so few digits can be read back from the floats
    places = _ARROW_DIGITS - 1 - math.floor(math.log10(sizes.max()))
    if longest <= 30 and 0 <= places <= _ARROW_DIGITS + 8 and sizes.min() > 10.0**-places:
        try:
            nonzero = numerals if len(sizes) == len(values) else pc.if_else(values != 0, numerals, "0")
            decimals = pc.cast(nonzero, pa.decimal128(38, places))
        except pa.ArrowInvalid:
            pass  # digits beyond the last place
        else:
            words = np.frombuffer(decimals.buffers()[1], "<u2", count=8 * len(values)).reshape(-1, 8).T
            limbs = words.astype(float)
            limbs[-1] = words[-1].astype(np.int16)  # two's complement
            whole = bool(sizes.max() < 2**64 and (values == np.rint(values)).all())
            return ExactColumn(limbs, Fraction(1, 10**places), whole)
    texts = zip(numerals.to_pylist(), values, strict=True)
    return ExactColumn.of_fractions(
        [Fraction(_KEPT_DIGITS.create_decimal(text) if value else 0) for text, value in texts]
    )
