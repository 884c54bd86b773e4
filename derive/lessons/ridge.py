"""Least squares with a squared penalty on the weights."""

from derive import count, define, derivative, function, gradient, inner, matrix, norm, ones, relation, scalar, vector
from derive.algebra import by_degree, collect, expand, fold, linear_system, move_across, simplify, solve
from derive.calculus import work_out
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import at, in_turn, opened, partner, using

X, y, N, alpha = matrix("X", "N", "p"), vector("y", "N"), count("N"), scalar("alpha")
theta, psi, v = vector("theta", "p"), vector("psi", "p"), vector("v", "p")
E = function("E_alpha", [theta], norm(X @ theta - y) ** 2 + alpha * norm(theta) ** 2)
positive = relation(alpha, ">", 0)

expansion = (
    Derivation("The penalised cost at another point")
    .start(E(psi + v))
    .equals(opened(E(theta)), "the definition")
    .equals(lambda line: expand(line, around=v), "expand both norms")
    .equals(lambda line: fold(line, E(psi)), "the cost at {psi}")
    .equals(lambda line: move_across(line, v), "{} is the adjoint of {X}", X.T)
    .equals(lambda line: collect(line, v), "join the cross terms")
)
no_cross_term = relation(partner(expansion.result, v), "=", 0)
system = linear_system(no_cross_term, psi)

least = (
    Derivation("Without the cross term, every change raises the cost", given=[positive])
    .assume(no_cross_term, "for this {psi}")
    .assume(relation(norm(v) ** 2, ">", 0), "{v} is not zero")
    .start(E(psi + v))
    .equals(in_turn(lambda _: expansion.result, using(no_cross_term), simplify), "the cross term vanishes")
    .at_least(E(psi) + alpha * norm(v) ** 2, "a square is not negative")
    .then(">", E(psi), "{alpha} is positive")
)

slope = (
    Derivation("The gradient")
    .start(derivative(E(theta), theta))
    .equals(derivative(norm(X @ theta - y) ** 2, theta) + alpha * derivative(norm(theta) ** 2, theta), "term by term")
    .equals(in_turn(work_out, simplify), "the chain rule")
    .equals(lambda line: collect(line, theta), "collect {theta}")
)
stationary = (
    Derivation("Where it vanishes", given=[positive])
    .assume(relation(at(slope.result, theta, psi), "=", 0), "a stationary point")
    .hence(lambda line: linear_system(line, psi), "the same equations")
)

closed_form = (
    Derivation("Solving for the weights", given=[positive])
    .assume(no_cross_term, "no cross term")
    .hence(system, "the ridge equations")
    .hence(relation(psi, "=", solve(system, psi)), "the matrix is positive definite")
)

Z, m, c, one = matrix("Z", "N", "d"), vector("m", "d"), scalar("c"), ones("N")
F = function("F_alpha", [c, m], norm(c * one + Z @ m - y) ** 2 + alpha * norm(m) ** 2)
z_bar, y_bar = define("z_bar", 1 / N * (Z.T @ one)), define("y_bar", 1 / N * (one @ y))
Z_tilde, y_tilde = define("Z_tilde", Z - one @ z_bar.T), define("y_tilde", y - y_bar * one)
offset, centred = c + z_bar @ m - y_bar, norm(Z_tilde @ m - y_tilde) ** 2 + alpha * norm(m) ** 2

split = (
    Derivation("Centring splits the cost")
    .define(F(c, m), "{c} is free")
    .define(z_bar, "the mean features")
    .define(y_bar, "the mean target")
    .define(Z_tilde, "centred features")
    .define(y_tilde, "centred targets")
    .start(F(c, m))
    .equals(norm(Z_tilde @ m - y_tilde + offset * one) ** 2 + alpha * norm(m) ** 2, "add and subtract the means")
    .equals(centred + N * offset**2, "centred columns sum to zero")
)

free_system = linear_system(gradient(centred, m), m)
free = (
    Derivation("Each part is minimised alone", given=[positive])
    .assume(relation(offset, "=", 0), "the last square is zero")
    .hence(relation(c, "=", solve(offset, c)), "solve for {c}")
    .assume(free_system, "ridge on the centred data")
    .hence(relation(m, "=", solve(free_system, m)), "solve for {m}")
)

b, u = scalar("b"), vector("u", "d")
free_least = (
    Derivation("No other intercept and slopes cost less", given=[positive, relation(offset, "=", 0), free_system])
    .start(F(c + b, m + u))
    .equals(F(c, m) + norm(b * one + Z @ u) ** 2 + alpha * norm(u) ** 2, "the cross terms vanish")
    .at_least(F(c, m), "squares are not negative")
)

shrinking = (
    Derivation(given=[positive, system])
    .start(inner(y - X @ psi, X @ psi))
    .equals(inner(X.T @ (y - X @ psi), psi), "{} is the adjoint of {X}", X.T)
    .equals(alpha * norm(psi) ** 2, "the ridge equations")
    .at_least(0, "a square is not negative")
)

delta, e = scalar("delta"), vector("e", "N")
outlier = (
    Derivation(given=[positive])
    .start(at(closed_form.result, y, y + delta * e) - closed_form.result)
    .equals(lambda line: simplify(expand(line)), "the solution is linear in {y}")
)

LESSON = Lesson(
    "ridge",
    "Ridge regression",
    symbols={
        X: "the design matrix",
        y: "the targets",
        alpha: "the strength of the penalty",
        theta: "any weights",
        psi: "the ridge weights",
        v: "any change in the weights",
        E(theta): "the penalised cost, on the total squared error",
        Z: "the features alone, without a column of ones",
        c: "an intercept",
        m: "the slopes",
    },
    assumptions=[positive],
    body=[
        Heading("Penalising every weight"),
        """When very different weights fit almost equally well, a little noise decides between them. Ridge regression,
        or Tikhonov regularisation, settles the matter in favour of small weights, and so curbs overfitting. As for
        least squares, we expand the cost about a candidate {psi}.""",
        expansion,
        least,
        closed_form,
        """So there is just one minimiser, whatever the rank of {X}. Calculus leads to it more quickly, though by itself
        it shows only that the point is stationary.""",
        slope,
        stationary,
        """A large {alpha} makes the minimum sharp, but takes it far from the best fit. A small one stays close to
        least squares, faults and all. In practice, {alpha} is chosen on held-out data.""",
        Figure("ridge-path"),
        Pitfall(
            relation(E(psi + v), "=", norm(y - X @ psi - X @ v) ** 2),
            prose("The penalty moves with the weights: the right side lacks {}.", alpha * norm(psi + v) ** 2),
        ),
        Pitfall(
            relation(X.T @ (y - X @ psi), "=", 0),
            prose(
                """Ridge does not solve the normal equations, so its predictions are not those of least squares.
                The left side is {}.""",
                alpha * psi,
            ),
            given=[system],
        ),
        Heading("Leaving the intercept free"),
        """If {X} has a column of ones, the equations above shrink the intercept too, and the fit depends on where the
        targets have their zero. Most software, scikit-learn included, penalises only the slopes. That is another
        cost, with another answer.""",
        split,
        free,
        free_least,
        Pitfall(
            relation(c, "=", solve(offset, c)),
            "When the intercept is penalised, as assumed here, the fit does not pass through the means.",
            given=[relation(one @ (c * one + Z @ m - y) + alpha * c, "=", 0)],
        ),
        """With either cost, the penalty acts on the weights and not on the residuals. So ridge is no remedy for an
        outlier among the targets.""",
        Figure("ridge-outlier"),
    ],
    results={
        "cost": E(theta),
        "system": system,
        "solution": closed_form.result,
        "rise": by_degree(expansion.result, v)[2],
        "free_slopes": free.result,
        "free_intercept": at(solve(offset, c), m, free.result),
        "outlier_shift": outlier.result,
    },
    exercises=[
        Exercise(
            prose(
                """Least squares leaves a residual that is perpendicular to its predictions. Let {psi} solve the ridge
                equations {}. Write {} in terms of {alpha} and {psi} alone, and give its sign.""",
                system,
                shrinking.conclusion.left,
            ),
            shrinking,
            "So ridge stops short: its residual still leans towards its predictions.",
            hint=prose("The ridge equations say what {} is.", X.T @ (y - X @ psi)),
        ),
        Exercise(
            prose(
                """The ridge weights are {}. Let {e} be 1 at one point and 0 elsewhere. By how much do the weights
                change when an outlier turns the targets into {}?""",
                closed_form.result,
                y + delta * e,
            ),
            outlier,
            """The change is proportional to {delta}, with no ceiling. One wild target drags ridge almost as far as it
            drags least squares; the cure for that is another loss, not a penalty.""",
            hint="The weights are a linear function of the targets.",
        ),
    ],
)
