"""What a reader of the document knows at each point: shapes, definitions, properties and open assumptions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from derive.documents import forms, prose
from derive.documents.calls import is_out_of_reach
from derive.documents.forms import Head, Letter
from derive.documents.passages import Passage, Statement, Text
from derive.documents.sources import Place
from derive.errors import InputError
from derive.old_reading import syntax as s
from derive.old_reading.scope import Scope

_AHEAD = 6  # statements within which a definition may follow its use
_BRIEF = 8  # statements for which a value such as p = 2 is remembered
_OPEN = 24  # and an assumption, unless a heading comes first
_DISTANT = 3  # sections
_KEPT = 12  # definitions, and properties, remembered for one letter


class Role(Enum):
    DEFINITION = auto()
    VALUE = auto()  # n = 2: it may hold for one example only
    PROPERTY = auto()  # a law, a moment, a sign or a symmetry, which lasts
    ASSUMPTION = auto()  # an equation, which ends with its derivation


@dataclass(frozen=True, eq=False)
class Fact:
    role: Role
    syntax: s.Syntax
    place: Place
    number: int
    block: int = -1
    section: int = -1
    head: Head | None = None
    given: bool = False
    derived: bool = False  # it follows from earlier assumptions

    @cached_property
    def letters(self) -> frozenset[Letter]:
        return forms.letters(self.syntax)

    @property
    def named(self) -> Head:
        """What a definition defines."""
        assert self.head
        return self.head

    @property
    def body(self) -> s.Syntax:
        return self.syntax.children[1]

    @cached_property
    def uses(self) -> frozenset[Letter]:
        """The letters that a definition brings in."""
        return forms.letters(self.body) - (self.named.parameters or frozenset())


def fact_of(role: Role, syntax: s.Syntax, passage: Passage, derived: bool = False) -> Fact:
    return Fact(role, syntax, passage.place, passage.number, passage.block, passage.section, derived=derived)


def definition_of(passage: Passage, left: int, right: int) -> Fact | None:
    sides = passage.members[left].syntax, passage.members[right].syntax
    name, body = forms.unlogged(*sides) or forms.solved(*sides)
    if (head := forms.head(name, body)) is None:
        return None
    role = Role.VALUE if forms.is_number(body) and head.parameters is None else Role.DEFINITION
    return Fact(role, forms.equation(name, body), passage.place, passage.number, passage.block, passage.section, head)


class Knowledge:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.now: Passage | None = None
        self.definitions: dict[Letter, list[Fact]] = defaultdict(list)
        self.properties: dict[Letter, list[Fact]] = defaultdict(list)
        self.assumptions: list[Fact] = []
        self.values: list[Fact] = []
        self.ahead: list[Fact] = []
        self.worked_out: dict[
            s.Syntax, tuple[int, s.Syntax]
        ] = {}  # the section and the end of each chain, by its start
        self.given: list[s.Syntax] = []
        self.pending = sorted([*text.declarations, *text.properties], key=lambda each: -each.number)
        self.scope = self._surveyed()

    def _surveyed(self) -> Scope:
        """Some shapes are declared only after their use, so the first declaration of each holds from the start."""
        scope = Scope(document=True)
        for statement in [*reversed(self.text.declarations), *(each for each in self.text.declarations if each.given)]:
            scope = _declaring(scope, statement.syntax)
        chains = [passage.syntax for passage in self.text.passages]
        items = [*chains, *self.text.expressions]
        try:
            return scope.surveyed(items, self.text.nouns)
        except Exception:  # the formula at fault is reported when its turn comes, and must not hide the others
            return scope

    def advance(self, passage: Passage) -> None:
        """Move on to a statement: take in what was said up to the end of its sentence, and drop what has ended."""
        self.now, number = passage, passage.number
        while self.pending and self.pending[-1].number <= number + (not self.pending[-1].given and self._is_brief()):
            self._state(self.pending.pop())
        # A zero would make many a wrong term vanish, so it holds only for the very next statements.
        self.values = [
            fact for fact in self.values if number - fact.number <= (2 if forms.is_zero(fact.body) else _BRIEF)
        ]
        self.assumptions = [
            fact for fact in self.assumptions if fact.section == passage.section and number - fact.number <= _OPEN
        ]
        later = self.text.passages[number + 1 : number + 1 + _AHEAD]
        found = (definition_of(each, 0, 1) for each in later if _explains(each))
        self.ahead = [fact for fact in found if fact and fact.section == passage.section]

    def _is_brief(self) -> bool:
        """Whether the next statement in words comes before any later passage, or right after this one."""
        assert self.now
        next_one, here = self.pending[-1].place, self.now.members[-1].place
        return (next_one.file, next_one.cell) == (here.file, here.cell) and next_one.line - here.line <= 4

    def _state(self, statement: Statement) -> None:
        syntax = statement.syntax
        is_chain = isinstance(syntax, s.Chain)
        if is_chain and syntax.relations[-1] == "in":  # type: ignore[attr-defined]
            self.given += [syntax] * statement.given
            self._forget_distant(forms.letters(syntax.children[0]))
            for declaration in (syntax, *self.given):
                self.scope = _declaring(self.scope, declaration)
            with suppress(InputError):
                if self.scope.add(syntax).hypotheses:
                    self.add(Fact(Role.PROPERTY, syntax, statement.place, statement.number, given=statement.given))
            return
        head = forms.head(*syntax.members[:2]) if is_chain and syntax.relations[0] in ("=", ":=") else None  # type: ignore[attr-defined]
        if head and not head.is_listing and head.letters & forms.letters(syntax.members[1]):  # type: ignore[attr-defined]
            head = None
        role = Role.DEFINITION if head else Role.PROPERTY
        self.add(Fact(role, syntax, statement.place, statement.number, head=head, given=statement.given))

    def _forget_distant(self, letters: Iterable[Letter]) -> None:
        """A letter that is declared afresh no longer means what it did several sections ago."""
        assert self.now
        for letter in letters:
            self.definitions[letter] = [
                fact
                for fact in self.definitions[letter]
                if fact.given or fact.named.is_function or self.now.section - fact.section < _DISTANT
            ]

    def add(self, fact: Fact) -> None:
        if fact.role is Role.ASSUMPTION:
            self.assumptions.append(fact)
        elif fact.head and not fact.given and is_out_of_reach(fact.body):
            self.text.singled_out |= fact.head.letters
            for letter in fact.head.letters if fact.head.is_function else ():  # an older meaning must not stand in
                self.definitions[letter] = [old for old in self.definitions[letter] if old.block == fact.block]
        elif fact.role is Role.VALUE:
            names_a_case = fact.named.identity[2] or re.fullmatch(r"[a-z]_[a-z]", fact.named.name)  # as yᵢ = 1 does
            self.values += [] if names_a_case else [fact]
        else:
            table = self.definitions if fact.head else self.properties
            for letter in fact.head.letters if fact.head else fact.letters:
                others = [old for old in table[letter] if old.syntax != fact.syntax or old.given]
                table[letter] = [old for old in others[:-_KEPT] if old.given] + others[-_KEPT:] + [fact]

    def meanings(self, letter: Letter) -> list[Fact]:
        """The definitions of a letter, the most plausible first: the latest, the next to come, then older ones."""
        earlier = sorted(self.definitions.get(letter, []), key=lambda fact: fact.given)[::-1]
        later = [fact for fact in self.ahead if fact.role is Role.DEFINITION and letter in fact.head.letters]  # type: ignore[union-attr]
        return [*earlier, *later]

    def earlier(self, head: Head) -> Fact | None:
        """The definition that an equation with this head would replace."""
        found = (fact for letter in head.letters for fact in reversed(self.definitions.get(letter, ())))
        return next((fact for fact in found if fact.head and fact.head.identity == head.identity), None)

    def properties_of(self, letters: Iterable[Letter]) -> Iterator[Fact]:
        """Those that speak of these letters, oldest first. A later one with the same subject replaces an earlier."""
        found = {fact for letter in letters for fact in self.properties.get(letter, ())}
        latest = {
            _subject(fact): fact
            for fact in sorted(found, key=lambda fact: (fact.given, fact.number, str(fact.place), fact.syntax.span))
        }
        return iter(latest.values())


def _explains(passage: Passage) -> bool:
    """Whether it may define a letter that was used before it."""
    return passage.relations[0] == ":=" or (
        passage.relations[0] == "=" and bool(prose.DEFINES.search(passage.cue)) and not prose.restricts(passage.cue)
    )


def _subject(fact: Fact) -> object:
    if isinstance(fact.syntax, s.Chain) and not fact.given:
        return fact.syntax.members[0], fact.syntax.relations[0] in ("<", "<=", ">", ">=") or fact.syntax.relations[0]
    return fact.syntax


def _declaring(scope: Scope, syntax: s.Syntax) -> Scope:
    """With the shapes that a declaration gives. What else it says is a property, used only where it is relevant."""
    if isinstance(syntax, s.Chain) and syntax.relations[-1] == "in":
        with suppress(InputError):
            return scope.add(syntax).changed(hypotheses=())
    return scope
