"""The plain name of a symbol that is written in LaTeX."""

import re

from derive.binding.references import plain_reference
from derive.expressions.names import checked_name
from derive.tex import syntax as s
from derive.tex.clauses import clauses
from derive.tex.source import Source


def plain_name(latex: str) -> str:
    """The name of a symbol without its backslash and its font: `\\boldsymbol{\\theta}` is `theta`."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", latex):
        return checked_name(latex)
    found = clauses(latex)
    only = found[0].members[0] if len(found) == 1 and isinstance(found[0], s.Chain) and not found[0].relations else None
    if only is None or (reference := plain_reference(only)) is None:
        raise s.Span(Source(latex), 0, len(latex)).error(
            "this is not the name of a symbol", r"Write it as in w, \theta or W_1."
        )
    return reference.name
