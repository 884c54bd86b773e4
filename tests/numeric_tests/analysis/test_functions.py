import pytest

from derive import expressions as e
from derive.expressions.building import exp, log, norm
from numeric.checking.judging import judge
from tests.numeric_tests.analysis.building import (
    A,
    D,
    F,
    N,
    X,
    a,
    b,
    c,
    eq,
    f,
    fn,
    g,
    ge,
    gt,
    i,
    r,
    t,
    u,
    v,
    verdict,
    w,
    x,
    y,
)

average = (f(a) + 4 * f((a + b) / 2) + f(b)) / 6
mixed = [gt(t), gt(1, t)]

PAIRS = {
    "no function is linear": (eq(f(a + b), f(b + a)), eq(f(a + b), f(a - b) + f(2 * b)), []),
    "chain": (eq(D(f(g(x)), x), f.slope(g(x)) * g.slope(x)), eq(D(f(g(x)), x), f.slope(x) * g.slope(x)), []),
    "quotient": (
        eq(D(f(x) / g(x), x), (f.slope(x) * g(x) - f(x) * g.slope(x)) / g(x) ** 2),
        eq(D(f(x) / g(x), x), (f.slope(x) * g(x) + f(x) * g.slope(x)) / g(x) ** 2),
        [],
    ),
    "total derivative": (
        eq(D(f(t**2, g(t)), t), e.At(e.At(2 * t * D(f(x, y), x) + D(f(x, y), y) * g.slope(t), x, t**2), y, g(t))),
        eq(D(f(t**2, g(t)), t), e.At(e.At(2 * t * D(f(x, y), x), x, t**2), y, g(t))),
        [],
    ),
    "mixed partials": (eq(D(D(f(x, y), x), y), D(D(f(x, y), y), x)), eq(D(D(f(x, y), x), y), D(D(f(y, x), y), x)), []),
    "affine argument": (eq(D(f(A @ u), u), A.T @ f.slope(A @ u)), eq(D(f(A @ u), u), A @ f.slope(A @ u)), []),
    "Hessian": (eq(D(D(f(u), u), u), D(D(f(u), u), u).T), eq(D(F(u), u), D(F(u), u).T), []),
    "Jacobian": (
        eq(D(norm(F(u)) ** 2, u), 2 * D(F(u), u).T @ F(u)),
        eq(D(norm(F(u)) ** 2, u), 2 * D(F(u), u) @ F(u)),
        [],
    ),
    "family": (
        eq(D(e.Sum(f(i, w), i), w), e.Sum(D(f(i, w), w), i)),
        eq(e.Sum(f(i, w), i), N * f(1, w)),
        [],
    ),
    "likelihood": (
        eq(log(e.Product(f(r[i], t), i)), e.Sum(log(f(r[i], t)), i)),
        eq(log(e.Product(f(r[i], t), i)), e.Product(log(f(r[i], t)), i)),
        [gt(f(r[i], t))],
    ),
    "inverse": (eq(f(f(y, inverted=True)), y), eq(f(y, inverted=True), 1 / f(y)), []),
    "slope of the inverse": (
        eq(D(f(y, inverted=True), y), 1 / f.slope(f(y, inverted=True))),
        eq(D(f(y, inverted=True), y), 1 / f.slope(y)),
        [],
    ),
    "at a stationary point": (eq(D(exp(f(w)), w), 0), eq(D(f(w) * g(w), w), 0), [eq(D(f(w), w), 0)]),
    "linear": (eq(F(a * u + v), a * F(u) + F(v)), eq(F(u * v), F(u) * F(v)), [F.has("linear")]),
    "affine": (eq(f(a) + f(b), 2 * f((a + b) / 2)), eq(f(a) + f(b), f(a + b)), [f.has("affine")]),
    "convex": (
        ge(t * f(u) + (1 - t) * f(v), f(t * u + (1 - t) * v)),
        ge(f(u) + f(v), f(u + v)),
        [f.has("convex"), *mixed],
    ),
    "tangent": (
        ge(f(x) + f.slope(x) * (y - x), f(y)),
        ge(f(x) + f.slope(y) * (y - x), f(y)),
        [f.has("concave")],
    ),
    "increasing": (ge(f(x + y**2), f(x)), ge(f(2 * x), f(x)), [f.has("increasing")]),
    "odd": (eq(f(x) + f(-x), 0), eq(f(x), f(-x)), [f.has("odd")]),
    "a factor": (
        e.UpTo(exp(-((x - a) ** 2)), exp(2 * a * x - x**2), "factor", (x,)),
        e.UpTo(exp(-((x - a) ** 2)), exp(a * x - x**2), "factor", (x,)),
        [],
    ),
    "a term": (
        e.UpTo(norm(X @ w - r) ** 2, norm(X @ w) ** 2 - 2 * r.T @ X @ w, "term", (w,)),
        e.UpTo(norm(X @ w - r) ** 2, norm(X @ w) ** 2 - 2 * r.T @ X @ w, "term", (r,)),
        [],
    ),
    "on its domain": (
        e.UpTo(t**a * t * b, t ** (a + 1), "factor", (t,)),
        e.UpTo(t**a * t * b, t**a, "factor", (t,)),
        mixed,
    ),
    "parallel": (e.UpTo(a * A @ u, A @ u, "factor", ()), e.UpTo(A @ u, u, "factor", ()), []),
    "over an index": (
        e.UpTo(e.Softmax(r)[i], exp(r[i]), "factor", (i,)),
        e.UpTo(e.Softmax(r)[i], r[i], "factor", (i,)),
        [],
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_the_true_claim_is_proved_and_its_twin_refuted(name):
    true, false, given = PAIRS[name]
    assert (verdict(true, given), verdict(false, given)) == ("proved", "refuted")


def test_a_convex_function_need_not_be_strictly_so():
    assert verdict(gt(f(x - 1) + f(x + 1), 2 * f(x)), [f.has("convex")]) == "refuted"
    assert verdict(gt(f(x - 1) + f(x + 1), 2 * f(x)), [f.has("strictly_convex")]) == "tested"


def test_a_hypothesis_that_may_be_meant_everywhere_refutes_nothing():
    lipschitz = ge(c * fn("abs", x - y), fn("abs", f.slope(x) - f.slope(y)))
    descent = ge(f(x) + f.slope(x) * (y - x) + c / 2 * (y - x) ** 2, f(y))
    assert "at that point alone" in verdict(descent, [lipschitz])


def test_a_counterexample_shows_the_values_of_the_function():
    text = judge(eq(f(a + b), f(a) + f(b)), []).counterexample.to_text()
    assert "f(a + b) = " in text
    assert "coefficient" not in text


def test_a_tied_symbol_is_not_taken_for_a_constant():
    assert verdict(e.UpTo(y * x, x, "factor", (x,)), [eq(y, 2 * x + 1)]).startswith("unchecked: y = 2x + 1 ties")
