"""Slips that show in the form of a formula, whatever its letters mean. Each makes a step doubtful."""

import itertools
import operator
from collections.abc import Iterator
from typing import NamedTuple

from derive.binding import customs
from derive.binding.references import index_name, plain_reference
from derive.binding.usage import bound_letters, free_letters, limits_of, names_in, usage_of
from derive.documents import forms, prose
from derive.documents.habits import Habits, products_in
from derive.documents.prose import Cue
from derive.documents.statements import Statement
from derive.tex import syntax as s
from derive.tex.source import Span


class Malformation(NamedTuple):
    span: Span
    code: str
    cause: str


def _binders(item: s.Syntax, *names: str) -> Iterator[tuple[s.Items, s.Syntax, s.Syntax]]:
    """Each such operator, with the factors before it and all that follows it in its sum."""
    for part in item.walk():
        terms = part.items if isinstance(part, s.Terms) else ()
        for number, term in enumerate(terms or ([part] if part is item or not isinstance(part, s.Factors) else [])):
            rows = (
                [term]
                if isinstance(term, s.Factors)
                else []
                if terms
                else [each for each in term.children if isinstance(each, s.Factors)]
            )
            for row in rows:
                for place, factor in enumerate(row.items[:-1]):
                    if s.operator_of(factor) in names:
                        yield row.items[:place], factor, s.row_of((*row.items[place + 1 :], *terms[number + 1 :]))


def _indices(item: s.Syntax) -> set[str]:
    """The free letters that pick something: subscripts, and the plain arguments of calls."""
    scripts = {name for fact, name in usage_of(item) if fact == "script"} & (customs.INDICES | set("d"))
    arguments = {index_name(each) for _, bracket in forms.calls_in(item) for each in bracket.children}
    return (scripts | arguments) & set(free_letters(item))


def _idle_sums(link: s.Chain) -> Iterator[Malformation]:
    """A sum that does not use its index, while its terms have another that nothing else explains."""
    for member, other in (link.members, link.members[::-1]):
        denominators = [part.bottom for part in member.walk() if isinstance(part, s.Fraction)]
        for _, head, body in _binders(member, "sum", "prod"):
            letters, others = bound_letters(head), _indices(body)
            if len(letters) != 1 or letters[0] in free_letters(body) or letters[0] in names_in(body):
                continue
            normalises = any(s.factors_of(bottom)[0] is head for bottom in denominators)
            stray = sorted(others if normalises else others & set(free_letters(member)) - set(free_letters(other)))
            if stray:
                yield Malformation(
                    head.span,
                    "idle-index",
                    f"this sum runs over {letters[0]}, but its terms have {stray[0]} and no {letters[0]}",
                )


def _miscounted_means(link: s.Chain, limits: dict[str, set[s.Syntax]]) -> Iterator[Malformation]:
    """1/N before a sum that does not run to N, though sums over that index do elsewhere."""
    for before, head, body in (found for member in link.members for found in _binders(member, "sum")):
        scale, (_, upper), letters = s.unbracketed(before[-1]) if before else None, limits_of(head), bound_letters(head)
        parts = (
            [each for each in scale.children if not s.is_mark(each, "/")]
            if isinstance(scale, s.Fraction | s.Factors)
            else []
        )
        if (
            len(parts) != 2
            or parts[0] != s.Numeral(head.span, "1")
            or not isinstance(parts[1], s.Name)
            or len(letters) != 1
        ):
            continue
        count = parts[1]
        is_own = count in limits.get(letters[0], ()) or count.stem == letters[0].upper()
        is_own |= count.stem in customs.SAMPLE_SIZES and isinstance(upper, s.Numeral)
        is_nested = any(s.operator_of(part) == "sum" for part in body.walk()) or count.stem in {
            name[0] for name in names_in(body)
        }
        if is_own and isinstance(upper, s.Name | s.Numeral) and upper != count and not is_nested:
            yield Malformation(
                head.span,
                "miscounted-mean",
                f"this mean divides by {count.span.text}, but sums up to {upper.span.text}",
            )


def _skeleton(item: s.Syntax) -> list[str]:
    """The letters and signs of an item, without its subscripts."""
    if isinstance(item, s.Sub):
        return [*_skeleton(item.base), "_"]
    return [
        getattr(item, "stem", None) or getattr(item, "name", type(item).__name__),
        *(each for child in item.children for each in _skeleton(child)),
    ]


def _broken_patterns(link: s.Chain, source: s.Syntax) -> Iterator[Malformation]:
    """One item beside some dots has another letter than all its neighbours."""
    for part in source.walk():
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


def _idle_variables(link: s.Chain) -> Iterator[Malformation]:
    """An optimum, an integral or a density whose variable is not the one in its formula."""
    left, right = link.members
    for _, head, body in (
        found for member in link.members for found in _binders(member, "min", "max", "argmin", "argmax")
    ):
        own = {s.stem_of(each) for each in limits_of(head)[0]}
        inside = {each.letter.stem for each in forms.letters_of(body)}
        weights = set(customs.WEIGHTS)
        if (
            own
            and own <= weights
            and not {each.lower() for each in own} & {each.lower() for each in inside}
            and inside & weights
        ):
            yield Malformation(
                head.span,
                "idle-variable",
                f"this optimum is over {min(own)}, but its objective has {min(inside & weights)}",
            )
    for part in right.walk():
        if isinstance(part, s.Integral) and (name := index_name(part.variable)) and name in free_letters(left):
            stray = _indices(part.body) & set(free_letters(right)) - set(free_letters(left)) - customs.INDICES
            if (
                stray
                and name not in free_letters(right)
                and not any(forms.derivatives_in(part.body))
                and [s.stem_of(head) == name for head, _ in forms.calls_in(left)] in ([], [False])
                and not any(isinstance(each, s.Integral) for each in left.walk())
            ):
                yield Malformation(
                    part.variable.span,
                    "idle-variable",
                    f"this integrates {name} out, but the left side has {name} and no {min(stray)}",
                )
    calls = list(forms.calls_in(left))
    if (
        len(calls) == 1
        and len(s.factors_of(left)) == 2
        and len(calls[0][1].items) == 1
        and (subject := plain_reference(calls[0][1].items[0]))
    ):
        is_law = (
            any(
                len(bracket.given) == 2 and s.stem_of(head) in customs.NORMAL for head, bracket in forms.calls_in(right)
            )
            and len(s.factors_of(right)) == 2
        )
        is_piecewise = (
            isinstance(right, s.Table)
            and right.cases
            and all(isinstance(row[-1], s.Chain | s.Remark) for row in right.rows)
        )
        stems = {part.stem.lower() for part in right.walk() if isinstance(part, s.Name)}
        if (
            (is_law and forms.is_probability(left)) or (is_piecewise and subject.name in customs.POINTS)
        ) and subject.letter.stem.lower() not in stems:
            yield Malformation(
                right.span,
                "idle-variable",
                f"this is a function of {subject.text}, but {subject.text} does not occur in it",
            )


def _unmatched_indices(link: s.Chain) -> Iterator[Malformation]:
    """A name for one entry, given by a formula that has another free index in place of its own."""
    left, right = link.members
    reference = plain_reference(left)
    own = {index_name(slot.item) for slot in reference.slots} if reference else set()
    stray = (_indices(right) & customs.PLAIN_INDICES) - own
    is_reduced = isinstance(right, s.Terms) and any(s.operator_of(part) for part in right.walk())
    lacking = (own & customs.PLAIN_INDICES) - {index_name(part) for part in right.walk()}
    if (
        stray
        and lacking
        and not (is_reduced or plain_reference(right))
        and _indices(right) & set(map(index_name, _subscripts(right)))
    ):
        cause = f"the left side has the index {min(lacking)}, but the right has {min(stray)} and no {min(lacking)}"
        yield Malformation(right.span, "unmatched-index", cause)


def _subscripts(item: s.Syntax) -> Iterator[s.Syntax]:
    return (script for part in item.walk() if isinstance(part, s.Sub) for script in part.items)


def _is_deviation(item: s.Syntax) -> bool:
    """Whether it is (xᵢ − x̄)."""
    inner = s.unbracketed(item)
    first, second = map(s.core_of, inner.children) if getattr(inner, "signs", ()) == ("+", "-") else (item, item)
    is_mean = isinstance(second, s.Name) and second.accents == ("bar",) and s.is_letter(first, second.stem)
    return is_mean and all(map(plain_reference, inner.children))


def _vanishing_divisors(link: s.Chain) -> Iterator[Malformation]:
    for fraction in (part for part in link.walk() if isinstance(part, s.Fraction)):
        for row in (part for part in fraction.bottom.walk() if isinstance(part, s.Factors)):
            if len(row.items) > 1 and s.operator_of(row.items[-2]) == "sum" and _is_deviation(row.items[-1]):
                cause = "this divides by a sum of deviations from their mean, which is zero; a square may be missing"
                yield Malformation(row.span, "vanishing-sum", cause)


def _indexed_limits(link: s.Chain) -> Iterator[Malformation]:
    for _, head, body in (found for member in link.members for found in _binders(member, "sum", "prod")):
        last, letters = limits_of(head)[1], bound_letters(head)
        for part in body.walk() if isinstance(last, s.Name) and last.stem not in customs.SAMPLE_SIZES else ():
            if isinstance(part, s.Sub) and part.base == last and list(map(index_name, part.items)) == letters:
                cause = f"{last.span.text} is the number of terms of this sum, but here it has a subscript"
                yield Malformation(part.span, "indexed-limit", cause)


def _bound_twice(link: s.Chain) -> Iterator[Malformation]:
    for first, second in (pair for part in link.walk() for pair in itertools.pairwise(s.factors_of(part))):
        lower = limits_of(first)[0] if s.operator_of(first) == s.operator_of(second) in ("sum", "prod") else ()
        variables = [each.members[0] if isinstance(each, s.Chain) else each for each in (*lower, *limits_of(second)[0])]
        if len(lower) == 1 and len(variables) == 2 and variables[0] == variables[1]:
            yield Malformation(second.span, "bound-twice", f"two sums in a row run over {variables[0].span.text}")


def _stray_differentials(link: s.Chain) -> Iterator[Malformation]:
    for _, head, body in (found for member in link.members for found in _binders(member, "sum", "lim")):
        *rest, last = s.factors_of(body)
        if len(rest) > 1 and s.is_letter(rest[-1], "d") and index_name(last) in bound_letters(head):
            yield Malformation(last.span, "stray-differential", f"this d{last.span.text} belongs to no integral")


def _self_differences(link: s.Chain) -> Iterator[Malformation]:
    for part in link.members[1].walk():
        is_square = isinstance(part, s.Sup) or (isinstance(part, s.Group) and part.opening in ("‖", "|"))
        inner = s.unbracketed(part.children[0]) if is_square else None
        match inner:
            case s.Terms(items=(s.Sub() | s.Sup() as first, second), signs=("+", "-")) if first == second:
                yield Malformation(inner.span, "self-difference", f"this takes {first.span.text} from itself")


def _idle_optima(link: s.Chain) -> Iterator[Malformation]:
    """An optimum over a′, whose objective has only a."""
    for _, head, body in (
        x for member in link.members for x in _binders(member, "min", "max", "argmin", "argmax", "sum")
    ):
        inside = {index_name(part) for part in body.walk()}
        for letter in bound_letters(head):
            if letter not in inside and letter.removesuffix("_prime") in inside:
                yield Malformation(
                    head.span, "idle-variable", "this runs over a primed letter, but only the plain one follows"
                )


def _idle_parameters(link: s.Chain) -> Iterator[Malformation]:
    """f(x) is given by a formula in t."""
    (left, right), calls = link.members, list(forms.calls_in(link.members[0]))
    if len(calls) != 1 or len(s.factors_of(left)) != 2 or link.relations != ("=",) or forms.is_of_chance(right):
        return
    own = {s.stem_of(each).lower() for each in calls[0][1].items}
    inside = {part.stem.lower() for part in right.walk() if isinstance(part, s.Name)}
    others = {name for name in free_letters(right) if name in customs.ARGUMENTS} - set(free_letters(left))
    is_plain = all(map(index_name, calls[0][1].items)) and own <= customs.ARGUMENTS and not forms.is_of_chance(left)
    if (
        is_plain
        and not plain_reference(right)
        and not own & inside
        and len(others) == len(own)
        and inside - others <= {customs.EULER, customs.PI}
    ):
        yield Malformation(
            right.span, "idle-variable", f"this is a function of {min(own)}, but its formula has {min(others)}"
        )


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
    old, new = (list(forms.letters_of(each)) for each in (earlier, right))
    is_swap = len(old) == len(new) > 1 and sum(map(operator.ne, old, new)) == 1
    is_row = is_swap and len(_skeleton(earlier)) == len(_skeleton(right)) and statement.cue is not Cue.CONCLUDES
    is_listed = prose.JOINS.search(statement.words) and not (statement.display or forms.is_of_chance(right))
    is_second = (is_row and plain_reference(left)) or (is_listed and old != new and min(len(old), len(new)) > 1)
    if is_second and link.relations == getattr(before.clause, "relations", ()) == ("=",) and not (is_plain or is_case):
        cause = f"{left.span.text} has just been given another value; one of the two may need another name"
        yield Malformation(left.span, "two-values", cause)


def malformation_in(
    link: s.Chain, statement: Statement, before: Statement | None, habits: Habits
) -> Malformation | None:
    """The link has the first member of the statement on its left. `before` is the statement before that one."""
    if s.unread_in(link):
        return None
    found = itertools.chain(
        _idle_sums(link),
        _miscounted_means(link, habits.limits),
        _broken_patterns(link, link),
        _idle_variables(link),
        _unmatched_indices(link),
        _vanishing_divisors(link),
        _indexed_limits(link),
        _bound_twice(link),
        _stray_differentials(link),
        _self_differences(link),
        _idle_optima(link),
        _idle_parameters(link),
        _unusual_products(link, habits, statement.region.block),
        _second_values(link, statement, before),
    )
    return next(found, None)
