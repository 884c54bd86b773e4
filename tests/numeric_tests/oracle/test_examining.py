import os
import subprocess
import sys

import numpy as np
import pytest
import sympy

from derive import expressions as e
from derive.expressions import building as b
from derive.expressions.building import expectation as E
from derive.expressions.building import relation, variance
from numeric.oracle import examine, sample, shrunk

X, y, w, v = b.matrix("X", "N", "p"), b.vector("y", "N"), b.vector("w", "p"), b.vector("v", "p")
A, B = b.matrix("A", "p", "p"), b.matrix("B", "p", "p")
a, c, s = b.scalar("a"), b.scalar("c"), b.scalar("s")
noise = b.vector("epsilon", "N")
i, j = b.index("i", "N"), b.index("j", "N")
white = e.Gaussian(noise, b.zeros("N"), s**2 * b.identity("N"))
apart = [e.Gaussian(a, b.number(0), s**2), e.Gaussian(c, b.number(1), b.number(2))]
uncorrelated = [*apart, relation(e.Covariance(a, c), "=", 0)]


def equal(left, right):
    return relation(left, "=", right)


@pytest.mark.parametrize(
    ("hypotheses", "is_met"),
    [
        ([equal(X.T @ X @ w, X.T @ y)], lambda X, w, y: np.allclose(X.T @ (X @ w - y), 0)),
        ([equal(X.T @ X, b.identity("p"))], lambda X: np.allclose(X.T @ X, np.eye(X.shape[1]))),
        ([relation(A, "succ", 0)], lambda A: np.allclose(A, A.T) and np.linalg.eigvalsh(A)[0] > 0),
        ([equal(A @ A, A), equal(A.T, A)], lambda A: np.allclose(A @ A, A) and np.allclose(A, A.T)),
        ([equal(e.Rank(X), 2)], lambda X: np.linalg.matrix_rank(X) == 2),
        ([relation(v, ">", 0), equal(b.ones("p") @ v, 1)], lambda v: v.min() > 0 and np.isclose(v.sum(), 1)),
        ([e.InSet(y[i], (b.number(-1), b.number(1)))], lambda y: set(y) <= {-1, 1}),
        ([equal(b.sigmoid(v @ w), 0.75)], lambda v, w: np.isclose(v @ w, np.log(3))),
        ([equal(b.count("N"), 2 * b.count("p")), relation(X, ">", 0)], lambda X: len(X) == 2 * X.shape[1]),
        ([equal(X.T @ (y - X @ w), v), equal(w, 0)], lambda X, y, w, v: not w.any() and np.allclose(X.T @ y, v)),
        ([relation(b.norm(v), "<", 0.1)], lambda v: np.linalg.norm(v) < 0.1),
    ],
)
def test_points_meet_the_hypotheses(hypotheses, is_met):
    symbols = {symbol for fact in hypotheses for symbol in fact.symbols}
    for seed in range(3):
        assert is_met(**sample(*symbols, hypotheses=hypotheses, seed=seed).arrays())


@pytest.mark.parametrize(
    ("statement", "hypotheses"),
    [
        (equal(v, 0), [equal(a * v, 0)]),
        (equal(B @ A, 0), [equal(A @ B, 0)]),
        (equal(b.trace(X.T @ X), 0), [equal(X.T @ X, b.identity("p")), equal(X @ X.T, b.identity("N"))]),
        (equal(variance(v), 0), [white, equal(X.T @ X @ v, X.T @ (X @ w + noise))]),
        (equal(E(a**3), 0), [e.Random(a), equal(E(a), 0)]),
        (equal(e.Extremum("min", a, b.number(5000)), a), []),
        (equal(b.exp(a) + b.exp(b.number(-900)), b.exp(a)), []),
        (equal(b.tanh(a**2 + 5000), 1), []),
        (equal(e.Extremum("max", a**2, b.number(10) ** 20), b.number(10) ** 20), []),
        (equal(b.det(A), 0), [equal(A @ A, A)]),
        (equal(A, B), [equal(A @ A, A), equal(B @ B, B), equal(A.T, A), equal(B.T, B), equal(A @ B, B)]),
        (relation(variance(a), "<=", 0.2), [e.Random(a), relation(a, ">=", 0), relation(a, "<=", 1)]),
        (relation(b.norm(v, 1), "<=", 3 * b.norm(v)), []),
        (relation(b.norm(v) ** 2, ">", 0), []),
        (relation((a - 7.3) ** 2, ">", 0.001), []),
    ],
    ids=str,
)
def test_a_claim_that_fails_only_in_a_corner_is_refuted(statement, hypotheses):
    assert examine(statement, hypotheses).counterexample


@pytest.mark.parametrize(
    ("statement", "hypotheses"),
    [
        (equal(e.Derivative(e.Apply("relu", a), a), e.Indicator(relation(a, ">=", 0))), []),
        (equal(b.log(b.sigmoid(1000 * a) / (1 - b.sigmoid(1000 * a))), 1000 * a), []),
        (equal((a**c) ** s, a ** (c * s)), []),
        (equal(b.det(v @ v.T), 0), []),
        (relation(b.absolute(v @ w), "<=", b.norm(v) * b.norm(w)), []),
        (equal(variance(a + c), variance(a) + variance(c)), uncorrelated),
        (equal(E(a**2 * c**2), E(a**2) * E(c**2)), [*apart, e.Independent((a, c))]),
        (e.Gaussian(X.T @ noise, b.zeros("p"), s**2 * X.T @ X), [white]),
        (equal(e.Covariance(noise[i], noise[j]), 0), [white, relation(i, "!=", j)]),
    ],
    ids=str,
)
def test_kinks_rounding_and_ties_raise_no_false_alarm(statement, hypotheses):
    assert examine(statement, hypotheses).holds


@pytest.mark.parametrize(
    ("statement", "hypotheses", "reason"),
    [
        (equal(a, a), [relation(a, ">", 1), relation(a, "<", 0)], "contradict"),
        (equal(c, c), [relation(a**2, "<", 0)], "contradict"),
        (equal(b.inverse(v @ v.T) @ v @ v.T, b.identity("p")), [], "singular"),
        (equal(variance(a + c), variance(a) + variance(c)), apart, "uncorrelated"),
        (equal(E(a**2 * c**2), E(a**2) * E(c**2)), uncorrelated, "independent"),
        (e.Gaussian(a + c, b.number(1), s**2 + 2), uncorrelated, "jointly Gaussian"),
        (equal(E(a**2), E(a) ** 2), [], "random"),
        (relation(e.Symbol("u", sympy.S.Zero), ">", 0), [], "not a positive integer"),
        (equal(b.tanh(a**2 + 10**7), 1), [], "too small"),
        (equal(e.Sum(i, i, (relation(i, "<=", 1000),)), 500500), [], "not one of the values"),
        (equal(e.Derivative(E(a**2), s), 2 * s), apart, "law depends"),
        (equal(e.Derivative(c, a), -a / c), [equal(a**2 + c**2, 1)], "depend"),
        (equal(b.trace(b.matrix("M", 5000, 5000)), 0), [], "too large"),
    ],
    ids=str,
)
def test_what_cannot_be_decided_is_in_doubt(statement, hypotheses, reason):
    evidence = examine(statement, hypotheses)
    assert evidence.counterexample is None
    assert reason in evidence.doubt


def test_a_counterexample_shrinks_to_small_integers():
    evidence = examine(equal(e.Derivative(b.norm(X @ w - y) ** 2, w), X.T @ (X @ w - y)))
    small = shrunk(evidence.counterexample, evidence.examiner)
    assert small.point.lengths() == {"N": 2, "p": 2}
    assert all(set(value.flat) <= set(range(-3, 4)) for value in small.point.arrays().values())
    assert (small.left == 2 * small.right).all()


def test_points_do_not_depend_on_the_hash_seed():
    code = (
        "from derive.expressions.building import *; from numeric.oracle import sample;"
        "u, v, w = (vector(name, 'n') for name in 'uvw');"
        "print(sample(u, hypotheses=[relation(u @ v, '=', v @ w)]).arrays())"
    )
    runs = [
        subprocess.run([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True)
        for seed in "12"
    ]
    assert runs[0].stdout == runs[1].stdout != b""
