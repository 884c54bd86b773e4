"""The weights of least cost."""

from derive import count, define, det, function, inner, inverse, matrix, norm, relation, scalar, vector
from derive.algebra import by_degree, expand, fold, linear_system, move_across, simplify, solve
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, opened, partner, using

X, y, theta, v = matrix("X", "N", "p"), vector("y", "N"), vector("theta", "p"), vector("v", "p")
N = count("N")
E = function("E", [theta], 1 / N * norm(X @ theta - y) ** 2)

expansion = (
    Derivation("The cost at another point")
    .start(E(theta + v))
    .equals(opened(E(theta)), "the definition of the cost")
    .equals(lambda line: expand(line, around=v), "expand")
    .equals(lambda line: fold(line, E(theta)), "the cost at {theta}")
    .equals(lambda line: move_across(line, v), "{} is the adjoint of {X}", X.T)
)
no_cross_term = relation(partner(expansion.result, v), "=", 0)

least = (
    Derivation("Without the cross term, no change lowers the cost")
    .assume(no_cross_term, "for this {theta}")
    .start(E(theta + v))
    .equals(expansion.result, "the expansion")
    .equals(in_turn(using(no_cross_term), simplify), "the cross term vanishes")
    .at_least(E(theta), "a square is not negative")
)

invertible = relation(det(X.T @ X), "!=", 0)
normal_equations = linear_system(no_cross_term, theta)
closed_form = (
    Derivation("Solving for the weights")
    .assume(no_cross_term, "no cross term")
    .hence(normal_equations, "the normal equations")
    .assume(invertible, "independent columns")
    .hence(relation(theta, "=", solve(normal_equations, theta)), "multiply by the inverse")
)

residual = y - X @ theta
pythagoras = (
    Derivation(given=[normal_equations])
    .start(inner(residual, X @ theta))
    .equals(inner(X.T @ residual, theta), "{} is the adjoint of {X}", X.T)
    .equals(0, "the normal equations")
    .start(norm(y) ** 2)
    .equals(norm(X @ theta) ** 2 + 2 * inner(residual, X @ theta) + norm(residual) ** 2, "split {y} and expand")
    .equals(norm(X @ theta) ** 2 + norm(residual) ** 2, "the inner product is zero")
)

g, t = define("g", no_cross_term.left), scalar("t")
downhill = (
    Derivation()
    .define(g, "the vector in the cross term")
    .start(E(theta - t * g) - E(theta))
    .equals(-(2 * t / N * norm(g) ** 2) + t**2 / N * norm(X @ g) ** 2, "the expansion")
)

H = define("H", X @ inverse(X.T @ X) @ X.T)
projection = (
    Derivation(given=[invertible])
    .define(H, "the hat matrix")
    .start(H @ H)
    .equals(H.body @ X @ inverse(X.T @ X) @ X.T, "the definition")
    .equals(simplify, "cancel the inverse")
    .equals(H, "the definition")
)

LESSON = Lesson(
    "normal-equations",
    "The normal equations",
    symbols={
        X: "the design matrix",
        y: "the targets",
        theta: "the weights",
        v: "any change in the weights",
        E(theta): "the cost",
    },
    body=[
        Heading("A minimum without calculus"),
        "Weights are best when no change can lower their cost. So we compare the cost at {theta} with all the others.",
        expansion,
        "Only the middle term can be negative. Suppose that we can choose {theta} to remove it for every {v} at once.",
        least,
        Heading("The closed form"),
        closed_form,
        """The equations are called normal because they make the residual perpendicular to every column of {X}.
        Nothing here depends on what the columns are, so the same equations fit lines, polynomials and models with
        many inputs. In code, solve the system, or better still factorise {X} by QR; do not form the inverse.
        LinearRegression in scikit-learn finds the same weights, and adds the column of ones itself.""",
        Figure("cost-contours"),
        Pitfall(
            relation(X @ theta, "=", y),
            prose("{} cannot be cancelled: it sends to zero any residual that is perpendicular to the columns.", X.T),
            given=[normal_equations],
        ),
    ],
    results={
        "normal_equations": normal_equations,
        "solution": closed_form.result,
        "cost": E(theta),
        "rise": by_degree(expansion.result, v)[2],
    },
    exercises=[
        Exercise(
            prose(
                "Let {theta} satisfy the normal equations {}. Show that {}.", normal_equations, pythagoras.conclusion
            ),
            pythagoras,
            hint=prose("First show that the residual {} is perpendicular to the predictions.", residual),
        ),
        Exercise(
            prose(
                """Write {} as a polynomial in {t}. Deduce that the normal equations are necessary: unless {g} is zero,
                some weights cost less than {theta}.""",
                downhill.conclusion.left,
            ),
            downhill,
            "Unless {g} is zero, the first term outweighs the second for every small enough positive {t}.",
            hint="Expand the squared norm. Which term is the larger when {t} is small?",
        ),
        Exercise(
            prose(
                "Let {}, so that the best predictions are {}. Show that fitting them again changes nothing: {}.",
                invertible,
                H @ y,
                projection.conclusion,
            ),
            projection,
            hint="Write out both factors, and look for a matrix beside its inverse.",
        ),
    ],
)
