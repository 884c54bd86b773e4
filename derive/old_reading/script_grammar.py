"""Parse what follows ^ and _, where signs and words may stand that are no values elsewhere."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from derive.old_reading import syntax as s
from derive.old_reading.tokens import Token

if TYPE_CHECKING:
    from derive.old_reading.grammar import Grammar

_SCRIPT_MARKS = ("⊤", "'", "*", "†", "+", "-", ":", "·", ".", "∞")


def superscripts(text: Grammar) -> list[s.Syntax]:
    """One superscript may hold several, as in x^{(i)T}, w^{*T} and A^{-T}."""
    first, scripts = text.token, list[s.Syntax]()
    if text.at("-") and text.ahead().kind == "digit":
        text.take()
        number = text.number()
        return [s.Terms(text.since(first), (number,), ("-",))]
    if not text.accept("{"):
        return [s.Mark(text.span(text.take()), first.text) if text.at(*_SCRIPT_MARKS) else text.argument(True)]
    with text:
        while not text.accept("}"):
            token, following = text.token, text.ahead()
            transposes = following.text in ("T", "⊤") and text.ahead(2).text == "}"
            if text.at("-") and transposes:
                scripts.append(s.Terms(text.span(text.take()), (s.Numeral(text.span(token), "1"),), ("-",)))
            elif text.at("⊤", "'", "*", "†") or (text.at("+") and following.text == "}"):
                scripts.append(s.Mark(text.span(text.take()), token.text))
            elif text.accept("⊙"):
                exponent = text.terms()
                scripts.append(s.Factors(text.since(token), (s.Mark(text.span(token), "⊙"), exponent)))
            elif text.at("(") and text.ahead(2).text == ")" and text.ahead(3).text in ("T", "⊤", "^", "2", "'"):
                scripts.append(text.atom())
                scripts += superscripts(text) if text.accept("^") else []
            elif token.kind == "prose" and following.text == "}":
                scripts.append(_label(text))
            else:
                text.bars.append("{")
                if token.kind == "name" and following.text == "=":
                    text.place += 2  # the upper limit i = n
                scripts.append(text.terms())
                text.bars.pop()
                text.close(first, "}")
                break
    return scripts


def _label(text: Grammar) -> s.Name:
    token = text.take()
    return s.Name(text.span(token), re.sub("[^A-Za-z]", "", token.text) or "label")


def _marked_items(text: Grammar) -> s.Items:
    """Subscripts in braces that are no expression: _{++}, _{i·}, _{>0}, _{max}; else nothing is taken."""
    first, inside = text.token, list[Token]()
    while len(inside) < 5 and (token := text.ahead(len(inside) + 1)).text != "}":
        inside.append(token)
    texts = [token.text for token in inside]
    if texts in ([">", "0"], [">=", "0"]):
        text.place += 4
        return (s.Mark(text.since(first), "".join(texts)),)
    marks = [token.kind == "sign" and token.text in _SCRIPT_MARKS for token in inside]
    is_line = len(inside) == 2 and any(marks) and texts[0] != "-" and texts[1] != "'"
    is_word = len(inside) == 1 and inside[0].kind in ("prose", "operator")
    if not (inside and (all(marks) or is_line or is_word)):
        return ()
    text.take()
    items = [s.Mark(text.span(text.token), text.take().text) if mark else _script_item(text) for mark in marks]
    text.close(first, "}")
    return tuple(items)


def _digits_apart(item: s.Syntax) -> s.Items:
    if isinstance(item, s.Numeral) and item.digits.isdigit():
        return tuple(s.Numeral(item.span, digit) for digit in item.digits)
    return (item,)


def subscripts(text: Grammar) -> s.Items:
    first = text.token
    if text.at(*_SCRIPT_MARKS):
        return (s.Mark(text.span(text.take()), first.text),)
    if first.kind == "prose":
        return (_label(text),)
    if text.at("{") and (marked := _marked_items(text)):
        return marked
    script = text.argument(True, keep=True)
    items = script.items + script.given if isinstance(script, s.Group) and not script.opening else (script,)
    return items if len(items) > 1 else tuple(part for item in s.factors_of(items[0]) for part in _digits_apart(item))


def _script_item(text: Grammar) -> s.Syntax:
    return _label(text) if text.token.kind in ("prose", "operator") else text.argument()
