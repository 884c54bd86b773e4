"""Letters that are differentiated but never defined, as the E and the u of ∂E/∂w = ∂E/∂u · ∂u/∂w.

Each stands for any function of the variables by which it is differentiated. A variable that acts on another of them
is taken to act only through that one, which is what a chain rule asserts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from derive import expressions as e
from derive.binding import customs
from derive.binding.heads import Definition
from derive.binding.references import Reference, index_name, plain_reference, reference_of, references_in
from derive.binding.scope import Scope
from derive.binding.usage import free_letters, names_in
from derive.caching import kept
from derive.elaboration import guesses, holding
from derive.elaboration.context import Doubt, Elaborator
from derive.elaboration.differentials import as_fraction, flattened, is_differential, order_of, variables_below
from derive.errors import InputError, UnsupportedError
from derive.expressions.sizes import SCALAR
from derive.tex import syntax as s


@dataclass(frozen=True)
class Dependent(s.Syntax):
    """The body of a definition that only says what a letter depends on."""

    head: Reference
    arguments: s.Items
    is_certain: bool  # that it depends on nothing else that matters, so that a counterexample stands


class _Slope(NamedTuple):
    """One derivative, as it is written."""

    of: Reference | None  # None for anything but a letter
    by: Reference
    sign: str
    is_nested: bool  # of another derivative, as in a differential equation


@kept
def _slopes(item: s.Syntax) -> list[_Slope]:
    found: list[_Slope] = []
    for part in item.walk():
        row = (part,) if isinstance(part, s.Fraction | s.Sub) else part.items if isinstance(part, s.Factors) else ()
        for start in range(len(row)):
            head, *rest = as_fraction(row[start:]) or row[start:]
            try:
                sign, inside, below = _spelling(head)
            except InputError:
                continue  # it is reported when the formula is read
            if not inside and not rest:
                continue
            operand = inside or (rest[:1] if len(rest) == 1 or not s.bracket_of(rest[1]) else rest)
            letter = plain_reference(operand[0]) if len(operand) == 1 else None
            variables = filter(None, (plain_reference(s.untransposed(each)[0]) for each in below))
            is_nested = bool(below) and any(_slopes(s.row_of(tuple(operand))))
            found += (_Slope(letter, variable, sign, is_nested) for variable in variables)
    return found


def _spelling(head: s.Syntax) -> tuple[str, s.Items, Sequence[s.Syntax]]:
    """The sign of a derivative, what stands after it above the line, and its variables."""
    if s.operator_of(head) == "nabla":
        return "partial", (), s.scripts_of(head)[0]
    if isinstance(head, s.Fraction):
        (first, *inside), bottom = flattened(head.top), flattened(head.bottom)
        if is_differential(first) and is_differential(bottom[0]) and len(bottom) > 1:
            return s.operator_of(first), tuple(inside), variables_below(bottom, order_of(first))
    return "", (), ()


def _names(scope: Scope, item: s.Syntax) -> frozenset[str]:
    return names_in(item) | {_array(scope, found[0]).name for found in map(reference_of, item.walk()) if found}


def _with_definitions(scope: Scope, item: s.Syntax) -> list[s.Syntax]:
    """The item, and the body of each definition that it rests on."""
    found, seen = [item], set[str]()
    for part in found:
        names = _names(scope, part) - seen
        seen |= names
        entries = [(key, (entry,)) for key, entry in scope.definitions.items()] + list(scope.functions.items())
        found += [each.body for key, own in entries if key[0] in names for each in own if isinstance(each, Definition)]
    return found


def _is_free(scope: Scope, slope: _Slope) -> bool:
    """Whether nothing says how the letter depends on the variable."""
    if slope.of is None or slope.of.is_mean:
        return False
    names = {slope.of.name, slope.of.split(scope.is_index).name}
    if any(scope.is_defined(name) or name in scope.signatures or scope.has("called", name) for name in names):
        return False
    # One may be a part of the other, as x_i is of X.
    own, other = _array(scope, slope.of), _array(scope, slope.by)
    is_alike = (own.letter.stem.lower(), own.letter.accents) == (other.letter.stem.lower(), other.letter.accents)
    return not is_alike or (bool(own.slots and other.slots) and own.slots != other.slots)


def _array(scope: Scope, reference: Reference) -> Reference:
    """Without the subscripts that pick an entry."""
    usual = reference.split(scope.is_index)
    return usual.shortened(usual.form.count("^")).whole


def _reached(scope: Scope, item: s.Syntax, variables: Mapping[str, Mapping[str, Reference]]) -> set[str]:
    """The names that a value depends on."""
    found, pending = set[str](), [item]
    while pending:
        names = {name for part in _with_definitions(scope, pending.pop()) for name in _names(scope, part)} - found
        found |= names
        pending += [each.syntax for name in names for each in variables.get(name, {}).values()]
    return found


def _argument(scope: Scope, variable: Reference, formula: s.Syntax) -> Reference:
    """The whole array, unless all that is known of the variable is one entry, as the θ_t of ∂K/∂θ_t."""
    array, letters = _array(scope, variable), set(map(index_name, variable.split(scope.is_index).places))
    spellings = {found[0] for found in map(reference_of, references_in(formula)) if found}
    is_only = {each for each in spellings if _array(scope, each) == array} == {variable}
    is_unknown = not (scope.is_defined(array.name) or scope.is_defined(array.split(scope.is_index).name))
    return variable if is_only and is_unknown and letters <= set(free_letters(formula)) else array


def _is_certain(scope: Scope, members: s.Items, slopes: list[list[_Slope]], arguments: list[Reference]) -> bool:
    """Whether there is only one way for the formula to mean a rule of calculus, and no law of its own."""
    every = [slope for own in slopes for slope in own]
    if not all(slopes) or len({slope.sign for slope in every}) > 1 or len(arguments) > 1:
        return False
    if len({slope.by for slope in every}) == 1:
        return not all(_is_free(scope, slope) for slope in every) and not any(slope.is_nested for slope in every)
    through = _array(scope, arguments[0])
    earlier = [
        {slope for slope in own if _is_free(scope, slope) and _array(scope, slope.by) != through} for own in slopes
    ]
    known = _reached(scope, through.syntax, {}) | {slope.of.name for slope in every if slope.of}
    parts = (part for member in members for body in _with_definitions(scope, member) for part in references_in(body))
    written = {_array(scope, found[0]).name for part in parts if (found := reference_of(part))}
    is_closed = all(name in known or scope.is_defined(name) or scope.is_index(name) for name in written)
    return scope.is_defined(through.name) and is_closed and sum(map(len, earlier)) == 1


def _kind(scope: Scope, reference: Reference) -> str:
    """Of the array whose entry is written; "" if it is no entry."""
    return ("", "vector", "matrix")[min(reference.split(scope.is_index).form.count("_"), 2)]


def _is_entrywise(scope: Scope, pairs: list[tuple[Reference, Reference]]) -> bool:
    """Whether each entry is only ever differentiated by the entry in the same place, as in ∂h_j/∂u_j."""
    scripts = {tuple(slot.item for slot in each.slots if slot.position == "_") for pair in pairs for each in pair}
    return len(scripts) == 1 and all(own and all(scope.is_index(index_name(item)) for item in own) for own in scripts)


def _is_membership(item: s.Syntax) -> bool:
    return isinstance(item, s.Chain) and item.relations == ("in",)


def with_dependents(scope: Scope, formula: s.Syntax) -> Scope:
    """The scope with a definition for each such letter, if derivatives stand on more than one side."""
    members = formula.members if isinstance(formula, s.Chain) else ()
    known = (*scope.definitions.values(), *(each for own in scope.functions.values() for each in own))
    if not any(map(_slopes, (*members, *(each.body for each in known if isinstance(each, Definition))))):
        return scope
    slopes = [[slope for body in _with_definitions(scope, each) for slope in _slopes(body)] for each in members]
    free = [(slope.of, slope.by) for own in slopes for slope in own if slope.of and _is_free(scope, slope)]
    if not free or sum(map(bool, slopes)) < 2:
        return scope
    if len({any(map(_is_membership, member.walk())) for member in members}) > 1:
        return scope  # a sum over the units that one feeds says more about the dependence
    heads, variables, kinds = dict[str, Reference](), dict[str, dict[str, Reference]](), dict(scope.kinds)
    for letter, variable in free:
        array, argument = _array(scope, letter), _argument(scope, variable, formula)
        head = array.placing(scope.has("summed", index_name(slot.item)) for slot in array.slots)
        if _is_entrywise(scope, [pair for pair in free if _array(scope, pair[0]) == array]):
            head, argument = letter.placing(slot.position == "_" for slot in letter.slots), variable
        heads.setdefault(head.name, head)
        variables.setdefault(head.name, {})[_array(scope, variable).name] = argument
        for whole, written in ((head, letter), (argument, variable)):
            if whole.whole != written and (kind := _kind(scope, written)):
                kinds.setdefault(scope.key_of(whole), kind)
    definitions = dict(scope.definitions)
    for name, own in variables.items():
        reached = {key: _reached(scope, each.syntax, variables) for key, each in own.items()}
        arguments = [own[key] for key in own if not any(key in reached[other] for other in own.keys() - {key})]
        if not arguments or any(name in names for names in reached.values()):
            return scope
        is_certain = _is_certain(scope, members, slopes, arguments)
        body = Dependent(formula.span, heads[name], tuple(each.syntax for each in arguments), is_certain)
        definitions[scope.key_of(heads[name])] = Definition(heads[name], body, formula.span)
    return scope.changed(definitions=definitions, kinds=kinds)


def _value_of(at: Elaborator, argument: Reference) -> e.Expression:
    held = None if "_" in argument.split(at.scope.is_index).form else holding.hold(at, argument)
    return held.value if held else at.variable(argument)


def dependent(at: Elaborator, item: Dependent) -> e.Expression:
    head, key = item.head, at.scope.key_of(item.head)
    references = list(filter(None, map(plain_reference, item.arguments)))
    indices = [at.frame.indices[index_name(place)] for place in head.places]
    arguments = [_value_of(at, reference) for reference in references]
    is_loss = head.letter.stem in customs.LOSSES and any(argument.shape for argument in arguments)
    if declared := at.scope.declarations.get(key):
        axes = at.sizes.axes(declared.axes)
    else:
        axes = SCALAR if is_loss and key not in at.scope.kinds else guesses.axes_for(at, head)
    name, *others = (str(e.Symbol(each.name, label=each.text)) for each in (head, *references))
    at.note(f"{name} is any function of {' and '.join(others)}")
    if not item.is_certain:
        cause = f"it is not known what {name} depends on"
        at.doubts.append(Doubt(item.span.error(cause, "Define it.", UnsupportedError, (head.text,)), is_hole=True))
    function = e.FunctionSymbol(key[0], *axes, label=head.label)
    return e.Call(function, tuple(map(at.current, (*indices, *arguments))))
