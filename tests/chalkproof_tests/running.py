"""The command line, run in this process."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

import pytest

from chalkproof.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str


def chalkproof(*arguments):
    with (
        mock.patch.object(sys, "argv", ["chalkproof", *map(str, arguments)]),
        redirect_stdout(io.TextIOWrapper(io.BytesIO(), write_through=True)) as out,
        redirect_stderr(io.TextIOWrapper(io.BytesIO(), write_through=True)) as err,
        pytest.raises(SystemExit) as ending,
    ):
        main()
    return Run(ending.value.code or 0, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
