"""The line through the means."""

from derive import (
    count,
    define,
    derivative,
    function,
    gradient,
    index,
    ones,
    relation,
    scalar,
    total,
    vector,
)
from derive.algebra import expand, solve
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import at
from derive.expressions.building import number

x, y, c, m, b = vector("x", "N"), vector("y", "N"), scalar("c"), scalar("m"), scalar("b")
N, i = count("N"), index("i", "N")
x_bar, y_bar = define("x_bar", 1 / N * total(x[i], i)), define("y_bar", 1 / N * total(y[i], i))
x_tilde, y_tilde = define("x_tilde", x - x_bar * ones("N")), define("y_tilde", y - y_bar * ones("N"))
E = function("E", [c, m], 1 / N * total((y[i] - c - m * x[i]) ** 2, i))
through_means = relation(y_bar, "=", c + m * x_bar)

exact = (
    Derivation("If every point is on the line")
    .assume(relation(y[i], "=", c + m * x[i]), "for every {i}")
    .hence(through_means, "average over the points")
    .hence(relation(y_tilde[i], "=", m * x_tilde[i]), "subtract")
)

balance = (
    Derivation("Centred values sum to zero")
    .start(total(x_tilde[i], i))
    .equals(total(x[i] - x_bar, i), "the definition")
    .equals(expand, "sum each term")
    .equals(0, "the mean")
)

offset = y_bar - c - m * x_bar
centred = number(1) / N * total((y_tilde[i] - m * x_tilde[i]) ** 2, i)
split = (
    Derivation("The cost splits in two")
    .start(E(c, m))
    .equals(1 / N * total((y_tilde[i] - m * x_tilde[i] + offset) ** 2, i), "add and subtract the means")
    .equals(centred + offset**2, "the cross term sums to zero")
)

intercept = (
    Derivation("The best intercept")
    .assume(relation(offset, "=", 0), "the last square is zero")
    .hence(relation(c, "=", solve(offset, c)), "solve for {c}")
)

slope = (
    Derivation("The best slope", given=[relation(total(x_tilde[i] ** 2, i), ">", 0)])
    .assume(relation(derivative(centred, m), "=", 0), "a stationary point")
    .hence(relation(gradient(centred, m), "=", 0), "differentiate")
    .hence(lambda line: relation(m, "=", solve(line, m)), "solve for {m}")
)

one_side = (
    Derivation()
    .start(total(x_tilde[i] * y_tilde[i], i))
    .equals(total(x_tilde[i] * y[i], i) - y_bar * total(x_tilde[i], i), "multiply out")
    .equals(total(x_tilde[i] * y[i], i), "centred values sum to zero")
)

moved = (
    Derivation()
    .start(1 / N * total(x[i] + b, i))
    .equals(x_bar + b, "the mean moves too")
    .start(x[i] + b - (x_bar + b))
    .equals(x_tilde[i], "the shift cancels")
)

LESSON = Lesson(
    "centring",
    "Centring the data",
    symbols={
        x: "the inputs",
        y: "the targets",
        c: "the intercept",
        m: "the slope",
        x_bar: "the mean input",
        y_bar: "the mean target",
        x_tilde: "the centred inputs",
        y_tilde: "the centred targets",
        E(c, m): "the cost",
    },
    body=[
        Heading("Moving the origin"),
        "To centre the data is to subtract the means, which moves the origin to the middle of the points.",
        exact,
        Pitfall(
            relation(y[i], "=", c + m * x[i]),
            "The implication runs one way. Lines of every slope pass through the means, and most miss the points.",
            given=[through_means],
        ),
        Heading("The best line passes through the means"),
        "Real points are not all on one line, but the line of least cost still passes through their middle.",
        balance,
        split,
        "Only the last square contains {c}, and whatever the slope, one intercept makes it zero.",
        intercept,
        "What remains is a fit with no intercept, to the centred data.",
        slope,
        Figure("shifted-origin"),
    ],
    results={
        "x_mean": x_bar,
        "y_mean": y_bar,
        "slope": slope.result,
        "intercept": at(intercept.result, m, slope.result),
    },
    exercises=[
        Exercise(
            prose("Show that for the slope it is enough to centre the inputs: {}.", one_side.conclusion),
            one_side,
            hint=prose("What is {}?", total(x_tilde[i], i)),
        ),
        Exercise(
            """Add a number {b} to every input. Find the new mean in terms of {x_bar}, and the new centred inputs in
            terms of {x_tilde}.""",
            moved,
            "So the slope does not depend on where the inputs have their zero. The intercept does.",
            hint="The sum contains {b} once for each point.",
        ),
    ],
)
