"""What an author may leave unstated about a letter, so that an arbitrary value of it is no counterexample."""

from collections.abc import Sequence

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import Reference
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.elaboration.probability.formula import symbols_of, within
from derive.expressions.names import LETTERS
from derive.expressions.randomness import Chancy, outside_means
from derive.tex import syntax as s


def doubt_functions(at: Elaborator, link: e.Statement, hypotheses: Sequence[e.Statement], span: s.Span) -> None:
    sides = [e.function_symbols(side) for side in link.args[:2]]
    for function in sorted(sides[0] ^ sides[-1], key=str):
        is_known = function.name in at.scope.maps or function in e.function_symbols(*hypotheses)
        if not (is_known or any(doubt.is_hole for doubt in at.doubts)):
            cause = f"the function {e.Symbol(function.name)} is not defined"
            at.doubt(span, cause, missing=(function.label.partition("(")[0],))


def _tells_its_value(at: Elaborator, reference: Reference, symbol: e.Symbol) -> bool:
    """An author may take it as plain what a name stands for, as with ẋ, u′, σ_X and x_max."""
    slots = reference.bare.slots
    stems = [s.stem_of(slot.item) for slot in slots if not isinstance(slot.item, s.Numeral)]
    if reference.places and at.scope.is_defined(reference.letter.stem.capitalize()):
        return True  # hᵢ beside H
    is_labelled = any(len(stem) < 2 or stem in LETTERS or stem in customs.TELLING_LABELS for stem in stems)
    is_marked = bool(set(reference.letter.accents) - {customs.INCREMENT} or reference.marks)
    customary = customs.TELLING_SCALARS if symbol.is_scalar else customs.TELLING_ARRAYS
    is_set = reference.letter.font in ("cal", "upright") or at.scope.has("set", reference.name)  # or a unit
    is_marked = is_marked or ("^" in {slot.position for slot in slots} and at.scope.has("form:", reference.letter.stem))
    return bool(is_marked or is_labelled or is_set or reference.name in customary)


def _lacks_a_law(symbol: e.Symbol, own: e.Node, other: e.Node, random: frozenset[e.Symbol]) -> bool:
    """As with the ε of 𝔼[ε] = 0, the q of Var(X) = pq, and the μ of Var(X) = 𝔼[(X − μ)²]."""
    if symbol in random:
        return not within(Chancy, other)
    is_averaged = symbol in symbols_of(*within(Chancy, own)) and symbol not in outside_means(own)
    return symbol.name in customs.MOMENTS or not is_averaged


def doubt_letters(at: Elaborator, link: e.Statement, hypotheses: Sequence[e.Statement]) -> None:
    sides, random = link.args[:2], e.random_symbols(hypotheses)
    tied = symbols_of(*(fact for fact in hypotheses if not isinstance(fact, e.Random | e.Valued)))
    is_equation = isinstance(link, e.Relation) and link.operator == "="
    for symbol, reference in at.undeclared.items():
        places = [place for place, side in enumerate(sides) if symbol in side.symbols]
        if (
            len(places) != 1
            or at.scope.has("given", reference.name)
            or (reference.letter.accents and at.scope.has("variable", reference.name))
        ):
            continue
        own, other = sides[places[0]], sides[-1 - places[0]]
        is_of_chance = is_equation and within(Chancy, link) and symbol not in tied
        is_added = (
            isinstance(own, e.Add)
            and own.terms[-1] == symbol
            and reference.letter.stem.upper() in customs.SOME_CONSTANT
        )
        if (
            is_added
            or _tells_its_value(at, reference, symbol)
            or (is_of_chance and _lacks_a_law(symbol, own, other, random))
        ):
            hint = "Define it, or declare its shape if it can be anything."
            at.doubt(reference.letter.span, f"nothing says what {reference.text} is", hint, (reference.text,))


def customary_signs(at: Elaborator) -> list[e.Statement]:
    """In an unusual reading, an undeclared deviation, penalty or rate is positive."""
    letters = [
        symbol
        for symbol, reference in at.undeclared.items()
        if reference.letter.stem in customs.POSITIVE and symbol.is_scalar and not symbol.family
    ]
    if not letters or not at.choose(("positive",), False, True, others=Others.UNUSUAL):
        return []
    at.note(" and ".join(f"{symbol} > 0" for symbol in letters))
    return [e.Relation(symbol, ">", e.building.number(0)) for symbol in letters]
