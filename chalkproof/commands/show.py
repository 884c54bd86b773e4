"""`chalkproof show`."""

import shutil
from enum import StrEnum
from typing import Annotated

import typer

Lessons = Annotated[
    list[str] | None,
    typer.Argument(metavar="[LESSON]...", help="Names from `chalkproof list`, or .py files; none means all."),
]
Notation = Annotated[
    list[str] | None, typer.Option(metavar="OLD=NEW", help="Rename a symbol, as in theta=w. Repeat for more.")
]


class Format(StrEnum):
    TEXT = "text"
    LATEX = "latex"
    MARKDOWN = "markdown"


def run(
    names: Lessons = None,
    format: Annotated[Format, typer.Option(help="LaTeX needs the packages amsmath and amssymb.")] = Format.TEXT,
    notation: Notation = None,
    width: Annotated[
        int | None, typer.Option(min=20, help="Break lines at about this many characters; 56 suits slides.")
    ] = None,
) -> None:
    """Print lessons, with every step and its reason."""
    from chalkproof.progress import tracked
    from derive.derivations import renamed
    from derive.lessons import known_names, lesson
    from numeric.lessons import with_counterexamples

    lessons = renamed([lesson(name) for name in tracked(known_names(names or ()), "Deriving")], notation or ())
    if format is Format.TEXT and width is None:
        width = max(40, min(shutil.get_terminal_size().columns, 100))
    pages = [
        getattr(with_counterexamples(each), f"to_{format}")(width)
        for each in tracked(lessons, "Refuting pitfalls", lambda each: each.name)
    ]
    print(*pages, sep="\n\n\n")
