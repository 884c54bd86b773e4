import numpy as np
import pytest

import derive
from numeric.compiler import numpy_source
from tests.numeric_tests.compiler.formulas import from_source
from tests.numeric_tests.compiler.symbols import LOGISTIC_GRADIENT, LOGISTIC_HESSIAN, N, X, alpha, data, i, w, y


def steps(expression):
    return [line.strip() for line in numpy_source("X y w alpha", expression).split("\n\n")[-1].splitlines()]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (2 * X.T @ (X @ w - y) + 2 * alpha * w, ["return 2 * (X.T @ (X @ w - y)) + 2 * alpha * w"]),
        (
            derive.total((X[i, :] @ w - y[i]) ** 2, i) / (2 * N),
            ["residual = X @ w - y", "return float(residual @ residual / (2 * N))"],
        ),
        (
            derive.inverse(X.T @ X + alpha * derive.identity("p")) @ X.T @ y,
            ["return np.linalg.solve(X.T @ X + alpha * np.eye(p), X.T @ y)"],
        ),
        (
            LOGISTIC_HESSIAN,
            [
                "score = X @ w",
                "weights = special.expit(score) * special.expit(-score)",
                "return X.T @ (weights[:, None] * X)",
            ],
        ),
        (X.T @ derive.define("r", y - X @ w) / N, ["r = y - X @ w", "return X.T @ r / N"]),
    ],
)
def test_the_steps_are_those_a_person_would_write(expression, expected):
    assert steps(expression) == expected


def test_the_function_stands_alone_and_is_documented():
    source = numpy_source(["X", "y", "w"], X.T @ (X @ w - y), "gradient")
    assert [line for line in source.splitlines() if "import" in line] == ["import numpy as np"]
    documentation = from_source(["X", "y", "w"], X.T @ (X @ w - y)).__doc__
    assert documentation.startswith("Return Xᵀ(Xw − y).")
    assert "X : array of shape (N, p)" in documentation


def test_the_function_refuses_what_numpy_would_broadcast():
    rows, _, values = data()
    with pytest.raises(ValueError, match=r"y has shape \(1,\), not \(9,\)"):
        from_source(["X", "y", "w"], LOGISTIC_GRADIENT)(rows, np.ones(1), values)
    with pytest.raises(ValueError, match="X has shape"):
        from_source(["X", "y", "w"], LOGISTIC_GRADIENT)(np.ones(9), np.ones(9), values)
