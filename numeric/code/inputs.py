"""Points at which to compare: the oracle's, rescaled, rounded or nudged as far as the hypotheses allow."""

import contextlib
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from flint import fmpq

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.building import count, relation
from numeric.oracle import Point, evaluate, sample

Change = Callable[[np.ndarray], np.ndarray]  # of a symbol's exact values

_POINTS = 16
_LONG = 7
_LARGEST = 1e15
_NUDGE = 2**13  # entries move by up to 64 parts in so many
_PIECEWISE_LINEAR = ("abs", "sign", "relu", "sqrt", "floor", "ceil")


class Inputs:
    def __init__(self, formula: e.Expression, seed: int) -> None:
        self.formula, self.seed = formula, seed
        context = e.context_of(formula)
        self.hypotheses = context.hypotheses
        self.sizes = sorted(e.size_symbols(formula, *context.symbols), key=str)
        # Correct code overflows, or clips its probabilities, where exponentials get large scores.
        self.saturates = any(
            (isinstance(part, e.Apply) and part.function not in _PIECEWISE_LINEAR)
            or (isinstance(part, e.Power) and part.exponent.symbols)
            or isinstance(part, e.Operation)
            for part in e.unfold(formula).walk()
        )

    def varied(self) -> Iterator[Point]:
        """Entries of about 1, with one symbol larger in turn so that each branch is reached; then small ones."""
        for number in range(_POINTS):
            seed = self.seed * _POINTS + number
            point = self._of_sizes([_LONG], seed) if number % 4 == 2 else None
            point = point or sample(self.formula, seed=seed)
            free = [symbol for symbol in point.values if symbol not in point.whole]
            moved = halved = self.changed(point, free, _times(fmpq(1, 2)))
            if number >= _POINTS - 2:
                moved = self.changed(halved, free, _times(fmpq(1, 8)))
            elif number and free:
                moved = self.changed(halved, [free[number % len(free)]], _times(fmpq(2 if self.saturates else 8)))
            yield next((choice for choice in (moved, halved) if self.is_moderate(choice)), point)

    def plain(self) -> Iterator[Point]:
        """The least sizes that differ, and numbers that a reader can work with."""
        sizes = list(range(len(self.sizes) + 1, 1, -1)) if len(self.sizes) != 1 else [3]
        for seed in range(6):
            point = self._of_sizes(sizes if seed < 4 else sizes[::-1], seed) or sample(self.formula, seed=seed)
            for parts in (4, 1 + seed % 2):
                rounded = self.changed(point, list(point.values), _rounded_to(parts))
                point = rounded if self.is_moderate(rounded) else point
            yield point

    def nudged(self, point: Point, seed: int, symbols: Iterable[e.Symbol] | None = None) -> Point:
        """Each entry moved by a few parts in a thousand. A symmetric matrix stays so."""
        draw = random.Random(seed)

        def nudge(values: np.ndarray) -> np.ndarray:
            steps = np.array([draw.choice((-1, 1)) * draw.randint(16, 32) for _ in values.flat]).reshape(values.shape)
            steps = steps + steps.swapaxes(-1, -2) | 1 if values.shape[-1] == values.shape[-2] > 1 else 2 * steps
            factors = [fmpq(_NUDGE + int(step), _NUDGE) for step in steps.flat]
            return values * np.array(factors, dtype=object).reshape(values.shape)

        return self.changed(point, list(point.values if symbols is None else symbols), nudge)

    def changed(self, point: Point, symbols: Iterable[e.Symbol], change: Change) -> Point:
        """With the change made to each of the symbols whose hypotheses verifiably still hold."""
        for symbol in (symbol for symbol in symbols if symbol not in point.whole):
            new = replace(point, values=point.values | {symbol: change(point.values[symbol])})
            if all(_holds(fact, new) for fact in self.hypotheses if symbol in fact.symbols):
                point = new
        return point

    def is_moderate(self, point: Point) -> bool:
        """Whether the formula has a value there, well within the range of single precision."""
        try:
            return bool(np.all(abs(evaluate(self.formula, point)) < _LARGEST))
        except InputError:
            return False

    def _of_sizes(self, lengths: list[int], seed: int) -> Point | None:
        wishes = [relation(count(size), "=", length) for size, length in zip(self.sizes, lengths, strict=False)]
        with contextlib.suppress(InputError):
            return sample(self.formula, hypotheses=[*self.hypotheses, *wishes], seed=seed)
        return None


def _times(factor: fmpq) -> Change:
    return lambda values: values * factor


def _rounded_to(parts: int) -> Change:
    def rounded(value: object) -> fmpq:
        return fmpq(round(float(value) * parts) or (1 if float(value) > 0 else -(float(value) < 0)), parts)  # type: ignore[arg-type]

    return np.frompyfunc(rounded, 1, 1)


def _holds(fact: e.Statement, point: Point) -> bool:
    if not isinstance(fact, e.Relation):
        return False
    try:
        if fact.operator in ("succ", "succeq"):
            gap = np.atleast_2d(evaluate(fact.left - fact.right, point))
            return bool((gap == gap.swapaxes(-1, -2)).all() and np.linalg.eigvalsh(gap).min() > 1e-9 * abs(gap).max())
        return bool(np.all(evaluate(e.Indicator(fact), point)))
    except InputError:
        return False
