"""Match a call with the definition of its function, and its arguments with the parameters."""

from derive import expressions as e
from derive.binding import customs
from derive.binding.heads import Definition, deviation_in, without_square
from derive.binding.references import Reference, plain_reference, reference_of
from derive.binding.usage import names_in
from derive.elaboration import (
    arithmetic,
    definitions,
)
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.tex import syntax as s


def is_call(at: Elaborator, head: s.Syntax, items: s.Items) -> bool:
    """Whether the head is a function that is known by name."""
    if not (found := reference_of(head)) or not s.bracket_of(items[0]):
        return False
    return found[0].name == customs.SIGMOID or bool(definitions.functions_named(at, found[0])[1])


def definition_for(at: Elaborator, reference: Reference, bracket: s.Group) -> tuple[Reference, Definition] | None:
    """The definition whose parameters match the bracket's; trailing ones may be left out."""
    division, candidates = definitions.functions_named(at, reference)
    written = [plain_reference(deviation_in(item)) for item in bracket.items + bracket.given]
    if reference.name in customs.DENSITIES and len(bracket.items + bracket.given) >= 1 and candidates:
        stems = [found.letter.stem if found else None for found in written]
        alike = [old for old in candidates if list(old.signature[2:]) == stems[: len(old.signature) - 2]]
        squared = tuple(deviation_in(item) is not item for item in bracket.items)
        alike = [old for old in alike if old.squared[: len(squared)] == squared]  # σ and σ² have different densities
        only = (
            len(candidates) == 1
            and not bracket.given
            and not any(at.scope.has("measure", name) for name in customs.DENSITIES)
            and len(stems) == candidates[0].signature[0]
        )
        candidates = tuple(
            old for old in (candidates if only else alike) if bool(old.conditioned) == bool(bracket.given)
        )
    for fits in (
        lambda old: old.signature[:2] == (len(written), len(bracket.given)),
        lambda old: old.signature[0] == len(written),
        lambda old: old.signature[0] - old.conditioned == len(bracket.items),
        lambda old: old.signature[0] > len(written) and reference.name not in customs.DENSITIES,
    ):
        for candidate in filter(fits, candidates):
            return division, candidate
    return None


def argument_for(at: Elaborator, item: s.Syntax, parameter: Reference, squared: bool = False) -> e.Expression:
    if squared and without_square(item) is item:
        return e.Apply("sqrt", at.read(item))
    value = at.read(without_square(item) if squared else item)
    if arithmetic.is_zero(value):
        return arithmetic.spread(value, at.variable(parameter.whole).axes)
    return value


def _check_repeated(definition: Definition, extra: s.Items, bound: int) -> None:
    """Arguments that match no list of parameters may only repeat the letters that the definition leaves free."""
    parameters = [parameter.name for parameter in definition.parameters or ()]
    free = names_in(definition.body).union(parameters) - set(parameters[:bound])
    for item in extra:
        reference = plain_reference(deviation_in(item))
        if reference is None or reference.name not in free:
            text = definition.reference.text
            raise item.span.error(
                f"the definition of {text} does not say what this argument stands for",
                "Write the same list of arguments in both places.",
                UnsupportedError,
            )


def arguments_for(at: Elaborator, definition: Definition, bracket: s.Group) -> list[e.Expression]:
    parameters, written = definition.parameters or (), bracket.items + bracket.given
    used = names_in(definition.body)
    if len(written) != len(parameters):
        written = bracket.items
        _check_repeated(definition, bracket.given, len(written))
    for item, parameter in zip(written, parameters, strict=False):
        if (
            parameter.slots
            and not used & {parameter.name, parameter.letter.stem}
            and plain_reference(item) != parameter
        ):
            raise item.span.error(
                f"the definition does not say how it depends on {parameter.text}",
                "Define it with indices.",
                UnsupportedError,
            )
    squared = list(definition.squared)
    if definition.reference.name in customs.DENSITIES:  # a condition names a variable, with or without its square
        for place, (item, parameter) in enumerate(zip(written, parameters, strict=False)):
            if place >= len(bracket.items) and plain_reference(deviation_in(item)) == parameter:
                squared[place] = deviation_in(item) is not item
    values = [argument_for(at, *each) for each in zip(written, parameters, squared, strict=False)]
    return values + [at.variable(left.whole) for left in parameters[len(written) :]]
