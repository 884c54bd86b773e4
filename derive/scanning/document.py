"""What scanning finds: the pieces of a document, in reading order, with includes in their place."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from derive.tex.lexer import Token
from derive.tex.source import Span


@dataclass(frozen=True)
class Formula:
    r"""Mathematics with its macros expanded, and without its delimiters. `\label` and `\tag` stay among the tokens."""

    span: Span
    tokens: tuple[Token, ...]
    display: bool
    skipped: bool = False  # by a `chalkproof: skip` comment
    label: str = ""  # given outside the mathematics, as in MyST and Quarto


@dataclass(frozen=True)
class Prose:
    r"""Running text without markup. A blank line parts paragraphs, and a reference reads `\ref{label}`."""

    text: str


@dataclass(frozen=True)
class Heading:
    level: int  # 1 is the outermost; a slide's title is 6
    title: str


@dataclass(frozen=True)
class Boundary:
    """The start or end of a theorem, proof, example, exercise, list item or the like, named in small letters."""

    kind: str
    opens: bool


@dataclass(frozen=True)
class Directive:
    """A `chalkproof:` comment other than `skip`."""

    span: Span
    command: Literal["given", "answer"]
    tokens: tuple[Token, ...] = ()


@dataclass(frozen=True)
class Gap:
    """Mathematics that could not be scanned, or an include that was not read."""

    span: Span
    code: str
    cause: str


Piece: TypeAlias = Formula | Prose | Heading | Boundary | Directive | Gap


@dataclass
class Document:
    pieces: list[Piece] = field(default_factory=list)
    included: set[Path] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
