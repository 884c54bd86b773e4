"""The best straight line, in sums."""

from derive import block, count, define, index, ones, relation, scalar, total, vector
from derive.algebra import expand, multiply_blocks, simplify, solve
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import at, backwards, in_turn, opened, using
from derive.lessons.examples import INPUTS, TARGETS

x, y, c, m = vector("x", "N"), vector("y", "N"), scalar("c"), scalar("m")
N, i = count("N"), index("i", "N")
X, theta = define("X", block([[ones("N"), x]])), define("theta", block([[c], [m]]))
S_x, S_y = define("S_x", total(x[i], i)), define("S_y", total(y[i], i))
S_xx = define("S_xx", total(x[i] ** 2, i), label="S_{xx}")
S_xy = define("S_xy", total(x[i] * y[i], i), label="S_{xy}")
named_sums = using(*(backwards(relation(named, "=", named.body)) for named in (S_x, S_y, S_xx, S_xy)))
multiplied = in_turn(opened(X, theta), lambda line: multiply_blocks(line, i))

predictions = Derivation("All the predictions at once").start(X @ theta).equals(multiplied, "column by column")
gram = (
    Derivation("The matrix").start(X.T @ X).equals(multiplied, "row times column").equals(named_sums, "name the sums")
)
moments = (
    Derivation("The right side")
    .start(X.T @ y)
    .equals(multiplied, "row times column")
    .equals(named_sums, "name the sums")
)

first, second = relation(N * c + S_x * m, "=", S_y), relation(S_x * c + S_xx * m, "=", S_xy)
spread = N * S_xx - S_x**2
eliminated = relation(spread * m, "=", N * S_xy - S_x * S_y)
solved = (
    Derivation("Two equations in two unknowns")
    .assume(relation(X.T @ X @ theta, "=", X.T @ y), "the normal equations")
    .hence(first, "the first row")
    .hence(second, "the second row")
    .hence(eliminated, "eliminate {c}")
    .assume(relation(spread, "!=", 0), "the inputs differ")
    .hence(relation(m, "=", solve(eliminated, m)), "divide")
)
intercept = Derivation("The intercept", given=[first]).state(relation(c, "=", solve(first, c)), "the first row")

design = define("X", block([[1] * len(INPUTS), INPUTS]).T)
column = define("y", block([TARGETS]).T)
left, right = (multiplied(opened(column)(design.T @ other)) for other in (design, column))
numbers = (
    Derivation("The sums")
    .define(design, "a row for each point")
    .define(column, "the targets")
    .state(relation(design.T @ design, "=", left), "the matrix")
    .state(relation(design.T @ column, "=", right), "the right side")
)

sums = zip((*gram.result.args, *moments.result.args), (*left.args, *right.args), strict=True)
in_numbers = using(*(relation(name, "=", value) for name, value in sums))
slope = (
    Derivation("The line")
    .assume(relation(left @ theta.body, "=", right), "the normal equations")
    .start(m)
    .equals(in_numbers(solved.result), "the formula")
    .equals(simplify, "the slope")
)
example = (
    slope.start(c)
    .equals(using(slope.conclusion)(in_numbers(intercept.result)), "the first row")
    .equals(simplify, "the intercept")
)

balanced = (
    Derivation(given=[first])
    .start(total(y[i] - c - m * x[i], i))
    .equals(expand, "sum each term")
    .equals(named_sums, "name the sums")
    .equals(0, "the first row")
)

distinct = (
    Derivation()
    .start(spread)
    .equals(N * total((x[i] - S_x / N) ** 2, i), "complete the square")
    .at_least(0, "a sum of squares")
)

through_origin = relation(total(x[i] * (m * x[i] - y[i]), i), "=", 0)
origin = (
    Derivation(given=[relation(S_xx, ">", 0)])
    .assume(through_origin, "the one normal equation")
    .hence(relation(named_sums(expand(through_origin.left)), "=", 0), "sum each term")
    .hence(lambda line: relation(m, "=", simplify(solve(line, m))), "divide")
)

LESSON = Lesson(
    "straight-line",
    "The best straight line",
    symbols={
        x: "the inputs",
        y: "the targets",
        c: "the intercept",
        m: "the slope",
        X: "the design matrix, also called the feature matrix",
        theta: "the weights",
        S_x: "the sum of the inputs",
        S_y: "the sum of the targets",
        S_xx: "the sum of the squared inputs",
        S_xy: "the sum of the products",
    },
    body=[
        Heading("A line as a matrix product"),
        prose(
            """Regression predicts a number, where classification picks a label. The simplest model predicts {} at
            point {i}. A column of ones lets the intercept act as one more weight.""",
            c + m * x[i],
        ),
        predictions,
        Heading("The normal equations in sums"),
        "However many points there are, the fit depends on them only through their number and four sums.",
        gram,
        moments,
        solved,
        intercept,
        Heading("A worked example"),
        f"Take the six points {', '.join(map(str, zip(INPUTS, TARGETS, strict=True)))}.",
        numbers,
        example,
        Figure("line-and-residuals"),
        Pitfall(
            relation(S_xx, "=", S_x**2),
            "Square first and then add. The square of the sum also contains the product of every pair of inputs.",
        ),
    ],
    results={
        "prediction": predictions.result,
        "gram": gram.result,
        "moments": moments.result,
        "slope": solved.result,
        "intercept": at(intercept.result, m, solved.result),
        "example": block([[example.result], [slope.result]]),
    },
    exercises=[
        Exercise(
            prose(
                "The first normal equation of a line is {}. Show that the residuals add up to zero: {}.",
                first,
                balanced.conclusion,
            ),
            balanced,
            hint="Split the sum into three.",
        ),
        Exercise(
            prose("The formula for the slope divides by {}. For which inputs is that zero?", spread),
            distinct,
            "It is zero just when every input equals the mean input: the points then stand in one vertical line.",
            hint=prose("Write it as a sum of squared distances from the mean input, {}.", S_x / N),
        ),
        Exercise(
            prose(
                "Let {}. Find, in terms of {S_xx} and {S_xy}, the slope {m} that makes {} least.",
                relation(S_xx, ">", 0),
                total((m * x[i] - y[i]) ** 2, i),
            ),
            origin,
            hint="A line through the origin has one weight, and so one normal equation.",
        ),
    ],
)
