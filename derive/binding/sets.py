"""Read what follows ∈: a space with its sizes and signs, an interval or a few values."""

from dataclasses import dataclass, replace

import sympy

from derive.binding.references import plain_reference
from derive.expressions.sizes import SCALAR, Axes, Size, axis, size
from derive.tex import syntax as s
from derive.tex.limits import MAX_SIZE, past


@dataclass(frozen=True)
class Space:
    axes: Axes | None = None  # None where the set says nothing of the shape
    bounds: tuple[tuple[str, s.Syntax], ...] = ()  # comparisons that a member meets
    values: s.Items = ()
    symmetric: bool = False
    special: str = ""  # "orthogonal" or "simplex"
    whole: bool = False  # its members are integers


def size_of(item: s.Syntax) -> Size:
    """A size such as N, n_1 or p + 1."""
    item = s.unbracketed(item)
    match item:
        case s.Numeral(digits=digits) if digits.isdigit():
            if int(digits) > MAX_SIZE:
                raise past(item.span, "this size", MAX_SIZE)
            return sympy.Integer(digits)
        case s.Terms(items=items, signs=signs) if "±" not in signs:
            return sum(size_of(term) * int(f"{sign}1") for term, sign in zip(items, signs, strict=True))
        case s.Factors(items=items):
            return sympy.Mul(*(size_of(factor) for factor in items if not s.is_mark(factor, "·")))
        case s.Sup(base=base, script=s.Numeral(digits="2")):
            return size_of(base) ** 2
    if reference := plain_reference(item):
        return size(reference.name)
    raise item.span.error("this is not a size", "A size is a letter, a whole number, or a sum such as p + 1.")


def axes_of(script: s.Syntax) -> Axes:
    lengths: list[list[s.Syntax]] = [[]]
    script = s.unbracketed(script)
    for item in s.listed(script):
        factors = s.factors_of(item)
        for place, factor in enumerate(factors):
            if s.is_mark(factor, "×*") or (s.is_letter(factor, "x") and 0 < place < len(factors) - 1):
                lengths.append([])
            else:
                lengths[-1].append(factor)
        lengths.append([])
    if len(lengths) > 3 or not all(lengths[:-1]):
        raise script.span.error(
            "an array has one or two axes", r"Declare a family instead: A_k \in \mathbb{R}^{m \times n}."
        )
    if any(s.is_mark(part, "×") for row in lengths for item in row for part in item.walk()):
        raise script.span.error("this shape needs brackets", r"Write it as in \mathbb{R}^{N \times (p+1)}.")
    sizes = [size_of(s.row_of(tuple(row))) for row in lengths[:-1]]
    if any(length.is_positive is False for length in sizes):
        raise script.span.error("a size is at least 1")
    return axis(sizes[0]), axis(sizes[1]) if sizes[1:] else None


def _sign(signs: str, span: s.Span, definite: bool) -> tuple[tuple[str, s.Syntax], ...]:
    strict = {"": None, "+": False, "++": True, ">0": True, ">=0": False, "^+": True}
    if signs not in strict:
        raise span.error("this set is not known", r"State the sign apart, as in x > 0.")
    relations = ("succeq", "succ") if definite else (">=", ">")
    return () if strict[signs] is None else ((relations[bool(strict[signs])], s.Numeral(span, "0")),)


def space_of(item: s.Syntax) -> Space:
    axes, signs, core = None, "", item
    match item:
        case s.Logic(sign="∖", items=(whole, s.Group(opening="{", items=(s.Numeral() as left_out,)))):
            return replace(found := space_of(whole), bounds=(*found.bounds, ("!=", left_out)))
    while isinstance(core, s.Sub | s.Sup):
        if isinstance(core, s.Sub):
            signs = "".join(
                part.sign if isinstance(part, s.Mark) else getattr(part, "digits", "?") for part in core.items
            )
        elif s.is_mark(core.script, "+"):
            signs = "^+"
        else:
            axes = axes_of(core.script)
        core = core.base
    match core:
        case s.Name(stem="R"):
            return Space(axes or SCALAR, _sign(signs, item.span, False))
        case s.Name(stem="S") if axes and axes[1] in (None, axes[0]):
            return Space((axes[0], axes[0]), _sign(signs, item.span, True), symmetric=True)
        case s.Name(stem="Delta") if not signs.strip("?0123456789"):
            return Space(bounds=_sign("+", item.span, False), special="simplex")
        case s.Factors(items=(s.Name(stem="O"), s.Group(items=(length,)))):
            return Space((axes_of(length)[0],) * 2, special="orthogonal")
        case s.Name(stem="N" | "Z"):
            least = "0" if signs in ("0", ">=0") else "1" if core.stem == "N" or _sign(signs, item.span, False) else ""
            return Space(axes or SCALAR, ((">=", s.Numeral(item.span, least)),) if least else (), whole=True)
        case s.Group(opening="{", items=items, given=()):
            return Space(axes, values=items)
        case s.Group(opening="(" | "[", items=(low, high), closing=closing):
            bounds = ((">" if core.opening == "(" else ">=", low), ("<" if closing == ")" else "<=", high))
            finite = (bound for bound in bounds if not any(s.is_mark(part, "∞") for part in bound[1].walk()))
            return Space(axes, tuple(finite))
    hint = r"Use \mathbb{R}^{m \times n}, an interval such as (0, 1], or values such as \{0, 1\}."
    raise item.span.error("this set is not known", hint)
