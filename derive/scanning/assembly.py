"""One scan under way: the pieces found so far, the comments that act on them, and the files that are open."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from derive.errors import InputError
from derive.scanning import files, packages
from derive.scanning.document import Directive, Document, Formula, Gap, Piece, Prose
from derive.scanning.formulas import Reading, expander, finished
from derive.scanning.macros import stream_of
from derive.scanning.stream import ADDRESSED, ScanError
from derive.tex.lexer import Token, lex
from derive.tex.source import Source, Span

MAX_INCLUDES = 1000
MAX_NESTING = 20
DEFINITION = re.compile(r"\\(?:(?:re)?new(?:command|environment)|providecommand|[gex]?def|let|(?:Declare|New)\w+)\b")
_RELATIONS = {*"=<>≤≥≈", *packages.commands("le leq ge geq leqslant geqslant ne neq sim propto approx equiv succeq")}
_ONLY_IN_MATHEMATICS = {
    "^",
    *packages.commands("frac dfrac sum prod int partial nabla sqrt mathbf boldsymbol left hat cdot"),
}
_PICTURES = {".tikz", ".pgf", ".pdf_tex", ".pdf_t", ".pstex_t", ".eps_tex", ".bbl", ".ind", ".toc", ".svg"}


class Reached(Exception):
    """The chapter for whose sake a book was being read comes next."""


class Assembly:
    def __init__(
        self, path: Path, root: Path | None, directives: bool, read: Callable[["Assembly", Source], None]
    ) -> None:
        self.path, self.root, self.directives, self._read = path, root, directives, read
        self.document = Document()
        self.tex = expander()
        self.open_files: list[Path] = []
        self.folders = [path.parent]  # where TeX looks for a file, the first one first
        self.kinds: dict[str, str] = {}  # of the environments that \newtheorem made
        self.way: set[Path] | None = None  # while a book is read for its commands: the files that lead to the chapter
        self.code_mark = ""
        self.is_quiet = self.in_body = False
        self._prose: list[str] = []
        self._seen: set[Path] = set()
        self._includes = 0
        self._skip_next = self._has_strayed = False

    def say(self, text: str) -> None:
        self._prose.append(text)
        self._has_strayed &= "\n\n" not in text

    def add(self, piece: Piece | None) -> None:
        """Add the prose so far, and then the piece."""
        text = re.sub(r"\n\s*\n\s*", "\n\n", re.sub(r"[^\S\n]+", " ", "".join(self._prose)))
        self._prose.clear()
        if not self.is_quiet:
            self.document.pieces += filter(None, (Prose(text) if text else None, piece))

    def gap(self, span: Span, code: str, cause: str) -> None:
        if self._skip_next and code != "include":
            self._skip_next = False
        else:
            self.add(Gap(span, code, cause))

    def notice(self, token: Token) -> None:
        """A token of running text that only mathematics can hold shows that a delimiter was missed."""
        if token.text in _ONLY_IN_MATHEMATICS and not self._has_strayed:
            source, start, end = token.span
            before, after = source.text[max(0, start - 80) : start], source.text[end : end + 80]
            before, after = before.rpartition("\n")[2], after.partition("\n")[0]
            if "=" in before + after:
                span = Span(source, start - len(before.lstrip()), end + len(after))
                self.gap(span, "undelimited", f"{token.text} stands outside any formula: its delimiter is not known")
                self._has_strayed = True

    def formula(
        self, opener: Span, closer: str, display: bool, inside: Sequence[Token] = (), label: str = ""
    ) -> Reading:
        """Read a formula. Without a closer it takes all the stream, and the opener is its whole span."""
        reading = Reading(self.tex, closer, display, self._tokens_in, list(inside))
        try:
            reading.read()
            ends = bool(inside)
            versions = list(finished([*reading.tokens, *[Token(closer, self.tex.stream.last)] * ends]))
        except ScanError as error:
            self.gap(opener, error.code, str(error))
            return reading
        span = opener.to(self.tex.stream.last) if closer else opener
        skips = [comment for comment in reading.comments if self._command(comment.span) == "skip"]
        # A skip passes over mere mentions of symbols, to the next formula that says something.
        is_next = (
            self._skip_next and bool(versions[-1]) and (display or any(t.text in _RELATIONS for t in versions[-1]))
        )
        for tokens in filter(None, versions):
            self.add(Formula(span, tokens, display, is_next or bool(skips), label))
        self._skip_next = (self._skip_next and not is_next) or (
            reading.interruption is not None and (is_next or bool(skips))
        )
        for comment in reading.comments:
            if comment not in skips:
                self.obey(comment.span)
        return reading

    def _tokens_in(self, name: str) -> Iterator[Token]:
        try:
            path = self.find(name, self.folders, (".tex", ""))
            self.document.included.add(path.resolve())
            return lex(Source(files.read(path), path))
        except InputError as error:
            raise ScanError("include", f"not included: {error}") from None

    def formula_of(self, tokens: Sequence[Token], span: Span, display: bool, label: str = "") -> None:
        """A formula whose extent the markup has settled."""
        with self.tex.reading(stream_of(tokens)):
            while (text := self.formula(span, "", display, label=label).interruption) is not None:
                self.say(" ".join("".join(" " * token.spaced + token.text for token in text).split()))

    def _command(self, comment: Span) -> str:
        found = ADDRESSED.match(comment.text)
        return found[1].lower() if found and self.directives and not self.is_quiet else "none"

    def obey(self, comment: Span) -> None:
        """Act on a comment that is addressed to chalkproof."""
        command = self._command(comment)
        if command == "given" and (found := ADDRESSED.match(comment.text)):
            end = comment.start + len(comment.text.removesuffix("-->"))
            with self.tex.reading(stream_of(list(lex(comment.source, comment.start + found.end(), end)))):
                reading = Reading(self.tex, "")
                try:
                    reading.read()
                    self.add(Directive(comment, "given", tuple(reading.tokens)))
                except ScanError as error:
                    self.gap(comment, error.code, str(error))
        elif command == "answer":
            self.add(Directive(comment, "answer"))
        elif command == "skip":
            self._skip_next = not self._skip_line(comment)
        elif command != "none":
            self.warn(f"{comment}: unknown comment 'chalkproof: {command}'; use skip, given or answer")

    def _skip_line(self, comment: Span) -> bool:
        """Skip the formulas that end on the comment's line, and say whether there were any."""
        pieces, found = self.document.pieces, False
        line_start = comment.source.line_starts[comment.line - 1]
        for index in range(len(pieces) - 1, -1, -1):
            piece = pieces[index]
            if isinstance(piece, Formula):
                if piece.span.source is not comment.source or piece.span.end <= line_start:
                    break
                if piece.skipped and found:
                    break
                pieces[index], found = replace(piece, skipped=True), True
        return found

    def warn(self, message: str) -> None:
        if not self.is_quiet:
            self.document.warnings.append(message)

    @contextmanager
    def quietly(self, is_quiet: bool = True) -> Iterator[None]:
        """Take in definitions, and nothing else."""
        outer = self.is_quiet
        if is_quiet:
            self.add(None)
        self.is_quiet |= is_quiet
        try:
            yield
        finally:
            if is_quiet:
                self._prose.clear()
            self.is_quiet = outer

    def read_file(self, path: Path, text: str | None = None) -> None:
        sources = files.sources(path, text)
        self.open_files.append(path.resolve())
        self._seen.add(self.open_files[-1])
        try:
            for source in sources:
                self._read(self, source)
                self.say("\n\n" * (source.cell is not None))
        finally:
            self.open_files.pop()

    def find(self, name: str, folders: Sequence[Path], endings: Sequence[str] = ("",)) -> Path:
        """The file that an include names, if it may be read."""
        if Path(name).is_absolute():
            raise InputError(f"{name} is not a relative path")
        try:
            candidates = (folder / (name + ending) for folder in folders for ending in endings)
            path = next((path for path in candidates if path.is_file()), None)
        except (OSError, ValueError):
            path = None
        if path is None:
            raise InputError(f"cannot find {name[:200]}")
        files.check_included(path, self.path, self.root)
        if path.resolve() in self.open_files:
            raise InputError(f"{path} includes itself")
        if len(self.open_files) > MAX_NESTING or self._includes >= MAX_INCLUDES:
            raise InputError(f"more than {MAX_INCLUDES} files are included, or over {MAX_NESTING} deep")
        self._includes += 1
        return path

    def include(
        self, name: str, at: Span, folders: Sequence[Path], endings: Sequence[str] = ("",), is_style: bool = False
    ) -> bool:
        """Read a file in this place. A style file gives only definitions, and need not exist."""
        if Path(name).suffix in _PICTURES:
            return True
        try:
            path = self.find(name, folders, endings)
            real, text = path.resolve(), None
            if self.way is not None and real == self.path.resolve():
                raise Reached
            if self.way is not None and real not in self.way and not is_style:
                text = files.read(path)
                if self.in_body and not DEFINITION.search(text):
                    return True
            if not (self.is_quiet or is_style) or path.suffix in files.STYLES:
                self.document.included.add(real)
            if not (is_style and real in self._seen):
                with self.quietly(is_style or real in self._seen):  # a text is checked once, where it first stands
                    self.read_file(path, text)
        except InputError as error:
            if not is_style:
                self.gap(at, "include", f"not included: {error}")
            return False
        return True
