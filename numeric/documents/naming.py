"""Chains that start with a name: definitions, update rules, solutions, and new forms of an old definition."""

from dataclasses import replace

from derive.documents import forms, prose
from derive.documents.calls import has_density, is_out_of_reach
from derive.documents.facts import Knowledge, definition_of
from derive.documents.passages import Passage
from derive.old_reading import syntax as s
from numeric.checking import Verdict
from numeric.documents.evidence import only_repeats, verdict
from numeric.documents.findings import Finding
from numeric.documents.steps import Kind, Step, step_of

_IN_USE = 40  # statements within which a letter counts as being in use


def opening(passage: Passage, knowledge: Knowledge) -> Finding | None:
    """What to say of the first link, if it gives a name a meaning. It is a claim too if it can be derived."""
    name, body = passage.members[0].syntax, passage.members[1].syntax
    relation = passage.relations[0]

    def stated(message: str) -> Finding:
        return Finding(passage.place, passage.latex(0, 1), Verdict.DEFINITION, message)

    if _is_update(passage):
        return stated("an update rule")
    if relation == ":=" or (relation == "=" and forms.spells_out(name, body)):
        return stated(f"it defines {passage.members[0].latex}")
    name, body = forms.solved(name, body)
    head = forms.head(name, body)
    if relation != "=" or head is None or passage.continued or _is_condition(passage, head, knowledge):
        return None
    earlier = knowledge.earlier(head)
    if forms.is_number(body) or head.is_listing or (earlier and earlier.syntax == forms.equation(name, body)):
        return stated(f"it defines {head.text}")
    stems = {stem for stem, _ in head.letters}
    if any(stem in stems for fact in knowledge.assumptions for stem, _ in fact.letters):
        finding = verdict(replace(step_of(passage, 0, 1, Kind.CONSEQUENCE, knowledge), free=head.letters))
        if finding.verdict is not Verdict.UNCHECKED:
            return finding
    if _restates(passage, head, knowledge):
        knowledge.ahead = [fact for fact in knowledge.ahead if fact.named.letters.isdisjoint(head.letters)]
        finding = verdict(step := step_of(passage, 0, 1, Kind.RESTATEMENT, knowledge))
        if only_repeats(step):
            return stated(f"it repeats the definition of {head.text}")
        if finding.verdict is not Verdict.UNCHECKED:
            return finding
    anew = f" anew, after {earlier.place.seen_from(passage.place)}" if earlier else ""
    return stated(f"it defines {head.text}{anew}")


def _is_update(passage: Passage) -> bool:
    relation, name, body = passage.relations[0], passage.members[0].syntax, passage.members[1].syntax
    return relation == "gets" or (relation in ("=", ":=") and forms.is_update(name, body))


def _is_condition(passage: Passage, head: forms.Head, knowledge: Knowledge) -> bool:
    """As f(x) = 0 and A = Aᵀ are, and "such that y = Xθ" for a y that is already in use."""
    body = passage.members[1].syntax
    if head.is_function or head.is_listing or forms.is_number(body):
        return head.is_function and forms.is_number(body)
    if head.letters & forms.letters(body):
        return True
    before = knowledge.text.passages[max(0, passage.number - _IN_USE) : passage.number]
    restricts = "assume" in passage.remarks or prose.restricts(passage.cue)
    return (
        bool(restricts)
        and len(passage.members) == 2
        and any(head.letters <= forms.letters(each.syntax) for each in before)
    )


def _restates(passage: Passage, head: forms.Head, knowledge: Knowledge) -> bool:
    """Whether an equation for a name that has a meaning is a claim about it, and not a new meaning."""
    known = (fact for letter in head.letters for fact in knowledge.definitions.get(letter, ()))
    same = [fact for fact in known if fact.named.name == head.name]
    recent = any(fact.section == passage.section for fact in same) and not prose.DEFINES.search(passage.cue)
    return bool(same) and (recent or passage.concludes)


def define(passage: Passage, steps: list[Step], knowledge: Knowledge) -> None:
    """The last two equal members are meanings of the name, and so is the main one: the first that can be read."""
    name, *bodies = (member.syntax for member in passage.members)
    if _is_update(passage) or forms.spells_out(name, bodies[0]):
        return
    last = next((place for place, relation in enumerate(passage.relations[1:], 1) if relation != "="), len(bodies))
    read = {place for step in steps if step.holds or step.trial.failed for place in (step.last - 1, step.last)}
    own = forms.letters(s.factors_of(name)[0])

    def obscurity(place: int) -> tuple[bool, ...]:
        body = bodies[place - 1]
        return bool(own & forms.letters(body)), is_out_of_reach(body), has_density(body), place not in read

    main = min(range(1, last + 1), key=obscurity)
    for place in [*(place for place in (last - 1, last) if place not in (0, main)), main]:
        if fact := definition_of(passage, 0, place):
            knowledge.add(fact)
