"""The gradient or the loss that has just been stated, and what setting it to zero gives."""

from collections.abc import Iterator
from dataclasses import replace

from derive.binding import customs
from derive.binding.references import letters_of
from derive.binding.usage import limits_of, names_in
from derive.documents import forms
from derive.documents.ledger import Fact, Ledger, Sort, definition_in
from derive.tex import syntax as s


def _without_space(limit: s.Syntax) -> s.Syntax:
    """The w of w ∈ ℝᵈ."""
    is_free = isinstance(limit, s.Chain) and limit.relations == ("in",) and forms.as_space(limit.members[1])
    return limit.children[0] if is_free else limit


def _loss(fact: Fact) -> tuple[s.Syntax, s.Items] | None:
    """What a fact says is to be made least or greatest, and by which variables."""
    assert isinstance(fact.clause, s.Chain)
    member = fact.clause.members[1]
    terms = member if isinstance(member, s.Terms) else s.Terms(member.span, (member,), ("+",))
    head, *body = s.factors_of(terms.items[0])
    if s.operator_of(head) in ("min", "max", "argmin", "argmax") and body:
        variables = tuple(map(_without_space, limits_of(head)[0]))
        is_free = variables and not any(isinstance(each, s.Chain) for each in variables)
        return (replace(terms, items=(s.row_of(tuple(body)), *terms.items[1:])), variables) if is_free else None
    definition = definition_in(fact.clause)
    if definition is None or not forms.is_loss(fact.clause.members[0]):
        return None
    letters = {each.name: each.syntax for each in letters_of(member) if each.letter.stem in customs.WEIGHTS}
    free = (definition.parameters or ())[: len(definition.squared) - definition.conditioned]
    return fact.clause.members[0], tuple(each.syntax for each in free) or tuple(letters.values())


def objectives_for(names: set[str], ledger: Ledger) -> list[Fact]:
    """The derivatives just worked out, last the one by one of these names; or else the latest loss that has one."""
    stated = ledger.having(Sort.STATED)
    derivatives = [fact for fact in stated if forms.is_derivative(fact.clause.children[0])]
    by_name = [
        fact
        for fact in derivatives
        for by in list(forms.derivatives_in(fact.clause.children[0]))[:1]
        if len(by) < 2 and names & names_in(by[0] if by else fact.clause.children[0])
    ]
    if by_name:
        beside = [fact for fact in derivatives if fact not in by_name and abs(fact.number - by_name[-1].number) < 3]
        return [*beside, by_name[-1]]
    losses = [fact for fact in stated if (found := _loss(fact)) and any(names & names_in(by) for by in found[1])]
    return losses[-1:]


def stationary(objective: Fact, names: set[str]) -> Iterator[Fact]:
    """That a derivative is zero, as the author worked it out; or that the derivatives of a loss are."""
    left, right = objective.clause.children
    span, slopes = objective.clause.span, [right]
    if not forms.is_derivative(left) and (found := _loss(objective)):
        variables = sorted(found[1], key=lambda each: bool(names & names_in(each)))
        body = s.Group(span, "(", (found[0],))
        slopes = [s.Factors(span, (s.Sub(span, s.Operator(span, "nabla"), (each,)), body)) for each in variables]
    for slope in slopes:
        clause = s.Chain(span, (slope, s.Numeral(span, "0")), ("=",))
        yield replace(objective, sort=Sort.EQUATION, clause=clause, subjects=names_in(clause), key=())
