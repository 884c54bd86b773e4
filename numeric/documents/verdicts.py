"""The one rule that gives a claimed step its verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import plain_reference, references_in
from derive.binding.usage import names_in
from derive.documents import forms, prose
from derive.documents.ledger import Fact, Ledger, Sort
from derive.documents.premises import (
    example_values,
    implied_values,
    lapsed_premises,
    lasting_facts,
    laws_with,
    premise_sets,
)
from derive.documents.roles import Plan, Role
from derive.documents.statements import Statement
from derive.elaboration.proportions import subjects_of
from derive.errors import InputError, ShapeError
from derive.tex import syntax as s
from derive.tex.source import fault_of
from numeric.checking import Repair, Result, Verdict, repairs_for
from numeric.documents import rounding
from numeric.documents.memory import remembered
from numeric.documents.slips import convention_of, rescue_of, slip_in
from numeric.documents.trials import Trial, relevant, trial
from numeric.documents.unknowns import Unknown, could_cancel, idle_derivative, of_error, one_sided, unknowns_in
from numeric.oracle import examine, shrunk

_JUST_DECLARED = 8  # statements


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    code: str
    cause: str
    trial: Trial | None = None
    result: Result | None = None
    missing: tuple[str, ...] = ()
    is_identity: bool = False  # it holds without any earlier equation

    @property
    def ok(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)

    @property
    def is_flagged(self) -> bool:
        return self.verdict in (Verdict.REFUTED, Verdict.DOUBTFUL)


def _unchecked(unknown: Unknown, found: Trial | None = None) -> Outcome:
    return Outcome(Verdict.UNCHECKED, unknown.code, unknown.cause, found, missing=unknown.missing)


def _flagged(verdict: Verdict, code: str, cause: str, found: Trial, repair: Repair | None) -> Outcome:
    """A failure, with a small counterexample."""
    assert found.result and found.result.statement and found.reading
    evidence = remembered(examine)(found.result.statement, relevant(found.reading), thorough=False)
    small = (
        evidence.counterexample and evidence.examiner and remembered(shrunk)(evidence.counterexample, evidence.examiner)
    )
    repairs: tuple[Repair, ...] = (repair,) if repair and not repair.assuming else ()
    repairs = repairs or remembered(repairs_for)(
        found.result.statement, relevant(found.reading), found.result.counterexample
    )
    result = replace(found.result, counterexample=small or found.result.counterexample, repairs=repairs)
    return Outcome(verdict, code, cause, found, result)


def _only_counts(unknowns: Sequence[Unknown]) -> bool:
    """Whether all that is unknown is one number of samples, which no definition would remove."""
    first, *others = [each for each in unknowns if each.code != "not-understood"] or [Unknown("", "")]
    return first.code == "one-sided" and first.missing[0][0] in customs.COUNTS and not others


def _only_misplaced(found: Trial, unknowns: Sequence[Unknown]) -> bool:
    """Whether all that is unknown is a wᵢ whose index does not fit the w on the other side."""
    gone, come = one_sided(found)
    left = names_in(found.link.members[0])
    is_shared = all(isinstance(each, e.Symbol) and each.name.partition("_")[0] in left for each in come)
    return is_shared and bool(come) and all(each.code == "one-sided" for each in unknowns) and len(gone) <= len(come)


def _is_copy(earlier: Fact, link: s.Chain) -> bool:
    """Whether a definition is written again with its letters in the same order, so that nothing was worked out."""
    old, new = (list(references_in(each.children[-1])) for each in (earlier.clause, link))
    return earlier.sort is Sort.DEFINITION and old == new


@dataclass(frozen=True)
class Step:
    statement: Statement
    plan: Plan
    ledger: Ledger

    def facts(self, link: s.Chain, premises: Sequence[Fact] = (), fully: bool = False) -> list[Fact]:
        return lasting_facts(replace(self.plan, link=link), premises, self.ledger, fully)

    def trial(self, link: s.Chain, facts: Sequence[Fact]) -> Trial:
        varying = self.ledger.varying or subjects_of(self.statement.clause.children[0])
        found = trial(link, facts, self.ledger, varying)
        if found.error and (fault := fault_of(found.error)) and fault.span.source is not link.span.source:
            self.ledger.blame(fault.span)
        return found

    def trials(self, link: s.Chain) -> Iterator[Trial]:
        """With the facts that it needs; then with premises; then with all that bears on it, or else with less."""
        facts, usable = self.facts(link), list[Fact]()
        yield (first := self.trial(link, facts))
        definitions = [fact for fact in facts if fact.sort is Sort.DEFINITION]
        if not first.fails:
            functions = [fact for fact in definitions if fact.is_function]
            for fewer in {len(each): each for each in (definitions, functions, []) if len(each) < len(facts)}.values():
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
                    yield self.trial(link, premises)
        if len(everything := self.facts(link, usable, fully=True)) > len(self.facts(link, usable)):
            yield replace(self.trial(link, everything), is_extra=True)

    def judge(self, link: s.Chain, explain: bool = True) -> Outcome:
        """Without `explain`, a step that is not accepted is only unchecked."""
        if unread := s.unread_in(link):
            return _unchecked(of_error(unread.error))
        tried: list[Trial] = []
        for found in self.trials(link):
            if outcome := self._accepted(found):
                return outcome
            tried.append(found)
        return self._rejected(tried) if explain else _unchecked(Unknown("undecided", "it was not decided"))

    def clash(self, link: s.Chain, error: InputError | None) -> Outcome | None:
        """Shapes that were just declared cannot agree. They are then dropped, so that one slip is one finding."""
        names = self.ledger.reach([link])
        declarations = self.ledger.about(names, Sort.DECLARATION)
        definitions = [fact for fact in self.ledger.having(Sort.DEFINITION) if fact.subjects & names]
        is_listed = any(len(forms.cells_of(member)) > 1 or isinstance(member, s.Group) for member in link.members)
        if is_listed or not (isinstance(error, ShapeError) and declarations and self._is_claimed()):
            return None
        self.ledger.drop(lambda fact: fact in declarations and self.ledger.number - fact.number > _JUST_DECLARED)
        if not all(fact in self.ledger.facts and self.ledger.is_near(fact) for fact in (*declarations, *definitions)):
            return None
        self.ledger.drop(declarations.__contains__)
        return Outcome(Verdict.REFUTED, error.code, f"the shapes cannot agree: {of_error(error).cause}")

    def _is_claimed(self) -> bool:
        return not prose.DENIES.search(f"{self.statement.words} {self.statement.after}")

    def _accepted(self, found: Trial) -> Outcome | None:
        if found.fails and found.reading:
            gaps = rounding.excess(found.reading.links[-1], "approx" in found.link.relations)
            if gaps and gaps[0] <= 1 + 1e-9:
                return Outcome(Verdict.TESTED, "rounded", "it holds to the digits shown", found, is_identity=True)
            if gaps and gaps[1] <= 1:
                return _unchecked(Unknown("rounded", "it is off by no more than rounding could explain"), found)
        if not (found.holds and found.result) or idle_derivative(found, self.ledger):
            return None
        premises = [fact for fact in found.used if fact.sort is Sort.EQUATION]
        has_moments = any(
            fact.sort is Sort.PROPERTY and forms.moment_operands(fact.clause.children[0]) for fact in found.facts
        )
        if (premises or has_moments) and self._is_vacuous(found):
            return None
        if slip := next((fact for fact in found.used if fact.failed), None):
            cause = f"it follows from {slip.span.seen_from(self.statement.span)}, which does not hold"
            return _unchecked(Unknown("after-slip", cause), found)
        result = found.result
        laws = [fact for fact in found.facts if fact.sort is Sort.PROPERTY and self.ledger.is_of_chance(found.link)]
        self.ledger.confirmed |= dict.fromkeys([*found.used, *laws], self.ledger.number)
        return Outcome(result.verdict, str(result.verdict), result.reason, found, result, is_identity=not premises)

    def _is_vacuous(self, found: Trial) -> bool:
        """Whether the premises make both sides zero, though the step does not say that they are."""
        assert found.reading
        claim = found.reading.links[-1]
        if not isinstance(claim, e.Relation) or any(map(forms.is_zero, found.link.members)) or self.plan.solves:
            return False
        return remembered(examine)(
            e.building.relation(claim.left, "=", 0), relevant(found.reading), thorough=False
        ).holds

    def _rejected(self, tried: Sequence[Trial]) -> Outcome:
        for each in tried:
            if each.result and each.result.ok and each.reading and each.reading.unusual:
                where = f", where {each.reading.note}" if each.reading.note else ""
                cause = f"it fails as usually read, but holds if read as {each.reading.links[-1]}{where}"
                # With probabilities, the model is mostly stated in words.
                is_said = forms.has_probability(each.link) or bool(prose.APPEALS.search(self.statement.words))
                verdict = Verdict.DOUBTFUL if self.plan.role is Role.DERIVES and not is_said else Verdict.UNCHECKED
                return Outcome(verdict, "unusual-reading", cause, each)
        if clash := self.clash(tried[0].link, tried[0].error):
            return clash
        sound = [each for each in tried if not (each.is_extra or any(fact.failed for fact in each.facts))]
        fullest = max(sound, key=lambda each: len(each.facts))
        if not (failures := [each for each in sound if each.fails]):
            return _unchecked(self._why_undecided(next((each for each in sound if each.result), tried[0])), fullest)
        found = max(failures, key=lambda each: len(each.facts))
        unknowns = list(unknowns_in(found, self.statement, self.plan, self.ledger))
        if len(found.facts) < len(fullest.facts):
            cause = f"what it may rest on could not be used: {self._why_undecided(fullest).cause}"
            unknowns.append(Unknown("unusable-premise", cause))
        is_wider = (wide := tried[-1]).is_extra and wide.fails and len(found.facts) == len(fullest.facts)
        if unknowns and is_wider and not any(unknowns_in(wide, self.statement, self.plan, self.ledger)):
            return self._unless_lapsed(self._failed(wide, wide, []))
        return self._unless_lapsed(self._failed(failures[0], found, unknowns))

    def _unless_lapsed(self, outcome: Outcome) -> Outcome:
        """A step is not blamed if it holds by something that is out of force, and that the author may have in mind."""
        if outcome.is_flagged and (found := outcome.trial):
            laws = laws_with(found.link, found.facts, self.ledger)
            if laws and (accepted := self._accepted(self.trial(found.link, [*found.facts, *laws]))):
                return accepted
            for fact in lapsed_premises(found.link, found.facts, self.ledger):
                again = self.trial(found.link, self.facts(found.link, [fact]))
                if again.holds and not self._is_vacuous(again):
                    cause = f"it holds if {fact.span.seen_from(self.statement.span)} is still in force"
                    return _unchecked(Unknown("distant-premise", cause), found)
        return outcome

    def _is_explained(self, found: Trial, come: Sequence[e.Expression], repair: Repair | None) -> bool:
        """Whether a failure stands although only the premises bring in some letters: they may not be all there is."""
        decorated = {each.name for each in forms.letters_of(found.link) if forms.is_decorated(each)}
        is_firm = not any(fact.claimed for fact in found.used) and not any(
            getattr(each, "name", "") in decorated for each in come
        )
        return is_firm or (self.plan.solves and self.statement.display) or bool(repair and repair.kind != "term")

    def _goes_without_saying(self, rescue: Repair) -> bool:
        """That a deviation or a parameter of a law is positive, or that two guessed sizes are one."""
        laws = [
            fact for fact in self.ledger.having(Sort.PROPERTY, Sort.REMARK) if self.ledger.is_of_chance(fact.clause)
        ]
        parameters = set(customs.DEVIATIONS).union(*(fact.names - fact.subjects for fact in laws))
        return all(
            isinstance(fact, e.Relation)
            and (
                isinstance(fact.left, e.Count)
                or (fact.operator == ">" and all(each.name.partition("_")[0] in parameters for each in fact.symbols))
            )
            for fact in rescue.assuming
        )

    def _why_undecided(self, found: Trial) -> Unknown:
        if found.error or not (found.reading and found.result):
            return of_error(found.error or InputError("it was not read"))
        known = [*(of_error(doubt.error) for doubt in found.reading.doubts), idle_derivative(found, self.ledger)]
        return next(filter(None, known), Unknown("undecided", found.result.reason))

    def _failed(self, first: Trial, found: Trial, unknowns: list[Unknown]) -> Outcome:
        """A step with a counterexample is refuted only if it is clearly claimed, and nothing unknown takes part."""
        link, plan = found.link, self.plan
        (left, right), (relation,) = link.members, link.relations
        is_arithmetic = all(map(forms.is_constant, link.members))
        functions = {fact.key[0] for fact in found.used if fact.is_function}
        is_proportion = bool(self.ledger.varying and found.result and isinstance(found.result.statement, e.UpTo))
        is_operation = (
            is_proportion or (forms.is_operation(left) and not plan.restates) or forms.is_evaluation(left, functions)
        )
        works_out = is_arithmetic or (relation == "=" and is_operation)
        is_clear = plan.role is Role.DERIVES or (works_out and (is_arithmetic or not forms.is_constant(right)))
        calls_function = relation == "=" and functions and not forms.is_constant(right)
        unclear = Unknown("unclear-role", "it is no identity, and may be a condition or a new definition")
        if not self._is_claimed() or (relation in ("!=", "approx") and not is_arithmetic):
            return _unchecked(
                unknowns[0] if unknowns else unclear._replace(cause="it is not claimed in general"), found
            )
        if calls_function and _only_counts(unknowns) and slip_in(found, self.ledger, True, self.trial):
            is_clear, unknowns = True, []
        # An equation in a display, with neither a name nor a number as a side, is seldom anything but a claim.
        is_likely = (
            self.statement.display
            and relation == "="
            and not (plan.definition or plain_reference(left) or forms.is_constant(right))
        )
        if unknowns and not (is_clear or is_likely):
            return _unchecked(unknowns[0], found)
        if convention := convention_of(found):
            return _unchecked(Unknown("convention", f"it holds if {convention}, which is not stated"), found)
        repair = slip_in(found, self.ledger, bool(unknowns), self.trial)
        if not unknowns and (come := one_sided(first)[1]) and not self._is_explained(found, come, repair):
            cause = f"it is not known what ties {come[0]} to the left side"
            return _unchecked(Unknown("no-reason", cause), found)
        if plan.solves and forms.is_constant(right) and not (repair and self.statement.display):
            return _unchecked(Unknown("no-reason", "it may be one of several cases"), found)
        if (
            is_clear
            and could_cancel(found, unknowns, self.ledger)
            and (repair or (works_out and not forms.is_constant(right)))
        ):
            unknowns = []
        if is_clear and repair and repair.kind == "index" and _only_misplaced(found, unknowns):
            unknowns = []
        may_rescue = repair or all(unknown.code == "one-sided" for unknown in unknowns)
        if may_rescue and (rescue := rescue_of(found, self.ledger, bool(repair))):
            cause = f"{rescue.text}, which is not stated"
            if is_clear and not (unknowns or self._goes_without_saying(rescue)):
                return _flagged(Verdict.DOUBTFUL, "unstated-condition", cause, found, rescue)
            return _unchecked(Unknown("unstated-condition", cause), found)
        if repair and is_clear and plan.restates and _is_copy(plan.restates, link):
            cause = f"it differs from {plan.restates.span.seen_from(self.statement.span)}, and is not said to be new"
            return _flagged(Verdict.DOUBTFUL, "changed-definition", cause, found, repair)
        is_self_contained = relation == "=" and not (
            plan.restates or plain_reference(left) or forms.is_constant(right) or any(one_sided(first))
        )
        if not unknowns and ((is_clear and (works_out or plan.solves)) or (repair and (is_clear or is_self_contained))):
            return _flagged(Verdict.REFUTED, "counterexample", "it does not hold", found, repair)
        is_value = forms.is_constant(right) or (plain_reference(left) and not (plan.solves or plan.restates))
        if repair and unknowns and (is_clear or is_likely) and not is_value:
            cause = f"it does not hold as written, though {unknowns[0].cause}"
            return _flagged(Verdict.DOUBTFUL, "likely-slip", cause, found, repair)
        if is_clear and not unknowns:
            unclear = Unknown("no-reason", "it is no identity, and what else it rests on was not found")
        return _unchecked(unknowns[0] if unknowns else unclear, found)
