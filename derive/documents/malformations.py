"""Slips that show in the form of a formula, whatever its letters mean. Each makes a step doubtful."""

from collections.abc import Iterator
from typing import NamedTuple

from derive.binding import customs
from derive.binding.references import index_name, plain_reference
from derive.binding.usage import bound_letters, free_letters, limits_of, names_in, usage_of
from derive.documents import forms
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
            any(len(bracket.given) == 2 and len(bracket.items) == 1 for _, bracket in forms.calls_in(right))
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


def sum_limits(item: s.Syntax) -> Iterator[tuple[str, s.Syntax]]:
    """Each index of a sum, with its upper limit."""
    for part in item.walk():
        if isinstance(part, s.Sup) and s.operator_of(part) in ("sum", "prod"):
            yield from ((letter, part.script) for letter in bound_letters(part))
        elif (
            isinstance(part, s.Chain)
            and len(part.members) == 2
            and isinstance(run := s.unbracketed(part.members[1]), s.Run)
        ):
            yield index_name(part.members[0]), run.last


def malformation_in(link: s.Chain, limits: dict[str, set[s.Syntax]]) -> Malformation | None:
    """`limits` holds the upper limits that each index has anywhere in the document."""
    if s.unread_in(link):
        return None
    found = (*_idle_sums(link), *_miscounted_means(link, limits), *_broken_patterns(link, link), *_idle_variables(link))
    return found[0] if found else None
