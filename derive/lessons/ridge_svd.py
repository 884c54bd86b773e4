"""Ridge, direction by direction."""

from derive import define, diag, identity, index, matrix, ones, relation, scalar, total, trace, vector
from derive.algebra import simplify
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.expressions import Limit, operation
from derive.expressions.building import number

U, V, d, y = matrix("U", "N", "r"), matrix("V", "p", "r"), vector("d", "r"), vector("y", "N")
alpha, k, s = scalar("alpha"), index("k", "r"), scalar("s")
X = define("X", U @ diag(d) @ V.T)
orthonormal = [relation(U.T @ U, "=", identity("r")), relation(V.T @ V, "=", identity("r"))]
facts = [*orthonormal, relation(d[k], ">", 0), relation(alpha, ">", 0)]
M, raised = X.T @ X + alpha * identity("p"), d**2 + alpha * ones("r")

eigenvectors = (
    Derivation("The directions are eigenvectors", given=facts)
    .start(X.T @ X)
    .equals(V @ diag(d) @ U.T @ U @ diag(d) @ V.T, "the decomposition")
    .equals(V @ diag(d**2) @ V.T, "{U} is orthonormal")
    .start(M @ V)
    .equals(V @ diag(d**2) @ V.T @ V + alpha * V, "multiply out")
    .equals(V @ diag(raised), "{V} is orthonormal")
)

psi = define("psi", V @ diag(d / raised) @ U.T @ y)
solution = (
    Derivation("The ridge weights", given=facts)
    .define(psi, "a candidate")
    .start(M @ psi)
    .equals(V @ diag(raised) @ diag(d / raised) @ U.T @ y, "the eigenvectors")
    .equals(V @ diag(d) @ U.T @ y, "cancel")
    .equals(X.T @ y, "the ridge equations hold")
)

f = define("f", d**2 / raised)
fitted = (
    Derivation("The predictions", given=facts)
    .start(X @ psi)
    .equals(U @ diag(d) @ V.T @ V @ diag(d / raised) @ U.T @ y, "the definitions")
    .equals(U @ diag(f.body) @ U.T @ y, "{V} is orthonormal")
    .define(f, "the shrinkage factors")
    .state(relation(f[k], ">", 0), "a ratio of positive numbers")
    .state(relation(f[k], "<", 1), "{alpha} is positive")
)

H = define("H", U @ diag(f) @ U.T)
freedom = (
    Derivation("The effective degrees of freedom", given=facts)
    .define(H, "from targets to predictions")
    .start(trace(H))
    .equals(trace(diag(f) @ U.T @ U), "the trace is cyclic")
    .equals(total(d[k] ** 2 / (d[k] ** 2 + alpha), k), "{U} is orthonormal")
)

pseudo = V @ diag(ones("r") / d) @ U.T
positive = relation(s, ">", 0)
one_direction = (
    Derivation("One singular value", given=[positive])
    .start(Limit(s / (s**2 + alpha), alpha, number(0), "+"))
    .equals(s / s**2, "the denominator stays positive")
    .equals(simplify, "cancel")
)
P = define("P", pseudo)
penrose = (
    Derivation("The limit is the pseudo-inverse", given=facts)
    .define(P, "each direction's limit")
    .state(relation(X @ P, "=", U @ U.T), "a symmetric matrix")
    .state(relation(P @ X, "=", V @ V.T), "and another")
    .state(relation(X @ P @ X, "=", X), "{U} is orthonormal")
    .state(relation(P @ X @ P, "=", P), "{V} is orthonormal")
    .hence(relation(P, "=", operation("pinv", X)), "Penrose's four conditions")
)

factor = s**2 / (s**2 + alpha)
half = (
    Derivation(given=[positive, relation(alpha, ">", 0)])
    .start(factor - number(1) / 2)
    .equals((s**2 - alpha) / (2 * (s**2 + alpha)), "a common denominator")
)

gain = s / (s**2 + alpha)
ceiling = (
    Derivation(given=[positive, relation(alpha, ">", 0)])
    .start(gain**2)
    .equals(1 / (4 * alpha) - (s**2 - alpha) ** 2 / (4 * alpha * (s**2 + alpha) ** 2), "complete the square")
    .at_most(1 / (4 * alpha), "a square is not negative")
)

LESSON = Lesson(
    "ridge-svd",
    "Ridge and the singular values",
    symbols={
        U: "orthonormal columns, which are patterns over the points",
        V: "orthonormal columns, which are directions among the weights",
        d: "the singular values that are not zero, so that {r} is the rank",
        X: "the design matrix, by its singular value decomposition",
        y: "the targets",
        alpha: "the strength of the penalty",
    },
    assumptions=facts,
    body=[
        Heading("Each direction shrinks by itself"),
        prose(
            """Every matrix has such a decomposition. In its directions, the ridge equations {} fall apart into one
            equation for each singular value. Below, squares and quotients of vectors are taken entry by entry.""",
            solution.conclusion,
        ),
        eigenvectors,
        solution,
        "The ridge equations have only one solution, so this is it.",
        fitted,
        """Least squares keeps the whole of each pattern in the targets. Ridge keeps a share of it, which is near 1
        where the data vary much, and near 0 where they hardly vary and the weights would be mostly noise.""",
        Pitfall(
            relation(psi, "=", P.body @ y / (1 + alpha)),
            """Ridge is not least squares times one factor, unless the singular values are all equal. The
            directions with the smaller ones shrink more.""",
        ),
        freedom,
        """This falls from the rank towards zero as {alpha} grows. It counts the weights that the fit really uses, and
        so puts penalties on a scale that can be compared between data sets.""",
        Figure("shrinkage"),
        Pitfall(relation(H @ H, "=", H), "Ridge is no projection: fitting its predictions again shrinks them again."),
        Heading("As the penalty vanishes"),
        one_direction,
        penrose,
        prose(
            """Only one matrix meets these conditions, and it is called the pseudo-inverse. So the ridge weights tend
            to {}, the shortest least-squares solution, even where {} has no inverse.""",
            P @ y,
            X.T @ X,
        ),
    ],
    results={
        "solution": psi,
        "predictions": fitted.steps[1].statement.right,
        "shrinkage": f,
        "degrees_of_freedom": freedom.result,
        "pseudo_inverse": P,
    },
    exercises=[
        Exercise(
            prose(
                "Ridge keeps the share {} of a direction with the singular value {}. For which {s} is that over 1/2?",
                factor,
                positive,
            ),
            half,
            prose("Just where {}.", relation(s**2, ">", alpha)),
            hint="Subtract one half, and look at the sign of the numerator.",
        ),
        Exercise(
            prose(
                """Along a direction whose singular value is {}, least squares multiplies the noise by {}, and ridge
                by {}. Find the largest value that the square of ridge's factor takes over all {s}.""",
                positive,
                1 / s,
                gain,
            ),
            ceiling,
            prose("The bound is reached where {}. For least squares there is no bound.", relation(s**2, "=", alpha)),
            hint=prose("Compare {} with {}.", (s**2 + alpha) ** 2, 4 * alpha * s**2),
        ),
    ],
)
