"""Go through a document as a reader does: sort each statement, check the claims, and remember the rest."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from derive.documents import forms, prose
from derive.documents.facts import Knowledge, Role, definition_of, fact_of
from derive.documents.passages import Passage, given_in, text_of
from derive.documents.scanning import Document, scan
from derive.old_reading import syntax as s
from derive.old_reading.references import INDEX_LETTERS, plain_reference
from derive.old_reading.usage import free_letters
from numeric.checking import Verdict
from numeric.documents import naming
from numeric.documents.evidence import only_repeats, verdict
from numeric.documents.findings import Finding, Report, internal_error
from numeric.documents.linking import CHECKABLE, ORDERS, is_premise, steps_of
from numeric.documents.steps import Kind, Step


def check_document(path: str | os.PathLike[str], given: Sequence[str] = ()) -> Report:
    """Check a LaTeX, Markdown or notebook file. `given` holds declarations in LaTeX, which hold throughout."""
    return check_scanned(scan(Path(path)), [given] if isinstance(given, str) else given)


def check_scanned(
    document: Document, given: Sequence[str], progress: Callable[[Sequence[Passage]], Iterable[Passage]] = iter
) -> Report:
    text = text_of(document.formulas)
    text.declarations[:0] = [each for latex in given for each in given_in(latex, None, -1)]
    knowledge = Knowledge(text)
    found = [(number, Finding(place, latex, Verdict.UNCHECKED, cause)) for number, place, latex, cause in text.problems]
    for passage in progress(text.passages):
        try:
            findings = read_through(passage, knowledge)
        except Exception as error:  # a fault of ours in one formula must not hide the others
            findings = [Finding(passage.place, passage.latex(0, 1), Verdict.UNCHECKED, internal_error(error))]
        found += [(passage.number, finding) for finding in findings]
    found.sort(key=lambda pair: pair[0])
    return Report(tuple(finding for _, finding in found), tuple(document.warnings))


def read_through(passage: Passage, knowledge: Knowledge) -> list[Finding]:
    """Check one chain, and add what it says to the knowledge."""
    knowledge.advance(passage)
    members = [member.syntax for member in passage.members]
    all_equal = set(passage.relations) == {"="}
    if (
        all_equal
        and len(members) > 2
        and all(isinstance(each, s.Numeral | s.Mark) or plain_reference(each) for each in members)
    ):
        return [_set_equal(passage, knowledge)]
    opening = naming.opening(passage, knowledge)
    steps = steps_of(passage, 1 if opening else 0, knowledge)
    findings = [*filter(None, [opening]), *_settled(steps)]
    if opening or (passage.relations[0] == "=" and forms.unlogged(*members[:2])):
        naming.define(passage, steps, knowledge)
    results = [member for member in members[1:] if not forms.is_zero(member)]
    if all_equal and results and not opening and not passage.continued:
        knowledge.worked_out[members[0]] = passage.section, results[-1]
    return findings


def _set_equal(passage: Passage, knowledge: Knowledge) -> Finding:
    """As in n = m = 2."""
    last = len(passage.members) - 1
    for place in range(last):
        if (fact := definition_of(passage, place, last)) and fact.role is Role.VALUE:
            knowledge.add(fact)
    return Finding(passage.place, passage.latex(0, last), Verdict.ASSUMPTION, "it sets letters equal")


def _settled(steps: list[Step]) -> Iterator[Finding]:
    blamed = -1
    for step in steps:
        finding = _stated(step) or _claimed(step)
        # Both links of a bad member fail, but it is one mistake.
        if blamed != step.last - 1 or finding.verdict not in (Verdict.REFUTED, Verdict.UNCHECKED):
            blamed = step.last if finding.verdict is Verdict.REFUTED else -1
            yield finding


def _stated(step: Step) -> Finding | None:
    """The finding for a step that is plainly no claim to check."""
    passage, knowledge, relation = step.passage, step.knowledge, step.link.relations[0]
    if relation in (":=", "=:"):
        return _named(step, *((step.last - 1, step.last) if relation == ":=" else (step.last, step.last - 1)))
    if is_premise(step):
        # Prose mentions α < 0 mostly to rule it out, so that does not last.
        negative = relation in ("<", "<=") and forms.is_zero(step.link.members[1])
        knowledge.add(fact_of(Role.ASSUMPTION if negative else Role.PROPERTY, step.link, passage))
        return step.finding(Verdict.ASSUMPTION, "it is used for later steps")
    if relation not in CHECKABLE:
        return step.finding(Verdict.UNCHECKED, f"a step with {passage.written[step.last - 1]} states nothing exact")
    if any(fact.syntax == step.link for fact in knowledge.assumptions) or (
        step.kind is Kind.EQUATION and only_repeats(step)
    ):
        _assume(step, derived=False)
        return step.finding(Verdict.ASSUMPTION, "it repeats an earlier one")
    return None


def _named(step: Step, name: int, body: int) -> Finding:
    if fact := definition_of(step.passage, name, body):
        step.knowledge.add(fact)
    return step.finding(Verdict.DEFINITION, f"it defines {step.passage.members[name].latex}")


def _claimed(step: Step) -> Finding:
    """The verdict, unless the step turns out to name its result, to give a moment, or to be a condition."""
    passage, knowledge, (left, right) = step.passage, step.knowledge, step.link.members
    finding, held = verdict(step), step.trial.held
    is_equation = step.kind is Kind.EQUATION and step.link.relations[0] in ("=", *ORDERS)
    gives_moment = (
        step.last == 1 and forms.is_moment(left) and len(forms.letters(left)) <= 2 and not forms.has_moment(right)
    )
    is_new = not any(knowledge.meanings(letter) for letter in forms.letters(left))
    # The first word on the noise is the author's assumption, whether or not it is the usual one.
    is_custom = (
        gives_moment
        and is_new
        and len(passage.members) == 2
        and not any(knowledge.properties_of(forms.letters(left)))
        and forms.is_symbol(s.unbracketed(s.factors_of(left)[1]))
    )
    if (held or finding.verdict is Verdict.REFUTED) and not is_custom:
        if is_equation and (not held or held.supposition.premises):
            _assume(step, derived=True)
        return finding
    head = forms.head(right, left)
    ends_chain = step.last == len(passage.members) - 1 > 1 and step.link.relations == ("=",)
    if ends_chain and head and head.letters.isdisjoint(forms.letters(left)) and not knowledge.earlier(head):
        return _named(step, step.last, step.last - 1)
    if gives_moment:
        # Cov(yᵢ, yⱼ) = 0 comes with "i ≠ j" in the prose, and would be false without it.
        if len(INDEX_LETTERS.intersection(free_letters(left))) < 2:
            knowledge.add(fact_of(Role.PROPERTY, step.link, passage))
        if is_new:
            return step.finding(Verdict.ASSUMPTION, "it is used for later steps")
    if not is_equation or isinstance(left, s.Unread) or isinstance(right, s.Unread):
        return finding
    if not prose.DOUBTS.search(passage.cue):
        _assume(step, derived=False)
    if _is_condition(step):
        return step.finding(Verdict.ASSUMPTION, "it is no identity, so it is taken as a condition for the next steps")
    return finding


def _is_condition(step: Step) -> bool:
    passage, (left, right) = step.passage, step.link.members
    if forms.variables(left) is not None and forms.is_zero(right):
        return True
    supposed = prose.SUPPOSES.search(passage.cue) or forms.is_zero(right) or forms.is_zero(left)
    like_an_identity = passage.display and forms.letters(left) == forms.letters(right)
    return not passage.implied and bool(supposed or (step.trial.failed and not like_an_identity))


def _assume(step: Step, derived: bool) -> None:
    link, knowledge = step.link, step.knowledge
    if (known := knowledge.worked_out.get(link.members[0])) and not step.trial.failed:
        link = forms.equation(known[1], link.members[1], link.relations[0])
    knowledge.assumptions = [fact for fact in knowledge.assumptions if fact.syntax != link]
    knowledge.add(fact_of(Role.ASSUMPTION, link, step.passage, derived))
