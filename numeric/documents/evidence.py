"""Give a step its verdict. One that fails is refuted only on evidence that the author slipped.

A false equation in a document is more often a condition, a new definition, or true by something said in words.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from derive import expressions as e
from derive.documents import forms, prose
from derive.documents.calls import as_values
from derive.errors import ShapeError
from derive.old_reading import syntax as s
from numeric.checking import Repair, Result, Verdict, judge
from numeric.documents import conventions
from numeric.documents.findings import Finding
from numeric.documents.misreadings import has_bare_nabla, may_be_misread
from numeric.documents.steps import Kind, Step
from numeric.documents.trials import Attempt

_SETS = 8  # of facts, under each of which a repair is sought
_EXPLAINED = 3  # failed readings of each sort in which a repair is sought


def verdict(step: Step) -> Finding:
    trial = step.trial
    if trial.held:
        return step.reported(trial.held, trial.held.result)
    refutation = _refutation(step)
    if trial.vanished and not refutation:
        return step.reported(trial.vanished, trial.vanished.result)
    if rescue := (refutation or step.kind is Kind.COMPUTATION) and _rescue(step, refutation):
        return step.finding(Verdict.UNCHECKED, f"it holds if this is declared: {rescue}")
    if refutation:
        return refutation
    if trial.failed and not any(attempt.supposition.main for attempt in trial.undecided) and not trial.lacks_facts:
        return _unexplained(step)
    cause, missing = trial.obstacle(step.passage.place)
    return replace(step.finding(Verdict.UNCHECKED, cause), missing=missing)


def _unexplained(step: Step) -> Finding:
    link = (step.trial.main or step.trial.failed)[0].case.statement
    if forms.is_rounded(step.link) and not link.symbols:
        return step.finding(Verdict.UNCHECKED, "it is not exact, but its numbers may be rounded")
    added = link.right.symbols - link.left.symbols if isinstance(link, e.Relation) else frozenset()
    if alone := sorted({str(symbol): symbol for symbol in added}.values(), key=str):
        message = f"it needs a definition of {', '.join(map(str, alone))}, or an assumption that was not found"
        return replace(step.finding(Verdict.UNCHECKED, message), missing=tuple(symbol._latex() for symbol in alone))
    return step.finding(Verdict.UNCHECKED, "it does not hold in general, but may under something that was not read")


def _rescue(step: Step, refutation: Finding | None) -> str:
    """A common assumption under which the step would hold."""
    repairs = refutation.result.repairs if refutation and refutation.result else ()
    # Equal sizes make residuals vanish, so they excuse only a step in which a size is at fault.
    sizes = not repairs or _letter_counts(repairs[0].statement) != _letter_counts(refutation.result.statement)  # type: ignore[union-attr, arg-type]
    cases = (case for attempt in step.trial.main[:2] for case in conventions.unstated(attempt.case, sizes))
    return next((case.notes[-1] for case in cases if judge(case.statement, case.hypotheses, explain=False).ok), "")


def _refutation(step: Step) -> Finding | None:
    passage = step.passage
    if step.link.relations not in (("=",), ("~",)) or passage.conditional or step.trial.exhausted:
        return None
    if prose.DOUBTS.search(passage.words) or prose.APPROXIMATES.search(passage.cue):
        return None
    explained = []
    for attempt in (each for suspect in _suspects(step) for each in _equations(suspect) if _has_near_form(each)):
        result = judge(attempt.case.statement, attempt.case.hypotheses)
        if _is_slip(step, attempt, result):
            return step.reported(attempt, result)
        explained.append((attempt, result))
    for attempt, result in sorted(explained, key=lambda pair: not pair[1].repairs):
        if _is_closed(step, attempt, result):
            agree = replace(result, reason=f"{result.reason}, though the members before and after it agree")
            return step.reported(attempt, agree if step.bridged else result)
    return _clash(step)


def _suspects(step: Step) -> list[Attempt]:
    """The failed readings in which a slip would make this step a mistake, and not a condition or a definition."""
    passage, cue = step.passage, step.passage.cue
    concludes = passage.concludes
    is_claimed = concludes or step.kind is not Kind.EQUATION or not prose.SUPPOSES.search(cue)
    plain, premised = [], []
    for attempt in step.trial.failed:
        supposition = attempt.supposition
        if premises := supposition.premises:
            near = any(fact.block == passage.block or passage.number - fact.number <= 2 for fact in premises)
            if step.kind is Kind.COMPUTATION or ((concludes or near) and not prose.restricts(cue)):
                premised.append(attempt)
        elif is_claimed and (supposition.main or not step.trial.lacks_facts):
            plain.append(attempt)
    ordered = [*_one_each(plain), *plain[:_EXPLAINED], *_one_each(premised)[:_EXPLAINED], *premised[:_EXPLAINED]]
    return list({id(attempt): attempt for attempt in ordered}.values())


def _one_each(attempts: list[Attempt]) -> list[Attempt]:
    """The best reading under each of the first few sets of facts."""
    first: dict[tuple, Attempt] = {}
    for attempt in attempts:
        first.setdefault((attempt.supposition.facts, attempt.case.notes), attempt)
    return list(first.values())[:_SETS]


def _equations(attempt: Attempt) -> Iterator[Attempt]:
    """The attempt, or for a normal law, those of its two moments that fail."""
    law = attempt.case.statement
    if not isinstance(law, e.Gaussian):
        yield attempt
        return
    for moment, value in ((e.Expectation(law.variable), law.mean), (e.Covariance(*[law.variable] * 2), law.covariance)):
        case = replace(attempt.case, statement=e.Relation(moment, "=", value))
        if judge(case.statement, case.hypotheses, explain=False).verdict is Verdict.REFUTED:
            yield replace(attempt, case=case)


def _has_near_form(attempt: Attempt) -> bool:
    """A cheap test, before repairs are sought: no small edit brings in a new vector or matrix."""
    link = attempt.case.statement
    if not isinstance(link, e.Relation):
        return False
    if may_be_misread(link):
        return False
    if all(isinstance(side, e.Number | e.Symbol | e.Count | e.Entry) for side in link.args):
        return False
    left, right = link.left.symbols, link.right.symbols
    known = left.union(*(fact.symbols for fact in attempt.case.hypotheses))
    return left <= right or all(symbol.is_scalar for symbol in right - known)


def _is_slip(step: Step, attempt: Attempt, result: Result) -> bool:
    """Whether one wrong sign, factor, index or square is all that keeps the step from holding."""
    written, hypotheses = attempt.case.statement, attempt.case.hypotheses
    repair = next((repair for repair in result.repairs if not repair.assuming), None)
    if repair is None or not isinstance(written, e.Relation) or not isinstance(repair.statement, e.Relation):
        return False
    repaired, computes = repair.statement, step.kind is Kind.COMPUTATION
    if repair.kind in ("index", "power"):
        matrices = any(isinstance(part, e.MatrixPower) for each in (written, repaired) for part in each.walk())
        return computes and not matrices and written.left.symbols == written.right.symbols
    # A repair that only copies an earlier formula shows that the author wrote a variant of it, on purpose.
    if repair.kind not in ("sign", "factor") or (_is_copy(repaired, hypotheses) and not computes):
        return False
    if repair.kind == "factor" and step.kind is Kind.RESTATEMENT and not step.passage.concludes:
        return False
    if _may_be_another_case(step, attempt):
        return False
    if _may_be_rescaled(step, written, repair.kind) and _is_multiple(written, hypotheses):
        return False
    if repair.kind == "factor" and forms.is_rounded(step.link) and forms.letters(step.link):
        return False
    if repair.kind == "factor" and _is_value_of_letters(written):
        return False
    # A letter that is missing as a factor may have a value, such as 1, that only the prose gives.
    added = _letter_counts(repaired) - _letter_counts(written)
    shared = written.left.symbols & written.right.symbols if forms.variables(step.link) is not None else frozenset()
    return not added or (computes and bool(written.right.symbols) and all(each.symbols <= shared for each in added))


def _may_be_another_case(step: Step, attempt: Attempt) -> bool:
    """Two values for one name, close together in running text: "if w > 0, w = …; if w < 0, w = …"."""
    near = any(step.passage.number - fact.number <= 3 for fact in attempt.supposition.definitions)
    return step.kind is Kind.RESTATEMENT and not step.passage.display and near


def _is_value_of_letters(link: e.Relation) -> bool:
    """As in h × w = 32 × 32: it reports an example, whose numbers the prose or the code may give."""
    worked_out = any(
        isinstance(part, e.Derivative | e.Expectation | e.Covariance | e.Named) for part in link.left.walk()
    )
    return bool(link.left.symbols) and not link.right.symbols and not worked_out


def only_repeats(step: Step) -> bool:
    held = step.trial.held
    return held is not None and _is_copy(held.case.statement, held.case.hypotheses)


def _is_copy(link: e.Statement, hypotheses: tuple[e.Statement, ...]) -> bool:
    """Whether it says word for word what a definition or an assumption does."""
    defining = isinstance(link, e.Relation) and isinstance(link.left, e.Named) and link.left.body == link.right
    return defining or link in hypotheses


def _may_be_rescaled(step: Step, written: e.Relation, edit: str) -> bool:
    """A loss is often defined anew with another scale or sign, and constant factors are dropped with a word."""
    is_function = any(not isinstance(each, e.Index) for each in getattr(written.left, "arguments", ()))
    if step.kind is Kind.RESTATEMENT and (is_function or not step.passage.concludes):
        return True
    return edit == "factor" and bool(prose.RESCALES.search(step.passage.words))


def _is_multiple(link: e.Relation, hypotheses: tuple[e.Statement, ...]) -> bool:
    """Whether the sides may differ by a factor only: one that does not change with a vector or matrix in them."""
    arrays = sorted((symbol for symbol in link.symbols if symbol.shape and not symbol.family), key=str)[:1]
    if not link.left.is_scalar or not arrays:
        return not isinstance(link.right, e.Add)
    left, right = (e.substitute(side, {arrays[0]: e.fresh(arrays[0], link.symbols)}) for side in link.args)
    return judge(e.Relation(link.left * right, "=", link.right * left), hypotheses, explain=False).ok


def _letter_counts(link: e.Node) -> Counter[e.Node]:
    if isinstance(link, e.Symbol | e.Count | e.Named):
        return Counter([link])
    return sum(map(_letter_counts, link.args), Counter())


def _is_closed(step: Step, attempt: Attempt, result: Result) -> bool:
    """Whether the step works something out, and nothing unknown could play a part in it."""
    link, supposition, trial = attempt.case.statement, attempt.supposition, step.trial
    if not isinstance(link, e.Relation) or supposition.premises or not supposition.main:
        return False
    if step.kind is not Kind.COMPUTATION and not (step.kind is Kind.EQUATION and _opens_a_bracket(link)):
        return False
    left, right = link.left.symbols, link.right.symbols
    if link.left.free_indices < link.right.free_indices or len(link.free_indices) > 2:
        return False  # a repeated index may stand for a sum
    if forms.is_rounded(step.link) or (left and not right):
        return False  # numbers may be rounded, or be the value at one point
    turned = {s.untransposed(part)[0] for part in step.link.walk() if s.untransposed(part)[1]}
    if any(s.is_letter(part, symbol.name) for part in turned for symbol in link.symbols if symbol.is_scalar):
        return False  # the reading had to take a transposed letter for a scalar, so it is not the author's
    if step.bridged:
        return right <= left
    if trial.lacks_facts or trial.undecided or supposition.note or step.passage.continued or not result.repairs:
        return False
    if forms.has_moment(step.link) or any(_is_likely(each) for each in result.repairs):
        return False
    defined = {letter for fact in supposition.definitions for letter in fact.named.letters}
    unknown = step.suppositions.letters - defined
    if as_values(step.link, defined)[1] or "every entry" in attempt.reading.note:
        return False  # an unknown function was read as a factor, or a scalar as a vector
    if (
        any(accents for _, accents in unknown)
        or prose.APPEALS.search(step.passage.words)
        or prose.RESCALES.search(step.passage.words)
    ):
        return False
    if any(isinstance(part, e.Derivative) for part in link.left.walk()):
        return right <= left and not has_bare_nabla(step.link)
    if any(repair.kind == "factor" for repair in result.repairs):
        return False  # it was no slip, so a factor may be dropped on purpose or be part of a name
    only_functions = all(fact.named.is_function for fact in supposition.definitions)
    return right == left and only_functions and unknown.isdisjoint(step.knowledge.text.singled_out)


def _is_likely(repair: Repair) -> bool:
    """Whether it assumes what authors leave unsaid, such as a sign. That matrices commute, they say."""
    return any(not fact.symbols or any(len(symbol.shape) < 2 for symbol in fact.symbols) for fact in repair.assuming)


def _opens_a_bracket(link: e.Relation) -> bool:
    """As (AB)ᵀ = … or ‖a + b‖² = … do. Conditions are seldom written so."""
    outer = e.Power | e.MatrixPower | e.Transpose | e.Inverse | e.Apply | e.Norm
    inner = link.left
    while isinstance(inner, outer | e.Bracket):
        inner = inner.args[0]
    return isinstance(link.left, outer) and len(inner.symbols) > 1


def _clash(step: Step) -> Finding | None:
    """The declared shapes do not fit, and with other shapes the step still does not hold."""
    trial, (left, right) = step.trial, map(forms.letters, step.link.members)
    if not trial.clash or trial.undecided or step.kind is not Kind.COMPUTATION or step.passage.continued:
        return None
    known = left.union(*(fact.uses for fact in step.suppositions.needed))
    if not right <= known or not all(isinstance(error, ShapeError) for _, error in trial.unread):
        return None
    return step.finding(Verdict.REFUTED, f"the shapes cannot agree: {str(trial.clash).splitlines()[0]}")
