"""A letter before a bracket: a defined function, 𝔼, σ, a density or an indicator, or else just a factor."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive import expressions as e
from derive.expressions.names import LETTERS, default_label
from derive.reading import (
    arithmetic,
    brackets,
    definitions,
    derivatives,
    laws,
    operators,
    places,
    scripts,
    variables,
)
from derive.reading import syntax as s
from derive.reading.heads import DENSITIES, WEIGHTS, Definition, probability_of, without_square
from derive.reading.references import Reference, plain_reference, reference_of
from derive.reading.usage import names_in
from derive.reading.vocabulary import words

if TYPE_CHECKING:
    from derive.reading.elaborator import Elaborator

_FUNCTION_LETTERS = words("f g h p q D F G H J L P Q R phi varphi psi Phi ell")


_COEFFICIENTS = words("alpha lambda eta gamma c t")


def is_moment_letter(item: s.Syntax) -> bool:
    core = s.core_of(item)
    return s.is_letter(core, "E", "V") and core.font in ("bb", "upright")  # type: ignore[attr-defined]


def _bracket(items: s.Items) -> s.Group | None:
    core = s.core_of(items[0])
    return core if isinstance(core, s.Group) and core.opening in ("(", "[", "{") else None


def is_call(at: Elaborator, head: s.Syntax, items: s.Items) -> bool:
    """Whether the head is a function that is known by name."""
    found = reference_of(head)
    return bool(
        found and _bracket(items) and (found[0].name == "sigma" or definitions.functions_named(at, found[0])[1])
    )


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


def _feature(at: Elaborator, reference: Reference, bracket: s.Group) -> e.Expression | None:
    """φ(x_n), where only the shape of φ's values is known: a symbol of its own for each argument."""
    scope, stem = at.scope, variables.bare(reference.split(at.scope.is_index))
    usual = scope.document and stem.letter.stem in ("phi", "varphi") and stem.name not in scope.forms
    if not (stem.name in scope.maps or usual) or len(bracket.items + bracket.given) > 1:
        return None
    point = at.read(bracket.items[0])
    inner = point.body if isinstance(point, e.Named) and not point.arguments else point
    match inner:
        case e.Symbol(name=name):
            chosen: tuple = ()
        case e.Member(e.Symbol(name=name), chosen) | e.Named(name, _, chosen):
            pass
        case e.Entry(e.Symbol(name=name), row, col) if inner.is_scalar:
            chosen = tuple(filter(None, (row, col)))
        case _:
            return None
    if len(chosen) > 2 or not all(isinstance(place, e.Index | e.Number) for place in chosen):
        return None
    axes = at.sizes.axes(scope.maps.get(stem.name) or (at.sizes.size((stem.name, "values")), None))
    family = tuple(at.sizes.size((stem.name, name, place)) for place in range(len(chosen)))
    for place, along in zip(chosen, family, strict=True):
        at.fit(place.size, along) if isinstance(place, e.Index) else None
    label = f"{stem.label}({default_label(name, not point.is_scalar)}{('', '_{#1}', '_{#1#2}')[len(chosen)]})"
    symbol = e.Symbol(f"{stem.name}_{name}{'_i' * len(chosen)}", *axes, tuple(map(at.sizes.resolved, family)), label)
    at.opaque[symbol] = point
    value = e.Member(symbol, tuple(map(at.current, chosen))) if chosen else symbol
    design = scope.declarations.get((stem.name.capitalize(), ""))
    if (
        design
        and len(chosen) == 1
        and not scope.is_defined(stem.name.capitalize())
        and None not in (*design.axes, axes[0])
        and at.fit(design.axes[1], axes[0])
    ):
        matrix = variables.variable(at, design.reference)
        at.fit(getattr(chosen[0], "size", None), matrix.rows)
        at.opaque |= dict.fromkeys(matrix.symbols, point)
        at.note(f"{value} is a row of {matrix}")
        value = e.Named(
            symbol.name, e.Entry(matrix, at.current(chosen[0]), None).T, tuple(map(at.current, chosen)), label
        )
    return places.entries(at, value, reference.split(scope.is_index).places)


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


def _builtin(at: Elaborator, head: s.Syntax, reference: Reference, uppers: s.Items, items: s.Items) -> str:
    """The operator that a letter stands for, if any."""
    letter, bracket, scope = reference.letter, _bracket(items), at.scope
    known = letter.stem in scope.forms or letter.stem in at.frame.arguments
    if is_moment_letter(letter) and (letter.font == "bb" or not known):
        return "expectation" if letter.stem == "E" else "var"
    if s.is_letter(letter, "E") and not (bracket or known or reference.slots or uppers or letter.font):
        return "expectation" if scope.has("moment", "") and not scope.is_defined("E") else ""
    if letter.accents or (not bracket and not s.is_braced(items[0])):
        return ""
    if letter.stem == "E" and not known:
        only = bracket and bracket.opening == "(" and bracket.items[0]
        is_loss = only and s.is_letter(s.core_of(only), *WEIGHTS) and not scope.has("random", s.stem_of(only))
        return "" if is_loss or letter.font == "cal" else "expectation"
    if letter.stem == "V" and not known and not scope.has("alone", "V") and letter.font != "cal" and not uppers:
        return (
            "var"
            if bracket
            and (
                bracket.opening == "["
                or any(fact in ("random", "moment") for fact, _ in scope.usage)
                or names_in(bracket) & {"X", "Y", "Z"}
            )
            else ""
        )
    if reference.name == "Gamma" and not known and not scope.has("alone", "Gamma") and not uppers:
        return "gamma"
    if reference.name != "sigma" or not bracket:
        return ""
    if not (known or scope.has("alone", "sigma")):
        squared = bool(uppers) and isinstance(uppers[0], s.Numeral)
        if not squared:
            return "sigmoid"
        plain = "\\sigma(" in head.span.source.replace("\\left", "").replace(" ", "")
        return at.choose(("sigma", head.span), *(("sigmoid", "") if plain else ("",)), ambiguous=True)
    if uppers and not s.is_mark(uppers[0], "'"):
        return ""
    # σ is a number too. A bracket right after it, with no superscript, is still most likely the sigmoid's.
    likely = head.span.end == items[0].span.start and not isinstance(items[0], s.Sup)
    name = at.choose(("sigma", head.span), *(("sigmoid", "") if likely or uppers else ("", "sigmoid")), ambiguous=True)
    at.note(f"σ before {bracket.span.text} is {'the sigmoid' if name else 'a factor'}")
    return name


def _is_unknown_function(at: Elaborator, reference: Reference, uppers: s.Items, bracket: s.Group) -> bool:
    scope, name, stem = at.scope, reference.name, reference.letter.stem
    if bracket.opening != "(" and not bracket.given:
        return False
    several = len(bracket.items) > 1 or bool(bracket.given) or isinstance(bracket.items[0], s.Chain)
    if name in at.frame.indices or scope.is_size(name) or (uppers and not s.is_mark(uppers[0], "'")):
        return False
    lone = plain_reference(bracket.items[0]) is not None or isinstance(bracket.items[0], s.Numeral)
    if variables.is_known(at, reference) and stem not in _COEFFICIENTS:
        return (several or (lone and stem in _FUNCTION_LETTERS | {"y"})) and variables.variable(at, reference).is_scalar
    key = reference.split(scope.is_index)
    if (
        len(bracket.items) <= 2
        and not bracket.given
        and stem in _COEFFICIENTS
        and scope.has("alone", key.name, key.form)
    ):
        return False  # α(u, v), a multiple of an inner product
    if several or lone:
        return True
    worded = len(stem) > 1 and stem not in LETTERS
    alone = scope.has("alone", key.name, key.form) or scope.has("array", key.name, key.form)
    return worded or reference.letter.font == "cal" or (stem in _FUNCTION_LETTERS | {"E"} and not alone)


def called(at: Elaborator, head: s.Syntax, items: s.Items) -> tuple[e.Expression, s.Items] | None:
    bracket = _bracket(items)
    one = isinstance(head, s.Numeral) and head.digits == "1"
    if bracket and brackets.is_condition(bracket) and (one or s.is_letter(head, "I", "delta")):
        return operators.rescripted(at, brackets.indicator(at, bracket), items[0]), items[1:]
    if bracket and any(part == head for term in bracket.items if isinstance(term, s.Terms) for part in term.items):
        return None  # σ(1 − σ)
    if not (bracket or s.is_letter(s.core_of(head), "E", "V") or s.is_braced(items[0])) or not (
        found := reference_of(head)
    ):
        return None
    reference, uppers = found
    if bracket and (event := probability_of(reference, bracket)) and variables.is_known(at, event):
        return operators.rescripted(at, variables.variable(at, event), items[0]), items[1:]
    if bracket and bracket.opening == "(" and (match := definition_for(at, reference, bracket)):
        # A name may be a variable too: then a bracket that is set apart from it is a factor.
        apart = head.span.end < items[0].span.start or bool(uppers and not s.is_mark(uppers[0], "'"))
        is_variable = variables.is_known(at, reference) or (reference.name == "sigma" and bool(uppers))
        if not (is_variable and apart and len(bracket.items) == 1 and not any(s.is_mark(up, "'") for up in uppers)):
            return operators.rescripted(at, _defined(at, *match, uppers, bracket), items[0]), items[1:]
    if bracket and (value := definitions.built_call(at, reference, bracket)):
        return operators.rescripted(at, value, items[0]), items[1:]
    primed = any(s.is_mark(script, "'") for script in uppers)
    if bracket and bracket.opening == "(" and not primed and (value := _feature(at, reference, bracket)):
        for script in uppers:
            value = scripts.raised(at, value, script)
        return operators.rescripted(at, value, items[0]), items[1:]
    if name := _builtin(at, head, reference, uppers, items):
        return operators.applied(at, s.with_core(head, s.Operator(reference.letter.span, name)), items)
    if bracket and laws.is_normal(head) and len(bracket.items + bracket.given) == 3:
        return operators.rescripted(at, laws.density(at, bracket), items[0]), items[1:]
    if bracket and _is_unknown_function(at, reference, uppers, bracket):
        span, text = head.span.to(bracket.span), reference.text
        hint = f"Define it, as in {text}(x) = …; for a product, write {text} \\cdot (…)."
        raise span.error(f"the function {text} is not defined", hint, missing=(text,))
    return None
