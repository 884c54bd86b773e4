"""What a letter with its subscripts refers to: an argument, a definition, a declared symbol, or a part of one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derive import expressions as e
from derive.errors import ShapeError, UnsupportedError
from derive.expressions.building import count, number
from derive.expressions.sizes import SCALAR, describe, size
from derive.old_reading import constants, definitions, guesses, places
from derive.old_reading import syntax as s
from derive.old_reading.heads import Component, Definition, Listing
from derive.old_reading.references import Reference, index_name, plain_reference
from derive.old_reading.unknowns import is_open
from derive.old_reading.usage import usage_of

if TYPE_CHECKING:
    from derive.old_reading.elaborator import Elaborator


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
    if scope.is_size(name) and not (
        reference.letter.font or own_font or name in at.frame.arguments or scope.is_defined(name)
    ):
        return count_of(at, name)
    if name in scope.apart and name not in scope.forms and not reference.split(scope.is_index).places:
        return guesses.symbol_for(at, reference)
    for division in reference.divisions(lambda item: places.can_place(at, item)):
        if (value := known(at, division)) is not None:
            return _as_written(at, reference, value)
    if (value := _by_computed_place(at, reference) or constants.constant(at, reference)) is not None:
        return value
    if not reference.slots and scope.is_index(name) and ("script", name) in usage_of(at.frame.formula):
        return places.free_index(at, name)
    return definitions.without_arguments(at, reference) or _as_written(at, reference, guesses.guessed(at, reference))


def _as_written(at: Elaborator, reference: Reference, value: e.Expression) -> e.Expression:
    """Fixed places count from 1, so θ_0 keeps its spelling as a name."""
    is_fixed = isinstance(value, e.Entry | e.Member) and reference.slots and not value.free_indices
    is_renumbered = at.sizes.from_zero or isinstance(at.scope.definitions.get((reference.name, "")), Component)
    return e.Named(reference.name, value, label=reference.label) if is_fixed and is_renumbered else value


def count_of(at: Elaborator, name: str) -> e.Expression:
    return count(at.sizes.resolved(size(name)))


def bare(reference: Reference) -> Reference:
    """The reference without its places."""
    slots = tuple(slot for slot, taken in zip(reference.slots, reference.taken, strict=True) if not taken)
    return Reference(reference.letter, slots, reference.marks, (False,) * len(slots))


def shortened(reference: Reference, kept: int) -> Reference:
    """The reference with only its first few places."""
    slots, taken = [], list[bool]()
    for slot, is_place in zip(reference.slots, reference.taken, strict=True):
        if not is_place or sum(taken) < kept:
            slots.append(slot)
            taken.append(is_place)
    return Reference(reference.letter, tuple(slots), reference.marks, tuple(taken))


def takes(at: Elaborator, value: e.Expression, items: Sequence[s.Syntax]) -> bool:
    """Whether subscripts can pick a part of the value. If not, they make a new name, as in w_0."""
    numerals = [item.digits for item in items if isinstance(item, s.Numeral)]
    if len(items) > len(value.shape) and not (value.shape and len(numerals) == len(items)):
        return False
    if numerals and len(numerals) == len(items) and int("".join(numerals)) == 0:
        if _is_listed_from_zero(at, value):
            at.sizes.number_from_zero(value.shape[0])
        return places.counts_from_zero(at, value.shape[0])
    return True


def _is_listed_from_zero(at: Elaborator, value: e.Expression) -> bool:
    """Whether θ ∈ ℝ² is written with θ_0 and θ_1, and never with θ_2."""
    if not isinstance(value, e.Symbol) or len(value.shape) > 1 or not value.shape[0].is_Integer:
        return False
    stem, length = value.name.partition("_")[0], int(value.shape[0])
    return all(at.scope.has(f"entry:{place}", stem) == (place < length) for place in range(length + 1))


def known(at: Elaborator, reference: Reference) -> e.Expression | None:
    scope, name, items = at.scope, at.scope.name_of(reference), reference.places
    forms = [form for form in scope.forms.get(name, ()) if reference.form.startswith(form)]
    if name in at.frame.arguments and takes(at, argument := at.frame.arguments[name], items):
        members = [scope.declarations[name, form] for form in forms if form and (name, form) in scope.declarations]
        if not any(member.axes != SCALAR for member in members):
            return places.entries(at, at.current(argument), items)
    if not forms and not items:
        return definitions.assembled(at, reference)
    # A definition outranks a declaration, which then only states its shape.
    forms.sort(key=lambda form: (name, form) not in scope.definitions and _is_entry(at, name, form))
    for form in forms:
        own, rest = shortened(reference, len(form)), items[len(form) :]
        if (form and _is_label(at, own)) or (rest and not form and name in at.frame.defining):
            continue
        value = _meaning(at, own)
        if takes(at, value, rest) and not (rest and not form and is_apart(at, reference, value)):
            return places.entries(at, value, rest)
    return None


def _is_entry(at: Elaborator, name: str, form: str) -> bool:
    return bool(form) and (name, form) in at.scope.declarations and at.scope.declarations[name, form].axes == SCALAR


def _is_label(at: Elaborator, reference: Reference) -> bool:
    """Whether the 0 of x_0 lies outside a family that is counted from 1."""
    zero = any(isinstance(item, s.Numeral) and int(item.digits) == 0 for item in reference.places)
    return zero and not at.sizes.from_zero


def is_apart(at: Elaborator, reference: Reference, parent: e.Expression) -> bool:
    """Whether x_i or x_1 is an array of its own beside the array x, and not an entry of it."""
    name = at.scope.name_of(reference)
    if _is_entry(at, name, reference.form) or len(parent.shape) > len(reference.places):
        return False
    numbered = all(isinstance(item, s.Numeral) for item in reference.places)
    arrayed = at.scope.has("array", reference.whole.name) if numbered else at.scope.has("array", name, reference.form)
    iterate = reference.form == "^" and index_name(reference.places[0]) in ("t", "k")
    likely = (arrayed and (at.scope.document or numbered)) or iterate
    key = ("shape", reference.whole.name if numbered else name, reference.form, "apart")
    return (arrayed or at.scope.document or iterate) and at.choose(key, likely, not likely, cost=2)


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


def shaped(at: Elaborator, value: e.Expression, axes: tuple | None, label: str) -> e.Expression:
    """Check a value against the shape that its name was declared with."""
    if axes is not None and not at.fit_axes(axes, value.axes):
        shown = label.replace("#1", "i").replace("#2", "j")
        raise ShapeError(
            f"{shown} is declared as {describe(axes)}, but {value} is {describe(at.sizes.axes(value.axes))}"
        )
    return at.current(value)


def _selected(at: Elaborator, reference: Reference, position: int) -> tuple[e.Expression, e.Index]:
    """The value with a new index in place of one script."""
    slot = reference.slots[position]
    slots = (
        *reference.slots[:position],
        slot._replace(item=s.Name(slot.item.span, "iota")),
        *reference.slots[position + 1 :],
    )
    index = e.Index("k", at.sizes.size((slot.item.span, "selected")))
    index = e.fresh(index, [other for other in at.frame.indices.values() if isinstance(other, e.Index)])
    with at.within(indices=at.frame.indices | {"iota": index}):
        value = variable(at, replace(reference, slots=slots))
    return at.current(value), at.current(index)


def _shifted(at: Elaborator, reference: Reference, position: int) -> e.Expression:
    """x_{i+1} under a sum over i, as the sum of the x_k with k = i + 1."""
    item = reference.slots[position].item
    match at.read(item):
        case e.Add((e.Index() as origin, e.Number(step) | e.Negate(e.Number(step)))) as target if step.is_Integer:
            value, index = _selected(at, reference, position)
            at.fit(index.size, origin.size)
            at.shifts.append((origin, int(-step if isinstance(target.terms[1], e.Negate) else step)))
            if origin.start == 1 and not at.sizes.from_zero:
                return e.Sum(value, index, (e.Relation(index, "=", target),))
    raise item.span.error("chalkproof cannot pick an entry by this", "", UnsupportedError)


def _by_computed_place(at: Elaborator, reference: Reference) -> e.Expression | None:
    """x_{i+1}; and x_N, the last of its kind."""
    for position, slot in enumerate(reference.slots):
        if not index_name(slot.item) and any(index_name(part) in at.frame.indices for part in slot.item.walk()):
            return _shifted(at, reference, position)
    last = plain_reference(reference.slots[0].item) if len(reference.slots) == 1 else None
    if not last or not at.scope.is_size(last.name):
        return None
    general = reference.placing([True])
    if not (general.name in at.scope.forms or at.scope.has(f"form:{general.form}", general.name)):
        return None
    declared = at.scope.declarations.get((general.name, ""))
    if declared and (declared.axes == SCALAR or at.scope.has("array", reference.name)):
        return None
    value, index = _selected(at, reference, 0)
    at.defaults.append((2, index.size, size(last.name)))
    if index.size != at.sizes.resolved(size(last.name)) and not is_open(index.size):
        return None
    chosen = e.Sum(value, index, (e.Relation(index, "=", count_of(at, last.name)),))
    return e.Named(reference.name, chosen, label=reference.label)


def mean_of(at: Elaborator, reference: Reference) -> e.Expression | None:
    """x̄, where nothing defines it and the x_i are about."""
    letter = reference.letter
    plain = Reference(s.Name(letter.span, letter.stem, letter.font))
    if (
        letter.accents != ("bar",)
        or reference.marks
        or any(not at.scope.is_size(index_name(slot.item)) for slot in reference.slots)
    ):
        return None
    form = next((form for form in "_^" if at.scope.has(f"form:{form}", plain.name)), None)
    declared = at.scope.declarations.get((plain.name, ""))
    if form is None and not (declared and declared.axes[0] is not None and declared.axes[1] is None):
        return None
    index = e.Index("i", at.sizes.size((reference.name, "mean")))
    with at.within(indices={"i": index}):
        value = variable(at, definitions.with_places(plain, form or "_", "i").whole)
    index = at.current(index)
    at.note(f"{e.Symbol(reference.name)} is the mean of the {value}")
    scale = e.Divide(number(1), e.Count(index.size) if not index.size.is_Integer else number(index.size))
    return e.Named(reference.name, e.Multiply(scale, e.Sum(at.current(value), index)), label=reference.label)
