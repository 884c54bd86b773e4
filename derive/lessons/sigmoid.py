"""The sigmoid, in one input and in two."""

from fractions import Fraction

from derive import derivative, exp, function, relation, scalar, sigmoid, tanh
from derive.algebra import simplify, solve
from derive.calculus import work_out
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import at, in_turn, opened, using

t, x, x_0, x_1, x_2, a, b, c = map(scalar, ("t", "x", "x_0", "x_1", "x_2", "a", "b", "c"))
formula = 1 / (1 + exp(-t))
defined = relation(sigmoid(t), "=", formula)
f = function("f", [x], sigmoid(a * (x - x_0)))
g = function("g", [x_1, x_2], sigmoid(a * x_1 + b * x_2 + c))

symmetry = (
    Derivation("Symmetry")
    .start(sigmoid(-t))
    .equals(1 / (1 + exp(t)), "the formula at {}", -t)
    .equals(exp(-t) / (1 + exp(-t)), "multiply through by {}", exp(-t))
    .equals(1 - sigmoid(t), "the two add up to 1")
)

limits = (
    Derivation("The two tails")
    .state(relation(sigmoid(t), ">", 0), "an exponential is positive")
    .start(sigmoid(t))
    .equals(exp(t) / (1 + exp(t)), "multiply through by {}", exp(t))
    .then("<", exp(t), "the denominator exceeds 1")
    .start(1 - sigmoid(t))
    .equals(sigmoid(-t), "symmetry")
    .then("<", exp(-t), "the same bound")
)

rising = (
    Derivation("The derivative")
    .start(derivative(sigmoid(t), t))
    .equals(derivative(formula, t), "the formula")
    .equals(exp(-t) / (1 + exp(-t)) ** 2, "the chain rule")
    .equals(work_out(derivative(sigmoid(t), t)), "split the fraction")
    .then(">", 0, "both factors are positive")
)

slope = (
    Derivation("The slope")
    .define(f(x), "steepness {a}, midpoint {x_0}")
    .start(derivative(f(x), x))
    .equals(in_turn(opened(f(x)), work_out), "the chain rule")
)
middle = Derivation("The midpoint").start(f(x_0)).equals(in_turn(opened(f(x)), simplify), "a score of zero")

on_line = relation(a * x_1 + b * x_2 + c, "=", 0)
boundary = (
    Derivation("The decision line", given=[relation(b, "!=", 0)])
    .define(g(x_1, x_2), "a ramp over the plane")
    .assume(on_line, "a score of zero")
    .hence(relation(g(x_1, x_2), "=", simplify(using(on_line)(g(x_1, x_2).body))), "the classes tie")
    .state(relation(x_2, "=", solve(on_line, x_2)), "a straight line")
)

steepest = (
    Derivation()
    .start(sigmoid(t) * (1 - sigmoid(t)))
    .equals(Fraction(1, 4) - (sigmoid(t) - Fraction(1, 2)) ** 2, "complete the square")
    .at_most(Fraction(1, 4), "a square is not negative")
)

example = sigmoid(x_2 - x_1)
diagonal = (
    Derivation()
    .assume(relation(x_2 - x_1, "=", 0), "a score of zero")
    .hence(lambda line: relation(x_2, "=", solve(line, x_2)), "solve for {x_2}")
    .start(example)
    .equals(middle.result, "the classes tie")
)

hyperbolic = (
    Derivation()
    .start(2 * sigmoid(2 * t) - 1)
    .equals((1 - exp(-(2 * t))) / (1 + exp(-(2 * t))), "a common denominator")
    .equals(tanh(t), "its definition")
)

LESSON = Lesson(
    "sigmoid",
    "The sigmoid",
    symbols={t: "a score", x: "an input", a: "the steepness", x_0: "the midpoint"},
    body=[
        Heading("A smooth switch"),
        prose(
            "To choose between two classes, the logistic function, or sigmoid, turns a score into a probability: {}.",
            defined,
        ),
        symmetry,
        limits,
        "The bounds die away exponentially, so the sigmoid tends to 0 on the far left and to 1 on the far right.",
        rising,
        Pitfall(
            relation(sigmoid(-t), "=", -sigmoid(t)),
            "The curve is symmetric about its midpoint, which lies at a height of one half and not at the origin.",
        ),
        Heading("Scaling and shifting"),
        slope,
        middle,
        "A large {a} makes the switch sudden, and a negative one turns it round.",
        Figure("sigmoid-curves"),
        Pitfall(
            relation(derivative(f(x), x), "=", f(x) * (1 - f(x))),
            "The chain rule brings a factor of {a}.",
            given=[relation(a, ">", 0)],
        ),
        Heading("Two inputs"),
        boundary,
        """The sigmoid rises with the score, so it exceeds one half on one side of this line and falls short on the
        other. A classifier answers class 1 on the first side.""",
        Figure("sigmoid-surface"),
    ],
    results={"curve": f(x), "slope": slope.result, "surface": g(x_1, x_2), "boundary": boundary.result},
    exercises=[
        Exercise(
            prose("The derivative of the sigmoid {} is {}. Find its largest value.", defined, steepest.conclusion.left),
            steepest,
            prose(
                "The bound is reached at the midpoint. There, the scaled curve {} has the slope {}.",
                f(x).body,
                simplify(at(slope.result, x, x_0)),
            ),
            hint=prose("Complete the square in {}.", sigmoid(t)),
        ),
        Exercise(
            prose(
                "With {}, a classifier answers class 1 where {} is at least one half. Find its decision line.",
                defined,
                example,
            ),
            diagonal,
            "The decision line is the diagonal. Class 1 lies above it, where {x_2} is the larger input.",
            hint="At which score is the sigmoid one half?",
        ),
        Exercise(
            prose("With {}, show that {}.", defined, hyperbolic.conclusion),
            hyperbolic,
            "So the hyperbolic tangent is a sigmoid, stretched to run from −1 to 1.",
            hint="Put the left side over a common denominator.",
        ),
    ],
)
