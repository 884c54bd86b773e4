"""`chalkproof check`: one claim, or all the claims in some files."""

import json
from pathlib import Path
from typing import Annotated

import typer

from derive.errors import InputError

_COLOURS = {"proved": "green", "tested": "cyan", "refuted": "red", "doubtful": "magenta", "unchecked": "yellow"}
_STATUSES = {"refuted": 1, "doubtful": 2, "unchecked": 2}


def run(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="LaTeX, Markdown or notebook files.")
    ] = None,
    claim: Annotated[
        str | None, typer.Option(metavar="LATEX", help="An equation, an inequality or a chain, in place of files.")
    ] = None,
    given: Annotated[
        list[str] | None, typer.Option(metavar="LATEX", help="A shape, a definition or a hypothesis. Repeatable.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Also fail on claims in files that stay unchecked.")] = False,
    allow_empty: Annotated[
        bool, typer.Option("--allow-empty", help="Succeed even if no claim in the files could be checked.")
    ] = False,
    lists_all: Annotated[bool, typer.Option("--all", help="List each unchecked step, not only the causes.")] = False,
    page: Annotated[
        Path | None, typer.Option("--html", metavar="FILE", help="Also write a page with every step typeset.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a page that was edited, or is not chalkproof's.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """Prove or refute a formula, or the formulas in your notes."""
    if bool(files) == (claim is not None):
        raise InputError("give either files or --claim, as in: chalkproof check --claim '(a+b)^2 = a^2 + b^2'")
    if files:
        from chalkproof.documents import Options, check_files

        raise typer.Exit(check_files(files, Options(given or [], strict, as_json, allow_empty, lists_all, page, force)))
    if page:
        raise InputError("--html writes the report on files; it does not go with --claim")

    from numeric.checking import check

    result = check(claim, given or [])
    if as_json:
        finding = {"file": None, "cell": None, "line": None} | result.to_json()
        typer.echo(json.dumps({"findings": [finding]}, indent=2))
    else:
        verdict, rest = result.to_text().split(":", 1)
        typer.echo(f"{typer.style(verdict, fg=_COLOURS[verdict], bold=True)}:{rest}")
    raise typer.Exit(_STATUSES.get(result.verdict, 0))
