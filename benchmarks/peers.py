"""Chalkproof against its peers, in one run: derivatives against JAX, least squares against scikit-learn, and proofs
against SymPy. All is in float64, and the answers are compared before anything is timed.

JAX is given its best: warm, with its data in place, and without asynchronous dispatch. Each time is the least
of several interleaved repeats. The first call runs from the formula's LaTeX to the Hessian's value, with both sides'
caches cleared.
"""

import argparse
import importlib
import os
import statistics
import time
import timeit

import jax
import jax.numpy as jnp
import numpy as np
import threadpoolctl
from sympy.core.cache import clear_cache

from derive import gradient, hessian, parse
from numeric import lambdify

jax.config.update("jax_enable_x64", True)

SHAPES = [(100, 5), (1_000, 20), (10_000, 10), (5_000, 100), (100_000, 10), (200_000, 50), (20_000, 300)]
NAMES = ["w", "X", "y", "alpha"]
GIVEN = [
    r"X \in \mathbb{R}^{N \times p}",
    r"X = [x_1, \dots, x_N]^\top",
    r"y \in \mathbb{R}^N",
    r"w \in \mathbb{R}^p",
    r"\alpha > 0",
]
# Each loss in LaTeX, and as a careful user of JAX would write it.
LOSSES = {
    "least squares": (r"\|Xw - y\|^2", lambda w, X, y, alpha: jnp.sum((X @ w - y) ** 2)),
    "ridge": (r"\|Xw - y\|^2 + \alpha\|w\|^2", lambda w, X, y, alpha: jnp.sum((X @ w - y) ** 2) + alpha * (w @ w)),
    "logistic": (
        r"-\sum_{i=1}^N \left[y_i \log\sigma(x_i^\top w) + (1 - y_i)\log(1 - \sigma(x_i^\top w))\right]",
        lambda w, X, y, alpha: jnp.sum(jax.nn.softplus(z := X @ w) - y * z),
    ),
    "Poisson": (
        r"\sum_{i=1}^N \left(e^{x_i^\top w} - y_i x_i^\top w\right)",
        lambda w, X, y, alpha: jnp.sum(jnp.exp(z := X @ w) - y * z),
    ),
    "robust": (
        r"\sum_{i=1}^N \alpha^2\left(\sqrt{1 + \left(\frac{y_i - x_i^\top w}{\alpha}\right)^2} - 1\right)",
        lambda w, X, y, alpha: jnp.sum(alpha**2 * (jnp.sqrt(1 + ((y - X @ w) / alpha) ** 2) - 1)),
    ),
}
GOALS = {"Hessian": 3, "Gradient": 2, "First call": 4}


def contenders(work, latex, loss, values):
    """Our call and JAX's, once their answers agree."""
    placed = jax.block_until_ready([jnp.asarray(value) for value in values])
    differentiate, peer = (gradient, jax.grad) if work == "Gradient" else (hessian, jax.hessian)

    def compiled():
        return lambdify(NAMES, differentiate(parse(latex, given=GIVEN), "w"))

    ours, theirs = compiled(), jax.jit(peer(loss))
    expected = np.asarray(theirs(*placed))
    np.testing.assert_allclose(ours(*values), expected, rtol=1e-10, atol=1e-12 * np.abs(expected).max())
    if work == "First call":
        return lambda: compiled()(*values), lambda: jax.jit(peer(loss))(*placed).block_until_ready()
    return lambda: ours(*values), lambda: theirs(*placed).block_until_ready()


def cold(call):
    jax.clear_caches()
    clear_cache()
    return timeit.timeit(call, number=1)


def warm(call):
    number = max(1, int(0.004 / timeit.timeit(call, number=1)))
    return min(timeit.repeat(call, number=number, repeat=3)) / number


def least_times(work, values, repeats):
    """Our time and JAX's, for each loss."""
    sides = list(zip(*(contenders(work, latex, loss, values) for latex, loss in LOSSES.values()), strict=True))
    best = np.full((2, len(LOSSES)), np.inf)
    for _ in range(repeats):
        for side, calls in enumerate(sides):
            time.sleep(0.12)  # the other side's idle threads spin for a while
            best[side] = np.minimum(best[side], [(cold if work == "First call" else warm)(call) for call in calls])
    return best.T


def data(rows, columns):
    rng = np.random.default_rng(0)
    X, w = rng.normal(size=(rows, columns)), rng.normal(size=columns) / columns**0.5
    return w, X, rng.integers(0, 2, rows).astype(float), 1.5


def table(work, repeats, show_times):
    """Print the ratio for each shape and loss, and return a line of the summary."""
    print(f"\n| {work}: JAX's time / ours | {' | '.join(LOSSES)} | Mean |\n|---|{'--:|' * (len(LOSSES) + 1)}")
    ratios, means = [], {}
    for rows, columns in SHAPES:
        values, shape = data(rows, columns), f"{rows:,} × {columns}"
        times = least_times(work, values, repeats)
        row = [theirs / ours for ours, theirs in times]
        cells = [f"{b / a:.1f}×" + f" ({b * 1e3:.3g} / {a * 1e3:.3g} ms)" * show_times for a, b in times]
        ratios, means[shape] = ratios + row, statistics.geometric_mean(row)
        print(f"| {shape} | {' | '.join(cells)} | {means[shape]:.1f}× |", flush=True)
    worst = min(means, key=means.get)
    mean = statistics.geometric_mean(ratios)
    return f"| {work} | {mean:.1f}× | {GOALS[work]}× | {means[worst]:.1f}× at {worst} | {min(ratios):.1f}× |"


def main():
    choices = [*GOALS, "least_squares", "proofs"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=choices, action="append", help="may be repeated")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--times", action="store_true", help="show the times beside the ratios")
    parser.add_argument("--asynchronous", action="store_true", help="JAX's default dispatch, slower on small arrays")
    options = parser.parse_args()
    jax.config.update("jax_cpu_enable_async_dispatch", options.asynchronous)
    chosen = options.only or choices
    blas = next(library for library in threadpoolctl.threadpool_info() if library["user_api"] == "blas")
    print(f"{os.cpu_count()} cores; BLAS kernel {blas.get('architecture')} on {blas['num_threads']} threads")
    print(f"NumPy {np.__version__}; JAX {jax.__version__}")
    if summary := [table(work, options.repeats, options.times) for work in GOALS if work in chosen]:
        print("\n| Against JAX | Geometric mean | Goal | Worst shape | Worst case |\n|---|--:|--:|--:|--:|")
        print(*summary, sep="\n")
    for script in (name for name in chosen if name not in GOALS):
        print()
        importlib.import_module(script).main()


if __name__ == "__main__":
    main()
