"""Why a step might fail: one small slip, or one condition that the author left unstated."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce

from derive import expressions as e
from derive.binding import customs
from derive.binding.usage import names_in
from derive.documents import forms
from derive.documents.ledger import Ledger, Sort
from derive.tex import respellings
from derive.tex import syntax as s
from derive.tex.respellings import Respelling
from numeric import oracle
from numeric.checking import Repair, repairs
from numeric.checking.conditions import conditions_for
from numeric.documents.memory import remembered
from numeric.documents.steps import Step
from numeric.documents.trials import Trial, relevant
from numeric.documents.unknowns import one_sided

edit_for, completion_for = remembered(repairs.edit_for), remembered(repairs.completion_for)
examine = remembered(oracle.examine)
_MOST_CONDITIONS = 8
_MOST_RESPELLINGS = 14
_RESPELT_PARTS = 1600  # each respelling reads the step and its facts again


def vanishes(claim: e.Statement, hypotheses: Sequence[e.Statement] = ()) -> bool:
    """Whether its right side is zero, so that any multiple of it would do as well."""
    return (
        isinstance(claim, e.Relation)
        and examine(e.building.relation(claim.right, "=", 0), hypotheses, thorough=False).holds
    )


def _is_small(repair: Repair, claim: e.Statement, hypotheses: Sequence[e.Statement]) -> bool:
    """Whether a repair says something where a letter is unknown. Dropping the part that has it says nothing."""
    fixed = repair.statement
    is_trivial = repair.kind != "direction" and vanishes(fixed, hypotheses)
    removed = claim.symbols - fixed.symbols
    is_size = any(each.name in (*customs.COUNTS, *customs.DIMENSIONS) for each in removed) and e.size_symbols(fixed)
    is_mean = removed and isinstance(
        claim.args[0], e.Expectation | e.Average | e.Accumulation
    )  # 𝔼[X] = μ is no typo for X
    is_trivial = is_trivial or (repair.kind == "symbol" and bool(is_size or is_mean))
    return repair.kind != "term" and not is_trivial and e.function_symbols(fixed) == e.function_symbols(claim)


def occurrences(letter: e.Node, item: e.Node) -> int:
    return (item == letter) + sum(occurrences(letter, child) for child in item.args if letter in child.symbols)


def _cancels(repair: Repair, claim: e.Statement) -> bool:
    """Whether a repair only divides out a letter that one side lacks, as in p = (1/p)p."""
    if not (isinstance(claim, e.Relation) and repair.kind == "factor"):
        return False
    for old, new in zip(claim.args, repair.statement.args, strict=True):
        counts = {part for part in old.walk() if isinstance(part, e.Count | e.Symbol)}
        is_bare = len(counts) == 1 and not any(isinstance(part, e.Binder | e.Reduction) for part in old.walk())
        if is_bare and new != old and any(part.args[1] in counts for part in new.walk() if isinstance(part, e.Divide)):
            return True  # as in 1 = (1/n)n
    has_values = any(isinstance(part, e.Number) and "." in part.written for part in claim.walk())  # in place of letters
    for old, new, other in zip(claim.args, repair.statement.args, claim.args[::-1], strict=True):
        for letter in new.symbols:
            is_lone = letter not in other.symbols and letter.name.partition("_")[0] not in customs.COUNTS
            if (is_lone or (has_values and letter not in old.symbols)) and occurrences(letter, new) > occurrences(
                letter, old
            ):
                return True
    return False


def _names_a_size(repair: Repair, found: Trial, ledger: Ledger, wary: bool) -> bool:
    """Whether it puts in a size that the author never wrote, and so only says what another letter counts."""
    assert found.result and found.result.statement
    new = {part for part in repair.statement.walk() if isinstance(part, e.Count)} - set(found.result.statement.walk())
    written = names_in(found.link).union(*(x.names for x in ledger.having(Sort.DECLARATION) if ledger.is_near(x)))
    return (repair.kind == "symbol" or wary) and any(str(each) not in written for each in new)


def slip_in(found: Trial, wary: bool, step: Step) -> Repair | None:
    """One small edit that makes the step hold. If `wary`, something unknown takes part in it."""
    assert found.reading and found.result and found.result.statement and found.result.counterexample
    claim = found.result.statement
    if any(doubt.is_hole for doubt in found.reading.doubts):
        return None
    question = claim, relevant(found.reading), found.result.counterexample
    is_balanced = not isinstance(claim, e.Relation) or e.function_symbols(claim.left) == e.function_symbols(claim.right)
    repair = edit_for(*question) if is_balanced else None
    is_change = (
        repair
        and repair.kind != "independence"
        and not (_cancels(repair, claim) or _names_a_size(repair, found, step.ledger, wary))
        and str(repair.statement).lower() != str(claim).lower()
    )
    if repair and is_change and (not wary or _is_small(repair, *question[:2])):
        return repair
    if (
        is_balanced
        and not (repair or wary)
        and (repair := _if_symmetric(*question[:2]))
        and _is_small(repair, *question[:2])
    ):
        return repair
    if is_balanced and not wary and (repair := completion_for(*question)) and repair.kind == "term":
        return repair
    return mended(found, _respellings(found, step.ledger, isinstance(claim, e.UpTo)), step)


def _if_symmetric(claim: e.Statement, hypotheses: Sequence[e.Statement]) -> Repair | None:
    """An edit that mends it if its square matrices are symmetric, which authors often leave unsaid."""
    conditions = conditions_for(claim, hypotheses) if isinstance(claim, e.Relation) else ()
    for words, _, facts, *_ in [each for each in conditions if each.name == "symmetric"][-1:]:
        failure = examine(claim, (*hypotheses, *facts), thorough=False).counterexample
        if failure and (edit := edit_for(claim, (*hypotheses, *facts), failure)) and not _cancels(edit, claim):
            return Repair(edit.kind, f"if {words}, then {edit.text}", edit.statement)
    return None


def _respellings(found: Trial, ledger: Ledger, has_signs: bool) -> Iterator[Respelling]:
    """Those that the engine's own edits cannot make. A letter that only one side has must go with the edit."""
    link = found.link
    lone = {letter.name.partition("_")[0] for letter in one_sided(found)[1] if isinstance(letter, e.Symbol)}
    own = [leaf for part in link.walk() if s.stem_of(part) in lone for leaf in part.walk()]
    yield from respellings.letters(link, [part for part in link.walk() if ledger.habits.is_singular(part)])
    if not lone:
        yield from respellings.signs(link) if has_signs else ()
        yield from respellings.conditions(link)
        yield from respellings.operators(link)
    yield from (each for each in respellings.scripts(link) if not lone or any(each.old is leaf for leaf in own))
    yield from respellings.operators(link) if lone and forms.has_probability(link) else ()
    yield from other_functions(link)


def other_functions(link: s.Chain) -> Iterator[Respelling]:
    """An f for a g."""
    heads = [head for head, _ in forms.calls_in(link.members[1]) if s.stem_of(head) in customs.COMPOSED]
    return (each for each in respellings.letters(link, heads) if each.new in heads)


def mended(found: Trial, edits: Iterable[Respelling], step: Step) -> Repair | None:
    """The first of these edits after which the step holds, and still says something."""
    parts = sum(1 for item in (found.link, *(fact.clause for fact in found.facts)) for _ in item.walk())
    claim = found.result.statement if found.result else None
    for edit in itertools.islice(edits, min(_MOST_RESPELLINGS, 3 + _RESPELT_PARTS // parts)):
        edited = edit.applied(found.link)
        if (
            edited.members[0] != edited.members[1]
            and (again := step.retry(edited, found.facts)).holds
            and again.reading
        ):
            fixed = again.reading.links[-1]
            is_emptied = vanishes(fixed) and not (forms.is_zero(edited.members[1]) or (claim and vanishes(claim)))
            if len(set(map(str, fixed.args))) > 1 and not is_emptied:
                return Repair(edit.kind, edit.words, fixed)
    return None


def _in_base(base: int, part: e.Node) -> e.Node:
    part = part.map_children(partial(_in_base, base))
    is_log = isinstance(part, e.Apply) and part.function == "log"
    return e.Divide(part, e.Apply("log", e.building.number(base))) if is_log else part


def convention_of(found: Trial) -> str:
    """A convention of notation under which the step holds."""
    assert found.reading and found.result
    claim = found.result.statement
    if not isinstance(claim, e.Relation):
        return ""
    is_natural = any(part.span.text == r"\ln" for part in found.link.walk())
    rewritings = {} if is_natural else {f"log is to base {base}": _in_base(base, claim) for base in (2, 10)}
    hypotheses = relevant(found.reading)
    holding = (
        words for words, new in rewritings.items() if new != claim and examine(new, hypotheses, thorough=False).holds
    )
    return next(holding, "")


def rescue_of(found: Trial, ledger: Ledger, has_repair: bool) -> Repair | None:
    """A usual condition under which the step holds, and which the text does not deny."""
    assert found.reading and found.result
    claim, hypotheses = found.result.statement, relevant(found.reading)
    if not isinstance(claim, e.Relation | e.UpTo):
        return None
    for words, name, facts, is_rare, is_tacit in itertools.islice(conditions_for(claim, hypotheses), _MOST_CONDITIONS):
        is_denied = any(name in ledger.denied.get(symbol.name, ()) for fact in facts for symbol in fact.symbols)
        if not (is_denied or (is_rare and has_repair)) and examine(claim, (*hypotheses, *facts), thorough=False).holds:
            if is_rare and vanishes(claim, (*hypotheses, *facts)):
                continue  # as many weights as points leave no residual, and then any formula for it holds
            return Repair("tacit" if is_tacit else "assumption", f"it holds if {words}", claim, facts)
    if isinstance(claim, e.Relation) and claim.operator == "=":
        for kind, where in _cases_of_indices(claim):
            weight = reduce(e.Multiply, map(e.Indicator, where))
            if examine(e.Relation(weight * claim.left, "=", weight * claim.right), hypotheses, thorough=False).holds:
                return Repair(kind, f"it holds if {' and '.join(map(str, where))}", claim, where)
    return None


def _cases_of_indices(claim: e.Relation) -> Iterator[tuple[str, tuple[e.Relation, ...]]]:
    """Two free indices may be meant to differ or to agree, and one to stay within the limits of a sum over it."""
    indices = sorted(claim.free_indices, key=str)
    if len(indices) == 2 and indices[0].size == indices[1].size:
        yield from (("assumption", (e.Relation(indices[0], sign, indices[1]),)) for sign in ("!=", "="))
    for total in (part for part in e.unfold(claim, e.Named).walk() if isinstance(part, e.Reduction)):
        if total.conditions and total.index in indices:
            yield "tacit", total.conditions
