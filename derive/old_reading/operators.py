"""The named functions: log, tr, max, 𝔼, Var and the rest, with or without brackets."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.building import filled, number
from derive.old_reading import (
    arithmetic,
    brackets,
    calls,
    derivatives,
    letters,
    places,
    products,
    reductions,
    scripts,
    statements,
)
from derive.old_reading import syntax as s

if TYPE_CHECKING:
    from derive.old_reading.elaborator import Elaborator

MOMENTS = ("expectation", "var", "cov", "corr", "sd")


def rescripted(at: Elaborator, value: e.Expression, bracket: s.Syntax) -> e.Expression:
    """Apply to the result of a call the scripts that follow its bracket."""
    lower, uppers = s.scripts_of(bracket)
    value = places.entries(at, value, lower)
    for script in uppers:
        value = scripts.raised(at, value, script)
    return value


def _run_length(items: s.Items) -> int:
    """How many factors come before the next function or sign."""
    for place, item in enumerate(items):
        divides = s.is_mark(item, "/") and place + 1 < len(items) and not s.operator_of(items[place + 1])
        if place and (
            s.operator_of(item) or (isinstance(item, s.Mark) and not divides) or letters.is_moment_letter(item)
        ):
            return place
    return len(items)


def _unbracketed_operand(at: Elaborator, name: str, head: s.Syntax, items: s.Items) -> tuple[e.Expression, s.Items]:
    """The operand in log 2π, tr AB or log σ(x) y."""
    length = _run_length(items)
    if length == 1 or s.operator_of(items[0]) or s.is_braced(items[0]):
        return products.first_factor(at, items)
    called = isinstance(s.core_of(items[1]), s.Group) and s.core_of(items[1]).opening == "("  # type: ignore[attr-defined]
    if name in ("trace", *MOMENTS):
        whole = at.choose(("reach", head.span), True, False)
    elif called and length == 2 and calls.is_call(at, items[0], items[1:]):
        whole = False
    else:
        likely = not (called or isinstance(items[0], s.Group | s.Fraction))
        whole = at.choose(("reach", head.span), likely, not likely, ambiguous=True)
    if not whole:
        return products.first_factor(at, items)
    if name != "trace":
        at.note(f"{head.span.text} takes in {s.row_of(items[:length]).span.text}")
    return at.read(s.row_of(items[:length])), items[length:]


def _takes_more(at: Elaborator, name: str, head: s.Syntax, items: s.Items) -> bool:
    """Whether the bracket only starts the operand, as in 𝔼(x − μ)² and tr(X − Y)ᵀ(X − Y)."""
    bracket = s.core_of(items[0])
    assert isinstance(bracket, s.Group)
    if len(bracket.items) > 1 or bracket.given or bracket.opening != "(":
        return False
    lower, uppers = s.scripts_of(items[0])
    turned = any(s.is_transpose(script) or s.is_mark(script, "'") for script in uppers)
    continued = len(items) > 1 and isinstance(s.core_of(items[1]), s.Group) and _run_length(items) > 1
    if name == "expectation" and isinstance(bracket.items[0], s.Terms) and (uppers or continued):
        return at.choose(("reach", head.span), True, False, ambiguous=True)
    if name in ("trace", "det") and _run_length(items) > 1 and (turned or continued):
        return at.choose(("reach", head.span), turned and name == "trace", not (turned and name == "trace"))
    if name == "log" and uppers and not lower and not turned:
        likely = not isinstance(uppers[0], s.Numeral) and not s.is_inverse(uppers[0])
        return at.choose(("reach", head.span), likely, not likely, ambiguous=True)
    return False


def applied(at: Elaborator, head: s.Syntax, items: s.Items) -> tuple[e.Expression, s.Items]:
    name, (lower, uppers) = s.operator_of(head), s.scripts_of(head)
    if name in ("argmin", "argmax", "arg", "lim", "sup", "inf", "int", "vec"):
        what = {"int": "integrals", "lim": "limits", "vec": "vec"}.get(name, "the optimum over a variable")
        hint = "To find where a loss is least, call minimise." if "min" in name else ""
        raise head.span.error(f"chalkproof does not handle {what}", hint, UnsupportedError)
    if name in ("max", "min") and lower and items:
        return reductions.extremum(at, head, items)
    if not items or isinstance(items[0], s.Mark):
        raise head.span.error(f"{head.span.text} needs something to apply to", "Put its argument in brackets after it.")
    bracket, rest = s.core_of(items[0]), items[1:]
    given: s.Items = ()
    bracketed = isinstance(bracket, s.Group) and bracket.opening in ("(", "[", "{", "")
    if bracketed and _takes_more(at, name, head, items):
        length = _run_length(items)
        bracketed, operands, rest = False, [at.read(s.row_of(items[:length]))], items[length:]
        at.note(f"{head.span.text} takes in {s.row_of(items[:length]).span.text}")
    elif isinstance(bracket, s.Group) and bracketed:
        operands, given = [at.read(part) for part in bracket.items], bracket.given
    else:
        operand, rest = _unbracketed_operand(at, name, head, items)
        operands = [operand]
    if name in MOMENTS:
        value = _moment(at, name, operands, lower, given, head.span)
    elif given:
        raise given[0].span.error(f"{head.span.text} takes no condition")
    else:
        if uppers and s.is_mark(uppers[0], "'") and name in e.FUNCTIONS and len(operands) == 1:
            order = sum(s.is_mark(script, "'") for script in uppers)
            value = derivatives.primed(at, lambda point: e.Apply(name, point), operands[0], order, "z", True)
            return (rescripted(at, value, items[0]) if bracketed else value), rest
        if uppers and s.is_inverse(uppers[0]) and name in ("sigmoid", "logit", "tan", "sin", "cos", "tanh"):
            if not (inverse := {"sigmoid": "logit", "logit": "sigmoid", "tan": "arctan"}.get(name)):
                raise head.span.error(f"chalkproof does not handle the inverse of {name}", "", UnsupportedError)
            name, uppers = inverse, uppers[1:]
        value = _function(at, name, operands, lower, head.span)
    for script in uppers:
        entrywise = name in e.FUNCTIONS and not s.is_transpose(script)
        value = e.Power(value, at.read(script)) if entrywise else scripts.raised(at, value, script)
    return (rescripted(at, value, items[0]) if bracketed else value), rest


def _log_sum_exp(operand: e.Expression) -> e.Expression:
    return e.Apply("log", e.Inner(filled(1, operand.axes), e.Apply("exp", operand)))


_OF_ONE: dict[str, Callable[[e.Expression], e.Expression]] = {
    "rank": e.Rank,
    "softmax": e.Softmax,
    "logsumexp": _log_sum_exp,
    "sech": lambda operand: e.Divide(number(1), e.Apply("cosh", operand)),
    "factorial": lambda operand: e.Apply("exp", e.Apply("loggamma", e.Add((operand, filled(1, operand.axes))))),
    "gamma": lambda operand: e.Apply("exp", e.Apply("loggamma", operand)),
}


def _function(at: Elaborator, name: str, operands: list[e.Expression], lower: s.Items, span: s.Span) -> e.Expression:
    if name in ("max", "min"):
        if len(operands) == 1:
            return reductions.extreme_entry(name, operands[0])
        return reduce(lambda left, right: e.Extremum(name, left, right), at.alike(operands))
    if name == "diag":
        return _diagonal(at, operands, span)
    if len(operands) != 1:
        raise span.error(f"{span.text} takes one argument, not {len(operands)}")
    operand = operands[0]
    if name == "log" and lower and not s.is_letter(lower[0], "e"):
        digits = "".join(getattr(item, "digits", "?") for item in lower)
        base = at.read(s.Numeral(span, digits) if digits.isdigit() else s.row_of(lower))
        return e.Divide(e.Apply("log", operand), e.Apply("log", base))
    if name == "softmax" and lower:
        return places.entries(at, e.Softmax(operand), lower)
    if lower and name != "log":
        raise span.error(f"{name} takes no subscript")
    if name in ("trace", "det"):
        return (e.Trace if name == "trace" else e.Determinant)(at.square(operand))
    if name == "log" and isinstance(operand, e.Apply) and getattr(operand.operand, "function", "") == "loggamma":
        return operand.operand if operand.function == "exp" else e.Apply(name, operand)
    return _OF_ONE[name](operand) if name in _OF_ONE else arithmetic.elementwise_function(at, name, operand, span)


def _diagonal(at: Elaborator, operands: list[e.Expression], span: s.Span) -> e.Expression:
    if len(operands) > 1 and any(len(operand.shape) == 2 for operand in operands):
        places = range(len(operands))
        return brackets.block(
            at, [[operands[row] if row == col else number(0) for col in places] for row in places], span
        )
    operand = brackets.block(at, [operands], span)
    if operand.is_scalar and len(operand.free_indices) == 1:
        operand = reductions.stacked(operand, at.current(*operand.free_indices))
    operand = operand.operand if isinstance(operand, e.Transpose) and len(operand.shape) == 1 else operand
    if len(operand.shape) < 2:
        return e.Diag(operand) if operand.shape else operand
    diagonal = e.Diag(at.square(operand))
    return e.Diag(diagonal) if at.choose(("diagonal", span), False, True) else diagonal


def _moment(
    at: Elaborator, name: str, operands: list[e.Expression], lower: s.Items, given: s.Items, span: s.Span
) -> e.Expression:
    if len(operands) not in {"cov": (1, 2), "corr": (2,)}.get(name, (1,)):
        raise span.error(f"{span.text} does not take {len(operands)} arguments")
    for condition in given:
        if isinstance(condition, s.Chain):
            raise condition.span.error("chalkproof does not handle conditioning on an event", "", UnsupportedError)
        at.conditioned |= at.read(condition).symbols
    for operand in operands:
        at.moments.append((operand, bool(given), span))
        named = {part.stem for item in lower for part in _averaged(item).walk() if isinstance(part, s.Name)}
        if not any(isinstance(item, s.Chain) for item in lower):
            named -= {"theta", "mu", "beta"}  # 𝔼_θ names the law's parameter
        at.averaged += [(symbol, operand) for symbol in operand.symbols if symbol.name in named]
    for law in lower:
        if isinstance(law, s.Chain) and any(s.is_letter(part, "N") for part in law.members[-1].walk()):
            at.implied += statements.statements_of(at, law)
    if name == "expectation":
        return e.Expectation(operands[0])
    if any(len(operand.shape) == 2 for operand in operands):
        raise span.error("chalkproof does not handle the variance of a matrix", "", UnsupportedError)
    first, last = (operand if operand.cols is None else operand.T for operand in (operands[0], operands[-1]))
    if name in ("var", "cov"):
        return e.Covariance(first, last)
    deviations = [e.Apply("sqrt", e.Covariance(operand, operand)) for operand in operands]
    if not (first.is_scalar and last.is_scalar):
        raise span.error(f"chalkproof handles {span.text} of scalars only", "", UnsupportedError)
    return (
        deviations[0] if name == "sd" else arithmetic.quotient(at, e.Covariance(first, last), e.Multiply(*deviations))
    )


def _averaged(subscript: s.Syntax) -> s.Syntax:
    """The variables in the subscript of 𝔼_{x ∼ p} or 𝔼_{q(z)}."""
    if isinstance(subscript, s.Chain):
        return subscript.members[0]
    return s.Group(subscript.span, "", subscript.items) if isinstance(subscript, s.Group) else subscript
