"""Read one formula under a list of givens."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import sympy

from derive import expressions as e
from derive.binding.heads import listing_of, range_of
from derive.binding.references import plain_reference
from derive.binding.scope import Key, Scope
from derive.elaboration.context import Doubt
from derive.elaboration.readings import Reading, readings_of
from derive.errors import InputError, UnsupportedError
from derive.printing import label_of
from derive.reading.sorting import outside_domains, restricted, sorted_clauses, take_definitions, within_ranges
from derive.reading.stock import from_sympy
from derive.tex import syntax as s
from derive.tex.clauses import clauses
from derive.tex.lexemes import lexed
from derive.tex.source import Source, fault_of

Given = Iterable[str | e.Node | e.Context] | str | e.Context


def _built_key(node: e.Symbol | e.Named) -> Key:
    is_function = isinstance(node, e.Named) and not all(isinstance(argument, e.Index) for argument in node.arguments)
    label = re.sub(r"#(\d)", lambda slot: "ijk"[int(slot[1]) - 1 :][:1] or "l", label_of(node))
    found = clauses(label)
    head = s.factors_of(found[0].members[0])[0] if found and isinstance(found[0], s.Chain) else None
    reference = plain_reference(head) if head else None
    if reference is None:
        return node.name, "()" * is_function
    reference = reference.split("ijk".__contains__ if "#" in label_of(node) and not is_function else lambda _: False)
    return reference.name, "()" if is_function else reference.form


def _scope_of_nodes(nodes: list[Any]) -> Scope:
    context = e.Context()
    for node in nodes:
        if isinstance(node, e.Context):
            context |= node
        elif isinstance(node, e.Node):
            facts = (node,) if isinstance(node, e.Statement) else ()
            context |= e.context_of(node) | e.Context((), facts, (node,) if isinstance(node, e.Named) else ())
        else:
            raise InputError(f"{node!r} cannot be given; pass LaTeX, a symbol or a statement")
    names = {_built_key(node): node for node in (*context.symbols, *context.definitions)}
    sizes = frozenset(symbol.name for symbol in e.size_symbols(*context.symbols, *context.hypotheses))
    return Scope(built=context, built_names=names, sizes=sizes)


def _order(clause: s.Syntax) -> int:
    """Shapes come first, and listings last, since they mean less if their members are defined."""
    if not isinstance(clause, s.Chain) or len(clause.members) < 2:
        return 1
    return 0 if clause.relations == ("in",) else 2 if listing_of(clause) else 1


def _entries(given: Given) -> list[Any]:
    entries = list(given) if isinstance(given, Iterable) and not isinstance(given, str | sympy.Basic) else [given]
    is_stock = [isinstance(entry, sympy.Basic) and not isinstance(entry, e.Node) for entry in entries]
    return [from_sympy(entry) if stock else entry for entry, stock in zip(entries, is_stock, strict=True)]


def _scope_of(facts: list[s.Syntax], start: Scope) -> Scope:
    for clause in sorted(facts, key=_order):
        start = start.add(clause)
    return start


def _prepared(latex: str, given: Given) -> tuple[s.Items, Scope, list[InputError]]:
    """The main clauses, their scope, and what was given but could not be used in full."""
    entries = _entries(given)
    claim = sorted_clauses(latex)
    if not claim.main:
        raise s.Span(Source(latex), 0, len(latex)).error("there is no formula here")
    givens = [sorted_clauses(text, is_given=True) for text in entries if isinstance(text, str)]
    facts = [fact for each in givens for fact in (*each.main, *each.conditions)]
    if all(isinstance(entry, str) for entry in entries):
        take_definitions(claim, facts)
    facts = [*claim.conditions, *facts]
    main, loose = restricted(claim.main, [fact for each in (claim, *givens) for fact in each.restrictions])
    facts, loose = restricted(facts, loose)
    for each in givens:
        if error := outside_domains(each, [*main, *facts]):
            raise error
    nodes = [entry for entry in entries if not isinstance(entry, str)]
    start = (_scope_of_nodes(nodes) if nodes else Scope()).noting([*facts, *loose, *main])
    if _ranges(facts):
        # A range beside a formula is about that formula, and one that is given alone is about them all.
        shapes = _scope_of([fact for fact in facts if not _order(fact)], start)
        alone = [stated for each in givens for stated in _ranges(each.main)]
        main = [within_ranges(clause, _ranges(claim.conditions) + alone, shapes) for clause in main]
        facts = [within_ranges(fact, _ranges(claim.conditions) + alone, shapes) for fact in claim.conditions] + [
            within_ranges(fact, _ranges(each.conditions) or alone, shapes)
            for each in givens
            for fact in (*each.main, *each.conditions)
        ]
    return (
        tuple(main),
        _scope_of([*facts, *loose], start),
        [error for each in (claim, *givens) for error in each.unused],
    )


def _ranges(facts: list[s.Syntax]) -> list[s.Chain]:
    return [fact for fact in facts if isinstance(fact, s.Chain) and range_of(fact)]


def _doubting(reading: Reading, unused: list[InputError]) -> Reading:
    return replace(reading, doubts=(*reading.doubts, *(Doubt(error, False) for error in unused)))


def _built_claim(claim: Any, given: Given) -> Reading:
    claim = from_sympy(claim) if isinstance(claim, sympy.Basic) and not isinstance(claim, e.Node) else claim
    if not isinstance(claim, e.Statement):
        raise InputError(f"{claim!r} is not a claim; pass LaTeX, or a relation built with derive.relation")
    context = e.context_of(claim)
    unused: list[InputError] = []
    if entries := _entries(given):
        # Only the givens need reading, so any formula will do.
        items, scope, unused = _prepared("0", [context, *entries])
        context = next(readings_of(items, scope)).context
        if defined := {named.name for named in context.definitions} & {symbol.name for symbol in claim.symbols}:
            raise InputError(f"{min(defined)} is a symbol in the claim, and cannot be defined apart from it")
    return _doubting(Reading((e.declared(claim, context),), context), unused)


def readings_of_claim(latex: str | sympy.Basic, given: Given = ()) -> Iterator[Reading]:
    """The plausible readings of a claim, best first.

    Raises ShapeError only if the claim's own shapes clash under every reading, and otherwise another InputError.
    """
    if not isinstance(latex, str):
        yield _built_claim(latex, given)
        return
    items, scope, unused = _prepared(latex, given)
    empty = items[0].span.error("this claims nothing", "A claim is an equation, an inequality or a chain of them.")
    if any(isinstance(item, s.Chain) and not item.relations for item in items):
        raise empty
    hint = "Give it as a formula."
    unused += [
        span.error("this note may state a condition", hint, UnsupportedError) for span in lexed(Source(latex)).comments
    ]
    defined = [each.span for each in scope.definitions.values() if each.span.source.text == latex]
    for reading in readings_of(items, scope):
        if not reading.links:
            raise empty
        notes = [reading.note, *(f"{span.text} is given" for span in defined)]
        yield _doubting(replace(reading, note="; ".join(filter(None, notes))), unused)


def read_claim(latex: str | sympy.Basic, given: Given = ()) -> tuple[Reading, ...]:
    return tuple(readings_of_claim(latex, given))


def _only(latex: str, given: Given) -> tuple[Any, Reading]:
    items, scope, unused = _prepared(latex, given)
    if unused:
        raise unused[0]
    reading = next(readings_of(items, scope))
    for doubt in reading.doubts:
        if doubt.is_hole or getattr(fault_of(doubt.error), "code", "") == "approximate":
            raise doubt.error
    is_expression = isinstance(items[0], s.Chain) and not items[0].relations
    found = reading.members if is_expression else reading.links
    if len(found) != 1 or len(items) > 1:
        raise (
            items[0].span.to(items[-1].span).error("one expression or one statement was expected", "Parse each apart.")
        )
    return e.declared(found[0], reading.context), reading


def parse(latex: str, given: Given = ()) -> Any:
    """The expression or the statement that LaTeX stands for, carrying what is given about its letters."""
    return _only(latex, given)[0]


@dataclass(frozen=True)
class ReadExpression:
    expression: e.Expression
    notes: tuple[str, ...]  # the shapes that were inferred, and each choice between readings


def read_expression(latex: str, given: Given = ()) -> ReadExpression:
    """A loss or any other value, alone or with a name, as in `L(w) = …`."""
    match clauses(latex) if isinstance(latex, str) else ():
        case (s.Chain(members=(name, _), relations=("=" | ":=",)) as chain,) if Scope().definable(chain):
            latex, given = name.span.text, [*_entries(given), latex]
    value, reading = _only(latex, given)
    if not isinstance(value, e.Expression):
        raise InputError(f"{value} is a statement, not a loss; to check it, use: chalkproof check --claim")
    return ReadExpression(value, tuple(filter(None, reading.note.split("; "))))
