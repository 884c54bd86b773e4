"""Loss and cost, and the change in cost when the weights move."""

from derive import count, function, index, inner, matrix, norm, relation, scalar, total, vector
from derive.algebra import by_degree, expand, move_across, regroup, simplify, vectorise
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import at, backwards, opened, using

X, y, theta, v = matrix("X", "N", "p"), vector("y", "N"), vector("theta", "p"), vector("v", "p")
K, u, z = matrix("K", "N", "p"), vector("u", "p"), vector("z", "N")
N, i = count("N"), index("i", "N")
x = function("x", [i], X[i, :].T)
loss = function("ell", [i, theta], (y[i] - theta @ x(i)) ** 2, label=r"\ell_{#1}(#2)")
E = function("E", [theta], 1 / N * total(loss(i, theta), i))

cost = (
    Derivation("From a sum to a norm")
    .define(loss(i, theta), "the loss at one point")
    .define(E(theta), "the mean loss")
    .start(N * E(theta))
    .equals(total((y[i] - theta @ x(i)) ** 2, i), "the total cost")
    .equals(lambda line: vectorise(opened(x(i))(line)), "a norm sums squares")
)

adjoint = (
    Derivation("The transpose is the adjoint")
    .start(inner(z, K @ u))
    .equals(z @ K @ u, "as a product")
    .equals((K.T @ z) @ u, "the transpose of a product")
    .equals(inner(K.T @ z, u), "as an inner product")
)

moved = y - X @ theta - X @ v
expansion = (
    Derivation("The cost at another point")
    .start(N * E(theta + v))
    .equals(at(cost.result, theta, theta + v), "the total cost")
    .equals(lambda line: regroup(line, v), "multiply out")
    .equals(inner(moved, moved), "as an inner product")
    .equals(expand(at(cost.result, theta, theta + v), around=v), "expand")
    .equals(using(backwards(cost.conclusion)), "the total cost at {theta}")
    .equals(N * E(theta) + 2 * inner(X @ theta - y, X @ v) + norm(X @ v) ** 2, "reverse the sign of the residual")
    .equals(lambda line: move_across(line, v), "{} is the adjoint of {X}", X.T)
)
terms = by_degree(expansion.result, v)

both_ways = (
    Derivation()
    .start(N * E(theta + v) + N * E(theta - v))
    .equals(simplify(expansion.result + at(expansion.result, v, -v)), "the cross terms cancel")
    .at_least(2 * N * E(theta), "a square is not negative")
)

y_1, y_2, c = scalar("y_1"), scalar("y_2"), scalar("c")
twins = (
    Derivation()
    .start((y_1 - c) ** 2 + (y_2 - c) ** 2)
    .equals(2 * (c - (y_1 + y_2) / 2) ** 2 + (y_1 - y_2) ** 2 / 2, "complete the square")
    .at_least((y_1 - y_2) ** 2 / 2, "a square is not negative")
)

LESSON = Lesson(
    "cost-expansion",
    "The cost and its expansion",
    symbols={
        X: "the design matrix, with a row for each of {N} points; a column of ones gives an intercept",
        x(i): "the features of point {i}, as a column",
        y: "the targets",
        theta: "the weights",
        v: "a change in the weights",
    },
    body=[
        Heading("Loss and cost"),
        prose(
            """The model predicts {} for point {i}. The loss says how badly one prediction misses, and the cost is the
            mean loss over the training data, also called the mean squared error or the empirical risk. Ordinary least
            squares chooses the weights of least cost. Some books leave out the division by {N}: the total has the
            same minimiser, but it is another number.""",
            theta @ x(i),
        ),
        cost,
        Pitfall(
            relation(E(theta) / N, "=", norm(X @ theta - y) ** 2),
            "The cost is already a mean. To get the total, multiply it by {N}.",
        ),
        Heading("Moving the weights"),
        """The data are fixed, so only {theta} can change the cost. To follow such a change we need one fact, which
        holds for any matrix {K} and any vectors {z} and {u} that fit it.""",
        adjoint,
        expansion,
        """Nothing has been approximated. The new total is the old one, plus a cross term that is linear in {v} and
        may have either sign, plus a square that is never negative.""",
        Figure("cost-expansion"),
        Pitfall(
            relation(N * E(theta + v), "=", N * E(theta) + norm(X @ v) ** 2),
            "The cross term is missing. It vanishes for all {v} only at the best weights.",
        ),
    ],
    results={
        "cost": cost.result / N,
        "expansion": expansion.result,
        "base": terms[0],
        "cross": terms[1],
        "rise": terms[2],
    },
    exercises=[
        Exercise(
            prose(
                """Two points have the same features, and the targets {y_1} and {y_2}, so any model gives both the same
                prediction {c}. Find the least value that their summed loss {} can take.""",
                twins.conclusion.left,
            ),
            twins,
            "The bound is reached where {c} is the mean of the two targets. Unless they agree, no weights fit both.",
            hint="Complete the square in {c}.",
        ),
        Exercise(
            prose("Show that {}.", both_ways.conclusion),
            both_ways,
            "So the cost is convex: it curves upwards along every line.",
            hint=prose("Write {} as a squared norm, and expand it in {v}.", N * E(theta + v)),
        ),
    ],
)
