"""A law for the weights, before and after the data."""

from derive import (
    count,
    define,
    det,
    exp,
    function,
    gaussian,
    identity,
    inverse,
    log,
    matrix,
    norm,
    relation,
    scalar,
    vector,
    zeros,
)
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.expressions import Density, Expression, Independent, Law, Pi, Probability, Takes, UpTo

X, y, theta, x, N = matrix("X", "N", "d"), vector("y", "N"), vector("theta", "d"), vector("x", "d"), count("N")
sigma, tau, noise, delta = scalar("sigma"), scalar("tau"), vector("varepsilon", "N"), scalar("delta")
scales = [relation(sigma, ">", 0), relation(tau, ">", 0)]


def normal(point: Expression, mean: Expression, covariance: Expression) -> Expression:
    return Density(Law("normal", (mean, covariance)), point)


def p(outcome: Expression, *given: Expression) -> Expression:
    return Probability((Takes(outcome, outcome),), tuple(Takes(each, each) for each in given))


bayes = (
    Derivation("Bayes' rule")
    .assume(relation(p(y), ">", 0), "the data are possible")
    .assume(relation(p(theta), ">", 0), "and so are the weights")
    .state(relation(p(theta, y) * p(y), "=", p(y, theta) * p(theta)), "the joint density, twice")
    .hence(relation(p(theta, y), "=", p(y, theta) * p(theta) / p(y)), "divide by the evidence")
)

prior, noisy = tau**2 * identity("d"), sigma**2 * identity("N")
joint = normal(y, X @ theta, noisy) * normal(theta, zeros("d"), prior)
Q = function("Q", [theta], norm(y - X @ theta) ** 2 / sigma**2 + norm(theta) ** 2 / tau**2)
product = (
    Derivation("Likelihood times prior", given=scales)
    .define(Q(theta), "the two exponents")
    .state(UpTo(joint, exp(-(Q(theta) / 2)), "factor", (theta,)), "as a function of {theta}")
)

precision = define("Lambda", X.T @ X / sigma**2 + identity("d") / tau**2)
m = define("m", inverse(precision) @ X.T @ y / sigma**2)
square = (
    Derivation("Completing the square", given=scales)
    .define(precision, "positive definite")
    .define(m, "the vertex")
    .start(Q(theta))
    .equals(theta @ precision @ theta - 2 / sigma**2 * (theta @ X.T @ y) + norm(y) ** 2 / sigma**2, "multiply out")
    .equals(theta @ precision @ theta - 2 * (theta @ precision @ m) + norm(y) ** 2 / sigma**2, "the definition of {m}")
    .equals((theta - m) @ precision @ (theta - m) + norm(y) ** 2 / sigma**2 - m @ precision @ m, "complete the square")
)
posterior = Derivation("The posterior", given=scales).state(
    UpTo(exp(-(Q(theta) / 2)), normal(theta, m, inverse(precision)), "factor", (theta,)), "the rest has no {theta}"
)

alpha = define("alpha", sigma**2 / tau**2)
ridge_matrix = X.T @ X + alpha * identity("d")
mode = (
    Derivation("Ridge is the mode", given=scales)
    .define(alpha, "noise over prior variance")
    .start(sigma**2 * Q(theta))
    .equals(norm(y - X @ theta) ** 2 + alpha * norm(theta) ** 2, "the cost of ridge")
    .state(relation(sigma**2 * precision, "=", ridge_matrix), "its matrix")
    .state(relation(m, "=", inverse(ridge_matrix) @ X.T @ y), "its weights")
)

believed = [gaussian(theta, m, inverse(precision)), gaussian(delta, 0, sigma**2), Independent((theta, delta))]
predictive = (
    Derivation("The predictive law", given=scales)
    .assume(believed[0], "the posterior")
    .assume(believed[1], "new noise")
    .assume(believed[2])
    .hence(gaussian(x @ theta + delta, x @ m, x @ inverse(precision) @ x + sigma**2), "a sum of Gaussians")
)

K = define("K", tau**2 * (X @ X.T) + noisy)
marginal = (
    Derivation("The law of the targets", given=scales)
    .assume(gaussian(theta, 0, prior), "the prior")
    .assume(gaussian(noise, 0, noisy), "the noise")
    .assume(Independent((theta, noise)))
    .define(K, "the two covariances add")
    .hence(gaussian(X @ theta + noise, 0, K), "a sum of Gaussians")
)
evidence = (
    Derivation("The log-evidence", given=scales)
    .start(log(normal(y, zeros("N"), K)))
    .equals(-(y @ inverse(K) @ y / 2) - log(det(K)) / 2 - N / 2 * log(2 * Pi()), "the Gaussian density")
)

S = scalar("S")
constant_mean = (S / sigma**2) / (N / sigma**2 + 1 / tau**2)
constant = (
    Derivation(given=scales)
    .start(constant_mean)
    .equals(S / (N + sigma**2 / tau**2), "multiply through by {}", sigma**2)
    .equals(N / (N + alpha) * (S / N), "take out the mean target")
)

v = vector("v", "d")
narrower = (
    Derivation(given=scales)
    .start(v @ precision @ v)
    .equals(norm(X @ v) ** 2 / sigma**2 + norm(v) ** 2 / tau**2, "multiply out")
    .at_least(norm(v) ** 2 / tau**2, "a square is not negative")
)

LESSON = Lesson(
    "bayesian-regression",
    "Bayesian linear regression",
    symbols={
        X: "the design matrix, which is fixed",
        y: "the targets",
        theta: "the weights, which are now random",
        sigma: "the standard deviation of the noise",
        tau: "the standard deviation of each weight before the data are seen",
    },
    assumptions=scales,
    body=[
        Heading("From prior to posterior"),
        """A single best fit says nothing of how sure we may be. So give the weights a law, the prior, and ask for
        their law once the targets are known, the posterior.""",
        bayes,
        """The evidence does not depend on {theta}, so the posterior is proportional to likelihood times prior. Let the
        noise be Gaussian, and the prior too, with a mean of zero.""",
        product,
        square,
        posterior,
        prose(
            """Two densities that are proportional are equal. So the posterior is Gaussian, with the mean {m} and the
            covariance {}.""",
            inverse(precision),
        ),
        Pitfall(
            relation(inverse(precision), "=", sigma**2 * inverse(X.T @ X) + prior),
            "It is the precisions, which are the inverses of the covariances, that add.",
            given=[relation(det(X.T @ X), "!=", 0)],
        ),
        mode,
        "A Gaussian peaks at its mean, so ridge finds the most probable weights. A narrow prior is a strong penalty.",
        Heading("Predictions"),
        prose("A new point has the features {x} and the target {}, with noise {delta} of its own.", x @ theta + delta),
        predictive,
        """The first part of the variance is our doubt about the weights: it shrinks with more data, and grows away from
        them. The second is the noise, which stays.""",
        Figure("posterior"),
        Heading("The evidence"),
        "Averaged over the prior, the targets are Gaussian too. Their density, at the values seen, is the evidence.",
        marginal,
        evidence,
        """The first term rewards a good fit, and the second charges for a prior that could have fitted anything. So
        {sigma} and {tau} can be chosen by making the evidence largest, with no data held out.""",
    ],
    results={
        "mean": m,
        "covariance": inverse(precision),
        "predictive_mean": predictive.statement.mean,
        "predictive_variance": predictive.statement.covariance,
        "log_evidence": evidence.result,
    },
    exercises=[
        Exercise(
            prose(
                """The posterior mean is {m}. Let {X} be a single column of {N} ones, and let the targets sum to {S}.
                By what factor is the mean target shrunk? Write it in terms of {N} and {alpha}.""",
            ),
            constant,
            prose(
                "The factor is {}: the prior counts as {alpha} further points with a target of zero.", N / (N + alpha)
            ),
            hint=prose("Here {} is the number {N}, and {} is {S}.", X.T @ X, X.T @ y),
        ),
        Exercise(
            prose(
                "The posterior has the precision {Lambda}. Show that no direction {v} is less sure than before: {}.",
                narrower.conclusion,
            ),
            narrower,
            "The data add nothing in the directions that change no prediction.",
            hint="Write the left side with two squared norms.",
        ),
    ],
)
