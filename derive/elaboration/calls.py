"""A letter before a bracket: a defined function, 𝔼, σ, a density or an indicator, or else just a factor."""

from derive import expressions as e
from derive.binding import customs
from derive.binding.heads import Definition, probability_of
from derive.binding.references import Reference, plain_reference, reference_of
from derive.elaboration import (
    brackets,
    definitions,
    derivatives,
    letters,
    operators,
    scripts,
    signatures,
    undefined,
    variables,
)
from derive.elaboration.context import Elaborator
from derive.elaboration.features import feature
from derive.elaboration.probability import probabilities
from derive.errors import UnsupportedError
from derive.tex import syntax as s


def _defined(
    at: Elaborator, division: Reference, definition: Definition, uppers: s.Items, bracket: s.Group
) -> e.Expression:
    arguments = signatures.arguments_for(at, definition, bracket)
    order = sum(s.is_mark(script, "'") for script in uppers)

    def call(first: e.Expression) -> e.Expression:
        with at.within(calls=(*at.frame.calls, bracket.span)):
            return definitions.use(at, definition, division.places, [first, *arguments[1:]])

    if any(map(s.is_inverse, uppers)) and len(call(arguments[0]).shape) < 2:
        raise division.letter.span.error(
            "chalkproof does not invert a defined function", "For the reciprocal, write a fraction.", UnsupportedError
        )
    if not order:
        value = call(arguments[0])
    else:
        parameter = (definition.parameters or ())[0].whole
        if len(arguments) - definition.conditioned > 1:
            at.doubt(bracket.span, "this prime does not say by which argument the derivative is taken")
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
        return at.variable(event)
    if bracket.opening != "(":
        is_defined = definitions.functions_named(at, reference)[1] and not variables.is_known(at, reference)
        if not (is_defined and reference.letter.stem in customs.COMPOSED):
            return None
    primed = any(s.is_mark(script, "'") for script in uppers)
    if match := signatures.definition_for(at, reference, bracket):
        # A name may be a variable too: then a bracket that is set apart from it is a factor.
        is_apart = head.span.end < bracket.span.start or bool(uppers)
        is_variable = variables.is_known(at, reference) or (reference.name == customs.SIGMOID and bool(uppers))
        if primed or len(bracket.items) > 1 or not (is_variable and is_apart):
            called = _defined(at, *match, uppers, bracket)
            if not uppers:
                probabilities.note_definition(at, reference, bracket, called)
            return called
    if (
        not match
        and definitions.functions_named(at, reference)[1]
        and reference.name not in customs.DENSITIES
        and len(bracket.children) > 1
    ):
        text = reference.text
        raise bracket.span.error(
            f"the function {text} is not defined for these arguments", "", UnsupportedError, (text,)
        )
    value = None if primed else definitions.built_call(at, reference, bracket) or feature(at, reference, bracket)
    for script in uppers:
        value = value and scripts.raised(at, value, script)
    return value


def composed(at: Elaborator, head: s.Syntax, bracket: s.Syntax) -> s.Syntax | None:
    """(f ∘ g)(x) as f(g(x)), and (f + g)(x) or (fg)′(x) with the argument after each function."""
    inner = s.unbracketed(s.core_of(head))

    def is_function(item: s.Syntax) -> bool:
        found = plain_reference(item)
        if found is None or found.name in at.scope.forms:
            return bool(s.operator_of(item))
        is_customary = found.letter.stem in customs.FUNCTIONS and found.name in at.scope.signatures
        is_customary |= at.scope.has("composed", found.name)
        return at.scope.is_defined(found.name) or found.name in at.scope.maps or is_customary

    leaves = [part for part in inner.walk() if not part.children and not isinstance(part, s.Mark | s.Numeral)]
    if not (
        isinstance(s.core_of(head), s.Group)
        and s.bracket_of(bracket) is bracket
        and leaves
        and all(map(is_function, leaves))
    ):
        return None
    if isinstance(head, s.Sup) and s.is_mark(head.script, "'") and not plain_reference(s.unbracketed(bracket)):
        raise bracket.span.error("chalkproof reads such a prime at a plain letter only", "", UnsupportedError)
    if any(s.is_mark(part, "*") for part in inner.walk()):
        raise head.span.error("chalkproof does not handle convolutions", "", UnsupportedError)
    factors = s.factors_of(inner)
    if len(factors) > 2 and all(s.is_mark(sign, "∘") for sign in factors[1::2]):
        value = bracket
        for function in reversed(factors[::2]):
            value = s.Group(head.span, "(", (s.Factors(head.span, (function, value)),))
    else:

        def applied(item: s.Syntax) -> s.Syntax:
            if is_function(item.base if isinstance(item, s.Sup) and s.is_inverse(item.script) else item):
                return s.Group(item.span, "(", (s.Factors(item.span, (item, bracket)),))
            return item.map_children(applied)

        value = s.Group(head.span, "(", (applied(inner),))
    return s.with_core(head, value)


def _interval_of(head: s.Syntax) -> s.Syntax | None:
    """The [a, b] of the indicator 𝟙_[a, b]."""
    match head:
        case s.Sub(base=s.Numeral(digits="1") | s.Name(stem="I" | "chi"), items=(s.Group(items=(_, _)) as interval,)):
            return interval if interval.opening in ("(", "[") else None
    return None


def called(at: Elaborator, head: s.Syntax, items: s.Items) -> tuple[e.Expression, s.Items] | None:
    """The value of a call and the items after it; None if the head is just a factor."""
    end = next((place for place, item in enumerate(items) if s.bracket_of(item)), 0)
    if end > 1 and s.is_mark(items[0], "∘"):  # g ∘ f(x)
        chain = s.Group(head.span.to(items[end - 1].span), "(", (s.row_of((head, *items[:end])),))
        if whole := composed(at, chain, items[end]):
            return at.read(whole), items[end + 1 :]
    if isinstance(items[0], s.Table) and isinstance(head, s.Sub) and s.stem_of(head.items[0]) in ("max", "min"):
        items = (s.Group(items[0].span, "(", items[:1]), *items[1:])  # λ_max of a matrix that is written out
    bracket, found, value = s.bracket_of(items[0]), reference_of(head), None
    is_indicator = s.is_letter(head, *customs.IDENTITY, customs.KRONECKER) or (
        isinstance(head, s.Numeral) and head.digits == "1"
    )
    if bracket and len(bracket.children) == 1 and (interval := _interval_of(head)):
        value = brackets.indicator(at, s.equation(bracket.items[0], interval, "in"))
    elif bracket and is_indicator and brackets.is_condition(bracket):
        value = brackets.indicator(at, bracket)
    elif not found:
        return (at.read(whole), items[1:]) if bracket and (whole := composed(at, head, items[0])) else None
    elif bracket and any(head in term.items for term in bracket.items if isinstance(term, s.Terms)):
        return None  # σ(1 − σ) is a product
    elif not bracket or not (value := _known_call(at, head, *found, bracket)):
        reference, uppers = found
        if bracket and (
            value := probabilities.called(at, reference, uppers, bracket)
            or letters.special(at, reference, uppers, bracket)
        ):
            pass
        elif name := letters.operator_for(at, head, reference, uppers, items[0]):
            return operators.applied(at, s.with_core(head, s.Operator(reference.letter.span, name)), items)
        elif not bracket or s.untransposed(items[0]) == (head, True):
            return None  # x (x)ᵀ is a product
        elif s.untransposed(items[0])[1] and s.stem_of(head) in customs.MATRICES - customs.FUNCTIONS:
            return None
        elif letters.is_unknown_function(at, reference, uppers, bracket):
            value = undefined.call(at, reference, uppers, bracket)
    return (operators.rescripted(at, value, items[0]), items[1:]) if value else None
