"""Time `chalkproof check FILE` from start to exit, here and in another checkout, such as one of the last release."""

import argparse
import json
import statistics
from pathlib import Path

from timing import ROOT, Run, timed

DECIDED = ("proved", "tested", "refuted")


def checked(file: Path, checkout: Path) -> Run:
    return timed(["check", "--json", "--allow-empty", str(file)], Path.cwd(), checkout, statuses=(0, 1))


def decided(run: Run) -> int:
    return sum(finding["verdict"] in DECIDED for finding in json.loads(run.output)["findings"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--repeats", type=int, default=2, help="the least of these counts")
    parser.add_argument("--processor", action="store_true", help="count CPU time, for a busy machine")
    options = parser.parse_args()
    checkouts = options.checkout.resolve(), ROOT
    if not (checkouts[0] / "chalkproof" / "cli.py").is_file():
        parser.error(f"{options.checkout} is no checkout of chalkproof")
    for checkout in checkouts:
        checked(options.files[0], checkout)  # compiles the bytecode
    print("| File | Other, s | This, s | Ratio | Steps decided |\n|---|--:|--:|--:|--:|")
    pairs = []
    for file in options.files:
        rounds = [[checked(file, checkout) for checkout in checkouts] for _ in range(options.repeats)]
        other, this = (
            min(run.processor_seconds if options.processor else run.seconds for run in runs)
            for runs in zip(*rounds, strict=True)
        )
        pairs.append((other, this))
        counts = " → ".join(str(decided(run)) for run in rounds[0])
        print(f"| {file.name} | {other:.2f} | {this:.2f} | {other / this:.1f}× | {counts} |", flush=True)
    for name, summary in (("Median", statistics.median), ("All", sum)):
        other, this = map(summary, zip(*pairs, strict=True))
        print(f"| {name} | {other:.2f} | {this:.2f} | {other / this:.1f}× | |")


if __name__ == "__main__":
    main()
