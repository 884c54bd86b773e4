"""Each law of the noise has its own loss."""

from derive import (
    absolute,
    count,
    define,
    derivative,
    exp,
    function,
    index,
    log,
    matrix,
    norm,
    relation,
    scalar,
    sqrt,
    total,
    vector,
)
from derive.algebra import linear_system, solve
from derive.calculus import gradient, work_out
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, opened
from derive.expressions import InSet, Pi, Product
from derive.expressions.building import number

X, y, theta, N, i = matrix("X", "N", "p"), vector("y", "N"), vector("theta", "p"), count("N"), index("i", "N")
variance, b, e = scalar("variance", label=r"\sigma^2"), scalar("b"), scalar("e")
r = define("r", y - X @ theta)
spread, wide = relation(variance, ">", 0), relation(b, ">", 0)

f = function("f", [e], 1 / sqrt(2 * Pi() * variance) * exp(-(e**2 / (2 * variance))))
gaussian = (
    Derivation("The negative log-likelihood", given=[spread])
    .define(f(e), "the Gaussian density")
    .start(-log(Product(f(r[i]), i)))
    .equals(-total(log(f(r[i])), i), "the log of a product")
    .equals(total(log(2 * Pi() * variance) / 2 + r[i] ** 2 / (2 * variance), i), "the log of the density")
    .equals(N / 2 * log(2 * Pi() * variance) + norm(r) ** 2 / (2 * variance), "a norm sums squares")
)
L = define("L", gaussian.result)

weights = (
    Derivation("The likeliest weights", given=[spread])
    .define(L, "what we minimise")
    .assume(relation(derivative(L, theta), "=", 0), "a stationary point")
    .hence(relation(gradient(L.body, theta), "=", 0), "differentiate")
    .hence(linear_system(X.T @ r.body, theta), "the normal equations")
)

noise = (
    Derivation("The likeliest variance", given=[spread])
    .start(derivative(L, variance))
    .equals(in_turn(opened(L), work_out), "differentiate")
    .equals((N * variance - norm(r) ** 2) / (2 * variance**2), "a common denominator")
    .assume(relation(N * variance - norm(r) ** 2, "=", 0), "a stationary point")
    .hence(lambda line: relation(variance, "=", solve(line, variance)), "divide by {N}")
)

g = function("g", [e], 1 / (2 * b) * exp(-(absolute(e) / b)))
laplace = (
    Derivation("Laplace noise", given=[wide])
    .define(g(e), "the density, of scale {b}")
    .start(-log(Product(g(r[i]), i)))
    .equals(total(log(2 * b) + absolute(r[i]) / b, i), "the log of each factor")
    .equals(N * log(2 * b) + norm(r, 1) / b, "the 1-norm")
)

q, labels = vector("q", "N"), InSet(y[i], (number(0), number(1)))
chance = q[i] ** y[i] * (1 - q[i]) ** (1 - y[i])
bernoulli = (
    Derivation("Bernoulli labels", given=[labels, relation(q[i], ">", 0), relation(q[i], "<", 1)])
    .start(-log(Product(chance, i)))
    .equals(-total(log(chance), i), "the log of a product")
    .equals(-total(y[i] * log(q[i]) + (1 - y[i]) * log(1 - q[i]), i), "the log of a power")
)

scale = (
    Derivation(given=[wide])
    .start(derivative(laplace.result, b))
    .equals(work_out, "differentiate")
    .equals((N * b - norm(r, 1)) / b**2, "a common denominator")
    .assume(relation(N * b - norm(r, 1), "=", 0), "a stationary point")
    .hence(lambda line: relation(b, "=", solve(line, b)), "divide by {N}")
)

c, k = scalar("c"), scalar("k")
coin_loss = -(k * log(c)) - (N - k) * log(1 - c)
coin = (
    Derivation(given=[relation(c, ">", 0), relation(c, "<", 1)])
    .start(derivative(coin_loss, c))
    .equals(work_out, "differentiate")
    .equals((N * c - k) / (c * (1 - c)), "a common denominator")
    .assume(relation(N * c - k, "=", 0), "a stationary point")
    .hence(lambda line: relation(c, "=", solve(line, c)), "divide by {N}")
)

LESSON = Lesson(
    "likelihood",
    "Losses from likelihoods",
    symbols={
        X: "the design matrix",
        y: "the targets",
        theta: "the weights",
        r: "the residuals",
        variance: "the variance of the noise",
    },
    assumptions=[spread],
    body=[
        Heading("Gaussian noise gives least squares"),
        """Why square the residuals? Suppose that each target is its prediction plus independent noise. The likelihood
        of the weights is then the product of the noise's density at each residual. We choose the weights that make it
        largest, or, which is the same, make its negative logarithm least.""",
        gaussian,
        weights,
        "Only the squared norm contains {theta}, so whatever the variance, the likeliest weights are least squares.",
        noise,
        """The derivative is negative below this value and positive above it, so it is the minimum. The likeliest
        variance is the residual sum of squares divided by {N}.""",
        Pitfall(
            relation(gaussian.conclusion.left, "=", norm(r) ** 2 / (2 * variance)),
            """The first term may be dropped only while the variance is fixed. Without it, more noise would always
            look likelier.""",
        ),
        Heading("Other laws, other losses"),
        laplace,
        """So Laplace noise gives the sum of absolute errors. Its tails are heavier, a large residual is less of a
        surprise, and an outlier pulls less on the fit.""",
        Figure("noise-and-fit"),
        prose(
            """A classifier gives point {i} some probability {} of having the label 1. One expression is then the
            probability of either label, since one of its two exponents is always zero.""",
            q[i],
        ),
        bernoulli,
        "This is the log-loss of logistic regression.",
    ],
    results={
        "gaussian": gaussian.result,
        "variance": noise.result,
        "laplace": laplace.result,
        "scale": scale.result,
        "bernoulli": bernoulli.result,
        "gaussian_density": f(e),
        "laplace_density": g(e),
    },
    exercises=[
        Exercise(
            prose(
                "With Laplace noise of scale {}, the negative log-likelihood is {}. Find the likeliest {b}.",
                wide,
                laplace.result,
            ),
            scale,
            "It is the mean absolute residual.",
            hint="Differentiate by {b}, with the weights fixed.",
        ),
        Exercise(
            prose(
                """Of {N} labels, {k} are 1, and both labels occur. A model with no features gives each the same
                probability {c} of being 1, so its log-loss is {}. Find the likeliest {c}.""",
                coin_loss,
            ),
            coin,
            "It is the share of the labels that are 1.",
            hint="Differentiate by {c}, and use a common denominator.",
        ),
    ],
)
