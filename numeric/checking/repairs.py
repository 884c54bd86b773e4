"""Find what a refuted claim probably meant. A repair is offered only once it is proved or tested."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

from derive import algebra, calculus
from derive import expressions as e
from derive.errors import InputError
from derive.expressions.building import filled
from derive.expressions.statements import Operator
from numeric.checking.conditions import conditions_for
from numeric.checking.deciding import decide
from numeric.checking.edits import Candidate, Edit, Site, reshapings, sites, substitutions, surplus_powers, unsigned
from numeric.checking.factors import rescalings
from numeric.checking.results import Repair
from numeric.oracle import Counterexample, Probe, examine

_SITES, _CHECKS = 60, 8  # the most places edited, and the most candidates of one sort that are checked in full
_LARGEST = 400  # different nodes in a claim; a larger one gets no repairs
_REVERSED: dict[Operator, Operator] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_RELAXED: dict[Operator, Operator] = {"<": "<=", ">": ">=", "succ": "succeq"}


def repairs_for(
    statement: e.Statement, hypotheses: Sequence[e.Statement], counterexample: Counterexample | None = None
) -> tuple[Repair, ...]:
    """At most one edit, or else the correct derivative, and one missing assumption."""
    counterexample = counterexample or examine(statement, hypotheses).counterexample
    if counterexample is None or _is_too_large(statement):
        return ()
    edit = edit_for(statement, hypotheses, counterexample) or completion_for(statement, hypotheses, counterexample)
    assumptions = _assumptions(statement, hypotheses) if isinstance(statement, e.Relation) else ()
    return tuple(filter(None, (edit, _first_that_holds(assumptions, hypotheses))))


def edit_for(
    statement: e.Statement, hypotheses: Sequence[e.Statement], counterexample: Counterexample
) -> Repair | None:
    """One small edit that makes it hold."""
    if _is_too_large(statement) or not isinstance(statement, e.Gaussian | e.Relation):
        return None
    probe = Probe(counterexample)
    edits = _other_laws(statement, probe) if isinstance(statement, e.Gaussian) else _edits(statement, probe)
    return _first_that_holds(edits, hypotheses)


def completion_for(
    statement: e.Statement, hypotheses: Sequence[e.Statement], counterexample: Counterexample
) -> Repair | None:
    """The missing term or the correct derivative, which take longer to find than an edit."""
    if _is_too_large(statement) or not isinstance(statement, e.Relation):
        return None
    return _first_that_holds(_worked_out(statement, hypotheses, Probe(counterexample)), hypotheses)


def _is_too_large(statement: e.Statement) -> bool:
    return len(set(statement.walk())) > _LARGEST


def _other_laws(claim: e.Gaussian, probe: Probe) -> Iterator[Repair]:
    variable, spread = claim.variable, "variance" if claim.variable.is_scalar else "covariance"
    for name, moment, stated in (
        ("mean", e.Expectation(variable), claim.mean),
        (spread, e.Covariance(variable, variable), claim.covariance),
    ):
        equation = e.Relation(moment, "=", stated)
        for edit in () if probe.holds(equation) else _edits(equation, probe):
            if isinstance(edited := edit.statement, e.Relation) and edited.left == moment:
                parameters = (edited.right, claim.covariance) if name == "mean" else (claim.mean, edited.right)
                yield Repair(edit.kind, f"the {name} should be {edited.right}", e.Gaussian(variable, *parameters))


def _first_that_holds(candidates: Iterable[Repair], hypotheses: Sequence[e.Statement]) -> Repair | None:
    for repair in itertools.islice(candidates, _CHECKS):
        if decide(repair.statement, (*hypotheses, *repair.assuming), cross_check=False)[0].ok:
            return repair
    return None


def _edits(claim: e.Relation, probe: Probe) -> Iterator[Repair]:
    for kind, words, edited in _candidates(claim, probe):
        if probe.exhausted:
            return
        # An edit that makes the two sides the same words, or frees a bound letter, explains nothing.
        is_new = edited and not (edited.free_indices <= claim.free_indices and edited.symbols <= claim.symbols)
        if edited and edited.left != edited.right and not is_new and probe.holds(edited):
            yield Repair(kind, words, edited)


def _candidates(claim: e.Relation, probe: Probe) -> Iterator[Candidate]:
    for changes, words in ((_RELAXED, "the sides can be equal"), (_REVERSED, "the inequality is reversed")):
        if claim.operator in changes:
            yield Candidate("direction", words, e.Relation(claim.left, changes[claim.operator], claim.right))
    if claim.operator != "=":
        return
    places = list(itertools.islice(sites(claim), _SITES))
    yield from _edited(places, surplus_powers)  # first, or r² would become (1/r)r²
    yield from rescalings(claim, places, probe)
    yield from _edited(places, reshapings)
    yield from _edited(places, lambda site: substitutions(site, claim))


def _edited(places: Sequence[Site], edits: Callable[[Site], Iterator[Edit]]) -> Iterator[Candidate]:
    for site in places:
        for kind, words, build in edits(site):
            yield Candidate(kind, f"on the {site.side}, {words.replace('{}', str(site.part))}", site.with_(build))


def _worked_out(claim: e.Relation, hypotheses: Sequence[e.Statement], probe: Probe) -> Iterator[Repair]:
    """Let the algebra say which term is missing, or the calculus what the derivative is."""
    if claim.operator != "=":
        return
    context = e.Context(hypotheses=tuple(hypotheses))
    with contextlib.suppress(InputError):
        worked = calculus.work_out(e.declared(claim, context))
        derivatives = [
            e.Relation(side, "=", value)
            for side, value in ((claim.left, worked.left), (claim.right, worked.right))
            if side != value and any(isinstance(part, e.Derivative) for part in side.walk())
        ]
        gaps = (
            _gaps(e.declared(worked.left - worked.right, context)) if claim.right != filled(0, claim.right.axes) else ()
        )
        for gap in gaps:
            # Beside the correct derivative, a missing term only helps if it is one of that derivative's.
            fits = not derivatives or unsigned(gap) in map(unsigned, _terms(derivatives[0].right))
            completed = e.Relation(claim.left, "=", claim.right + gap)
            if fits and unsigned(gap) not in (claim.left, claim.right) and probe.holds(completed):
                yield Repair("term", f"the term {gap} is missing on the right", completed)
        yield from (Repair("derivative", "the correct derivative is", correct) for correct in derivatives)


def _terms(expression: e.Expression) -> tuple[e.Expression, ...]:
    return expression.terms if isinstance(expression, e.Add) else (expression,)


def _gaps(difference: e.Expression) -> Iterator[e.Expression]:
    """The difference of the sides, if it comes to one short term, with the definitions closed or open."""
    for form in dict.fromkeys((difference, e.unfold(difference, e.Named))):
        with contextlib.suppress(InputError):
            gap = algebra.simplify(algebra.expand(form))
            if len(_terms(gap)) == 1 and len(str(gap)) < 0.7 * len(str(difference)):
                yield gap


def _assumptions(claim: e.Relation, hypotheses: Sequence[e.Statement]) -> Iterator[Repair]:
    for words, _, facts, *_ in conditions_for(claim, hypotheses) if claim.operator == "=" else ():
        if not any(set(fact.args) == {claim.left, claim.right} for fact in facts):
            yield Repair("assumption", f"it holds if {words}", claim, facts)
