"""What a compiled gradient costs in passes over X: its time over that of one `X @ w`. It reads X twice."""

import numpy as np
from peers import GIVEN, LOSSES, NAMES, data, warm

from derive import gradient, parse
from numeric import lambdify

SHAPES = [(5_000, 100), (60_000, 30), (100_000, 10), (200_000, 50), (20_000, 300)]


def passes(functions, rows, columns):
    w, X, *_ = values = data(rows, columns)
    calls = [lambda: X @ w, *(lambda function=function: function(*values) for function in functions)]
    one, *others = np.min([[warm(call) for call in calls] for _ in range(7)], axis=0)
    return [time / one for time in others]


def main():
    functions = [lambdify(NAMES, gradient(parse(latex, given=GIVEN), "w")) for latex, _ in LOSSES.values()]
    print(f"| Passes over X | {' | '.join(LOSSES)} |\n|---|{'--:|' * len(LOSSES)}")
    for rows, columns in SHAPES:
        print(f"| {rows:,} × {columns} | {' | '.join(f'{x:.1f}' for x in passes(functions, rows, columns))} |")


if __name__ == "__main__":
    main()
