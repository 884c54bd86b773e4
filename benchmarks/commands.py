"""Time each command from start to exit, imports included, on a small and a larger input."""

import tempfile
from pathlib import Path

import numpy as np
from timing import timed

REPEATS = 3
SHAPES = [r"X \in \mathbb{R}^{N \times p}", r"y \in \mathbb{R}^N", r"w \in \mathbb{R}^p", r"\alpha > 0"]
GIVEN = [word for shape in SHAPES for word in ("--given", shape)]
RIDGE = r"\|Xw - y\|^2 + \alpha \|w\|^2"
PUSH_THROUGH = r"(X^T X + \alpha I)^{-1} X^T y = X^T (X X^T + \alpha I)^{-1} y"
COMMANDS = {
    "--help": ["--help"],
    "list": ["list"],
    "show ridge": ["show", "ridge"],
    "show": ["show"],
    "verify ridge": ["verify", "ridge"],
    "verify": ["verify"],
    "check --claim": ["check", "--claim", PUSH_THROUGH, *GIVEN],
    "grad --hessian": ["grad", RIDGE, "--wrt", "w", "--hessian", *GIVEN],
    "minimise": ["minimise", RIDGE, "--wrt", "w", *GIVEN],
    "fit, 100 rows": ["fit", "100.csv", "--target", "y"],
    "fit, 100,000 rows": ["fit", "100000.csv", "--target", "y"],
    "handout ridge, HTML": ["handout", "ridge", "-o", "ridge.html"],
    "handout, Markdown": ["handout", "-o", "all.md"],
    "explore --no-start": ["explore", "--no-start"],
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for rows in (100, 100_000):
            table = np.random.default_rng(0).normal(size=(rows, 6))
            np.savetxt(Path(folder, f"{rows}.csv"), table, "%.6g", ",", header="a,b,c,d,e,y", comments="")
        print("| Command | Seconds |\n|---|--:|")
        for name, arguments in COMMANDS.items():
            print(f"| `{name}` | {min(timed(arguments, folder).seconds for _ in range(REPEATS)):.2f} |", flush=True)


if __name__ == "__main__":
    main()
