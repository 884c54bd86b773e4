"""Braces do not print, so those round a coloured or a bold sum group nothing: a − {b + c} is a − b + c."""

from collections.abc import Iterator

from derive.tex import syntax as s


def awaits_operand(item: s.Syntax) -> bool:
    if isinstance(item, s.Fraction) and isinstance(item.bottom, s.Factors):
        return item.top == item.bottom.items[0] and (s.is_letter(item.top, "d") or bool(s.operator_of(item.top)))
    return bool(s.operator_of(item))


def one_sign(written: str) -> str:
    return "±" if "±" in written else "+-"[written.count("-") % 2]


def braced_sum(item: s.Syntax) -> s.Terms | None:
    inner = item.children[0] if s.is_braced(item) else None
    return inner if isinstance(inner, s.Terms) else None


def _takes_argument(item: s.Syntax, braces: s.Syntax) -> bool:
    """Authors use braces for the argument of a function, of a slash, and of a capital, as in E{X + Y}."""
    is_bare = item.span.end == braces.span.start and "\\color" not in braces.span.text[:8]
    is_operator = getattr(s.core_of(item), "font", "") == "bb" or (is_bare and s.stem_of(item).isupper())
    return awaits_operand(item) or s.is_mark(item, "/") or is_operator


def as_printed(sign: str, term: s.Syntax) -> Iterator[tuple[str, s.Syntax]]:
    """The terms that a reader sees in one, each with its sign."""
    row: list[s.Syntax] = []
    for factor in s.factors_of(term):
        inner = braced_sum(factor)
        if inner is None or (row and _takes_argument(row[-1], factor)):
            row.append(factor)
            continue
        is_signed = inner.signs[0] != "+" or len(inner.items) == 1 or inner.span.start < inner.items[0].span.start
        for place, (own, part) in enumerate(zip(inner.signs, inner.items, strict=True)):
            if not row:
                sign = one_sign(sign + own)
            elif not place and is_signed and isinstance(row[-1], s.Mark):
                part = s.Terms(part.span, (part,), (own,))
            elif place or is_signed:
                yield sign, s.row_of(tuple(row))
                sign, row = own, []
            row += s.factors_of(part)
    yield sign, term if tuple(row) == s.factors_of(term) else s.row_of(tuple(row))
