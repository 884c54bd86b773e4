"""The limits on input, all far above what a textbook has."""

from derive.errors import LimitError
from derive.tex.source import Span

MAX_LENGTH = 10_000  # characters in a formula
MAX_ITEMS = 500  # terms, members of chains and items of lists in a formula
MAX_NESTING = 40  # brackets, scripts and fractions inside each other
MAX_DIGITS = 300
MAX_DEPTH = 120  # operations applied to each other's results, with definitions written out
MAX_DEFINITIONS = 40  # definitions that use each other in turn
MAX_PARTS = 50_000  # symbols and operations, with definitions written out
MAX_EFFORT = 25_000  # parts read, over all the readings that are tried
MAX_POWER = 10_000  # nested constant exponents, multiplied
MAX_SIZE = 1_000_000  # of an axis, or of the range of a sum


def past(span: Span, what: str, limit: int) -> Exception:
    return span.error(f"{what} is past the limit of {limit:,}", "Split the formula, or simplify it.", LimitError)
