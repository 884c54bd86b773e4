"""`chalkproof mark`: submissions against a key."""

from pathlib import Path
from typing import Annotated

import typer

from derive.errors import InputError


def run(
    key: Annotated[Path, typer.Argument(help="A document whose last formula is the answer. See docs/marking.md.")],
    submissions: Annotated[list[Path], typer.Argument(metavar="SUBMISSION...", help="Files, or folders of them.")],
    table: Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Write the marks as a table.")] = None,
    feedback: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write a page for each submission.")] = None,
    hints: Annotated[bool, typer.Option("--hints", help="Leave the repairs and the key out of those pages.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the marks as JSON.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that were edited, or are not chalkproof's.")
    ] = False,
) -> None:
    """Mark answers against a key, and find the first wrong line of each."""
    if hints and feedback is None:
        raise InputError("--hints changes the pages of feedback; add --feedback FOLDER")
    from chalkproof.marking import mark_files

    mark_files(key, submissions, table, feedback, hints, as_json, force)
