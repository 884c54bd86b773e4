"""Choose concrete sizes that meet the hypotheses about them."""

import itertools
import random
from collections.abc import Iterator, Sequence

import sympy

from derive import expressions as e
from numeric.oracle.values.budget import Budget, NoValue
from numeric.oracle.values.comparison import meets
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.point import Point, Sizes

_TRIES = 400


class SizeChooser:
    """No size is 1 unless it must be, since that turns vectors into scalars and makes vvᵀ invertible."""

    def __init__(self, nodes: Sequence[e.Node], constraints: Sequence[e.Statement], budget: Budget) -> None:
        self.constraints, self.budget = constraints, budget
        self.least: dict[sympy.Expr, int] = {}
        for part in (part for node in (*nodes, *constraints) for part in node.walk()):
            for along, length in _lengths_needed(part):
                if along is not None and not along.is_Integer:
                    self.least[along] = max(self.least.get(along, 1), length)
        self.names = sorted({name for along in self.least for name in along.free_symbols}, key=lambda name: name.name)
        written = [part for fact in constraints for part in fact.walk() if isinstance(part, e.Number)]
        self.marks = sorted({int(part.value) for part in written if part.value > 1} | set(self.least.values()) - {1})

    def varied(self) -> list[Sizes]:
        """Distinct sizes of at least 3 in several orders come first, so that N > p and N < p are both tried."""
        count, shuffler = len(self.names), random.Random(0)
        rising = [3 + step % 4 for step in range(count)]
        wide = [length + (length == max(rising)) for length in rising]
        distinct = [rising[::-1], rising, wide[::-1], wide]
        distinct += [shuffler.sample(rising, count) for _ in range(2 * count if count > 2 else 0)]
        # With several blocks of columns, there must be more rows than all of them together.
        rest = [2 + step % 2 for step in range(count - 1)]
        distinct += [[*rest[:k], sum(rest) + 1, *rest[k:]] for k in range(count if 2 < count < 6 else 0)]
        close = [[3] * count, *([shuffler.randint(2, 4) for _ in range(count)] for _ in range(count + 1))]
        return self._valid([*distinct, [5] * (count == 1) or rising, *close, [2] * count], 4)

    def smallest(self) -> list[Sizes]:
        count = len(self.names)
        choices = itertools.islice(itertools.product((2, 3), repeat=count), 64)
        return self._valid(sorted(choices, key=lambda lengths: (sum(lengths), [-length for length in lengths])), 0)

    def uniform(self, lengths: Sequence[int]) -> list[Sizes]:
        """All sizes at each of these lengths."""
        return self._valid([[length] * len(self.names) for length in lengths], 0)

    def large(self, length: int) -> list[Sizes]:
        """One size at a time is large, for inequalities with constants that only hold in few dimensions."""
        count = len(self.names)
        return self._valid([[length if k == chosen else 3 for k in range(count)] for chosen in range(count)], 0)

    def _valid(self, choices: Sequence[Sequence[int]], wanted: int) -> list[Sizes]:
        found = dict.fromkeys(fitted for choice in choices if (fitted := self._fitted(choice)) is not None)
        if self.constraints or self.marks or len(found) < min(wanted, 1):
            for choice in self._searched():
                if len(found) >= wanted or (found and 1 in choice):
                    break
                if (fitted := self._fitted(choice)) is not None:
                    found[fitted] = None
        return [Sizes(dict(zip(self.names, lengths, strict=True))) for lengths in found]

    def _searched(self) -> Iterator[list[int]]:
        shuffler = random.Random(1)
        near = [mark + step for mark in self.marks for step in (-1, 0, 1, 2) if mark + step > 1]
        for attempt in range(_TRIES if self.names else 0):
            pool = [*range(1 if attempt > 0.9 * _TRIES else 2, 6 + attempt // 40), *near]
            yield [shuffler.choice(pool) for _ in self.names]

    def _fitted(self, lengths: Sequence[int]) -> tuple[int, ...] | None:
        """The lengths, with any that an equation such as N = 2p gives; None if they break a constraint."""
        named = dict(zip(self.names, lengths, strict=True))
        try:
            for fact in self.constraints:
                match fact:
                    case e.Relation(e.Count(size), "=", value) | e.Relation(value, "=", e.Count(size)) if size in named:
                        length = self._at(named).number(value)
                        named[size] = int(length) if length >= 1 and length == length.floor() else named[size]
            at = self._at(named)
            if all(at.sizes[along] >= length for along, length in self.least.items()) and all(
                meets(fact, at) for fact in self.constraints
            ):
                return tuple(named.values())
        except NoValue:
            pass
        return None

    def _at(self, named: dict[sympy.Symbol, int]) -> Evaluator:
        return Evaluator(Point(Sizes(dict(named)), {}), self.budget)


def _lengths_needed(part: e.Node) -> list[tuple[sympy.Expr | None, int]]:
    match part:
        case e.Symbol(family=family):
            return [(along, 1) for along in (*family, *part.axes)]
        case e.Index(size=size) | e.Count(size) | e.Identity(size):
            return [(size, 1)]
        case e.Ones() | e.Zeros():
            return [(along, 1) for along in part.axes]
        case e.Entry(operand, row, col):
            places = zip(operand.axes, (row, col), strict=True)
        case e.Member(symbol, chosen):
            places = zip(symbol.family, chosen, strict=True)
        case _:
            return []
    return [(along, int(place.value)) for along, place in places if isinstance(place, e.Number)]
