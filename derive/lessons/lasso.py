"""Least squares with an absolute penalty on the weights."""

from derive import (
    absolute,
    count,
    define,
    derivative,
    det,
    function,
    index,
    inner,
    matrix,
    norm,
    relation,
    scalar,
    total,
    vector,
)
from derive.algebra import expand, linear_system, simplify, solve
from derive.calculus import gradient, work_out
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import at, in_turn, opened
from derive.expressions import Expression, Extremum
from derive.expressions.building import number
from derive.expressions.statements import Operator

X, y, N, alpha = matrix("X", "N", "p"), vector("y", "N"), count("N"), scalar("alpha")
theta, psi, v, s, k = vector("theta", "p"), vector("psi", "p"), vector("v", "p"), vector("s", "p"), index("k", "p")
misfit = norm(y - X @ theta) ** 2
E = function("E_alpha", [theta], misfit + alpha * norm(theta, 1))
positive = relation(alpha, ">", 0)

parallelogram = (
    Derivation("A norm that comes from an inner product")
    .start(norm(theta + v) ** 2 + norm(theta - v) ** 2)
    .equals(in_turn(expand, simplify), "the cross terms cancel")
)

pull = (
    Derivation("The pull of the data, which is the negative gradient")
    .start(-derivative(misfit, theta))
    .equals(in_turn(work_out, simplify), "the gradient")
)
balance = relation(at(pull.result, theta, psi), "=", alpha * s)
signs = relation(inner(s, psi), "=", norm(psi, 1))
slack = norm(theta, 1) - inner(s, theta)

dual = (
    Derivation("The signs bound the norm")
    .assume(relation(absolute(s[k]), "<=", 1), "for every {k}")
    .start(slack)
    .equals(total(absolute(theta[k]) - s[k] * theta[k], k), "entry by entry")
    .at_least(total(absolute(theta[k]) - absolute(s[k] * theta[k]), k), "a bound on the absolute value")
    .equals(total((1 - absolute(s[k])) * absolute(theta[k]), k), "factorise")
    .at_least(0, "no term is negative")
)

optimal = (
    Derivation("These conditions give the minimum", given=[positive, dual.conclusion])
    .assume(balance, "the pulls balance")
    .assume(signs, "{s} has the signs of {psi}")
    .start(E(theta) - E(psi))
    .equals(
        norm(X @ (theta - psi)) ** 2 - inner(balance.left, theta - psi) + alpha * (norm(theta, 1) - norm(psi, 1)),
        "expand the misfit",
    )
    .equals(norm(X @ (theta - psi)) ** 2 + alpha * slack, "the two conditions")
    .at_least(0, "neither term is negative")
)

known_signs = (
    Derivation("If the signs are known", given=[relation(det(X.T @ X), "!=", 0)])
    .assume(balance, "the pulls balance")
    .hence(lambda line: linear_system(line, psi), "collect {psi}")
    .hence(lambda line: relation(psi, "=", solve(line, psi)), "multiply by the inverse")
)

x, t = vector("x", "N"), scalar("t")
fit, has_spread = norm(y - t * x) ** 2, relation(norm(x) ** 2, ">", 0)
above, below = solve(gradient(fit + alpha * t, t), t), solve(gradient(fit - alpha * t, t), t)
t_1, t_2 = define("t_1", above), define("t_2", below)
t_hat = define("t_hat", Extremum("max", t_1, number(0)) + Extremum("min", t_2, number(0)))
C = function("C", [t], fit + alpha * absolute(t))
vertices = (
    Derivation("The two vertices", given=[has_spread])
    .define(C(t), "the cost")
    .define(t_1, "the vertex of one piece")
    .define(t_2, "and of the other")
)


def pulled(title: str, piece: Expression, vertex: Expression, side: Operator) -> Derivation:
    return (
        Derivation(title, given=[positive, has_spread])
        .assume(relation(vertex, side, 0), "the vertex lies on its piece")
        .start(C(t))
        .at_least(piece, "a bound on the absolute value")
        .equals(C(vertex) + norm(x) ** 2 * (t - vertex) ** 2, "complete the square")
        .at_least(C(vertex), "a square is not negative")
    )


upwards = pulled("A strong pull upwards", fit + alpha * t, t_1, ">=")
downwards = pulled("A strong pull downwards", fit - alpha * t, t_2, "<=")

weak = (
    Derivation("A weak pull", given=[positive])
    .assume(relation(absolute(2 * (x @ y)), "<=", alpha), "the case that is left")
    .start(C(t))
    .equals(lambda line: expand(opened(C(t))(line)), "multiply out")
    .at_least(norm(y) ** 2 - absolute(2 * t * (x @ y)) + alpha * absolute(t), "bound each term")
    .equals(norm(y) ** 2 + (alpha - absolute(2 * (x @ y))) * absolute(t), "factorise")
    .at_least(C(0), "the assumption")
)
threshold = Derivation("Soft thresholding").define(t_hat, "the three cases in one")

beta = scalar("beta")
library = 1 / (2 * N) * misfit + beta * norm(theta, 1)
scale = (
    Derivation("The scale of scikit-learn")
    .assume(relation(alpha, "=", 2 * N * beta), "match the penalties")
    .start(library)
    .equals(1 / (2 * N) * E(theta), "the same minimiser")
)

all_zero = (
    Derivation(given=[positive])
    .assume(relation(psi, "=", 0), "every weight is zero")
    .assume(balance, "the condition for a minimum")
    .hence(relation(s, "=", 2 / alpha * (X.T @ y)), "solve for {s}")
)

ridge_cost = fit + alpha * t**2
ridge = (
    Derivation(given=[positive])
    .assume(relation(derivative(ridge_cost, t), "=", 0), "the least ridge cost")
    .hence(relation(t, "=", solve(gradient(ridge_cost, t), t)), "differentiate and solve")
)

LESSON = Lesson(
    "lasso",
    "The lasso",
    symbols={
        X: "the design matrix",
        y: "the targets",
        alpha: "the strength of the penalty",
        theta: "any weights",
        psi: "the lasso's weights",
        s: "the signs of the lasso's weights; at a weight of zero, any number from −1 to 1",
        E(theta): "the penalised cost, on the total squared error",
    },
    assumptions=[positive],
    body=[
        Heading("Why the method of ridge fails"),
        """We solved ridge by expanding its penalty as an inner product. Every norm that comes from an inner product
        obeys the following law, for all {theta} and {v}.""",
        parallelogram,
        Pitfall(
            relation(
                norm(theta + v, 1) ** 2 + norm(theta - v, 1) ** 2, "=", 2 * norm(theta, 1) ** 2 + 2 * norm(v, 1) ** 2
            ),
            "The absolute norm breaks the law. So it comes from no inner product, and has no such expansion.",
        ),
        Heading("The optimality conditions"),
        """The data pull on each weight in proportion to its feature's product with the residual. The penalty pulls a
        weight towards zero with the fixed force {alpha}, and holds it there against any weaker pull.""",
        pull,
        dual,
        """Suppose that the pull on each weight is {alpha} times its sign, and no stronger than {alpha} where the
        weight is zero. With the bound above, no other weights can do better.""",
        optimal,
        known_signs,
        """The conditions are also necessary. They give a closed form only once the signs are known, and finding
        them takes a search. Weights whose pull stays below {alpha} are exactly zero, so the lasso selects features.""",
        Figure("lasso-path"),
        Heading("One feature"),
        "With one feature {x} and one weight {t}, the cost is two pieces of parabola that meet in a corner at zero.",
        vertices,
        upwards,
        downwards,
        weak,
        threshold,
        "The least-squares weight moves towards zero by a fixed amount, and stops when it gets there.",
        Figure("soft-threshold"),
        Heading("Comparing with software"),
        """In scikit-learn, Lasso divides the squared error by twice the number of points, and leaves the intercept
        free. Call its parameter {beta}.""",
        scale,
        Pitfall(
            relation(at(library, beta, alpha), "=", 1 / (2 * N) * E(theta)),
            prose("Passing {alpha} itself to the library makes the penalty {} times too strong.", 2 * N),
        ),
        Figure("three-fits"),
    ],
    results={
        "cost": E(theta),
        "correlation": pull.result,
        "solution": known_signs.result,
        "threshold": t_hat,
        "library_cost": library,
    },
    exercises=[
        Exercise(
            prose(
                """Weights {psi} minimise the cost of the lasso just when {}. Find the least {alpha} at which every
                weight is zero.""",
                balance,
            ),
            all_zero,
            prose(
                "The entries of {s} must lie from −1 to 1, so the least {alpha} is {}.", 2 * norm(X.T @ y, float("inf"))
            ),
            hint="Set {psi} to zero, and ask which values the entries of {s} may take.",
        ),
        Exercise(
            prose(
                "For a single feature {x}, find the weight {t} that minimises {}. Does any {alpha} make it zero?",
                ridge_cost,
            ),
            ridge,
            "None does, unless the weight was zero already. Ridge divides, where the lasso subtracts.",
            hint="This cost has no corner, so differentiate it.",
        ),
    ],
)
