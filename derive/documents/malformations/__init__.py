"""Slips that show in the form of a formula, whatever its letters mean. Each makes a step doubtful."""

import itertools

from derive.documents.habits import Habits
from derive.documents.malformations.binding import in_binding
from derive.documents.malformations.malformation import Malformation
from derive.documents.malformations.patterns import in_patterns
from derive.documents.statements import Statement
from derive.tex import syntax as s


def malformation_in(
    link: s.Chain, statement: Statement, before: Statement | None, habits: Habits
) -> Malformation | None:
    """The link has the first member of the statement on its left. `before` is the statement before that one."""
    if s.unread_in(link):
        return None
    return next(itertools.chain(in_binding(link, habits), in_patterns(link, statement, before, habits)), None)
