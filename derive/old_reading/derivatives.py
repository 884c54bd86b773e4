"""∇, ∂ and d, by a symbol, an entry, a row or a defined variable, in either layout."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from derive import expressions as e
from derive.errors import InputError, UnsupportedError
from derive.expressions.building import filled, number
from derive.old_reading import brackets, calls, definitions, holding
from derive.old_reading import syntax as s
from derive.old_reading.differentials import flattened, is_derivative, order_of, variables_below
from derive.old_reading.references import plain_reference, reference_of

if TYPE_CHECKING:
    from derive.old_reading.elaborator import Elaborator


def _operand(at: Elaborator, head: s.Syntax, items: s.Items) -> tuple[s.Items, s.Items, bool]:
    """The items that an operator applies to, those after them, and whether a ᵀ on them belongs to the result."""
    if not items or isinstance(items[0], s.Mark):
        raise head.span.error("chalkproof needs something to differentiate here")
    found = reference_of(items[0])
    length = 2 if len(items) > 1 and calls.is_call(at, items[0], items[1:]) else 1
    is_function = bool(found and definitions.functions_named(at, found[0])[1])
    last = items[length - 1]
    turned = isinstance(last, s.Sup) and (s.is_transpose(last.script) or s.is_mark(last.script, "'"))
    if len(items) == length and not (is_function and turned):
        return items, (), False
    starts = [is_derivative(at, item) or s.operator_of(item) == "nabla" for item in items]
    if True in starts[1:] and not (starts[(cut := starts.index(True, 1)) - 1] or s.operator_of(items[cut - 1])):
        cut -= s.is_mark(items[cut - 1], "·×")
        if cut > length or not turned:
            return items[:cut], items[cut:], False
    is_defined = bool(found and at.scope.is_defined(found[0].name) and not turned)
    closed = is_function or is_defined or (isinstance(items[0], s.Group) and items[0].opening in ("(", "["))
    likely = is_function and s.operator_of(head) == "nabla"
    # ∂/∂w (y − Xw)ᵀ(y − Xw) is the derivative of the product: that of its first factor would excuse a lost 2.
    is_set_off = len(items) > length and s.is_mark(items[length], "·×")
    ambiguous = is_set_off or (at.scope.document and (is_function or not turned))
    if not closed or not at.choose(("reach", head.span), likely, not likely, ambiguous=ambiguous):
        return items, (), False
    if len(items) > length:
        at.note(f"{head.span.text} applies to {s.row_of(items[:length]).span.text} only")
    return (*items[: length - 1], last.base if turned and isinstance(last, s.Sup) else last), items[length:], turned


def _are_arguments(at: Elaborator, function: s.Syntax, bracket: s.Syntax) -> bool:
    """Whether the bracket of ∂f/∂x (a) says where the derivative is taken."""
    if not isinstance(bracket, s.Group) or bracket.opening != "(" or not holding.call_in(at, (function, bracket)):
        return False
    return len(bracket.items) > 1 or not isinstance(bracket.items[0], s.Terms | s.Factors)


def derivative(at: Elaborator, items: s.Items) -> tuple[e.Expression, s.Items]:
    head, rest = items[0], items[1:]
    if isinstance(head, s.Fraction):
        first, *inside = flattened(head.top)
        by = variables_below(flattened(head.bottom), order_of(first))
        if len(inside) == 1 and rest and _are_arguments(at, inside[0], rest[0]):
            inside, rest = [inside[0], rest[0]], rest[1:]
        body, rest, turned = (tuple(inside), rest, False) if inside else _operand(at, head, rest)
        value = _differentiated(at, body, by)
        return value.T if turned else value, rest
    lower, uppers = s.scripts_of(head)
    if s.operator_of(head) == "partial" and not lower:
        raise head.span.error("this ∂ does not say by what", r"Write \frac{\partial f}{\partial x}.")
    is_row = bool(uppers) and s.is_transpose(uppers[0])
    order = 1 if is_row else order_of(head)
    if not lower and rest and rest[0] == s.Operator(head.span, "nabla"):
        order, rest = 2, rest[1:]
    body, rest, turned = _operand(at, head, rest)
    by = list(lower) or holding.parameters_for(at, head, body)
    if len(by) == 1 or (len(lower) == order and order > 1):
        value = _differentiated(at, body, by * (order // len(by)))
    elif order <= 2:
        # By several variables at once: the partial derivatives, one above the other.
        across = [[other] for other in by] if order == 2 else [[]]
        value = brackets.block(
            at, [[_differentiated(at, body, [first, *more], True) for more in across] for first in by], head.span
        )
    else:
        raise head.span.error("take this derivative by one variable at a time", "", UnsupportedError)
    return value.T if turned != is_row else value, rest


def _differentiated(at: Elaborator, body: s.Items, by: list[s.Syntax], in_block: bool = False) -> e.Expression:
    cores = [next(filter(None, map(reference_of, s.untransposed(item)[0].walk())), None) for item in by]
    references = [holding.own_reference(at, item, core[0]) for item, core in zip(by, cores, strict=True) if core]
    call = holding.call_in(at, body)
    held = {each.symbol.name: each for each in filter(None, (holding.hold(at, reference) for reference in references))}
    if call and call[2] and (point := holding.point(at, call[1], call[2], references)):
        held[point[0].symbol.name] = point[0]
        body = (body[0], point[1])
    models = holding.models(at, by) if len(body) > 1 or not plain_reference(body[0]) or call else []
    symbols = {each.symbol.name: each.symbol for each in (*models, *held.values())}
    with at.within(arguments=at.frame.arguments | symbols):
        value = at.read(s.row_of(body))
        taken = [(at.read(item), turned) for item, turned in map(s.untransposed, by)]
    if any(model.symbol in value.symbols for model in models) and not value.symbols & taken[0][0].symbols:
        raise UnsupportedError(f"with the data held fixed, {value} does not depend on {taken[0][0]}")
    holding.check_dependence(at, value, taken[0][0], s.row_of(body), bool(held))
    for place, (variable, turned) in enumerate(taken):
        symmetric = place > 0 and (in_block or variable == taken[0][0] or any(flag for _, flag in taken))
        value = _by(at, at.current(value), at.current(variable), turned, place < len(taken) - 1, symmetric)
    for symbol, point in (*held.values(), *models):
        if symbol in value.symbols and point != symbol:
            value = e.At(value, at.current(symbol), at.current(point))
    return value


def _by(
    at: Elaborator, body: e.Expression, variable: e.Expression, turned: bool, inner: bool, fixed: bool
) -> e.Expression:
    match variable:
        case e.Inverse(e.Symbol() as symbol):
            inverse = e.Symbol(f"{symbol.name}_inverse", *symbol.axes)
            changed = e.substitute(body, {symbol: e.Inverse(inverse)})
            return e.At(_by(at, changed, inverse, turned, inner, fixed), inverse, variable)
        case e.Power(base, e.Number(power)) if base.is_scalar and power == 2:
            return e.Divide(_by(at, body, base, False, inner, fixed), e.Multiply(number(2), base))
        case e.Power(base, _) | e.Apply(_, base) if base.is_scalar:
            return e.Divide(e.Derivative(body, base), e.Derivative(variable, base))
    try:
        e.base_symbol(variable)
    except InputError:
        raise UnsupportedError(f"cannot differentiate by {variable}; give it a name, and define it") from None
    value = e.Derivative(body, variable)
    if body.is_scalar and len(variable.shape) == 1:
        return value.T if not inner and (turned or at.choose(("gradient",), False, True)) else value
    if body.is_scalar:
        return value.T if turned else value
    if variable.is_scalar:
        return value.T if len(body.shape) == 1 and not inner and at.choose(("tangent",), False, True, cost=2) else value
    if turned or fixed:
        return value
    flipped = at.choose(("jacobian",), False, True, ambiguous=True)
    at.note("a Jacobian has a " + ("column" if flipped else "row") + " for each output")
    return value.T if flipped else value


def primed(
    at: Elaborator,
    call: Callable[[e.Expression], e.Expression],
    point: e.Expression,
    order: int,
    name: str,
    entrywise: bool,
) -> e.Expression:
    """f′(x) and f″(x). A function of scalars is differentiated at each entry of an array."""
    point = at.current(point)
    symbol = point if isinstance(point, e.Symbol) and point.name == name else e.Symbol(name, *point.axes)
    value = call(symbol)
    for _ in range(order):
        if point.shape and entrywise and value.axes == point.axes:
            value = e.Derivative(e.Inner(filled(1, value.axes), value), symbol)
        else:
            value = _by(at, value, symbol, False, False, not value.is_scalar and order > 1)
    return value if symbol == point else e.At(value, symbol, point)
