"""φ(x_n), where only the shape of φ's values is known: a symbol of its own for each argument."""

from derive import expressions as e
from derive.binding.references import Reference
from derive.binding.usage import names_in
from derive.elaboration import places
from derive.elaboration.context import Elaborator
from derive.expressions.names import default_label
from derive.tex import syntax as s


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
    return at.variable(declared.reference) if at.fit(declared.axes[1], value.rows) else None


def feature(at: Elaborator, reference: Reference, bracket: s.Group) -> e.Expression | None:
    scope, usual = at.scope, reference.split(at.scope.is_index)
    function = usual.bare
    declared = scope.maps.get(function.name)
    if not (declared and declared.is_family) or len(bracket.children) > 1 or scope.has("computed", function.name):
        return None
    if any(scope.has("variable", name) for name in names_in(bracket)):
        return None
    point = at.read(bracket.items[0])
    if (found := _name_and_places(point)) is None:
        return None
    name, chosen = found
    family = [at.sizes.size((function.name, name, place)) for place in range(len(chosen))]
    for place, along in zip(chosen, family, strict=True):
        if isinstance(place, e.Index):
            at.fit(place.size, along)
    axes = at.sizes.axes(declared.values)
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
    return places.entries(at, value, usual.places)
