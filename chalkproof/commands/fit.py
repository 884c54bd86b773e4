"""`chalkproof fit`: one model, fitted three ways on a file."""

import csv
import json
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from chalkproof.files import check_writable, write_whole
from derive.errors import InputError

_PICTURES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV, TSV, xlsx or Parquet file with a header.")],
    target: Annotated[str, Option(metavar="COLUMN", help="The column to predict.")],
    features: Annotated[
        list[str] | None, Option(metavar="A,B", help="The columns to predict it from. Default: all the others.")
    ] = None,
    degree: Annotated[int, Option(metavar="D", help="Use the powers 1 to D of each feature.")] = 1,
    no_intercept: Annotated[bool, Option("--no-intercept", help="Fit without a constant term.")] = False,
    model: Annotated[str, Option(metavar="ols|ridge|lasso|logistic", help="What to minimise.")] = "ols",
    alpha: Annotated[
        float | None,
        Option(
            metavar="A", help="The penalty's weight beside the summed loss. Default: 1 for ridge and lasso, else 0."
        ),
    ] = None,
    penalise_intercept: Annotated[bool, Option("--penalise-intercept", help="Penalise the intercept too.")] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the fit and its residuals: png, pdf or svg.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet, if several would do.")] = None,
    decimal: Annotated[str | None, Option(metavar=".|,", help="The decimal mark, if the file leaves it open.")] = None,
    encoding: Annotated[str, Option(metavar="NAME", help="The encoding of a text file.")] = "utf-8",
) -> None:
    """Compare formula, direct solve and scikit-learn on a file."""
    if plot:
        if plot.suffix.lower() not in _PICTURES:
            raise InputError(f"cannot draw to {plot}: its name must end in one of {', '.join(_PICTURES)}")
        check_writable(plot)

    from numeric.fitting import fit
    from numeric.solves import NoFiniteFit

    lists = csv.reader((" ".join(text.split()) for text in features or ()), skipinitialspace=True)
    try:
        result = fit(
            file,
            target,
            [name for names in lists for name in names if name] if features else None,
            model=model.lower(),
            alpha=alpha,
            degree=degree,
            intercept=not no_intercept,
            penalise_intercept=penalise_intercept,
            decimal=decimal,
            encoding=encoding,
            sheet=sheet,
        )
    except NoFiniteFit as reason:
        if as_json:
            print(json.dumps({"coefficients": None, "unique": False, "notes": [str(reason)]}))
        print(f"error: {reason} Try --alpha 0.5, which is scikit-learn's default.", file=sys.stderr)
        raise typer.Exit(1) from None
    if plot:
        from numeric.figures.style import render

        write_whole(plot, render(result.plot(), plot.suffix[1:].lower()))
    print(
        json.dumps(result.to_json())
        if as_json
        else result.to_text(min(shutil.get_terminal_size((100, 0)).columns, 120))
    )
