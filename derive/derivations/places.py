"""Where in an author's file a line was written, for errors that arise only once its lesson reads it."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from derive.errors import InputError, StepError


class Place(NamedTuple):
    file: str
    line: int


def callers_place() -> Place:
    frame = inspect.currentframe()
    while frame and frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno) if frame else Place("", 0)


@contextmanager
def written_at(place: Place) -> Iterator[None]:
    try:
        yield
    except (InputError, StepError) as error:
        if place_of(error) is None:
            error.__dict__["place"] = place
            error.add_note(f"The line was written at {place.file}:{place.line}.")
        raise


def place_of(error: BaseException) -> Place | None:
    return error.__dict__.get("place")
