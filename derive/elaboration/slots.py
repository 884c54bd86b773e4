"""The derivative of an undefined function by one of its arguments, as in ∇f(Ax) and the ∂f/∂x of f(x(t), y(t))."""

from dataclasses import replace
from itertools import pairwise

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import Reference, plain_reference
from derive.binding.usage import names_in
from derive.elaboration.context import Elaborator
from derive.tex import syntax as s


def undefined_call(at: Elaborator, body: s.Items) -> tuple[Reference, s.Group] | None:
    match body:
        case (head, s.Group(opening="(") as bracket) if reference := plain_reference(head):
            scope, name = at.scope, reference.name
            is_free = not (scope.is_defined(name) or name in scope.forms or name in at.frame.arguments)
            if is_free and (name in scope.maps or reference.letter.stem in customs.FUNCTIONS):
                return reference, bracket
    return None


def new_letter(at: Elaborator, span: s.Span) -> s.Name:
    """For an argument that has no name."""
    taken = {name for _, name in at.scope.usage} | at.frame.arguments.keys()
    return s.Name(span, next((stem for stem in ("u", "z", "xi", "zeta") if stem not in taken), "argument"))


def only_bracket(at: Elaborator, name: str) -> s.Group | None:
    """The arguments with which the formula calls a function, if they are always the same."""
    pairs = (pair for part in at.frame.formula.walk() for pair in pairwise(s.factors_of(part)))
    found = {call[1] for pair in pairs if (call := undefined_call(at, pair)) and call[0].name == name}
    return found.pop() if len(found) == 1 else None


def _place(at: Elaborator, reference: Reference, bracket: s.Group, by: Reference) -> int | None:
    """Of the argument that `by` names, where the bracket has something else for it."""
    for place, item in enumerate(bracket.items):
        head, *rest = s.factors_of(item)
        if plain_reference(head) == by and len(rest) == 1 and isinstance(rest[0], s.Group):
            return place  # x(t)
    if {by.name, by.split(at.scope.is_index).name} & names_in(bracket) or any(
        map(at.scope.is_defined, names_in(bracket))
    ):
        return None
    usual = at.scope.signatures.get(reference.name)
    named = [place for place, item in enumerate(usual.items if usual else ()) if plain_reference(item) == by]
    if named and usual and len(usual.items) == len(bracket.items):
        return named[0]
    stems = [place for place, item in enumerate(bracket.items) if s.stem_of(item) == by.letter.stem]
    return stems[0] if len(stems) == 1 else None  # ∇_w L(w*)


def at_argument(
    at: Elaborator, body: s.Items, by: Reference, unnamed: bool
) -> tuple[e.Symbol, e.Expression, s.Items] | None:
    """A symbol for the argument, the argument's value, and the call with the symbol in its place."""
    if not (call := undefined_call(at, body)):
        return None
    reference, bracket = call
    if (place := 0 if unnamed else _place(at, reference, bracket, by)) is None:
        return None
    value = at.current(at.read(bracket.items[place]))
    items = (*bracket.items[:place], by.syntax, *bracket.items[place + 1 :])
    symbol = e.Symbol(at.scope.name_of(by), *value.axes, label=by.label)
    return symbol, value, (body[0], replace(bracket, items=items))
