"""Put in for each part of a step what an earlier line has said it equals, as a reader does without solving anything."""

from collections.abc import Sequence
from dataclasses import replace

from derive.binding.references import plain_reference
from derive.binding.usage import BINDERS, limits_of, names_in
from derive.documents import forms
from derive.documents.ledger import Fact, Ledger, Sort
from derive.tex import syntax as s

_MOST = 6  # lines that are used together
_LARGEST = 600  # parts of the step that results


def _is_call(item: s.Syntax) -> bool:
    head, *rest = s.factors_of(item)
    return len(rest) == 1 and s.bracket_of(rest[0]) is rest[0] and s.operator_of(head) not in BINDERS


def _in_row(row: s.Factors, old: s.Syntax, new: s.Syntax) -> s.Syntax:
    """A call may stand anywhere in a row, and a sum at its end. Other factors may belong to their neighbours."""
    wanted, items = s.factors_of(old), list(row.items)
    if s.operator_of(wanted[0]) in BINDERS and row.items[-len(wanted) :] == wanted:
        return s.row_of((*row.items[: -len(wanted)], new))
    is_value = forms.is_of_chance(old) or len(s.stem_of(wanted[0])) > 1  # so 𝔼[x]² is its square
    for place in reversed(range(len(items) - 1)) if _is_call(old) else ():
        bracket = items[place + 1] if place + 1 < len(items) else None
        if bracket and items[place] == wanted[0] and (s.core_of(bracket) if is_value else bracket) == wanted[1]:
            items[place : place + 2] = [s.with_core(bracket, new)]
    return row if len(items) == len(row.items) else s.row_of(tuple(items))


def _put(item: s.Syntax, old: s.Syntax, new: s.Syntax) -> s.Syntax:
    if item == old:
        return new
    if isinstance(item, s.Sub) or s.operator_of(item) or plain_reference(item):
        return item  # scripts and limits are not values
    if isinstance(item, s.Sup) and not isinstance(item.script, s.Numeral | s.Terms | s.Factors | s.Fraction):
        return replace(item, base=_put(item.base, old, new)) if s.is_transpose(item.script) else item
    if isinstance(item, s.Factors) and isinstance(old, s.Factors):
        item = _in_row(item, old, new)
    return item if item is new else item.map_children(lambda child: child if child is new else _put(child, old, new))


def _variables(item: s.Syntax) -> set[str]:
    """The letters that an integral, a sum, a limit or an optimum varies."""
    limits = (each for part in item.walk() if s.operator_of(part) in BINDERS for each in limits_of(part)[0])
    integrated = (part.variable for part in item.walk() if isinstance(part, s.Integral))
    varied = (s.left_of(each) for each in (*limits, *integrated))
    return set[str]().union(*map(names_in, varied))


def _can_serve(rule: Fact, link: s.Chain) -> bool:
    """An equation may hold at one point only, so nothing is put in where its letters vary. A density holds at all."""
    old, new = rule.clause.children
    is_derived = any(forms.derivatives_in(link)) and not (forms.is_derivative(old) and not forms.is_zero(new))
    indices = {name for part in old.walk() if isinstance(part, s.Sub) for item in part.items for name in names_in(item)}
    values = names_in(old) - indices - _variables(old)
    is_varied = values & _variables(link) and not forms.has_probability(old)
    is_idle = isinstance(old, s.Name) or rule.clause.children == link.members
    return not (is_derived or is_varied or is_idle) and names_in(old) <= names_in(link)


def substituted(link: s.Chain, ledger: Ledger) -> tuple[s.Chain, Sequence[Fact]]:
    """The step with the latest value of each part that only one side has, and the lines that gave those."""
    rules, used = [fact for fact in reversed(ledger.having(Sort.RULE)) if ledger.is_current(fact)], list[Fact]()
    while len(used) < _MOST and sum(1 for _ in link.walk()) < _LARGEST:
        for rule in (each for each in rules if each not in used and _can_serve(each, link)):
            old, new = rule.clause.children
            members = tuple(_put(member, old, s.Group(new.span, "(", (new,))) for member in link.members)
            if (
                sum(
                    after is not before and after != before for after, before in zip(members, link.members, strict=True)
                )
                == 1
            ):
                link, used = replace(link, members=members), [*used, rule]
                break
        else:
            break
    return link, used


def with_last_values(facts: Sequence[Fact], ledger: Ledger) -> tuple[list[Fact], list[Fact]]:
    """The definitions whose chains went on, each by its last member, and the lines that gave those."""
    ends = {fact: ledger.binding(("rule", fact.clause.children[0])) for fact in facts if fact.sort is Sort.DEFINITION}
    later = {fact: rule for fact, rule in ends.items() if rule and rule.number >= fact.number}
    changed = [replace(fact, clause=later[fact].clause) for fact in later]
    return changed, list(later.values())
