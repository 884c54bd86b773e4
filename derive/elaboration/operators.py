"""The named functions: log, tr, max, 𝔼, Var and the rest, with or without brackets."""

from collections.abc import Callable
from functools import reduce

from derive import expressions as e
from derive.binding import customs
from derive.elaboration import (
    arithmetic,
    brackets,
    derivatives,
    letters,
    places,
    reductions,
    scripts,
    signatures,
)
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.elaboration.probability import moments
from derive.errors import UnsupportedError
from derive.expressions.building import filled, number
from derive.tex import syntax as s


def rescripted(at: Elaborator, value: e.Expression, bracket: s.Syntax) -> e.Expression:
    """Apply to the result of a call the scripts that follow its bracket."""
    lower, uppers = s.scripts_of(bracket)
    is_point = any(isinstance(item, s.Chain) for item in lower)
    if is_point:
        raise bracket.span.error("put a bar before the point at which this is taken", "", UnsupportedError)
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


def _is_in_braces(item: s.Syntax) -> bool:
    """As the author wrote it: the reader, too, puts braces round a binomial coefficient."""
    return s.is_braced(item) and "binom" not in item.span.text[:7]


def _unbracketed_operand(at: Elaborator, name: str, head: s.Syntax, items: s.Items) -> tuple[e.Expression, s.Items]:
    """The operand in log 2π, tr AB or log σ(x) y."""
    length = _run_length(items)
    if length == 1 or s.operator_of(items[0]) or _is_in_braces(items[0]):
        return at.factor(items)
    called = isinstance(s.core_of(items[1]), s.Group) and s.core_of(items[1]).opening == "("  # type: ignore[attr-defined]
    if name in ("trace", "vec", *moments.NAMES):
        is_divided = name in moments.NAMES[1:] and any(s.is_mark(item, "/") for item in items[:length])
        whole = at.choose(
            ("reach", head.span), not is_divided, is_divided, others=Others.USUAL if is_divided else Others.NEEDED
        )
    elif called and length == 2 and signatures.is_call(at, items[0], items[1:]):
        whole = False
    else:
        is_density = isinstance(items[0], s.Fraction) and s.is_letter(s.core_of(items[1]), customs.EULER)
        likely = is_density or not (called or isinstance(items[0], s.Group | s.Fraction))
        whole = at.choose(("reach", head.span), likely, not likely, others=Others.UNUSUAL)
    if not whole:
        return at.factor(items)
    if name != "trace":
        at.note(f"{head.span.text} takes in {s.row_of(items[:length]).span.text}")
    return at.read(s.row_of(items[:length])), items[length:]


def _takes_more(at: Elaborator, name: str, head: s.Syntax, items: s.Items) -> bool:
    """Whether the bracket only starts the operand, as in 𝔼(x − μ)² and tr(X − Y)ᵀ(X − Y)."""
    bracket = s.core_of(items[0])
    assert isinstance(bracket, s.Group)
    lower, uppers = s.scripts_of(items[0])
    if len(bracket.items) > 1 or bracket.given:
        return False
    if bracket.opening != "(":
        is_square = name == "expectation" and isinstance(s.unbracketed(bracket), s.Terms) and bool(uppers)
        return is_square and at.choose(("reach", head.span), False, True, others=Others.UNUSUAL)
    turned = any(s.is_transpose(script) or s.is_mark(script, "'") for script in uppers)
    continued = len(items) > 1 and isinstance(s.core_of(items[1]), s.Group) and _run_length(items) > 1
    if name == "expectation" and isinstance(bracket.items[0], s.Terms) and (uppers or continued):
        return at.choose(("reach", head.span), True, False, others=Others.UNUSUAL)
    if name in ("trace", "det") and _run_length(items) > 1 and (turned or continued):
        return at.choose(("reach", head.span), turned and name == "trace", not (turned and name == "trace"))
    if name == "log" and uppers and not lower and not turned:
        likely = not isinstance(uppers[0], s.Numeral) and not s.is_inverse(uppers[0])
        return at.choose(("reach", head.span), likely, not likely, others=Others.UNUSUAL)
    return False


def applied(at: Elaborator, head: s.Syntax, items: s.Items) -> tuple[e.Expression, s.Items]:
    with at.within(traced=at.frame.traced or s.operator_of(head) in ("trace", "det")), moments.over(at, head):
        return _applied(at, head, items)


def _applied(at: Elaborator, head: s.Syntax, items: s.Items) -> tuple[e.Expression, s.Items]:
    name, (lower, uppers) = s.operator_of(head), s.scripts_of(head)
    if name in ("argmin", "argmax", "arg", "lim", "sup", "inf", "union", "intersection"):
        raise head.span.error(f"chalkproof does not handle {head.span.text} here", "", UnsupportedError)
    if not items or isinstance(items[0], s.Mark):
        raise head.span.error(f"{head.span.text} needs something to apply to", "Put its argument in brackets after it.")
    bracket, rest = s.core_of(items[0]), items[1:]
    if name == "binomial" and any(isinstance(s.unbracketed(each), s.Run) for each in bracket.children):
        raise bracket.span.error("chalkproof does not handle multinomial coefficients", "", UnsupportedError)
    given: s.Items = ()
    bracketed = isinstance(bracket, s.Group) and bracket.opening in ("(", "[", "{", "")
    bracketed &= not s.is_braced(bracket) or _is_in_braces(bracket)
    if bracketed and _takes_more(at, name, head, items):
        length = _run_length(items)
        bracketed, operands, rest = False, [at.read(s.row_of(items[:length]))], items[length:]
        at.note(f"{head.span.text} takes in {s.row_of(items[:length]).span.text}")
    elif isinstance(bracket, s.Group) and bracketed:
        operands, given = [at.read(part) for part in bracket.items], bracket.given
    else:
        operand, rest = _unbracketed_operand(at, name, head, items)
        operands = [operand]
    if name in moments.NAMES:
        if not all(isinstance(script, s.Numeral | s.Terms | s.Mark) or s.is_transpose(script) for script in uppers):
            raise head.span.error(
                "this superscript could name a law", "Write a power after the bracket.", UnsupportedError
            )
        if (
            given
            and isinstance(bracket, s.Group)
            and bracket.separators[0] == ";"
            and (brackets.is_condition(given[0]) or s.stem_of(given[0]) in customs.EVENTS)
        ):
            raise given[0].span.error(
                "after a semicolon, an event could be a condition or a factor", "", UnsupportedError
            )
        value = moments.moment(at, name, operands, lower, given, head.span)
    elif given:
        raise given[0].span.error(f"{head.span.text} takes no condition", "", UnsupportedError)
    else:
        if uppers and s.is_mark(uppers[0], "'") and name in e.FUNCTIONS and len(operands) == 1:
            order = sum(s.is_mark(script, "'") for script in uppers)
            value = derivatives.primed(at, lambda point: e.Apply(name, point), operands[0], order, "z", True)
            return (rescripted(at, value, items[0]) if bracketed else value), rest
        if uppers and s.is_inverse(uppers[0]) and name in e.FUNCTIONS:
            if not (inverse := _INVERSES.get(name)):
                raise head.span.error(f"chalkproof does not handle the inverse of {name}", "", UnsupportedError)
            name, uppers = inverse, uppers[1:]
        value = _function(at, name, operands, lower, head.span)
    for script in uppers:
        entrywise = name in e.FUNCTIONS and not isinstance(value, e.Operation) and not s.is_transpose(script)
        value = e.Power(value, at.read(script)) if entrywise else scripts.raised(at, value, script)
    return (rescripted(at, value, items[0]) if bracketed else value), rest


def _log_sum_exp(operand: e.Expression) -> e.Expression:
    return e.Apply("log", e.Inner(filled(1, operand.axes), e.Apply("exp", operand)))


_OF_ONE: dict[str, Callable[[e.Expression], e.Expression]] = {
    "rank": e.Rank,
    "softmax": e.Softmax,
    "logsumexp": _log_sum_exp,
}
_INVERSES = {
    "sigmoid": "logit", "logit": "sigmoid", "tan": "arctan", "sin": "arcsin", "cos": "arccos", "tanh": "artanh",
    "sinh": "arsinh", "cosh": "arcosh", "normal_cdf": "probit",
}  # fmt: skip


def _function(at: Elaborator, name: str, operands: list[e.Expression], lower: s.Items, span: s.Span) -> e.Expression:
    if lower and name not in ("log", "softmax"):
        raise span.error(f"chalkproof does not handle {name} with a subscript", "", UnsupportedError)
    if name in ("max", "min"):
        loose = [index for index in operands[0].free_indices if index.name not in at.frame.indices]
        if len(operands) == len(loose) == 1 and operands[0].is_scalar:  # max(xᵢ)
            operands = [reductions.stacked(operands[0], at.current(loose[0]))]
        if len(operands) == 1:
            return reductions.extreme_entry(name, operands[0])
        return reduce(lambda left, right: e.Extremum(name, left, right), at.alike(operands))
    if name in e.OPERATORS:
        operands[0] = at.square(operands[0]) if e.OPERATORS[name].slope or name == "eigenvalues" else operands[0]
        return e.Operation(name, tuple(operands if name == "kron" else at.alike(operands)))
    if name == "diag":
        return _diagonal(at, operands, span)
    if len(operands) != 1:
        raise span.error(f"{span.text} takes one argument, not {len(operands)}", "", UnsupportedError)
    operand = operands[0]
    if name == "log" and lower and not s.is_letter(lower[0], customs.EULER):
        base = at.read(s.joined_digits(lower))
        return e.Divide(e.Apply("log", operand), e.Apply("log", base))
    if name == "log" and not lower and "log" in span.text and (other := _unstated_base(at, operand)):
        at.note(f"log has the base {other}")
        return e.Divide(e.Apply("log", operand), e.Apply("log", number(other)))
    if name == "softmax" and operand.is_scalar and operand.free_indices and not lower:
        if len(operand.free_indices) > 1:
            raise span.error("it is not said over which index this softmax is taken", "", UnsupportedError)
        index = at.current(*operand.free_indices)
        return e.Entry(e.Softmax(reductions.stacked(operand, index)), index)
    if name == "softmax" and lower:
        return places.entries(at, e.Softmax(operand), lower)
    if name in ("trace", "det"):
        return (e.Trace if name == "trace" else e.Determinant)(at.square(operand))
    if name == "log" and isinstance(operand, e.Apply) and operand.function == "gamma":
        return e.Apply("loggamma", operand.operand)
    return _OF_ONE[name](operand) if name in _OF_ONE else arithmetic.elementwise_function(at, name, operand)


def _unstated_base(at: Elaborator, operand: e.Expression) -> int:
    """Bits and decades show only in the logarithm of a number. 0 stands for e."""
    is_number = not (operand.symbols or e.size_symbols(operand))
    others = Others.UNUSUAL if is_number else Others.NEEDED
    if (is_number or ("bits",) in at.choices) and at.choose(
        ("bits",), False, True, others=Others.SLOPPY | Others.USUAL
    ):
        return 2
    return at.choose(("base",), 0, 2, 10, others=others) if is_number or ("base",) in at.choices else 0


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
