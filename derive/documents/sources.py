"""Files as text: which files are documents, and the Markdown cells of a notebook."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from derive.errors import InputError, LimitError

TEX = {".tex", ".ltx", ".sty", ".cls"}
SUFFIXES = {".tex", ".ltx", ".md", ".markdown", ".qmd", ".rmd", ".txt", ".ipynb"}
MAX_BYTES = 100_000_000
_GENERATED = {"node_modules", "site-packages", "_build", "_site", "_book", "_freeze"}


@dataclass(frozen=True)
class Place:
    """Lines count from 1, and in a notebook within the cell."""

    file: Path
    cell: int | None
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.cell is None else f"{self.file}:cell {self.cell}:{self.line}"

    def seen_from(self, other: "Place") -> str:
        """How a message about the other place names this one."""
        if self.file != other.file:
            return str(self)
        return f"line {self.line}" if self.cell == other.cell else f"cell {self.cell}, line {self.line}"


@dataclass(frozen=True)
class Source:
    file: Path
    cell: int | None
    text: str

    @property
    def is_tex(self) -> bool:
        return self.file.suffix.lower() in TEX


def documents_in(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the documents in the folders named, without hidden or generated folders."""
    found: list[Path] = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
            continue
        before = len(found)
        for folder, folders, files in os.walk(path):
            folders[:] = sorted(name for name in folders if name[0] != "." and name not in _GENERATED)
            found += (Path(folder, name) for name in sorted(files) if Path(name).suffix.lower() in SUFFIXES)
        if len(found) == before:
            raise InputError(f"{path} holds no document ({', '.join(sorted(SUFFIXES))})")
    return list(dict.fromkeys(found))


def sources(path: Path) -> list[Source]:
    if not path.is_file():
        raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
    if path.stat().st_size > MAX_BYTES:
        raise LimitError(f"{path}: larger than {MAX_BYTES // 10**6} MB")
    try:
        text = path.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if "\0" in text or text.startswith("%PDF"):
        raise InputError(f"{path}: not UTF-8 text; give the LaTeX, Markdown or notebook source, saved as UTF-8")
    return _cells(path, text) if path.suffix.lower() == ".ipynb" else [Source(path, None, text)]


def _cells(path: Path, text: str) -> list[Source]:
    try:
        return [
            Source(path, number, "".join(cell["source"]).replace("\r\n", "\n"))
            for number, cell in enumerate(json.loads(text)["cells"], 1)
            if cell["cell_type"] == "markdown"
        ]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not a notebook, since it is not valid JSON: {error.msg}") from None
    except (KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: not a notebook: it needs a list of cells, each with a type and a source") from None
