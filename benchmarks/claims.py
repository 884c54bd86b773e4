"""Time `numeric.check` on textbook results and their false twins, and on claims past the limits."""

import resource
import statistics
import sys
import time
import tomllib
from collections import Counter
from pathlib import Path

from numeric.checking import check

TWINS = Path(__file__).parents[1] / "tests" / "numeric_tests" / "checking" / "twins.toml"
SUMS = "".join(rf"\sum_{{{index}=1}}^n " for index in "ijklmpqrst") + " ".join(f"x_{index}" for index in "ijklmpqrst")
OUTSIZED = [
    ("10^{10^{10}} = 1", []),
    ("(a + b + c + d)^{200} = (a + b + c + d)^{199} (a + b + c + d)", []),
    ("(A + B)^{200} = A^{200}", [r"A \in \mathbb{R}^{n \times n}", r"B \in \mathbb{R}^{n \times n}"]),
    (rf"{SUMS} = \left(\sum_{{i=1}}^n x_i\right)^{{10}}", [r"x \in \mathbb{R}^n"]),
    (r"\det(A^{-1}) \le \det(A)", [r"A \in \mathbb{R}^{100000 \times 100000}"]),
    ("(" * 5000 + "x" + ")" * 5000 + " = x", []),
]


def row(name: str, cases: list[tuple[str, list[str]]]) -> str:
    verdicts, seconds = Counter[str](), []
    for claim, given in cases:
        start = time.perf_counter()
        verdicts[check(claim, given).verdict] += 1
        seconds.append(time.perf_counter() - start)
    counts = " | ".join(str(verdicts[verdict]) for verdict in ("proved", "tested", "refuted", "unchecked"))
    return f"| {name} | {counts} | {statistics.median(seconds) * 1e3:.0f} ms | {max(seconds):.2f} s |"


def main() -> None:
    topics = tomllib.loads(TWINS.read_text("utf-8"))["topic"]
    check("a = 2a")  # loads the reader and the algebra
    print("| Claims | Proved | Tested | Refuted | Unchecked | Median | Slowest |\n|---|--:|--:|--:|--:|--:|--:|")
    for side, name in enumerate(("True", "False, with counterexample and repairs")):
        print(row(name, [(twin[side], topic["given"]) for topic in topics for twin in topic["twins"]]))
    print(row("Outsized", OUTSIZED))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"\nPeak memory: {peak:.0f} MB")


if __name__ == "__main__":
    main()
