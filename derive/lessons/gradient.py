"""The gradient and the Hessian of the mean squared residual."""

from fractions import Fraction

from derive import (
    count,
    define,
    derivative,
    function,
    identity,
    index,
    inner,
    matrix,
    norm,
    relation,
    scalar,
    total,
    vector,
)
from derive.algebra import by_degree, expand, fold, simplify, vectorise
from derive.calculus import work_out
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, opened

A, y, w, v, t = matrix("A", "N", "p"), vector("y", "N"), vector("w", "p"), vector("v", "p"), scalar("t")
N, n, k, j = count("N"), index("n", "N"), index("k", "p"), index("j", "p")
phi = function("phi", [k, n], A[n, k], label=r"\phi_{#1}(x_{#2})")
r = define("r", A @ w - y)
L = function("L", [w], 1 / N * total(r[n] ** 2, n))
e = function("e", [k], identity("p")[:, k])

quadratic = (
    Derivation("The loss is quadratic in each weight")
    .define(e(k), "the unit vector for weight {k}")
    .start(L(w + t * e(k)))
    .equals(1 / N * total((r[n] + t * phi(k, n)) ** 2, n), "each residual moves")
    .equals(expand, "multiply out")
)

component = (
    Derivation("One partial derivative")
    .start(derivative(r[n], w[k]))
    .equals(derivative(total(w[j] * phi(j, n), j) - y[n], w[k]), "the residual")
    .equals(phi(k, n), "only one term contains {}", w[k])
    .start(derivative(L(w), w[k]))
    .equals(1 / N * total(derivative(r[n] ** 2, w[k]), n), "term by term")
    .equals(1 / N * total(2 * r[n] * derivative(r[n], w[k]), n), "the chain rule")
    .equals(in_turn(work_out, simplify, lambda line: fold(line, phi(k, n))), "the derivative of the residual")
)

stacked = (
    Derivation("All of them at once")
    .start(derivative(L(w), w))
    .equals(derivative(vectorise(L(w).body), w), "a norm sums squares")
    .equals(work_out, "stack the components")
)

as_row = Derivation().start(derivative(L(w), w).T).equals(simplify(stacked.result.T), "the same as a row")

affine = (
    Derivation("The gradient is affine in the weights")
    .start(derivative(L(w), w))
    .equals(opened(r)(stacked.result), "the residual")
    .equals(expand, "multiply out")
)

g = function("g", [w], affine.result)
affine = affine.define(g(w), "the gradient, as a function")

curvature = (
    Derivation("The Hessian")
    .start(derivative(derivative(L(w), w), w))
    .equals(derivative(affine.result, w), "the gradient")
    .equals(work_out, "only one term contains {w}")
    .then("succeq", 0, "positive semidefinite")
)
hessian = curvature.steps[-1].statement.left

taylor = (
    Derivation()
    .start(L(w) + inner(stacked.result, v) + Fraction(1, 2) * (v @ hessian @ v))
    .equals(1 / N * (norm(r) ** 2 + 2 * inner(r, A @ v) + norm(A @ v) ** 2), "{} is the adjoint of {A}", A.T)
    .equals(1 / N * norm(r + A @ v) ** 2, "a perfect square")
    .equals(L(w + v), "the new residual")
)

other_sign = (
    Derivation()
    .start(derivative(1 / N * norm(y - A @ w) ** 2, w))
    .equals(-(2 / N * (A.T @ (y - A @ w))), "the chain rule")
    .equals(stacked.result, "reverse the sign of the residual")
)

change = Derivation().start(g(w + v) - g(w)).equals(in_turn(opened(g(w)), expand), "the constant cancels")

LESSON = Lesson(
    "gradient",
    "The gradient of the loss",
    symbols={
        A: "the design matrix, with a row for each point",
        phi(k, n): "feature {k} of point {n}; for an intercept, one feature is always 1",
        y: "the targets",
        w: "the weights",
        r: "the residuals, as prediction minus target",
        L(w): "the mean squared residual",
    },
    body=[
        Heading("One weight at a time"),
        "Hold all the weights but one fixed, and move that one by {t}.",
        quadratic,
        prose(
            """This is a parabola in {t}. It opens upwards, since the factor of {} is a mean of squares, and the factor
            of {t} is its slope at the start. The chain rule finds the same slope.""",
            t**2,
        ),
        component,
        Heading("In matrix form"),
        "Component {k} pairs the residuals with column {k} of {A}. The transpose does that for every column.",
        stacked,
        "Some books write the gradient as a row, with the residuals on the left.",
        as_row,
        affine,
        "Setting the gradient to zero gives the normal equations again.",
        curvature,
        "The Hessian is the same everywhere and has no negative eigenvalue, so any stationary point is a minimum.",
        Figure("gradient-field"),
        Pitfall(
            relation(g(2 * w), "=", 2 * g(w)),
            "The gradient is affine, not linear: it has a constant term, so doubling the weights does not double it.",
        ),
        Pitfall(
            relation(derivative(L(w), w), "=", 2 / N * (A.T @ (y - A @ w))),
            "Books differ on the sign of the residual. The loss does not notice, but this formula points downhill.",
        ),
    ],
    results={
        "loss": L(w),
        "component": component.result,
        "gradient": stacked.result,
        "hessian": hessian,
        "parabola": by_degree(quadratic.result, t)[2],
    },
    exercises=[
        Exercise(
            prose(
                """Take the residual as target minus prediction instead. Find the gradient of {} with respect to {w},
                and show that it is still {}.""",
                1 / N * norm(y - A @ w) ** 2,
                stacked.result,
            ),
            other_sign,
            hint="The chain rule brings a minus sign of its own.",
        ),
        Exercise(
            prose(
                "The gradient of the loss is {}. Find {}, and show that it does not depend on {w}.",
                g(w),
                g(w + v) - g(w),
            ),
            change,
            "This is the Hessian times {v}.",
            hint="Write out both terms; the targets cancel.",
        ),
        Exercise(
            prose("Show that the second-order Taylor polynomial of the loss is exact: {}.", taylor.conclusion),
            taylor,
            hint=prose("Recognise the left side as a multiple of {}.", norm(r + A @ v) ** 2),
        ),
    ],
)
