"""A row of factors: find the calls and the reach of each operator, then multiply."""

from derive import expressions as e
from derive.binding import customs
from derive.binding.usage import limits_of
from derive.elaboration import (
    arithmetic,
    binders,
    calls,
    derivatives,
    differentials,
    holes,
    operators,
    reductions,
    spectra,
)
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.elaboration.probability import information, laws
from derive.errors import InputError, UnsupportedError
from derive.tex import syntax as s

_SIGNS = "·×*/⊙⊘∘⊗"
_LOOSE_SIGNS = "⊙⊘∘⊗"
_OPTIMA = ("min", "max", "argmin", "argmax", "sup", "inf")


def _is_binder(head: s.Syntax) -> bool:
    name = s.operator_of(head)
    return name in ("sum", "prod") or (name in ("lim", *_OPTIMA) and bool(limits_of(head)[0]))


def _bound(at: Elaborator, head: s.Syntax, items: s.Items) -> e.Expression:
    name, body = s.operator_of(head), s.row_of(items)
    if marks := [each for each in s.scripts_of(head)[1] if s.is_mark(each, "'*")]:
        raise marks[0].span.error("it is not known what this mark leaves out or changes", "", UnsupportedError)
    if found := spectra.over_spectrum(at, head, items):
        return found
    if name == "lim":
        return binders.limit(at, head, body)
    if name in _OPTIMA:
        return (reductions.extremum if reductions.is_over_places(at, head, body) else binders.optimum)(at, head, body)
    return (
        binders.series(at, head, body)
        if reductions.runs_over_values(at, head, body)
        else reductions.reduction(at, head, items)
    )


def first_factor(at: Elaborator, items: s.Items) -> tuple[e.Expression, s.Items]:
    """The value of the first factor, with whatever it applies to, and the items that are left."""
    items = differentials.as_fraction(items) or differentials.as_jacobian(at, items) or items
    head, mark, name = items[0], len(at.trail), s.operator_of(items[0])
    extent = 2 if items[1:] and s.bracket_of(items[1]) else 0  # of what a hole would stand for, if that is known
    try:
        if _is_binder(head):
            if not items[1:]:
                raise head.span.error(f"nothing follows this {head.span.text}")
            extent = 1 + (reductions.reach(at, head, items[1:]) if name in ("sum", "prod") else len(items) - 1)
            return _bound(at, head, items[1:extent]), items[extent:]
        if name in ("nabla", "partial") or differentials.is_derivative(at, head):
            extent = 1 if isinstance(head, s.Fraction) and len(differentials.flattened(head.top)) > 1 else len(items)
            return derivatives.derivative(at, items)
        if found := derivatives.differential(at, items):
            return found
        if len(items) > 1 and (
            named := laws.density(at, items) or laws.beta_function(at, items) or information.measure(at, items)
        ):
            return operators.rescripted(at, named[0], items[named[1] - 1]), items[named[1] :]
        if name:
            return operators.applied(at, head, items[1:])
        if len(items) > 1 and (found := calls.called(at, head, items[1:])):
            return found
    except InputError as error:
        located = at.locate(error, head.span.to(items[min(1, len(items) - 1)].span), mark)
        if not (extent and isinstance(error, UnsupportedError)):
            raise located from None
        return holes.hole(at, s.row_of(items[:extent]), located), items[extent:]
    return at.read(head), items[1:]


def product(at: Elaborator, items: s.Items) -> e.Expression:
    span = items[0].span.to(items[-1].span)
    runs: list[list[e.Expression]] = [[]]
    signs: list[s.Mark] = []
    while items:
        if s.is_mark(items[0], _SIGNS) and runs[-1] and items[1:]:
            signs.append(items[0])  # type: ignore[arg-type]
            runs.append([])
            items = items[1:]
        value, items = first_factor(at, items)
        runs[-1].append(value)
    if not signs:
        return arithmetic.side_by_side(at, runs[0], span)
    _widen_last_divisor(at, runs, signs, span)
    # ⊙ binds more loosely than the other signs.
    parts, joins = [arithmetic.side_by_side(at, runs[0], span)], []
    for sign, run in zip(signs, runs[1:], strict=True):
        if sign.sign in _LOOSE_SIGNS:
            joins.append(sign)
            parts.append(arithmetic.side_by_side(at, run, span))
        else:
            parts[-1] = _joined(at, parts[-1], sign, run, span)
    total = parts[0]
    for sign, part in zip(joins, parts[1:], strict=True):
        total = _entry_by_entry(at, total, sign, part)
    return total


def _widen_last_divisor(at: Elaborator, runs: list[list[e.Expression]], signs: list[s.Mark], span: s.Span) -> None:
    """a·b / c·d is (ab/c)d, but its author may have meant ab/(cd)."""
    is_balanced = [each.sign for each in signs] == ["·", "/", "·"]
    if is_balanced and at.choose(("slash", signs[-1].span), False, True, others=Others.UNUSUAL):
        at.note("/ divides by all the factors after it")
        runs[-2:] = [[arithmetic.side_by_side(at, [*runs[-2], *runs[-1]], span)]]
        signs.pop()


def _entry_by_entry(at: Elaborator, left: e.Expression, sign: s.Mark, right: e.Expression) -> e.Expression:
    if sign.sign == "⊗":
        if left.rows and right.rows and not (left.cols or right.cols) and at.choose(("outer",), False, True, cost=3):
            at.note("⊗ is the outer product")
            return e.MatMul(at.current(left), at.current(right).T)
        return e.Operation("kron", (at.current(left), at.current(right)))
    letters = {side.name if isinstance(side, e.Symbol) and side in at.undeclared else "" for side in (left, right)}
    if sign.sign == "∘" and letters <= customs.COMPOSED:
        raise sign.span.error("a composition needs its argument", r"Write it as in (f \circ g)(x).", UnsupportedError)
    if sign.sign == "⊘":
        return e.Divide(*at.alike((left, right)))
    if isinstance(left, e.MatMul) and at.choose(("tight", sign.span), False, True, cost=2):
        return arithmetic.side_by_side(at, (left.left, arithmetic.elementwise(at, left.right, right)), sign.span)
    return arithmetic.elementwise(at, left, right)


def _joined(at: Elaborator, left: e.Expression, sign: s.Mark, run: list[e.Expression], span: s.Span) -> e.Expression:
    if sign.sign == "/":
        if len(run) > 1 and run[0].is_scalar and _divides_by_first(at, left, sign, run):
            return arithmetic.side_by_side(at, (arithmetic.quotient(at, left, run[0]), *run[1:]), span)
        return arithmetic.quotient(at, left, arithmetic.side_by_side(at, run, span))
    right = arithmetic.side_by_side(at, run, span)
    if sign.sign == "·":
        return arithmetic.dotted(at, left, right, sign.span)
    if left.shape and left.axes == right.axes and left.rows != left.cols:
        if sign.sign == "×":
            raise sign.span.error("chalkproof does not handle cross products", r"Use \odot or \cdot.", UnsupportedError)
        return arithmetic.elementwise(at, left, right)
    return arithmetic.side_by_side(at, (left, right), span)


def _divides_by_first(at: Elaborator, left: e.Expression, sign: s.Mark, run: list[e.Expression]) -> bool:
    """Whether a/bc means (a/b)c, as in 1/2 xᵀx, and not a/(bc), as in x²/2σ²."""
    large = any(not value.is_scalar or isinstance(value, e.Sum | e.Norm | e.Apply | e.Add) for value in run[1:]) or any(
        isinstance(value, e.Power) and isinstance(value.base, e.Norm | e.Add) for value in run[1:]
    )
    is_fraction = isinstance(left, e.Number) and isinstance(run[0], e.Number)  # 1/2N and 1/2 x look alike
    tight = at.choose(("slash", sign.span), large, not large, others=Others.USUAL if is_fraction else Others.UNUSUAL)
    at.note(f"/ divides by {run[0]} only" if tight else "/ divides by all the factors after it")
    return tight
