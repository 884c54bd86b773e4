"""Densities, probabilities and measures of information, written as calls."""

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import Reference
from derive.elaboration.context import Elaborator
from derive.elaboration.probability import laws
from derive.errors import UnsupportedError
from derive.tex import syntax as s


def called(at: Elaborator, reference: Reference, uppers: s.Items, bracket: s.Group) -> e.Expression | None:
    """The value of a call that no definition matches, if it is notation of probability."""
    if laws.is_normal(reference.letter) and len(bracket.children) == 3 and not uppers:
        return laws.density(at, bracket)
    is_event = any(isinstance(item, s.Chain | s.Logic) for item in bracket.children)
    is_listed = all(s.stem_of(item) for item in bracket.children) or bracket.given
    if reference.letter.stem in customs.DENSITIES and reference.name not in at.scope.forms and (is_event or is_listed):
        raise bracket.span.error("chalkproof does not handle this probability", "", UnsupportedError)
    return None
