"""Read LaTeX as people write it, in two stages.

`clauses` turns text into an untyped syntax tree with source spans. `read` gives that tree its plausible meanings
in a `Scope` of declarations, definitions and hypotheses. `parse` and `read_claim` do both for one formula.
"""

from derive.old_reading.claims import parse, read_claim
from derive.old_reading.naming import plain_name
from derive.old_reading.readings import Reading, read
from derive.old_reading.scope import Scope
from derive.old_reading.source import Fault, Span, fault_of
from derive.old_reading.splitting import clauses
from derive.old_reading.stock import from_sympy
from derive.old_reading.usage import names_in

__all__ = [
    "Fault",
    "Reading",
    "Scope",
    "Span",
    "clauses",
    "fault_of",
    "from_sympy",
    "names_in",
    "parse",
    "plain_name",
    "read",
    "read_claim",
]
