"""Uses of defined symbols and functions. A definition is read anew for each use, with its arguments in place."""

from collections.abc import Sequence

from derive import expressions as e
from derive.binding import customs
from derive.binding.heads import Definition, Listing
from derive.binding.references import Reference, index_name
from derive.binding.usage import free_letters
from derive.elaboration import arithmetic, places, reductions
from derive.elaboration.context import Elaborator
from derive.elaboration.unknowns import is_open
from derive.errors import InputError, ShapeError
from derive.expressions.building import number
from derive.expressions.sizes import SCALAR, Axes, describe
from derive.tex import syntax as s


class GivenError(InputError):
    """A fault in what was given, which says nothing about the claim."""

    code = "given"


def in_given(error: InputError) -> InputError:
    return GivenError(*error.args) if isinstance(error, ShapeError) else error


def _is_logistic(body: e.Expression, argument: e.Expression) -> bool:
    one = arithmetic.spread(number(1), argument.axes)
    return body == e.Divide(number(1), e.Add((one, e.Apply("exp", e.Negate(argument)))))


def _argument_slots(definition: Definition, arguments: Sequence[e.Expression], first: int) -> str:
    """The arguments in a call's label, spelt as the definition spells them."""
    slots = [f"#{first + place}" for place in range(len(arguments))]
    for place, argument in enumerate(arguments):
        if definition.squared[place]:
            slots[place] = ("{%s}^2" if isinstance(argument, e.Symbol) else "(%s)^2") % slots[place]
    free = len(slots) - definition.conditioned
    bar = r" \mid " if definition.reference.name in customs.DENSITIES else "; "
    return bar.join(filter(None, (", ".join(slots[:free]), ", ".join(slots[free:]))))


def use(
    at: Elaborator,
    definition: Definition,
    items: Sequence[s.Syntax],
    arguments: Sequence[e.Expression] = (),
    axes: Axes | None = None,
) -> e.Expression:
    reference, frame = definition.reference, at.frame
    if len(items) > len(reference.places):
        whole = use(at, definition, (), arguments)
        if whole.is_scalar:
            raise items[0].span.error(f"{whole} is a scalar, and it is not defined with a subscript")
        return places.entries(at, whole, items)
    name = at.scope.name_of(reference)
    chosen = [places.place(at, item) for item in items]
    if None in chosen:
        raise items[0].span.error(f"{name} is defined entry by entry, so it takes no colon")
    array = at.scope.declarations.get((name, ""))
    lengths = [along for along in at.sizes.axes(array.axes) if along is not None] if array else []
    for found, along in zip(chosen, lengths, strict=True) if len(lengths) == len(chosen) else ():
        if isinstance(found, e.Index) and is_open(found.size):
            at.defaults.append((1, found.size, along))
    indices = {letter: frame.indices[letter] for letter in _loose(at, definition) if letter in frame.indices}
    indices |= dict(zip(map(index_name, reference.places), chosen, strict=True))  # type: ignore[arg-type]
    names = [at.scope.name_of(parameter.whole) for parameter in definition.parameters or ()]
    bound = frame.arguments | dict(zip(names, arguments, strict=False))
    key = (name, definition.span, tuple(indices.items()), tuple(bound.items()))
    if key in at.named:
        at.trail += at.named[key][1]
        return at.current(at.named[key][0])
    mark = len(at.trail)
    try:
        calls = frame.calls if bound else ()
        with at.within(
            formula=definition.body, indices=indices, arguments=bound, calls=calls, defining=(*frame.defining, name)
        ):
            body = at.read(definition.body)
            body = arithmetic.spread(body, axes) if axes and arithmetic.is_zero(body) else body
            if axes and len(body.shape) == 1 and body.axes == axes[::-1] and isinstance(body, e.Block):
                body = e.Transpose(body)
            body = places.shaped(at, body, axes, reference.label)
    except InputError as error:
        located = at.locate(error, definition.span, mark)
        at.blamed = list(at.trail) if arguments else at.blamed  # the arguments were read earlier
        raise (located if arguments else in_given(located)) from None
    at.sources[name] = definition.span
    if isinstance(root := definition.body, s.Root) and root.span == root.radicand.span:  # its square was defined
        at.note(f"{e.Symbol(name)} is not negative")
    if len(arguments) == 1 and _is_logistic(body, at.current(arguments[0])) and reference.name == customs.SIGMOID:
        return e.Apply("sigmoid", at.current(arguments[0]))
    # Inside a call, the name of a symbol would hide that it depends on the arguments.
    if definition.parameters is None and not all(getattr(value, "name", "") == key for key, value in bound.items()):
        value = body
    else:
        slots = _argument_slots(definition, arguments, len(chosen) + 1)
        shown = tuple(map(at.current, (*chosen, *arguments)))  # type: ignore[arg-type]
        value = e.Named(name, body, shown, reference.label + f"({slots})" * bool(slots))
    at.named[key] = value, list(dict.fromkeys(at.trail[mark:]))
    return value


def _loose(at: Elaborator, definition: Definition) -> list[str]:
    """The indices that a definition leaves to the place where it is used."""
    if not at.frame.indices:
        return []
    return [name for name in free_letters(definition.body) if at.scope.is_index(name) and at.scope.has("script", name)]


def functions_named(at: Elaborator, reference: Reference) -> tuple[Reference, tuple[Definition, ...]]:
    if not at.scope.functions and not reference.slots:
        return reference, ()
    for division in reference.divisions(lambda item: places.can_place(at, item)):
        if found := at.scope.functions.get(at.scope.key_of(division)):
            return division, found
    usual = reference.split(at.scope.is_index)
    if usual.form == "_" and usual.name not in at.scope.forms:
        return usual, at.scope.functions.get((at.scope.name_of(usual), ""), ())  # f_i, an entry of f's value
    return reference, ()


def parameters_of(at: Elaborator, definition: Definition) -> list[e.Expression]:
    """What a function's parameters mean outside it, for a use that leaves its arguments out."""
    return [at.variable(parameter.whole) for parameter in definition.parameters or ()]


def without_arguments(at: Elaborator, reference: Reference) -> e.Expression | None:
    division, found = functions_named(at, reference)
    if not found or (reference.name == customs.SIGMOID and not at.scope.has("variable", reference.name)):
        return None
    is_number = reference.name in customs.DENSITIES and not at.scope.has("variable", reference.name)  # p beside p(x)
    if is_number or at.scope.name_of(division) in at.frame.defining:
        return None
    return use(at, found[0], division.places, parameters_of(at, found[0]))


def member(at: Elaborator, listing: Listing, items: Sequence[s.Syntax], axes: Axes | None) -> e.Expression:
    """x_i after X = [x_1, …, x_N]ᵀ."""
    mark, name = len(at.trail), at.scope.name_of(listing.reference)
    try:
        with at.within(formula=listing.parent, indices={}, defining=(*at.frame.defining, f"{name} listed")):
            parent = at.read(listing.parent)
            ends = [(at.read(run.first), at.read(run.last)) for run in listing.runs]
        along_rows = listing.along_rows if len(parent.shape) == 2 else parent.rows is not None
        if len(parent.shape) == 2 and at.choose(("listing", listing.span), False, True, cost=3):
            along_rows = not along_rows
        runs_along = (parent.axes if along_rows else parent.axes[::-1])[: len(ends)]
        for (first, last), along in zip(ends, runs_along, strict=True):
            start, end = places.as_size(first), places.as_size(last)
            if start is None or end is None or not at.fit(along, end - start + 1):
                raise ShapeError(f"{parent} is {describe(parent.axes)}, so it cannot list items {first} to {last}")
            if start == 0:
                at.sizes.number_from_zero(at.sizes.resolved(end + 1))
    except InputError as error:
        raise in_given(at.locate(error, listing.span, mark)) from None
    at.sources[name] = listing.span
    if len(items) == len(parent.shape):
        value = places.entries(at, parent, items if along_rows else items[::-1])
        return places.shaped(at, value, axes, listing.reference.label)
    if (found := places.place(at, items[0], runs_along[0])) is None:
        raise items[0].span.error(f"{name} is listed item by item, so it takes no colon")
    value = e.Entry(at.current(parent), found, None) if along_rows else e.Entry(at.current(parent), None, found)
    as_row = axes[0] is None if axes else listing.as_row and not at.scope.has("array", name, listing.reference.form)
    value = value if (value.rows is None) == as_row else e.Transpose(value)
    try:
        value = places.shaped(at, value, axes, listing.reference.label)
    except InputError as error:
        raise in_given(at.locate(error, listing.span, mark)) from None
    named = e.Named(name, value, (at.current(found),), listing.reference.label)
    at.named.setdefault((name, listing.span), (named, []))
    return named


def from_entries(at: Elaborator, reference: Reference, form: str, axes: Axes | None) -> e.Expression:
    name = at.scope.name_of(reference)
    indices = {letter: e.Index(letter, at.sizes.size((name, "entries", letter))) for letter in "ij"[: len(form)]}
    for index, along in zip(indices.values(), axes or (), strict=False):
        at.fit(index.size, along)
    with at.within(indices=dict(indices), defining=(*at.frame.defining, f"{name} listed")):
        value = at.variable(reference.with_places(form, "ij").whole)
    first, *second = map(at.current, indices.values())
    value = reductions.stacked(value, second[0], vertical=False) if second else value
    return reductions.stacked(value if value.rows is None else e.Transpose(value), first)


def assembled(at: Elaborator, reference: Reference, axes: Axes | None = None) -> e.Expression | None:
    """The array whose entries were defined one by one, as in p_i = …"""
    scope, name = at.scope, at.scope.name_of(reference)
    forms = [form for form in ("_", "^", "__") if isinstance(scope.definitions.get((name, form)), Definition)]
    if not forms or (axes is not None and sum(along is not None for along in axes) != len(forms[0])):
        return None
    declared = scope.declarations.get((name, forms[0]))
    if declared and declared.axes != SCALAR:
        return None
    arrayed = axes is not None or scope.has("array", name) or scope.has("variable", name)
    if not arrayed and at.choose(("shape", name, "assembled"), True, False):
        return None
    return e.Named(name, from_entries(at, reference, forms[0], axes), label=reference.label)


def matrix_of_rows(at: Elaborator, reference: Reference) -> e.Expression | None:
    """P, where only the rows p_i or the entries p_ij were defined."""
    if not at.scope.has("array", reference.name):
        return None
    small = reference.with_stem(reference.letter.stem.lower())
    forms = [form for form in ("__", "_", "^") if isinstance(at.scope.definitions.get((small.name, form)), Definition)]
    if small.name == reference.name or not forms:
        return None
    at.note(f"{reference.name} has the {small.name}_i as its rows")
    return e.Named(reference.name, from_entries(at, small, forms[0], None), label=reference.label)


def built(at: Elaborator, node: e.Expression, items: Sequence[s.Syntax]) -> e.Expression:
    """A symbol or a definition that was given as a node."""
    if isinstance(node, e.Symbol) and node.family:
        chosen = [places.place(at, item, along) for item, along in zip(items, node.family, strict=True)]
        return e.Member(node, tuple(chosen))
    if isinstance(node, e.Named) and items:
        olds = [argument for argument in node.arguments if isinstance(argument, e.Index)]
        news = [places.place(at, item, old.size) for item, old in zip(items, olds, strict=True)]
        return e.substitute(node, dict(zip(olds, news, strict=True)))  # type: ignore[arg-type]
    return node


def built_call(at: Elaborator, reference: Reference, bracket: s.Group) -> e.Expression | None:
    """A call of a function that was given as a node, whose arguments are its parameters."""
    node = at.scope.built_names.get((reference.name, "()"))
    if not isinstance(node, e.Named) or len(node.arguments) != len(bracket.items):
        return None
    values = [at.alike((old, at.read(item)))[1] for old, item in zip(node.arguments, bracket.items, strict=True)]
    return e.substitute(node, {old: new for old, new in zip(node.arguments, values, strict=True) if old != new})
