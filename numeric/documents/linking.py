"""Cut a chain into the steps to check. A bad or unread member is passed over, so that it spoils only one."""

from dataclasses import replace

from derive.documents import forms, prose
from derive.documents.facts import Knowledge
from derive.documents.passages import Passage
from numeric.checking import Verdict
from numeric.documents.evidence import verdict
from numeric.documents.steps import Kind, Step, step_of

ORDERS = (*forms.ORDERS, "!=", "succ", "succeq", "prec", "preceq")
CHECKABLE = ("=", "~", "propto", *ORDERS)
_BRIDGED = 3  # members that a step may pass over


def steps_of(passage: Passage, start: int, knowledge: Knowledge) -> list[Step]:
    """Those after the member `start`."""
    steps: list[Step] = []
    for last in range(start + 1, len(passage.members)):
        step = step_of(passage, last - 1, last, _kind(passage, last, knowledge), knowledge)
        relation, laws = step.link.relations[0], list(map(forms.gaussian_parameters, step.link.members))
        if relation in ("~", "=") and laws[0] and laws[1]:
            for pair in (pair for pair in zip(laws[0], laws[1], strict=True) if pair[0] != pair[1]):
                latex = " = ".join(part.span.text for part in pair)
                steps.append(replace(step, link=forms.equation(*pair), latex=latex))
        elif relation == "=" and not step.holds:
            steps.append(_from_last_result(step) or _bridge(step, steps, start) or step)
        else:
            steps.append(step)
    return steps


def is_premise(step: Step) -> bool:
    """Whether it gives a sign to a letter, or a law to one that nothing defines."""
    sides, relation = step.link.members, step.link.relations[0]
    if relation in ORDERS:
        return any(map(forms.is_symbol, sides)) and all(
            forms.is_symbol(side) or forms.is_number(side) for side in sides
        )
    undefined = not any(step.knowledge.meanings(letter) for letter in forms.letters(sides[0]))
    return relation in ("~", "iid") and step.last == 1 and undefined and not step.passage.continued


def _kind(passage: Passage, last: int, knowledge: Knowledge) -> Kind:
    left, right = passage.members[last - 1].syntax, passage.members[last].syntax
    if forms.is_zero(right) or forms.is_zero(left):
        return Kind.EQUATION
    only_left = forms.letters(left) - forms.letters(right)
    called = any(fact.named.is_function for letter in only_left for fact in knowledge.definitions.get(letter, ()))
    worked = forms.variables(left) is not None or (called and not prose.SUPPOSES.search(passage.cue))
    return Kind.COMPUTATION if worked or len(passage.members) > 2 or passage.continued else Kind.EQUATION


def _from_last_result(step: Step) -> Step | None:
    """If the first member cannot be read but an earlier chain worked it out, go on from where that one ended."""
    left, right = step.link.members
    section, result = step.knowledge.worked_out.get(left, (None, right))
    if step.last > 1 or step.trial.failed or result == right:
        return None
    again = replace(step, link=forms.equation(result, right), kind=Kind.RESTATEMENT)
    is_decided = again.holds or (section == step.passage.section and verdict(again).verdict is Verdict.REFUTED)
    return again if is_decided else None


def _bridge(step: Step, earlier: list[Step], start: int) -> Step | None:
    for back, before in enumerate(reversed(earlier[-_BRIDGED:]), 2):
        if before.link.relations != ("=",) or before.holds or step.last - back < start:
            break
        bridge = step_of(step.passage, step.last - back, step.last, step.kind, step.knowledge)
        before.bridged = bridge.holds and back == 2
        if bridge.holds or (bridge.trial.failed and not step.trial.failed):
            return bridge
    return None
