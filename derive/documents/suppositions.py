"""The sets of facts under which a reader might take a step, the most plausible first."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from derive.documents import forms
from derive.documents.calls import as_values
from derive.documents.customs import CUSTOM, customs
from derive.documents.facts import Fact, Knowledge, Role
from derive.documents.forms import Letter
from derive.errors import InputError
from derive.reading import syntax as s
from derive.reading.scope import Scope

_DEFINITIONS = 14  # the most that one step unfolds
_ALTERNATIVES = 5
_PREMISES = 4


@dataclass(frozen=True)
class Supposition:
    link: s.Chain
    definitions: tuple[Fact, ...]
    hypotheses: tuple[Fact, ...] = ()
    main: bool = False  # a reading that the author may well have meant, and not only one that might rescue the step
    note: str = ""

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.definitions + self.hypotheses

    @property
    def premises(self) -> tuple[Fact, ...]:
        return tuple(fact for fact in self.hypotheses if fact.role is Role.ASSUMPTION)

    def scope(self, base: Scope) -> Scope:
        for fact in self.definitions:
            assert isinstance(fact.syntax, s.Chain)
            with suppress(InputError):  # of two definitions that use each other, the later stands
                base = base.add(fact.syntax) if fact.role is Role.VALUE else base.define(fact.syntax)
        for fact in self.hypotheses:
            base = base.assume(fact.syntax)
        return base


class Suppositions:
    def __init__(self, link: s.Chain, knowledge: Knowledge, without: frozenset[Letter] = frozenset()) -> None:
        """`without` has the letters that the link itself is about to define."""
        self.link, self.knowledge = link, knowledge
        self.variables = forms.variables(link)
        self.free = without
        self.customs: list[Fact] = []
        self.weights = {((name.stem, name.accents), forms.is_bold(name)) for name in forms.names(link)}
        self.needed = self._unfolding()
        self.full = self._unfolding(everything=True)
        self.letters = forms.letters(link).union(*(fact.uses for fact in (*self.full, *self.needed)))

    def plain(self) -> Iterator[Supposition]:
        """Those without an assumption."""
        functions = self._unfolding(only_functions=True)
        for definitions in (self.needed, self.full, functions):
            yield from self._with_properties(definitions, main=True)
        if values := tuple(fact for fact in self.knowledge.values if self._mentions(fact)):
            latest = {fact.head.identity: fact for fact in values if fact.head}
            yield from self._with_properties((*self.needed, *latest.values()), main=True)
        for fact in self.needed[:_ALTERNATIVES] if len(self.needed) > 1 else ():
            yield from self._with_properties(self._unfolding(skipped=fact))
        for other in self._alternatives()[:_ALTERNATIVES]:
            yield from self._with_properties(self._unfolding(preferred=other))
        if any(not self._fits(fact) for letter in forms.letters(self.link) for fact in self.knowledge.meanings(letter)):
            yield from self._with_properties(self._unfolding(any_font=True))

    def unknowing(self) -> Iterator[Supposition]:
        """Those that take calls as unknown values: first the calls of undefined functions, then all."""
        if self.variables is not None:
            return
        defined = {
            letter
            for fact in self.needed
            if fact.head and fact.head.parameters is not None
            for letter in fact.head.letters
        }
        for known in (defined, set()):
            link, calls = as_values(self.link, known)
            if calls:
                note = f"{', '.join(calls)} may be anything"
                needed = tuple(fact for fact in self.needed if known or (fact.head and fact.head.parameters is None))
                yield from (Supposition(link, definitions, (), True, note) for definitions in ((), needed))

    def customary(self) -> Iterator[Supposition]:
        """Those that add the usual meanings of letters that the document has not defined."""
        meanings, laws = customs(self.letters)
        self.customs = [
            fact for fact in meanings if fact.head and not self._latest(min(fact.head.letters), None, None, False)
        ]
        unfoldings = self._unfolding(), self._unfolding(everything=True)
        self.customs = []
        for definitions in unfoldings:
            letters = forms.letters(self.link).union(*(fact.uses for fact in definitions))
            if any(fact.place is CUSTOM for fact in definitions):
                yield from self._with_properties(definitions)
            if self._is_random(definitions):
                noise = forms.letters(laws[0].syntax.children[0])
                yield from (Supposition(self.link, definitions, (law,)) for law in laws if noise <= letters)

    def assuming(self) -> Iterator[Supposition]:
        """Those with open assumptions: each of the latest alone, then all that were not derived from others."""
        near = [fact for fact in reversed(self.knowledge.assumptions) if self._bears_on(fact)]
        original = tuple(fact for fact in near if not fact.derived)[:_PREMISES]
        groups = [(fact,) for fact in dict.fromkeys([*near[: _PREMISES - 1], *original[:2]])]
        for premises in [*groups, original[:2], original] if len(original) > 1 else groups:
            shared = frozenset[Letter]().union(*(fact.letters for fact in premises))
            premised = s.Chain(self.link.span, tuple(fact.syntax for fact in premises))
            marked = forms.marked_stems(self.link) - forms.marked_stems(premised)
            plain = frozenset(stem for stem in marked if (stem, ()) in shared)
            for link in dict.fromkeys([forms.at_optimum(self.link, plain), self.link]):
                assert isinstance(link, s.Chain)
                solved = frozenset((stem, ()) for stem in plain) | (forms.variables(premised) or frozenset())
                both = Suppositions(forms.equation(link, premised), self.knowledge, self.free | solved)
                for definitions in dict.fromkeys((both._unfolding(only_functions=True), both.needed, both.full)):
                    properties = self._properties(definitions)
                    yield Supposition(link, definitions, (*properties, *premises), main=premises == groups[0])

    def _bears_on(self, assumption: Fact) -> bool:
        """Whether the step has nearly all the letters of the assumption."""
        own = {stem.lower() for stem, _ in self.letters}
        named = {
            letter
            for letter in assumption.letters
            if any(fact.head and fact.head.parameters is not None for fact in self.knowledge.meanings(letter))
        }
        needed = {stem.lower() for stem, _ in assumption.letters - named}
        return len(needed & own) >= max(1, len(needed) * 0.6)

    def _is_random(self, definitions: Iterable[Fact]) -> bool:
        return "~" in self.link.relations or any(
            map(forms.has_moment, (self.link, *(fact.syntax for fact in definitions)))
        )

    def _with_properties(self, definitions: tuple[Fact, ...], main: bool = False) -> Iterator[Supposition]:
        properties = self._properties(definitions)
        if not any(fact.given for fact in properties):
            yield Supposition(self.link, definitions, (), main)
        if properties:
            yield Supposition(self.link, definitions, properties, main)

    def _properties(self, definitions: Iterable[Fact]) -> tuple[Fact, ...]:
        letters = forms.letters(self.link).union(*(fact.uses for fact in definitions))
        random = self._is_random(definitions)
        found = []
        for fact in self.knowledge.properties_of(letters - {("E", ())}):
            subject = fact.syntax.members[0] if isinstance(fact.syntax, s.Chain) else fact.syntax
            is_law = forms.has_moment(subject) or (
                isinstance(fact.syntax, s.Chain) and fact.syntax.relations[0] in ("~", "iid")
            )
            about = forms.letters(subject) - {("E", ())}
            if (about & letters if fact.given else about <= letters) and (random or not is_law):
                found.append(fact)
        return tuple(found)

    def _mentions(self, fact: Fact) -> bool:
        """Whether a value's letter occurs, be it only in a limit or a subscript."""
        items = (self.link, *(each.syntax for each in self.needed))
        found = {(part.stem, part.accents) for item in items for part in item.walk() if isinstance(part, s.Name)}
        return bool(fact.head and fact.head.letters & found - self.free)

    def _fits(self, fact: Fact) -> bool:
        """A plain y that was defined is not the bold y of the step."""
        assert fact.head
        bold = fact.head.bold
        return fact.head.identity[0] == "listing" or not all(
            (letter, not bold) in self.weights and (letter, bold) not in self.weights for letter in fact.head.letters
        )

    def _alternatives(self) -> list[Fact]:
        """Other definitions of the same names, unless the block of the step has just given its own."""
        now = self.knowledge.now
        found = []
        for fact in self.needed:
            assert fact.head and now
            rivals = [other for letter in sorted(fact.head.letters) for other in self.knowledge.meanings(letter)]
            if not fact.given:
                found += [
                    other
                    for other in rivals
                    if other not in self.needed and other.head and other.head.identity[0] == fact.head.identity[0]
                    and (fact.block != now.block or other.block == now.block)
                ][:3]  # fmt: skip
        return found

    def _unfolding(
        self,
        *,
        everything: bool = False,
        only_functions: bool = False,
        any_font: bool = False,
        skipped: Fact | None = None,
        preferred: Fact | None = None,
    ) -> tuple[Fact, ...]:
        """The definitions to use, newest first: by default just those that leave both sides with the same letters."""
        sides = [set(forms.letters(member)) for member in self.link.members]
        done: set[Letter] = set(self.free)
        chosen: list[Fact] = []
        while len(chosen) < _DEFINITIONS:
            candidates = []
            for letter in sorted(set().union(*sides) - done):
                meanings = self._latest(letter, preferred, skipped, any_font)
                lopsided = not all(letter in side for side in sides)
                wanted = [
                    fact
                    for fact in meanings
                    if fact.head and self._is_useful(fact, sides) and (fact.head.parameters is not None or fact.head.identity[0] == "listing" or fact.given
                    or (not only_functions and self._wanted(letter, fact, lopsided or everything)))
                ]  # fmt: skip
                if wanted:
                    candidates.append((max(fact.number for fact in wanted), letter, wanted))
            if not candidates:
                break
            _, letter, wanted = max(candidates, key=lambda candidate: candidate[:2])
            done.add(letter)
            chosen += [fact for fact in wanted if fact not in chosen]
            for side in sides:
                if letter in side:
                    side.update(*(fact.uses for fact in wanted))
        return tuple(sorted(chosen, key=lambda fact: (not fact.given, fact is not preferred, -fact.number)))

    @staticmethod
    def _is_useful(fact: Fact, sides: list[set[Letter]]) -> bool:
        """A matrix that is written out helps only a step that speaks of its entries."""
        assert isinstance(fact.syntax, s.Chain)
        is_table = isinstance(s.untransposed(fact.syntax.members[1])[0], s.Table | s.Group)
        return not is_table or any(fact.uses & side or not fact.uses for side in sides)

    def _wanted(self, letter: Letter, fact: Fact, lopsided: bool) -> bool:
        if self.variables is None:
            return lopsided
        if letter in self.variables:
            # In ∂L/∂z · ∂z/∂w, z is a variable and a function at once.
            return bool(fact.uses & self.variables - {letter})
        return lopsided or self._depends(fact, set())

    def _depends(self, fact: Fact, seen: set[Letter]) -> bool:
        if fact.uses & (self.variables or frozenset()):
            return True
        unseen = fact.uses - seen
        seen |= unseen
        return any(self._depends(inner, seen) for letter in unseen for inner in self.knowledge.meanings(letter)[:1])

    def _latest(self, letter: Letter, preferred: Fact | None, skipped: Fact | None, any_font: bool) -> list[Fact]:
        """One definition for each way in which the letter is written."""
        meanings = [
            *self.knowledge.meanings(letter),
            *(fact for fact in self.customs if fact.head and letter in fact.head.letters),
        ]
        if preferred and preferred.head and preferred in meanings:
            meanings = [
                preferred,
                *(fact for fact in meanings if fact.head and fact.head.identity[0] != preferred.head.identity[0]),
            ]
        latest: dict[tuple, Fact] = {}
        for fact in meanings:
            if fact.head and (any_font or fact.place is CUSTOM or self._fits(fact)):
                latest.setdefault(fact.head.identity, fact)
        return [fact for fact in latest.values() if fact is not skipped]
