"""Condition on affine functions of normal sources."""

from collections.abc import Sequence
from typing import Any

from flint import arb

from derive.errors import UnsupportedError
from numeric.oracle.values import matrices, scalars
from numeric.oracle.values.jets import ZERO, leaves, linearly
from numeric.oracle.values.matrices import Array
from numeric.oracle.values.variates import Derived, Variate, given
from numeric.oracle.worlds import sources as basic
from numeric.oracle.worlds.constructions import Draws

Made = Sequence[tuple[Variate, basic.Source]]


def variates_in(number: Any) -> list[Variate]:
    return [leaf for leaf in leaves(number) if type(leaf) is Variate]


def _sources_of(number: Any) -> set[int]:
    return {source for variate in variates_in(number) for source in variate.basics()}


class Normals:
    """The normal ones among some sources."""

    def __init__(self, made: Made) -> None:
        self.made = made
        self.found = {min(x.used()): (x, law.variance) for x, law in made if isinstance(law, basic.Normal)}

    def move(self, number: Any) -> bool:
        return not _sources_of(number).isdisjoint(self.found)

    def is_affine(self, number: Any) -> bool:
        for variate in variates_in(number):
            for key in variate.terms:
                inner = (source.argument for used in key if isinstance(source := variate.sources[used], Derived))
                if sum(used in self.found for used in key) > 1 or any(map(self.move, inner)):
                    return False
        return True

    def _slopes(self, number: Any) -> list[Any]:
        def slope(part: Any, source: int) -> Any:
            terms = part.terms.items() if type(part) is Variate else ()
            kept = {tuple(used for used in key if used != source): factor for key, factor in terms if source in key}
            return part.sources.polynomial(kept) if kept else ZERO

        return [linearly(lambda part: slope(part, source), number) for source in self.found]  # noqa: B023

    def conditioned(self, values: Array, gaps: Sequence[Any]) -> tuple[Array, Any]:
        """The values where the gaps vanish, and the density of their doing so."""
        laws = (part for _, law in self.made for part in vars(law).values())
        numbers = (n for part in laws for n in ([x for pair in part for x in pair] if type(part) is list else [part]))
        if not all(map(self.is_affine, gaps)) or any(map(self.move, numbers)):
            raise UnsupportedError("the numeric check can only condition on a function of Gaussians if it is affine")
        slopes = matrices.array((slope for gap in gaps for slope in self._slopes(gap)), len(gaps), -1)
        noise, variances = (matrices.array(column, -1, 1) for column in zip(*self.found.values(), strict=True))
        gap, shared = matrices.array(gaps, -1, 1), slopes.T * variances
        covariance = slopes @ shared
        precision = matrices.inverse(covariance)
        moved = dict(zip(self.found, (noise - shared @ (precision @ gap)).flat, strict=True))
        centre = matrices.each(lambda entry: _replaced(entry, dict.fromkeys(self.found, ZERO)), gap)
        volume = matrices.determinant(covariance) * (2 * arb.pi()) ** len(gaps)
        distance = (centre.T @ precision @ centre).item()
        density = scalars.exp(-distance * scalars.HALF) * scalars.power(volume, -scalars.HALF)
        return matrices.each(lambda entry: _replaced(entry, moved), values), density

    def straightened(self, values: Array) -> Array:
        """Average over a line on which a kink lies, such as that of x + y ≤ t, if it has several sources."""
        lines = (line for entry in values.flat for variate in variates_in(entry) for line in _kinks(variate))
        line = next((line for line in lines if len(line.used() & self.found.keys()) > 1), None)
        if line is None or not self.is_affine(line) or not line.used() <= self.found.keys():
            return values
        noise, draws = line - line.terms.get((), ZERO), Draws(line.sources)
        variance = sum(slope * slope * d for slope, (_, d) in zip(self._slopes(line), self.found.values(), strict=True))
        return draws.averaged(self.conditioned(values, [noise - draws.new(basic.Normal(variance))])[0])


def _replaced(number: Any, values: dict[int, Any]) -> Any:
    return basic.through_jets(lambda part: given(part, values), number)


def _kinks(variate: Variate) -> list[Variate]:
    """Innermost first."""
    functions = [source for used in sorted(variate.used()) if isinstance(source := variate.sources[used], Derived)]
    return [
        line
        for function in functions
        for line in (*_kinks(function.argument), *[function.argument] * (function.name in ("abs", "sign")))
    ]
