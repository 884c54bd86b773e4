"""Any fixed features give a linear model."""

from derive import (
    block,
    count,
    define,
    derivative,
    det,
    exp,
    function,
    index,
    inverse,
    matrix,
    norm,
    ones,
    relation,
    scalar,
    total,
    vector,
)
from derive.algebra import expand, linear_system, multiply_blocks, simplify, solve
from derive.calculus import gradient
from derive.derivations import Derivation, Exercise, Figure, Heading, Lesson, Pitfall, prose
from derive.derivations.moves import in_turn, opened

A, y, w = matrix("A", "N", "p"), vector("y", "N"), vector("w", "p")
N, n, k = count("N"), index("n", "N"), index("k", "p")
phi = function("phi", [k, n], A[n, k], label=r"\phi_{#1}(x_{#2})")
y_hat = define("y_hat", A @ w)
L = function("L", [w], 1 / N * norm(A @ w - y) ** 2)

entries = (
    Derivation("Each row makes one prediction")
    .start(y_hat[n])
    .equals(total(A[n, k] * w[k], k), "row {n} times {w}")
    .equals(total(w[k] * phi(k, n), k), "a weighted sum of features")
)

fitted = (
    Derivation("The fit is the same for any features", given=[relation(det(A.T @ A), "!=", 0)])
    .assume(relation(derivative(L(w), w), "=", 0), "the least loss")
    .hence(linear_system(gradient(L(w).body, w), w), "the normal equations")
    .hence(lambda line: relation(w, "=", solve(line, w)), "multiply by the inverse")
)

u, v, b_0, b_1, b_2 = vector("u", "N"), vector("v", "N"), scalar("b_0"), scalar("b_1"), scalar("b_2")
three = block([[b_0], [b_1], [b_2]])
columns = (
    Derivation("Two inputs, and a quadratic in one")
    .start(block([[ones("N"), u, v]]) @ three)
    .equals(multiply_blocks, "a plane")
    .start(block([[ones("N"), u, u**2]]) @ three)
    .equals(multiply_blocks, "a parabola")
)

x, c, a, mu = scalar("x"), scalar("c"), scalar("a"), vector("mu", "p")
g = function("g", [x, c], exp(-(((x - c) / a) ** 2)))
f = function("f", [x], total(w[k] * g(x, mu[k]), k))
bumps = (
    Derivation("Radial bumps", given=[relation(a, ">", 0)])
    .define(g(x, c), "a bump at {c}, of width {a}")
    .define(f(x), "with centres {}", mu[k])
    .start(g(c + 3 * a, c))
    .equals(in_turn(opened(g(x, c)), simplify), "three widths away, it has died out")
)

T_1 = define("T_1", x)
T_2 = define("T_2", 2 * x * T_1 - 1)
T_3 = define("T_3", 2 * x * T_2 - x)
B_1 = define("B_1", x + 1)
B_2 = define("B_2", 3 * x * B_1 + 1)
B_3 = define("B_3", 5 * x * B_2 + B_1)
written_out = in_turn(opened(T_1, T_2, T_3, B_1, B_2, B_3), expand)
chebyshev = (
    Derivation("Chebyshev polynomials")
    .define(T_1)
    .define(T_2)
    .define(T_3, "the recurrence")
    .equals(written_out, "multiply out")
)
bessel = (
    Derivation("Bessel polynomials")
    .define(B_1)
    .define(B_2)
    .define(B_3, "the recurrence")
    .equals(written_out, "multiply out")
)

Q = matrix("Q", "N", "N")
interpolation = (
    Derivation("As many features as points", given=[relation(det(Q), "!=", 0)])
    .start(norm(Q @ inverse(Q) @ y - y) ** 2)
    .equals(simplify, "a square design {Q} can be inverted")
)

x_1, x_2, x_3 = map(scalar, ("x_1", "x_2", "x_3"))
vandermonde = (
    Derivation()
    .start(det(block([[1, point, point**2] for point in (x_1, x_2, x_3)])))
    .equals((x_2 - x_1) * (x_3 - x_1) * (x_3 - x_2), "expand and factorise")
)

wider = (
    Derivation()
    .start(block([[A, u]]) @ block([[w], [0]]))
    .equals(multiply_blocks, "give the new feature {u} no weight")
    .equals(y_hat, "the old predictions")
)

LESSON = Lesson(
    "basis-functions",
    "Basis functions and overfitting",
    symbols={
        A: "the design matrix",
        phi(k, n): "feature {k} of point {n}",
        y: "the targets",
        w: "the weights",
        y_hat: "the predictions",
        L(w): "the mean squared residual",
    },
    body=[
        Heading("One model, many features"),
        """Choose any functions of the input, straight or curved, and fix them before fitting. Each fills a column of
        {A}, and each point fills a row.""",
        entries,
        fitted,
        Heading("Some choices"),
        """Several inputs give a column each. So do the powers of a single input, which is a different model in the
        same algebra. Here {u} and {v} hold two inputs at all the points.""",
        columns,
        Pitfall(
            relation((b_1 * x) ** 2, "=", b_1 * x**2),
            "The power belongs to the feature, and the weight stays outside. Otherwise the model is not linear in it.",
        ),
        "A power changes the curve everywhere. A bump is local: its weight matters only near its centre.",
        bumps,
        Figure("radial-bumps"),
        """High powers look alike, which makes the normal equations ill-conditioned. Other families of polynomials
        span the same curves with other columns; between −1 and 1, Chebyshev's are easy to tell apart. Each member
        comes from the two before it.""",
        chebyshev,
        bessel,
        Figure("basis-families"),
        Heading("Overfitting"),
        interpolation,
        """A training loss of zero is no achievement: the curve has fitted the noise, and may swing widely between the
        points. Only data that were held out of the fit can show this, so choose the features on a validation set.""",
        Figure("overfitting"),
    ],
    results={
        "prediction": y_hat,
        "loss": L(w),
        "weights": fitted.result,
        "bump": g(x, c),
        "bumps": f(x),
        "chebyshev": chebyshev.result,
        "bessel": bessel.result,
        "chebyshev_2": written_out(T_2),
        "bessel_1": B_1.body,
        "bessel_2": written_out(B_2),
    },
    exercises=[
        Exercise(
            prose(
                """Factorise {}, which is for the design matrix of a quadratic at three inputs. When can the quadratic
                pass through any three targets?""",
                vandermonde.conclusion.left,
            ),
            vandermonde,
            """Just when the inputs differ, for then the design can be inverted. At any size the determinant is the
            product of all the differences, which is why degree five can pass through six points.""",
            hint="Subtract the first row from the other two.",
        ),
        Exercise(
            """A new feature adds a column {u} to {A}. Find weights for the larger model that make the old predictions
            {y_hat}. Can the least training loss rise?""",
            wider,
            "It cannot. The larger model contains the smaller one, so the training loss favours it, deserved or not.",
            hint="Choose the weight of the new feature.",
        ),
    ],
)
