"""`chalkproof handout`: lessons as notes, slides or a problem sheet."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from derive.errors import InputError

_FORMATS = (".tex", ".md", ".html", ".pdf")


def run(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .tex, .md, .html or .pdf file.")],
    names: Annotated[
        list[str] | None, Argument(metavar="[LESSON]...", help="Names from `chalkproof list`; none means all.")
    ] = None,
    slides: Annotated[bool, Option("--slides", help="Make beamer slides, as .tex or .pdf.")] = False,
    exercises: Annotated[bool, Option("--exercises", help="Make a problem sheet, with the solutions last.")] = False,
    no_solutions: Annotated[bool, Option("--no-solutions", help="Leave the solutions off the problem sheet.")] = False,
    notation: Annotated[
        list[str] | None, Option(metavar="OLD=NEW", help="Rename a symbol, as in theta=w. Repeat for more.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace files that were edited, or are not chalkproof's.")] = False,
) -> None:
    """Write lessons as notes, slides or a problem sheet."""
    from chalkproof.files import write_all
    from chalkproof.progress import tracked
    from chalkproof.seals import check_replaceable, sealed
    from derive.lessons import known_names, lesson

    _check_request(output, slides, exercises, no_solutions)
    check_replaceable([] if force else [output])
    chosen = known_names(names or ())

    from derive.derivations import renamed

    lessons = renamed([lesson(name) for name in tracked(chosen, "Deriving")], notation or ())

    from chalkproof.handouts.contents import lecture_notes, lesson_chapter, problem_sheet
    from chalkproof.handouts.output import rendered
    from numeric.lessons import verify

    reports = {name: verify(name) for name in tracked(chosen, "Verifying")}
    if exercises:
        handout = problem_sheet(lessons, solutions=not no_solutions)
    else:
        drawn = tracked(lessons, "Drawing", lambda each: each.name)
        handout = lecture_notes([lesson_chapter(each, reports[each.name]) for each in drawn])
    [result] = [rendered(handout, path, slides) for path in tracked([output], "Typesetting")]
    check_replaceable([] if force else result.files)
    write_all({path: sealed(path, content) for path, content in result.files.items()})

    *figures, _ = result.files
    print(f"Wrote {output}" + (f", with its figures in {figures[0].parent}" if figures else ""))
    for line in result.overfull:
        print(f"warning: pdflatex reports: {line}", file=sys.stderr)
    if failed := [name for name, report in reports.items() if not report.ok]:
        print(f"error: checks failed; see `chalkproof verify {' '.join(failed)}`", file=sys.stderr)
        raise typer.Exit(1)


def _check_request(output: Path, slides: bool, exercises: bool, no_solutions: bool) -> None:
    """Refuse at once what would otherwise fail after all the work."""
    from chalkproof.files import check_writable
    from chalkproof.handouts.pdflatex import find_pdflatex

    extension = output.suffix.lower()
    if extension not in _FORMATS:
        raise InputError(f"cannot write {output}: its name must end in one of {', '.join(_FORMATS)}")
    if slides and extension not in (".tex", ".pdf"):
        raise InputError(f"slides are made with beamer, so they are .tex or .pdf, not {extension}")
    if no_solutions and not exercises:
        raise InputError("--no-solutions is for a problem sheet; add --exercises")
    check_writable(output)
    if extension == ".pdf":
        find_pdflatex()
