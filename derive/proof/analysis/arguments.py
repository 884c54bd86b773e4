"""What a tactic of this package gives, and how it asks for a further proof."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from derive import expressions as e


class Argument(NamedTuple):
    tactic: str
    conditions: tuple[e.Statement, ...] = ()


Prove: TypeAlias = Callable[[e.Statement, Sequence[e.Statement]], Argument | None]
