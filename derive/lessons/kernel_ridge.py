"""Ridge from inner products alone."""

from derive import (
    block,
    define,
    function,
    identity,
    index,
    inner,
    inverse,
    matrix,
    norm,
    relation,
    scalar,
    sqrt,
    total,
    vector,
)
from derive.algebra import expand, multiply_blocks, simplify
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, opened, using

X, y, alpha, z = matrix("X", "N", "p"), vector("y", "N"), scalar("alpha"), vector("z", "p")
i, j = index("i", "N"), index("j", "N")
x = function("x", [i], X[i, :].T)
K, k = define("K", X @ X.T), define("k", X @ z)
primal, dual = X.T @ X + alpha * identity("p"), K + alpha * identity("N")
psi, a = define("psi", inverse(primal) @ X.T @ y), define("a", inverse(dual) @ y)
positive = relation(alpha, ">", 0)

push_through = (
    Derivation("The push-through identity", given=[positive])
    .start(primal @ X.T)
    .equals(expand, "multiply out")
    .equals(X.T @ dual, "factorise on the other side")
    .state(relation(primal, "succ", 0), "positive definite, so invertible")
    .state(relation(dual, "succ", 0), "and so is this")
    .hence(relation(inverse(primal) @ X.T, "=", X.T @ inverse(dual)), "multiply by both inverses")
)

weights = (
    Derivation("The dual weights", given=[positive])
    .define(a, "one for each point")
    .start(psi)
    .equals(in_turn(opened(psi), using(push_through.statement)), "push through")
    .equals(X.T @ a, "the dual weights")
    .equals(total(a[i] * x(i), i), "column by column")
)

entries = Derivation("The kernel matrix").start(K[i, j]).equals(inner(x(i), x(j)), "row {i} times row {j}")
prediction = (
    Derivation("A prediction", given=[positive])
    .start(z @ psi)
    .equals(total(a[i] * inner(x(i), z), i), "the dual weights")
    .equals(k @ a, "stack the inner products")
    .equals(k @ inverse(dual) @ y, "the definition")
)

s, t = scalar("s"), scalar("t")
phi = function("phi", [s], block([[1], [sqrt(2) * s], [s**2]]))
quadratic = (
    Derivation("A kernel for quadratics")
    .define(phi(s), "three features of an input")
    .start(phi(s) @ phi(t))
    .equals(in_turn(opened(phi(s)), multiply_blocks, simplify), "multiply out")
    .equals((1 + s * t) ** 2, "a perfect square")
)

residuals = (
    Derivation(given=[positive])
    .start(y - X @ psi)
    .equals(dual @ a - K @ a, "both in terms of {a}")
    .equals(in_turn(expand, simplify), "cancel")
)

v = vector("v", "N")
semidefinite = (
    Derivation().start(v @ K @ v).equals(norm(X.T @ v) ** 2, "a squared norm").at_least(0, "a square is not negative")
)

# The same formulas for any kernel: its values stand in for the inner products.
any_kernel = using(relation(K, "=", matrix("K", "N", "N")), relation(k, "=", vector("k", "N")))

LESSON = Lesson(
    "kernel-ridge",
    "Kernel ridge regression",
    symbols={
        X: "the design matrix",
        x(i): "the features of point {i}, as a column",
        y: "the targets",
        alpha: "the strength of the penalty",
        psi: "the ridge weights",
        K: "the kernel matrix",
    },
    assumptions=[positive],
    body=[
        Heading("From features to points"),
        """Ridge solves a system with a row for each of {p} features. Where there are more features than points, a
        system with a row for each of the {N} points is cheaper, and it gives the same weights.""",
        push_through,
        weights,
        "So the weights are a combination of the training points' own features.",
        Pitfall(
            relation(X @ psi, "=", y),
            "A dual weight for each point is enough to fit them all exactly, but the penalty prevents it.",
            given=[relation(K, "succ", 0)],
        ),
        Heading("Only inner products are needed"),
        entries,
        "A new point has the features {z}.",
        prediction,
        """The features now appear only in inner products, in {K} and in {k}. A kernel is a function that gives these
        directly from two inputs, so that the features need never be formed.""",
        quadratic,
        """Higher powers give polynomials of higher degree at no further cost. The Gaussian kernel, a bump in the
        distance between the inputs, stands for infinitely many features. KernelRidge in scikit-learn fits no
        intercept, so such a fit returns to zero away from the data.""",
        Figure("kernel-fits"),
        Pitfall(
            relation(block([[1], [s], [s**2]]) @ block([[1], [t], [t**2]]), "=", quadratic.result),
            "The middle feature needs its factor. It changes how much each weight is penalised, and so the fit.",
        ),
    ],
    results={
        "weights": weights.steps[2].statement.right,
        "dual_weights": any_kernel(a.body),
        "prediction": any_kernel(prediction.result),
        "quadratic": quadratic.result,
    },
    exercises=[
        Exercise(
            prose(
                "Given that {}, write the residuals {} in terms of {alpha} and {a} alone.",
                relation(psi, "=", X.T @ a),
                y - X @ psi,
            ),
            residuals,
            "So each dual weight is its point's residual, divided by {alpha}.",
            hint="Use the definition of {a} to replace {y}.",
        ),
        Exercise(
            prose("Show that {} for every {v}.", semidefinite.conclusion),
            semidefinite,
            "So a kernel matrix is positive semidefinite, and a function that breaks this rule is no kernel.",
            hint="Write it as a squared norm.",
        ),
    ],
)
