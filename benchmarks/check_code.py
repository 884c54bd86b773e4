"""The CPU time of one `check_code`, on the right and the wrong functions of its tests."""

import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from numeric import check_code
from tests.numeric_tests.code.test_check_code import GIVEN, RIGHT, WRONG


def seconds(formula, function):
    start = time.process_time()
    check_code(function, formula, GIVEN)
    return time.process_time() - start


def main():
    for name, cases in (("right", RIGHT), ("wrong", WRONG)):
        times = [seconds(*case[:2]) for case in cases]
        print(f"{len(times)} {name} functions: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
