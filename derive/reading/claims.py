"""Read one formula under a list of givens."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import sympy

from derive import expressions as e
from derive.binding import customs
from derive.binding.heads import listing_of, range_of
from derive.binding.references import index_name, plain_reference
from derive.binding.scope import Key, Scope
from derive.binding.usage import names_in, usage_of
from derive.elaboration.readings import Reading, readings_of
from derive.errors import InputError, UnsupportedError
from derive.printing import label_of
from derive.reading.stock import from_sympy
from derive.tex import syntax as s
from derive.tex.clauses import clauses
from derive.tex.source import Source, fault_of

Given = Iterable[str | e.Node | e.Context] | str | e.Context
_INTRODUCES_GIVEN = re.compile(r"(where|with|if|when|whenever|given|provided( that)?|for( all| any| each| every)?|∀)")
_JOINS = re.compile(r"and|let|so|then|hence|thus|(by|since|because|using|as|from)\b.*|\(.*\)")


def _restricts(clause: s.Syntax) -> bool:
    """Whether a clause such as i ≠ j could only narrow the free indices."""
    if not isinstance(clause, s.Chain) or not set(clause.relations) <= {"=", "!=", "<", "<=", ">", ">="}:
        return False
    names = set(map(index_name, clause.members))
    return (
        len(names) > 1 and names <= customs.INDICES and bool(customs.PLAIN_INDICES & names or "!=" in clause.relations)
    )


def _is_condition(clause: s.Chain, main: list[s.Syntax]) -> bool:
    """Whether a clause after a claim only bounds one of its letters, as the end of `x^2 > 0, \\quad x \\neq 0` does."""
    letters = [member for member in clause.members if not isinstance(member, s.Numeral)]
    is_bound = bool(clause.relations) and set(clause.relations) <= {"!=", "<", "<=", ">", ">="}
    known = frozenset[str]().union(*map(names_in, main))
    return is_bound and all((found := plain_reference(each)) and found.name in known for each in letters)


def _sorted(latex: str, is_given: bool = False) -> tuple[list[s.Syntax], list[s.Syntax], list[s.Chain]]:
    """The main clauses, those given after 'where' or before ⇒, and restrictions with nothing to apply to."""
    if not isinstance(latex, str):
        raise InputError(f"{latex!r} is not LaTeX; pass a string")
    main, given, restrictions = list[s.Syntax](), list[s.Syntax](), list[s.Chain]()
    target = main
    for clause in clauses(latex):
        if unread := s.unread_in(clause):
            raise unread.error.with_traceback(None)
        if isinstance(clause, s.Remark):
            words = clause.words.strip(" ,.").lower()
            if words == "⇒" and main and not given:
                given, main = main, []
                target = main
            elif _INTRODUCES_GIVEN.fullmatch(words):
                target = given
            elif not _JOINS.fullmatch(words) or re.search(r"\b(if|when|for|assum\w+|only)\b", words):
                hint = "Give each condition as a formula of its own, and check one implication at a time."
                raise clause.span.error("these words are not understood", hint, UnsupportedError)
        elif _restricts(clause) and (main or is_given):
            restrictions.append(clause)  # type: ignore[arg-type]
        elif (
            isinstance(clause, s.Chain)
            and main
            and (range_of(clause) or clause.relations == ("in",) or _is_condition(clause, main))
        ):
            given.append(clause)
        elif target is main or not isinstance(clause, s.Chain) or clause.relations:
            target.append(clause)
    main, restrictions = _restricted(main, restrictions)
    return main, given, restrictions


def _restricted(main: list[s.Syntax], restrictions: list[s.Chain]) -> tuple[list[s.Syntax], list[s.Chain]]:
    """The clauses, each with the restrictions on its own indices; and those that apply to none."""

    def applying(clause: s.Syntax) -> tuple[s.Chain, ...]:
        used = {name for fact, name in usage_of(clause) if fact == "script"}
        return tuple(each for each in restrictions if used >= set(map(index_name, each.members)))

    found = [
        replace(clause, where=clause.where + applying(clause)) if isinstance(clause, s.Chain) else clause
        for clause in main
    ]
    return found, [each for each in restrictions if not any(each in getattr(clause, "where", ()) for clause in found)]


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


def _prepared(latex: str, given: Given) -> tuple[s.Items, Scope]:
    entries = _entries(given)
    main, facts, restrictions = _sorted(latex)
    for text in entries:
        if isinstance(text, str):
            stated, conditions, loose = _sorted(text, is_given=True)
            facts += stated + conditions
            restrictions += loose
    if not main:
        raise s.Span(Source(latex), 0, len(latex)).error("there is no formula here")
    main, restrictions = _restricted(main, restrictions)
    facts += restrictions
    nodes = [entry for entry in entries if not isinstance(entry, str)]
    scope = (_scope_of_nodes(nodes) if nodes else Scope()).noting([*facts, *main])
    for clause in sorted(facts, key=_order):
        scope = scope.add(clause)
    return tuple(main), scope


def _built_claim(claim: Any, given: Given) -> Reading:
    claim = from_sympy(claim) if isinstance(claim, sympy.Basic) and not isinstance(claim, e.Node) else claim
    if not isinstance(claim, e.Statement):
        raise InputError(f"{claim!r} is not a claim; pass LaTeX, or a relation built with derive.relation")
    context = e.context_of(claim)
    if entries := _entries(given):
        # Only the givens need reading, so any formula will do.
        items, scope = _prepared("0", [context, *entries])
        context = next(readings_of(items, scope)).context
        if defined := {named.name for named in context.definitions} & {symbol.name for symbol in claim.symbols}:
            raise InputError(f"{min(defined)} is a symbol in the claim, and cannot be defined apart from it")
    return Reading((e.declared(claim, context),), context)


def readings_of_claim(latex: str | sympy.Basic, given: Given = ()) -> Iterator[Reading]:
    """The plausible readings of a claim, best first.

    Raises ShapeError only if the claim's own shapes clash under every reading, and otherwise another InputError.
    """
    if not isinstance(latex, str):
        yield _built_claim(latex, given)
        return
    items, scope = _prepared(latex, given)
    for reading in readings_of(items, scope):
        if not reading.links or any(isinstance(item, s.Chain) and not item.relations for item in items):
            raise items[0].span.error(
                "this claims nothing", "A claim is an equation, an inequality or a chain of them."
            )
        yield reading


def read_claim(latex: str | sympy.Basic, given: Given = ()) -> tuple[Reading, ...]:
    return tuple(readings_of_claim(latex, given))


def _only(items: s.Items, scope: Scope) -> tuple[Any, Reading]:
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
    return _only(*_prepared(latex, given))[0]


@dataclass(frozen=True)
class ReadExpression:
    expression: e.Expression
    notes: tuple[str, ...]  # the shapes that were inferred, and each choice between readings


def read_expression(latex: str, given: Given = ()) -> ReadExpression:
    """A loss or any other value, alone or with a name, as in `L(w) = …`."""
    match clauses(latex) if isinstance(latex, str) else ():
        case (s.Chain(members=(name, _), relations=("=" | ":=",)) as chain,) if Scope().definable(chain):
            latex, given = name.span.text, [*_entries(given), latex]
    value, reading = _only(*_prepared(latex, given))
    if not isinstance(value, e.Expression):
        raise InputError(f"{value} is a statement, not a loss; to check it, use: chalkproof check --claim")
    return ReadExpression(value, tuple(filter(None, reading.note.split("; "))))
