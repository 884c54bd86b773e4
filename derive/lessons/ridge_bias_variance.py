"""What a penalty does to the bias and the variance of a fit."""

from derive import define, det, expectation, identity, inverse, matrix, norm, random, relation, scalar, variance, vector
from derive.algebra import expand, simplify
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, opened, using
from derive.expressions import Covariance

X, theta, x = matrix("X", "N", "p"), vector("theta", "p"), vector("x", "p")
noise, e, alpha, sigma = vector("varepsilon", "N"), scalar("delta"), scalar("alpha"), scalar("sigma")
y = define("y", X @ theta + noise)
M = define("M", X.T @ X + alpha * identity("p"))
psi = define("psi", inverse(M) @ X.T @ y)
centred, white = relation(expectation(noise), "=", 0), relation(variance(noise), "=", sigma**2 * identity("N"))
positive = relation(alpha, ">", 0)
model = [random(noise), centred, white, relation(sigma, ">", 0), positive]

ols, invertible = define("theta_hat", inverse(X.T @ X) @ X.T @ y), relation(det(X.T @ X), "!=", 0)
unbiased = (
    Derivation("No bias", given=[*model, invertible])
    .define(ols, "least squares")
    .equals(theta + inverse(X.T @ X) @ X.T @ noise, "cancel the inverse")
    .start(expectation(ols))
    .equals(theta + inverse(X.T @ X) @ X.T @ expectation(noise), "only the noise is random")
    .equals(in_turn(using(centred), simplify), "its mean is zero")
)

ols_spread = (
    Derivation("Its covariance", given=[*model, invertible])
    .start(variance(ols))
    .equals(inverse(X.T @ X) @ X.T @ variance(noise) @ X @ inverse(X.T @ X), "a linear map of the noise")
    .equals(in_turn(using(white), simplify), "cancel the inverse")
)

bias = (
    Derivation("The bias", given=model)
    .start(expectation(psi) - theta)
    .equals(in_turn(opened(psi, y), lambda line: expand(line, given=model)), "expectation is linear")
    .equals(in_turn(using(centred), simplify), "the noise has mean zero")
    .equals(inverse(M) @ (X.T @ X - M) @ theta, "factorise")
    .equals(in_turn(using(relation(X.T @ X - M, "=", simplify(opened(M)(X.T @ X - M)))), simplify), "subtract")
)

spread = (
    Derivation("The covariance", given=model)
    .start(variance(psi))
    .equals(inverse(M) @ X.T @ variance(noise) @ X @ inverse(M), "a linear map of the noise")
    .equals(in_turn(using(white), simplify), "the covariance of the noise")
)

b, C = define("b", bias.result), define("C", spread.result)
fresh = [
    random(e),
    relation(expectation(e), "=", 0),
    relation(variance(e), "=", sigma**2),
    relation(Covariance(noise, e), "=", 0),
]
miss = x @ psi - x @ theta
test = (
    Derivation("Three parts", given=[*model, *fresh])
    .define(b, "the bias")
    .define(C, "the covariance")
    .start(expectation((x @ psi - (x @ theta + e)) ** 2))
    .equals(expectation(miss**2) + expectation(e**2), "the new noise is uncorrelated")
    .equals(expectation(miss) ** 2 + variance(x @ psi) + sigma**2, "bias and variance")
    .equals((x @ b) ** 2 + x @ C @ x + sigma**2, "the results above")
)

orthonormal = relation(X.T @ X, "=", identity("p"))
plain = (
    Derivation(given=[positive, orthonormal])
    .state(relation(M, "=", (1 + alpha) * identity("p")), "orthonormal features")
    .start(b)
    .equals(-(alpha / (1 + alpha) * theta), "the bias")
    .start(C)
    .equals(sigma**2 / (1 + alpha) ** 2 * identity("p"), "the covariance")
)

floor = (
    Derivation(given=[positive])
    .start(test.result)
    .equals((x @ b) ** 2 + sigma**2 * norm(X @ inverse(M) @ x) ** 2 + sigma**2, "the variance is a square")
    .at_least(sigma**2, "squares are not negative")
)

LESSON = Lesson(
    "ridge-bias-variance",
    "The bias and variance of ridge",
    symbols={
        X: "the design matrix, which is fixed",
        theta: "the true weights",
        noise: "the noise in the training targets",
        sigma: "the standard deviation of the noise",
        alpha: "the strength of the penalty",
        y: "the targets",
        M: "the matrix of the ridge equations",
        psi: "the ridge weights",
    },
    assumptions=model,
    body=[
        Heading("Least squares"),
        """Suppose that the targets really come from a linear model, plus noise. New noise gives new weights, so the
        weights have a mean and a covariance. The noise need not be Gaussian.""",
        unbiased,
        ols_spread,
        "Nearly dependent columns make this inverse huge. The estimate is right on average, and far off each time.",
        Heading("Ridge"),
        bias,
        spread,
        Pitfall(
            relation(expectation(psi), "=", theta),
            "The penalty pulls every estimate towards zero, so their mean is pulled too.",
        ),
        Pitfall(
            relation(variance(psi), "=", sigma**2 * inverse(M)),
            prose("The cancellation of least squares does not carry over, because {M} is not {}.", X.T @ X),
        ),
        Heading("The error on a new point"),
        prose("A test point has the features {x} and the target {}, with noise {delta} of its own.", x @ theta + e),
        test,
        """The parts are the squared bias, the variance and the noise. Raising {alpha} lowers the variance at the price
        of bias. A polynomial of lower degree makes the same trade.""",
        Figure("trade-off-alpha"),
        Figure("trade-off-degree"),
    ],
    results={
        "ols_covariance": ols_spread.result,
        "bias": bias.result,
        "covariance": spread.result,
        "test_bias_squared": test.result.terms[0],
        "test_variance": test.result.terms[1],
        "test_error": test.result,
    },
    exercises=[
        Exercise(
            prose(
                """Ridge has the bias {b} and the covariance {C}. Simplify both for orthonormal features, where {}.""",
                orthonormal,
            ),
            plain,
            """From zero, the squared bias grows with the square of {alpha}, while the variance falls in proportion to
            it. So some penalty always beats none.""",
            hint="{M} is then a multiple of the identity.",
        ),
        Exercise(
            prose(
                "At a point with the features {x}, ridge has the expected test error {}. Show that it is at least {}.",
                test.result,
                sigma**2,
            ),
            floor,
            hint=prose("Write {} as a multiple of a squared norm.", x @ C @ x),
        ),
    ],
)
