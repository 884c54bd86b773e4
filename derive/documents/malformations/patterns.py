"""Slips that show when a part is set beside its like: the next term, an earlier product, the last result."""

import operator
from collections.abc import Iterator

from derive.binding.references import letters_of, plain_reference
from derive.documents import forms, prose
from derive.documents.habits import Habits, products_in
from derive.documents.malformations.malformation import Malformation
from derive.documents.prose import Cue
from derive.documents.statements import Statement
from derive.tex import syntax as s


def _skeleton(item: s.Syntax) -> list[str]:
    """The letters and signs of an item, without its subscripts."""
    if isinstance(item, s.Sub):
        return [*_skeleton(item.base), "_"]
    return [
        getattr(item, "stem", None) or getattr(item, "name", type(item).__name__),
        *(each for child in item.children for each in _skeleton(child)),
    ]


def _broken_patterns(member: s.Syntax) -> Iterator[Malformation]:
    """One item beside some dots has another letter than all its neighbours."""
    for part in member.walk():
        if not isinstance(part, s.Terms | s.Group):
            continue
        items = [each for each in part.items if not s.is_mark(each, "…")]
        runs = [
            inner.items[-1].children[0]
            for each in items
            if s.is_braced(each)
            and isinstance(inner := each.children[0], s.Factors)
            and s.operator_of(inner.items[0]) == "sum"
            and s.is_braced(inner.items[-1])
            and inner.items[0].span == each.span
        ]
        if len(items) == len(part.items) and not runs:
            continue
        shapes = [_skeleton(each) for each in (*items, *runs, *runs)]
        for item, shape in zip(items, shapes, strict=False):
            alike = [
                other for other in shapes if len(other) == len(shape) > 2 and sum(map(str.__ne__, other, shape)) == 1
            ]
            if (
                len(alike) > 1
                and all(other == alike[0] for other in alike)
                and shapes.count(shape) == 1
                and "_" in shape
                and "'" not in item.span.text  # the one entry that has changed
            ):
                yield Malformation(
                    item.span, "broken-pattern", f"{item.span.text} does not follow the pattern of the other terms"
                )


def _is_deviation(item: s.Syntax) -> bool:
    """Whether it is (xᵢ − x̄)."""
    inner = s.unbracketed(item)
    first, second = map(s.core_of, inner.children) if getattr(inner, "signs", ()) == ("+", "-") else (item, item)
    is_mean = isinstance(second, s.Name) and second.accents == ("bar",) and s.is_letter(first, second.stem)
    return is_mean and all(map(plain_reference, inner.children))


def _vanishing_divisors(member: s.Syntax) -> Iterator[Malformation]:
    for fraction in (part for part in member.walk() if isinstance(part, s.Fraction)):
        for row in (part for part in fraction.bottom.walk() if isinstance(part, s.Factors)):
            if len(row.items) > 1 and s.operator_of(row.items[-2]) == "sum" and _is_deviation(row.items[-1]):
                cause = "this divides by a sum of deviations from their mean, which is zero; a square may be missing"
                yield Malformation(row.span, "vanishing-sum", cause)


def _self_differences(member: s.Syntax) -> Iterator[Malformation]:
    for part in member.walk():
        is_square = isinstance(part, s.Sup) or (isinstance(part, s.Group) and part.opening in ("‖", "|"))
        inner = s.unbracketed(part.children[0]) if is_square else None
        match inner:
            case s.Terms(items=(s.Sub() | s.Sup() as first, second), signs=("+", "-")) if first == second:
                yield Malformation(inner.span, "self-difference", f"this takes {first.span.text} from itself")


def _repeated_terms(link: s.Chain) -> Iterator[Malformation]:
    """A sum of two or three long terms has one of them twice."""
    right = link.members[1]
    terms = list(zip(right.items, right.signs, strict=True)) if isinstance(right, s.Terms) else []
    for place, (term, sign) in enumerate(terms if len(terms) < 4 else ()):
        if (term, sign) in terms[:place] and len(letters_of(term)) > 3:
            yield Malformation(term.span, "repeated-term", "this term is the same as an earlier one")


def _unusual_products(link: s.Chain, habits: Habits, block: int) -> Iterator[Malformation]:
    for product in products_in(link.members[1], block):
        if usual := habits.usual_form(product):
            here, there = (" ".join(each.span.text.split()) for each in (product, usual))
            place = usual.span.origin.seen_from(product.span.origin)
            yield Malformation(product.span, "unusual-product", f"this has {here}, where {place} has {there}")


def _second_values(link: s.Chain, statement: Statement, before: Statement | None) -> Iterator[Malformation]:
    """A list of results names one thing twice, with two values that cannot be forms of each other."""
    left, right = link.members
    if before is None or before.region.sentence != statement.region.sentence or before.clause.children[:-1] != (left,):
        return
    earlier, is_plain = before.clause.children[-1], isinstance(left, s.Name) or statement.implied or statement.continued
    is_case = Cue.RESTRICTS in (statement.cue, before.cue) or prose.has_cases(f"{before.after} {statement.after}")
    old, new = (list(letters_of(each)) for each in (earlier, right))
    is_swap = len(old) == len(new) > 1 and sum(map(operator.ne, old, new)) == 1
    is_row = is_swap and len(_skeleton(earlier)) == len(_skeleton(right)) and statement.cue is not Cue.CONCLUDES
    is_listed = prose.JOINS.search(statement.words) and not (statement.display or forms.is_of_chance(right))
    is_second = (is_row and plain_reference(left)) or (is_listed and old != new and min(len(old), len(new)) > 1)
    if is_second and link.relations == getattr(before.clause, "relations", ()) == ("=",) and not (is_plain or is_case):
        cause = f"{left.span.text} has just been given another value; one of the two may need another name"
        yield Malformation(left.span, "two-values", cause)


def in_member(member: s.Syntax) -> Iterator[Malformation]:
    for finder in (_broken_patterns, _vanishing_divisors, _self_differences):
        yield from finder(member)


def in_link(link: s.Chain, statement: Statement, before: Statement | None, habits: Habits) -> Iterator[Malformation]:
    yield from _repeated_terms(link)
    yield from _unusual_products(link, habits, statement.region.block)
    yield from _second_values(link, statement, before)
