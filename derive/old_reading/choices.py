"""Search through the ways to read ambiguous notation.

A formula is read from start to end under one set of choices. If its shapes clash, the choices that the clash
involved are changed, cheapest first. If it reads, those that are ambiguous are changed too, for further readings.
"""

import heapq
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from derive.errors import InputError, LimitError

Choices = Mapping[tuple, int]
Result = TypeVar("Result")
MAX_READINGS = 8


class Choice(NamedTuple):
    key: tuple  # starts with the kind of choice
    options: int
    ambiguous: bool  # the other options are worth reading even if this one fits
    cost: float


@dataclass
class Failure:
    error: InputError
    blamed: list[Choice]
    at: Any  # the pass that failed


def search(
    attempt: Callable[[Choices], tuple[Result, list[Choice]] | Failure],
    start: Choices,
    most: int,
    tries: int,
) -> tuple[list[Result], list[Failure], bool]:
    """The results, best first; the failures; and whether every possibility was tried."""
    queue: list[tuple[float, int, dict[tuple, int]]] = [(0, 0, dict(start))]
    seen = {frozenset(start.items())}
    results: list[Result] = []
    failures: list[Failure] = []
    settled = set(start)
    while queue and len(results) < most and len(results) + len(failures) < tries:
        cost, _, choices = heapq.heappop(queue)
        outcome = attempt(choices)
        if isinstance(outcome, Failure):
            if isinstance(outcome.error, LimitError):
                raise outcome.error  # even after a reading, since a later one might be the true one
            failures.append(outcome)
            changeable = outcome.blamed
        else:
            result, made = outcome
            if not results:
                # Other readings keep the guessed shapes: changing those too would rescue almost anything.
                queue = sorted(entry for entry in queue if _broadcasts(entry[2]))
                settled |= {choice.key for choice in made if choice.key[0] == "shape"}
            results.append(result)
            changeable = [choice for choice in made if choice.ambiguous]
        for choice in dict.fromkeys(changeable):
            for option in range(choices.get(choice.key, 0) + 1, choice.options if choice.key not in settled else 0):
                changed = choices | {choice.key: option}
                if (mark := frozenset(changed.items())) not in seen:
                    seen.add(mark)
                    heapq.heappush(queue, (cost + choice.cost * (1 + option / 4), len(seen), changed))
    return results, failures, not queue


def _broadcasts(choices: Choices) -> bool:
    """The c of x + c may stay the scalar that an undeclared letter is, beside the reading in which it is a vector."""
    return any(key[0] == "broadcast" for key in choices)
