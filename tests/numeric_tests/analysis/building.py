"""Short ways to build claims, and to ask for their verdicts."""

from derive import expressions as e
from derive.expressions.building import as_expression, index, matrix, relation, scalar, vector
from numeric.checking.judging import judge

a, b, c, h, k, n, p, s, t, x, y, z = map(scalar, "abchknpstxyz")
u, v, w, r = vector("u", "d"), vector("v", "d"), vector("w", "d"), vector("r", "N")
A, X = matrix("A", "d", "d"), matrix("X", "N", "d")
i, N = index("i", "N"), e.Count(r.rows)
OO, PI, D = e.Infinity(), e.Pi(), e.Derivative


def undefined(name, *axes):
    function = e.FunctionSymbol(name, *axes)

    def call(*arguments, inverted=False):
        return e.Call(function, tuple(map(as_expression, arguments)), inverted)

    def slope(point):
        variable = e.Symbol("tau", *as_expression(point).axes)
        return e.At(D(call(variable), variable), variable, as_expression(point))

    call.slope, call.has = slope, lambda name: e.HasProperty(function, name)
    return call


f, g, F = undefined("f"), undefined("g"), undefined("F", u.rows)


def fn(name, operand):
    return e.Apply(name, as_expression(operand))


def eq(left, right):
    return relation(left, "=", right)


def ge(left, right):
    return relation(left, ">=", right)


def gt(left, right=0):
    return relation(left, ">", right)


def natural(symbol, least=0):
    return [e.HasProperty(symbol, "integer"), ge(symbol, least)]


def verdict(claim, hypotheses=()):
    result = judge(claim, hypotheses)
    if result.counterexample:
        assert result.counterexample.to_text()
    return str(result.verdict.value) + (f": {result.reason}" if result.verdict.value == "unchecked" else "")


def integral(body, lower=None, upper=None, over=x):
    return e.Integral(
        as_expression(body), over, *(None if end is None else as_expression(end) for end in (lower, upper))
    )


def series(body, lower, upper):
    return e.Series(as_expression(body), k, as_expression(lower), as_expression(upper))


def lim(body, variable, point, side=""):
    return e.Limit(body, variable, as_expression(point), side)


def best(which, body, variables, *constraints):
    return e.Optimum(which, body, variables if isinstance(variables, tuple) else (variables,), constraints)


def choose(top, bottom):
    return e.Operation("binomial", (top, bottom))
