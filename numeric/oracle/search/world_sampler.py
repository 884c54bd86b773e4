"""Draw points that come with a world, and say what a visit to one does not show."""

from collections.abc import Sequence

from derive import expressions as e
from numeric.oracle.points.draws import Drawer
from numeric.oracle.points.requirements import requirement
from numeric.oracle.points.settler import Settler
from numeric.oracle.search.sampler import Recipe, Sampler
from numeric.oracle.values.budget import Budget
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.point import Point, Rules
from numeric.oracle.worlds.building import Builder
from numeric.oracle.worlds.parts import mentions
from numeric.oracle.worlds.scene import Scene, is_only_pairwise
from numeric.oracle.worlds.stated import named_by


class WorldSampler(Sampler):
    def __init__(self, scene: Scene, guards: Sequence[e.Statement], rules: Rules) -> None:
        super().__init__(scene.symbols, [*scene.ordinary, *guards], rules)
        self.scene, self._builder = scene, Builder(scene)

    def point(self, recipe: Recipe, budget: Budget) -> Evaluator:
        at = self._builder.world(super().point(recipe, budget), recipe.style, recipe.seed)
        if naming := self.scene.naming:
            fixed = frozenset(self.symbols).difference(map(named_by, naming))
            settler = Settler(at, Drawer(recipe.style, recipe.seed), self.guards, {}, fixed)
            at = settler.settle([*(requirement(fact, naming) for fact in naming), *self.requirements])
        return at


def inexactness(claim: e.Statement, point: Point) -> str:
    """Why a failure at this point refutes nothing. A wrong constant does no harm to a claim that leaves it open."""
    for cause in point.world.rough:
        varied = set(claim.variables) if isinstance(claim, e.UpTo) and cause is not None else set()
        if isinstance(cause, e.UpTo):
            is_constant = varied <= set(cause.variables)
        else:
            parts = (*getattr(cause, "given", ()), *getattr(cause, "parameters", ()))
            is_constant = varied.isdisjoint(point.hidden.union(*map(mentions, parts)))
        if not (varied and is_constant):
            return "it has a sum or an integral of a density for which the numeric check has no exact value"
    return ""


def unstated_independence(points: Sequence[Point]) -> str:
    """Stated laws are drawn as independent as they may be, which the hypotheses need not say."""
    scene = points[0].world.scene
    covered = [mentions(fact) for fact in (*scene.independences, *scene.constraints)]
    for pair in sorted(
        {pair for point in points for pair in point.world.unstated}, key=lambda pair: sorted(map(str, pair))
    ):
        if not any(pair <= names for names in covered):
            names = " and ".join(sorted(map(str, pair))) if len(pair) > 1 else f"the members of {min(pair).name}"
            return f"it could only be tested with {names} independent, which is not given"
    if is_only_pairwise([pair for point in points for pair in point.world.unstated], covered):
        return "it could only be tested with its variables mutually independent, and they are so only in pairs"
    return ""
