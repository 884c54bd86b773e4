import pytest

from derive import expressions as e
from derive.expressions.building import det, exp, inverse, log, matrix, norm, ones, relation, trace, vector
from tests.numeric_tests.analysis.building import (
    A,
    N,
    X,
    a,
    b,
    best,
    c,
    eq,
    f,
    fn,
    ge,
    gt,
    i,
    p,
    r,
    s,
    t,
    v,
    verdict,
    w,
    x,
    y,
    z,
)

one, definite = ones(A.rows), relation(A, "succ", 0)
total, squares = e.Sum(r[i], i), e.Sum((r[i] - a) ** 2, i)
error, ridge = norm(X @ w - r) ** 2, X.T @ X + a * e.Identity(A.rows)
q, S = vector("q", "N"), matrix("S", "d", "d")
simplex = eq(e.Sum(q[i], i), 1)
logistic = e.Sum(log(1 + exp(-r[i] * (X[i, :] @ w))), i)

# The subject, its value, a wrong one, and the hypotheses.
PROVED = {
    "mean": (best("argmin", squares, a), total / N, total, []),
    "least value": (best("min", a * x**2 + b * x + c, x), c - b**2 / (4 * a), c - b**2 / (2 * a), [gt(a)]),
    "too high": (best("min", (x - a) ** 2 + x**2, x), a**2 / 2, a**2, []),
    "least squares": (best("argmin", error, w), inverse(X.T @ X) @ X.T @ r, X.T @ r, []),
    "ridge": (best("argmin", error + a * norm(w) ** 2, w), inverse(ridge) @ X.T @ r, ridge @ X.T @ r, [gt(a)]),
    "conjugate": (
        best("max", v.T @ w - w.T @ A @ w / 2, w),
        v.T @ inverse(A) @ v / 2,
        v.T @ inverse(A) @ v,
        [definite],
    ),
    "rate": (best("argmax", N * log(t) - t * total, t, gt(t)), N / total, total / N, [gt(r[i])]),
    "variance": (
        best("argmax", -N / 2 * log(t) - squares / (2 * t), t, gt(t)),
        squares / N,
        squares / (N - 1),
        [],
    ),
    "probability": (best("argmax", a * log(p) + b * log(1 - p), p), a / (a + b), a / b, [gt(a), gt(b)]),
    "raw likelihood": (best("argmax", e.Product(t * exp(-t * r[i]), i), t, gt(t)), N / total, 1 / total, [gt(r[i])]),
    "least variance": (
        best("min", w.T @ A @ w, w, eq(one.T @ w, 1)),
        1 / (one.T @ inverse(A) @ one),
        1 / (one.T @ A @ one),
        [definite],
    ),
    "least norm": (
        best("argmin", norm(w) ** 2, w, eq(X @ w, r)),
        X.T @ inverse(X @ X.T) @ r,
        X.T @ (X @ X.T) @ r,
        [eq(e.Rank(X), N)],
    ),
    "mixture weights": (best("argmax", e.Sum(r[i] * log(q[i]), i), q, simplex), r / total, r / N, [gt(r[i])]),
    "a scale and a term": (
        best("argmin", error / 2 + c, w),
        best("argmin", norm(X @ v - r) ** 2, v),
        best("argmin", error + norm(w) ** 2, w),
        [],
    ),
    "the weight of a penalty": (
        best("argmin", logistic / N + a * norm(w) ** 2, w),
        best("argmin", logistic + N * a * norm(w) ** 2, w),
        best("argmin", logistic + a * norm(w) ** 2, w),
        [gt(a)],
    ),
    "negative log-likelihood": (
        best("argmax", e.Product(f(r[i], t), i), t),
        best("argmin", -e.Sum(log(f(r[i], t)), i), t),
        best("argmin", e.Sum(log(f(r[i], t)), i), t),
        [f.has("positive")],
    ),
    "a Gaussian likelihood": (
        best("argmax", e.Product(exp(-((r[i] - X[i, :] @ w) ** 2) / (2 * s**2)) / s, i), w),
        best("argmin", error, w),
        best("argmax", error, w),
        [gt(s)],
    ),
    "without the square": (
        best("argmin", norm(X @ w - r), w),
        best("argmin", error, w),
        best("argmin", norm(w), w),
        [],
    ),
    "any function": (best("argmax", f(w), w), best("argmin", c - 2 * f(w), w), best("argmax", f(2 * w), w), []),
    "a value of any function": (
        best("min", 2 * f(x) + c, x),
        c - 2 * best("max", -f(y), y),
        best("min", f(x), x) + c,
        [],
    ),
    "a class": (best("argmax", e.Softmax(r)[i], i), best("argmax", r[i], i), best("argmin", r[i], i), []),
}

TESTED = {
    "soft threshold": (
        best("argmin", (x - z) ** 2 / 2 + a * fn("abs", x), x),
        fn("sign", z) * fn("relu", fn("abs", z) - a),
        fn("sign", z) * fn("relu", fn("abs", z) - a / 2),
        [gt(a)],
    ),
    "in d dimensions": (
        best("argmin", norm(w - v) ** 2 / 2 + a * norm(w, 1), w),
        fn("sign", v) * fn("relu", fn("abs", v) - a * one),
        v - a * fn("sign", v),
        [gt(a)],
    ),
    "projection": (best("argmin", norm(q - r) ** 2, q, ge(q[i], 0)), fn("relu", r), r, []),
    "a bound": (best("min", (x - a) ** 2, x, ge(x, 0)), fn("relu", -a) ** 2, 0, []),
    "entropy": (best("max", -e.Sum(q[i] * log(q[i]), i), q, simplex), log(N), N, []),
    "dual norm": (best("max", v.T @ w, w, ge(1, norm(w))), norm(v), norm(v, 1), []),
    "Rayleigh": (
        best("max", w.T @ A @ w, w, eq(w.T @ w, 1)),
        e.Operation("eigenvalue_max", (A,)),
        e.Operation("eigenvalue_min", (A,)),
        [eq(A.T, A)],
    ),
    "precision": (
        best("argmax", log(det(S)) - trace(A @ S), S, relation(S, "succ", 0)),
        inverse(A),
        A,
        [definite],
    ),
    "largest entry": (best("max", fn("abs", r[i]), i), norm(r, float("inf")), fn("abs", best("max", r[i], i)), []),
}


@pytest.mark.parametrize("name", [*PROVED, *TESTED])
def test_the_value_is_accepted_and_its_twin_refuted(name):
    subject, right, wrong, given = (PROVED | TESTED)[name]
    assert verdict(eq(subject, right), given) in (("proved",) if name in PROVED else ("proved", "tested"))
    assert verdict(eq(subject, wrong), given) == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        eq(best("argmin", x**4 - 2 * x**2, x), 0),
        eq(best("argmin", x**4 - 2 * x**2 + x / 2 * (x**2 / 3 - 1), x), -1),
        eq(best("argmin", (x - a) ** 2, x, ge(x, 0)), a),
        eq(best("argmin", (f(x) - f(0) - 1) ** 2, x), best("argmin", f(x), x)),
    ],
)
def test_a_stationary_point_is_not_yet_the_best(claim):
    assert verdict(claim) == "refuted"


@pytest.mark.parametrize("claim", [eq(best("argmax", (x - a) ** 2, x), a), eq(best("argmin", x**3, x), 0)])
def test_what_has_no_optimum_is_unchecked(claim):
    assert "was found" in verdict(claim)


@pytest.mark.parametrize(
    ("body", "point", "given"),
    [(log(t) - t * a, -1 / a, [gt(a)]), (log(t) - fn("abs", t * a), 1 / a, [])],
)
def test_a_wrong_point_is_not_excused_by_the_condition_that_it_is_feasible(body, point, given):
    assert verdict(eq(best("argmax", body, t, gt(t)), point), given) == "refuted"
