"""One step of a document: the order in which its readings are tried, and how the outcome is worded."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from derive.documents import forms
from derive.documents.customs import CUSTOM
from derive.documents.facts import Fact, Knowledge
from derive.documents.passages import Passage
from derive.documents.suppositions import Supposition, Suppositions
from derive.old_reading import syntax as s
from numeric.checking import Result, Verdict
from numeric.documents import conventions
from numeric.documents.findings import Finding
from numeric.documents.trials import Attempt, Trial, Trier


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
        trier = Trier(self.knowledge, says_zero, patience=5 if self.kind is Kind.COMPUTATION else 2)
        trial, readings = trier.trial, self.suppositions
        if any(isinstance(member, s.Unread) for member in self.link.members):
            return trier.run([Supposition(self.link, ())])
        if self.kind is not Kind.CONSEQUENCE:
            trier.run(readings.plain())
            trier.run(readings.unknowing() if trial.unread and self.kind is not Kind.RESTATEMENT else ())
            trier.run(readings.others())
        if self.kind is Kind.CONSEQUENCE or (trial.failed and self.kind is not Kind.RESTATEMENT):
            trier.run(readings.assuming())
        if self.kind in (Kind.COMPUTATION, Kind.EQUATION) and (trial.failed or trial.undecided):
            trier.run(readings.customary())
        text = self.knowledge.text
        spoken_of = [conventions.symmetric] * text.speaks_of_symmetry + [
            conventions.orthonormal
        ] * text.speaks_of_orthogonality
        for attempt in trial.main[:2] if self.kind is not Kind.CONSEQUENCE else ():
            for case in (case for convention in spoken_of for case in convention(attempt.case)):
                if trial.held is None:
                    trier.weigh(replace(attempt.supposition, main=False), attempt.reading, case)
        return trial

    @property
    def holds(self) -> bool:
        return self.trial.held is not None

    def finding(self, verdict: Verdict, message: str, result: Result | None = None) -> Finding:
        return Finding(self.passage.members[self.last].place, self.latex, verdict, message, result)

    def reported(self, attempt: Attempt, result: Result) -> Finding:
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


def step_of(passage: Passage, first: int, last: int, kind: Kind, knowledge: Knowledge) -> Step:
    link = forms.equation(passage.members[first].syntax, passage.members[last].syntax, passage.relations[last - 1])
    return Step(passage, link, passage.latex(first, last), last, kind, knowledge)
