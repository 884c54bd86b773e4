"""Decide one step of a document. A step that fails is refuted only on evidence that the author slipped."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from derive import expressions as e
from derive.documents import forms, prose
from derive.documents.customs import CUSTOM
from derive.documents.facts import Fact, Knowledge
from derive.documents.passages import Passage
from derive.documents.suppositions import Suppositions
from derive.reading import syntax as s
from numeric.checking import Result, Verdict, judge
from numeric.documents import conventions
from numeric.documents.findings import Finding
from numeric.documents.trials import Attempt, Trial, Trier

_SLIPS = ("sign", "factor")  # no unstated assumption makes such an edit right
_EXPLAINED = 4  # failed readings in which a repair is sought


class Kind(Enum):
    """How sure it is that the step is meant as a claim."""

    COMPUTATION = auto()  # a later link of a chain, or something worked out, such as a derivative
    EQUATION = auto()  # it may be a condition
    RESTATEMENT = auto()  # it may be a new definition
    CONSEQUENCE = auto()  # it may follow from an open assumption


@dataclass
class Step:
    passage: Passage
    link: s.Chain
    latex: str
    last: int  # the member at which it ends
    kind: Kind
    knowledge: Knowledge
    free: frozenset[forms.Letter] = frozenset()
    bridged: bool = False  # the members on both sides of its last one agree with each other

    @cached_property
    def suppositions(self) -> Suppositions:
        return Suppositions(self.link, self.knowledge, self.free)

    @cached_property
    def trial(self) -> Trial:
        says_zero = any(forms.is_zero(member.syntax) for member in self.passage.members)
        trier = Trier(self.knowledge, may_vanish=says_zero)
        if self.kind is not Kind.CONSEQUENCE:
            trier.run(self.suppositions.plain())
        if self.kind is Kind.CONSEQUENCE or trier.trial.failed:
            trier.run(self.suppositions.assuming())
        if self.kind in (Kind.COMPUTATION, Kind.EQUATION):
            if trier.trial.unread:
                trier.run(self.suppositions.unknowing())
            trier.run(self.suppositions.customary())
        for attempt in self._main(trier.trial)[:2] if self.knowledge.text.speaks_of_symmetry else ():
            for case in conventions.symmetric(attempt.case):
                if trier.trial.held is None:
                    trier.weigh(replace(attempt.supposition, main=False), attempt.reading, case)
        return trier.trial

    @property
    def holds(self) -> bool:
        return self.trial.held is not None

    @staticmethod
    def _main(trial: Trial) -> list[Attempt]:
        return [attempt for attempt in trial.failed if attempt.supposition.main]

    def finding(self, verdict: Verdict, message: str, result: Result | None = None) -> Finding:
        return Finding(self.passage.members[self.last].place, self.latex, verdict, message, result)

    def verdict(self) -> Finding:
        trial = self.trial
        if trial.held:
            return self._reported(trial.held, trial.held.result)
        if refutation := self._refutation():
            return refutation
        if trial.failed and not any(each.supposition.main for each in trial.undecided) and not self._unread_facts():
            return self.finding(
                Verdict.UNCHECKED, self.rescue or "it holds only under an assumption that was not found"
            )
        cause, missing = trial.obstacle
        return replace(
            self.finding(Verdict.UNCHECKED, cause.replace(f"{self.passage.place.file}:", "line ")), missing=missing
        )

    def _unread_facts(self) -> bool:
        return any(supposition.main and not supposition.premises for supposition, _ in self.trial.unread)

    def _reported(self, attempt: Attempt, result: Result) -> Finding:
        here = self.passage.place
        used = set(attempt.reading.sources.values())
        facts = attempt.supposition.facts

        def origin(fact: Fact) -> str:
            return "what is given" if fact.given else fact.place.seen_from(here)

        defined = [fact for fact in facts if fact.head and fact.place is not CUSTOM and fact.syntax.span in used]
        parts = [f"{fact.head.text} from {origin(fact)}" for fact in defined if fact.head]
        note = "; ".join(filter(None, [*parts, attempt.supposition.note, attempt.reading.note, *attempt.case.notes]))
        assumed = dict.fromkeys(
            f"the usual {fact.syntax.span.text}" if fact.place is CUSTOM else origin(fact)
            for fact in facts
            if fact.place is CUSTOM or not fact.head
        )
        reason = result.reason + (f", assuming {' and '.join(assumed)}" if assumed else "")
        shown = replace(result, reason=reason, note=note)
        return self.finding(result.verdict, shown.message, shown)

    @cached_property
    def rescue(self) -> str:
        """A common assumption under which the step would hold."""
        for attempt in self._main(self.trial)[:2]:
            for case in conventions.unstated(attempt.case):
                if judge(case.statement, case.hypotheses, explain=False).ok:
                    return f"it holds if this is declared: {case.notes[-1]}"
        return ""

    def _refutation(self) -> Finding | None:
        passage, trial = self.passage, self.trial
        words = f"{passage.cue} {passage.after}"
        if (
            self.link.relations not in (("=",), ("~",))
            or passage.conditional
            or forms.is_rounded(self.link)
            and not forms.letters(self.link)
        ):
            return None
        if prose.DOUBTS.search(words) or prose.APPROXIMATES.search(passage.cue) or trial.exhausted:
            return None
        if clash := trial.clash:
            sure = self.kind is Kind.COMPUTATION and not passage.continued
            return self.finding(Verdict.REFUTED, f"the shapes cannot agree: {clash}") if sure else None
        plain = [attempt for attempt in self._main(trial) if not attempt.supposition.premises]
        premised = [attempt for attempt in trial.failed if attempt.supposition.premises]
        candidates = [*plain[:_EXPLAINED], *premised[: _EXPLAINED - 1]]
        if not candidates or self.rescue:
            return None
        explained = []
        for attempt in candidates:
            result = judge(attempt.case.statement, attempt.case.hypotheses)
            explained.append((attempt, result))
            if self._is_slip(attempt, result):
                return self._reported(attempt, result)
        for attempt, result in sorted(explained, key=lambda pair: not pair[1].repairs):
            if self._is_closed(attempt, result):
                return self._reported(attempt, result)
        return None

    def _is_slip(self, attempt: Attempt, result: Result) -> bool:
        """Whether one wrong sign or factor is all that keeps the step from holding."""
        repair = next((repair for repair in result.repairs if repair.kind in _SLIPS), None)
        statement = attempt.case.statement
        if repair is None or not isinstance(statement, e.Relation) or forms.is_rounded(self.link) and _is_small(repair):
            return False
        scales_a_side = repair.kind == "factor" and " side is " in repair.text
        cue = self.passage.cue
        if scales_a_side and (self.kind is Kind.RESTATEMENT or prose.RESCALES.search(f"{cue} {self.passage.after}")):
            return False
        if self.kind is Kind.RESTATEMENT:
            return not prose.DEFINES.search(cue) and bool(prose.CONCLUDES.search(cue) or self.passage.implied)
        if self.kind is Kind.EQUATION and not attempt.supposition.premises:
            return not prose.SUPPOSES.search(cue)
        return True

    def _is_closed(self, attempt: Attempt, result: Result) -> bool:
        """Whether the step is a computation in which nothing unknown could play a part."""
        statement = attempt.case.statement
        if attempt.supposition.premises or self.kind is not Kind.COMPUTATION or not isinstance(statement, e.Relation):
            return False
        left, right = statement.left.symbols, statement.right.symbols
        if self.bridged:
            return right <= left
        if (
            self._unread_facts()
            or self.trial.undecided
            or attempt.supposition.note
            or self.passage.continued
            or forms.is_zero(self.link.members[1])
        ):
            return False
        if any(isinstance(part, e.Expectation | e.Covariance) for part in statement.walk()):
            return False
        if any(repair.kind == "assumption" and "symmetric" not in repair.text for repair in result.repairs):
            return False
        differentiates = any(isinstance(part, e.Derivative) for part in statement.left.walk())
        if not (right <= left if differentiates else right == left):
            return False
        defined = {letter for fact in attempt.supposition.definitions if fact.head for letter in fact.head.letters}
        unknown = self.suppositions.letters - defined
        marked = any(accents for _, accents in unknown)
        return (
            bool(result.repairs)
            and not marked
            and not (unknown & self.knowledge.text.singled_out and not differentiates)
        )


def _is_small(repair: object) -> bool:
    return False
