"""The pieces that every printed page is made of, in any format."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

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
    aside: bool = False  # it belongs to the paragraph above, so its lead is in italics


@dataclass(frozen=True)
class Bullets:
    items: tuple[Prose, ...]


@dataclass(frozen=True)
class Display:
    """Aligned lines with their reasons; or the false statement of a pitfall; or rows of values that refute it."""

    steps: tuple[Step, ...] = ()
    false: Statement | None = None
    values: tuple[tuple[Statement, ...], ...] = ()
    numbers: tuple[str, ...] = ()  # in a handout, each step's equation number or ""


@dataclass(frozen=True)
class Figure:
    """The place of a figure: one of `numeric.figures` by its name, or the Matplotlib figure that `draw` returns."""

    name: str
    caption: str = ""
    draw: Callable[[], Any] | None = None


@dataclass(frozen=True)
class Fold:
    """A hint or a solution, which stays closed until it is asked for wherever the format allows."""

    lead: str
    blocks: tuple["Block", ...]

    @property
    def name(self) -> str:
        return self.lead.rstrip(".:")

    def opened(self) -> list["Block"]:
        first, *rest = self.blocks or [Paragraph(Prose())]
        if isinstance(first, Paragraph):
            return [replace(first, lead=self.lead), *rest]
        return [Paragraph(Prose(), self.lead), first, *rest]


Block: TypeAlias = Heading | Paragraph | Bullets | Display | Figure | Fold
