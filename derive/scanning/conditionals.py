"""Conditionals: those of TeX, which end in `\\fi`, and those that take their branches as arguments."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from derive.scanning import packages
from derive.scanning.expansion import Expander, Meaning, Primitives
from derive.scanning.macros import NO_VALUE, TRUE, Macro, stream_of, texts
from derive.scanning.stream import ScanError
from derive.tex.lexer import Token, joined, placed

PRIMITIVES = Primitives()
Test = Callable[[Expander], bool | None]  # None if only TeX could tell
UNDECIDED = r"\undecidedconditional"  # the reader does not know it, and says so
_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


def _operand(tex: Expander) -> str:
    return token.text if (token := tex.next()) else ""


def _number(tex: Expander) -> int | None:
    text = _operand(tex)
    if text == r"\value":
        text = _operand_of(tex, rf"\c@{tex.word()}")
    while re.fullmatch(r"-|-?[0-9]{1,9}", text) and (token := tex.stream.next()):
        if token.spaced or not token.text.isdecimal():
            tex.stream.push([token])
            break
        text += token.text
    return int(text) if re.fullmatch(r"-?[0-9]+", text) else None


def _operand_of(tex: Expander, name: str) -> str:
    meaning = tex.meanings.get(name)
    return "".join(text for text, _ in meaning.body) if isinstance(meaning, Macro) else ""


def _compared(tex: Expander) -> bool | None:
    left, relation, right = _number(tex), _COMPARISONS.get(_operand(tex)), _number(tex)
    return None if left is None or right is None or relation is None else relation(left, right)


def _identity(tex: Expander) -> Meaning:
    name = token.text if (token := tex.stream.next()) else ""
    if name in (r"\empty", r"\@empty"):
        return Macro((), ())
    return tex.meanings.get(name) or (name if name[:1] != "\\" or tex.is_defined(name) else r"\relax")


def _is_named(tex: Expander) -> bool:
    return tex.is_defined("\\" + "".join(texts(tex.fully(tex.stream.until(r"\endcsname", is_long=False)))))


_TESTS: dict[str, Test] = {
    r"\iftrue": lambda tex: True,
    r"\iffalse": lambda tex: False,
    r"\ifmmode": lambda tex: tex.in_math,
    r"\if": lambda tex: _operand(tex) == _operand(tex),
    r"\ifx": lambda tex: _identity(tex) == _identity(tex),
    r"\ifnum": _compared,
    r"\ifodd": lambda tex: None if (number := _number(tex)) is None else number % 2 == 1,
    r"\ifdefined": lambda tex: tex.is_defined(joined(tex.stream.argument())),
    r"\ifcsname": _is_named,
    **dict.fromkeys(packages.commands("ifdim ifcat ifvmode ifhmode ifinner ifvoid ifeof"), lambda tex: None),
}


def _branch(tex: Expander, token: Token, holds: bool | None) -> None:
    if holds is None and tex.in_formula:
        tex.stream.push([token._replace(text=UNDECIDED)])
    # In running text, both branches of an undecided one are read, so that neither hides a mistake.
    if holds is not False or _pass_branch(tex, token, (r"\else", r"\fi")) == r"\else":
        tex.conditions.append(holds is not None)


@dataclass(frozen=True)
class Conditional:
    test: Test

    def __call__(self, tex: Expander, token: Token) -> None:
        _branch(tex, token, self.test(tex))


PRIMITIVES.update({name: Conditional(test) for name, test in _TESTS.items()})


def _outcome(tex: Expander, name: str) -> bool | None:
    meaning = tex.meanings.get(name)
    return meaning.test(tex) if isinstance(meaning, Conditional) else None


def is_foreign(tex: Expander, name: str) -> bool:
    """Whether this looks like the switch of a package that was not read, such as `\\ifpdf`."""
    return name.startswith(r"\if") and name != r"\iff" and name not in tex.meanings and tex.stream.peek() != "{"


def _pass_branch(tex: Expander, start: Token, endings: Sequence[str]) -> str:
    depth = 0
    while token := tex.stream.next():
        text = token.text
        if depth == 0 and text in endings:
            return text
        if text == r"\newif":
            tex.stream.next()
        elif text[0] == "\\":
            opens = isinstance(tex.meanings.get(text), Conditional) or text == r"\ifcase" or is_foreign(tex, text)
            depth += opens - (text == r"\fi")
    raise ScanError("unclosed", rf"{start.text} has no \fi, so the rest was not read")


@PRIMITIVES.named("unless")
def _unless(tex: Expander, token: Token) -> None:
    following = tex.stream.next()
    holds = _outcome(tex, following.text if following else "")
    _branch(tex, token, None if holds is None else not holds)


@PRIMITIVES.named("ifcase")
def _case(tex: Expander, token: Token) -> None:
    number, ending = _number(tex), r"\or"
    if number is None:
        return _branch(tex, token, None)
    while number and ending == r"\or":
        number, ending = number - 1, _pass_branch(tex, token, (r"\or", r"\else", r"\fi"))
    return tex.conditions.append(True) if ending != r"\fi" else None


@PRIMITIVES.named("else or fi")
def _end_of_branch(tex: Expander, token: Token) -> None:
    if tex.conditions and token.text != r"\fi" and tex.conditions[-1]:
        _pass_branch(tex, token, (r"\fi",))
        tex.conditions.pop()
    elif tex.conditions and token.text == r"\fi":
        tex.conditions.pop()
    elif not tex.conditions and tex.in_formula:
        tex.stream.push([token._replace(text=UNDECIDED)])


def _switch(tex: Expander, name: str, value: bool) -> None:
    tex.define(rf"\if{name}", PRIMITIVES[r"\iftrue" if value else r"\iffalse"])


@PRIMITIVES.named("newif newboolean provideboolean newbool providebool newtoggle providetoggle")
def _new_switch(tex: Expander, token: Token) -> None:
    name = joined(tex.stream.argument()).removeprefix(r"\if")
    if "provide" not in token.text or rf"\if{name}" not in tex.meanings:
        _switch(tex, name, False)
    tex.define(rf"\{name}true", lambda tex, _: _switch(tex, name, True))
    tex.define(rf"\{name}false", lambda tex, _: _switch(tex, name, False))


@PRIMITIVES.named("setboolean setbool settoggle booltrue boolfalse toggletrue togglefalse")
def _set_switch(tex: Expander, token: Token) -> None:
    name = tex.word()
    _switch(tex, name, (tex.word().lower() if "set" in token.text else token.text).endswith("true"))


@PRIMITIVES.named("setcounter")
def _set_counter(tex: Expander, token: Token) -> None:
    name = tex.word()
    tex.meanings[rf"\c@{name}"] = Macro.of(tex.fully(tex.stream.argument()))


@PRIMITIVES.named("stepcounter refstepcounter addtocounter")
def _change_counter(tex: Expander, token: Token) -> None:
    tex.meanings.pop(rf"\c@{tex.word()}", None)
    if token.text == r"\addtocounter":
        tex.stream.argument()


def _is_on(tex: Expander) -> bool | None:
    return _outcome(tex, rf"\if{tex.word()}")


def _within(test: Test, count: int = 1) -> Test:
    """The test, on what the next arguments hold."""

    def applied(tex: Expander) -> bool | None:
        tokens = [token for _ in range(count) for token in tex.stream.argument()]
        with tex.deeper(), tex.reading(stream_of(tokens)):
            return test(tex)

    return applied


def _expression(tex: Expander) -> bool | None:
    """A condition of `\\ifthenelse`, which is worked out from left to right."""
    value = _term(tex)
    while (joint := tex.stream.peek().lower()) in (r"\and", r"\or") and tex.stream.next():
        other = _term(tex)
        value = None if value is None or other is None else (value and other) if joint == r"\and" else (value or other)
    return value


def _term(tex: Expander) -> bool | None:
    name = tex.stream.peek()
    if name not in _TERMS:
        return _compared(tex)
    tex.stream.next()
    with tex.deeper():
        return _TERMS[name](tex)


def _negated(test: Test) -> Test:
    return lambda tex: None if (holds := test(tex)) is None else not holds


def _bracketed(tex: Expander) -> bool | None:
    value = _expression(tex)
    return value if tex.stream.accept(r"\)") else None


def _are_equal(tex: Expander) -> bool | None:
    first, second = tex.word(), tex.word()
    return first == second if first.isdecimal() and second.isdecimal() else None


def _is_empty(tex: Expander) -> bool:
    return not tex.stream.argument()


def _is_command(tex: Expander) -> bool:
    return tex.is_defined(joined(tex.stream.argument()))


def _has_value(tex: Expander) -> bool:
    return texts(tex.stream.argument()) != (NO_VALUE,)


def _is_true(tex: Expander) -> bool:
    return texts(tex.stream.argument()) == (TRUE,)


_TERMS: dict[str, Test] = {
    r"\boolean": _is_on,
    r"\equal": lambda tex: tex.word() == tex.word(),
    r"\isundefined": _negated(_is_command),
    r"\isempty": _is_empty,
    r"\not": _negated(_term),
    r"\NOT": _negated(_term),
    r"\(": _bracketed,
}
_CHOICES: dict[str, Test] = {
    "ifthenelse": _within(_expression),
    "iftoggle ifbool": _is_on,
    "nottoggle notbool": _negated(_is_on),
    "ifdef": _is_command,
    "ifundef": _negated(_is_command),
    "ifcsdef": lambda tex: tex.is_defined("\\" + tex.word()),
    "ifcsundef @ifundefined": lambda tex: not tex.is_defined("\\" + tex.word()),
    "ifstrempty ifblank IfBlankTF IfBlankT IfBlankF @ifempty @ifmtarg": _is_empty,
    "notblank": _negated(_is_empty),
    "ifdefempty ifdefvoid": lambda tex: not tex.word(),
    "ifstrequal": lambda tex: texts(tex.stream.argument()) == texts(tex.stream.argument()),
    "ifdefstring IfStrEq IfEq": lambda tex: tex.word() == tex.word(),
    "ifnumcomp": _within(_compared, 3),
    "ifnumequal": _are_equal,
    "IfValueTF IfValueT IfValueF": _has_value,
    "IfNoValueTF IfNoValueT IfNoValueF": _negated(_has_value),
    "IfBooleanTF IfBooleanT IfBooleanF": _is_true,
    "ifboolexpr IfFileExists @ifpackageloaded @ifclassloaded": _within(lambda tex: None),
}


def _choice(test: Test) -> Callable[[Expander, Token], None]:
    def choose(tex: Expander, token: Token) -> None:
        holds = test(tex)
        only = re.search(r"[a-z]([TF])$", token.text)
        yes, no = ([] if only and only[1] != branch else tex.stream.argument() for branch in "TF")
        if holds is None:
            tex.stream.push(placed(UNDECIDED, token) if tex.in_formula else [*no, *yes])
        else:
            tex.stream.push(yes if holds else no)

    return choose


for _name, _test in _CHOICES.items():
    PRIMITIVES.named(_name)(_choice(_test))


@PRIMITIVES.named("@ifstar @ifnextchar kernel@ifnextchar")
def _look_ahead(tex: Expander, token: Token) -> None:
    wanted = "*" if token.text == r"\@ifstar" else joined(tex.stream.argument())
    yes, no = tex.stream.argument(), tex.stream.argument()
    holds = (
        tex.stream.accept("*") if token.text == r"\@ifstar" else tex.stream.peek() == wanted.replace(r"\bgroup", "{")
    )
    tex.stream.push(yes if holds else no)
