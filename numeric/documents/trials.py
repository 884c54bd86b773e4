"""Judge one link under one set of facts."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from derive import expressions as e
from derive.documents.ledger import Fact, Ledger, Sort
from derive.elaboration.readings import RUNNING_TEXT, Manner, Reading, readings_of
from derive.errors import InputError
from derive.expressions.randomness import variables_in
from derive.tex import syntax as s
from numeric.checking import Result, Verdict
from numeric.checking.judging import judge_reading
from numeric.documents.memory import recalled


class Effort(NamedTuple):
    manner: Manner
    readings: int


FULL = Effort(RUNNING_TEXT, 5)
BRIEF = Effort(replace(RUNNING_TEXT, tries=3, unusual=False), 2)  # for a guess at what was meant


@dataclass(frozen=True)
class Trial:
    link: s.Chain
    facts: tuple[Fact, ...]
    reading: Reading | None = None
    result: Result | None = None
    error: InputError | None = None
    rules: tuple[Fact, ...] = ()  # the earlier lines that were put into the link
    usual: "Trial | None" = None  # under the first reading, if this is an unusual one
    set_aside: tuple[InputError, ...] = ()  # why facts that it may rest on could not be read with it
    is_extra: bool = False  # it has definitions that the step does not seem to need

    @property
    def holds(self) -> bool:
        return bool(self.result and self.result.ok and self.reading and not self.reading.unusual)

    @property
    def holds_unusually(self) -> bool:
        return bool(self.result and self.result.ok) and not self.holds

    @property
    def fails(self) -> bool:
        return bool(self.result and self.result.verdict is Verdict.REFUTED)

    @cached_property
    def used(self) -> tuple[Fact, ...]:
        """The definitions that were read, and the hypotheses."""
        idle = set(self.reading.context.hypotheses) - set(relevant(self.reading)) if self.reading else set()
        spans = {span for key, span in self.reading.sources.items() if key not in idle} if self.reading else set()
        return (*(fact for fact in self.facts if fact.clause.span in spans or fact.sort is Sort.EQUATION), *self.rules)


@dataclass(frozen=True)
class _Question:
    """A reading, compared by what the engine sees of it, so that an editor's next check finds its verdict."""

    links: tuple[e.Statement, ...]
    hypotheses: tuple[e.Statement, ...]
    printed: str


@lru_cache(maxsize=4096)
def _answer(question: _Question) -> Result:
    hypotheses = tuple(fact for fact in question.hypotheses if not _is_rule_of_probability(fact))
    return judge_reading(Reading(question.links, e.Context(hypotheses=hypotheses)))


@lru_cache(maxsize=1024)
def _is_rule_of_probability(fact: e.Statement) -> bool:
    """As a hypothesis it adds nothing, yet with logarithms no law can be shown to meet it exactly."""
    has_logs = any(isinstance(part, e.Information) or getattr(part, "function", "") == "log" for part in fact.walk())
    if not (isinstance(fact, e.Relation) and fact.operator == "=" and has_logs and variables_in(fact)):
        return False
    return judge_reading(Reading((fact,), e.Context())).verdict is Verdict.PROVED


def judged(reading: Reading) -> Result:
    hypotheses = relevant(reading)
    return replace(_answer(_Question(reading.links, hypotheses, "; ".join(map(str, reading.links)))), note=reading.note)


def relevant(reading: Reading) -> tuple[e.Statement, ...]:
    """The hypotheses that share a letter with the step, or with another that does."""

    def letters(item: e.Node) -> set[object]:
        return {*item.symbols, *e.function_symbols(item), *variables_in(item)} or set(e.size_symbols(item))

    reached = set[object]().union(*map(letters, reading.links), e.size_symbols(*reading.links))
    pending, kept = list(reading.context.hypotheses), set()
    while found := [fact for fact in pending if letters(fact) & reached]:
        reached.update(*map(letters, found))
        kept.update(found)
        pending = [fact for fact in pending if fact not in kept]
    return tuple(fact for fact in reading.context.hypotheses if fact in kept)


def trial(link: s.Chain, facts: Sequence[Fact], ledger: Ledger, varying: s.Items = (), effort: Effort = FULL) -> Trial:
    """The first usual reading that holds; or else an unusual one that holds; or else the most telling failure."""

    def question() -> Hashable:
        """All that the reading depends on, without its place in the text."""
        known = [(fact.sort, fact.given, fact.key, *_written(fact.clause)) for fact in ledger.needed([link], facts)]
        usage = ledger.usage.get(ledger.region.section)
        return _written(link), tuple(known), len(facts), varying, effort, usage, frozenset(ledger.kinds.items())

    found = recalled(question, lambda: _tried(link, facts, ledger, varying, effort))
    return _moved(found, link, facts)


def _moved(found: Trial, link: s.Chain, facts: Sequence[Fact]) -> Trial:
    """A remembered trial, at the places that the link and the facts have now."""
    if found.reading is None:
        return replace(found, link=link, facts=tuple(facts))
    moved = {old.clause.span: new.clause.span for old, new in zip(found.facts, facts, strict=True)}
    sources = {key: moved.get(span, span) for key, span in found.reading.sources.items()}
    usual = found.usual and _moved(found.usual, link, facts)
    return replace(found, link=link, facts=tuple(facts), reading=replace(found.reading, sources=sources), usual=usual)


def _written(clause: s.Syntax) -> tuple[Hashable, ...]:
    return clause, *(part.span.text for part in clause.children)


def _tried(link: s.Chain, facts: Sequence[Fact], ledger: Ledger, varying: s.Items, effort: Effort) -> Trial:
    found: list[Trial] = []
    try:
        scope = ledger.scope([link], facts).changed(varying=varying)
        for reading in readings_of((link,), scope, effort.manner):
            if not reading.links:
                raise link.span.error("it states nothing that can be checked", code="no-claim")
            found.append(Trial(link, tuple(facts), reading, judged(reading)))
            if (found[-1].result and found[-1].result.ok) or len(found) == effort.readings:
                break
    except InputError as error:
        if not found:
            return Trial(link, tuple(facts), error=error.with_traceback(None))
    if found[-1].result and found[-1].result.ok:
        return replace(found[-1], usual=found[0] if found[-1].holds_unusually else None)
    usual = [each for each in found if each.reading and not each.reading.unusual]
    return next((each for each in usual if not each.fails), usual[0])
