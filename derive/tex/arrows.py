"""What follows "as" says what tends where: aₙ → a as n → ∞ is a limit, and it gives O(·) its subscript."""

from dataclasses import replace

from derive.tex import syntax as s

_INTRODUCES = ("as", "for", "when", "if", "whenever")
_ARROWS = (("to",), ("down to",), ("up to",))


def _with_subscript(item: s.Syntax, approach: s.Chain) -> s.Syntax:
    item = item.map_children(lambda child: _with_subscript(child, approach))
    match item:
        case s.Factors(span, (*front, s.Name(stem="O" | "o") as letter, s.Group(opening="(") as bracket)):
            return s.Factors(span, (*front, s.Sub(letter.span, letter, (approach,)), bracket))
    return item


def _applied(claim: s.Chain, approach: s.Chain) -> s.Chain:
    if claim.relations[-1:] != ("to",) or not set(claim.relations[:-1]) <= {"="}:
        return replace(claim, members=tuple(_with_subscript(member, approach) for member in claim.members))
    *values, end = claim.members
    head = s.Sub(approach.span, s.Operator(approach.span, "lim"), (approach,))
    limits = (s.Factors(value.span, (head, s.Group(value.span, "", (value,)))) for value in values)
    return replace(claim, members=(*limits, end), relations=("=",) * len(values))


def with_approaches(clauses: list[s.Syntax]) -> list[s.Syntax]:
    found: list[s.Syntax] = []
    for clause in clauses:
        is_approach = isinstance(clause, s.Chain) and clause.relations in _ARROWS and s.stem_of(clause.members[0])
        last = found[-1] if found else None
        skipped = isinstance(last, s.Remark) and last.words.strip(" ,").lower() in _INTRODUCES
        claim = found[-2] if skipped and len(found) > 1 else last
        if is_approach and isinstance(clause, s.Chain) and isinstance(claim, s.Chain):
            is_limit = skipped or claim.relations[-1:] != ("to",) or s.is_mark(clause.members[1], "∞")
            if is_limit and (changed := _applied(claim, clause)) != claim:
                found[-1 - skipped :] = [changed]
                continue
        found.append(clause)
    return found
