"""Entropy, divergence and mutual information."""

from dataclasses import replace

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import plain_reference, spoken
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.elaboration.probability import laws
from derive.elaboration.probability.moments import averaged
from derive.elaboration.probability.outcomes import outcomes
from derive.errors import UnsupportedError
from derive.expressions.building import number
from derive.expressions.probability import points_of
from derive.tex import syntax as s


def measure(at: Elaborator, items: s.Items) -> tuple[e.Expression, int] | None:
    """Its value, and how many factors it takes."""
    length = 3 if len(items) > 2 and s.is_letter(items[0], "K") and s.is_letter(items[1], "L") else 2
    bracket = s.bracket_of(items[length - 1]) if len(items) > 1 else None
    reference = plain_reference(items[0])
    if (
        not bracket
        or not reference
        or any(key[0] == reference.name for key in at.scope.functions)
        or reference.name in at.scope.maps
    ):
        return None
    word = "".join(map(spoken, items[: length - 1]))
    if len(bracket.children) == 2 and (
        word.upper() in customs.DIVERGENCES or (word == "D" and "‖" in bracket.separators)
    ):
        value: e.Expression | None = _of_two(at, e.Divergence, *bracket.children)
    elif (
        reference.name in at.scope.forms
        or reference.slots
        or at.scope.has("alone", word)
        or reference.letter.font == "bold"
    ):
        return None
    elif word in customs.ENTROPIES:
        value = _entropy(at, word, bracket)
    else:
        value = _mutual(at, bracket) if word in (customs.INFORMATION, "MI") else None
    if value is None:
        return None
    at.chance.is_used = True
    return _in_its_unit(at, value), length


def _in_its_unit(at: Elaborator, value: e.Expression) -> e.Expression:
    """Bits beside log₂, and nats beside other logarithms."""
    parts = [part for formula in (at.frame.formula,) for part in formula.walk()]
    in_bits = any(
        isinstance(part, s.Sub) and s.operator_of(part) == "log" and spoken(s.joined_digits(part.items)) == "2"
        for part in parts
    )
    is_open = not any(s.operator_of(part) == "log" for part in parts) and any(
        isinstance(member, s.Numeral) and member.digits != "0" for member in at.frame.formula.children
    )
    if at.choose(("bits",), in_bits, not in_bits, others=Others.USUAL) if is_open else in_bits:
        at.note("information is in bits")
        return e.Named("bits", value / e.Apply("log", number(2)), (value,), "#1")
    return value


def _is_dummy(weight: e.Expression) -> bool:
    return any(symbol.name == "outcome" for symbol in weight.symbols)


def _at_point(weight: e.Expression, other: e.Expression) -> e.Expression:
    """A law without a point, at that of another."""
    if isinstance(weight, e.Probability) and isinstance(other, e.Probability):
        return replace(weight, outcomes=other.outcomes)
    if len(points := points_of(other)) > 1:
        raise UnsupportedError(f"{weight} and {other} are not laws of the same variables")
    if isinstance(weight, e.Density):
        return replace(weight, point=points[0])
    return replace(weight, outcomes=(e.Takes(points[0], points[0], ""),))


def _of_two(at: Elaborator, kind: type[e.Divergence | e.CrossEntropy], *sides: s.Syntax) -> e.Expression:
    left = laws.weight(at, sides[0])
    if len(s.factors_of(sides[-1])) > 3 and not laws.is_law(at, sides[-1]):  # a product of laws
        return kind(left, at.read(sides[-1]))
    right = laws.weight(at, sides[-1])
    points = [weight.point for weight in (left, right) if isinstance(weight, e.Density)]
    if len(points) == 2 and len(set(at.alike(points))) > 1 and at.sizes.changes:
        return number(0)  # a size was learnt, so it will be read again
    if _is_dummy(right) and not (isinstance(right, e.Density) and _is_dummy(left) and isinstance(left, e.Probability)):
        right = _at_point(right, left)
    elif _is_dummy(left):
        left = _at_point(left, right)
    try:
        if set(points_of(left)) != set(points_of(right)):
            raise sides[0].span.to(sides[-1].span).error(f"{left} and {right} are not laws of the same variables")
        return kind(left, right)
    except UnsupportedError:  # a density with only a formula
        logarithm = e.Apply("log", right)
        return averaged(e.Apply("log", left) - logarithm if kind is e.Divergence else -logarithm, left)


def _are_variables(at: Elaborator, bracket: s.Group, is_clear: bool) -> bool:
    items = [
        item.members[0] if isinstance(item, s.Chain) else getattr(item, "template", item) for item in bracket.children
    ]
    stems = [s.stem_of(item) if plain_reference(item) else "" for item in items]
    is_usual = all(stem[:1].isupper() and not at.scope.has("matrix", stem) for stem in stems)
    return all(stems) and (is_usual or is_clear or any(at.scope.has("measure", stem) for stem in customs.DENSITIES))


def _entropy(at: Elaborator, word: str, bracket: s.Group) -> e.Expression | None:
    def is_weight(item: s.Syntax) -> bool:
        head = s.factors_of(item)[0]
        stem = s.stem_of(head)
        is_number = head is item and (
            at.scope.has("variable", stem)
            or (stem, "") in at.scope.kinds
            or (at.scope.has("compared", stem) and at.scope.has("given", stem))
        )
        return laws.is_law(at, item) or (
            stem in customs.DENSITIES and not is_number and (stem not in at.scope.forms or bool(at.read(head).shape))
        )

    if not bracket.given and len(bracket.items) <= 2 and all(map(is_weight, bracket.items)):
        return _of_two(at, e.CrossEntropy, *bracket.items)
    is_differential = word.islower()
    is_clear = not is_differential and (bracket.opening == "[" or "|" in bracket.separators)
    if set(bracket.separators) - {"|", ","} or not _are_variables(at, bracket, is_clear):
        return None
    if (is_differential and not all(s.stem_of(item) in customs.RANDOM_SCALARS for item in bracket.children)) or (
        is_differential and at.scope.has("averaged", word)
    ):
        return None
    law = e.Probability(outcomes(at, bracket.items), outcomes(at, bracket.given))
    if is_differential:
        at.implied += [e.Valued(part.variable, False) for part in law.outcomes if isinstance(part, e.Takes)]
    return e.Entropy(law)


def _mutual(at: Elaborator, bracket: s.Group) -> e.Expression | None:
    sections = {sign.replace(":", ";"): items for sign, items in bracket.sections}
    first, second = (bracket.items, sections[";"]) if ";" in sections else (bracket.items[:1], bracket.items[1:])
    is_plain = (
        len(sections) == len(bracket.sections)
        and sections.keys() <= {"", ";", "|"}
        and (";" in sections or len(second) == 1)
    )
    if not is_plain or not _are_variables(at, bracket, ";" in sections or bracket.opening == "["):
        return None
    return e.MutualInformation(*(outcomes(at, items) for items in (first, second, sections.get("|", ()))))
