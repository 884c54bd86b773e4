"""SymPy's own expressions keep their value."""

import numpy as np
import pytest
import sympy
from sympy.abc import i, n, p, t, x

import derive
import numeric
from derive import expressions as e
from derive.errors import InputError
from derive.reading import from_sympy

X, w, y = sympy.MatrixSymbol("X", n, p), sympy.MatrixSymbol("w", p, 1), sympy.MatrixSymbol("y", n, 1)


@pytest.mark.parametrize(
    "stock",
    [
        (X * w - y).T * (X * w - y),
        (X.T * X + t * sympy.Identity(p)).I * X.T * y,
        sympy.Trace(X.T * X) / n - sympy.log(sympy.Determinant(X.T * X)),
        sympy.HadamardProduct(y, (X * w).applyfunc(sympy.tanh)),
        sympy.Sum(y[i, 0] ** 2, (i, 0, n - 1)) + X[1, 0],
        sympy.sqrt(t) * sympy.exp(-(t**2) / 2) / (1 + sympy.pi) - sympy.Max(t, 0.25),
        sympy.Matrix([[t, 1], [2, -t]]) ** 2,
    ],
    ids=str,
)
def test_a_stock_expression_keeps_its_value(stock):
    rng = np.random.default_rng(0)
    arrays = {"X": rng.normal(size=(4, 2)), "w": rng.normal(size=2), "y": rng.normal(size=4), "t": 0.7}
    sized = stock.subs({n: 4, p: 2}).doit()
    values = {symbol: sympy.Matrix(arrays[symbol.name]) for symbol in sized.atoms(sympy.MatrixSymbol)}
    exact = sized.subs(values).subs(t, 0.7).doit()
    expected = np.array(exact.as_explicit() if isinstance(exact, sympy.MatrixExpr) else exact, float).squeeze()
    np.testing.assert_allclose(numeric.lambdify(list(arrays), from_sympy(stock))(*arrays.values()), expected)


def test_the_sign_of_a_symbol_becomes_a_hypothesis():
    converted = from_sympy(sympy.log(sympy.Symbol("s", positive=True)))
    assert e.context_of(converted).hypotheses == (derive.relation(derive.scalar("s"), ">", 0),)


def test_a_stock_relation_is_checked():
    assert numeric.check(sympy.Eq((x + 1) ** 2, x**2 + 2 * x + 1)).verdict == "proved"
    assert numeric.check(sympy.Eq((x + 1) ** 2, x**2 + 1)).verdict == "refuted"


@pytest.mark.parametrize(
    "stock", [sympy.I * x, sympy.Function("f")(x), sympy.Integral(x, x), sympy.oo, sympy.true], ids=str
)
def test_what_has_no_node_is_refused(stock):
    with pytest.raises(InputError):
        from_sympy(stock)
