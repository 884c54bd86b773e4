"""Calls of functions that have a name but no formula."""

from derive import expressions as e
from derive.binding.references import Reference
from derive.elaboration import derivatives, places, reductions, scripts
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.expressions.names import LETTERS
from derive.expressions.sizes import SCALAR, Axes
from derive.tex import syntax as s

_SEPARATORS = {",": ", ", ";": "; ", "|": r" \mid ", "‖": r" \| ", ":": " : "}


def _kind(at: Elaborator, reference: Reference, arguments: list[e.Expression]) -> str:
    """Whether the values are scalars, vectors or matrices, or the function is applied to each entry."""
    declared, of_array = at.scope.maps.get(reference.name), len(arguments) == 1 and len(arguments[0].shape) == 1
    if declared:
        return "entrywise" if of_array and declared.argument == declared.values == SCALAR else "declared"
    arrayed = at.scope.has("array valued", reference.whole.name) or at.scope.has("array", reference.whole.name)
    kinds = ["vector", "scalar", "matrix"] if arrayed else ["scalar", *["entrywise"] * of_array, "vector", "matrix"]
    if at.scope.has("array valued", reference.whole.name) and reference.letter.font in ("bold", "vec"):
        kinds = ["vector", "matrix"]  # scalars commute, so they would excuse any misplaced transpose
    return at.choose(("shape", reference.name, "()"), *kinds, cost=1.5)


def _axes(at: Elaborator, name: str, kind: str) -> Axes:
    if kind == "declared":
        return at.sizes.axes(at.scope.maps[name].values)
    rows = at.sizes.size((name, "value rows")) if kind in ("vector", "matrix") else None
    return at.sizes.axes((rows, at.sizes.size((name, "value columns")) if kind == "matrix" else None))


def function_symbol(at: Elaborator, reference: Reference, bracket: s.Group, axes: Axes = SCALAR) -> e.FunctionSymbol:
    """Calls that differ in the number of their arguments, or in the signs between them, are of different functions."""
    first = len(reference.places) + 1
    signs = ("", *[","] * (len(bracket.items) - 1), *bracket.separators)
    slots = "".join(f"{_SEPARATORS.get(sign, '')}#{first + place}" for place, sign in enumerate(signs))
    usual = at.scope.signatures.get(reference.whole.name, bracket)
    is_usual = (len(usual.items), usual.separators) == (len(bracket.items), bracket.separators)
    suffix = "" if is_usual else f"_of{len(bracket.items)}and{len(bracket.given)}"
    return e.FunctionSymbol(at.scope.name_of(reference) + suffix, *axes, label=f"{reference.label}({slots})")


def call(at: Elaborator, reference: Reference, uppers: s.Items, bracket: s.Group) -> e.Expression:
    reference, stem = (
        reference.split(lambda name: name in at.frame.indices or at.scope.is_index(name)),
        reference.letter.stem,
    )
    chosen = [places.place(at, item) for item in reference.places]
    arguments = [at.read(item) for item in bracket.children]
    if None in chosen or len(chosen) + len(arguments) > 9:
        raise bracket.span.error("chalkproof does not handle a function with these arguments", "", UnsupportedError)
    is_word = len(stem) > 1 and stem not in LETTERS
    if (
        is_word or reference.letter.font in ("cal", "bb", "upright") or len(reference.slots) > len(chosen)
    ) and reference.name not in at.scope.maps:
        hint = f"Define it, as in {reference.text}(x) = …."
        at.doubt(reference.letter.span, f"the function {reference.text} is not defined", hint, (reference.text,))
    # The θ of f_θ(x) is an argument, though it does not stand in the brackets.
    subscripts = [slot.item for slot, taken in zip(reference.slots, reference.taken, strict=True) if not taken]
    hidden = [
        at.read(item)
        for item in subscripts
        if at.scope.has("variable", s.stem_of(item)) or s.stem_of(item) in at.frame.arguments
    ]
    if (
        (declared := at.scope.maps.get(reference.name))
        and declared.argument not in (None, SCALAR)
        and len(arguments) == 1
    ):
        arguments = [
            places.shaped(at, arguments[0], at.sizes.axes(declared.argument), f"the argument of {reference.text}")
        ]
    kind = _kind(at, reference, arguments)
    function = function_symbol(at, reference, bracket, _axes(at, reference.name, kind))
    at.note(f"{e.Symbol(reference.name)} is any function")
    inverted = bool(uppers) and s.is_inverse(uppers[0])
    order = sum(s.is_mark(script, "'") for script in uppers)

    def value_at(first: e.Expression) -> e.Expression:
        if kind != "entrywise" or first.is_scalar:
            return e.Call(function, tuple(map(at.current, (*chosen, first, *arguments[1:], *hidden))), inverted)  # type: ignore[arg-type]
        index = e.fresh(e.Index("i", first.shape[0]), first.free_indices)
        return reductions.stacked(value_at(first[index]), index, first.cols is None)

    if order and len(arguments) > 1:
        at.doubt(bracket.span, "this prime does not say by which argument the derivative is taken")
    value = (
        derivatives.primed(at, value_at, arguments[0], order, "u", kind == "entrywise")
        if order
        else value_at(arguments[0])
    )
    for script in uppers[order + inverted :]:
        value = scripts.raised(at, value, script)
    return value
