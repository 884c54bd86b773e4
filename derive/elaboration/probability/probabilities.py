"""Probabilities and densities that have a letter but no formula: p(x | y; θ), P(A ∪ B), f_X(x) and q_φ(z | x)."""

from dataclasses import replace

from derive import expressions as e
from derive.binding import customs
from derive.binding.heads import Definition, deviation_in
from derive.binding.references import Reference, index_name, plain_reference
from derive.elaboration import definitions, scripts, signatures
from derive.elaboration.context import Elaborator
from derive.elaboration.probability.outcomes import outcomes
from derive.errors import InputError, LimitError, UnsupportedError
from derive.expressions.names import LETTERS
from derive.tex import syntax as s


def _named_variables(reference: Reference) -> tuple[s.Items, s.Items] | None:
    """The X and Y of f_{X|Y}."""
    items = tuple(slot.item for slot in reference.slots if slot.position == "_")
    first, rest = (items[0].items, items[0].given) if len(items) == 1 and isinstance(items[0], s.Group) else (items, ())
    is_named = first and all(s.stem_of(item)[:1].isupper() and len(s.stem_of(item)) == 1 for item in (*first, *rest))
    return (first, rest) if is_named else None


def is_measure(at: Elaborator, reference: Reference, bracket: s.Group) -> bool:
    scope, letter = at.scope, reference.letter
    if letter.stem in customs.PROBABILITIES[1:] or (letter.stem == customs.PROBABILITIES[0] and letter.font == "bb"):
        return True
    if reference.name in scope.maps or "tilde" in letter.accents or letter.font == "bold":
        return False
    if letter.stem in customs.OTHER_DENSITIES and letter.stem not in scope.forms:
        is_known = scope.has("measure", letter.stem) or (scope.has("law", letter.stem) and not letter.font)
        return (is_known or bool(_named_variables(reference))) and not scope.is_defined(reference.name)
    if letter.stem not in customs.DENSITIES:
        return False
    if "|" in bracket.separators or any(isinstance(item, s.Chain | s.Logic) for item in bracket.children):
        return True
    is_listed = all(s.stem_of(item) or isinstance(item, s.Run) for item in bracket.items)
    is_factor = reference.name in scope.forms or scope.has("alone", reference.name) or scope.is_size(reference.name)
    return (is_listed and reference.name not in scope.forms and bracket.opening == "(") or not (
        is_factor or scope.has("array", reference.name)
    )


def measure_named(at: Elaborator, reference: Reference) -> tuple[str, tuple[e.Expression, ...], str]:
    """Its name, the parameters among its scripts, and its label."""
    letter = reference.letter
    is_parameter = [
        slot.position == "_"
        and (
            s.stem_of(slot.item) in LETTERS
            or at.scope.has("variable", s.stem_of(slot.item))
            or s.stem_of(slot.item) in customs.WEIGHTS
            or index_name(slot.item) in at.frame.indices
        )
        for slot in reference.slots
    ]
    reference = reference.placing(is_parameter)
    # Beside a p(x | y), a π(x | y) is of another law.
    calls = (fact for fact, name in at.scope.usage if fact.startswith("call:") and name == letter.stem)
    is_other = letter.stem in customs.OTHER_DENSITIES and any(at.scope.has(fact, e.MODEL) for fact in calls)
    stem = e.MODEL if letter.stem in customs.MODELS and not is_other else letter.stem.lower()
    name = replace(reference, letter=replace(letter, stem=stem)).name
    label = reference.label.replace(r"\mathrm{Pr}", r"\Pr")
    return name, tuple(map(at.read, reference.places)), label


def probability(at: Elaborator, reference: Reference, bracket: s.Group) -> e.Expression:
    sections = {sign.replace("‖", "|"): items for sign, items in bracket.sections}  # Markdown tables need \| for |
    if len(sections) < len(bracket.sections) or sections.keys() - {"", "|", ";"}:
        raise bracket.span.error("a probability takes one bar and one semicolon at most", "", UnsupportedError)
    parameters: tuple[e.Expression, ...]
    first, given, after = (sections.get(sign, ()) for sign in ("", "|", ";"))
    if any(deviation_in(item) is not item for item in first):
        at.doubt(bracket.span, "the density of a variance is read as that of its root")
    first, given = tuple(map(deviation_in, first)), tuple(map(deviation_in, given))
    if named := _named_variables(reference):
        if len(named[0]) != len(first) or len(named[1]) != len(given):
            raise bracket.span.error(
                f"{reference.text} takes one value for each of its variables", "", UnsupportedError
            )
        if all(s.stem_of(item) in customs.EVENTS for item in (*named[0], *first)):
            return probability(
                at,
                Reference(reference.letter),
                replace(bracket, given=named[0], separators=("|",) + (",",) * (len(named[0]) - 1)),
            )
        sign = "<=" if reference.letter.stem == customs.DISTRIBUTION else "="
        first = tuple(s.equation(name, value, sign) for name, value in zip(named[0], first, strict=True))
        given = tuple(map(s.equation, named[1], given))
        name, parameters, label = e.MODEL, (), "P" if sign == "<=" else "p"
    elif reference.letter.stem == customs.DISTRIBUTION:
        raise bracket.span.error(
            "name the variable of this distribution function", "Write it as in F_X(x).", UnsupportedError
        )
    else:
        name, parameters, label = measure_named(at, reference)
    of_events = reference.letter.stem[0].isupper()
    parameters += tuple(map(at.read, after))
    found = e.Probability(
        outcomes(at, first, of_events), outcomes(at, given, of_events), name, tuple(map(at.current, parameters)), label
    )
    at.chance.masses += [part for part in found.outcomes if of_events and isinstance(part, e.Takes)]
    return found


def called(at: Elaborator, reference: Reference, uppers: s.Items, bracket: s.Group) -> e.Expression | None:
    """The value of a call that no definition matches, if it is a probability."""
    if not is_measure(at, reference, bracket):
        return None
    if any(s.is_mark(script, "'") or s.is_inverse(script) for script in uppers):
        raise bracket.span.error("chalkproof does not handle this script on a probability", "", UnsupportedError)
    value = probability(at, reference, bracket)
    for script in uppers:
        value = scripts.raised(at, value, script)
    return value


def note_definition(at: Elaborator, reference: Reference, bracket: s.Group, value: e.Expression) -> None:
    """A defined density, called with plain variables, is also a fact about the probabilities that have no formula."""
    is_plain = all(plain_reference(item) or isinstance(item, s.Chain) for item in bracket.children)
    is_objective = reference.letter.stem == "Q" and any(getattr(x, "function", "") == "log" for x in value.walk())
    if is_plain and value.is_scalar and not is_objective and not at.frame.arguments and _may_be_density(at, reference):
        doubts, implied, was_used = len(at.doubts), len(at.implied), at.chance.is_used
        try:
            at.chance.formulas[e.Relation(probability(at, reference, bracket), "=", at.current(value))] = None
        except LimitError:
            raise
        except InputError:
            at.blamed = None
        finally:
            del at.doubts[doubts:], at.implied[implied:]
            at.chance.is_used = was_used


def _may_be_density(at: Elaborator, reference: Reference) -> bool:
    stem = reference.letter.stem
    if stem in customs.OTHER_DENSITIES:
        return at.scope.has("measure", stem) or bool(_named_variables(reference))
    return stem in customs.DENSITIES and (at.scope.has("measure", stem) or at.chance.is_used)


def read_definitions(at: Elaborator) -> None:
    """Each definition of a density, since a probability or a mean may depend on it without naming it."""
    scope = at.scope
    found = [*scope.definitions.values(), *(each for group in scope.functions.values() for each in group)]
    for definition in found:
        if isinstance(definition, Definition) and definition.head and _may_be_density(at, definition.head[0]):
            reference, bracket = definition.head
            with at.within(arguments={}, indices={}, defining=(), calls=(), formula=definition.body):
                if definition.parameters is None:
                    value = at.variable(definition.reference)
                else:
                    value = definitions.use(
                        at, definition, definition.reference.places, signatures.arguments_for(at, definition, bracket)
                    )
                note_definition(at, reference, bracket, value)


def weight(at: Elaborator, item: s.Syntax, variables: s.Items = ()) -> e.Expression | None:
    """The law that q(z | x) names, or a bare q, which is taken at the letters that it has elsewhere."""
    head, *rest = s.factors_of(item)
    reference = plain_reference(head)
    if reference is None or reference.letter.stem not in (*customs.DENSITIES, *customs.OTHER_DENSITIES):
        return None
    if rest:
        bracket = s.bracket_of(rest[0])
        if len(rest) > 1 or bracket is not rest[0] or not bracket:
            return None
        if (
            variables
            and len(variables) == len(bracket.items)
            and (
                isinstance(bracket.items[0], s.Mark)
                or s.stem_of(bracket.items[0]).lower() == s.stem_of(variables[0]).lower()
            )
        ):
            bracket = replace(bracket, items=variables)
        is_defined = signatures.definition_for(at, reference, bracket)
        return at.read(s.Factors(item.span, (head, bracket))) if is_defined else probability(at, reference, bracket)
    if reference.name in at.scope.forms or (
        at.scope.has("form:_", reference.name)
        and not at.scope.has("called", reference.name, "_")
        and reference.name not in at.scope.signatures
    ):
        return None
    own = reference.name if reference.name in at.scope.signatures else reference.name.lower()  # P has the density p
    calls = {fact for fact, name in at.scope.usage if name == own and fact.startswith("call:")}
    usual = at.scope.signatures.get(own)
    if usual and (not variables or len(calls) == 1):
        if len(calls) > 1:
            at.doubt(item.span, f"it is not clear which law {reference.text} is here", "Write its arguments.")
        usual = replace(usual, items=variables) if len(variables) == len(usual.items) else usual
        return weight(at, s.Factors(item.span, (head, usual)))
    if variables:
        return weight(at, s.Factors(item.span, (head, s.Group(item.span, "(", variables))))
    at.chance.is_used = True
    name, parameters, label = measure_named(at, reference)
    return e.Probability((e.Takes(ANY_VALUE, ANY_VALUE, ""),), (), name, parameters, label)


ANY_VALUE = e.Symbol("outcome", label=r"\omega")
