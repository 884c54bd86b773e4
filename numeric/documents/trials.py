"""Try one step under each plausible reading, until one holds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from derive import expressions as e
from derive.documents import forms
from derive.documents.customs import CUSTOM
from derive.documents.facts import Fact, Knowledge, Role
from derive.documents.sources import Place
from derive.documents.suppositions import Supposition
from derive.errors import InputError, ShapeError
from derive.expressions.building import filled
from derive.old_reading import Reading, read
from derive.old_reading import syntax as s
from derive.old_reading.scope import Scope
from derive.old_reading.source import fault_of
from numeric.checking import Result, Verdict, judge
from numeric.documents import conventions
from numeric.documents.conventions import Case
from numeric.documents.findings import internal_error

_PRODUCTS = re.compile(r"cannot (?:multiply|add|subtract|compare) ")
_SHAPES = re.compile(r"^cannot |is declared as|so it (?:cannot|takes)|its index|is not one")
_MOST_CASES, _MOST_UNDECIDED = 60, 3  # for one step


@dataclass(frozen=True)
class Attempt:
    supposition: Supposition
    reading: Reading
    case: Case
    result: Result


@dataclass
class Trial:
    """What came of a step's readings."""

    held: Attempt | None = None
    vanished: Attempt | None = None  # it holds since both sides are zero, as the chain goes on to say
    failed: list[Attempt] = field(default_factory=list)
    undecided: list[Attempt] = field(default_factory=list)
    unread: list[tuple[Supposition, InputError]] = field(default_factory=list)
    exhausted: bool = False  # there were more readings than are tried

    clash: InputError | None = None  # under the shapes that the document declares

    @property
    def main(self) -> list[Attempt]:
        return [attempt for attempt in self.failed if attempt.supposition.main]

    @property
    def lacks_facts(self) -> bool:
        """Whether a definition that the step may rest on could not be read."""
        return any(supposition.main and not supposition.premises for supposition, _ in self.unread)

    def obstacle(self, here: Place) -> tuple[str, tuple[str, ...]]:
        """Why a reading was not decided, and the names that are missing."""
        for attempt in self.undecided:
            return attempt.result.reason, ()
        for supposition, error in self.unread:
            fault = fault_of(error)
            if fault is None:
                return str(error), ()
            culprit = _culprit(supposition, error)
            where = f"in {culprit.place.seen_from(here)}, " if culprit and culprit.place is not CUSTOM else ""
            return f"{where}{fault.cause}", fault.missing
        return "there are too many ways to read it", ()


def _culprit(supposition: Supposition, error: InputError) -> Fact | None:
    """The fact in which the error lies, if it is not in the step."""
    fault = fault_of(error)
    if fault is None or any(member.span.source is fault.span.source for member in supposition.link.members):
        return None
    sources = ((fact, part.span.source) for fact in supposition.facts for part in fact.syntax.children)
    return next((fact for fact, source in sources if source == fault.span.source), None)


class Trier:
    def __init__(self, knowledge: Knowledge, may_vanish: bool, patience: int) -> None:
        """`may_vanish`: the step says that its sides are zero, so an assumption may make them so."""
        self.knowledge, self.may_vanish = knowledge, may_vanish
        self.patience = patience  # how many suppositions may fail to be read
        self.trial = Trial()
        self.tried: set[object] = set()
        self.judged: set[tuple] = set()

    def run(self, suppositions: Iterable[Supposition]) -> Trial:
        for supposition in suppositions:
            if self.trial.held or self.trial.exhausted:
                break
            if (key := (supposition.link, supposition.facts)) in self.tried or self._is_hopeless(supposition):
                continue
            self.tried.add(key)
            try:
                self._try(supposition)
            except Exception as error:  # a fault of ours in one reading must not hide the others
                self.trial.unread.append((supposition, InputError(internal_error(error))))
        return self.trial

    def _is_hopeless(self, supposition: Supposition) -> bool:
        """Whether it would meet an error that was met before. Failing to read takes the longest."""
        trial = self.trial
        unread = sum(earlier.link == supposition.link for earlier, _ in trial.unread)
        doubts = [each.result.reason for each in trial.undecided if "declared random" not in each.result.reason]
        if any("too large" in doubt for doubt in doubts) or len(doubts) >= _MOST_UNDECIDED or unread >= self.patience:
            trial.exhausted = not trial.failed
            return True
        repeats = 0
        for earlier, error in trial.unread:
            culprit = _culprit(earlier, error)
            if (
                earlier.link == supposition.link
                and earlier.definitions == supposition.definitions
                and not earlier.hypotheses
            ):
                return "random" not in str(error)
            if culprit in supposition.facts and not isinstance(error, ShapeError):
                return not any(fact.role is Role.VALUE for fact in supposition.facts)
            repeats += culprit is None and earlier.link == supposition.link
        return repeats >= 2 and not (trial.failed or trial.undecided)

    def _try(self, supposition: Supposition) -> None:
        undecided = len(self.trial.undecided)
        for reading in self._readings(supposition):
            for statement, note in _statements(supposition.link, reading):
                for case in conventions.usual(Case(statement, reading.context.hypotheses, (note,) * bool(note))):
                    if (
                        self.weigh(supposition, reading, case)
                        or self.trial.exhausted
                        or len(self.trial.undecided) > undecided
                    ):
                        return

    def weigh(self, supposition: Supposition, reading: Reading, case: Case) -> bool:
        if (key := (case.statement, case.hypotheses)) in self.judged:
            return False
        self.judged.add(key)
        self.trial.exhausted = len(self.judged) > _MOST_CASES
        if self.trial.failed and _matrices(self.trial.failed[0].case) & _scalars(case):
            return False  # with scalars for matrices, almost any order of factors holds
        attempt = Attempt(supposition, reading, case, judge(case.statement, case.hypotheses, explain=False))
        if attempt.result.verdict is Verdict.REFUTED:
            self.trial.failed.append(attempt)
        elif not attempt.result.ok:
            self.trial.undecided.append(attempt)
        elif (self.may_vanish and supposition.premises) or not _vanishes(supposition, case):
            self.trial.held = attempt
        elif self.may_vanish:
            self.trial.vanished = attempt
        elif not self.trial.failed:
            self.trial.unread.append((supposition, InputError("as it was read, both sides are zero")))
        return self.trial.held is not None

    def _readings(self, supposition: Supposition) -> Iterator[Reading]:
        """Under the shapes that the file suggests, and, since letters get reused, under those that the step does."""
        link = _exact(supposition.link)
        errors = []
        for base in self._bases(supposition):
            try:
                readings = read(link, supposition.scope(base))
                for reading in readings:
                    _require_dependence(link, reading)
            except InputError as error:
                errors.append(error.with_traceback(None))
                if isinstance(error, ShapeError) and base is self.knowledge.scope and _PRODUCTS.match(str(error)):
                    self.trial.clash = self.trial.clash or (error if supposition.main else None)
                if not _SHAPES.search(str(error).partition("\n")[0]):
                    break
                continue
            yield from [reading for reading in readings if not _overreaches(reading)] or readings
            return
        unclear = [error for error in errors if not isinstance(error, ShapeError)]
        self.trial.unread.append((supposition, (unclear or errors)[0]))

    def _bases(self, supposition: Supposition) -> Iterator[Scope]:
        yield self.knowledge.scope
        if not any(isinstance(part, s.Unread) for part in supposition.link.members):
            local = Scope(document=True)
            for declaration in self.knowledge.given:
                local = local.add(declaration).changed(hypotheses=())
            yield local


def _overreaches(reading: Reading) -> bool:
    """Whether a sum was stretched over a last term that does not have its index."""
    sums = (part for member in reading.members for part in member.walk() if isinstance(part, e.Sum))
    return "takes in" in reading.note and any(
        isinstance(each.body, e.Add) and each.index not in each.body.terms[-1].free_indices for each in sums
    )


def _matrices(case: Case) -> set[str]:
    return {symbol.name for symbol in case.statement.symbols if len(symbol.shape) == 2}


def _scalars(case: Case) -> set[str]:
    return {symbol.name for symbol in case.statement.symbols if symbol.is_scalar}


def _exact(link: s.Chain) -> s.Chain:
    """The link as an equation that can be read: without "+ const", and with = for ∝."""
    left, right = link.members
    members = forms.without_constant(left, right), forms.without_constant(right, left)
    return replace(link, members=members, relations=("=",) if link.relations == ("propto",) else link.relations)


def _require_dependence(link: s.Chain, reading: Reading) -> None:
    """∂L/∂w is not zero just because nothing says what L is."""
    for member in reading.members:
        whole = member
        while isinstance(whole, e.Derivative) and isinstance(whole.body, e.Derivative):
            whole = whole.body
        for part in member.walk():
            if not isinstance(part, e.Derivative) or e.base_symbol(part.variable) in part.body.symbols:
                continue
            symbols = sorted(part.body.symbols, key=str)
            if symbols and (len(symbols) == 1 or part is whole) and not isinstance(part.body, e.MatMul):
                cause = f"nothing says how {part.body} depends on {part.variable}"
                raise link.span.error(cause, missing=(symbols[0]._latex(),))


def _statements(link: s.Chain, reading: Reading) -> Iterator[tuple[e.Statement, str]]:
    """What the step may claim. Up to a constant or a factor, it claims something of derivatives."""
    proportional = link.relations == ("propto",)
    if not proportional and _exact(link) == link:
        yield from ((statement, "") for statement in reading.links)
        return
    left, right = reading.members
    if not left.is_scalar:
        return
    named = [argument for argument in getattr(left, "arguments", ()) if isinstance(argument, e.Symbol)]
    shared = sorted(
        left.symbols & right.symbols, key=lambda symbol: (symbol.name.split("_")[0] not in _PARAMETERS, symbol.name)
    )
    for symbol in [symbol for symbol in named or shared if not symbol.family][:4]:
        slopes = e.Derivative(left, symbol), e.Derivative(right, symbol)
        if proportional:
            ratio = e.Relation(e.Multiply(right, slopes[0]), "=", e.Multiply(left, slopes[1]))
            yield ratio, f"up to a factor that is free of {symbol}"
        yield e.Relation(slopes[0], "=", slopes[1]), f"up to a term that is free of {symbol}"


_PARAMETERS = ("w", "theta", "beta", "mu", "W")


def _vanishes(supposition: Supposition, case: Case) -> bool:
    """Whether what is supposed rescues the step only by making both sides zero."""
    statement = case.statement
    if not isinstance(statement, e.Relation) or statement.operator != "=":
        return False
    only_functions = all(fact.head and fact.head.is_function for fact in supposition.facts)
    # A derivative also vanishes when what links its letters was not read.
    if any(map(forms.is_zero, supposition.link.members)) or (
        only_functions and forms.variables(supposition.link) is None
    ):
        return False
    return judge(e.Relation(statement.left, "=", filled(0, statement.left.axes)), case.hypotheses, explain=False).ok
