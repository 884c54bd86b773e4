"""Superscripts and subscripts as operations: transposes, powers, inverses and entries."""

from dataclasses import replace

import sympy

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import Reference, index_name, reference_of
from derive.elaboration import arithmetic, brackets, constants, places, reductions, variables
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.errors import ShapeError, UnsupportedError
from derive.expressions import building
from derive.tex import syntax as s


def _entry_of_result(at: Elaborator, item: s.Syntax) -> s.Syntax | None:
    """A^{-1}_{ij} and Aᵀ_{ij} are entries of the inverse and of the transpose. A_{11}^{-1} inverts its block."""
    if not (isinstance(item, s.Sup) and isinstance(item.base, s.Sub) and len(item.base.items) == 2):
        return None
    base, chosen, script = item.base.base, item.base.items, item.script
    is_power, numbered = isinstance(script, s.Numeral), [isinstance(place, s.Numeral) for place in chosen]
    if not (is_power or s.is_transpose(script) or s.is_inverse(script)):
        return None
    if not all(isinstance(place, s.Numeral) or at.scope.is_index(index_name(place)) for place in chosen):
        return None
    whole, own = reference_of(base), reference_of(item)
    if (
        whole
        and own
        and ("" not in at.scope.forms.get(at.scope.name_of(whole[0]), ()) or own[0].name in at.scope.forms)
    ):
        return None
    matrix = at.read(base)
    if len(matrix.shape) < 2 or (is_power and at.sizes.axis(matrix.rows) != at.sizes.axis(matrix.cols)):
        return None
    is_raised_first = script.span.start < chosen[0].span.start
    likely = not is_power and (is_raised_first or not (whole and all(numbered)))
    others = Others.UNUSUAL if is_power or (whole and is_raised_first) else Others.USUAL if whole else Others.NEEDED
    if (likely and s.is_transpose(script)) or at.choose(("inverse", item.span), likely, not likely, others=others):
        return s.Sub(item.span, s.Group(item.span, "(", (s.Sup(item.span, base, script),)), chosen)
    return None


def scripted(at: Elaborator, item: s.Syntax) -> e.Expression:
    item = _entry_of_result(at, item) or item
    lower, bars = s.scripts_of(item)[0], s.core_of(item)
    if (
        isinstance(bars, s.Group)
        and bars.opening == "|"
        and lower
        and not any(isinstance(each, s.Chain) or at.scope.is_index(index_name(each)) for each in lower)
    ):
        if any(not isinstance(each, s.Numeral) and each not in lower for each in s.scripts_of(item)[1]):
            raise item.span.error(
                "these scripts could be of a norm, or bounds", r"Write \big| before bounds.", UnsupportedError
            )
        item = s.with_core(item, replace(bars, opening="‖"))  # |x|₁
    if found := reference_of(item):
        return _of_letter(at, item, *found)
    match item:
        case s.Sup(base=s.Group(opening="‖") | s.Sub(base=s.Group(opening="‖")) as base, script=script):
            squared = script == s.Numeral(script.span, "2")
            return raised(at, brackets.norm(at, base, squared), script)
        case s.Sup(base=s.Sub(base=s.Group(opening="[", items=(body,)), items=lower), script=upper) if _are_bounds(
            at, lower, upper
        ):
            return at.read(s.Evaluated(item.span, body, lower, upper))
        case s.Sup(base=s.Sub(base=s.Group() as body, items=(s.Name() as by,)), script=s.Mark(sign="'")) if (
            not at.scope.is_index(index_name(by))
        ):
            return at.read(s.Factors(item.span, (s.Sub(by.span, s.Operator(by.span, "partial"), (by,)), body)))
        case s.Sup(base=base, script=script):
            if (
                isinstance(script, s.Group)
                and script.opening == "("
                and not isinstance(script.items[0], s.Terms | s.Fraction | s.Factors)
            ):
                at.doubt(script.span, "this could be a power, a label or the order of a derivative")
            return raised(at, at.read(base), script)
        case s.Sub(base=s.Group(opening="‖")):
            return brackets.norm(at, item, False)
        case s.Sub(base=s.Numeral(digits="1"), items=(condition,)) if brackets.is_condition(condition):
            return brackets.indicator(at, condition)
        case s.Sub(base=s.Numeral() as base, items=items):
            return constants.numeral(at, base, items)
        case s.Sub(base=s.Group(opening="(" | "[", items=(inner,)), items=(s.Mark(sign="+"),)):
            return e.Extremum("max", at.read(inner), building.number(0))
        case s.Sub(base=s.Group(opening="⟨", items=(_, _)) as base, items=(s.Name(stem="F"),)):
            return at.read(base)
        case s.Sub(base=s.Group(opening="⟨", items=inner), items=items):
            if len(inner) > 1:
                raise item.span.error("chalkproof does not handle this inner product", "", UnsupportedError)
            mean = s.Sub(item.span, s.Operator(item.span, "expectation"), items)
            return at.read(s.Factors(item.span, (mean, s.Group(item.span, "[", inner))))
        case s.Sub(base=base, items=(s.Chain(relations=("=",)), *_) as points):
            return at.read(s.Evaluated(item.span, base, points))
        case s.Sub(base=base, items=items):
            value = at.read(base)
            own = {index.name: at.current(index) for index in value.free_indices if index.name not in at.frame.indices}
            if not (value.is_scalar and len(items) <= 2 and all(index_name(place) in own for place in items)):
                return places.entries(at, value, items)
            for side, place in reversed(list(enumerate(items))):  # (aᵢⱼ)ᵢⱼ is the array of them all
                value = reductions.stacked(value, own[index_name(place)], vertical=not side)
            return value
    raise item.span.error("a value was expected here")


def _are_bounds(at: Elaborator, lower: s.Items, upper: s.Syntax) -> bool:
    """Whether the scripts of [F]_a^b are bounds, and not an entry and its power."""
    return s.is_mark(upper, "∞") or not (
        s.is_transpose(upper) or s.is_inverse(upper) or any(at.scope.is_index(index_name(part)) for part in lower)
    )


def _of_letter(at: Elaborator, item: s.Syntax, reference: Reference, uppers: s.Items) -> e.Expression:
    if (
        reference.letter.stem in customs.IDENTITY
        and len(reference.slots) == 1
        and brackets.is_condition(reference.slots[0].item)
    ):
        return brackets.indicator(at, reference.slots[0].item)
    for slot in reference.slots:
        if not reference.letter.accents and any(isinstance(part, s.Chain) for part in slot.item.walk()):
            raise slot.item.span.error("a comparison cannot be part of a name", "", UnsupportedError)
    if len(reference.slots) == len(uppers) == 1 and s.is_letter(reference.letter, customs.KRONECKER):
        both = replace(reference.letter, span=item.span), (reference.slots[0].item, uppers[0])
        if all(index_name(place) in customs.PLAIN_INDICES for place in both[1]) and not variables.is_known(
            at, reference
        ):
            return at.read(s.Sub(item.span, *both))  # δᵢʲ
    if uppers and reference.name == customs.EULER and _is_exponential(at, reference, uppers[0]):
        value, uppers = arithmetic.elementwise_function(at, "exp", at.read(uppers[0])), uppers[1:]
    elif _star_transposes(at, reference):
        value = at.variable(replace(reference, marks="")).T
    elif uppers and s.is_mark(uppers[0], "'"):
        primed, later = reference_of(item, primes=True)  # type: ignore[misc]
        is_name = variables.is_known(at, primed) or index_name(item) in at.frame.indices
        if not is_name and _prime_transposes(at, reference, later):
            value = at.variable(reference)
        else:
            value, uppers = at.variable(primed), later
    else:
        value = at.variable(reference)
    for script in uppers:
        value = raised(at, value, script)
    return value


def _is_exponential(at: Elaborator, reference: Reference, script: s.Syntax) -> bool:
    if constants.is_euler(at, reference):
        return not s.is_mark(script, "⊤'")
    if s.is_transpose(script) or isinstance(script, s.Mark | s.Numeral):
        return False
    return not at.variable(reference).is_scalar or not variables.is_known(at, reference)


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
    return at.choose(("star", reference.name), False, True, others=Others.USUAL)


def _prime_transposes(at: Elaborator, reference: Reference, later: s.Items) -> bool:
    if (later and s.is_transpose(later[0])) or at.scope.functions.get(at.scope.key_of(reference)):
        return False
    value = at.variable(reference)
    if value.is_scalar and isinstance(value, e.Named):
        hint = r"Write it as \frac{d}{dx}, or declare the primed letter."
        raise reference.letter.span.error("this prime could be a derivative, but by what is not said", hint)
    if at.scope.has("primed", reference.letter.stem) and not value.is_scalar:
        return at.choose(("primed", reference.name), False, True, others=Others.UNUSUAL)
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


def _is_power(at: Elaborator, base: e.Expression, script: s.Syntax) -> bool:
    """Whether a superscript T is an exponent. A transpose of a number that no array makes up would be no operation."""
    if (
        not (isinstance(script, s.Name) and base.is_scalar)
        or script.font
        or isinstance(base, e.Count)
        or arithmetic.is_zero(base)
    ):
        return False
    if at.scope.is_size(script.stem) or script.stem in at.scope.forms:
        return not any(isinstance(part, e.MatMul | e.Inner) for part in base.walk())
    declared = filter(None, (at.scope.declarations.get((symbol.name, "")) for symbol in base.symbols))
    is_of_arrays = any(symbol.shape for symbol in base.symbols) or any(any(each.axes) for each in declared)
    alike = (s.core_of(part) for part in at.frame.formula.walk() if isinstance(part, s.Sup) and part.script == script)
    turns_others = isinstance(base, e.Symbol) and any(getattr(each, "font", "") in ("bold", "vec") for each in alike)
    if (is_of_arrays and not isinstance(base, e.Entry)) or turns_others:
        return False
    is_guess = any(value == base and key not in at.scope.kinds for key, (_, value) in at.guessed.items())
    if (is_guess and not at.scope.has("alone", script.stem)) or isinstance(base, e.Entry):
        if at.choose(("transposed scalar", script.span), True, False, cost=6):
            raise ShapeError(f"{base} is a scalar, so it has no transpose", shapes=())
        return False
    return True


def raised(at: Elaborator, base: e.Expression, script: s.Syntax) -> e.Expression:
    is_spelt = s.is_letter(script, *customs.TRANSPOSES) and bool(base.shape) and s.stem_of(script) not in at.scope.forms
    if is_spelt and base.rows == base.cols and s.is_letter(script, customs.TIME):
        is_spelt = at.choose(("power", customs.TIME), True, False, others=Others.USUAL)
    if is_spelt or (s.is_transpose(script) and not _is_power(at, base, script)):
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
        if base.is_scalar and (isinstance(base, e.Norm) or all(not symbol.shape for symbol in base.symbols)):
            raise script.span.error("this prime could be a derivative, but by what is not said", r"Write \frac{d}{dx}.")
        return building.transpose(base)
    if s.is_mark(script, "†") and not base.is_scalar and at.choose(("adjoint",), False, True, others=Others.UNUSUAL):
        return building.transpose(base)
    if s.is_mark(script, "†+") and len(base.shape) == 2:
        return e.Operation("pinv", (base,))
    if s.is_mark(script, "†+") and base.shape:
        if s.is_mark(script, "†") or at.choose(("plus", script.span), False, True):
            return e.Operation("pinv", (base,))
        return e.Extremum("max", base, building.number(0))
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
    if value is None and not at.fit(base.rows, base.cols):
        raise span.error(
            "this is no power, since the matrix is not square", "Put a label in brackets.", UnsupportedError
        )
    base = at.square(base)
    if e.Symbol("T") in exponent.symbols and not at.scope.has("given", "T"):
        at.doubt(span, "this T could be a number or a transpose", r"Declare T, or write as in (A^{-1})^T.")
    if value is not None and value.q == 2 and (value.p == 1 or isinstance(e.unfold(base), e.Diag)):
        base, value = _square_root(base), sympy.Integer(value.p)
    if value is None or not value.is_integer:
        return e.Operation("matrix_power", (base, exponent))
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


def _square_root(matrix: e.Expression) -> e.Expression:
    inner = matrix.body if isinstance(matrix, e.Named) else matrix
    if isinstance(inner, e.Diag) and len(inner.shape) == 2:
        return e.Diag(e.Apply("sqrt", inner.operand))
    return e.Operation("sqrtm", (matrix,))


def root(at: Elaborator, item: s.Root) -> e.Expression:
    radicand = at.read(item.radicand)
    if item.degree is None:
        return arithmetic.elementwise_function(at, "sqrt", radicand)
    return e.Operation("root", (radicand, at.read(item.degree)))
