"""The `chalkproof` command: its subcommands and its exit statuses."""

import atexit
import gc
import io
import os
import sys

import typer

from chalkproof.commands import check, explore, fit, grad, handout, list, lsp, mark, minimise, show, verify
from derive.errors import InputError, StepError

_CLOSED_PIPE = 141  # as shells report it: 128 + SIGPIPE

app = typer.Typer(
    help="Derive, print and check the formulas of regression and machine learning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (list, show, verify, check, mark, lsp, grad, minimise, fit, handout, explore):
    # A formula may start with a minus sign, and is then no option.
    settings = {"ignore_unknown_options": command in (grad, minimise)}
    app.command(command.__name__.rpartition(".")[2], context_settings=settings)(command.run)


def _run() -> None:
    try:
        app()
    except SystemExit as ending:
        if isinstance(ending.__context__, BrokenPipeError):  # Typer ends with 1, which here means "refuted"
            raise ending.__context__ from None
        sys.stdout.flush()
        raise


# CPython maps memory for frames 16 KB at a time, and unmaps it as soon as they return, so a deep recursion does both
# thousands of times a second. One frame of just over 512 KB gets a block of twice that, and the later ones fit into it.
_run.__code__ = _run.__code__.replace(co_stacksize=2**16)


def main() -> None:
    # Little is cyclic garbage, and Python's default is to look for it after every 700 new objects, and again at exit.
    gc.set_threshold(1_000_000, 4, 2)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    try:
        _run()
    except BrokenPipeError:
        nowhere = os.open(os.devnull, os.O_WRONLY)  # or Python would fail once more, in flushing at exit
        for descriptor in (1, 2):
            os.dup2(nowhere, descriptor)
        sys.exit(_CLOSED_PIPE)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except StepError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
