"""The statements of a document, each with the words and the region round it."""

from dataclasses import dataclass

from derive.documents import forms, prose
from derive.documents.prose import Cue
from derive.errors import InputError
from derive.scanning.document import Gap
from derive.tex import syntax as s
from derive.tex.clauses import clauses_of
from derive.tex.source import Source, Span


@dataclass(frozen=True)
class Region:
    """Where a statement stands. Each number changes when such a part of the text ends."""

    section: int = 0
    slide: int = 0
    paragraph: int = 0
    sentence: int = 0
    block: int = 0  # the formula
    enclosures: tuple[tuple[str, int], ...] = ()  # the open theorems, proofs and examples, by kind and number

    def is_in(self, *kinds: str) -> bool:
        return any(kind in kinds for kind, _ in self.enclosures)


@dataclass(frozen=True, eq=False)
class Statement:
    clause: s.Chain | s.Property
    region: Region
    cue: Cue = Cue.NONE
    words: str = ""  # its sentence up to it, and the remarks beside it
    after: str = ""  # the rest of its sentence
    display: bool = False
    implied: bool = False  # it follows an arrow
    continued: bool = False  # its first member is the last of an earlier formula
    is_aside: bool = False  # it qualifies the statement before it, as after "where" or "for"
    earlier: str = ""  # the sentence before its own
    given: bool = False  # by the author, in a comment or an option

    @property
    def span(self) -> Span:
        return self.clause.span.origin

    @property
    def is_claimed(self) -> bool:
        """Whether its sentence is no question, and has no word that questions it."""
        return not (self.after.endswith("?") or prose.DENIES.search(f"{self.words} {self.after}"))

    @property
    def is_case(self) -> bool:
        """Whether a condition follows it, as in "δ = 1 if j = k"."""
        is_limited = prose.LIMITS.match(self.after) and forms.is_number(self.clause.children[-1])
        return not self.display and bool(is_limited or prose.BEFORE_CONDITION.match(self.after))

    @property
    def is_denied(self) -> bool:
        return bool(prose.NEGATES.search(self.words))


@dataclass(frozen=True)
class Mention:
    """Letters that the prose describes."""

    subjects: s.Items
    description: prose.Description
    region: Region
    cue: Cue


@dataclass(frozen=True)
class Lone:
    """A display that states nothing, such as an objective. Only its form can be wrong."""

    member: s.Syntax
    region: Region


Entry = Statement | Mention | Lone | Gap


def given_in(source: Source, region: Region) -> list[Statement]:
    """What the author declares on the command line or in a comment."""
    place = Span(source, 0, len(source.text)).origin
    origin = place if place.source.file else "--given"
    found = [clause for clause in clauses_of(source) if isinstance(clause, s.Chain | s.Property)]
    for unread in filter(None, map(s.unread_in, found)):
        raise InputError(f"{origin}: cannot read what is given: {unread.error}")
    if not found or any(isinstance(clause, s.Chain) and not clause.relations for clause in found):
        raise InputError(f"{origin}: '{source.text}' declares nothing; write, for example, x \\in \\mathbb{{R}}^n")
    return [Statement(clause, region, Cue.DEFINES, given=True) for clause in found]


def is_missing(member: s.Syntax) -> bool:
    return isinstance(member, s.Unread) and member.span.start == member.span.end
