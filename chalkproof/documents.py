"""`chalkproof check FILE...`: check documents, and report like a compiler."""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from chalkproof.files import check_writable, write_whole
from chalkproof.progress import tracked
from chalkproof.seals import check_replaceable, sealed
from chalkproof.workers import for_each
from derive.errors import InputError
from derive.scanning import documents_in, files, scan
from derive.scanning.projects import is_main
from numeric.checking import Verdict
from numeric.documents import Report, check_scanned
from numeric.documents.walking import Progress

if TYPE_CHECKING:
    from chalkproof.pages.reports import Cards


class Options(NamedTuple):
    given: Sequence[str] = ()
    strict: bool = False
    as_json: bool = False
    allow_empty: bool = False
    lists_all: bool = False
    page: Path | None = None
    force: bool = False


class Checked(NamedTuple):
    report: Report
    cards: "Cards | None" = None
    error: str = ""


def check_files(paths: Sequence[Path], options: Options) -> int:
    """Print the report, and return the exit status."""
    if page := options.page:
        if page.suffix.lower() != ".html":
            raise InputError(f"cannot write {page}: the page's name must end in .html")
        check_writable(page)
        check_replaceable([] if options.force else [page])
    roots = _roots(documents_in(paths))
    if len(roots) == 1:
        checked = [_checked(options, roots[0], partial(tracked, action="Checking", label=lambda _: str(roots[0])))]
    else:
        checked = for_each(partial(_checked, options), roots, "Checking", _lost)
    findings = tuple(finding for each in checked for finding in each.report.findings)
    report = Report(findings, tuple(warning for each in checked for warning in each.report.warnings))
    errors = list(dict.fromkeys(each.error for each in checked if each.error))
    for kind, messages in (("warning", report.warnings), ("error", errors)):
        for message in messages:
            print(f"{kind}: {message}", file=sys.stderr)
    if page and not all(each.error for each in checked):
        from chalkproof.pages.reports import report_page

        title = f"Check of {', '.join(map(str, paths[:3]))}{', …' * (len(paths) > 3)}"
        write_whole(
            page, sealed(page, report_page(title, report, [each.cards for each in checked if each.cards], errors))
        )
    if options.as_json:
        print(json.dumps(report.to_json() | {"errors": errors}, indent=2, ensure_ascii=False))
    elif not all(each.error for each in checked):
        print(report.to_text(options.lists_all))
    return 2 if errors else _status(report, options)


def _status(report: Report, options: Options) -> int:
    counts = report.counts
    is_open = counts[Verdict.UNCHECKED] or counts[Verdict.DOUBTFUL] or report.warnings
    if counts[Verdict.REFUTED] or (options.strict and is_open):
        return 1
    if report.checked or counts[Verdict.DOUBTFUL] or options.allow_empty:
        return 0
    print("error: no claim could be checked", file=sys.stderr)
    return 2


def _checked(options: Options, path: Path, progress: Progress = iter) -> Checked:
    try:
        report = check_scanned(scan(path), options.given, progress)
    except InputError as error:
        return Checked(Report(), error=str(error))
    except Exception as error:
        cause = f"chalkproof failed, through no fault of the text; please report it: {error!r}"
        return Checked(Report(), error=f"{path}: {cause}")
    if options.page is None:
        return Checked(report)
    from chalkproof.pages.reports import cards_of

    return Checked(report, cards_of(report.findings))


def _lost(path: Path) -> Checked:
    return Checked(Report(), error=f"{path}: its check was ended from outside, perhaps for want of memory")


def _roots(paths: Sequence[Path]) -> list[Path]:
    """A file that another includes is checked there, in its context, and only once."""
    if len(paths) == 1:
        return list(paths)
    included: dict[Path, set[Path]] = {}
    covered: set[Path] = set()
    # Books come first, which spares each chapter the search for its own.
    for path in sorted(paths, key=lambda path: not _is_book(path)):
        if path.resolve() not in covered:
            included[path] = set()
            with suppress(Exception):  # reported when it is checked
                included[path] = scan(path).included
            covered |= {path.resolve(), *included[path]}
    roots: set[Path] = set()
    covered = set()
    for path in sorted(included, key=lambda path: -len(included[path])):
        if path.resolve() not in covered:
            roots.add(path)
            covered |= included[path]
    return [path for path in paths if path in roots]


def _is_book(path: Path) -> bool:
    with suppress(InputError):
        return path.suffix.lower() in files.TEX and is_main(files.read(path))
    return False
