"""Find the formulas of a document in reading order, each with its place and the prose around it."""

import bisect
import re
from dataclasses import dataclass, field
from pathlib import Path

from derive.documents.macros import DEFINERS, MAX_TOKENS, Macros
from derive.documents.masking import Comment, masked
from derive.documents.sources import Place, Source, sources
from derive.documents.tokens import Token, joined, located, tokenise
from derive.errors import InputError, LimitError

MAX_INCLUDES = 1000
MAX_NESTING = 20
DISPLAYS = r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math|dmath|IEEEeqnarray|aligned)\*?"
_OPENER = re.compile(rf"\$\$|\\\[|\\begin\{{{DISPLAYS}\}}")
_CLOSERS = {"$$": "$$", "$": "$", r"\[": r"\]", r"\(": r"\)", r"\\[": r"\\]", r"\\(": r"\\)"}
_EVENT = re.compile(
    r"(?P<heading>^#{1,6}[ \t]|\\(?:chapter|section|subsection|subsubsection)\b)"
    r"|\\(?P<include>input|include|subfile|usepackage|RequirePackage)\b\s*(?:\[[^\]]{0,200}\])?\s*"
    r"(?:\{(?P<files>[^{}]*)\}|(?P<bare>[\w./-]+))|\{\{< *include +(?P<shortcode>\S+) *>\}\}"
    r"|\$\$?|\\\\[(\[](?!\s*-?[\d.]+ *[a-z]{2}\])|\\begin\{[^{}]*\}|\\[A-Za-z]+|\\.",
    re.M,
)
_TEXT = re.compile(r"\\(?:\w*text\w*|[mh]box|math\w+|operatorname|tag|label)\*?\s*\{(?:[^{}]|\{[^{}]*\})*\}")
_SENTENCE = re.compile(r"(?<![\\\w])(?:[A-Za-z][a-z]+[,.:]?\s+){4}|\n\s*\n\s*(?:#+ |[A-Z][a-z]+,? [a-z]{2})")
_REACH = 4 * MAX_TOKENS  # characters in which a formula or a definition must end


@dataclass
class Formula:
    place: Place
    tokens: list[Token]
    display: bool
    section: int  # how many headings came before
    before: str  # the prose since the last formula
    after: str = ""  # and up to the next
    problem: str = ""  # why it could not be read
    skipped: bool = False
    given: bool = False  # declared in a comment


@dataclass
class Document:
    formulas: list[Formula] = field(default_factory=list)
    included: set[Path] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


def scan(path: Path) -> Document:
    scanner = _Scanner()
    if (main := _main_file(path)) is not None:
        # A chapter takes its commands from the preamble of the file that includes it.
        scanner.open_files.append(main.file.resolve())
        scanner.read_source(main)
        scanner.document, scanner.open_files = Document(), []
    scanner.read_file(path)
    scanner.close_prose()
    if guessed := scanner.macros.guessed:
        meanings = ", ".join(f"{name} as {meaning}" for name, meaning in guessed.items())
        scanner.document.warnings.append(f"{path}: some commands are not defined, and were read so: {meanings}")
    return scanner.document


def _main_file(path: Path) -> Source | None:
    if path.suffix.lower() != ".tex" or r"\documentclass" in sources(path)[0].text:
        return None
    includes = re.compile(rf"\\(?:input|include|subfile)\s*\{{(?:[^{{}}]*/)?{re.escape(path.stem)}(?:\.tex)?\}}")
    for folder in (path.parent, path.absolute().parent.parent):
        for candidate in sorted(folder.glob("*.tex"))[:100]:
            try:
                preamble, found, body = sources(candidate)[0].text.partition(r"\begin{document}")
            except InputError:
                continue
            if found and includes.search(body):
                return Source(candidate, None, preamble)
    return None


class _Scanner:
    def __init__(self) -> None:
        self.document = Document()
        self.macros = Macros()
        self.open_files: list[Path] = []
        self.includes = self.section = 0
        self.prose: list[str] = []
        self.skip_next = False

    def read_file(self, path: Path) -> None:
        parts = sources(path)
        self.open_files.append(path.resolve())
        for source in parts:
            self.read_source(source)
            self.prose.append("\n\n")
        self.open_files.pop()

    def read_source(self, source: Source) -> None:
        text, comments = masked(source)
        breaks = [match.start() for match in re.finditer("\n", text)]

        def place_of(offset: int) -> Place:
            return Place(source.file, source.cell, bisect.bisect_left(breaks, offset) + 1)

        comments.reverse()
        position = 0
        while True:
            event = _EVENT.search(text, position)
            start = event.start() if event else len(text)
            while comments and comments[-1].offset < start:
                comment = comments.pop()
                self.obey(
                    comment, place_of(comment.offset), text[text.rfind("\n", 0, comment.offset) + 1 : comment.offset]
                )
            self.prose.append(text[position:start])
            if event is None:
                return
            position = self.take(event, place_of(start), source.is_tex)
            while comments and comments[-1].offset < position and comments[-1].command == "skip":
                comments.pop()
                for formula in self.document.formulas[-1:]:
                    formula.skipped = True

    def obey(self, comment: Comment, place: Place, line_so_far: str) -> None:
        formulas = self.document.formulas
        if comment.command == "given":
            tokens = tokenise(comment.argument.strip("$"), place.line)
            self.add(tokens, place, display=False).given = True
        elif comment.command != "skip":
            self.document.warnings.append(
                f"{place}: unknown comment 'chalkproof: {comment.command}'; use skip or given"
            )
        elif formulas and re.search(r"\$|\\[\])]|\\end\{", line_so_far):
            formulas[-1].skipped = True
            for formula in reversed(formulas):
                if formula.place != place:
                    break
                formula.skipped = True
        else:
            self.skip_next = True

    def take(self, event: re.Match[str], place: Place, is_tex: bool) -> int:
        """Act on a command or a delimiter in the prose, and return where the prose goes on."""
        word = event[0]
        if event["heading"]:
            self.section += 1
            self.prose.append("\n\n")
        elif event["include"] or event["shortcode"]:
            for name in (event["files"] or event["bare"] or event["shortcode"] or "").split(","):
                self.include(name.strip(), event["include"] in ("usepackage", "RequirePackage"), place)
        elif word in DEFINERS:
            tokens, ends = _ahead(event, place)
            return ends[min(self.macros.define(tokens, 0), len(ends)) - 1]
        elif word in self.macros.known and (opener := _OPENER.match(joined(self.macros.known[word].body))):
            if _closer(opener[0]) not in joined(self.macros.known[word].body)[opener.end() :]:
                return self.delimited(event, opener[0], place)
            return self.wrapped(event, place)
        elif (word in _CLOSERS and not (is_tex and word.startswith("\\\\"))) or _OPENER.fullmatch(word):
            return self.delimited(event, word, place)
        else:
            self.prose.append(" ")
        return event.end()

    def wrapped(self, event: re.Match[str], place: Place) -> int:
        """A command of the author's that makes a whole display of its arguments."""
        tokens, ends = _ahead(event, place)
        try:
            body, end = self.macros.call(tokens, 0)
        except LimitError as error:
            self.add([], place, display=True).problem = str(error)
            return event.end()
        self.add([token for token in body if token not in ("$", r"\[", r"\]")], place, display=True)
        return ends[min(end, len(ends)) - 1]

    def delimited(self, event: re.Match[str], opener: str, place: Place) -> int:
        text, start = event.string, event.end()
        closer = _closer(opener)
        aliases = [
            name for name, macro in self.macros.known.items() if len(macro.body) == 1 and macro.body[0] == closer
        ]
        ends = "|".join(re.escape(end) + r"(?![A-Za-z])" * end[-1].isalpha() for end in (closer, *aliases))
        found = re.compile(rf"(?P<end>{ends})|{_TEXT.pattern}|\\.", re.S).finditer(text, start, start + _REACH)
        end = next((match for match in found if match["end"]), None)
        body = text[start : end.start()] if end else ""
        display = opener not in ("$", r"\(", r"\\(")
        is_price = opener == "$" and end and body[:1].isdigit() and text[end.end() : end.end() + 1].isdigit()
        if end is None or is_price or _SENTENCE.search(_TEXT.sub("", body)) or (not display and "\n\n" in body):
            if (display and opener not in (r"\[", r"\\[")) or (end is None and opener == r"\["):
                self.add([], place, display).problem = f"{opener} is not closed before the prose goes on"
            return start
        tokens = tokenise(body, place.line)
        if opener.startswith(r"\begin"):
            tokens = [Token(opener, place.line), *tokens, Token(closer, place.line)]
        self.add(tokens, place, display)
        return end.end()

    def add(self, tokens: list[Token], place: Place, display: bool) -> Formula:
        formula = Formula(place, [], display, self.section, self.close_prose())
        try:
            formula.tokens = self.macros.expand(tokens)
        except LimitError as error:
            formula.tokens, formula.problem = tokens, str(error)
        # A skip passes over mere mentions of symbols, to the next formula that says something.
        if self.skip_next and (display or re.search(r"[=<>≤≥]|\\(?:[lg]eq?|sim|propto)\b", joined(formula.tokens))):
            formula.skipped, self.skip_next = True, False
        self.document.formulas.append(formula)
        return formula

    def close_prose(self) -> str:
        prose = "".join(self.prose).replace("~", " ")
        self.prose = []
        if self.document.formulas:
            self.document.formulas[-1].after = prose
        return prose

    def include(self, name: str, is_package: bool, place: Place) -> None:
        endings = (".sty",) if is_package else (".tex", "")
        folders = (place.file.parent, self.open_files[0].parent)
        candidates = [folder / (name + ending) for folder in folders for ending in endings]
        try:
            if Path(name).is_absolute():
                raise InputError(f"{name} is not a relative path")
            path = next((candidate for candidate in candidates if candidate.is_file()), None)
            if path is None and is_package:
                return
            if path is None:
                raise InputError(f"cannot find {name}")
            if path.resolve() in self.open_files:
                raise InputError(f"{path} includes itself")
            if len(self.open_files) > MAX_NESTING or self.includes >= MAX_INCLUDES:
                raise LimitError(f"more than {MAX_INCLUDES} files are included, or over {MAX_NESTING} deep")
            if path.resolve() not in self.document.included:
                self.includes += 1
                self.document.included.add(path.resolve())
                kept = len(self.document.formulas)
                self.read_file(path)
                if is_package:
                    del self.document.formulas[kept:]
        except (InputError, OSError) as error:
            self.document.warnings.append(f"{place}: not included: {error}")


def _closer(opener: str) -> str:
    return _CLOSERS.get(opener) or opener.replace("begin", "end", 1)


def _ahead(event: re.Match[str], place: Place) -> tuple[list[Token], list[int]]:
    """The tokens from a command up to a line on which its braces are closed, and the offset after each."""
    text, start = event.string, event.start()
    depth, end = 0, min(len(text), start + _REACH)
    for match in re.compile(r"\\.|[{}]|\n(?![\s~]*[{\[])").finditer(text, start, end):
        depth += (match[0] == "{") - (match[0] == "}")
        if match[0] == "\n" and depth <= 0:
            end = match.start()
            break
    found = list(located(text[start:end], place.line))
    return [token for token, _ in found], [start + offset for _, offset in found]
