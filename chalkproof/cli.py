"""The `chalkproof` command: its subcommands and its exit statuses."""

import importlib
import importlib.util
import sys

import typer

from derive.errors import InputError, StepError

app = typer.Typer(
    help="Derive, print and check the formulas of regression and machine learning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for name in ("list", "show", "verify", "check", "grad", "minimise", "fit", "handout", "explore"):
    if importlib.util.find_spec(f"chalkproof.commands.{name}"):
        # A formula may start with a minus sign, and is then no option.
        settings = {"ignore_unknown_options": name in ("grad", "minimise")}
        app.command(name, context_settings=settings)(importlib.import_module(f"chalkproof.commands.{name}").run)


@app.callback()
def _root() -> None:
    pass


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except StepError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
