"""Time and memory of an OLS `chalkproof fit` on large files, beyond what the same command needs for a tiny one."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

COLUMNS = 20


def write(path, rows, decimals):
    import numpy as np
    import pyarrow
    import pyarrow.csv

    rng = np.random.default_rng(0)
    X = rng.normal(size=(COLUMNS, rows))
    columns = {**{f"x{k}": x for k, x in enumerate(X)}, "y": rng.normal(size=COLUMNS) @ X + rng.normal(size=rows)}
    rounded = {name: values.round(decimals) if decimals else values for name, values in columns.items()}
    pyarrow.csv.write_csv(pyarrow.table(rounded), path)


def measure(path, rows, decimals):
    """Seconds and peak megabytes."""
    with ProcessPoolExecutor(1) as pool:  # a child starts with its parent's peak, so this process must stay small
        pool.submit(write, path, rows, decimals).result()
    start = time.perf_counter()
    command = [sys.executable, "-m", "chalkproof", "fit", path, "--target", "y", "--json"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the fit failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main():
    print(f"| Rows of {COLUMNS} columns | Digits | File | Time | Memory | Of the floats |\n|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        base_time, base_memory = min(measure(path, 50, 6) for _ in range(2))
        for decimals in (6, None):
            for rows in (100_000, 1_000_000):
                seconds, memory = measure(path, rows, decimals)
                memory -= base_memory
                print(
                    f"| {rows:,} | {decimals or 17} | {path.stat().st_size / 1e6:.0f} MB | {seconds - base_time:.2f} s "
                    f"| {memory:.0f} MB | {memory / (rows * (COLUMNS + 1) * 8e-6):.1f}× |"
                )
    print(f"\nA tiny file takes {base_time:.2f} s and {base_memory:.0f} MB.")


if __name__ == "__main__":
    main()
