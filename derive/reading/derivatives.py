"""∇, ∂ and d, by a symbol, an entry, a row or a defined variable, in either layout."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from derive import expressions as e
from derive.errors import InputError, UnsupportedError
from derive.expressions.building import filled, number
from derive.reading import calls, definitions, operators, places, variables
from derive.reading import syntax as s
from derive.reading.heads import Definition
from derive.reading.references import Reference, plain_reference, reference_of
from derive.reading.usage import names_in

if TYPE_CHECKING:
    from derive.reading.elaborator import Elaborator

Items = tuple[s.Syntax, ...]
_NOISE = {"epsilon", "varepsilon"}


def _is_differential(at: Elaborator, item: s.Syntax) -> bool:
    core = s.core_of(item)
    if s.operator_of(item) == "partial":
        return True
    return s.is_letter(core, "d") and not isinstance(item, s.Sub) and getattr(core, "font", "") in ("", "upright")


def _flat(item: s.Syntax) -> Items:
    """The factors, out of any braces."""
    item = item.items[0] if s.is_braced(item) else item  # type: ignore[attr-defined]
    first, *rest = s.factors_of(item)
    return (*_flat(first), *rest) if s.is_braced(first) else (first, *rest)


def is_derivative(at: Elaborator, item: s.Syntax) -> bool:
    if not isinstance(item, s.Fraction):
        return False
    top, bottom = _flat(item.top), _flat(item.bottom)
    if s.operator_of(top[0]) == "partial":
        return True
    if not (_is_differential(at, top[0]) and _is_differential(at, bottom[0]) and len(bottom) > 1):
        return False
    declared = at.scope.declarations.get(("d", ""))
    return not (declared and declared.axes[0] is not None and isinstance(bottom[0], s.Sup))


def slashed(at: Elaborator, items: Items) -> tuple[e.Expression, Items] | None:
    """∂f/∂x and dy/dx, written on one line."""
    slash = next((place for place, item in enumerate(items[:5]) if s.is_mark(item, "/")), None)
    if (
        slash is None
        or len(items) < slash + 3
        or not all(_is_differential(at, items[place]) for place in (0, slash + 1))
    ):
        return None
    end = slash + 3
    while end + 1 < len(items) and s.operator_of(items[end]) == "partial":
        end += 2
    fraction = s.Fraction(
        items[0].span.to(items[end - 1].span), s.row_of(items[:slash]), s.row_of(items[slash + 1 : end])
    )
    return derivative(at, (fraction, *items[end:]))


def _order(item: s.Syntax) -> int:
    _, uppers = operators.scripts_of(item)
    if not uppers:
        return 1
    if isinstance(uppers[0], s.Numeral) and uppers[0].digits in ("1", "2", "3", "4") and len(uppers) == 1:
        return int(uppers[0].digits)
    raise item.span.error("the order of a derivative must be a number up to 4", "", UnsupportedError)


def _denominator(at: Elaborator, bottom: Items, order: int) -> list[s.Syntax]:
    """The variables, in the order in which they are taken."""
    parts: list[list[s.Syntax]] = []
    for item in bottom:
        starts = _is_differential(at, item) and (s.operator_of(item) or not parts or parts[-1])
        parts += [[]] if starts or not parts else []
        parts[-1] += [] if starts else [item]
    if not all(parts):
        raise bottom[0].span.error("this derivative does not say by what it is taken")
    if len(parts) == 1 and len(parts[0]) == order:
        parts = [[item] for item in parts[0]]
    found = [s.row_of(tuple(part)) for part in parts]
    if len(found) < order:
        powered = [isinstance(item, s.Sup) and isinstance(item.script, s.Numeral) for item in found]
        if not any(powered) and len(found) == 1 and isinstance(bottom[0], s.Sup):
            return found * order
        found = [
            each
            for item, repeats in zip(found, powered, strict=True)
            for each in (
                [item.base] * _order(s.Sup(item.span, s.Mark(item.span, ""), item.script)) if repeats else [item]
            )  # type: ignore[attr-defined]
        ]
    if len(found) != order:
        raise s.row_of(bottom).span.error(f"a derivative of order {order} needs {order} variables")
    # In ∂²L/∂aᵀ∂b, as in ∂²L/∂b∂aᵀ, the rows belong to b.
    return sorted(found, key=lambda item: s.untransposed(item)[1])


def _operand(at: Elaborator, head: s.Syntax, items: Items) -> tuple[Items, Items, s.Syntax | None]:
    """The items that an operator applies to, those after them, and scripts that belong to the result."""
    if not items:
        raise head.span.error("nothing follows this derivative")
    found = reference_of(items[0])
    length = 2 if len(items) > 1 and calls.is_call(at, items[0], items[1:]) else 1
    named = bool(found and definitions.functions_named(at, found[0])[1])
    is_nabla = s.operator_of(head) == "nabla"
    last = items[length - 1]
    turned = isinstance(last, s.Sup) and (s.is_transpose(last.script) or s.is_mark(last.script, "'"))
    defined = bool(found and at.scope.is_defined(found[0].name) and not turned)
    if len(items) == length and not (named and turned):
        return items, (), None
    cut = next(
        (
            place
            for place in range(1, len(items))
            if is_derivative(at, items[place]) or s.operator_of(items[place]) == "nabla"
        ),
        None,
    )
    if cut and not s.operator_of(items[cut - 1]) and not is_derivative(at, items[cut - 1]):
        cut -= s.is_mark(items[cut - 1], "·×")
        if cut > length or not turned:
            return items[:cut], items[cut:], None
    closed = named or defined or (isinstance(items[0], s.Group) and items[0].opening in ("(", "["))
    likely = is_nabla and named
    if not closed or not at.choose(("reach", head.span), likely, not likely, ambiguous=True):
        return items, (), None
    at.note(f"{head.span.text} applies to {s.row_of(items[:length]).span.text} only")
    if turned and isinstance(last, s.Sup):
        return (*items[: length - 1], last.base), items[length:], s.Sup(last.span, s.Mark(last.span, ""), last.script)
    return items[:length], items[length:], None


def derivative(at: Elaborator, items: Items) -> tuple[e.Expression, Items]:
    head, rest, after = items[0], items[1:], None
    if isinstance(head, s.Fraction):
        first, *inside = _flat(head.top)
        by = _denominator(at, _flat(head.bottom), _order(first))
        body = tuple(inside)
        if not body:
            body, rest, after = _operand(at, head, rest)
    else:
        lower, uppers = operators.scripts_of(head)
        if s.operator_of(head) == "partial" and not lower:
            if found := slashed(at, items):
                return found
            raise head.span.error("this ∂ does not say by what", r"Write \frac{\partial f}{\partial x}.")
        turned = bool(uppers) and s.is_transpose(uppers[0])
        order = 1 if turned else _order(head)
        if not lower and rest and s.operator_of(rest[0]) == "nabla" and isinstance(rest[0], s.Operator):
            order, rest = 2, rest[1:]
        body, rest, after = _operand(at, head, rest)
        after = s.Sup(head.span, head, uppers[0]) if turned else after
        by = [s.row_of(lower)] * order if len(lower) == 1 else list(lower)
        if lower and len(by) != order:
            raise head.span.error("take the gradient by one variable at a time", "", UnsupportedError)
        by = by or [_only_variable(at, head, body)] * order
    value = _differentiated(at, body, by, s.operator_of(head) == "nabla")
    return (value.T if after else value), rest


def _call_in(at: Elaborator, body: Items) -> tuple[Reference, Definition, s.Group | None] | None:
    """The defined function that the body is one call of, and the bracket with its arguments."""
    found = reference_of(body[0])
    if not found or found[1] or len(body) > 2:
        return None
    if len(body) == 1:
        division, candidates = definitions.functions_named(at, found[0])
        return (division, candidates[0], None) if candidates else None
    match = calls.definition_for(at, found[0], body[1]) if isinstance(body[1], s.Group) else None
    return (*match, body[1]) if match else None  # type: ignore[return-value]


def _syntax_of(reference: Reference) -> s.Syntax:
    item: s.Syntax = reference.letter
    span = item.span
    if lower := tuple(slot.item for slot in reference.slots if slot.position == "_"):
        item = s.Sub(span, item, lower)
    for mark in reference.marks:
        item = s.Sup(span, item, s.Mark(span, mark))
    for slot in reference.slots:
        if slot.position == "^":
            item = s.Sup(span, item, s.Group(span, slot.brackets[0], (slot.item,)) if slot.brackets else slot.item)
    return item


def _only_variable(at: Elaborator, head: s.Syntax, body: Items) -> s.Syntax:
    """The variable of a ∇ without a subscript: the parameter of the function that follows."""
    called = [_call_in(at, body)] if _call_in(at, body) else []
    for part in () if called else s.row_of(body).walk():
        factors = s.factors_of(part)
        called += [
            _call_in(at, (first, s.core_of(second))) for first, second in zip(factors, factors[1:], strict=False)
        ]
    parameters = {
        parameter
        for _, definition, _ in filter(None, called)
        for parameter in (definition.parameters or ())[: len(definition.parameters or ()) - definition.conditioned]
    }
    if not parameters:
        # Otherwise, what the rest of the formula differentiates by, or the one usual letter for a variable.
        letters = {part for part in s.row_of(body).walk() if s.is_letter(part, "w", "theta", "beta")}
        letters = letters or {part for part in s.row_of(body).walk() if s.is_letter(part, "x")}
        parameters = {Reference(letter) for letter in letters}  # type: ignore[arg-type]
        if len(parameters) == 1:
            at.note(f"∇ is taken by {next(iter(parameters)).name}")
    if len({parameter.name for parameter in parameters}) != 1:
        missing = tuple(found[0].text for found in [reference_of(body[0])] if found and not parameters)
        raise head.span.error(
            "this gradient does not say by what it is taken", r"Write it as in \nabla_w.", missing=missing
        )
    return _syntax_of(parameters.pop())


class _Held(NamedTuple):
    """A name with a value, which stands as a symbol while a derivative is taken."""

    symbol: e.Symbol
    value: e.Expression


def _hold(at: Elaborator, reference: Reference) -> _Held | None:
    for division in reference.divisions(lambda item: places.can_place(at, item)):
        name, whole = at.scope.name_of(division), variables.bare(division)
        forms = [
            form
            for form in at.scope.forms.get(name, ())
            if isinstance(at.scope.definitions.get((name, form)), Definition)
        ]
        if name in at.frame.arguments:
            value = at.current(at.frame.arguments[name])
            if isinstance(value, e.Symbol) and value.name == name:
                return None
        elif "" in forms or (name, "") in at.scope.functions:
            value = variables.variable(at, whole)
        elif forms:
            value = definitions.from_entries(at, whole, forms[0], None)
        elif name in at.scope.forms:
            return None
        else:
            continue
        if variables.takes(at, value, division.places):
            return _Held(e.Symbol(name, *value.axes, label=whole.label), value)
    return None


def _models(at: Elaborator, by: list[s.Syntax]) -> list[_Held]:
    """The data y of a model y = Xβ + ε, which stay fixed while a loss is differentiated by β."""
    found = []
    for (name, form), definition in at.scope.definitions.items():
        if (
            isinstance(definition, Definition)
            and isinstance(definition.body, s.Terms)
            and name not in at.frame.arguments
        ):
            last = plain_reference(definition.body.items[-1])
            last = last and last.split(at.scope.is_index)
            if last and (last.name in _NOISE or at.scope.has("random", last.name, last.form)):
                if not any({name, last.name} & names_in(item) for item in by):
                    found.append((form, definition))
    if not found or not at.choose(("model",), True, False, ambiguous=True):
        return []
    return list(filter(None, (_hold(at, definition.reference.whole) for _, definition in found)))


def _differentiated(at: Elaborator, body: Items, by: list[s.Syntax], is_nabla: bool) -> e.Expression:
    cores = [next(filter(None, map(reference_of, s.untransposed(item)[0].walk())), None) for item in by]
    references = [_own_reference(at, item, core[0]) for item, core in zip(by, cores, strict=True) if core]
    call = _call_in(at, body)
    held = {each.symbol.name: each for each in filter(None, (_hold(at, reference) for reference in references))}
    if call and call[2] and (point := _point(at, call[1], call[2], references)):
        held[point[0].symbol.name] = point[0]
        body = (body[0], point[1])
    models = _models(at, by) if len(body) > 1 or not plain_reference(body[0]) or call else []
    symbols = {each.symbol.name: each.symbol for each in (*models, *held.values())}
    with at.within(arguments=at.frame.arguments | symbols):
        value = at.read(s.row_of(body))
        taken = [(at.read(item), turned) for item, turned in map(s.untransposed, by)]
    _check_dependence(at, value, taken[0][0], s.row_of(body), bool(held))
    for place, (variable, turned) in enumerate(taken):
        symmetric = place > 0 and (variable == taken[0][0] or any(flag for _, flag in taken))
        value = _by(at, at.current(value), at.current(variable), turned, place < len(taken) - 1, symmetric)
    for symbol, point in (*held.values(), *models):
        if symbol in value.symbols and point != symbol:
            value = e.At(value, at.current(symbol), at.current(point))
    return value


def _own_reference(at: Elaborator, item: s.Syntax, reference: Reference) -> Reference:
    primed = plain_reference(s.unbracketed(item))
    return primed if primed and variables.is_known(at, primed) else reference


def _point(
    at: Elaborator, definition: Definition, bracket: s.Group, by: list[Reference]
) -> tuple[_Held, s.Group] | None:
    """In ∇f(x + v) and ∇_w E(w*), the derivative is by the parameter, and is evaluated at the argument."""
    for place, parameter in enumerate((definition.parameters or ())[: len(bracket.items)]):
        name, argument = at.scope.name_of(parameter.whole), bracket.items[place]
        if by and name in (by[0].name, by[0].split(at.scope.is_index).name) and plain_reference(argument) != parameter:
            implicit = by[0].letter.span == parameter.letter.span
            value = at.read(argument)
            if implicit or not (
                any(symbol.name == name for symbol in value.symbols) or by[0].letter in argument.walk()
            ):
                items = (*bracket.items[:place], _syntax_of(parameter), *bracket.items[place + 1 :])
                if any(name in names_in(other) for other in bracket.items if other is not argument):
                    return None
                return _Held(e.Symbol(name, *value.axes, label=parameter.whole.label), value), replace(
                    bracket, items=items
                )
    return None


def _check_dependence(at: Elaborator, value: e.Expression, variable: e.Expression, body: s.Syntax, held: bool) -> None:
    """Refuse a derivative that is zero only because it is not known how the body depends on the variable."""
    if any(root in value.symbols and matrix.symbols & variable.symbols for root, matrix in at.roots.items()):
        raise body.span.error("chalkproof does not differentiate the square root of a matrix", "", UnsupportedError)
    if value.symbols & variable.symbols or not value.symbols or at.sizes.changes:
        return
    single = value.operand if isinstance(value, e.Entry | e.Transpose | e.Apply) else value
    if held or isinstance(single, e.Symbol | e.Member | e.Entry):
        hint = f"Define it in terms of {variable}."
        raise body.span.error(f"it is not known how {value} depends on {variable}", hint, missing=(body.span.text,))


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
    flipped = at.choose(("jacobian",), body.rows is None, body.rows is not None, ambiguous=True)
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


def evaluated(at: Elaborator, item: s.Evaluated) -> e.Expression:
    """body|_{x = a}"""
    value = at.read(item.body)
    for point in item.points:
        if isinstance(point, s.Chain) and point.relations == ("=",):
            reference = plain_reference(point.members[0])
            held = _hold(at, reference) if reference else None
            symbol, target = held.symbol if held else at.read(point.members[0]), at.read(point.members[1])
            if held:
                with at.within(arguments=at.frame.arguments | {held.symbol.name: held.symbol}):
                    value = at.read(item.body)
        else:
            inside = {part.variable for part in value.walk() if isinstance(part, e.Derivative)}
            symbol, target = inside.pop() if len(inside) == 1 else value, at.read(point)
        if not isinstance(symbol, e.Symbol):
            raise point.span.error("the point must give a symbol a value", "Write it as in |_{x = a}.")
        symbol, target = at.alike((symbol, target))
        value = e.At(at.current(value), symbol, filled(0, symbol.axes) if target == number(0) else target)  # type: ignore[arg-type]
    return value
