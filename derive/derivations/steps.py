"""One line of a derivation."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, StrEnum
from typing import TYPE_CHECKING

from derive.derivations.wording import Prose
from derive.expressions import Statement

if TYPE_CHECKING:
    from derive.proof import Proof


class Kind(StrEnum):
    """What a step rests on."""

    PROVED = "proved"
    DEFINITION = "definition"
    ASSUMPTION = "assumption"
    ARGUED = "argued"
    UNCHECKED = "unchecked"


class Link(Enum):
    """How a line follows the one above it."""

    OPENS = "opens"
    CONTINUES = "continues"  # its left side is the right side above, and is not printed again
    FOLLOWS = "follows"  # an implication


@dataclass(frozen=True)
class Step:
    statement: Statement
    reason: Prose
    kind: Kind
    hypotheses: tuple[Statement, ...] = ()  # all that the step may rest on
    proof: Proof | None = field(default=None, compare=False)
    link: Link = Link.OPENS

    @property
    def conditions(self) -> tuple[Statement, ...]:
        """What the proof adds to the hypotheses, so that both sides are defined."""
        return self.proof.conditions if self.proof else ()
