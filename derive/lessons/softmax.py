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
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, using
from derive.expressions import Indicator

z, y, x, W = vector("z", "K"), vector("y", "K"), vector("x", "p"), matrix("W", "K", "p")
j, k, m, c, one = index("j", "K"), index("k", "K"), index("m", "K"), scalar("c"), ones("K")
s = define("s", softmax(z))
normaliser = total(exp(z[m]), m)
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
    .equals(exp(z[k] + c) / total(exp(z[m] + c), m), "add {c} to each score")
    .equals(exp(c) * exp(z[k]) / (exp(c) * normaliser), "take out a factor")
    .equals(s[k], "cancel")
)

z_1, z_2 = scalar("u"), scalar("v")
two = (
    Derivation("Two classes give the sigmoid")
    .start(softmax(block([[z_1], [z_2]]))[1])
    .equals(exp(z_1) / (exp(z_1) + exp(z_2)), "two scores")
    .equals(1 / (1 + exp(z_2 - z_1)), "divide through by {}", exp(z_1))
    .equals(sigmoid(z_1 - z_2), "the definition of the sigmoid")
)

Z, same = define("Z", normaliser), Indicator(relation(k, "=", j))
parts = (
    Derivation("The numerator and the denominator")
    .start(derivative(exp(z[k]), z[j]))
    .equals(same * exp(z[k]), "{} is 1 if {}, and else 0", same, same.condition)
    .define(Z, "the denominator")
    .start(derivative(Z, z[j]))
    .equals(exp(z[j]), "only one term contains {}", z[j])
)
entry = (
    Derivation("One entry of the Jacobian")
    .start(derivative(s[k], z[j]))
    .equals(derivative(exp(z[k]) / Z, z[j]), "the softmax")
    .equals((same * exp(z[k]) * Z - exp(z[k]) * exp(z[j])) / Z**2, "the quotient rule")
    .equals(same * (exp(z[k]) / Z) - exp(z[k]) / Z * (exp(z[j]) / Z), "split the fraction")
    .equals(same * s[k] - s[k] * s[j], "the softmax, three times")
)
jacobian = (
    Derivation("The whole Jacobian").start(derivative(s, z)).equals(work_out, "that entry in row {}, column {}", k, j)
)

entropy = -(y @ log(s))
by_scores = (
    Derivation("Its gradient by the scores", given=[one_hot])
    .start(entropy)
    .equals((one @ y) * log(normaliser) - y @ z, "the log of a quotient")
    .equals(log(normaliser) - y @ z, "{y} sums to 1")
    .start(derivative(entropy, z))
    .equals(in_turn(work_out, using(one_hot), simplify), "differentiate")
)

L = function("L", [W], -(y @ log(softmax(W @ x))))
by_weights = (
    Derivation("Its gradient by the weights", given=[one_hot])
    .define(L(W), "the scores are {}", W @ x)
    .start(derivative(L(W), W))
    .equals(in_turn(work_out, using(one_hot), simplify), "the chain rule")
)

flat = Derivation().start(jacobian.result @ one).equals(s - (s @ one) * s, "multiply out").equals(0, "{s} sums to 1")

odds = (
    Derivation()
    .start(log(s[k] / s[j]))
    .equals(log(exp(z[k]) / exp(z[j])), "the denominators cancel")
    .equals(simplify, "log is the inverse of exp")
)

LESSON = Lesson(
    "softmax",
    "Softmax regression",
    symbols={
        x: "the features of one point",
        W: "the weights, with a row for each of {K} classes",
        z: "the scores of the classes",
        s: "the probabilities of the classes",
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
            "A shift changes nothing, but a factor does: one above 1 makes the largest probability larger.",
        ),
        two,
        Heading("The Jacobian"),
        parts,
        entry,
        jacobian,
        Pitfall(
            relation(derivative(s[k], z[j]), "=", -(s[k] * s[j])),
            "This holds only off the diagonal. Where {j} is {k}, the numerator depends on the score too.",
        ),
        Heading("The cross-entropy"),
        "The cross-entropy is the negative logarithm of the probability given to the true class.",
        by_scores,
        by_weights,
        "Once more the gradient is prediction minus target, times the features. Add it up over all the points.",
        Figure("softmax-regions"),
    ],
    results={"probabilities": s, "jacobian": jacobian.result, "loss": L(W), "gradient": by_weights.result},
    exercises=[
        Exercise(
            prose(
                "The softmax, {}, has the Jacobian {}. Show that each row of it sums to zero.",
                probabilities.steps[0].statement,
                jacobian.result,
            ),
            flat,
            "This is the invariance under shifts again, seen in the derivative.",
            hint="Multiply it by a column of ones.",
        ),
        Exercise(
            prose(
                "With {}, write the log-odds {} of class {k} against class {j} in terms of the scores.",
                probabilities.steps[0].statement,
                log(s[k] / s[j]),
            ),
            odds,
            "The scores are linear in the features, so the boundary between any two classes is flat.",
            hint="The two probabilities have the same denominator.",
        ),
    ],
)
