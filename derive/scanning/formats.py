"""Scan a file in the format that its name says."""

from pathlib import Path

from derive.scanning import files, projects
from derive.scanning.assembly import Assembly
from derive.scanning.document import Document
from derive.scanning.markdown import read_markdown
from derive.scanning.rst import read_rst
from derive.scanning.tex import read_tex
from derive.tex.source import Source


def scan(path: Path, text: str | None = None, *, root: Path | None = None, directives: bool = True) -> Document:
    """The pieces of a document.

    `text` stands in for a file that is not saved. `root` confines all other files to a folder. Without `directives`,
    `chalkproof:` comments are ordinary ones.
    """
    text = files.read(path) if text is None else text
    assembly = Assembly(path, root, directives, _read)
    if path.suffix.lower() in files.TEX:
        projects.read_book(assembly, text)
    else:
        projects.read_site(assembly)
    assembly.read_file(path, text)
    assembly.add(None)
    if guessed := assembly.tex.guessed:
        meanings = ", ".join(f"{name} as {meaning}" for name, meaning in guessed.items())
        assembly.warn(f"{path}: some commands are not defined, and were read so: {meanings}")
    return assembly.document


def _read(assembly: Assembly, source: Source) -> None:
    suffix = source.file.suffix.lower() if source.file else ""
    read = read_tex if suffix in files.TEX | files.STYLES else read_rst if suffix == ".rst" else read_markdown
    read(assembly, source)
