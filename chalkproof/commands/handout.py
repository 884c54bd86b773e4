"""`chalkproof handout`: lessons as notes, slides or a problem sheet."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from chalkproof.commands.show import Lessons, Notation


def run(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .tex, .md, .html or .pdf file.")],
    names: Lessons = None,
    slides: Annotated[bool, Option("--slides", help="Make beamer slides, as .tex or .pdf.")] = False,
    exercises: Annotated[bool, Option("--exercises", help="Make a problem sheet, with the solutions last.")] = False,
    no_solutions: Annotated[bool, Option("--no-solutions", help="Leave the solutions off the problem sheet.")] = False,
    no_checks: Annotated[bool, Option("--no-checks", help="Leave the verification tables out.")] = False,
    title: Annotated[str, Option(help="In place of the lesson's title.")] = "",
    author: Annotated[str, Option(help="Printed under the title.")] = "",
    date: Annotated[str, Option(help="Any text, such as 'Week 3'.")] = "",
    notation: Notation = None,
    force: Annotated[bool, Option("--force", help="Replace files that were edited, or are not chalkproof's.")] = False,
) -> None:
    """Write lessons as notes, slides or a problem sheet."""
    from chalkproof.handouts.making import handout

    written = handout(
        names or [],
        output,
        slides=slides,
        exercises=exercises,
        solutions=not no_solutions,
        checks=not no_checks,
        title=title,
        author=author,
        date=date,
        notation=notation or (),
        force=force,
    )
    print(written.summary)
    for line in written.warnings:
        print(f"warning: {line}", file=sys.stderr)
    if failed := [report.name for report in written.reports if not report.ok]:
        print(f"error: checks failed in {', '.join(failed)}; `chalkproof verify` shows which", file=sys.stderr)
        raise typer.Exit(1)
