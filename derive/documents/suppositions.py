"""The sets of facts under which a reader might take a step, the most plausible first."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from derive.documents import forms
from derive.documents.calls import as_values
from derive.documents.customs import CUSTOM, customs
from derive.documents.facts import Fact, Knowledge, Role
from derive.documents.forms import Letter
from derive.documents.unfolding import Unfolding, letters_with
from derive.errors import InputError
from derive.old_reading import syntax as s
from derive.old_reading.scope import Scope

_ALTERNATIVES = 4
_PREMISES = 4
_SIGNED = ("abs", "sqrt", "sign", "max", "min", "relu")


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
    def __init__(self, link: s.Chain, knowledge: Knowledge, free: frozenset[Letter] = frozenset()) -> None:
        """`free` has the letters that the link solves for."""
        self.link, self.knowledge, self.free = link, knowledge, free
        self.unfolding = Unfolding(link, knowledge, free)
        self.needed = self.unfolding.definitions()
        self.full = self.unfolding.but(everything=True)
        self.letters = letters_with(link, (*self.full, *self.needed))
        self.values = self._values()

    def plain(self) -> Iterator[Supposition]:
        """Those with the latest definitions, and no assumption."""
        functions = self.unfolding.but(only_functions=True)
        for definitions in (self.needed, (*self.needed, *self.values), functions, self.full):
            yield from self._with_properties(definitions, main=True)
        # A letter that once named a function may be a plain symbol by now.
        mentioned = forms.mentions(self.link)
        yield from self._with_properties(
            tuple(fact for fact in functions if (fact.named.name, True) in mentioned or fact.given), True
        )

    def others(self) -> Iterator[Supposition]:
        """Those with another definition of a name, or without one."""
        symbols = [fact for fact in self.needed if not (fact.named.is_function or fact.given)]
        yield from self._with_properties(self.unfolding.but(any_font=True))
        for other in self._alternatives()[:_ALTERNATIVES]:
            yield from self._with_properties(self.unfolding.but(preferred=other))
        for fact in symbols[:_ALTERNATIVES]:
            yield from self._with_properties(self.unfolding.but(skipped=fact))

    def unknowing(self) -> Iterator[Supposition]:
        """Those that take calls as unknown values: first the calls of undefined functions, then all."""
        defined = {letter for fact in self.needed if fact.named.is_function for letter in fact.named.letters}
        for known in (defined, set()) if forms.variables(self.link) is None else ():
            link, calls = as_values(self.link, known)
            if calls:
                note = f"{', '.join(calls)} may be anything"
                needed = tuple(fact for fact in self.needed if known or not fact.named.is_function)
                yield from (Supposition(link, definitions, (), True, note) for definitions in ((), needed))

    def customary(self) -> Iterator[Supposition]:
        """Those that add the usual meanings of letters that the document has not defined."""
        meanings, laws = customs(self.letters)
        noise = forms.letters(laws[0].syntax.children[0])
        if not (noise <= self.letters or self._is_random(self.full)):
            meanings = [fact for fact in meanings if not noise <= fact.uses]
        for everything in (False, True):
            definitions = self.unfolding.but(fallbacks=tuple(meanings), everything=everything)
            if any(fact.place is CUSTOM for fact in definitions):
                yield from self._with_properties(definitions)
            if self._is_random(definitions) and noise <= letters_with(self.link, definitions):
                yield from (Supposition(self.link, definitions, (law,)) for law in laws)

    def assuming(self) -> Iterator[Supposition]:
        """Those with open assumptions: each of the latest alone, then those that were not derived from others."""
        near = [fact for fact in reversed(self.knowledge.assumptions) if self._bears_on(fact)]
        original = tuple(fact for fact in near if not fact.derived)[:_PREMISES]
        groups: list[tuple[Fact, ...]] = [(fact,) for fact in dict.fromkeys([*near[:2], *original[:2]])]
        for premises in [*groups, original[:2]] if len(original) > 1 else groups:
            shared = frozenset[Letter]().union(*(fact.letters for fact in premises))
            premised = s.Chain(self.link.span, tuple(fact.syntax for fact in premises))
            marked = forms.marked_stems(self.link) - forms.marked_stems(premised)
            plain = frozenset(stem for stem in marked if (stem, ()) in shared)
            link = forms.at_optimum(self.link, plain)
            assert isinstance(link, s.Chain)
            solved = frozenset((stem, ()) for stem in plain) | (forms.variables(premised) or frozenset())
            both = Unfolding(forms.equation(link, premised), self.knowledge, self.free | solved)
            for definitions in (both.but(only_functions=True), both.definitions()):
                for values in ((), self.values):
                    properties = self._properties(definitions)
                    yield Supposition(link, definitions + values, properties + premises, main=premises == groups[0])

    def _bears_on(self, assumption: Fact) -> bool:
        """Whether the step has most of the letters of the assumption, or of the functions in it."""
        own = {stem.lower() for stem, _ in self.letters}
        functions = Unfolding(forms.equation(assumption.syntax, self.link), self.knowledge, only_functions=True)
        inner = [
            fact
            for fact in functions.definitions()
            if fact.named.is_function and fact.named.letters <= assumption.letters
        ]
        letters = letters_with(assumption.syntax, inner).difference(*(fact.named.letters for fact in inner))
        needed = {stem.lower() for stem, _ in letters}
        return len(needed & own) >= max(1, len(needed) * 0.6)

    def _is_random(self, definitions: tuple[Fact, ...]) -> bool:
        items = (self.link, *(fact.body for fact in definitions))
        return "~" in self.link.relations or any(map(forms.has_moment, items))

    def _with_properties(self, definitions: tuple[Fact, ...], main: bool = False) -> Iterator[Supposition]:
        bare, properties = Supposition(self.link, definitions, (), main), self._properties(definitions)
        cases = [bare, replace(bare, hypotheses=properties)] if properties else [bare]
        needed = "~" in self.link.relations or any(fact.given for fact in properties)
        yield from cases[-1:] if needed else cases

    def _properties(self, definitions: tuple[Fact, ...]) -> tuple[Fact, ...]:
        """Laws matter only to moments, and signs only to inequalities and to functions such as the root."""
        letters = letters_with(self.link, definitions)
        parts = [part for item in (self.link, *(fact.body for fact in definitions)) for part in item.walk()]
        signs_matter = self.link.relations[0] not in ("=", "~") or any(
            isinstance(part, s.Root)
            or s.operator_of(part) in _SIGNED
            or (isinstance(part, s.Group) and part.opening == "|")
            for part in parts
        )
        found = []
        for fact in self.knowledge.properties_of(letters - {("E", ())}):
            subject = fact.syntax.children[0]
            relation = fact.syntax.relations[0] if isinstance(fact.syntax, s.Chain) else ""
            is_law = forms.has_moment(subject) or relation in ("~", "iid")
            about = forms.letters(subject) - {("E", ())}
            if is_law and not self._is_random(definitions):
                continue
            if about & letters if fact.given else about <= letters and (signs_matter or relation not in forms.ORDERS):
                found.append(fact)
        return tuple(found)

    def _values(self) -> tuple[Fact, ...]:
        """Those of letters that occur, be it only in a limit or a subscript."""
        items = (self.link, *(fact.body for fact in self.needed))
        found = {(part.stem, part.accents) for item in items for part in item.walk() if isinstance(part, s.Name)}
        latest = {fact.named.identity: fact for fact in self.knowledge.values if fact.named.letters & found - self.free}
        return tuple(latest.values())

    def _alternatives(self) -> list[Fact]:
        """Other definitions of the same names, unless the block of the step has just given its own."""
        now = self.knowledge.now
        assert now
        found = []
        for fact in (fact for fact in self.needed if not fact.given):
            rivals = (other for letter in sorted(fact.named.letters) for other in self.knowledge.meanings(letter))
            same = [other for other in rivals if other not in self.needed and other.named.name == fact.named.name]
            found += [other for other in same if fact.block != now.block or other.block == now.block][:3]
        return found
