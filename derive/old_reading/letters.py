"""What an undefined letter before a bracket is by custom: an operator such as E or σ, a function, or a factor."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.expressions.names import LETTERS
from derive.old_reading import syntax as s
from derive.old_reading import variables
from derive.old_reading.heads import WEIGHTS
from derive.old_reading.references import Reference, plain_reference
from derive.old_reading.usage import names_in
from derive.old_reading.vocabulary import words

if TYPE_CHECKING:
    from derive.old_reading.elaborator import Elaborator

_FUNCTIONS = words("f g h p q D F G H J L P Q R phi varphi psi Phi ell")
_COEFFICIENTS = words("alpha lambda eta gamma c t")


def is_moment_letter(item: s.Syntax) -> bool:
    core = s.core_of(item)
    return isinstance(core, s.Name) and s.is_letter(core, "E", "V") and core.font in ("bb", "upright")


def _is_expectation(at: Elaborator, reference: Reference, uppers: s.Items, bracket: s.Group | None) -> bool:
    scope, letter = at.scope, reference.letter
    if bracket is None:
        return not (reference.slots or uppers or letter.font or scope.is_defined("E")) and scope.has("moment", "")
    first = s.core_of(bracket.items[0])
    is_loss = bracket.opening == "(" and s.is_letter(first, *WEIGHTS) and not scope.has("random", s.stem_of(first))
    return not is_loss and letter.font != "cal"


def _is_variance(at: Elaborator, reference: Reference, bracket: s.Group) -> bool:
    if at.scope.has("alone", "V") or reference.letter.font == "cal":
        return False
    is_statistics = any(fact in ("random", "moment") for fact, _ in at.scope.usage)
    return bracket.opening == "[" or is_statistics or bool(names_in(bracket) & {"X", "Y", "Z"})


def _is_sigmoid(at: Elaborator, head: s.Syntax, uppers: s.Items, following: s.Syntax, is_number: bool) -> bool:
    key = ("sigma", head.span)
    if not is_number:
        if not (uppers and isinstance(uppers[0], s.Numeral)):
            return True
        # σ²(z) is the sigmoid's square only beside a σ(z).
        return "\\sigma(" in head.span.source.replace("\\left", "").replace(" ", "") and at.choose(
            key, True, False, ambiguous=True
        )
    if uppers and not s.is_mark(uppers[0], "'"):
        return False
    # A bracket right after σ, with no superscript, is still most likely the sigmoid's.
    likely = bool(uppers) or (head.span.end == following.span.start and not isinstance(following, s.Sup))
    is_sigmoid = at.choose(key, likely, not likely, ambiguous=True)
    at.note(f"σ before {s.core_of(following).span.text} is {'the sigmoid' if is_sigmoid else 'a factor'}")
    return is_sigmoid


def operator_for(at: Elaborator, head: s.Syntax, reference: Reference, uppers: s.Items, following: s.Syntax) -> str:
    """The operator that a letter stands for, if any."""
    letter, bracket, scope = reference.letter, s.bracket_of(following), at.scope
    is_known = letter.stem in scope.forms or letter.stem in at.frame.arguments
    if is_moment_letter(letter) and (letter.font == "bb" or not is_known):
        return "expectation" if letter.stem == "E" else "var"
    if s.is_letter(letter, "E") and not is_known:
        return "expectation" if _is_expectation(at, reference, uppers, bracket) else ""
    if bracket and reference.name == "sigma":
        return "sigmoid" if _is_sigmoid(at, head, uppers, following, is_known or scope.has("alone", "sigma")) else ""
    if not bracket or is_known or uppers:
        return ""
    if s.is_letter(letter, "V"):
        return "var" if _is_variance(at, reference, bracket) else ""
    return "gamma" if reference.name == "Gamma" and not scope.has("alone", "Gamma") else ""


def is_unknown_function(at: Elaborator, reference: Reference, uppers: s.Items, bracket: s.Group) -> bool:
    scope, stem, first = at.scope, reference.letter.stem, bracket.items[0]
    is_raised = bool(uppers) and not s.is_mark(uppers[0], "'")
    is_count = reference.name in at.frame.indices or scope.is_size(reference.name)
    if is_raised or is_count or (bracket.opening != "(" and not bracket.given):
        return False
    several = len(bracket.children) > 1 or isinstance(first, s.Chain)
    lone = plain_reference(first) is not None or isinstance(first, s.Numeral)
    if variables.is_known(at, reference) and stem not in _COEFFICIENTS:
        return (several or (lone and stem in _FUNCTIONS | {"y"})) and variables.variable(at, reference).is_scalar
    usual = reference.split(scope.is_index)
    stands_alone = scope.has("alone", usual.name, usual.form)
    if stem in _COEFFICIENTS and stands_alone and len(bracket.items) <= 2 and not bracket.given:
        return False  # α(u, v), a multiple of an inner product
    is_variable = stands_alone or scope.has("array", usual.name, usual.form)
    is_word = len(stem) > 1 and stem not in LETTERS
    return (
        several or lone or is_word or reference.letter.font == "cal" or (stem in _FUNCTIONS | {"E"} and not is_variable)
    )
