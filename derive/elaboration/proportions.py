"""∝ and "+ const": equations up to a factor or a term, and the variables that it must be free of."""

from collections.abc import Sequence
from itertools import pairwise

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import plain_reference
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.tex import syntax as s
from derive.tex.vocabulary import CONSTANT_WORDS


def _is_constant(at: Elaborator, term: s.Syntax) -> bool:
    """A word such as const, or a C that stands nowhere but at the end of sums."""
    if s.stem_of(term).lower() in CONSTANT_WORDS:
        return True
    if not (s.is_letter(term, *customs.SOME_CONSTANT) and s.stem_of(term) not in at.scope.forms):
        return False
    parts = list(at.frame.formula.walk())
    ends = sum(isinstance(part, s.Terms) and part.items[-1] == term for part in parts)
    return ends == sum(part == term for part in parts) == 1 and at.frame.formula not in at.scope.hypotheses


def without_constant(at: Elaborator, member: s.Syntax) -> tuple[s.Syntax, bool]:
    """The member without an unnamed constant among its terms, and whether it had one."""
    if not isinstance(member, s.Terms) or not any(_is_constant(at, term) for term in member.items):
        return member, False
    kept = [(term, sign) for term, sign in zip(member.items, member.signs, strict=True) if not _is_constant(at, term)]
    if not kept:
        return member, False
    return s.Terms(member.span, tuple(term for term, _ in kept), tuple(sign for _, sign in kept)), True


def _value_in(item: s.Syntax) -> s.Syntax:
    """The c of p(y = c | x)."""
    return item.members[1] if isinstance(item, s.Chain) and item.relations == ("=",) else item


def subjects_of(member: s.Syntax) -> s.Items:
    """What a function or a density is of: the θ of log p(θ | y)."""
    brackets = [
        second
        for part in member.walk()
        for first, second in pairwise(s.factors_of(part))
        if s.stem_of(first)
        and isinstance(second, s.Group)
        and second.opening == "("
        and all(plain_reference(_value_in(item)) for item in second.items)
    ]
    return tuple(map(_value_in, brackets[0].items)) if len(brackets) == 1 and not isinstance(member, s.Terms) else ()


def _candidates(
    at: Elaborator, members: Sequence[s.Syntax], left: e.Expression, right: e.Expression
) -> list[tuple[e.Symbol, ...]]:
    stated = at.scope.varying or subjects_of(members[0]) or (subjects_of(members[-1]) if len(members) == 2 else ())
    named = frozenset[e.Symbol]().union(*(at.read(item).symbols for item in stated)) & (left.symbols | right.symbols)
    if named:
        return [tuple(sorted(named, key=str))]
    shared = sorted(left.symbols & right.symbols, key=str)
    if any(symbol.name in customs.WEIGHTS for symbol in shared):
        shared = [
            symbol
            for symbol in shared
            if symbol.name in customs.WEIGHTS or not (symbol.name in customs.DATA or symbol.cols)
        ]
    usual = [symbol for stem in customs.UNKNOWNS for symbol in shared if symbol.name == stem]
    return [(symbol,) for symbol in list(dict.fromkeys((*usual, *shared)))[:6]]


def up_to(at: Elaborator, kind: str, chain: s.Chain, left: e.Expression, right: e.Expression) -> e.Statement:
    left, right = at.alike((left, right))
    candidates = _candidates(at, chain.members, left, right)
    if not candidates:
        raise chain.span.error(f"it is not clear what the constant {kind} is free of", "", UnsupportedError)
    variables = at.choose(("varying",), *candidates, others=Others.UNUSUAL)
    at.note(f"the constant {kind} is free of {', '.join(map(str, variables))}")
    return e.UpTo(left, right, kind, tuple(map(at.current, variables)))
