"""`chalkproof verify`."""

import json
import shutil
import textwrap
from typing import Annotated

import typer

from chalkproof.commands.show import Lessons


def run(
    names: Lessons = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every step, check and tolerance as JSON.")] = False,
) -> None:
    """Prove each step of the lessons, and check their results on real data."""
    from chalkproof.progress import tracked
    from derive.lessons import known_names

    chosen = known_names(names or ())  # before the heavy imports, so that a slip is answered at once

    from numeric.lessons import verify
    from numeric.lessons.report import table
    from numeric.wording import counted

    reports = [verify(name) for name in tracked(chosen, "Verifying")]
    failed = [report.name for report in reports if not report.ok]
    if as_json:
        print(json.dumps({"ok": not failed, "lessons": [report.to_json() for report in reports]}, indent=2))
    else:
        width = max(40, min(shutil.get_terminal_size().columns, 100))
        bases = dict.fromkeys(check.basis for report in reports for check in report.checks)
        proved = sum(step.verdict == "proved" for report in reports for step in report.steps)
        passed = sum(check.ok for report in reports for check in report.checks)
        unchecked = sum(len(report.notes) for report in reports)
        counts = [f"{counted(proved, 'step')} proved", *[f"{unchecked} unchecked"] * bool(unchecked)]
        totals = f"{counted(len(reports), 'lesson')} verified: {', '.join(counts)}, {counted(passed, 'check')} passed."
        print(table(reports, width))
        if bases:
            print("\nErrors are relative. With ε = 2e-16, the limits allow for")
        for basis in bases:
            print(textwrap.fill(basis, width, initial_indent="  • ", subsequent_indent="    "))
        print("\n" + textwrap.fill(f"FAILED: {', '.join(failed)}." if failed else totals, width))
    raise typer.Exit(1 if failed else 0)
