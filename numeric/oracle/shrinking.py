"""Trade a counterexample for one that a reader can check by hand."""

from dataclasses import replace

from numeric.oracle.counterexamples import Counterexample
from numeric.oracle.draws import Style
from numeric.oracle.examining import Examiner

_STYLES = (Style.SMALLEST, Style.SMALL, Style.SMALLEST, Style.SMALL, Style.SPARSE)
_ATTEMPTS, _ENOUGH = 40, 3
_STEPS = 400_000


def shrunk(found: Counterexample, examiner: Examiner) -> Counterexample:
    """Draw small integers at the least sizes, and keep the plainest point at which the statement still fails."""
    explorer, candidates = examiner.explorer, [found]
    if not found.point.values and not found.point.sizes.named:
        return found
    explorer.budget.left = _STEPS
    choices = [*explorer.chooser.smallest()[:4], found.recipe.sizes]
    for attempt in range(_ATTEMPTS):
        if len(candidates) > _ENOUGH or explorer.budget.left < 1000:
            break
        if len(candidates) == 1:  # stay with the first sizes that work
            sizes = choices[attempt // 4 % len(choices)]
        recipe = replace(found.recipe, sizes=sizes, style=_STYLES[attempt % len(_STYLES)], seed=attempt, start=None)
        seen = explorer.attempt(recipe, examiner.test)
        if seen and not seen[1].holds:
            candidates.append(Counterexample(found.statement, *seen, recipe))
    explorer.budget.left += _STEPS
    best = min(candidates, key=Counterexample.clutter)
    return examiner.confirmed((best.recipe, (best.point, best.comparison))) or found
