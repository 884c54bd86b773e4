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
    """Also says how it was read, since a result is only right for that reading."""
    from derive.expressions import Named
    from derive.expressions.sizes import describe
    from derive.reading import read_expression

    if latex.startswith("--"):  # a loss may start with a minus sign, so unknown options end up here
        raise InputError(f"no such option: {latex}")
    read = read_expression(latex, given or [])
    loss = read.expression
    shown = f"{loss} = {loss.body}" if isinstance(loss, Named) else str(loss)
    shapes: dict[str, list[str]] = {}
    for symbol in sorted(loss.symbols, key=lambda symbol: (-len(symbol.shape), symbol.name)):
        shapes.setdefault(describe(symbol.axes), []).append(str(symbol))
    facts = [f"{name} is {shape}" for shape, names in shapes.items() for name in names]
    lines = [f"{', '.join(names)}: {shape}" for shape, names in shapes.items()]
    typer.echo("\n  ".join([f"Read as {shown}", *lines, *(note for note in read.notes if note not in facts)]), err=True)
    return loss


def rendered(derivation: "Derivation", format: str) -> str:
    width = max(40, min(shutil.get_terminal_size((100, 24)).columns, 120)) if format == "text" else None
    return getattr(derivation, f"to_{format}")(width)


def run(
    latex: Loss,
    wrt: Annotated[str, typer.Option(metavar="NAME", help="A scalar, vector or matrix; or several, as in w,b.")],
    given: Given = None,
    format: Annotated[Format, typer.Option(help="LaTeX needs the packages amsmath and amssymb.")] = Format.TEXT,
) -> None:
    """Minimise a loss step by step. A given equation on the variable is a constraint."""
    from derive.calculus import minimise
    from numeric.derivatives import check_conditions, check_steps

    derivation = minimise(read_loss(latex, given), wrt)
    check_conditions(derivation)
    backing = check_steps(derivation)
    print(rendered(derivation, format))
    typer.echo(backing, err=True)
