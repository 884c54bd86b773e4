"""`chalkproof grad`."""

from enum import StrEnum
from typing import Annotated

import typer

from chalkproof.commands.minimise import Given, Loss, read_loss, rendered
from derive.errors import InputError


class Format(StrEnum):
    TEXT = "text"
    LATEX = "latex"
    MARKDOWN = "markdown"
    NUMPY = "numpy"


def run(
    latex: Loss,
    wrt: Annotated[str, typer.Option(metavar="NAME", help="A scalar, vector or matrix, or an entry such as w_j.")],
    given: Given = None,
    hessian: Annotated[bool, typer.Option("--hessian", help="The second derivative.")] = False,
    steps: Annotated[bool, typer.Option("--steps", help="A derivation, with a reason for each line.")] = False,
    format: Annotated[Format, typer.Option(help="numpy gives a stand-alone function.")] = Format.TEXT,
) -> None:
    """Differentiate a loss, in matrix notation. For a vector, this gives the Jacobian."""
    import derive
    from derive import calculus
    from derive.calculus.variables import variable_in
    from derive.derivations.wording import joined
    from derive.expressions.sizes import describe
    from numeric.derivatives import check_derivative, check_steps, source_of

    if steps and format is Format.NUMPY:
        raise InputError("--steps gives a derivation, which has no NumPy form; leave out one of the two")
    loss = read_loss(latex, given)
    variable = variable_in(loss, wrt)
    name = "hessian" if hessian else "gradient" if loss.is_scalar or steps else "jacobian"
    result = getattr(calculus, name)(loss, variable)
    backing = check_derivative(loss, variable, result, order=1 + hessian)
    if steps:
        derivation = calculus.gradient_steps(loss, variable, with_hessian=hessian)
        check_steps(derivation)
        print(rendered(derivation, format))
    elif format is Format.NUMPY:
        print(source_of(loss, variable, result, name), end="")
    elif format is Format.TEXT:
        print(result)
    else:
        print(derive.latex(result) if format is Format.LATEX else f"$$\n{derive.latex(result)}\n$$")
    if not loss.is_scalar:
        shapes = f"The formula is {describe(loss.axes)} and {variable} is {describe(variable.axes)}"
        typer.echo(f"{shapes}, so this is a Jacobian.", err=True)
    if not loss.symbols & variable.symbols:
        typer.echo(f"The formula does not depend on {variable}.", err=True)
    if kinks := calculus.kinks(loss, variable, result):
        twice = "twice " * hessian
        typer.echo(f"Not {twice}differentiable, or not by this formula, where {joined(kinks, ' or ')}.", err=True)
    typer.echo(backing, err=True)
