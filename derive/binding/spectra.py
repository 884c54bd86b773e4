"""The ways to name a matrix's eigenvalues or singular values, each as the definition of a vector."""

import re

from derive.binding import customs
from derive.tex import syntax as s

_WORDS = {"eigenvalues": r"are (the )?eigenvalues of", "singular_values": r"are (the )?singular values of"}


def _stem(item: s.Syntax) -> s.Syntax | None:
    """The λ of λ_i, or of λ_1, …, λ_n."""
    item = item.template if isinstance(item, s.Run) else item
    return item.base if isinstance(item, s.Sub) and isinstance(item.base, s.Name) else None


def as_spectrum(clause: s.Syntax) -> s.Chain | None:
    """λ = eig(A), from λ_i = eig(A), λ_i = λ_i(A) or from "λ_1, …, λ_n are the eigenvalues of A"."""
    match clause:
        case s.Property(subjects=subjects, words=words, owner=owner) if owner:
            name = next((name for name, pattern in _WORDS.items() if re.fullmatch(pattern, words)), "")
            value: s.Syntax = s.Factors(owner.span, (s.Operator(owner.span, name), s.Group(owner.span, "(", (owner,))))
        case s.Chain(members=(first, s.Factors(items=(head, s.Group())) as value), relations=("=" | ":=",)):
            subjects, name = (first,), s.operator_of(head)
            if head == first and s.stem_of(head) in customs.SPECTRA and isinstance(value, s.Factors):
                name = customs.SPECTRA[s.stem_of(head)][0]
                value = s.Factors(value.span, (s.Operator(head.span, name), value.items[1]))
        case _:
            return None
    stems = set(map(_stem, subjects))
    if name not in _WORDS or len(stems) > 1 or (stem := stems.pop()) is None:
        return None
    return s.Chain(clause.span, (stem, value), ("=",))
