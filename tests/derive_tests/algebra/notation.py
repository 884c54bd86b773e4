"""Declarations and a numeric comparison that the tests of algebra and calculus share."""

import derive
from derive import expressions as e
from numeric.oracle import examine


def real(name, *sizes):
    return rf"{name} \in \mathbb{{R}}^{{" + r" \times ".join(sizes) + "}"


DATA = [real("X", "N", "p"), real("y", "N"), real("w", "p"), real("v", "p")]
ROWS = [*DATA, r"X = [x_1, \dots, x_N]^\top"]
FAMILY = [real("x_i", "p"), real("w", "p")]
SQUARE = [real("A", "n", "n"), real("B", "n", "n"), real("x", "n"), real("b", "n")]
CLASSES = [*ROWS, real("Y", "N", "K"), real("W", "K", "p")]
SUM = r"\sum_{i=1}^N "


def read(latex, given=DATA):
    return derive.parse(latex, given=given)


def compact(item):
    """The printed text without spaces, which are the printer's business."""
    return str(item).replace(" ", "")


def assert_equal(left, right):
    evidence = examine(e.Relation(left, "=", right), e.context_of(left).hypotheses, thorough=False)
    assert evidence.holds, f"{left} ≠ {right} {evidence.doubt}"
