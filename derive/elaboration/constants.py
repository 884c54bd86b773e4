"""Numbers, and the letters that mean something without being declared: I, 𝟏, π, e and δ_ij."""

import re

import sympy

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import Reference, index_name
from derive.binding.sets import axes_of
from derive.elaboration import places
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.elaboration.unknowns import is_open
from derive.errors import UnsupportedError
from derive.expressions.building import filled, identity, number
from derive.expressions.sizes import Axes, Size, axis
from derive.tex import syntax as s
from derive.tex.vocabulary import CONSTANT_WORDS


def _free_size(at: Elaborator, item: s.Syntax, declared_as: str) -> Size:
    length = at.sizes.size((item.span, at.frame.calls))
    declaration = at.scope.declarations.get((declared_as, ""))
    if declaration and declaration.axes[0] is not None:
        at.defaults.append((3, length, declaration.axes[0]))
    at.unsized.append((length, item))
    return length


def _subscripted_axes(at: Elaborator, items: s.Items) -> Axes:
    listed = not any(s.is_mark(item, "×") for item in items) and len(items) == 2
    joined = "".join(item.digits for item in items if isinstance(item, s.Numeral))
    script = s.Numeral(items[0].span, joined) if len(joined) == len(items) else s.row_of(items)
    return at.sizes.axes(axes_of(s.Group(script.span, "", items) if listed and not joined else script))


def numeral(at: Elaborator, item: s.Numeral, subscripts: s.Items = ()) -> e.Expression:
    if subscripts and item.digits in ("0", "1"):
        return filled(int(item.digits), _subscripted_axes(at, subscripts))
    if subscripts:
        raise item.span.error("a number cannot have a subscript")
    if item.bold and item.digits == "1":
        declaration = at.scope.declarations.get(("ones", ""))
        if declaration and declaration.axes[1] is not None:
            return filled(1, at.sizes.axes(declaration.axes))
        length = axis(_free_size(at, item, "ones"))
        others = Others.NEEDED if item.font == "bb" else Others.SLOPPY
        if (
            length is not None
            and not declaration
            and at.choose(("one", item.span), False, True, others=others, cost=0.9)
        ):
            return e.Identity(length)
        return filled(1, (length, None))
    written = (
        r"\mathbf{0}"
        if item.bold and item.digits == "0"
        else item.digits * ("." in item.digits and "e" not in item.digits)
    )
    return e.Number(
        sympy.Rational(item.digits) if not item.digits.isdigit() else sympy.Integer(int(item.digits)), written
    )


def is_identity(at: Elaborator, reference: Reference) -> bool:
    letter = reference.letter
    if letter.stem not in customs.IDENTITY or letter.accents or at.scope.is_defined(letter.stem):
        return False
    axes = declared.axes if (declared := at.scope.declarations.get((letter.stem, ""))) else None
    is_described = any(name == letter.stem and form for name, form in at.scope.kinds)  # "let Iₙₖ be an indicator"
    if reference.slots and (is_described or not _is_identity_script(at, reference)):
        return False
    return letter.stem not in at.frame.arguments and (axes is None or (axes[0] is not None and axes[0] == axes[1]))


def _is_identity_script(at: Elaborator, reference: Reference) -> bool:
    """Whether the scripts of I can be sizes or places, as they are not in I^{(1)} or I_{\\text{obs}}."""
    return all(
        slot.position == "_" and (len(s.stem_of(slot.item)) < 2 or index_name(slot.item)) for slot in reference.slots
    )


def _kronecker(at: Elaborator, items: s.Items) -> e.Expression:
    first, second = (places.place(at, item) for item in items)
    assert first is not None and second is not None
    return e.Indicator(places.compared(at, first, "=", second))


def _indices(at: Elaborator, items: s.Items) -> bool:
    named = [index_name(item) for item in items if not isinstance(item, s.Numeral)]
    is_indexed = any(name in at.frame.indices or at.scope.is_index(name) for name in named)
    return (
        len(items) == 2
        and is_indexed
        and all(not isinstance(item, s.Mark) and places.can_place(at, item) for item in items)
    )


def identity_of(at: Elaborator, reference: Reference) -> e.Expression:
    items = tuple(slot.item for slot in reference.slots)
    if _indices(at, items):
        sizes = {at.current(at.frame.indices[name]).size for name in map(index_name, items) if name in at.frame.indices}
        if len(sizes) > 1 and not any(map(is_open, sizes)):
            at.doubt(reference.letter.span, "this I is no identity matrix, since its indices count different things")
        return _kronecker(at, items)
    if len(items) == 2 and any(s.is_mark(item, ":") for item in items):
        return places.entries(at, e.Identity(_free_size(at, reference.letter, "I")), items)
    if not items:
        return (
            identity(1)
            if (length := _free_size(at, reference.letter, reference.letter.stem)) == 1
            else e.Identity(length)
        )
    rows, cols = _subscripted_axes(at, items)
    if rows and cols not in (None, rows) and not re.search(r",|times|×", s.row_of(items).span.text) and items[1:]:
        return e.Identity(rows * cols)  # I_{mn}, beside a Kronecker product
    if cols not in (None, rows):
        raise reference.letter.span.error("an identity matrix is square")
    return number(1) if rows is None else e.Identity(rows)


def is_euler(at: Elaborator, reference: Reference) -> bool:
    if reference.name != customs.EULER:
        return False
    known = (
        "" in at.scope.forms.get(reference.name, ())
        or reference.name in at.frame.arguments
        or any(at.scope.has(fact, reference.name) for fact in ("array", "random", "averaged alone"))
    )
    return reference.letter.font == "upright" or not known


def constant(at: Elaborator, reference: Reference) -> e.Expression | None:
    """What an undeclared letter means by convention, if anything."""
    items = tuple(slot.item for slot in reference.slots)
    if reference.name == customs.PI and not (reference.letter.font or at.scope.has("variable", customs.PI)):
        return e.Pi()
    is_value = at.scope.has("value", customs.EULER) and not any(
        isinstance(x, s.Sup) and x.base == reference.letter for x in at.frame.formula.walk()
    )
    if (
        is_euler(at, reference)
        and not is_value
        and (not at.scope.has("form:_", customs.EULER) or not at.scope.has("array", customs.EULER))
    ):
        return e.Apply("exp", number(1))
    if (
        s.is_letter(reference.letter, customs.KRONECKER)
        and _indices(at, items)
        and customs.KRONECKER not in at.frame.arguments
    ):
        return _kronecker(at, items)
    stem = reference.letter.stem
    is_unit = s.is_letter(reference.letter, customs.EULER) and len(items) == 1 and not at.scope.has("form:", stem)
    likely = at.scope.has("array", reference.name) or at.scope.has("array", stem, "_")
    if is_unit and at.choose(("shape", stem, "unit"), likely, not likely, cost=0.5):
        at.note(f"{reference.letter.stem} with a subscript is a column of the identity")
        column = (s.Mark(reference.letter.span, ":"), *items)
        return places.entries(at, e.Identity(_free_size(at, reference.letter, "I")), column)
    if reference.letter.stem.lower() in CONSTANT_WORDS:
        hint = "Write the constant out, or compare the derivatives of the two sides."
        raise reference.letter.span.error("an unnamed constant cannot be checked", hint, UnsupportedError)
    return None
