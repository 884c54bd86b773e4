"""Sums, quotients and products of values, with the shapes that people leave to the reader."""

from collections.abc import Sequence
from dataclasses import replace

from derive import expressions as e
from derive.binding.usage import bound_letters, free_letters, limits_of, names_in
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.expressions.building import filled, number, times
from derive.expressions.sizes import Axes
from derive.tex import syntax as s

_OVER_TERMS = ("min", "max", "argmin", "argmax", "sup", "inf", "lim")
_OF_MATRICES = {"exp": "expm", "log": "logm", "sqrt": "sqrtm", "sin": "sinm", "cos": "cosm"}


def is_zero(value: e.Expression) -> bool:
    match value:
        case e.Number(number):
            return bool(number == 0)
        case e.Negate(operand):
            return is_zero(operand)
        case e.Multiply(left, right):
            return value.is_scalar and (is_zero(left) or is_zero(right))
    return False


def spread(value: e.Expression, axes: Axes) -> e.Expression:
    """A scalar in every entry of an array."""
    if not value.is_scalar or axes == (None, None):
        return value
    if is_zero(value):
        return filled(0, axes)
    return filled(1, axes) if isinstance(value, e.Number) and value.value == 1 else e.Multiply(value, filled(1, axes))


def is_elementwise(value: e.Expression) -> bool:
    """Whether an array comes from a function that works entry by entry, beside which 1 means all ones."""
    match value:
        case e.Apply() | e.Power() | e.Softmax() | e.Extremum() | e.Indicator():
            return True
        case e.Multiply(left, right) | e.Divide(left, right) if not (left.is_scalar or right.is_scalar):
            return True
        case e.Multiply() | e.Divide() | e.Add() | e.Negate():
            return any(is_elementwise(part) for part in value.args if not part.is_scalar)
        case e.Named(body=body):
            return is_elementwise(body)
    return False


def _broadcast(at: Elaborator, values: list[e.Expression], span: s.Span) -> list[e.Expression]:
    arrays = [value for value in values if not value.is_scalar]
    if not arrays or len(arrays) == len(values):
        return values
    axes = arrays[0].axes
    scalars = [value for value in values if value.is_scalar and not (is_zero(value) or isinstance(value, e.Order))]
    # A square matrix plus a scalar is the classic slip for λI, so it is never broadcast.
    allowed = axes[0] != axes[1] or all(map(is_elementwise, arrays))
    if scalars and not (allowed and all(isinstance(value, e.Number) for value in scalars)):
        simple = all(not any(isinstance(part, e.MatMul) for part in value.args) for value in scalars) and not any(
            isinstance(value, e.MatMul | e.Norm | e.Inner | e.Trace) for value in scalars
        )
        if not (allowed and simple) or at.choose(("broadcast", span), True, False, cost=4):
            return values
        at.note(f"{scalars[0]} is added to every entry")
    return [spread(value, axes) for value in values]


def _with_bias(at: Elaborator, values: list[e.Expression], span: s.Span) -> list[e.Expression]:
    """XW + b, where b is added to each row."""
    *others, bias = values
    matrix = others[0] if others else bias
    if (
        not (isinstance(bias, e.Symbol) and len(bias.shape) == 1 and len(matrix.shape) == 2)
        or matrix.rows == matrix.cols
    ):
        return values
    if bias.shape[0] != matrix.cols or at.choose(("broadcast", span), True, False, cost=4):
        return values
    at.note(f"{bias} is added to every row")
    return [*others, e.MatMul(filled(1, (matrix.rows, None)), bias if bias.rows is None else bias.T)]


def _extended(at: Elaborator, item: s.Terms, place: int) -> tuple[s.Syntax, int]:
    """A term, in which an unbracketed ∑ or ∇ may take in later terms; and the place of the first term after it."""
    factors, later = s.factors_of(item.items[place]), item.items[place + 1 :]
    for position, factor in enumerate(factors[:-1] if later else ()):
        taken = 0
        if s.operator_of(factor) == "prod" and isinstance(factors[-1], s.Numeral) and limits_of(factor)[0]:
            taken = int(bool(set(bound_letters(factor)) & set(free_letters(later[0]))))  # ∏ᵢ 1 − pᵢ
        elif s.operator_of(factor) == "sum":
            letters = set(bound_letters(factor))
            if not limits_of(factor)[0]:
                letters = set(filter(at.scope.is_index, free_letters(s.row_of(factors[position + 1 :]))))
            letters -= at.frame.indices.keys()
            # Brackets round the whole body show where the author ends it.
            is_closed = position == len(factors) - 2 and s.bracket_of(factors[-1]) is factors[-1]
            taken = max((count for count, term in enumerate(later, 1) if letters & set(free_letters(term))), default=0)
            # The index could be free in the later term, if it is also free on the other side.
            if taken and _free_elsewhere(at, item, letters):
                taken = at.choose(("reach", factor.span), 0, taken, others=Others.USUAL)
            elif not is_closed and taken < len(later) and not _has_sum(later[taken]):
                taken = at.choose(("reach", factor.span), taken, taken + 1, others=Others.SLOPPY | Others.UNUSUAL)
        elif s.operator_of(factor) in _OVER_TERMS and (letters := _bound_by(factor)):
            uses = [count for count, term in enumerate(later, 1) if letters & _unbound_in(term) and not _binds(term)]
            taken = (
                len(later)
                if s.operator_of(factor).startswith("arg") and not any(map(_binds, later))
                else max(uses, default=0)
            )
        elif place == 0 and _differentiates(factor):
            # Only the shapes or the verdict can tell ∇(f + g) from ∇f + g.
            others = (
                Others.NEEDED
                if s.bracket_of(factors[-1]) is factors[-1] and len(factors) == position + 2
                else Others.USUAL
            )
            taken = at.choose(("reach", factor.span), 0, len(later), others=others, cost=2)
        if taken:
            last = place + taken
            span = factors[position + 1].span.to(item.items[last].span)
            inner = (s.row_of(factors[position + 1 :]), *later[:taken])
            signs = item.signs[place + 1 : last + 1]
            body = s.Group(span, "", (s.Terms(span, inner, ("+", *signs)),))
            at.note(f"{factor.span.text} takes in {span.text}")
            return s.row_of((*factors[: position + 1], body)), last + 1
    return item.items[place], place + 1


def _bound_by(operator: s.Syntax) -> set[str]:
    return {name for part in limits_of(operator)[0] for name in names_in(s.left_of(part))}


def _unbound_in(term: s.Syntax) -> set[str]:
    small = {name for name in names_in(term) if len(name) == 1 and name.islower()}
    return set(names_in(term)) - small | set(free_letters(term))


def _binds(term: s.Syntax) -> bool:
    return any(s.operator_of(factor) in _OVER_TERMS and limits_of(factor)[0] for factor in s.factors_of(term))


def _free_elsewhere(at: Elaborator, item: s.Terms, letters: set[str]) -> bool:
    members = at.frame.formula.members if isinstance(at.frame.formula, s.Chain) else ()
    others = [member for member in members if not _has_sum(member)]
    return any(letters & set(free_letters(member)) for member in others)


def _has_sum(item: s.Syntax) -> bool:
    return any(s.operator_of(part) == "sum" for part in item.walk())


def _differentiates(factor: s.Syntax) -> bool:
    top = factor.top if isinstance(factor, s.Fraction) else None
    return s.operator_of(factor) == "nabla" or bool(top and (s.operator_of(top) == "partial" or s.is_letter(top, "d")))


def terms(at: Elaborator, item: s.Terms) -> e.Expression:
    if "±" in item.signs:
        raise item.span.error("± stands for two formulas", "Write each of them.", UnsupportedError)
    last, earlier = item.items[-1], (part for term in item.items[:-1] for part in term.walk())
    is_open = isinstance(last, s.Evaluated) and item.items[1:] and last.span.start == last.body.span.start
    if (
        is_open
        and all(map(names_in, item.items))
        and not any(isinstance(part, s.Evaluated | s.Integral) for part in earlier)
    ):
        assert isinstance(last, s.Evaluated)
        if at.choose(("reach", last.span), bool(last.upper), not last.upper, others=Others.USUAL):
            at.note(f"the bar applies to all of {item.span.text}")
            return at.read(replace(last, span=item.span, body=replace(item, items=(*item.items[:-1], last.body))))
    values, signs, place = [], [], 0
    while place < len(item.items):
        signs.append(item.signs[place])
        term, place = _extended(at, item, place)
        values.append(at.read(term))
    values = _broadcast(at, _with_bias(at, at.alike(values), item.span), item.span)
    signed = [e.Negate(value) if sign == "-" else value for value, sign in zip(values, signs, strict=True)]
    return signed[0] if len(signed) == 1 else e.Add(tuple(signed))


def quotient(at: Elaborator, top: e.Expression, bottom: e.Expression) -> e.Expression:
    top, bottom = at.alike((top, bottom))
    if len(bottom.shape) == 2 and bottom.rows == bottom.cols and not is_elementwise(bottom):
        raise UnsupportedError(f"dividing by the matrix {bottom} could mean its inverse; write ^{{-1}} or \\oslash")
    whole = all(isinstance(part, e.Number) and not part.written and part.value.is_Integer for part in (top, bottom))
    if whole and bottom.value > 1 and (top.value / bottom.value).q == bottom.value:
        return e.Number(top.value / bottom.value)
    return e.Divide(top, bottom)


def elementwise(at: Elaborator, left: e.Expression, right: e.Expression) -> e.Expression:
    return e.Multiply(*at.alike((left, right)))


def _meet(at: Elaborator, left: e.Expression, right: e.Expression) -> bool:
    return left.is_scalar or right.is_scalar or at.fit(left.cols, right.rows)


def side_by_side(at: Elaborator, values: Sequence[e.Expression], span: s.Span) -> e.Expression:
    """The product of values written next to each other. In A xᵀy, the last two meet first."""
    if len(values) > 1 and any(isinstance(value, e.Number) and value.written == r"\mathbf{0}" for value in values):
        return number(0)  # of whatever shape is needed
    match values:
        case [e.Number(whole, ""), e.Number(part, "")] if whole.is_Integer and 0 < part < 1:
            if at.choose(("mixed", span), False, True, others=Others.UNUSUAL):
                return e.Add(tuple(values))  # 2½
    waiting, total = [], values[0]
    for value in values[1:]:
        if isinstance(total, e.Block) and isinstance(value, e.Block) and len(total.blocks[0]) == len(value.blocks):
            for left, (right, *_) in zip(total.blocks[0], value.blocks, strict=True):
                at.sizes.unify(left.cols, right.rows)
        if _meet(at, total, value):
            total = times(at.current(total), at.current(value))
        elif value.rows is None:
            waiting.append(total)
            total = value
        elif _entrywise(at, total, value) and at.choose(("entrywise", span), False, True, cost=3):
            at.note(f"the product in {span.text} is taken entry by entry")
            total = elementwise(at, total, value)
        else:
            total = times(at.current(total), at.current(value))
        if waiting and total.is_scalar:
            total = times(at.current(waiting.pop()), total)
    return times(at.current(waiting[-1]), at.current(total)) if waiting else total


def _entrywise(at: Elaborator, left: e.Expression, right: e.Expression) -> bool:
    same = (left.rows is None, left.cols is None) == (right.rows is None, right.cols is None)
    return same and is_elementwise(left) and is_elementwise(right)


def dotted(at: Elaborator, left: e.Expression, right: e.Expression, span: s.Span) -> e.Expression:
    """a · b: the inner product of two vectors, and otherwise the ordinary one."""
    if len(left.shape) == len(right.shape) == 1 and (left.rows is None) == (right.rows is None):
        if not _entrywise(at, left, right) or at.choose(("dot", span), True, False):
            return e.Inner(*at.alike((left, right)))
        return elementwise(at, left, right)
    if len(left.shape) == len(right.shape) == 2 and at.choose(("dot", span), False, True, cost=3):
        at.note(f"{span.text} is the inner product of matrices")
        return e.Inner(*at.alike((left, right)))
    return side_by_side(at, (left, right), span)


def elementwise_function(at: Elaborator, name: str, operand: e.Expression) -> e.Expression:
    """Of a square matrix, exp, log, √, sin and cos may be matrix functions, and under a trace they are."""
    rows, cols = at.sizes.axes(operand.axes)
    if name in _OF_MATRICES and rows is not None and rows == cols:
        likely = not is_elementwise(operand) and name not in ("sin", "cos")
        if at.frame.traced or at.choose(("matrix function",), likely, not likely, others=Others.USUAL):
            at.note(f"{name} of a square matrix is the matrix function")
            return e.Operation(_OF_MATRICES[name], (operand,))
        at.note(f"{name} of a square matrix is taken entry by entry")
    return e.Apply(name, operand)
