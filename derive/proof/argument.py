"""What a tactic that restates a claim gives, and how it asks for a further proof."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from derive import expressions as e


class Argument(NamedTuple):
    tactic: str
    conditions: tuple[e.Statement, ...] = ()


class Prove(Protocol):
    def __call__(self, claim: e.Statement, facts: Sequence[e.Statement], briefly: bool = False) -> Argument | None: ...
