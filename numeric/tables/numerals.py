"""Columns of text as numbers: the nearest floats, and the exact decimals."""

import math
import re
from decimal import Context
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from numeric.solves import ExactColumn
from numeric.tables.dataset import MISSING, folded

_SPACES = " \u00a0\u202f\u2009'’"  # these group thousands under either decimal mark
OTHER_MARK = {".": ",", ",": "."}
_ARROW_DIGITS = 37  # what a 128-bit decimal holds, less one for the doubt in a logarithm
_KEPT_DIGITS = Context(prec=60)


def _numeral(mark: str, grouping: str) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping}][0-9]{{3}})+"
    return rf"^[-+−]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+−]?[0-9]+)?$"


READS = {mark: re.compile(_numeral(mark, _SPACES + other)) for mark, other in OTHER_MARK.items()}


def is_numeral(cell: str) -> bool:
    return any(pattern.match(cell.strip()) for pattern in READS.values())


class BadCell(Exception):
    def __init__(self, row: int, text: str) -> None:
        self.row, self.text = row, text.strip()

    def __str__(self) -> str:
        shown = repr(self.text[:40])
        if folded(self.text) in MISSING:
            return f"the value is missing{f' ({shown})' if self.text else ''}. Fill it in or delete the row"
        return f"{shown} is {'outside the range of 64-bit floats' if is_numeral(self.text) else 'not a number'}"


class MarkInDoubt(BadCell):
    def __str__(self) -> str:
        if self._reads_both_ways:
            whole, decimal = re.sub("[.,]", "", self.text), float(re.sub("^−", "-", self.text).replace(",", "."))
            return f"{self.text!r} could be {whole} or {decimal:g}"
        return f"the decimal mark of {self.text[:40]!r} is not that of the other numbers"

    @property
    def _reads_both_ways(self) -> bool:
        return all(pattern.match(self.text) for pattern in READS.values()) and self.text[-4:-3] in OTHER_MARK

    @property
    def rewriting(self) -> str:
        """How to end the doubt in the text itself."""
        if self._reads_both_ways:
            return f"Take out the separators of thousands or, if it has decimals, write it as {self.text}0"
        return "Use one mark throughout"


def read_numbers(cells: pa.Array, mark: str, grouped: bool) -> tuple[pa.Array, np.ndarray]:
    """The cells as plain numerals, and as floats."""
    numerals = pc.ascii_trim_whitespace(cells) if holds(cells, b" ") else cells
    if mark == "," and not holds(cells, b"."):
        numerals = pc.replace_substring(numerals, ",", ".")
    values = _floats(numerals) if mark == "." or not holds(cells, b".") else None
    if values is None:  # patterns cost ten times as much, so they wait until something unusual turns up
        grouping = _SPACES + OTHER_MARK[mark] * grouped
        numerals = pc.utf8_trim_whitespace(cells)
        numerals = pc.if_else(pc.match_substring_regex(numerals, _numeral(mark, grouping)), numerals, "nan")
        numerals = pc.replace_substring_regex(numerals, f"[{grouping}]", "")
        numerals = pc.replace_substring(pc.replace_substring(numerals, ",", "."), "−", "-")
        values = pc.cast(numerals, pa.float64()).to_numpy()
    if not np.isfinite(values).all():
        row = int(np.isfinite(values).argmin())
        text = cells[row].as_py()
        in_doubt = is_numeral(text) and not re.match(_numeral(mark, _SPACES + OTHER_MARK[mark] * grouped), text.strip())
        raise (MarkInDoubt if in_doubt else BadCell)(row, text)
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
