"""Least squares is the best linear unbiased estimator."""

from derive import (
    count,
    covariance,
    define,
    det,
    expectation,
    identity,
    inverse,
    matrix,
    norm,
    random,
    relation,
    scalar,
    trace,
    variance,
    vector,
)
from derive.algebra import expand, simplify
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, opened, using

X, D, theta, x = matrix("X", "N", "p"), matrix("D", "p", "N"), vector("theta", "p"), vector("x", "p")
noise, sigma, N, p, I = vector("varepsilon", "N"), scalar("sigma"), count("N"), count("p"), identity("N")  # noqa: E741
y, B = define("y", X @ theta + noise), define("B", inverse(X.T @ X) @ X.T)
ols, rival = define("theta_hat", B @ y), define("theta_tilde", (B + D) @ y)
centred, white = relation(expectation(noise), "=", 0), relation(variance(noise), "=", sigma**2 * I)
model = [random(noise), centred, white, relation(sigma, ">", 0), relation(det(X.T @ X), "!=", 0)]

least_squares = (
    Derivation("Least squares is unbiased", given=model)
    .start(B @ X)
    .equals(in_turn(opened(B), simplify), "cancel the inverse")
    .start(expectation(ols))
    .equals(B @ X @ theta + B @ expectation(noise), "only the noise is random")
    .equals(theta, "the noise has mean zero")
    .start(variance(ols))
    .equals(B @ variance(noise) @ B.T, "a linear map of the noise")
    .equals(in_turn(using(white), opened(B), simplify), "cancel the inverse")
)

bias = (
    Derivation("The bias of a rival", given=model)
    .define(rival, "any linear estimator")
    .start(expectation(rival) - theta)
    .equals((B + D) @ X @ theta - theta, "the noise has mean zero")
    .equals(in_turn(opened(B), expand, simplify), "cancel the inverse")
)

unbiased = relation(D @ X, "=", 0)
theorem = (
    Derivation("The Gauss–Markov theorem", given=model)
    .assume(unbiased, "no bias, for any {}", theta)
    .start(D @ B.T)
    .equals(D @ X @ inverse(X.T @ X), "the definition of {B}")
    .equals(0, "the assumption")
    .start(variance(rival))
    .equals(sigma**2 * ((B + D) @ (B + D).T), "a linear map of the noise")
    .equals(sigma**2 * (B @ B.T) + sigma**2 * (D @ D.T), "the cross terms vanish")
    .equals(variance(ols) + sigma**2 * (D @ D.T), "the covariance above")
    .then("succeq", variance(ols), "a Gram matrix")
)

H, r = define("H", X @ B), define("r", y - X @ ols)
hat = (
    Derivation("The residuals", given=model)
    .define(H, "the hat matrix")
    .define(r, "the residuals")
    .equals((I - H) @ noise, "since {}", relation(H @ X, "=", X))
    .state(relation((I - H).T @ (I - H), "=", I - H), "a projection")
    .start(trace(H))
    .equals(trace(B @ X), "the trace is cyclic")
    .equals(p, "since {}", least_squares.steps[0].statement)
)

residual_sum = (
    Derivation("Their expected sum of squares", given=model)
    .start(expectation(norm(r) ** 2))
    .equals(expectation(noise @ (I - H) @ noise), "a projection")
    .equals(trace((I - H) @ variance(noise)), "the mean of a quadratic form")
    .equals(sigma**2 * (N - trace(H)), "the covariance of the noise")
    .equals(using(hat.conclusion), "the trace")
)
estimate = (
    Derivation("An unbiased estimate of the variance", given=[*model, relation(N, ">", p)])
    .start(expectation(norm(r) ** 2 / (N - p)))
    .equals(residual_sum.result / (N - p), "expectation is linear")
    .equals(simplify, "cancel")
)

prediction = (
    Derivation(given=[*model, unbiased])
    .start(variance(x @ rival) - variance(x @ ols))
    .equals(x @ (variance(rival) - variance(ols)) @ x, "a linear map")
    .equals(sigma**2 * (x @ D @ D.T @ x), "the theorem")
    .equals(sigma**2 * norm(D.T @ x) ** 2, "a squared norm")
)

uncorrelated = (
    Derivation(given=model)
    .start(covariance(ols, r))
    .equals(B @ variance(noise) @ (I - H).T, "two linear maps of the noise")
    .equals(sigma**2 * (B - B @ H), "{H} is symmetric")
    .equals(0, "since {}", relation(B @ H, "=", B))
)

LESSON = Lesson(
    "gauss-markov",
    "The Gauss–Markov theorem",
    symbols={
        X: "the design matrix, which is fixed",
        theta: "the true weights",
        noise: "the noise, of any law",
        sigma: "the standard deviation of the noise",
        y: "the targets",
        B: "the map from the targets to the weights",
        ols: "the least-squares estimate",
    },
    assumptions=model,
    body=[
        Heading("The best linear unbiased estimator"),
        "Least squares is one linear function of the targets. Could another have the same mean and less spread?",
        least_squares,
        prose("Any other linear estimator has a matrix {}, where {D} is its difference from {B}.", B + D),
        bias,
        prose("The true weights are unknown, so the bias must vanish for all of them. That forces {}.", unbiased),
        theorem,
        """The last sign says that the difference is positive semidefinite. So no weight, and no prediction, has a
        smaller variance than it has under least squares. The noise need not be Gaussian.""",
        Pitfall(
            relation(variance(ols / 2), "succeq", variance(ols)),
            "The theorem is about unbiased estimators only. A biased one, such as this or ridge, can vary less.",
        ),
        Heading("Estimating the noise"),
        "The fit absorbs a part of the noise, so the residuals are smaller than the noise itself.",
        hat,
        residual_sum,
        estimate,
        Figure("rival-estimators"),
        Pitfall(
            relation(expectation(norm(r) ** 2 / N), "=", sigma**2),
            "Each of the {p} weights uses up one degree of freedom, so the mean squared residual is too small.",
            given=[relation(N, ">", p)],
        ),
    ],
    results={
        "covariance": least_squares.result,
        "rival_bias": bias.result,
        "excess": theorem.steps[-2].statement.right.terms[1],
        "expected_squares": residual_sum.result,
    },
    exercises=[
        Exercise(
            prose(
                """Let {}, so that {theta_tilde} is unbiased. By how much does the variance of the prediction {} exceed
                that of {}?""",
                unbiased,
                x @ rival,
                x @ ols,
            ),
            prediction,
            "This is never negative.",
            hint=prose("The two covariance matrices differ by {}.", sigma**2 * (D @ D.T)),
        ),
        Exercise(
            prose("Show that the estimate and the residuals are uncorrelated: {}.", uncorrelated.conclusion),
            uncorrelated,
            hint="Write each as a constant plus a matrix times the noise.",
        ),
    ],
)
