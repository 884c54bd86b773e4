"""Choose the definitions with which to read a step."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from derive.documents import forms
from derive.documents.facts import Fact, Knowledge
from derive.documents.forms import Letter
from derive.old_reading import syntax as s

_MOST = 12  # letters unfolded for one step


@dataclass(frozen=True)
class Unfolding:
    """By default: the functions that the step calls, and the symbols that leave its sides with the same letters."""

    link: s.Chain
    knowledge: Knowledge
    free: frozenset[Letter] = frozenset()  # never unfolded, since the step solves for them
    everything: bool = False
    only_functions: bool = False
    any_font: bool = False
    skipped: Fact | None = None
    preferred: Fact | None = None
    fallbacks: tuple[Fact, ...] = ()  # for letters that the document does not define

    def but(self, **changes: object) -> tuple[Fact, ...]:
        return replace(self, **changes).definitions()  # type: ignore[arg-type]

    def definitions(self) -> tuple[Fact, ...]:
        """Newest first."""
        sides = [set(forms.letters(member)) for member in self.link.members]
        mentioned = set(forms.mentions(self.link))
        done: set[Letter] = set(self.free)
        chosen: list[Fact] = []
        for _ in range(_MOST):
            candidates = []
            for letter in sorted(set().union(*sides) - done):
                lopsided = self.everything or not all(letter in side for side in sides)
                wanted = [
                    fact for fact in self._latest(letter, mentioned) if self._wanted(letter, fact, lopsided, sides)
                ]
                if wanted:
                    candidates.append((max(fact.number for fact in wanted), letter, wanted))
            if not candidates:
                break
            _, letter, wanted = max(candidates, key=lambda candidate: candidate[:2])
            done.add(letter)
            chosen += [fact for fact in wanted if fact not in chosen]
            mentioned.update(*(forms.mentions(fact.body) for fact in wanted))
            for side in sides:
                if letter in side:
                    side.update(*(fact.uses for fact in wanted))
        return tuple(sorted(chosen, key=lambda fact: (not fact.given, fact is not self.preferred, -fact.number)))

    def _latest(self, letter: Letter, mentioned: set[tuple[str, bool]]) -> list[Fact]:
        """One definition for each way in which the step writes the letter."""
        meanings = [fact for fact in self.knowledge.meanings(letter) if self.any_font or self.fits(fact)]
        meanings = meanings or [fact for fact in self.fallbacks if letter in fact.named.letters]
        if self.preferred in meanings:
            others = (fact for fact in meanings if fact.named.name != self.preferred.named.name)
            meanings = [self.preferred, *others]
        latest: dict[tuple, Fact] = {}
        for fact in meanings:
            head = fact.named
            called, bare = ((head.name, is_call) in mentioned for is_call in (True, False))
            if head.is_function:
                # A function may be used without its arguments, unless the name has a later meaning.
                is_used = called or (bare and not any(other.named.name == head.name for other in latest.values()))
            else:
                is_used = head.is_listing or bare or called
                is_used &= not any(
                    other.named.is_function and other.named.name == head.name for other in latest.values()
                )
            if is_used:
                latest.setdefault(head.identity, fact)
        return [fact for fact in latest.values() if fact is not self.skipped]

    def fits(self, fact: Fact) -> bool:
        """A plain y that was defined is not the bold y of the step."""
        head = fact.named
        weights = {forms.is_bold(name) for name in forms.names(self.link) if (name.stem, name.accents) in head.letters}
        return head.is_listing or fact.given or weights != {not head.bold}

    def _wanted(self, letter: Letter, fact: Fact, lopsided: bool, sides: list[set[Letter]]) -> bool:
        if fact.named.is_function or fact.given:
            return True
        if fact.named.is_listing:
            return all(any(each in side for side in sides) for each in fact.named.letters)
        is_table = isinstance(s.untransposed(fact.body)[0], s.Table | s.Group)
        if self.only_functions or (is_table and fact.uses and not any(fact.uses & side for side in sides)):
            return False  # a matrix that is written out helps only a step that speaks of its entries
        variables = forms.variables(self.link)
        if variables is None:
            return lopsided
        if letter in variables:
            return bool(fact.uses & variables - {letter})  # in ∂L/∂z · ∂z/∂w, z is a variable and a function at once
        return lopsided or self._depends(fact, variables, set())

    def _depends(self, fact: Fact, variables: frozenset[Letter], seen: set[Letter]) -> bool:
        unseen = fact.uses - seen
        seen |= unseen
        inner = (each for letter in sorted(unseen) for each in self.knowledge.meanings(letter)[:1])
        return bool(fact.uses & variables) or any(self._depends(each, variables, seen) for each in inner)


def letters_with(link: s.Syntax, definitions: Iterable[Fact]) -> frozenset[Letter]:
    return forms.letters(link).union(*(fact.uses for fact in definitions))
