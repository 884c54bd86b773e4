"""How much of the fit a penalty can cost."""

from collections.abc import Callable

from derive import function, matrix, norm, relation, scalar, vector
from derive.algebra import simplify, solve
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, opened, using
from derive.expressions import Named

X, y, theta, psi = matrix("X", "N", "d"), vector("y", "N"), vector("theta", "d"), vector("psi", "d")
alpha, epsilon = scalar("alpha"), scalar("varepsilon")
E_2 = function("E_2", [theta], norm(y - X @ theta) ** 2 + alpha * norm(theta) ** 2)
E_1 = function("E_1", [theta], norm(y - X @ theta) ** 2 + alpha * norm(theta, 1))
misfit = norm(y - X @ psi) ** 2
exact, not_negative = relation(y, "=", X @ theta), relation(alpha, ">=", 0)


def bounded(title: str, E: Callable[..., Named]) -> Derivation:
    return (
        Derivation(title, given=[not_negative, exact])
        .assume(relation(E(psi), "<=", E(theta)), "{psi} minimises the cost")
        .start(misfit)
        .at_most(E(psi), "the penalty is not negative")
        .at_most(E(theta), "the assumption")
        .equals(opened(E(theta)), "the definition")
        .equals(in_turn(using(exact), simplify), "{theta} fits exactly")
    )


squared, absolute = bounded("The squared penalty", E_2), bounded("The absolute penalty", E_1)

minimal, positive = relation(E_2(psi), "<=", E_2(theta)), relation(alpha, ">", 0)
shorter = (
    Derivation(given=[positive, exact, minimal])
    .start(alpha * norm(psi) ** 2)
    .at_most(E_2(psi), "the misfit is not negative")
    .at_most(E_2(theta), "{psi} is the minimiser")
    .equals(squared.result, "{theta} fits exactly")
)
no_longer = relation(norm(psi) ** 2, "<=", norm(theta) ** 2)

length = norm(theta) ** 2
enough = solve(relation(squared.result, "=", epsilon), alpha)
budget = (
    Derivation(given=[not_negative, exact, minimal, relation(length, ">", 0)])
    .assume(relation(alpha, "<=", enough), "a small enough {alpha}")
    .start(misfit)
    .at_most(squared.result, "the bound")
    .at_most(epsilon, "the choice of {alpha}")
)

LESSON = Lesson(
    "tikhonov-bound",
    "What a penalty costs",
    symbols={
        X: "the design matrix",
        y: "the targets",
        alpha: "the strength of the penalty",
        theta: "weights that fit the data exactly",
        psi: "the weights that minimise the penalised cost",
        E_2(theta): "the cost of ridge regression",
        E_1(theta): "the cost of the lasso",
    },
    assumptions=[not_negative],
    body=[
        Heading("A bound on the misfit"),
        """A penalty pulls the weights away from the best fit. To see how far, take the kindest case, in which some
        weights {theta} fit perfectly. The minimiser {psi} does at least as well as they do on the penalised cost, and
        that is all that we need to know of it.""",
        squared,
        absolute,
        Figure("tikhonov-bound"),
        Heading("The dilemma"),
        """A small {alpha} promises a close fit, but brings back the nearly equal solutions that the penalty was to
        tell apart. A large one gives a clear minimum of a cost that is further from the one we care about. No formula
        settles this, so try several values on held-out data. A negative {alpha} would reward large weights, and is
        never used.""",
        Pitfall(
            relation(misfit, "=", 0),
            "The bound makes the misfit small, not zero. Even when an exact fit exists, ridge gives some of it up.",
            given=[exact, relation(X.T @ X @ psi + alpha * psi, "=", X.T @ y)],
        ),
        Pitfall(
            relation(E_2(theta), "=", squared.result),
            prose("This step needs {}. With noisy targets the bound also contains the misfit of {theta}.", exact),
        ),
    ],
    results={
        "misfit": norm(y - X @ theta) ** 2,
        "cost_1": E_1(theta),
        "cost_2": E_2(theta),
        "bound_1": absolute.result,
        "bound_2": squared.result,
    },
    exercises=[
        Exercise(
            prose(
                """Let {} and {}, and let {psi} minimise {}. Show that the ridge weights are no longer than the exact
                ones: {}.""",
                exact,
                positive,
                E_2(psi),
                no_longer,
            ),
            shorter,
            prose("Dividing the two ends by {alpha} gives {}.", no_longer),
            hint=prose("Compare {} with {}.", E_2(psi), E_2(theta)),
        ),
        Exercise(
            prose(
                """Let {} for some {theta} other than zero, and let {psi} minimise {}. Up to which {alpha} does the
                bound {} guarantee a misfit of at most {varepsilon}?""",
                exact,
                E_2(psi),
                squared.conclusion,
            ),
            budget,
            prose("So any {alpha} from 0 to {} will do.", enough),
            hint="Make the right side of the bound equal to {varepsilon}.",
        ),
    ],
)
