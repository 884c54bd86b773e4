"""Trade a counterexample for one that a reader can check by hand."""

from dataclasses import replace

from numeric.oracle.points.draws import Style
from numeric.oracle.search.counterexamples import Counterexample
from numeric.oracle.search.evidence import confirmed
from numeric.oracle.search.examiner import Examiner, Visit

_STYLES = (Style.SMALLEST, Style.SMALL, Style.SMALLEST, Style.SMALL, Style.SPARSE)
_ATTEMPTS, _ENOUGH = 40, 3
_STEPS = 400_000


def shrunk(found: Counterexample, examiner: Examiner) -> Counterexample:
    """Draw small integers at the least sizes, and keep the plainest point at which the statement still fails."""
    if not (found.point.values or found.point.sizes.named):
        return found
    examiner.budget.left, plainer = _STEPS, list[Counterexample]()
    choices = [*examiner.explorer.chooser.smallest()[:4], found.recipe.sizes]
    for attempt in range(_ATTEMPTS):
        if len(plainer) == _ENOUGH or examiner.budget.left < 1000:
            break
        if not plainer:  # stay with the first sizes that work
            sizes = choices[attempt // 4 % len(choices)]
        recipe = replace(found.recipe, sizes=sizes, style=_STYLES[attempt % len(_STYLES)], seed=attempt, start=None)
        visit = examiner.visit(recipe)
        if visit and not visit.comparison.holds:
            plainer.append(Counterexample(found.statement, visit.point, visit.comparison, recipe))
    best = min([found, *plainer], key=Counterexample.clutter)
    return found if best is found else confirmed(Visit(best.recipe, best.point, best.comparison), examiner) or found
