"""Time `derive.parse` against SymPy's `parse_latex` with its Lark backend, on formulas that both can read."""

import statistics
import time
from collections.abc import Callable

from sympy.parsing.latex import parse_latex

import derive

REPEATS = 15
SCALAR = [
    r"\frac{1}{1 + e^{-z}}",
    r"(a + b)^2 - a^2 - 2 a b",
    r"\sqrt{1 + \frac{r^2}{c^2}} - 1",
    r"\frac{d}{dx} \log(1 + x^2)",
    r"\frac{(x - m)^2}{2 s^2} + \frac{1}{2} \log(s^2)",
]
GIVEN = [r"X \in \mathbb{R}^{N \times p}", r"X = [x_1, \dots, x_N]^\top", r"y \in \mathbb{R}^N", r"w \in \mathbb{R}^p"]
MATRIX = [
    r"\|Xw - y\|^2 + \lambda \|w\|^2",
    r"(X^T X + \lambda I)^{-1} X^T y",
    r"-\sum_{i=1}^N \left[ y_i \log \sigma(w^T x_i) + (1 - y_i) \log(1 - \sigma(w^T x_i)) \right]",
]


def milliseconds(read: Callable[[str], object], latex: str) -> float:
    """The median time. Spaces in front make each text new, so that no cache of syntax serves it."""
    times = []
    for repeat in range(REPEATS):
        start = time.perf_counter()
        read(" " * repeat + latex)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def main() -> None:
    print("| Formula | chalkproof, ms | SymPy, ms | Ratio |\n|---|---|---|---|")
    for latex in SCALAR:
        ours = milliseconds(derive.parse, latex)
        theirs = milliseconds(lambda text: parse_latex(text, backend="lark"), latex)
        print(f"| `{latex}` | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} |")
    for latex in MATRIX:
        ours = milliseconds(lambda text: derive.parse(text, GIVEN), latex)
        shown = latex.replace("|", r"\|")
        print(f"| `{shown}` | {ours:.2f} | has no matrices | |")


if __name__ == "__main__":
    main()
