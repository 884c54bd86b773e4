"""Time one run of the command from start to exit, with its bytecode compiled, as an installation has it."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
_BYTECODE = tempfile.TemporaryDirectory()  # the first run fills it, and no checkout is written to


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    output: str


def timed(arguments: Sequence[str], folder: str | Path, checkout: Path = ROOT, statuses: Sequence[int] = (0,)) -> Run:
    settings = {"PYTHONPATH": str(checkout), "PYTHONPYCACHEPREFIX": _BYTECODE.name, "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-P", "-m", "chalkproof", *arguments]
    start, before = time.perf_counter(), os.times()
    done = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, encoding="utf-8")
    seconds, after = time.perf_counter() - start, os.times()
    if done.returncode not in statuses:
        sys.exit(f"{' '.join(arguments)} failed in {checkout}:\n{done.stderr}")
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(seconds, used, done.stdout)
