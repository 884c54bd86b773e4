"""From a probability to the odds, and to a linear score."""

from derive import define, exp, function, log, relation, scalar, sigmoid, vector
from derive.algebra import one_fraction, simplify, solve
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, opened, using

theta, x, u = vector("theta", "d"), vector("x", "d"), vector("u", "d")
t = scalar("t")
score = theta @ x
p = define("p", 1 / (1 + exp(-score)))
below = 1 + exp(-score)

complement = (
    Derivation("The other class")
    .start(1 - p)
    .equals(opened(p), "the definition of {p}")
    .equals(below / below - 1 / below, "a common denominator")
    .equals(one_fraction, "subtract")
    .state(relation(p, ">", 0), "an exponential is positive")
    .state(relation(1 - p, ">", 0), "for the same reason")
)
remainder = complement.steps[2].statement.right

odds = (
    Derivation("The odds")
    .start(p / (1 - p))
    .equals((below / exp(-score)) * p.body, "multiply by the reciprocal of {}", 1 - p)
    .equals(1 / exp(-score), "cancel")
    .equals(simplify, "a negative exponent")
)

log_odds = (
    Derivation("Their logarithm")
    .start(log(p / (1 - p)))
    .equals(using(odds.conclusion), "the odds")
    .equals(simplify, "log is the inverse of exp")
)

on_boundary = relation(log_odds.result, "=", 0)
boundary = (
    Derivation("On the boundary, the classes tie")
    .assume(on_boundary, "a score of zero")
    .start(p)
    .equals(opened(p), "the definition of {p}")
    .equals(in_turn(using(on_boundary), simplify), "since {}", relation(exp(0), "=", 1))
)

tie = relation(p, "=", boundary.result)
converse = (
    Derivation("They tie nowhere else")
    .assume(tie, "a tie")
    .start(score)
    .equals(log(p / (1 - p)), "the log-odds")
    .equals(in_turn(using(tie), simplify), "the odds are 1")
)

O = function("O", [x], odds.result)  # noqa: E741
shifted = (
    Derivation()
    .define(O(x), "the odds at {x}")
    .start(O(x + u) / O(x))
    .equals(opened(O(x)), "the definition")
    .equals(simplify, "subtract the exponents")
)

q, o = scalar("q"), scalar("o")
recovered = (
    Derivation(given=[relation(o, ">", 0)])
    .assume(relation(q, "=", o * (1 - q)), "the odds are {o}")
    .hence(lambda line: relation(q, "=", solve(line, q)), "solve for {q}")
)

swapped = (
    Derivation()
    .start(1 / (1 + exp(score)))
    .equals(remainder, "multiply through by {}", exp(-score))
    .equals(1 - p, "the other class")
)

LESSON = Lesson(
    "log-odds",
    "The log-odds",
    symbols={
        x: "the features of one point, with a 1 first for the intercept",
        theta: "the weights",
        p: "the model's probability that the point is in class 1",
    },
    body=[
        Heading("From probability to score"),
        prose(
            """The score {} can be any real number. The sigmoid, {}, maps it to a probability, and that is {p}.
            Inverting this map shows what the score means.""",
            score,
            relation(sigmoid(t), "=", 1 / (1 + exp(-t))),
        ),
        complement,
        "So {p} lies strictly between 0 and 1. The odds say how many times likelier class 1 is than the other.",
        odds,
        log_odds,
        "Logistic regression is therefore a linear model after all: a linear model of the log-odds.",
        Figure("log-odds"),
        Pitfall(
            relation(p / (p - 1), "=", odds.result),
            prose("The denominator is the other class's probability, {}. Odds are never negative.", 1 - p),
            given=[relation(x[1], "=", 1)],
        ),
        Heading("The decision boundary"),
        boundary,
        converse,
        "The boundary is flat: a line for two features, a plane for three. Class 1 lies where the score is positive.",
    ],
    results={
        "probability": p,
        "complement": remainder,
        "odds": odds.result,
        "log_odds": log_odds.result,
        "boundary": boundary.result,
    },
    exercises=[
        Exercise(
            prose("The odds of class 1 are {}. By what factor do they change when {x} becomes {}?", O(x), x + u),
            shifted,
            """The factor does not depend on {x}. In particular, one more unit of a feature multiplies the odds by the
            exponential of its weight.""",
            hint="Divide the new odds by the old.",
        ),
        Exercise(
            prose(
                "An event has the probability {q} and the odds {}. Write {q} in terms of {o}.",
                relation(o, "=", q / (1 - q)),
            ),
            recovered,
            hint="Multiply by the denominator; the equation is then linear in {q}.",
        ),
        Exercise(
            prose("Show that changing the sign of all the weights swaps the two classes: {}.", swapped.conclusion),
            swapped,
            hint=prose("Multiply the top and the bottom of the fraction by {}.", exp(-score)),
        ),
    ],
)
