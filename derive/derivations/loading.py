"""Run an author's Python file, and report what goes wrong at its own lines."""

import linecache
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from derive.derivations.lesson import Lesson
from derive.derivations.places import Place, place_of
from derive.errors import InputError, StepError


def load(path: Path) -> Lesson:
    """The lesson that a file assigns to LESSON. As a script may, it can import the files beside it."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    folder = str(path.resolve().parent)
    sys.path.insert(0, folder)
    try:
        with authors_code(str(path)):
            names = runpy.run_path(str(path))
    finally:
        sys.path.remove(folder)
    if not isinstance(found := names.get("LESSON"), Lesson):
        others = [name for name, value in names.items() if isinstance(value, Lesson)]
        advice = f"add LESSON = {others[-1]}" if others else "end it with LESSON = Lesson(…)"
        cause = f"assigns a {type(found).__name__} to LESSON" if "LESSON" in names else "does not assign LESSON"
        raise InputError(f"{path} {cause}; {advice}")
    return found


def file_of(function: Callable[..., Any]) -> str:
    return getattr(getattr(function, "__code__", None), "co_filename", repr(function))


@contextmanager
def authors_code(file: str) -> Iterator[None]:
    """Whatever it raises names the line in `file`. What it prints stays out of the command's output."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        ours = isinstance(error, InputError | StepError)
        cause = str(error) if ours else f"{type(error).__name__}: {error}"
        frames = traceback.walk_tb(error.__traceback__)
        places = [Place(file, line) for frame, line in frames if frame.f_code.co_filename == file]
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            places, cause = [Place(error.filename, error.lineno)], f"{type(error).__name__}: {error.msg}"
        place = place_of(error) or (places[-1] if places else None)
        if place:
            linecache.checkcache(place.file)
            cause = f"{place.file}:{place.line}: {cause}\n{place.line:>5} | {linecache.getline(*place).strip()}"
        raise (type(error) if ours else InputError)(cause if place else f"{file}: {cause}") from None
