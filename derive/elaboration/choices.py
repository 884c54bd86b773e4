"""Search through the ways to read ambiguous notation.

A formula is read from start to end under one set of choices. If its shapes clash, the choices that the clash
involved are changed, cheapest first. If it reads, those that are ambiguous are changed too, for further readings.
"""

import heapq
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, NamedTuple, TypeVar

from derive.errors import InputError, LimitError

Choices = Mapping[tuple, int]
Result = TypeVar("Result")
_MAX_READINGS = 8
_UNUSUAL_COST = 20


class Others(Flag):
    """The standing of the options after the first. By default they are tried only if the shapes need them."""

    NEEDED = 0
    USUAL = auto()  # established conventions: a claim that holds under one is accepted
    UNUSUAL = auto()  # a claim that holds only under one is doubtful
    SLOPPY = auto()  # tried only for running text, where authors are less careful than in a claim by itself


class Choice(NamedTuple):
    key: tuple  # starts with the kind of choice
    options: int
    others: Others
    cost: float


@dataclass
class Failure:
    error: InputError
    blamed: list[Choice]
    at: Any  # the pass that failed


class Search:
    def __init__(self, start: Choices, tries: int, sloppy: bool, unusual: bool) -> None:
        self.queue: list[tuple[float, int, bool, dict[tuple, int]]] = [(0, 0, False, dict(start))]
        self.seen = {frozenset(start.items())}
        self.settled = set(start)
        self.tries, self.sloppy, self.unusual = tries, sloppy, unusual
        self.failures: list[Failure] = []

    @property
    def is_exhausted(self) -> bool:
        return not self.queue

    def results(
        self, attempt: Callable[[Choices], tuple[Result, list[Choice]] | Failure]
    ) -> Iterator[tuple[Result, bool]]:
        """Each result, best first, and whether it is unusual."""
        found = 0
        while self.queue and found < _MAX_READINGS and found + len(self.failures) < self.tries:
            cost, _, unusual, choices = heapq.heappop(self.queue)
            outcome = attempt(choices)
            if isinstance(outcome, Failure):
                if isinstance(outcome.error, LimitError):
                    raise outcome.error  # even after a reading, since a later one might be the true one
                self.failures.append(outcome)
                for choice in dict.fromkeys(outcome.blamed):
                    self._vary(choices, choice, cost, unusual)
                continue
            result, made = outcome
            if not found:
                # Other readings keep the guessed shapes: changing those too would rescue almost anything.
                self.queue = sorted(entry for entry in self.queue if _broadcasts(entry[3]))
                self.settled |= {choice.key for choice in made if choice.key[0] == "shape"}
            found += 1
            yield result, unusual
            for choice in dict.fromkeys(made):
                if Others.USUAL in choice.others:
                    self._vary(choices, choice, cost, unusual)
                elif Others.UNUSUAL in choice.others and self.unusual and not unusual:
                    self._vary(choices, choice, cost + _UNUSUAL_COST, True)

    def _vary(self, choices: dict[tuple, int], choice: Choice, cost: float, unusual: bool) -> None:
        if choice.key in self.settled or (Others.SLOPPY in choice.others and not self.sloppy):
            return
        for option in range(choices.get(choice.key, 0) + 1, choice.options):
            changed = choices | {choice.key: option}
            if (mark := frozenset(changed.items())) not in self.seen:
                self.seen.add(mark)
                heapq.heappush(self.queue, (cost + choice.cost * (1 + option / 4), len(self.seen), unusual, changed))


def _broadcasts(choices: Choices) -> bool:
    """The c of x + c may stay the scalar that an undeclared letter is, beside the reading in which it is a vector."""
    return any(key[0] == "broadcast" for key in choices)


def release(error: BaseException | None) -> None:
    """Drop the frames, which keep a failed pass alive in cycles that only the garbage collector frees."""
    while error:
        error.__traceback__, error = None, error.__context__
