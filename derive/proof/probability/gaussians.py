"""Parts of a Gaussian vector, and Gaussians whose mean is random."""

from collections.abc import Iterator, Sequence

from derive import expressions as e
from derive.expressions.building import inverse, times, transpose
from derive.expressions.forms import bare
from derive.expressions.randomness import is_variable, variables_in
from derive.proof.probability.model import law_in


def _halves(column: e.Expression, like: Sequence[e.Expression]) -> list[e.Expression] | None:
    column = bare(column)
    if isinstance(column, e.Zeros):
        return [e.building.filled(0, part.axes) for part in like]
    parts = [row[0] for row in column.blocks if len(row) == 1] if isinstance(column, e.Block) else []
    return parts if [part.axes for part in parts] == [part.axes for part in like] else None


def of_two_parts(fact: e.Statement) -> Iterator[e.Statement]:
    """The law of each half of a Gaussian vector, alone and given the other half."""
    if not isinstance(fact, e.Gaussian) or not isinstance(whole := bare(fact.variable), e.Block):
        return
    parts, spread = [row[0] for row in whole.blocks], bare(fact.covariance)
    means = _halves(fact.mean, parts) if len(parts) == 2 and whole.cols is None else None
    if not means or not isinstance(spread, e.Block) or not all(map(is_variable, parts)):
        return
    if [[cell.axes for cell in row] for row in spread.blocks] != [[(a.rows, b.rows) for b in parts] for a in parts]:
        return
    yield e.Relation(e.Covariance(*parts), "=", spread.blocks[0][1])
    for one, other in ((0, 1), (1, 0)):
        shared = spread.blocks[one][other]
        slope = times(shared, inverse(spread.blocks[other][other]))
        mean = means[one] + times(slope, parts[other] - means[other])
        law = e.Law("normal", (mean, spread.blocks[one][one] - times(slope, transpose(shared))))
        yield e.Gaussian(parts[one], means[one], spread.blocks[one][one])
        yield e.Distributed(parts[one], law, (e.Takes(parts[other], parts[other]),))


def as_noise(goal: e.Statement, facts: Sequence[e.Statement]) -> tuple[e.Statement, list[e.Statement]] | None:
    """If x | z is normal with a fixed covariance, x is its mean plus a noise that is independent of z."""
    laws = [law for fact in facts if (law := law_in(fact)) and law.law.name == "normal"]
    roots = {law.variable: law for law in laws if not law.given and isinstance(law.variable, e.Symbol)}
    for law in laws:
        parents, (mean, covariance) = variables_in(*law.given), law.law.parameters
        is_plain = all(isinstance(x, e.Takes) and x.value == x.variable for x in law.given)
        if (
            len(parents) == 1
            and parents <= roots.keys()
            and is_plain
            and isinstance(law.variable, e.Symbol)
            and not covariance.symbols & parents
        ):
            (parent,), noise = parents, e.Symbol(f"noise of {law.variable.name}", *law.variable.axes)
            kept = [x for x in facts if not law_in(x) and not x.symbols & {law.variable}]
            drawn = (
                e.Gaussian(noise, e.building.filled(0, noise.axes), covariance),
                e.Gaussian(parent, *roots[parent].law.parameters),
            )
            return e.substitute(goal, {law.variable: mean + noise}), [*kept, *drawn, e.Independent((parent, noise))]
    return None
