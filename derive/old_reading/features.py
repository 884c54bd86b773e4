"""φ(x_n), where only the shape of φ's values is known: a symbol of its own for each argument."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive import expressions as e
from derive.expressions.names import default_label
from derive.old_reading import places, variables
from derive.old_reading import syntax as s
from derive.old_reading.references import Reference

if TYPE_CHECKING:
    from derive.old_reading.elaborator import Elaborator


def _name_and_places(point: e.Expression) -> tuple[str, tuple] | None:
    match point.body if isinstance(point, e.Named) and not point.arguments else point:
        case e.Symbol(name=name):
            return name, ()
        case e.Member(e.Symbol(name=name), chosen) | e.Named(name, _, chosen):
            is_indexed = len(chosen) <= 2 and all(isinstance(place, e.Index | e.Number) for place in chosen)
            return (name, chosen) if is_indexed else None
        case e.Entry(e.Symbol(name=name), row, col) if point.is_scalar:
            return name, tuple(filter(None, (row, col)))
    return None


def _design_matrix(at: Elaborator, name: str, value: e.Expression) -> e.Expression | None:
    """The declared Φ whose rows the φ(x_n) are."""
    declared = at.scope.declarations.get((name.capitalize(), ""))
    if declared is None or at.scope.is_defined(name.capitalize()) or None in (*declared.axes, value.rows):
        return None
    return variables.variable(at, declared.reference) if at.fit(declared.axes[1], value.rows) else None


def feature(at: Elaborator, reference: Reference, bracket: s.Group) -> e.Expression | None:
    scope, usual = at.scope, reference.split(at.scope.is_index)
    function = variables.bare(usual)
    is_customary = scope.document and function.letter.stem in ("phi", "varphi") and function.name not in scope.forms
    if not (function.name in scope.maps or is_customary) or len(bracket.children) > 1:
        return None
    point = at.read(bracket.items[0])
    if (found := _name_and_places(point)) is None:
        return None
    name, chosen = found
    family = [at.sizes.size((function.name, name, place)) for place in range(len(chosen))]
    for place, along in zip(chosen, family, strict=True):
        if isinstance(place, e.Index):
            at.fit(place.size, along)
    axes = at.sizes.axes(scope.maps.get(function.name) or (at.sizes.size((function.name, "values")), None))
    subscripts = ("", "_{#1}", "_{#1#2}")[len(chosen)]
    label = f"{function.label}({default_label(name, not point.is_scalar)}{subscripts})"
    own = f"{function.name}_{name}{'_i' * len(chosen)}"
    symbol = e.Symbol(own, *axes, tuple(map(at.sizes.resolved, family)), label)
    value = e.Member(symbol, tuple(map(at.current, chosen))) if chosen else symbol
    if len(chosen) == 1 and (matrix := _design_matrix(at, function.name, value)):
        at.fit(family[0], matrix.rows)
        at.note(f"{value} is a row of {matrix}")
        row = at.current(chosen[0])
        value = e.Named(own, e.Entry(matrix, row, None).T, (row,), label)
    at.opaque |= dict.fromkeys(value.symbols, point)
    return places.entries(at, value, usual.places)
