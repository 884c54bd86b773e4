"""Running the user's pdflatex."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from derive.errors import InputError

_INSTALL = (
    "On Debian or Ubuntu, install texlive-latex-base, texlive-latex-recommended and, for slides, texlive-pictures."
)
_SECONDS = 300


@dataclass(frozen=True)
class Compiled:
    pdf: bytes
    overfull: tuple[str, ...]  # TeX's reports of whatever runs off the page


def find_pdflatex() -> str:
    if program := shutil.which("pdflatex"):
        return program
    raise InputError(
        f"a PDF needs pdflatex, which is not on the PATH. Install TeX Live or MiKTeX. {_INSTALL} "
        "Or write .html or .tex, which need no TeX."
    )


def compile_pdf(source: str, files: Mapping[str, bytes]) -> Compiled:
    """Compile in a temporary folder, so that nothing is left behind."""
    command = [find_pdflatex(), "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "handout.tex"]
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {"handout.tex": source.encode(), **files}.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_bytes(content)
        for _ in range(2):  # the second pass fills in the contents and the bookmarks
            try:
                run = subprocess.run(
                    command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
                )
            except subprocess.TimeoutExpired:
                raise InputError(f"pdflatex did not finish in {_SECONDS} seconds") from None
            log = (run.stdout + run.stderr).decode(errors="replace")
            if run.returncode or not Path(folder, "handout.pdf").exists():
                raise InputError(_failure(log))
        return Compiled(Path(folder, "handout.pdf").read_bytes(), tuple(re.findall(r"(?m)^Overfull .*", log)))


def _failure(log: str) -> str:
    if missing := re.search(r"File `(.+?)' not found", log):
        return f"pdflatex lacks {missing[1]}. {_INSTALL}"
    error = re.search(r"(?m)^! (?:.*\n?){1,6}", log)
    return f"pdflatex failed; write .tex to look into it.\n{(error[0] if error else log[-500:]).strip()}"
