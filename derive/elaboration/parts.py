"""An equation such as x_1 = 0 or x̄ = 0 names a value, and beside an array x it is also a fact about x."""

from collections.abc import Iterator, Sequence

from derive import expressions as e
from derive.binding.heads import Definition
from derive.binding.references import Reference, index_name
from derive.binding.scope import Key
from derive.elaboration.context import Elaborator
from derive.errors import InputError
from derive.tex import syntax as s


def _is_part(value: e.Expression) -> bool:
    """An entry, a row or a member; or a sum of them, as x̄ and x_N are."""
    return any(isinstance(part, e.Entry | e.Member) for part in value.walk())


def _may_have_parent(at: Elaborator, key: Key, definition: Definition) -> bool:
    reference = definition.reference
    if reference.is_mean:  # unless the definition says which mean it is
        return not any(
            s.operator_of(part) or s.stem_of(part) == reference.letter.stem for part in definition.body.walk()
        )
    names = {at.scope.name_of(division) for division in reference.divisions(lambda _: True)} - {key[0]}
    names |= {reference.letter.stem.capitalize()} if len(reference.slots) == 2 else set()  # h_12 is an entry of H
    known = {*at.scope.forms, *(name for name, _ in at.guessed)}
    return key not in at.scope.declarations and key[0] not in at.scope.apart and bool(names & known)


def _needs_unrolling(at: Elaborator, reference: Reference) -> bool:
    """Whether x_{t+1} is defined, and an x_3 or a sum over t is used."""
    shifted = [slot.item.items[0] for slot in reference.slots if isinstance(slot.item, s.Terms)]
    is_numbered = any(fact.startswith("entry:") and stem == reference.letter.stem for fact, stem in at.scope.usage)
    return any(is_numbered or at.scope.has("summed", letter) for letter in filter(None, map(index_name, shifted)))


def _both_meanings(at: Elaborator, key: Key, definition: Definition) -> tuple[e.Expression, e.Expression] | None:
    """What the name would mean without its definition, and what it means with it."""
    scope, reference = at.scope, definition.reference.whole
    try:
        with at.within(formula=definition.body):
            value = at.variable(reference)
            others = {other: each for other, each in scope.definitions.items() if other != key}
            at.scope = scope.changed(definitions=others)
            part = at.variable(reference)
    except InputError:
        return None
    finally:
        at.scope = scope
    is_zero = definition.body == s.Numeral(definition.span, "0") and part.shape
    return part, e.Zeros(*part.axes) if is_zero else value


def defined_parts(at: Elaborator, claimed: Sequence[e.Node]) -> Iterator[e.Statement]:
    """For each defined name that would otherwise be a part of an array, and has its shape: that the two are equal."""
    for key, definition in at.scope.definitions.items():
        if _needs_unrolling(at, definition.reference):
            at.doubt(definition.span, "chalkproof does not unroll a recurrence", "Define the terms that are used.")
        if not (isinstance(definition, Definition) and _may_have_parent(at, key, definition)):
            continue
        part, value = _both_meanings(at, key, definition) or (None, None)
        if part is None or value is None or not (_is_part(part) and at.fit_axes(part.axes, value.axes)):
            continue
        for slope in (each for node in claimed for each in node.walk() if isinstance(each, e.Derivative)):
            if slope.variable.symbols & (value.symbols - part.symbols) and slope.body.symbols & part.symbols:
                cause = "chalkproof does not differentiate through one part of an array"
                raise definition.span.error(cause, "Define the whole array.")
        fact = e.Relation(at.current(part), "=", at.current(value))
        at.sources[fact] = definition.span
        yield fact
