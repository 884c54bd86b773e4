import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize("buffering", [[], ["-u"]])
@pytest.mark.parametrize("arguments", [["--help"], ["check", "--claim", "a + a = 2a"]])
def test_a_closed_pipe_is_no_refutation(arguments, buffering):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as closed:
        command = [sys.executable, *buffering, "-m", "chalkproof", *arguments]
        run = subprocess.run(command, stdout=closed, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (141, b"")
