"""What a pass over a formula notes about chance, for `settling` to use once the whole formula is read."""

from dataclasses import dataclass, field

from derive import expressions as e
from derive.tex.source import Span


@dataclass
class Record:
    moments: list[tuple[e.Expression, Span]] = field(default_factory=list)  # each operand
    comparisons: list[tuple[e.Relation, Span]] = field(default_factory=list)  # those that are events
    averaged: set[e.Symbol] = field(default_factory=set)  # named in a subscript of 𝔼
    subscripts: set[str] = field(default_factory=set)  # of 𝔼, where they name a law that nothing describes
    letters: set[str] = field(default_factory=set)  # in those subscripts, that name a law without its arguments
    drawn: dict[e.Symbol, e.Expression] = field(default_factory=dict)  # x ∼ q(x | y), with that weight
    titled: dict[str, tuple[e.Expression, e.Law]] = field(default_factory=dict)  # Q: X ∼ law, by the measure
    formulas: dict[e.Statement, None] = field(default_factory=dict)  # what the definitions of densities say
    masses: list[e.Takes] = field(default_factory=list)  # the outcomes after a capital P
    classes: dict[e.Expression, bool] = field(default_factory=dict)  # the C of Cₖ; true if those listed are all
    fixed: set[e.Symbol] = field(default_factory=set)  # said not to be random
    has_plain_moment: bool = False  # one without a subscript
    is_used: bool = False
