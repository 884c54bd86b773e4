"""Why a step might fail: one small slip, or one condition that the author left unstated."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from derive import expressions as e
from derive.binding import customs
from derive.documents.ledger import Fact, Ledger
from derive.tex import syntax as s
from numeric import oracle
from numeric.checking import Repair, repairs
from numeric.checking.conditions import conditions_for
from numeric.documents.memory import remembered
from numeric.documents.trials import Trial, relevant
from numeric.documents.unknowns import one_sided

edit_for, examine = remembered(repairs.edit_for), remembered(oracle.examine)
_MOST_CONDITIONS = 8
_MOST_RESPELLINGS = 12
_RESPELT_PARTS = 1200  # each respelling reads the step and its facts again


def _leaves(item: s.Syntax, scripted: bool = False) -> Iterator[tuple[s.Name | s.Numeral, bool]]:
    """The letters and the numerals, and whether each is in a script or is a plain argument."""
    if isinstance(item, s.Name | s.Numeral):
        yield item, scripted
    for child in item.children:
        is_base = isinstance(item, s.Sub | s.Sup) and child is item.base
        is_script = isinstance(item, s.Sub | s.Chain) or (isinstance(item, s.Sup) and bool(s.operator_of(item)))
        yield from _leaves(child, scripted if is_base else is_script or (scripted and not isinstance(item, s.Group)))


def _with(item: s.Syntax, old: s.Syntax, new: s.Syntax) -> s.Syntax:
    return new if item is old else item.map_children(lambda child: _with(child, old, new))


def _respellings(link: s.Chain) -> Iterator[tuple[s.Syntax, s.Syntax]]:
    """One script on the right changed into another, the rarest first."""
    sides = [[leaf for leaf, scripted in _leaves(member) if scripted] for member in link.members]
    heads = [part for part in link.walk() if isinstance(part, s.Sub) and s.operator_of(part) == "lim"]
    binding = [leaf for head in heads for leaf, _ in _leaves(head)]
    counts = Counter(leaf for side in sides for leaf in side)
    pairs = [
        (leaf, other)
        for leaf in sides[1]
        if not any(leaf is each for each in binding)
        for other in counts
        if type(other) is type(leaf) and other != leaf and s.stem_of(other).isupper() == s.stem_of(leaf).isupper()
    ]
    yield from sorted(pairs, key=lambda pair: (pair[0] in sides[0], counts[pair[0]]))
    for part in link.walk():
        if isinstance(part, s.Sup) and s.operator_of(part) in ("sum", "prod") and isinstance(part.script, s.Name):
            yield part.script, s.Terms(part.script.span, (part.script, s.Numeral(part.span, "1")), ("+", "-"))


def _other_signs(link: s.Chain) -> Iterator[tuple[s.Syntax, s.Syntax]]:
    for part in (each for each in link.members[1].walk() if isinstance(each, s.Terms)):
        for place, sign in enumerate(part.signs):
            if sign == "-" or (sign == "+" and place and part.items[place] is not part.items[-1]):
                yield part, replace(part, signs=(*part.signs[:place], "+-"[sign == "+"], *part.signs[place + 1 :]))


def _vanishes(claim: e.Statement, hypotheses: Sequence[e.Statement] = ()) -> bool:
    return (
        isinstance(claim, e.Relation)
        and examine(e.building.relation(claim.right, "=", 0), hypotheses, thorough=False).holds
    )


def _is_small(repair: Repair, claim: e.Statement) -> bool:
    """Whether a repair says something where a letter is unknown. Dropping the part that has it says nothing."""
    fixed = repair.statement
    is_trivial = repair.kind != "direction" and _vanishes(fixed)
    return repair.kind != "term" and not is_trivial and e.function_symbols(fixed) == e.function_symbols(claim)


def _cancels(repair: Repair, claim: e.Statement) -> bool:
    """Whether a repair only divides out a letter that one side lacks, as in p = (1/p)p."""
    if not (isinstance(claim, e.Relation) and repair.kind == "factor"):
        return False
    lone = [
        each for each in claim.left.symbols ^ claim.right.symbols if each.name.partition("_")[0] not in customs.COUNTS
    ]
    before, after = (Counter(each.walk()) for each in (claim, repair.statement))
    return any(after[symbol] > before[symbol] == 1 for symbol in lone)


def slip_in(found: Trial, wary: bool, retry: Callable[[s.Chain, Sequence[Fact]], Trial]) -> Repair | None:
    """One small edit that makes the step hold. If `wary`, something unknown takes part in it."""
    assert found.reading and found.result and found.result.statement
    claim = found.result.statement
    has_hole = any(doubt.is_hole for doubt in found.reading.doubts)
    if has_hole or (
        isinstance(claim, e.Relation) and e.function_symbols(claim.left) != e.function_symbols(claim.right)
    ):
        return None
    repair = edit_for(claim, relevant(found.reading), found.result.counterexample, terms=not wary)
    if (
        repair
        and not _cancels(repair, claim)
        and str(repair.statement).lower() != str(claim).lower()
        and (not wary or _is_small(repair, claim))
    ):
        return repair
    for old, new in itertools.islice(_other_signs(found.link), _MOST_RESPELLINGS * isinstance(claim, e.UpTo)):
        edited = _with(found.link, old, new)
        assert isinstance(edited, s.Chain)
        if (again := retry(edited, found.facts)).holds and again.reading:
            return Repair("sign", f"a sign in {old.span.text} is flipped", again.reading.links[-1])
    # A letter that stands on one side only can go away only through a change in its own scripts.
    lone = {letter.name.partition("_")[0] for letter in one_sided(found)[1] if isinstance(letter, e.Symbol)}
    own = [leaf for part in found.link.walk() if s.stem_of(part) in lone for leaf in part.walk()]
    likely = (pair for pair in _respellings(found.link) if not lone or any(pair[0] is leaf for leaf in own))
    parts = sum(1 for item in (found.link, *(fact.clause for fact in found.facts)) for _ in item.walk())
    for old, new in itertools.islice(likely, min(_MOST_RESPELLINGS, 2 + _RESPELT_PARTS // parts)):
        edited = _with(found.link, old, replace(new, span=old.span))
        assert isinstance(edited, s.Chain)
        if edited.members[0] != edited.members[1] and (again := retry(edited, found.facts)).holds and again.reading:
            fixed = again.reading.links[-1]
            if len(set(map(str, fixed.args))) > 1 and not (_vanishes(fixed) and not _vanishes(claim)):
                written = f"{new.children[0].span.text} − 1" if new.children else new.span.text
                return Repair("index", f"{old.span.text} should be {written}", fixed)
    return None


def _with_implied_sums(side: e.Expression) -> e.Expression:
    """Each term summed over the indices that it repeats."""
    if isinstance(side, e.Add | e.Negate):
        return side.map_children(_with_implied_sums)
    entries = [part for part in side.walk() if isinstance(part, e.Entry)]
    counts = Counter(place for entry in entries for place in (entry.row, entry.col) if place in side.free_indices)
    for index in sorted((index for index, count in counts.items() if count > 1), key=str):
        side = e.building.total(side, index)
    return side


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
    rewritings = {"repeated indices are summed": claim.map_children(_with_implied_sums)}
    if not any(part.span.text == r"\ln" for part in found.link.walk()):
        rewritings |= {f"log is to base {base}": _in_base(base, claim) for base in (2, 10)}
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
    for words, name, facts, is_rare in itertools.islice(conditions_for(claim, hypotheses), _MOST_CONDITIONS):
        is_denied = any(name in ledger.denied.get(symbol.name, ()) for fact in facts for symbol in fact.symbols)
        if not (is_denied or (is_rare and has_repair)) and examine(claim, (*hypotheses, *facts), thorough=False).holds:
            if is_rare and _vanishes(claim, (*hypotheses, *facts)):
                continue  # as many weights as points leave no residual, and then any formula for it holds
            return Repair("assumption", f"it holds if {words}", claim, facts)
    indices = sorted(claim.free_indices, key=str)
    if (
        isinstance(claim, e.Relation)
        and claim.operator == "="
        and len(indices) == 2
        and indices[0].size == indices[1].size
    ):
        for where in (e.Relation(indices[0], "!=", indices[1]), e.Relation(indices[0], "=", indices[1])):
            weight = e.Indicator(where)
            if examine(e.Relation(weight * claim.left, "=", weight * claim.right), hypotheses, thorough=False).holds:
                return Repair("assumption", f"it holds if {where}", claim, (where,))
    return None
