"""The commands that define commands: those of TeX, LaTeX, xparse, amsmath, mathtools and etoolbox."""

import re
from functools import partial

from derive.scanning import packages
from derive.scanning.conditionals import Conditional
from derive.scanning.expansion import Expander, Meaning, Primitive, Primitives
from derive.scanning.macros import Macro, Parameter, arguments, items, signature, texts
from derive.scanning.stream import ScanError
from derive.tex.lexer import Token, joined, placed

PRIMITIVES = Primitives()
OPENS, CLOSES = r"\opens{", r"\closes{"  # these mark where an environment of the author's stood
_HIDING = {r"\comment", r"\verbatim", r"\Verbatim", r"\VerbatimEnvironment"}


def _define(tex: Expander, definer: Token, name: str, meaning: Meaning) -> None:
    is_internal = tex.in_package or (isinstance(meaning, Macro) and any("@" in text[1:] for text, _ in meaning.body))
    if name in packages.STRUCTURE and (is_internal or name in packages.HEADINGS):
        return  # a style changes how these look, not what they are
    if name[:1] == "\\" and not (definer.text.lower().startswith(r"\provide") and tex.is_defined(name)):
        tex.define(name, meaning)


def _name(tex: Expander) -> str:
    tex.stream.accept("*")
    written = tex.stream.argument()
    return written[0].text if written else ""


def _counted(tex: Expander) -> list[Parameter]:
    """The parameters that `[2][default]` declares."""
    count, default = joined(tex.stream.optional() or []), tex.stream.optional()
    parameters = [Parameter("m")] * (int(count) if re.fullmatch("[0-9]", count) else 0)
    return parameters if default is None else [Parameter("d", ("[", "]"), texts(default)), *parameters[1:]]


@PRIMITIVES.named(
    "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd providerobustcmd"
)
def _command(tex: Expander, token: Token) -> None:
    has_overlay = tex.stream.optional("<", ">") is not None
    name, parameters = _name(tex), _counted(tex)
    body = tex.stream.argument()
    if has_overlay:  # beamer passes it as a last argument
        parameters.append(Parameter("d", ("<", ">"), ("1", "-")))
        last = f"#{len(parameters)}"
        body = [new for old in body for new in (placed(f"<{last}>", old) if old.text == last else [old])]
    _define(tex, token, name, Macro.of(body, parameters))


@PRIMITIVES.named(
    " ".join(f"{a}{b}DocumentCommand" for a in ("New", "Renew", "Provide", "Declare") for b in ("", "Expandable"))
)
def _document_command(tex: Expander, token: Token) -> None:
    name, specification, body = _name(tex), tex.stream.argument(), tex.stream.argument()
    try:
        _define(tex, token, name, Macro.of(body, signature(specification)))
    except ScanError:
        _define(tex, token, name, name)  # the reader will say that it does not know it


@PRIMITIVES.named("newcommandx renewcommandx providecommandx")
def _keyed_command(tex: Expander, token: Token) -> None:
    """That of xargs, in which any argument may have a default: `[3][1=x, 3={a,b}]`."""
    name, count = _name(tex), joined(tex.stream.optional() or [])
    parameters = [Parameter("m")] * (int(count) if re.fullmatch("[0-9]", count) else 0)
    for number, _, *default in (item for item in items(tex.stream.optional() or []) if len(item) > 1):
        if number.text in map(str, range(1, len(parameters) + 1)):
            value = default[1:-1] if texts(default[:1]) == ("{",) else default
            parameters[int(number.text) - 1] = Parameter("d", ("[", "]"), texts(value))
    _define(tex, token, name, Macro.of(tex.stream.argument(), parameters))


@PRIMITIVES.named("def gdef edef xdef csdef csgdef @namedef")
def _def(tex: Expander, token: Token) -> None:
    stream = tex.stream
    name = "\\" + tex.word() if token.text in (r"\csdef", r"\csgdef", r"\@namedef") else _name(tex)
    parameters = [Parameter("x")]
    for text in texts(stream.until("{", is_long=False)):
        if text[0] == "#":
            parameters += [Parameter("m")] * (text != "#")
        else:
            kind, marks, _ = parameters[-1]
            parameters[-1] = Parameter("x" if kind == "x" else "u", (*marks, text))
    body = stream.until("}")
    if token.text in (r"\edef", r"\xdef"):
        body = tex.fully(body)
    tex.is_global |= token.text in (r"\gdef", r"\xdef", r"\csgdef")
    _define(tex, token, name, Macro.of(body, [p for p in parameters if p != Parameter("x")]))


@PRIMITIVES.named("global")
def _global(tex: Expander, token: Token) -> None:
    tex.is_global = tex.stream.peek() in (r"\def", r"\edef", r"\let", r"\long") or tex.stream.peek().endswith(
        ("true", "false")
    )


@PRIMITIVES.named("let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy")
def _let(tex: Expander, token: Token) -> None:
    name = _name(tex)
    tex.stream.accept("=")
    target = target_token.text if token.text == r"\let" and (target_token := tex.stream.next()) else _name(tex)
    target = r"\relax" if target in (r"\undefined", r"\@undefined", "") else target
    meaning = tex.meaning(target) or target
    if callable(meaning) and not isinstance(meaning, Conditional):
        meaning = partial(_as_itself, meaning, target)
    _define(tex, token, name, meaning)


def _as_itself(primitive: Primitive, name: str, tex: Expander, alias: Token) -> None:
    primitive(tex, alias._replace(text=name))


@PRIMITIVES.named("DeclareMathOperator")
def _operator(tex: Expander, token: Token) -> None:
    name = _name(tex)
    _define(
        tex, token, name, Macro.of([*placed(r"\operatorname{", token), *tex.stream.argument(), *placed("}", token)])
    )


@PRIMITIVES.named("DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP")
def _paired(tex: Expander, token: Token) -> None:
    name, stream = _name(tex), tex.stream
    is_plain, has_ends = token.text.endswith("r"), token.text.endswith("PP")
    parameters = [Parameter("m")] if is_plain else _counted(tex)
    before, left, right, after = (joined(stream.argument()) if wanted else "" for wanted in (has_ends, 1, 1, has_ends))
    body = "#1" if is_plain else joined(stream.argument())
    latex = rf"{before}\left{left or '.'} {body} \right{right or '.'} {after}"
    latex = re.sub(r"#([1-7])", lambda number: f"#{int(number[1]) + 2}", latex)  # after the star and the size
    _define(tex, token, name, Macro.of(placed(latex, token), [*Macro.written("s o", "").parameters, *parameters]))


@PRIMITIVES.named(
    "newenvironment renewenvironment provideenvironment NewEnviron RenewEnviron NewDocumentEnvironment "
    "RenewDocumentEnvironment ProvideDocumentEnvironment DeclareDocumentEnvironment"
)
def _environment(tex: Expander, token: Token) -> None:
    stream = tex.stream
    stream.optional("<", ">")
    stream.accept("*")
    name = tex.word()
    parameters = [*signature(stream.argument(), name)] if "Document" in token.text else _counted(tex)
    begin = stream.argument()
    if token.text.endswith("Environ"):
        parameters.append(Parameter("u", (rf"\end{{{name}}}",)))
        begin = [part._replace(text=f"#{len(parameters)}") if part.text == r"\BODY" else part for part in begin]
        end = []
    else:
        end = stream.argument()
    if _HIDING & set(texts(begin)) and not any(text.startswith(r"\if") for text in texts(begin)):
        tex.define(rf"\begin{{{name}}}", verbatim)
        return
    begin, end = [token._replace(text=f"{OPENS}{name}}}"), *begin], [*end, token._replace(text=f"{CLOSES}{name}}}")]
    takes_body = any(parameter.marks == (rf"\end{{{name}}}",) for parameter in parameters)
    _define(tex, token, rf"\begin{{{name}}}", Macro.of(begin + end * takes_body, parameters))
    _define(tex, token, rf"\end{{{name}}}", Macro.of(end))


def verbatim(tex: Expander, token: Token) -> None:
    """Pass over an environment whose text is not LaTeX, or is not typeset."""
    closer = token.text.replace("begin", "end", 1)
    if "tikz" in closer and not token.span.text.startswith(token.text):
        return  # a macro draws a box, and the author's text stands in it
    if tex.stream.in_text:
        ending = re.escape(closer) + r"|(?=\\begin\{minipage\})" * ("tikz" in closer)
        if not tex.stream.raw(re.compile(rf".*?(?:{ending})", re.S)):
            tex.stream.position = tex.stream.end
            raise ScanError("unclosed", f"{closer} is missing, so the rest of the file was not read")
    else:
        tex.stream.until(closer)


PRIMITIVES.update({rf"\begin{{{name}{star}}}": verbatim for name in packages.VERBATIM.split() for star in ("", "*")})
_VERBATIM_DEFINERS = {
    r"\lstnewenvironment": "m o o m m", r"\DefineVerbatimEnvironment": "m m m", r"\excludecomment": "m",
    r"\excludeversion": "m", r"\newtcblisting": "m o o m", r"\NewTCBListing": "m m m", r"\includecomment": "m",
    r"\newminted": "m m",
}  # fmt: skip


@PRIMITIVES.named(" ".join(name[1:] for name in _VERBATIM_DEFINERS))
def _verbatim_environment(tex: Expander, token: Token) -> None:
    chosen = joined(tex.stream.optional() or [])
    name = joined(take(tex, _VERBATIM_DEFINERS[token.text], token)[0])
    name = (chosen or f"{name}code") if token.text == r"\newminted" else name
    begin = rf"\begin{{{name}}}"
    tex.define(begin, begin if token.text == r"\includecomment" else verbatim)


_OPTIONS = r"\*?(?:\[[^\]\n]*\])?"
_VERBATIM_TEXT = r"(?:\{(?:[^{}\n]|\{[^{}\n]*\})*\}|([^\s{])[^\n]*?\1)"
_INLINE_CODE = {
    r"\verb": re.compile(r"\*?(\S)[^\n]*?\1"),
    r"\mintinline": re.compile(rf"{_OPTIONS}\{{[^{{}}]*\}}{_VERBATIM_TEXT}"),
    **dict.fromkeys(
        packages.commands("lstinline Verb url path href nolinkurl pyv"), re.compile(_OPTIONS + _VERBATIM_TEXT)
    ),
}
_INLINE_CODE[r"\mint"] = _INLINE_CODE[r"\mintinline"]


@PRIMITIVES.named(" ".join(name[1:] for name in _INLINE_CODE))
def _inline_code(tex: Expander, token: Token) -> None:
    if not tex.stream.raw(_INLINE_CODE[token.text]):
        tex.stream.optional()
        if token.text == r"\mintinline":
            tex.stream.argument()
        if tex.stream.peek() == "{":
            tex.stream.argument()
        elif token.text in (r"\verb", r"\lstinline") and (mark := tex.stream.next()):
            tex.stream.until(mark.text, is_long=False)
    if tex.in_math and token.text != r"\href":
        tex.stream.push([token._replace(text=r"\verbatimtext")])


@PRIMITIVES.named("expandafter")
def _expand_after(tex: Expander, token: Token) -> None:
    first, second = tex.stream.next(), tex.stream.next()
    kept = second and (second if second.text in _DEFINERS else tex.expand(second))
    tex.stream.push([part for part in (first, kept) if part])


@PRIMITIVES.named("csname csuse @nameuse")
def _named(tex: Expander, token: Token) -> None:
    written = tex.stream.until(r"\endcsname", is_long=False) if token.text == r"\csname" else tex.stream.argument()
    name = "\\" + "".join(texts(tex.fully(written)))
    tex.stream.push([Token(name if name != "\\" else r"\relax", token.span.to(tex.stream.last), token.spaced)])


@PRIMITIVES.named("@for @tfor forcsvlist foreach")
def _loop(tex: Expander, token: Token) -> None:
    """Authors define whole alphabets of bold letters so."""
    stream = tex.stream
    if token.text == r"\forcsvlist":
        action, values = stream.argument(), items(tex.fully(stream.argument()))
        body = [part for item in values for part in (*action, *placed("{", token), *item, *placed("}", token))]
    else:
        name = stream.argument()
        head = stream.until(r"\do" if "@" in token.text else "n", is_long=False)
        listed = tex.fully(head[2:] if "@" in token.text else stream.argument())
        values = [[item] for item in listed] if token.text == r"\@tfor" else items(listed)
        if (
            [texts(item) for item in values[1:2]] == [(".",) * 3]
            and len(values) == 3
            and len(values[0] + values[2]) == 2
        ):
            first, last = values[0][0].text[-1], values[2][0].text[-1]
            values = [[token._replace(text=chr(code))] for code in range(ord(first), min(ord(last), 127) + 1)]
        action = stream.argument()
        stream.spend(token.text, len(values) * len(action))
        body = [
            part
            for item in values
            for part in (*placed(r"\def", token), *name, *placed("{", token), *item, *placed("}", token), *action)
        ]
    stream.spend(token.text, len(body))
    stream.enter(token.text, body)


@PRIMITIVES.named("require")
def _require(tex: Expander, token: Token) -> None:
    tex.use(tex.word())


def take(tex: Expander, specification: str, token: Token) -> list[list[Token]]:
    return arguments(packages.parameters(specification), tex.stream, token.span)


_DEFINERS = {name for name, function in PRIMITIVES.items() if function in (_command, _def, _let)}
