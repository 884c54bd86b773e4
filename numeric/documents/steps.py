"""Try a claimed step under each set of facts that it may rest on, until one makes it hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from derive import expressions as e
from derive.binding.scope import Key
from derive.binding.usage import names_in, usage_of
from derive.documents import forms, prose
from derive.documents.differences import inner_steps
from derive.documents.ledger import Fact, Ledger, Sort
from derive.documents.premises import (
    example_values,
    implied_values,
    lapsed_premises,
    last_values,
    lasting_facts,
    laws_with,
    premise_sets,
)
from derive.documents.roles import Plan, Role
from derive.documents.statements import Statement
from derive.elaboration.definitions import GivenError
from derive.elaboration.proportions import subjects_of
from derive.errors import InputError, ShapeError
from derive.printing import latex
from derive.tex import respellings
from derive.tex import syntax as s
from derive.tex.source import fault_of
from numeric.checking import Result, Verdict, rounding
from numeric.documents.memory import remembered
from numeric.documents.outcomes import Outcome, flagged, unchecked
from numeric.documents.slips import mended, other_functions, rescue_of, slip_in, vanishes
from numeric.documents.trials import BRIEF, Trial, relevant, trial
from numeric.documents.unknowns import (
    Unknown,
    has_same_letters,
    idle_derivative,
    of_error,
    one_sided,
    unknowns_in,
    unusable,
)
from numeric.documents.verdicts import Failure
from numeric.oracle import examine

_JUST_DECLARED = 8  # statements
_MOST_SET_ASIDE = 2  # facts that cannot be read with a step


_NO_MODEL = ("index", "condition", "negation", "function")  # repairs that no independence could stand in for


def _is_flat(found: Trial, link: s.Chain) -> bool:
    """Whether it took letters for scalars that the whole step may show to be arrays."""
    has_arrays = any(fact in ("array", "matrix") for fact, _ in usage_of(link))
    return has_arrays and found.reading is not None and "scalar" in found.reading.kinds.values()


def _lacks_value(found: Trial) -> bool:
    """Whether it has logarithms, and no point was found at which it has a value."""
    assert found.reading
    claim = found.reading.links[-1]
    has_logs = sum(getattr(part, "function", "") == "log" for part in claim.walk()) > 1
    is_plain = not any(isinstance(part, e.Binder | e.Expectation | e.Probability) for part in claim.walk())
    return has_logs and is_plain and not remembered(examine)(claim, (), thorough=False).points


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
        return replace(found, set_aside=tuple(set_aside.items()))

    def trials(self, link: s.Chain) -> Iterator[Trial]:
        """With the facts that it needs; then with premises; then with all that bears on it, or else with less."""
        facts, usable = self.facts(link), list[Fact]()
        yield (first := self.trial(link, facts))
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
                    yield self.trial(link, premises)
        if is_hopeless:
            return
        needed, everything = self.facts(link, usable) if usable else facts, self.facts(link, usable, fully=True)
        if len(everything) > len(needed):
            yield replace(self.trial(link, everything), is_extra=True)

    def judge(self, link: s.Chain, explain: bool = True) -> Outcome:
        """Without `explain`, a step that is not accepted is only unchecked."""
        outcome = self._as_a_whole(link, explain)
        if outcome.verdict is Verdict.UNCHECKED and outcome.code not in ("after-slip", "rounded"):
            return self._by_its_change(link, explain and not (outcome.trial and outcome.trial.fails)) or outcome
        return outcome

    def _by_its_change(self, link: s.Chain, explain: bool) -> Outcome | None:
        """What is the same on both sides need not be understood, if the part that changes keeps its value."""
        inner = [*inner_steps(link)][-1:]
        if not inner or s.unread_in(inner[0]):
            return None
        functions = [fact for fact in self.facts(inner[0]) if fact.is_function]
        found = self.trial(inner[0], functions)
        if found.holds and not _is_flat(found, link) and (outcome := self._accepted(found)):
            return replace(outcome, cause=f"{outcome.cause}, in the part that changes")
        is_plain = found.fails and not any(unknowns_in(found, self.statement, self.plan, self.ledger))
        if explain and is_plain and self.plan.role is Role.DERIVES and has_same_letters(found):
            repair = slip_in(found, True, self.ledger, self.retry)
            if repair and not rescue_of(found, self.ledger, True):
                cause = "the part that changes does not keep its value, and the rest could not be checked"
                return flagged(Verdict.DOUBTFUL, "likely-slip", cause, found, repair)
        return None

    def _as_a_whole(self, link: s.Chain, explain: bool) -> Outcome:
        if unread := s.unread_in(link):
            return unchecked(of_error(unread.error))
        tried: list[Trial] = []
        for found in self.trials(link):
            if outcome := self._accepted(found):
                return outcome
            tried.append(found)
        return self._rejected(tried) if explain else unchecked(Unknown("undecided", "it was not decided"))

    def clash(self, link: s.Chain, error: InputError | None) -> Outcome | None:
        """Shapes that were just declared cannot agree. They are then dropped, so that one slip is one finding."""
        names = self.ledger.reach([link])
        declarations = self.ledger.about(names, Sort.DECLARATION)
        definitions = [fact for fact in self.ledger.having(Sort.DEFINITION) if fact.subjects & names_in(link)]
        # Authors join vectors of any lengths with commas.
        is_listed = any(
            isinstance(part, s.Group) and len(part.items) > 1 and part.opening == "[" for part in link.walk()
        )
        is_listed |= any(len(forms.cells_of(member)) > 1 or isinstance(member, s.Group) for member in link.members)
        if is_listed or not (isinstance(error, ShapeError) and declarations and self.statement.is_claimed):
            return None
        self.ledger.drop(lambda fact: fact in declarations and self.ledger.number - fact.number > _JUST_DECLARED)
        if not all(fact in self.ledger.facts and self.ledger.is_near(fact) for fact in (*declarations, *definitions)):
            return None
        self.ledger.drop(declarations.__contains__)
        return Outcome(Verdict.REFUTED, error.code, f"the shapes cannot agree: {of_error(error).cause}")

    def _accepted(self, found: Trial) -> Outcome | None:
        if found.fails and found.reading:
            gaps = rounding.excess(found.reading.links[-1], "approx" in found.link.relations)
            if gaps and gaps[0] <= 1 + 1e-9:
                return Outcome(Verdict.TESTED, "rounded", "it holds to the digits shown", found, is_identity=True)
            if gaps and gaps[1] <= 1:
                return unchecked(Unknown("rounded", "it is off by no more than rounding could explain"), found)
        if not (found.holds and found.result) or idle_derivative(found, self.ledger):
            return None
        if names := self._flattened(found):
            cause = "it holds if every letter is a scalar, but it has a transpose"
            return unchecked(Unknown("guessed-shapes", cause, tuple(latex(e.Symbol(name)) for name, _ in names)), found)
        premises = [fact for fact in found.used if fact.sort is Sort.EQUATION]
        if premises and self._is_vacuous(found):
            return None
        if slip := next((fact for fact in found.used if fact.failed), None):
            cause = f"it follows from {slip.span.seen_from(self.statement.span)}, which does not hold"
            return unchecked(Unknown("after-slip", cause), found)
        result = found.result
        laws = [fact for fact in found.facts if fact.sort is Sort.PROPERTY and self.ledger.is_of_chance(found.link)]
        self.ledger.confirmed |= dict.fromkeys([*found.used, *laws], self.ledger.number)
        return Outcome(result.verdict, str(result.verdict), result.reason, found, result, is_identity=not premises)

    def _flattened(self, found: Trial) -> list[Key]:
        """The letters of a step with a transpose, if every one of them was taken for a scalar."""
        assert found.reading
        parts = [part for link in found.reading.links for part in link.walk() if isinstance(part, e.Expression)]
        is_transposed = any(
            isinstance(part, s.Sup) and s.is_transpose(part.script) and part.script.span.text != "'"
            for part in found.link.walk()
        )
        return list(found.reading.kinds) if is_transposed and all(part.is_scalar for part in parts) else []

    def _is_vacuous(self, found: Trial) -> bool:
        """Whether the premises make both sides zero, though the step does not say that they are."""
        assert found.reading
        claim = found.reading.links[-1]
        if not isinstance(claim, e.Relation) or any(map(forms.is_zero, found.link.members)) or self.plan.solves:
            return False
        return any(
            vanishes(each, relevant(found.reading)) for each in (claim, e.Relation(claim.right, "=", claim.left))
        )

    def _rejected(self, tried: Sequence[Trial]) -> Outcome:
        if unusual := next((each for each in tried if each.holds_unusually), None):
            return self._unusually_read(unusual)
        if clash := self.clash(tried[0].link, tried[0].error) or self._ill_formed(tried[0]):
            return clash
        sound = [each for each in tried if not (each.is_extra or any(fact.failed for fact in each.facts))]
        sound = [each for each in sound if not each.holds] or sound  # such a one holds only vacuously
        fullest = max(sound, key=lambda each: len(each.facts))
        if not (failures := [each for each in sound if each.fails]):
            return unchecked(self._why_undecided(next((each for each in sound if each.result), tried[0])), fullest)
        found = max(failures, key=lambda each: len(each.facts))
        unknowns = list(unknowns_in(found, self.statement, self.plan, self.ledger))
        if len(found.facts) < len(fullest.facts):
            unknowns.insert(0, unusable(self._why_undecided(fullest)))
        is_wider = (wide := tried[-1]).is_extra and wide.fails and len(found.facts) == len(fullest.facts)
        if unknowns and is_wider and not any(unknowns_in(wide, self.statement, self.plan, self.ledger)):
            failures, found, unknowns = [wide], wide, []
        failure = Failure(self.statement, self.plan, self.ledger, failures[0], found, self.retry)
        return self._unless_lapsed(failure.outcome(unknowns))

    def _unusually_read(self, found: Trial) -> Outcome:
        assert found.reading
        # With probabilities, the model is mostly stated in words. But a slip explains a step better than a model.
        is_said = forms.has_probability(found.link) or bool(prose.APPEALS.search(self.statement.words))
        if is_said and (usual := found.usual) and usual.fails:
            failure = Failure(self.statement, self.plan, self.ledger, usual, usual, self.retry)
            outcome = failure.outcome(list(unknowns_in(usual, self.statement, self.plan, self.ledger)))
            if outcome.result and any(each.kind in _NO_MODEL for each in outcome.result.repairs):
                return outcome
        where = f", where {found.reading.note}" if found.reading.note else ""
        cause = f"it fails as usually read, but holds if read as {found.reading.links[-1]}{where}"
        verdict = Verdict.DOUBTFUL if self.plan.role is Role.DERIVES and not is_said else Verdict.UNCHECKED
        return Outcome(verdict, "unusual-reading", cause, found)

    def _ill_formed(self, found: Trial) -> Outcome | None:
        """Its shapes clash, or a side has no value, and one small edit makes it hold."""
        link, error = found.link, found.error
        if error and (isinstance(error, ShapeError | GivenError) or of_error(error).code == "guessed-shapes"):
            edits = chain(other_functions(link), respellings.transposes(link), respellings.orders(link))
            cause = of_error(error).cause
        elif found.result and found.result.verdict is Verdict.UNCHECKED and _lacks_value(found):
            edits, cause = chain(respellings.operators(link)), found.result.reason
        else:
            return None
        if not self.statement.is_claimed or not (repair := mended(found, edits, self.retry)):
            return None
        result = Result(Verdict.REFUTED, cause, repairs=(repair,))
        if isinstance(error, ShapeError) and self.plan.role is Role.DERIVES:
            return Outcome(Verdict.REFUTED, error.code, f"the shapes cannot agree: {cause}", found, result)
        return Outcome(Verdict.DOUBTFUL, "ill-formed", f"as written, {cause}", found, result)

    def _unless_lapsed(self, outcome: Outcome) -> Outcome:
        """A step is not blamed if it holds by something that is out of force, and that the author may have in mind."""
        if outcome.is_flagged and (found := outcome.trial):
            laws = laws_with(found.link, found.facts, self.ledger)
            if laws and (accepted := self._accepted(self.trial(found.link, [*found.facts, *laws]))):
                return accepted
            for old, new in last_values(found.facts, self.ledger):
                if self.retry(found.link, self.facts(found.link, [new])).holds:
                    cause = f"it rests on the end of {old.span.seen_from(self.statement.span)}, which was not decided"
                    return unchecked(Unknown("undecided-premise", cause), found)
            for fact in lapsed_premises(found.link, found.facts, self.ledger):
                again = self.trial(found.link, self.facts(found.link, [fact]))
                if again.holds and not self._is_vacuous(again):
                    cause = f"it holds if {fact.span.seen_from(self.statement.span)} is still in force"
                    return unchecked(Unknown("distant-premise", cause), found)
        return outcome

    def _why_undecided(self, found: Trial) -> Unknown:
        if found.error or not (found.reading and found.result):
            return of_error(found.error or InputError("it was not read"))
        known = [*(of_error(doubt.error) for doubt in found.reading.doubts), idle_derivative(found, self.ledger)]
        return next(filter(None, known), Unknown("undecided", found.result.reason))
