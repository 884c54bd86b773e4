"""The commands that a file takes from its project: from its book's preamble, or from the settings of a site."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from derive.errors import InputError
from derive.scanning import files
from derive.scanning.assembly import DEFINITION, Assembly, Reached
from derive.scanning.macros import Macro, Parameter, texts
from derive.scanning.tex import read_tex
from derive.tex.lexer import lex
from derive.tex.source import Source, Span

_MOST_FILES, _MOST_FOLDERS, _LARGEST_SETTINGS = 300, 8, 200_000
_MAIN = re.compile(r"^[^%\n]*\\(?:documentclass|begin\{document\})", re.M)
_NAMED_MAIN = re.compile(r"%\s*!\s*TeX root\s*=\s*([^\n]*\S)|\\documentclass\[([^\]\n]+)\]\{subfiles\}", re.I)
_INCLUDE = re.compile(
    r"\\(?:input|include|subfile\w*|SweaveInput|(?:sub)?(?:import|inputfrom|includefrom)\*?\{([^{}\n]*)\})"
    r"\s*\{?([^{}\n]*)|child\s*=\s*.([\w./-]+)"
)
SETTINGS = ("_config.yml", "myst.yml", "_quarto.yml", "_output.yml", "_metadata.yml", "conf.py")
_HEADERS = {"in_header", "before_body", "include-in-header", "include-before-body"}


def folders_above(path: Path, root: Path | None) -> Iterator[Path]:
    """The file's folder and those around it, up to the top of its repository."""
    folder = path.parent
    for _ in range(_MOST_FOLDERS):
        yield folder
        real = folder.resolve()
        if (real / ".git").exists() or real == real.parent or (root and real == root.resolve()):
            return
        folder = folder.parent if folder.name not in ("", "..") else folder / ".."


def is_main(text: str) -> bool:
    return bool(_MAIN.search(text)) and "{subfiles}" not in text


def read_book(assembly: Assembly, text: str) -> None:
    """Read the book that includes this chapter up to the chapter, for its commands."""
    if is_main(text) or not (found := _book(assembly, text)):
        return
    main, assembly.way = found
    assembly.folders = [main.parent]
    with suppress(Reached, InputError), assembly.quietly():
        assembly.read_file(main)
    assembly.way = None
    assembly.tex.guessed.clear()


def _book(assembly: Assembly, text: str) -> tuple[Path, set[Path]] | None:
    """The main file, and the files through which it includes the chapter."""
    chapter = assembly.path
    if named := _NAMED_MAIN.search(text):
        with suppress(InputError):
            main = assembly.find(named[1] or named[2], [chapter.parent], ("", ".tex"))
            return main, _way(assembly, main, main, set()) or set()
    for folder in folders_above(chapter, assembly.root):
        with suppress(OSError):
            for main in sorted(path for path in folder.iterdir() if path.suffix.lower() in files.TEX)[:_MOST_FILES]:
                if is_main(_text(assembly, main)) and (way := _way(assembly, main, main, set())):
                    return main, way
    return None


def _text(assembly: Assembly, path: Path, *kinds: str) -> str:
    try:
        files.check_included(path, assembly.path, assembly.root, kinds or files.TEX)
        return files.read(path)
    except (InputError, OSError, ValueError):
        return ""


def _way(assembly: Assembly, main: Path, path: Path, seen: set[Path]) -> set[Path] | None:
    real = path.resolve()
    if real == assembly.path.resolve():
        return {real}
    if real in seen or len(seen) > _MOST_FILES:
        return None
    seen.add(real)
    # A chapter that is commented out for now still belongs to the book.
    for folder, name, child in _INCLUDE.findall(_text(assembly, path)):
        name = str(Path(folder, (child or name).strip()))
        if "\\" in name and Path(name).stem == assembly.path.stem:  # a macro gives the folder
            return {real}
        for candidate in (base / (name + ending) for base in (main.parent, path.parent) for ending in (".tex", "")):
            with suppress(OSError, ValueError):
                if candidate.is_file() and (way := _way(assembly, main, candidate, seen)):
                    return {real, *way}
    return None


def read_site(assembly: Assembly) -> None:
    """Take the commands that Jupyter Book, MyST, Sphinx, Quarto or bookdown give every page."""
    for folder in reversed(list(folders_above(assembly.path, assembly.root))):
        for path in (folder / name for name in SETTINGS):
            if text := _text(assembly, path, ".yml", ".py"):
                read_settings(assembly, _literals(text) if path.suffix == ".py" else loaded(text), path)
        index = folder / "index.Rmd"
        if (folder / "_bookdown.yml").is_file() and index.resolve() != assembly.path.resolve():
            assembly.include(index.name, Span(Source(""), 0, 0), [folder], is_style=True)


def loaded(text: str) -> object:
    """Settings in YAML, if they can hold commands at all."""
    if len(text) > _LARGEST_SETTINGS or not re.search(r"\\|macros|header|before.body", text, re.I):
        return None
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)  # which builds only strings, lists and mappings
    except (yaml.YAMLError, RecursionError):
        return [line.strip(" -") for line in text.split("\n")]


def _literals(program: str) -> dict[str, object]:
    """The constants that a program assigns, without running it."""
    found = {}
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for statement in ast.parse(program if len(program) < _LARGEST_SETTINGS and "ath" in program else "").body:
            if isinstance(statement, ast.Assign) and isinstance(name := statement.targets[0], ast.Name):
                with suppress(ValueError, TypeError):
                    found[name.id] = ast.literal_eval(statement.value)
    return found


def read_settings(assembly: Assembly, settings: object, path: Path) -> None:
    pending: list[tuple[str, object]] = [("", settings)]
    seen = set()
    while pending:
        key, value = pending.pop()
        if id(value) in seen:  # YAML's aliases share their values
            continue
        seen.add(id(value))
        if isinstance(value, dict) and key.lower() in ("math", "macros"):
            for name, body in value.items():
                _define(assembly, str(name), body)
        elif isinstance(value, dict):
            pending += reversed([(key if key in _HEADERS else str(name), inner) for name, inner in value.items()])
        elif isinstance(value, list):
            pending += reversed([(key, inner) for inner in value])
        elif isinstance(value, str) and (DEFINITION.search(value) or r"\usepackage" in value):
            with assembly.quietly():
                read_tex(assembly, Source(value, path.with_suffix(".sty")))
        elif isinstance(value, str) and key in _HEADERS:
            assembly.include(value, Span(Source(""), 0, 0), [path.parent], is_style=True)


def _define(assembly: Assembly, name: str, written: object) -> None:
    """A macro as MathJax, KaTeX or MyST list it: its body, perhaps with the number of arguments and a default."""
    parts = written if isinstance(written, list) else [written.get("macro") if isinstance(written, dict) else written]
    if parts and isinstance(parts[0], str):
        parameters = [Parameter("m")] * max(map(int, re.findall(r"#([1-9])", parts[0])), default=0)
        if len(parts) > 2:
            parameters[:1] = [Parameter("d", ("[", "]"), texts(list(lex(Source(str(parts[2]))))))]
        assembly.tex.define("\\" + name.removeprefix("\\"), Macro.of(list(lex(Source(parts[0]))), parameters))


_SCRIPT_MACRO = re.compile(r"""["']?\\*([A-Za-z]+)["']?\s*:\s*\[?\s*(["'])((?:(?!\2)[^\\\n]|\\.)*)\2""")


def read_script(assembly: Assembly, script: str) -> None:
    """The macros in a page's own configuration of MathJax or KaTeX."""
    if listed := re.search(r"""[mM]acros["']?\s*:\s*\{((?:[^{}"']|"[^"\n]*"|'[^'\n]*')*+)""", script):
        for name, _, body in _SCRIPT_MACRO.findall(listed[1][:_LARGEST_SETTINGS]):
            _define(assembly, name, body.replace("\\\\", "\\"))
