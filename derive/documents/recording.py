"""Enter declarations, definitions and suppositions in the ledger. What cannot be read is entered as a remark."""

from collections.abc import Iterable
from dataclasses import replace

from derive.binding import customs
from derive.binding.heads import listing_of, range_of
from derive.binding.references import letters_of, plain_reference
from derive.binding.scope import Scope
from derive.binding.usage import names_in
from derive.documents import forms, prose
from derive.documents.ledger import Ledger, Sort, key_of
from derive.documents.prose import Cue
from derive.documents.roles import LAWS, Plan
from derive.documents.statements import Statement
from derive.elaboration.readings import RUNNING_TEXT, readings_of
from derive.errors import InputError, UnsupportedError
from derive.tex import syntax as s

_BOUNDS = ("<", "<=", ">", ">=", "!=")


def subjects_of(item: s.Syntax) -> set[str]:
    """The names on the left of a declaration or a law."""
    scope, parts = Scope().noting([item]), item.items if isinstance(item, s.Group) and not item.opening else (item,)
    cells = [cell for part in parts for cell in (part.children if isinstance(part, s.Table) else (part,))]
    heads = (plain_reference(s.factors_of(getattr(cell, "template", cell))[0]) for cell in cells)
    return {found.split(scope.is_index).name for found in heads if found}


def _extent(statement: Statement, otherwise: str = "") -> str:
    """What a sentence with "if" concludes in passing is of that case alone."""
    is_of_case = statement.cue is Cue.CONCLUDES and not statement.display and prose.starts_case(statement.words)
    return "sentence" if statement.cue is Cue.RESTRICTS or is_of_case else otherwise


def fault_in(statement: Statement, clause: s.Syntax, ledger: Ledger, holes: bool = True) -> InputError | None:
    """Why a clause cannot be read here. The shapes that reading it settles are kept."""
    error = unread.error if (unread := s.unread_in(clause)) else None
    if error is None:
        try:
            scope = ledger.scope(
                [clause], [fact for fact in ledger.about(names_in(clause), Sort.DEFINITION) if fact.is_function]
            )
            reading = next(readings_of((clause,), scope, RUNNING_TEXT))
            error = next((doubt.error for doubt in reading.doubts if doubt.is_hole and holes), None)
            ledger.settle(reading.kinds)
        except InputError as raised:
            error = raised.with_traceback(None)
    if error and statement.given:
        raise InputError(f"cannot read what is given: {error}")
    return error


def suppose(statement: Statement, clause: s.Chain | s.Property, ledger: Ledger) -> InputError | None:
    """A law, a bound or another property."""
    relation = clause.relations[0] if isinstance(clause, s.Chain) else ""
    key: tuple = (relation, clause)
    if relation in _BOUNDS:
        subjects = set(names_in(clause))
        key = ("bound", *clause.children)  # of "λ > 0 shrinks, and λ < 0 makes no sense", only one holds at a time
    elif isinstance(clause, s.Property):
        subjects = set[str]().union(*map(subjects_of, clause.subjects))
    elif relation in LAWS or relation == "in":
        subjects = subjects_of(clause.members[0])
        key = (relation in LAWS, clause.members[0])
    else:
        subjects = set(names_in(clause if relation == "perp" else clause.members[0]))
    error = fault_in(statement, clause, ledger)
    if relation in LAWS and (other := prose.OTHER_LAWS.search(statement.words)):
        error = clause.span.error(f"chalkproof does not know the {other[0]} law", "", UnsupportedError)
    if error:
        ledger.add(Sort.REMARK, clause, subjects, extent=_extent(statement, "section"))
    else:
        left = clause.children[0]
        if relation == ">" and isinstance(left, s.Name) and left.stem in customs.CONSTANTS and not left.font:
            ledger.kinds.setdefault((left.stem, ""), "scalar")
        is_case = relation in _BOUNDS and statement.cue is not Cue.SUPPOSES and ledger.binding(key)
        extent = "sentence" if is_case else _extent(statement, "section" * (relation in _BOUNDS))
        ledger.add(Sort.PROPERTY, clause, subjects, key, extent, given=statement.given)
    return error


def constrain(statement: Statement, link: s.Chain, ledger: Ledger) -> InputError | None:
    if error := fault_in(statement, link, ledger):
        ledger.add(Sort.REMARK, link, names_in(link) - customs.INDICES, extent=_extent(statement, "paragraph"))
    else:
        is_standing = bool(prose.STANDS.search(statement.words))
        ledger.add(Sort.EQUATION, link, names_in(link), extent=_extent(statement, "section" * is_standing))
    return error


def exemplify(statement: Statement, plan: Plan, ledger: Ledger) -> None:
    assert plan.definition
    name, key = plan.definition.reference.name, key_of(plan.definition)
    ledger.add(Sort.VALUE, plan.link, {name}, ("value", *key), claimed=statement.cue not in (Cue.SUPPOSES, Cue.DEFINES))
    if statement.cue is not Cue.NONE or statement.display:
        ledger.add(Sort.DEFINITION, plan.link, {name}, key, "sentence")


def declare(statement: Statement, link: s.Chain, ledger: Ledger) -> None:
    left = link.members[0]
    for subject in left.items if isinstance(left, s.Group) and not (left.opening or left.given) else (left,):
        single, names = replace(link, members=(subject, link.members[1])), subjects_of(subject)
        if range_of(link) and not isinstance(subject, s.Sub | s.Sup):
            continue  # the range of an index, which its sums repeat
        try:
            scope = Scope().add(single)
        except InputError:
            if statement.given:
                raise
            continue
        for key in (*scope.declarations, *((name, "()") for name in scope.maps)):
            is_afresh = len(statement.clause.children) == 2 and not statement.is_aside
            if is_afresh and any(not ledger.is_near(fact) for fact in ledger.about({key[0]}, Sort.DEFINITION)):
                ledger.forget(key[0], Sort.DEFINITION, Sort.PROPERTY, Sort.REMARK)
            ledger.add(Sort.DECLARATION, single, names, ("declared", *key), given=statement.given)
        if names and not (scope.declarations or scope.maps):
            suppose(statement, single, ledger)


def define(statement: Statement, plan: Plan, ledger: Ledger) -> InputError | None:
    """A new binding ends the old one, and all that was said with it."""
    link, listing = plan.link, listing_of(plan.link)
    extent = "" if link.relations == (":=",) and statement.display else _extent(statement)
    names = {plan.definition.reference.name} if plan.definition else subjects_of(link.members[0])
    key = key_of(plan.definition) if plan.definition and not listing else ("listed", link.members[0])
    if statement.implied and ledger.binding(key):
        extent = "sentence"  # a quoted rule, such as x ∼ … ⇒ y = Ax + b ∼ …, has letters of its own
    old = None if extent else ledger.binding(key)
    ledger.drop(
        lambda fact: (
            fact is old or bool(old and fact.sort in (Sort.EQUATION, Sort.STATED, Sort.RULE) and names & fact.names)
        )
    )
    body = link.members[1]
    used = ledger.reach([body]) if not (listing or extent or key[-1] is not None or key[1]) else set()
    ledger.drop(  # what would make it circular
        lambda fact: fact.sort is Sort.DEFINITION and bool(fact.subjects & used and names & fact.names - fact.subjects)
    )
    is_data = isinstance(s.untransposed(body)[0], s.Table | s.Group) and any(
        s.is_mark(part, "…") for part in body.walk()
    )
    error = None if listing else fault_in(statement, s.Chain(body.span, (body,)), ledger, holes=is_data)
    if error and not is_data:
        ledger.add(Sort.REMARK, link, names, key, extent or "section")
    elif not error:
        for name in names if not extent else ():
            ledger.forget(name, Sort.REMARK)
        if prose.FACTORISES.search(f"{statement.words} {statement.after}"):  # its factors are of a special kind
            ledger.add(Sort.REMARK, link, names_in(body), extent="section")
            for factor, words in _kinds_of_factors(body, f"{statement.words} {statement.after}"):
                said = s.Property(link.span, (factor,), words)
                ledger.add(Sort.PROPERTY, said, subjects_of(factor), (words, (factor,)), "section")
        members = {listing.reference.name} if listing else set()
        ledger.add(Sort.DEFINITION, link, names | members, key, extent, given=statement.given)
    return error


def _kinds_of_factors(product: s.Syntax, sentence: str) -> Iterable[tuple[s.Syntax, str]]:
    """What the name of a factorisation says of each factor, in its thin form as in its full one."""
    factors = [s.untransposed(each) for each in s.factors_of(product)]
    for name, kinds in prose.FACTORS.items():
        fits = len(kinds) == len(factors) and all(plain_reference(factor) for factor, _ in factors)
        if fits and name.search(sentence) and factors[-1][1] == (len(kinds) == 3):
            return [(factor, kind) for (factor, _), kind in zip(factors, kinds, strict=True) if kind]
    return ()


def note_rule(statement: Statement, rule: s.Chain, ledger: Ledger, failed: bool) -> None:
    """An equation that later steps may put in."""
    old, new = rule.members
    is_circular = old in new.walk() or bool(subjects_of(old) & names_in(new) and not forms.is_of_chance(old))
    is_defined = any(fact.clause.children == rule.members for fact in ledger.having(Sort.DEFINITION))
    is_case = any(fact.is_brief and fact.names & names_in(old) for fact in ledger.having(Sort.PROPERTY))
    if not (is_circular or is_defined or is_case or forms.is_constant(old) or s.unread_in(rule)):
        ledger.add(
            Sort.RULE,
            rule,
            (),
            ("rule", old),
            "sentence" * prose.has_cases(statement.words) or _extent(statement),
            failed=failed,
        )


def note_covariances(clause: s.Syntax, ledger: Ledger) -> None:
    """A Gaussian has no value unless its covariance is symmetric."""
    for matrix in _covariances(clause):
        subject = clause.children[0]
        if (
            getattr(clause, "relations", ())[:1] == ("~",)
            and isinstance(subject, s.Name)
            and subject.stem.islower()
            and not subject.accents
        ):
            ledger.kinds.setdefault((subject.stem, ""), "vector")
        symmetry = s.Property(matrix.span, (matrix,), "symmetric")
        ledger.add(Sort.PROPERTY, symmetry, subjects_of(matrix), ("symmetric", (matrix,)))


def _covariances(clause: s.Syntax) -> Iterable[s.Syntax]:
    for head, bracket in forms.calls_in(clause):
        if s.stem_of(head) in customs.NORMAL and len(bracket.children) in (2, 3):
            capitals = [each for each in letters_of(bracket.children[-1]) if each.letter.stem[0].isupper()]
            if len(capitals) == 1 and capitals[0].letter.stem not in (*customs.IDENTITY, *customs.COUNTS):
                yield capitals[0].syntax
