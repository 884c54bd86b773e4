"""Time derivatives from a formula: symbolically against SymPy, and up to the first Hessian value against JAX."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import sympy
from sympy.core.cache import clear_cache

import derive
import numeric

jax.config.update("jax_enable_x64", True)

REPEATS, ROWS, COLUMNS = 5, 1000, 20
GIVEN = [r"X \in \mathbb{R}^{N \times p}", r"X = [x_1, \dots, x_N]^\top", r"y \in \mathbb{R}^N", r"w \in \mathbb{R}^p"]
LOSSES: dict[str, tuple[str, Callable[..., Any]]] = {
    "least squares": (r"\|Xw - y\|^2", lambda w, X, y: jnp.sum((X @ w - y) ** 2)),
    "ridge": (
        r"\sum_{i=1}^N (x_i^\top w - y_i)^2 + 2\|w\|^2",
        lambda w, X, y: jnp.sum((X @ w - y) ** 2) + 2 * w @ w,
    ),
    "log-loss": (
        r"-\sum_{i=1}^N [y_i \log\sigma(x_i^\top w) + (1 - y_i)\log(1 - \sigma(x_i^\top w))]",
        lambda w, X, y: -jnp.sum(y * jax.nn.log_sigmoid(X @ w) + (1 - y) * jax.nn.log_sigmoid(-X @ w)),
    ),
    "Poisson": (
        r"\sum_{i=1}^N (e^{x_i^\top w} - y_i x_i^\top w)",
        lambda w, X, y: jnp.sum(jnp.exp(X @ w) - y * (X @ w)),
    ),
    "pseudo-Huber": (
        r"\sum_{i=1}^N \sqrt{1 + (y_i - x_i^\top w)^2}",
        lambda w, X, y: jnp.sum(jnp.sqrt(1 + (y - X @ w) ** 2)),
    ),
    "log-sum-exp": (r"\log\sum_{i=1}^N e^{x_i^\top w}", lambda w, X, y: jax.nn.logsumexp(X @ w)),
}


def median_ms(work: Callable[[], object], reset: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(REPEATS):
        reset()
        start = time.perf_counter()
        work()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def sympy_gradient(name: str) -> sympy.Basic:
    """In matrix expressions where those give a right result, and otherwise by one entry."""
    N, p = sympy.symbols("N p", integer=True, positive=True)
    X, y, w = sympy.MatrixSymbol("X", N, p), sympy.MatrixSymbol("y", N, 1), sympy.MatrixSymbol("w", p, 1)
    if name in ("least squares", "ridge"):
        squares = (X * w - y).T * (X * w - y)
        return (squares + 2 * w.T * w if name == "ridge" else squares).diff(w)
    i, k = sympy.symbols("i k", integer=True)
    z, target, rows = (X * w)[i, 0], y[i, 0], (i, 0, N - 1)
    sigma = 1 / (1 + sympy.exp(-z))
    loss = {
        "log-loss": lambda: -sympy.Sum(target * sympy.log(sigma) + (1 - target) * sympy.log(1 - sigma), rows),
        "Poisson": lambda: sympy.Sum(sympy.exp(z) - target * z, rows),
        "pseudo-Huber": lambda: sympy.Sum(sympy.sqrt(1 + (target - z) ** 2), rows),
        "log-sum-exp": lambda: sympy.log(sympy.Sum(sympy.exp(z), rows)),
    }[name]()
    return loss.diff(w[k, 0])


def row(name: str, latex: str, function: Callable[..., Any], values: tuple[np.ndarray, ...]) -> list[float]:
    loss = derive.parse(latex, given=GIVEN)

    def ours() -> np.ndarray:
        return numeric.lambdify(["w", "X", "y"], derive.hessian(derive.parse(latex, given=GIVEN), "w"))(*values)

    def theirs() -> np.ndarray:
        return jax.jit(jax.hessian(function))(*values).block_until_ready()

    assert np.allclose(ours(), theirs())
    gradients = median_ms(lambda: derive.gradient(loss, "w")), median_ms(lambda: sympy_gradient(name), clear_cache)
    hessians = median_ms(ours), median_ms(theirs, jax.clear_caches)
    return [*gradients, gradients[1] / gradients[0], *hessians, hessians[1] / hessians[0]]


def main() -> None:
    rng = np.random.default_rng(0)
    values = rng.normal(size=COLUMNS) / 5, rng.normal(size=(ROWS, COLUMNS)), rng.integers(0, 2, ROWS).astype(float)
    print("| Loss | Gradient, ms | SymPy, unsimplified, ms | Ratio | LaTeX to first Hessian, ms | JAX, ms | Ratio |")
    print("|---|" + "--:|" * 6)
    for name, (latex, function) in LOSSES.items():
        print(f"| {name} | " + " | ".join(f"{value:.1f}" for value in row(name, latex, function, values)) + " |")


if __name__ == "__main__":
    main()
