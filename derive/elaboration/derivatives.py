"""∇, ∂ and d, by a symbol, an entry, a row or a defined variable, in either layout."""

from collections.abc import Callable, Container
from dataclasses import replace
from itertools import pairwise

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import index_name, plain_reference, reference_of
from derive.elaboration import brackets, definitions, holding, signatures, slots, spectra
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.elaboration.differentials import flattened, is_derivative, is_differential, order_of, variables_below
from derive.errors import InputError, UnsupportedError
from derive.expressions.building import filled, number, relation
from derive.expressions.names import default_label
from derive.expressions.operators import unstacked
from derive.printing import label_of
from derive.tex import syntax as s


def _is_product_rule(at: Elaborator, head: s.Syntax) -> bool:
    """Whether the operator stands in one of several terms that each have it, as in d/dx(u) v + u d/dx(v)."""
    for part in at.frame.formula.walk():
        terms = [s.factors_of(term) for term in part.items] if isinstance(part, s.Terms) else []
        if any(factor is head for term in terms for factor in term):
            return any(factor == head and factor is not head for term in terms for factor in term[1:])
    return False


def _operand(at: Elaborator, head: s.Syntax, items: s.Items) -> tuple[s.Items, s.Items, bool]:
    """The items that an operator applies to, those after them, and whether a ᵀ on them belongs to the result."""
    if not items or isinstance(items[0], s.Mark):
        raise head.span.error("chalkproof needs something to differentiate here")
    found = reference_of(items[0])
    is_free = bool(found and found[0].letter.stem in customs.FUNCTIONS and found[0].name not in at.scope.forms)
    is_called = len(items) > 1 and (signatures.is_call(at, items[0], items[1:]) or (is_free and s.bracket_of(items[1])))
    length = 2 if is_called else 1
    is_function = bool(found and definitions.functions_named(at, found[0])[1])
    last = items[length - 1]
    turned = isinstance(last, s.Sup) and (s.is_transpose(last.script) or s.is_mark(last.script, "'"))
    if len(items) == length and not (length == 2 and turned):
        return items, (), False
    starts = [is_derivative(at, item) or s.operator_of(item) == "nabla" for item in items]
    is_bracket = isinstance(items[0], s.Group) and items[0].opening in ("(", "[")
    may_end = len(items) > 1 and is_bracket and not s.bracket_of(items[1]) and _is_product_rule(at, head)
    if may_end and at.choose(("reach", head.span), True, False, others=Others.USUAL):
        at.note(f"{head.span.text} applies to {items[0].span.text} only")
        return items[:1], items[1:], False
    if True in starts[1:] and not (starts[(cut := starts.index(True, 1)) - 1] or s.operator_of(items[cut - 1])):
        cut -= s.is_mark(items[cut - 1], "·×")
        if cut > length or not turned:
            return items[:cut], items[cut:], False
    is_defined = bool(found and at.scope.is_defined(found[0].name) and not turned)
    is_undefined = length == 2 and not is_function and bool(found)
    closed = is_function or is_defined or is_bracket or is_undefined
    likely = (is_function or is_undefined) and s.operator_of(head) == "nabla"
    # ∂/∂w (y − Xw)ᵀ(y − Xw) is the derivative of the product: that of its first factor would excuse a lost 2.
    is_set_off = len(items) > length and s.is_mark(items[length], "·×")
    others = (
        Others.USUAL if is_set_off else Others.SLOPPY | Others.USUAL if is_function or not turned else Others.NEEDED
    )
    if not closed or not at.choose(("reach", head.span), likely, not likely, others=others):
        return items, (), False
    if len(items) > length:
        at.note(f"{head.span.text} applies to {s.row_of(items[:length]).span.text} only")
    return (*items[: length - 1], last.base if turned and isinstance(last, s.Sup) else last), items[length:], turned


def _is_function(at: Elaborator, letter: s.Syntax, bracket: s.Group) -> bool:
    body = (letter, bracket)
    return bool(holding.call_in(at, body) or slots.undefined_call(at, body) or signatures.is_call(at, letter, body[1:]))


def _is_point(at: Elaborator, letter: s.Syntax, by: list[s.Syntax], bracket: s.Group) -> bool:
    """Whether the bracket of ∂f/∂x (a) says where the derivative is taken, or is a factor, as in Taylor's formula."""
    first, is_function = bracket.items[0], _is_function(at, letter, bracket)
    if bracket.opening != "(" or not plain_reference(letter) or len(bracket.children) > 1:
        return bracket.opening == "(" and is_function
    is_number, is_letter = isinstance(first, s.Numeral), plain_reference(first) is not None
    if is_letter and s.stem_of(first) == s.stem_of(by[0]) and customs.INCREMENT not in getattr(first, "accents", ()):
        return True
    if not (is_function or is_number):
        return False
    is_bare = holding.call_in(at, (letter,)) or s.stem_of(letter) in at.scope.signatures  # it needs no argument
    likely = is_function and (is_number or is_letter or not is_bare)
    found = at.choose(
        ("point", bracket.span), likely, not likely, others=Others.UNUSUAL if likely and is_number else Others.USUAL
    )
    at.note(f"{bracket.span.text} is {'where the derivative is taken' if found else 'a factor'}")
    return found


def _at_point(at: Elaborator, letter: s.Syntax, bracket: s.Group, by: list[s.Syntax]) -> e.Expression:
    """The derivative of a function by its parameters, for which the arguments are then put in."""
    call, usual = holding.call_in(at, (letter, bracket)), at.scope.signatures.get(s.stem_of(letter))
    parameters = [each.whole.syntax for each in call[1].parameters or ()] if call else usual.children if usual else ()
    letters = {s.stem_of(item) for item in by}
    if not letters <= set(map(s.stem_of, parameters)) and len(bracket.children) == 1:
        parameters = by[:1] if isinstance(bracket.items[0], s.Sub) else [s.core_of(by[0])]
    if (
        len(parameters) != len(bracket.children)
        or not letters <= set(map(s.stem_of, parameters))
        or (call and any(call[1].squared))
    ):
        return _differentiated(at, (letter, bracket), by)
    points, symbols = {}, {}
    for parameter, argument in zip(parameters, bracket.children, strict=True):
        if parameter != argument and (reference := plain_reference(parameter)):
            name, value = at.scope.name_of(reference), signatures.argument_for(at, argument, reference)
            symbols[name] = e.Symbol(f"{name}_point", *value.axes, label=reference.label)
            points[symbols[name]] = value
    cut = len(bracket.items)
    plain = replace(bracket, items=tuple(parameters[:cut]), given=tuple(parameters[cut:]))
    with at.within(arguments=at.frame.arguments | symbols):
        value = _differentiated(at, (letter, plain), by)
    for symbol, point in points.items():
        value = e.At(value, at.current(symbol), at.current(point))
    return value


def derivative(at: Elaborator, items: s.Items) -> tuple[e.Expression, s.Items]:
    head, rest = items[0], items[1:]
    if isinstance(head, s.Fraction):
        first, *inside = flattened(head.top)
        by = variables_below(flattened(head.bottom), order_of(first))
        if (
            len(inside) == 1
            and rest
            and isinstance(bracket := rest[0], s.Group)
            and _is_point(at, inside[0], by, bracket)
        ):
            if _is_function(at, inside[0], bracket):
                return _at_point(at, inside[0], bracket, by), rest[1:]
            return at.read(s.Evaluated(head.span.to(bracket.span), head, (s.equation(by[0], bracket),))), rest[1:]
        body, rest, turned = (tuple(inside), rest, False) if inside else _operand(at, head, rest)
        value = _differentiated(at, body, by, is_partial=s.operator_of(first) == "partial")
        return value.T if turned else value, rest
    lower, uppers = s.scripts_of(head)
    if s.operator_of(head) == "partial" and not lower:
        if not rest or uppers:
            raise head.span.error("this ∂ does not say by what", r"Write \frac{\partial f}{\partial x}.")
        if not all(_varied(side) or isinstance(side, s.Numeral) for side in at.frame.formula.children[-1:]):
            at.doubt(head.span, "this ∂ does not say by what", r"Write \frac{\partial f}{\partial x}.")
        value, rest = at.factor(rest)
        return _differential_of(at, value), rest
    is_row = bool(uppers) and s.is_transpose(uppers[0])
    order = 1 if is_row else order_of(head)
    if not lower and rest and rest[0] == s.Operator(head.span, "nabla"):
        order, rest = 2, rest[1:]
    body, rest, turned = _operand(at, head, rest)
    by = list(lower) or holding.parameters_for(at, head, body)
    if lower and all(index_name(item) in customs.PLAIN_INDICES for item in lower) and len(lower) <= 2:
        (whole, *others), order = holding.parameters_for(at, head, body), len(lower)  # ∂ᵢ is by an entry
        by = by if others else [s.Sub(head.span, whole, (item,)) for item in lower]
    order = len(lower) if s.operator_of(head) == "partial" and order == 1 else order  # ∂ₓᵧ
    if len(by) == 1 or (len(lower) == order and order > 1):
        value = _differentiated(at, body, by * (order // len(by)))
        if order == 2 and not lower and len(value.shape) == 2 and at.choose(("Laplacian",), False, True, cost=4):
            at.note("∇² is the Laplacian")
            value = e.Trace(value)
    elif order <= 2:
        # By several variables at once: the partial derivatives, one above the other.
        across = [[other] for other in by] if order == 2 else [[]]
        value = brackets.block(
            at, [[_differentiated(at, body, [first, *more], True) for more in across] for first in by], head.span
        )
    else:
        raise head.span.error("take this derivative by one variable at a time", "", UnsupportedError)
    return value.T if turned != is_row else value, rest


def _varied(item: s.Syntax) -> set[str]:
    """The letters whose differentials are written."""
    pairs = (pair for part in item.walk() for pair in pairwise(s.factors_of(part)))
    return {
        found.name
        for first, second in pairs
        if is_differential(first) and (found := plain_reference(s.unbracketed(second)))
    }


def _differential_of(at: Elaborator, value: e.Expression) -> e.Expression:
    """The change of a value, to first order, when each letter that varies changes by its own differential."""
    varied = _varied(at.frame.formula) | customs.VARIABLES
    ties = [fact for fact in at.sources if isinstance(fact, e.Relation) and fact.operator == "=" and fact.symbols]
    pairs = filter(None, map(spectra.pair_in, ties))
    written = varied | {symbol.name for _, *found in pairs for symbol in found if isinstance(symbol, e.Symbol)}
    # Letters that an equation ties to one that varies must be free to follow it, and the equation goes on holding.
    for fact in ties * len(ties):
        if varied & (names := {symbol.name for symbol in fact.symbols}):
            varied |= names
    at.implied += [
        relation(_first_order(fact.left - fact.right, varied), "=", 0)
        for fact in ties
        if all(symbol.name in varied and not symbol.family for symbol in fact.symbols)
    ]
    if varied - written or not any(symbol.name in varied and not symbol.family for symbol in value.symbols):
        at.doubt(at.frame.formula.span, "it is not clear how the letters of this differential vary")
    return _first_order(value, varied)


def _first_order(value: e.Expression, varied: Container[str]) -> e.Expression:
    steps = {
        symbol: e.Symbol(f"{symbol.name}_differential", *symbol.axes, label=rf"\mathrm{{d}}{label_of(symbol)}")
        for symbol in sorted(value.symbols, key=str)
        if symbol.name in varied and not symbol.family
    }
    if value in steps:
        return steps[value]
    time = e.fresh(e.Symbol("t"), value.symbols)
    moved = e.substitute(value, {symbol: symbol + time * step for symbol, step in steps.items()})
    return e.Named("differential", e.At(e.Derivative(moved, time), time, number(0)), (value,), r"\mathrm{d}(#1)")


def _is_equation(clause: s.Syntax) -> bool:
    return isinstance(clause, s.Chain) and "=" in clause.relations


def differential(at: Elaborator, items: s.Items) -> tuple[e.Expression, s.Items] | None:
    """dx or d(xy), where the letter d has no other use."""
    head, scope = items[0], at.scope
    if len(items) < 2 or not (isinstance(head, s.Name) and s.is_letter(head, "d") and head.font in ("", "upright")):
        return None
    has_other_use = "d" in scope.forms or scope.is_size("d") or scope.is_defined("d") or "d" in at.frame.arguments
    rows = [s.factors_of(part) for part in at.frame.formula.walk() if isinstance(part, s.Factors)]
    leading = sum(s.is_letter(item, "d") for row in rows for item in row[:-1])
    is_pattern = leading == sum(s.is_letter(part, "d") for part in at.frame.formula.walk()) > 1
    is_pattern &= _is_equation(at.frame.formula) and all(map(_varied, at.frame.formula.children[-1:]))
    if head.font != "upright" and (has_other_use or scope.has("compared", "d") or not is_pattern):
        return None
    if isinstance(items[1], s.Group) and len(items[1].children) > 1:
        return None  # a distance
    value, rest = at.factor(items[1:])
    if at.frame.formula in scope.hypotheses and head.font != "upright":
        at.doubt(head.span, "this d could be a differential, or a part of a name", r"Write \mathrm{d}x or \mathit{dx}.")
    return _differential_of(at, value), rest


def _differentiated(
    at: Elaborator, body: s.Items, by: list[s.Syntax], in_block: bool = False, is_partial: bool = False
) -> e.Expression:
    cores = [next(filter(None, map(reference_of, s.untransposed(item)[0].walk())), None) for item in by]
    references = [holding.own_reference(at, item, core[0]) for item, core in zip(by, cores, strict=True) if core]
    is_bare, body = len(body) == 1, holding.with_arguments(at, body)
    call = holding.call_in(at, body)
    held = {each.symbol.name: each for each in filter(None, (holding.hold(at, reference) for reference in references))}
    if call and call[2] and (point := holding.point(at, call[1], call[2], references)):
        held[point[0].symbol.name] = point[0]
        body = (body[0], point[1])
    if undefined := slots.undefined_call(at, body):
        # ∂f/∂x holds the other arguments still, even those that depend on x.
        others = filter(None, map(plain_reference, undefined[1].items)) if is_bare and is_partial else ()
        held |= {each.symbol.name: each for each in filter(None, (holding.hold(at, other) for other in others))}
        for reference in dict.fromkeys(references):
            is_unnamed = reference.letter == slots.new_letter(at, reference.letter.span)
            if reference.name not in held and (found := slots.at_argument(at, body, reference, is_unnamed)):
                held[found[0].name], body = holding.Held(*found[:2]), found[2]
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
        case e.Operation("vec", (e.Symbol() as symbol,)):
            column = e.Symbol(f"{symbol.name}_stacked", *variable.axes)
            changed = e.substitute(body, {symbol: unstacked(column, symbol)})
            return e.At(_by(at, changed, column, turned, inner, fixed), column, variable)
        case e.Power(base, e.Number(power)) if base.is_scalar and power == 2:
            slope = e.Divide(_by(at, body, base, False, inner, fixed), e.Multiply(number(2), base))
            return e.Named("derivative", slope, (body, variable), r"\frac{\partial}{\partial #2}(#1)")
        case e.Power(base, _) | e.Apply(_, base) if base.is_scalar:
            return e.Divide(e.Derivative(body, base), e.Derivative(variable, base))
    try:
        e.base_symbol(variable)
    except InputError:
        raise UnsupportedError(f"cannot differentiate by {variable}; give it a name, and define it") from None
    value = _by_free_entries(at, body, variable) or e.Derivative(body, variable)
    if body.is_scalar and len(variable.shape) == 1:
        return value.T if not inner and (turned or at.choose(("gradient",), False, True)) else value
    if body.is_scalar:
        return value.T if turned else value
    if variable.is_scalar:
        return value.T if len(body.shape) == 1 and not inner and at.choose(("tangent",), False, True, cost=2) else value
    if turned or fixed:
        return value
    flipped = at.choose(("jacobian",), False, True, others=Others.USUAL)
    at.note("a Jacobian has a " + ("column" if flipped else "row") + " for each output")
    return value.T if flipped else value


def _by_free_entries(at: Elaborator, body: e.Expression, variable: e.Expression) -> e.Expression | None:
    """By a symmetric matrix, whose entry below the diagonal moves with the one above; or by a diagonal one."""
    matrix, stated = e.base_symbol(variable), at.sources.keys()
    is_entry = isinstance(variable, e.Entry) and variable.operand == matrix and variable.is_scalar
    if len(matrix.shape) < 2 or matrix.rows != matrix.cols or not (is_entry or (variable == matrix and body.is_scalar)):
        return None
    symmetric = [relation(matrix, "succ", 0), relation(matrix, "succeq", 0)]
    symmetric += [e.Relation(matrix, "=", matrix.T), e.Relation(matrix.T, "=", matrix)]
    kind = (
        "diagonal"
        if e.HasProperty(matrix, "diagonal") in stated
        else ""
        if stated.isdisjoint(symmetric)
        else "symmetric"
    )
    if not kind or not at.choose(("free entries", matrix.name), False, True, others=Others.USUAL):
        return None
    at.note(f"the derivative is by the free entries of the {kind} matrix {matrix}")
    plain, diagonal = e.Derivative(body, variable), e.Identity(matrix.rows)
    if isinstance(variable, e.Entry):
        mirrored = e.Derivative(body, e.Entry(matrix, variable.col, variable.row))
        own = e.Entry(diagonal, variable.row, variable.col) * plain
    else:
        mirrored, own = plain.T, plain * diagonal
    value = own if kind == "diagonal" else plain + mirrored - own
    return e.Named("derivative", value, (body, variable), r"\frac{\partial}{\partial #2}(#1)")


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
    symbol = (
        point
        if isinstance(point, e.Symbol) and point.name == name
        else e.Symbol(f"{name}_point", *point.axes, label=default_label(name))
    )
    value = call(symbol)
    for _ in range(order):
        if point.shape and entrywise and value.axes == point.axes:
            value = e.Derivative(e.Inner(filled(1, value.axes), value), symbol)
        else:
            value = _by(at, value, symbol, False, False, not value.is_scalar and order > 1)
    return value if symbol == point else e.At(value, symbol, point)
