"""Formulas and numbers as HTML. Only formulas are LaTeX, since typesetting each new number would slow a drag.

A cell holds either LaTeX or a user's names, never both.
"""

import html
import math
import re
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from derive.expressions import Symbol, substitute, unfold
from derive.printing import latex
from numeric.figures.formulas import Fit, Formula


def plain(text: str) -> str:
    return html.escape(text).replace("\\", "&#92;")


def words(text: str) -> str:
    return f'<span class="words">{plain(text)}</span>'


def maths(formula: str, label: str = "") -> str:
    return rf"{words(label) + ' ' if label else ''}\(\displaystyle {html.escape(formula, quote=False)}\)"


def value(content: str) -> str:
    """Numbers and letters in the font of the formulas."""
    return f'<span class="value">{content}</span>'


def letter(name: str, below: object = "", above: object = "") -> str:
    return f"<i>{plain(name)}</i>" + f"<sub>{below}</sub>" * (below != "") + f"<sup>{above}</sup>" * (above != "")


def number(amount: float) -> str:
    if not math.isfinite(amount):
        return "undefined" if math.isnan(amount) else "∞" if amount > 0 else "−∞"
    digits, _, exponent = f"{amount + 0.0:.5g}".partition("e")
    return (
        f"{digits}\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}10<sup>{int(exponent)}</sup>" if exponent else digits
    ).replace("-", "−")


def chopped(values: ArrayLike, scale: float | None = None) -> np.ndarray:
    """The values, with zero for what is only rounding error beside the largest, or beside `scale`."""
    array = np.asarray(values, dtype=float)
    size = abs(array[np.isfinite(array)]).max(initial=0) if scale is None else scale
    return np.where(abs(array) < 1e-13 * size, 0.0, array)


def _cells(tag: str, contents: Sequence[str]) -> str:
    return "".join(f"<{tag}>{content}</{tag}>" for content in contents)


def numbers(values: ArrayLike) -> str:
    """A scalar, a vector as a list, or a matrix."""
    array = np.asarray(values, dtype=float)
    if array.ndim == 0:
        return number(float(array))
    if array.ndim == 1:
        return "(" + ", ".join(map(number, array)) + ")"
    return '<table class="matrix">' + _cells("tr", [_cells("td", [*map(number, row)]) for row in array]) + "</table>"


def table(names: Sequence[str], vectors: Mapping[str, ArrayLike | None]) -> str:
    """Vectors with each entry by its name, which is HTML. Long ones run down the page, where there is always room."""
    rows = [[f"<th>{name}</th>" for name in ("", *names)]]
    for label, entries in vectors.items():
        cells = ["none"] * len(names) if entries is None else map(number, np.ravel(entries))
        rows.append([f"<th>{plain(label)}</th>", *(f"<td>{cell}</td>" for cell in cells)])
    lines = zip(*rows, strict=True) if len(names) > 6 else rows
    return f'<table class="vectors">{_cells("tr", [*map("".join, lines)])}</table>'


def signed_sum(terms: ArrayLike, factors: Sequence[str] | None = None) -> str:
    """The terms written out, as in 2 − 4x."""
    values = np.ravel(terms)
    parts = zip(values, factors or [""] * len(values), strict=True)
    written = " ".join(f"{'−' if term < 0 else '+'} {number(abs(term))}{factor}" for term, factor in parts)
    return written[0].strip("+") + written[2:]


@cache
def _template(formula: Formula, names: tuple[str, ...]) -> str:
    expression = unfold(formula.expression)
    scalars = [symbol for symbol in expression.symbols if symbol.name in names]
    return latex(substitute(expression, {old: Symbol(f"slot_{old.name}", label=f"@{old.name}@") for old in scalars}))


def filled(formula: Formula, **values: float) -> str:
    """A lesson's formula with numbers in place of these scalars."""

    def fill(slot: re.Match[str]) -> str:
        text = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", f"{values[slot[1]] + 0.0:.5g}")
        before, after = slot.string[: slot.start()].rstrip(), slot.string[slot.end() :].lstrip()
        opens, follows_sign = not before or before[-1] in "({[|", before[-1:] in ("+", "-")
        clear = (opens or (follows_sign and text[0] != "-")) and not after.startswith(("^", r"\frac"))
        return text if clear else f"({text})"

    return re.sub(r"@(\w+)@", fill, _template(formula, tuple(values)))


def value_row(formula: str, values: ArrayLike, *beside: str) -> list[str]:
    """A formula, its value, and what it is compared with."""
    return [maths(formula), value(f"= {numbers(values)}"), *beside]


def direct(values: ArrayLike, label: str = "direct solve") -> str:
    return f'<span class="aside">{words(f"{label}:")} {value(numbers(values))}</span>'


def fit_row(formula: str, fit: Fit) -> list[str]:
    if fit.derived is None:
        return [maths(formula), words("has no value"), direct(fit.direct)]
    return value_row(formula, fit.derived, direct(fit.direct))


def fit_table(names: Sequence[str], fit: Fit) -> str:
    return table(names, {"formula": fit.derived, "direct solve": fit.direct})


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
