"""Where the two sides of a step differ, as they are written."""

from collections.abc import Iterator
from dataclasses import replace

from derive.binding.usage import BINDERS
from derive.tex import syntax as s

Pair = tuple[s.Syntax, s.Syntax]


def _only_change(old: s.Syntax, new: s.Syntax) -> Pair | None:
    changed = [pair for pair in zip(old.children, new.children, strict=False) if pair[0] != pair[1]]
    is_only = len(changed) == 1 and old.map_children(lambda x: changed[0][1] if x is changed[0][0] else x) == new
    return changed[0] if is_only else None


def changed_part(old: s.Syntax, new: s.Syntax) -> Pair:
    """The least part of each, outside which they are written alike."""
    if isinstance(old, s.Factors) and isinstance(new, s.Factors) and len(old.items) > len(new.items):
        start = next((k for k, (a, b) in enumerate(zip(old.items, new.items, strict=False)) if a != b), 0)
        end = start + 1 + len(old.items) - len(new.items)
        is_run = old.items[end:] == new.items[start + 1 :] and new.items[start] not in old.items[start:end]
        return (s.row_of(old.items[start:end]), new.items[start]) if is_run else (old, new)
    return changed_part(*pair) if (pair := _only_change(old, new)) else (old, new)


def _without_shared_terms(old: s.Terms, new: s.Terms) -> Pair | None:
    ours, theirs = (list(zip(each.items, each.signs, strict=True)) for each in (old, new))
    for term in list(ours):
        if term in theirs and min(len(ours), len(theirs)) > 1:
            ours.remove(term)
            theirs.remove(term)
    # A sum may reach over the terms after it, so none is taken from behind one.
    reaches = any(s.operator_of(x) in BINDERS for each in (old, new) for term in each.items for x in s.factors_of(term))
    if reaches or len(ours) == len(old.items):
        return None
    first, second = (
        replace(whole, items=tuple(term for term, _ in kept), signs=tuple(sign for _, sign in kept))
        for whole, kept in ((old, ours), (new, theirs))
    )
    return first, second


def _within(old: s.Syntax, new: s.Syntax) -> Pair | None:
    if isinstance(old, s.Terms) and isinstance(new, s.Terms) and (pair := _without_shared_terms(old, new)):
        return pair
    (head, *rest), (other, *others) = s.factors_of(old), s.factors_of(new)
    if head == other and s.operator_of(head) in BINDERS and rest and others:
        return s.row_of(tuple(rest)), s.row_of(tuple(others))
    pair = _only_change(old, new)
    if isinstance(old, s.Factors):
        return pair if pair and all(isinstance(s.core_of(x), s.Group | s.Fraction | s.Root) for x in pair) else None
    if isinstance(old, s.Sup | s.Sub):
        return pair if pair and pair[0] is old.base and isinstance(s.core_of(old), s.Group) else None
    if isinstance(old, s.Integral):
        return pair if pair and pair[0] is old.body else None
    return pair if isinstance(old, s.Group | s.Fraction | s.Root | s.Terms) else None


def inner_steps(link: s.Chain) -> Iterator[s.Chain]:
    """Ever smaller equations from each of which the step follows, since all round them is the same on both sides."""
    pair: Pair | None = link.members[0], link.members[1]
    while link.relations == ("=",) and pair and (pair := _within(*pair)):
        if not any(isinstance(each, s.Chain | s.Logic) or getattr(each, "given", ()) for each in pair):
            yield replace(link, members=pair)


def dropped_part(link: s.Chain) -> s.Syntax | None:
    """The one factor or term that the right side leaves out of the left, if it is otherwise the same."""
    old, new = changed_part(*link.members)
    kept = new.children if type(new) is type(old) else (new,)
    for place, item in enumerate(old.children if isinstance(old, s.Factors | s.Terms) else ()):
        if (*old.children[:place], *old.children[place + 1 :]) == kept and not s.operator_of(item):
            return item
    return None
