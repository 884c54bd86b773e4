"""A row of factors: find the calls and the reach of each operator, then multiply."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive import expressions as e
from derive.errors import InputError, UnsupportedError
from derive.old_reading import arithmetic, calls, derivatives, differentials, operators, reductions
from derive.old_reading import syntax as s

if TYPE_CHECKING:
    from derive.old_reading.elaborator import Elaborator

_SIGNS = "·×*/⊙⊘"


def first_factor(at: Elaborator, items: s.Items) -> tuple[e.Expression, s.Items]:
    """The value of the first factor, with whatever it applies to, and the items that are left."""
    items = differentials.as_fraction(items) or items
    head, mark = items[0], len(at.trail)
    name = s.operator_of(head)
    try:
        if name in ("sum", "prod"):
            return reductions.reduction(at, head, items[1:])
        if name in ("nabla", "partial") or differentials.is_derivative(at, head):
            return derivatives.derivative(at, items)
        if name:
            return operators.applied(at, head, items[1:])
        if len(items) > 1 and (found := calls.called(at, head, items[1:])):
            return found
    except InputError as error:
        raise at.locate(error, head.span.to(items[min(1, len(items) - 1)].span), mark) from None
    return at.read(head), items[1:]


def product(at: Elaborator, items: s.Items) -> e.Expression:
    span = items[0].span.to(items[-1].span)
    runs: list[list[e.Expression]] = [[]]
    signs: list[s.Mark] = []
    while items:
        if s.is_mark(items[0], _SIGNS) and runs[-1] and items[1:]:
            signs.append(items[0])  # type: ignore[arg-type]
            runs.append([])
            items = items[1:]
        value, items = first_factor(at, items)
        runs[-1].append(value)
    if not signs:
        return arithmetic.side_by_side(at, runs[0], span)
    # ⊙ binds more loosely than the other signs.
    parts, joins = [arithmetic.side_by_side(at, runs[0], span)], []
    for sign, run in zip(signs, runs[1:], strict=True):
        if sign.sign in "⊙⊘":
            joins.append(sign)
            parts.append(arithmetic.side_by_side(at, run, span))
        else:
            parts[-1] = _joined(at, parts[-1], sign, run, span)
    total = parts[0]
    for sign, part in zip(joins, parts[1:], strict=True):
        total = _entry_by_entry(at, total, sign, part)
    return total


def _entry_by_entry(at: Elaborator, left: e.Expression, sign: s.Mark, right: e.Expression) -> e.Expression:
    if sign.sign == "⊘":
        return e.Divide(*at.alike((left, right)))
    if isinstance(left, e.MatMul) and at.choose(("tight", sign.span), False, True, cost=2):
        return arithmetic.side_by_side(at, (left.left, arithmetic.elementwise(at, left.right, right)), sign.span)
    return arithmetic.elementwise(at, left, right)


def _joined(at: Elaborator, left: e.Expression, sign: s.Mark, run: list[e.Expression], span: s.Span) -> e.Expression:
    if sign.sign == "/":
        if len(run) > 1 and run[0].is_scalar and _divides_by_first(at, left, sign, run):
            return arithmetic.side_by_side(at, (arithmetic.quotient(at, left, run[0]), *run[1:]), span)
        return arithmetic.quotient(at, left, arithmetic.side_by_side(at, run, span))
    right = arithmetic.side_by_side(at, run, span)
    if sign.sign == "·":
        return arithmetic.dotted(at, left, right, sign.span)
    if left.shape and left.axes == right.axes and left.rows != left.cols:
        if sign.sign == "×":
            raise sign.span.error("chalkproof does not handle cross products", r"Use \odot or \cdot.", UnsupportedError)
        return arithmetic.elementwise(at, left, right)
    return arithmetic.side_by_side(at, (left, right), span)


def _divides_by_first(at: Elaborator, left: e.Expression, sign: s.Mark, run: list[e.Expression]) -> bool:
    """Whether a/bc means (a/b)c, as in 1/2 xᵀx, and not a/(bc), as in x²/2σ²."""
    large = any(not value.is_scalar or isinstance(value, e.Sum | e.Norm | e.Apply | e.Add) for value in run[1:]) or any(
        isinstance(value, e.Power) and isinstance(value.base, e.Norm | e.Add) for value in run[1:]
    )
    tight = at.choose(("slash", sign.span), large, not large, ambiguous=True)
    at.note(f"/ divides by {run[0]} only" if tight else "/ divides by all the factors after it")
    return tight
