"""`chalkproof lsp`: the language server."""

import gc
from typing import Annotated

import typer


def run(stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True) -> None:
    """Check LaTeX and Markdown while you type: a language server for your editor, on standard input and output."""
    from chalkproof.editor.server import serve

    gc.set_threshold(20_000)  # it runs for days, so garbage must not wait as it may in other commands
    serve()
