"""From lessons to the files of a handout."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chalkproof.files import check_writable, write_all
from chalkproof.handouts.pdflatex import find_pdflatex
from chalkproof.progress import tracked
from chalkproof.seals import check_replaceable, sealed
from derive.errors import InputError
from derive.lessons import NAMES, known_names, lesson

if TYPE_CHECKING:
    from numeric.lessons import Report

_FORMATS = (".tex", ".md", ".html", ".pdf")


@dataclass(frozen=True, repr=False)
class Written:
    files: tuple[Path, ...]  # the document comes last
    reports: tuple["Report", ...]
    warnings: tuple[str, ...]

    @property
    def ok(self) -> bool:
        """Whether every lesson passed its verification."""
        return all(report.ok for report in self.reports)

    def __repr__(self) -> str:
        failures = (f"error: checks failed in {report.name}" for report in self.reports if not report.ok)
        return "\n".join([self.summary, *(f"warning: {line}" for line in self.warnings), *failures])

    @property
    def summary(self) -> str:
        *figures, document = self.files
        return f"Wrote {document}" + (f", with its figures in {figures[0].parent}" if figures else "")


def handout(
    lessons: Any,
    output: str | os.PathLike[str],
    *,
    slides: bool = False,
    exercises: bool = False,
    solutions: bool = True,
    checks: bool = True,
    title: str = "",
    author: str = "",
    date: str = "",
    notation: Iterable[str] | Mapping[str, str] = (),
    force: bool = False,
) -> Written:
    """Verify lessons, and write them as notes, slides or a problem sheet, in the format that `output` names.

    `lessons` is a `Lesson`, the name of one, a Python file that assigns LESSON, or a list of these.
    """
    path = Path(output)
    _check_request(path, slides, exercises, solutions)
    check_replaceable([] if force else [path])
    chosen = known_names(lessons if isinstance(lessons, Sequence) and not isinstance(lessons, str) else [lessons])

    # After the checks above, so that a slip is answered at once.
    from chalkproof.handouts.contents import Front, lecture_notes, problem_sheet
    from chalkproof.handouts.output import rendered
    from derive.derivations import renamed
    from numeric.lessons import verify

    written = [lesson(name) for name in tracked(chosen, "Deriving")]
    shown = renamed(written, notation)
    verifying = tracked(written, "Verifying", lambda each: each.name)
    reports = [verify(each) if each.steps or each.pitfalls or each.results else None for each in verifying]
    course = "The mathematics of regression" if all(name in NAMES for name in chosen) else "Lecture notes"
    usual = "Exercises" if exercises else course if len(shown) > 1 else shown[0].title
    front = Front(title or usual, author, date)
    if exercises:
        contents = problem_sheet(shown, front, solutions, folded=path.suffix.lower() == ".html")
    else:
        contents = lecture_notes(shown, front, reports if checks and not slides else ())
    [result] = [rendered(contents, each, slides) for each in tracked([path], "Typesetting")]
    check_replaceable([] if force else result.files)
    write_all({file: sealed(file, content) for file, content in result.files.items()})

    verified = tuple(report for report in reports if report)
    warnings = [f"{report.name}: {note}" for report in verified for note in report.notes]
    warnings += [f"pdflatex reports: {line}" for line in result.overfull]
    return Written(tuple(result.files), verified, tuple(warnings))


def _check_request(output: Path, slides: bool, exercises: bool, solutions: bool) -> None:
    """Refuse at once what would otherwise fail after all the work."""
    extension = output.suffix.lower()
    if extension not in _FORMATS:
        raise InputError(f"cannot write {output}: its name must end in one of {', '.join(_FORMATS)}")
    if slides and extension not in (".tex", ".pdf"):
        raise InputError(f"slides are made with beamer, so they are .tex or .pdf, not {extension}")
    if not solutions and not exercises:
        raise InputError("--no-solutions is for a problem sheet; add --exercises")
    check_writable(output)
    if extension == ".pdf":
        find_pdflatex()
