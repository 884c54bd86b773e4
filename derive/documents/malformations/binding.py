"""Slips in what a sum, an optimum, an integral or a function runs over."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from derive.binding import customs
from derive.binding.references import index_name, letters_of, plain_reference
from derive.binding.usage import bound_letters, free_letters, limits_of, names_in, usage_of
from derive.documents import forms
from derive.documents.habits import Habits
from derive.documents.malformations.malformation import Malformation
from derive.tex import syntax as s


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


def idle_sums(link: s.Chain) -> Iterator[Malformation]:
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


def _miscounted_means(member: s.Syntax, limits: dict[str, set[s.Syntax]]) -> Iterator[Malformation]:
    """1/N or 1/(N − 1) before a sum that does not run to N, though sums over that index do elsewhere."""
    for before, head, body in _binders(member, "sum"):
        scale, (_, upper), letters = s.unbracketed(before[-1]) if before else None, limits_of(head), bound_letters(head)
        parts = (
            [each for each in scale.children if not s.is_mark(each, "/")]
            if isinstance(scale, s.Fraction | s.Factors)
            else []
        )
        if len(parts) != 2 or parts[0] != s.Numeral(head.span, "1") or len(letters) != 1:
            continue
        divisor = s.unbracketed(parts[1])
        is_lessened = getattr(divisor, "signs", ()) == ("+", "-") and forms.is_number(divisor.children[1])
        if not isinstance(count := divisor.children[0] if is_lessened else divisor, s.Name):
            continue
        is_own = count in limits.get(letters[0], ()) or count.stem == letters[0].upper()
        is_own |= count.stem in customs.SAMPLE_SIZES and isinstance(upper, s.Numeral)
        is_nested = any(s.operator_of(part) == "sum" for part in body.walk()) or count.stem in {
            name[0] for name in names_in(body)
        }
        if is_own and isinstance(upper, s.Name | s.Numeral) and upper != count and not is_nested:
            yield Malformation(
                head.span,
                "miscounted-mean",
                f"this mean divides by {divisor.span.text}, but sums up to {upper.span.text}",
            )


def _other_weights(member: s.Syntax) -> Iterator[Malformation]:
    """An optimum over θ, whose objective has w."""
    for _, head, body in _binders(member, "min", "max", "argmin", "argmax"):
        own = {s.stem_of(each) for each in limits_of(head)[0]}
        inside = {each.letter.stem for each in letters_of(body)}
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


def _idle_variables(link: s.Chain) -> Iterator[Malformation]:
    """An integral or a density whose variable is not the one in its formula."""
    left, right = link.members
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
        stems |= {word for part in right.walk() for word in re.findall(r"\w+", getattr(part, "words", "").lower())}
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


def _indexed_limits(member: s.Syntax) -> Iterator[Malformation]:
    for _, head, body in _binders(member, "sum", "prod"):
        last, letters = limits_of(head)[1], bound_letters(head)
        for part in body.walk() if isinstance(last, s.Name) and last.stem not in customs.SAMPLE_SIZES else ():
            if isinstance(part, s.Sub) and part.base == last and list(map(index_name, part.items)) == letters:
                cause = f"{last.span.text} is the number of terms of this sum, but here it has a subscript"
                yield Malformation(part.span, "indexed-limit", cause)


def _bound_twice(member: s.Syntax) -> Iterator[Malformation]:
    for first, second in (pair for part in member.walk() for pair in itertools.pairwise(s.factors_of(part))):
        lower = limits_of(first)[0] if s.operator_of(first) == s.operator_of(second) in ("sum", "prod") else ()
        variables = [s.left_of(each) for each in (*lower, *limits_of(second)[0])]
        if len(lower) == 1 and len(variables) == 2 and variables[0] == variables[1]:
            yield Malformation(second.span, "bound-twice", f"two sums in a row run over {variables[0].span.text}")


def _stray_differentials(member: s.Syntax) -> Iterator[Malformation]:
    for _, head, body in _binders(member, "sum", "lim"):
        *rest, last = s.factors_of(body)
        if len(rest) > 1 and s.is_letter(rest[-1], "d") and index_name(last) in bound_letters(head):
            yield Malformation(last.span, "stray-differential", f"this d{last.span.text} belongs to no integral")


def _idle_optima(member: s.Syntax) -> Iterator[Malformation]:
    """An optimum over a′, whose objective has only a."""
    for _, head, body in _binders(member, "min", "max", "argmin", "argmax", "sum"):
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


def _stray_indices(link: s.Chain, habits: Habits) -> Iterator[Malformation]:
    """One letter in a sum has an index that nothing else has, though it has the sum's index elsewhere."""
    left, right = link.members
    once = {name for name, count in Counter(map(index_name, link.walk())).items() if count == 1}
    strays = once & customs.PLAIN_INDICES & _indices(right) if s.stem_of(s.factors_of(left)[0]) else set()
    for _, head, body in _binders(right, "sum", "prod") if strays else ():
        for part in (each for each in body.walk() if isinstance(each, s.Sub)):
            names, own = list(map(index_name, part.items)), bound_letters(head)
            stray = min(strays.intersection(names), default="")
            if not stray or len(own) != 1 or own[0] in names:
                continue
            items = (s.Name(x.span, own[0]) if name == stray else x for x, name in zip(part.items, names, strict=True))
            if (meant := plain_reference(replace(part, items=tuple(items)))) and habits.counts[meant.name]:
                cause = f"{part.span.text} has the index {stray}, which nothing else has; the sum runs over {own[0]}"
                yield Malformation(part.span, "unmatched-index", cause)


def _own_parameters(member: s.Syntax) -> Iterator[Malformation]:
    """𝒩(x; μ(x), …) is no density of x."""
    for head, bracket in forms.calls_in(member):
        subject = plain_reference(bracket.items[0]) if len(bracket.items) == 1 and len(bracket.given) == 2 else None
        calls = (inner for each in bracket.given for _, inner in forms.calls_in(each))
        if subject and s.stem_of(head) in customs.NORMAL and any(inner.children == bracket.items for inner in calls):
            cause = f"a parameter of this law of {subject.text} depends on {subject.text} itself"
            yield Malformation(bracket.span, "own-parameter", cause)


def in_member(member: s.Syntax, habits: Habits) -> Iterator[Malformation]:
    yield from _miscounted_means(member, habits.limits)
    for finder in (_other_weights, _indexed_limits, _bound_twice, _stray_differentials, _idle_optima, _own_parameters):
        yield from finder(member)


def in_link(link: s.Chain, habits: Habits) -> Iterator[Malformation]:
    for finder in (idle_sums, _idle_variables, _unmatched_indices, _idle_parameters):
        yield from finder(link)
    yield from _stray_indices(link, habits)
