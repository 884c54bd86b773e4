"""The spelling of a derivative as a fraction: its order, and the variables below the line."""

from derive.binding import customs
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.tex import syntax as s


def flattened(item: s.Syntax) -> s.Items:
    """The factors, out of any braces."""
    item = item.items[0] if s.is_braced(item) else item  # type: ignore[attr-defined]
    first, *rest = s.factors_of(item)
    return (*flattened(first), *rest) if s.is_braced(first) else (first, *rest)


def order_of(item: s.Syntax) -> int:
    _, uppers = s.scripts_of(item)
    if not uppers:
        return 1
    if isinstance(uppers[0], s.Numeral) and uppers[0].digits in ("1", "2", "3", "4") and len(uppers) == 1:
        return int(uppers[0].digits)
    raise item.span.error("the order of a derivative must be a number up to 4", "", UnsupportedError)


def is_differential(item: s.Syntax) -> bool:
    core = s.core_of(item)
    is_d = (
        s.is_letter(core, "d", customs.KRONECKER)
        and not isinstance(item, s.Sub)
        and getattr(core, "font", "") in ("", "upright")
    )
    return is_d or s.operator_of(item) == "partial"


def is_derivative(at: Elaborator, item: s.Syntax) -> bool:
    if not isinstance(item, s.Fraction):
        return False
    top, bottom = flattened(item.top), flattened(item.bottom)
    if as_fraction(top) and as_fraction(bottom):
        return False  # a quotient of two derivatives
    if s.operator_of(top[0]) == "partial":
        return True
    if not (is_differential(top[0]) and is_differential(bottom[0]) and len(bottom) > 1):
        return False
    if s.core_of(top[0]) != s.core_of(bottom[0]) and not s.is_letter(s.core_of(bottom[0]), "d"):
        return False
    declared = at.scope.declarations.get((s.stem_of(top[0]), ""))
    if s.is_letter(s.core_of(top[0]), customs.KRONECKER):
        return declared is None and not at.scope.has("compared", customs.KRONECKER)
    return not (declared and declared.axes[0] is not None and isinstance(bottom[0], s.Sup))


def doubt_quotient(at: Elaborator, item: s.Fraction) -> None:
    """In −dy/dx as one fraction, d is hardly a number."""
    first, *rest = flattened(item.bottom)
    is_free = not (at.scope.is_size("d") or "d" in at.scope.forms)
    if is_free and s.is_letter(first, "d") and len(rest) == 1 and s.stem_of(rest[0]) and first in item.top.walk():
        at.doubt(item.span, "this could be a derivative", "Start its numerator with the d, and bracket the rest.")


def as_fraction(items: s.Items) -> s.Items | None:
    """The same items with a leading ∂f/∂x or dy/dx as one fraction."""
    if len(items) < 3:
        return None
    if s.is_mark(items[1], "/") and s.is_braced(items[0]) and s.is_braced(items[2]):
        signs = {s.operator_of(flattened(side)[0]) for side in (items[0], items[2])}
        if signs == {"partial"}:
            return (s.Fraction(items[0].span.to(items[2].span), items[0], items[2]), *items[3:])
    slash = next((place for place, item in enumerate(items[:5]) if s.is_mark(item, "/")), 0)
    if not slash or len(items) < slash + 3 or not (is_differential(items[0]) and is_differential(items[slash + 1])):
        return None
    if s.is_letter(s.core_of(items[0]), customs.KRONECKER):
        return None
    end = slash + 3
    while end + 1 < len(items) and s.operator_of(items[end]) == "partial":
        end += 2
    top, bottom = s.row_of(items[:slash]), s.row_of(items[slash + 1 : end])
    return (s.Fraction(top.span.to(bottom.span), top, bottom), *items[end:])


def as_jacobian(at: Elaborator, items: s.Items) -> s.Items | None:
    """The same items with ∇ for the D of Df(x) or D(f ∘ g)(x), where the functions are declared."""
    if len(items) < 3 or not s.is_letter(items[0], "D") or "D" in at.scope.forms or at.scope.is_defined("D"):
        return None
    letters = [part.stem for part in items[1].walk() if isinstance(part, s.Name)]
    is_map = bool(letters) and all(letter in at.scope.maps for letter in letters) and s.bracket_of(items[2])
    return (s.Operator(items[0].span, "nabla"), *items[1:]) if is_map and not at.scope.is_size("D") else None


def _repeated(item: s.Syntax) -> list[s.Syntax]:
    if isinstance(item, s.Sup) and isinstance(item.script, s.Numeral):
        return [item.base] * order_of(s.Sup(item.span, s.Mark(item.span, ""), item.script))
    return [item]


def variables_below(bottom: s.Items, order: int) -> list[s.Syntax]:
    """The variables, in the order in which they are taken."""
    parts: list[list[s.Syntax]] = [[]]
    for place, item in enumerate(bottom):
        if (
            not is_differential(item)
            or (place and s.core_of(item) != s.core_of(bottom[0]))
            or (place and not parts[-1] and not s.operator_of(item))
        ):
            parts[-1].append(item)
        elif place:
            parts.append([])
    if not all(parts):
        raise bottom[0].span.error("this derivative does not say by what it is taken")
    if len(parts) == 1 and len(parts[0]) == order:
        parts = [[item] for item in parts[0]]
    found = [s.row_of(tuple(part)) for part in parts]
    if len(found) < order:
        found = found * order if isinstance(bottom[0], s.Sup) else [each for item in found for each in _repeated(item)]
    if len(found) != order:
        raise s.row_of(bottom).span.error(f"a derivative of order {order} needs {order} variables")
    # In ∂²L/∂aᵀ∂b, as in ∂²L/∂b∂aᵀ, the rows belong to b.
    return sorted(found, key=lambda item: s.untransposed(item)[1])
