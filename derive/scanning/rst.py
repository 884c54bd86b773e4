"""Running text in reStructuredText, with the directives and roles of Sphinx."""

import re

from derive.scanning.assembly import Assembly
from derive.scanning.document import Boundary, Heading
from derive.scanning.markdown import Page
from derive.scanning.stream import ADDRESSED
from derive.scanning.tex import kind_of
from derive.tex.lexer import Token
from derive.tex.source import Source

_EVENT = re.compile(
    r"^(?P<indent>[ \t]*(?:[-*+] +|\d+\. +|#\. +)?)\.\.(?: +(?:\|[^|\n]+\| +)?(?P<directive>[\w:-]+)::|(?= "
    r"|$))(?P<rest>[^\n]*)"
    r"|^(?P<title>\S[^\n]*)\n(?P<rule>(?P<mark>[=~^\"'*+#-])(?P=mark){2,})[ \t]*$|(?P<literal>::[ \t]*\n(?=[ \t]*\n))"
    r"|``.{1,2000}?``|(?::(?P<role>[\w:-]{1,30}):)?`(?P<body>[^`]+)`(?::(?P<suffix>\w+):|_{1,2})?"
    r"|(?P<markdown>\$\$?|\\begin\{(?:equation|align)\*?\})|^[ \t]*>>> [^\n]*|^[ \t]*:[\w-]+:(?= |$)|\*+|^[=~^#-]{3,}$",
    re.M,
)
_CODE = re.compile(
    r"code|sourcecode|literalinclude|parsed-literal|ipython|jupyter|plot|doctest|test|toctree|image|graphviz"
)


def read_rst(assembly: Assembly, source: Source) -> None:
    outer, assembly.tex.has_scopes = assembly.tex.has_scopes, False
    try:
        _Page(assembly, source).read()
    finally:
        assembly.tex.has_scopes = outer


class _Page(Page):
    def read(self) -> None:
        assembly, text = self.assembly, self.text
        self.default_role = ""
        self.open: list[tuple[int, str]] = []  # directives, each with its end
        rules: list[str] = []
        position = 0
        while event := _EVENT.search(text, position):
            self._say(position, event.start())
            position = event.end()
            if event["title"] and "`" not in event["title"]:
                rules += [event["mark"]] * (event["mark"] not in rules)
                assembly.add(Heading(min(5, rules.index(event["mark"]) + 1), event["title"].strip()))
            elif event["title"]:
                position = self.run(event.start(), event.end("title"))
            elif event["literal"]:
                line = text[text.rfind("\n", 0, event.start()) + 1 : event.start()]
                position = self.end_of_block(position - 1, len(line) - len(line.lstrip()))
                assembly.say(":\n\n")
            elif event["rest"] is not None:
                position = self._explicit(event)
            elif event["body"]:
                self._interpreted(event)
            elif event["markdown"]:
                position = self.run(event.start(), event.end())
        self._say(position, len(text))

    def _say(self, position: int, end: int) -> None:
        while self.open and self.open[-1][0] <= end:
            closing, kind = self.open.pop()
            self.assembly.say(self.text[position:closing])
            self.assembly.add(Boundary(kind, False))
            position = max(position, closing)
        self.assembly.say(self.text[position:end])

    def _interpreted(self, event: re.Match[str]) -> None:
        role = event["role"] or event["suffix"] or ("" if event[0][-1] == "_" else self.default_role)
        if role == "math":
            self.mathematics(self.span(*event.span()), *event.span("body"), False, is_literal=True)
        elif role == "raw-latex":  # as pandoc writes what it does not convert
            self.run(*event.span("body"))
        elif role in ("eq", "math:numref", "ref"):
            self.assembly.say(rf"\ref{{{event['body']}}}")
        else:
            self.assembly.say(event["body"])
            if command := re.search(r"\\[A-Za-z]+", event["body"]):
                self.assembly.notice(Token(command[0], self.span(*event.span("body"))))

    def _explicit(self, event: re.Match[str]) -> int:
        """A directive, a comment or a footnote."""
        name, rest, start = event["directive"], event["rest"].strip(), event.end("indent")
        end = self.end_of_block(event.end(), len(event["indent"]))
        if name == "math":
            self.indented_math(start, event.start("rest"), event.end(), end)
        elif name == "include":
            if not rest.startswith("<") and not re.search(r":(?:literal|code):", self.text[event.end() : end]):
                self._include_file(rest, self.span(start, event.end()))
        elif name == "default-role":
            self.default_role = rest
        elif name == "raw":
            self.run(event.end(), end)
        elif name is None and not rest.startswith("["):
            if ADDRESSED.match(self.text, start, event.end()):
                self.assembly.obey(self.span(start, event.end()))
        elif name is None or not _CODE.match(name):
            if name and len(self.open) < 20:
                self.open.append((end, kind_of(name.rpartition(":")[2])))
                self.assembly.add(Boundary(self.open[-1][1], True))
            return event.start("rest")
        return end
