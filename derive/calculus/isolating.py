"""Solve an equation that is linear in its unknown, or in one power, exponential, logarithm or inverse of it."""

import contextlib
import functools
from collections.abc import Iterator

import sympy

from derive import expressions as e
from derive.algebra import expand, simplify, solve
from derive.calculus.curvature import holds
from derive.errors import UnsupportedError
from derive.expressions import Context, Expression, Symbol
from derive.expressions.building import filled, number, relation
from derive.proof import domain_conditions

_FUNCTIONS = {"exp": sympy.exp, "log": sympy.log, "sqrt": sympy.sqrt}


def isolated(vanishing: Expression, unknown: Symbol, context: Context) -> Expression | None:
    """The one value at which the expression is zero."""
    for route in (_as_linear, _entry_by_entry, _between_inverses):
        with contextlib.suppress(UnsupportedError):
            found = simplify(e.declared(route(e.declared(vanishing, context), unknown), context))
            if unknown not in found.symbols:
                return found
    return None


def _as_linear(vanishing: Expression, unknown: Symbol) -> Expression:
    if vanishing.axes != unknown.axes:
        raise UnsupportedError("the equation and its unknown differ in shape")
    return solve(vanishing, unknown)


class _Entries:
    """An expression that works entry by entry as a SymPy scalar, with a letter for each part without the unknown."""

    def __init__(self, unknown: Symbol, is_positive: bool = False) -> None:
        self.unknown, self.letter = unknown, sympy.Dummy("x", real=True, positive=is_positive or None)
        self.parts: dict[Expression, sympy.Expr] = {unknown: self.letter}

    def read(self, item: Expression) -> sympy.Expr:
        match item:
            case e.Number(value):
                return value
            case e.Ones() | e.Zeros():
                return sympy.Integer(isinstance(item, e.Ones))
            case e.Add(terms):
                return sympy.Add(*map(self.read, terms))
            case e.Negate(operand):
                return -self.read(operand)
            case e.Multiply(left, right):
                return self.read(left) * self.read(right)
            case e.Divide(top, bottom):
                return self.read(top) / self.read(bottom)
            case e.Power(base, e.Number(value)) if self.unknown in base.symbols:
                return self.read(base) ** value
            case e.Apply(function, operand) if function in _FUNCTIONS:
                return _FUNCTIONS[function](self.read(operand))
            case _ if item == self.unknown or self.unknown not in item.symbols:
                return self.parts.setdefault(item, sympy.Dummy(f"c{len(self.parts):03}", real=True))
            case e.Notation(body=body):
                return self.read(body)
            case e.Apply("sigmoid", operand):
                return 1 / (1 + sympy.exp(-self.read(operand)))
        raise UnsupportedError(f"{item} does not work entry by entry")

    def write(self, formula: sympy.Expr) -> Expression:
        if formula.is_Rational:
            return number(formula)
        if formula.is_Symbol:
            return next(part for part, letter in self.parts.items() if letter == formula)
        if formula is sympy.E:
            return e.Apply("exp", number(1))
        parts = list(map(self.write, formula.args))
        axes = next((part.axes for part in parts if part.shape), (None, None))
        if formula.is_Add:
            return e.Add(tuple(part if part.axes == axes else part * filled(1, axes) for part in parts))
        if formula.is_Mul:
            return functools.reduce(e.Multiply, parts)
        if formula.is_Pow:
            return e.Power(*parts)
        if formula.func in (sympy.exp, sympy.log):
            return e.Apply(formula.func.__name__, parts[0])
        raise UnsupportedError(f"cannot write {formula}")

    def cores(self, formula: sympy.Expr) -> Iterator[tuple[sympy.Expr, sympy.Lambda]]:
        """What the formula may be linear in, each with its inverse."""
        x, y = self.letter, sympy.Dummy("y")
        yield x, sympy.Lambda(y, y)
        if x.is_positive:
            yield x**2, sympy.Lambda(y, sympy.sqrt(y))
        yield sympy.log(x), sympy.Lambda(y, sympy.exp(y))
        for growth in sorted(formula.atoms(sympy.exp), key=str):
            if not (rate := growth.args[0] / x).has(x):
                yield growth, sympy.Lambda(y, sympy.log(y) / rate)


def _entry_by_entry(vanishing: Expression, unknown: Symbol) -> Expression:
    facts = e.context_of(vanishing).hypotheses
    is_positive = holds(relation(unknown, ">", 0), [*facts, *domain_conditions(vanishing)])
    for form in (lambda: vanishing, lambda: expand(vanishing, around=unknown), lambda: expand(vanishing)):
        entries = _Entries(unknown, is_positive)
        try:
            formula = sympy.numer(sympy.together(sympy.expand(entries.read(form()))))
        except UnsupportedError:
            continue
        common, formula = sympy.factor_terms(formula).as_independent(entries.letter, as_Add=False)
        if not common or not any(holds(relation(entries.write(common * side), ">", 0), facts) for side in (1, -1)):
            break  # where that factor vanishes, every value is a solution
        formula = sympy.expand(formula)
        for core, undo in entries.cores(formula):
            linear = formula.subs(core, value := sympy.Dummy("y"))
            if (slope := linear.diff(value)) != 0 and not linear.has(entries.letter) and not slope.has(value):
                root = entries.write(sympy.expand_power_exp(undo(sympy.factor(-linear.subs(value, 0) / slope))))
                if root.axes == unknown.axes or root.is_scalar:
                    return root if root.axes == unknown.axes else root * filled(1, unknown.axes)
    raise UnsupportedError(f"the equation is not linear in any function of {unknown}")


def with_logarithms_undone(value: Expression, unknown: Symbol) -> Expression:
    """exp(−1 − log(s/e)) as 1/s, in a value that is free of the unknown."""
    exponents = (part.operand for part in value.walk() if isinstance(part, e.Apply) and part.function == "exp")
    if not any(getattr(part, "function", "") == "log" for exponent in exponents for part in exponent.walk()):
        return value
    entries = _Entries(unknown)
    return entries.write(sympy.expand(entries.read(value)))


def _between_inverses(vanishing: Expression, unknown: Symbol) -> Expression:
    """aM⁻¹ − M⁻¹CM⁻¹ is linear in M once multiplied by it from both sides; C − aM⁻¹ is linear in M⁻¹."""
    if unknown.rows is None or unknown.rows != unknown.cols:
        raise UnsupportedError(f"{unknown} is not square")
    context = e.context_of(vanishing)
    with contextlib.suppress(UnsupportedError):
        return solve(expand(e.declared(unknown @ vanishing @ unknown, context), around=unknown), unknown)
    inverse = e.fresh(unknown, vanishing.symbols)
    known = Context(hypotheses=(*context.hypotheses, relation(inverse, "succ", 0)))
    return e.Inverse(
        solve(simplify(e.declared(e.substitute(vanishing, {unknown: e.Inverse(inverse)}), known)), inverse)
    )
