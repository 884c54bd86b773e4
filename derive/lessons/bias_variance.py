"""The expected squared error of an estimate."""

from derive import derivative, expectation, gradient, random, relation, scalar
from derive.algebra import linearity, simplify, solve
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, using
from derive.expressions import Bracket, unfold

z, z_0, z_bar, s, c = map(scalar, ("z", "z_0", "z_bar", "s", "c"))
# The brackets keep both differences whole.
spread, bias = Bracket(z - z_bar), Bracket(z_bar - z_0)
mean, variance = relation(expectation(z), "=", z_bar), relation(expectation((z - z_bar) ** 2), "=", s**2)
moments = [random(z), mean, variance]

centred = (
    Derivation("The spread averages to zero", given=moments)
    .start(expectation(z - z_bar))
    .equals(expectation(z) - z_bar, "{z_bar} is a constant")
    .equals(in_turn(using(mean), simplify), "the mean of {z}")
)

decomposition = (
    Derivation("Bias and variance", given=moments)
    .start(expectation((z - z_0) ** 2))
    .equals(expectation((spread + bias) ** 2), "add and subtract {z_bar}")
    .equals(expectation(spread**2 + 2 * spread * bias + bias**2), "expand the square")
    .equals(lambda line: unfold(linearity(line, moments), Bracket), "expectation is linear")
    .equals(in_turn(using(centred.conclusion), simplify), "the cross term vanishes")
    .equals(using(variance), "the variance")
)

shortcut = (
    Derivation(given=moments)
    .start(expectation(z**2))
    .equals(expectation((z - z_bar) ** 2) + z_bar**2, "the decomposition, about zero")
    .equals(using(variance), "the variance")
)

shrunk = c**2 * s**2 + (c - 1) ** 2 * z_0**2
shrinking = (
    Derivation(given=[*moments, relation(z_bar, "=", z_0), relation(s, ">", 0)])
    .start(expectation((c * z - z_0) ** 2))
    .equals(shrunk, "variance plus squared bias")
    .assume(relation(derivative(shrunk, c), "=", 0), "the best {c}")
    .hence(relation(c, "=", solve(gradient(shrunk, c), c)), "differentiate and solve")
)

LESSON = Lesson(
    "bias-variance",
    "Bias and variance",
    symbols={
        z_0: "the true value, which is fixed but unknown",
        z: "an estimate of the true value, which changes from one training set to the next",
        z_bar: "the mean of the estimate",
        s: "the standard deviation of the estimate",
    },
    assumptions=moments,
    body=[
        Heading("Two ways to be wrong"),
        prose(
            """Imagine fitting the same model to many training sets. The estimates scatter about their own mean, and
            that mean misses the truth by the bias, {}. The expected squared error counts both faults, and nothing
            else.""",
            z_bar - z_0,
        ),
        centred,
        decomposition,
        """No particular distribution was needed. A flexible model tends to have little bias and much variance, and a
        stiff one the reverse, so the least error usually lies between the two.""",
        Figure("repeated-fits"),
        Pitfall(
            relation(expectation((z - z_0) ** 2), "=", (expectation(z) - z_0) ** 2),
            "The mean of a square is not the square of the mean. The gap between them is the variance.",
        ),
    ],
    results={
        "error": decomposition.result,
        "bias_squared": simplify(decomposition.result - s**2),
        "variance": simplify(decomposition.result - bias**2),
        "best_factor": shrinking.result,
    },
    exercises=[
        Exercise(
            prose("Write {} in terms of the mean {z_bar} and the standard deviation {s}.", expectation(z**2)),
            shortcut,
            hint="Add and subtract {z_bar} inside the square.",
        ),
        Exercise(
            prose(
                "Let {z} have no bias, so that {}, and let {}. Which factor {c} makes {} least?",
                relation(z_bar, "=", z_0),
                relation(s, ">", 0),
                expectation((c * z - z_0) ** 2),
            ),
            shrinking,
            """The error is a parabola in {c} that opens upwards, so this is its minimum. The best factor is below 1: a
            little bias buys a larger cut in variance, which is the idea of ridge regression.""",
            hint=prose("Find the bias and the variance of {}, and then differentiate by {c}.", c * z),
        ),
    ],
)
