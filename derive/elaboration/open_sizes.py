"""Fix the sizes that no product or sum did."""

import sympy

from derive import expressions as e
from derive.binding import customs
from derive.binding.scope import Scope
from derive.elaboration.context import Elaborator
from derive.elaboration.unknowns import is_open
from derive.errors import InputError
from derive.expressions.sizes import Size, size
from derive.tex import syntax as s


def _covering(ranges: list[tuple[Size, Size]]) -> tuple[Size, bool]:
    """The size of an axis that has all these places, and whether it starts at 0."""
    from_zero = any(first == 0 for first, _ in ranges)
    # A sum to N − 1 most likely stops one short of N.
    ends = [
        last.as_coeff_Add()[1] if last.is_Add and last.as_coeff_Add()[0] < 0 and not from_zero else last
        for _, last in ranges
    ]
    last = next((end for end in ends if not end.is_Integer), ends[0])
    for end in ends:
        last = end if sympy.S(end - last).is_positive else last
    if (last + int(from_zero)).is_positive is False:
        raise InputError("this sum has no terms")
    return last + int(from_zero), from_zero


def _apply_defaults(at: Elaborator) -> None:
    sizes, ranges = at.sizes, dict[Size, list[tuple[Size, Size]]]()
    for unknown, first, last in at.ranges:
        ranges.setdefault(sizes.resolved(unknown), []).append((first, last))
    for unknown, places in ranges.items():
        length, from_zero = _covering(places)
        if is_open(sizes.resolved(unknown)) and sizes.unify(unknown, length) and from_zero:
            sizes.number_from_zero(length)
    for _, unknown, value in sorted(at.defaults, key=lambda default: default[0]):
        if is_open(sizes.resolved(unknown)):
            sizes.unify(unknown, value)


def _count_letters(at: Elaborator) -> list[str]:
    """Undeclared letters that probably count something, as the n of 1/n."""
    scalars = {key[0] for key, (_, value) in at.guessed.items() if value.is_scalar and not key[1]}
    return [
        name
        for name in customs.COUNTS
        if name in scalars and (name in customs.SAMPLE_SIZES or at.scope.has("divisor", name))
    ]


def settle_sizes(at: Elaborator) -> Scope:
    """Returns the scope, in which a letter may now be a size."""
    _apply_defaults(at)
    sizes, scope, span = at.sizes, at.scope, at.frame.formula.span
    letters = _count_letters(at)
    wanted = [(sizes.resolved(length), item) for length, item in at.unsized if is_open(sizes.resolved(length))]
    lengths = list(dict.fromkeys(length for length, _ in wanted)) or (sizes.open() if len(sizes.open()) == 1 else [])
    data = [
        sizes.axis(value.rows) for name in customs.DATA for key, (_, value) in at.guessed.items() if key == (name, "")
    ]
    if len(lengths) != 1 and (rows := [along for along in data if is_open(along)]):
        lengths = rows[:1]  # n counts the observations
    if letters and len(letters) == len(lengths) == 1:
        sizes.unify(lengths[0], size(letters[0]))
        at.note(f"{letters[0]} is the number of entries")
        return scope.changed(sizes=scope.sizes | {letters[0]})
    is_traced = any(s.operator_of(part) in ("trace", "rank") for part in at.frame.formula.walk())
    letters += [name for name in sorted(customs.DIMENSIONS) if is_traced and (name, "") in at.guessed]
    if letters and sizes.open():
        hint = "Give each sum its limits, and declare the shapes."
        at.doubt(span, f"it is not clear what {letters[0]} counts", hint, (letters[0],))
    declared = {along for known in scope.declarations.values() for along in sizes.axes(known.axes) if along is not None}
    guessed = {along for _, value in at.guessed.values() for along in sizes.axes(value.axes) if along is not None}
    declared = declared or (guessed if len(guessed) == 1 else set())
    for length, item in wanted:
        in_use = any(length in sizes.axes(value.axes) for _, value in at.guessed.values())
        if is_open(sizes.resolved(length)) and not s.operator_of(item) and not in_use:
            if len(declared) > 1:
                hint = f"Give it as a subscript: {item.span.text}_n."
                at.doubt(item.span, f"the size of {item.span.text} does not follow from the formula", hint)
            elif declared:
                sizes.unify(length, *declared)
    taken = {name for _, name in scope.usage} | scope.sizes | set(map(str, e.size_symbols(*scope.built.symbols)))
    sizes.name_the_rest(taken)
    return scope
