"""Standard inequalities, applied to the parts of a claim. Each polynomial that comes out is not negative."""

import contextlib
import itertools
from collections.abc import Iterator

from derive import expressions as e
from derive.proof.indexform import scalars
from derive.proof.indexform.arrays import ROW, Array, slots
from derive.proof.indexform.atoms import NON_NEGATIVE, NoProofError, Slot
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.sums import summed
from derive.proof.properties import Properties

MOST_VECTORS = 9


def _parts(*claims: e.Expression) -> list[e.Expression]:
    """Those outside a derivative or a moment, where the hypotheses speak of the same values."""
    found: dict[e.Expression, None] = {}
    pending = list(claims)
    while pending:
        part = pending.pop(0)
        if isinstance(part, e.Expression) and part not in found:
            found[part] = None
            if not isinstance(part, e.Derivative | e.At | e.Expectation | e.Covariance | e.Member):
                pending += [part.body] if isinstance(part, e.Notation) else part.args
    return list(found)


class Bounds:
    def __init__(self, claim: e.Expression, given: list[e.Expression], properties: Properties) -> None:
        self.properties, self.lower, self.ring = properties, properties.lower, properties.lower.ring
        self.held = self.lower(claim).poly.slots
        self.parts: list[tuple[e.Expression, Poly]] = []
        for part in _parts(claim, *given):
            with contextlib.suppress(NoProofError):
                self.parts.append((part, self.lower(part).poly))

    def total(self, poly: Poly) -> Poly:
        """Sum over the indices that the claim does not have free."""
        return summed(poly, poly.slots - self.held)

    def evident(self) -> Iterator[Poly]:
        """Parts whose sign is plain, and tangents to convex functions."""
        for part, poly in self.parts:
            known = self.properties.signs(part)
            if known <= NON_NEGATIVE or 1 not in known:
                yield self.total(poly if known <= NON_NEGATIVE else -poly)
            for bound in self._pointwise(part, poly):
                yield self.total(bound)

    def _pointwise(self, part: e.Expression, poly: Poly) -> Iterator[Poly]:
        match part:
            case e.Apply(name, operand):
                argument = self.lower(operand).poly
                if name == "log":
                    yield from (argument - 1 - poly, poly - 1 + argument**-1)
                yield from {
                    "exp": [poly - argument - 1],
                    "abs": [poly - argument, poly + argument],
                    "softplus": [poly - argument],
                    "sigmoid": [-poly + 1, (poly * 2 - 1) ** 2],
                }.get(name, [])
            case e.Covariance(left, right) if left.is_scalar and right.is_scalar:
                yield self.lower(e.Covariance(left, left) * e.Covariance(right, right)).poly - poly * poly
            case e.Expectation(operand) if operand.is_scalar:
                yield self.lower(e.Covariance(operand, operand)).poly

    def _vectors(self) -> dict[tuple[Slot, ...], list[Poly]]:
        """Scalars, columns and terms of sums, grouped by the index that they run over."""
        groups: dict[tuple[Slot, ...], dict[Poly, None]] = {}
        for part, poly in reversed(self.parts):
            running = sorted(poly.slots - self.held)
            if isinstance(part, e.Number | e.Count | e.Negate | e.Index) or len(running) > 2:
                continue
            if len(running) == 1:
                names = slots((ROW, running[0].axis))
                poly, running = poly.renamed({running[0]: names[0]}), list(names)
            groups.setdefault(tuple(running), {})[poly] = None
        return {
            key: [*sorted(group, key=lambda poly: len(poly.terms))[:MOST_VECTORS], self.ring.one]
            for key, group in groups.items()
        }

    def squares(self) -> Iterator[Poly]:
        """Of the parts, of their sums and differences, and as weighted by a semidefinite matrix."""
        forms = [array for array, known in self.properties.forms.items() if known <= NON_NEGATIVE]
        forms += [
            self.lower(part)
            for part, _ in self.parts
            if len(part.shape) == 2 and part.rows == part.cols and self.properties.definiteness(part) <= NON_NEGATIVE
        ]
        for running, vectors in self._vectors().items():
            pairs = (a + b * side for a, b in itertools.combinations(vectors, 2) for side in (-1, 1))
            for vector in [*vectors, *pairs]:
                yield summed(vector * vector, running)
                for form in dict.fromkeys(forms):
                    if running and running == slots((ROW, form.rows[0])) and len(form.rows) == 1:
                        column = Array(form.rows, (None,), ((vector,),))
                        yield (column.T @ form @ column).poly

    def classical(self) -> Iterator[Poly]:
        """Cauchy–Schwarz and the triangle inequality."""
        norms = [
            (part, poly)
            for part, poly in self.parts
            if isinstance(part, e.Norm) or (isinstance(part, e.Apply) and part.function == "abs")
        ]
        for (first, a), (second, b), (third, c) in itertools.permutations(norms, 3):
            u, v, w = (norm.args[0] for norm in (first, second, third))
            if (
                len({(type(norm), getattr(norm, "order", 1), norm.args[0].axes) for norm in (first, second, third)})
                == 1
            ):
                sums = (self.lower(u) + self.lower(v), self.lower(u) - self.lower(v))
                if self.lower(w) in sums or -self.lower(w) in sums:
                    yield self.total(a + b - c)
        for running, vectors in self._vectors().items():
            for u, v in itertools.combinations(vectors if running else [], 2):
                across, uu, vv = (summed(poly, running) for poly in (u * v, u * u, v * v))
                yield uu * vv - across * across
                if norms:
                    bound = scalars.square_root(uu) * scalars.square_root(vv)
                    yield from (bound - across, bound + across, bound - scalars.absolute(across))
