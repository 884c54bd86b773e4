"""What a derivative is taken by: a parameter, or a defined name that stands as a symbol meanwhile."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from derive import expressions as e
from derive.binding import customs
from derive.binding.heads import Definition, without_square
from derive.binding.references import Reference, plain_reference, reference_of
from derive.binding.usage import names_in
from derive.elaboration import definitions, places, signatures, slots, variables
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.expressions.building import filled, number
from derive.tex import syntax as s


def call_in(at: Elaborator, body: s.Items) -> tuple[Reference, Definition, s.Group | None] | None:
    """The defined function that the body is one call of, and the bracket with its arguments."""
    found = reference_of(body[0])
    if not found or found[1] or len(body) > 2:
        return None
    if len(body) == 1:
        division, candidates = definitions.functions_named(at, found[0])
        return (division, candidates[0], None) if candidates else None
    match = signatures.definition_for(at, found[0], body[1]) if isinstance(body[1], s.Group) else None
    return (*match, body[1]) if match else None  # type: ignore[return-value]


def parameters_for(at: Elaborator, head: s.Syntax, body: s.Items) -> list[s.Syntax]:
    """The variables of a ∇ without a subscript: the parameters of the function that follows."""
    parts = list(s.row_of(body).walk())
    pairs = [(first, s.core_of(second)) for part in parts for first, second in pairwise(s.factors_of(part))]
    called = [whole] if (whole := call_in(at, body)) else list(filter(None, (call_in(at, pair) for pair in pairs)))
    lists = {
        (definition.parameters or ())[: len(definition.squared) - definition.conditioned] for _, definition, _ in called
    }
    if len(lists) == 1 and not any(any(definition.squared) for _, definition, _ in called):
        arguments = [parameter.syntax for parameter in lists.pop()]
        scripts = [slot.item for slot in called[0][0].slots if s.is_letter(slot.item, *customs.WEIGHTS)]
        options = [arguments, *[scripts] * bool(scripts)]  # ∇f_θ(x) is taken by either
        return at.choose(("gradient", head.span), *options, others=Others.USUAL)
    if not lists and len(body) == 2 and isinstance(body[1], s.Group) and all(map(plain_reference, body[1].items)):
        return list(body[1].items)  # of an undefined function
    if not lists and (call := slots.undefined_call(at, body)) and len(call[1].children) == 1:
        return [slots.new_letter(at, head.span)]
    for usual in (customs.WEIGHTS, customs.POINTS):
        letters = {part.stem: part for part in parts if isinstance(part, s.Name) and s.is_letter(part, *usual)}
        if len(letters) == 1 and not lists:
            at.note(f"∇ is taken by {min(letters)}")
            return list(letters.values())
    missing = (found[0].text,) if (found := reference_of(body[0])) and not lists else ()
    hint = r"Write it as in \nabla_w."
    raise head.span.error("this gradient does not say by what it is taken", hint, UnsupportedError, missing)


class Held(NamedTuple):
    """A name with a value, which stands as a symbol while a derivative is taken."""

    symbol: e.Symbol
    value: e.Expression


def hold(at: Elaborator, reference: Reference) -> Held | None:
    for division in reference.divisions(lambda item: places.can_place(at, item)):
        name, whole = at.scope.name_of(division), division.bare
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
            value = at.variable(whole)
        elif forms:
            value = definitions.from_entries(at, whole, forms[0], None)
        elif name in at.scope.forms:
            return None
        else:
            continue
        if places.takes(at, value, division.places):
            return Held(e.Symbol(name, *value.axes, label=whole.label), value)
    return None


def _is_model(at: Elaborator, definition: Definition, by: list[s.Syntax]) -> bool:
    last = plain_reference(definition.body.items[-1]) if isinstance(definition.body, s.Terms) else None
    if last is None or definition.reference.name in at.frame.arguments:
        return False
    noise = last.split(at.scope.is_index)
    is_noise = noise.name in customs.NOISE or any(
        at.scope.has(fact, noise.name, noise.form) for fact in ("random", "averaged")
    )
    return is_noise and not any({definition.reference.name, noise.name} & names_in(item) for item in by)


def models(at: Elaborator, by: list[s.Syntax]) -> list[Held]:
    """The data y of a model y = Xβ + ε, which stay fixed while a loss is differentiated by β."""
    found = [each for each in at.scope.definitions.values() if isinstance(each, Definition) and _is_model(at, each, by)]
    if not found or not at.choose(("model",), True, False, others=Others.SLOPPY | Others.USUAL):
        return []
    return list(filter(None, (hold(at, definition.reference.whole) for definition in found)))


def own_reference(at: Elaborator, item: s.Syntax, reference: Reference) -> Reference:
    primed = plain_reference(s.unbracketed(item))
    return primed if primed and variables.is_known(at, primed) else reference


def with_arguments(at: Elaborator, body: s.Items) -> s.Items:
    """An undefined function that stands without its arguments gets those that it has elsewhere."""
    reference = plain_reference(body[0]) if len(body) == 1 else None
    if not reference or variables.is_known(at, reference) or at.scope.is_defined(reference.name):
        return body
    bracket = at.scope.signatures.get(reference.name) or slots.only_bracket(at, reference.name)
    return (body[0], bracket) if bracket else body


def point(at: Elaborator, definition: Definition, bracket: s.Group, by: list[Reference]) -> tuple[Held, s.Group] | None:
    """In ∇f(x + v) and ∇_w E(w*), the derivative is by the parameter, and is evaluated at the argument."""
    for place, parameter in enumerate((definition.parameters or ())[: len(bracket.items)]):
        name, argument = at.scope.name_of(parameter.whole), bracket.items[place]
        if (
            by
            and name in (by[0].name, by[0].split(at.scope.is_index).name)
            and plain_reference(without_square(argument)) != parameter
            and not definition.squared[place]
        ):
            implicit = by[0].letter.span == parameter.letter.span
            value = signatures.argument_for(at, argument, parameter)
            if implicit or not (
                any(symbol.name == name for symbol in value.symbols) or by[0].letter in argument.walk()
            ):
                items = (*bracket.items[:place], parameter.syntax, *bracket.items[place + 1 :])
                if any(name in names_in(other) for other in bracket.items if other is not argument):
                    return None
                return Held(e.Symbol(name, *value.axes, label=parameter.whole.label), value), replace(
                    bracket, items=items
                )
    return None


def check_dependence(at: Elaborator, value: e.Expression, variable: e.Expression, body: s.Syntax, held: bool) -> None:
    """Refuse a derivative that is zero only because it is not known how the body depends on the variable."""
    ties = [fact.symbols for fact in at.sources if isinstance(fact, e.Relation) and fact.operator == "="]
    for symbol in value.symbols - variable.symbols:
        if symbol.is_scalar and not symbol.family and {symbol, *variable.symbols} in ties:
            at.doubt(body.span, f"{symbol} is tied to {variable}, and may vary with it", "Solve for it, and define it.")
    if value.symbols & variable.symbols or not value.symbols or at.sizes.changes:
        return
    single = value.operand if isinstance(value, e.Entry | e.Transpose | e.Apply) else value
    is_tied = any(symbols & value.symbols and symbols & variable.symbols for symbols in ties)
    if held or is_tied or isinstance(single, e.Symbol | e.Member | e.Entry):
        hint = f"Define it in terms of {variable}."
        raise body.span.error(
            f"it is not known how {value} depends on {variable}", hint, UnsupportedError, (body.span.text,)
        )
    unknown = [symbol for symbol in value.symbols if symbol in at.undeclared and symbol.name not in customs.CONSTANTS]
    if unknown and not at.chance.is_used:
        at.doubt(body.span, f"it is not known how {value} depends on {variable}", f"Define it in terms of {variable}.")


def evaluated(at: Elaborator, item: s.Evaluated) -> e.Expression:
    """body|_{x = a}, and body|_a^b as the difference of two such."""
    if item.upper:
        start = s.joined_digits(item.points)
        named = start.members[:1] if isinstance(start, s.Chain) else ()
        end = s.equation(named[0], item.upper) if named else item.upper
        last, first = (evaluated(at, s.Evaluated(item.span, item.body, (each,))) for each in (end, start))
        return e.Add((at.current(last), e.Negate(first)))
    value = at.read(item.body)
    for point in item.points:
        if isinstance(point, s.Chain) and point.relations == ("=",):
            reference = plain_reference(point.members[0])
            held = hold(at, reference) if reference else None
            symbol, target = held.symbol if held else at.read(point.members[0]), at.read(point.members[1])
            if held:
                with at.within(arguments=at.frame.arguments | {held.symbol.name: held.symbol}):
                    value = at.read(item.body)
        else:
            inside = {part.variable for part in value.walk() if isinstance(part, e.Derivative)}
            target = at.read(point)
            free = value.symbols - target.symbols
            dummies = {s.stem_of(part.variable) for part in at.frame.formula.walk() if isinstance(part, s.Integral)}
            inside = inside or {each for each in value.symbols if each.name in dummies}
            inside = inside or (set(free) if len(free) == 1 else {each for each in free if each.name in customs.POINTS})
            symbol = inside.pop() if len(inside) == 1 else value
        if not isinstance(symbol, e.Symbol):
            raise point.span.error(
                "the point must give a symbol a value", "Write it as in |_{x = a}.", UnsupportedError
            )
        symbol, target = at.alike((symbol, target))
        target = filled(0, symbol.axes) if target == number(0) else target
        is_infinite = any(isinstance(part, e.Infinity) for part in target.walk())
        value = (e.Limit if is_infinite else e.At)(at.current(value), symbol, target)
    return value
