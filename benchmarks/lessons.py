"""Time deriving and verifying the lessons, each set in a new process, beyond its imports."""

import importlib
import json
import resource
import statistics
import subprocess
import sys
import time

IMPORTS = (
    "derive.algebra",
    "derive.calculus",
    "derive.derivations",
    "numeric.compiler",
    "numeric.lessons.verification",
    "sklearn.datasets",
    "sklearn.linear_model",
)
SETS = {"The six core lessons": "CORE", "All the lessons": "NAMES"}
RUNS = 3


def measure(which: str) -> dict[str, float]:
    for module in IMPORTS:
        importlib.import_module(module)
    import derive.lessons
    import numeric

    start = time.perf_counter()
    lessons = derive.lessons.lessons(getattr(derive.lessons, which))
    derived = time.perf_counter()
    reports = [numeric.verify(lesson) for lesson in lessons]
    verified = time.perf_counter()
    if not all(report.ok for report in reports):
        raise SystemExit("a lesson failed to verify")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    proofs = []
    for step in (step for lesson in lessons for step in lesson.steps if step.proof):
        before = time.perf_counter()
        derive.prove(step.statement, step.hypotheses)
        proofs.append(time.perf_counter() - before)
    return {
        "steps": len(proofs),
        "checks": sum(len(report.checks) for report in reports),
        "derive": derived - start,
        "total": verified - start,
        "median": 1000 * statistics.median(proofs),
        "slowest": 1000 * max(proofs),
        "peak": peak,
    }


def main() -> None:
    print("| Lessons | Steps proved | Checks | Derive | Derive and verify | Median proof | Slowest | Peak memory |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    row = "| {} | {steps} | {checks} | {derive:.2f} s | {total:.2f} s "
    row += "| {median:.1f} ms | {slowest:.0f} ms | {peak:.0f} MB |"
    for title, which in SETS.items():
        runs = [json.loads(subprocess.check_output([sys.executable, __file__, which])) for _ in range(RUNS)]
        print(row.format(title, **sorted(runs, key=lambda run: run["total"])[RUNS // 2]))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(sys.argv[1])))
    else:
        main()
