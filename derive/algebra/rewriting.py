"""Simplify and expand expressions."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

from derive import expressions as e
from derive.algebra.indices.vectorising import without_sums
from derive.algebra.terms.arithmetic import add, multiply
from derive.algebra.terms.atoms import Atom, Expectation, Inner, Sum, Term, Total, chained
from derive.algebra.terms.blocks import spread_over_blocks
from derive.algebra.terms.distributing import Distributor
from derive.algebra.terms.identities import with_identities
from derive.algebra.terms.operations import mapped
from derive.algebra.terms.orienting import as_written, oriented
from derive.algebra.terms.reading import Reader
from derive.algebra.terms.rebuilding import bottom_up, entry, inside, reindexed, rewritten, summed
from derive.algebra.terms.replacing import Rule, replaced
from derive.algebra.terms.tidying import Tidier, over_one_denominator
from derive.algebra.terms.writing import write
from derive.expressions import Context, Expression, Named, Statement, Symbol
from derive.expressions.building import as_expression

MOST_TERMS = 2000
Item = TypeVar("Item", Expression, e.Relation)


def context_with(item: e.Node, given: Iterable[Statement] = ()) -> Context:
    return e.context_of(item) | Context(hypotheses=tuple(given))


def symbol_in(context: Context, symbol: Symbol | str) -> Symbol:
    return context.symbol(e.names.checked_name(symbol)) if isinstance(symbol, str) else symbol


def unfolded(item: Item, hides: Callable[[e.Node], bool]) -> Item:
    """With those definitions and brackets opened that hide something."""
    done: dict[int, Any] = {}

    def visit(part: Any) -> Any:
        if id(part) not in done and isinstance(part, Named | e.Bracket):
            done[id(part)] = visit(part.body) if hides(part) else part
        elif id(part) not in done:
            done[id(part)] = part.map_children(visit)
        return done[id(part)]

    return visit(item)


def opened(item: Item, symbol: Symbol) -> Item:
    return unfolded(item, lambda part: symbol in part.symbols)


def simplify(expression: Expression, given: Iterable[Statement] = ()) -> Expression:
    """The shortest form found, by collecting, cancelling and taking out common factors. Definitions stay whole."""
    expression = as_expression(expression)
    context = context_with(expression, given)
    read = Reader(context.hypotheses)
    term, tidy = read(e.unfold(expression, e.Bracket)), Tidier(read.equations(), name_functions=False)
    short = tidy(term)
    shortest = min(short, tidy(over_one_denominator(short)), key=lambda candidate: candidate.size)
    return e.declared(write(oriented(shortest, as_written(term), keep_order=True)), context)


def one_fraction(expression: Expression) -> Expression:
    """Sums of fractions over a common denominator."""
    context = e.context_of(expression)
    term = over_one_denominator(Reader(context.hypotheses)(e.unfold(expression, e.Bracket)))
    return e.declared(write(term), context)


def distributor(around: Symbol | None) -> Distributor:
    if around is None:
        return Distributor(MOST_TERMS)
    return Distributor(
        MOST_TERMS,
        whole=lambda atom: around not in atom.symbols,
        group=lambda term: id(term) if around in term.symbols else None,
    )


def expand(
    expression: Expression,
    around: Symbol | str | None = None,
    *,
    keep: Sequence[Expression] = (),
    given: Iterable[Statement] = (),
) -> Expression:
    """Multiply out products, powers, norms and inner products, and take ∑ and 𝔼 term by term.

    Definitions, brackets and the parts to `keep` stay whole. So does all that is free of `around`:
    ‖X(θ + v) − y‖² around v is ‖Xθ − y‖² + 2⟨Xθ − y, Xv⟩ + ‖Xv‖².
    """
    expression = as_expression(expression)
    context = context_with(expression, given)
    read = Reader(context.hypotheses)
    symbol = None if around is None else symbol_in(context, around)
    shields = {part: e.Bracket(part) for part in keep}
    term = read(e.substitute(expression if symbol is None else opened(expression, symbol), shields))
    if keep:
        rules = [(read(part), read(shield)) for part, shield in shields.items()]
        term = bottom_up(term, lambda part: replaced(part, rules))
    result = write(add(distributor(symbol)(term), term.axes))
    return e.declared(e.substitute(result, {shield: part for part, shield in shields.items()}), context)


def linearity(expression: Expression, given: Iterable[Statement] = ()) -> Expression:
    """Take ∑ and 𝔼 term by term, and constants out of them, but multiply nothing out."""
    context = context_with(expression, given)

    def split(atom: Atom) -> Term | None:
        if not isinstance(atom, Sum | Expectation):
            return None
        body = rewritten(atom.parts[0], split)
        pieces = Distributor(MOST_TERMS, deep=False, whole=lambda inner: inner is not body.only)(body)
        return add([inside(atom, lambda _, piece=piece: piece) for piece in pieces], atom.axes)  # type: ignore[misc]

    term = Reader(context.hypotheses)(expression)
    for _ in range(term.size):
        term, before = rewritten(term, split), term
        if term.key == before.key:
            break
    return e.declared(write(term), context)


def regroup(expression: Expression, around: Symbol | str) -> Expression:
    """In each sum, bracket the terms that are free of a symbol: ‖X(θ + v) − y‖² is ‖(Xθ − y) + Xv‖²."""
    context = e.context_of(expression)
    symbol, read = symbol_in(context, around), Reader(context.hypotheses)
    distribute = distributor(symbol)

    def bracketed(part: Term) -> Term:
        if symbol not in part.symbols or not part.chain:
            return mapped(part, lambda atom: inside(atom, bracketed) if symbol in atom.symbols else atom.term)
        pieces = distribute.regrouped(distribute(part))
        shield = pieces[0].only and isinstance(pieces[0].only, Total) and symbol not in pieces[0].symbols
        return add([read(e.Bracket(write(pieces[0]))), *pieces[1:]]) if shield else part

    return e.declared(write(bracketed(read(opened(expression, symbol)))), context)


def in_sums(expression: Expression, index: e.Index) -> Expression:
    """Write inner products and squared norms along the index's axis as sums over it: xᵀy is ∑ᵢ xᵢyᵢ."""
    context = e.context_of(expression)

    def spelt_out(atom: Atom) -> Term | None:
        if not isinstance(atom, Inner) or atom.parts[0].cols is not None or index in atom.indices:
            return None
        joints = [at for at, link in enumerate(atom.links) if link.axes[0] == index.size]
        if not joints:
            return None
        halves = chained(atom.links[: joints[0]], None).T, chained(atom.links[joints[0] :], None)
        return summed(multiply(*(entry(half, index, None) for half in halves)), index)

    return e.declared(write(rewritten(Reader(context.hypotheses)(expression), spelt_out)), context)


def multiply_blocks(expression: Expression, index: e.Index | None = None) -> Expression:
    """Multiply block matrices out: [𝟏, x]ᵀy is [𝟏ᵀy; xᵀy], or with an index [∑yᵢ; ∑xᵢyᵢ]."""
    context = e.context_of(expression)
    product = e.declared(write(bottom_up(Reader(context.hypotheses)(expression), spread_over_blocks)), context)
    return product if index is None else in_sums(product, index)


def naming_rules(names: Iterable[Named], read: Reader, term: Term) -> list[Rule]:
    """Rules that write the meanings of definitions by their names, also at the indices that a term uses."""
    indices = list(dict.fromkeys(index for atom in term.walk() for index in sorted(atom.indices, key=str)))
    rules = []
    for named in names:
        whole = e.unfold(named.body, Named)
        as_defined = {without_sums(part): part for part in named.body.walk() if isinstance(part, Named)}
        in_matrices = e.substitute(without_sums(named.body), as_defined)
        for meaning in dict.fromkeys((named.body, in_matrices, whole, without_sums(whole))):
            plain = read(meaning)
            named_functions = bottom_up(plain, lambda part: with_identities(part, name_functions=True))
            found = [(left, read(named)) for left in {plain.key: plain, named_functions.key: named_functions}.values()]
            for old in named.free_indices:
                others = [new for new in indices if new.size == old.size and new not in named.free_indices]
                found += [(reindexed(a, old, new), reindexed(b, old, new)) for a, b in found for new in others]
            if named.cols is None and named.rows is not None and not named.free_indices:
                places = [index for index in indices if index.size == named.rows]
                found += [(entry(a, place, None), entry(b, place, None)) for a, b in found for place in places]
            rules += [(left, right) for left, right in found if left.size > 2 and not left.is_constant]
    return sorted(rules, key=lambda rule: rule[0].size)


def with_names(term: Term, names: Iterable[Named], read: Reader) -> Term:
    """A name comes after those that its definition uses, lest it take their meanings apart."""
    for _, alike in groupby(sorted(names, key=_depth), key=_depth):
        if rules := naming_rules(alike, read, term):
            term = bottom_up(term, partial(replaced, rules=rules))
    return term


def _depth(named: Named) -> int:
    return len({part for part in named.body.walk() if isinstance(part, Named)})


def fold(expression: Expression, *names: Named) -> Expression:
    """Write the meanings of these definitions by their names."""
    context = e.context_of(expression, *names)
    read = Reader(context.hypotheses)
    return e.declared(write(with_names(read(expression), names, read)), context)
