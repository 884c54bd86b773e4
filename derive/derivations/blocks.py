"""The pieces that every printed page is made of, in any format."""

from dataclasses import dataclass
from typing import TypeAlias

from derive.derivations.steps import Step
from derive.derivations.wording import Prose, prose
from derive.expressions import Statement


@dataclass(frozen=True)
class Heading:
    text: Prose
    level: int

    def __init__(self, text: str | Prose, level: int = 2) -> None:
        self.__dict__.update(text=prose(text), level=level)


@dataclass(frozen=True)
class Paragraph:
    text: Prose
    lead: str = ""  # a word or two in bold, such as "Pitfall."


@dataclass(frozen=True)
class Bullets:
    items: tuple[Prose, ...]


@dataclass(frozen=True)
class Display:
    """Aligned lines with their reasons; or the false statement of a pitfall; or rows of values that refute it."""

    steps: tuple[Step, ...] = ()
    false: Statement | None = None
    values: tuple[tuple[Statement, ...], ...] = ()


@dataclass(frozen=True)
class Figure:
    """The place of a figure of `numeric.figures`, which draws it and has its caption."""

    name: str


Block: TypeAlias = Heading | Paragraph | Bullets | Display | Figure
