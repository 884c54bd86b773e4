"""Probabilities for many classes."""

from derive import (
    block,
    define,
    derivative,
    exp,
    function,
    index,
    log,
    matrix,
    ones,
    relation,
    scalar,
    sigmoid,
    softmax,
    total,
    vector,
)
from derive.algebra import simplify
from derive.calculus import work_out
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall
from derive.derivations.moves import in_turn, using

z, y, x, W = vector("z", "K"), vector("y", "K"), vector("x", "p"), matrix("W", "K", "p")
j, k, c, one = index("j", "K"), index("k", "K"), scalar("c"), ones("K")
s = define("s", softmax(z))
normaliser = total(exp(z[j]), j)
one_hot = relation(one @ y, "=", 1)

probabilities = (
    Derivation("They are probabilities")
    .start(s[k])
    .equals(exp(z[k]) / normaliser, "the softmax, entry by entry")
    .then(">", 0, "an exponential is positive")
    .start(total(s[k], k))
    .equals(total(exp(z[k]), k) / normaliser, "a common denominator")
    .equals(1, "the same sum twice")
)

shift = (
    Derivation("Only differences matter")
    .start(softmax(z + c * one)[k])
    .equals(exp(z[k] + c) / total(exp(z[j] + c), j), "add {c} to each score")
    .equals(exp(c) * exp(z[k]) / (exp(c) * normaliser), "take out a factor")
    .equals(s[k], "cancel")
)

z_1, z_2 = scalar("u"), scalar("v")
two = (
    Derivation("Two classes give the sigmoid")
    .start(softmax(block([[z_1], [z_2]]))[1])
    .equals(exp(z_1) / (exp(z_1) + exp(z_2)), "two scores")
    .equals(1 / (1 + exp(z_2 - z_1)), "divide through by {}", exp(z_1))
    .equals(sigmoid(z_1 - z_2), "the sigmoid")
)

jacobian = Derivation("The Jacobian").start(derivative(s, z)).equals(work_out, "the quotient rule")

entropy = -(y @ log(s))
by_scores = (
    Derivation("By the scores", given=[one_hot])
    .start(entropy)
    .equals((one @ y) * log(normaliser) - y @ z, "the log of a quotient")
    .equals(log(normaliser) - y @ z, "{y} sums to 1")
    .start(derivative(entropy, z))
    .equals(in_turn(work_out, using(one_hot), simplify), "differentiate")
)

L = function("L", [W], -(y @ log(softmax(W @ x))))
by_weights = (
    Derivation("By the weights", given=[one_hot])
    .define(L(W), "the scores are {}", W @ x)
    .start(derivative(L(W), W))
    .equals(in_turn(work_out, using(one_hot), simplify), "the chain rule")
)

flat = Derivation().start(jacobian.result @ one).equals(s - (s @ one) * s, "multiply out").equals(0, "{s} sums to 1")

odds = (
    Derivation()
    .start(log(s[k] / s[j]))
    .equals(log(exp(z[k]) / exp(z[j])), "the denominators cancel")
    .equals(simplify, "log undoes exp")
)

LESSON = Lesson(
    "softmax",
    "Softmax regression",
    symbols={
        x: "the features of one point",
        W: "the weights, with a row for each of {K} classes",
        z: "the scores of the classes",
        s: "their probabilities",
        y: "the label: 1 for the true class and 0 for the others",
    },
    assumptions=[one_hot],
    body=[
        Heading("From scores to probabilities"),
        "With more than two classes, each gets a score. The softmax makes them positive and shares out the total.",
        probabilities,
        shift,
        """Code subtracts the largest score first, so that nothing overflows. It also follows that the weights are not
        unique without a penalty: adding one vector to every row of {W} changes nothing.""",
        Pitfall(
            relation(softmax(2 * z), "=", s),
            "A shift changes nothing, but a factor does: it makes the largest probability larger.",
        ),
        two,
        Heading("Derivatives"),
        jacobian,
        Pitfall(
            relation(derivative(s[k], z[j]), "=", -(s[k] * s[j])),
            "This holds only off the diagonal. Where {j} is {k}, the numerator depends on the score too.",
        ),
        "The cross-entropy is the negative logarithm of the probability given to the true class.",
        by_scores,
        by_weights,
        "Once more the gradient is prediction minus target, times the features. Add it up over all the points.",
        Figure("softmax-regions"),
    ],
    results={"probabilities": s, "jacobian": jacobian.result, "loss": L(W), "gradient": by_weights.result},
    exercises=[
        Exercise(
            "Show that each row of the Jacobian sums to zero.",
            flat,
            "This is the invariance under shifts again, seen in the derivative.",
        ),
        Exercise(
            "Find the log-odds of class {k} against class {j}.",
            odds,
            "They are linear in the features, so the boundary between any two classes is flat.",
        ),
    ],
)
