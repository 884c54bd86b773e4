"""When the normal equations have one solution, or many."""

from derive import block, count, det, function, identity, matrix, norm, ones, relation, scalar, vector
from derive.algebra import expand, linear_system, simplify, solve
from derive.calculus import gradient
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, using
from derive.expressions import Rank

X, y, theta, v = matrix("X", "N", "p"), vector("y", "N"), vector("theta", "p"), vector("v", "p")
N, p, alpha, u = count("N"), count("p"), scalar("alpha"), vector("u", "N")
E = function("E", [theta], 1 / N * norm(X @ theta - y) ** 2)
gram, unseen = X.T @ X, relation(X @ v, "=", 0)

forwards = (
    Derivation("The null space of the design")
    .assume(unseen, "{v} is in the null space of {X}")
    .start(gram @ v)
    .equals(X.T @ (X @ v), "regroup")
    .equals(in_turn(using(unseen), simplify), "the assumption")
)

backwards = (
    Derivation("The converse")
    .assume(relation(gram @ v, "=", 0), "{v} is in the null space of {}", gram)
    .start(norm(X @ v) ** 2)
    .equals(v @ X.T @ X @ v, "{} is the adjoint of {X}", X.T)
    .equals(0, "the assumption")
)

same_rank = (
    Derivation("The theorem")
    .state(relation(gram.T, "=", gram), "a symmetric matrix")
    .state(relation(Rank(gram), "=", Rank(X)), "the same null space")
)

U, S, V = matrix("U", "N", "N"), matrix("Sigma", "N", "p"), matrix("V", "p", "p")
transposed = (
    Derivation("Rows and columns")
    .start((U @ S @ V.T).T)
    .equals(expand, "transpose each factor")
    .state(relation(Rank(X.T), "=", Rank(X)), "the same singular values")
    .state(relation(Rank(X), "<=", N), "there are only {N} rows")
)

valley = (
    Derivation("A flat valley")
    .assume(unseen, "for some {v} other than zero")
    .start(E(theta + v))
    .equals(1 / N * norm(X @ theta + X @ v - y) ** 2, "multiply out")
    .equals(E(theta), "the same predictions")
)

solvable = Derivation("The normal equations can always be solved").state(
    relation(Rank(block([[gram, X.T @ y]])), "=", Rank(gram)), "the same column space"
)

rows_independent = relation(det(X @ X.T), "!=", 0)
shortest = (
    Derivation("With independent rows, the fit is exact", given=[rows_independent])
    .assume(relation(X @ X.T @ u, "=", y), "a square system")
    .hence(lambda line: relation(u, "=", solve(line, u)), "independent rows")
)
weights = simplify(X.T @ shortest.result)
shortest = (
    shortest.start(E(X.T @ u))
    .equals(1 / N * norm(X @ X.T @ u - y) ** 2, "a combination of the rows")
    .equals(0, "an exact fit")
)

positive = relation(alpha, ">", 0)
penalised = gram + alpha * identity("p")
ridge_system = linear_system(gradient(norm(X @ theta - y) ** 2 + alpha * norm(theta) ** 2, theta), theta)
ridge = (
    Derivation("Ridge has just one solution", given=[positive])
    .start(v @ penalised @ v)
    .equals(norm(X @ v) ** 2 + alpha * norm(v) ** 2, "multiply out")
    .at_least(alpha * norm(v) ** 2, "a square is not negative")
    .hence(relation(penalised, "succ", 0), "positive definite, so invertible")
    .assume(ridge_system, "the ridge equations")
    .hence(relation(theta, "=", solve(ridge_system, theta)), "for any {X}")
)

least_norm = (
    Derivation(given=[unseen])
    .start(norm(X.T @ u + v) ** 2)
    .equals(expand, "expand")
    .equals(norm(X.T @ u) ** 2 + norm(v) ** 2, "the cross term vanishes")
    .at_least(norm(X.T @ u) ** 2, "a square is not negative")
)

x = vector("x", "N")
twice = Derivation().start(block([[x, 2 * x]]) @ block([[2], [-1]])).equals(0, "the columns cancel")

Z = matrix("Z", 2, 2)
with_ones = block([[ones(2), Z]])

LESSON = Lesson(
    "rank",
    "Rank, and when the fit is unique",
    symbols={
        X: "the design matrix; its {p} columns include any column of ones",
        y: "the targets",
        theta: "the weights",
        v: "a change in the weights",
        E(theta): "the cost",
    },
    body=[
        Heading("When the inverse exists"),
        """The rank of a matrix is the number of its independent columns. The columns of {X} are dependent just when
        its null space, the set of vectors that it maps to zero, contains more than the zero vector.""",
        forwards,
        backwards,
        "Only the zero vector has a norm of zero, so the two matrices have the same null space.",
        same_rank,
        prose("So {} is invertible if and only if {X} has full column rank, {p}.", gram),
        Heading("Too few rows"),
        prose(
            """The singular value decomposition writes any matrix as {}, where {U} and {V} are orthogonal and {Sigma} is
            diagonal. The rank is the number of diagonal entries that are not zero.""",
            U @ S @ V.T,
        ),
        transposed,
        "Row rank equals column rank. With fewer points than weights, the columns must therefore be dependent.",
        Pitfall(
            relation(det(with_ones.T @ with_ones), "!=", 0),
            """Here {Z} holds two features of two points. The intercept is a third weight, so the inverse is already
            lost when there are as many features as points.""",
        ),
        Heading("Many minimisers"),
        valley,
        prose(
            """The closed form fails, but minimisers still exist, and they fill a line, a plane or more. The columns
            of {} already span all the combinations of the rows of {X}, so {} adds nothing to their rank.""",
            gram,
            X.T @ y,
        ),
        solvable,
        shortest,
        Figure("valley"),
        ridge,
    ],
    results={"gram": gram, "shortest": weights, "ridge": ridge.result},
    exercises=[
        Exercise(
            prose(
                """One feature is twice another, so the design matrix is {}. Find a change in the two weights, other
                than zero, that changes no prediction.""",
                block([[x, 2 * x]]),
            ),
            twice,
            "Any multiple of this change will do. So plenty of rows are no guarantee of full rank.",
            hint="Look for a vector in the null space.",
        ),
        Exercise(
            prose(
                """Let {}, so that the weights {} and {} make the same predictions. Show that the second are no longer
                than the first.""",
                unseen,
                X.T @ u + v,
                X.T @ u,
            ),
            least_norm,
            "This shortest solution is the one that library routines return.",
            hint="Expand the squared norm, and show that the cross term is zero.",
        ),
    ],
)
