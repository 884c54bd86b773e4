"""Fitting a sigmoid to two classes."""

from derive import (
    define,
    derivative,
    det,
    exp,
    function,
    index,
    log,
    matrix,
    norm,
    ones,
    relation,
    scalar,
    sigmoid,
    total,
    vector,
)
from derive.algebra import simplify, solve
from derive.calculus import gradient, hessian, work_out
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.expressions import InSet, Inverse
from derive.expressions.building import number

X, y, theta, v = matrix("X", "N", "M"), vector("y", "N"), vector("theta", "M"), vector("v", "M")
i, z, q, alpha, d = index("i", "N"), scalar("z"), scalar("q"), scalar("alpha"), vector("d", "M")
p = define("p", sigmoid(X @ theta))
S = function("S", [theta], norm(p - y) ** 2)
L = function("L", [theta], -total(y[i] * log(p[i]) + (1 - y[i]) * log(1 - p[i]), i))
one_loss = -(q * log(sigmoid(z))) - (1 - q) * log(1 - sigmoid(z))

sigmoid_defined = relation(sigmoid(z), "=", 1 / (1 + exp(-z)))

squared = (
    Derivation("The squared loss")
    .define(S(theta), "as in regression")
    .start(derivative(S(theta), theta))
    .equals(work_out, "the chain rule")
)

one_point = (
    Derivation("One point")
    .start(derivative(one_loss, z))
    .equals(-(q * (1 - sigmoid(z))) + (1 - q) * sigmoid(z), "the chain rule")
    .equals(simplify, "the products cancel")
)

slope = (
    Derivation("All the points")
    .define(L(theta), "the log-loss")
    .start(derivative(L(theta), theta))
    .equals(work_out, "sum over the points")
)

curvature = (
    Derivation("The Hessian")
    .start(derivative(derivative(L(theta), theta), theta))
    .equals(derivative(slope.result, theta), "the gradient")
    .equals(work_out, "the sigmoid's derivative")
)
g, H = define("g", slope.result), define("H", curvature.result)

convex = (
    Derivation("The log-loss is convex")
    .define(H, "the Hessian")
    .start(v @ H @ v)
    .equals(total(p[i] * (1 - p[i]) * (X @ v)[i] ** 2, i), "point by point")
    .at_least(0, "no term is negative")
)

newton = (
    Derivation("Newton's method", given=[relation(det(H), "!=", 0)])
    .define(g, "the gradient")
    .assume(relation(g + H @ v, "=", 0), "no gradient after a step {v}")
    .hence(lambda line: relation(v, "=", solve(line, v)), "solve for {v}")
)

t, m = scalar("t"), scalar("m")
separated = (
    Derivation("A point on its correct side", given=[relation(m, ">", 0)])
    .start(derivative(-log(sigmoid(t * m)), t))
    .equals(work_out, "the chain rule")
    .then("<", 0, "for every {t}")
)

penalised = L(theta) + alpha * norm(d * theta) ** 2
penalty = Derivation("With a penalty").start(derivative(penalised, theta)).equals(work_out, "the penalty adds a term")

stable = (
    Derivation()
    .start(one_loss)
    .equals(-log(1 - sigmoid(z)) - q * log(sigmoid(z) / (1 - sigmoid(z))), "collect {q}")
    .equals(log(1 + exp(z)) - q * z, "the log-odds are {z}")
)

stalled = (
    Derivation()
    .start(derivative((1 - sigmoid(z)) ** 2, z))
    .equals(work_out, "the squared loss")
    .start(derivative(-log(sigmoid(z)), z))
    .equals(work_out, "the log-loss")
)

LESSON = Lesson(
    "logistic-regression",
    "Logistic regression",
    symbols={
        X: "the design matrix, whose first column is all ones",
        y: "the labels",
        theta: "the weights",
        p: "the probability of class 1 at each point",
    },
    assumptions=[InSet(y[i], (number(0), number(1)))],
    body=[
        Heading("The data"),
        prose(
            """Two measurements often tell two species apart, as the iris flowers show. The Palmer penguins serve
            equally well. The sigmoid, {}, turns a score {z} into a probability. We look for weights that give one
            class low scores and the other high ones.""",
            sigmoid_defined,
        ),
        Figure("iris-pairs"),
        Figure("penguin-pairs"),
        Figure("points-on-surface"),
        Heading("Two losses"),
        squared,
        """The circled dot multiplies entry by entry. The weights sit inside the sigmoid, so no normal equations follow,
        and the minimum must be sought numerically. This loss is also not convex. The usual choice is the log-loss, the
        negative logarithm of the probability given to the true label. Take a score {z} and a label {q}.""",
        one_point,
        slope,
        "As in least squares, the gradient pairs each feature with prediction minus target.",
        Pitfall(
            relation(derivative(S(theta), theta), "=", 2 * slope.result),
            """The squared loss keeps the sigmoid's derivative, so the two losses have different minimisers in general.
            LogisticRegression in scikit-learn minimises the log-loss, and by default adds a penalty.""",
            given=[relation(X[:, 1], "=", ones("N"))],
        ),
        Heading("Finding the minimum"),
        curvature,
        convex,
        "So any stationary point is a minimum. To find one, take the gradient to be affine, and find its zero.",
        newton,
        "Add this step to {theta} and repeat. Near the minimum, each step about doubles the number of correct digits.",
        Figure("decision-boundary"),
        Heading("Separable classes"),
        """Suppose that some weights put every point on its correct side, as happens for setosa and versicolor. Let a
        point's score, signed towards its own class, be {m}. Now multiply the weights by {t}.""",
        separated,
        """Every point's loss keeps falling as {t} grows, towards a zero that it never reaches. The same goes for the
        squared loss, so neither has a minimum. A penalty of strength {alpha} restores one. The vector {d} spares
        the intercept: it is 0 there, and 1 elsewhere.""",
        penalty,
        prose("The parameter C of scikit-learn is {}.", 1 / (2 * alpha)),
    ],
    results={
        "probabilities": p,
        "squared_loss": S(theta),
        "squared_gradient": squared.result,
        "loss": L(theta),
        "gradient": slope.result,
        "hessian": curvature.result,
        "newton": theta + newton.result,
        "penalised_newton": theta - Inverse(hessian(penalised, theta)) @ gradient(penalised, theta),
    },
    exercises=[
        Exercise(
            prose(
                "With {}, a point of score {z} and label {q} has the log-loss {}. Write it with a single logarithm.",
                sigmoid_defined,
                one_loss,
            ),
            stable,
            hint="Collect the terms in {q}, and recognise the log-odds.",
        ),
        Exercise(
            prose(
                """A point of class 1 has the score {z}, and {}. Differentiate its squared loss {} and its log-loss {}
                by {z}. What do the two slopes tend to as {z} becomes very negative?""",
                sigmoid_defined,
                (1 - sigmoid(z)) ** 2,
                -log(sigmoid(z)),
            ),
            stalled,
            prose(
                """As {} nears 0, the first slope tends to 0 and the second to −1. The squared loss hardly learns from
                its worst mistakes.""",
                sigmoid(z),
            ),
            hint=prose("The derivative of the sigmoid is {}.", sigmoid(z) * (1 - sigmoid(z))),
        ),
    ],
)
