"""Running text in LaTeX: its formulas, headings, environments and includes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from derive.scanning import files, packages
from derive.scanning.assembly import Assembly
from derive.scanning.conditionals import is_foreign
from derive.scanning.definitions import CLOSES, OPENS, take
from derive.scanning.document import Boundary, Directive, Gap, Heading
from derive.scanning.expansion import Expander
from derive.scanning.formulas import environment
from derive.scanning.stream import COMMENT, PARAGRAPH, ScanError, Stream
from derive.tex.lexer import Token, joined
from derive.tex.source import Source

_WORDS = r"(?:[^\\{}$%^~&<\n]++|\n(?![^\S\n]*[\n<]))++"
_CHUNK = re.compile(r"\s*^[ \t]*<<([^\n]*)>>=.*?(?:^[ \t]*@[^\n]*|(?=^<<)|\Z)", re.S | re.M)
CHILD = re.compile(r"""\bchild\s*[=:]\s*(c\([^()]*\)|\[[^\[\]]*\]|"[^"]*"|'[^']*'|[\w./-]+)""")
_DELIMITERS = {"$": "$", r"\(": r"\)", r"\[": r"\]"}
_REFERENCES = packages.commands("ref eqref cref Cref autoref vref refeq")
# Arguments that are no running text.
_DROPPED = {
    name: arguments
    for arguments, names in {
        "s o o m": "cite citep citet citealp citeauthor parencite textcite autocite footcite includegraphics "
        "includepdf",
        "s o m": "label index vspace hspace pagestyle thispagestyle bibliography bibliographystyle color pageref "
        "lstset "
        "tikzset pgfplotsset hypersetup geometry graphicspath usetheme usetikzlibrary lstinputlisting verbatiminput "
        "sout xout st phantom hphantom vphantom textcolor colorbox includeonly si SweaveOpts nocite theoremstyle "
        "tcbset",
        "m m": "setlength addtolength lstdefinestyle lstdefinelanguage inputminted multicolumn SI numberwithin",
        "m o m": "newcolumntype",
        "m m m": "definecolor addcontentsline",
        "s o": "\\",
    }.items()
    for name in packages.commands(names)
}
# Environments that only lay text out, with their arguments.
_LAYOUTS = {
    name: arguments
    for arguments, names in {
        "": "document center flushleft flushright subequations small footnotesize scriptsize large knitrout kframe "
        "Schunk",
        "o": "figure table columns dgroup overprint itemize enumerate description compactitem compactenum",
        "o m": "tabular longtable column multicols spacing subfigure",
        "m o m": "tabularx wrapfigure",
        "o o o m": "minipage",
        "d<>": "onlyenv uncoverenv visibleenv actionenv alertenv",
        "d<> o o g g": "frame",
    }.items()
    for name in names.split()
}
_LISTS = {"itemize", "enumerate", "description", "compactitem", "compactenum", "questions", "parts", "list"}
_KINDS = {
    short: kind
    for kind, shorts in {
        "theorem": "thm theo", "lemma": "lem", "proposition": "prop", "corollary": "cor coro", "definition": "def "
        "defn dfn",
        "example": "ex exm exmp exa eg", "exercise": "exr exer exc", "remark": "rem rmk", "solution": "sol soln",
        "proof": "pf prf", "conjecture": "cnj conj",
    }.items()
    for short in shorts.split()
}  # fmt: skip


def kind_of(name: str) -> str:
    return _KINDS.get(name := name.lower().rstrip("*"), name)


def children(options: str) -> list[str]:
    """The files that a knitr chunk includes."""
    found = CHILD.search(options)
    return re.findall(r"""[^\s"',()\[\]]{2,}""", found[1]) if found else []


def plain(tokens: Sequence[Token]) -> str:
    return " ".join("".join(" " * spaced + text * (text[0] not in "\\{}$%") for text, _, spaced in tokens).split())


def read_tex(assembly: Assembly, source: Source) -> None:
    tex = assembly.tex
    outer = tex.in_package, tex.has_scopes, len(tex.conditions)
    tex.in_package |= source.file is not None and source.file.suffix in files.STYLES
    tex.has_scopes = not tex.in_package
    try:
        with tex.reading(Stream(source)):
            text = Text(assembly, len(assembly.document.pieces))
            while text.step():
                pass
    finally:
        tex.in_package, tex.has_scopes = outer[:2]
        del tex.conditions[outer[2] :]


@dataclass
class Text:
    """Reads from the stream that the assembly's expander has."""

    assembly: Assembly
    first_piece: int | None = None  # of the preamble, in a file that may have one
    groups: list[tuple[str, int | None]] = field(default_factory=list)  # what closes each, and the scopes outside it
    items: list[bool] = field(default_factory=list)  # for each open list, whether an item is open
    previous: str = ""

    @property
    def tex(self) -> Expander:
        return self.assembly.tex

    def step(self) -> bool:
        """Read one token, or a run of words, and say whether there was any."""
        stream = self.tex.stream
        if stream.source.file and stream.source.file.suffix.lower() == ".rnw" and (chunk := stream.raw(_CHUNK)):
            for name in children(chunk[1]):
                self._input(
                    name, Token("", stream.last._replace(source=stream.source, start=chunk.start(1), end=chunk.end(1)))
                )
            return True
        mark = re.escape(self.assembly.code_mark)
        if mark and stream.raw(re.compile(rf"\s*{mark}[^\n]*?{mark}")):
            return True
        if words := stream.raw(re.compile(_WORDS.replace("<", f"<{mark}", 1))):
            self.assembly.say(words[0])
            self.previous = words[0].rstrip()[-1:] or self.previous
            return True
        token = stream.next()
        if token is None:
            return False
        depth = len(stream.frames)
        try:
            self.assembly.say(" " * token.spaced)
            if kept := token if token.text[0] != "\\" else self.tex.expand(token):
                self._act(kept)
                self.previous = kept.text
        except ScanError as error:
            del stream.frames[1 if error.code == "limit" else depth :]
            self.assembly.gap(token.span, error.code, str(error))
        return True

    def _act(self, token: Token) -> None:
        assembly, stream, text = self.assembly, self.tex.stream, token.text
        if text in _DELIMITERS or environment(text) in packages.DISPLAYS:
            if not self.tex.in_package:
                self._formula(token)
        elif text in ("{", r"\begingroup"):
            # In a preamble, braces after a command hold its argument, and what they define lasts.
            is_argument = text == "{" and not assembly.in_body and self.previous[:1] in ("\\", "}", "]", ">")
            self.groups.append(("}", None if is_argument and self.previous != PARAGRAPH else self.tex.open_group()))
        elif text in ("}", r"\endgroup"):
            self._close("}")
        elif text == COMMENT:
            assembly.obey(token.span)
        elif text[0] != "\\":
            assembly.notice(token)
            assembly.say(" " if text in "~&" else text)
        elif text.startswith((r"\begin{", OPENS)):
            self._begin(token, text.partition("{")[2][:-1])
        elif text.startswith((r"\end{", CLOSES)):
            self._end(text.partition("{")[2][:-1])
        elif text in packages.HEADINGS and not (text == r"\part" and self.items):
            title = take(self.tex, "s d<> o m", token)[-1]
            self._heading(packages.HEADINGS[text], title)
        elif text in (r"\item", r"\question", r"\part"):
            take(self.tex, "d<>", token)
            self._item(opens=True)
        elif text in _REFERENCES:
            assembly.say(", ".join(rf"\ref{{{label}}}" for label in joined(take(self.tex, "s m", token)[1]).split(",")))
        elif text == r"\ensuremath":
            body = stream.argument()
            assembly.formula_of(body, token.span.to(stream.last), display=False)
        elif text in _DROPPED:
            take(self.tex, "d<> " + _DROPPED[text], token)
        elif text in _COMMANDS:
            _COMMANDS[text](self, token)
        elif is_foreign(self.tex, text):
            self.tex.conditions.append(False)
        else:
            assembly.notice(token)
            assembly.say("\n\n" if text == PARAGRAPH else text[1] if text[1:] in ("%", "$", "&", "#", "_", " ") else "")

    def _formula(self, token: Token) -> None:
        stream, opener = self.tex.stream, token.span
        closer = _DELIMITERS.get(token.text) or token.text.replace("begin", "end", 1)
        if closer == "$" and stream.peek() == "$" and (second := stream.next()):
            closer, opener = "$$", opener.to(second.span)
        display = closer not in ("$", r"\)", r"\end{math}")
        inside = [token] * closer.startswith(r"\end")
        while (words := self.assembly.formula(opener, closer, display, inside).interruption) is not None:
            with self.tex.deeper(), self.tex.reading(Stream(Source(""), tokens=words)):
                between = Text(self.assembly)
                while between.step():
                    pass
            opener, inside = stream.last._replace(start=stream.last.end), []

    def _heading(self, level: int, title: list[Token]) -> None:
        self.assembly.add(Heading(level, plain(title)))
        if any(token.text in ("$", r"\(") for token in title):
            self.tex.stream.push([*title, title[-1]._replace(text=PARAGRAPH)])

    def _item(self, opens: bool) -> None:
        if self.items and self.items[-1]:
            self.assembly.add(Boundary("item", False))
        if self.items and opens:
            self.items[-1] = True
            self.assembly.add(Boundary("item", True))

    def _begin(self, token: Token, name: str) -> None:
        assembly, layout = self.assembly, _LAYOUTS.get(name.rstrip("*"))
        if name == "document":
            return self._start_body()
        self.groups.append((name, self.tex.open_group()))
        self.items += [False] * (name in _LISTS)
        if layout is None:
            assembly.add(Boundary(assembly.kinds.get(name) or kind_of(name), True))
        elif token.text.startswith(r"\begin"):
            values = take(self.tex, layout, token)
            if name == "frame" and values[3] and values[3][0].text != r"\NoValue":
                self._heading(6, values[3])
        return None

    def _start_body(self) -> None:
        assembly = self.assembly
        assembly.add(None)
        assembly.in_body = True
        if self.first_piece is None:
            return
        preamble = assembly.document.pieces[self.first_piece :]
        assembly.document.pieces[self.first_piece :] = [piece for piece in preamble if isinstance(piece, Directive)]
        for piece in preamble:
            if isinstance(piece, Gap) and piece.code == "include":
                assembly.warn(f"{piece.span}: {piece.cause}")
        self.first_piece = None

    def _end(self, name: str) -> None:
        if name == "document":
            stream = self.tex.stream
            stream.frames[:], stream.position = [[]], stream.end
        elif self._close(name):
            if name in _LISTS:
                self._item(opens=False)
                self.items.pop()
            if name.rstrip("*") not in _LAYOUTS:
                self.assembly.add(Boundary(self.assembly.kinds.get(name) or kind_of(name), False))

    def _close(self, closer: str) -> bool:
        """Close the innermost such group. A macro may have left braces open inside it."""
        for index in range(len(self.groups) - 1, max(-1, len(self.groups) - 20), -1):
            if self.groups[index][0] == closer:
                if (outside := self.groups.pop(index)[1]) is not None:
                    self.tex.close_groups(outside)
                return True
        return False

    def _folders(self, at: Token) -> list[Path]:
        own = self.tex.stream.source.file or at.span.source.file
        return [*self.assembly.folders, *([own.parent] if own else [])]

    def _input(self, name: str, at: Token) -> None:
        self.assembly.include(name.strip('"'), at.span, self._folders(at), (".tex", "", ".Rnw"))

    def _named_input(self, token: Token) -> None:
        stream = self.tex.stream
        stream.optional()
        bare = None if stream.peek() == "{" else stream.raw(re.compile(r"\s*[\w./-]+"))
        name = bare[0].strip() if bare else joined(self.tex.fully(stream.argument()))
        at = token._replace(span=token.span.to(stream.last))
        if token.text == r"\InputIfFileExists":
            yes, no = stream.argument(), stream.argument()
            found = self.assembly.include(
                name, at.span, self._folders(at), (".tex", ""), is_style=not self.assembly.in_body
            )
            stream.push(yes if found else no)
        elif token.text in (r"\subfile", r"\subfileinclude"):
            self._within(self._folders(at)[0] / Path(name).parent, name, at, is_first=False)
        else:
            self._input(name, at)

    def _import(self, token: Token) -> None:
        self.tex.stream.accept("*")
        folder, name = self.tex.word(), self.tex.word()
        base = self.assembly.folders[0 if token.text.startswith(r"\sub") else -1]
        at = token._replace(span=token.span.to(self.tex.stream.last))
        self._within(base / folder, str(Path(folder, name)) if Path(folder).is_absolute() else name, at, is_first=True)

    def _within(self, folder: Path, name: str, at: Token, is_first: bool) -> None:
        """Include a file whose own includes are looked for in a folder."""
        assembly, outer = self.assembly, self.assembly.folders
        searched = [folder] if is_first else self._folders(at)
        assembly.folders = [folder, *outer]
        kept = None if is_first else self.tex.open_group()
        assembly.include(name, at.span, searched, (".tex", ""))
        assembly.folders = outer
        if kept is not None:
            self.tex.close_groups(kept)

    def _package(self, token: Token) -> None:
        self.tex.stream.optional()
        ending = ".cls" if "class" in token.text.lower() else ".sty"
        for name in self.tex.word().split(","):
            if packages.names(name):
                self.tex.use(name)
            else:
                self.assembly.include(name, token.span, self._folders(token), (ending,), is_style=True)

    def _theorem(self, token: Token) -> None:
        _, name, _, title = take(self.tex, "s m o m", token)
        self.assembly.kinds[joined(name)] = kind_of(plain(title) or joined(name))

    def _code_mark(self, token: Token) -> None:
        """A character that encloses code from here on, or no longer does."""
        mark = joined(take(self.tex, "s o m", token)[2])[-1:]
        self.assembly.code_mark = "" if re.search("Delete|Undefine", token.text) else mark

    def _end_input(self, token: Token) -> None:
        stream = self.tex.stream
        if all(self.tex.conditions[-1:]) and (line_end := stream.source.text.find("\n", stream.position)) >= 0:
            stream.end = min(stream.end, line_end)


_COMMANDS = {
    name: action
    for action, names in {
        Text._named_input: "input include subfile subfileinclude InputIfFileExists SweaveInput includestandalone",
        Text._import: "import subimport inputfrom subinputfrom includefrom subincludefrom",
        Text._package: "usepackage RequirePackage RequirePackageWithOptions documentclass LoadClass "
        "LoadClassWithOptions",
        Text._theorem: "newtheorem",
        Text._code_mark: "MakeShortVerb DeleteShortVerb DefineShortVerb UndefineShortVerb lstMakeShortInline "
        "lstDeleteShortInline",
        Text._end_input: "endinput",
    }.items()
    for name in packages.commands(names)
}
