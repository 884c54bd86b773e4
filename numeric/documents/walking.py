"""Go through a document as a reader does: sort each statement, check the claims, and remember the rest."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from derive.documents import forms, prose
from derive.documents.calls import has_density, is_out_of_reach
from derive.documents.facts import Knowledge, Role, definition_of, fact_of
from derive.documents.passages import Member, Passage, given_in, text_of
from derive.documents.scanning import Document, scan
from derive.documents.sources import Place
from derive.reading import syntax as s
from derive.reading.references import INDEX_LETTERS, plain_reference
from derive.reading.usage import free_letters
from numeric.checking import Verdict
from numeric.documents.evidence import is_copy, verdict
from numeric.documents.findings import Finding, Report
from numeric.documents.steps import Kind, Step

_ORDERS = ("<", "<=", ">", ">=", "!=", "succ", "succeq", "prec", "preceq")
_CHECKABLE = ("=", "~", "propto", *_ORDERS)
_BRIDGED = 3  # members that a step may pass over


def check_document(path: str | os.PathLike[str], given: Sequence[str] = ()) -> Report:
    """Check a LaTeX, Markdown or notebook file. `given` holds declarations in LaTeX, which hold throughout."""
    return check_scanned(scan(Path(path)), [given] if isinstance(given, str) else given)


def check_scanned(
    document: Document, given: Sequence[str], progress: Callable[[Sequence[Passage]], Iterable[Passage]] = iter
) -> Report:
    text = text_of(document.formulas)
    text.declarations[:0] = [each for latex in given for each in given_in(latex, Place(Path("--given"), None, 1), -1)]
    walk = Walk(Knowledge(text))
    found = [
        (number - 0.5, Finding(place, latex, Verdict.UNCHECKED, cause)) for number, place, latex, cause in text.problems
    ]
    for passage in progress(text.passages):
        try:
            found += [(passage.number, finding) for finding in walk.through(passage)]
        except Exception as error:  # a fault of ours in one formula must not hide the others
            cause = f"internal error, please report it: {type(error).__name__}: {error}"
            found.append((passage.number, Finding(passage.place, passage.latex(0, 1), Verdict.UNCHECKED, cause)))
    found.sort(key=lambda pair: pair[0])
    return Report(tuple(finding for _, finding in found), tuple(document.warnings))


def _is_atom(item: s.Syntax) -> bool:
    return isinstance(item, s.Numeral | s.Mark) or plain_reference(item) is not None


def _only_repeats(step: Step) -> bool:
    held = step.trial.held
    return held is not None and is_copy(held.case.statement, held.case.hypotheses)


class Walk:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.worked_out: dict[s.Syntax, tuple[int, Member]] = {}  # what each chain's first member came to, by section

    def through(self, passage: Passage) -> list[Finding]:
        self.knowledge.advance(passage)
        if (
            len(passage.members) > 2
            and "=" in passage.relations
            and all(_is_atom(each.syntax) for each in passage.members)
        ):
            return self._all_equal(passage)
        opening, start = self._opening(passage)
        steps = self._steps(passage, start)
        findings = [*opening, *self._settled(passage, steps)]
        if start or (
            passage.relations[0] == "=" and forms.unlogged(*(member.syntax for member in passage.members[:2]))
        ):
            self._define(passage, steps)
        if not start and set(passage.relations) == {"="} and not passage.continued:
            ends = [member for member in passage.members[1:] if not forms.is_zero(member.syntax)]
            if ends:
                self.worked_out[passage.members[0].syntax] = passage.section, ends[-1]
        return findings

    def _all_equal(self, passage: Passage) -> list[Finding]:
        """As in n = m = 2."""
        last = len(passage.members) - 1
        for place in range(last) if set(passage.relations) == {"="} else ():
            if (fact := definition_of(passage, place, last)) and fact.role is Role.VALUE:
                self.knowledge.add(fact)
        return [Finding(passage.place, passage.latex(0, last), Verdict.ASSUMPTION, "it sets letters equal")]

    def _step(self, passage: Passage, first: int, last: int, kind: Kind) -> Step:
        members = passage.members
        link = forms.equation(members[first].syntax, members[last].syntax, passage.relations[last - 1])
        return Step(passage, link, passage.latex(first, last), last, kind, self.knowledge)

    def _opening(self, passage: Passage) -> tuple[list[Finding], int]:
        """If the chain starts by naming something: what to say of that, and 1, the member where its claims start."""
        name, body = (member.syntax for member in passage.members[:2])
        relation = passage.relations[0]

        def stated(message: str) -> tuple[list[Finding], int]:
            return [Finding(passage.place, passage.latex(0, 1), Verdict.DEFINITION, message)], 1

        if relation == "gets" or (relation in ("=", ":=") and forms.is_update(name, body)):
            return stated("an update rule")
        if relation == "=" and forms.spells_out(name, body):
            return stated(f"it spells out {passage.members[0].latex}")
        name, body = forms.solved(name, body)
        head = forms.head(name, body)
        if relation == ":=":
            return stated(f"it defines {head.text if head else passage.members[0].latex}")
        if (
            relation != "="
            or head is None
            or passage.continued
            or (head.parameters is None and not head.is_listing and head.letters & forms.letters(body))
        ):
            return [], 0
        if (head.is_function and forms.is_number(body)) or self._restricts(passage, head):
            return [], 0
        earlier = self.knowledge.earlier(head)
        if forms.is_number(body) or head.is_listing or (earlier and earlier.syntax == forms.equation(name, body)):
            return stated(f"it defines {head.text}")
        if self.knowledge.assumptions:
            step = replace(self._step(passage, 0, 1, Kind.CONSEQUENCE), free=head.letters)
            if self._solves(step) and (finding := verdict(step)).verdict is not Verdict.UNCHECKED:
                return [finding], 1
        if self._restates(passage, head):
            step = self._step(passage, 0, 1, Kind.RESTATEMENT)
            self.knowledge.ahead = [
                fact for fact in self.knowledge.ahead if fact.named.letters.isdisjoint(head.letters)
            ]
            finding = verdict(step)
            if _only_repeats(step):
                return stated(f"it repeats the definition of {head.text}")
            if finding.verdict is not Verdict.UNCHECKED:
                return [finding], 1
        if earlier:
            return stated(f"it defines {head.text} anew, after {earlier.place.seen_from(passage.place)}")
        return stated(f"it defines {head.text}")

    def _restates(self, passage: Passage, head: forms.Head) -> bool:
        """Whether an equation for a name that has a meaning is a claim about it, and not a new meaning."""
        known = (fact for letter in head.letters for fact in self.knowledge.definitions.get(letter, ()))
        same = [fact for fact in known if fact.named.name == head.name]
        recent = any(fact.section == passage.section for fact in same)
        concludes = passage.implied or prose.concludes(passage.cue)
        return bool(same) and (concludes or (recent and not prose.DEFINES.search(passage.cue)))

    def _restricts(self, passage: Passage, head: forms.Head) -> bool:
        """Whether "such that y = Xθ" sets a condition on a letter that is already in use."""
        in_use = any(
            head.letters <= forms.letters(each.syntax)
            for each in self.knowledge.text.passages[max(0, passage.number - 40) : passage.number]
        )
        near = " ".join(passage.cue.split()[-6:]) if "assume" not in passage.remarks else "if"
        symbolic = not (head.is_function or head.is_listing or forms.is_number(passage.members[1].syntax))
        return in_use and symbolic and len(passage.members) == 2 and bool(prose.RESTRICTS.search(near))

    def _solves(self, step: Step) -> bool:
        """Whether an open assumption has the letter that the step solves for."""
        stems = {stem for stem, _ in step.free}
        return any(stem in stems for fact in self.knowledge.assumptions for stem, _ in fact.letters)

    def _define(self, passage: Passage, steps: list[Step]) -> None:
        """Each member is a meaning of the name. The main one, added last, is the first that could be read."""
        if passage.relations[0] == "gets" or forms.is_update(*(member.syntax for member in passage.members[:2])):
            return
        if forms.spells_out(passage.members[0].syntax, passage.members[1].syntax):
            return
        equal = next(
            (place for place, relation in enumerate(passage.relations[1:], 1) if relation != "="),
            len(passage.relations),
        )
        read = [step.last - 1 for step in steps if 1 < step.last <= equal and (step.holds or step.trial.failed)]
        own = forms.letters(s.factors_of(passage.members[0].syntax)[0])
        apart = [place for place in range(1, equal + 1) if own.isdisjoint(forms.letters(passage.members[place].syntax))]
        bodies = {place: passage.members[place].syntax for place in apart}
        main = min(
            apart,
            default=1,
            key=lambda place: (
                is_out_of_reach(bodies[place]),
                has_density(bodies[place]),
                not {place, place - 1} & set(read),
            ),
        )
        for member in dict.fromkeys([*(place for place in (equal - 1, equal) if place > 0 and place != main), main]):
            if fact := definition_of(passage, 0, member):
                self.knowledge.add(fact)

    def _steps(self, passage: Passage, start: int) -> list[Step]:
        steps: list[Step] = []
        for last in range(start + 1, len(passage.members)):
            step = self._step(passage, last - 1, last, self._kind(passage, last))
            if passage.relations[last - 1] in _CHECKABLE and not self._is_premise(step):
                steps += self._linked(step, steps, start)
            else:
                steps.append(step)
        return steps

    def _kind(self, passage: Passage, last: int) -> Kind:
        left, right = passage.members[last - 1].syntax, passage.members[last].syntax
        if forms.is_zero(right) or forms.is_zero(left):
            return Kind.EQUATION
        called = any(
            fact.head and fact.head.parameters is not None and fact.head.letters.isdisjoint(forms.letters(right))
            for letter in forms.letters(left)
            for fact in self.knowledge.definitions.get(letter, ())
        )
        worked = forms.variables(left) is not None or (called and not prose.SUPPOSES.search(passage.cue))
        return Kind.COMPUTATION if worked or len(passage.members) > 2 or passage.continued else Kind.EQUATION

    def _is_premise(self, step: Step) -> bool:
        """A law or a sign given to a letter that nothing defines."""
        subject, relation = step.link.members[0], step.link.relations[0]
        undefined = not any(self.knowledge.meanings(letter) for letter in forms.letters(subject))
        if relation in _ORDERS:
            return any(map(forms.is_symbol, step.link.members)) and all(
                forms.is_symbol(member) or forms.is_number(member) for member in step.link.members
            )
        return relation in ("~", "iid") and step.last == 1 and undefined and not step.passage.continued

    def _linked(self, step: Step, earlier: list[Step], start: int) -> list[Step]:
        """The step, or if it does not hold, one that passes over the members before it that are bad or unread."""
        passage = step.passage
        laws = [forms.gaussian_parameters(member) for member in step.link.members]
        if step.link.relations[0] in ("~", "=") and laws[0] and laws[1]:
            pairs = [pair for pair in zip(laws[0], laws[1], strict=True) if pair[0] != pair[1]]
            return [
                replace(step, link=forms.equation(*pair), latex=" = ".join(part.span.text for part in pair))
                for pair in pairs
            ]
        if step.holds:
            return [step]
        known = self.worked_out.get(step.link.members[0])
        if step.last == 1 and known and not step.trial.failed and step.link.relations == ("=",):
            link = forms.equation(known[1].syntax, step.link.members[1])
            again = replace(step, link=link, kind=Kind.RESTATEMENT)
            if link.members[0] != link.members[1] and (
                again.holds or (known[0] == passage.section and verdict(again).verdict is Verdict.REFUTED)
            ):
                return [again]
        for back, before in enumerate(reversed(earlier[-_BRIDGED:]), 2):
            if (
                before.link.relations != ("=",)
                or step.link.relations != ("=",)
                or before.holds
                or step.last - back < start
            ):
                break
            bridge = self._step(passage, step.last - back, step.last, step.kind)
            if bridge.holds:
                earlier[1 - back].bridged = back == 2
                return [bridge]
            if bridge.trial.failed and not step.trial.failed:
                return [bridge]
        return [step]

    def _settled(self, passage: Passage, steps: list[Step]) -> Iterator[Finding]:
        blamed = -1
        for step in steps:
            relation = step.link.relations[0]
            left, right = step.link.members
            if relation == "=:" or relation == ":=":
                ends = (step.last, step.last - 1) if relation == "=:" else (step.last - 1, step.last)
                if fact := definition_of(passage, *ends):
                    self.knowledge.add(fact)
                yield step.finding(Verdict.DEFINITION, f"it defines {passage.members[ends[0]].latex}")
            elif self._is_premise(step):
                # Prose mentions α < 0 mostly to rule it out.
                negative = relation in ("<", "<=") and forms.is_zero(right)
                self.knowledge.add(fact_of(Role.ASSUMPTION if negative else Role.PROPERTY, step.link, passage))
                yield step.finding(Verdict.ASSUMPTION, "it is used for later steps")
            elif relation not in _CHECKABLE:
                yield step.finding(
                    Verdict.UNCHECKED, f"a step with {passage.written[step.last - 1]} states nothing exact"
                )
            elif any(fact.syntax == step.link for fact in self.knowledge.assumptions):
                self._assume(step, derived=False)
                yield step.finding(Verdict.ASSUMPTION, "it repeats an earlier one")
            else:
                finding = self._claimed(step)
                # Both links of a bad member fail, but it is one mistake.
                if not (blamed == step.last - 1 and finding.verdict in (Verdict.REFUTED, Verdict.UNCHECKED)):
                    yield finding
                    blamed = step.last if finding.verdict is Verdict.REFUTED else -1

    def _claimed(self, step: Step) -> Finding:
        """The verdict, unless the step turns out to be a condition or to name its result."""
        passage, (left, right) = step.passage, step.link.members
        finding = verdict(step)
        held = step.trial.held
        is_equation = step.kind is Kind.EQUATION and step.link.relations[0] in ("=", *_ORDERS)
        if step.kind is Kind.EQUATION and _only_repeats(step):
            return step.finding(Verdict.ASSUMPTION, "it repeats an earlier one")
        if held or finding.verdict is Verdict.REFUTED:
            if is_equation and (not held or held.supposition.premises):
                self._assume(step, derived=True)
            return finding
        head = forms.head(right, left)
        ends_chain = step.last == len(passage.members) - 1 > 1 and step.link.relations == ("=",)
        if ends_chain and head and head.letters.isdisjoint(forms.letters(left)) and not self.knowledge.earlier(head):
            if fact := definition_of(passage, step.last, step.last - 1):
                self.knowledge.add(fact)
            return step.finding(Verdict.DEFINITION, f"it defines {head.text}")
        if (
            forms.is_moment(left)
            and step.last == 1
            and len(forms.letters(left) - {("E", ())}) <= 2
            and not forms.has_moment(right)
        ):
            # Cov(yᵢ, yⱼ) = 0 comes with "i ≠ j" in the prose, and would be false without it.
            if len(set(free_letters(left)) & INDEX_LETTERS) < 2:
                self.knowledge.add(fact_of(Role.PROPERTY, step.link, passage))
            if not any(self.knowledge.meanings(letter) for letter in forms.letters(left)):
                return step.finding(Verdict.ASSUMPTION, "it is used for later steps")
        if not is_equation or any(isinstance(member, s.Unread) for member in step.link.members):
            return finding
        if not prose.DOUBTS.search(passage.cue):
            self._assume(step, derived=False)
        supposed = prose.SUPPOSES.search(passage.cue) or forms.is_zero(right) or forms.is_zero(left)
        alike = passage.display and forms.letters(left) == forms.letters(right)
        stationary = forms.variables(left) is not None and forms.is_zero(right)
        if stationary or ((supposed or (step.trial.failed and not alike)) and not passage.implied):
            return step.finding(
                Verdict.ASSUMPTION, "it is no identity, so it is taken as a condition for the next steps"
            )
        return finding

    def _assume(self, step: Step, derived: bool) -> None:
        link = step.link
        known = self.worked_out.get(link.members[0])
        if known and not step.trial.failed:
            link = forms.equation(known[1].syntax, link.members[1], link.relations[0])
        self.knowledge.assumptions = [fact for fact in self.knowledge.assumptions if fact.syntax != link]
        self.knowledge.add(fact_of(Role.ASSUMPTION, link, step.passage, derived))
