"""Running text in Markdown: that of pandoc, Jupyter, MyST, Quarto, R Markdown, GitHub, static sites and slides."""

import html
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

from derive.scanning import packages, projects
from derive.scanning.assembly import DEFINITION, Assembly
from derive.scanning.blocks import Block, blocks, tildes_are_pauses
from derive.scanning.document import Boundary, Heading
from derive.scanning.escapes import COMPUTED, unescaped
from derive.scanning.formulas import PROSE_AHEAD
from derive.scanning.stream import ADDRESSED, MAX_TOKENS, Stream
from derive.scanning.tex import Text, children, kind_of
from derive.tex.lexer import Token, placed
from derive.tex.source import Source, Span

_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:#[^\n]*\n\s*)?[\w\"-]+ ?[:=])(.*?)\n(?:\1|\.\.\.)[ \t]*$", re.S | re.M
)
_SLIDES = re.compile(r"^(?:class: |\?\?\?$|marp: true)|xaringan|remarkjs", re.M)
_INNER = r"(?:[pbvBV]?matrix|cases|array)"
_EVENT = re.compile(
    "|".join(
        f"(?P<{name}>{pattern})"
        for name, pattern in {
            "comment": r"<!--|\{% *comment *%\}|\{::comment\}|\{/\*",
            "remark": r"^(?:%|\[(?://|comment)\]: *(?:#|<>) *\()[^\n]*",
            "restructured": r"^[ \t]*\.\. math::[^\n]*",
            "colons": r"^[ \t>]*:{3,}[^\n]*",
            "option": r"^[ \t]*(?::[\w-]+:(?!`)[^\n$]*|\([\w:-]+\)=|\[[^\]\n^$]+\]: +\S+|~~~[~ ]*|--|\+\+\+)[ \t]*$",
            "include": r"\{\{< *include +[^\n>]*>\}\}|\{%-? *include(?:_relative|-markdown)? [^\n%]*%\}"
            r"|^--8<-- +[^\n]+|!\[\[[^\]\n]+\]\]",
            "element": r"<(?:pre|code|svg|script|style|del|s|strike|d-math|d-code)\b[^<>]*>|\{% *(?:highlight|katex"
            r"|math"
            r"|latex)\b[^%\n]*%\}"
            r"|\{\{[<%] *(?:highlight|katex|math)\b[^\n>]*[>%]\}\}",
            "picture": r"https?://(?:latex\.codecogs\.com/[\w.]+\?|render\.githubusercontent\.com/render/math\?math=)",
            "role": r"(?:\{(?:math|eq|ref|numref|prf:ref)\}|:(?:math|eq|eqref|eqlabel):)`[^`]+`|\$`(?!r |\{)[^`]+`\$",
            "reference": r"\\@ref\([\w:-]+\)|(?<!\w)@(?:eq|thm|lem|def|prp|cor)[-:][\w-]+",
            "code": r"`+",
            "struck": r"~~(?![\s~])[^\n~]{1,2000}~~",
            "dollars": r"\$\$",
            "dollar": r"\$",
            "bracket": r"\\{1,2}[(\[]",
            "environment": rf"\\{{1,2}}begin\{{(?:{'|'.join(map(re.escape, packages.DISPLAYS))}|{_INNER})\}}",
            "command": r"\\[A-Za-z]+",
            "escape": r"\\.|&#?\w{1,8};",
            "markup": r"\]\((?:https?:[^()\s]*|[^()\s$]*)(?: \"[^\"\n]*\")?\)|(?:https?://(?!latex\.code"
            r"|render\.git))[^\s<>$)]+"
            r"|</?[A-Za-z][\w-]*(?:\s(?:(?!(?:=\")?https?://(?:latex|render))(?:=\"[^\"<>]*\"|[^<>$]))*+)?/?>"
            r"|\{%[^\n%]*%\}|\{\{[<%][^\n{}]*\}\}|\{[#.:][^{}\n$]*\}|^[ \t]*(?:>|[-+] |\d+[.)] )+|\*+|(?<!\w)_+"
            r"|_+(?!\w)|!?\[|\]|~",
        }.items()
    ),
    re.M,
)
_COMMENT_ENDS = {"<!--": "-->", "{::comment}": "{:/", "{/*": "*/}"}
_BLANK_LINE = re.compile(r"\n[ \t>]*\n")
_TEXT = re.compile(
    rf"\\(?:\w*text\w*|[mhf]box|math\w+|operatorname|tag|label)\*?\s*\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}|{COMPUTED}"
)
_DOLLAR = re.compile(rf"{_TEXT.pattern}|\\.|(?P<end>\$|\n[ \t>]*\n)", re.S)
_WORD = re.compile(r"(?<![\\\w{])[^\W\d_]{2,}(?![\w({])")
_SENTENCE = re.compile(r"(?<![\\\w])(?:[A-Za-z][a-z]+[,.:]?\s+){4}")
_SIGNS = re.compile(r"[\\^=]")
_LABEL = re.compile(r"[ \t]*(?:\{#([\w:-]+)[^{}\n]*\}|\(([\w:-]+)\)[ \t]*$)|\s*:eqlabel:`([^`\n]+)`", re.M)
_IN_CODE = re.compile(r"(\$\$?)(.+)\1|\\([(\[])(.+)\\[)\]]", re.S)
_HANDED_TO_TEX = re.compile(
    r"\\(?:begin|end|item|input|include|usepackage|(?:sub)*section|(?:eq|auto|c)?ref|label|cite\w*)$"
)
_REACH = 4 * MAX_TOKENS  # characters in which a formula must end


def read_markdown(assembly: Assembly, source: Source) -> None:
    outer, assembly.tex.has_scopes = assembly.tex.has_scopes, False
    try:
        Page(assembly, source).read()
    finally:
        assembly.tex.has_scopes = outer


class Page:
    def __init__(self, assembly: Assembly, source: Source) -> None:
        self.assembly, self.source, self.text = assembly, source, source.text
        self.latex = Text(assembly)
        self.path = source.file or assembly.path
        self.divisions: list[str] = []
        self.settings = ""
        self.are_slides = bool(_SLIDES.search(self.text))
        self._next: dict[str, int] = {}

    def read(self) -> None:
        text, position = self.text, 0
        if matter := _FRONT_MATTER.match(text):
            self.settings, position = matter[2], matter.end()
            projects.read_settings(self.assembly, projects.loaded(self.settings), self.path)
        body = "\n" * text.count("\n", 0, position) + text[position:]
        body = (
            re.sub(r"^(?:~~~[ \t]*)+(?:# .*)?$", "", body, flags=re.M)
            if self.are_slides or tildes_are_pauses(body)
            else body
        )
        for block in blocks(body):
            position = self.run(position, self.offset(block.line))
            # What lies inside a formula or a comment is no block, but every item that was opened is closed.
            if position <= self.offset(block.line) or block.info == "item":
                self._block(block)
                position = max(position, self.offset(block.end))
            elif block.kind in ("code", "math") and block.info and position < self.offset(block.end):
                position = self.offset(block.end) if block.is_closed else position
        self.run(position, len(text))

    def offset(self, line: int) -> int:
        starts = self.source.line_starts
        return starts[line] if line < len(starts) else len(self.text)

    def span(self, start: int, end: int) -> Span:
        return Span(self.source, start, end)

    def find(self, closer: str, start: int) -> int:
        """Where the closer next stands, or -1. No stretch of text is searched twice."""
        known = self._next.get(closer)
        if known is None or 0 <= known < start:
            known = self._next[closer] = self.text.find(closer, start)
        return known

    def run(self, position: int, limit: int) -> int:
        """Read running text. What starts before the limit may end after it."""
        while position < limit:
            event = _EVENT.search(self.text, position, limit)
            self.assembly.say(self.text[position : event.start() if event else limit])
            if event is None:
                return limit
            handler: Callable[[re.Match[str]], int | None] | None = getattr(self, f"_{event.lastgroup}", None)
            position = (handler(event) if handler else None) or event.end()
        return position

    def _block(self, block: Block) -> None:
        assembly, start, end = self.assembly, self.offset(block.line), self.offset(block.end)
        inner = self.offset(block.line + 1), self.offset(block.end - block.is_closed)
        if block.kind in ("opens", "closes") and block.info:
            assembly.add(Boundary(block.info, block.kind == "opens"))
        elif block.kind == "heading":
            level = int(block.info)
            is_slide = self.are_slides or (level > 1 and re.search(r"revealjs|beamer|slidy|ioslides", self.settings))
            title = re.sub(r"\{[#.-][^{}]*\}|[#*$\n]", "", self.text[start : inner[0]])
            assembly.add(Heading(6 if is_slide else level, title.strip()))
        elif block.kind == "math":
            self._directive_math(start, *inner, end)
        elif block.kind == "code":
            self._code_block(block, start, end)
        if block.end > block.line:
            assembly.say("\n\n")

    def _code_block(self, block: Block, start: int, end: int) -> None:
        span, code = self.span(start, self.offset(block.line + 1) - 1), self.text[start:end]
        if block.info.startswith("{include}"):
            self._include_file(block.info.removeprefix("{include}").strip(), span)
        elif re.match(r"\{r\b", block.info):
            for name in children("\n".join([block.info, *re.findall(r"^#\|.*", code, re.M)])):
                self._include_file(name, span)
        if not block.is_closed and re.search(r"\$[^$\n]*=[^$\n]*\$|\$\$", code):
            self.assembly.gap(
                span, "unclosed", "this block of code is not closed, so the formulas after it are not read"
            )

    def _directive_math(self, start: int, first: int, last: int, end: int) -> None:
        """A block of mathematics, whose first lines may be options, and in which blank lines part formulas."""
        head = re.compile(r"[^\n]*?\{math\}").match(self.text, start, first)
        if head and self.text[head.end() : first].strip():
            self.mathematics(self.span(start, first - 1), head.end(), first, True, is_literal=True)
        options = re.compile(r"(?:[ \t>]*:[\w-]+:[^\n]*\n)*(?:\s*---\n.*?\n\s*---\n)?", re.S).match(
            self.text, first, last
        )
        label = re.search(r"(?:label|name): *(\S+)", options[0]) if options else None
        first = options.end() if options else first
        self._displays(self.span(start, max(start, end - 1)), first, last, label[1] if label else "", bool(head))

    def end_of_block(self, start: int, indent: int) -> int:
        """The end of the last line that is indented further."""
        found = re.compile(rf"\n[ \t]{{0,{indent}}}(?=\S)").search(self.text, start)
        return start + len(self.text[start : found.start() if found else None].rstrip())

    def indented_math(self, start: int, first: int, line_end: int, end: int) -> None:
        """The directive of reStructuredText, whose formulas may start on its own line."""
        options = re.compile(r"(?:\n[ \t]+:[\w-]+:[^\n]*)+").match(self.text, line_end)
        found = re.search(r":(?:label|name): *(\S+)", options[0]) if options else None
        label = found[1] if found else ""
        if options and self.text[first:line_end].strip():
            self.mathematics(self.span(start, line_end), first, line_end, True, label, is_literal=True)
        self._displays(self.span(start, end), options.end() if options else first, end, label, are_parted=True)

    def _restructured(self, event: re.Match[str]) -> int:
        end = self.end_of_block(event.end(), event[0].index("."))
        self.indented_math(event.start(), event.start() + event[0].index("::") + 2, event.end(), end)
        return end

    def _displays(self, whole: Span, first: int, last: int, label: str, are_parted: bool) -> None:
        are_parted &= r"\begin" not in self.text[first:last]
        breaks = [found.start() for found in _BLANK_LINE.finditer(self.text, first, last)] if are_parted else []
        parts = [(a, b) for a, b in zip([first, *breaks], [*breaks, last], strict=True) if self.text[a:b].strip()]
        for start, end in parts:
            span = whole if len(parts) == 1 else self.span(end - len(self.text[start:end].lstrip()), end)
            self.mathematics(span, start, end, True, label, is_literal=True)

    def mathematics(
        self, span: Span, start: int, end: int, display: bool, label: str = "", is_literal: bool = False
    ) -> int:
        line_start = self.offset(span.line - 1)
        margin = re.compile(r"[ \t>]*").match(self.text, line_start, line_start + 200)
        quotes = margin[0].count(">") if margin else 0
        start -= self.text[start - 1 : start] == "\n"
        self.assembly.formula_of(unescaped(self.source, start, end, quotes, is_literal), span, display, label)
        return span.end

    def _delimited(self, event: re.Match[str], closer: str, display: bool, keeps: bool = False) -> int | None:
        """A formula that the closer ends, unless the prose goes on first."""
        start, end = event.end(), self.find(closer, event.end())
        while (
            keeps
            and 0 <= end < start + _REACH
            and self.text.count(event[0], start, end) > self.text.count(closer, start, end)
        ):
            end = self.text.find(closer, end + 1)
        body = (
            self.text[start:end]
            if 0 <= end <= start + _REACH and (keeps or not 0 <= self.find(event[0], start) < end)
            else None
        )
        if body is None or "```" in body or _goes_on(body, display):
            if closer == "$$" or keeps or (closer == r"\]" and _SIGNS.search(self.text, start, start + 80)):
                self.assembly.gap(self.span(*event.span()), "unclosed", f"{closer} is missing before the text goes on")
            return None
        after = end + len(closer)
        label = _LABEL.match(self.text, after) if display else None
        if closer == "$$" and "\n" not in body:  # kramdown writes inline formulas so
            before = self.text[max(0, event.start() - 40) : event.start()].rpartition("\n")[2]
            behind = self.text[after : after + 40].partition("\n")[0]
            display = bool(label) or not (_WORD.search(before) and (_WORD.search(behind) or "layout:" in self.settings))
        start, end = (event.start(), after) if keeps else (start, end)
        self.mathematics(
            self.span(event.start(), after), start, end, display, label[label.lastindex or 0] if label else ""
        )
        return label.end() if label else after

    def _dollars(self, event: re.Match[str]) -> int | None:
        return self._delimited(event, "$$", True)

    def _environment(self, event: re.Match[str]) -> int | None:
        return self._delimited(event, event[0].replace("begin", "end", 1), True, keeps=True)

    def _bracket(self, event: re.Match[str]) -> int | None:
        display = event[0][-1] == "["
        closer = event[0][:-1] + ("]" if display else ")")
        end = self.find(closer, event.end())
        if display and 0 <= end - event.end() < 200 and not re.search(r"[\\^=_+<>]", self.text[event.end() : end]):
            return None  # brackets that were escaped, as in a citation
        return self._delimited(event, closer, display)

    def _dollar(self, event: re.Match[str]) -> int | None:
        text, start = self.text, event.end()
        end = next((found for found in _DOLLAR.finditer(text, start, start + _REACH) if found["end"]), None)
        body = _TEXT.sub("x", text[start : end.start() if end else start + 200])
        if (
            end
            and end[0] == "$"
            and _is_formula(text[max(0, start - 2) : start - 1], body, text[end.end() : end.end() + 1])
        ):
            return self.mathematics(self.span(event.start(), end.end()), start, end.start(), False)
        if not (end and end[0] == "$") and re.match(r"[^\n]*=", body) and re.search(r"[\\^]", body):
            self.assembly.gap(self.span(*event.span()), "unclosed", "$ is missing before the text goes on")
            return end.start() if end else None
        self.assembly.say("$")
        return None

    def _code(self, event: re.Match[str]) -> int | None:
        start = event.end()
        closer = re.compile(rf"(?<!`){event[0]}(?!`)|\n[ \t>]*\n").search(self.text, start, start + 2000)
        if closer is None or closer[0] != event[0]:
            return None
        # Slides and some blogs guard their formulas from Markdown in this way.
        is_guard = self.are_slides or re.search(
            r"blogdown|hugodown|^(?:math|mathjax|katex) ?[:=] *true", self.settings, re.M
        )
        if is_guard and (inner := _IN_CODE.fullmatch(self.text, start, closer.start())):
            display = inner[1] == "$$" or inner[3] == "["
            self.mathematics(
                self.span(event.start(), closer.end()), *inner.span(2 if inner[1] else 4), display, is_literal=True
            )
        else:
            self.assembly.say("code")
        return closer.end()

    def _role(self, event: re.Match[str]) -> None:
        start, end = self.text.index("`", event.start()) + 1, self.text.rindex("`", 0, event.end())
        if event[0].startswith(("$", "{math}", ":math:")):
            self.mathematics(self.span(*event.span()), start, end, False, is_literal=True)
        else:
            self.assembly.say(rf"\ref{{{self.text[start:end]}}}")

    def _reference(self, event: re.Match[str]) -> None:
        label = event[0].removeprefix(r"\@ref(").strip("@)")
        self.assembly.say(rf"\ref{{{label}}}")

    def _escape(self, event: re.Match[str]) -> None:
        self.assembly.say(html.unescape(event[0].removeprefix("\\")))

    def _comment(self, event: re.Match[str]) -> int | None:
        closer = _COMMENT_ENDS.get(event[0], "endcomment")
        if (end := self.find(closer, event.end())) < 0:
            return None
        if ADDRESSED.match(self.text, event.start(), end):
            self.assembly.obey(self.span(event.start(), end + len(closer)))
        return end + len(closer)

    def _remark(self, event: re.Match[str]) -> int | None:
        if ADDRESSED.match(event[0]):
            self.assembly.obey(self.span(*event.span()))
            return None
        # MyST's comments start with %, which in the middle of a paragraph is more likely a word.
        before = self.text[self.offset(max(0, self.span(*event.span()).line - 2)) : event.start()]
        is_comment = event[0][0] == "[" or before[:1] in ("", "\n", "%") or DEFINITION.search(event[0])
        return None if is_comment else event.start() + 1

    def _colons(self, event: re.Match[str]) -> int | None:
        """A division of pandoc's, or a directive of MyST's."""
        info = event[0].lstrip(" \t>:").strip()
        if not info:
            if self.divisions and (kind := self.divisions.pop()):
                self.assembly.add(Boundary(kind, False))
            return None
        if (
            re.match(r"\{(?:math|code[\w-]*|literalinclude|include)\}", info)
            and (last := self.find(":::", event.end())) > 0
        ):
            end = last + len(event[0].lstrip(" \t>")) - len(event[0].lstrip(" \t>").lstrip(":"))
            if info.startswith("{math}"):
                self._directive_math(event.start(), event.end() + 1, last, end + 1)
            elif info.startswith("{include}"):
                self._include_file(info.removeprefix("{include}").strip(), self.span(*event.span()))
            return end
        name = re.search(r"[A-Za-z]+", info.replace("prf:", ""))
        kind = kind_of(name[0]) if name and not re.match(r"column|hidden|content|incremental|fragment", name[0]) else ""
        self.divisions.append(kind)
        if kind:
            self.assembly.add(Boundary(kind, True))
        return event.end() - len(info) if "$" in info else None

    def _element(self, event: re.Match[str]) -> int | None:
        """An element of HTML or of a template, which holds code or mathematics."""
        opener, start = event[0], event.end()
        name = re.findall(r"[\w-]+", opener)[0]
        closers = (
            [f"</{name}>"]
            if opener[0] == "<"
            else [f"{a}{b}{name}" for a in ("{% end", "{%end", "{{< /", "{{</", "{{% /") for b in ("", " ")]
        )
        ends = [end for closer in closers if (end := self.find(closer, start)) >= 0]
        if not ends or (
            name in ("code", "s", "del")
            and _BLANK_LINE.search(self.text, start, min(ends))
            and "<pre" not in self.text[max(0, event.start() - 40) : start]
        ):
            return None
        end = min(ends)
        closing = re.compile(r"[^\n]{0,40}?(?:>(?!\})|%\}\}?|>\}\})").match(self.text, end)
        after, body = closing.end() if closing else end, self.text[start:end]
        if name in ("katex", "math", "latex", "d-math") or "math/tex" in opener:
            if body.lstrip().startswith(("$", r"\(", r"\[")):
                return None
            inner = re.compile(r"(?:\s*%? *<!\[CDATA\[)?(.*?)(?:%? *\]\]>\s*)?\Z", re.S).match(self.text, start, end)
            display = bool(re.search("display|block", opener)) or "\n" in body
            self.mathematics(
                self.span(event.start(), after), *(inner.span(1) if inner else (start, end)), display, is_literal=True
            )
        elif name == "script":
            projects.read_script(self.assembly, body)
        return after

    def _picture(self, event: re.Match[str]) -> int | None:
        """A formula in the address of a picture, as on GitHub before it had mathematics."""
        quote = self.text[event.start() - 1]
        pattern = rf"[^{quote}\n]*" if quote in "\"'" else r"(?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*"
        address = re.compile(pattern).match(self.text, event.end(), event.end() + _REACH)
        end = address.end() if address else event.end()
        latex = re.sub(r"&space;|\\(?:inline|dpi\{\d+\}|bg_\w+)", " ", unquote(self.text[event.end() : end])).replace(
            "&plus;", "+"
        )
        span = self.span(event.start(), end)
        self.assembly.formula_of(placed(html.unescape(latex), Token("", span)), span, display=True)
        title = re.compile(r"""["'][^<>\n]*>""").match(self.text, end, end + _REACH)
        return title.end() if title else end

    def _include(self, event: re.Match[str]) -> None:
        span = self.span(*event.span())
        name = re.sub(r"^\{\S+\s*include\S*|^\{%-?include\S*|^--8<--|^!\[\[", "", event[0]).strip(" \"'")
        name = re.split(r"""[\s"'\]>%]""" if event[0][0] != "!" else r"[\]|#]", name)[0]
        if event[0][0] == "!":
            if not Path(name).suffix:
                self._include_file(name + ".md", span)
        elif event[0].startswith("{%") and "include_" not in event[0] and Path(name).suffix != ".md":
            # A part of the site's layout, which can only hold commands.
            folders = [folder / "_includes" for folder in projects.folders_above(self.path, self.assembly.root)]
            self.assembly.include(name, span, folders, is_style=True)
        else:
            self._include_file(name, span)

    def _include_file(self, name: str, span: Span) -> None:
        above = list(projects.folders_above(self.path, self.assembly.root))
        tops = [folder for folder in above if any((folder / mark).is_file() for mark in projects.SETTINGS)]
        near = [] if name.startswith("/") else [self.assembly.path.parent, self.path.parent]
        near = near[::-1] if self.path.suffix.lower() != ".qmd" else near  # Quarto starts from the page itself
        folders = [*near, *tops, *(top / "_includes" for top in above[:1] + tops)]
        self.assembly.include(name.lstrip("/") if tops else name, span, folders)

    def _command(self, event: re.Match[str]) -> int | None:
        """LaTeX in the text, which pandoc obeys."""
        name, tex = event[0], self.assembly.tex
        is_own = name in tex.meanings and not callable(tex.meanings[name])
        if not (is_own or DEFINITION.match(name) or _HANDED_TO_TEX.match(name)):
            self.assembly.notice(Token(name, self.span(*event.span())))
            return None
        with tex.reading(stream := Stream(self.source, event.start())):
            while self.latex.step() and not stream.in_text:
                pass
        return stream.position


def _goes_on(body: str, display: bool) -> bool:
    """Whether what seemed to be a formula runs into prose."""
    if not display and _BLANK_LINE.search(body):
        return True
    bare = re.sub(r"(?<!\\)%[^\n]*", "", _TEXT.sub("", body))
    return any(PROSE_AHEAD.match(bare, found.end()) for found in re.finditer(r"\n[ \t>]*\n\s*", bare)) or (
        bool(_SENTENCE.search(bare)) and not _SIGNS.search(bare)
    )


def _is_formula(before: str, body: str, after: str) -> bool:
    """Whether two dollar signs enclose mathematics, given the characters outside them. Else one is a price, or code."""
    if not body.strip() or "`" in body:
        return False
    has_signs, words = bool(_SIGNS.search(body)), len(_WORD.findall(body))
    if after.isdigit() and (body[0].isdigit() or not has_signs):
        return False
    if not has_signs and (
        words > 2
        or (words and body[0].isdigit() and " " in body)
        or (before.isalnum() and after.isalnum() and before.isascii() and " " in body)
    ):
        return False
    # Pandoc allows no space inside the signs, and Jupyter does. So a space only counts against a likely price.
    could_open = body[-1] in " \n(" and bool(after.strip()) and after not in ".,;:)?!*"
    could_be_price = body[0].isdigit() or body[0] in " .,;:)" or (before.isascii() and before.isalnum())
    return not (
        could_open and could_be_price and (not has_signs or _SENTENCE.search(body) or (words > 1 and "\\" not in body))
    )
