"""Which mark is the decimal one, and whether 1.200 might be twelve hundred."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from numeric.tables.numerals import OTHER_MARK, READS, MarkInDoubt, holds

_LOCAL_SEPARATORS = (";", "\t", "")  # of spreadsheets, which write numbers as their user's country does
_HALFWAY = math.sqrt(1000)


@dataclass(frozen=True)
class Notation:
    mark: str
    grouped: bool  # the other mark surely groups thousands
    presumed: bool = False  # neither a cell nor the kind of file speaks for the mark


def notation_of(cells: Iterable[str], separator: str) -> Notation:
    """1,234 and 1.234 read either way. They count as thousands only where a cell such as 1,234.5 shows the habit."""
    votes, grouped, commas = {".": 0, ",": 0}, set(), False
    for cell in map(str.strip, cells):
        marks = [mark for mark, pattern in READS.items() if pattern.match(cell)]
        commas |= bool(marks) and "," in cell
        if len(marks) == 1:
            votes[marks[0]] += 1
            grouped |= {marks[0]} if OTHER_MARK[marks[0]] in cell else set()
    mark = "," if votes[","] > votes["."] or (not votes["."] and commas and separator == ";") else "."
    return Notation(mark, mark in grouped, presumed=mark == "." and not votes["."] and separator in _LOCAL_SEPARATORS)


@dataclass
class Thousands:
    """The suspicion that a column's decimal marks group thousands, as its blocks go by."""

    notation: Notation
    cleared: bool = False  # by a cell such as 0.5 or 12.25
    first: MarkInDoubt | None = None
    padded: bool = False  # a cell such as 1.200 ends in a zero
    least_marked: float = math.inf
    largest_bare: float = 0

    def see(self, cells: pa.Array, values: np.ndarray, offset: int) -> None:
        mark = self.notation.mark
        if self.cleared or self.notation.grouped:
            return
        marked = np.zeros(len(cells), dtype=bool)
        if holds(cells, mark.encode()):
            marked = pc.match_substring(cells, mark).to_numpy(zero_copy_only=False)
            texts = pc.utf8_trim_whitespace(cells.filter(marked))
            grouping = rf"^[-+−]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}$"
            self.cleared = any(pc.match_substring_regex(part, grouping).false_count for part in (texts[:20], texts))
            self.first = self.first or MarkInDoubt(offset + int(marked.argmax()), texts[0].as_py())
            self.padded |= bool(pc.ends_with(texts, "0").true_count)
        self.least_marked = abs(values[marked]).min(initial=self.least_marked)
        self.largest_bare = abs(values[~marked]).max(initial=self.largest_bare)

    def fault(self) -> MarkInDoubt | None:
        """Who writes 1.200 for 1.2 would write 980.000 too; and 980 lies nearer to 1234 than to 1.234."""
        mixed = self.largest_bare > (0 if self.padded else _HALFWAY * self.least_marked)
        return self.first if not self.cleared and (mixed or self.notation.presumed) else None
