import pickle

import pytest

from derive import expressions as e
from derive.errors import ShapeError
from derive.expressions.building import index, number, relation, scalar, vector
from derive.printing import latex, text

x, y, t, w, i = scalar("x"), scalar("y"), scalar("t"), vector("w", "p"), index("i", "N")
f = e.FunctionSymbol("f")
zero = number(0)


def test_a_bound_is_outside_its_integral():
    integral = e.Integral(x * y, x, zero, x)
    assert integral.symbols == {x, y}
    assert e.substitute(integral, {x: t}) == e.Integral(x * y, x, zero, t)


@pytest.mark.parametrize(
    "bind",
    [
        lambda body: e.Integral(body, x),
        lambda body: e.Series(body, x, zero, e.Infinity()),
        lambda body: e.Limit(body, x, zero),
        lambda body: e.Optimum("min", body, (t, x), (relation(x, ">", y),)),
        lambda body: e.At(body, x, zero),
    ],
)
def test_substitution_captures_nothing(bind):
    changed = e.substitute(bind(x - y), {y: x})
    assert changed.symbols == {x}
    assert changed.body == changed.bound[-1] - x != x - x
    assert pickle.loads(pickle.dumps(changed)) == changed


def test_an_argmin_has_the_shape_of_its_variable():
    assert e.Optimum("argmin", w.T @ w, (w,)).axes == w.axes
    assert e.Optimum("min", w.T @ w, (w,)).is_scalar
    with pytest.raises(ShapeError):
        e.Optimum("min", w, (w,))


@pytest.mark.parametrize(
    ("item", "as_latex", "as_text"),
    [
        (e.Call(f, (i, x)), "f_{i}(x)", "fᵢ(x)"),
        (e.Call(f, (y,), inverted=True), "f^{-1}(y)", "f⁻¹(y)"),
        (e.At(e.Derivative(e.Call(f, (t,)), t), t, x + y), "f'(x + y)", "f'(x + y)"),
        (e.Integral(x + y, x, zero, e.Infinity()), r"\int_{0}^{\infty} (x + y) \, dx", "∫₀^(∞) (x + y) dx"),
        (e.Series(x**t, t, zero, y), r"\sum_{t=0}^{y} x^{t}", "∑ₜ₌₀^y xᵗ"),
        (e.Limit(1 / x, x, zero, "+"), r"\lim_{x \to 0^{+}} \frac{1}{x}", "lim_(x→0⁺) (1/x)"),
        (e.Optimum("argmax", x * y, (x,)) + y, r"(\arg\max_{x} x y) + y", "(argmaxₓ xy) + y"),
        (e.UpTo(x, e.Order(y), "factor", (x,)), r"x \propto O(y)", "x ∝ O(y)"),
    ],
)
def test_printing(item, as_latex, as_text):
    assert (latex(item), text(item)) == (as_latex, as_text)
