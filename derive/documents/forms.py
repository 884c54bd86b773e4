"""What the form of a member shows, before any meaning is given to it."""

from collections.abc import Container, Iterator
from itertools import pairwise

from derive.binding import customs
from derive.binding.references import Reference, plain_reference, references_in, spoken
from derive.binding.usage import names_in
from derive.caching import kept
from derive.expressions.names import LETTERS
from derive.tex import syntax as s

_MOMENTS = ("var", "cov", "corr", "sd", "expectation")
_DECORATIONS = ("hat", "tilde")


def is_zero(member: s.Syntax) -> bool:
    member = s.core_of(member)
    return isinstance(member, s.Numeral) and not member.digits.strip("0.")


def is_constant(member: s.Syntax) -> bool:
    """Whether it is made of numbers, and perhaps the identity."""
    return all(s.stem_of(part) in customs.IDENTITY for part in references_in(member)) and not s.unread_in(member)


def is_number(member: s.Syntax) -> bool:
    """A numeral, perhaps with a sign."""
    return isinstance(
        member.children[0] if isinstance(member, s.Terms) and len(member.items) == 1 else member, s.Numeral
    )


def _is_differential(item: s.Syntax) -> bool:
    first = s.core_of(s.factors_of(s.unbracketed(item))[0])
    return s.operator_of(first) == "partial" or s.is_letter(first, "d", customs.KRONECKER)


def derivatives_in(member: s.Syntax) -> Iterator[s.Items]:
    """For each derivative, the letters that it is taken by. They are none for a ∇ without a subscript."""
    for part in member.walk():
        if isinstance(part, s.Fraction) and _is_differential(part.top) and _is_differential(part.bottom):
            yield tuple(each for each in references_in(part.bottom) if not _is_differential(each))
        for factor in s.factors_of(part) if isinstance(part, s.Factors) else ():
            if s.operator_of(factor) == "nabla" or (s.operator_of(factor) == "partial" and s.scripts_of(factor)[0]):
                yield s.scripts_of(factor)[0]


def is_derivative(member: s.Syntax) -> bool:
    """Whether it starts with a derivative, perhaps after a sign or a factor."""
    term = member.items[0] if isinstance(member, s.Terms) and len(member.items) == 1 else member
    term = term.body if isinstance(term, s.Evaluated) else term
    return not isinstance(term, s.Terms) and any(True for _ in derivatives_in(s.row_of(s.factors_of(term)[:3])))


def _is_moment(head: s.Syntax) -> bool:
    return s.operator_of(head) in _MOMENTS or s.is_letter(s.core_of(head), customs.EXPECTATION, customs.VARIANCE)


def moment_operands(member: s.Syntax) -> s.Items:
    """The x of 𝔼[x] or Var(x), if the member is one moment."""
    head, *rest = s.factors_of(member)
    if len(rest) != 1 or not _is_moment(head):
        return ()
    return bracket.items if (bracket := s.bracket_of(rest[0])) else (rest[0],)


def calls_in(member: s.Syntax) -> Iterator[tuple[s.Syntax, s.Group]]:
    for part in member.walk():
        for head, following in pairwise(s.factors_of(part)):
            if s.stem_of(head) and (bracket := s.bracket_of(following)):
                yield head, bracket


def probabilities_in(member: s.Syntax) -> list[s.Group]:
    calls = (bracket for head, bracket in calls_in(member) if s.stem_of(head) in customs.DENSITIES)
    return [bracket for bracket in calls if not isinstance(bracket.items[0], s.Terms)]


def has_probability(member: s.Syntax) -> bool:
    return bool(probabilities_in(member))


def is_probability(member: s.Syntax) -> bool:
    """One probability or density, or its logarithm."""
    factors = [factor for factor in s.factors_of(member) if s.operator_of(factor) != "log"]
    return len(factors) == 2 and s.stem_of(factors[0]) in customs.DENSITIES and s.bracket_of(factors[1]) is factors[1]


def is_operation(member: s.Syntax) -> bool:
    """Whether it is one operation on something compound, which the other side would work out: (AB)ᵀ, tr(AB), ∑ …"""
    head, *rest = s.factors_of(member)
    if is_derivative(member):
        return True
    if not rest:
        inner = s.core_of(head)
        is_compound = isinstance(inner, s.Group) and any(isinstance(item, s.Terms | s.Factors) for item in inner.items)
        return is_compound and isinstance(head, s.Sup | s.Sub)
    is_applied = bool(s.operator_of(head)) or _is_moment(head)
    return is_applied and not plain_reference(s.unbracketed(s.row_of(tuple(rest))))


def is_argument(item: s.Syntax) -> bool:
    """Whether it is a bracket with only letters in it."""
    return isinstance(item, s.Group) and item.opening == "(" and all(map(plain_reference, item.items))


def is_evaluation(member: s.Syntax, functions: Container[str]) -> bool:
    """Whether it is a defined function at a sum, as in L(w + v), which cannot be a new definition."""
    head, *rest = s.factors_of(member)
    bracket = s.bracket_of(rest[0]) if len(rest) == 1 else None
    is_defined = any(name in functions for name in names_in(head))
    return bool(bracket and is_defined and any(isinstance(item, s.Terms) for item in bracket.items))


def is_of_chance(item: s.Syntax, functions: Container[str] = ()) -> bool:
    """Whether it has a moment, a probability or a law. An E among the defined `functions` is no expectation."""
    return any(stem not in functions for stem in _signs_of_chance(item))


@kept
def _signs_of_chance(item: s.Syntax) -> set[str]:
    """The letters that may stand for a moment, with "" if it shows chance whatever they stand for."""
    heads = (
        head for part in item.walk() for head in s.factors_of(part)[:-1] if _is_moment(head) or _is_information(head)
    )
    is_plain = has_probability(item) or any(map(_shows_chance, item.walk()))
    is_plain |= any(names_variable(head) for head, _ in calls_in(item))
    return {s.stem_of(head) for head in heads} | ({""} if is_plain else set())


def _is_information(head: s.Syntax) -> bool:
    is_entropy = s.stem_of(head) in customs.ENTROPIES and getattr(head, "font", "") in ("upright", "bb")
    return is_entropy or spoken(head).upper() in customs.DIVERGENCES


def _shows_chance(part: s.Syntax) -> bool:
    match part:
        case s.Chain(relations=relations):
            return bool({"~", "iid", "ind", "perp"} & set(relations))
        case s.Property(words=words):
            return any(word in words for word in ("independent", "iid", "random"))
    return isinstance(part, s.Group) and part.opening == "⟨" and len(part.items) == 1


def is_optimum(member: s.Syntax) -> bool:
    first = member.items[0] if isinstance(member, s.Terms) else member
    return s.operator_of(s.factors_of(first)[0]) in ("min", "max", "argmin", "argmax") and len(s.factors_of(first)) > 1


def is_loss(member: s.Syntax) -> bool:
    """Whether the left side of a definition is named as losses and likelihoods are."""
    stem = next((s.stem_of(factor) for factor in s.factors_of(member) if s.stem_of(factor)), "")
    return stem in customs.LOSSES or (len(stem) > 1 and stem not in LETTERS)


def cells_of(member: s.Syntax) -> s.Items:
    """The items of a list or a vector, with the general one for each run."""
    inner = s.unbracketed(s.untransposed(member)[0]) if not plain_reference(member) else member
    parts = inner.children if isinstance(inner, s.Table | s.Group) else (inner,)
    return tuple(getattr(part, "template", part) for part in parts)


def undecorated(reference: Reference) -> Reference:
    """The w of ŵ, w* or ŵ_ML."""
    letter = reference.letter
    accents = tuple(accent for accent in letter.accents if accent not in _DECORATIONS)
    slots = tuple(slot for slot in reference.slots if not _is_word(slot.item, reference))
    return Reference(
        s.Name(letter.span, letter.stem, letter.font, accents),
        slots,
        reference.marks.replace("*", ""),
        (False,) * len(slots),
    )


def is_decorated(reference: Reference) -> bool:
    return undecorated(reference).name != reference.whole.name


def solved_names(reference: Reference) -> set[str]:
    """The names that a formula for ŵ_j may be solving for."""
    plain = undecorated(reference)
    return {reference.name, plain.name, plain.split(customs.INDICES.__contains__).name}


def _is_word(item: s.Syntax, reference: Reference) -> bool:
    stem = s.stem_of(item)
    in_capitals = stem.isupper() and sum(s.stem_of(slot.item).isupper() for slot in reference.slots) > 1
    return in_capitals or (
        len(stem) > 1
        and stem not in customs.INDICES
        and not isinstance(item, s.Sub)
        and stem.lower() not in customs.ITERATES
    )


def as_space(item: s.Syntax, is_length: bool = False) -> s.Syntax | None:
    """ℝⁿ itself, or the space of n × d matrices for n × d."""
    if isinstance(item, s.Sup) and isinstance(item.base, s.Name) and item.base.stem == "R" and item.base.font:
        return item
    is_shape = sum(s.is_mark(part, "×") for part in s.factors_of(s.unbracketed(item))) == 1 or is_length
    return s.Sup(item.span, s.Name(item.span, "R", "bb"), s.unbracketed(item)) if is_shape else None


def names_variable(head: s.Syntax) -> bool:
    """Whether it is the f_X or the F_X of a random variable."""
    lower = s.scripts_of(head)[0]
    is_law = s.stem_of(head) in (*customs.MODELS, customs.DISTRIBUTION) and isinstance(head, s.Sub)
    return is_law and len(lower) == 1 and s.stem_of(lower[0]).isupper()


def is_hypothesis(member: s.Syntax) -> bool:
    """Whether it starts as a hypothesis of a test does, with H₀:."""
    is_labelled = isinstance(member, s.Group) and not member.opening and member.separators[:1] == (":",)
    return is_labelled and s.stem_of(member.children[0]) == customs.HYPOTHESIS
