"""A letter before a bracket: a defined function, 𝔼, σ, a density or an indicator, or else just a factor."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive import expressions as e
from derive.old_reading import (
    arithmetic,
    brackets,
    definitions,
    derivatives,
    laws,
    letters,
    operators,
    scripts,
    variables,
)
from derive.old_reading import syntax as s
from derive.old_reading.features import feature
from derive.old_reading.heads import DENSITIES, Definition, probability_of, without_square
from derive.old_reading.references import Reference, plain_reference, reference_of
from derive.old_reading.usage import names_in

if TYPE_CHECKING:
    from derive.old_reading.elaborator import Elaborator


def is_call(at: Elaborator, head: s.Syntax, items: s.Items) -> bool:
    """Whether the head is a function that is known by name."""
    if not (found := reference_of(head)) or not s.bracket_of(items[0]):
        return False
    return found[0].name == "sigma" or bool(definitions.functions_named(at, found[0])[1])


def definition_for(at: Elaborator, reference: Reference, bracket: s.Group) -> tuple[Reference, Definition] | None:
    """The definition whose parameters match the bracket's; trailing ones may be left out."""
    division, candidates = definitions.functions_named(at, reference)
    written = [plain_reference(item) for item in bracket.items + bracket.given]
    if reference.name in DENSITIES and len(bracket.items + bracket.given) >= 1 and candidates:
        stems = [found.letter.stem if found else None for found in written]
        alike = [old for old in candidates if list(old.signature[2:]) == stems[: len(old.signature) - 2]]
        only = len(candidates) == 1 and not at.scope.document and not bracket.given
        candidates = tuple(
            old for old in (candidates if only else alike) if bool(old.conditioned) == bool(bracket.given)
        )
    for fits in (
        lambda old: old.signature[:2] == (len(written), len(bracket.given)),
        lambda old: old.signature[0] == len(written),
        lambda old: old.signature[0] - old.conditioned == len(bracket.items),
        lambda old: old.signature[0] > len(written) and at.scope.document,
    ):
        for candidate in filter(fits, candidates):
            return division, candidate
    return None


def argument_for(at: Elaborator, item: s.Syntax, parameter: Reference, squared: bool = False) -> e.Expression:
    if squared and without_square(item) is item:
        return e.Apply("sqrt", at.read(item))
    value = at.read(without_square(item) if squared else item)
    if arithmetic.is_zero(value):
        return arithmetic.spread(value, variables.variable(at, parameter.whole).axes)
    return value


def arguments_for(at: Elaborator, definition: Definition, bracket: s.Group) -> list[e.Expression]:
    parameters, written = definition.parameters or (), bracket.items + bracket.given
    if len(written) != len(parameters):
        written = bracket.items
    used = names_in(definition.body)
    for item, parameter in zip(written, parameters, strict=False):
        if (
            parameter.slots
            and not used & {parameter.name, parameter.letter.stem}
            and plain_reference(item) != parameter
        ):
            raise item.span.error(
                f"the definition does not say how it depends on {parameter.text}", "Define it with indices."
            )
    values = [argument_for(at, *each) for each in zip(written, parameters, definition.squared, strict=False)]
    return values + [variables.variable(at, left.whole) for left in parameters[len(written) :]]


def _defined(
    at: Elaborator, division: Reference, definition: Definition, uppers: s.Items, bracket: s.Group
) -> e.Expression:
    arguments = arguments_for(at, definition, bracket)
    order = sum(s.is_mark(script, "'") for script in uppers)

    def call(first: e.Expression) -> e.Expression:
        with at.within(calls=(*at.frame.calls, bracket.span)):
            return definitions.use(at, definition, division.places, [first, *arguments[1:]])

    if any(map(s.is_inverse, uppers)) and call(arguments[0]).is_scalar:
        raise division.letter.span.error(
            "chalkproof does not invert functions", "For the reciprocal, write a fraction."
        )
    if not order:
        value = call(arguments[0])
    else:
        parameter = (definition.parameters or ())[0].whole
        declared = at.scope.declarations.get(at.scope.key_of(parameter))
        entrywise = not at.scope.has("array", parameter.name) and not (declared and any(declared.axes))
        value = derivatives.primed(at, call, arguments[0], order, at.scope.name_of(parameter), entrywise)
    for script in uppers[order:]:
        value = scripts.raised(at, value, script)
    return value


def _known_call(
    at: Elaborator, head: s.Syntax, reference: Reference, uppers: s.Items, bracket: s.Group
) -> e.Expression | None:
    """The value of a call of something that was defined or declared."""
    if (event := probability_of(reference, bracket)) and variables.is_known(at, event):
        return variables.variable(at, event)
    if bracket.opening != "(":
        return None
    primed = any(s.is_mark(script, "'") for script in uppers)
    if match := definition_for(at, reference, bracket):
        # A name may be a variable too: then a bracket that is set apart from it is a factor.
        is_apart = head.span.end < bracket.span.start or bool(uppers)
        is_variable = variables.is_known(at, reference) or (reference.name == "sigma" and bool(uppers))
        if primed or len(bracket.items) > 1 or not (is_variable and is_apart):
            return _defined(at, *match, uppers, bracket)
    if not match and len(bracket.children) > 1 and definitions.functions_named(at, reference)[1]:
        text = reference.text
        raise bracket.span.error(f"the function {text} is not defined for these arguments", missing=(text,))
    value = None if primed else definitions.built_call(at, reference, bracket) or feature(at, reference, bracket)
    for script in uppers:
        value = value and scripts.raised(at, value, script)
    return value


def called(at: Elaborator, head: s.Syntax, items: s.Items) -> tuple[e.Expression, s.Items] | None:
    """The value of a call and the items after it; None if the head is just a factor."""
    bracket, found, value = s.bracket_of(items[0]), reference_of(head), None
    is_indicator = s.is_letter(head, "I", "delta") or (isinstance(head, s.Numeral) and head.digits == "1")
    if bracket and is_indicator and brackets.is_condition(bracket):
        value = brackets.indicator(at, bracket)
    elif not found or (bracket and any(head in term.items for term in bracket.items if isinstance(term, s.Terms))):
        return None  # σ(1 − σ) is a product
    elif not bracket or not (value := _known_call(at, head, *found, bracket)):
        reference, uppers = found
        if name := letters.operator_for(at, head, reference, uppers, items[0]):
            return operators.applied(at, s.with_core(head, s.Operator(reference.letter.span, name)), items)
        if not bracket or s.untransposed(items[0]) == (head, True):
            return None  # x (x)ᵀ is a product
        if laws.is_normal(head) and len(bracket.children) == 3:
            value = laws.density(at, bracket)
        elif letters.is_unknown_function(at, reference, uppers, bracket):
            text = reference.text
            hint = f"Define it, as in {text}(x) = …; for a product, write {text} \\cdot (…)."
            raise head.span.to(bracket.span).error(f"the function {text} is not defined", hint, missing=(text,))
    return (operators.rescripted(at, value, items[0]), items[1:]) if value else None
