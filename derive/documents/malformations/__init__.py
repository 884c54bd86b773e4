"""Slips that show in the form of a formula, whatever its letters mean. Each makes a step doubtful."""

import itertools
from collections.abc import Iterator

from derive.documents.habits import Habits
from derive.documents.malformations import binding, patterns
from derive.documents.malformations.malformation import Malformation
from derive.documents.statements import Statement
from derive.tex import syntax as s
from derive.tex.source import fault_of


def _lacks_a_bracket(member: s.Span) -> bool:
    """Whether the member and its formula are short of a round one, and have no interval such as (0, 1]."""
    texts = member.text, member.source.text
    return all(text.count("(") != text.count(")") and text.count("[") == text.count("]") for text in texts)


def in_member(member: s.Syntax, habits: Habits, is_shown: bool = True, goes_on: bool = False) -> Iterator[Malformation]:
    """The slips that one member shows by itself. Unless it `is_shown` and `goes_on`, another formula may end it."""
    if not (unread := s.unread_in(member)):
        yield from binding.in_member(member, habits)
        yield from patterns.in_member(member)
    elif (fault := fault_of(unread.error)) and fault.code == "no-differential":
        yield Malformation(fault.span, fault.code, "this integral has no differential")
    elif fault and fault.code == "unbalanced" and is_shown and _lacks_a_bracket(unread.span):
        surplus = "(" if unread.span.text.count("(") > unread.span.text.count(")") else ")"
        yield Malformation(unread.span, fault.code, f"a {surplus} here has no partner")
    elif fault and fault.code == "dangling-sign" and goes_on:
        yield Malformation(unread.span, fault.code, "a term is missing after the last sign")


def in_lone(member: s.Syntax, habits: Habits) -> Iterator[Malformation]:
    """The slips of a formula that states nothing, such as an objective."""
    yield from in_member(member, habits)
    yield from binding.idle_sums(s.equation(s.Numeral(member.span, "0"), member))


def malformation_in(
    link: s.Chain, statement: Statement, before: Statement | None, habits: Habits
) -> Malformation | None:
    """The link has the first member of the statement on its left. `before` is the statement before that one."""
    right, members = link.members[1], statement.clause.children
    own = link.members if right is members[1] and not statement.continued else (right,)
    found = [in_member(each, habits, statement.display, each is not members[-1]) for each in own]
    if not s.unread_in(link):
        found += [binding.in_link(link, habits), patterns.in_link(link, statement, before, habits)]
    return next(itertools.chain(*found), None)
