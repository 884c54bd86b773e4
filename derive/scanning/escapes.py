"""The tokens of a formula in Markdown, once the renderer has undone its escapes and filled its templates."""

import html
import re

from derive.scanning.packages import STANDARD
from derive.scanning.stream import ADDRESSED, COMMENT
from derive.tex.lexer import Token, lex, placed
from derive.tex.source import Source, Span

COMPUTED = (
    r"`(?:r |\{(?:r|python|julia|ojs)\}|j |python )[^`]*`|\{(?:eval|glue[:\w]*)\}`[^`]*`|\{\{<[^\n<>]*>\}\}"
    r"|\{\{ +[A-Za-z_][\w.]{2,}(?:[|\[( ][^{}\\\n=^+]*)? \}\}|\{\{(?:site|page|include)\.[\w.]+\}\}"
)
_ALWAYS = (
    rf"(?P<computed>{COMPUTED})|(?P<comment><!--(?:(?!<!--).)*?-->)|(?P<blank>\{{% *(?:end)?raw *%\}}|<br */?>)"
    r"|(?P<entity>&(?:amp|lt|gt|nbsp|quot|#\d{1,6}|#x[0-9a-fA-F]{1,5});)|\(\\#(?P<label>[\w:/-]+)\)"
    r"|(?P<rows>\\{4}|\\{3}(?=\s))|\\(?P<escaped>[*<\]\[])"
)
_SINGLE = re.compile(rf"{_ALWAYS}|\\\\?(?P<underscore>_)|\\.", re.S)
_DOUBLED = re.compile(
    rf"{_ALWAYS}|\\\\?(?P<underscore>_)|\\{{2,3}}(?P<doubled>[{{}}|,;!%#])|\\\\(?P<command>[A-Za-z]+)|\\.", re.S
)
_TEXT = re.compile(r"\\(?:text|math[rsit][mft]|operatorname|[hm]box|label|tag)\w*\{[^{}]*$")


def _is_doubled(body: str) -> bool:
    """Whether backslashes are doubled so that the renderer leaves one. Else two of them end a row."""
    names = re.findall(r"(?<!\\)\\(\\[A-Za-z]{3,})", body)
    if any(name in STANDARD for name in names) and not re.search(r"(?<!\\)\\[A-Za-z]", body):
        return True
    has_rows = "&" in body or r"\begin" in body
    return bool(re.search(r"(?<!\\)\\\\\}", body) and r"\\{" in body) or (
        not has_rows and bool(re.search(r"(?<!\\)\\\\[|,;!]", body))
    )


def unescaped(source: Source, start: int, end: int, quotes: int = 0, is_literal: bool = False) -> list[Token]:
    """`quotes` counts the block quotes around the formula. In a literal one, the renderer undoes no escapes."""
    text, tokens = source.text, []
    is_doubled = not is_literal and _is_doubled(text[start:end])
    pattern = _DOUBLED if is_doubled else _SINGLE
    if quotes:
        pattern = re.compile(rf"(?P<quote>\n(?:[ \t]*>){{1,{min(quotes, 50)}}})|{pattern.pattern}", re.S)
    position = start
    for match in pattern.finditer(text, start, end):
        kind = match.lastgroup
        if kind is None or (kind == "underscore" and _TEXT.search(text, max(start, match.start() - 60), match.start())):
            continue
        if (
            kind == "command"
            and "\\" + match[kind] not in STANDARD
            and r"\begin" in text[start:end].replace("\\\\", "")
        ):
            continue
        line_start = max(position, text.rfind("\n", position, match.start()))
        if kind not in ("quote", "comment") and re.search(r"(?<![\\{])%", text[line_start : match.start()]):
            continue  # in a comment of TeX's
        tokens += _lexed(source, position, match.start())
        at = Token(COMMENT, Span(source, *match.span()), text[match.start() - 1].isspace())
        position = match.end()
        if kind == "command" and match[kind] in ("begin", "end"):
            position = match.start() + 1
        elif kind == "comment":
            tokens += [at] * bool(ADDRESSED.match(match[0]))
        else:
            tokens += placed(_replacement(kind, match[kind]), at)
    return tokens + _lexed(source, position, end)


def _lexed(source: Source, start: int, end: int) -> list[Token]:
    tokens = list(lex(source, start, end))
    comment = ADDRESSED.search(source.text, start, end) if "chalkproof" in source.text[start:end] else None
    if comment:
        line_end = source.text.find("\n", comment.start(), end)
        tokens.append(Token(COMMENT, Span(source, comment.start(), end if line_end < 0 else line_end)))
    return tokens


def _replacement(kind: str, written: str) -> str:
    return {
        "computed": r"\computed",
        "entity": html.unescape(written),
        "label": rf"\label{{{written}}}",
        "rows": "\\\\",
        "escaped": written,
        "underscore": "_",
        "doubled": "\\" + written,
        "command": "\\" + written,
    }.get(kind, "")
