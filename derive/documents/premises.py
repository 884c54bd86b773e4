"""The facts and the earlier lines that a step may rest on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.binding import customs
from derive.binding.references import index_name, letters_of, plain_reference
from derive.binding.usage import names_in
from derive.documents import forms, prose
from derive.documents.ledger import Fact, Ledger, Sort, definition_in, key_of, reach
from derive.documents.objectives import objectives_for, stationary
from derive.documents.roles import EQUAL, Plan
from derive.documents.statements import Statement
from derive.tex import syntax as s

_MOST_LAWS = 8
_MOST = 4  # equations that are used together


def _is_among(definition: Fact, names: set[str]) -> bool:
    if definition.subjects <= set(customs.COUNTS) and definition.key[1:2] == ("_",):  # Nₖ is not N
        return any(name.partition("_")[0] in definition.subjects for name in names - definition.subjects)
    return bool(definition.subjects & names)


def _needed(items: Sequence[s.Syntax], definitions: Sequence[Fact]) -> list[Fact]:
    """The definitions that a reader would write out: those of functions, and of names that not every side has."""
    sides = [set(names_in(side)) for side in items[0].children]
    premises = set[str]().union(*map(names_in, items[1:]))
    varied = {
        name for item in items for by in forms.derivatives_in(item) for each in by or (item,) for name in names_in(each)
    }
    chosen: list[Fact] = []

    def is_needed(fact: Fact) -> bool:
        having = [side for side in sides if _is_among(fact, side)]
        if len(fact.subjects) > 1 or not having:  # a listing ties two names
            return fact.subjects <= premises.union(*sides)
        if not fact.is_function and any(each.is_function and each.subjects == fact.subjects for each in chosen):
            return False  # E(w), which is what E was short for
        return (
            fact.is_function or len(having) < len(sides) or bool(varied & reach([fact.clause.children[1]], definitions))
        )

    ordered = sorted(definitions, key=lambda fact: (not fact.is_function, -fact.number))
    while fact := next((each for each in ordered if each not in chosen and is_needed(each)), None):
        chosen.append(fact)
        for side in (*sides, premises):
            side |= fact.names if _is_among(fact, side) else set()
    return [fact for fact in definitions if fact in chosen]


def _in_other_font(fact: Fact, items: Sequence[s.Syntax]) -> bool:
    """Whether it defines a plain y, and these formulas have only a bold one."""
    head = plain_reference(fact.clause.children[0])
    if not head or head.letter.font:
        return False
    uses = [each for item in items for each in letters_of(item) if each.name == head.name]
    return bool(uses) and all(each.letter.font in ("bold", "vec") for each in uses)


def _is_arbitrary(fact: Fact, items: Sequence[s.Syntax], ledger: Ledger) -> bool:
    """Whether it fills a declared array with a function of which nothing more is said, as Kᵢⱼ = k(xᵢ, xⱼ) does."""
    head, *rest = s.factors_of(fact.clause.children[-1])
    if not (isinstance(head, s.Name) and len(rest) == 1 and s.bracket_of(rest[0]) and len(rest[0].children) > 1):
        return False
    is_used = any(
        head == other or any(forms.derivatives_in(item)) for item in items for other, _ in forms.calls_in(item)
    )
    is_defined = any(each.is_function for each in ledger.about({head.stem}, Sort.DEFINITION))
    return (
        len(head.stem) == 1
        and bool(ledger.about(fact.subjects, Sort.DECLARATION))
        and not (is_used or is_defined or fact.is_function)
    )


def _is_geometric(fact: Fact, plan: Plan, ledger: Ledger) -> bool:
    """Whether it is a u ⊥ v just before a step with norms or inner products."""
    has_lengths = any(isinstance(part, s.Group) and part.opening in ("‖", "⟨") for part in plan.link.walk())
    is_plain = getattr(fact.clause, "relations", ()) == ("perp",) and all(map(plain_reference, fact.clause.children))
    return is_plain and has_lengths and ledger.is_near(fact)


def lasting_facts(plan: Plan, premises: Sequence[Fact], ledger: Ledger, fully: bool = False) -> list[Fact]:
    """The definitions and properties that a link and its premises need, or `fully` all that bear on them."""
    own = {name for fact in premises if fact.sort in (Sort.DEFINITION, Sort.VALUE) for name in fact.subjects}
    own |= forms.solved_names(plan.definition.reference) if plan.solves and plan.definition else set()
    items = [plan.link, *(fact.clause for fact in premises)]
    definitions = [fact for fact in ledger.having(Sort.DEFINITION) if not fact.subjects & own]
    called = [fact.clause for fact in ledger.about(names_in(plan.link), Sort.DEFINITION) if fact.is_function]
    definitions = [fact for fact in definitions if not _in_other_font(fact, [*items, *called])]
    definitions = [fact for fact in definitions if not _is_arbitrary(fact, items, ledger)]
    written = set[str]().union(*map(names_in, items))
    definitions = [
        fact for fact in definitions if fact.is_function or fact.subjects & written or ledger.is_current(fact)
    ]
    needed = _needed(items, definitions)
    is_wide = fully or ledger.is_of_chance(plan.link)
    definitions = [fact for fact in definitions if fact in needed or (is_wide and ledger.is_current(fact))]
    names = reach(items, definitions)
    # Algebra does not depend on how its letters are distributed.
    is_of_chance = any(
        map(ledger.is_of_chance, (*items, *(fact.clause for fact in definitions if fact.subjects & names)))
    )
    for _ in range(2):
        about = [fact for fact in ledger.about(names, Sort.PROPERTY) if fact not in premises]
        laws = [fact for fact in about if ledger.is_of_chance(fact.clause) and not _is_geometric(fact, plan, ledger)]
        recent = [fact for fact in laws if is_of_chance and ledger.is_current(fact)][-_MOST_LAWS:]
        properties = [fact for fact in about if fact not in laws or fact in recent or fact.given]
        names = reach([*items, *(fact.clause for fact in properties)], definitions)
    return [*(fact for fact in ledger.about(names, Sort.DEFINITION) if fact in definitions), *properties, *premises]


def _identified(link: s.Chain, premises: list[Fact], ledger: Ledger) -> Iterator[Fact]:
    """ŵ and w* are the w of the premises."""
    stated = ledger.reach(fact.clause for fact in premises)
    own = {reference.name for reference in letters_of(link.members[0])}
    defined = set[str]().union(*(fact.subjects for fact in ledger.having(Sort.DEFINITION))) - own
    decorated = {each.name: each for each in letters_of(link) if forms.is_decorated(each)}.values()
    versions = Counter(forms.undecorated(each).name for each in decorated)
    for reference in decorated:
        plain = forms.undecorated(reference)
        is_meant = versions[plain.name] == 1 or reference.name in defined  # ŵ and w* in one step are two things
        if is_meant and plain.name in stated and reference.name not in stated:
            sides = (plain.syntax, reference.syntax) if reference.name in defined else (reference.syntax, plain.syntax)
            sort = Sort.EQUATION if reference.name in defined else Sort.DEFINITION
            clause = s.Chain(premises[-1].clause.span, sides, ("=",))
            yield replace(premises[-1], sort=sort, clause=clause, subjects=names_in(sides[0]), key=())


def _usable(link: s.Chain, equations: list[Fact]) -> list[Fact]:
    """At a point where it vanishes, any multiple of a gradient would pass for it."""
    if not forms.is_derivative(link.members[0]) or forms.is_zero(link.members[1]):
        return equations
    return [fact for fact in equations if not (fact.failed or any(map(forms.is_zero, fact.clause.children)))]


def fixed_entries(link: s.Chain, ledger: Ledger) -> Iterator[Fact]:
    """The x₀ = 1 that a sum from 0 has in it."""
    stems = {each.letter for each in letters_of(link) if any(index_name(slot.item) for slot in each.slots)}
    has_zero = any(
        isinstance(part, s.Chain) and forms.is_zero(part.members[-1]) for x in link.members for part in x.walk()
    )
    for fact in ledger.having(Sort.DEFINITION, Sort.VALUE) if has_zero else ():
        entry, value = plain_reference(fact.clause.children[0]), fact.clause.children[-1]
        is_entry = entry and entry.letter in stems and any(forms.is_zero(slot.item) for slot in entry.slots)
        if is_entry and forms.is_number(value) and not fact.subjects & names_in(link):
            yield fact


def _equations(statement: Statement, plan: Plan, ledger: Ledger) -> list[Fact]:
    link, left = plan.link, plan.link.members[0]
    names = ledger.reach([link, *(forms.undecorated(each).syntax for each in letters_of(link))]) - customs.INDICES
    found = [
        fact
        for fact in ledger.having(Sort.EQUATION)
        if ledger.reach([fact.clause]) & names and (ledger.is_of_chance(link) or not ledger.is_of_chance(fact.clause))
    ]
    if ledger.is_of_chance(link):  # a condition for an optimum, with unknowns of its own, says nothing of a law
        found = [
            x
            for x in found
            if ledger.is_of_chance(x.clause)
            or x.names - customs.INDICES <= names
            or not forms.is_zero(x.clause.children[-1])
        ]
    found = [fact for fact in _usable(link, found) if not (fact.claimed and fact.clause == link)]  # said twice
    if plan.solves or prose.SETS_TO_ZERO.search(statement.words):
        own = forms.solved_names(plan.definition.reference) if plan.solves and plan.definition else names
        objectives = objectives_for(own, ledger)
        is_stated = objectives and any(fact.names & own and fact.number >= objectives[-1].number for fact in found)
        if objectives and not is_stated and not forms.is_derivative(left):
            found += [each for objective in objectives for each in stationary(objective, own)]
    return [*[fact for fact in found if not fact.failed][-_MOST:], *[fact for fact in found[-_MOST:] if fact.failed]]


def premise_sets(statement: Statement, plan: Plan, ledger: Ledger) -> Iterator[list[Fact]]:
    """The sets of premises to try: the latest equation; all that bear on the step; and then a failed one."""
    found = _equations(statement, plan, ledger)
    sound, failed = ([fact for fact in found if fact.failed == flag] for flag in (False, True))
    for premises in [sound[-1:], sound][: len(sound)] + [failed[-1:]] * bool(failed):
        yield [*premises, *_identified(plan.link, premises, ledger)]
    for fact in ledger.having(Sort.EQUATION)[-_MOST:]:
        definition = definition_in(fact.clause) if fact.failed and isinstance(fact.clause, s.Chain) else None
        if definition and definition.reference.name in names_in(plan.link) and ledger.binding(key_of(definition)):
            yield [
                replace(
                    fact, sort=Sort.DEFINITION, subjects=frozenset({definition.reference.name}), key=key_of(definition)
                )
            ]


def lapsed_premises(link: s.Chain, used: Sequence[Fact], ledger: Ledger) -> list[Fact]:
    """The last equations, definitions and laws of these letters that were too far back to be used."""
    names = ledger.reach([link])
    old = [fact for fact in ledger.about(names_in(link), Sort.DEFINITION, Sort.PROPERTY) if fact not in used]
    equations = _usable(link, [fact for fact in ledger.lapsed if fact.names <= names])
    values = [
        fact
        for fact in ledger.about(names_in(link), Sort.VALUE)
        if not (fact.claimed or fact in used) and ledger.region.sentence - fact.region.sentence == 1
    ]
    return [*equations[-2:], *[fact for fact in old if not ledger.is_current(fact)][-3:], *values[-2:]]


def other_ties(link: s.Chain, used: Sequence[Fact], ledger: Ledger) -> list[Fact]:
    """The equations, however far back, that give one letter of the link by others of it, and that were not used."""
    names = names_in(link) - customs.INDICES.union(*(fact.subjects for fact in used))
    sources = {fact.clause.span.source for fact in used}
    found = [
        each for each in ledger.habits.ties(set(names), ledger.region.block) if each.clause.span.source not in sources
    ]
    clauses = [each.clause.between(0, 1) for each in found if isinstance(each.clause, s.Chain)]
    return [
        Fact(Sort.DEFINITION, clause, ledger.region, ledger.number, frozenset({stated.reference.name}), key_of(stated))
        for clause in clauses[-_MOST:]
        if (stated := definition_in(clause))
    ]


def _reasons(statement: Statement, link: s.Chain, ledger: Ledger) -> Iterator[s.Chain]:
    chain = statement.clause
    if isinstance(chain, s.Chain) and chain.members[-2:-1] == link.members[1:] and forms.is_number(chain.members[-1]):
        yield chain.between(len(chain.members) - 2, len(chain.members) - 1)
    for other in ledger.sentences.get(statement.region.sentence, ()):
        is_later = other.region.block > statement.region.block
        words = other.words.rpartition("∎")[2] if not prose.JOINS.search(other.words) else other.words
        is_reason = prose.REASONS.search(words) and (is_later or not other.display)
        said = other.clause
        if not (is_reason and other.region.block != statement.region.block and isinstance(said, s.Chain)):
            continue
        if said.relations and set(said.relations) <= {*EQUAL, "approx"}:
            relation = "approx" if "approx" in said.relations else "="
            yield s.Chain(said.span, (said.members[0], said.members[-1]), (relation,))


def reasons_beside(statement: Statement, link: s.Chain, used: Sequence[Fact], ledger: Ledger) -> list[Fact]:
    """The equations that its own sentence gives as reasons, also after it, and that were not used."""
    spans, names = {fact.clause.span for fact in used}, ledger.reach([link]) - customs.INDICES
    return [
        Fact(Sort.EQUATION, reason, statement.region, ledger.number, names_in(reason))
        for reason in _reasons(statement, link, ledger)
        if reason.span not in spans and names_in(reason) & names and reason.members != link.members
    ][:_MOST]


def laws_with(link: s.Chain, used: Sequence[Fact], ledger: Ledger) -> list[Fact]:
    """The last laws that have a letter of the link as a parameter, and so bound it, as λ > 0 is by Exp(λ)."""
    names = names_in(link)
    laws = [fact for fact in ledger.having(Sort.PROPERTY) if fact not in used and ledger.is_of_chance(fact.clause)]
    return [fact for fact in laws if (fact.names - fact.subjects) & names][-2:]


def implied_values(link: s.Chain, ledger: Ledger) -> list[Fact]:
    """The numbers that were just given to letters which the step has only through its definitions."""
    hidden = ledger.reach([link]) - names_in(link)
    return [fact for fact in ledger.about(hidden, Sort.VALUE) if ledger.is_near(fact)]


def example_values(link: s.Chain, ledger: Ledger) -> list[Fact]:
    """The numbers that an example has just given its letters, for a step that ends in a number."""
    if not any(map(forms.is_constant, link.members)) or any(map(plain_reference, link.members)):
        return []
    return [fact for fact in ledger.about(ledger.reach([link]), Sort.VALUE) if ledger.is_near(fact)]
