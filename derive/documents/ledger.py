"""The facts that are in force at one place in a document, and the scope that they give a step."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

from derive.binding import customs
from derive.binding.heads import Definition, head_of, listing_of
from derive.binding.references import plain_reference
from derive.binding.scope import Key, Scope
from derive.binding.usage import Usage, names_in, usage_of
from derive.caching import kept
from derive.documents import forms
from derive.documents.habits import Habits
from derive.documents.prose import Cue
from derive.documents.statements import Entry, Mention, Region, Statement
from derive.errors import InputError
from derive.tex import syntax as s
from derive.tex.source import Span

_NEAR = 14  # statements, within which a fact is surely still meant
THEOREMS = ("theorem", "lemma", "proposition", "corollary", "claim")
_LOCAL = ("example", "exercise", "problem", "solution", "remark", "question", "proof")
# What other formulas of a section show about a letter, and still holds here.
_SHARED_USAGE = (
    "array",
    "matrix",
    "random",
    "array valued",
    "lettered",
    "numbered",
    "label",
    "layer",
    "conditional",
    "set",
)


class Sort(Enum):
    DECLARATION = auto()
    DEFINITION = auto()
    PROPERTY = auto()  # a hypothesis that lasts: a law, a bound, a symmetry
    EQUATION = auto()  # a hypothesis that is used only by the steps that need it
    VALUE = auto()  # a number for a letter, in an example
    STATED = auto()  # the last value that a left side was said to have
    RULE = auto()  # the same, for putting it in later steps; it lasts longer
    REMARK = auto()  # something about these letters that was not understood


_USED = (Sort.DEFINITION, Sort.PROPERTY, Sort.EQUATION)


@dataclass(frozen=True, eq=False)
class Fact:
    sort: Sort
    clause: s.Syntax
    region: Region
    number: int  # how many statements came before
    subjects: frozenset[str]  # the names that it is about
    key: tuple = ()  # a later fact with the same key replaces it
    extent: str = ""  # the part of the text that it ends with, such as "sentence"
    given: bool = False
    claimed: bool = False  # it was not supposed, but stated without being decided
    is_role: bool = False  # a remark that says what a letter stands for, such as a mean, and so rules out no value
    failed: bool = False  # it stands in a step that was refuted or doubtful

    @property
    def span(self) -> Span:
        return self.clause.span.origin

    @cached_property
    def names(self) -> frozenset[str]:
        """Those that it uses, apart from a function's parameters."""
        definition = definition_in(self.clause) if self.is_function and isinstance(self.clause, s.Chain) else None
        parameters = definition.parameters or () if definition else ()
        return names_in(self.clause) - {each.name for each in parameters}

    @property
    def is_function(self) -> bool:
        return self.sort is Sort.DEFINITION and bool(self.key) and isinstance(self.key[-1], tuple)

    @property
    def is_brief(self) -> bool:
        return self.extent == "sentence"

    def contains(self, span: Span) -> bool:
        own = self.clause.span
        return own.source is span.source and own.start <= span.start <= own.end

    def lasts_to(self, region: Region) -> bool:
        own = [each for each in self.region.enclosures if each[0] in _LOCAL]
        is_within = all(each in region.enclosures for each in own)
        return self.given or (
            is_within and (not self.extent or getattr(self.region, self.extent) == getattr(region, self.extent))
        )


def _folded(names: Iterable[str]) -> set[str]:
    """x_i may be a row of X, so a name stands for both cases of its letter."""
    return {name.lower() for name in names}


def reach(items: Iterable[s.Syntax], definitions: Sequence[Fact]) -> set[str]:
    """The names that the items use, also through definitions."""
    names, pending = set[str]().union(*map(names_in, items)), list(definitions)
    while (folded := _folded(names)) and (used := [fact for fact in pending if _folded(fact.subjects) & folded]):
        pending = [fact for fact in pending if fact not in used]
        names.update(*(fact.names for fact in used))
    return names


@kept
def definition_in(chain: s.Chain) -> Definition | None:
    scope = Scope().noting([chain])
    return head_of(scope.spelt_out(chain), scope.is_index)


def key_of(definition: Definition) -> tuple:
    reference = definition.reference
    return reference.name, reference.form, None if definition.parameters is None else definition.signature


@dataclass
class Ledger:
    usage: dict[int, Usage]  # by section
    habits: Habits
    sentences: dict[int, list[Statement]]
    facts: list[Fact] = field(default_factory=list)
    kinds: dict[Key, str] = field(default_factory=dict)  # the shapes of undeclared letters, each settled once
    denied: dict[str, set[str]] = field(default_factory=dict)  # the properties that a letter is said not to have
    confirmed: dict[Fact, int] = field(default_factory=dict)  # the last statement that held by each definition
    blamed: dict[Fact, int] = field(default_factory=dict)  # the first statement that each could not be read with
    lapsed: list[Fact] = field(default_factory=list)  # the last equations, and definitions for one case, to end
    region: Region = field(default_factory=Region)
    number: int = 0
    varying: s.Items = ()  # what this sentence takes its formulas as functions of

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Ledger":
        usage: dict[int, set[tuple[str, str]]] = {}
        sentences: dict[int, list[Statement]] = {}
        for entry in entries:
            if isinstance(entry, Statement):
                sentences.setdefault(entry.region.sentence, []).append(entry)
                shared = (
                    fact for fact in usage_of(entry.clause) if fact[0] in _SHARED_USAGE or fact[0].startswith("equated")
                )
                usage.setdefault(entry.region.section, set()).update(shared)
        return cls({section: frozenset(facts) for section, facts in usage.items()}, Habits.of(entries), sentences)

    def move_to(self, region: Region, counts: bool) -> None:
        if region.section != self.region.section:
            # An indicator Iₙₖ does not turn into the identity's entry at a heading.
            self.kinds = {key: kind for key, kind in self.kinds.items() if key[0] in customs.IDENTITY and key[1]}
            self.denied = {}
        self.varying = self.varying if region.sentence == self.region.sentence else ()
        self.region, self.number = region, self.number + counts
        ending = [
            fact for fact in self.having(Sort.EQUATION) if not (self.is_near(fact) or fact.failed or fact.is_brief)
        ]
        cases = (fact for fact in self.having(Sort.DEFINITION) if fact.is_brief and not fact.lasts_to(region))
        ending += [fact for fact in cases if not forms.is_constant(fact.clause.children[-1])]
        self.lapsed = [*self.lapsed, *ending][-_NEAR:]
        self.drop(
            lambda fact: (
                not fact.lasts_to(region)
                or (fact.sort in (Sort.EQUATION, Sort.STATED) and not self.is_near(fact))
                or (fact.sort is Sort.RULE and not (self.is_current(fact) and fact.region.section == region.section))
            )
        )

    def drop(self, ends: Callable[[Fact], bool]) -> None:
        self.facts = [fact for fact in self.facts if fact.given or not ends(fact)]

    def blame(self, span: Span) -> None:
        """A fact that two statements could not be read with is from then on only something that was said."""
        for place, fact in enumerate(self.facts):
            is_used = fact.contains(span) and fact.sort in _USED and not (fact.given or fact.is_function)
            if is_used and self.blamed.setdefault(fact, self.number) != self.number:
                self.facts[place] = replace(fact, sort=Sort.REMARK, extent=fact.extent or "section")

    def settle(self, kinds: Mapping[Key, str]) -> None:
        """The first formula that shows a letter to be an array decides its kind for the section."""
        self.kinds = {key: kind for key, kind in kinds.items() if kind != "scalar"} | self.kinds

    def parameters(self) -> set[str]:
        definitions = (
            definition_in(fact.clause) for fact in self.having(Sort.DEFINITION) if isinstance(fact.clause, s.Chain)
        )
        return {each.letter.stem for found in definitions if found for each in found.parameters or ()}

    def is_of_chance(self, item: s.Syntax) -> bool:
        return forms.is_of_chance(item) and forms.is_of_chance(
            item, {fact.key[0] for fact in self.facts if fact.is_function}
        )

    def properties_said(self) -> list[str]:
        return [
            fact.clause.words
            for fact in self.having(Sort.PROPERTY)
            if isinstance(fact.clause, s.Property) and self.is_near(fact)
        ]

    def is_near(self, fact: Fact) -> bool:
        is_standing = fact.sort is Sort.EQUATION and fact.extent == "section"
        is_recent = is_standing or self.number - fact.number <= _NEAR
        return fact.given or (is_recent and fact.region.section == self.region.section)

    def add(
        self, sort: Sort, clause: s.Syntax, subjects: Iterable[str], key: tuple = (), extent: str = "", **flags: bool
    ) -> Fact:
        fact = Fact(sort, clause, self.region, self.number, frozenset(subjects), key, extent, **flags)
        if key and not fact.is_brief:
            self.facts = [old for old in self.facts if old.key != key or (old.given and not fact.given)]
        self.facts.append(fact)
        return fact

    def forget(self, name: str, *sorts: Sort) -> None:
        """A letter is used afresh."""
        self.drop(lambda fact: fact.sort in sorts and name in fact.subjects)

    def having(self, *sorts: Sort) -> list[Fact]:
        return [fact for fact in self.facts if fact.sort in sorts]

    def binding(self, key: tuple) -> Fact | None:
        return next((fact for fact in reversed(self.facts) if fact.key == key and not fact.failed), None)

    def describe(self, mention: Mention) -> None:
        if not any(mention.description):
            return
        references = [plain_reference(getattr(each, "template", each)) for each in mention.subjects]
        scope = Scope().noting(mention.subjects)
        keys = [scope.key_of(found.split(scope.is_index)) for found in references if found]
        names, said = {name for name, _ in keys}, mention.description
        span = mention.subjects[0].span
        extent = "sentence" if mention.cue is Cue.RESTRICTS else ""
        for words in said.properties:
            groups = [mention.subjects] if words in ("independent", "iid") else [(each,) for each in mention.subjects]
            for group in groups:
                self.add(Sort.PROPERTY, s.Property(span, group, words), names, (words, group), extent)
        self.varying = mention.subjects if said.varies else self.varying
        if said.is_special or said.has_role:
            self.add(Sort.REMARK, mention.subjects[0], names, extent="section", is_role=not said.is_special)
        for name in names if said.denied else ():
            self.denied.setdefault(name, set()).update(said.denied)
            self.facts = [
                fact
                for fact in self.facts
                if not (name in fact.subjects and fact.key[:1] in [(each,) for each in said.denied])
            ]
        self.kinds |= {key: "scalar" for key in keys if said.is_special and key[0] in customs.IDENTITY and key[1]}
        for key in keys if said.kind == "scalar" else ():
            self.drop(lambda fact: fact.key == ("declared", *key) and fact.region.sentence != self.region.sentence)  # noqa: B023
        self.kinds |= dict.fromkeys(keys if said.kind else (), said.kind)

    def reach(self, items: Iterable[s.Syntax]) -> set[str]:
        return reach(items, self.having(Sort.DEFINITION))

    def is_current(self, definition: Fact) -> bool:
        """Whether a definition is surely still meant: it was made, or borne out by a step, not long ago."""
        age = self.number - self.confirmed.get(definition, definition.number)
        if (
            definition.region.is_in(*THEOREMS)
            and self.region.is_in("proof")
            and definition.region.section == self.region.section
        ):
            return True
        return definition.given or age <= _NEAR * (3 if definition.region.section == self.region.section else 1)

    def about(self, names: Iterable[str], *sorts: Sort) -> list[Fact]:
        folded = _folded(names)
        exact = set(names)
        return [
            fact
            for fact in self.having(*sorts)
            if not fact.failed
            and (
                fact.subjects & exact
                if fact.sort in (Sort.PROPERTY, Sort.REMARK, Sort.VALUE)
                else _folded(fact.subjects) & folded
            )
        ]

    def needed(self, items: Sequence[s.Syntax], facts: Sequence[Fact]) -> list[Fact]:
        names = set[str]().union(*map(names_in, items), *(fact.names for fact in facts))
        return [*self.about(names, Sort.DECLARATION), *facts]

    def scope(self, items: Sequence[s.Syntax], facts: Sequence[Fact]) -> Scope:
        """The declarations that the items need, and these further facts."""
        clauses = [*items, *(fact.clause for fact in facts)]
        scope = Scope(usage=self.usage.get(self.region.section, frozenset()), kinds=self.kinds).noting(clauses)
        latest = {fact.key or id(fact): fact for fact in self.needed(items, facts)}
        for fact in sorted(latest.values(), key=lambda fact: (fact.sort.value, _is_listing(fact.clause))):
            try:
                scope = _with(scope, fact)
            except InputError:  # a definition that a later one has made circular is still an equation
                scope = scope.assume(fact.clause) if fact.sort is Sort.DEFINITION else scope
        return scope


def _is_listing(clause: s.Syntax) -> bool:
    return isinstance(clause, s.Chain) and len(clause.members) == 2 and listing_of(clause) is not None


def _with(scope: Scope, fact: Fact) -> Scope:
    if fact.sort in (Sort.DEFINITION, Sort.VALUE) and isinstance(fact.clause, s.Chain):
        defined = scope.add(fact.clause)
        return defined if defined.hypotheses == scope.hypotheses else scope.define(fact.clause)
    return scope.add(fact.clause) if fact.sort is Sort.DECLARATION or fact.given else scope.assume(fact.clause)
