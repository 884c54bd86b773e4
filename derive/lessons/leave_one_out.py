"""Every held-out residual, from one fit."""

from derive import (
    count,
    define,
    det,
    function,
    identity,
    index,
    inverse,
    matrix,
    relation,
    scalar,
    total,
    trace,
    vector,
)
from derive.algebra import simplify
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.expressions import Sum

X, y, alpha, N = matrix("X", "N", "p"), vector("y", "N"), scalar("alpha"), count("N")
i, j, I = index("i", "N"), index("j", "N"), identity("p")  # noqa: E741
x = function("x", [i], X[i, :].T)
M = define("M", X.T @ X + alpha * I)
psi = define("psi", inverse(M) @ X.T @ y)
e = function("e", [i], y[i] - x(i) @ psi)
h = function("h", [i], x(i) @ inverse(M) @ x(i), label="h_{#1#1}")
facts = [relation(alpha, ">=", 0), relation(det(M), "!=", 0), relation(h(i), "!=", 1)]

others = (relation(j, "!=", i),)
without = (
    Derivation("Taking one point out")
    .start(Sum(x(j) @ x(j).T, j, others) + alpha * I)
    .equals(M - x(i) @ x(i).T, "the matrix without point {i}")
    .start(Sum(y[j] * x(j), j, others))
    .equals(X.T @ y - y[i] * x(i), "the right side without it")
)

B, u = matrix("B", "p", "p"), vector("u", "p")
c = define("c", u @ inverse(B) @ u)
update = inverse(B) + inverse(B) @ u @ u.T @ inverse(B) / (1 - c)
outer = u @ u.T @ inverse(B)
sherman_morrison = (
    Derivation("The Sherman–Morrison formula", given=[relation(det(B), "!=", 0), relation(c, "!=", 1)])
    .start((B - u @ u.T) @ update)
    .equals(I - outer + (outer - c * outer) / (1 - c), "multiply out")
    .equals(I, "cancel {}", 1 - c)
)

pull = inverse(M) @ x(i)
held_out = function(
    "psi_out",
    [i],
    (inverse(M) + pull @ x(i).T @ inverse(M) / (1 - h(i))) @ without.result,
    label=r"\boldsymbol{\psi}_{-#1}",
)
weights = (
    Derivation("The weights without the point", given=facts)
    .define(held_out(i), "by that inverse")
    .equals(psi - y[i] * pull + (x(i) @ psi - y[i] * h(i)) / (1 - h(i)) * pull, "multiply out")
    .equals(psi - e(i) / (1 - h(i)) * pull, "a common denominator")
    .state(relation((M - x(i) @ x(i).T) @ held_out(i), "=", without.result), "they solve its equations")
)
moved = weights.steps[2].statement.right

residual = (
    Derivation("The held-out residual", given=facts)
    .start(y[i] - x(i) @ held_out(i))
    .equals(e(i) + e(i) / (1 - h(i)) * h(i), "the weights above")
    .equals(e(i) / (1 - h(i)), "a common denominator")
)
score = define("CV", 1 / N * total(residual.result**2, i))
scored = Derivation("The leave-one-out error").define(score, "from a single fit")

plain = [relation(det(X.T @ X), "!=", 0), relation(alpha, "=", 0)]
leverages = (
    Derivation(given=plain)
    .start(total(h(i), i))
    .equals(trace(X @ inverse(X.T @ X) @ X.T), "the diagonal of the hat matrix")
    .equals(trace(inverse(X.T @ X) @ X.T @ X), "the trace is cyclic")
    .equals(simplify, "cancel the inverse")
)

y_bar = define("y_bar", 1 / N * total(y[j], j))
mean = (
    Derivation(given=[relation(N, ">", 1)])
    .start(y[i] - (N * y_bar - y[i]) / (N - 1))
    .equals((N * y[i] - N * y_bar) / (N - 1), "a common denominator")
    .equals((y[i] - y_bar) / (1 - 1 / N), "divide through by {N}")
)

LESSON = Lesson(
    "leave-one-out",
    "Leave-one-out without refitting",
    symbols={
        X: "the design matrix",
        x(i): "the features of point {i}, as a column",
        y: "the targets",
        alpha: "the strength of the penalty, which is zero for least squares",
        M: "the matrix of the ridge equations",
        psi: "the weights fitted to all the points",
        e(i): "the residual of point {i}",
        h(i): "the leverage of point {i}, a diagonal entry of the hat matrix",
    },
    assumptions=facts,
    body=[
        Heading("One point less"),
        """A residual flatters the model, because its point helped to choose the weights. An honest one comes from a
        fit to the other points. That seems to need {N} fits, but each differs very little from the full one.""",
        without,
        "The matrix changes by a term of rank one, and then so does its inverse.",
        sherman_morrison,
        prose("So the second factor is the inverse of the first. Apply it with {M} for {B} and {} for {u}.", x(i)),
        weights,
        Pitfall(
            relation(inverse(B - u @ u.T), "=", inverse(B) - inverse(B) @ u @ u.T @ inverse(B)),
            prose(
                "Taking data away makes the inverse larger, not smaller, and the term needs its denominator {}.", 1 - c
            ),
            given=[relation(B, "succ", 0), relation(c, "<", 1)],
        ),
        Heading("The shortcut"),
        residual,
        scored,
        """A point of high leverage draws the fit towards itself, so its residual is enlarged the most. A leverage of
        1 means that the other points do not determine the weights. RidgeCV in scikit-learn chooses its penalty in this
        way.""",
        Figure("held-out-residuals"),
        Pitfall(
            relation(y[i] - x(i) @ held_out(i), "=", e(i) * (1 - h(i))),
            "Divide by this factor. Leaving a point out never improves its prediction.",
        ),
    ],
    results={
        "leverage": h(i),
        "weights": moved,
        "residual": residual.result,
        "error": score,
    },
    exercises=[
        Exercise(
            prose(
                "For least squares, where {}, find the sum of the leverages, {}.", plain[1], leverages.conclusion.left
            ),
            leverages,
            "So the mean leverage is the number of weights over the number of points.",
            hint="Write the sum as a trace.",
        ),
        Exercise(
            prose(
                """A model with only an intercept predicts the mean {y_bar} of {N} targets, where {}. Find the residual
                of point {i} when it is held out, in terms of {}. It is the ordinary residual divided by 1 minus the
                leverage: what is the leverage?""",
                relation(N, ">", 1),
                y[i] - y_bar,
            ),
            mean,
            prose("So every leverage is {}.", 1 / N),
            hint=prose("The other targets sum to {}.", N * y_bar - y[i]),
        ),
    ],
)
