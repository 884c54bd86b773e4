"""Clauses as statements: comparisons, memberships, laws, and properties said in words."""

from dataclasses import replace
from functools import reduce
from itertools import product
from typing import Any

from derive import expressions as e
from derive.binding import customs
from derive.binding.heads import Range, range_of
from derive.binding.references import index_name, plain_reference
from derive.binding.sets import space_of
from derive.binding.usage import free_letters
from derive.elaboration import (
    antiderivatives,
    arithmetic,
    brackets,
    comparisons,
    places,
    proportions,
    reductions,
    spectra,
    undefined,
)
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.elaboration.probability import independence, laws, outcomes
from derive.elaboration.properties import perpendicular, properties_of
from derive.errors import UnsupportedError
from derive.expressions.building import filled, number
from derive.expressions.names import LETTERS
from derive.tex import syntax as s

_LAWS = ("~", "iid", "ind")
_UNCHECKED = {"gets": "←", "to": "→", "down to": "↓", "up to": "↑", "subset": "⊂", "notin": "∉"}
_UNCHECKED |= {"<<": "≪", ">>": "≫"}


def _each(at: Elaborator, item: s.Syntax) -> list[e.Expression]:
    """The values of `x, y` or of `x_1, …, x_n`; the latter as x_i with a free index."""
    values, parts = [], s.listed(item)
    if len(parts) > 1 and any(isinstance(s.factors_of(part)[0], s.Numeral | s.Terms) for part in parts):
        raise item.span.error(
            "this comma could part two values, or the digits of a number", "Write decimals with a point."
        )
    for part in parts:
        if isinstance(part, s.Run):
            index = places.free_index(at, part.index.stem)
            with at.within(indices=at.frame.indices | {index.name: index}):
                values.append(at.read(part.template))
            if reductions.bounds_of(at, at.current(index), at.read(part.first), at.read(part.last), part):
                raise part.span.error("chalkproof handles a list of all the entries only", "", UnsupportedError)
        else:
            values.append(at.read(part))
    return values


def _membership(at: Elaborator, value: e.Expression, item: s.Syntax) -> list[e.Statement]:
    space = space_of(item)
    if space.whole and isinstance(value, e.Count):
        return []
    value = places.shaped(at, value, space.axes and at.sizes.axes(space.axes), str(value))
    found: list[e.Statement] = [e.HasProperty(value, "integer")] if space.whole else []
    for sign, bound in space.bounds:
        limit = at.read(bound)
        found.append(e.Relation(value, sign, arithmetic.spread(limit, value.axes)))
    if space.symmetric and not found:
        found.append(e.Relation(value, "=", value.T))
    if space.special == "orthogonal":
        found.append(e.Relation(e.MatMul(value.T, value), "=", e.Identity(value.cols)))
    if space.special == "simplex":
        found.append(e.Relation(e.MatMul(filled(1, value.axes).T, value), "=", number(1)))
    if len(space.values) == 1 and isinstance(run := space.values[0], s.Run) and run.template == run.index:
        low, high = (arithmetic.spread(at.read(end), value.axes) for end in (run.first, run.last))
        found += [e.HasProperty(value, "integer"), e.Relation(value, ">=", low), e.Relation(value, "<=", high)]
    elif space.values:
        found.append(e.InSet(value, tuple(each for part in space.values for each in _signed(at, part))))
    return found


def _signed(at: Elaborator, item: s.Syntax) -> list[e.Expression]:
    if isinstance(item, s.Terms) and item.signs == ("±",):
        value = at.read(item.items[0])
        return [_negated(value), value]
    if isinstance(item, s.Run):
        raise item.span.error("chalkproof handles sets of a few listed values only", "", UnsupportedError)
    value = at.read(item)
    return [_negated(value.operand) if isinstance(value, e.Negate) else value]


def _negated(value: e.Expression) -> e.Expression:
    return e.Number(-value.value) if isinstance(value, e.Number) else e.Negate(value)


def _in_range(at: Elaborator, stated: Range) -> list[e.Statement]:
    first, last = at.read(stated.first), at.read(stated.last)
    found: list[e.Statement] = []
    for value in map(at.read, stated.subjects):
        if not isinstance(value, e.Index):
            ends = ((">=", first), ("<=", last))
            found += [] if isinstance(value, e.Count) else [e.HasProperty(value, "integer")]
            found += [e.Relation(value, sign, arithmetic.spread(end, value.axes)) for sign, end in ends]
    return found


def _either_sign(at: Elaborator, value: e.Expression, item: s.Terms) -> e.Statement:
    """x = a ± b"""
    both = (replace(item, signs=tuple(sign.replace("±", chosen) for sign in item.signs)) for chosen in "-+")
    return e.InSet(
        value, tuple(_negated(each.operand) if isinstance(each, e.Negate) else each for each in map(at.read, both))
    )


def _link(
    at: Elaborator, chain: s.Chain, sign: str, loose: bool, left: e.Expression, right: e.Expression
) -> e.Statement:
    if sign == "perp":
        return perpendicular(at, left, right)
    if sign in _UNCHECKED or (loose and sign not in (*comparisons.EQUAL, "propto")):
        raise chain.span.error(
            f"a formula with {_UNCHECKED.get(sign, 'an unnamed constant')} cannot be checked", "", UnsupportedError
        )
    if sign in comparisons.EQUAL and (slopes := antiderivatives.differentiated(at, left, right, loose, chain.span)):
        return slopes
    if sign == "propto" and not loose and at.choose(("logarithmic",), False, True, others=Others.UNUSUAL):
        at.note("∝ means equal up to a term")
        loose = True
    if sign == "propto" or loose:
        return proportions.up_to(at, "term" if loose else "factor", chain, left, right)
    if sign == "=" and chain not in at.scope.hypotheses and (found := spectra.in_any_order(at, left, right)):
        return found
    if sign == "approx":
        at.doubt(chain.span, "an approximation without a stated error cannot be checked", code="approximate")
    return comparisons.compare(at, left, "=" if sign == "approx" else sign, right, chain.span)


def _with_implied_sums(at: Elaborator, chain: s.Chain) -> s.Chain:
    """By Einstein's convention, an index that is repeated in a term, and that another term lacks, is summed."""
    terms = (term for each in chain.members for term in (each.items if isinstance(each, s.Terms) else (each,)))
    free = [set(free_letters(term)) for term in terms]
    lone = (set.union(*free) - set.intersection(*free)) & customs.INDICES

    def summed(term: s.Syntax) -> s.Syntax:
        if isinstance(term, s.Terms):
            return term.map_children(summed)
        places = [index_name(each) for part in term.walk() if isinstance(part, s.Sub) for each in part.items]
        letters = [s.Name(term.span, name) for name in free_letters(term) if name in lone and places.count(name) == 2]
        sign = s.Sub(term.span, s.Operator(term.span, "sum"), tuple(letters))
        return s.Factors(term.span, (sign, s.Group(term.span, "(", (term,)))) if letters else term

    is_claimed = set(chain.relations) <= set(comparisons.EQUAL) and chain not in at.scope.hypotheses
    members = tuple(map(summed, chain.members)) if lone and is_claimed else chain.members
    if members == chain.members or not at.choose(("implied sums",), False, True, others=Others.UNUSUAL):
        return chain
    at.note("a repeated index is summed")
    return replace(chain, members=members)


def _unscaled(at: Elaborator, law: s.Syntax, subjects: list[e.Expression]) -> tuple[s.Syntax, list[e.Expression]]:
    """x ∼ σ²χ² says that x/σ² has that law."""
    factors = s.factors_of(law)
    cut = next((place for place in range(len(factors)) if laws.written(at, factors[place:], True)), 0)
    if not cut or s.operator_of(factors[cut - 1]) or not (scale := at.read(s.row_of(factors[:cut]))).is_scalar:
        return law, subjects
    if any(isinstance(factor, s.Name) and factor.stem not in LETTERS for factor in factors[:cut]):
        return law, subjects  # it may be a part of the law's name, as in NG(·)
    return s.row_of(factors[cut:]), [e.Divide(subject, scale) for subject in subjects]


def chain_of(at: Elaborator, chain: s.Chain) -> tuple[list[e.Expression], list[e.Statement]]:
    """The values of the members that have one, and the statements that link them."""
    if stated := range_of(chain):
        return [], _in_range(at, stated)
    if (titled := laws.titled(at, chain)) is not None:
        return [], titled
    chain = _with_implied_sums(at, laws.with_conditions_joined(chain))
    if outcomes.is_about_events(at, chain):
        return [], outcomes.about_events(at, chain)
    if independent := independence.independence(at, chain):
        return [], independent
    first, had_constant = (
        proportions.without_constant(at, chain.members[0]) if chain.relations else (chain.members[0], False)
    )
    if chain.relations[:1] and chain.relations[0] in _LAWS and getattr(first, "opening", "") == "(" and first.given:  # type: ignore[attr-defined]
        first = replace(first, opening="")  # type: ignore[call-arg]
    conditioned = isinstance(first, s.Group) and first.given and not first.opening
    given: s.Items = ()
    if conditioned and chain.relations[:1] and chain.relations[0] in _LAWS:
        first, given = s.Group(first.span, "", first.items), first.given  # type: ignore[attr-defined]
    subjects = _each(at, first) if chain.relations else [at.read(first)]
    members, links, in_law = subjects[:1], list[e.Statement](), False
    for sign, item in zip(chain.relations, chain.members[1:], strict=True):
        if sign in _LAWS or (in_law and laws.is_law(at, item)):
            in_law = True
            item, subjects = _unscaled(at, item, subjects)
            links += [
                statement
                for subject in subjects
                for statement in laws.law_of(at, subject, item, given, s.unbracketed(first))
            ]
            if sign in ("iid", "ind"):
                identical = sign == "iid" and _is_shared(links[-1], subjects)
                links.append(e.Independent(tuple(map(at.current, subjects)), identical=identical))
        elif sign == "in":
            links += [statement for subject in subjects for statement in _membership(at, subject, item)]
        elif sign == "=" and isinstance(item, s.Terms) and "±" in item.signs and item is chain.members[-1]:
            links += [_either_sign(at, subject, item) for subject in subjects]
        else:
            item, has_constant = proportions.without_constant(at, item)
            following = _each(at, item)
            links += [
                _link(at, chain, sign, had_constant or has_constant, *pair) for pair in product(subjects, following)
            ]
            members.append(following[0])
            subjects, had_constant = following, has_constant
    conditions = [brackets.indicator(at, condition) for condition in chain.where]
    return list(map(at.current, members)), [_restricted(link, conditions, chain.span) for link in links]


def _is_shared(law: Any, subjects: list[e.Expression]) -> bool:
    """Whether the law is the same for each index: authors write i.i.d. even over N(μ_i, σ²)."""
    return not any(part.free_indices for part in law.args[1:])


def _restricted(link: e.Statement, conditions: list[e.Expression], span: s.Span) -> e.Statement:
    if not conditions:
        return link
    if not isinstance(link, e.Relation) or link.operator not in ("=", "<=", ">="):
        raise span.error(
            "only an equation or a weak inequality can be restricted to some indices", "", UnsupportedError
        )
    weight = reduce(e.Multiply, conditions)
    left, right = (side if arithmetic.is_zero(side) else e.Multiply(weight, side) for side in (link.left, link.right))
    return e.Relation(left, link.operator, right)


def _subjects(at: Elaborator, item: s.Syntax) -> list[e.Expression]:
    """The values that a property is said of. A letter that is only ever called is a function."""
    reference, scope = plain_reference(item), at.scope
    if not reference or reference.name in scope.forms or scope.is_defined(reference.name):
        return _each(at, item)
    if reference.name in scope.maps or (
        reference.letter.stem in customs.FUNCTIONS and scope.has("called", reference.name)
    ):
        bracket = scope.signatures.get(reference.name) or s.Group(item.span, "(", (item,))
        values = at.sizes.axes(scope.maps[reference.name].values) if reference.name in scope.maps else (None, None)
        return [undefined.function_symbol(at, reference, bracket, values)]
    return _each(at, item)


def statements_of(at: Elaborator, clause: s.Syntax) -> list[e.Statement]:
    if isinstance(clause, s.Property):
        if (found := independence.in_words(at, clause)) is not None:
            return found
        return properties_of(at, clause, [value for subject in clause.subjects for value in _subjects(at, subject)])
    if not isinstance(clause, s.Chain) or not clause.relations:
        raise clause.span.error(
            "this states nothing", r"Give an equation, an inequality, or a shape as in x \in \mathbb{R}^n."
        )
    if "approx" in clause.relations:
        raise clause.span.error("an approximation cannot be assumed", "", UnsupportedError)
    links = chain_of(at, clause)[1]
    spectra.refuse_rising_order(links, clause.span)
    return links
