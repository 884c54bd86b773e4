"""Look for a counterexample to a statement, and say what the points visited do and do not show."""

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from derive import expressions as e
from derive.errors import InputError, UnsupportedError
from derive.expressions.forms import is_zero
from numeric.oracle.chance.hypotheses import moments_in
from numeric.oracle.chance.laws import Dependence
from numeric.oracle.points.conditions import never_met
from numeric.oracle.points.draws import LEGIBLE, Style
from numeric.oracle.points.requirements import is_variable
from numeric.oracle.search.counterexamples import Counterexample
from numeric.oracle.search.examiner import Examiner, Visit
from numeric.oracle.search.thin_sets import crosses, thin_set_visits
from numeric.oracle.search.world_sampler import inexactness, unstated_independence

_ORDINARY = (Style.GENERIC, Style.POSITIVE, Style.UNIT, Style.DEFINITE)
_FEW_POINTS = "no proof was found, and only a few special points could be tested"


@dataclass(frozen=True)
class Evidence:
    points: int  # at which the statement held
    counterexample: Counterexample | None = None
    doubt: str = ""  # why it is not decided
    tied: bool = False  # a strict comparison whose sides rounding could not tell apart
    examiner: Examiner | None = field(default=None, repr=False, compare=False)

    @property
    def holds(self) -> bool:
        return self.counterexample is None and not self.doubt and not self.tied


def examine(statement: e.Statement, hypotheses: Sequence[e.Statement] | None = None, thorough: bool = True) -> Evidence:
    """Test a statement at points that meet the hypotheses. A few points will do to back a proof."""
    facts, examiner = e.context_of(statement).hypotheses if hypotheses is None else hypotheses, None
    try:
        examiner = Examiner(statement, facts)
        _refuse_hidden_dependence(examiner)
        return _evidence(examiner, thorough)
    except InputError as error:
        if examiner and examiner.is_equation and (scene := examiner.explorer.scene) and scene.has_named_laws:
            # The rules of probability hold of a few values of each law too, where means are only sums.
            with contextlib.suppress(InputError):
                found = _evidence(Examiner(statement, facts, coarse=True), thorough)
                return replace(found, doubt=found.doubt and str(error))
        return Evidence(0, doubt=str(error))


def _evidence(examiner: Examiner, thorough: bool) -> Evidence:
    if found := _of_failures(examiner, thorough):
        return found
    held = examiner.held
    if not held:
        return Evidence(0, doubt=examiner.explorer.why_no_point())
    if examiner.explorer.scene:
        few = (examiner.explorer.struggled or (len(held) < 8 and not examiner.is_equation)) and _FEW_POINTS
        doubt = (few or unstated_independence([visit.point for visit in held])) if thorough else ""
        return Evidence(len(held), doubt=doubt, tied=any(visit.comparison.tied for visit in held))
    if doubt := _weakness(examiner, thorough):
        return Evidence(len(held), doubt=doubt)
    if thorough and (thin := _on_thin_sets(examiner)):
        return thin
    is_uncertain = examiner.sampler.chance.uncertain and (thorough or moments_in(examiner.statement))
    if is_uncertain and (varied := _with_other_dependence(examiner, thorough)):
        return varied
    tied = any(visit.comparison.tied and visit.recipe.style in _ORDINARY + LEGIBLE for visit in held)
    return Evidence(len(held), tied=tied)


def _of_failures(examiner: Examiner, thorough: bool) -> Evidence | None:
    """A counterexample, or why the points at which it fails give none. None if it fails at no point."""
    held, doubt = examiner.held, ""
    for visit in itertools.islice(examiner.failures(thorough), 3):
        if visit.point.world and (doubt := inexactness(examiner.claim, visit.point)):
            break
        if found := confirmed(visit, examiner):
            if law := examiner.explorer.functions.perhaps_everywhere(examiner.statement):
                doubt = f"it fails if {law} holds at that point alone; no function was drawn that meets it everywhere"
                break
            return Evidence(len(held), found, examiner=examiner)
        doubt = "it seems to fail at a point that could not be verified"
    return Evidence(len(held), doubt=doubt) if doubt else None


def _weakness(examiner: Examiner, thorough: bool) -> str:
    """Why the points at which it held are no evidence, or nothing. Those that only back a proof need show less."""
    if examiner.is_blind:
        return "no proof was found, and it has terms too small for the numeric check to see"
    if not thorough:
        return ""
    if _too_special(examiner):
        return _FEW_POINTS
    if unmet := never_met(examiner.statement, [visit.point for visit in examiner.held]):
        return f"no proof was found, and no point was found at which {unmet}"
    if examiner.explorer.met_complex and not examiner.is_equation:
        return "no proof was found, and it could be tested only where the eigenvalues are real"
    return ""


def _on_thin_sets(examiner: Examiner) -> Evidence | None:
    """None if it holds there too."""
    statement, points, tied = examiner.statement, len(examiner.held), False
    for narrowed, visit in thin_set_visits(examiner):
        if not visit.comparison.holds and (found := confirmed(visit, narrowed)):
            return Evidence(points, found, examiner=narrowed)
        if visit.comparison.tied and crosses(visit, examiner):
            found = Counterexample(statement, visit.point, replace(visit.comparison, holds=False), visit.recipe)
            return Evidence(points, found, examiner=narrowed)
        tied |= visit.comparison.tied
    return Evidence(points, tied=True) if tied else None


def confirmed(visit: Visit, examiner: Examiner) -> Counterexample | None:
    """Build the point again with the most bits, in case something only seemed to be zero."""
    again: Visit | None = visit
    operators = {getattr(fact, "operator", "=") for fact in examiner.sampler.hypotheses}
    if examiner.is_asymptotic or operators & {"=", "<=", ">=", "succeq"}:
        again = examiner.revisit(visit.recipe)
    if again is None or again.comparison.holds or not again.comparison.is_sure:
        return None
    return Counterexample(examiner.claim, again.point, again.comparison, again.recipe)


def _too_special(examiner: Examiner) -> bool:
    """Without a proof, a claim does not pass on points that may all be degenerate solutions of the hypotheses."""
    sampler = examiner.sampler
    if examiner.explorer.struggled or (len(examiner.held) < 2 and sampler.symbols):
        return True
    facts = [fact for fact in sampler.hypotheses if isinstance(fact, e.Relation) and fact.operator == "="]
    given = {fact.left for fact in facts if is_zero(fact.right)}
    return any(
        all(entry == 0 for visit in examiner.held for entry in visit.point.values[symbol].flat)
        for symbol in examiner.statement.symbols - given
        if not symbol.is_scalar and symbol not in sampler.chance.random
    )


def _with_other_dependence(examiner: Examiner, thorough: bool) -> Evidence | None:
    """It holds when the variables are as independent as they may be. None if it does not need that."""
    tried, points = 0, len(examiner.held)
    rounds = {Dependence.CORRELATED: 12 if thorough and not examiner.is_equation else 1, Dependence.NUDGED: 1}
    recipes = sorted((visit.recipe for visit in examiner.held), key=lambda recipe: recipe.style not in _ORDINARY)[:16]
    for dependence, count in rounds.items():
        visits = filter(None, (examiner.visit(replace(recipe, dependence=dependence)) for recipe in recipes))
        for visit in itertools.islice(visits, count + (not examiner.is_equation)):
            tried += 1
            if visit.comparison.holds:
                continue
            is_correlated = dependence is Dependence.CORRELATED
            if is_correlated and _speaks_of_dependence(examiner) and (found := confirmed(visit, examiner)):
                return Evidence(points, found, examiner=examiner)
            need = "uncorrelated" if is_correlated else "independent or jointly Gaussian"
            return Evidence(points, doubt=f"it needs its random variables to be {need}, which is not given")
    return None if tried else Evidence(points, doubt="it could only be tested with its random variables independent")


def _speaks_of_dependence(examiner: Examiner) -> bool:
    """A claim that has a term Cov(x, y) does not take x and y to be uncorrelated."""
    statement, random = examiner.statement, set(examiner.sampler.chance.random)
    if isinstance(statement, e.Relation) and (is_zero(statement.left) or is_zero(statement.right)):
        return False
    covariances = [part for part in statement.walk() if isinstance(part, e.Covariance)]
    sides = [(part.left.symbols & random, part.right.symbols & random) for part in covariances]
    return any(left and right and left.isdisjoint(right) for left, right in sides)


def _refuse_hidden_dependence(examiner: Examiner) -> None:
    """Symbols are held fixed by a derivative or an expectation. Refuse where the hypotheses suggest otherwise."""
    chance = examiner.sampler.chance
    if moments_in(examiner.statement) and not chance.uncertain and not examiner.explorer.scene:
        raise UnsupportedError("nothing in it is declared random; give a mean, a variance or a distribution")
    for part in examiner.statement.walk():
        if not isinstance(part, e.Derivative):
            continue
        variable = e.base_symbol(part.variable)
        if moments_in(part.body) and any(variable in fact.symbols for fact in chance.uncertain):
            raise UnsupportedError(f"it differentiates an expectation by {variable}, on which the law depends")
        for fact in examiner.sampler.hypotheses:
            implicit = isinstance(fact, e.Relation) and fact.operator == "=" and variable in fact.symbols
            if implicit and is_variable(part.body) and part.body.symbols <= fact.symbols - {variable}:
                raise UnsupportedError(f"{fact} makes {part.body} depend on {variable}; define it as a function")
