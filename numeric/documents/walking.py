"""Go through a document's statements in order: judge the claims, and keep the ledger."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from derive.binding.usage import names_in
from derive.documents import forms, prose, recording
from derive.documents.collecting import entries_of
from derive.documents.ledger import THEOREMS, Ledger, Sort, key_of
from derive.documents.malformations import in_lone, malformation_in
from derive.documents.prose import Cue
from derive.documents.roles import EQUAL, Plan, Role, plan_for
from derive.documents.statements import Entry, Lone, Mention, Region, Statement, given_in, is_missing
from derive.errors import InputError
from derive.scanning import scan
from derive.scanning.document import Document, Gap
from derive.tex import syntax as s
from derive.tex.source import Source
from numeric.checking import Result, Verdict
from numeric.documents.findings import Finding, Report, finding_of
from numeric.documents.judging import judge
from numeric.documents.named_things import departure_from_usual
from numeric.documents.outcomes import Outcome
from numeric.documents.rejection import clash
from numeric.documents.steps import Step
from numeric.documents.unknowns import of_error
from numeric.oracle import hurried

Progress = Callable[[Sequence[Entry]], Iterable[Entry]]
_ENTERED = (Role.DEFINES, Role.SUPPOSES, Role.CONSTRAINS)
_VALUED = (Role.DEFINES, Role.DERIVES, Role.STATES)  # roles that say what the left side is


def _entered(verdict: Verdict, error: InputError | None = None, kind: str = "") -> Outcome:
    kind = kind or ("a definition" if verdict is Verdict.DEFINITION else "an assumption")
    return Outcome(verdict, str(verdict), f"{kind}, which is not used: {of_error(error).cause}" if error else kind)


def _disagree(outcome: Outcome, theorem: s.Syntax, result: s.Syntax) -> bool:
    """Whether two values of one thing differ, though one has no letter that the other lacks."""
    found = outcome.trial
    stated, derived = (names_in(each.children[-1]) for each in (theorem, result))
    is_read = found and found.fails and found.reading and not found.reading.doubts
    return bool(is_read) and (stated < derived or derived < stated) and outcome.code in ("one-sided", "no-reason")


def _unrepaired(result: Result | None) -> Result | None:
    """A repair would bend the sound member to the malformed one."""
    return None if result is None else replace(result, repairs=())


class Anchor(NamedTuple):
    """The last member of a chain before one that is wrong or unread."""

    member: s.Syntax
    is_blind: bool  # nothing is known of the step from it, so the next member may be compared with it instead


class Walk:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.ledger = Ledger.of(entries)
        self.findings: dict[tuple[int, int, int], Finding] = {}  # by formula, place in it, and link
        self.announced: list[tuple[Statement, Plan]] = []  # the undecided parts of the theorem being proved
        self.doubts: set[tuple[int, str]] = set()
        self.before: Statement | None = None

    def take(self, entry: Entry) -> None:
        ledger = self.ledger
        if isinstance(entry, Gap):
            finding = Finding(entry.span, entry.span.text[:200], Verdict.UNCHECKED, entry.code, entry.cause)
            self.findings[ledger.region.block + 1, -1, len(self.findings)] = finding
            return
        written = (
            entry.member
            if isinstance(entry, Lone)
            else entry.subjects[0]
            if isinstance(entry, Mention)
            else entry.clause
        )
        with self._contained(written.span, entry.region, isinstance(entry, Statement) and entry.given):
            self._enter(entry)

    @contextmanager
    def _contained(self, span: s.Span, region: Region, is_given: bool = False) -> Iterator[None]:
        """An internal error at one place is a finding there, and hides no other."""
        try:
            yield
        except Exception as error:
            if is_given and isinstance(error, InputError):
                raise
            cause = f"internal error, no fault of the text; please report it: {type(error).__name__}: {error}"
            finding = Finding(span.origin, span.text, Verdict.UNCHECKED, "internal-error", cause)
            self.findings[region.block, span.start, -1] = finding

    def _enter(self, entry: Statement | Mention | Lone) -> None:
        ledger = self.ledger
        if isinstance(entry, Lone):
            self._lone(entry.member, entry.region)
            return
        if ledger.region.is_in("proof") and not entry.region.is_in("proof"):
            self.end_proof()
        ledger.move_to(entry.region, counts=isinstance(entry, Statement) and not entry.is_aside)
        if isinstance(entry, Mention):
            ledger.describe(entry)
        elif isinstance(entry.clause, s.Property):
            recording.suppose(entry, entry.clause, ledger)
        else:
            recording.note_covariances(entry.clause, ledger)
            if not entry.clause.relations:
                self._lone(entry.clause.members[0], entry.region)
            self._chain(entry, entry.clause)
            self.before = entry

    def _lone(self, member: s.Syntax, region: Region) -> None:
        if found := next(in_lone(member, self.ledger.habits), None):
            finding = Finding(member.span.origin, member.span.text, Verdict.DOUBTFUL, found.code, found.cause)
            self.findings[region.block, member.span.start, 0] = finding

    def end_proof(self) -> None:
        """A theorem is judged where its proof ends, by what the proof has found."""
        for statement, plan in self.announced if self.ledger.region.is_in("proof") else ():
            with self._contained(plan.link.span, statement.region):
                self._conclude(statement, plan)
        self.announced.clear()

    def _conclude(self, statement: Statement, plan: Plan) -> None:
        left, span = plan.link.members[0], plan.link.span
        found = self.ledger.binding(("stated", left))
        if plan.definition and (not found or found.clause.span == statement.clause.span):
            return
        self.ledger.drop(lambda fact: fact.clause.span in (span, statement.clause.span))
        outcome = self._claim(statement, Plan(Role.DERIVES, plan.link, restates=found), None)
        if found and outcome.verdict is Verdict.UNCHECKED and _disagree(outcome, plan.link, found.clause):
            cause = f"its proof ends with another value, at {found.span.seen_from(statement.span)}"
            outcome = Outcome(Verdict.DOUBTFUL, "differs-from-proof", cause, outcome.trial)
        if outcome.verdict is not Verdict.UNCHECKED or plan.definition:
            self._report(statement, 0, outcome)

    def _report(self, statement: Statement, place: int, outcome: Outcome) -> None:
        if not statement.given and isinstance(chain := statement.clause, s.Chain):
            key = statement.region.block, chain.span.start, place
            self.findings[key] = finding_of(chain.between(place, place + 1), outcome)

    def _chain(self, statement: Statement, chain: s.Chain) -> None:
        anchor: Anchor | None = None
        malformed: tuple[Outcome, str] | None = None  # what the last link was apart from its form, and the flaw
        roles, has_failed = [], False
        for place in range(len(chain.relations)):
            plan = plan_for(statement, place, self.ledger)
            roles.append(plan.role)
            if plan.role is Role.NOTHING or is_missing(plan.link.members[1]):
                continue
            outcome = None
            with self._contained(
                chain.signs[place].to(chain.members[place + 1].span), statement.region, statement.given
            ):
                outcome = self._link(statement, plan, anchor)
            if outcome is None:
                continue
            if malformed and outcome.is_flagged:  # one slip is one finding
                self._report(statement, place - 1, malformed[0])
                outcome = replace(
                    outcome, cause=f"{outcome.cause}: on the left, {malformed[1]}", result=_unrepaired(outcome.result)
                )
            malformed = None
            if not (outcome.is_flagged or (outcome.ok and outcome.is_identity)):
                link = replace(plan.link, members=(chain.members[0], chain.members[place + 1]))
                if found := malformation_in(link, statement, self.before, self.ledger.habits):
                    malformed, outcome = (outcome, found.cause), Outcome(Verdict.DOUBTFUL, found.code, found.cause)
            outcome = self._once(outcome)
            self._report(statement, place, outcome)
            is_supposed = statement.is_aside or statement.cue in (Cue.SUPPOSES, Cue.DEFINES)
            is_supposed |= not statement.display and statement.cue is not Cue.CONCLUDES and plan.role is Role.DEFINES
            is_open = not (outcome.ok or outcome.is_flagged or is_supposed or place)
            if is_open and statement.region.is_in(*THEOREMS) and plan.role in _VALUED:
                self.announced.append((statement, plan))
            has_failed |= outcome.is_flagged or outcome.code == "after-slip"
            is_broken = outcome.is_flagged or outcome.verdict is Verdict.UNCHECKED
            is_blind = outcome.is_blind and plan.role is Role.DERIVES
            anchor = Anchor(plan.link.members[0], is_blind) if is_broken and plan.link.relations[0] in EQUAL else None
        if not statement.is_case:
            self._note_value(statement, chain, roles)
            self._note_rule(statement, chain, roles, has_failed)

    def _once(self, outcome: Outcome) -> Outcome:
        """One unstated condition, or one flaw of form in a chain, is one finding."""
        region = self.ledger.region
        extent = region.section if outcome.code == "unstated-condition" else region.block if not outcome.trial else None
        if outcome.verdict is not Verdict.DOUBTFUL or extent is None:
            return outcome
        is_new = (extent, outcome.cause) not in self.doubts
        self.doubts.add((extent, outcome.cause))
        return outcome if is_new else Outcome(Verdict.UNCHECKED, outcome.code, outcome.cause)

    def _note_rule(self, statement: Statement, chain: s.Chain, roles: Sequence[Role], has_failed: bool) -> None:
        """What a theorem has yet to prove is of no use in its proof, and a quoted rule has letters of its own."""
        is_equation = (
            roles and set(chain.relations) <= set(EQUAL) and set(roles) <= {*_VALUED, Role.CONSTRAINS, Role.SUPPOSES}
        )
        is_announced = statement.region.is_in(*THEOREMS) and statement.cue not in (Cue.SUPPOSES, Cue.DEFINES)
        is_quoted = statement.implied and Role.DEFINES in roles[:1]
        if (
            is_equation
            and statement.is_claimed
            and not (is_announced or is_quoted or statement.continued or chain.where)
        ):
            rule = s.Chain(chain.span, (chain.members[0], chain.members[-1]), ("=",))
            recording.note_rule(statement, rule, self.ledger, has_failed)

    def _note_value(self, statement: Statement, chain: s.Chain, roles: Sequence[Role]) -> None:
        """Keep the last form of the left side, from which a later line may go on."""
        last, is_quoted = 0, statement.implied and Role.DEFINES in roles[:1]
        while last < len(roles) and roles[last] in _VALUED and chain.relations[last] in EQUAL:
            last += 1
        if (last or not roles) and not (statement.continued or s.unread_in(chain.members[0]) or is_quoted):
            stated = s.Chain(chain.span, (chain.members[0], chain.members[last]), ("=",))
            self.ledger.add(Sort.STATED, stated, (), ("stated", chain.members[0]))

    def _link(self, statement: Statement, plan: Plan, anchor: Anchor | None) -> Outcome | None:
        link, ledger, step = plan.link, self.ledger, Step(statement, plan, self.ledger)
        if plan.role not in (Role.DERIVES, Role.STATES, Role.DECLARES) and statement.is_denied:
            return Outcome(Verdict.UNCHECKED, "unclear-role", "the text does not say that it holds")
        if plan.role in _ENTERED and not statement.is_case and (departure := departure_from_usual(step)):
            ledger.add(Sort.REMARK, link, recording.subjects_of(link.members[0]), extent="section")
            return departure
        match plan.role:
            case Role.DECLARES:
                recording.declare(statement, link, ledger)
                return None
            case Role.UPDATES:
                is_step = link.relations == ("gets",) or isinstance(link.members[1], s.Terms)
                kind = "an update rule" if is_step else "a definition in terms of itself, which is not used"
                error = recording.fault_in(statement, replace(link, relations=("=",)), ledger) if is_step else None
                return clash(step, link, error) or _entered(Verdict.DEFINITION, kind=kind)
            case Role.EXEMPLIFIES | Role.DEFINES | Role.CONSTRAINS if statement.is_case:
                subjects, is_value = recording.subjects_of(link.members[0]), plan.role is Role.EXEMPLIFIES
                ledger.add(Sort.REMARK, link, subjects, extent="section", is_role=is_value)
                return _entered(Verdict.DEFINITION, kind="one case of a definition, which is not used")
            case Role.EXEMPLIFIES:
                recording.exemplify(statement, plan, ledger)
                return _entered(Verdict.DEFINITION, kind="a value in an example")
            case Role.DEFINES:
                error = recording.define(statement, plan, ledger)
                is_result = statement.display and statement.cue is Cue.CONCLUDES and link.relations != (":=",)
                if is_result and prose.gives_result(statement.words):
                    cause = "it is given as a result, but no earlier line was found that it follows from"
                    return clash(step, link, error) or Outcome(Verdict.UNCHECKED, "no-premise", cause)
                return clash(step, link, error) or _entered(Verdict.DEFINITION, error)
            case Role.SUPPOSES:
                return _entered(Verdict.ASSUMPTION, recording.suppose(statement, link, ledger))
            case Role.CONSTRAINS:
                return _entered(Verdict.ASSUMPTION, recording.constrain(statement, link, ledger))
        outcome = self._claim(statement, plan, anchor)
        if outcome.verdict is Verdict.UNCHECKED and outcome.code != "after-slip" and not statement.is_case:
            outcome = departure_from_usual(step) or outcome
        self._keep(statement, plan, outcome)
        return outcome

    def _claim(self, statement: Statement, plan: Plan, anchor: Anchor | None) -> Outcome:
        """The link as written. If that is not accepted, its right side against what its left was last said to be."""
        step, link = Step(statement, plan, self.ledger), plan.link
        stated = self.ledger.binding(("stated", link.members[0])) if plan.restates else None
        earlier = stated.clause.children[1] if stated else anchor and anchor.member
        outcome = judge(step, link)
        if outcome.ok or earlier is None or s.unread_in(earlier) or earlier == link.members[1]:
            return outcome
        is_next = stated is not None and stated.number == self.ledger.number - 1 and statement.display
        step = replace(step, plan=replace(plan, role=Role.DERIVES)) if is_next and not plan.definition else step
        # In running text, or with two numbers, the two may be cases of one thing.
        are_numbers = forms.is_constant(earlier) and forms.is_constant(link.members[1])
        must_agree = (step.plan.role is Role.DERIVES or statement.display) and not are_numbers
        bridge = replace(link, members=(earlier, link.members[1]))
        is_telling = bool(stated or (anchor and anchor.is_blind))
        bridged = judge(step, bridge, explain=must_agree and is_telling and not outcome.is_flagged)
        if bridged.ok and stated and any(fact.failed and fact.number == stated.number for fact in self.ledger.facts):
            cause = f"it follows from {stated.span.seen_from(statement.span)}, which does not hold"
            return Outcome(Verdict.UNCHECKED, "after-slip", cause)
        if bridged.ok:
            return bridged if not outcome.is_flagged or anchor or plan.definition else outcome
        return bridged if bridged.is_flagged and not outcome.is_flagged else outcome

    def _keep(self, statement: Statement, plan: Plan, outcome: Outcome) -> None:
        """What a claim leaves behind for later steps."""
        link, ledger, definition, found = plan.link, self.ledger, plan.definition, outcome.trial
        is_first = link.members[0] is statement.clause.children[0] and not statement.continued
        is_read = found and found.reading and not found.reading.doubts
        if found and found.reading and (outcome.ok or outcome.is_flagged):
            ledger.settle(found.reading.kinds)
        if link.relations[0] in ("approx", "!=") or statement.is_denied:
            return
        if outcome.is_flagged or outcome.code == "after-slip":
            if is_first and link.relations[0] in EQUAL:
                ledger.add(Sort.EQUATION, link, names_in(link), failed=True)
        elif definition and not (plan.solves and not forms.is_decorated(definition.reference)):
            if not (
                outcome.ok and not (found and found.rules) and plan.restates and ledger.binding(key_of(definition))
            ):
                (recording.exemplify if forms.is_constant(link.members[1]) else recording.define)(
                    statement, plan, ledger
                )
        elif link.relations[0] == "~":
            is_to_be_shown = statement.region.is_in(*THEOREMS) and statement.cue is Cue.CONCLUDES
            if not (outcome.ok or is_to_be_shown) and not ledger.reach([link.members[0]]) - names_in(link.members[0]):
                recording.suppose(statement, link, ledger)
        elif statement.region.is_in(*THEOREMS) and not outcome.ok and statement.cue is Cue.CONCLUDES:
            return  # it is yet to be shown
        elif is_read and not outcome.is_identity and (is_first or forms.is_constant(link.members[1])):
            ledger.add(Sort.EQUATION, link, names_in(link), claimed=not outcome.ok)


def check_scanned(document: Document, given: Sequence[str] = (), progress: Progress = iter) -> Report:
    entries = entries_of(document.pieces)
    walk = Walk(entries)
    for statement in (each for latex in given for each in given_in(Source(latex), Region())):
        walk.take(statement)
    with hurried():
        for entry in progress(entries):
            walk.take(entry)
        walk.end_proof()
    return Report(tuple(walk.findings[key] for key in sorted(walk.findings)), tuple(document.warnings))


def check_document(path: str | PathLike[str], given: Sequence[str] | str = ()) -> Report:
    """Check every step of a file. `given` holds further shapes, definitions and hypotheses."""
    return check_scanned(scan(Path(path)), [given] if isinstance(given, str) else list(given))
