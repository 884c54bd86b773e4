"""`chalkproof mark`: a row for each submission, the commonest slips, a table and pages of feedback."""

import csv
import io
import json
import re
import signal
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from chalkproof.files import check_writable, write_all
from chalkproof.seals import check_replaceable, sealed
from chalkproof.workers import for_each
from derive.errors import InputError, LimitError
from derive.scanning import documents_in, files, scan
from derive.scanning.document import Document
from numeric.documents.memory import Memory
from numeric.documents.wording import printable
from numeric.marking import Mark, Marked, marked, read_key

MAX_BYTES = 1_000_000  # of text; a notebook may be larger, for its pictures
MAX_SECONDS = 60
_MOST_REMEMBERED = 2000
_memory = Memory()  # a class writes many of the same steps
_key = cache(read_key)  # once in each process


@dataclass(frozen=True)
class Row:
    file: Path
    answers: tuple[str, ...]
    formulas: tuple[str, ...] = ()
    line: int | None = None
    cell: int | None = None
    step: str = ""
    slip: str = ""
    note: str = ""
    page: str = ""

    @property
    def place(self) -> str:
        return "" if self.line is None else f"cell {self.cell}, " * (self.cell is not None) + f"line {self.line}"


@dataclass(frozen=True)
class Job:
    key: Path
    rivals: frozenset[Path]  # the files that no other may include
    has_pages: bool
    hints: bool


def mark_files(
    key: Path, paths: Sequence[Path], table: Path | None, feedback: Path | None, hints: bool, as_json: bool, force: bool
) -> None:
    _key.cache_clear()
    for warning in _key(key).warnings:
        print(f"warning: {warning}", file=sys.stderr)
    submissions, rivals = _submissions(key, paths)
    pages = _page_names(submissions, feedback) if feedback else {}
    if table:
        if table.suffix.lower() != ".csv":
            raise InputError(f"cannot write {table}: the table's name must end in .csv")
        check_writable(table)
    if feedback and feedback.exists() and not feedback.is_dir():
        raise InputError(f"cannot write into {feedback}: it is not a folder")
    check_replaceable([] if force else pages.values())
    job = Job(key, rivals, feedback is not None, hints)
    rows = for_each(partial(_row, job), submissions, "Marking", partial(_unmarked, job, cause="it ran out of memory"))
    print(json.dumps(_json(rows), indent=2, ensure_ascii=False) if as_json else _text(rows))
    written: dict[Path, bytes | str] = {pages[row.file]: sealed(pages[row.file], row.page) for row in rows if feedback}
    if table:
        written[table] = content = _csv(rows)
        # A table can hold no checksum, and its marks may have been edited.
        if not force and table.is_file() and table.read_bytes() not in (b"", content):
            raise InputError(f"{table} exists, and holds other marks. Choose another name, or replace it with --force")
    write_all(written)


def _submissions(key: Path, paths: Sequence[Path]) -> tuple[list[Path], frozenset[Path]]:
    """The files to mark, and those that belong to someone alone. Only in a folder of its own can a file have parts."""
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
    key_files = _key(key).files
    found = [
        path for path in documents_in(paths) if path.is_symlink() or path.resolve() not in key_files or path in paths
    ]
    if not found:
        raise InputError("there is no submission, apart from the key")
    own = {path for path in found if path in paths or path.parent in paths}
    rivals = frozenset(key_files | {path.resolve() for path in own})
    parts: dict[Path, set[Path]] = {}
    for path in (path for path in found if path not in own):
        with suppress(InputError):
            parts[path.resolve()] = _scanned(path, rivals).included
    included = {part for whole, each in parts.items() for part in each if whole not in parts.get(part, ())}
    return [path for path in found if path.resolve() not in included], rivals


def _scanned(path: Path, rivals: frozenset[Path]) -> Document:
    if path.is_symlink():
        raise InputError("it is a link to another file")
    sources = files.sources(path)
    if sum(len(source.text) for source in sources) > MAX_BYTES:
        raise LimitError(f"it has more than {MAX_BYTES:,} characters")
    document = scan(path, root=path.parent, directives=False)
    return scan(path, root=path, directives=False) if document.included & rivals else document


class _TooSlow(BaseException):
    """No Exception, which the checker would take for a fault in one step."""


@contextmanager
def _time_limit() -> Iterator[None]:
    def stop(*_: object) -> None:
        raise _TooSlow

    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_SECONDS)
    try:
        yield
    except _TooSlow:
        raise LimitError(f"it takes more than {MAX_SECONDS} s to mark") from None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _row(job: Job, path: Path) -> Row:
    try:
        with _time_limit(), _memory.in_use(forgets=len(_memory.earlier) > _MOST_REMEMBERED):
            return _described(job, path, marked(_key(job.key), _scanned(path, job.rivals)))
    except InputError as error:
        return _unmarked(job, path, str(error).removeprefix(f"{path}: ").partition("\n")[0])
    except Exception as error:
        return _unmarked(job, path, f"chalkproof failed, through no fault of the text; please report it: {error!r}")


def _unmarked(job: Job, path: Path, cause: str) -> Row:
    return _described(job, path, Marked.unchecked(_key(job.key), cause))


def _described(job: Job, path: Path, found: Marked) -> Row:
    notes = [answer.reason for answer in found.answers if answer.mark is Mark.UNCHECKED]
    row = Row(path, tuple(str(each.mark) for each in found.answers), tuple(each.latex for each in found.answers))
    if slip := found.slip:
        notes += ["the later steps follow from it"] * slip.is_followed
        row = replace(row, line=slip.span.line, cell=slip.span.source.cell, step=slip.latex, slip=slip.description)
    elif Mark.WRONG in row.answers:
        notes.append("no step is wrong: it answers another problem")
    if job.has_pages:
        from chalkproof.pages.feedback import feedback_page

        row = replace(row, page=feedback_page(path.name, _key(job.key), found, job.hints))
    return replace(row, note="; ".join(dict.fromkeys(notes)))


def _page_names(submissions: Sequence[Path], folder: Path) -> dict[Path, Path]:
    """By the file's own name; by its whole path, where two are alike."""
    counts, taken, names = Counter(path.stem.casefold() for path in submissions), set(), {}
    for path in submissions:
        name = path.stem if counts[path.stem.casefold()] == 1 else re.sub(r"[^\w-]+", "-", str(path)).strip("-")[-150:]
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        names[path] = folder / f"{name}.html"
    return names


def _commonest(rows: Sequence[Row]) -> list[tuple[str, list[Row]]]:
    kinds = Counter(row.slip for row in rows if row.slip)
    return [(kind, [row for row in rows if row.slip == kind]) for kind, _ in kinds.most_common()]


def _text(rows: Sequence[Row]) -> str:
    cells = [("Submission", "Answers", "First wrong step")] + [
        (
            printable(str(row.file)).replace("\n", "?"),
            ", ".join(row.answers),
            "; ".join(filter(None, [row.place and f"{row.place}: {row.slip}", row.note])),
        )
        for row in rows
    ]
    widths = [max(len(each[column]) for each in cells) for column in (0, 1)]
    lines = [f"{name:{widths[0]}}  {marks:{widths[1]}}  {printable(said)}".rstrip() for name, marks, said in cells]
    counts = Counter(mark for row in rows for mark in row.answers)
    lines += ["", ", ".join(f"{counts[mark]} {mark}" for mark in Mark)]
    lines += ["", "Commonest slips:"] * bool(slips := _commonest(rows))
    for kind, group in slips[:8]:
        step, count = Counter(row.step for row in group).most_common(1)[0]
        example = f"{count} wrote" if count > 1 else "as in"
        lines.append(f"{len(group):>4}  {kind}, {example}: {printable(step[:100])}{'…' * (len(step) > 100)}")
    return "\n".join(lines)


def _json(rows: Sequence[Row]) -> dict[str, object]:
    return {
        "submissions": [
            {
                "file": str(row.file),
                "answers": row.answers,
                "first_wrong_line": row.line,
                "cell": row.cell,
                "slip": row.slip or None,
                "note": row.note or None,
            }
            for row in rows
        ],
        "slips": [{"slip": kind, "count": len(group)} for kind, group in _commonest(rows)],
    }


def _csv(rows: Sequence[Row]) -> bytes:
    """A spreadsheet must take no cell for a formula of its own, a number or a date."""

    def as_text(cell: str) -> str:
        return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)

    numbers = range(1, len(rows[0].answers) + 1)
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(
        [
            "file",
            *(f"answer {n}" for n in numbers),
            "first wrong line",
            "slip",
            "wrong step",
            *(f"formula {n}" for n in numbers),
            "note",
        ]
    )
    for row in rows:
        step, *formulas = (latex and f"${latex}$" for latex in (row.step, *row.formulas))
        line = row.place if row.cell else str(row.line or "")
        writer.writerow(map(as_text, [str(row.file), *row.answers, line, row.slip, step, *formulas, row.note]))
    return buffer.getvalue().encode("utf-8-sig")
