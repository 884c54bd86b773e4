"""Blank out comments and code. Every character keeps its place, so lines stay exact."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derive.documents.sources import Source

_VERBATIM = r"verbatim|Verbatim|lstlisting|minted|comment|alltt|tikzpicture|Sinput|Soutput|pycode|filecontents"
_TEX = re.compile(
    rf"\\begin\{{(?P<name>(?:{_VERBATIM})\*?)\}}.*?(?:\\end\{{(?P=name)\}}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z\s{\[])[^\n]*?(?P=mark)"
    r"|\\(?:url|href|lstinline)\{[^{}\n]*\}|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)|^\s?\\end\{document\}.*"
    r"|^<<[^\n]*>>=.*?(?:^@|\Z)|(?P<kept>\\.)|%(?P<comment>[^\n]*)",
    re.S | re.M,
)
_MARKDOWN = re.compile(
    r"<!--(?P<comment>.*?)(?:-->|\Z)|<(?P<name>pre|code|script|style)\b.*?(?:</(?P=name)>|\Z)"
    r"|\{math\}`(?P<role>[^`]+)`|\$`(?P<quoted>[^`]+)`\$|(?P<kept>\\.)"
    r"|(?<!`)(?P<ticks>`+)(?!`)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?<!`)(?P=ticks)(?!`)"
    r"|^%(?P<remark>[ \t]*chalkproof:[^\n]*)",
    re.S | re.M,
)
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_QUOTE = re.compile(r"^(?: {0,3}>)+", re.M)
_FENCE = re.compile(r"\s*(?:[-*+] +|\d+\. +)?(`{3,}|~{3,})\s*([^`]*)$")
_PROSE_DIRECTIVE = re.compile(
    r"\{(?:admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|margin|sidebar|dropdown"
    r"|toggle|card|grid.*|tab-.*|topic|epigraph|figure|exercise.*|solution.*|prf:\w+|div|only|block2?|theorem|lemma"
    r"|proof|definition|example|proposition|corollary|=latex|=tex)[}, ]|ad-\w+"
)
_DIRECTIVE = re.compile(r"\s*chalkproof:\s*(\w*)\s*(.*?)\s*$", re.S | re.I)


@dataclass(frozen=True)
class Comment:
    """A comment addressed to chalkproof, such as `chalkproof: skip`."""

    offset: int
    command: str
    argument: str


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def masked(source: Source) -> tuple[str, list[Comment]]:
    comments = []

    def replace(match: re.Match[str]) -> str:
        groups = match.groupdict()
        if groups["kept"]:
            return match[0]
        if formula := groups.get("role") or groups.get("quoted"):
            return f"${formula}$".rjust(len(match[0]))
        if directive := _DIRECTIVE.match((groups["comment"] or groups.get("remark") or "").lstrip("%")):
            comments.append(Comment(match.start(), directive[1].lower(), directive[2]))
        # A line of comment must not look like the blank line that ends a paragraph.
        return "~" + _blank(match[0][1:])

    if source.is_tex:
        return _TEX.sub(replace, source.text), comments
    text = source.text
    for pattern in (_FRONT_MATTER, _QUOTE):
        text = pattern.sub(lambda match: _blank(match[0]), text)
    return _MARKDOWN.sub(replace, "\n".join(_without_fences(text))), comments


def _tildes_are_pauses(text: str) -> bool:
    """Slide formats put ~~~ between the steps of a slide. As fences, they would swallow headings with formulas."""
    enclosed = re.split(r"^~~~[ \t]*$", text, flags=re.M)[1::2]
    return not re.search(r"^~~~ *[^\s~]", text, re.M) and any(
        re.search(r"^---\s*$", part, re.M) and re.search(r"^#+ ", part, re.M) and "$$" in part for part in enclosed
    )


def _without_fences(text: str) -> Iterator[str]:
    """Code goes, a block of mathematics gets $$ for its fences, and the body of a directive stays."""
    pauses = _tildes_are_pauses(text)
    fences: list[tuple[str, str]] = []  # those still open, each with what it holds
    for line in text.split("\n"):
        fence = _FENCE.match(line)
        mark, holds = fences[-1] if fences else ("", "prose")
        if pauses and line.strip() == "~~~":
            yield _blank(line)
        elif fence and mark and fence[1].startswith(mark) and not fence[2].strip():
            fences.pop()
            yield ("$$" if holds == "math" else "").ljust(len(line))
        elif fence and holds == "prose":
            is_math = re.match(r"\{?math\b", fence[2])
            fences.append((fence[1], "math" if is_math else "prose" if _PROSE_DIRECTIVE.match(fence[2]) else "code"))
            yield ("$$" if is_math else "").ljust(len(line))
        else:
            yield _blank(line) if holds == "code" or (mark and re.match(r"\s*:\w+:", line)) else line
