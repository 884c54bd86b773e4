"""`numeric.least_squares` against scikit-learn's `LinearRegression.fit`, on well-conditioned data."""

import statistics
import time
import timeit
from functools import partial

import numpy as np
from sklearn.linear_model import LinearRegression

from numeric import least_squares

SHAPES = [(100, 5), (1_000, 10), (2_000, 100), (10_000, 20), (100_000, 10), (200_000, 50), (20_000, 300)]


def seconds(call):
    time.sleep(0.2)  # NumPy and SciPy each have a BLAS, and the other's idle threads spin for a while
    once = timeit.timeit(call, number=1)
    number = max(1, int(0.05 / once))
    return min(timeit.repeat(call, number=number, repeat=5)) / number


def main():
    rng, ratios = np.random.default_rng(0), []
    print("| Shape | least_squares | LinearRegression.fit | Ratio |\n|---|--:|--:|--:|")
    for rows, columns in SHAPES:
        A = rng.normal(size=(rows, columns))
        b = A @ rng.normal(size=columns) + rng.normal(size=rows)
        peer = partial(LinearRegression(fit_intercept=False).fit, A, b)
        np.testing.assert_allclose(least_squares(A, b), peer().coef_, atol=1e-12)
        ours, theirs = seconds(partial(least_squares, A, b)), seconds(peer)
        ratios.append(theirs / ours)
        print(f"| {rows:,} × {columns} | {ours * 1e3:.3f} ms | {theirs * 1e3:.3f} ms | {ratios[-1]:.1f}× |")
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.1f}× |")


if __name__ == "__main__":
    main()
