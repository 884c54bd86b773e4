"""Walking downhill on the cost."""

from derive import count, define, derivative, function, identity, matrix, norm, relation, scalar, vector
from derive.algebra import collect, linear_system, simplify, solve
from derive.calculus import gradient, jacobian, work_out
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn

X, y, theta, best = matrix("X", "N", "p"), vector("y", "N"), vector("theta", "p"), vector("theta_star", "p")
N, eta, eigenvalue, u = count("N"), scalar("eta"), scalar("lambda"), vector("u", "p")
E = function("E", [theta], 1 / N * norm(X @ theta - y) ** 2)
g = define("g", gradient(E(theta).body, theta))
positive = relation(eta, ">", 0)

update = (
    Derivation("One step")
    .start(theta - eta * derivative(E(theta), theta))
    .equals(in_turn(work_out, simplify), "the gradient of the cost")
)
new = define("theta_new", update.result)
update = update.define(new, "the next weights")

normal_equations = linear_system(g.body, theta)
fixed_point = (
    Derivation("Where the steps stop", given=[positive])
    .assume(relation(new, "=", theta), "a fixed point")
    .hence(relation(g.body, "=", 0), "divide by {eta}")
    .hence(normal_equations, "the normal equations")
)

M = define("M", jacobian(new.body, theta))
recursion = (
    Derivation("The error after a step")
    .assume(normal_equations.subs(theta, best), "the best weights")
    .start(new - best)
    .equals(theta - best - 2 * eta / N * (X.T @ X @ theta - X.T @ y), "the update")
    .equals(theta - best - 2 * eta / N * (X.T @ X @ (theta - best)), "replace {}", X.T @ y)
    .equals(M.body @ (theta - best), "factorise")
    .define(M, "the same at every step")
)

factor = 1 - 2 * eta * eigenvalue / N
direction = (
    Derivation("Along an eigenvector")
    .assume(relation(X.T @ X @ u, "=", eigenvalue * u), "an eigenvector")
    .start(M @ u)
    .equals(u - 2 * eta / N * (X.T @ X @ u), "multiply out")
    .equals(factor * u, "the eigenvalue")
)

limit = (
    Derivation("The largest step", given=[positive, relation(eigenvalue, ">", 0)])
    .start(factor**2 - 1)
    .equals(4 * eta * eigenvalue / N**2 * (eta * eigenvalue - N), "factorise")
    .assume(relation(factor, "=", -1), "the borderline")
    .hence(lambda line: relation(eta, "=", solve(line, eta)), "solve for {eta}")
)

flat = (
    Derivation("An eigenvalue of zero")
    .assume(relation(X.T @ X @ u, "=", 0), "dependent columns")
    .start(M @ u)
    .equals(u, "the factor is 1")
    .start(norm(X @ u) ** 2)
    .equals(u @ (X.T @ X @ u), "{} is the adjoint of {X}", X.T)
    .equals(0, "the assumption")
)

after = E(theta) - eta * norm(g) ** 2 + eta**2 / N * norm(X @ g) ** 2
line_search = (
    Derivation()
    .define(g, "the gradient")
    .assume(relation(norm(X @ g) ** 2, ">", 0), "not yet at the minimum")
    .start(E(theta - eta * g))
    .equals(after, "expand the cost")
    .assume(relation(derivative(after, eta), "=", 0), "the best {eta}")
    .hence(relation(gradient(after, eta), "=", 0), "differentiate")
    .hence(lambda line: relation(eta, "=", solve(line, eta)), "solve for {eta}")
)

orthonormal = relation(X.T @ X, "=", N * identity("p"))
one_step = (
    Derivation(given=[orthonormal])
    .start(theta - 1 / N * (X.T @ (X @ theta - y)))
    .equals(lambda line: collect(line, theta), "collect {theta}")
    .equals(1 / N * (X.T @ y), "the first term vanishes")
)

LESSON = Lesson(
    "gradient-descent",
    "Gradient descent",
    symbols={
        X: "the design matrix",
        y: "the targets",
        theta: "the current weights",
        best: "the best weights",
        eta: "the step size, or learning rate",
        E(theta): "the cost",
    },
    assumptions=[positive],
    body=[
        Heading("The update"),
        """The gradient points uphill, so step the other way and repeat. No system is solved, and the method still
        works for costs that have no closed form.""",
        update,
        fixed_point,
        Figure("descent-path"),
        Heading("Does it get there?"),
        recursion,
        prose(
            """Each step multiplies the error by {M}. The symmetric matrix {} has a full set of perpendicular
            eigenvectors, so we may follow the error along one of them at a time.""",
            X.T @ X,
        ),
        direction,
        """This part of the error shrinks just when the square of its factor is below 1. With a factor of −1, it only
        changes its sign. Take a positive eigenvalue first.""",
        limit,
        """Below that step size the part shrinks, and above it the part grows without bound. So the largest eigenvalue
        sets the limit, while the smallest positive one sets the pace. Scaling the features usually brings the two
        closer together.""",
        Figure("descent-divergence"),
        "No eigenvalue is negative, so one case is left.",
        flat,
        """This part of the error never shrinks, whatever the step size, but it changes no prediction. The cost still
        falls to its least value. There are then many minimisers, and descent ends at the one nearest to its start.""",
        Pitfall(
            relation(E(new), "<=", E(theta)),
            "Downhill is a local promise. A step that is too long crosses the valley and lands higher up.",
        ),
    ],
    results={
        "cost": E(theta),
        "update": new.body,
        "error_matrix": M.body,
        "limit": limit.result,
        "best_step": line_search.result,
    },
    exercises=[
        Exercise(
            prose(
                "Let {g} be the gradient of the cost, and not zero. Which step size {eta} makes {} least?",
                E(theta - eta * g),
            ),
            line_search,
            hint="The new cost is a parabola in {eta}.",
        ),
        Exercise(
            prose(
                """Let the features be uncorrelated and of one scale, so that {}. Find the weights after one step of
                size 1/2 from {theta} on the cost {}. How many more steps does the minimum need?""",
                orthonormal,
                E(theta),
            ),
            one_step,
            "None: these weights solve the normal equations, whatever the start.",
            hint=prose("The gradient is {}. Collect the terms in {theta}.", g.body),
        ),
    ],
)
