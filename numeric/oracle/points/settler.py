"""Move drawn values until they meet the hypotheses that do not involve chance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from flint import fmpq

from derive import expressions as e
from numeric.oracle.points.draws import Drawer, Style
from numeric.oracle.points.equations import Equation, System, degree
from numeric.oracle.points.intervals import Interval
from numeric.oracle.points.requirements import Requirement, Stage, is_variable
from numeric.oracle.values.budget import NoValue, Undefined
from numeric.oracle.values.comparison import meets
from numeric.oracle.values.evaluator import Evaluator, entries_of
from numeric.oracle.values.jets import ONE, ZERO
from numeric.oracle.values.matrices import Array, each
from numeric.oracle.values.point import in_order
from numeric.oracle.values.properties import nearest_integer
from numeric.oracle.values.scalars import is_nonzero

_ROUNDS = 4
_STRETCHES = (-ONE, fmpq(1, 2), fmpq(2), fmpq(1, 8), fmpq(8), fmpq(1, 128), fmpq(128))


class Unmet(Undefined):
    """A hypothesis that these draws could not be made to meet."""

    def __init__(self, hypothesis: e.Statement) -> None:
        super().__init__("a hypothesis is not met")
        self.hypothesis = hypothesis


class Settler:
    """Mends one hypothesis at a time and keeps the equations met so far, until a whole round needs no mending."""

    def __init__(
        self,
        at: Evaluator,
        drawer: Drawer,
        guards: tuple[e.Relation, ...],
        intervals: dict[tuple[e.Symbol, int], Interval],
        fixed: frozenset[e.Symbol] = frozenset(),
        integers: frozenset[e.Symbol] = frozenset(),
    ) -> None:
        self.at, self.drawer, self.guards, self.intervals = at, drawer, guards, intervals
        self.fixed, self.integers = fixed | at.point.whole - integers, integers
        self.kept: dict[int, Equation] = {}
        self.delicate = {symbol for symbol, _ in intervals}  # a large step would break their inequalities

    def settle(self, requirements: Sequence[Requirement]) -> Evaluator:
        verified: dict[int, list[Array]] = {}
        for _ in range(_ROUNDS):
            unmet = None
            for number, wanted in enumerate(requirements):
                inputs = [self.at.values[symbol] for symbol in wanted.hypothesis.symbols]
                if number in verified and all(old is new for old, new in zip(verified[number], inputs, strict=True)):
                    continue
                if self._meets(wanted):
                    verified[number] = inputs
                else:
                    unmet = wanted
                    self.kept.pop(number, None)
                    self._mend(wanted)
                if wanted.invariant is not None:
                    self.kept[number] = Equation(wanted.invariant, self.guards)
                if wanted.target is not None and wanted.invariant is not None:
                    self.delicate |= wanted.subject.symbols
            if unmet is None:
                return self.at
        assert unmet is not None
        raise Unmet(unmet.hypothesis)

    def _meets(self, wanted: Requirement, at: Evaluator | None = None) -> bool:
        try:
            return meets(wanted.hypothesis, at or self.at, self.guards)
        except Undefined:
            raise Unmet(wanted.hypothesis) from None

    def _with(self, changes: dict[e.Symbol, Array]) -> Evaluator:
        changes |= {symbol: each(nearest_integer, changes[symbol]) for symbol in self.integers.intersection(changes)}
        return Evaluator(replace(self.at.point, values=self.at.values | changes), self.at.budget)

    def _mend(self, wanted: Requirement) -> None:
        at, subject = self.at, wanted.subject
        equation = Equation(subject, self.guards)
        if wanted.target is not None:
            guards = [guard for guard in self.guards if guard.free_indices <= subject.free_indices]
            if is_variable(subject) and wanted.stage < Stage.INEQUALITY:
                symbol = e.base_symbol(subject)
                value = at.values[symbol].copy()
                for _ in at.over(equation.indices, guards):
                    target = wanted.target(self.drawer, at, at.value(subject))
                    value.flat[list(entries_of(at, subject)[1].flat)] = target.ravel()
                self.at = self._with({symbol: value})
                return
            if wanted.hypothesis.free_indices != subject.free_indices:
                raise Unmet(wanted.hypothesis)
            targets = [wanted.target(self.drawer, at, at.value(subject)) for _ in at.over(equation.indices, guards)]
            equation = Equation(subject, self.guards, targets)
        changes = next(self._solutions(wanted, equation), None)
        if changes is None:
            raise Unmet(wanted.hypothesis)
        self.at = self._with(changes)

    def _solutions(self, wanted: Requirement, equation: Equation) -> Iterator[dict[e.Symbol, Array]]:
        """Changes that meet the equation and those that are kept, the cheapest and most general first."""
        random = self.drawer.random
        movable = in_order(equation.residual.symbols - self.fixed)
        random.shuffle(movable)
        if random.random() < 0.75:
            movable.sort(key=lambda symbol: symbol in self.delicate)
        movable.sort(key=lambda symbol: symbol in self.integers)
        if wanted.stage is Stage.DEFINITENESS and random.random() < 0.6:  # A ⪯ LI is best met by a larger L
            yield from self._stretches(wanted, movable, _STRETCHES[1:])
        affine: list[e.Symbol] = []
        for symbol in movable:
            if degree(equation.residual, frozenset([*affine, symbol])) <= 1:
                affine.append(symbol)
        groups = [[symbol] for symbol in movable] + [group for group in (affine, movable) if len(group) > 1]
        systems = (System([*self.kept.values(), equation], group, self.at) for group in groups)
        curved, trivial = [], []
        for system in systems:
            if not system.is_affine():
                curved.append(system)
            elif found := self._attempt(system):
                # Av = λv is affine in v, but v = 0 tells little.
                vanished = any(not any(map(is_nonzero, value.flat)) for value in found.values())
                if vanished and self.drawer.style not in (Style.SPARSE, Style.ALIGNED):
                    trivial.append(found)
                else:
                    yield found
        if wanted.stage is Stage.INEQUALITY:
            yield from self._stretches(wanted, movable, _STRETCHES)
        if trivial and random.random() < 0.5:
            yield from trivial
        # Newton's method is for equations; a target that is out of an affine step's reach is better drawn again.
        if wanted.stage in (Stage.STRUCTURE, Stage.EQUATION) or (
            wanted.stage is Stage.INEQUALITY and random.random() < 0.3
        ):
            yield from filter(None, map(self._attempt, curved[-3:]))
        yield from trivial
        if wanted.stage is Stage.EQUATION:  # Newton's method fails at a double root, such as that of ‖v‖² = 0
            yield from self._stretches(wanted, movable, (ZERO,))

    def _attempt(self, system: System) -> dict[e.Symbol, Array] | None:
        try:
            if not system.is_affine():
                return system.solve_by_newton()
            if self.delicate.isdisjoint(system.unknowns):
                return system.solve_by_pivots([self.drawer.random.random() for _ in system.start])
            return system.solve_nearby(
                [
                    abs(self.intervals[symbol, position].room(entry)) if (symbol, position) in self.intervals else ONE
                    for symbol in system.unknowns
                    for position, entry in enumerate(self.at.values[symbol].flat)
                ]
            )
        except NoValue:
            return None

    def _stretches(
        self, wanted: Requirement, movable: list[e.Symbol], factors: Sequence[fmpq]
    ) -> Iterator[dict[e.Symbol, Array]]:
        """An inequality such as ‖w‖ ≤ 1 is often met by scaling one symbol, or all."""
        for factor in factors:
            for group in [[symbol] for symbol in movable] + [movable] * (len(movable) > 1):
                if factor < 0 and not self.delicate.isdisjoint(group):
                    continue
                changes = {symbol: self.at.values[symbol] * factor for symbol in group}
                try:
                    if self._meets(wanted, self._with(changes)):
                        yield changes
                except NoValue:
                    continue
