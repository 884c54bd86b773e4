"""What stands in the brackets of a probability: variables, their values, and events."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from derive import expressions as e
from derive.binding import customs
from derive.binding.chance import complemented
from derive.binding.references import Reference, Slot, index_name, plain_reference
from derive.elaboration import comparisons, places, reductions
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.expressions.building import number
from derive.expressions.names import LETTERS
from derive.expressions.randomness import is_variable
from derive.tex import syntax as s

_OPERATORS = {"∩": "and", "∪": "or", "∖": "without"}


def outcomes(at: Elaborator, items: Sequence[s.Syntax], of_events: bool = False) -> tuple[e.Expression, ...]:
    """With `of_events`, as after a capital P, a capital letter is an event unless it is seen to have values."""
    at.chance.is_used = True
    return tuple(part for item in items for part in _outcome(at, s.unbracketed(item), of_events))


def _outcome(at: Elaborator, item: s.Syntax, of_events: bool) -> list[e.Expression]:
    match item:
        case s.Run():
            return [_run(at, item, of_events)]
        case s.Group(opening="(" | "" | "{", items=items, given=()) | s.Logic(sign="∩", items=items) if any(
            isinstance(s.unbracketed(part), s.Chain) for part in items
        ) or isinstance(item, s.Group):
            return list(outcomes(at, items, of_events))
        case s.Chain(members=(left, right), relations=("=",)) if found := _valued(at, left, right, of_events):
            return [found]
    if members := _stretch(at, item):
        return [takes(at, member, is_apart=True) for member in members]
    if (reference := plain_reference(item)) and _is_class(at, reference, of_events):
        return [_class(at, reference)]
    if reference and not complemented(item) and not _is_event(at, reference, of_events):
        return [takes(at, item)]
    return [event(at, item)]


def takes(at: Elaborator, item: s.Syntax, is_apart: bool = False) -> e.Takes:
    """A variable, at the value that its letter has here. It `is_apart` if no other name shares entries with it."""
    reference = plain_reference(item)
    if reference is None:
        raise item.span.error("this is not the name of a variable", "", UnsupportedError)
    name = at.scope.name_of(reference)
    is_passed, is_defined = name in at.frame.arguments, at.scope.is_defined(reference.name)
    variable = value = (
        at.frame.arguments.get(name) or e.Symbol(name, label=reference.label) if is_apart else at.read(item)
    )
    if reference.slots and is_passed and not is_apart:
        with at.within(arguments={key: each for key, each in at.frame.arguments.items() if key != name}):
            variable, value = at.alike((at.read(item), value))
    while isinstance(variable, e.Named) and not is_defined:
        variable = variable.body
    is_clear = is_apart or all(map(_is_one_place, reference.slots))
    if not is_variable(variable) or (is_passed and not reference.slots):
        variable = e.Symbol(name, *value.axes, label=reference.label)
        is_tied = isinstance(value, e.Named) and is_defined and not value.free_indices
        at.implied += [e.Relation(variable, "=", value.args[0])] if is_tied else []
        is_clear = is_tied or not reference.slots
    if not is_clear:
        at.doubt(item.span, f"it is not known which variables {reference.text} stands for")
    return e.Takes(at.current(variable), at.current(value))


def _is_one_place(slot: Slot) -> bool:
    """Unlike the subscripts of x₋ᵢ and x_{1:t}."""
    return not (
        s.is_mark(s.factors_of(slot.item)[0], "-∖")
        or isinstance(slot.item, s.Group | s.Logic)
        or getattr(slot.item, "signs", "+")[0] == "-"
    )


def _offset(script: s.Syntax) -> tuple[str, int] | None:
    """Of t, t − 1 or t + 2."""
    match script:
        case s.Name(stem=stem):
            return stem, 0
        case s.Terms(items=(s.Name(stem=stem), s.Numeral(digits=digits)), signs=("+", sign)) if digits.isdigit():
            return stem, int(sign + digits)
    return None


def _stretch(at: Elaborator, item: s.Syntax) -> list[s.Syntax] | None:
    """x_{1:t} as the shortest such stretch in the formula, and the members after it. So too for those members."""
    if not isinstance(item, s.Sub) or not isinstance(item.base, s.Name) or len(item.items) > 1 or at.frame.indices:
        return None
    others = [x for x in at.frame.formula.walk() if isinstance(x, s.Sub) and x.base == item.base]
    spans = {x: script for x in others if isinstance(script := x.items[0], s.Group) and script.separators == (":",)}
    ends = {x: _offset(spans[x].given[0] if x in spans else s.row_of(x.items)) for x in others}
    offsets = {x: end[1] for x, end in ends.items() if end}
    if (
        not spans
        or item not in offsets
        or len(offsets) < len(ends)
        or len({end[0] for end in ends.values() if end}) > 1
    ):
        return None
    shortest = min(spans, key=offsets.__getitem__)
    if len({span.items for span in spans.values()}) > 1 or any(
        offsets[x] <= offsets[shortest] for x in offsets.keys() - spans.keys()
    ):
        return None
    letter = next(part for part in spans[shortest].given[0].walk() if isinstance(part, s.Name))

    def member(offset: int) -> s.Syntax:
        step = s.Terms(item.span, (letter, s.Numeral(item.span, str(abs(offset)))), ("+", "+" if offset > 0 else "-"))
        return s.Sub(item.span, item.base, (step if offset else letter,))

    return [shortest, *map(member, range(offsets[shortest] + 1, offsets[item] + 1))] if item in spans else [item]


def _valued(at: Elaborator, left: s.Syntax, right: s.Syntax, of_events: bool) -> e.Expression | None:
    """X = x, unless the left is no plain variable or the right is random too."""
    reference = plain_reference(left)
    stems = {part.stem for part in right.walk() if isinstance(part, s.Name)}
    is_random = any(stem in customs.RANDOM_SCALARS or at.scope.has("random", stem) for stem in stems)
    if reference is None or is_random or (of_events and at.scope.is_defined(reference.name)):
        return None
    variable = takes(at, left).variable
    if isinstance(right, s.Name) and len(right.stem) > 1 and right.stem not in LETTERS:  # a label, such as spam
        at.doubt(right.span, f"it is not known which other values than {right.span.text} there are")
        return e.Takes(variable, e.Symbol(right.stem), "#1 = #2")
    return e.Takes(*at.alike((variable, at.read(right))), "#1 = #2")


def _run(at: Elaborator, item: s.Run, of_events: bool) -> e.Expression:
    name, first, last = item.index.stem, at.read(item.first), at.read(item.last)
    index = reductions.index_over(at, (item.span, name), name, first, last)
    with at.within(indices=at.frame.indices | {name: index}):
        (body, *others) = _outcome(at, item.template, of_events)
    if others:
        raise item.span.error("chalkproof handles a list of single variables only", "", UnsupportedError)
    index = at.current(index)
    return e.Product(body, index, tuple(reductions.bounds_of(at, index, first, last, item)))


def _is_event(at: Elaborator, reference: Reference, of_events: bool) -> bool:
    stem, scope = reference.letter.stem, at.scope
    if scope.has("event", stem):
        return True
    has_values = (
        scope.has("valued", stem) or scope.has("random", stem) or stem in customs.VARIABLES or stem in scope.forms
    )
    is_word = len(stem) > 1 and stem not in LETTERS
    return (
        of_events
        and not has_values
        and not reference.letter.font.startswith(("bold", "cal"))
        and (stem[0].isupper() or is_word)
    )


def _is_class(at: Elaborator, reference: Reference, of_events: bool) -> bool:
    """Whether the Cₖ are values of one variable, so that no two of them happen together."""
    stem = reference.letter.stem
    if len(reference.slots) != 1 or reference.marks or reference.letter.accents or stem in at.scope.forms:
        return False
    if not (index_name(script := reference.slots[0].item) or isinstance(script, s.Numeral)):
        return False
    if at.scope.has("disjoint", stem):
        return True
    if at.scope.has("repeated", stem):
        return False
    if at.scope.has("enumerated", stem) and not _is_event(at, reference, of_events):
        return not at.scope.has("outside", stem)
    if at.scope.has("event", stem) or at.scope.has("valued", stem):
        return False
    if stem in customs.CLASSES:
        return True
    return _is_event(at, reference, of_events) and at.choose(("partition", stem), False, True, others=Others.UNUSUAL)


def _class(at: Elaborator, reference: Reference) -> e.Takes:
    stem, script = reference.letter.stem, reference.slots[0].item
    name = stem if at.scope.has("enumerated", stem) else f"{stem}_class"
    variable = e.Symbol(name, label=reference.placing([True]).bare.label)
    at.chance.classes[variable] = at.scope.has("covering", stem)
    is_closed = at.scope.has("covering", stem) or not at.scope.has("disjoint", stem)
    if not at.scope.has("disjoint", stem):
        at.note(f"exactly one of the {reference.placing([True]).label.replace('#1', 'k')} holds".replace("\\", ""))
    value = (
        at.read(script) if isinstance(script, s.Numeral) else places.place(at, script, at.sizes.size((stem, "classes")))
    )
    assert value is not None
    at.implied.append(e.Valued(variable, True, value if is_closed and isinstance(value, e.Index) else None))
    return e.Takes(variable, value, reference.placing([True]).label.replace("#1", "#2"))


def event(at: Elaborator, item: s.Syntax) -> e.Expression:
    """1 where it happens, and 0 elsewhere."""
    item, at.chance.is_used = s.unbracketed(item), True
    if inner := complemented(item) or _barred(item):
        return e.Event("not", (event(at, inner),))
    match item:
        case s.Logic(sign=sign, items=items):
            return reduce(lambda a, b: e.Event(_OPERATORS[sign], (a, b)), (event(at, part) for part in items))
        case s.Group(opening="{" | "(", items=items, given=()):
            return reduce(lambda a, b: e.Event("and", (a, b)), (event(at, part) for part in items))
        case s.Factors(items=(head, *rest)) if s.operator_of(head) in ("union", "intersection"):
            return _over_an_index(at, head, s.row_of(tuple(rest)))
        case s.Factors(items=items) if all(s.stem_of(part)[:1].isupper() or s.bracket_of(part) for part in items):
            return reduce(lambda a, b: e.Event("and", (a, b)), (event(at, part) for part in items))
        case s.Chain():
            return _comparison(at, item)
        case s.Mark(sign="∅"):
            return e.Named("empty", number(0), label="∅")
        case s.Name() if s.is_letter(item, *customs.SAMPLE_SPACES[:1]):
            return e.Named(item.stem, number(1))
    reference = plain_reference(item)
    if reference is None:
        raise item.span.error("this is neither a variable nor an event", "", UnsupportedError)
    if _is_class(at, reference, True):
        found = _class(at, reference)
        at.implied.append(e.Random(found.variable))
        return e.Named(
            reference.letter.stem,
            e.Indicator(e.Relation(found.variable, "=", found.value)),
            (found.value,),
            found.label.replace("#2", "#1"),
        )
    is_new = not (reference.slots or reference.name in at.scope.forms or reference.name in at.frame.arguments)
    value = e.Symbol(at.scope.name_of(reference), label=reference.label) if is_new else at.read(item)
    if not is_variable(value) or value.shape:
        raise item.span.error(f"{item.span.text} is not an event", "", UnsupportedError)
    at.implied += [e.Random(value), e.InSet(e.base_symbol(value), (number(0), number(1)))]
    return value


def _barred(item: s.Syntax) -> s.Syntax | None:
    """The A of Ā or A′."""
    if isinstance(item, s.Sup) and s.is_mark(item.script, "'"):
        return item.base
    core = s.core_of(item)
    return (
        s.with_core(item, replace(core, accents=())) if isinstance(core, s.Name) and core.accents == ("bar",) else None
    )


def _over_an_index(at: Elaborator, head: s.Syntax, body: s.Syntax) -> e.Expression:
    is_union = s.operator_of(head) == "union"
    index, conditions, member = reductions.ranged(at, head, body, lambda: event(at, body))
    everywhere = e.Product(e.Event("not", (member,)) if is_union else member, index, conditions)
    return e.Event("not", (everywhere,)) if is_union else everywhere


def _comparison(at: Elaborator, item: s.Chain) -> e.Expression:
    match item:
        case s.Chain(members=(subject, s.Group(opening="[" | "(", items=(low, high)) as span), relations=("in",)):
            signs = ("<=" if span.opening == "[" else "<", "<=" if span.closing == "]" else "<")
            item = s.Chain(item.span, (low, subject, high), signs)
        case s.Chain(members=(subject, s.Group(opening="{", items=values)), relations=("in",)):
            return event(at, s.Logic(item.span, "∪", tuple(s.equation(subject, value) for value in values)))
    found = [x for x in comparisons.comparisons(at, item) if e.Infinity() not in x.walk()]
    if not found or any(relation.left.shape for relation in found):
        raise item.span.error("chalkproof handles events that compare finite scalars only", "", UnsupportedError)
    at.chance.comparisons += [(relation, item.span) for relation in found]
    return reduce(lambda a, b: e.Event("and", (a, b)), map(e.Indicator, found))


def is_about_events(at: Elaborator, chain: s.Chain) -> bool:
    """A ∩ B = ∅, or A ⊆ B for letters that stand in probabilities."""
    is_set = any(
        isinstance(member, s.Logic) or s.operator_of(s.factors_of(member)[0]) == "union" for member in chain.members
    )
    return (
        len(chain.members) == 2
        and (chain.relations == ("subset",) or (is_set and chain.relations == ("=",)))
        and any(fact.startswith("call:") for fact, _ in at.scope.usage)
    )


def about_events(at: Elaborator, chain: s.Chain) -> list[e.Statement]:
    stems = {part.stem for part in chain.members[0].walk() if isinstance(part, s.Name)}
    if at.frame.formula in at.scope.hypotheses and any(at.scope.has("disjoint", stem) for stem in stems):
        return []  # it is why they are read as the values of one variable
    left, right = (event(at, member) for member in chain.members)
    if chain.relations == ("subset",):
        return [e.Relation(e.Probability((e.Event("without", (left, right)),), label="P"), "=", number(0))]
    differ = e.Event("or", (e.Event("without", (left, right)), e.Event("without", (right, left))))
    return [
        e.Relation(
            e.Probability((left if right == event(at, s.Mark(chain.span, "∅")) else differ,), label="P"), "=", number(0)
        )
    ]


def indicator_of(at: Elaborator, item: s.Syntax) -> e.Expression | None:
    """𝟙_A, for an A that stands in a probability."""
    if not isinstance(item, s.Sub) or len(item.items) > 1:
        return None
    is_one = (isinstance(item.base, s.Numeral) and item.base.digits == "1") or s.is_letter(item.base, *customs.IDENTITY)
    stem = s.stem_of(item.items[0])
    is_event = stem in customs.EVENTS and (at.scope.has("value", stem) or at.scope.has("event", stem))
    return event(at, item.items[0]) if is_one and is_event else None
