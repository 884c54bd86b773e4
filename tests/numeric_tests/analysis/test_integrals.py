import pytest

from derive import expressions as e
from derive.expressions.building import det, exp, inverse, log, norm, relation, sqrt
from tests.numeric_tests.analysis.building import (
    OO,
    PI,
    A,
    D,
    N,
    a,
    b,
    c,
    choose,
    eq,
    f,
    fn,
    g,
    gt,
    h,
    i,
    integral,
    k,
    lim,
    n,
    natural,
    p,
    s,
    series,
    t,
    u,
    v,
    verdict,
    x,
    y,
)

HALF = e.building.number(1) / 2
bell = exp(-((x - a) ** 2) / (2 * s**2)) / sqrt(2 * PI * s**2)
gamma_a, gamma_b = fn("gamma", a), fn("gamma", b)
definite = [relation(A, "succ", 0)]

# The subject, its value, a wrong one, and the hypotheses.
PROVED = {
    "polynomial": (integral(x**2 + c, a, b), (b**3 - a**3) / 3 + c * (b - a), (b**3 - a**3) / 2 + c * (b - a), []),
    "uniform": (integral(x / (b - a), a, b), (a + b) / 2, (b - a) / 2, [gt(b, a)]),
    "exponential": (integral(x * a * exp(-a * x), 0, OO), 1 / a, a, [gt(a)]),
    "survival": (integral(a * exp(-a * x), 0, t), 1 - exp(-a * t), exp(-a * t), [gt(a)]),
    "gamma": (integral(x ** (a - 1) * exp(-b * x), 0, OO), gamma_a / b**a, gamma_a / b ** (a - 1), [gt(a), gt(b)]),
    "inverse gamma": (integral(x ** (-a - 1) * exp(-b / x), 0, OO), gamma_a / b**a, gamma_a * b**a, [gt(a), gt(b)]),
    "mean logarithm": (
        integral(log(x) * x ** (a - 1) * exp(-x), 0, OO),
        gamma_a * fn("digamma", a),
        gamma_a * log(a),
        [gt(a)],
    ),
    "beta": (
        integral(x ** (a - 1) * (1 - x) ** (b - 1), 0, 1),
        gamma_a * gamma_b / fn("gamma", a + b),
        gamma_a * gamma_b / fn("gamma", a + b + 1),
        [gt(a), gt(b)],
    ),
    "Laplace": (integral((x - a) ** 2 / (2 * b) * exp(-fn("abs", x - a) / b)), 2 * b**2, b**2, [gt(b)]),
    "Gaussian moment": (integral(x**2 * bell, -OO, OO), a**2 + s**2, s**2, [gt(s)]),
    "Gaussian entropy": (-integral(bell * log(bell)), log(2 * PI * s**2) / 2 + HALF, log(2 * PI * s**2) / 2, [gt(s)]),
    "half a Gaussian": (integral(x * exp(-(x**2) / 2), 0, OO), 1, 2, []),
    "Pareto": (integral(a * b**a / x ** (a + 1), b, OO), 1, a, [gt(a), gt(b)]),
    "reciprocal": (integral(1 / x, a, b), log(b) - log(a), log(b - a), [gt(a), gt(b, a)]),
    "logarithm": (integral(log(x), 0, 1), -1, 1, []),
    "root": (integral(sqrt(x), 1, 4), e.building.number(14) / 3, 4.669414894781006, []),
    "in d dimensions": (
        integral(exp(-(u.T @ A @ u) / 2 + v.T @ u), over=u),
        sqrt(det(2 * PI * inverse(A))) * exp(v.T @ inverse(A) @ v / 2),
        sqrt(det(2 * PI * inverse(A))) * exp(-(v.T @ inverse(A) @ v) / 2),
        definite,
    ),
    "its second moment": (
        integral(u @ u.T * exp(-(u.T @ A @ u) / 2), over=u),
        integral(exp(-(u.T @ A @ u) / 2), over=u) * inverse(A),
        integral(exp(-(u.T @ A @ u) / 2), over=u) * A,
        definite,
    ),
    "isotropic": (
        integral(exp(-a * norm(u - v) ** 2), over=u),
        (PI / a) ** (e.Count(u.rows) / 2),
        sqrt(PI / a),
        [gt(a)],
    ),
    "triangle": (integral(integral(x * y, 0, y), 0, 1, y), e.building.number(1) / 8, HALF / 2, []),
    "linearity": (
        integral(a * f(x) + g(x)),
        a * integral(f(x)) + integral(g(y), over=y),
        a * integral(f(x) + g(x)),
        [],
    ),
    "joined ranges": (integral(f(x), a, b) + integral(f(x), b, c), integral(f(x), a, c), integral(f(x), c, a), []),
    "fundamental theorem": (integral(f.slope(x), a, b), f(b) - f(a), f(b) + f(a), []),
    "moving bound": (D(integral(f(x), a, t**2), t), 2 * t * f(t**2), f(t**2), []),
    "geometric": (series(c**k, 0, OO), 1 / (1 - c), c / (1 - c), [gt(1, fn("abs", c))]),
    "geometric mean": (series(k * (1 - p) ** (k - 1) * p, 1, OO), 1 / p, (1 - p) / p, [gt(p), gt(1, p)]),
    "finite geometric": (series(c**k, 0, n), (1 - c ** (n + 1)) / (1 - c), (1 - c**n) / (1 - c), natural(n)),
    "exponential series": (series(x**k / fn("factorial", k), 0, OO), exp(x), exp(x) - 1, []),
    "Poisson": (series(k**2 * a**k * exp(-a) / fn("factorial", k), 0, OO), a**2 + a, a**2, [gt(a)]),
    "binomial mean": (
        series(k * choose(n, k) * p**k * (1 - p) ** (n - k), 0, n),
        n * p,
        n * p * (1 - p),
        [gt(p), gt(1, p), *natural(n, 1)],
    ),
    "squares": (series(k**2, 1, n), n * (n + 1) * (2 * n + 1) / 6, n * (n + 1) * (n + 2) / 6, natural(n)),
    "over places": (e.Sum(i, i) / N, (N + 1) / 2, (N - 1) / 2, []),
    "telescoping": (series(f(k + 1) - f(k), 0, n), f(n + 1) - f(0), f(n) - f(0), natural(n)),
    "last term": (series(f(k), 1, n + 1), series(f(k), 1, n) + f(n + 1), series(f(k), 1, n) + f(n), natural(n)),
    "p log p": (lim(p * log(p), p, 0, "+"), 0, 1, []),
    "sinc": (lim(fn("sin", x) / x, x, 0), 1, 0, []),
    "difference quotient": (lim((f(x + h) - f(x)) / h, h, 0), f.slope(x), f(x), []),
    "compound interest": (lim((1 + x / n) ** n, n, OO), exp(x), exp(-x), []),
    "rational": (lim((2 * n**2 + a) / (n**2 + n), n, OO), 2, a, []),
    "sigmoid": (lim(fn("sigmoid", a * x), x, OO), 1, 0, [gt(a)]),
    "Box–Cox": (lim((x**t - 1) / t, t, 0), log(x), x - 1, [gt(x)]),
    "Taylor": (exp(x), 1 + x + e.Order(x**2), 1 + x + e.Order(x**3), []),
    "Taylor in d dimensions": (
        f(u + v),
        f(u) + D(f(u), u).T @ v + e.Order(norm(v) ** 2),
        f(u) - D(f(u), u).T @ v + e.Order(norm(v) ** 2),
        [],
    ),
    "around a point": (log(x), log(a) + (x - a) / a + e.Order((x - a) ** 2), log(a) + e.Order((x - a) ** 2), [gt(a)]),
    "central difference": (
        (f(x + h) - f(x - h)) / (2 * h),
        f.slope(x) + e.Order(h**2),
        f.slope(x) + e.Order(h**3),
        [],
    ),
    "for large n": (n / (n + 1), 1 + e.Order(1 / n), 1 + e.Order(1 / n**2), []),
}

TESTED = {
    "Cauchy": (integral(1 / (1 + x**2)), PI, PI / 2, []),
    "distribution function": (integral(exp(-(x**2) / 2) / sqrt(2 * PI), -OO, t), fn("normal_cdf", t), fn("erf", t), []),
    "probit": (
        integral(fn("normal_cdf", x) * bell),
        fn("normal_cdf", a / sqrt(1 + s**2)),
        fn("normal_cdf", a / s),
        [gt(s)],
    ),
    "logistic": (integral(fn("sigmoid", x) * fn("sigmoid", -x)), 1, HALF, []),
    "wave": (integral(x * fn("sin", x), 0, PI), PI, 2, []),
    "a kink": (integral(fn("abs", x**2 - 2), 0, 2), (8 * sqrt(2) - 4) / 3, 4 * sqrt(2) / 3, []),
    "a step": (integral(e.Indicator(gt(x, a)) * exp(-x), 0, OO), exp(-fn("relu", a)), exp(-a), []),
    "shift": (integral(f(x - a)), integral(f(x)), integral(f(x)) - a, []),
    "Basel": (series(1 / k**2, 1, OO), PI**2 / 6, 1.6449340668, []),
    "logarithm's series": (
        series((-1) ** (k + 1) * c**k / k, 1, OO),
        log(1 + c),
        -log(1 - c),
        [gt(HALF, fn("abs", c))],
    ),
    "Neumann": (
        series(e.Operation("matrix_power", (A, k)), 0, OO),
        inverse(e.Identity(A.rows) - A),
        inverse(e.Identity(A.rows) - A) @ A,
        [gt(1, e.Operation("spectral_norm", (A,)))],
    ),
    "rare events": (
        lim(choose(n, k) * (a / n) ** k * (1 - a / n) ** (n - k), n, OO),
        a**k * exp(-a) / fn("factorial", k),
        a**k * exp(-a) / k,
        [gt(a), *natural(k)],
    ),
    "no bound": (lim(log(x), x, 0, "+"), -OO, OO, []),
    "Stirling": (lim(fn("factorial", n) * exp(n) / n**n / sqrt(n), n, OO), sqrt(2 * PI), sqrt(PI), []),
}


@pytest.mark.parametrize("name", [*PROVED, *TESTED])
def test_the_value_is_accepted_and_its_twin_refuted(name):
    subject, right, wrong, given = (PROVED | TESTED)[name]
    assert verdict(eq(subject, right), given) in (("proved",) if name in PROVED else ("proved", "tested"))
    assert verdict(eq(subject, wrong), given) == "refuted"


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (eq(integral(x / (1 + x**2)), 0), "does not converge"),
        (eq(integral(exp(x**2)), sqrt(PI)), "does not converge"),
        (eq(integral(1 / x**2, -1, 1), -2), "pole"),
        (eq(integral(1 / x, -1, 1), 0), "pole"),
        (eq(series(2**k, 0, OO), -1), "does not converge"),
        (eq(series(1 / k, 1, OO), 1), "does not converge"),
        (eq(lim(fn("abs", x) / x, x, 0), 1), "differ"),
        (eq(lim(fn("sin", x), x, OO), 0), "no bound"),
    ],
)
def test_what_has_no_value_is_unchecked_with_the_cause(claim, cause):
    found = verdict(claim)
    assert found.startswith("unchecked")
    assert cause in found


@pytest.mark.parametrize(
    "claim",
    [
        eq(integral(exp(-(x**4))), sqrt(PI)),
        eq(integral(f(x), a, b), (b - a) * (f(a) + 4 * f((a + b) / 2) + f(b)) / 6),
        eq(sqrt(h), e.Order(h)),
        eq(fn("sin", x), x + e.Order(x**4)),
        eq(1 + e.Order(x), 1 + e.Order(x**2)),
    ],
)
def test_a_near_miss_is_refuted(claim):
    assert verdict(claim) == "refuted"
