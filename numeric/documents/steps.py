"""Decide one step of a document. A step that fails is refuted only on evidence that the author slipped."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import permutations

from derive import expressions as e
from derive.documents import forms, prose
from derive.documents.customs import CUSTOM
from derive.documents.facts import Fact, Knowledge
from derive.documents.passages import Passage
from derive.documents.suppositions import Supposition, Suppositions
from derive.errors import ShapeError
from derive.reading import syntax as s
from numeric.checking import Result, Verdict, judge
from numeric.documents import conventions
from numeric.documents.findings import Finding
from numeric.documents.trials import Attempt, Trial, Trier

_EXPLAINED = 3  # failed readings in which a repair is sought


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
        if trial.vanished:
            return self._reported(trial.vanished, trial.vanished.result)
        if trial.failed and not any(each.supposition.main for each in trial.undecided) and not self._unread_facts():
            return self.finding(
                Verdict.UNCHECKED, self.rescue or "it holds only under an assumption that was not found"
            )
        cause, missing = trial.obstacle(self.passage.place)
        return replace(self.finding(Verdict.UNCHECKED, cause), missing=missing)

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
        candidates = [attempt for attempt in self._suspects() if _may_be_refuted(attempt)]
        explained = []
        for attempt in candidates:
            result = judge(attempt.case.statement, attempt.case.hypotheses)
            explained.append((attempt, result))
            if self._is_slip(attempt, result):
                return None if self.rescue else self._reported(attempt, result)
        for attempt, result in sorted(explained, key=lambda pair: not pair[1].repairs):
            if self._is_closed(attempt, result):
                agree = replace(result, reason=f"{result.reason}, though the members before and after it agree")
                return None if self.rescue else self._reported(attempt, agree if self.bridged else result)
        return self._clash()

    def _clash(self) -> Finding | None:
        """The declared shapes do not fit, and with other shapes the step still does not hold."""
        trial, (left, right) = self.trial, map(forms.letters, self.link.members)
        if not trial.clash or trial.undecided or self.kind is not Kind.COMPUTATION or self.passage.continued:
            return None
        if not all(
            isinstance(error, ShapeError) for _, error in trial.unread
        ) or not right <= self.suppositions.letters & (left | right if self.suppositions.needed else left):
            return None
        return self.finding(Verdict.REFUTED, f"the shapes cannot agree: {str(trial.clash).splitlines()[0]}")

    def _suspects(self) -> list[Attempt]:
        """The failed readings in which a slip would make this step a mistake, and not a condition or a definition."""
        passage, cue = self.passage, self.passage.cue
        concludes = passage.implied or (prose.CONCLUDES.search(cue) and not prose.DEFINES.search(cue))
        plain: dict[tuple, Attempt] = {}
        premised: dict[tuple, Attempt] = {}
        for attempt in self.trial.failed:
            supposition = attempt.supposition
            key = supposition.facts, attempt.case.notes
            if premises := supposition.premises:
                follows = concludes or any(
                    fact.block == passage.block or passage.number - fact.number <= 2 for fact in premises
                )
                if self.kind is Kind.COMPUTATION or (follows and not prose.RESTRICTS.search(cue)):
                    premised.setdefault(key, attempt)
            elif supposition.main or any(fact.place is CUSTOM for fact in supposition.facts):
                recent = all(
                    fact.section == passage.section or fact.place is CUSTOM or passage.number - fact.number < 12
                    for fact in supposition.definitions[:1]
                )
                claimed = {
                    Kind.RESTATEMENT: concludes or (recent and not prose.DEFINES.search(cue)),
                    Kind.EQUATION: concludes or not prose.SUPPOSES.search(cue),
                }
                if claimed.get(self.kind, True):
                    plain.setdefault(key, attempt)
        first = list(plain.values())
        others = [
            attempt for attempt in self._main(self.trial) if first and attempt.supposition is first[0].supposition
        ]
        ordered = [*first[:_EXPLAINED], *others[:3], *list(premised.values())[:3]]
        return list({id(attempt): attempt for attempt in ordered}.values())

    def _is_slip(self, attempt: Attempt, result: Result) -> bool:
        """Whether one wrong sign, factor, index or square is all that keeps the step from holding."""
        written = attempt.case.statement
        repair = next((repair for repair in result.repairs if not repair.assuming), None)
        if repair is None or not isinstance(written, e.Relation) or not isinstance(repair.statement, e.Relation):
            return False
        computes = self.kind is Kind.COMPUTATION
        if repair.kind in ("index", "power"):
            matrices = any(
                isinstance(part, e.MatrixPower) for each in (written, repair.statement) for part in each.walk()
            )
            return computes and not matrices and written.left.symbols == written.right.symbols
        if repair.kind not in ("sign", "factor") or (
            not computes and _repeats(repair.statement, attempt.case.hypotheses)
        ):
            return False
        changed = written.right if written.right != repair.statement.right else written.left
        words = f"{self.passage.cue} {self.passage.after}"
        if not isinstance(changed, e.Add) and _is_multiple(written, attempt.case.hypotheses):
            # A loss is often redefined with another scale or sign.
            is_loss = self.kind is Kind.RESTATEMENT and (
                any(not isinstance(each, e.Index) for each in getattr(written.left, "arguments", ()))
                or not prose.CONCLUDES.search(words)
            )
            if is_loss or (repair.kind == "factor" and prose.RESCALES.search(words)):
                return False
        if repair.kind == "factor" and forms.is_rounded(self.link) and forms.letters(self.link):
            return False
        # A letter that is missing as a factor may have a value, such as 1, that only the prose gives.
        added = _letter_counts(repair.statement) - _letter_counts(written)
        return not added or (
            computes and all(isinstance(each, e.Count) or _on_both_sides(each, written) for each in added)
        )

    def _is_closed(self, attempt: Attempt, result: Result) -> bool:
        """Whether the step is a computation in which nothing unknown could play a part."""
        statement = attempt.case.statement
        if attempt.supposition.premises or self.kind is not Kind.COMPUTATION or not isinstance(statement, e.Relation):
            return False
        left, right = statement.left.symbols, statement.right.symbols
        indices = statement.left.free_indices, statement.right.free_indices
        if indices[0] < indices[1] or len(statement.free_indices) > 2:
            return False  # a repeated index may stand for a sum
        if not attempt.supposition.main or forms.is_rounded(self.link) or (left and not right):
            return False  # numbers may be rounded, or be the value at one point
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


def _may_be_refuted(attempt: Attempt) -> bool:
    """A cheap test, before repairs are sought: no edit of a sign or a factor brings in a new vector or matrix."""
    link = attempt.case.statement
    if not isinstance(link, e.Relation):
        return False
    if any(
        isinstance(side, e.Number) and isinstance(other, e.Symbol | e.Count | e.Entry)
        for side, other in permutations(link.args)
    ):
        return False
    known = link.left.symbols.union(*(fact.symbols for fact in attempt.case.hypotheses))
    return all(symbol.is_scalar for symbol in link.right.symbols - known) or not (
        link.left.symbols - link.right.symbols
    )


def _repeats(repaired: e.Relation, hypotheses: tuple[e.Statement, ...]) -> bool:
    """Whether the repair only copies an earlier formula. Then the author wrote a variant of it, on purpose."""
    return repaired in hypotheses or (isinstance(repaired.left, e.Named) and repaired.left.body == repaired.right)


def _is_multiple(link: e.Relation, hypotheses: tuple[e.Statement, ...]) -> bool:
    """Whether the sides differ by a factor that depends on no vector or matrix."""
    arrays = sorted((symbol for symbol in link.symbols if symbol.shape and not symbol.family), key=str)[:1]
    if not link.left.is_scalar or not arrays:
        return True
    left, right = (e.substitute(side, {arrays[0]: e.fresh(arrays[0], link.symbols)}) for side in link.args)
    return judge(e.Relation(link.left * right, "=", link.right * left), hypotheses, explain=False).ok


def _letter_counts(link: e.Node) -> Counter[e.Node]:
    if isinstance(link, e.Symbol | e.Count | e.Named):
        return Counter([link])
    return sum(map(_letter_counts, link.args), Counter())


def _on_both_sides(letter: e.Node, link: e.Relation) -> bool:
    return letter.symbols <= link.left.symbols & link.right.symbols
