"""Files as text: which files are documents, which may be included, and the cells of a notebook."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from derive.errors import InputError, LimitError
from derive.tex.source import Source

STYLES = {".sty", ".cls", ".def", ".clo"}
TEX = {".tex", ".ltx", ".latex", ".rnw", ".rtex"}
SUFFIXES = TEX | {".md", ".markdown", ".mdx", ".qmd", ".rmd", ".rmarkdown", ".rst", ".txt", ".ipynb"}
MAX_BYTES = 100_000_000
_GENERATED = {"node_modules", "site-packages", "_build", "_site", "_book", "_freeze"}
_CELL_MAGIC = re.compile(r"\s*%%(?:latex|markdown)\b[^\n]*")


def documents_in(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the documents in the folders named, without hidden or generated ones."""
    found: list[Path] = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
            continue
        before = len(found)
        for folder, folders, files in os.walk(path):
            folders[:] = sorted(name for name in folders if name[0] != "." and name not in _GENERATED)
            found += (
                Path(folder, name) for name in sorted(files) if name[0] != "." and Path(name).suffix.lower() in SUFFIXES
            )
        if len(found) == before:
            raise InputError(f"{path} holds no document ({', '.join(sorted(SUFFIXES))})")
    return list(dict.fromkeys(found))


def check_included(
    path: Path, document: Path, root: Path | None, kinds: Iterable[str] = (*SUFFIXES, *STYLES, ".html")
) -> None:
    """Refuse a file whose text must not reach a report. Links are followed first."""
    real = path.resolve()
    if root is not None and not real.is_relative_to(root.resolve()):
        raise InputError(f"{path} is outside {root}")
    if real.suffix.lower() not in kinds:
        raise InputError(f"{path} is neither a document nor a style file")
    shared = os.path.commonpath([real, document.resolve().parent])
    if any(part.startswith(".") for part in real.relative_to(shared).parts):
        raise InputError(f"{path} is hidden")


def read(path: Path) -> str:
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
        if path.stat().st_size > MAX_BYTES:
            raise LimitError(f"{path}: larger than {MAX_BYTES // 10**6} MB")
        text = path.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if "\0" in text or text.startswith("%PDF"):
        raise InputError(f"{path}: not UTF-8 text; give the LaTeX, Markdown or notebook source, saved as UTF-8")
    return text


def sources(path: Path, text: str | None = None) -> list[Source]:
    text = read(path) if text is None else _with_plain_line_ends(text)
    if path.suffix.lower() != ".ipynb":
        return [Source(text, path)]
    try:
        notebook = json.loads(text)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        texts = [_with_plain_line_ends(_cell_text(cell)) for cell in cells]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not a notebook, since it is not valid JSON: {error.msg}") from None
    except (LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path}: not a notebook: it needs a list of cells, each with a type and a source") from None
    return [Source(text, path, number) for number, text in enumerate(texts, 1) if text]


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _cell_text(cell: dict) -> str:
    """What a cell shows as Markdown or LaTeX."""
    kind = cell["cell_type"]
    text = "".join(cell["source"] if kind == "markdown" else cell.get("source", ""))
    if kind == "code":
        magic = _CELL_MAGIC.match(text)
        return re.sub(r".", " ", magic[0]) + text[magic.end() :] if magic else ""
    if kind == "raw":  # passed on to the converter: settings, commands, or LaTeX
        return text if re.match(r"\s*(?:---\n|\\|\$|%)", text) else ""
    return text
