"""Superscripts and subscripts as operations: transposes, powers, inverses and entries."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import sympy

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions import building
from derive.old_reading import arithmetic, brackets, constants, places, variables
from derive.old_reading import syntax as s
from derive.old_reading.references import Reference, index_name, reference_of
from derive.printing import label_of

if TYPE_CHECKING:
    from derive.old_reading.elaborator import Elaborator


def _entry_of_result(at: Elaborator, item: s.Syntax) -> s.Syntax | None:
    """A^{-1}_{ij} and Aᵀ_{ij} are entries of the inverse and of the transpose."""
    match item:
        case s.Sup(base=s.Sub(base=base, items=(first, second)), script=script) if (
            s.is_transpose(script) or s.is_inverse(script)
        ) and all(at.scope.is_index(index_name(place)) for place in (first, second)):
            found = reference_of(base)
            if found and "" not in at.scope.forms.get(at.scope.name_of(found[0]), ()):
                return None
            if len(at.read(base).shape) == 2 and (
                s.is_transpose(script) or at.choose(("inverse", item.span), True, False, ambiguous=bool(found))
            ):
                return s.Sub(item.span, s.Group(item.span, "(", (s.Sup(item.span, base, script),)), (first, second))
    return None


def scripted(at: Elaborator, item: s.Syntax) -> e.Expression:
    item = _entry_of_result(at, item) or item
    if found := reference_of(item):
        return _of_letter(at, item, *found)
    match item:
        case s.Sup(base=s.Group(opening="‖") | s.Sub(base=s.Group(opening="‖")) as base, script=script):
            squared = script == s.Numeral(script.span, "2")
            return raised(at, brackets.norm(at, base, squared), script)
        case s.Sup(base=base, script=script):
            return raised(at, at.read(base), script)
        case s.Sub(base=s.Group(opening="‖")):
            return brackets.norm(at, item, False)
        case s.Sub(base=s.Numeral(digits="1"), items=(condition,)) if brackets.is_condition(condition):
            return brackets.indicator(at, condition)
        case s.Sub(base=s.Numeral() as base, items=items):
            return constants.numeral(at, base, items)
        case s.Sub(base=s.Group(opening="(" | "[", items=(inner,)), items=(s.Mark(sign="+"),)):
            return e.Extremum("max", at.read(inner), building.number(0))
        case s.Sub(base=s.Group(opening="⟨") as base, items=(s.Name(stem="F"),)):
            return at.read(base)
        case s.Sub(base=base, items=(s.Chain(relations=("=",)), *_) as points):
            return at.read(s.Evaluated(item.span, base, points))
        case s.Sub(base=base, items=items):
            return places.entries(at, at.read(base), items)
    raise item.span.error("a value was expected here")


def _of_letter(at: Elaborator, item: s.Syntax, reference: Reference, uppers: s.Items) -> e.Expression:
    if reference.letter.stem == "I" and len(reference.slots) == 1 and brackets.is_condition(reference.slots[0].item):
        return brackets.indicator(at, reference.slots[0].item)
    for slot in reference.slots:
        if not reference.letter.accents and any(isinstance(part, s.Chain) for part in slot.item.walk()):
            raise slot.item.span.error("a comparison cannot be part of a name")
    if uppers and reference.name == "e" and _is_exponential(at, reference, uppers[0]):
        value, uppers = arithmetic.elementwise_function(at, "exp", at.read(uppers[0]), item.span), uppers[1:]
    elif _star_transposes(at, reference):
        value = variables.variable(at, replace(reference, marks="")).T
    elif uppers and s.is_mark(uppers[0], "'"):
        primed, later = reference_of(item, primes=True)  # type: ignore[misc]
        is_name = variables.is_known(at, primed) or index_name(item) in at.frame.indices
        if not is_name and _prime_transposes(at, reference, later):
            value = variables.variable(at, reference)
        else:
            value, uppers = variables.variable(at, primed), later
    else:
        value = variables.variable(at, reference)
    for script in uppers:
        value = raised(at, value, script)
    return value


def _is_exponential(at: Elaborator, reference: Reference, script: s.Syntax) -> bool:
    if constants.is_euler(at, reference):
        return not s.is_mark(script, "⊤'")
    if s.is_transpose(script) or isinstance(script, s.Mark | s.Numeral):
        return False
    return not variables.variable(at, reference).is_scalar or not variables.is_known(at, reference)


def _star_transposes(at: Elaborator, reference: Reference) -> bool:
    """A* may be the adjoint of a matrix A, where it is not a name in its own right."""
    declared = at.scope.declarations.get((reference.letter.stem, ""))
    if (
        reference.marks != "*"
        or reference.slots
        or not declared
        or None in declared.axes
        or variables.is_known(at, reference)
    ):
        return False
    return at.choose(("star", reference.name), False, True, ambiguous=True)


def _prime_transposes(at: Elaborator, reference: Reference, later: s.Items) -> bool:
    if at.scope.functions.get(at.scope.key_of(reference)) or (later and s.is_transpose(later[0])):
        return False
    value = variables.variable(at, reference)
    if value.is_scalar and isinstance(value, e.Named):
        hint = r"Write it as \frac{d}{dx}, or declare the primed letter."
        raise reference.letter.span.error("this prime could be a derivative, but by what is not said", hint)
    return not value.is_scalar and at.choose(("prime", reference.name), True, False, cost=2)


def _exponent(at: Elaborator, script: s.Syntax) -> e.Expression:
    match value := at.read(script):
        case e.Negate(e.Number(number, written)):
            return e.Number(-number, written)
        case e.Divide(e.Negate(e.Number(top)), e.Number(bottom)) if bottom != 0:
            return e.Number(-top / bottom)
        case e.Named(body=e.Number() as number) if number.value.is_Integer:
            return number
    return value


def raised(at: Elaborator, base: e.Expression, script: s.Syntax) -> e.Expression:
    as_power = s.is_letter(script, "T") and base.is_scalar and (at.scope.is_size("T") or "T" in at.scope.forms)
    if (s.is_transpose(script) and not as_power) or (
        s.is_letter(script, "t", "H") and base.shape and s.stem_of(script) not in at.scope.forms
    ):
        if isinstance(base, e.Count):
            raise script.span.error(f"{base} is a size here", "Write the array in the font that it was declared in.")
        return building.transpose(base)
    if s.is_mark(script, "'"):
        # A scalar in brackets with a prime is a derivative, unless arrays make it up.
        if (
            base.is_scalar
            and len(base.symbols) == 1
            and (only := next(iter(base.symbols))).is_scalar
            and not only.family
        ):
            return e.Derivative(base, only)
        if base.is_scalar and all(not symbol.shape for symbol in base.symbols):
            raise script.span.error("this prime could be a derivative, but by what is not said", r"Write \frac{d}{dx}.")
        return building.transpose(base)
    if s.is_mark(script, "†+") and len(base.shape) == 2:
        return _pseudoinverse(at, base)
    if s.is_mark(script, "+") and base.is_scalar and not isinstance(base, e.Symbol):
        return e.Extremum("max", base, building.number(0))
    if isinstance(script, s.Mark):
        raise script.span.error(f"chalkproof does not handle the superscript {script.sign} here", "", UnsupportedError)
    if isinstance(script, s.Factors) and s.is_mark(script.items[0], "⊙"):
        return e.Power(base, _exponent(at, script.items[1]))
    return power(at, base, _exponent(at, script), script.span)


def power(at: Elaborator, base: e.Expression, exponent: e.Expression, span: s.Span) -> e.Expression:
    if len(exponent.shape) == 2 and base.shape:
        raise span.error("chalkproof does not handle a matrix as the power of an array", "", UnsupportedError)
    if exponent.shape:
        base, exponent = at.alike((base, exponent))
        return e.Apply("exp", e.Multiply(exponent, e.Apply("log", base)))
    value = exponent.value if isinstance(exponent, e.Number) else None
    if isinstance(base, e.Named) and (undone := _undone(base, value)):
        return undone
    if len(base.shape) == 1 and value == 2 and at.choose(("square", span), False, True, cost=3):
        at.note(f"the square of {base} is that of its norm")
        return e.Power(e.Norm(base), exponent)
    if len(base.shape) < 2:
        return e.Power(base, exponent)
    if arithmetic.is_elementwise(base) and value != -1 and at.sizes.axis(base.rows) != at.sizes.axis(base.cols):
        return e.Power(base, exponent)
    base = at.square(base)
    if value is not None and value.q == 2:
        base, value = _square_root(at, base, span), sympy.Integer(value.p)
    if value is None or not value.is_integer:
        hint = r"For an entrywise power, write ^{\odot p}."
        raise span.error("chalkproof handles whole and half powers of a matrix only", hint, UnsupportedError)
    if value == 0:
        return e.Identity(e.Inverse(base).rows)
    return building.power(base, e.Number(value))


def _undone(named: e.Named, exponent: sympy.Rational | None) -> e.Expression | None:
    """σ² and S⁻¹, where those are what was defined."""
    match named.body, exponent:
        case (e.Apply("sqrt", inner), 2 | 4) | (e.Inverse(inner), -1) if "^" not in named.label and not named.arguments:
            power = -1 if exponent == -1 else 2
            whole = e.Named(
                f"{named.name}_{'inverse' if power < 0 else 'squared'}", inner, (), f"{named.label}^{{{power}}}"
            )
            return e.Power(whole, building.number(2)) if exponent == 4 else whole
    return None


def _square_root(at: Elaborator, matrix: e.Expression, span: s.Span) -> e.Expression:
    inner = matrix.body if isinstance(matrix, e.Named) else matrix
    if isinstance(inner, e.Diag) and len(inner.shape) == 2:
        return e.Diag(e.Apply("sqrt", inner.operand))
    if (
        not isinstance(matrix, e.Symbol | e.Named)
        or matrix.free_indices
        or (isinstance(matrix, e.Named) and matrix.arguments)
    ):
        raise span.error("give this matrix a name before taking its square root", "", UnsupportedError)
    root = e.Symbol(f"{matrix.name}_sqrt", *matrix.axes, label=f"{{{label_of(matrix)}}}^{{1/2}}")
    if root not in at.opaque:
        at.opaque[root] = matrix
        at.implied += [building.relation(root, "succ", 0), e.Relation(matrix, "=", e.MatMul(root, root))]
    return root


def _pseudoinverse(at: Elaborator, matrix: e.Expression) -> e.Expression:
    name = matrix.name if isinstance(matrix, e.Symbol | e.Named) else ""
    for clause in at.scope.hypotheses:
        words = clause.words if isinstance(clause, s.Property) else clause.span.text
        if name and "rank" in words and any(s.is_letter(part, name) for part in clause.walk()):
            rank = at.read(clause.members[-1]) if isinstance(clause, s.Chain) else None
            if "column" in words or rank == building.count(matrix.cols):
                return e.MatMul(e.Inverse(e.MatMul(matrix.T, matrix)), matrix.T)
            if "row" in words or rank == building.count(matrix.rows):
                return e.MatMul(matrix.T, e.Inverse(e.MatMul(matrix, matrix.T)))
    raise UnsupportedError(f"the pseudoinverse of {matrix} is handled only if its full column or row rank is given")


def root(at: Elaborator, item: s.Root) -> e.Expression:
    radicand = at.read(item.radicand)
    if item.degree is None:
        return arithmetic.elementwise_function(at, "sqrt", radicand, item.span)
    return e.Power(radicand, arithmetic.quotient(at, building.number(1), at.read(item.degree)))
