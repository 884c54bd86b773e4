"""`chalkproof minimise`, and what it shares with `grad`."""

import shutil
from typing import TYPE_CHECKING, Annotated

import typer

from chalkproof.commands.show import Format
from derive.errors import InputError

if TYPE_CHECKING:
    from derive.derivations import Derivation
    from derive.expressions import Expression

Loss = Annotated[str, typer.Argument(metavar="LATEX", help="The loss, alone or as in 'L(w) = ...'.")]
Given = Annotated[
    list[str] | None, typer.Option(metavar="LATEX", help="A shape, a definition or a hypothesis. Repeatable.")
]


def read_loss(latex: str, given: list[str] | None) -> "Expression":
    from derive.reading import read_expression

    if latex.startswith("--"):  # a loss may start with a minus sign, so unknown options end up here
        raise InputError(f"no such option: {latex}")
    return read_expression(latex, given or []).expression


def rendered(derivation: "Derivation", format: str) -> str:
    width = max(40, min(shutil.get_terminal_size((100, 24)).columns, 120)) if format == "text" else None
    return getattr(derivation, f"to_{format}")(width)


def run(
    latex: Loss,
    wrt: Annotated[str, typer.Option(metavar="NAME", help="A scalar, vector or matrix; or several, as in w,b.")],
    given: Given = None,
    format: Annotated[Format, typer.Option(help="LaTeX needs the packages amsmath and amssymb.")] = Format.TEXT,
) -> None:
    """Minimise a quadratic loss step by step, or give another loss's stationarity condition."""
    from derive.calculus import minimise
    from numeric.derivatives import check_steps

    derivation = minimise(read_loss(latex, given), wrt)
    backing = check_steps(derivation)
    print(rendered(derivation, format))
    typer.echo(backing, err=True)
