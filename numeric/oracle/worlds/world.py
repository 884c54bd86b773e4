"""The variables at one point, each with a few values, and a network of conditional laws for each measure."""

import itertools
import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from derive import expressions as e
from derive.errors import LimitError, UnsupportedError
from derive.expressions.forms import has
from derive.expressions.randomness import Chancy, Measure, measure_of, variables_in
from numeric.oracle.points.draws import LEGIBLE, Style
from numeric.oracle.points.requirements import is_variable
from numeric.oracle.values.evaluator import Evaluator, entries_of
from numeric.oracle.values.jets import ONE, primal
from numeric.oracle.values.matrices import Array
from numeric.oracle.values.point import in_order
from numeric.oracle.values.variates import Derived, Sources, Variate
from numeric.oracle.worlds.scene import Scene
from numeric.oracle.worlds.stated import Kind, Stated

Slots: TypeAlias = tuple[int, ...]  # entries of the variables, all numbered in one row
State: TypeAlias = Mapping[int, Any]  # the values of some entries
Places: TypeAlias = dict[e.Index, int]
_MOST_ENTRIES, _MOST_VALUES = 400, 12


class Case(NamedTuple):
    """A stated law, at one place of its indices."""

    stated: Stated
    places: Places


@dataclass(eq=False)
class Factor:
    """The law of some entries, given their parents. Where no case applies, it is drawn."""

    targets: Slots
    parents: Slots = ()
    cases: list[Case] = field(default_factory=list)
    salt: str = ""  # factors with the same salt are drawn alike
    table: dict[tuple[int, ...], Any] | None = None  # weights by the numbers of the values, in place of the draws

    @property
    def is_tie(self) -> bool:
        return bool(self.cases) and self.cases[0].stated.kind is Kind.TIE


class _Shared(Sources):
    """Gives one function of one argument the same source, so that it cancels against itself."""

    def new(self, source: Any) -> Variate:
        if not isinstance(source, Derived) or any(
            type(x) is not fmpq for x in (source.exponent or ONE, *source.argument.terms.values())
        ):
            return super().new(source)
        known = self.__dict__.setdefault("known", {})
        key = (
            source.name,
            id(source.function) if source.exponent is None else str(source.exponent),
            str(sorted(source.argument.terms.items())),
        )
        if key not in known:
            known[key] = super().new(source)
        return known[key]


@contextmanager
def placed(at: Evaluator, places: Places) -> Iterator[None]:
    outer = dict(at.places)
    at.places.update(places)
    try:
        yield
    finally:
        at.places.update(outer)


def same(first: Sequence[Any], second: Sequence[Any]) -> bool:
    return all(a is b or primal(a) == primal(b) for a, b in zip(first, second, strict=True))


def _listed_values(scene: Scene, at: Evaluator) -> Iterator[tuple[e.Expression, list[Any]]]:
    for valued in scene.valued:
        if valued.index and valued.symbols <= scene.variables:
            yield valued.variable, [fmpq(valued.index.start + n) for n in range(at.sizes[valued.index.size])]
    for fact in scene.plain:
        if isinstance(fact, e.InSet) and is_variable(fact.element) and fact.element.symbols <= scene.variables:
            yield fact.element, list(map(at.number, fact.values))
        is_whole = isinstance(fact, e.HasProperty) and fact.name == "integer" and fact.subject in scene.names
        if is_whole and (values := _between_bounds(fact.args[0], scene, at)) is not None:
            yield fact.args[0], values


def _between_bounds(variable: e.Expression, scene: Scene, at: Evaluator) -> list[fmpq] | None:
    """The integers that it may be, if they are few."""
    relations = (x for x in scene.plain if isinstance(x, e.Relation) and x.left == variable)
    limits = {x.operator: x.right for x in relations if not (x.right.free_indices or x.right.symbols & scene.variables)}
    if not limits.keys() >= {">=", "<="}:
        return None
    low, high = min(at.value(limits[">="]).flat), max(at.value(limits["<="]).flat)
    is_few = type(low) is type(high) is fmpq and high - low < _MOST_VALUES
    return [fmpq(n) for n in range(int(low.ceil()), int(high.floor()) + 1)] if is_few else None


class World:
    def __init__(self, scene: Scene, at: Evaluator, style: Style, seed: int) -> None:
        self.scene, self.style, self.seed, self.sources = scene, style, seed, _Shared(at.budget)
        symbols = in_order(scene.variables)
        self.entries = [(symbol, position) for symbol in symbols for position in range(at.values[symbol].size)]
        if len(self.entries) > _MOST_ENTRIES:
            raise LimitError(f"its random variables have more than {_MOST_ENTRIES} entries")
        self.starts = {symbol: self.entries.index((symbol, 0)) for symbol in symbols}
        self._slots: dict[Any, Slots] = {}
        self.atoms = self._atoms(at)
        self.atom_of = {slot: atom for atom in self.atoms for slot in atom}
        self.alike = self._identical(at)
        self.pooled = {atom for pair in self.alike.items() if pair[0] != pair[1] for atom in pair}
        self.closed: set[Slots] = set()  # the atoms whose values are all listed
        # Where a weight is zero its term is left out, which would hide that the term has no value.
        self.may_vanish = not any(isinstance(part, e.Average | e.Information) for part in scene.parts)
        self.cells = self._cells(at)
        self.networks = {measure: self._factors(measure, at) for measure in scene.measures}
        self.memo: dict[Any, Any] = {}
        # The probabilities whose normalising constants are not exact; None for worse.
        self.rough: set[e.Node | None] = set()
        self.unstated: set[frozenset[e.Symbol]] = set()  # variables that were taken to be independent

    def symbol_of(self, slot: int) -> e.Symbol:
        return self.entries[slot][0]

    def slots(self, variable: e.Expression, at: Evaluator) -> Slots:
        key = variable, *(at.places[index] for index in variable.free_indices)
        if key not in self._slots:
            symbol, positions = entries_of(at, variable)
            if symbol not in self.starts:
                raise UnsupportedError(f"no law was drawn for {symbol}")
            self._slots[key] = tuple(self.starts[symbol] + position for position in positions.flat)
        return self._slots[key]

    def everywhere(self, variable: e.Expression, at: Evaluator) -> list[Slots]:
        return [self.slots(variable, at) for _ in at.over(in_order(variable.free_indices))]

    def reach(
        self, node: e.Node, at: Evaluator, among: frozenset[e.Symbol], loose: frozenset[e.Index] = frozenset()
    ) -> set[int]:
        """The entries of the symbols `among` on which a value depends."""
        if not (among := among & node.symbols):
            return set()
        if isinstance(node, e.Expression) and is_variable(node) and not node.free_indices & loose:
            return set(self.slots(node, at))
        parts = node.args
        if isinstance(node, e.Takes):
            parts = (node.value,)
        elif isinstance(node, Chancy) and not isinstance(node, e.Binder | e.Information):  # it binds what is random
            parts = (
                *(x for x in getattr(node, "outcomes", ()) + getattr(node, "given", ()) if has(x, e.Takes)),
                *getattr(node, "parameters", ()),
            )
        loose |= {*node.bound} if not isinstance(node, e.Reduction) else {node.index}
        return set[int]().union(*(self.reach(part, at, among - set(node.bound), loose) for part in parts))

    def listed(self, parts: Iterable[e.Expression], at: Evaluator) -> Iterator[e.Expression]:
        """Each part; for a run such as x₁, …, xₙ, its body at each place in turn."""
        for part in parts:
            if isinstance(part, e.Product) and has(part.body, e.Takes):
                for _ in at.over([part.index], part.conditions):
                    yield from self.listed([part.body], at)
            else:
                yield part

    def arrays(self, state: State, at: Evaluator, among: frozenset[e.Symbol]) -> dict[e.Symbol, Array]:
        found: dict[e.Symbol, Array] = {}
        for slot, value in state.items():
            symbol, position = self.entries[slot]
            if symbol in among:
                if symbol not in found:
                    found[symbol] = at.values[symbol].copy()
                found[symbol].flat[position] = value
        return found

    def _atoms(self, at: Evaluator) -> list[Slots]:
        """The groups of entries that are always named together."""
        named = [set(slots) for name in self.scene.names for slots in self.everywhere(name, at)]
        tied = {fact.symbols for fact in self.scene.ordinary if isinstance(fact, e.Relation) and fact.operator == "="}
        for element in (fact.element for fact in self.scene.plain if isinstance(fact, e.InSet)):
            is_entry = is_variable(element) and element.is_scalar and element.symbols <= self.scene.variables
            if is_entry and element.symbols not in tied:
                named += map(set, self.everywhere(element, at))
        groups: dict[tuple, list[int]] = {}
        for slot, (symbol, position) in enumerate(self.entries):
            member = position // (at.sizes[symbol.rows] * at.sizes[symbol.cols])
            groups.setdefault((symbol, member, *(slot in name for name in named)), []).append(slot)
        return list(map(tuple, groups.values()))

    def atoms_in(self, slots: Iterable[int]) -> list[Slots]:
        return list(dict.fromkeys(map(self.atom_of.__getitem__, slots)))

    def _identical(self, at: Evaluator) -> dict[Slots, Slots]:
        """For each atom, the first one that has the same law."""
        alike = {atom: atom for atom in self.atoms}
        for fact in (fact for fact in self.scene.independences if fact.identical):
            names = fact.variables if isinstance(fact, e.Independent) else [x for group in fact.groups for x in group]
            names = [name for name in names if is_variable(name)]
            runs = [[self.atoms_in(slots) for slots in self.everywhere(name, at)] for name in names]
            for run in runs if all(name.free_indices for name in names) else [list(itertools.chain(*runs))]:
                for atoms in (atoms for atoms in run if list(map(len, atoms)) == list(map(len, run[0]))):
                    alike.update(zip(atoms, run[0], strict=True))
        return alike

    def _cells(self, at: Evaluator) -> dict[Slots, list[tuple[tuple, fmpq]]]:
        """The values of each atom, each with the width of line that it stands for."""
        found: dict[Slots, list[tuple]] = {atom: [] for atom in self.alike.values()}

        def add(atom: Slots, values: Sequence[Any]) -> None:
            cells = found[self.alike[atom]]
            if self.alike[atom] not in self.closed and not any(same(values, cell) for cell in cells):
                cells.append(tuple(values))

        for atom, listed in self._listed_cells(at):
            for values in listed:
                add(atom, values)
            self.closed.add(self.alike[atom])
        for atom, values in self._written_cells(at):
            add(atom, values)
        wanted = 2 if self.style is Style.SMALLEST or len(self.atoms) > 4 else 3
        for atom, known in found.items():
            least = max(wanted, len(known) + (len(known) < 4))
            least -= self.style in LEGIBLE and least > wanted
            for values in self._spare_cells(atom, at):
                if len(known) < least:
                    add(atom, values)
        draw = random.Random(self.seed)
        cells = {atom: [(values, self._width(atom, draw)) for values in found[atom]] for atom in found}
        return {atom: cells[self.alike[atom]] for atom in self.atoms}

    def _listed_cells(self, at: Evaluator) -> Iterator[tuple[Slots, Iterable[tuple]]]:
        """The atoms of which the hypotheses give all values."""
        for variable, values in _listed_values(self.scene, at):
            is_counted = self.scene.counts_values_of(variable)
            for atom in (atom for slots in self.everywhere(variable, at) for atom in self.atoms_in(slots)):
                if len(atom) == 1 or (is_counted and len(values) ** len(atom) <= _MOST_VALUES):
                    yield atom, itertools.product(values, repeat=len(atom))
                elif is_counted:
                    raise LimitError(f"{variable} has more than {_MOST_VALUES} values")

    def _written_cells(self, at: Evaluator) -> Iterator[tuple[Slots, tuple]]:
        scene = self.scene
        for takes in scene.values:
            is_known = takes.value.symbols <= at.values.keys() and not has(takes.value, Chancy)
            if is_known and takes.variable.symbols <= scene.variables - scene.continuous:
                for _ in at.over(in_order(takes.free_indices)):
                    state = dict(zip(self.slots(takes.variable, at), at.value(takes.value).flat, strict=True))
                    yield from ((atom, tuple(state[slot] for slot in atom)) for atom in self.atoms_in(state))

    def _spare_cells(self, atom: Slots, at: Evaluator) -> Iterator[tuple]:
        scene, symbol = self.scene, self.symbol_of(atom[0])
        for spare in scene.spares.get(symbol, ()):
            values = tuple(at.values[spare].flat[self.entries[slot][1]] for slot in atom)
            # A continuous variable must not meet a threshold exactly.
            is_moved = symbol in scene.continuous and not any(spare in fact.symbols for fact in scene.ordinary)
            yield tuple(x * fmpq(96, 97) + fmpq(1, 1009) for x in values) if is_moved else values

    def _width(self, atom: Slots, draw: random.Random) -> fmpq:
        is_plain = self.symbol_of(atom[0]) in self.scene.discrete or (self.style in LEGIBLE and self.seed % 4)
        return ONE if is_plain else fmpq(draw.choice((1, 2, 3, 5)), draw.choice((1, 2, 4, 16)))

    def choices(self, slots: Iterable[int]) -> Iterator[tuple[dict[int, Any], fmpq]]:
        """Each way to give values to some atoms, with its width."""
        atoms = self.atoms_in(slots)
        for cells in itertools.product(*map(self.cells.__getitem__, atoms)):
            values = {
                slot: x
                for atom, (cell, _) in zip(atoms, cells, strict=True)
                for slot, x in zip(atom, cell, strict=True)
            }
            yield values, math.prod((width for _, width in cells), start=ONE)

    def numbers(self, slots: Iterable[int], state: State) -> tuple[int, ...]:
        """Which of its values each atom has; −1 for any other."""
        found = []
        for atom in self.atoms_in(slots):
            values = [state[slot] for slot in atom]
            key = atom, *map(id, values)
            if key not in self.memo:  # the values are kept, so that their ids stay theirs
                matches = (n for n, (cell, _) in enumerate(self.cells[atom]) if same(values, cell))
                self.memo[key] = values, next(matches, -1)
            found.append(self.memo[key][1])
        return tuple(found)

    def _factors(self, measure: Measure, at: Evaluator) -> list[Factor]:
        """Those of the stated laws, and one without parents for each other atom."""
        scene, factors = self.scene, dict[Slots, Factor]()
        own = (
            scene.variables
            if measure[0] == e.MODEL
            else variables_in(*(x for x in scene.parts if isinstance(x, e.Probability) and measure_of(x) == measure))
        )
        for stated in (
            x for x in scene.stated if x.measure == measure or (x.kind is Kind.TIE and measure[0] == e.MODEL)
        ):
            nodes = [x for x in (*stated.outcomes, *stated.given, *stated.content) if x is not None]
            for places in at.over(in_order(frozenset[e.Index]().union(*(node.free_indices for node in nodes)))):
                targets, given = (
                    [
                        slot
                        for x in self.listed(parts, at)
                        if x.variable.symbols <= scene.variables
                        for slot in self.slots(x.variable, at)
                    ]
                    for parts in (stated.outcomes, stated.given)
                )
                unsaid = set[int]().union(
                    *(self.reach(x, at, own - stated.bound) for x in stated.content if x is not None)
                )
                if unsaid and isinstance(stated.facts[0], e.Relation | e.UpTo) and stated.kind is not Kind.TIE:
                    raise UnsupportedError(
                        f"{stated.facts[0]} depends on {self.symbol_of(min(unsaid))}, which is not among its conditions"
                    )
                factor = factors.setdefault(tuple(targets), Factor(tuple(targets)))
                parents = (slot for atom in self.atoms_in([*factor.parents, *given, *sorted(unsaid)]) for slot in atom)
                factor.parents = tuple(slot for slot in parents if slot not in targets)
                factor.cases.append(Case(stated, places))
        covered = [slot for targets in factors for slot in targets]
        if len(set(covered)) < len(covered):
            raise UnsupportedError(
                "the numeric check cannot give overlapping parts of a variable each a law of its own"
            )
        found = [*factors.values(), *(Factor(atom) for atom in self.atoms if atom[0] not in covered)]
        return [replace(x, salt=f"{self.seed} {measure} {self.alike[self.atom_of[x.targets[0]]]}") for x in found]
