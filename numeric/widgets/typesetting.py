"""Numbers and formulas as HTML with LaTeX in it. Typed text never comes here: it is shown by `plain`."""

import html
import math
import re
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from derive.expressions import Symbol, substitute, unfold
from derive.printing import latex
from numeric.figures.formulas import Fit, Formula

_MOST_ENTRIES = 7


def plain(text: str) -> str:
    """Text for a widget that does not typeset, with its spaces and lines kept."""
    font = "; font-family: monospace" if "\n" in text else ""  # so that a caret points at its place
    return f'<span style="white-space: pre-wrap{font}">{html.escape(text)}</span>'


def maths(formula: str, label: str = "") -> str:
    lead = f'<span style="opacity: 0.65">{html.escape(label)}</span> ' if label else ""
    return rf"{lead}\(\displaystyle {html.escape(formula, quote=False)}\)"


def number(value: float) -> str:
    if not math.isfinite(value):
        return r"\text{undefined}" if math.isnan(value) else r"\infty" if value > 0 else r"-\infty"
    digits, _, exponent = f"{value + 0.0:.5g}".partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits


def chopped(values: ArrayLike, scale: float | None = None) -> np.ndarray:
    """The values, with zero for what is only rounding error beside the largest, or beside `scale`."""
    array = np.asarray(values, dtype=float)
    size = abs(array[np.isfinite(array)]).max(initial=0) if scale is None else scale
    return np.where(abs(array) < 1e-13 * size, 0.0, array)


def _entries(values: np.ndarray) -> list[str]:
    return [*map(number, values[:_MOST_ENTRIES]), *[r"\dots"] * (len(values) > _MOST_ENTRIES)]


def numbers(values: ArrayLike) -> str:
    """A scalar, a vector as a list, or a matrix."""
    array = np.asarray(values, dtype=float)
    if array.ndim == 0:
        return number(float(array))
    if array.ndim == 1:
        return "(" + ", ".join(_entries(array)) + ")"
    rows = [" & ".join(_entries(row)) for row in array[:_MOST_ENTRIES]] + [r"\vdots"] * (len(array) > _MOST_ENTRIES)
    return r"\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}"


def signed_sum(terms: ArrayLike, factors: list[str] | None = None) -> str:
    """The terms written out, as in 2 − 4x."""
    values = np.ravel(terms)
    parts = zip(values, factors or [""] * len(values), strict=True)
    return " ".join(
        f"{'-' if value < 0 else '+'} {number(abs(value))}{factor}" for value, factor in parts
    ).removeprefix("+ ")


@cache
def _template(formula: Formula, names: tuple[str, ...]) -> str:
    expression = unfold(formula.expression)
    scalars = [symbol for symbol in expression.symbols if symbol.name in names]
    return latex(substitute(expression, {old: Symbol(f"slot_{old.name}", label=f"@{old.name}@") for old in scalars}))


def filled(formula: Formula, **values: float) -> str:
    """A lesson's formula with numbers in place of these scalars."""

    def fill(slot: re.Match[str]) -> str:
        text = number(values[slot[1]])
        before, after = slot.string[: slot.start()].rstrip(), slot.string[slot.end() :].lstrip()
        opens, follows_sign = not before or before[-1] in "({[|", before[-1:] in ("+", "-")
        clear = (opens or (follows_sign and text[0] != "-")) and not after.startswith(("^", r"\frac"))
        return text if clear else f"({text})"

    return re.sub(r"@(\w+)@", fill, _template(formula, tuple(values)))


def value_row(formula: str, values: ArrayLike, *beside: str) -> list[str]:
    """A formula, its value, and what it is compared with. They are apart so that only what changes is typeset again."""
    return [maths(formula), maths(f"{{}}= {numbers(values)}"), *beside]


def direct(values: ArrayLike, label: str = "direct solve") -> str:
    return '<span style="margin-left: 1.5em"></span>' + maths(numbers(values), f"{label}:")


def fit_row(formula: str, fit: Fit) -> list[str]:
    if fit.derived is None:
        return [maths(formula), "&nbsp;has no value", direct(fit.direct)]
    # The direct solve is exact, so where it gives 0 the formula's few last bits are only rounding.
    derived = np.where(fit.direct == 0, chopped(fit.derived), fit.derived)
    return value_row(formula, derived, direct(fit.direct))


def fit_warning(fit: Fit) -> str:
    if not fit.unique:
        return (
            "The fit is singular: the columns are dependent, so the inverse does not exist and many weights fit "
            "equally well. The direct solve gives the shortest."
        )
    if not fit.agrees:
        return (
            "The fit is nearly singular, and rounding spoils the formula's inverse. The picture uses the direct solve."
        )
    return ""
