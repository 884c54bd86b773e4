"""A claimed step, and its trials under each set of facts that it may rest on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive.binding import customs
from derive.binding.usage import names_in
from derive.documents import forms
from derive.documents.ledger import Fact, Ledger, Sort
from derive.documents.premises import (
    example_values,
    implied_values,
    lasting_facts,
    premise_sets,
)
from derive.documents.roles import Plan
from derive.documents.statements import Statement
from derive.elaboration.proportions import subjects_of
from derive.errors import InputError
from derive.tex import syntax as s
from derive.tex.source import fault_of
from numeric.documents.trials import BRIEF, Trial, trial
from numeric.documents.unknowns import (
    one_sided,
)

_MOST_SET_ASIDE = 2  # facts that cannot be read with a step


@dataclass(frozen=True)
class Step:
    statement: Statement
    plan: Plan
    ledger: Ledger

    def facts(self, link: s.Chain, premises: Sequence[Fact] = (), fully: bool = False) -> list[Fact]:
        return lasting_facts(replace(self.plan, link=link), premises, self.ledger, fully)

    @property
    def varying(self) -> s.Items:
        return self.ledger.varying or subjects_of(self.statement.clause.children[0])

    def retry(self, link: s.Chain, facts: Sequence[Fact]) -> Trial:
        return trial(link, facts, self.ledger, self.varying, BRIEF)

    def trial(self, link: s.Chain, facts: Sequence[Fact]) -> Trial:
        """A fact that cannot be read with the link is set aside."""
        set_aside: dict[Fact, InputError] = {}
        while True:
            found = trial(link, [fact for fact in facts if fact not in set_aside], self.ledger, self.varying)
            fault = fault_of(found.error) if found.error else None
            if not (found.error and fault) or fault.span.source is link.span.source:
                break
            self.ledger.blame(fault.span)
            culprit = next((fact for fact in found.facts if fact.contains(fault.span) and not fact.given), None)
            if not culprit or len(set_aside) == _MOST_SET_ASIDE:
                break
            set_aside[culprit] = found.error
        return replace(found, set_aside=tuple(set_aside.values()))

    def trials(self, link: s.Chain) -> Iterator[Trial]:
        """With the facts that it needs; then with premises; then with all that bears on it, or else with less."""
        facts, usable = self.facts(link), list[Fact]()
        yield (first := self.trial(link, facts))
        if link.relations == ("approx",) and not any(map(forms.is_constant, link.members)):
            return  # no further fact would state its error
        definitions = [fact for fact in facts if fact.sort is Sort.DEFINITION]
        if not first.fails:
            functions = [fact for fact in definitions if fact.is_function]
            laws = [fact for fact in facts if fact not in definitions] if self.ledger.is_of_chance(link) else []
            tiers = dict.fromkeys(tuple(each) for each in (laws or definitions, definitions, functions, []))
            for fewer in (each for each in tiers if len(each) < len(facts)):
                yield (first := self.trial(link, fewer))
                if first.fails:
                    break
        if values := example_values(link, self.ledger):
            yield self.trial(link, self.facts(link, values, fully=True))
        lone = {str(letter) for side in one_sided(first) for letter in side} if first.fails else set()
        if values := [fact for fact in implied_values(link, self.ledger) if fact.subjects <= lone]:
            yield self.trial(link, self.facts(link, values))
        is_hopeless = first.error or (first.reading and any(doubt.is_hole for doubt in first.reading.doubts))
        for premises in premise_sets(self.statement, replace(self.plan, link=link), self.ledger):
            if self.plan.solves or not is_hopeless:
                found = self.trial(link, self.facts(link, [*values, *premises]))
                yield replace(found, is_extra=bool(found.error) and len(premises) > 2)
                usable = [*values, *premises] if found.fails and not any(fact.failed for fact in premises) else usable
                if not found.fails and self.plan.solves and len(premises) < len(found.facts):
                    shared = frozenset[str]().union(*(fact.names for fact in premises))
                    closed = [
                        x
                        for x in found.facts
                        if x.sort is not Sort.DEFINITION or names_in(x.clause.children[0]) - customs.INDICES - shared
                    ]
                    yield self.trial(link, premises)
                    if len(premises) < len(closed) < len(found.facts):
                        yield self.trial(link, closed)
        if is_hopeless:
            return
        needed, everything = self.facts(link, usable) if usable else facts, self.facts(link, usable, fully=True)
        if len(everything) > len(needed):
            yield replace(self.trial(link, everything), is_extra=True)
