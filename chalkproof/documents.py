"""`chalkproof check FILE...`: check documents, and report like a compiler."""

import json
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from chalkproof.progress import tracked
from derive.errors import InputError
from derive.scanning import documents_in, scan
from derive.scanning.document import Document
from numeric.checking import Verdict
from numeric.documents.findings import Report
from numeric.documents.walking import check_scanned


def check_files(
    paths: Sequence[Path], given: Sequence[str], strict: bool, as_json: bool, allow_empty: bool = False
) -> int:
    """Print the report, and return the exit status."""
    documents: dict[Path, Document] = {}
    errors = []
    for path in documents_in(paths):
        try:
            documents[path] = scan(path)
        except InputError as error:
            errors.append(str(error))
    report = Report()
    for path in _roots(documents):
        progress = partial(tracked, action="Checking", label=lambda entry: str(getattr(entry, "span", "")))
        report += check_scanned(documents[path], given, progress)
    for kind, messages in (("warning", report.warnings), ("error", errors)):
        for message in messages:
            print(f"{kind}: {message}", file=sys.stderr)
    if as_json:
        print(json.dumps(report.to_json() | {"errors": errors}, indent=2, ensure_ascii=False))
    elif documents:
        print(report.to_text())
    counts = report.counts
    if errors:
        return 2
    if counts[Verdict.REFUTED] or (
        strict and (counts[Verdict.UNCHECKED] or counts[Verdict.DOUBTFUL] or report.warnings)
    ):
        return 1
    if report.checked or allow_empty:
        return 0
    print("error: no claim could be checked", file=sys.stderr)
    return 2


def _roots(documents: dict[Path, Document]) -> list[Path]:
    """A file that another includes is checked there, in its context, and only once."""
    roots: list[Path] = []
    covered: set[Path] = set()
    for path in sorted(documents, key=lambda path: -len(documents[path].included)):
        if path.resolve() not in covered:
            roots.append(path)
            covered |= {path.resolve(), *documents[path].included}
    return [path for path in documents if path in roots]
