"""What a letter with its subscripts refers to: an argument, a definition, a declared symbol, or a part of one."""

from dataclasses import replace

from derive import expressions as e
from derive.binding.heads import Component, Definition, Listing
from derive.binding.references import Reference, index_name, letters_of, plain_reference
from derive.binding.usage import free_letters, usage_of
from derive.elaboration import constants, definitions, guesses, places
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.expressions.building import count
from derive.expressions.sizes import SCALAR, size
from derive.tex import syntax as s


def is_known(at: Elaborator, reference: Reference) -> bool:
    """Whether the name has a meaning as a variable, with some division of its scripts."""
    names = (at.scope.name_of(division) for division in reference.divisions(lambda item: places.can_place(at, item)))
    return any(name in at.scope.forms or name in at.frame.arguments for name in names)


def variable(at: Elaborator, reference: Reference) -> e.Expression:
    scope, name = at.scope, reference.name
    if name in at.frame.indices and not reference.slots and not reference.letter.font:
        return at.current(at.frame.indices[name])
    if constants.is_identity(at, reference) and not reference.marks:
        return constants.identity_of(at, reference)
    declared = scope.declarations.get((name, ""))
    own_font = declared is not None and declared.reference.letter.font == reference.letter.font
    is_count = scope.is_size(name) or (scope.has("dimension", name) and bool(reference.slots))
    # The nᵢ of unequal groups are the entries of an array.
    is_group = reference.split(scope.is_index).places and not (name in scope.sizes or scope.has("dimension", name))
    if is_count and not (
        is_group or reference.letter.font or own_font or name in at.frame.arguments or (name, "") in scope.definitions
    ):
        return count_of(at, name)
    if scope.has("sequence", reference.letter.stem) and reference.slots and not scope.is_defined(reference.letter.stem):
        return _of_sequence(at, reference)
    if name in scope.apart and name not in scope.forms and not reference.split(scope.is_index).places:
        return guesses.symbol_for(at, reference)
    if reference.slots and (value := _other_term(at, reference)) is not None:
        return value
    for division in reference.divisions(lambda item: places.can_place(at, item)):
        if (value := known(at, division)) is not None:
            return _as_written(at, reference, value)
    if (value := _by_computed_place(at, reference) or constants.constant(at, reference)) is not None:
        return value
    if not reference.slots and (
        name in scope.ranges
        or (
            scope.is_index(name)
            and ("script", name) in (scope.usage if at.frame.defining else usage_of(at.frame.formula))
        )
    ):
        return places.free_index(at, name)
    return definitions.without_arguments(at, reference) or _as_written(at, reference, guesses.guessed(at, reference))


def _other_term(at: Elaborator, reference: Reference) -> e.Expression | None:
    """aₙ₊₁ and a₂ₙ, where aₙ has a formula."""
    lower = tuple(slot.item for slot in reference.slots if slot.position == "_")
    is_multiple = len(lower) == 2 and isinstance(lower[0], s.Numeral) and lower[0].span.end == lower[1].span.start
    is_computed = is_multiple or (len(lower) == 1 and isinstance(lower[0], s.Terms))
    if not is_computed or len(lower) < len(reference.slots) or reference.name in at.scope.forms:
        return None
    place = s.row_of(lower)
    for definition in at.scope.definitions.values():
        own = definition.reference
        if not isinstance(definition, Definition) or (own.letter, own.marks) != (reference.letter, reference.marks):
            continue
        letter = own.slots[0].item if len(own.slots) == 1 else place
        is_general = index_name(letter) in free_letters(place) and index_name(letter) in free_letters(definition.body)
        if is_general and own.letter not in definition.body.walk() and index_name(letter) not in at.frame.indices:
            with at.within(defining=(*at.frame.defining, reference.name)):
                value = at.read(_with_place(definition.body, letter, place))
            at.sources[at.scope.name_of(own)] = definition.span
            return e.Named(reference.name, value, label=reference.label)
    return None


def _with_place(item: s.Syntax, letter: s.Syntax, place: s.Syntax) -> s.Syntax:
    if item == letter:
        return s.Group(place.span, "(", (place,))
    if isinstance(item, s.Sub) and item.items == (letter,):
        return replace(item, items=s.factors_of(place))
    return item.map_children(lambda child: _with_place(child, letter, place))


def _of_sequence(at: Elaborator, reference: Reference) -> e.Expression:
    """A term of an endless sequence is the value of an undefined function at its place."""
    whole = Reference(reference.letter)
    declared = [each.axes for (name, _), each in at.scope.declarations.items() if name == whole.name]
    if reference.marks or any(slot.position != "_" for slot in reference.slots) or any(map(any, declared)):
        raise UnsupportedError(f"chalkproof does not handle {reference.text} as a term of an endless sequence")
    arguments = []
    for slot in reference.slots:
        letters = {name for name in free_letters(slot.item) if name not in at.frame.indices | at.frame.arguments}
        with at.within(arguments=at.frame.arguments | {name: e.Symbol(name) for name in letters}):
            arguments.append(at.read(slot.item))
    shown = ",".join(f"#{place}" for place in range(1, len(arguments) + 1))
    return e.Call(e.FunctionSymbol(whole.name, label=f"{whole.label}_{{{shown}}}"), tuple(arguments))


def _as_written(at: Elaborator, reference: Reference, value: e.Expression) -> e.Expression:
    """Fixed places count from 1, so θ_0 keeps its spelling as a name."""
    if not (reference.slots and isinstance(value, e.Entry | e.Member)) or value.free_indices:
        return value
    is_renumbered = (
        at.sizes.from_zero
        or any(slot.item == s.Numeral(slot.item.span, "0") for slot in reference.slots)
        or isinstance(at.scope.definitions.get((reference.name, "")), Component)
    )
    return e.Named(reference.name, value, label=reference.label) if is_renumbered else value


def count_of(at: Elaborator, name: str) -> e.Expression:
    return count(at.sizes.resolved(size(name)))


def _is_lost(at: Elaborator, name: str) -> bool:
    """Whether another value was passed for a parameter that the body uses only through its parts."""
    argument = at.frame.arguments.get(name)
    if argument is None or not at.frame.calls or getattr(argument, "name", "") == name:
        return False
    return not any(use.name == name for use in letters_of(at.frame.formula))


def known(at: Elaborator, reference: Reference) -> e.Expression | None:
    scope, name, items = at.scope, at.scope.name_of(reference), reference.places
    if name not in scope.forms and name not in at.frame.arguments:
        return None
    forms = [form for form in scope.forms.get(name, ()) if reference.form.startswith(form)]
    if name in at.frame.arguments and places.takes(at, argument := at.frame.arguments[name], items):
        members = [scope.declarations[name, form] for form in forms if form and (name, form) in scope.declarations]
        if not any(member.axes != SCALAR for member in members):
            return places.entries(at, at.current(argument), items)
    if items and _is_lost(at, name):
        raise reference.letter.span.error(
            f"the definition needs {reference.text}, and its argument {at.frame.arguments[name]} has no such part",
            "Declare the argument's shape.",
            UnsupportedError,
        )
    if not forms and not items:
        return definitions.assembled(at, reference)
    # A definition outranks a declaration, which then only states its shape.
    forms.sort(key=lambda form: (name, form) not in scope.definitions and guesses.is_entry(at, name, form))
    for form in forms:
        own, rest = reference.shortened(len(form)), items[len(form) :]
        if (form and _is_label(at, own)) or (rest and not form and name in at.frame.defining):
            continue
        value = _meaning(at, own)
        if places.takes(at, value, rest) and not (rest and not form and guesses.is_apart(at, reference, value)):
            return places.entries(at, value, rest)
    return None


def _is_label(at: Elaborator, reference: Reference) -> bool:
    """Whether the 0 of x_0 lies outside a family that is counted from 1."""
    zero = any(isinstance(item, s.Numeral) and int(item.digits) == 0 for item in reference.places)
    return zero and not at.sizes.from_zero


def _meaning(at: Elaborator, reference: Reference) -> e.Expression:
    scope = at.scope
    key = scope.key_of(reference)
    declaration, definition = scope.declarations.get(key), scope.definitions.get(key)
    axes = at.sizes.axes(declaration.axes) if declaration else None
    if key in scope.built_names:
        return definitions.built(at, scope.built_names[key], reference.places)
    if isinstance(definition, Definition):
        return definitions.use(at, definition, reference.places, axes=axes)
    if isinstance(definition, Component):
        return at.read(definition.entry)
    if isinstance(definition, Listing):
        return definitions.member(at, definition, reference.places, axes)
    assert declaration is not None and axes is not None
    if not reference.places:
        return definitions.assembled(at, reference, axes) or e.Symbol(key[0], *axes, label=declaration.reference.label)
    return guesses.indexed(at, reference, axes, declaration.reference.label)


def _by_computed_place(at: Elaborator, reference: Reference) -> e.Expression | None:
    """x_{i+1} under a sum over i; p_{y_i}; and x_N, the last of its kind."""

    def pick(position: int) -> e.Expression:
        def with_index(index: s.Syntax) -> e.Expression:
            slots = list(reference.slots)
            slots[position] = slots[position]._replace(item=index)
            return variable(at, replace(reference, slots=tuple(slots)))

        return places.selected(at, reference.slots[position].item, with_index)

    for position, slot in enumerate(reference.slots):
        if not index_name(slot.item) and any(index_name(part) in at.frame.indices for part in slot.item.walk()):
            return pick(position)
    script = reference.slots[0].item if len(reference.slots) == 1 else None
    last = script and plain_reference(script.items[0] if isinstance(script, s.Terms) else script)
    if not last or not at.scope.is_size(last.name) or reference.is_mean:
        return None
    general = reference.placing([True])
    if not (general.name in at.scope.forms or at.scope.has(f"form:{general.form}", general.name)):
        return None
    declared = at.scope.declarations.get((general.name, ""))
    if declared and (declared.axes == SCALAR or at.scope.has("array", reference.name)):
        return None
    if declared and at.choose(("shape", reference.name, "", "label"), False, True, cost=2):
        return None
    try:
        return e.Named(reference.name, pick(0), label=reference.label)
    except UnsupportedError:
        return None  # a label, such as the N of S_N
