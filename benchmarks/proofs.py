"""Time `derive.prove` against SymPy's `simplify` of the difference, on identities that both can prove."""

import statistics
import time
from collections.abc import Callable

import sympy
from sympy import Identity, MatrixSymbol, Trace, exp, log, tanh
from sympy.core.cache import clear_cache

import derive

REPEATS = 5
N, p = sympy.symbols("N p", integer=True, positive=True)
X, y, w = MatrixSymbol("X", N, p), MatrixSymbol("y", N, 1), MatrixSymbol("w", p, 1)
A, B = MatrixSymbol("A", p, p), MatrixSymbol("B", p, p)
a, b, z = sympy.symbols("a b z", real=True)
sigma = 1 / (1 + exp(-z))
hat = X * (X.T * X).inverse() * X.T
GIVEN = [
    r"X \in \mathbb{R}^{N \times p}",
    r"y \in \mathbb{R}^N",
    r"w \in \mathbb{R}^p",
    r"A \in \mathbb{R}^{p \times p}",
    r"B \in \mathbb{R}^{p \times p}",
    r"H = X (X^T X)^{-1} X^T",
]

# Each identity in LaTeX, and its difference for SymPy. Those that SymPy cannot prove are left out of the ratio.
IDENTITIES: list[tuple[str, Callable[[], sympy.Basic]]] = [
    (r"(a + b)^3 = a^3 + 3a^2 b + 3ab^2 + b^3", lambda: (a + b) ** 3 - (a**3 + 3 * a**2 * b + 3 * a * b**2 + b**3)),
    (r"\frac{1}{a} - \frac{1}{a + b} = \frac{b}{a (a + b)}", lambda: 1 / a - 1 / (a + b) - b / (a * (a + b))),
    (r"1 - \sigma(z) = \sigma(-z)", lambda: 1 - sigma - sigma.subs(z, -z)),
    (r"\frac{\sigma(z)}{1 - \sigma(z)} = e^z", lambda: sigma / (1 - sigma) - exp(z)),
    (r"\log \frac{\sigma(z)}{1 - \sigma(z)} = z", lambda: log(sigma / (1 - sigma)) - z),
    (r"\frac{d}{dz} \sigma(z) = \sigma(z) (1 - \sigma(z))", lambda: sigma.diff(z) - sigma * (1 - sigma)),
    (r"\frac{d}{dz} \log(1 + e^z) = \sigma(z)", lambda: log(1 + exp(z)).diff(z) - sigma),
    (r"\tanh(z) = 2 \sigma(2z) - 1", lambda: tanh(z) - 2 * sigma.subs(z, 2 * z) + 1),
    (r"\frac{e^a}{e^a + e^b} = \sigma(a - b)", lambda: exp(a) / (exp(a) + exp(b)) - sigma.subs(z, a - b)),
    (r"(Xw - y)^T = w^T X^T - y^T", lambda: (X * w - y).T - (w.T * X.T - y.T)),
    (r"X^T (Xw - y) = X^T X w - X^T y", lambda: X.T * (X * w - y) - (X.T * X * w - X.T * y)),
    (r"(A + B)^2 = A^2 + AB + BA + B^2", lambda: (A + B) * (A + B) - (A**2 + A * B + B * A + B**2)),
    (r"(AB)^{-1} = B^{-1} A^{-1}", lambda: sympy.Inverse(A * B) - B.inverse() * A.inverse()),
    (r"\operatorname{tr}(AB) = \operatorname{tr}(BA)", lambda: Trace(A * B) - Trace(B * A)),
    (r"H^2 = H", lambda: hat * hat - hat),
    (r"(I - H) X = 0", lambda: (Identity(N) - hat) * X),
]


def best_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        clear_cache()  # SymPy remembers results, and `prove` does not
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def rows() -> list[tuple[str, float, float]]:
    """Each identity that both prove, with our seconds and SymPy's."""
    found = []
    for latex, difference in IDENTITIES:
        claim = derive.parse(latex, given=GIVEN)
        if not derive.prove(claim):
            raise SystemExit(f"not proved: {latex}")
        left = sympy.simplify(difference())
        if left == 0 or getattr(left, "is_ZeroMatrix", False):
            ours = best_seconds(lambda: derive.prove(claim))  # noqa: B023
            found.append((latex, ours, best_seconds(lambda: sympy.simplify(difference()))))  # noqa: B023
    return found


def main() -> None:
    measured = rows()
    print("| Identity | `prove`, ms | `simplify`, ms | Ratio |\n|---|---|---|---|")
    for latex, ours, theirs in measured:
        print(f"| `{latex}` | {ours * 1e3:.2f} | {theirs * 1e3:.2f} | {theirs / ours:.1f}× |")
    ratio = statistics.geometric_mean(theirs / ours for _, ours, theirs in measured)
    print(f"\nGeometric mean {ratio:.1f}×. SymPy proves {len(measured)} of the {len(IDENTITIES)}; `prove` all.")


if __name__ == "__main__":
    main()
